"""A column of text in DuckDB, which comes out as codes and numbers, not as a string per row."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain

import numpy as np
import pandas as pd

from judgelab.reading.database import Database, literal, unquoted
from judgelab.reading.limits import LABEL_LENGTH, check_limit
from judgelab.reading.values import (
    Spellings,
    answers,
    as_number,
    as_object,
    categorical,
    constant,
    counts,
    typed_numbers,
)
from judgelab.study import Study

# A long cell that is not needed is loaded as this mark, followed by its length or its hash.
# A length may be followed by a dot and a short hash, to tell outputs of one length apart.
ABRIDGED = "…#"
_SAMPLE = 10_000  # cells
_SHORT = 2_000  # rows
_FILLED = "(cell >= '!' OR ltrim(cell) != '')"  # the first test spares most cells the second
_KEYS = "if(ltrim(cell) ^@ '{', try(json_keys(cell)), NULL)"


def is_prose(cell: str) -> bool:
    return len(cell.encode()) > LABEL_LENGTH or cell.startswith(ABRIDGED)


@dataclass
class Column:
    """NULL is a cell that is not there, and '' one that is there but blank."""

    db: Database
    table: str
    cell: str  # an SQL expression
    header: str
    decimal_comma: bool = False
    rows: np.ndarray | None = None  # where `table` holds each value once: each row's place in it

    @cached_property
    def sample(self) -> Counter[str]:
        """The first filled cells. Empty if none is filled."""
        if self._is_short:
            return Counter(counts(self.text))
        (cells,) = self.db.arrays(f"SELECT cell FROM {self._cells} WHERE {_FILLED} LIMIT {_SAMPLE}")
        return Counter(map(str.strip, cells))

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the filled cells that pass a test; in a long column, estimated."""
        cells = self.sample if self.sample.total() < _SAMPLE else self._scattered_sample
        return sum(times for cell, times in cells.items() if test(cell)) / max(cells.total(), 1)

    @cached_property
    def present(self) -> np.ndarray:
        """The rows that have the cell, even if it is blank."""
        return self._fetch("cell IS NOT NULL", False)

    @cached_property
    def ids(self) -> pd.Categorical:
        """The cells without surrounding spaces, with sorted categories."""
        if self._is_short:
            (cells,) = self.db.arrays(f"SELECT coalesce({self.cell}, '') FROM {self.table}")
            codes, seen = pd.factorize(np.where(cells == "", np.nan, cells), sort=True)
            codes = self._by_row(codes, -1)
        else:
            distinct = self._distinct(order="cell")
            (seen,) = self.db.arrays(f"SELECT cell FROM {distinct.table}")
            codes = np.asarray(distinct.rows)
        names = seen.tolist()
        bare = list(map(str.strip, names))
        if not all(map(str.isascii, bare)):  # macOS keeps an accent as a character of its own
            bare = [unicodedata.normalize("NFC", name) for name in bare]
        found = pd.Index(bare, dtype=str)
        # Being sorted, ids are known to be unique without a hash table.
        _ = found.is_monotonic_increasing
        if bare != names or not found.is_unique:
            merged, found = pd.factorize(found.where(found != ""), sort=True)
            codes = np.append(merged, -1)[codes]
        return categorical(codes, found)

    @cached_property
    def text(self) -> pd.Categorical:
        """The same, with the categories in order of first appearance."""
        seen = pd.unique(self.ids.codes)
        return self.ids.set_categories(self.ids.categories[seen[seen >= 0]])

    def cells(self, wanted: np.ndarray) -> np.ndarray:
        """The wanted rows' cells, exactly as written, or None."""
        return self._only(wanted)._fetch("cell", None)[wanted]

    def lengths(self) -> np.ndarray:
        """Characters in each cell, or NaN."""
        stated = f"floor(try_cast(cell[{len(ABRIDGED) + 1}:] AS DOUBLE))"
        length = f"if(cell ^@ '{ABRIDGED}', {stated}, nullif(length(cell), 0))"
        return self._fetch(f"coalesce({length}, 'NaN')", np.nan)

    def numbers(self, study: Study | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The number in each cell or NaN, and the rows whose cell holds something else.

        With a study the cells are answers, which its `values` and `missing` apply to.
        """
        plain, words = self.numbers_and_words
        if study:
            for word in [x for x in (*study.values, *study.missing) if as_number(x) is not None]:
                words = words.set_categories(words.categories.union([word])).copy()
                words[plain == float(word)] = word
        if words.categories.empty:
            return plain, np.zeros(len(plain), bool)
        in_points = bool(study and study.scale_of(self.header.rpartition(".")[2])[1] > 1)
        typed, wrong = typed_numbers(
            answers(words, study) if study else words, self.decimal_comma, in_points
        )
        return np.where(words.isna(), plain, typed), wrong

    @cached_property
    def numbers_and_words(self) -> tuple[np.ndarray, pd.Categorical]:
        """The numbers that are written as a program writes them, and all the other cells."""
        if self.rows is None and not self.share(re.compile(r"(?i)\d|inf").search):
            return np.full(len(self.text), np.nan), self.text
        # SQL would read 1_2 as 12.
        number = f"if(contains({self.cell}, '_'), NULL, try_cast({self.cell} AS DOUBLE))"
        numbers, is_word = self.db.arrays(
            f"SELECT coalesce(number, 'NaN'), coalesce(number IS NULL AND cell != '', false)"
            f" FROM (SELECT {self.cell} AS cell, {number} AS number FROM {self.table})"
        )
        numbers = self._by_row(numbers, np.nan)
        if not is_word.any():
            return numbers, constant(None, len(numbers))
        return numbers, replace(self, cell=f"if({number} IS NULL, {self.cell}, NULL)").text

    @cached_property
    def keys(self) -> list[str]:
        """The keys of the cells that are JSON objects."""
        numbers, others = self._objects
        keys = list(dict.fromkeys(chain(numbers, *filter(None, others._key_lists))))
        check_limit("keys", len(keys), self.header, "Its keys should be names, not ids.")
        return keys

    @cached_property
    def children(self) -> dict[str, "Column"]:
        """A column for each key."""
        numbers, others = self._objects
        children = others.inside(self.keys)
        for key, known in numbers.items():
            more, words = children[key].numbers_and_words
            # Few ask for the text of a number, so it stays in its object until they do.
            cell = f"nullif(try({self.cell} ->> {_pointer(key)}), 'NaN')"
            child = replace(self, cell=cell, header=children[key].header)
            child.numbers_and_words = np.fmax(known, more), words
            child.present = children[key].present | ~np.isnan(known)
            children[key] = child
        return children

    def inside(self, keys: list[str]) -> dict[str, "Column"]:
        """A column for each of these keys of an object, or positions in a list."""
        if not keys:
            return {}
        found = f"try(json_extract(cell, [{', '.join(map(_pointer, keys))}]))"
        parts = ", ".join(f"found[{n + 1}] AS c{n}" for n in range(len(keys)))
        cells = ", ".join(
            f"if(c{n}::VARCHAR IN ('null', 'NaN'), '', {unquoted(f'c{n}')}) AS c{n}"
            for n in range(len(keys))
        )
        extracted = f"SELECT {parts} FROM (SELECT {found} AS found FROM {self._cells})"
        table = self.db.store(f"SELECT {cells} FROM ({extracted})")
        return {
            key: replace(self, table=table, cell=f"c{n}", header=f"{self.header}.{key}")
            for n, key in enumerate(keys)
        }

    def under(self, key: "Column") -> "Column":
        """Each object's value under the key that another column names in the same row."""
        name = key.cell if key.table == self.table else "NULL"
        pointer = f"'/' || replace(replace(trim({name}), '~', '~0'), '/', '~1')"
        return replace(self, cell=f"try({self.cell} ->> ({pointer}))")

    def not_objects(self) -> np.ndarray:
        """The rows whose cell is filled, but not with a JSON object that has each key once."""
        others = self._objects[1]
        if all(keys is not None and len({*keys}) == len(keys) for keys in others._key_lists):
            return others._fetch("false", False)
        is_sound = f"list_unique({_KEYS}) = len({_KEYS})"
        return others._fetch(f"coalesce({_FILLED} AND ({is_sound}) IS NOT TRUE, false)", False)

    @cached_property
    def _objects(self) -> tuple[dict[str, np.ndarray], "Column"]:
        """The numbers under each key, as far as they can be had at once; and the cells left.

        Those are to be parsed as JSON: each value once, unless few of them repeat.
        """
        if len(self.sample) <= _SAMPLE * 0.9:
            return {}, self._distinct()
        first = next(iter(self.sample))
        keys = [key for key in Spellings(as_object(first)).values() if key]
        if not keys or first.count('"') > 2 * len(keys):
            return {}, replace(self)  # a copy, or the cache would make a cycle
        # An object with a value for each of these keys, and no more quotes, holds nothing else.
        unwanted = ['%"' * (2 * len(keys) + 1), "%null", "%true", "%false"]
        is_bare = " AND ".join(f"cell NOT LIKE '{pattern}%'" for pattern in unwanted)
        types = literal(json.dumps(dict.fromkeys(keys, "DOUBLE")))
        parsed = f"SELECT if({is_bare}, try(json_transform(cell, {types})), NULL) AS numbers"
        columns = self.db.arrays(f"SELECT numbers.* FROM ({parsed} FROM {self._cells})")
        numbers = [self._by_row(np.ma.filled(each, np.nan), np.nan) for each in columns]
        is_left = reduce(np.logical_or, map(np.isnan, numbers))
        if is_left.all():
            return {}, replace(self)
        for each in numbers:
            each[is_left] = np.nan
        return dict(zip(keys, numbers, strict=True)), self._only(is_left)

    @cached_property
    def _scattered_sample(self) -> Counter[str]:
        """From all over the column, since a run of errors may fill its first cells."""
        step = min(self.db.size(self.table) // _SAMPLE, 100)
        query = f"SELECT coalesce({self.cell}, '') FROM {self.table} WHERE hash(rowid) % {step} = 0"
        (cells,) = self.db.arrays(query)
        return Counter(filter(None, map(str.strip, cells)))

    @cached_property
    def _key_lists(self) -> list[list[str] | None]:
        query = f"SELECT {_KEYS} AS keys FROM {self._cells} WHERE {_FILLED} GROUP BY keys"
        rows = self.db.connection.execute(f"{query} ORDER BY min(line)").fetchall()
        return [keys for (keys,) in rows]

    @property
    def _cells(self) -> str:
        return f"(SELECT rowid::INTEGER AS line, {self.cell} AS cell FROM {self.table})"

    @property
    def _is_short(self) -> bool:
        """Then one query gives all its text. That matters, since a table may have many columns."""
        return self.db.size(self.table) < _SHORT

    def _distinct(self, order: str = "list_min(lines)") -> "Column":
        """The filled cells, in a table that has each value once. `7` and `"7"` may be two."""
        stored = re.findall(r"c\d+|cell", self.cell)[0]
        if self.cell == unquoted(stored):
            groups = f"SELECT {stored}, list(rowid::INTEGER) AS lines FROM {self.table} GROUP BY 1"
            values = f"FROM (SELECT {self.cell} AS cell, lines FROM ({groups})) WHERE {_FILLED}"
        else:
            filled = f"{self._cells} WHERE {_FILLED}"
            values = f"SELECT cell, list(line) AS lines FROM {filled} GROUP BY 1"
        table = self.db.store(f"FROM ({values}) ORDER BY {order}")
        (lines,) = self.db.arrays(f"SELECT unnest(lines) FROM {table}")
        (times,) = self.db.arrays(f"SELECT len(lines) FROM {table}")
        places = np.full(self.db.size(self.table), -1)
        places[lines] = np.repeat(np.arange(len(times)), times)
        return replace(self, table=table, cell="cell", rows=self._by_row(places, -1))

    def _only(self, wanted: np.ndarray) -> "Column":
        """The same, for the wanted rows alone."""
        places = np.flatnonzero(wanted) if self.rows is None else self.rows[wanted]
        self.db.connection.register("wanted", pd.DataFrame({"line": places}))
        return replace(self, cell=f"if(rowid IN (FROM wanted), {self.cell}, NULL)")._distinct()

    def _fetch(self, expression: str, absent: float | None) -> np.ndarray:
        """The value in each row of an SQL expression on `cell`."""
        (values,) = self.db.arrays(f"SELECT {expression} FROM {self._cells}")
        return self._by_row(values, absent)

    def _by_row(self, values: np.ndarray, absent: float | None) -> np.ndarray:
        if self.rows is None:
            return values
        return np.append(values, np.array(absent, values.dtype)).take(self.rows)


def _pointer(key: str) -> str:
    return literal("/" + key.replace("~", "~0").replace("/", "~1"))
