"""Whether anything was typed in a queue. Its keys end in a digest of all its cells as written."""

import re
from functools import cache
from pathlib import Path

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.reading.digests import digest
from judgelab.reading.gold.cells import header_of
from judgelab.reading.gold.keys import RENAMED

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest of a CSV's cell into other rows.
CELL_LENGTH = 32_000
_CUT = " [… cut to fit a cell; a queue in .html shows it all]"
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_cell(value: object) -> str:
    """A value as text that CSV and XLSX can both hold."""
    if isinstance(value, float):
        return f"{value:.12g}"
    cell = _UNWRITABLE.sub("\ufffd", re.sub("\r\n?", "\n", str(value)))
    units = cell.encode("utf-16-le")
    if len(units) <= 2 * CELL_LENGTH:
        return cell
    return units[: 2 * (CELL_LENGTH - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


def as_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Most columns repeat a few values, each of which is converted once."""
    return table.apply(lambda column: column.map(cache(as_cell)))


def sealed(table: pd.DataFrame, is_renamed: bool) -> pd.DataFrame:
    rows = [list(table.columns), *as_cells(table).to_numpy().tolist()]
    mark = RENAMED if is_renamed else ""
    return table.assign(key=table["key"] + f".{_seal(rows)}{mark}")


def is_untouched(path: Path) -> bool:
    """Whether the file's table is a queue just as it was written."""
    try:
        header = header_of(path)
        rows = [row for _, row in text.csv_cells(path, header, text.refuse, short_rows=True)]
    except InputError:
        return False
    if header.line > 1 or header.names[-1] != "key":
        return False
    seals = set()
    for row in rows:
        row[-1], _, seal = row[-1].partition(".")
        seals.add(seal.removesuffix(RENAMED))
    return seals == {_seal([list(header.names), *rows])}


def _seal(rows: list[list[str]]) -> str:
    # Writing CSV puts an apostrophe before a formula, and reading it drops some spaces.
    return digest([["".join(cell.split()).lstrip("'") for cell in row] for row in rows])[:6]
