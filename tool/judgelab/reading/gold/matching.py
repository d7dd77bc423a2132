"""Which output and question of the judgments each cell of a gold file is about."""

from collections import defaultdict

import pandas as pd

from judgelab.frame import names_under
from judgelab.reading.gold.cells import Cell
from judgelab.reading.gold.first_format import update_ids
from judgelab.reading.gold.keys import item_key, row_key
from judgelab.study import Study, fold, quoted, suggest

SUBJECT = ["item", "system", "axis"]  # what one answer is about
_ELSEWHERE = "Read the files that the queue was drawn from, or remove the row."


def one_row_each(frame: pd.DataFrame, items: pd.Series | list[str]) -> pd.DataFrame:
    """The frame's first row about each output and question of these items."""
    rows = frame[frame["item"].isin(items)]
    return rows.drop_duplicates(rows.filter(SUBJECT).columns, ignore_index=True)


def as_text(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """These columns as text, blank where they are absent or have no value."""
    return rows.filter(names).astype(str).reindex(columns=names, fill_value="").fillna("")


def match(cells: list[Cell], frame: pd.DataFrame, study: Study) -> None:
    """Give each cell its `item`, `system` and `axis` as the frame spells them, or else blank.

    For a pair, `system` is the one that a blind queue showed as A.
    """
    _match_items(cells, frame, study)
    rows = one_row_each(frame, [cell.item for cell in cells])
    systems = defaultdict(list)
    for item, system in as_text(rows, ["item", "system"]).drop_duplicates().to_numpy().tolist():
        systems[item].append(system)
    hidden = _hidden_by_key(rows) if any("-" in cell.key for cell in cells) else {}
    axes = frame["axis"].cat.categories.tolist() if "axis" in frame else names_under(frame, "score")
    has_systems = "system" in frame
    for cell in cells:
        if not has_systems:
            cell.system = ""
        if "-" in cell.key:
            if cell.key not in hidden:
                raise cell.error(
                    f"the system or question of this row of item {cell.item!r} is not in the "
                    f"judgments. {_ELSEWHERE}"
                )
            cell.system, cell.axis = hidden[cell.key]
        if has_systems:
            cell.system = _system(cell, systems[cell.item])
        cell.axis = _axis(cell, axes)


def _match_items(cells: list[Cell], frame: pd.DataFrame, study: Study) -> None:
    """The key decides. The id only saves working out the key of every item."""
    items = set(frame["item"].cat.categories.tolist())
    update_ids([cell for cell in cells if not cell.seal and cell.item not in items], frame, study)
    by_key: dict[str, str] = {}
    for cell in cells:
        key = cell.key.partition("-")[0]
        item = cell.item if cell.item in items else cell.item.strip().removeprefix("'")
        if key and (item not in items or item_key(item) != key):
            by_key = by_key or {item_key(each): each for each in items}
            item = by_key.get(key, "")
        if item in items:
            cell.item = item
            continue
        pairs = sorted(each for each in items if each.startswith(f"{cell.item} ("))
        if pairs and not key:
            raise cell.error(f"item {cell.item!r} has several pairs. Write one of {quoted(pairs)}.")
        raise cell.error(f"item {cell.item or cell.key!r} is not in the judgments. {_ELSEWHERE}")


def _hidden_by_key(rows: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """The system and question that each key of these rows could stand for."""
    about = as_text(rows, ["item", "axis", "system", "slot_a", "slot_b"])
    return {
        row_key(item, system, axis): (system, axis)
        for item, axis, *systems in about.to_numpy().tolist()
        for system in set(systems)
    }


def _system(cell: Cell, systems: list[str]) -> str:
    if system := _chosen(cell.system, systems):
        return system
    if cell.system.strip():
        hint = suggest(cell.system, systems)
        raise cell.error(f"item {cell.item!r} has no output by {cell.system!r}. {hint}")
    raise cell.error(
        f"item {cell.item!r} has outputs by {quoted(systems)}. "
        "Say which one this is about in a column called system."
    )


def _axis(cell: Cell, axes: list[str]) -> str:
    """The question is named by the column, as in `gold.tone`, or else in the row."""
    in_header = cell.column.partition(".")[2]
    if not axes and not in_header:
        return ""
    named = in_header or cell.axis
    if named == "score" and len(axes) == 1:  # what an axis is called until it has a name
        return axes[0]
    if axis := _chosen(named, axes):
        return axis
    if named and not in_header:
        raise cell.error(f"no judge was asked {named!r}. {suggest(named, axes)}")
    hint = suggest(cell.column, [f"gold.{axis}" for axis in axes] or ["gold"])
    raise cell.error(f"the column {cell.column!r} does not fit these judgments. {hint}")


def _chosen(typed: str, choices: list[str]) -> str:
    """The choice that was typed, however it is spelt; or the only one; or else ''."""
    if typed in choices:
        return typed
    if not typed.strip():
        return choices[0] if len(choices) == 1 else ""
    spellings = (fold(typed), fold(typed).removeprefix("'"))
    return next((choice for choice in choices if fold(choice) in spellings), "")
