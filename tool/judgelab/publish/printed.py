"""A table as text: the one form that the terminal, the report and the paper print."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

UNDEFINED = "–"
BLANK = ["", UNDEFINED]
# These columns count something, though a gap or a weight may have made them floats.
COUNTS = re.compile(
    r"(n|items|length)(_.*)?|count|rank|labels_saved|cost|both|either|neither|only_[ab]"
)

RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff]+(?: [\u0590-\u08ff]+)*")

Formats = Mapping[str, Callable[[float], str]]  # by column, where three decimals will not do


@dataclass(frozen=True)
class PrintedTable:
    caption: str
    head: list[str]
    rows: list[list[str]]
    left: list[bool]  # per column: whether it holds words, and so is set flush left


def printed_cells(table: pd.DataFrame, formats: Formats | None = None) -> pd.DataFrame:
    """Each cell as text. The ends of an interval take the format of its value."""
    cells = {}
    for name in table.columns:
        stem = re.sub(r"_(low|high)$", "", name)
        number = (formats or {}).get(stem) or _usual_format(stem, table[name])
        cells[name] = [_cell(value, number) for value in table[name].tolist()]
    return pd.DataFrame(cells, table.index, dtype=object)


def with_intervals(cells: pd.DataFrame) -> pd.DataFrame:
    """Each interval in brackets beside its value, and any note last."""
    cells = cells.copy()
    for name in [name for name in cells if f"{name}_low" in cells and f"{name}_high" in cells]:
        low, high = (cells.pop(f"{name}_{end}").str.rstrip("%") for end in ("low", "high"))
        interval = " [" + low + ",\N{NO-BREAK SPACE}" + high + "]"
        cells[name] += interval.mask((cells[name] == UNDEFINED) | (low == UNDEFINED), "")
    if "note" in cells:
        cells["note"] = cells.pop("note").replace(UNDEFINED, "")
    return cells


def is_all_blank(cells: pd.Series) -> bool:
    return bool(cells.isin(BLANK).all())


def _usual_format(name: str, column: pd.Series) -> Callable[[float], str]:
    if name in ("p_value", "p_holm"):
        return _p_value
    is_count = column.dtype.kind == "f" and COUNTS.fullmatch(name)
    if is_count and (column.dropna() % 1 == 0).all():
        return "{:z,.0f}".format
    return _number


def _cell(value: Any, number: Callable[[float], str]) -> str:
    if pd.isna(value):
        return UNDEFINED
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return number(value).replace("-", "−")
    return str(value)


def _number(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:z,.3f}" if abs(value) < 100 else f"{value:,.1f}"


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"
