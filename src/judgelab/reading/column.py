"""A column of text in DuckDB, which comes out as codes and numbers, not as a string per row."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from judgelab.reading.database import Database, literal, unquoted
from judgelab.reading.limits import LABEL_LENGTH, check_limit
from judgelab.reading.values import (
    BOOLEANS,
    answers,
    as_number,
    categorical,
    typed_numbers,
)
from judgelab.study import Study

# A long cell that is not needed is loaded as this mark, followed by its length or its hash.
# A length may be followed by a dot and a short hash, to tell outputs of one length apart.
ABRIDGED = "…#"
FILLED = "(cell >= '!' OR ltrim(cell) != '')"  # the first test spares most cells the second
PROSE = f"(strlen(cell) > {LABEL_LENGTH} OR cell ^@ '{ABRIDGED}')"
YES_OR_NO = f"lower(trim(cell)) IN {tuple(BOOLEANS)}"
_KEYS = "if(ltrim({0}) ^@ '{{', try(json_keys({0})), NULL)"
_AS_SEEN = "list_min(lines)"
_SAMPLE = 10_000


@dataclass
class Column:
    """NULL is a cell that is not there, and '' one that is there but blank."""

    db: Database
    table: str
    cell: str  # an SQL expression
    header: str
    decimal_comma: bool = False
    rows: np.ndarray | None = None  # where `table` holds each value once: each row's place in it

    def where(self, condition: str) -> np.ndarray:
        """The rows that meet an SQL condition on `cell`."""
        (met,) = self.db.arrays(f"SELECT coalesce({condition}, false) FROM {self._cells}")
        return self._by_row(met, False)

    def share(self, condition: str) -> float:
        """The share of the filled cells that meet it."""
        return float(self.where(f"({condition}) AND {FILLED}").sum() / max(self.n_filled, 1))

    def is_mostly(self, condition: str) -> bool:
        """Whether most of the first filled cells meet it."""
        first = f"(SELECT cell FROM {self._cells} WHERE {FILLED} LIMIT {_SAMPLE})"
        query = f"SELECT coalesce(avg(({condition})::INTEGER) > 0.5, false) FROM {first}"
        return bool(self.db.arrays(query)[0][0])

    @property
    def repeats(self) -> bool:
        """Whether the first filled cells hold each of their values twice, on average."""
        first = f"(SELECT cell FROM {self._cells} WHERE {FILLED} LIMIT {_SAMPLE})"
        return bool(
            self.db.arrays(f"SELECT count(*) >= 2 * count(DISTINCT cell) FROM {first}")[0][0]
        )

    @cached_property
    def n_filled(self) -> int:
        return int(self.where(FILLED).sum())

    @cached_property
    def text(self) -> pd.Categorical:
        """The cells without surrounding spaces, with categories in order of first appearance."""
        return self._categorical(_AS_SEEN)

    @cached_property
    def ids(self) -> pd.Categorical:
        """The same with sorted categories, which is quicker where there are very many."""
        return self._categorical("cell")

    def cells(self, wanted: np.ndarray) -> np.ndarray:
        """The wanted rows' cells, exactly as written, or None."""
        places = np.flatnonzero(wanted) if self.rows is None else self.rows[wanted]
        self.db.connection.register("wanted", pd.DataFrame({"line": places}))
        lines, cells = self.db.arrays(
            f"SELECT line, cell FROM {self._cells} SEMI JOIN wanted USING (line) WHERE {FILLED}"
        )
        return np.append(cells, [None])[pd.Index(lines).get_indexer(pd.Index(places))]

    def numbers(self, study: Study | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The number in each cell or NaN, and the rows whose cell holds something else.

        With a study the cells are answers, which its `values` and `missing` apply to.
        """
        # SQL would read 1_2 as 12.
        number = f"if(contains({self.cell}, '_'), NULL, try_cast({self.cell} AS DOUBLE))"
        for word in (*study.values, *(study.missing or ())) if study else ():
            if as_number(word) is not None:
                number = f"nullif({number}, {literal(str(as_number(word)))}::DOUBLE)"
        values, typed = self.db.arrays(
            f"SELECT coalesce(number, 'NaN'), coalesce(number IS NULL AND cell != '', false)"
            f" FROM (SELECT {self.cell} AS cell, {number} AS number FROM {self.table})"
        )
        values = self._by_row(values, np.nan)
        if not typed.any():
            return values, np.zeros(len(values), bool)
        is_words = np.isnan(values).all()
        rest = (
            self if is_words else replace(self, cell=f"if({number} IS NULL, {self.cell}, NULL)")
        ).text
        in_points = bool(study and study.scale and study.scale[1] > 1)
        others, wrong = typed_numbers(
            answers(rest, study) if study else rest, self.decimal_comma, in_points
        )
        return np.fmax(values, others), wrong

    def only(self, condition: str) -> "Column":
        """Without the cells that fail an SQL condition on `cell`."""
        met = re.sub(r"\bcell\b", lambda _: self.cell, condition)
        return replace(self, cell=f"if({met}, {self.cell}, NULL)")

    def without(self, words: set[str]) -> "Column":
        listing = ", ".join(map(literal, {"", *words}))
        return replace(self, cell=f"if(trim({self.cell}) IN ({listing}), '', {self.cell})")

    def lengths(self) -> np.ndarray:
        """Characters in each cell, or NaN."""
        (lengths,) = self.db.arrays(
            f"SELECT coalesce(if(cell ^@ '{ABRIDGED}', floor(try_cast(cell[{len(ABRIDGED) + 1}:] AS"
            f" DOUBLE)), nullif(length(cell), 0)), 'NaN') FROM {self._cells}"
        )
        return self._by_row(lengths, np.nan)

    @cached_property
    def keys(self) -> list[str]:
        """The keys of the cells that are JSON objects."""
        keys = list(dict.fromkeys(key for keys in self._key_lists for key in keys or ()))
        check_limit("keys", len(keys), self.header, "Its keys should be names, not ids.")
        return keys

    @cached_property
    def children(self) -> dict[str, "Column"]:
        return self.inside(self.keys)

    def inside(self, keys: list[str]) -> dict[str, "Column"]:
        """A column for each of these keys of an object, or positions in a list."""
        if not keys:
            return {}
        once = self._once
        pointers = [literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in keys]
        found = f"try(json_extract(cell, [{', '.join(pointers)}]))"
        parts = ", ".join(f"found[{n + 1}] AS c{n}" for n in range(len(keys)))
        cells = ", ".join(
            f"if(c{n}::VARCHAR IN ('null', 'NaN'), '', {unquoted(f'c{n}')}) AS c{n}"
            for n in range(len(keys))
        )
        extracted = f"SELECT {parts} FROM (SELECT {found} AS found FROM {once._cells})"
        table = self.db.store(f"SELECT {cells} FROM ({extracted})")
        return {
            key: replace(once, table=table, cell=f"c{n}", header=f"{self.header}.{key}")
            for n, key in enumerate(keys)
        }

    def under(self, key: "Column") -> "Column":
        """Each object's value under the key that another column names in the same row."""
        name = key.cell if key.table == self.table else "NULL"
        pointer = f"'/' || replace(replace(trim({name}), '~', '~0'), '/', '~1')"
        return replace(self, cell=f"try({self.cell} ->> ({pointer}))")

    def not_objects(self) -> np.ndarray:
        """The rows whose cell is filled, but not with a JSON object that has each key once."""
        if all(keys is not None and len({*keys}) == len(keys) for keys in self._key_lists):
            return self._once.where("false")
        keys = replace(self._once, cell=_KEYS.format(self._once.cell))
        return self.where(FILLED) & keys.where("cell IS NULL OR list_unique(cell) < len(cell)")

    @property
    def _cells(self) -> str:
        return f"(SELECT rowid::INTEGER AS line, {self.cell} AS cell FROM {self.table})"

    def _categorical(self, order: str) -> pd.Categorical:
        if self.db.size(self.table) < _SAMPLE:  # one query, since a table may have many columns
            cells = self.db.arrays(f"SELECT coalesce({self.cell}, '') FROM {self.table}")[0]
            codes, seen = pd.factorize(np.where(cells == "", np.nan, cells), sort=order == "cell")
            codes, names = self._by_row(codes, -1), seen.tolist()
        else:
            table, codes = self._distinct(order)
            names = self.db.arrays(f"SELECT cell FROM {table}")[0].tolist()
        bare = list(map(str.strip, names))
        if not all(map(str.isascii, bare)):  # macOS keeps an accent as a character of its own
            bare = [unicodedata.normalize("NFC", name) for name in bare]
        found = pd.Index(bare, dtype=str)
        # Being sorted, ids are known to be unique without a hash table.
        _ = found.is_monotonic_increasing
        if bare != names or not found.is_unique:
            merged, found = pd.factorize(found.where(found != ""), sort=order == "cell")
            codes = np.append(merged, -1)[codes]
        return categorical(codes, found)

    def _distinct(self, order: str) -> tuple[str, np.ndarray]:
        """A table of the values, and each row's place in it. `7` and `"7"` may both be there."""
        stored = re.findall(r"c\d+|cell", self.cell)[0]
        if self.cell == unquoted(stored):
            groups = f"SELECT {stored}, list(rowid::INTEGER) AS lines FROM {self.table} GROUP BY 1"
            values = f"FROM (SELECT {self.cell} AS cell, lines FROM ({groups})) WHERE {FILLED}"
        else:
            filled = f"{self._cells} WHERE {FILLED}"
            values = f"SELECT cell, list(line) AS lines FROM {filled} GROUP BY 1"
        table = self.db.store(f"FROM ({values}) ORDER BY {order}")
        (lines,) = self.db.arrays(f"SELECT unnest(lines) FROM {table}")
        (times,) = self.db.arrays(f"SELECT len(lines) FROM {table}")
        codes = np.full(self.db.size(self.table), -1, np.int32)
        codes[lines] = np.repeat(np.arange(len(times), dtype=np.int32), times)
        return table, self._by_row(codes, -1)

    @cached_property
    def _once(self) -> "Column":
        """The cells to parse as JSON: each value once, unless few of them repeat."""
        sample = f"(SELECT cell FROM {self._cells} LIMIT {_SAMPLE})"
        if self.db.arrays(f"SELECT count(DISTINCT cell) FROM {sample}")[0][0] > _SAMPLE * 0.9:
            return self
        table, codes = self._distinct(_AS_SEEN)
        return replace(self, table=table, cell="cell", rows=codes.astype(np.intp))

    @cached_property
    def _key_lists(self) -> list[list[str] | None]:
        query = (
            f"SELECT {_KEYS.format('cell')} AS keys FROM {self._once._cells}"
            f" WHERE {FILLED} GROUP BY keys ORDER BY min(line)"
        )
        return [keys for (keys,) in self.db.connection.execute(query).fetchall()]

    def _by_row(self, values: np.ndarray, absent: float) -> np.ndarray:
        if self.rows is None:
            return values
        return np.append(values, np.array(absent, values.dtype)).take(self.rows)
