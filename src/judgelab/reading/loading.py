"""Files and DataFrames as tables. Files that are laid out alike are loaded in one pass."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import parsing, text
from judgelab.reading.column import Column
from judgelab.reading.database import Database, unquoted
from judgelab.reading.files import File, importer_of, recognised
from judgelab.reading.importers import Imported
from judgelab.reading.limits import check_limit
from judgelab.reading.parsing import Keeping
from judgelab.reading.roles import names
from judgelab.reading.roles.assignment import own_field
from judgelab.reading.table import NamedFiles, Table
from judgelab.reading.text import OnBadLine, field_key
from judgelab.reading.values import as_number
from judgelab.study import ANSWER_FIELDS, Study, fold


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
        raise InputError("The DataFrame is empty.")
    headers = [str(header) for header in frame.columns]
    check_limit("columns", len(headers), "The DataFrame", "Give one judgment a row.")
    if importer := importer_of(dict.fromkeys(headers), study):
        rows = enumerate(frame.to_dict("records"), 1)
        objects = {Path(name): ((n, {str(k): v for k, v in row.items()}) for n, row in rows)}
        ours = importer.read(objects, study, text.refuse)
        return _imported(db, ours, "The DataFrame", [(None, name)], study, texts=True)
    columns = _columns(db, parsing.parse_frame(db, frame), headers, "The DataFrame")

    def place(row: int) -> str:
        return f"DataFrame row {frame.index[row]}"

    return Table("The DataFrame", study, columns, place, [(None, name)], np.array([len(frame)]))


def _load(db: Database, files: list[File], texts: bool) -> Table:
    study, skipped = files[0].study, set()

    def skip(path: Path, line: int, cause: str) -> None:
        skipped.add((path, line, cause))

    on_bad_line = skip if study.skip_bad_lines else text.refuse
    if importer := files[0].importer:
        ours = importer.read({x.path: x.records(on_bad_line) for x in files}, study, on_bad_line)
        named = [(file.path, file.name) for file in files]
        table = _imported(db, ours, str(files[0].path), named, study, texts)
    else:
        table = _parsed(db, files, partial(_keeping, study=study, texts=texts), on_bad_line)
    if not table.size:
        raise InputError(f"{table.name}: there are no judgments in it.")
    notes = [*table.notes, *dict.fromkeys(file.note for file in files if file.note)]
    return replace(table, n_skipped=len(skipped), notes=notes)


def _imported(
    db: Database, ours: Imported, name: str, files: NamedFiles, study: Study, texts: bool
) -> Table:
    parsed = parsing.parse_records(db, [ours.lines()], partial(_keeping, study=study, texts=texts))
    return Table(
        name,
        ours.study,
        _columns(db, *parsed, name),
        lambda row: ours.records[row]["place"],
        files,
        np.array([len(ours.records)] + [0] * (len(files) - 1)),
        notes=ours.notes,
        is_ours=True,
        tool_roles=ours.roles,
    )


def _parsed(db: Database, files: list[File], keeping: Keeping, on_bad_line: OnBadLine) -> Table:
    first, paths = files[0], [file.path for file in files]
    name, parsed = str(first.path), None

    def lines_of(nth: int) -> Iterable[tuple[int | str, object]]:
        """Something for each row of a file's table, after the line that the row came from."""
        if first.kind == "lines" and parsed:
            return text.numbered_lines(paths[nth])
        return files[nth].records(text.pass_over)

    if first.header:
        headers = [each or f"Unnamed: {n}" for n, each in enumerate(first.header.names)]
        check_limit("columns", len(headers), name, "Write one judgment a line.")
        stored = _parsed_csv(db, files, keeping(headers), on_bad_line)
    elif first.kind == "parquet":
        stored, headers = parsing.parse_parquet(db, paths, keeping)
    else:
        # Where bad lines are expected, a first try would be wasted.
        if first.kind == "document" or (first.kind == "lines" and not first.study.skip_bad_lines):
            parsed = parsing.parse_json(db, paths, first.kind == "lines", keeping)
        if first.kind == "lines" and not parsed:
            paths = [parsing.mended_json_lines(db, path, on_bad_line) for path in paths]
            parsed = parsing.parse_json(db, paths, True, keeping)
        records = (((x.place(n), record) for n, record in x.records(on_bad_line)) for x in files)
        stored, headers = parsed or parsing.parse_records(db, records, keeping)

    sizes = np.zeros(len(files), int)
    filled, times = db.arrays(f"SELECT file, count(*) FROM {stored} GROUP BY file")
    sizes[filled] = times

    def place(row: int) -> str:
        nth = int(np.searchsorted(sizes.cumsum(), row, side="right"))
        row -= int(sizes[:nth].sum())
        if first.kind == "parquet":
            return files[nth].place(row + 1)
        return files[nth].place(next(islice(lines_of(nth), row, None))[0])

    decimal_comma = bool(first.header and first.header.delimiter == ";")
    columns = _columns(db, stored, headers, name, decimal_comma)
    own = [(file.path, file.name) for file in files]
    table = Table(name, first.study, columns, place, own, sizes, is_sheet=bool(first.header))
    return _collected(table) if {"item", "judge", "hashes"} <= {*headers} else table


def _collected(table: Table) -> Table:
    """A file that `collect` wrote, with the rubric's scale in each line."""
    ends = [column.text.categories for end in "01" if (column := table.find(f"scale.{end}"))]
    study = table.study
    if not study.scale and [len(each) for each in ends] == [1, 1]:
        study = study.updated(scale=[as_number(each[0]) for each in ends])
    return replace(table, study=study, is_ours=True)


def _parsed_csv(db: Database, files: list[File], keeping: list[str], on_bad_line: OnBadLine) -> str:
    headers = [file.header for file in files if file.header]
    paths = [file.path for file in files]
    if len(set(headers)) == 1 and (table := parsing.parse_csv(db, paths, headers[0], keeping)):
        return table
    rows = (
        (cells for _, cells in text.csv_cells(path, header, on_bad_line))
        for path, header in zip(paths, headers, strict=True)
    )
    return parsing.parse_rows(db, rows, headers[0], keeping)


def _columns(
    db: Database, table: str, headers: list[str], place: str, decimal_comma: bool = False
) -> dict[str, Column]:
    """Two columns may share a name only where nothing will be read from them."""
    is_answered = not ANSWER_FIELDS.isdisjoint(map(field_key, headers))
    for name, times in Counter(map(fold, headers)).items():
        if times > 1 and (own_field(name) or not is_answered):
            raise InputError(f"{place}: {times} columns are called {name!r}. Rename all but one.")
    in_json, columns = db.json_columns(table), {}
    for n, header in enumerate(headers):
        cell = unquoted(f"c{n}") if f"c{n}" in in_json else f"c{n}"
        columns[header] = Column(db, table, cell, header, decimal_comma)
    return columns


def _keeping(headers: list[str], study: Study, texts: bool) -> list[str]:
    """What to keep of each column's long cells, so that texts are not held."""
    paths = [*study.columns.values(), *(study.axes or ()), *(study.judges or ())]
    paths += [part for path in paths for part in re.split("[+|]", path)]
    paths += [*(study.humans or ()), *(study.systems or ())]
    stated = {field_key(x) for path in paths for x in (path, path.partition(".")[0])}
    keys = [field_key(header) for header in headers]
    is_answered = ANSWER_FIELDS & {*keys, *study.columns} or study.axes or study.judges
    has_ids = "item" in keys or "item" in study.columns
    unneeded = "nothing" if {"item", "judge"} <= {*keys} else "object"

    def kept(key: str) -> str:
        if texts or key in stated:
            return "all"
        if key in names.TEXT | names.CLUSTER:
            return "hash" if has_ids and key not in names.CLUSTER_ID else "all"
        if key in names.OUTPUT | names.PREDICTION | names.ANSWER_A | names.ANSWER_B:
            return "length" if "judge" in keys else "length and hash"  # to compare the files
        if key in names.REPLY or (key == "reason" and "hashes" not in keys):
            return "nothing"
        is_ours = own_field(key) or key in ("hashes", "items_file")
        is_id = any(key in usual for usual in (*names.ITEM, names.CONTEXT))
        if is_ours or is_id or not is_answered:
            return "all"
        return unneeded

    return list(map(kept, keys))
