"""Ranks, and how far each could be from the truth."""

import numpy as np

from judgestats.arrays import ROUNDING, Array


def ranks(a: Array, b: Array, lead: Array, certain: Array, n_systems: int) -> Array:
    """Three rows: each system's rank from 1, and the ends of its interval. For every pair, `lead`
    is that of a over b, or NaN if they are not compared.

    A system is below those that are `certain` to lead it, and above those that it is certain to
    lead. If the tests hold together at 95%, so do all the intervals (Al Mohamad and others 2022).

    >>> a, b = np.triu_indices(3, 1)
    >>> ranks(a, b, np.array([0.1, 0.5, 0.4]), np.array([False, True, True]), 3).tolist()
    [[1, 2, 3], [1, 1, 3], [2, 2, 3]]
    """

    def count(systems: Array) -> Array:
        return np.bincount(systems, minlength=n_systems)

    ahead, behind = np.where(lead > 0, a, b), np.where(lead > 0, b, a)
    compared, apart = ~np.isnan(lead), np.abs(lead) > ROUNDING
    last = 1 + count(a[compared]) + count(b[compared])
    best, worst = 1 + count(behind[apart & certain]), last - count(ahead[apart & certain])
    return np.array([1 + count(behind[apart]), best, worst])
