"""DuckDB's parsers. Each stores a column `file`, and text or JSON in `c0`, `c1`… for headers.

A file that a parser refuses is copied without its faults, by the rules in `text`, and parsed again.
"""

import csv
import glob
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.reading.column import ABRIDGED
from judgelab.reading.database import Database, database, literal, unquoted
from judgelab.reading.limits import LABEL_LENGTH, LINE_LENGTH, MOST, check_limit
from judgelab.reading.text import Header, OnBadLine, Record, Records
from judgelab.study import fold

Parsed = tuple[str, list[str]]  # a table in the database, and its headers
# For these headers, what to keep of a long cell: `all`, its `length`, its `hash`, both, `nothing`,
# or only an `object`. An object is also kept in place of its length.
Keeping = Callable[[list[str]], list[str]]
SAMPLE_LINES = 1_000
_FROM_JSON = unquoted("{0}")


def parse_json(db: Database, paths: list[Path], lines: bool, keeping: Keeping) -> Parsed | None:
    """Take the keys from the first lines. DuckDB stops at a key it has not seen: then use all."""
    if not lines and not all(map(_ends_an_array, paths)):
        return None
    for sample in (f"sample_size={SAMPLE_LINES}", "sample_size=-1, maximum_sample_files=-1"):
        source = _call(
            "read_json",
            paths,
            f"format='{'newline_delimited' if lines else 'array'}', records=true, {sample}, "
            "maximum_depth=1, map_inference_threshold=-1, field_appearance_threshold=0",
        )
        try:
            headers = db.connection.sql(f"FROM {source}").columns
            if len(headers) > MOST["columns"] or _has_respelt_keys(headers):
                return None
            return _store(db, source, keeping(headers), _FROM_JSON), headers
        except duckdb.Error as error:
            if "unknown key" not in str(error):
                break
    return None


def _ends_an_array(path: Path) -> bool:
    """DuckDB does not notice an array that is cut off between two elements."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 64))
        return path.suffix != ".gz" and file.read().rstrip().endswith(b"]")


def _has_respelt_keys(headers: list[str]) -> bool:
    """DuckDB renames `Item` to `Item_1` where it has also seen `item`."""
    keys = {fold(name) for name in headers}
    return len(keys) < len(headers) or any(key.endswith("_1") and key[:-2] in keys for key in keys)


def mended_json_lines(db: Database, path: Path, on_bad_line: OnBadLine) -> Path:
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


def parse_records(
    db: Database, files: Iterable[Iterable[tuple[str, Record]]], keeping: Keeping
) -> Parsed:
    """Records, each after its place, by way of clean JSON lines with one spelling of each key."""
    headers: list[str] = []
    columns: dict[str, str] = {}

    def column(key: str, place: str) -> str:
        if fold(key) not in columns:
            columns[fold(key)] = f"c{len(headers)}"
            headers.append(key)
            check_limit("columns", len(headers), place, "Write one judgment a line.")
        return columns.setdefault(key, columns[fold(key)])

    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    copies, longest = [], 0
    for records in files:
        copies.append(db.scratch_file())
        with copies[-1].open("w", encoding="utf-8", errors="replace") as out:
            for place, record in records:
                line = encode({columns.get(k) or column(k, place): v for k, v in record.items()})
                longest = max(longest, len(line))
                if longest > LINE_LENGTH:
                    raise text.too_long(place)
                out.write(line + "\n")
    types = ", ".join(f"c{n}: 'JSON'" for n in range(len(headers) or 1))
    options = f"columns={{{types}}}, maximum_object_size={max(LINE_LENGTH, 4 * longest)}"
    source = _call("read_json", copies, f"format='newline_delimited', {options}")
    return _store(db, source, keeping(headers), _FROM_JSON), headers


def parse_csv(db: Database, paths: list[Path], header: Header, keeping: list[str]) -> str | None:
    """None unless `text.csv_cells` would give the same rows."""
    if header.line > 1 or header.sheet:
        return None
    try:
        table = _store(db, _csv_source(paths, header, header.delimiter), keeping)
    except duckdb.Error:
        return None
    # Rows that may be empty or the header again, and quotes that DuckDB took for part of a cell.
    starts = ", ".join(literal(name.lower()) for name in ("", *header.names))
    odd = [
        "c0 IS NULL",
        "c0 < '!'",
        "c0 ^@ '\ufeff'",
        "suffix(c0, ' ')",
        f"lower(c0) IN ({starts})",
    ]
    odd += [f"(c{n} ^@ ' ' AND ltrim(c{n}) ^@ '\"')" for n in range(len(header.names))]
    (found,) = db.arrays(f"SELECT 1 FROM {table} WHERE {' OR '.join(odd)} LIMIT 1")
    return None if len(found) else table


def parse_rows(
    db: Database, files: Iterable[Iterable[list[str]]], header: Header, keeping: list[str]
) -> str:
    copies = []
    for rows in files:
        copies.append(db.scratch_file())
        with copies[-1].open("w", encoding="utf-8", errors="replace", newline="") as out:
            writer = csv.writer(out, quoting=csv.QUOTE_ALL)
            writer.writerow(range(len(header.names)))
            writer.writerows(rows)
    longest = min(4 * LINE_LENGTH, max(copy.stat().st_size for copy in copies) + 2**20)
    return _store(db, _csv_source(copies, header, ",", f", max_line_size={longest}"), keeping)


def _csv_source(paths: list[Path], header: Header, delimiter: str, more: str = "") -> str:
    types = ", ".join(f"c{n}: 'VARCHAR'" for n in range(len(header.names)))
    return _call(
        "read_csv",
        paths,
        f"auto_detect=false, header=true, columns={{{types}}}, delim={literal(delimiter)}, "
        f"quote='\"', escape='\"', strict_mode=true{more}",
    )


def parquet_rows(path: Path, on_bad_line: OnBadLine) -> Records:
    with database() as db, _as_parquet(path):
        source = _call("read_parquet", [path])
        headers = db.connection.sql(f"FROM {source}").columns
        # Most callers want only the first row's keys.
        for start, part in ((1, "LIMIT 1"), (2, "OFFSET 1")):
            rows = db.connection.execute(f"FROM {source} {part}").fetchall()
            for number, cells in enumerate(rows, start):
                yield number, dict(zip(headers, cells, strict=True))


def parse_parquet(db: Database, paths: list[Path], keeping: Keeping) -> Parsed:
    source = _call("read_parquet", paths)
    # As JSON, a 32-bit 0.3 would become 0.30000001192.
    as_text = (
        "CASE WHEN typeof({0}) IN ('FLOAT', 'DOUBLE') THEN nullif({0}::VARCHAR, 'nan')"
        " WHEN typeof({0}) = 'VARCHAR' THEN {0}::VARCHAR ELSE to_json({0}) ->> '$' END"
    )
    with _as_parquet(paths[0]):
        headers = db.connection.sql(f"FROM {source}").columns
        return _store(db, source, keeping(headers), as_text), headers


@contextmanager
def _as_parquet(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.Error:
        raise InputError(f"{path}: cut off, or not Parquet. Export it again.") from None


def parse_frame(db: Database, frame: pd.DataFrame) -> str:
    columns = {f"c{n}": _plain(frame.iloc[:, n]).array for n in range(frame.shape[1])}
    db.connection.register("given", pd.DataFrame(columns))
    try:
        return db.store("SELECT COLUMNS(*)::VARCHAR FROM given")
    except duckdb.Error as error:
        raise InputError(f"The DataFrame has a cell that cannot be read ({error}).") from None


def _plain(cells: pd.Series) -> pd.Series:
    """Cells that DuckDB takes without guessing their type."""
    if pd.api.types.is_float_dtype(cells) and (cells.dropna().abs() < 2**53).all():
        # pandas turns whole numbers into floats to hold a gap.
        return cells.astype("Int64") if (cells.dropna() % 1 == 0).all() else cells
    if pd.api.types.is_numeric_dtype(cells) or isinstance(cells.dtype, pd.StringDtype):
        return cells
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.astype(str)

    def as_text(cell: Any) -> str:
        if isinstance(cell, dict | list | tuple | bool | np.ndarray):
            return json.dumps(
                cell, default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x)
            )
        return str(cell)

    return cells.map(as_text, na_action="ignore").astype(str)


def _call(function: str, paths: list[Path], options: str = "union_by_name=true") -> str:
    # Absolute and escaped, so that no name is taken for a pattern or an address.
    names = ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths)
    return f"{function}([{names}], hive_partitioning=false, {options})"


def _store(db: Database, source: str, keeping: list[str], as_text: str = "{0}") -> str:
    cells = ["file_index::INTEGER AS file"]
    for n, kept in enumerate(keeping):
        cell, raw = as_text.format(f"c{n}"), f"c{n}::VARCHAR"
        if kept != "all":
            rest = {
                "length": f" || length({cell})",
                "length and hash": f" || length({cell}) || '.' || hash({cell}) % 10",
                "hash": f" || hash({raw})",
            }
            is_long = f"strlen({raw}) > {LABEL_LENGTH + 2}"
            if kept in ("object", "length", "length and hash"):
                is_long += f" AND NOT {raw} ^@ '{{'"
            cell = f"if({is_long}, '{ABRIDGED}'{rest.get(kept, '')}, {cell})"
        elif as_text == _FROM_JSON:  # it is quicker to unquote each distinct value, later
            cell = f"c{n}"
        cells.append(f"{cell} AS c{n}")
    names = ", ".join(f"c{n}" for n in range(len(keeping) or 1))
    # There is nothing to optimise here, and trying takes time in the square of the columns.
    db.connection.execute("PRAGMA disable_optimizer")
    try:
        return db.store(f"SELECT {', '.join(cells)} FROM {source} t({names})")
    finally:
        db.connection.execute("PRAGMA enable_optimizer")
