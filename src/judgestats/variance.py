"""Where the variance of a single answer comes from (generalizability theory, Brennan 2001).

An answer is the sum of an effect of its item, one of its judge, one of that judge on that item,
one of the order in which it was shown, and the noise of its run. Each part is found by setting a
mean square equal to its expectation, which is the analysis of variance for a full table and
carries over to one with gaps (Henderson 1953).
"""

from typing import Any, NamedTuple

import numpy as np

from judgestats.arrays import Array, numbered, ratio
from judgestats.items import moments
from judgestats.sample import Sample
from judgestats.sets import Sets, mean_by


class VarianceParts(NamedTuple):
    """Each has an entry per group. A part that the data cannot separate is NaN."""

    item: Array
    judge: Array
    interaction: Array  # of item and judge
    order: Array
    run: Array


def variance_parts(
    values: Array, item: Array, judge: Array, order: Array, sample: Sample
) -> VarianceParts:
    """From a value per call, none missing. Calls with the same item, judge and order are runs.

    Here two judges differ by 2, and by chance, on three items:

    >>> values, (item, judge) = np.array([1.0, 4, 5, 6, 7, 9]), np.divmod(np.arange(6), 2)
    >>> parts = variance_parts(values, item, judge, 0 * item, Sample.independent(3))
    >>> print(np.round(parts, 2).ravel())
    [7.33 1.83 0.5   nan  nan]
    """
    rating = numbered(item, judge)
    by_order = by_run = np.full(sample.n_groups, np.nan)
    noise: Any = 0.0
    if rating.max(initial=-1) + 1 < len(values):
        item, judge = _per(rating, item), _per(rating, judge)
        ratings = sample.take(item, sample.group[item], sample.n_groups)
        values, by_order, by_run, noise = _within_ratings(values, rating, order, ratings)
    of_item, of_judge, rest = crossed_parts(values, item, judge, sample)
    alone = np.isnan(rest)  # without a second judge, its own taste passes for the item's
    parts = [of_item - np.where(alone, noise, 0), of_judge, rest - noise, by_order, by_run]
    return VarianceParts(*np.maximum(parts, 0))


def crossed_parts(values: Array, item: Array, judge: Array, sample: Sample) -> tuple[Array, ...]:
    """The variances of the items, the judges and the rest, from one value per item and judge.

    If no item has two judges, all but the judges' part is put down to the items.
    """
    per_item, item_mean, item_variance = moments(values, item, len(sample))
    n, centre = sample.total(per_item), sample.per_row(sample.mean(item_mean, per_item))
    squares = sample.total(per_item * (item_variance + (item_mean - centre) ** 2))

    def mean_square(size: Array, mean: Array, sets: Sample) -> tuple[Array, Array]:
        """The mean square within these sets of answers, and the chance that two share a set."""
        within = ratio(squares - sets.total(size * mean**2), n - sets.total(size > 0))
        return within, ratio(sets.total(size * (size - 1.0)), n * (n - 1))

    judge, count = sample.within_groups(judge, item), sample.count.take(item)
    judges = Sample.independent(judge.max(initial=-1) + 1, _per(judge, sample.group[item]), len(n))
    offset = mean_by(judge, values - np.broadcast_to(centre, len(sample))[item], count)
    within_items, same_item = mean_square(per_item, item_mean - centre, sample)  # judge + rest
    per_judge = Sets(judge).total(count)
    within_judges, same_judge = mean_square(per_judge, offset, judges)  # item + rest
    overall = ratio(squares, n - 1)  # (1 − same_item) × item + (1 − same_judge) × judge + rest

    explained = (1 - same_item) * within_judges + (1 - same_judge) * within_items
    rest = ratio(explained - overall, (1 - same_item - same_judge).round(12))
    judges_alone = ratio(overall - within_judges, 1 - same_judge)
    of_judge = np.where(np.isnan(rest), judges_alone, within_items - rest)
    return within_judges - np.nan_to_num(rest), of_judge, rest


def _within_ratings(
    values: Array, rating: Array, order: Array, ratings: Sample
) -> tuple[Array, ...]:
    """Each rating's mean, with its orders weighed alike. And per group: the variance of orders,
    that of runs, and what both leave in such a mean."""
    shown = numbered(rating, order)
    runs, of_order, of_runs = moments(values, shown, shown.max() + 1)
    rating = _per(shown, rating)
    squares, df = (ratings.total(np.bincount(rating, x)) for x in (runs * of_runs, runs - 1))
    by_run = ratio(squares, df)

    # The orders are all that there are, not a sample, so their squares are divided by their number.
    orders, mean, spread = moments(of_order, rating, len(ratings))
    noise = ratings.per_row(np.nan_to_num(by_run)) * np.bincount(rating, 1 / runs) / orders**2
    by_order = ratio(ratings.total(spread - noise * (orders - 1)), ratings.total(orders > 1))
    noise += ratings.per_row(np.fmax(by_order, 0)) * (orders == 1)
    return mean, by_order, by_run, ratings.mean(noise, np.ones(len(ratings)))


def _per(key: Array, values: Array) -> Array:
    """For each key from 0, the value that its entries share."""
    shared = np.empty(key.max(initial=-1) + 1, values.dtype)
    shared[key] = values
    return shared
