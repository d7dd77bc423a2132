"""Several estimates from the same clusters: an interval for each, and for every difference."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from judgelab.metrics.arrays import ROUNDING, Array, ratio
from judgelab.metrics.groups import renumbered
from judgelab.metrics.intervals import Estimate, Z, share
from judgelab.metrics.sample import Design, Sample, design_effect

# A table of influence by cluster and estimate is held sparse above this size.
MOST_CELLS = 5_000_000
# Wrong answers per estimate that a difference allows for. In simulations with 20 labels, Agresti
# and Min's (2005) half covers under 93% where a judge errs one way, and a whole one up to 99%.
FLOOR = 0.75


@dataclass(frozen=True)
class Joint:
    """Estimates from 0 to 1, and their covariance over clusters.

    A small sample with no error in it does not show that there are none, so the intervals also
    allow for errors that were not seen.
    """

    value: Array
    covariance: Array
    unseen: Array  # the covariance that one wrong answer for each estimate would bring
    df: Array

    def each(self) -> Estimate:
        """Each estimate as a share of so many yes/no answers as would be equally precise (Korn and
        Graubard 1998). For a plain share of n items, that is n."""
        variance, unseen = np.diag(self.covariance), np.diag(self.unseen)
        n = ratio(self.value * (1 - self.value) + 2 * np.sqrt(unseen), variance + 2 * unseen)
        n *= (Z / scipy.special.stdtrit(self.df, 0.975)) ** 2
        counted = share(self.value * n, n)
        low, high = np.where(self._is_fixed, self.value, [counted.low, counted.high])
        return Estimate(self.value, low, high, Design(df=self.df))

    def one(self, which: int) -> Estimate:
        each = self.each()
        return Estimate(each.value[which], each.low[which], each.high[which])

    def differences(self, a: Any, b: Any) -> Estimate:
        """Estimate a minus estimate b, for numbers or arrays of them.

        The interval is Student's. Unseen errors set a floor under its variance, which fades as
        errors are seen.
        """
        variance, unseen = (x[a, a] + x[b, b] - 2 * x[a, b] for x in (self.covariance, self.unseen))
        value, df = self.value[a] - self.value[b], np.minimum(self.df[a], self.df[b])
        margin = scipy.special.stdtrit(df, 0.975) * np.sqrt(np.hypot(variance, FLOOR * unseen))
        low, high = np.maximum(value - margin, -1), np.minimum(value + margin, 1)
        if self._is_fixed.any():  # against a constant, the other estimate's own interval is better
            each = self.each()
            low = np.where(self._is_fixed[b], each.low[a] - self.value[b], low)
            high = np.where(self._is_fixed[b], each.high[a] - self.value[b], high)
        return Estimate(value, low, high, Design(df=df))

    @property
    def _is_fixed(self) -> Array:
        """As a baseline's chance against itself is."""
        return np.asarray(np.diag(self.unseen) < ROUNDING**2)


def group_means(
    truth: Array,
    group: Array,
    cluster: Array,
    n_groups: int,
    *,
    weight: Array | None = None,
    prediction: Array | None = None,
) -> Joint:
    """Each group's mean prediction plus its mean error, where the `truth` is not NaN.

    This is prediction-powered inference (Angelopoulos and others 2023): right on average however
    bad the predictions, if none has seen its own item's truth. Without them it is a plain mean.
    The arrays have an entry per item, and `weight` is one over its chance of being labelled.

    >>> truth, prediction = np.array([1, 1, np.nan, np.nan]), np.array([0.75, 0.75, 0.25, 0.25])
    >>> group_means(truth, np.zeros(4, int), np.arange(4), 1, prediction=prediction).value
    array([0.75])
    """
    missing = np.isnan(truth)
    known = np.flatnonzero(~missing) if missing.any() else slice(None)  # a slice copies nothing
    known_group, error = group[known], truth[known]
    part = np.ones(len(error)) if weight is None else weight[known]
    part = part / np.bincount(known_group, part)[known_group]

    def mean(values: Any) -> Array:
        return np.bincount(known_group, part * values, n_groups)

    value, influence = np.zeros(n_groups), np.zeros(len(truth))
    if prediction is not None:
        size = np.bincount(group, minlength=n_groups)
        value = ratio(np.bincount(group, prediction, n_groups), size)
        influence, error = (prediction - value[group]) / size[group], error - prediction[known]
    mean_error = mean(error)
    of_errors = part * (error - mean_error[known_group])
    influence[known] += of_errors

    # Items of one cluster matter to the design only if they are in the same group too.
    cell = renumbered(cluster, group)
    design = design_of(of_errors, part, Sample.in_clusters(cell[known]), known_group, n_groups)
    # As in `design_effect`, a cluster that is much of its group's sample counts for more.
    rest_of_sample = 1 - np.bincount(cell[known], part, cell.max(initial=0) + 1)
    influence = ratio(influence, np.sqrt(np.maximum(rest_of_sample, 0))[cell], 0)

    one_error = mean(part) * np.fmax(design.effect, 1) * error_size(truth[known])
    return Joint(
        np.where(mean(1) > 0, np.clip(value + mean_error, 0, 1), np.nan),
        cross_products(influence, cluster, group, n_groups),
        np.diag(one_error**2),
        design.df,
    )


def design_of(influence: Array, size: Array, sample: Sample, group: Array, n_groups: int) -> Design:
    """`design_effect` for every group, with degrees of freedom for independent items too."""
    effect, df = np.ones(n_groups), np.full(n_groups, np.inf)
    found, seen = design_effect(influence, size, sample, group), group.max(initial=-1) + 1
    effect[:seen], df[:seen] = found.effect, found.df
    total, squares = (np.bincount(group, values, n_groups) for values in (size, size**2))
    item_df = np.maximum(ratio(total**2, squares) - 1, 1)
    return Design(effect, np.minimum(df, item_df))


def error_size(truth: Array) -> float:
    """How far off a wrong answer is: 1 for yes or no. For scores it is two SDs if they are normal,
    and more as their tails grow heavier."""
    if ((truth == 0) | (truth == 1)).all():
        return 1.0
    # One made-up score half the scale away keeps it above zero.
    squares = np.append((truth - truth.mean()) ** 2, 0.25)
    return float(min(2 * np.sqrt(squares @ squares / (3 * squares.sum())), 1))


def cross_products(influence: Array, cluster: Array, group: Array, n_groups: int) -> Array:
    """TᵀT, where T sums the influence with a row per cluster and a column per group."""
    shape = cluster.max(initial=0) + 1, n_groups
    if shape[0] * shape[1] > MOST_CELLS:
        sparse = scipy.sparse.csr_array((influence, (cluster, group)), shape)
        return np.asarray((sparse.T @ sparse).toarray())
    sums = np.bincount(cluster * n_groups + group, influence, shape[0] * shape[1]).reshape(shape)
    return sums.T @ sums
