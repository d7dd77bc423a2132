"""Which items are independent, and what it costs where they are not.

Items of one cluster (a prompt, a query, a conversation) tend to move a statistic the same way.
Kish's design effect is how many times larger that makes the variance, so n items are worth
n / effect independent ones. Every interval, test and sample size allows for clusters through
`design_effect`, as in Korn and Graubard's interval for surveys.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from judgelab.metrics.arrays import Array, ratio
from judgelab.metrics.groups import first_positions, renumbered

# With fewer, the spread between clusters is itself too uncertain to give an interval.
FEWEST_CLUSTERS = 10
TOO_FEW_CLUSTERS = (
    f"the items lie in fewer than {FEWEST_CLUSTERS} clusters, too few for an interval"
)


@dataclass(frozen=True)
class Clusters:
    """Which cluster each item is in."""

    of_item: Array  # numbered from 0

    def totals(self, per_item: Array) -> Array:
        """As `np.bincount`, but several times quicker from the second sum on."""
        return np.asarray(self._members @ per_item)

    @cached_property
    def _members(self) -> Any:
        """A sparse matrix with a row per cluster, and a one for each of its items."""
        n = len(self.of_item)
        shape = self.of_item.max(initial=-1) + 1, n
        return scipy.sparse.csc_array((np.ones(n), self.of_item, np.arange(n + 1)), shape).tocsr()


@dataclass(frozen=True)
class Sample:
    """The items behind a statistic. Its arrays have a row per item, or per set of equal items."""

    clusters: Clusters
    clustered: bool  # whether any two items may share a cluster
    weight: Array  # per row: how many items it stands for
    row: Array | None = None  # per item, its row; None where each item has its own
    fewest_clusters: int = FEWEST_CLUSTERS  # that give an interval

    @classmethod
    def independent(cls, n: int) -> Self:
        return cls(Clusters(np.arange(n)), False, np.ones(n))

    @classmethod
    def in_clusters(cls, cluster: ArrayLike) -> Self:
        """From a cluster number per item."""
        numbers = np.asarray(cluster, dtype=np.int64)
        return cls(Clusters(numbers), _has_repeats(numbers), np.ones(len(numbers)))

    @property
    def cluster(self) -> Array:
        """Per item, its cluster's number."""
        return self.clusters.of_item

    def repeated(self, items: Array) -> "Sample":
        """The sample of entries about these items, some of which may occur several times."""
        if self.clustered:
            return Sample.in_clusters(self.cluster[items])
        # Repeats of an item are taken together, but a handful of items still gives an interval.
        clusters = Clusters(self.cluster[items])
        return Sample(clusters, _has_repeats(items), np.ones(len(items)), fewest_clusters=1)

    def for_each_item(self, per_row: Array) -> Array:
        return per_row if self.row is None else per_row[self.row]

    def for_each_row(self, per_item: Array) -> Array:
        """The value of one of each row's items."""
        if self.row is None:
            return per_item
        per_row = np.empty(len(self.weight), per_item.dtype)
        per_row[self.row] = per_item
        return per_row

    def cluster_totals(self, per_row: Array) -> Array:
        return self.clusters.totals(self.for_each_item(per_row))

    def count_clusters(self, rows: Array) -> int:
        """How many clusters the marked rows lie in."""
        if not self.clustered:
            return int(self.weight @ rows)
        return int(np.count_nonzero(self.cluster_totals(rows)))

    def take(self, rows: Array) -> "Sample":
        """The sample of these rows alone, in this order."""
        if len(rows) == len(self.weight) and (rows[1:] > rows[:-1]).all():
            return self
        if self.row is None:
            return replace(self, clusters=Clusters(self.cluster[rows]), weight=self.weight[rows])
        place = np.full(len(self.weight), -1)
        place[rows] = np.arange(len(rows))
        row = place[self.row]
        clusters = Clusters(self.cluster[row >= 0])
        return replace(self, clusters=clusters, weight=self.weight[rows], row=row[row >= 0])


class Design(NamedTuple):
    """What clustering does to one estimate, or to one per group. NaN with too few clusters."""

    effect: Any = 1.0  # its variance, over what it would be with independent items
    df: Any = np.inf  # degrees of freedom: about the number of clusters, less one
    widening: Any = 1.0  # Student's t for the clusters, over that for the items


def design_effect(
    influence: Array, size: Array, sample: Sample, group: Array | None = None
) -> Design:
    """The squared influence summed by cluster, over the same summed by item.

    Per row, `influence` is how far an item moves the estimate, and `size` how much it counts in it
    (0 if not at all). A cluster's square is divided by 1 − its share of the sample, since a large
    cluster draws the estimate towards itself (Bell and McCaffrey). With `group`, each group of
    rows has an estimate of its own.

    Here every item has a twin in its cluster, so twenty pairs are worth about twenty items:

    >>> twins = Sample.in_clusters(np.arange(40) // 2)
    >>> print(round(design_effect(np.tile([1, 1, -1, -1], 10), np.ones(40), twins).effect, 1))
    2.1
    """
    if not sample.clustered:
        return Design()
    if group is None:
        summed, sizes = sample.cluster_totals(influence), sample.cluster_totals(size)
        cluster_group, whole = None, sizes.sum()
    else:  # a cluster's items in two groups count as two clusters
        item_group = sample.for_each_item(group)
        cluster = renumbered(sample.cluster, item_group)
        summed = np.bincount(cluster, sample.for_each_item(influence))
        sizes = np.bincount(cluster, sample.for_each_item(size))
        cluster_group = item_group[first_positions(cluster)]
        whole = np.bincount(cluster_group, sizes)[cluster_group]
    summed = ratio(summed, np.sqrt(1 - ratio(sizes, whole, 0).clip(max=1)), 0)
    by_cluster = _Squares.of(summed, sizes, cluster_group, np.ones(len(sizes)))
    by_item = _Squares.of(influence, size, group, sample.weight)
    independent = ratio(by_item.total, 1 - ratio(1, by_item.effective_n), 0)

    # If no item moves the estimate, nothing shows how alike a cluster is: assume the worst.
    worst = ratio(by_item.effective_n, by_cluster.effective_n)
    shown = (by_item.total > 1e-22) & (by_cluster.n > 1)
    effect = np.where(shown, ratio(by_cluster.total, independent), worst)
    df = np.maximum(by_cluster.effective_n - 1, 1)
    item_df = np.maximum(by_item.effective_n - 1, 1)
    widening = scipy.special.stdtrit(df, 0.975) / scipy.special.stdtrit(item_df, 0.975)

    def where_it_applies(clustered: Any, plain: float) -> Any:
        told = np.where(by_cluster.n >= sample.fewest_clusters, clustered, np.nan)
        return np.where(by_cluster.n == by_item.n, plain, told)[()]

    return Design(*map(where_it_applies, (effect, df, widening), Design()))


def _has_repeats(numbers: Array) -> bool:
    return bool(np.bincount(numbers).max(initial=0) > 1)


class _Squares(NamedTuple):
    """A sum of squared influence over units, which are items or clusters."""

    total: Any
    n: Any  # units that count
    effective_n: Any  # fewer, where their sizes are unequal

    @classmethod
    def of(cls, influence: Array, size: Array, group: Array | None, weight: Array) -> "_Squares":
        def summed(values: Array) -> Any:
            return weight @ values if group is None else np.bincount(group, weight * values)

        effective_n = ratio(summed(size) ** 2, summed(size * size), 0)
        return cls(summed(influence * influence), summed(size > 0), effective_n)
