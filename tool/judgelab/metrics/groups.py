"""Entries in groups that are numbered from 0: pandas' `groupby`, for plain arrays."""

from typing import Any

import numpy as np

from judgelab.metrics.arrays import Array, ratio


def renumbered(key: Array, *more_keys: Array) -> Array:
    """A group for each non-negative key, or combination of keys, that occurs; in sorted order.

    >>> renumbered(np.array([70, 3, 70])).tolist()
    [1, 0, 1]
    >>> renumbered(np.array([70, 3, 70]), np.array([1, 0, 0])).tolist()
    [2, 0, 1]
    """
    for other in more_keys:
        key = key * (int(other.max(initial=0)) + 1) + other
    largest = key.max(initial=-1)
    if largest > 8 * len(key):
        return np.unique(key, return_inverse=True)[1]
    used = np.zeros(largest + 1, bool)
    used[key] = True
    if used.all():
        return key
    occurring, number = np.flatnonzero(used), np.empty(largest + 1, int)
    number[occurring] = np.arange(len(occurring))
    return number[key]


def count_distinct(key: Array, *more_keys: Array) -> int:
    return int(renumbered(key, *more_keys).max(initial=-1)) + 1


def mean_by(group: Array, values: Array, weight: Any = None, n_groups: int = 0) -> Array:
    """Each group's mean, leaving out NaN. It is NaN where nothing is known.

    >>> mean_by(np.array([0, 0, 0, 1]), np.array([1, 2, np.nan, np.nan])).tolist()
    [1.5, nan]
    """
    missing = np.isnan(values)
    if missing.any():
        weight = np.where(missing, 0.0, 1.0 if weight is None else weight)
        values = np.where(missing, 0, values)
    total = np.bincount(group, values if weight is None else weight * values, n_groups)
    return ratio(total, np.bincount(group, weight, n_groups))


def positions_of(group: Array, n_groups: int) -> list[Array]:
    """For each group in turn, the positions of its entries."""
    narrow = group.astype(np.min_scalar_type(n_groups))  # NumPy sorts small integers by radix
    order = np.argsort(narrow, kind="stable")
    starts = np.searchsorted(narrow, np.arange(1, n_groups, dtype=narrow.dtype), sorter=order)
    return np.split(order, starts)


def first_positions(group: Array) -> Array:
    """For each group in turn, the position of its first entry."""
    position = np.empty(group.max(initial=-1) + 1, int)
    position[group[::-1]] = np.arange(len(group))[::-1]
    return position


def first_per(key: Array, *order: Array) -> Array:
    """For each key that occurs, the position of its entry that sorts first by `order`."""
    entries = np.lexsort((*order[::-1], key))
    return entries[np.diff(key[entries], prepend=-1) != 0]
