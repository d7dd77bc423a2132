"""The sheets of an .xlsx file, as rows of text."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from judgelab.errors import InputError, file_error

# openpyxl's quick mode shows neither of these.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NO_VALUE = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


class Sheet(NamedTuple):
    rows: list[list[str]]
    is_table: bool  # and visible
    merged: list[tuple[int, int, int, int]]  # the first column and row, then the last
    uncomputed: str  # a cell whose formula has no stored value


def sheets(path: Path) -> dict[str, Sheet]:
    try:
        status = path.stat()
    except OSError as error:
        raise file_error(path, error) from None
    return _sheets(path, status.st_ino, status.st_ctime_ns, status.st_size)


def sheet_rows(path: Path, name: str, header_line: int) -> Iterator[tuple[int, list[str]]]:
    """Below the header, a merged cell's value holds for its range, unless it is a heading."""
    sheet = sheets(path)[name]
    if not header_line:
        return enumerate(sheet.rows, 1)
    if sheet.uncomputed:
        raise InputError(
            f"{path}, sheet {name!r}: the formula in {sheet.uncomputed} has no stored value. "
            "Open the workbook in a spreadsheet program, and save it."
        )
    rows, width = list(map(list, sheet.rows)), len(sheet.rows[header_line - 1])
    for left, top, right, bottom in sheet.merged:
        if header_line < top <= len(rows) and right - left + 1 < width:
            value = "".join(rows[top - 1][left - 1 : left])
            for row in rows[top - 1 : bottom]:
                row += [""] * (right - len(row))
                row[left - 1 : right] = [value] * (right - left + 1)
    return enumerate(rows, 1)


@lru_cache(maxsize=8)  # a file is asked for its sheets, then their headers, then their rows
def _sheets(path: Path, *version: int) -> dict[str, Sheet]:
    from openpyxl import load_workbook

    try:
        with (
            warnings.catch_warnings(action="ignore"),  # about styles, which are not read
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            return {sheet.title: _sheet(sheet) for sheet in book.worksheets}
    except Exception as error:  # openpyxl passes on whatever zipfile and the XML parser raise
        raise InputError(
            f"{path}: cannot open this workbook ({error}). Save it again as .xlsx, with no "
            'password, or as "CSV UTF-8".'
        ) from None


def _sheet(sheet: Any) -> Sheet:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # some programs write a wrong size, which would hide rows
    rows = [list(map(_as_text, row)) for row in sheet.iter_rows(values_only=True)]
    with sheet._get_source() as source:
        xml = source.read()
    merged: list[Any] = [range_boundaries(cells.decode()) for cells in _MERGED.findall(xml)]
    formula = _NO_VALUE.search(xml) if b"<f" in xml else None
    is_table = sheet.sheet_state == "visible" and any(sum(map(bool, x)) > 1 for x in rows[:30])
    return Sheet(rows, is_table, merged, formula[1].decode() if formula else "")


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)
