"""Rates, means, and the differences between them."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from judgestats.arrays import ROUNDING, Array, numbered, ratio
from judgestats.estimate import Estimate, Z
from judgestats.jackknife import jackknife, typical
from judgestats.sample import Sample, sample_for
from judgestats.sets import mean_by


def rate(hits: ArrayLike, trials: ArrayLike = 1, sample: Sample | None = None) -> Estimate:
    """Σ hits / Σ trials. Several trials in one row are taken together, so repeats never narrow it.

    Two pseudo-items at each end give the interval of Agresti and Coull (1998).

    >>> rate(np.ones(326))
    1.000 (95% interval 0.986 to 1.000)
    """
    hits, trials = (np.asarray(values, float) for values in np.broadcast_arrays(hits, trials))
    sample = sample_for(hits, sample)
    size = typical(trials, sample) * Z**2 / 4
    ends = [[size, 0 * size], [size, size]] * 2
    found = jackknife(lambda n, hit: hit / n, [trials, hits], ends, sample, (0, 1), fewest_rows=1)
    # The variance of independent hits follows from their rate, so it costs no degrees of freedom.
    return replace(found, df=np.where(found.design_effect == 1, np.inf, found.df)[()])


def share(count: ArrayLike, n: ArrayLike) -> Estimate:
    """Agresti and Coull's interval for independent items that are already counted.

    >>> share(81, 263)
    0.308 (95% interval 0.255 to 0.366)
    """
    padded = np.add(n, Z**2)
    centre = np.add(count, Z**2 / 2) / padded
    return Estimate(ratio(count, n), centre, np.sqrt(centre * (1 - centre) / padded), bounds=(0, 1))


def mean(
    values: ArrayLike,
    sample: Sample | None = None,
    weight: ArrayLike = 1,
    bounds: tuple[Any, Any] = (-np.inf, np.inf),
    ends: Any = None,
) -> Estimate:
    """Σ weight × value / Σ weight, leaving out NaN.

    The two pseudo-items have the values `ends`: by default, the values' own `tails`.

    >>> mean([2, 3, 3, 4, 5, 4, 3, 4], bounds=(1, 5))
    3.500 (95% interval 2.826 to 4.174)
    """
    values, weight = known(np.asarray(values, float), weight)
    sample = sample_for(values, sample)
    size = typical(weight, sample)
    ends = tails(values, weight, sample) if ends is None else ends
    pseudo = [[size, size * end] for end in ends]
    return jackknife(lambda n, total: total / n, [weight, weight * values], pseudo, sample, bounds)


def paired_difference(
    differences: ArrayLike,
    sample: Sample | None = None,
    weight: ArrayLike = 1,
    size: Any = 1,
    span: Any = 1,
) -> Estimate:
    """The mean of each item's difference between two values, whose range is `span`.

    The two pseudo-items differ by `size`, one each way: for yes/no answers that is the interval of
    Bonett and Price (2012).

    >>> lost_and_gained = np.repeat([-1, 1, 0], [21, 2, 117])
    >>> paired_difference(lost_and_gained)
    -0.136 (95% interval -0.200 to -0.068)
    """
    return mean(differences, sample, weight, bounds=(-span, span), ends=(-size, size))


def mean_difference(
    sum_a: Array, n_a: Array, sum_b: Array, n_b: Array, sample: Sample | None = None, span: Any = 1
) -> Estimate:
    """Σ sum_a / Σ n_a − Σ sum_b / Σ n_b, where a row may add to either side or to both.

    Values run from 0 to `span`. For yes/no answers the pseudo-items add one yes and one no to each
    side (Agresti and Caffo 2000).

    >>> is_a, hit = np.repeat([1, 0], 50), np.repeat([1, 0, 1, 0], [30, 20, 20, 30])
    >>> mean_difference(hit * is_a, is_a, hit * (1 - is_a), 1 - is_a)
    0.200 (95% interval -0.005 to 0.390)
    """
    sample = sample_for(n_a, sample)
    one_a, one_b = (ratio(sample.total(n), sample.total(n > 0)) for n in (n_a, n_b))
    return jackknife(
        lambda _, sum_a, n_a, sum_b, n_b: sum_a / n_a - sum_b / n_b,
        [np.add(n_a, n_b, dtype=float), sum_a, n_a, sum_b, n_b],
        [[one_a, a * one_a, one_a, b * one_b, one_b] for a, b in ((0, span), (span, 0))],
        sample,
        (-span, span),
    )


def stratified_difference(
    values: Array,
    inside: Array,
    strata: ArrayLike,
    sample: Sample | None = None,
    weight: ArrayLike = 1,
    size: Any = 1,
) -> Estimate:
    """The mean inside a set of rows minus the mean outside it, comparing only within each stratum.

    It is the slope Σxy / Σx² of a regression on `inside` with an intercept per stratum, which
    weighs the strata as Mantel and Haenszel (1959) do. Values have a range of at most 1, and the
    pseudo-items differ by `size`. Here the two sets differ overall, but within neither stratum:

    >>> values = strata = np.array([0, 0, 0, 1, 1, 1])
    >>> print(stratified_difference(values, np.array([0, 0, 1, 0, 1, 1]), strata).value)
    0.0
    """
    sample = sample_for(values, sample)
    weight, stratum = np.broadcast_to(weight, len(sample)), numbered(sample.group, strata)
    x = inside - mean_by(stratum, inside, weight * sample.count)[stratum]
    y = values - mean_by(stratum, values, weight * sample.count)[stratum]
    squares = weight * x * x
    slope = sample.per_row(ratio(sample.total(weight * x * y), sample.total(squares), 0))

    # A stratum's own mean absorbs part of each residual: the more, the fewer clusters it holds.
    clusters = sample.regrouped(stratum).count_clusters()[stratum]
    residual = weight * x * (y - slope * x) * np.sqrt(ratio(clusters, clusters - 1, 1))
    residual -= squares * sample.per_row(ratio(sample.total(residual), sample.total(squares), 0))
    one = typical(squares, sample)
    return jackknife(
        lambda squares, products: products / squares,
        [squares, slope * squares + residual],
        [[one, sign * size * one] for sign in (1, -1)],
        sample,
        defined=sample.total(squares) > ROUNDING,
    )


def tails(values: Array, weight: Array, sample: Sample) -> Array:
    """Per group, a low and a high value for pseudo-items.

    They lie 1.15 SD from the mean, at the middle of a normal curve's outer quarters, and further
    along a skew. So for yes/no answers they are near no and yes, however rare one of them is.
    """
    total = sample.total(weight)
    centre = ratio(sample.total(weight * values), total, 0)
    centred = values - sample.per_row(centre)
    squares = weight * centred * centred
    variance = ratio(sample.total(squares), total, 0)
    skew = ratio(sample.total(squares * centred), 2 * variance * total, 0)
    spread = np.sqrt(variance + skew**2)
    return centre + 1.15 * np.array([skew - spread, skew + spread])


def known(values: Array, weight: ArrayLike) -> tuple[Array, Array]:
    """The values and their weights, with both set to 0 where a value is NaN."""
    missing = np.isnan(values)
    if not missing.any():
        return values, np.full(len(values), weight, float)
    return np.where(missing, 0.0, values), np.where(missing, 0.0, weight)
