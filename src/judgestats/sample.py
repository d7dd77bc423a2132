"""Which rows share a cluster, and which estimate each row belongs to.

A statistic needs only `total`, `mean` and `per_row`. The rest serves the jackknife.
"""

from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from judgestats.arrays import Array, as_numbers, first_rows, numbered, ratio
from judgestats.sets import Sets

# With fewer, the spread between clusters is itself too uncertain to give an interval.
FEWEST_CLUSTERS = 10
_EACH_ITS_OWN: Any = slice(None)  # as an index, it copies nothing


class Sample:
    """The rows behind a statistic: each one's `cluster`, and optionally its `group`.

    Rows of one cluster (a prompt, a query, a conversation) are not independent. Two estimates can
    be subtracted if their samples number the clusters alike. Groups are numbered from 0, and a
    statistic then gives an estimate for each.

    >>> sample = Sample(cluster=["q1", "q1", "q2", "q3"], group=[0, 0, 0, 1])
    >>> sample.total([1, 2, 3, 4]).tolist(), sample.count_clusters().tolist()
    ([6.0, 4.0], [2, 1])
    """

    def __init__(
        self,
        cluster: ArrayLike,
        group: ArrayLike | None = None,
        n_groups: int = 0,
        fewest_clusters: int = FEWEST_CLUSTERS,
    ) -> None:
        cluster = as_numbers(cluster)
        self.is_grouped, self.fewest_clusters = group is not None, fewest_clusters
        self.group = np.zeros(len(cluster), int) if group is None else as_numbers(group)
        self.n_groups = max(n_groups, int(self.group.max(initial=-1)) + 1, int(group is None))
        self.count: Array = np.broadcast_to(1.0, len(cluster))  # the items that a row stands for
        # Per item. Items and rows are the same until `merged` takes alike items together.
        self._cluster, self._row = cluster, _EACH_ITS_OWN

    @classmethod
    def independent(cls, n: int, group: ArrayLike | None = None, n_groups: int = 0) -> Self:
        """n rows, each a cluster of its own."""
        return cls(np.arange(n), group, n_groups)

    @classmethod
    def counted(
        cls, count: Array, group: Array, n_groups: int, cluster: Array | None = None
    ) -> Self:
        """Rows that each stand for `count` items: independent ones, or all in the row's cluster."""
        sample = cls.independent(len(count), group, n_groups)
        sample.count, sample._row = count.astype(float), np.arange(len(count))
        if cluster is not None:
            sample._row = sample._row.repeat(count)
            sample._cluster = cluster[sample._row]
        return sample

    def __len__(self) -> int:
        return len(self.group)

    def total(self, values: ArrayLike) -> Array:
        """Per group, the sum of its rows' values."""
        values = np.asarray(values) if self._row is _EACH_ITS_OWN else self.count * values
        if self.n_groups == 1:
            return np.array(
                [np.count_nonzero(values) if values.dtype == bool else values.sum()], float
            )
        return self._groups.total(values)

    def mean(self, values: Array, weight: Array) -> Array:
        """Per group, the weighted mean of its rows' values; 0 if they have no weight."""
        return ratio(self.total(weight * values), self.total(weight), 0)

    def per_row(self, per_group: Array) -> Array:
        """Each row's own group's value, to be used in arithmetic with the rows."""
        return per_group if self.n_groups == 1 else self._groups.spread(per_group)

    def within_groups(self, key: ArrayLike, rows: Array) -> Array:
        """`numbered`, with each group's keys apart, for entries that are about these rows."""
        return numbered(key) if self.n_groups == 1 else numbered(self.group[rows], key)

    def result(self, per_group: Any) -> Any:
        """One number if the sample has no groups; else an entry for each."""
        return per_group if self.is_grouped else per_group[0]

    def count_clusters(self, rows: Array | None = None) -> Any:
        """How many clusters the rows lie in, or the marked ones."""
        sizes = self.by_cluster(np.ones(len(self)) if rows is None else rows)
        return self.result(self.total_over_clusters(sizes > 0).astype(int))

    def regrouped(self, group: ArrayLike, n_groups: int = 0) -> "Sample":
        """The same rows and clusters, in other groups."""
        sample = Sample(self.group, group, n_groups, self.fewest_clusters)
        sample.count, sample._cluster, sample._row = self.count, self._cluster, self._row
        return sample

    def take(self, rows: Array, group: Array, n_groups: int) -> "Sample":
        """The sample of entries that are each about one of these rows, at most once in a group.

        Two estimates on it cannot be subtracted if the rows were `merged`.
        """
        if len(self._cluster) == len(self):
            return Sample(self.for_each_row(self._cluster).take(rows), group, n_groups)
        sample = Sample.counted(self.count[rows], group, n_groups)
        if self.is_clustered:
            entries = np.ones(len(self._row), bool), (self._row, np.arange(len(self._row)))
            items = scipy.sparse.csr_array(entries)[rows].tocoo()
            sample._row, sample._cluster = items.row, self._cluster[items.col]
        return sample

    def for_each_item(self, per_row: Array) -> Array:
        """Each row's value, given to all the items that it stands for."""
        return per_row[self._row]

    def for_each_row(self, per_item: Array) -> Array:
        """The value of one of each row's items."""
        if self._row is _EACH_ITS_OWN:
            return per_item
        per_row = np.empty(len(self), per_item.dtype)
        per_row[self._row] = per_item
        return per_row

    def merged(self, kind: ArrayLike) -> tuple[Array, "Sample"]:
        """One row of each kind, and the sample in which it stands for all such rows of its group.

        A million items with three yes/no answers are of eight kinds. No result changes, but each
        statistic then works out its terms eight times.

        >>> hits = np.array([1, 0, 1, 1])
        >>> rows, sample = Sample.independent(4).merged(hits)
        >>> hits[rows].tolist(), sample.total(hits[rows]).tolist()
        ([0, 1], [3.0])
        """
        kind = numbered(self.group, kind)
        rows = first_rows(kind)
        group = self.group[rows] if self.is_grouped else None
        merged = Sample(rows, group, self.n_groups, self.fewest_clusters)
        merged.count, merged.is_clustered = np.bincount(kind, self.count), self.is_clustered
        merged._cluster, merged._cell = self._cluster, self._cell
        merged._row = kind.astype(np.min_scalar_type(-len(rows)))[self._row]
        if self.is_clustered:
            merged._cell_sizes, merged._groups_of_cells = self._cell_sizes, self._groups_of_cells
        return rows, merged

    @cached_property
    def is_clustered(self) -> bool:
        """Whether any two items of a group share a cluster."""
        return bool(self._cell.max(initial=-1) + 1 < len(self._cell))

    def by_cluster(self, values: Array) -> Array:
        """The rows' values, summed within each group's clusters."""
        if not self.is_clustered:
            return values
        if len(values) and values[0] == values[-1] and (values == values[0]).all():
            return values[0] * self._cell_sizes
        return np.bincount(self._cell, values[self._row])

    def total_over_clusters(self, per_cluster: Array) -> Array:
        """Per group, the sum of values that are laid out as `by_cluster` gives them."""
        if not self.is_clustered:
            return self.total(per_cluster)
        if self.n_groups == 1:
            return np.array([per_cluster.sum()], float)
        return self._groups_of_cells.total(per_cluster)

    def per_cluster(self, per_group: Array) -> Array:
        """As `per_row`, for values that are laid out as `by_cluster` gives them."""
        if self.is_clustered and self.n_groups > 1:
            return self._groups_of_cells.spread(per_group)
        return self.per_row(per_group)

    def as_matrix(self, per_cluster: Array) -> Any:
        """Such values as a sparse table, with a row per group and a column per cluster."""
        cluster, values = self._cluster[self._item_of_cell], per_cluster
        if not self.is_clustered:
            values = self.for_each_item(per_cluster)[self._item_of_cell]
        starts = np.searchsorted(self._groups_of_cells.key, np.arange(self.n_groups + 1))
        shape = self.n_groups, cluster.max(initial=0) + 1
        return scipy.sparse.csr_array((values, cluster, starts), shape)

    # A cell is the part of a cluster that lies in one group.

    @cached_property
    def _cell(self) -> Array:
        if self.n_groups == 1:
            return numbered(self._cluster)
        return numbered(self.group[self._row], self._cluster)

    @cached_property
    def _cell_sizes(self) -> Array:
        return np.bincount(self._cell).astype(float)

    @cached_property
    def _item_of_cell(self) -> Array:
        return first_rows(self._cell)

    @cached_property
    def _groups_of_cells(self) -> Sets:
        rows = self._item_of_cell if self._row is _EACH_ITS_OWN else self._row[self._item_of_cell]
        return Sets(self.group[rows], self.n_groups)

    @cached_property
    def _groups(self) -> Sets:
        return Sets(self.group, self.n_groups)


def sample_for(rows: Array, sample: Sample | None) -> Sample:
    """The given sample, which must have an entry for each row; by default, independent rows."""
    if sample is None:
        return Sample.independent(len(rows))
    if len(sample) != len(rows):
        raise ValueError(f"There are {len(rows)} values, but the sample has {len(sample)} rows.")
    return sample
