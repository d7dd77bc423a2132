"""The array type, and division that knows an empty sample."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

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


def tails(values: Array, weight: Array) -> Array:
    """Two typical extremes of the values: 1.15 SD from their mean, and further along a skew."""
    total = weight.sum()
    mean = weight @ values / total
    centred = values - mean
    squares = weight * centred
    squares *= centred
    variance = squares.sum() / total
    skew = ratio(squares @ centred / total, 2 * variance, 0)
    return mean + 1.15 * (skew + np.array([-1, 1]) * np.sqrt(variance + skew**2))


def mean_of_known(values: Array) -> Any:
    """The mean over the first axis, leaving out NaN. It is NaN where nothing is known."""
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))
