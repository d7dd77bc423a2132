"""Files as columns. DuckDB parses JSON, Parquet and any large CSV file in which nothing is odd."""

import csv
import glob
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple

import duckdb
import numpy as np

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.reading.column import Column, as_text, column_of_texts
from judgelab.reading.limits import LINE_LENGTH, MOST, SEARCHED_ROWS, check_limit
from judgelab.reading.load.abridging import WHOLE, kept_of, searched_replies
from judgelab.reading.load.database import UNQUOTED, Database, Stored, database, literal
from judgelab.reading.names import own_field
from judgelab.reading.text import Header, OnBadLine, Records
from judgelab.reading.values import Spellings, decoded
from judgelab.study import ANSWER_FIELDS, Layout, fold

SAMPLE_LINES = 1_000
LARGE = 2**19  # bytes in all the files, from which cells stay in DuckDB and texts are abridged
_FEW_ROWS = 2_000  # that one query fetches, however many columns they have
# As JSON, a 32-bit 0.3 would become 0.30000001192.
_FROM_PARQUET = (
    "CASE WHEN typeof({0}) IN ('FLOAT', 'DOUBLE') THEN nullif({0}::VARCHAR, 'nan')"
    " WHEN typeof({0}) = 'VARCHAR' THEN {0}::VARCHAR ELSE to_json({0}) ->> '$' END"
)


class Parsed(NamedTuple):
    columns: dict[str, Column]
    sizes: list[int]  # the rows from each file
    abridged: frozenset[str] = frozenset()
    line_files: Sequence[Path] = ()  # if each of their lines became a row


@dataclass
class Parser:
    db: Database
    paths: list[Path]
    layout: Layout
    on_bad_line: OnBadLine
    keeps_texts: bool

    @property
    def is_large(self) -> bool:
        packed = (20 if path.suffix in (".gz", ".parquet") else 1 for path in self.paths)
        return sum(x.stat().st_size * n for x, n in zip(self.paths, packed, strict=True)) > LARGE

    def json_lines(self) -> Parsed | None:
        """None if the keys are no table's columns."""
        paths = self.paths
        # Where bad lines are expected, a first try would be wasted.
        parsed = None if self.layout.skip_bad_lines else self._json(paths, "newline_delimited")
        if not parsed:
            paths = [_mended(self.db, path, self.on_bad_line) for path in paths]
            parsed = self._json(paths, "newline_delimited")
        return parsed and parsed._replace(line_files=paths)

    def json_arrays(self) -> Parsed | None:
        return self._json(self.paths, "array") if all(map(_ends_an_array, self.paths)) else None

    def _json(self, paths: list[Path], form: str) -> Parsed | None:
        """Take the keys from the first lines. DuckDB stops at any other key: then use all."""
        for sample in (f"sample_size={SAMPLE_LINES}", "sample_size=-1, maximum_sample_files=-1"):
            source = _call(
                "read_json",
                paths,
                f"format='{form}', records=true, {sample}, "
                "maximum_depth=1, map_inference_threshold=-1, field_appearance_threshold=0",
            )
            try:
                headers = self.db.connection.sql(f"FROM {source}").columns
                if len(headers) > MOST["columns"] or _has_respelt_keys(headers):
                    return None
                return self._stored(source, headers, UNQUOTED)
            except duckdb.Error as error:
                if "unknown key" not in str(error):
                    break
        return None

    def parquet(self) -> Parsed:
        source = _call("read_parquet", self.paths)
        with _as_parquet(self.paths[0]):
            headers = self.db.connection.sql(f"FROM {source}").columns
            return self._stored(source, headers, _FROM_PARQUET)

    def csv(self, headers: list[Header]) -> Parsed:
        """Tables with the same columns. `text` says what they mean, and DuckDB is quicker."""
        header, files = headers[0], list(zip(self.paths, headers, strict=True))
        names = [name or f"Unnamed: {n}" for n, name in enumerate(header.names)]
        if header.sheet or not self.is_large or len(names) > MOST["axes"]:
            check_headers(names, str(self.paths[0]))
            tables = [[x for _, x in text.csv_cells(*file, self.on_bad_line)] for file in files]
            cells = np.array([row for rows in tables for row in rows], object)
            columns = map(column_of_texts, cells.reshape(-1, len(names)).T)
            return Parsed(dict(zip(names, columns, strict=True)), list(map(len, tables)))

        types = ", ".join(f"c{n}: 'VARCHAR'" for n in range(len(names)))
        options = f"auto_detect=false, header=true, columns={{{types}}}, strict_mode=true"
        options += ", quote='\"', escape='\"'"
        if len(set(headers)) == 1 and header.line == 1 and "\n" not in "".join(names):
            source = _call("read_csv", self.paths, f"{options}, delim={literal(header.delimiter)}")
            with suppress(duckdb.Error):
                return self._stored(source, names, check=_has_no_odd_rows(header))
        copies = [self.db.scratch_file() for _ in files]
        for copy, file in zip(copies, files, strict=True):
            with copy.open("w", encoding="utf-8", errors="replace", newline="") as out:
                writer = csv.writer(out, quoting=csv.QUOTE_ALL)
                writer.writerow(range(len(names)))
                writer.writerows(cells for _, cells in text.csv_cells(*file, self.on_bad_line))
        longest = min(4 * LINE_LENGTH, max(copy.stat().st_size for copy in copies) + 2**20)
        options += f", delim=',', max_line_size={longest}"
        return self._stored(_call("read_csv", copies, options), names)

    def _stored(
        self, source: str, headers: Sequence[str], as_text: str = "{0}::VARCHAR", check: str = ""
    ) -> Parsed:
        """`as_text` is SQL for the text of one of the source's cells."""
        check_headers(headers, str(self.paths[0]))
        db, is_json = self.db, as_text == UNQUOTED
        is_whole = self.keeps_texts or not self.is_large
        all_kept = [WHOLE] * len(headers)
        if not is_whole:
            all_kept = kept_of(headers, self.layout, len(self.paths))
        names = [f"c{n}" for n in range(len(headers))]
        selected, sqls = ["file_index::INTEGER AS file"], []
        for name, kept in zip(names, all_kept, strict=True):
            raw = f"{name}::VARCHAR"
            as_json = raw if is_json else f"to_json({name})::VARCHAR"
            cell = Template(kept).substitute(raw=raw, json=as_json, text=as_text.format(name))
            is_deferred = is_json and kept == WHOLE  # it is quicker to unquote each distinct value
            selected.append(name if is_deferred else f"{cell} AS {name}")
            sqls.append(UNQUOTED if is_deferred else "{0}")
        # There is nothing to optimise here, and trying takes time in the square of the columns.
        db.connection.execute("PRAGMA disable_optimizer")
        try:
            rows = f"FROM {source} t({', '.join(names)}) {check}"
            table = db.store(f"SELECT {', '.join(selected)} {rows}")
            for n in map(headers.index, searched_replies(headers)):
                if all_kept[n] != WHOLE:
                    whole = f"SELECT {as_text.format(names[n])} {rows} LIMIT {SEARCHED_ROWS}"
                    db.overwrite_first_rows(table, names[n], whole)
            files, times = db.arrays(f"SELECT file, count(*) FROM {table} GROUP BY file")
            size = int(times.sum())
            stored = [Stored(db, table, x, size, sql) for x, sql in zip(names, sqls, strict=True)]
            columns: Iterable[Column] = stored
            if size < _FEW_ROWS:
                cells = ", ".join(f"coalesce({x.cell}, '') AS {x.name}" for x in stored)
                columns = map(column_of_texts, db.arrays(f"SELECT {cells} FROM {table}"))
        finally:
            db.connection.execute("PRAGMA enable_optimizer")
        return Parsed(
            dict(zip(headers, columns, strict=True)),
            np.bincount(files, times, len(self.paths)).astype(int).tolist(),
            frozenset(
                text.field_key(x) for x, y in zip(headers, all_kept, strict=True) if y != WHOLE
            ),
        )


def parsed_records(files: Iterable[Records], name: str) -> Parsed:
    """Records that Python holds, with one spelling of each key."""
    spelling = Spellings()

    @cache
    def header_of(key: str) -> str:
        header = spelling(key) or ""
        check_limit("columns", len(spelling), name, "Write one judgment a line.")
        return header

    tables = [[{header_of(k): v for k, v in x.items()} for _, x in records] for records in files]
    rows = [row for table in tables for row in table]
    columns = {x: column_of_texts([as_text(row.get(x)) for row in rows]) for x in spelling.values()}
    return Parsed(columns, list(map(len, tables)))


def check_headers(headers: Sequence[str], name: str) -> None:
    """Two columns may share a name only where nothing will be read from them."""
    check_limit("columns", len(headers), name, "Write one judgment a line.")
    is_answered = not ANSWER_FIELDS.isdisjoint(map(text.field_key, headers))
    for header, times in Counter(map(fold, headers)).items():
        if times > 1 and (own_field(header) or not is_answered):
            raise InputError(f"{name}: {times} columns are called {header!r}. Rename all but one.")


def _has_no_odd_rows(header: Header) -> str:
    """A row may be empty or the header again, or have quotes that DuckDB leaves in a cell."""
    starts = ", ".join(literal(name.lower()) for name in ("", *header.names))
    odd = [
        "c0 IS NULL",
        "c0 < '!'",
        "c0 ^@ '\ufeff'",
        "suffix(c0, ' ')",
        f"lower(c0) IN ({starts})",
    ]
    odd += [f"(c{n} ^@ ' ' AND ltrim(c{n}) ^@ '\"')" for n in range(len(header.names))]
    odd += [f"c0 ^@ {literal(text.SURVEY_HEADER)}"]
    return f"WHERE if({' OR '.join(odd)}, error('an odd row'), true)"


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
    """By way of JSON, since Python would need another library for a time with a zone."""
    with database() as db, _as_parquet(path):
        source = _call("read_parquet", [path])
        # Most callers want only the first row's keys.
        for start, part in ((1, "LIMIT 1"), (2, "OFFSET 1")):
            (rows,) = db.arrays(
                f"SELECT to_json(one_row)::VARCHAR FROM (FROM {source} {part}) one_row"
            )
            yield from enumerate(map(decoded, rows), start)


@contextmanager
def _as_parquet(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.Error:
        raise InputError(f"{path}: cut off, or not Parquet. Export it again.") from None


def _call(function: str, paths: list[Path], options: str = "union_by_name=true") -> str:
    # Absolute and escaped, so that no name is taken for a pattern or an address.
    names = ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths)
    return f"{function}([{names}], hive_partitioning=false, {options})"
