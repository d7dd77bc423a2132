"""Layouts that are worth trying where the answers are not known. None is used unless chosen."""

import re
from collections.abc import Iterator
from os.path import commonprefix

from judgelab.reading import names
from judgelab.reading.cells import FILE, ROW
from judgelab.reading.layout.invariants import (
    NO_ANSWER,
    answer_leaves,
    ignored_leaves,
    possible_slots,
)
from judgelab.reading.layout.roles import Roles
from judgelab.reading.layout.survey import Leaf, differing, leaf
from judgelab.reading.layout.synonyms import possible_ids
from judgelab.reading.limits import MOST
from judgelab.reading.values import n_distinct
from judgelab.study import ANSWER_FIELDS, Settings

_LIKE_AN_ANSWER = names.ANY_ANSWER | names.A_CRITERION | names.A_JUDGE | names.A_MODEL
_MOST_COMPARED = 30  # columns


def proposals(roles: Roles) -> Iterator[Settings]:
    """The columns that belong together, in each way in which they could be the answers."""
    cells, slots = roles.cells, possible_slots(roles)
    own = [] if roles.is_answer_stated else answer_leaves(roles)
    found = [x for x in [*own, *ignored_leaves(roles)] if x.path not in roles.study.humans]
    found = [x for x in found if x.path not in slots.values() or len(found) < 3]
    # A column called `judge` may hold a judge's answers, or name who wrote another column.
    unjudged = {}
    if roles.has_judge_column and "judge" not in roles.stated:
        judge = leaf(cells, roles.columns["judge"])
        if any(judge.uses(x.words, 0.9) and x.uses(judge.words, 0.9) for x in found):
            found, unjudged = [*found, judge], {"judge": FILE}
    likely = [x for x in found if x in own or x.path not in NO_ANSWER or x.path in names.VERDICT]
    likely = [x for x in likely if x.path not in names.DERIVED] or likely or found
    flat = [x for x in likely if "*" not in x.path.split(".")]

    nested = _rows(roles, [x for x in likely if x not in flat])
    if not any(x.path in _LIKE_AN_ANSWER and x not in own for x in flat):
        yield from nested
    keys = _keys(roles, flat)
    for kind, family in _families(
        roles, [x for x in flat if x.path not in keys.values()], bool(slots)
    ):
        columns = keys | unjudged | (slots if kind == "verdict" else {})
        for settings in _ways(roles, kind, family, bool(unjudged)):
            yield _for_every_table(
                roles, settings | {"columns": columns | settings.get("columns", {})}
            )
    yield from nested
    if sum(cells.sizes) == len(cells.files) and not roles.study.rows:  # one object
        yield {"rows": "*"}


def _rows(roles: Roles, found: list[Leaf]) -> Iterator[Settings]:
    """A row for each place in a list. Objects around lists that are alike are run over too."""
    found = sorted(found, key=lambda x: x.path not in _LIKE_AN_ANSWER)
    paths = [x.path.rpartition(".*")[0].split(".") for x in found]
    outer = f"{roles.study.rows}." if roles.study.rows else ""
    for steps in paths[:3]:
        alike = [
            x for x in paths if len(x) == len(steps) and (x[0], x[-1]) == (steps[0], steps[-1])
        ]
        general = [each[0] if len({*each}) == 1 else "*" for each in zip(*alike, strict=True)]
        yield {"rows": outer + ".".join([*general, "*"])}


def _keys(roles: Roles, found: list[Leaf]) -> dict[str, str]:
    """With no id: a column that repeats as an item's id would, once for each of a few others."""
    cells = roles.cells
    if roles.columns.get("item", ROW) != ROW and roles.has_judge_column:
        return {}
    sizes = possible_ids(roles)
    if (own := roles.columns.get("item", ROW)) != ROW and len(cells.ids(own).categories) < len(
        cells
    ):
        items, keys = [own], {}
    else:
        items = [x for x, n in sizes.items() if len(cells) ** 0.5 <= n <= len(cells) / 2][:5]
        keys = {"item": ""}
    for item in items if "item" not in roles.stated else ():
        n_items = len(cells.ids(item).categories)
        if roles.has_judge_column and n_distinct(cells.ids(item), *roles.ids("judge")) == len(
            cells
        ):
            return {"item": item}
        for other in (x for x, n in sizes.items() if n * n_items == len(cells) and x != item):
            if n_distinct(cells.ids(item), cells.ids(other)) == len(cells):
                found[:] = [x for x in found if x.path != other]
                return dict.fromkeys(keys, item)
    return {}


def _families(roles: Roles, found: list[Leaf], has_slots: bool) -> Iterator[tuple[str, list[Leaf]]]:
    """Columns with one vocabulary or scale, with the kind of answer that they would be."""
    study, families = roles.study, list[tuple[str, list[Leaf]]]()
    is_pair = roles.is_pair or has_slots
    verdicts = [x for x in found if x.names_slots or (is_pair and x.uses("0123", 0.9))]
    if is_pair or any(x.numbers is None for x in verdicts):
        families.append(("verdict", verdicts or [x for x in found if x.path in names.VERDICT]))
    are_labels = study.labels or study.ordered
    numeric = [x for x in found if x.numbers is not None and not are_labels]
    words = [x for x in found if x not in numeric or {*x.words} <= {"0", "1"}]
    if roles.has_judge_column:  # a column for each question, whatever its labels
        varied = [x for x in words[:_MOST_COMPARED] if x not in numeric and _varies(roles, x)]
        families += [("label", varied)] * any(not x.uses(varied[0].words) for x in varied)
    while words:
        vocabulary = {y for x in words if x.uses(words[0].words, 0.1) for y in x.words}
        alike = [x for x in words if x is words[0] or x.uses(vocabulary)]
        words = [x for x in words if x not in alike]
        are_words = any(not re.match(r"[-\d.]", cell) for x in alike for cell in x.sample)
        families += [("label", alike)] * bool(are_words or are_labels)
    hinted = [x for x in numeric if x.path in _LIKE_AN_ANSWER | names.GOLD | names.HUMAN]
    is_among_fractions = hinted and all(
        x.lies_within(0, 1) and len(x.words) > 2 for x in numeric if x not in hinted
    )
    is_narrower = is_among_fractions and not any(x.lies_within(0, 1) for x in hinted)
    families += [("score", x) for x in ([hinted, numeric] if is_narrower else [numeric, hinted])]
    for top in (1, 10):
        families.append(("score", [x for x in numeric if x.lies_within(-top, top)]))

    def promise(family: tuple[str, list[Leaf]]) -> tuple[bool, ...]:
        is_named = any(x.path in _LIKE_AN_ANSWER for x in family[1])
        is_varied = any(len(x.words) > 1 for x in family[1])
        is_judged = any(_varies(roles, x) for x in family[1][:3])
        return not is_varied, not is_judged, not is_named, len(family[1]) < 2 and not is_named

    return iter(sorted((x for x in families if x[1]), key=promise))


def _varies(roles: Roles, column: Leaf) -> bool:
    return differing({roles: column.path})[0] > 0


def _ways(roles: Roles, kind: str, family: list[Leaf], is_unjudged: bool) -> Iterator[Settings]:
    """Settings that read these columns as answers, with the gold and people set apart."""
    paths = [x.path for x in family]
    has_judges = roles.has_judge_column and not is_unjudged
    humans = [x for x in paths if x in names.HUMAN]
    humans = humans if len(humans) < len(paths) else []
    golds = [x for x in paths if x in names.GOLD and x not in humans]
    if len(paths) > 1 and not golds:
        # Data sets call their truth `label`, and what no judge changes may be it too.
        fixed = [x.path for x in family[:_MOST_COMPARED] if not _varies(roles, x)]
        golds = [x for x in fixed if x not in humans and (len(fixed) < len(paths) or x == "label")]
    golds = golds[:1] if roles.lacks("gold") and len(paths) > len(humans) + 1 else []
    rest = [x for x in paths if x not in golds + humans]
    apart: Settings = {"humans": humans} if humans else {}
    columns = {"gold": golds[0]} if golds else {}

    if kind == "verdict" and (orders := _both_orders(family, rest)):
        yield {"columns": orders | columns}
    elif len(rest) == 1:
        is_axis = kind == "score" and rest[0] not in names.ANY_ANSWER and not roles.has("axis")
        if is_axis and not humans:
            yield {"axes": rest, "columns": columns}
        elif humans and roles.has_judge_column and rest[0] in names.A_MODEL:
            yield {"judges": rest, "columns": columns} | apart
        else:
            yield {"columns": {kind: rest[0]} | columns} | apart
    else:
        for settings in _several(roles, kind, rest, has_judges):
            if "judges" in settings or "judge" in settings.get("stack", "") or not humans:
                yield settings | {"columns": settings.get("columns", {}) | columns} | apart
    if golds:
        yield from _several(roles, kind, [x for x in paths if x not in humans], has_judges)
    for path in rest[:3] if len(rest) > 1 and (roles.answer or has_judges) else ():
        yield {"columns": {kind: path}}


def _both_orders(family: list[Leaf], paths: list[str]) -> dict[str, str]:
    """A letter names a slot. A digit may name the output, wherever it was shown."""
    letters = [x.path for x in family if x.path in paths and x.numbers is None] or paths
    swapped = [path for path in letters if path in names.SWAPPED]
    first = [path for path in letters if path not in swapped]
    return {"verdict": first[0], "swapped": swapped[0]} if len(first) == len(swapped) == 1 else {}


def _several(roles: Roles, kind: str, paths: list[str], has_judges: bool) -> Iterator[Settings]:
    """Several columns as axes, judges, systems, items or runs, or as two of these."""
    start = commonprefix(paths).rstrip("0123456789")
    is_numbered = all(re.fullmatch(r"\d+", path[len(start) :]) for path in paths)
    if len(paths) > 3 and not roles.columns.get("item", ROW).lower().endswith(("id", "item")):
        if is_numbered or len(paths) > len(roles.cells):
            unique = [
                x
                for x, n in possible_ids(roles).items()
                if n == len(roles.cells) and x not in paths
            ]
            judge = roles.columns.get("item", ROW) if not unique else unique[0]
            yield {"stack": start + "{item}", "columns": {} if has_judges else {"judge": judge}}

    if grid := names.halves(paths):
        starts, ends, mark = grid
        is_axis_first = any(x in names.A_CRITERION for x in starts) or any(
            x in names.VERSION | names.A_MODEL | names.A_JUDGE for x in ends
        )
        others = ends if is_axis_first else starts
        parts = (
            ["judge", "system"]
            if any(x in names.A_MODEL | names.A_JUDGE for x in others)
            else ["system", "judge"]
        )
        pairs = [(part, "axis") for part in parts] + [("system", "judge"), ("judge", "system")]
        for pair in pairs:
            if not (has_judges and "judge" in pair) and not any(
                map(roles.columns.get, {*pair} - {"judge"})
            ):
                first, second = pair[::-1] if is_axis_first else pair
                yield {"stack": f"{{{first}}}{mark}{{{second}}}"}
        return

    short = names.distinctive(paths)
    is_hinted = {
        "systems": all(x in names.VERSION for x in short) or all(map(roles.output_of, short)),
        "judges": any(x in names.A_MODEL | names.A_JUDGE | names.HUMAN for x in short),
        "axes": any(x in names.A_CRITERION for x in short) or kind == "score",
    }
    if is_numbered and all(path in names.RUN for path in paths):
        yield {"stack": start + "{run}"}
    outer = {path.rpartition(".")[0] for path in paths if path not in roles.cells.columns}
    for name in sorted(
        ("judges", "axes", "systems"),
        key=lambda x: (
            not is_hinted[x],
            x == "axes" and (is_hinted["systems"] or is_hinted["judges"]),
        ),
    ):
        is_taken = {"judges": has_judges, "axes": roles.has("axis"), "systems": roles.has("system")}
        if (
            is_taken[name]
            or (name == "systems" and kind == "verdict")
            or len(paths) > MOST.get(name, len(paths))
        ):
            continue
        is_object = len(outer) == 1 and len(roles.cells[min(outer)].keys) == len(paths)
        if name == "axes" and kind == "score" and is_object:
            yield {"columns": {"scores": min(outer)}}
        else:
            yield {name: paths}


def _for_every_table(roles: Roles, settings: Settings) -> Settings:
    """Keep what was stated for other tables, each of which takes the columns that it has."""
    study, columns = roles.study, settings.pop("columns")
    for field in columns.keys() & study.columns.keys() & {*ANSWER_FIELDS, "gold", "item"}:
        if study.columns[field] and not roles.cells.first_of(study.columns[field]):
            columns[field] = f"{study.columns[field]}|{columns[field]}"
    for name in settings.keys() & {"axes", "judges", "humans"}:
        settings[name] = list(dict.fromkeys([*(getattr(study, name) or ()), *settings[name]]))
    return ({"columns": columns} if columns else {}) | settings
