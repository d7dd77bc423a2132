"""Sums within sets of entries: a `groupby` for arrays, and what every statistic is made of."""

from functools import cached_property
from typing import Any

import numpy as np

from judgestats.arrays import Array, ratio

MANY_ENTRIES = 10_000


class Sets:
    """Entry i lies in set `key[i]`, of at least `n` that are numbered from 0.

    It is `np.bincount` and indexing. Long keys mostly form a full table, such as items by judges,
    whose rows or columns are several times quicker to sum.

    >>> items = Sets(np.array([0, 0, 1]))
    >>> items.total([1, 2, 4]).tolist(), items.spread(items.sizes).tolist()
    ([3.0, 4.0], [2, 2, 1])
    """

    def __init__(self, key: Array, n: int = 0) -> None:
        self.key, self.n = key, max(n, int(key.max(initial=-1)) + 1)
        is_table = len(key) >= MANY_ENTRIES and len(key) % self.n == 0
        # Whether the sets are the rows of a full table, or its columns.
        self._rows = is_table and _repeats_each(key, self.n)
        self._columns = is_table and _repeats_all(key, self.n)

    @cached_property
    def sizes(self) -> Array:
        if self._rows or self._columns:
            return np.full(self.n, len(self.key) // self.n)
        return np.bincount(self.key, minlength=self.n)

    def total(self, values: Any) -> Array:
        values = np.asarray(values, float)
        if self._rows:
            return values.reshape(self.n, -1) @ self._ones
        if self._columns:
            return self._ones @ values.reshape(-1, self.n)
        return np.bincount(self.key, values, self.n).astype(float, copy=False)

    def mean(self, values: Any, weight: Any = None) -> Array:
        """Each set's mean, leaving out NaN. It is NaN where nothing is known.

        >>> Sets(np.array([0, 0, 0, 1])).mean([1, 2, np.nan, np.nan]).tolist()
        [1.5, nan]
        """
        missing = np.isnan(values)
        if missing.any():
            weight = np.where(missing, 0.0, 1.0 if weight is None else weight)
            values = np.where(missing, 0, values)
        if weight is None:
            return ratio(self.total(values), self.sizes)
        return ratio(self.total(weight * values), self.total(weight))

    def spread(self, per_set: Array) -> Array:
        """Each entry's own set's value."""
        if self._rows:
            return per_set.repeat(len(self.key) // self.n)
        if self._columns:
            return np.tile(per_set, len(self.key) // self.n)
        return per_set.take(self.key)

    @cached_property
    def _ones(self) -> Array:
        return np.ones(len(self.key) // self.n)


def mean_by(group: Array, values: Array, weight: Any = None, n_groups: int = 0) -> Array:
    """`Sets.mean`, for a key that is used once."""
    return Sets(group, n_groups).mean(values, weight)


def _repeats_each(key: Array, n: int) -> bool:
    """Whether it runs as 0, 0, 1, 1, 2, 2 does."""
    size = len(key) // n
    first, last = key[::size], key[size - 1 :: size]
    is_likely = key[size - 1] == 0 and key[-1] == n - 1 and np.array_equal(first, last)
    return bool(is_likely and (first[1:] > first[:-1]).all() and (key[1:] >= key[:-1]).all())


def _repeats_all(key: Array, n: int) -> bool:
    """Whether it runs as 0, 1, 2, 0, 1, 2 does."""
    is_likely = key[n - 1] == n - 1 and np.array_equal(key[:n], np.arange(n))
    return bool(is_likely and np.array_equal(key[n:], key[:-n]))
