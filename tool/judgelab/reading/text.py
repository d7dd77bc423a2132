"""The records of a JSON, CSV or .xlsx file, each with the line it starts on.

These functions say what a file means. DuckDB reads a file directly only if nothing in it is odd.
"""

import csv
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from judgelab.errors import InputError, file_error
from judgelab.reading import workbook
from judgelab.reading.limits import LINE_LENGTH
from judgelab.reading.values import DECODER
from judgelab.study import fold

Record = dict[str, Any]
Records = Iterator[tuple[int | str, Record]]  # a line number, or another name for the place
OnBadLine = Callable[[Path, int, str], None]
BLANKS = " \t\ufeff"  # files joined with `cat` keep their byte order marks
SKIP_HINT = "Mend or remove the line, or pass --skip-bad-lines."
_BETWEEN_OBJECTS = re.compile(r"(?:^\s*\[|[\s,]|\]\s*\[?)*")  # arrays may be joined
SURVEY_HEADER = '{"ImportId"'  # starts the cells of the last of Qualtrics' three header rows
_TOP_ROWS = 30  # in which the header is looked for


def refuse(path: Path, line: int, cause: str) -> None:
    raise InputError(f"{path}, line {line}: {cause}. {SKIP_HINT}", {"skip_bad_lines": True})


def pass_over(path: Path, line: int, cause: str) -> None:
    """Take no notice of a bad line."""


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def field_key(header: str) -> str:
    """What `slot_a`, `Slot A` and `slot-a` share."""
    return fold(header).replace(" ", "_").replace("-", "_")


@contextmanager
def opened(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors=errors) as file:
            yield file
    except UnicodeError:
        with opened(path, "surrogateescape") as file:
            line = next(n for n, text in enumerate(file, 1) if re.search("[\udc80-\udcff]", text))
        raise InputError(
            f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8 "
            '(in a spreadsheet, "CSV UTF-8").'
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path}: cut off, or not gzip. Compress or copy it again.") from None
    except OSError as error:
        raise file_error(path, error) from None


def check_gzip(path: Path) -> None:
    """DuckDB may take a compressed file that is cut off for a shorter one."""
    with opened(path) as file:
        while file.buffer.read(2**20):
            pass


def _bounded_lines(path: Path, file: TextIO) -> Iterator[str]:
    for number, text in enumerate(iter(lambda: file.readline(LINE_LENGTH + 1), ""), 1):
        if len(text) > LINE_LENGTH:
            raise InputError(
                f"{path}, line {number}: longer than the limit of {LINE_LENGTH >> 20} MB. "
                "Write one judgment a line, and leave out long texts."
            )
        yield text


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    with opened(path) as file:
        for number, text in enumerate(_bounded_lines(path, file), 1):
            if text := text.strip().lstrip(BLANKS):
                yield number, text


def _json_fault(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error})"
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return "not valid JSON: it is cut off"
    return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"


def json_object(text: str) -> Record | str:
    """The record on a line, or else what is wrong with the line."""
    try:
        record = DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        return _json_fault(error)
    return record if isinstance(record, dict) else "not a JSON object"


def json_lines(path: Path, on_bad_line: OnBadLine) -> Records:
    for number, text in numbered_lines(path):
        if isinstance(record := json_object(text), dict):
            yield number, record
        else:
            on_bad_line(path, number, record)


def json_document(path: Path, on_bad_line: OnBadLine) -> Records:
    """The objects in an array, or in a file of objects that span several lines."""
    with opened(path) as file:
        text = file.read()
    line, counted, end, is_array = 1, 0, 0, re.match(r"\s*\[", text)
    while (start := next(_BETWEEN_OBJECTS.finditer(text, end)).end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            record, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            place = f"{path}, line {getattr(error, 'lineno', line)}"
            raise InputError(f"{place}: {_json_fault(error)}. Mend it or export again.") from None
        if isinstance(record, list) and is_array:  # a row of cells
            record = {str(place): cell for place, cell in enumerate(record)}
        if isinstance(record, dict):
            yield line, record
        else:
            on_bad_line(path, line, "not a JSON object")
    if is_array and not text[end:].rstrip().endswith("]"):
        line += text.count("\n", counted)
        raise InputError(
            f"{path}, line {line}: not valid JSON: it is cut off. Mend it or export again."
        )


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    line: int
    delimiter: str = ","
    sheet: str | None = None
    errors: str = "strict"  # what to do about bytes that are not UTF-8


def csv_header(
    path: Path, item: str = "item", errors: str = "strict", sheet: str | None = None
) -> Header:
    """The row with the item column; failing that, the first as wide as most, below any title."""
    if suffix_of(path) == ".xlsx":
        tables = (name for name, each in workbook.sheets(path).items() if each.is_table)
        layouts = [Header((), 0, sheet=name) for name in islice([sheet] if sheet else tables, 1)]
    else:
        layouts = [Header((), 0, delimiter, errors=errors) for delimiter in ",;\t|"]
    tops = [
        [
            replace(layout, names=tuple(map(str.strip, cells)), line=line)
            for line, cells in islice(_rows(path, layout, strict=False), _TOP_ROWS)
            if any(map(str.strip, cells))
        ]
        for layout in layouts
    ]
    for row in sorted((row for top in tops for row in top), key=lambda row: row.line):
        if _n_filled(row) > 1 and field_key(item) in map(field_key, row.names):
            return row
    if not any(tops):
        raise InputError(f"{path}: the file is empty.")

    def usual_width(top: list[Header]) -> tuple[int, int]:
        """How many rows have the usual number of cells, and that number."""
        widths = Counter(len(row.names) for row in top if len(row.names) > 1)
        return max(((times, width) for width, times in widths.items()), default=(0, 1))

    top = max(filter(None, tops), key=usual_width)
    most = max(map(_n_filled, top))
    width = min(usual_width(top)[1], most)
    fitting = (row for row in top if len(row.names) >= width and _n_filled(row) > most / 2)
    return next(fitting, top[0])


def _n_filled(row: Header) -> int:
    """A blank first cell counts, since pandas gives its index no name."""
    return 1 + sum(map(bool, row.names[1:]))


def _rows(path: Path, header: Header, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Every row's first line and its cells."""
    if header.sheet:
        yield from workbook.sheet_rows(path, header.sheet, header.line)
        return
    csv.field_size_limit(LINE_LENGTH)
    after_quote = re.compile(rf'" +(?={re.escape(header.delimiter)}|$)')
    with opened(path, header.errors) as file:
        first = line = header.line or 1
        texts = islice(_bounded_lines(path, file), first - 1, None)
        lines = (after_quote.sub('"', text) if '" ' in text else text for text in texts)
        rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=strict)
        try:
            for cells in rows:
                yield line, cells
                line = first + rows.line_num
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: a quote is unmatched or the row is cut off ({error}). "
                "Mend the row."
            ) from None


def csv_cells(
    path: Path, header: Header, on_bad_line: OnBadLine, short_rows: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header, with a cell for each name. Empty rows are left out.

    Where files were pasted together, each part follows its own header's order.
    """
    keys = [name.lower() for name in header.names]
    odd_starts, order = {"", *keys}, None
    width = max((place for place, key in enumerate(keys, 1) if key), default=0)
    rows = _rows(path, header)
    top = list(islice((row for row in rows if row[0] > header.line), 2))
    is_survey = top[1:] and any(cell.startswith(SURVEY_HEADER) for cell in top[1][1])
    for line, cells in rows if is_survey else chain(top, rows):
        if not cells:
            continue
        if cells[0].strip(BLANKS).lower() in odd_starts:
            bare = [cell.strip(BLANKS).lower() for cell in cells]
            if not any(bare):
                continue
            if {"", *bare} == odd_starts:
                places = [bare.index(key) if key else n for n, key in enumerate(keys)]
                order = None if bare[:width] == keys[:width] else places
                continue
            if bare[0] == keys[0] and len({*bare} & odd_starts - {""}) > 1:
                raise InputError(
                    f"{path}, line {line}: a second header, with other columns than line "
                    f"{header.line}. Save each table as a file of its own."
                )
        if len(cells) != len(keys):
            is_short = len(cells) < width and not (short_rows or header.sheet)
            if is_short or any(map(str.strip, cells[len(keys) :])):
                cause = "it may be cut off" if is_short else "a cell may need quotes"
                on_bad_line(
                    path, line, f"the header has {width} cells and this row {len(cells)}: {cause}"
                )
                continue
            cells = (cells + [""] * len(keys))[: len(keys)]
        yield line, [cells[n] for n in order] if order else cells


def csv_rows(path: Path, header: Header, on_bad_line: OnBadLine) -> Records:
    for line, cells in csv_cells(path, header, on_bad_line):
        yield line, {name: cell for name, cell in zip(header.names, cells, strict=True) if name}
