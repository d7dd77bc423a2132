"""What every input is loaded into: columns of cells, found by name, and a place for each row."""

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
FILE, ROW, VALUE, KEY = "@file", "@row", "@value", "@1"
# Each with the name it has as a judge or a system. A DataFrame has no path.
NamedFiles = Sequence[tuple[Path | None, str]]


@dataclass(eq=False)
class Cells:
    """The rows of one DataFrame, or of files that are laid out alike."""

    name: str  # for messages
    study: Study
    columns: dict[str, Column]
    files: NamedFiles
    sizes: Sequence[int]  # the rows from each file
    place: Callable[[int, int], str]  # from a file's number and a row's in it, for messages
    n_skipped: int = 0
    notes: list[str] = field(default_factory=list)
    is_sheet: bool = False  # a CSV file or a workbook, as people keep them
    sheets: Sequence[str] = ()  # those that were read
    other_sheets: dict[str, int] = field(default_factory=dict)  # not read, with their rows
    abridged: frozenset[str] = frozenset()  # columns whose long cells were not kept
    # Whether the columns have our names for certain, since judgelab or an importer wrote them.
    is_ours: bool = False
    tool_roles: dict[str, str] | None = None  # an importer's, in the tool's own names
    _ids: dict[str, pd.Categorical] = field(default_factory=dict)

    def __len__(self) -> int:
        return sum(self.sizes)

    @property
    def headers(self) -> list[str]:
        return [header for header in self.columns if header != ROW]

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
        return self._found(path)[1] or self.columns[path]

    def find(self, path: str) -> Column | None:
        """The column of this name, in any case. Dots reach into objects and lists."""
        return self._found(path)[1]

    def spelt(self, path: str) -> str:
        """That column's path as the file spells it."""
        return self._found(path)[0]

    def parts(self, path: str) -> list[str]:
        """The columns that `query+passage` joins, or nothing if one of them is not there."""
        parts = [path] if self.find(path) else [x.strip() for x in path.split("+")]
        is_there = all(x in (FILE, ROW) or self.find(x) for x in parts)
        return list(map(self.spelt, parts)) if is_there else []

    def first_of(self, choices: str) -> str | None:
        """Of `grade|decision`, the first that is there."""
        return next((x for x in (choices, *choices.split("|")) if x and self.parts(x)), None)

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
        if part == ROW and ROW not in self.columns:
            rows = np.concatenate([np.arange(size) for size in self.sizes])
            return in_order(categorical(rows, list(map(str, range(1, max(self.sizes) + 1)))))
        return self[part].ids

    def _found(self, path: str) -> tuple[str, Column | None]:
        if header := path if path in self.columns else self._by_key.get(field_key(path)):
            return header, self.columns[header]
        for dot in reversed([n for n, character in enumerate(path) if character == "."]):
            if header := self._by_key.get(field_key(path[:dot])):
                steps, column = _inside(self.columns[header], path[dot + 1 :].split("."))
                if column:
                    return ".".join([header, *steps]), column
        return path, None

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {field_key(header): header for header in self.columns}


def located(row: int, sizes: Iterable[int]) -> tuple[int, int]:
    """Which of several parts, one below the other, a row is in; and its place there."""
    starts = list(accumulate(sizes, initial=0))
    nth = bisect_right(starts, row) - 1
    return nth, row - starts[nth]


def _inside(parent: Column, steps: list[str]) -> tuple[list[str], Column | None]:
    """A key may hold dots itself, so the longest that fits is taken."""
    if not steps:
        return [], parent
    for n in range(len(steps), 0, -1):
        key = ".".join(steps[:n])
        if key not in parent.keys:
            key = next((x for x in parent.keys if field_key(x) == field_key(key)), key)
        if key in parent.keys or (key.isdecimal() and parent.child(key).present().any()):
            rest, column = _inside(parent.child(key), steps[n:])
            return [key, *rest], column
    return steps, None


def _joined(parts: list[pd.Categorical]) -> pd.Categorical:
    """Ids such as `q1 / p7`. A row has none if all of its parts are blank."""

    def unambiguous(part: str) -> str:
        return json.dumps(part, ensure_ascii=False) if "/" in part or '"' in part else part

    group, first = grouped(part.codes for part in parts)
    cells = [pd.Series(recoded(part, unambiguous)[first], dtype=str).fillna("") for part in parts]
    names = reduce(lambda start, end: start + " / " + end, cells).str.strip()
    codes, ids = pd.factorize(names.mask(names.str.strip(" /") == ""), sort=True)
    return categorical(codes[group], ids)
