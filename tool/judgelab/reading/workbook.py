"""The sheets of an .xlsx file, as rows of text."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from judgelab.errors import InputError


def sheet_names(path: Path) -> list[str]:
    """The visible sheets that hold a table."""
    with _opened(path) as book:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [
            sheet.title
            for sheet in visible
            if any(sum(map(bool, cells)) > 1 for cells in islice(_rows(sheet), 30))
        ]


def sheet_rows(path: Path, name: str) -> Iterator[tuple[int, list[str]]]:
    with _opened(path) as book:
        yield from enumerate(_rows(book[name]), 1)


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would hide rows
    for row in sheet.iter_rows(values_only=True):
        yield list(map(_as_text, row))


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = load_workbook(path, read_only=True, data_only=True)
        with closing(book):
            yield book
    except Exception as error:  # openpyxl passes on whatever zipfile and the XML parser raise
        raise InputError(
            f"{path}: cannot open this workbook ({error}). Save it again as .xlsx, with no "
            'password, or as "CSV UTF-8".'
        ) from None
