"""Layouts that are worth trying where the answers are not known. None is used unless chosen."""

import re
from collections.abc import Iterator
from itertools import islice

from judgelab.reading import names
from judgelab.reading.cells import FILE, ROW
from judgelab.reading.layout.invariants import (
    answer_leaves,
    ignored_leaves,
    possible_slots,
)
from judgelab.reading.layout.roles import Roles
from judgelab.reading.layout.survey import Leaf, leaf
from judgelab.reading.layout.synonyms import possible_ids
from judgelab.reading.stop.families import LIKE_AN_ANSWER, Family, families, judges_differ_on
from judgelab.reading.values import n_distinct
from judgelab.study import ANSWER_FIELDS, Settings, overlaid

_A_RATER = names.A_MODEL | names.A_JUDGE | names.HUMAN


def proposals(roles: Roles) -> Iterator[Settings]:
    """Each family of columns, in each way in which it could hold the answers."""
    slots = possible_slots(roles)
    found, fixed = _candidates(roles, slots)
    flat = [x for x in found if "*" not in x.path.split(".")]
    nested = list(_rows(roles, [x for x in found if x not in flat]))
    key = _key(roles)
    fixed |= {"item": key[0]} if key else {}
    flat = [x for x in flat if x.path not in key]
    has_judges = roles.has_judge_column and "judge" not in fixed

    ways = (
        overlaid({"columns": fixed | (slots if family.kind == "verdict" else {})}, way)
        for family in families(roles, flat, roles.is_pair or bool(slots))
        for way in _ways(roles, family, has_judges)
    )
    own = roles.columns.get(roles.answer)
    if not any(x.path in LIKE_AN_ANSWER and x.path != own for x in flat):
        yield from nested
    yield from (_for_every_table(roles, way) for way in islice(ways, 1))
    if own:  # as it is, with the other columns ignored
        yield _for_every_table(roles, {"columns": {roles.answer: own}})
    yield from (_for_every_table(roles, way) for way in ways)
    yield from nested
    if sum(roles.cells.sizes) == len(roles.cells.files) and not roles.study.rows:  # one object
        yield {"rows": "*"}


def _candidates(roles: Roles, slots: dict[str, str]) -> tuple[list[Leaf], dict[str, str]]:
    """The columns that may be answers, and what must be said of a column `judge` among them."""
    own = [] if roles.is_answer_stated else answer_leaves(roles)
    found = [x for x in [*own, *ignored_leaves(roles)] if x.path not in roles.study.humans]
    found = [x for x in found if x.path not in slots.values() or len(found) < 3]
    likely = [
        x for x in found if x in own or x.name not in names.NO_ANSWER or x.path in names.VERDICT
    ]
    likely = [x for x in likely if x.path not in names.DERIVED] or likely or found
    if roles.has_judge_column and "judge" not in roles.stated:
        judge = leaf(roles.cells, roles.columns["judge"])
        if any(judge.uses(x.words, 0.9) and x.uses(judge.words, 0.9) for x in found):
            return [*likely, judge], {"judge": FILE}
    return likely, {}


def _rows(roles: Roles, found: list[Leaf]) -> Iterator[Settings]:
    """A row for each place in a list. Objects around lists that are alike are run over too."""
    found = sorted(found, key=lambda x: x.path not in LIKE_AN_ANSWER)
    inside: dict[tuple[str, ...], set[str]] = {}  # each list's fields
    for path, _, field in (x.path.rpartition(".*") for x in found):
        inside.setdefault(tuple(path.split(".")), set()).add(field)
    outer = f"{roles.study.rows}." if roles.study.rows else ""
    for steps in list(inside)[:3]:
        alike = [
            x
            for x in inside
            if len(x) == len(steps)
            and ((x[0], x[-1]) == (steps[0], steps[-1]) or inside[x] == inside[steps] != {""})
        ]
        general = [each[0] if len({*each}) == 1 else "*" for each in zip(*alike, strict=True)]
        yield {"rows": outer + ".".join([*general, "*"])}


def _key(roles: Roles) -> tuple[str, ...]:
    """Two columns that tell the rows apart, the first being the item's id. They are no answers."""
    cells, sizes = roles.cells, possible_ids(roles)
    items = [x for x, n in sizes.items() if len(cells) ** 0.5 <= n <= len(cells) / 2][:5]
    own = roles.columns.get("item", ROW)
    if own != ROW and (roles.has_judge_column or "item" in roles.stated):
        return ()
    for item in items if own == ROW else [own]:
        n_items = len(cells.ids(item).categories)
        others = [x for x, n in sizes.items() if 1 < n == len(cells) / n_items and x != item]
        for other in [roles.columns["judge"]] if roles.has_judge_column else others:
            if n_distinct(cells.ids(item), cells.ids(other)) == len(cells):
                return item, other
    return ()


def _ways(roles: Roles, family: Family, has_judges: bool) -> Iterator[Settings]:
    """Settings that read these columns as answers, with the gold and people set apart."""
    kind, paths = family.kind, [x.path for x in family.columns]
    humans = [x for x in paths if x in names.HUMAN]
    humans = humans if len(humans) < len(paths) else []
    others = [x for x in paths if x not in humans]
    gold = _gold_among(others, roles)
    rest = [x for x in others if x != gold]
    apart: Settings = {"columns": {"gold": gold} if gold else {}}
    apart |= {"humans": humans} if humans else {}

    if humans and names.halves(paths):  # the people are among the parts of the names
        yield from _several(roles, kind, paths, has_judges)
    if kind == "verdict" and (orders := _both_orders(family, rest)):
        yield overlaid(apart, {"columns": orders})
    elif rest[1:]:
        for way in _several(roles, kind, rest, has_judges):
            if "judges" in way or "{judge}" in way.get("stack", "") or not humans:
                yield overlaid(apart, way)
    elif kind == "score" and not (rest[0] in names.ANY_ANSWER or roles.has("axis") or humans):
        yield apart | {"axes": rest}
    elif humans and roles.has_judge_column and rest[0] in names.A_MODEL:
        yield apart | {"judges": rest}
    else:
        yield overlaid(apart, {"columns": {kind: rest[0]}})
    if gold or humans:
        yield from _several(roles, kind, paths, has_judges)
    if rest[1:] and (roles.answer or has_judges):
        yield from ({"columns": {kind: path}} for path in rest[:3])


def _gold_among(paths: list[str], roles: Roles) -> str | None:
    """One that is named so, or `label`, as data sets call their truth, or one no judge changes."""
    if len(paths) < 2 or not roles.lacks("gold"):
        return None
    named = [x for x in paths if x in names.GOLD and x not in names.SWAPPED]
    unchanged = [x for x in paths[:5] if not judges_differ_on(roles, x)]
    is_odd_one = len(paths) == 2 and len(unchanged) == 1
    return next(iter(named + [x for x in unchanged if x.lower() == "label" or is_odd_one]), None)


def _both_orders(family: Family, paths: list[str]) -> dict[str, str]:
    """A letter names a slot. A digit may name the output, wherever it was shown."""
    letters = [x.path for x in family.columns if x.path in paths and x.numbers is None] or paths
    swapped = [path for path in letters if path in names.SWAPPED]
    first = [path for path in letters if path not in swapped]
    return {"verdict": first[0], "swapped": swapped[0]} if len(first) == len(swapped) == 1 else {}


def _several(roles: Roles, kind: str, paths: list[str], has_judges: bool) -> Iterator[Settings]:
    """Several columns as items, runs, judges, axes or systems, or as two of these."""
    cells = roles.cells
    stems = {re.sub(r"\d+$", "", path) for path in paths}
    stem = min(stems) if len(stems) == 1 else ""  # of columns that are numbered
    rows_are = roles.columns.get("item", ROW)
    has_ids = rows_are.lower().endswith(("id", "item"))
    if len(paths) > 3 and (stem or len(paths) > len(cells)) and not has_ids:  # a survey
        raters = [x for x, n in possible_ids(roles).items() if n == len(cells) and x not in paths]
        judge = {} if has_judges else {"judge": next(iter(raters), rows_are)}
        yield {"stack": stem + "{item}", "columns": judge}
    if stem and all(path in names.RUN for path in paths):
        yield {"stack": stem + "{run}"}

    is_free = {
        "judge": not has_judges,
        "axis": not roles.has("axis"),
        "system": not roles.has("system") and kind != "verdict",
    }
    if grid := names.halves(paths):
        yield from _two_parts(*grid, is_free)
        return
    short = names.distinctive(paths)
    is_hinted = {
        "judge": any(x in _A_RATER for x in short),
        "system": all(x in names.VERSION for x in short) or all(map(roles.output_of, short)),
    }
    is_hinted["axis"] = not any(is_hinted.values()) and (
        kind == "score" or any(x in names.A_CRITERION for x in short)
    )
    outer = {path.rpartition(".")[0] for path in paths if path not in cells.columns}
    is_one_object = len(outer) == 1 and len(cells[min(outer)].keys) == len(paths)
    for part in sorted(filter(is_free.get, is_free), key=lambda part: not is_hinted[part]):
        if part == "axis" and kind == "score" and is_one_object:
            yield {"columns": {"scores": min(outer)}}
        else:
            yield {names.LISTS[part]: paths}


def _two_parts(
    starts: list[str], ends: list[str], mark: str, is_free: dict[str, bool]
) -> Iterator[Settings]:
    """Patterns for names such as `old_tone`."""
    hints = {"system": names.VERSION, "judge": _A_RATER, "axis": names.A_CRITERION}

    def n_hints(pair: tuple[str, ...]) -> int:
        sides = zip(pair, (starts, ends), strict=True)
        return sum(any(x in hints[part] for x in side) for part, side in sides)

    pairs = [("system", "axis"), ("judge", "axis"), ("system", "judge"), ("judge", "system")]
    pairs += [("axis", "system"), ("axis", "judge")]
    for first, second in sorted(pairs, key=n_hints, reverse=True):
        if is_free[first] and is_free[second]:
            sides = {first: starts, second: ends}
            way: Settings = {"stack": f"{{{first}}}{mark}{{{second}}}"}
            if any(mark in x for x in starts) and any(mark in x for x in ends):
                way[names.LISTS[second]] = ends  # which settles where a name splits
            humans = [x for x in sides.get("judge", ()) if x in names.HUMAN]
            yield way | {"humans": humans if len(humans) < len(sides.get("judge", ())) else []}


def _for_every_table(roles: Roles, way: Settings) -> Settings:
    """Keep what was stated for other tables, each of which takes the columns that it has."""
    study, columns = roles.study, dict(way.get("columns", {}))
    for field in columns.keys() & study.columns.keys() & {*ANSWER_FIELDS, "gold", "item"}:
        if study.columns[field] and not roles.cells.first_of(study.columns[field]):
            columns[field] = f"{study.columns[field]}|{columns[field]}"
    way = way | {"columns": columns}
    for name in way.keys() & {"axes", "judges", "humans"}:
        way[name] = list(dict.fromkeys([*(getattr(study, name) or ()), *way[name]]))
    return {name: value for name, value in way.items() if value}
