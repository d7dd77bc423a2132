"""Columns that have a plain synonym of one of our names. The invariants then check the result."""

import re

from judgelab.frame import CALL
from judgelab.reading import names
from judgelab.reading.cells import FILE, KEY, ROW, Cells
from judgelab.reading.column import is_prose
from judgelab.reading.layout.roles import Roles
from judgelab.reading.layout.survey import differing, leaf
from judgelab.reading.limits import LARGE_SHARE, MOST
from judgelab.reading.text import field_key
from judgelab.reading.values import as_number, decoded, n_distinct, varies
from judgelab.study import fold

FEW_ROWS = 10  # in so few, any column may differ on every row by chance


def take_all(found: list[Roles]) -> None:
    files = [name for roles in found for _, name in roles.cells.files]
    others = [roles for roles in found if not roles.cells.is_ours]
    for roles in others:
        is_a_file = fold(roles.study.baseline or "") in map(fold, files)
        if is_a_file and len(files) > 1 and roles.lacks("system"):
            roles.take("system", FILE)
        _take_judge(roles)
        _take_item(roles, len(files) > 1)
        _take_texts(roles)
        _take_slots(roles)
        _take_what_repeats(roles)
        if not roles.has_answer:
            _take_answers(roles)
        _take_rows_as_items(roles, len(files) > 1)
    _take_files_as_judges(found)
    for roles in others:
        _take_output(roles)
        if not any(each.has("category") for each in found):  # two might contradict each other
            for path in [x for x in roles.called(names.CATEGORY) if groups_items(roles, x)][:1]:
                if roles.lacks("category"):
                    roles.take("category", path)
    for roles in found:
        if roles.cells.tool_roles is None and roles.lacks("cluster") and "item" in roles.columns:
            _take_cluster(roles)


def inside_holders(cells: Cells) -> list[str]:
    return [f"{x}.{key}" for x in cells.headers if x in names.HOLDER for key in cells[x].keys]


def is_unique(cells: Cells, path: str) -> bool:
    return len(cells.ids(path).categories) == len(cells)


def possible_ids(roles: Roles) -> dict[str, int]:
    """The spare columns of short cells with none blank, and how many values each has."""
    cells = roles.cells
    paths = [x for x in list(roles.spare)[: MOST["axes"]] if x not in names.BOOKKEEPING]
    short = [x for x in paths if not cells[x].share(lambda y: is_prose(y) or y.startswith("0."))]
    return {x: len(cells.ids(x).categories) for x in short if not cells.ids(x).isna().any()}


def groups_items(roles: Roles, path: str) -> bool:
    """Whether it holds a few names, and one for each item."""
    sample = roles.cells[path].sample
    if "item" not in roles.columns or not 1 < len(sample) <= min(
        sample.total() / 2, MOST["labels"]
    ):
        return False
    if any(is_prose(x) or as_number(x) is not None or decoded(x) is not None for x in sample):
        return False
    return not varies(roles.cells.ids(path), *roles.ids("item"))


def _take_judge(roles: Roles) -> None:
    if roles.lacks("judge") and not (roles.has_judge_in_names and roles.is_answer_stated):
        in_meta = [x for x in inside_holders(roles.cells) if x in names.JUDGE]
        for path in [*roles.called(names.JUDGE), *roles.called(names.PERSON), *in_meta][:1]:
            roles.take("judge", path)


def _take_item(roles: Roles, has_other_files: bool) -> None:
    """An id. Where rows must be matched and there is none, the item's text."""
    cells = roles.cells
    if roles.has("item"):
        return
    paths = [*roles.spare, *inside_holders(cells)]
    ids = [x for usual in names.ITEM for x in paths if x in usual and cells[x].sample]
    is_keyed = KEY in roles.spare and ROW not in cells.columns  # the file is one object
    if ids or (is_keyed and cells[KEY].share(str.isdecimal) < 1):
        return roles.take("item", next(iter(ids), KEY))
    texts = [x for x in roles.paths if x in names.TEXT]
    if not (has_other_files or roles.has_judge_column or "system" in roles.columns):
        texts = [x for x in texts if not cells[x].share(is_prose) and is_unique(cells, x)]
    if texts := [x for x in texts if not cells.ids(x).isna().any()]:
        roles.columns["item"] = texts[0]
    elif is_keyed and not roles.has_judge_column:
        roles.take("item", KEY)


def _take_rows_as_items(roles: Roles, has_other_files: bool) -> None:
    """Where no rows have to be matched: a column that differs on every row, or the row's number."""
    cells = roles.cells
    n_judges = len(roles.ids("judge")[0].categories) if roles.has_judge_column else 1
    if not roles.has("item") and (ROW in cells.columns or n_judges == 1) and not has_other_files:
        ids = [x for x, n in possible_ids(roles).items() if n == len(cells) > FEW_ROWS]
        is_no_answer = roles.has_answer or bool(ids and leaf(cells, ids[0]).numbers is None)
        roles.take("item", ids[0] if ids and is_no_answer else ROW)


def _prose_called(roles: Roles, usual: names.Names) -> str | None:
    """The spare column of text with such a name. Of several inside objects, none."""
    found = [x for x in roles.spare if x in usual and roles.cells[x].has_words]
    return next((x for x in found if x in roles.cells.columns or len(found) == 1), None)


def _take_texts(roles: Roles) -> None:
    keys = {field_key(header) for header in roles.cells.headers}
    with_ids = [x for x in keys if f"{x}_id" in keys and x not in names.OUTPUT]  # as `comment_id`
    usual = {"text": names.TEXT | names.Names("|".join(map(re.escape, with_ids)))}
    usual["reply"] = names.REPLY
    if not any(key.endswith(("_c", "_3")) for key in keys):  # a choice among three is no pair
        usual |= {"answer_a": names.ANSWER_A, "answer_b": names.ANSWER_B}
    for field in filter(roles.lacks, usual):
        if path := _prose_called(roles, usual[field]):
            roles.take(field, path)


def _take_slots(roles: Roles) -> None:
    """Without them, every pair would pass for being shown in one order."""
    if roles.lacks("slot_a") and not any(map(roles.has, ("label", "score", "scores"))):
        sides = [roles.called(usual) for usual in (names.SLOT_A, names.SLOT_B)]
        is_pair = roles.answer or roles.stacked or roles.called(names.VERDICT)
        if is_pair and all(x and not roles.cells[x[0]].share(is_prose) for x in sides):
            roles.take("slot_a", sides[0][0])
            roles.take("slot_b", sides[1][0])


def _take_what_repeats(roles: Roles) -> None:
    """A column such as `model` or `criterion` that tells one judge's rows on an item apart."""
    cells, usual = roles.cells, {"axis": names.AXIS}
    if "slot_a" not in roles.columns:
        usual["system"] = names.SYSTEM | names.MODEL if roles.has("judge") else names.SYSTEM
    for field in usual if "item" in roles.columns else ():
        for path in roles.called(usual[field]):
            call = [*roles.ids(*CALL), cells.ids(FILE)]
            is_name = roles.lacks(field) and not cells[path].share(is_prose)
            if is_name and n_distinct(*call, cells.ids(path)) > n_distinct(*call):
                roles.take(field, path)


def _take_answers(roles: Roles) -> None:
    """One column such as `grade`, or several whose names all say what they are."""
    cells = roles.cells
    named = [x for x in roles.called(names.ANSWER) if leaf(cells, x).may_be_answers]
    if len(named) == 1 and cells[named[0]].share(lambda cell: cell.startswith("[")) < 1:
        answers, study = leaf(cells, named[0]), roles.study
        if named[0] in names.VERDICT and (roles.is_pair or answers.names_slots):
            return roles.take("verdict", named[0])
        is_label = answers.numbers is None or study.labels or study.ordered
        return roles.take("label" if is_label else "score", named[0])
    if roles.stacked or roles.study.axes or roles.study.judges:
        return None
    if roles.has_judge_column:
        axes = [
            x for x in roles.spare if x in names.A_CRITERION and leaf(cells, x).numbers is not None
        ]
        for path in axes if "axis" not in roles.columns else ():
            roles.take(f"scores.{path}", path)
        return None
    judges = [x for x in roles.spare if x in names.A_JUDGE]
    if len({x in names.HUMAN for x in judges}) > 1:
        return None
    if len(judges) > 1 and not any(cells[path].share(is_prose) > 0.5 for path in judges):
        roles.stack({path: {"judge": path} for path in judges})
        _take_slots(roles)


def _take_files_as_judges(found: list[Roles]) -> None:
    """Where no judge is named, a file is a judge. If the files are something else, there is one."""
    unjudged = [x for x in found if "judge" not in x.columns and not x.has_judge_in_names]
    if all("system" in roles.columns for roles in unjudged):
        own = [
            roles for roles in unjudged if not varies(*roles.ids("system"), roles.cells.ids(FILE))
        ]
        systems = {name for roles in own for name in roles.ids("system")[0].categories}
        if len(systems) == sum(len(roles.cells.files) for roles in unjudged) > 1:
            return
    for roles in unjudged:
        if FILE not in roles.columns.values():
            roles.columns["judge"] = FILE


def _take_output(roles: Roles) -> None:
    """Beside the judge's name, a `response` that differs between judges is their reply."""
    path = _prose_called(roles, names.OUTPUT)
    if not path or not roles.lacks("output") or roles.parts & {"system", "item"}:
        return
    n_differ, n_shared = differing({roles: path})
    if n_differ > LARGE_SHARE * n_shared:
        if roles.has_judge_column and "response" in names.words(path) and roles.lacks("reply"):
            roles.take("reply", path)
    elif n_shared or roles.stacked or roles.has("text") or roles.has("system"):
        roles.take("output", path)


def _take_cluster(roles: Roles) -> None:
    """A prompt, question, query or conversation that several items share; the widest of them."""
    cells, taken = roles.cells, {roles.columns.get(name) for name in CALL}
    sizes = {}
    for path in [*roles.paths, *inside_holders(cells)]:
        if path not in taken and path in names.CLUSTER:
            items, ids = roles.ids("item")[0], cells.ids(path)
            # A handful of questions are more likely the rubric's than the items'.
            fewest = 2 if path in names.CLUSTER_ID else 5
            is_wider = fewest <= len(ids.categories) < n_distinct(items[~ids.isna()])
            if is_wider and not varies(ids, items):
                sizes[path] = len(ids.categories)
    if sizes:
        roles.columns["cluster"] = min(sizes, key=sizes.__getitem__)


def item_file_columns(cells: Cells) -> dict[str, str]:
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
        others = (x for like in each for x in cells.headers if x in like)
        choices = [cells.study.columns.get(field, ""), field, *others]
        if path := next(filter(None, map(cells.first_of, choices)), None):
            columns[field] = path
    return columns
