"""What must hold before a file is read in a way that the user did not state.

Each check looks at the cells. A column's name may lift a stop, or add one.
"""

from collections.abc import Iterator

import numpy as np

from judgelab.errors import InputError
from judgelab.frame import CALL
from judgelab.reading import names
from judgelab.reading.cells import FILE, ROW
from judgelab.reading.column import is_prose
from judgelab.reading.layout.failures import no_answer_stands_for_a_failure
from judgelab.reading.layout.repeats import ways_to_tell_apart
from judgelab.reading.layout.replies import no_text_gives_another_answer, replies_with_other_labels
from judgelab.reading.layout.roles import Roles, Unsure
from judgelab.reading.layout.survey import Leaf, differing, leaf, leaves
from judgelab.reading.layout.synonyms import FEW_ROWS, inside_holders, is_unique, possible_ids
from judgelab.reading.limits import LARGE_SHARE, MOST
from judgelab.reading.values import grouped, n_distinct, one_per_group, varies
from judgelab.study import quoted

_AN_ANSWER = names.PREDICTION | names.GOLD | names.VERDICT
_MOST_TEXTS = 20  # columns that are compared between files


def check(found: list[Roles], is_offer: bool) -> None:
    others = [roles for roles in found if not roles.cells.is_ours]
    unasked = [roles for roles in others if not roles.is_answer_stated]
    for roles in others:
        _every_sheet_is_accounted_for(roles)
        if not (roles.has_answer or roles.stacked):
            raise Unsure(roles, "no column is known to hold the answers.")
    for roles in unasked:
        _the_judge_is_no_answer(roles)
        _no_ignored_column_is_like_the_answers(roles, found)
        _a_pair_is_read_as_one(roles)
        if roles.answer == "label" and not roles.has("gold") and _is_alone(roles, found):
            no_text_gives_another_answer(roles)
    for roles in others:
        _the_item_is_certain(roles)
    checked = others if is_offer else unasked
    _the_answers_are_the_judges_own(checked)
    for roles in checked:
        _the_judge_is_certain(roles)
        no_answer_stands_for_a_failure(roles)
        _only_exact_repeats_are_duplicates(roles)
        _judges_share_a_system(roles)
    _judges_share_a_text(checked)
    _judges_share_an_output(checked)
    _people_are_marked(found)


def _every_sheet_is_accounted_for(roles: Roles) -> None:
    cells = roles.cells
    larger = [name for name, size in cells.other_sheets.items() if size > len(cells)]
    if larger or (cells.other_sheets and not roles.has_answer):
        others = sorted(cells.other_sheets, key=cells.other_sheets.__getitem__, reverse=True)
        raise Unsure(
            roles,
            f"there are other tables, on the sheets {quoted(others)}. Name those to read with "
            "--sheet NAME.",
            {"sheet": [*cells.sheets, *others]},
            *({"sheet": [name]} for name in others[:3]),
            {"sheet": cells.sheets},
        )


def answer_leaves(roles: Roles) -> list[Leaf]:
    return list(leaves(roles.cells, roles.answer_paths[: MOST["axes"]]))


def ignored_leaves(roles: Roles) -> list[Leaf]:
    """Where no column has our name for an answer, `length` or `meta.llama3` may be one too."""
    paths = [path for path in roles.spare if path not in roles.columns.values()]
    for field, path in () if roles.answer else roles.columns.items():
        if field not in roles.stated and (field == "length" or path in names.A_MODEL):
            paths += [path] if field.startswith(("length", "meta.")) else []
    return [each for each in leaves(roles.cells, paths) if each.may_be_answers]


def _the_judge_is_no_answer(roles: Roles) -> None:
    """In `id,label,judge`, the last column may hold answers and not names."""
    if roles.has_judge_column and "judge" not in roles.stated and roles.answer == "label":
        path = roles.columns["judge"]
        judges, labels = leaf(roles.cells, path), leaf(roles.cells, roles.columns["label"])
        is_alike = judges.uses(labels.words, 0.9) and labels.uses(judges.words, 0.9)
        is_once = "item" not in roles.columns or n_distinct(*roles.ids("item")) == len(roles.cells)
        if is_alike and is_once and len(roles.cells) > FEW_ROWS:
            raise Unsure(roles, f"{path!r} seems to hold a judge's answers, not judges' names.")


def _is_alone(roles: Roles, found: list[Roles]) -> bool:
    """No column names the judge, and no other file answers differently."""
    own = {x: x.columns[x.answer] for x in found if x.answer}
    is_the_file = roles.columns.get("judge") == FILE
    return not roles.has("judge") or (is_the_file and not differing(own)[0])


def _no_ignored_column_is_like_the_answers(roles: Roles, found: list[Roles]) -> None:
    if not (ignored := ignored_leaves(roles)):
        return
    answers = answer_leaves(roles)
    words = {word for each in answers for word in each.words}
    numbers = [each.numbers for each in answers if each.numbers is not None]
    is_score = roles.answer not in ("label", "verdict") and bool(numbers)
    scales = [roles.study.scale_of(each.path.rpartition(".")[2]) for each in answers]
    ends = np.concatenate([*numbers, *scales, [0, 1][: 2 * (not roles.study.scale)]])
    # Any count or flag would be like scores, or like labels that are digits.
    are_names_lifting = roles.answer and (is_score or all(len(word) < 2 for word in words))
    is_alone = _is_alone(roles, found)

    def is_rival(other: Leaf) -> bool:
        if roles.has_judge_column and len(other.words) == 1 < other.words.total() / FEW_ROWS:
            return False  # a setting, which no judge and no item changes
        is_lifted = other.name in names.NO_ANSWER and other.path not in _AN_ANSWER
        is_alike = other.lies_within(ends.min(), ends.max()) if is_score else other.uses(words)
        if is_alike or (roles.answer == "verdict" and other.names_slots and other.numbers is None):
            return not (is_lifted and are_names_lifting)
        if is_lifted or other.path in names.DERIVED:
            return False
        if is_score and other.numbers is not None:  # on a scale of its own, it may be an axis
            is_named = other.path in names.ANY_ANSWER | names.A_CRITERION
            return roles.answer != "scores" and (not roles.answer or is_alone or is_named)
        is_named = other.path in _AN_ANSWER | names.A_MODEL | names.A_JUDGE
        is_varied = len(other.words) > 1
        return is_named or (
            is_varied and (is_alone or (roles.cells.is_sheet and other.path == "score"))
        )

    if rivals := [each.path for each in ignored if is_rival(each)]:
        paths = dict.fromkeys([*(each.path for each in answers), *rivals])
        raise Unsure(roles, f"several columns could hold answers: {quoted(paths)}.")


def _a_pair_is_read_as_one(roles: Roles) -> None:
    """Beside two outputs, a label of 1 or 2 is a verdict. A verdict's slots are not passed over."""
    if roles.answer == "verdict":
        if roles.lacks("slot_a") and (sides := possible_slots(roles)):
            raise Unsure(roles, f"{quoted(sides.values())} may name the system in each slot.")
        _the_slots_are_as_shown(roles)
    elif roles.answer and (roles.is_pair or possible_slots(roles)):
        answers = leaf(roles.cells, path := roles.columns[roles.answer])
        if answers.names_slots or answers.uses("012", 0.9):
            raise Unsure(roles, f"there are two outputs in a row, so {path!r} may be a verdict.")


def _the_slots_are_as_shown(roles: Roles) -> None:
    """A flag says that some pairs were swapped, while the slots never change places."""
    flags = [x for x in roles.called(names.SWAPPED) if leaf(roles.cells, x).uses("01", 0.9)]
    if not flags or roles.study.shuffled:
        return
    slots = roles.ids("slot_a", "slot_b")
    shown = set(zip(*slots, strict=True))
    is_explained = shown & {pair[::-1] for pair in shown}
    if not is_explained and n_distinct(roles.cells.ids(flags[0])) > 1:
        raise InputError(
            f"{roles.cells.name}: {flags[0]!r} says that some pairs were swapped. If the verdicts "
            "name the slots as shown, give the system shown in each as slot_a and slot_b. If they "
            "were turned back, add --shuffled.",
            {"shuffled": True},
        )


def possible_slots(roles: Roles) -> dict[str, str]:
    """Two columns whose names differ only in their ends, and that hold different names."""
    cells, by_stem = roles.cells, dict[str, list[str]]()
    for path in roles.spare:
        if path[-1:].lower() in "abxy12" or path in names.SLOT_A | names.SLOT_B:
            by_stem.setdefault("" if path in names.SLOT_A | names.SLOT_B else path[:-1], []).append(
                path
            )
    for paths in by_stem.values():
        if len(paths) == 2 and not any(cells[x].share(is_prose) for x in paths):
            a, b = sorted(paths, key=str.lower)
            are_names = leaf(cells, a).numbers is None or a in names.ANY_ID | names.CONTEXT
            if are_names and np.mean(np.asarray(cells.ids(a)) == np.asarray(cells.ids(b))) < 0.01:
                return {"slot_a": a, "slot_b": b}
    return {}


def _the_answers_are_the_judges_own(found: list[Roles]) -> None:
    """What is the same for every judge on every item, while something else differs, is the gold."""
    found = [roles for roles in found if roles.answer]
    paths = [x for roles in found for x in roles.spare if x not in names.ABOUT_THE_CALL]
    paths += [x for roles in found for x in replies_with_other_labels(roles)]
    if not paths:
        return
    n_differ, n_shared = differing({roles: roles.columns[roles.answer] for roles in found})
    for path in list(dict.fromkeys(paths))[: MOST["axes"]] if n_shared > 2 and not n_differ else ():
        if differing(dict.fromkeys(found, path))[0]:
            answer = found[0].columns[found[0].answer]
            raise Unsure(
                found[0],
                f"{answer!r} is the same for every judge, as gold is, while {path!r} differs.",
            )


def _the_item_is_certain(roles: Roles) -> None:
    """Judges share items, and a text stands for an id only if no column divides it further."""
    cells, path = roles.cells, roles.columns.get("item", "")
    if "item" in roles.stated or path.lower() == "item" or path == ROW:
        return
    n_judges = len(roles.ids("judge")[0].categories) if roles.has_judge_column else 1
    is_text = path in names.TEXT and path not in names.ANY_ID
    if path and not is_text and not (n_judges > 1 and is_unique(cells, path)):
        return
    sizes = possible_ids(roles) | {
        x: len(cells.ids(x).categories) for x in roles.paths if x in names.TEXT
    }
    repeating = [x for x, n in sizes.items() if len(cells) ** 0.5 <= n <= len(cells) / 2]
    if is_text:
        about = roles.ids(*names.SUBJECT)
        finer = [x for x in sizes if sizes[x] > sizes[path] and "unnamed" not in x.lower()]
        others = [x for x in finer if varies(cells.ids(x), *about)]
        cause = f"there is no id, and some rows with the same {path!r} differ in {quoted(others)}."
    elif path:
        others = sorted(repeating, key=sizes.__getitem__, reverse=True)
        cause = f"{path!r} differs on every row, so no two judges would share an item."
    else:
        others = [*sorted(repeating or sizes, key=sizes.__getitem__, reverse=True)[:2], ROW]
        others = [x for x in others if x == ROW or sizes[x] ** 2 >= max(cells.sizes)]
        cause = "no column is known to hold the item's id."
    if others:
        raise roles.stop(
            f"{cause} Say which is the item with --column item=NAME, or give --column item={ROW} "
            "if an item is a row, in the same place in every file.",
            *({"item": other} for other in [*others[:2], path] if other),
        )


def _the_judge_is_certain(roles: Roles) -> None:
    """With no judge column, `model` may be the judge or the system that was judged."""
    cells = roles.cells
    if roles.has_judge_column or roles.stacked or "judge" in roles.stated:
        return
    files = cells.ids(FILE)
    for field, usual in (("axis", names.AXIS), ("system", names.MODEL | names.SYSTEM)):
        for path in roles.called(usual) if roles.lacks(field) and roles.has("judge") else ():
            if n_distinct(cells.ids(path)) > 1 and not varies(cells.ids(path), files):
                raise roles.stop(
                    f"each file has its own {path!r}, so the files may not be judges. Say which it "
                    f"names, with --column {field}=NAME or --column judge=NAME.",
                    {field: path},
                    {"judge": path},
                )
    in_meta = inside_holders(cells) if len(files.categories) == 1 else []
    for path in [*roles.called(names.MODEL), *(x for x in in_meta if x in names.MODEL)][:1]:
        if path not in roles.columns.values() and varies(cells.ids(path), files):
            raise roles.stop(
                f"there is no judge column, and {path!r} may name the judge or the system that "
                "was judged. Say which, with --column judge=NAME or --column system=NAME.",
                *(
                    {field: path}
                    for field in ("judge", "system")
                    if roles.lacks(field) or field == "judge"
                ),
            )


def _only_exact_repeats_are_duplicates(roles: Roles) -> None:
    """Two rows with one answer to one call are two calls, if anything else tells them apart."""
    cells = roles.cells
    paths = [
        x
        for x in list(roles.spare)[: MOST["axes"]]
        if x not in names.ABOUT_THE_CALL | names.FAILURE
    ]
    paths += roles.called(names.RUN | names.MODEL)
    paths += [roles.columns[x] for x in ("text", "output") if x in roles.columns]
    if not paths or "item" not in roles.columns or n_distinct(*roles.ids(*CALL)) == len(cells):
        return
    call = grouped(ids.codes for ids in roles.ids(*CALL))[0]
    is_answered = ~roles.ids(roles.answer)[0].isna() if roles.answer else True
    for path in paths:
        ids = cells.ids(path)
        if clash := one_per_group(ids, is_answered & ~ids.isna(), call)[1]:
            if roles.answer and varies(*roles.ids(roles.answer, *CALL)):
                return  # the answers conflict, which is said with their lines
            raise InputError(
                f"{cells.name}: some rows have the same item and judge, but differ in {path!r}. "
                "Say what tells them apart: --column item=NAME+NAME, system=NAME or run=NAME.",
                *ways_to_tell_apart(roles, *clash),
            )


def _judges_share_a_text(found: list[Roles]) -> None:
    """Otherwise the id only numbers the rows of each file, or of each data set."""
    found = [x for x in found if "item" not in x.stated and x.columns.get("item", "item") != "item"]
    paths = {x: x.columns["text"] for x in found if "text" in x.columns.keys() - x.stated}
    n_differ, n_shared = differing(paths)
    if n_differ > LARGE_SHARE * n_shared:
        roles, path = next(iter(paths.items()))
        item = roles.columns["item"]
        raise roles.stop(
            f"{path!r} differs between the judges of one {item!r}. Say which is the item, with "
            "--column item=NAME.",
            {"item": path},
            {"item": item},
        )


def _judges_share_an_output(found: list[Roles]) -> None:
    """Otherwise the judges are about different things, or the files are systems."""
    found = [x for x in found if "reply" not in x.stated and not x.has_judge_in_names]
    by_file = [x for x in found if x.columns.get("judge") == FILE]
    by_file = [x for x in by_file if not (x.is_pair or x.has("system"))]
    files = [name for roles in by_file for _, name in roles.cells.files]
    n_compared = 0
    for paths in _possible_outputs(found, by_file if files[1:] else []):
        n_differ, n_shared = differing(paths)
        n_compared += n_shared
        if n_differ > LARGE_SHARE * n_shared:
            roles, path = next(iter(paths.items()))
            ways = [{"reply": path}, {"item": f"{roles.columns['item']}+{path}"}]
            if roles in by_file:  # one gold is most often about one output
                n_differ, n_shared = differing({x: x.columns.get("gold", "") for x in by_file})
                ways = [ways[0], {"system": FILE}][:: 1 if n_shared and not n_differ else -1]
            raise roles.stop(
                f"{path!r} differs between the judges of an item. If it holds their own words, "
                "give --column reply=NAME. If they are systems, give --column "
                f"system={roles.columns['judge']}.",
                *ways,
            )
    is_stated = any("judge" in roles.stated for roles in by_file)
    if files[1:] and not (n_compared or is_stated) and all(x in names.VERSION for x in files):
        raise by_file[0].stop(
            f"{quoted(files)} may be systems or judges. Say which, with --column system={FILE} or "
            f"--column judge={FILE}.",
            {"system": FILE},
            {"judge": FILE},
        )


def _possible_outputs(found: list[Roles], by_file: list[Roles]) -> Iterator[dict[Roles, str]]:
    """In each table, the column that is named so. Where files are judges, any text may be."""
    named = {x: x.columns.get("output") or next(iter(x.called(names.OUTPUT)), "") for x in found}
    yield {
        x: path for x, path in named.items() if path and (x in by_file or x.cells[path].has_words)
    }
    texts = (path for x in by_file for path in x.spare if x.cells[path].has_words)
    for path in list(dict.fromkeys(x for x in texts if x not in names.ABOUT_THE_CALL))[
        :_MOST_TEXTS
    ]:
        yield dict.fromkeys([x for x in by_file if x.cells.find(path)], path)


def _judges_share_a_system(roles: Roles) -> None:
    """A `system` that changes with the judge alone may be the judge's prompt or platform."""
    if "system" in roles.stated or not (
        {"item", "system"} <= {*roles.columns} and roles.has_judge_column
    ):
        return
    items, judges, systems = roles.ids("item", "judge", "system")
    is_one_each = n_distinct(judges, systems) == n_distinct(judges)
    if is_one_each and n_distinct(items, systems) == n_distinct(items, judges) > n_distinct(items):
        path = roles.columns["system"]
        raise roles.stop(
            f"each judge has a {path!r} of its own, so no two would judge the same output. If it "
            "does name the system that was judged, give --column system=NAME.",
            {"system": ""},
            {"system": path},
        )


def _people_are_marked(found: list[Roles]) -> None:
    """Annotators in one file, beside models in another, may be their reference."""
    unmarked = [roles for roles in found if roles.lacks("judge_kind")]
    tables = [x.cells for x in unmarked if x.columns.get("judge", FILE) in names.PERSON]
    people = [name for cells in tables for _, name in cells.files]
    files = [name for x in unmarked if x.columns.get("judge") == FILE for _, name in x.cells.files]
    people += [name for name in files if name in names.HUMAN]
    n_files = sum(len(roles.cells.files) for roles in found)
    if 0 < len(people) < n_files and not any(roles.study.humans for roles in found):
        raise InputError(
            f"The judges in {quoted(people)} may be people, who would be the reference for the "
            "others. If so, name these after --humans. If not, give --column judge_kind= instead.",
            {"humans": people},
            {"columns": {"judge_kind": ""}},
        )
