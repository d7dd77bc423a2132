"""What the columns without a role hold, at any depth, going by a sample of their cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from judgelab.reading import names
from judgelab.reading.cells import Cells
from judgelab.reading.column import as_text, is_prose
from judgelab.reading.layout.roles import Roles
from judgelab.reading.limits import LARGE_SHARE, MOST
from judgelab.reading.values import (
    NO,
    YES,
    answers,
    as_number,
    categorical,
    decoded,
    slot_named,
    typed_numbers,
)
from judgelab.study import fold

_AS_DIGITS = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")
_MOST_VALUES = 20_000  # inside one column's objects and lists
_MOST_KEYS = 50  # an object with more is keyed by ids
_DEPTH = 12
_SAMPLE = 1_000  # items on which judges are compared
Steps = tuple[str | int, ...]


class Leaf:
    """The single values at a path, in which `*` stands for each place in a list."""

    def __init__(self, path: str, sample: Counter[str], cells: Cells) -> None:
        self.path, self.sample, self.study = path, sample, cells.study
        self.name = re.sub(r"(\.(\d+|\*))+$", "", path).rpartition(".")[2]  # without its parents

    @cached_property
    def words(self) -> Counter[str]:
        """How often each short answer occurs. `yes`, `true` and `1` are one."""
        short = [x for x in self.sample if not (is_prose(x) or x.startswith("{"))]
        words: Counter[str] = Counter()
        for cell, word in zip(
            short, answers(categorical(np.arange(len(short)), short), self.study), strict=True
        ):
            if isinstance(word, str):
                words[fold(word)] += self.sample[cell]
        if sum(words[word] for word in _AS_DIGITS) < 0.9 * words.total():
            return words
        return Counter(_AS_DIGITS.get(word, word) for word in words.elements())

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """If most of its cells hold one."""
        values, wrong = typed_numbers(pd.Categorical(list(self.words.elements())), False)
        values = values[np.isfinite(values)]
        return values if len(values) > wrong.sum() else None

    @property
    def may_be_answers(self) -> bool:
        """Numbers, or a few words that repeat."""
        n_short = self.words.total()
        if not n_short or n_short < LARGE_SHARE * self.sample.total():
            return False
        if self.numbers is not None:
            return self.path not in names.ANY_ID or bool((self.numbers % 1).any())
        is_few = len(self.words) <= min(max(n_short / 2, 5), MOST["labels"])
        return is_few and self.path not in names.ANY_ID

    @property
    def names_slots(self) -> bool:
        return self.uses(word for word in self.words if slot_named(word))

    def uses(self, words: Iterable[str], share: float = 0.5) -> bool:
        """Whether more than this share of its answers are among these words."""
        return sum(self.words[word] for word in {*words}) > share * self.words.total()

    def lies_within(self, low: float, high: float) -> bool:
        numbers = self.numbers
        return numbers is not None and bool(np.mean((numbers >= low) & (numbers <= high)) > 0.5)


def leaf(cells: Cells, path: str) -> Leaf:
    return Leaf(path, cells[path].sample, cells)


def leaves(cells: Cells, paths: Iterable[str]) -> Iterator[Leaf]:
    for path in paths:
        nested = {cell: x for cell in cells[path].sample if (x := decoded(cell)) is not None}
        if len(nested) <= len(cells[path].sample) / 2:
            yield leaf(cells, path)
            continue
        for steps, sample in _flattened(nested, cells[path].sample).items():
            yield Leaf(".".join([path, *steps]), sample, cells)
        if all(isinstance(x, list) and {*map(type, x)} <= {str} for x in nested.values()):
            yield leaf(cells, path)  # each list may be a set of labels


def _flattened(values: dict[str, Any], times: Counter[str]) -> dict[tuple[str, ...], Counter[str]]:
    """The single values by their paths. A list's places are `*` if they hold the same things."""
    samples: dict[Steps, Counter[str]] = defaultdict(Counter)
    found = (
        (steps, text, times[cell]) for cell in values for steps, text in _walked(values[cell], ())
    )
    for steps, text, n_times in islice(found, _MOST_VALUES):
        samples[steps][text] += n_times

    def outline(steps: Steps) -> tuple[str, ...]:
        return tuple(x if isinstance(x, str) else "*" for x in steps)

    alike = defaultdict(list)
    for steps in samples:
        alike[outline(steps)].append(steps)
    merged: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for paths in alike.values():
        kinds = [{"0" if as_number(x) is not None else x for x in samples[y]} for y in paths]
        is_record = len(paths) < 4 and sum(map(len, kinds)) == len(set().union(*kinds))
        is_record &= len({steps[:-1] for steps in paths}) == 1  # as ["A", "stop"] is
        general = tuple(str(x[0]) if len({*x}) == 1 else "*" for x in zip(*paths, strict=True))
        for steps in paths:
            merged[tuple(map(str, steps)) if is_record else general].update(samples[steps])
    return merged


def _walked(value: Any, steps: Steps) -> Iterator[tuple[Steps, str]]:
    if not isinstance(value, dict | list):
        if text := as_text(value).strip():
            yield steps, text
    elif len(steps) < _DEPTH:
        has_names = isinstance(value, dict) and len(value) <= _MOST_KEYS
        inside = value.values() if isinstance(value, dict) else value
        for step, each in value.items() if has_names else enumerate(inside):  # type: ignore[union-attr]
            yield from _walked(each, (*steps, step))


def differing(paths: dict[Roles, str]) -> tuple[int, int]:
    """Of the things that judges share: on how many these columns differ, and how many."""
    parts, sample = [], None
    for roles, path in paths.items():
        if {"item", "judge"} <= {*roles.columns} and roles.cells.find(path):
            items = roles.ids("item")[0]
            wanted = items.codes < _SAMPLE if sample is None else items.isin(sample)
            sample = items.categories[:_SAMPLE] if sample is None else sample
            fields = [x for x in (*names.SUBJECT, "run", "arm", "judge") if x in roles.columns]
            keys = {x: np.asarray(roles.ids(x)[0][wanted]) for x in fields}
            parts.append(pd.DataFrame(keys | {"cell": roles.cells[path].written(wanted)}))
    if not parts:
        return 0, 0
    rows = pd.concat(parts).dropna(subset="cell").fillna("")
    about = [name for name in rows.columns if name not in ("judge", "cell")]
    rows = rows.sort_values("cell").drop_duplicates([*about, "judge"])
    by_subject = rows.groupby(about, sort=False)["cell"]
    return int((by_subject.nunique() > 1).sum()), int((by_subject.size() > 1).sum())
