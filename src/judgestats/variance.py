"""Where the variance of a single answer comes from, and what a design leaves of it in a mean.

This is generalizability theory (Brennan 2001). An answer is the sum of an effect of its item, one
of its judge, one of that judge on that item, one of the order in which it was shown, and the noise
of its run. Each part is found by setting a mean square equal to its expectation, which is the
analysis of variance for a full table and carries over to one with gaps (Henderson 1953).
"""

from typing import Any, NamedTuple

import numpy as np
import scipy

from judgestats.arrays import Array, ratio


class VarianceParts(NamedTuple):
    """Each has an entry per group. A part that the data cannot separate is NaN."""

    item: Array
    judge: Array
    interaction: Array  # of item and judge
    order: Array
    run: Array

    def per_item(self, judges: Any, both_orders: Any, runs: Any) -> Array:
        """The variance of an item's mean answer, apart from that of the choice of judges.

        Asking both orders removes the order's part. Otherwise each call has a random order.

        >>> print(VarianceParts(4, 9, 2, 1, 3).per_item(judges=2, both_orders=False, runs=3))
        6.0
        """
        item, _, interaction, order, run = map(np.nan_to_num, self)
        return (
            item
            + (interaction + np.where(both_orders, run / 2 / runs, order + run / runs)) / judges
        )


def variance_parts(
    values: Array, rating: Array, order: Array, item: Array, judge: Array, group: Array
) -> VarianceParts:
    """From a value per call, none missing. Every other array holds numbers from 0, without gaps.

    A `rating` is one judge's calls on one item, and `order` tells a rating's orders apart. An item
    belongs to one group. Here two judges differ by 2, and by chance, on three items:

    >>> item, judge = np.divmod(np.arange(6), 2)
    >>> values, zero = np.array([1.0, 4, 5, 6, 7, 9]), np.zeros(6, int)
    >>> parts = variance_parts(values, np.arange(6), zero, item, judge, zero)
    >>> print(np.round(parts, 2).ravel())
    [7.5  1.83 0.5   nan  nan]
    """
    n_groups = int(group.max()) + 1
    by_order = by_run = np.full(n_groups, np.nan)
    noise: Any = 0.0
    if rating.max() + 1 < len(values):
        one_call = np.empty(rating.max() + 1, int)
        one_call[rating] = np.arange(len(values))
        item, judge, group = item[one_call], judge[one_call], group[one_call]
        values, by_order, by_run, noise = _within_ratings(values, rating, order, group)
    of_item, of_judge, rest = crossed_parts(values, item, judge, group)
    alone = np.isnan(rest)  # without a second judge, its own taste passes for the item's
    of_item, interaction = of_item - np.where(alone, noise, 0), rest - noise
    return VarianceParts(*np.maximum([of_item, of_judge, interaction, by_order, by_run], 0))


def crossed_parts(values: Array, item: Array, judge: Array, group: Array) -> tuple[Array, ...]:
    """The variances of the items, the judges and the rest, from one value per item and judge.

    If no item has two judges, all but the judges' part is put down to the items.
    """
    n_groups, n_judges = int(group.max()) + 1, int(judge.max()) + 1
    n = np.bincount(group)
    values = values - ratio(np.bincount(group, values), n, 0)[group]
    total = np.bincount(group, values * values)

    def mean_squares(unit: Array) -> tuple[Array, Array]:
        """The mean square within such units, and the chance that two answers share one."""
        size, sums, of_unit = (
            np.bincount(unit),
            np.bincount(unit, values),
            np.zeros(unit.max() + 1, int),
        )
        of_unit[unit] = group
        between, count, pairs = (
            np.bincount(of_unit, x, n_groups)
            for x in (ratio(sums**2, size, 0), size > 0, size * (size - 1.0))
        )
        return ratio(total - between, n - count), ratio(pairs, n * (n - 1.0))

    within_items, same_item = mean_squares(item)  # judge + rest
    within_judges, same_judge = mean_squares(group.astype(int) * n_judges + judge)  # item + rest
    overall = ratio(total, n - 1)  # (1 − same_item) × item + (1 − same_judge) × judge + rest
    explained = (1 - same_item) * within_judges + (1 - same_judge) * within_items
    rest = ratio(explained - overall, 1 - same_item - same_judge)
    judges_alone = ratio(overall - within_judges, 1 - same_judge)
    return (
        within_judges - np.nan_to_num(rest),
        np.where(np.isnan(rest), judges_alone, within_items - rest),
        rest,
    )


def variance_range(terms: list[Array], dfs: list[Any]) -> tuple[Array, Array]:
    """A 95% interval for a sum of estimated variances (Graybill and Wang 1980).

    >>> print(np.round(variance_range([np.array(1.0)], [10]), 3))
    [0.488 3.08 ]
    """
    total = np.sum(terms, axis=0)
    down, up = (
        np.sqrt(
            sum(
                (x * (df / scipy.special.chdtri(df, p) - 1)) ** 2
                for x, df in zip(terms, dfs, strict=True)
            )
        )
        for p in (0.025, 0.975)
    )
    return total - down, total + up


def _within_ratings(values: Array, rating: Array, order: Array, group: Array) -> tuple[Array, ...]:
    """Each rating's mean with its orders weighed alike; and per group the variance of orders, that
    of runs, and what both leave in such a mean. `group` has an entry per rating."""
    cells, cell = np.unique(rating * (int(order.max()) + 1) + order, return_inverse=True)
    of_cell = cells // (int(order.max()) + 1)
    runs = np.bincount(cell)
    cell_mean = np.bincount(cell, values) / runs
    squares = np.bincount(group[rating], (values - cell_mean[cell]) ** 2)
    by_run = ratio(squares, np.bincount(group[of_cell], runs - 1))

    orders = np.bincount(of_cell)
    mean = np.bincount(of_cell, cell_mean) / orders
    of_runs = np.nan_to_num(by_run)[group] * np.bincount(of_cell, 1 / runs) / orders**2
    # The orders are all that there are, not a sample, so their squares are divided by their number.
    spread = np.bincount(of_cell, (cell_mean - mean[of_cell]) ** 2) / orders - of_runs * (
        orders - 1
    )
    by_order = ratio(np.bincount(group, spread), np.bincount(group, orders > 1))
    noise = of_runs + np.nan_to_num(by_order).clip(0)[group] * (orders == 1)
    return mean, by_order, by_run, ratio(np.bincount(group, noise), np.bincount(group))
