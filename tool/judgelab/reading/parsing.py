"""Files into the database. DuckDB parses them, so that Python need not see every cell.

A file that DuckDB refuses is read by the rules in `text`, which also say what is wrong with it.
"""

import csv
import glob
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

import duckdb
import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.reading.abridging import WHOLE, kept_of
from judgelab.reading.column import Column
from judgelab.reading.database import Database, database, literal, unquoted
from judgelab.reading.limits import LINE_LENGTH, MOST, check_limit
from judgelab.reading.roles.assignment import own_field
from judgelab.reading.text import Header, OnBadLine, Records
from judgelab.reading.values import Spellings
from judgelab.study import ANSWER_FIELDS, Study, fold

SAMPLE_LINES = 1_000
_AS_JSON = dict | list | tuple | bool | np.ndarray
_ENCODER = json.JSONEncoder(
    ensure_ascii=False,
    separators=(",", ":"),
    default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x),
)
_FROM_JSON = unquoted("{0}")
# As JSON, a 32-bit 0.3 would become 0.30000001192.
_FROM_PARQUET = (
    "CASE WHEN typeof({0}) IN ('FLOAT', 'DOUBLE') THEN nullif({0}::VARCHAR, 'nan')"
    " WHEN typeof({0}) = 'VARCHAR' THEN {0}::VARCHAR ELSE to_json({0}) ->> '$' END"
)


Columns = dict[str, Column]  # by header


@dataclass
class Parser:
    """Stores a table with a column `file`, and the text or JSON of each header in `c0`, `c1`…"""

    db: Database
    name: str  # for messages
    study: Study
    keeps_texts: bool
    line_files: Sequence[Path] = ()  # once parsed, if each of their lines became a row

    def json_lines(self, paths: list[Path], on_bad_line: OnBadLine) -> Columns | None:
        """None if DuckDB cannot parse them, even without their bad lines."""
        # Where bad lines are expected, a first try would be wasted.
        parsed = None if self.study.skip_bad_lines else self._json(paths, "newline_delimited")
        if not parsed:
            paths = [_mended(self.db, path, on_bad_line) for path in paths]
            parsed = self._json(paths, "newline_delimited")
        self.line_files = paths if parsed else ()
        return parsed

    def json_arrays(self, paths: list[Path]) -> Columns | None:
        return self._json(paths, "array") if all(map(_ends_an_array, paths)) else None

    def _json(self, paths: list[Path], layout: str) -> Columns | None:
        """Take the keys from the first lines. DuckDB stops at any other key: then use all."""
        for sample in (f"sample_size={SAMPLE_LINES}", "sample_size=-1, maximum_sample_files=-1"):
            source = _call(
                "read_json",
                paths,
                f"format='{layout}', records=true, {sample}, "
                "maximum_depth=1, map_inference_threshold=-1, field_appearance_threshold=0",
            )
            try:
                headers = self.db.connection.sql(f"FROM {source}").columns
                if len(headers) > MOST["columns"] or _has_respelt_keys(headers):
                    return None
                return self._store(source, headers, _FROM_JSON)
            except duckdb.Error as error:
                if "unknown key" not in str(error):
                    break
        return None

    def records(self, files: Iterable[Records]) -> Columns:
        """Records that Python has read, with one spelling of each key."""
        spelling = Spellings()

        @cache
        def header_of(key: str) -> str:
            header = spelling(key) or ""
            check_limit("columns", len(spelling), self.name, "Write one judgment a line.")
            return header

        rows, numbers = [], []
        for number, records in enumerate(files):
            for _, record in records:
                rows.append({header_of(key): value for key, value in record.items()})
                numbers.append(number)
        frame = pd.DataFrame(rows, columns=None if spelling else [""], dtype=object)
        return self.frame(frame, numbers)

    def csv(self, paths: list[Path], headers: list[Header], on_bad_line: OnBadLine) -> Columns:
        """Tables with the same columns: as they are, or else by way of clean CSV files."""
        header = headers[0]
        if len(set(headers)) == 1 and header.line == 1 and not header.sheet:
            with suppress(duckdb.Error):
                parsed = self._csv(paths, header, f"delim={literal(header.delimiter)}")
                if not self._has_odd_rows(next(iter(parsed.values())).table, header):
                    return parsed
        copies = [self.db.scratch_file() for _ in paths]
        for copy, path, own in zip(copies, paths, headers, strict=True):
            with copy.open("w", encoding="utf-8", errors="replace", newline="") as out:
                writer = csv.writer(out, quoting=csv.QUOTE_ALL)
                writer.writerow(range(len(header.names)))
                writer.writerows(cells for _, cells in text.csv_cells(path, own, on_bad_line))
        longest = min(4 * LINE_LENGTH, max(copy.stat().st_size for copy in copies) + 2**20)
        return self._csv(copies, header, f"delim=',', max_line_size={longest}")

    def _csv(self, paths: list[Path], header: Header, options: str) -> Columns:
        types = ", ".join(f"c{n}: 'VARCHAR'" for n in range(len(header.names)))
        options += f", auto_detect=false, header=true, columns={{{types}}}"
        options += ", quote='\"', escape='\"', strict_mode=true"
        headers = [name or f"Unnamed: {n}" for n, name in enumerate(header.names)]
        parsed = self._store(_call("read_csv", paths, options), headers)
        for column in parsed.values():
            column.decimal_comma = header.delimiter == ";"
        return parsed

    def _has_odd_rows(self, table: str, header: Header) -> bool:
        """Rows that may be empty or the header again, or quotes that DuckDB left in a cell."""
        starts = ", ".join(literal(name.lower()) for name in ("", *header.names))
        odd = ["c0 IS NULL", "c0 < '!'", "c0 ^@ '\ufeff'", "suffix(c0, ' ')"]
        odd += [f"lower(c0) IN ({starts})"]
        odd += [f"(c{n} ^@ ' ' AND ltrim(c{n}) ^@ '\"')" for n in range(len(header.names))]
        (found,) = self.db.arrays(f"SELECT 1 FROM {table} WHERE {' OR '.join(odd)} LIMIT 1")
        return len(found) > 0

    def parquet(self, paths: list[Path]) -> Columns:
        source = _call("read_parquet", paths)
        with _as_parquet(paths[0]):
            headers = self.db.connection.sql(f"FROM {source}").columns
            return self._store(source, headers, _FROM_PARQUET)

    def frame(self, frame: pd.DataFrame, file: int | list[int] = 0) -> Columns:
        columns = {f"c{n}": _plain(frame.iloc[:, n]).array for n in range(frame.shape[1])}
        self.db.connection.register("given", pd.DataFrame(columns | {"file_index": file}))
        try:
            return self._store("given", list(frame.columns))
        except duckdb.Error as error:
            raise InputError(f"{self.name} has a cell that cannot be read ({error}).") from None

    def _store(self, source: str, headers: Sequence[str], as_text: str = "{0}::VARCHAR") -> Columns:
        """`as_text` is SQL for the text of one of the source's cells."""
        self._check_headers(headers)
        all_kept = [WHOLE] * len(headers) if self.keeps_texts else kept_of(headers, self.study)
        names = [f"c{n}" for n in range(len(headers))]
        selected, cells = ["file_index::INTEGER AS file"], []
        for name, kept in zip(names, all_kept, strict=True):
            if kept == WHOLE and as_text == _FROM_JSON:
                selected.append(name)
                cells.append(unquoted(name))  # it is quicker to unquote each distinct value, later
            else:
                raw = f"{name}::VARCHAR"
                as_json = raw if as_text == _FROM_JSON else f"to_json({name})::VARCHAR"
                cell = Template(kept).substitute(raw=raw, json=as_json, text=as_text.format(name))
                selected.append(f"{cell} AS {name}")
                cells.append(name)
        # There is nothing to optimise here, and trying takes time in the square of the columns.
        self.db.connection.execute("PRAGMA disable_optimizer")
        try:
            table = self.db.store(
                f"SELECT {', '.join(selected)} FROM {source} t({', '.join(names)})"
            )
        finally:
            self.db.connection.execute("PRAGMA enable_optimizer")
        pairs = zip(headers, cells, strict=True)
        return {header: Column(self.db, table, cell, header) for header, cell in pairs}

    def _check_headers(self, headers: Sequence[str]) -> None:
        """Two columns may share a name only where nothing will be read from them."""
        is_answered = not ANSWER_FIELDS.isdisjoint(map(text.field_key, headers))
        for name, times in Counter(map(fold, headers)).items():
            if times > 1 and (own_field(name) or not is_answered):
                cause = f"{times} columns are called {name!r}"
                raise InputError(f"{self.name}: {cause}. Rename all but one.")


def _ends_an_array(path: Path) -> bool:
    """DuckDB does not notice an array that is cut off between two elements."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 64))
        return path.suffix != ".gz" and file.read().rstrip().endswith(b"]")


def _has_respelt_keys(headers: list[str]) -> bool:
    """DuckDB renames `Item` to `Item_1` where it has also seen `item`."""
    keys = {fold(name) for name in headers}
    return len(keys) < len(headers) or any(key.endswith("_1") and key[:-2] in keys for key in keys)


def _mended(db: Database, path: Path, on_bad_line: OnBadLine) -> Path:
    """The file, or a copy in which each line that DuckDB refuses is rewritten or blank."""
    source = _call("read_ndjson_objects", [path], "ignore_errors=true")
    try:
        (sound,) = db.arrays(f"SELECT coalesce(json::VARCHAR ^@ '{{', false) FROM {source}")
    except duckdb.Error:
        return path
    if sound.all():
        return path
    copy, is_sound = db.scratch_file(), iter(sound.tolist())
    with text.opened(path) as file, copy.open("wb", buffering=2**20) as out:
        for number, line in enumerate(file.buffer, 1):
            if not line.isspace() and not next(is_sound, False):
                if b"\r" in line.strip():  # lines end as on an old Mac
                    return path
                bare = line.decode().strip().lstrip(text.BLANKS)
                record = text.json_object(bare) if bare else None
                if isinstance(record, str):
                    on_bad_line(path, number, record)
                line = f"{bare}\n".encode() if isinstance(record, dict) else b"\n"
            out.write(line)
    return copy


def parquet_rows(path: Path, on_bad_line: OnBadLine) -> Records:
    with database() as db, _as_parquet(path):
        source = _call("read_parquet", [path])
        headers = db.connection.sql(f"FROM {source}").columns
        # Most callers want only the first row's keys.
        for start, part in ((1, "LIMIT 1"), (2, "OFFSET 1")):
            rows = db.connection.execute(f"FROM {source} {part}").fetchall()
            for number, cells in enumerate(rows, start):
                yield number, dict(zip(headers, cells, strict=True))


@contextmanager
def _as_parquet(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.Error:
        raise InputError(f"{path}: cut off, or not Parquet. Export it again.") from None


def _plain(cells: pd.Series) -> pd.Series:
    """Cells that DuckDB takes without guessing their type."""
    if pd.api.types.is_float_dtype(cells) and (cells.dropna().abs() < 2**53).all():
        # pandas turns whole numbers into floats to hold a gap.
        return cells.astype("Int64") if (cells.dropna() % 1 == 0).all() else cells
    if pd.api.types.is_numeric_dtype(cells) or isinstance(cells.dtype, pd.StringDtype):
        return cells
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.astype(str)
    return cells.map(_as_text, na_action="ignore").astype(str)


def _as_text(cell: object) -> str:
    written = _ENCODER.encode(cell) if isinstance(cell, _AS_JSON) else str(cell)
    return written.encode(errors="replace").decode()  # a text that was cut may end in half an emoji


def _call(function: str, paths: list[Path], options: str = "union_by_name=true") -> str:
    # Absolute and escaped, so that no name is taken for a pattern or an address.
    names = ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths)
    return f"{function}([{names}], hive_partitioning=false, {options})"
