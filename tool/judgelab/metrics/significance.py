"""Two-sided p-values, and their correction for testing many things at once."""

from typing import Any

import numpy as np
import scipy

from judgelab.metrics.arrays import Array, ratio
from judgelab.metrics.intervals import Estimate
from judgelab.metrics.sample import Sample, design_effect


def p_from_interval(estimate: Estimate, null: Any = 0.0) -> Any:
    """The p-value that the interval implies: 0.05 when its end just touches the null value.

    >>> print(round(p_from_interval(Estimate(0.3, 0.0, 0.5)), 3))
    0.05
    """
    df = estimate.design.df
    margin = np.where(estimate.value > null, estimate.low, estimate.high) - estimate.value
    t = scipy.special.stdtrit(df, 0.975) * np.abs(ratio(estimate.value - null, margin))
    return 2 * scipy.special.stdtr(df, -t)


def sign_flip_p(differences: Array, group: Array, sample: Sample | None = None) -> Array:
    """Per group, whether the items' differences go one way more often than chance allows.

    On differences of ±1 and independent items it is McNemar's test.
    """
    sample = sample or Sample.independent(len(group))
    design = design_effect(differences, np.ones(len(group)), sample, group)
    error = np.sqrt(design.effect * np.bincount(group, differences**2))
    t = np.abs(ratio(np.bincount(group, differences), error, 0))
    return 2 * scipy.special.stdtr(design.df, -t)


def exact_mcnemar_p(gained: int, lost: int) -> float:
    """The chance of so uneven a split, if each change were as likely a gain as a loss.

    >>> print(round(exact_mcnemar_p(2, 21), 5))
    7e-05
    """
    if gained == lost:
        return 1.0
    return float(2 * scipy.special.bdtr(min(gained, lost), gained + lost, 0.5))


def holm(p_values: Any) -> Any:
    """Holm's adjustment for testing several things at once. NaN is not a test.

    >>> holm(np.array([0.04, 0.01, np.nan])).tolist()
    [0.04, 0.02, nan]
    """
    p_values = np.asarray(p_values, float)
    order = np.argsort(p_values)
    remaining = np.isfinite(p_values).sum() - np.arange(len(order))
    return np.minimum(np.maximum.accumulate(p_values[order] * remaining), 1)[np.argsort(order)]
