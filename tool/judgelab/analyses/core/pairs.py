"""Verdicts name a slot. Here they become answers about the two systems."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from judgelab.analyses.core.rows import codes, run_numbers
from judgelab.frame import VERDICTS
from judgelab.metrics import UNMATCHED, Array
from judgelab.metrics.groups import first_per

# An answer names the first or second system by name; the other three are the verdict's own.
FIRST, SECOND, TIE, BOTH, NEITHER = range(5)
INCONSISTENT = UNMATCHED


@dataclass(frozen=True)
class Pairs:
    """The systems and verdicts of a panel's calls. A rating is one judge's calls on one item."""

    calls: pd.DataFrame
    call_rating: Array
    rating_judge: Array

    @cached_property
    def systems(self) -> pd.Index:
        names = codes(self.calls["slot_a"])[1].union(codes(self.calls["slot_b"])[1])
        return pd.Index(sorted(names, key=str.casefold))

    @cached_property
    def slots(self) -> Array:
        """Per call, the systems in slots A and B: two rows."""
        columns = (codes(self.calls[name]) for name in ("slot_a", "slot_b"))
        return np.array([self.systems.get_indexer(names)[numbers] for numbers, names in columns])

    @cached_property
    def swapped(self) -> Array:
        """Per call, whether the first system by name sits in slot B."""
        return self.slots[0] > self.slots[1]

    @cached_property
    def common_system(self) -> int | None:
        """A system that is in every pair, as a baseline is."""
        counts = np.bincount(self.slots.ravel())
        return int(counts.argmax()) if counts.max() == self.slots.shape[1] else None

    @cached_property
    def verdict(self) -> Array:
        """Per call, the verdict's place in VERDICTS."""
        numbers, names = codes(self.calls["verdict"])
        return np.array([*map(VERDICTS.index, names), np.nan])[numbers]

    @cached_property
    def answer(self) -> Array:
        return swap(self.verdict, self.swapped)

    @cached_property
    def first_calls(self) -> Array:
        """The positions of the first run of each rating and order."""
        if "run" not in self.calls:
            return np.arange(len(self.calls))
        return first_per(2 * self.call_rating + self.swapped, run_numbers(self.calls))

    @cached_property
    def by_order(self) -> Array:
        """Ratings × (first system in slot A, swapped): the answer in the first run."""
        answers, calls = np.full((len(self.rating_judge), 2), np.nan), self.first_calls
        answers[self.call_rating[calls], self.swapped[calls].astype(int)] = self.answer[calls]
        return answers

    @cached_property
    def asked(self) -> Array:
        """Ratings × (first system in slot A, swapped): whether there was such a call."""
        asked = np.zeros((len(self.rating_judge), 2), bool)
        asked[self.call_rating, self.swapped.astype(int)] = True
        return asked

    @cached_property
    def in_both_orders(self) -> Array:
        """Per rating, whether its judge was asked most items in both orders."""
        twice = np.bincount(self.rating_judge, self.asked[:, 0] & self.asked[:, 1])
        return (2 * twice > np.bincount(self.rating_judge))[self.rating_judge]

    @cached_property
    def order(self) -> Array:
        """Per rating, the order that stands for a judge who was asked in one: 1 if swapped."""
        return 1 - self.asked[:, 0]

    @cached_property
    def combined(self) -> Array:
        """Per rating, the judge's one answer. In both orders, it needs both to be readable."""
        plain, mirrored = self.by_order.T
        of_both = np.where(plain == mirrored, plain, INCONSISTENT)
        of_both[np.isnan(plain) | np.isnan(mirrored)] = np.nan
        return np.where(self.in_both_orders, of_both, np.where(self.order, mirrored, plain))

    @cached_property
    def rating_systems(self) -> Array:
        """Per rating, the first and the second system by name: two rows."""
        systems = np.empty((2, len(self.rating_judge)), int)
        systems[0, self.call_rating] = np.minimum(*self.slots)
        systems[1, self.call_rating] = np.maximum(*self.slots)
        return systems


def swap(answers: Array, swapped: Array) -> Array:
    """From slots to systems, or back."""
    return np.where(((answers == FIRST) | (answers == SECOND)) & swapped, 1 - answers, answers)


def fails(answers: Array, sides: Array, system: int) -> Array:
    """1 where the answer is `neither` or names only the other side; NaN where the system is absent.

    `sides` holds the systems that the answers 0 and 1 name.
    """
    lost = (answers == NEITHER) | (answers == np.where(sides[0] == system, SECOND, FIRST))
    return np.where((sides == system).any(axis=0) & ~np.isnan(answers), lost, np.nan)
