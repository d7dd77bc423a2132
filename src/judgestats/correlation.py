"""Whether two scores move together."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from judgestats.arrays import ROUNDING, Array, numbered, ratio
from judgestats.estimate import Estimate
from judgestats.items import flattened, only_paired
from judgestats.jackknife import Statistic, jackknife, typical
from judgestats.means import known, tails
from judgestats.sample import Sample, sample_for
from judgestats.sets import mean_by


def pearson(
    x: ArrayLike, y: ArrayLike, sample: Sample | None = None, weight: ArrayLike = 1
) -> Estimate:
    """r = cov(x, y) / √(var x × var y), over the items where both are known (Pearson 1895).

    >>> print(round(pearson([1, 2, 3, 4], [1, 3, 2, 4]).value, 3))
    0.8
    """
    x, weight = known(np.asarray(x, float), weight)
    y, weight = known(np.asarray(y, float), weight)
    sample = sample_for(x, sample)
    x, y = (values - sample.per_row(sample.mean(values, weight)) for values in (x, y))
    variances = [sample.mean(values * values, weight) for values in (x, y)]
    defined = (np.minimum(*variances) > ROUNDING**2) & (sample.total(weight > 0) > 2)
    return of_moments(r_of_sums, x, y, x * x, x, weight, sample, defined)


def r_of_sums(n: Any, x: Any, y: Any, xx: Any, yy: Any, xy: Any) -> Any:
    return (n * xy - x * y) / np.sqrt((n * xx - x**2) * (n * yy - y**2))


def halo(
    a: Array, b: Array, item: ArrayLike, judge: ArrayLike, sample: Sample | None = None
) -> tuple[Estimate, Estimate, Estimate]:
    """Two axes' correlation within a judge, across two judges, and the excess of the first.

    `a` and `b` are one call's scores on the two axes. What the items really share shows in both
    correlations; a score that colours the same judge's next one shows only within. It is the
    method factor of Campbell and Fiske (1959). Here two unrelated judges each repeat themselves:

    >>> scores, item, judge = np.array([0, 0, 0, 1, 1, 0, 1, 1]), np.arange(8) // 2, [0, 1] * 4
    >>> [float(found.value) for found in halo(scores, scores, item, judge)]
    [1.0, 0.0, 1.0]
    """
    both = ~np.isnan(a + b)
    calls, item, sample = flattened(np.where(both, np.arange(len(a)), np.nan), item, sample)
    item, calls = only_paired(item, calls.astype(int))
    judge = numbered(sample.group[item], np.asarray(judge)[calls])
    x, y = (_standardised(scores[calls], judge, sample.count[item]) for scores in (a, b))

    def total(values: Array | None = None) -> Array:
        return np.bincount(item, values, len(sample))

    n, products = total(), total(x * y)
    within = ratio(products, n, 0)
    across = ratio(total(x) * total(y) - products, n * (n - 1), 0)
    squares = ratio(total(x * x), n, 0), ratio(total(y * y), n, 0)

    def correlation(products: Array, limit: float) -> Estimate:
        return jackknife(
            lambda _, xy, xx, yy: xy / np.sqrt(xx * yy),
            [n > 1, products, *squares],
            [[1, sign, 1, 1] for sign in (1, -1)],
            sample,
            (-limit, limit),
        )

    return correlation(within, 1), correlation(across, 1), correlation(within - across, 2)


def of_moments(
    statistic: Statistic,
    x: Array,
    y: Array,
    x_squared: Array,
    like_x: Array,
    weight: Array,
    sample: Sample,
    defined: Array,
) -> Estimate:
    """A statistic of n, Σx, Σy, Σx², Σy² and Σxy.

    The pseudo-items lie at the tails of `like_x` and of y: in one the two go together, and in the
    other they are opposed. Each is half at one tail and half at the other.
    """
    size, a, b = typical(weight, sample), tails(like_x, weight, sample), tails(y, weight, sample)
    pseudo = [
        [size, *(size * term.mean(axis=0) for term in (a, b, a * a, b * b, a * paired))]
        for paired in (b, b[::-1])
    ]
    terms = [weight, *(weight * term for term in (x, y, x_squared, y * y, x * y))]
    return jackknife(statistic, terms, pseudo, sample, defined=defined)


def _standardised(scores: Array, judge: Array, count: Array) -> Array:
    """In standard deviations from their judge's own mean; 0 for a judge that does not vary."""
    centred = scores - mean_by(judge, scores, count)[judge]
    variance = mean_by(judge, centred**2, count)
    return centred * ratio(variance > ROUNDING**2, np.sqrt(variance), 0)[judge]
