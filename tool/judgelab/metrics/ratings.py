"""A panel's answers to one question, and the per-item sums that every statistic starts from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from judgelab.metrics.arrays import ROUNDING, Array, ratio, tails
from judgelab.metrics.groups import positions_of, renumbered
from judgelab.metrics.sample import Sample

# An integer label that agrees with nothing, not even with itself.
UNMATCHED = -1
Method = TypeVar("Method", bound=Callable[..., Any])


def _of_layout(method: Method) -> Method:
    """Keep what depends only on who answered which item, for all ratings that are laid out so."""

    @wraps(method)
    def kept(ratings: "Ratings", *arguments: int) -> Any:
        key = method, *arguments
        if key not in ratings.layout:
            ratings.layout[key] = method(ratings, *arguments)
        return ratings.layout[key]

    return cast(Method, kept)


@dataclass(frozen=True)
class Ratings:
    """One entry per answer given, so missing answers, sparse panels and many labels cost nothing.

    >>> ratings = Ratings.from_table([[0, 0, 1], [1, None, 1]])
    >>> ratings.n.tolist(), ratings.votes.tolist()
    ([3, 2], [2, 2, 1, 2, 2])
    """

    item: Array  # a row of the sample
    judge: Array  # numbered from 0
    value: Array  # float scores, or integer labels numbered from 0
    sample: Sample
    layout: dict[object, Any] = field(default_factory=dict, repr=False)  # see `_of_layout`

    @classmethod
    def from_table(cls, items_by_judges: ArrayLike, cluster: ArrayLike | None = None) -> Self:
        """From numbers with a row per item and a column per judge; None or NaN is missing."""
        table = np.asarray(items_by_judges, dtype=float)
        known = ~np.isnan(table)
        item, judge = np.divmod(np.flatnonzero(known), table.shape[1])
        sample = Sample.independent(len(table)) if cluster is None else Sample.in_clusters(cluster)
        return cls(item, judge, table[known], sample)

    @classmethod
    def from_counts(cls, items_by_labels: ArrayLike) -> Self:
        """From how many judges gave each label (column) to each item (row)."""
        table = np.asarray(items_by_labels)
        item, label = np.divmod(np.repeat(np.arange(table.size), table.ravel()), table.shape[1])
        judge = np.arange(len(item)) - np.searchsorted(item, item)
        return cls(item, judge, label, Sample.independent(len(table)))

    def with_values(self, value: Array) -> Self:
        return self if value is self.value else replace(self, value=value)

    def as_labels(self) -> Self:
        return self.with_values(self.value.astype(int))

    def where(self, keep: Array) -> Self:
        """Only these answers. The items stay."""
        if keep.all():
            return self
        return type(self)(self.item[keep], self.judge[keep], self.value[keep], self.sample)

    def item_totals(self, per_answer: Array | None = None) -> Array:
        return np.bincount(self.item, per_answer, len(self.sample.weight))

    def judge_totals(self, per_answer: Array) -> Array:
        return np.bincount(self.judge, self.answer_weight * per_answer)

    @property
    @_of_layout
    def n_by_judge(self) -> Array:
        return np.bincount(self.judge, self.answer_weight)

    @_of_layout
    def each_judge(self, n_judges: int) -> list[tuple[Array, Array, Sample]]:
        """For each judge: the positions of its answers, their items, and those items' sample."""
        positions = positions_of(self.judge, n_judges)
        return [(own, self.item[own], self.sample.take(self.item[own])) for own in positions]

    def count(self, items: Array) -> int:
        """How many items are marked."""
        return int(self.sample.weight @ items)

    @property
    @_of_layout
    def answer_weight(self) -> Array:
        return self.sample.weight[self.item]

    @property
    @_of_layout
    def n(self) -> Array:
        """Per item, the number of answers."""
        return self.item_totals()

    @property
    @_of_layout
    def paired(self) -> Array:
        """Items with at least two answers: the only ones that can show agreement."""
        return self.n > 1

    @property
    def only_paired(self) -> Self:
        return self if self.paired.all() else self._without_lone_answers

    @cached_property
    def _without_lone_answers(self) -> Self:
        return self.where(self.paired[self.item])

    @property
    @_of_layout
    def n_paired(self) -> int:
        return self.count(self.paired)

    @property
    @_of_layout
    def panel_size(self) -> int:
        """The usual number of answers to an item that has at least two."""
        return round(ratio(self.count(self.n * self.paired), self.n_paired, 2))

    @cached_property
    def mean(self) -> Array:
        """Per item, the mean answer; 0 if it has none."""
        return ratio(self.item_totals(self.value), self.n, 0)

    @cached_property
    def variance(self) -> Array:
        """Per item, the population variance: squares divided by n, not by n − 1."""
        return ratio(self.item_totals((self.value - self.mean[self.item]) ** 2), self.n, 0)

    @cached_property
    def mean_square(self) -> Array:
        """Per item, the mean of the squared answers."""
        return ratio(self.item_totals(self.value**2), self.n, 0)

    @cached_property
    def by_judge(self) -> tuple[Array, Array]:
        """Per judge, the mean and the population variance of its scores."""
        mean = ratio(self.judge_totals(self.value), self.n_by_judge, 0)
        squares = self.judge_totals((self.value - mean[self.judge]) ** 2)
        return mean, ratio(squares, self.n_by_judge, 0)

    @cached_property
    def standardised(self) -> "Ratings":
        """The paired items' scores, in standard deviations from their judge's own mean."""
        paired = self.only_paired
        mean, variance = paired.by_judge
        per_sd = ratio(variance > ROUNDING**2, np.sqrt(variance), 0)
        return paired.with_values((paired.value - mean[paired.judge]) * per_sd[paired.judge])

    @cached_property
    def extremes(self) -> Array:
        """A low and a high score for made-up items: the ends of a short scale, else the tails."""
        if self.has_levels(4):
            return tails(self.value, self.answer_weight)
        return self.levels[[0, -1]] if self.has_levels(2) else np.array([0.0, 1.0])

    @cached_property
    def levels(self) -> Array:
        """The distinct answers, in order."""
        return np.unique(self.value)

    def has_levels(self, at_least: int) -> bool:
        # The first answers mostly settle it, and spare sorting them all.
        return len(np.unique(self.value[:1000])) >= at_least or len(self.levels) >= at_least

    @cached_property
    def codes(self) -> Array:
        """Per answer, its place among the levels."""
        if self.is_scores:
            return np.searchsorted(self.levels, self.value)
        return renumbered(self.value - UNMATCHED)

    @property
    def is_scores(self) -> bool:
        return self.value.dtype.kind == "f"

    @cached_property
    def matchable(self) -> Array:
        """Per answer, whether it can agree with another."""
        return np.ones(len(self.value), bool) if self.is_scores else self.value != UNMATCHED

    @cached_property
    def votes(self) -> Array:
        """Per answer, how many judges gave it to this item, its own judge included."""
        key = renumbered(self.item, self.codes)
        return np.where(self.matchable, np.bincount(key)[key], 1)

    @cached_property
    def most_votes(self) -> Array:
        """Per item, how many judges gave its most common answer."""
        most = np.zeros(len(self.n), int)
        np.maximum.at(most, self.item, self.votes)
        return most

    @cached_property
    def disagreement(self) -> Array:
        """Per item, the share of judge pairs that differ; 0 with fewer than two answers."""
        pairs = self.n * (self.n - 1)
        return ratio(pairs - self.item_totals(self.votes - 1), pairs, 0)
