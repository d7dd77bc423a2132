"""The columns around the answer, by their usual names: ids, slots, clusters and texts."""

import re

from judgelab.frame import CALL
from judgelab.reading.column import is_prose
from judgelab.reading.limits import LARGE_SHARE
from judgelab.reading.roles import names
from judgelab.reading.roles.assignment import Roles
from judgelab.reading.table import FILE, ROW, Table
from judgelab.reading.text import field_key
from judgelab.reading.values import n_distinct, varies
from judgelab.study import quoted

_FEW_ROWS = 10  # in so few, any column may differ on every row by chance


def find_judge(roles: Roles) -> None:
    if not roles.lacks("judge") or roles.judges:
        return
    in_meta = [x for x in _inside_holders(roles.table) if x in names.JUDGE]
    # Beside `gpt_label`, a `reviewer` says who wrote another column.
    is_by_model = any(x in names.A_MODEL and x in names.ANSWER for x in roles.table.columns)
    people = [] if is_by_model else roles.called(names.PERSON)
    if paths := roles.called(names.JUDGE) + people + in_meta:
        roles.take("judge", paths[0])


def refuse_model_column(roles: Roles) -> None:
    """With no judge column, `model` may be the judge or the system that was judged."""
    if "judge" in roles.columns or roles.judges or roles.systems:
        return
    files = roles.table.ids(FILE)
    has_outputs = (
        len(files.categories) > 1 or "output" in roles.columns or roles.called(names.OUTPUT)
    )
    in_meta = _inside_holders(roles.table) if len(files.categories) == 1 else []
    paths = roles.called(names.MODEL) + [x for x in in_meta if x in names.MODEL]
    if paths and n_distinct(files, roles.table.ids(paths[0])) > len(files.categories):
        raise roles.stop(
            f"there is no judge column, and {paths[0]!r} may name the judge or the system that "
            "was judged. Say which, with --column judge=NAME or --column system=NAME.",
            **{"system" if has_outputs else "judge": paths[0]},
        )


def find_item(roles: Roles, has_other_files: bool) -> None:
    """The likeliest id. Where rows must be matched and there is none, the item's text."""
    if "item" in roles.columns:
        return
    table = roles.table
    paths = [*roles.spare, *_inside_holders(table)]
    ids = [x for usual in names.ITEM for x in paths if x in usual and table[x].sample]
    if ids:
        return roles.take("item", ids[0])
    texts = [x for x in roles.paths if x in names.TEXT]
    if not (has_other_files or roles.has_judge_column or "system" in roles.columns):
        texts = [x for x in texts if not table[x].share(is_prose) and _is_unique(table, x)]
    if texts := [x for x in texts if not table.ids(x).isna().any()]:
        roles.columns["item"] = texts[0]


def check_item(roles: Roles, has_other_files: bool) -> None:
    """Stop if another column looks more like the item. With none, the rows are the items."""
    table, path = roles.table, roles.columns.get("item")
    if path and (path.lower() == "item" or "item" in roles.stated or not _is_unique(table, path)):
        return
    short = [x for x in roles.spare if x not in names.CIRCUMSTANCE and _may_be_ids(table, x)]
    is_shared = roles.has_judge_column and len(roles.ids("judge")[0].categories) > 1
    n_values = {x: len(table.ids(x).categories) for x in short}
    repeating = [x for x in short if table.size**0.5 <= n_values[x] <= table.size / 2]
    if path and is_shared:
        texts = [x for x in roles.paths if x in names.TEXT and not _is_unique(table, x)]
        if repeating or texts:
            other = max(repeating, key=n_values.__getitem__) if repeating else texts[0]
            raise roles.stop(
                f"{path!r} differs on every row, so no two judges would share an item, while "
                f"{other!r} repeats. Say which is the item, with --column item=NAME.",
                item=other,
            )
    if path:
        return
    is_wide = roles.judges or roles.systems
    if is_shared or has_other_files or (repeating and not is_wide and table.size > _FEW_ROWS):
        raise roles.stop(
            f"there is no item column among {quoted(x[:40] for x in table.columns)}. Say which "
            f"holds the item's id with --column item=NAME, or give --column item={ROW} if an "
            "item is a row, in the same place in every file.",
            item=max(repeating or short, key=n_values.__getitem__, default=ROW),
        )
    roles.take("item", next((x for x in short if n_values[x] == table.size > _FEW_ROWS), ROW))


def _is_unique(table: Table, path: str) -> bool:
    return len(table.ids(path).categories) == table.size


def _may_be_ids(table: Table, path: str) -> bool:
    is_unlike = table[path].share(lambda cell: is_prose(cell) or cell.startswith("0."))
    return not is_unlike and not table.ids(path).isna().any()


def _inside_holders(table: Table) -> list[str]:
    return [f"{x}.{key}" for x in table.columns if x in names.HOLDER for key in table[x].keys]


def find_slots(roles: Roles) -> None:
    """Without them, every pair would pass for being shown in one order."""
    is_pair = "verdict" in roles.columns or (
        not any(map(roles.has, ("label", "score", "scores")))
        and (roles.judges or roles.called(names.VERDICT))
    )
    if not is_pair or not roles.lacks("slot_a"):
        return
    sides = {}
    for path in roles.spare:
        match = names.SLOT.fullmatch(field_key(path))
        if match and not roles.table[path].share(is_prose):
            sides[match[1] or match[2]] = path
    for a, b in (("a", "b"), ("left", "right")):
        if a in sides and b in sides:
            roles.take("slot_a", sides[a])
            roles.take("slot_b", sides[b])
            return
    for a, b in (("1", "2"), ("x", "y")):
        if a in sides and b in sides:
            raise roles.stop(
                f"{sides[a]!r} and {sides[b]!r} may name the system in each slot. If the tool "
                "shuffled the order and did not keep it, add --shuffled. If they name something "
                "else, give --column slot_a= instead.",
                slot_a=sides[a],
                slot_b=sides[b],
            )


def find_what_repeats(roles: Roles) -> None:
    """A column such as `model` or `criterion` that tells one judge's rows on an item apart."""
    table, has_judges = roles.table, "judge" in roles.columns or roles.judges
    usual = {"axis": names.AXIS}
    if "slot_a" not in roles.columns:
        usual["system"] = names.SYSTEM | names.MODEL if has_judges else names.SYSTEM
    for field in usual if "item" in roles.columns else ():
        for path in roles.called(usual[field]):
            call = [*roles.ids(*CALL), table.ids(FILE)]
            is_name = roles.lacks(field) and not table[path].share(is_prose)
            if is_name and n_distinct(*call, table.ids(path)) > n_distinct(*call):
                roles.take(field, path)


def find_cluster(roles: Roles) -> None:
    """A prompt, question, query or conversation that several items share; the widest of them."""
    if not roles.lacks("cluster"):
        return
    table, taken = roles.table, {roles.columns.get(name) for name in CALL}
    sizes = {}
    for path in [*roles.paths, *_inside_holders(table)]:
        if path in taken or path not in names.CLUSTER:
            continue
        items, ids = table.ids(roles.columns["item"]), table.ids(path)
        # A handful of questions are more likely the rubric's than the items'.
        fewest = 2 if path in names.CLUSTER_ID else 5
        if fewest <= len(ids.categories) < n_distinct(items[~ids.isna()]) and not varies(
            ids, items
        ):
            sizes[path] = len(ids.categories)
    if sizes:
        roles.columns["cluster"] = min(sizes, key=sizes.__getitem__)


def find_texts(roles: Roles) -> None:
    keys = [field_key(header) for header in roles.table.columns]
    with_ids = [x for x in keys if f"{x}_id" in keys and x not in names.OUTPUT]  # as `comment_id`
    is_text = names.TEXT | names.Names("|".join(map(re.escape, with_ids)))
    usual = {"text": is_text, "reply": names.REPLY}
    is_choice = any(field_key(header).endswith(("_c", "_3")) for header in roles.spare)
    if not (is_choice or any(map(roles.has, ("label", "score", "scores")))):
        usual |= {"answer_a": names.ANSWER_A, "answer_b": names.ANSWER_B}
    for field in filter(roles.lacks, usual):
        if path := roles.prose_called(usual[field]):
            roles.take(field, path)


def find_output(roles: Roles) -> None:
    """A `response` is the judged output if the judges have the same one, and else their reply."""
    path = roles.output_column()
    if not path or "output" in roles.stated:
        return
    given = ~roles.table.ids(path).isna()
    about = [each[given] for each in roles.ids("item", "system", "run")]
    judges = [each[given] for each in roles.ids("judge")]
    n_outputs = n_distinct(*about)
    if n_repeats := n_distinct(*about, *judges) - n_outputs:
        n_different = n_distinct(*about, roles.table.ids(path)[given]) - n_outputs
        field = "reply" if n_different > LARGE_SHARE * n_repeats else "output"
    elif roles.judges or any(map(roles.has, ("text", "system", "output"))):
        field = "output"
    else:
        return
    roles.columns.pop("output", None)
    if roles.lacks(field):
        roles.take(field, path)


def item_file_columns(table: Table) -> dict[str, str]:
    """The ids and the texts in a file of items."""
    usual = {
        "item": names.ITEM,
        "system": (names.SYSTEM, names.MODEL),
        "text": (names.TEXT,),
        "output": (names.OUTPUT,),
        "answer_a": (names.ANSWER_A,),
        "answer_b": (names.ANSWER_B,),
        **dict.fromkeys(("answers", "slot_a", "slot_b"), ()),
    }
    columns = {}
    for field, each in usual.items():
        others = (x for like in each for x in table.columns if x in like)
        choices = [table.study.columns.get(field, ""), field, *others]
        if path := next(filter(None, map(table.first_of, choices)), None):
            columns[field] = path
    return columns
