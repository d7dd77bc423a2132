"""The columns that `--stack` turns into rows, and what the pattern finds in each one's name."""

import re
from math import prod

from judgelab.errors import InputError
from judgelab.reading import names
from judgelab.reading.cells import Cells
from judgelab.reading.column import is_prose
from judgelab.study import Layout, quoted

Parts = dict[str, str]  # such as {"system": "old", "axis": "tone"}
_PART = re.compile(r"\{(\w+)\}")
_HAS_A_ROLE = names.CONTEXT | names.TEXT | names.CATEGORY | names.Names(r"@.*|unnamed:_\d+")


def stacked_columns(cells: Cells, paths: list[str]) -> dict[str, Parts]:
    """Ids and texts are never stacked, nor is bookkeeping by a pattern that any name would fit."""
    layout, pattern = cells.study, cells.study.stack or ""
    is_bare = _PART.fullmatch(pattern) and not (layout.axes or layout.judges or layout.systems)

    def holds_answers(path: str) -> bool:
        has_role = path in _HAS_A_ROLE or any(path in usual for usual in names.ITEM)
        has_role |= bool(is_bare) and path in names.BOOKKEEPING
        is_ours = names.own_field(path).partition(".")[0] not in ("", "scores", "score", "label")
        return not (has_role or is_ours) and cells[path].share(is_prose) <= 0.5

    readings = []
    for anything in (".+?", ".+"):
        matches = map(_expression(layout, anything).fullmatch, paths)
        readings.append({x.string: x.groupdict() for x in matches if x and holds_answers(x.string)})
    if not readings[0]:
        raise InputError(f"{cells.name}: no column of answers fits the pattern {pattern!r}.")
    sizes = list(map(_n_combinations, readings))
    if sizes[0] == sizes[1] and readings[0] != readings[1]:
        path = next(path for path in readings[0] if readings[0][path] != readings[1][path])
        part = next((part for part in readings[0][path] if part in names.LISTS), "")
        raise InputError(
            f"{cells.name}: {path!r} splits as {quoted(readings[0][path].values())} or as "
            f"{quoted(readings[1][path].values())}. Say which with --axes, --judges or --systems.",
            *({names.LISTS[part]: _values(each, part)} for each in readings if part),
        )
    return readings[sizes[1] < sizes[0]]  # the one that is nearer to a full grid


def _expression(layout: Layout, anything: str) -> re.Pattern[str]:
    judges = layout.judges and (*layout.judges, *layout.humans)
    listed = {"axis": layout.axes, "judge": judges, "system": layout.systems}
    pieces = _PART.split(layout.stack or "")
    pieces[::2] = map(re.escape, pieces[::2])
    for n in range(1, len(pieces), 2):
        choices = "|".join(map(re.escape, listed.get(pieces[n]) or ()))
        pieces[n] = f"(?P<{pieces[n]}>{choices or anything})"
    return re.compile("".join(pieces), re.IGNORECASE | re.DOTALL)


def _values(columns: dict[str, Parts], part: str) -> list[str]:
    return list(dict.fromkeys(parts[part] for parts in columns.values()))


def _n_combinations(columns: dict[str, Parts]) -> int:
    return prod(len(_values(columns, part)) for part in next(iter(columns.values())))
