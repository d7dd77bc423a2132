"""Whether two things move together: two axes, or a judge's error and a trait of the item."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from judgelab.metrics.arrays import ROUNDING, Array, ratio, tails
from judgelab.metrics.groups import first_positions, mean_by, renumbered
from judgelab.metrics.intervals import Estimate, jackknife
from judgelab.metrics.ratings import Ratings
from judgelab.metrics.sample import Sample


def pearson(x: ArrayLike, y: ArrayLike, sample: Sample | None = None, weight: Any = 1) -> Estimate:
    """Pearson's r over the items where both are known. `weight` is how much each item counts.

    >>> print(round(pearson([1, 2, 3, 4], [1, 3, 2, 4]).value, 3))
    0.8
    """
    x, y = np.asarray(x, float), np.asarray(y, float)
    sample = sample or Sample.independent(len(x))
    known = ~np.isnan(x + y)
    if sample.weight @ known < 3:
        return Estimate()
    counts = np.multiply(known, weight, dtype=float)
    total = counts * sample.weight
    x, y = (_centred(values, known, total) for values in (x, y))

    def terms(counts: Any, x: Array, y: Array) -> list[Any]:
        counted_x, counted_y = counts * x, counts * y
        return [counts, counted_x, counted_y, counted_x * x, counted_y * y, counted_x * y]

    def r(n: Any, x: Any, y: Any, xx: Any, yy: Any, xy: Any) -> Any:
        return (n * xy - x * y) / np.sqrt((n * xx - x**2) * (n * yy - y**2))

    of_items = terms(counts, x, y)
    if min(sample.weight @ squares for squares in of_items[3:5]) < ROUNDING**2 * total.sum():
        return Estimate()
    size, ends_x, ends_y = total @ counts / total.sum(), tails(x, total), tails(y, total)
    pseudo = [terms(size, ends_x, ends) for ends in (ends_y, ends_y[::-1])]
    return jackknife(r, of_items, pseudo, sample)


def halo(a: Ratings, b: Ratings) -> tuple[Estimate, Estimate, Estimate]:
    """Two axes' correlation within a judge, across two judges, and the excess of the first.

    `a` and `b` hold the same judges' scores on the same items. What the items really share shows
    in both correlations; a score that colours the same judge's next one shows only within.
    """
    x, y = a.standardised, b.standardised
    n, products = x.n, x.item_totals(x.value * y.value)
    within = ratio(products, n, 0)
    across = ratio(n * x.mean * n * y.mean - products, n * (n - 1), 0)
    squares = x.mean_square, y.mean_square
    pseudo = [[1, sign, 1, 1] for sign in (1, -1)]

    def correlation(products: Array, limit: float) -> Estimate:
        terms, bounds = [x.paired, products, *squares], (-limit, limit)
        return jackknife(
            lambda _, xy, xx, yy: xy / np.sqrt(xx * yy), terms, pseudo, a.sample, bounds
        )

    return correlation(within, 1), correlation(across, 1), correlation(within - across, 2)


def stratified_difference(
    values: Array, inside: Array, strata: Array, sample: Sample, weight: Array, size: float = 1
) -> Estimate:
    """The mean inside a group minus the mean outside it, comparing only within each stratum.

    It is the slope of a regression on `inside` with an intercept per stratum, which weighs the
    strata as Mantel and Haenszel do. Values have a range of at most 1, and the pseudo-items
    differ by `size`. Here the groups differ overall, but within neither stratum:

    >>> values = strata = np.array([0, 0, 0, 1, 1, 1])
    >>> inside = np.array([0, 0, 1, 0, 1, 1])
    >>> found = stratified_difference(values, inside, strata, Sample.independent(6), np.ones(6))
    >>> print(found.value)
    0.0
    """

    x = inside - mean_by(strata, inside, weight)[strata]
    y = values - mean_by(strata, values, weight)[strata]
    spread = weight * x * x
    if spread.sum() < ROUNDING:
        return Estimate()
    slope = (weight * x) @ y / spread.sum()
    # A stratum's own mean absorbs part of each residual: the more, the fewer clusters it holds.
    one_per_cluster = first_positions(renumbered(sample.cluster, strata))
    clusters = np.bincount(strata[one_per_cluster])[strata]
    scores = weight * x * (y - slope * x) * np.sqrt(ratio(clusters, clusters - 1, 1))
    scores -= spread * scores.sum() / spread.sum()
    typical = spread @ spread / spread.sum()
    return jackknife(
        lambda _, spread, products: products / spread,
        [spread, spread, slope * spread + scores],
        [[typical, typical, sign * size * typical] for sign in (1, -1)],
        sample,
    )


def _centred(values: Array, known: Array, weight: Array) -> Array:
    values = values if known.all() else np.where(known, values, 0)
    return values - weight @ values / weight.sum()
