"""Files and DataFrames as tables. Files that are laid out alike are loaded in one pass."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.reading.database import Database
from judgelab.reading.files import File, importer_of, recognised
from judgelab.reading.garbage import gc_paused
from judgelab.reading.importers import Imported
from judgelab.reading.limits import check_limit
from judgelab.reading.parsing import Columns, Parser, parquet_rows
from judgelab.reading.table import NamedFiles, Table
from judgelab.reading.text import OnBadLine
from judgelab.reading.values import as_number
from judgelab.study import Study

_FRAME = "The DataFrame"


@gc_paused()
def load_files(db: Database, files: Iterable[tuple[Path, str, Study]], texts: bool) -> list[Table]:
    """Each file comes with its name as a judge. Long texts are loaded only if `texts`."""
    groups: dict[object, list[File]] = {}
    for path, name, study in files:
        for file in recognised(path, name, study):
            groups.setdefault(file.layout, []).append(file)
    return [_load(db, group, texts) for group in groups.values()]


def load_frame(db: Database, frame: pd.DataFrame, name: str, study: Study) -> Table:
    if any(level is not None and level not in frame for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.empty:
        raise InputError(f"{_FRAME} is empty.")
    check_limit("columns", frame.shape[1], _FRAME, "Give one judgment a row.")
    frame = frame.set_axis(list(map(str, frame.columns)), axis=1)
    parser, files = Parser(db, _FRAME, study, keeps_texts=True), [(None, name)]
    if importer := importer_of(dict.fromkeys(frame.columns), study):
        rows: list[Any] = frame.to_dict("records")
        records = {Path(name): enumerate(rows, 1)}
        return _imported(parser, importer.read(records, study, text.refuse), files)

    def place(nth: int, row: int) -> str:
        return f"DataFrame row {frame.index[row]}"

    return Table(_FRAME, study, parser.frame(frame), place, files)


def _load(db: Database, files: list[File], texts: bool) -> Table:
    first, skipped = files[0], set()

    def skip(path: Path, line: int, cause: str) -> None:
        skipped.add((path, line, cause))

    def place(nth: int, row: int) -> str:
        if first.reader is parquet_rows:
            return files[nth].place(row + 1)
        numbered: Iterable[tuple[int | str, object]] = files[nth].records(text.pass_over)
        if parser.line_files:
            numbered = text.numbered_lines(parser.line_files[nth])
        return files[nth].place(next(islice(numbered, row, None))[0])

    parser = Parser(db, str(first.path), first.study, texts)
    on_bad_line = skip if first.study.skip_bad_lines else text.refuse
    named = [(file.path, file.name) for file in files]
    if first.importer:
        records = {file.path: file.records(on_bad_line) for file in files}
        table = _imported(parser, first.importer.read(records, first.study, on_bad_line), named)
    else:
        columns = _parsed(parser, files, on_bad_line)
        table = Table(parser.name, first.study, columns, place, named, is_sheet=bool(first.header))
    if {"item", "judge", "hashes"} <= {*table.columns}:
        _mark_collected(table)
    if not table.size:
        raise InputError(f"{table.name}: there are no judgments in it.")
    table.notes += dict.fromkeys(file.note for file in files if file.note)
    table.n_skipped = len(skipped)
    return table


def _imported(parser: Parser, ours: Imported, files: NamedFiles) -> Table:
    return Table(
        parser.name,
        ours.study,
        parser.frame(ours.table()),
        lambda _, row: ours.records[row]["place"],
        files,
        notes=ours.notes,
        is_ours=True,
        tool_roles=ours.roles,
    )


def _parsed(parser: Parser, files: list[File], on_bad_line: OnBadLine) -> Columns:
    """The files as DuckDB parses them, or else as `text` reads them."""
    first, paths = files[0], [file.path for file in files]
    if first.header:
        check_limit("columns", len(first.header.names), parser.name, "Write one judgment a line.")
        return parser.csv(paths, [file.header for file in files if file.header], on_bad_line)
    if first.reader is parquet_rows:
        return parser.parquet(paths)
    parsed = None
    if first.reader is text.json_lines:
        parsed = parser.json_lines(paths, on_bad_line)
    elif first.reader is text.json_document:
        parsed = parser.json_arrays(paths)
    return parsed or parser.records(file.records(on_bad_line) for file in files)


def _mark_collected(table: Table) -> None:
    """A file that `collect` wrote, with the rubric's scale in each line."""
    ends = [column.text.categories for end in "01" if (column := table.find(f"scale.{end}"))]
    if not table.study.scale and [len(each) for each in ends] == [1, 1]:
        table.study = table.study.updated(scale=[as_number(each[0]) for each in ends])
    table.is_ours = True
