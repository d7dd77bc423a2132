"""What kind of file each is, by its ending and its first record."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from judgelab.errors import InputError
from judgelab.reading import text, workbook
from judgelab.reading.archive import inspect_archive
from judgelab.reading.importers import INSPECT, Importer, importer_for
from judgelab.reading.load.nesting import table_in
from judgelab.reading.load.parsing import parquet_rows
from judgelab.reading.text import Header, OnBadLine, Record, Records
from judgelab.study import Study, fold, suggest

_OWN_READING = {"item", "label", "verdict", "score", "scores"}


@dataclass(frozen=True)
class File:
    """A file, or one sheet of a workbook."""

    path: Path
    name: str  # as a judge or a system
    study: Study
    reader: Callable[[Path, OnBadLine], Records] = text.json_lines  # unless it has a header
    keys: frozenset[str] = frozenset()
    header: Header | None = None
    importer: Importer | None = None
    other_sheets: dict[str, int] = field(default_factory=dict)  # not read, with their rows

    def records(self, on_bad_line: OnBadLine) -> Records:
        if self.header:
            return text.csv_rows(self.path, self.header, on_bad_line)
        return self.reader(self.path, on_bad_line)

    def place(self, where: int | str) -> str:
        if self.header and self.header.sheet:
            return f"{self.path}, sheet {self.header.sheet!r}, row {where}"
        if self.reader is parquet_rows:
            return f"{self.path}, row {where}"
        return f"{self.path}, line {where}" if isinstance(where, int) else f"{self.path}, {where}"

    @property
    def layout(self) -> object:
        """What files that can be loaded together share."""
        header = self.header and (self.header.names, self.header.delimiter)
        return self.importer or (self.reader, self.keys, header, repr(self.study))


def recognised(path: Path, name: str, study: Study) -> list[File]:
    suffix, file = text.suffix_of(path), File(path, name, study)
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f'{path}: this cannot be read. Save it as .xlsx or as "CSV UTF-8".')
    if suffix == ".xlsx":
        return _sheets(file)
    if suffix == ".parquet":
        return [_by_first_record(replace(file, reader=parquet_rows))]
    if suffix == ".eval":
        return [replace(file, reader=inspect_archive, importer=INSPECT)]
    if path.suffix.lower() == ".gz":
        text.check_gzip(path)
    with text.opened(path) as opened:
        start = opened.read(4096).lstrip()
    if suffix in (".csv", ".tsv") or not (start.startswith(("{", "[")) or "json" in suffix):
        return [_with_header(file)]

    spans_lines = re.match(r"\[\s*[{\[\]]|\{[ \t]*\n", start)
    one_object = suffix == ".json" and not re.match(r".*\}[ \t]*\n", start)
    if spans_lines or one_object:
        file = replace(file, reader=text.json_document)
    return [_by_first_record(file)]


def _by_first_record(file: File) -> File:
    records = file.records(text.pass_over if file.study.skip_bad_lines else text.refuse)
    for _, first in records:
        importer = importer_of(first, file.study)
        may_wrap = text.suffix_of(file.path) == ".json" and not (importer or file.study.rows)
        if may_wrap and table_in(first) and not next(records, None) and not _is_array(file.path):
            return replace(file, reader=_unwrapped)
        return replace(file, keys=frozenset(first), importer=importer)
    raise InputError(f"{file.path}: the file is empty, or has no line that can be read.")


def importer_of(first: Record, study: Study) -> Importer | None:
    """A user who says which field holds the item or the answer has a reading of their own."""
    is_mapped = any(
        path.partition(".")[0] in first and ours in _OWN_READING
        for ours, path in study.columns.items()
    )
    return None if is_mapped or study.rows or study.stack else importer_for(first)


def _with_header(file: File, sheet: str | None = None) -> File:
    header = text.csv_header(file.path, file.study.columns.get("item") or "item", sheet=sheet)
    importer = importer_of(dict.fromkeys(header.names), file.study)
    return replace(file, header=header, importer=importer)


def _sheets(book: File) -> list[File]:
    """Those named, or else the first table and the sheets that share most of its columns."""
    sheets = workbook.sheets(book.path)
    tables = [name for name, sheet in sheets.items() if sheet.is_table]
    by_key = {fold(name): name for name in sheets}
    for name in book.study.sheet or ():
        if fold(name) not in by_key:
            raise InputError(f"{book.path}: there is no sheet {name!r}. {suggest(name, sheets)}")
    named = [by_key[fold(name)] for name in book.study.sheet or ()]
    files = {name: _with_header(book, name) for name in named or tables}
    if named:
        return [replace(file, name=name) for name, file in files.items()]
    if not files:
        raise InputError(f"{book.path}: no sheet holds a table.")
    columns = {
        x: {*map(text.field_key, y.header.names)} - {""} for x, y in files.items() if y.header
    }
    first = columns[tables[0]]
    alike = [name for name in tables if len(columns[name] & first) >= len(first) / 2]
    others = {name: len(sheets[name].rows) for name in tables if name not in alike}
    return [
        replace(files[name], name=name if len(alike) > 1 else book.name, other_sheets=others)
        for name in alike
    ]


def _is_array(path: Path) -> bool:
    with text.opened(path) as opened:
        return opened.read(4096).lstrip().startswith("[")


def _unwrapped(path: Path, on_bad_line: OnBadLine) -> Records:
    for _, document in text.json_document(path, on_bad_line):
        for number, record in enumerate(table_in(document) or (), 1):
            yield f"entry {number}", record
