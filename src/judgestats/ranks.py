"""Ranks, how far each could be from the truth, and what it would take to be sure."""

import numpy as np
import scipy

from judgestats.arrays import ROUNDING, Array, ratio
from judgestats.estimate import Z
from judgestats.sample_size import power

# How many times larger a sample is allowed to grow, in steps.
GROWTH = np.geomspace(1.1, 10, 60)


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


def to_settle(
    p_value: Array, p_holm: Array, labelled: Array, lasting: Array, looks: float = 1
) -> tuple[Array, Array, Array]:
    """Per difference that is not yet detectable: how many times the prompts and the labels must
    grow, and the chance that it then would be. NaN for the rest.

    `labelled` is the share of prompts with a label, and `lasting` the share of the variance that
    would be left if all had one. Labelling the prompts at hand comes first, if it is likelier than
    not to do. The aim is a chance of four in five, within tenfold growth. That chance allows for
    the true difference being smaller than it looks (predictive power), and for the `looks`
    that the next test must pay for.

    >>> p = np.array([0.1, 0.1, 0.01])
    >>> np.round(to_settle(p, p, np.array([0.1, 1, 1]), np.array([0.1, 1, 1])), 1).T.tolist()
    [[1.0, 6.6, 0.8], [4.7, 4.7, 0.8], [nan, nan, nan]]
    """
    found = np.full((3, len(p_value)), np.nan)
    still_open = np.flatnonzero(p_holm >= 0.05)
    p, labelled, lasting = (x[still_open, None] for x in (p_value, labelled, lasting))
    # Holm's factor for this difference, if the others keep their places.
    n_tests = len(still_open) - np.argsort(np.argsort(p, axis=0), axis=0)
    z, bar = -scipy.special.ndtri(p / 2), -scipy.special.ndtri(0.025 / looks / n_tests)

    def first_enough(growth: Array, precision: Array) -> tuple[Array, Array]:
        chance = power(z, precision, (bar / Z) ** 2, np.maximum(precision - 1, ROUNDING))
        step = np.minimum((chance < 0.8).sum(axis=1), len(GROWTH) - 1)
        rows = np.arange(len(step))
        return np.broadcast_to(growth, chance.shape)[rows, step], chance[rows, step]

    growth = np.minimum(GROWTH, 1 / labelled)
    left_to_label = ratio(1 / growth - labelled, 1 - labelled, 1)
    labels, by_labels = first_enough(
        growth, 1 / (lasting + (1 - lasting) * left_to_label + ROUNDING)
    )
    both, by_both = first_enough(GROWTH, GROWTH)
    found[:, still_open] = np.where(
        by_labels >= 0.5, [np.ones(len(both)), labels, by_labels], [both, both, by_both]
    )
    return found[0], found[1], found[2]
