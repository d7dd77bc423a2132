"""Tests that need no interval, and the correction for testing many things at once."""

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from judgestats.arrays import Array, ratio
from judgestats.means import mean
from judgestats.sample import Sample, sample_for


def sign_flip_p(differences: Array, sample: Sample | None = None) -> Any:
    """Whether the items' differences go one way more often than chance allows: Σd / √Σd².

    On differences of ±1 and independent items it is McNemar's (1947) test. Clusters multiply the
    variance by their design effect.

    >>> print(round(sign_flip_p(np.repeat([-1, 1], [59, 101])), 4))
    0.0009
    """
    sample = sample_for(differences, sample)
    around_zero = mean(differences, sample, ends=(-1, 1))
    effect = np.where(np.isnan(around_zero.value), 1, around_zero.design_effect)
    df = np.where(effect == 1, np.inf, around_zero.df)
    t = ratio(sample.total(differences), np.sqrt(effect * sample.total(differences**2)), 0)
    return sample.result(2 * scipy.special.stdtr(df, -np.abs(t)))


def exact_mcnemar_p(gained: ArrayLike, lost: ArrayLike) -> Any:
    """The chance of so uneven a split, if each change were as likely a gain as a loss.

    >>> print(round(exact_mcnemar_p(2, 21), 5))
    7e-05
    """
    gained, lost = np.asarray(gained, int), np.asarray(lost, int)
    return np.minimum(2 * scipy.special.bdtr(np.minimum(gained, lost), gained + lost, 0.5), 1)


def holm(p_values: ArrayLike) -> Array:
    """Holm's (1979) adjustment: the i-th smallest of m is multiplied by m − i + 1. NaN is no test.

    >>> holm([0.04, 0.01, np.nan]).tolist()
    [0.04, 0.02, nan]
    """
    p_values = np.asarray(p_values, float)
    order = np.argsort(p_values)
    remaining = np.isfinite(p_values).sum() - np.arange(len(order))
    return np.minimum(np.maximum.accumulate(p_values[order] * remaining), 1)[np.argsort(order)]


def fisher_exact_p(hits_a: int, n_a: int, hits_b: int, n_b: int) -> float:
    """Fisher's (1935) test: with the totals fixed, the chance of a table no likelier than this.

    >>> print(round(fisher_exact_p(3, 4, 1, 4), 3))
    0.486
    """
    hits = hits_a + hits_b
    in_a = np.arange(max(0, hits - n_b), min(hits, n_a) + 1)
    cells = np.array([in_a, n_a - in_a, hits - in_a, n_b - hits + in_a])
    chance = scipy.special.softmax(-scipy.special.gammaln(cells + 1).sum(axis=0))
    return float(min(chance[chance <= chance[hits_a - in_a[0]] * (1 + 1e-7)].sum(), 1))


def looks_paid(rounds: ArrayLike) -> Any:
    """An estimate's `looks`, after so many rounds of labelling and looking.

    The first look keeps its 5%. The next four share another 5%, and later ones pay more still.
    Looks at growing data overlap, so five of them then name a false winner under 8% of the time.

    >>> looks_paid([0, 1, 2, 5, 11]).tolist()
    [1, 1, 4, 4, 10]
    """
    return np.where(np.greater(rounds, 1), np.maximum(np.subtract(rounds, 1), 4), 1)[()]
