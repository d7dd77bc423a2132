"""The little that the statistics need beyond NumPy."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]

# Means of equal scores can differ in the last bit, which must not pass for variation.
ROUNDING = 1e-12


def ratio(top: Any, bottom: Any, otherwise: float = np.nan) -> Any:
    """top / bottom, and `otherwise` where the bottom is zero. Numbers or arrays.

    >>> ratio(np.array([1, 1]), np.array([2, 0])).tolist()
    [0.5, nan]
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient, empty = np.divide(np.asarray(top), np.asarray(bottom)), np.equal(bottom, 0)
    return np.where(empty, otherwise, quotient)[()] if empty.any() else quotient


def check_unit_scale(scores: Array) -> None:
    if ((scores < -1e-9) | (scores > 1 + 1e-9)).any():
        raise ValueError("Scores must run from 0 to 1: rescale them first.")


def numbered(key: ArrayLike, *more_keys: ArrayLike) -> Array:
    """A number from 0 for each value, or combination of values, that occurs; in sorted order.

    >>> numbered(["q7", "q3", "q7"]).tolist()
    [1, 0, 1]
    >>> numbered([70, 3, 70], [1, 0, 0]).tolist()
    [2, 0, 1]
    """
    number = as_numbers(key)
    for other in map(_whole_numbers, more_keys):
        number = number * (int(other.max(initial=0)) + 1)
        number += other
    largest = number.max(initial=-1)
    if largest > 8 * len(number):
        return np.unique(number, return_inverse=True)[1]
    occurs = np.zeros(largest + 1, bool)  # quicker than sorting
    occurs[number] = True
    return number if occurs.all() else (occurs.cumsum() - 1).take(number)


def first_rows(group: Array) -> Array:
    """For each group in turn, the position of its first row."""
    position = np.empty(int(group.max(initial=-1)) + 1, int)
    position[group[::-1]] = np.arange(len(group))[::-1]
    return position


def as_numbers(ids: ArrayLike) -> Array:
    """Ids as numbers from 0, in sorted order. Ids that are such numbers stay as they are."""
    return _whole_numbers(ids).astype(np.int64, copy=False)


def _whole_numbers(ids: ArrayLike) -> Array:
    ids = np.asarray(ids)
    if ids.dtype.kind == "u" and ids.max(initial=0) < 2**31:
        return ids.astype(np.int64)
    is_small = ids.dtype.kind in "bi" and (ids.itemsize < 8 or ids.max(initial=0) < 2**31)
    if is_small and ids.min(initial=0) >= 0:
        return ids
    return np.unique(ids, return_inverse=True)[1]
