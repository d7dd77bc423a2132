"""Files and DataFrames as cells. Files that are laid out alike are loaded in one pass.

files       what kind each is, and which sheets are read
nesting     rows inside objects and lists
parsing     columns, from DuckDB or from records
abridging   what is kept of a large file's texts
database    the columns that stay in DuckDB until they are needed
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.reading.cells import Cells, NamedFiles
from judgelab.reading.column import column_of
from judgelab.reading.garbage import gc_paused
from judgelab.reading.importers import Imported
from judgelab.reading.load.abridging import stated_keys
from judgelab.reading.load.database import Database
from judgelab.reading.load.files import File, importer_of, recognised
from judgelab.reading.load.nesting import rows_at
from judgelab.reading.load.parsing import (
    Parsed,
    Parser,
    check_headers,
    parquet_rows,
    parsed_records,
)
from judgelab.reading.text import OnBadLine, Records
from judgelab.reading.values import as_number
from judgelab.study import Study, quoted

_FRAME = "The DataFrame"


class Loader:
    """It keeps what it has loaded, since a stop tries several layouts on the same cells."""

    def __init__(self, db: Database, texts: bool = False) -> None:
        self.db, self.texts = db, texts  # long texts are loaded only if `texts`
        self._loaded: dict[object, list[Cells]] = {}

    def files(self, files: dict[Path, tuple[str, Study]]) -> list[Cells]:
        """Each file comes with its name as a judge."""
        studies = {path: study for path, (_, study) in files.items()}
        key = tuple((path, x.sheet, x.rows, x.skip_bad_lines) for path, x in studies.items())
        tables = [
            replace(x, study=studies[x.files[0][0] or Path()]) for x in self._loaded.get(key, ())
        ]
        if not tables or any(x.tool_roles or x.abridged & stated_keys(x.study) for x in tables):
            groups: dict[object, list[File]] = {}
            with gc_paused():
                for path, (name, study) in files.items():
                    for file in recognised(path, name, study):
                        groups.setdefault(file.layout, []).append(file)
                tables = self._loaded[key] = list(map(self._load, groups.values()))
        return list(map(_if_collected, tables))

    def _load(self, files: list[File]) -> Cells:
        first, skipped = files[0], set()
        name, study, named = str(first.path), first.study, [(x.path, x.name) for x in files]
        empty: Counter[str] = Counter()

        def skip(path: Path, line: int, cause: str) -> None:
            skipped.add((path, line, cause))

        def records(file: File, on_bad_line: OnBadLine) -> Records:
            found = file.records(on_bad_line)
            return rows_at(found, study.rows, empty) if study.rows else found

        def place(nth: int, row: int) -> str:
            if first.reader is parquet_rows and not study.rows:
                return files[nth].place(row + 1)
            numbered: Iterable[tuple[int | str, object]] = records(files[nth], text.pass_over)
            if parsed.line_files:
                numbered = text.numbered_lines(parsed.line_files[nth])
            return files[nth].place(next(islice(numbered, row, None))[0])

        on_bad_line = skip if study.skip_bad_lines else text.refuse
        if first.importer:
            objects = {file.path: file.records(on_bad_line) for file in files}
            cells = _imported(name, first.importer.read(objects, study, on_bad_line), named)
        else:
            parser = Parser(self.db, [x.path for x in files], study, on_bad_line, self.texts)
            parsed = _parsed(parser, files) or parsed_records(
                (records(file, on_bad_line) for file in files), name
            )
            cells = Cells(name, study, parsed.columns, named, parsed.sizes, place)
            cells.is_sheet, cells.abridged = bool(first.header), parsed.abridged
        for column in cells.columns.values():
            column.decimal_comma = bool(first.header and first.header.delimiter == ";")
        _account_for_rows(cells, empty.total())
        cells.n_skipped, cells.other_sheets = len(skipped), first.other_sheets
        cells.sheets = [x.header.sheet for x in files if x.header and x.header.sheet]
        if cells.other_sheets:
            others = quoted(cells.other_sheets)
            cells.notes.append(
                f"{first.path.name}: not read, having other columns: the sheets {others}."
            )
        return cells


def load_frame(frame: pd.DataFrame, name: str, study: Study) -> Cells:
    if any(level is not None and level not in frame for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.empty:
        raise InputError(f"{_FRAME} is empty.")
    headers, files = list(map(str, frame.columns)), [(None, name)]
    check_headers(headers, _FRAME)
    frame = frame.set_axis(headers, axis=1)
    importer = importer_of(dict.fromkeys(headers), study)
    rows: list[Any] = frame.to_dict("records") if importer or study.rows else []
    if importer:
        records = {Path(name): enumerate(rows, 1)}
        return _imported(_FRAME, importer.read(records, study, text.refuse), files)

    labels: Any = frame.index
    empty: Counter[str] = Counter()
    if study.rows:
        found = list(rows_at(zip(labels, rows, strict=True), study.rows, empty))
        labels, columns = (
            [label for label, _ in found],
            parsed_records([iter(found)], _FRAME).columns,
        )
    else:
        columns = {header: column_of(frame.iloc[:, n]) for n, header in enumerate(headers)}
    cells = Cells(
        _FRAME, study, columns, files, [len(labels)], lambda _, n: f"DataFrame row {labels[n]}"
    )
    _account_for_rows(cells, empty.total())
    return cells


def _account_for_rows(cells: Cells, n_empty: int) -> None:
    path = cells.study.rows
    if not len(cells):
        cause = (
            f"there is nothing at {path!r}, for --rows"
            if n_empty
            else "there are no judgments in it"
        )
        raise InputError(f"{cells.name}: {cause}.")
    if n_empty:
        cells.notes.append(
            f"{cells.short_name}: {n_empty:,} of the records have nothing at {path!r}."
        )


def _imported(name: str, ours: Imported, files: NamedFiles) -> Cells:
    table = ours.table()
    return Cells(
        name,
        ours.study,
        {header: column_of(table[header]) for header in table.columns},
        files,
        [len(table), *[0] * (len(files) - 1)],
        lambda _, row: ours.records[row]["place"],
        notes=ours.notes,
        is_ours=True,
        tool_roles=ours.roles,
    )


def _parsed(parser: Parser, files: list[File]) -> Parsed | None:
    """None where the rows have to be taken one by one."""
    first = files[0]
    if first.study.rows:
        return None
    if first.header:
        return parser.csv([file.header for file in files if file.header])
    ways = {
        parquet_rows: parser.parquet,
        text.json_lines: parser.json_lines,
        text.json_document: parser.json_arrays,
    }
    return ways[first.reader]() if first.reader in ways else None


def _if_collected(cells: Cells) -> Cells:
    """A file that `collect` wrote has the rubric's scale in each line."""
    if not {"item", "judge", "hashes"} <= {*cells.columns}:
        return cells
    ends = [column.text.categories for end in "01" if (column := cells.find(f"scale.{end}"))]
    is_implied = not cells.study.scale and [len(each) for each in ends] == [1, 1]
    scale = [as_number(each[0]) for each in ends] if is_implied else None
    return replace(cells, study=cells.study.updated(scale=scale), is_ours=True)
