"""Files and DataFrames as tables. Files that are laid out alike are loaded in one pass."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.reading.column import Column
from judgelab.reading.database import Database
from judgelab.reading.files import File, importer_of, recognised
from judgelab.reading.garbage import gc_paused
from judgelab.reading.importers import Imported
from judgelab.reading.limits import check_limit
from judgelab.reading.parsing import Parsed, Parser, parquet_rows
from judgelab.reading.roles.assignment import own_field
from judgelab.reading.table import NamedFiles, Table, located
from judgelab.reading.text import OnBadLine, field_key
from judgelab.reading.values import as_number
from judgelab.study import ANSWER_FIELDS, Study, fold

_FRAME = "The DataFrame"


@gc_paused()
def load_files(db: Database, files: Iterable[tuple[Path, str, Study]], texts: bool) -> list[Table]:
    """Each file comes with its name as a judge. Long texts are loaded only if `texts`."""
    groups: dict[object, list[File]] = {}
    for path, name, study in files:
        for file in recognised(path, name, study):
            groups.setdefault(file.layout, []).append(file)
    return [_load(Parser(db, group[0].study, texts), group) for group in groups.values()]


def load_frame(db: Database, frame: pd.DataFrame, name: str, study: Study) -> Table:
    if any(level is not None and level not in frame for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.empty:
        raise InputError(f"{_FRAME} is empty.")
    check_limit("columns", frame.shape[1], _FRAME, "Give one judgment a row.")
    frame = frame.set_axis(list(map(str, frame.columns)), axis=1)
    parser, files = Parser(db, study, keeps_texts=True), [(None, name)]
    if importer := importer_of(dict.fromkeys(frame.columns), study):
        rows: list[Any] = frame.to_dict("records")
        records = {Path(name): enumerate(rows, 1)}
        return _imported(parser, importer.read(records, study, text.refuse), _FRAME, files)

    def place(row: int) -> str:
        return f"DataFrame row {frame.index[row]}"

    parsed = parser.frame(frame)
    return Table(_FRAME, study, _by_header(parsed, _FRAME), place, files, parsed.sizes(1))


def _load(parser: Parser, files: list[File]) -> Table:
    first, skipped = files[0], set()

    def skip(path: Path, line: int, cause: str) -> None:
        skipped.add((path, line, cause))

    on_bad_line = skip if first.study.skip_bad_lines else text.refuse
    named = [(file.path, file.name) for file in files]
    if first.importer:
        records = {file.path: file.records(on_bad_line) for file in files}
        ours = first.importer.read(records, first.study, on_bad_line)
        table = _imported(parser, ours, str(first.path), named)
    else:
        table = _table(_parsed(parser, files, on_bad_line), files, named)
    if not table.size:
        raise InputError(f"{table.name}: there are no judgments in it.")
    notes = [*table.notes, *dict.fromkeys(file.note for file in files if file.note)]
    return replace(table, n_skipped=len(skipped), notes=notes)


def _imported(parser: Parser, ours: Imported, name: str, files: NamedFiles) -> Table:
    parsed = parser.frame(ours.table())
    return Table(
        name,
        ours.study,
        _by_header(parsed, name),
        lambda row: ours.records[row]["place"],
        files,
        parsed.sizes(len(files)),
        notes=ours.notes,
        is_ours=True,
        tool_roles=ours.roles,
    )


def _parsed(parser: Parser, files: list[File], on_bad_line: OnBadLine) -> Parsed:
    """The files as DuckDB parses them, or else as `text` reads them."""
    first, paths = files[0], [file.path for file in files]
    if first.header:
        check_limit(
            "columns", len(first.header.names), str(first.path), "Write one judgment a line."
        )
        return parser.csv(paths, [file.header for file in files if file.header], on_bad_line)
    if first.reader is parquet_rows:
        return parser.parquet(paths)
    parsed = None
    if first.reader is text.json_lines:
        parsed = parser.json_lines(paths, on_bad_line)
    elif first.reader is text.json_document:
        parsed = parser.json_arrays(paths)
    records = (((x.place(n), record) for n, record in x.records(on_bad_line)) for x in files)
    return parsed or parser.records(records)


def _table(parsed: Parsed, files: list[File], named: NamedFiles) -> Table:
    first, sizes = files[0], parsed.sizes(len(files))

    def place(row: int) -> str:
        nth, row = located(row, sizes)
        if first.reader is parquet_rows:
            return files[nth].place(row + 1)
        numbered: Iterable[tuple[int | str, object]] = files[nth].records(text.pass_over)
        if parsed.line_files:
            numbered = text.numbered_lines(parsed.line_files[nth])
        return files[nth].place(next(islice(numbered, row, None))[0])

    name = str(first.path)
    columns = _by_header(parsed, name)
    table = Table(name, first.study, columns, place, named, sizes, is_sheet=bool(first.header))
    return _collected(table) if {"item", "judge", "hashes"} <= {*columns} else table


def _collected(table: Table) -> Table:
    """A file that `collect` wrote, with the rubric's scale in each line."""
    ends = [column.text.categories for end in "01" if (column := table.find(f"scale.{end}"))]
    study = table.study
    if not study.scale and [len(each) for each in ends] == [1, 1]:
        study = study.updated(scale=[as_number(each[0]) for each in ends])
    return replace(table, study=study, is_ours=True)


def _by_header(parsed: Parsed, place: str) -> dict[str, Column]:
    """Two columns may share a name only where nothing will be read from them."""
    headers = [column.header for column in parsed.columns]
    is_answered = not ANSWER_FIELDS.isdisjoint(map(field_key, headers))
    for name, times in Counter(map(fold, headers)).items():
        if times > 1 and (own_field(name) or not is_answered):
            raise InputError(f"{place}: {times} columns are called {name!r}. Rename all but one.")
    return dict(zip(headers, parsed.columns, strict=True))
