"""A column of cells. Whatever is asked of it is worked out once for each distinct cell."""

import json
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from judgelab.reading.limits import LABEL_LENGTH
from judgelab.reading.values import categorical, constant, counts, decoded, looked_up

# In a large file, a long cell that no role needs whole is this mark, then its length or its hash.
ABRIDGED = "…#"
SAMPLE = 3_000  # cells
_ENCODER = json.JSONEncoder(
    ensure_ascii=False,
    separators=(",", ":"),
    default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x),
)


def is_prose(cell: str) -> bool:
    return len(cell.encode()) > LABEL_LENGTH or cell.startswith(ABRIDGED)


class Column:
    """`cells` are text as it was written: '' is a blank cell, and NaN one that is not there."""

    decimal_comma = False

    def __init__(self, cells: pd.Categorical) -> None:
        self.cells = cells

    @cached_property
    def ids(self) -> pd.Categorical:
        """The filled cells without surrounding spaces, with sorted categories."""
        cells = self.cells
        names = cells.categories.tolist()
        bare = list(map(str.strip, names))
        if not "".join(bare).isascii():  # macOS keeps an accent as a character of its own
            bare = [unicodedata.normalize("NFC", name) for name in bare]
        if bare == names and all(bare[:1]) and cells.categories.is_monotonic_increasing:
            return cells
        merged, found = pd.factorize(np.array([x or None for x in bare], object), sort=True)
        return categorical(np.append(merged, -1)[cells.codes], found)

    @cached_property
    def text(self) -> pd.Categorical:
        """The same, with the categories in order of first appearance."""
        seen = pd.unique(self.ids.codes)
        seen = seen[seen >= 0]
        places = np.full(len(self.ids.categories) + 1, -1, self.ids.codes.dtype)
        places[seen] = np.arange(len(seen))
        return categorical(places[self.ids.codes], self.ids.categories[seen])

    @cached_property
    def sample(self) -> Counter[str]:
        """Filled cells from all over the column, since a run of errors may fill its first."""
        cells = self.ids
        if len(cells) > SAMPLE:
            cells = cells[scattered(np.flatnonzero(cells.codes >= 0))]
        return Counter(counts(cells))

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the filled cells that pass a test; in a long column, estimated."""
        passed = sum(times for cell, times in self.sample.items() if test(cell))
        return passed / max(self.sample.total(), 1)

    @cached_property
    def has_words(self) -> bool:
        return self.share(lambda x: (" " in x or is_prose(x)) and not x.startswith('{"')) > 0.5

    @cached_property
    def holds_objects(self) -> bool:
        return self.share(lambda cell: cell.startswith("{") and cell.endswith("}")) > 0.5

    def present(self) -> np.ndarray:
        """The rows that have the cell, even if it is blank."""
        return self.cells.codes >= 0

    def written(self, wanted: np.ndarray) -> np.ndarray:
        """The wanted rows' cells exactly as written, or None."""
        texts = [cell if cell.strip() else None for cell in self.cells.categories.tolist()]
        return np.array([*texts, None], object)[self.cells.codes[wanted]]

    def lengths(self) -> np.ndarray:
        """Characters in each cell, or NaN."""
        lengths = [
            int(float(cell[len(ABRIDGED) :] or 0)) if cell.startswith(ABRIDGED) else len(cell)
            for cell in self.cells.categories.tolist()
        ]
        return looked_up(self.cells, [length or np.nan for length in lengths], np.nan)

    def lengths_under(self, keys: "Column") -> np.ndarray:
        """The length of each object's text under the key that another column has in its row."""
        lengths = np.full(len(keys.ids), np.nan)
        for code, key in enumerate(keys.ids.categories):
            if key in self.keys:
                np.copyto(lengths, self.child(key).lengths(), where=keys.ids.codes == code)
        return lengths

    @cached_property
    def numbers_and_words(self) -> tuple[np.ndarray, pd.Categorical]:
        """The numbers that are written as a program writes them, and all the other cells."""
        cells = self.ids
        numbers = list(map(_plain_number, cells.categories.tolist()))
        values = looked_up(cells, [np.nan if x is None else x for x in numbers], np.nan)
        if None not in numbers:
            return values, constant(None, len(values))
        is_word = np.array([number is None for number in numbers])
        places = np.append(np.where(is_word, np.cumsum(is_word) - 1, -1), -1)
        return values, categorical(places[cells.codes], cells.categories[is_word])

    @cached_property
    def keys(self) -> list[str]:
        """The keys of the cells that are JSON objects."""
        objects = (value for value in self._values if isinstance(value, dict))
        return list({key: None for each in objects for key in each})

    def child(self, key: str) -> "Column":
        """The cells under a key of each object, or at a position in each list."""
        if key not in self._children:
            self._children[key] = self._child(key)
            self._children[key].decimal_comma = self.decimal_comma
        return self._children[key]

    def not_objects(self) -> np.ndarray:
        """The rows whose cell is filled, but not with a JSON object that has each key once."""
        pairs = zip(self.cells.categories.tolist(), self._values, strict=True)
        is_odd = [bool(cell.strip()) and not isinstance(value, dict) for cell, value in pairs]
        return looked_up(self.cells, is_odd, False) if any(is_odd) else np.zeros(1, bool)

    def _child(self, key: str) -> "Column":
        def inside(value: Any) -> str | None:
            if isinstance(value, dict):
                return as_text(value[key]) if key in value else None
            is_there = isinstance(value, list) and key.isdecimal() and int(key) < len(value)
            return as_text(value[int(key)]) if is_there else None

        codes, texts = pd.factorize(np.array([*map(inside, self._values), None], object), sort=True)
        codes = codes.astype(np.min_scalar_type(-len(texts) - 1))
        return Column(categorical(codes[self.cells.codes], texts))

    @cached_property
    def _values(self) -> list[Any]:
        return list(map(decoded, self.cells.categories.tolist()))

    @cached_property
    def _children(self) -> dict[str, "Column"]:
        return {}


class Numbers(Column):
    """Floats, which are seldom wanted as text. NaN is a blank cell."""

    def __init__(self, values: np.ndarray, is_there: np.ndarray | None = None) -> None:
        self.values, self.is_there = values, is_there
        self.numbers_and_words = values, constant(None, len(values))
        self.keys = []

    @cached_property
    def cells(self) -> pd.Categorical:  # type: ignore[override]
        codes, numbers = pd.factorize(self.values + 0.0)
        # pandas turns whole numbers into floats to hold a gap.
        return categorical(codes, [str(x).removesuffix(".0") for x in numbers.tolist()])

    @cached_property
    def sample(self) -> Counter[str]:
        chosen = scattered(self.values[~np.isnan(self.values)])
        return Counter(counts(Numbers(chosen).cells))

    def present(self) -> np.ndarray:
        return np.ones(len(self.values), bool) if self.is_there is None else self.is_there


def scattered(values: np.ndarray) -> np.ndarray:
    if len(values) <= SAMPLE:
        return values
    return values[np.sort(np.random.default_rng(0).integers(len(values), size=SAMPLE))]


def as_text(value: object) -> str:
    """A value as a cell."""
    if isinstance(value, str):  # a text that was cut may end in half of an emoji
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict | list | tuple | bool | np.ndarray):
        return as_text(_ENCODER.encode(value))
    return "" if value is None or value is pd.NA or value != value else str(value)


def column_of_texts(texts: Sequence[str | None] | np.ndarray) -> Column:
    return Column(categorical(*pd.factorize(np.asarray(texts, object))))


def column_of(values: pd.Series) -> Column:
    """A DataFrame's column."""
    if pd.api.types.is_float_dtype(values):
        # As a double, a short float's 0.3 would be 0.30000001192.
        is_short = str(values.dtype).lower().startswith(("float16", "float32"))
        return Numbers((values.astype(str) if is_short else values).astype(float).to_numpy())
    if pd.api.types.is_object_dtype(values):
        return column_of_texts(list(map(as_text, values.tolist())))
    codes, distinct = pd.factorize(values)
    merged, texts = pd.factorize(np.array([*map(as_text, distinct.tolist()), None], object))
    return Column(categorical(merged[codes], texts))


def _plain_number(cell: str) -> float | None:
    try:
        return None if "_" in cell else float(cell)  # Python reads 1_2 as 12
    except ValueError:
        return None
