"""The queue as XLSX, with a list of choices in each cell to fill."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from judgelab.publish.queue.seal import as_cell
from judgelab.publish.queue.sheet import SHOWN_TEXTS, Sheet

_TABS = ["queue", "choices"]
_TEXT_WIDTH, _WIDTH = 48, 16  # in characters
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # in points; the second is Excel's limit
_TO_FILL = PatternFill("solid", start_color="FFF3D6")
_WRAPPED = Alignment(wrap_text=True, vertical="top")


def write_workbook(sheet: Sheet, path: Path) -> None:
    book = Workbook()
    book.remove(book.worksheets[0])
    tab, lists = (book.create_sheet(name) for name in _TABS)
    lists.sheet_state = "hidden"
    tab.freeze_panes = "A2"

    for column, name in enumerate(sheet.table.columns, 1):
        _put_text(tab.cell(1, column), name).font = Font(bold=True)
        width = _TEXT_WIDTH if name in SHOWN_TEXTS else max(_WIDTH, len(name) + 2)
        tab.column_dimensions[get_column_letter(column)].width = width
    to_fill: dict[tuple[Any, ...], list[str]] = defaultdict(list)  # by what may be typed
    gold_columns = sheet.gold_columns
    for row, record in enumerate(sheet.table.to_dict("records"), 2):
        choices = tuple(sheet.choices[row - 2])
        for column, (header, value) in enumerate(record.items(), 1):
            cell = tab.cell(row, column)
            cell.alignment = _WRAPPED
            if header in gold_columns:
                cell.fill = _TO_FILL
                cell.number_format = "@" if choices else "General"  # or `1-2` becomes a date
                to_fill[choices, sheet.scales.get(str(header))].append(cell.coordinate)
            elif isinstance(value, str):
                _put_text(cell, value)
            else:
                cell.value = float(as_cell(value))
        tab.row_dimensions[row].height = _height([record.get(name, "") for name in SHOWN_TEXTS])
    for column, ((choices, scale), cells) in enumerate(to_fill.items(), 1):
        rule = _rule(choices, scale, lists, column)
        rule.sqref = " ".join(cells)  # all at once, since `add` goes through all the cells so far
        tab.add_data_validation(rule)
    book.save(path)


def has_additions(path: Path) -> bool:
    """Whether someone added a tab, a comment, a formula or a choice, which the seal misses."""
    book = load_workbook(path)
    if book.sheetnames != _TABS:
        return True
    cells, choices = ([cell for row in tab.iter_rows() for cell in row] for tab in book)
    written = "\n".join({str(cell.value) for cell in cells})
    if any(cell.value and str(cell.value) not in written for cell in choices):
        return True
    return any(cell.comment or cell.data_type == "f" for cell in cells)


def _put_text(cell: Cell, text: str) -> Cell:
    if text:
        cell.value = as_cell(text)
        cell.data_type = "s"  # openpyxl takes text that starts with `=` for a formula
        cell.quotePrefix = text.startswith(("=", "+", "-", "@"))  # and so would Excel, on an edit
    return cell


def _rule(
    choices: tuple[str, ...], scale: tuple[float, float] | None, lists: Worksheet, column: int
) -> DataValidation:
    """What may be typed. A list is kept in cells, since inline it could not hold a comma."""
    if scale:
        low, high = scale
        rule = DataValidation("decimal", formula1=low, formula2=high, operator="between")
        rule.error = f"Type a number from {low:g} to {high:g}, or leave the cell empty to skip."
    else:
        for row, choice in enumerate(choices, 1):
            _put_text(lists.cell(row, column), choice)
        letter = get_column_letter(column)
        rule = DataValidation("list", formula1=f"choices!${letter}$1:${letter}${len(choices)}")
        rule.error = "Choose from the list, or leave the cell empty to skip."
    rule.allow_blank = rule.showErrorMessage = True
    return rule


def _height(texts: list[str]) -> int:
    lines = max(sum(1 + len(line) // _TEXT_WIDTH for line in text.split("\n")) for text in texts)
    return min(_LINE_HEIGHT * (lines + 1), _TALLEST_ROW)
