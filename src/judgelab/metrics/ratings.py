"""A panel's answers to one question, and the per-item sums that every statistic starts from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from judgelab.metrics.arrays import ROUNDING, Array, ratio
from judgelab.metrics.groups import renumbered
from judgelab.metrics.sample import Sample

# An integer label that agrees with nothing, not even with itself.
UNMATCHED = -1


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
        return replace(self, value=value)

    def as_labels(self) -> Self:
        return self.with_values(self.value.astype(int))

    def where(self, keep: Array) -> Self:
        """Only these answers. The items stay."""
        if keep.all():
            return self
        return replace(self, item=self.item[keep], judge=self.judge[keep], value=self.value[keep])

    def item_totals(self, per_answer: Array | None = None) -> Array:
        return np.bincount(self.item, per_answer, len(self.sample.weight))

    def judge_totals(self, per_answer: Array) -> Array:
        return np.bincount(self.judge, self.answer_weight * per_answer)

    @cached_property
    def n_by_judge(self) -> Array:
        return np.bincount(self.judge, self.answer_weight)

    def count(self, items: Array) -> int:
        """How many items are marked."""
        return int(self.sample.weight @ items)

    @cached_property
    def answer_weight(self) -> Array:
        return self.sample.weight[self.item]

    @cached_property
    def n(self) -> Array:
        """Per item, the number of answers."""
        return self.item_totals()

    @cached_property
    def paired(self) -> Array:
        """Items with at least two answers: the only ones that can show agreement."""
        return self.n > 1

    @property
    def only_paired(self) -> Self:
        return self if self.paired.all() else self.where(self.paired[self.item])

    @cached_property
    def n_paired(self) -> int:
        return self.count(self.paired)

    @cached_property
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
    def standardised(self) -> "Ratings":
        """The paired items' scores, in standard deviations from their judge's own mean."""
        paired = self.only_paired
        n = paired.n_by_judge
        centred = paired.value - ratio(paired.judge_totals(paired.value), n)[paired.judge]
        sd = np.sqrt(ratio(paired.judge_totals(centred**2), n))
        return paired.with_values(centred * ratio(sd > ROUNDING, sd, 0)[paired.judge])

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
        key = renumbered(self.item * (self.codes.max(initial=0) + 1) + self.codes)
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
