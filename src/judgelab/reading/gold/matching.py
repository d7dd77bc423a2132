"""Which output and question of the judgments each cell of a gold file is about."""

import numpy as np
import pandas as pd

from judgelab.frame import names_under
from judgelab.reading.gold.answers import Refuse
from judgelab.reading.gold.keys import item_key, row_key
from judgelab.study import fold, quoted, suggest

_ELSEWHERE = "Read the files that the queue was drawn from, or remove the row."


def matched(cells: pd.DataFrame, frame: pd.DataFrame, refuse: Refuse) -> pd.DataFrame:
    """The cells with `item`, `system` and `axis` as the frame spells them, or else blank.

    For a pair, `system` is the one that a blind queue showed as A.
    """
    keys = cells["key"].str.strip().str.lower().str.replace(r"\..*", "", regex=True)
    cells = cells.assign(item=_items(cells, keys, frame["item"].cat.categories, refuse))
    rows = frame[frame["item"].isin(cells["item"])]

    hides = keys.str.contains("-").to_numpy()
    hidden = _hidden_by_key(rows) if hides.any() else {}
    refuse(
        hides & ~keys.isin(hidden).to_numpy(),
        lambda row: (
            f"the system or question of this row of item {cells['item'].iloc[row]!r} is not in "
            f"the judgments. {_ELSEWHERE}"
        ),
    )
    if "verdict" in frame:
        cells["system"] = ""
    cells.loc[hides, "system"] = [hidden[key][0] for key in keys[hides]]
    cells.loc[hides, "axis"] = [hidden[key][1] for key in keys[hides]]
    if "verdict" not in frame:
        cells["system"] = _systems(cells, rows, refuse) if "system" in frame else ""
    return cells.assign(axis=_axes(cells, frame, refuse))


def _items(cells: pd.DataFrame, keys: pd.Series, items: pd.Index, refuse: Refuse) -> pd.Index:
    ids = cells["item"]
    found = items.get_indexer(pd.Index(ids))
    tidied = pd.Index(ids.str.strip().str.removeprefix("'"))
    found = np.where(found < 0, items.get_indexer(tidied), found)
    wanted = [key.partition("-")[0] for key in keys.tolist()]
    # The key decides. The id only saves working out the key of every item.
    astray = [
        row
        for row, key in enumerate(wanted)
        if key and (found[row] < 0 or item_key(items[found[row]]) != key)
    ]
    if astray:
        by_key = {item_key(item): n for n, item in enumerate(items.tolist())}
        found[astray] = [by_key.get(wanted[row], -1) for row in astray]

    def cause(row: int) -> str:
        item = ids.iloc[row] or keys.iloc[row]
        pairs = items[items.str.startswith(f"{item} (")]
        if len(pairs) and not keys.iloc[row]:
            return f"item {item!r} has several pairs. Write one of {quoted(pairs)}."
        return f"item {item!r} is not in the judgments. {_ELSEWHERE}"

    refuse(found < 0, cause)
    return items[found]


def _hidden_by_key(rows: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """The system and question that each key of these rows could stand for."""
    names = ["item", "axis", "system", "slot_a", "slot_b"]
    distinct = rows.filter(names).drop_duplicates()
    distinct = distinct.assign(**{name: "" for name in names if name not in distinct})[names]
    return {
        row_key(item, system, axis): (system, axis)
        for item, axis, *systems in distinct.to_numpy().tolist()
        for system in set(systems)
    }


def _systems(cells: pd.DataFrame, rows: pd.DataFrame, refuse: Refuse) -> list[str]:
    of_item: dict[str, list[str]] = {}
    for item, system in rows[["item", "system"]].drop_duplicates().to_numpy().tolist():
        of_item.setdefault(item, []).append(system)
    choices = [of_item[item] for item in cells["item"].tolist()]
    systems = list(map(_chosen, cells["system"].tolist(), choices))

    def cause(row: int) -> str:
        item, system = cells["item"].iloc[row], cells["system"].iloc[row]
        if system.strip():
            return f"item {item!r} has no output by {system!r}. {suggest(system, choices[row])}"
        return (
            f"item {item!r} has outputs by {quoted(choices[row])}. "
            "Say which one this is about in a column called system."
        )

    refuse(np.array(systems) == "", cause)
    return systems


def _axes(cells: pd.DataFrame, frame: pd.DataFrame, refuse: Refuse) -> pd.Series:
    """The question is named by the column, as in `gold.tone`, or else in the row."""
    in_header = cells["column"].str.replace(r"^[^.]*\.?", "", regex=True)
    axes = frame["axis"].cat.categories.tolist() if "axis" in frame else names_under(frame, "score")
    named = in_header.where(in_header != "", cells["axis"] if axes else "")
    if len(axes) == 1:
        named = named.replace("score", axes[0])  # what an axis is called until it has a name
    found = named.map({name: _chosen(name, axes) for name in named.unique()})

    def cause(row: int) -> str:
        columns = [f"gold.{axis}" for axis in axes] or ["gold"]
        column = cells["column"].iloc[row]
        if named.iloc[row] and not in_header.iloc[row]:
            return f"no judge was asked {named.iloc[row]!r}. {suggest(named.iloc[row], axes)}"
        return f"the column {column!r} does not fit these judgments. {suggest(column, columns)}"

    refuse(((found == "") & ((named != "") | bool(axes))).to_numpy(), cause)
    return found


def _chosen(typed: str, choices: list[str]) -> str:
    """The choice that was typed, however it is spelt; or the only one; or else ''."""
    if typed in choices:
        return typed
    if not typed.strip():
        return choices[0] if len(choices) == 1 else ""
    spellings = (fold(typed), fold(typed).removeprefix("'"))
    return next((choice for choice in choices if fold(choice) in spellings), "")
