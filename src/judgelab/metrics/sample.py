"""Which items are independent, and what it costs where they are not.

Items of one cluster (a prompt, a query, a conversation) tend to move a statistic the same way.
Kish's design effect is how many times larger that makes the variance, so n items are worth
n / effect independent ones. Every interval, test and sample size allows for clusters through
`design_effect`, as in Korn and Graubard's interval for surveys.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from judgelab.metrics.arrays import Array, ratio
from judgelab.metrics.groups import renumbered

# With fewer, the spread between clusters is itself too uncertain to give an interval.
FEWEST_CLUSTERS = 10
TOO_FEW_CLUSTERS = (
    f"the items lie in fewer than {FEWEST_CLUSTERS} clusters, too few for an interval"
)


@dataclass(frozen=True)
class Sample:
    """The items behind a statistic. Its arrays have a row per item, or per set of equal items."""

    cluster: Array  # per item, numbered from 0
    clustered: bool  # whether any two items may share a cluster
    weight: Array  # per row: how many items it stands for
    row: Array | None = None  # per item, its row; None where each item has its own
    fewest_clusters: int = FEWEST_CLUSTERS  # that give an interval

    @classmethod
    def independent(cls, n: int) -> Self:
        return cls(np.arange(n), False, np.ones(n))

    @classmethod
    def in_clusters(cls, cluster: ArrayLike) -> Self:
        """From a cluster number per item."""
        numbers = np.asarray(cluster, dtype=np.int64)
        return cls(numbers, bool(np.bincount(numbers).max(initial=0) > 1), np.ones(len(numbers)))

    def repeated(self, items: Array) -> "Sample":
        """The sample of entries about these items, some of which may occur several times."""
        entries = Sample.in_clusters(self.cluster[items])
        # Repeats of an item are taken together, but a handful of items still gives an interval.
        return entries if self.clustered else replace(entries, fewest_clusters=1)

    def for_each_item(self, per_row: Array) -> Array:
        return per_row if self.row is None else per_row[self.row]

    def for_each_row(self, per_item: Array) -> Array:
        """The value of one of each row's items."""
        if self.row is None:
            return per_item
        per_row = np.empty(len(self.weight), per_item.dtype)
        per_row[self.row] = per_item
        return per_row

    def count_clusters(self, rows: Array) -> int:
        """How many clusters the marked rows lie in."""
        if not self.clustered:
            return int(self.weight @ rows)
        return int(np.count_nonzero(np.bincount(self.cluster, self.for_each_item(rows))))

    def take(self, rows: Array) -> "Sample":
        """The sample of these rows alone, in this order."""
        if len(rows) == len(self.weight) and np.array_equal(rows, np.arange(len(rows))):
            return self
        if self.row is None:
            return replace(self, cluster=self.cluster[rows], weight=self.weight[rows])
        place = np.full(len(self.weight), -1)
        place[rows] = np.arange(len(rows))
        kept = place[self.row] >= 0
        row = place[self.row[kept]]
        return replace(self, cluster=self.cluster[kept], weight=self.weight[rows], row=row)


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
    cluster, cluster_group = sample.cluster, None
    if group is not None:
        item_group = sample.for_each_item(group)
        cluster = renumbered(item_group * (cluster.max(initial=0) + 1) + cluster)
        cluster_group = np.zeros(cluster.max(initial=-1) + 1, int)
        cluster_group[cluster] = item_group
    summed, sizes = (np.bincount(cluster, sample.for_each_item(x)) for x in (influence, size))
    whole = (
        sizes.sum() if cluster_group is None else np.bincount(cluster_group, sizes)[cluster_group]
    )
    summed = ratio(summed, np.sqrt(1 - ratio(sizes, whole, 0).clip(max=1)), 0)
    by_cluster = _Squares.of(summed, sizes, cluster_group, np.ones(len(sizes)))
    by_item = _Squares.of(influence, size, group, sample.weight)
    independent = ratio(by_item.total, 1 - ratio(1, by_item.effective_n), 0)

    # If no item moves the estimate, nothing shows how alike a cluster is: assume the worst.
    worst = ratio(by_item.effective_n, by_cluster.effective_n)
    shown = (by_item.total > 1e-22) & (by_cluster.n > 1)
    effect = np.where(shown, ratio(by_cluster.total, independent), worst)
    df, item_df = (np.maximum(units.effective_n - 1, 1) for units in (by_cluster, by_item))
    widening = scipy.special.stdtrit(df, 0.975) / scipy.special.stdtrit(item_df, 0.975)

    no_item_shares = by_cluster.n == by_item.n
    enough = by_cluster.n >= sample.fewest_clusters
    return Design(
        *(
            np.select([no_item_shares, enough], [plain, clustered], np.nan)[()]
            for plain, clustered in zip(Design(), (effect, df, widening), strict=True)
        )
    )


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
