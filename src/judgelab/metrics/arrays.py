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


def mean_of_known(values: Array) -> Any:
    """The mean over the first axis, leaving out NaN. It is NaN where nothing is known."""
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))
