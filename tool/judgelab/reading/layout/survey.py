"""What the columns without a role hold, at any depth, going by a sample of their cells."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from judgelab.reading import names
from judgelab.reading.cells import Cells
from judgelab.reading.column import as_text, is_prose
from judgelab.reading.layout.roles import Roles
from judgelab.reading.limits import LARGE_SHARE, MOST
from judgelab.reading.values import NO, YES, answers, decoded, slot_named, typed_numbers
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

    @cached_property
    def words(self) -> Counter[str]:
        """How often each short answer occurs. `yes`, `true` and `1` are one."""
        short = [x for x in self.sample if not (is_prose(x) or x.startswith("{"))]
        words: Counter[str] = Counter()
        for cell, word in zip(short, answers(pd.Categorical(short), self.study), strict=True):
            if isinstance(word, str):
                words[_AS_DIGITS.get(fold(word), fold(word))] += self.sample[cell]
        return words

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
    """A list in which only one place is ever filled keeps that place in its path."""
    found: list[tuple[Steps, str, int]] = []
    for cell, value in values.items():
        if len(found) < _MOST_VALUES:
            found += [(steps, text, times[cell]) for steps, text in _walked(value, ())]

    def outline(steps: Steps) -> Steps:
        return tuple(x if isinstance(x, str) else "*" for x in steps)

    places = defaultdict(set)
    for steps in (distinct := {steps for steps, _, _ in found}):
        for n, step in enumerate(steps):
            places[outline(steps[: n + 1])].add(step)
    paths = {
        steps: tuple(
            "*" if len(places[outline(steps[: n + 1])]) > 1 else str(step)
            for n, step in enumerate(steps)
        )
        for steps in distinct
    }
    samples: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for steps, text, n_times in found:
        samples[paths[steps]][text] += n_times
    return samples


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
    """On how many of the things that several judges judged these columns differ, and of how many."""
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
