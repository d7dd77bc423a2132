"""What every input becomes: columns of text, found by name, and a place for each row."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd

from judgelab.reading.column import Column
from judgelab.reading.text import field_key
from judgelab.reading.values import categorical, grouped, in_order, recoded
from judgelab.study import Study

# These stand where a column's name could.
FILE, ROW = "@file", "@row"
# Each with the name it has as a judge or a system. A DataFrame has no path.
NamedFiles = Sequence[tuple[Path | None, str]]


@dataclass
class Table:
    """The rows of one DataFrame, or of files that are laid out alike."""

    name: str  # for messages
    study: Study
    columns: dict[str, Column]
    place: Callable[[int, int], str]  # from a file's number and a row's in it, for messages
    files: NamedFiles
    n_skipped: int = 0
    notes: list[str] = field(default_factory=list)
    is_sheet: bool = False  # a CSV file or a workbook, as people keep them
    # Whether the columns have our names for certain, since judgelab or an importer wrote them.
    is_ours: bool = False
    tool_roles: dict[str, str] | None = None  # an importer's, in the tool's own names
    _ids: dict[str, pd.Categorical] = field(default_factory=dict)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The rows that came from each file."""
        first = next(iter(self.columns.values()))
        files, times = first.db.arrays(f"SELECT file, count(*) FROM {first.table} GROUP BY file")
        return np.bincount(files, times, len(self.files)).astype(int)

    @property
    def size(self) -> int:
        return int(self.sizes.sum())

    @property
    def short_name(self) -> str:
        """For a report, which should not show anybody's folders."""
        first, *others = dict.fromkeys(path.name if path else "DataFrame" for path, _ in self.files)
        return f"{first} and {len(others):,} more" if others else first

    @property
    def file_spellings(self) -> list[list[str]]:
        """For each file, the ways in which --humans may name it."""
        return [
            [name, path.name, str(path), f"./{path}", str(path.absolute())] if path else [name]
            for path, name in self.files
        ]

    def __getitem__(self, path: str) -> Column:
        column = self.find(path)
        if column is None:
            raise KeyError(path)
        return column

    def find(self, path: str) -> Column | None:
        """The column of this name, in any case. Dots reach into objects and lists."""
        if found := self.columns.get(path) or self._by_key.get(field_key(path)):
            return found
        for dot in reversed([n for n, character in enumerate(path) if character == "."]):
            if parent := self._by_key.get(field_key(path[:dot])):
                return _inside(parent, path[dot + 1 :])
        return None

    def parts(self, path: str) -> list[str]:
        """The columns that `query+passage` joins, or nothing if the table lacks one of them."""
        parts = [path] if self.find(path) else [x.strip() for x in path.split("+")]
        return parts if all(x in (FILE, ROW) or self.find(x) for x in parts) else []

    def first_of(self, choices: str) -> str | None:
        """Of `grade|decision`, the first that the table has."""
        return next((x for x in (choices, *choices.split("|")) if x and self.parts(x)), None)

    def opened(self, path: str, lists: bool = False, depth: int = 3) -> list[str]:
        """The paths inside a column of objects (or lists of them), or else its own."""
        starts = ("{", "[{") if lists else "{"
        if not depth or self[path].share(lambda cell: cell.startswith(starts)) <= 0.5:
            return [path]
        inner = [f"{path}.{step}" for step in self[path].keys or range(10)]
        return [y for x in inner if self.find(x) for y in self.opened(x, lists, depth - 1)] or [
            path
        ]

    def ids(self, path: str) -> pd.Categorical:
        """The ids in a column, in several, in the files' names or in the rows' numbers."""
        if path not in self._ids:
            parts = [self._ids_in(part) for part in self.parts(path)]
            self._ids[path] = parts[0] if len(parts) == 1 else _joined(parts)
        return self._ids[path]

    def _ids_in(self, part: str) -> pd.Categorical:
        if part == FILE:
            codes, names = pd.factorize(pd.Index([name for _, name in self.files]))
            return categorical(np.repeat(codes, self.sizes), names)
        if part == ROW:
            rows = np.concatenate([np.arange(size) for size in self.sizes])
            return in_order(categorical(rows, map(str, range(1, self.sizes.max() + 1))))
        return self[part].ids

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {field_key(header): column for header, column in self.columns.items()}


def located(row: int, sizes: Iterable[int]) -> tuple[int, int]:
    """Which of several parts, one below the other, a row is in; and its place there."""
    starts = list(accumulate(sizes, initial=0))
    nth = bisect_right(starts, row) - 1
    return nth, row - starts[nth]


def _inside(parent: Column, path: str) -> Column | None:
    steps = path.split(".")
    keys = {field_key(key): key for key in parent.keys}
    for n in range(len(steps), 0, -1):
        if key := keys.get(field_key(".".join(steps[:n]))):
            child = parent.children[key]
        elif n == 1 and steps[0].isdecimal():
            child = parent.inside(steps[:1])[steps[0]]
            if not child.present.any():
                return None
        else:
            continue
        return _inside(child, ".".join(steps[n:])) if steps[n:] else child
    return None


def _joined(parts: list[pd.Categorical]) -> pd.Categorical:
    """Ids such as `q1 / p7`. A row has none if all of its parts are blank."""

    def unambiguous(part: str) -> str:
        return json.dumps(part, ensure_ascii=False) if "/" in part or '"' in part else part

    group, first = grouped(part.codes for part in parts)
    cells = [pd.Series(recoded(part, unambiguous)[first], dtype=str).fillna("") for part in parts]
    names = reduce(lambda start, end: start + " / " + end, cells).str.strip()
    codes, ids = pd.factorize(names.mask(names.str.strip(" /") == ""), sort=True)
    return categorical(codes[group], ids)
