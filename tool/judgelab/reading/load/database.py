"""A DuckDB that lasts for one reading. It holds a long table's cells until a role needs them."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from judgelab.reading.column import ABRIDGED, SAMPLE, Column, Numbers
from judgelab.reading.limits import MOST
from judgelab.reading.values import as_object, categorical, constant

# SQL for the text of a JSON value. Only a string needs parsing.
UNQUOTED = "if({0} ^@ '\"', {0} ->> '$', nullif({0}::VARCHAR, 'NaN'))"
_KEYS = "if(ltrim(cell) ^@ '{', try(json_keys(cell)), NULL)"


def literal(text: str) -> str:
    """An SQL literal. Binding a parameter instead would make DuckDB look for more libraries."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


class Database:
    def __init__(self, scratch: Path) -> None:
        self._scratch, self._numbers = scratch, count()

    @cached_property
    def connection(self) -> duckdb.DuckDBPyConnection:
        config: dict[str, Any] = {"temp_directory": str(self._scratch / "spill")}
        config |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        return duckdb.connect(config=config).execute("SET enable_progress_bar = false")

    def scratch_file(self) -> Path:
        return self._scratch / f"copy-{next(self._numbers)}"

    def store(self, query: str) -> str:
        """Keep a query's rows, in order, in a new table, and give its name."""
        table = f"t{next(self._numbers)}"
        self.connection.execute(f"CREATE TABLE {table} AS {query}")
        return table

    def overwrite_first_rows(self, table: str, column: str, query: str) -> None:
        """Put a query's one column, in order, at the top of a table's."""
        cells = self.connection.execute(query).fetchall()
        self.connection.execute(
            f"UPDATE {table} SET {column} = $1[rowid + 1] WHERE rowid < {len(cells)}",
            [[cell for (cell,) in cells]],
        )

    def arrays(self, query: str) -> list[np.ndarray]:
        return list(map(np.asanyarray, self.connection.execute(query).fetchnumpy().values()))


@contextmanager
def database() -> Iterator[Database]:
    with TemporaryDirectory(prefix="judgelab-") as scratch:
        db = Database(Path(scratch))
        try:
            yield db
        except RuntimeError as error:  # how DuckDB passes on Ctrl-C
            if "interrupted" in str(error):
                raise KeyboardInterrupt from None
            raise
        finally:
            if "connection" in vars(db):
                db.connection.close()


class Stored(Column):
    """A column that comes out of DuckDB as codes and numbers, never as a string for each row."""

    def __init__(self, db: Database, table: str, name: str, size: int, sql: str = "{0}") -> None:
        self.db, self.table, self.name, self.size = db, table, name, size
        self.cell = sql.format(name)  # SQL for the text of what is stored
        self.rows = f"(SELECT rowid AS line, {self.cell} AS cell FROM {table})"

    @cached_property
    def cells(self) -> pd.Categorical:  # type: ignore[override]
        db, name = self.db, self.name
        groups = f"SELECT {name}, list(rowid::INTEGER) AS lines FROM {self.table} GROUP BY 1"
        values = f"SELECT {self.cell} AS cell, lines FROM ({groups})"
        table = db.store(f"FROM ({values}) WHERE cell IS NOT NULL ORDER BY cell")
        texts, times = db.arrays(f"SELECT cell, len(lines) FROM {table}")
        (lines,) = db.arrays(f"SELECT unnest(lines) FROM {table}")
        db.connection.execute(f"DROP TABLE {table}")
        names, places = pd.Index(texts, dtype=str), np.arange(len(texts), dtype=np.int32)
        # Being sorted, names are known to be unique without a hash table. `7` and `"7"` are not.
        if not (names.is_monotonic_increasing and names.is_unique):
            places, names = pd.factorize(names, sort=True)
        codes = np.full(self.size, -1, np.int32)
        codes[lines] = np.repeat(places, times)
        return categorical(codes, names)

    @cached_property
    def sample(self) -> Counter[str]:
        for step in (self.size // SAMPLE + 1, 1):  # the second is for a column with few cells
            chosen = f"SELECT {self.name} FROM {self.table} WHERE hash(rowid) % {step} = 0"
            filled = f"FROM (SELECT {self.cell} AS cell FROM ({chosen})) WHERE cell != ''"
            (cells,) = self.db.arrays(f"{filled} LIMIT {2 * SAMPLE}")
            if len(cells) > SAMPLE / 10:
                break
        return Counter(filter(None, map(str.strip, cells.tolist())))

    @property
    def _repeats(self) -> bool:
        """Then it is quickest to work on each distinct cell."""
        return len(self.sample) < self.sample.total() / 3

    def present(self) -> np.ndarray:
        return self._fetch("cell IS NOT NULL")

    def written(self, wanted: np.ndarray) -> np.ndarray:
        self.db.connection.register("wanted", pd.DataFrame({"line": np.flatnonzero(wanted)}))
        query = f"SELECT coalesce(cell, '') FROM {self.rows} WHERE line IN (FROM wanted)"
        (cells,) = self.db.arrays(f"{query} ORDER BY line")
        return np.array([cell if cell.strip() else None for cell in cells.tolist()], object)

    def lengths(self) -> np.ndarray:
        stated = f"floor(try_cast(cell[{len(ABRIDGED) + 1}:] AS DOUBLE))"
        length = f"if(cell ^@ '{ABRIDGED}', {stated}, nullif(length(cell), 0))"
        return self._fetch(f"coalesce({length}, 'NaN')")

    def lengths_under(self, keys: Column) -> np.ndarray:
        if not (isinstance(keys, Stored) and keys.table == self.table):
            return super().lengths_under(keys)
        pointer = f"'/' || replace(replace(trim({keys.cell}), '~', '~0'), '/', '~1')"
        length = f"nullif(length(try({self.cell} ->> ({pointer}))), 0)::DOUBLE"
        return self.db.arrays(f"SELECT coalesce({length}, 'NaN') FROM {self.table}")[0]

    @cached_property
    def numbers_and_words(self) -> tuple[np.ndarray, pd.Categorical]:
        if self._repeats:
            return super().numbers_and_words
        number = "if(contains(cell, '_'), NULL, try_cast(cell AS DOUBLE))"  # SQL reads 1_2 as 12
        parsed = f"SELECT cell, {number} AS number FROM {self.rows}"
        numbers, is_word = self.db.arrays(
            "SELECT coalesce(number, 'NaN'), coalesce(number IS NULL AND cell != '', false)"
            f" FROM ({parsed})"
        )
        if not is_word.any():
            return numbers, constant(None, self.size)
        words = self.db.store(f"SELECT if(number IS NULL, cell, NULL) AS word FROM ({parsed})")
        return numbers, Stored(self.db, words, "word", self.size).ids

    @cached_property
    def keys(self) -> list[str]:
        if self._repeats:
            return super().keys
        return list(self._floats) or list(
            {key: 0 for keys in self._key_lists for key in keys or ()}
        )

    def not_objects(self) -> np.ndarray:
        if self._repeats:
            return super().not_objects()
        if self._floats or all(x is not None and len({*x}) == len(x) for x in self._key_lists):
            return np.zeros(1, bool)
        is_sound = f"list_unique({_KEYS}) = len({_KEYS})"
        return self._fetch(f"coalesce(trim(cell) != '' AND ({is_sound}) IS NOT TRUE, false)")

    def _child(self, key: str) -> Column:
        if self._repeats:
            return super()._child(key)
        if key in self._floats:
            return self._floats[key]
        # One parse gives all the keys.
        keys = self.keys if key in self.keys and len(self.keys) <= MOST["keys"] else [key]
        pointers = (literal("/" + x.replace("~", "~0").replace("/", "~1")) for x in keys)
        found = f"SELECT try(json_extract(cell, [{', '.join(pointers)}])) AS found FROM {self.rows}"
        parts = ", ".join(f"found[{n + 1}] AS c{n}" for n in range(len(keys)))
        table = self.db.store(f"SELECT {parts} FROM ({found})")
        sql = f"if({{0}}::VARCHAR IN ('null', 'NaN'), '', {UNQUOTED})"
        for n, each in enumerate(keys):
            self._children[each] = Stored(self.db, table, f"c{n}", self.size, sql)
        return self._children[key]

    @cached_property
    def _floats(self) -> dict[str, Column]:
        """The numbers under each key, if every object has the same keys and nothing but numbers."""
        first = as_object(next(iter(self.sample), ""))
        values = [x for x in first.values() if x is not None]
        are_numbers = all(type(x) in (int, float) and abs(x) < 1e12 for x in values)
        if not (values and are_numbers and len({*map(str.lower, first)} - {""}) == len(first)):
            return {}
        types = literal(json.dumps(dict.fromkeys(first, "DOUBLE")))
        parsed = f"SELECT cell, try(json_transform(cell, {types})) AS x FROM {self.rows}"
        names = [f"n{n}" for n in range(len(first))]
        # With no more quotes than these keys need, an object holds nothing else.
        odd = ["cell LIKE '" + '%"' * (2 * len(first) + 1) + "%'"]
        for name, key in zip(names, first, strict=True):
            null = literal(json.dumps(key, ensure_ascii=False) + ":null")
            odd.append(f"if({name} IS NULL, NOT contains(cell, {null}), false)")
        is_there, is_odd, *numbers = self.db.arrays(
            f"SELECT cell IS NOT NULL, coalesce({' OR '.join(odd)}, false),"
            f""" {", ".join(f"coalesce({name}, 'NaN')" for name in names)}"""
            f" FROM (SELECT cell, x.* FROM ({parsed})) t(cell, {', '.join(names)})"
        )
        if is_odd.any():
            return {}
        return {key: Numbers(each, is_there) for key, each in zip(first, numbers, strict=True)}

    @cached_property
    def _key_lists(self) -> list[list[str] | None]:
        query = f"SELECT {_KEYS} AS keys FROM {self.rows} WHERE trim(cell) != '' GROUP BY keys"
        rows = self.db.connection.execute(f"{query} ORDER BY min(line)").fetchall()
        return [keys for (keys,) in rows]

    def _fetch(self, expression: str) -> np.ndarray:
        return self.db.arrays(f"SELECT {expression} FROM {self.rows}")[0]
