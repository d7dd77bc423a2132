"""`judgestats.pearson` and `judgestats.halo`, for every two of many axes at once.

Each sum over items is then a matrix product. The clusters are dealt into at most a few hundred
blocks, and the jackknife leaves out a block at a time (Kott 2001). Scores have a row per axis, and
the estimates come in the order of `np.triu_indices`.
"""

from collections.abc import Callable

import numpy as np

from judgestats.arrays import ROUNDING, Array, numbered, ratio
from judgestats.correlation import r_of_sums
from judgestats.estimate import Estimate
from judgestats.jackknife import jackknife
from judgestats.sample import FEWEST_CLUSTERS, Sample
from judgestats.sets import Sets

# Fewer blocks for more pairs keep the work in bounds; Student's t allows for their number.
FEWEST_BLOCKS, MOST_BLOCKS, MOST_SUMS = 40, 400, 500_000


def pearson_of_pairs(scores: Array, cluster: Array) -> tuple[Array, Estimate]:
    """From axes × items: per pair, the items with both scores, and r over them.

    >>> print(pearson_of_pairs(np.array([[1.0, 2, 3, 4], [1, 3, 2, 4]]), np.arange(4))[1].value)
    [0.8]
    """
    block, sample = _blocks(cluster, len(scores))
    standardised = _standardising(scores, np.zeros(len(block), int))

    def sums(items: Array) -> list[Array]:
        known, x = standardised(items)
        of_x, squares = x @ known.T, (x * x) @ known.T
        return [known @ known.T, of_x, of_x.T, squares, squares.T, x @ x.T]

    terms = _by_pair_and_block(sums, block, len(scores))
    n, of_a, of_b, squares_a, squares_b, _ = map(sample.total, terms)
    varies = np.minimum(n * squares_a - of_a**2, n * squares_b - of_b**2) > 1e-9 * n**2
    pseudo = [[1, 0, 0, 1, 1, sign] for sign in (1, -1)]
    return n.astype(int), jackknife(r_of_sums, terms, pseudo, sample, defined=varies & (n > 2))


def halo_of_pairs(
    scores: Array, item: Array, judge: Array, cluster: Array
) -> tuple[Array, Estimate, Estimate, Estimate]:
    """From axes × calls, and each item's cluster: per pair, its items and the three of `halo`.

    The calls are sorted by item, and every item has at least two. It gives the values of `halo` if
    no score is missing. Otherwise a judge's scores on an axis are standardised over all its calls,
    and not over those with both scores.
    """
    block, sample = _blocks(cluster, len(scores))
    standardised = _standardising(scores, judge)

    def sums(calls: Array) -> list[Array]:
        known, x = standardised(calls)
        starts = np.flatnonzero(np.diff(item[calls], prepend=-1))
        n = np.diff(starts, append=len(calls))
        per_call, per_pair = (1 / n).repeat(n), 1 / (n * (n - 1))

        def within_and_across(values: Array) -> list[Array]:
            """Products of one judge's two values, and of two judges'; each item's count as one."""
            totals = np.add.reduceat(values, starts, axis=1)
            with_itself = (values * per_pair.repeat(n)) @ values.T
            return [(values * per_call) @ values.T, (totals * per_pair) @ totals.T - with_itself]

        squares = (x * x * per_call) @ known.T
        paired = 1.0 * (np.add.reduceat(known, starts, axis=1) > 1)
        counts = [*within_and_across(known), paired @ paired.T]
        return [*within_and_across(x), *counts, squares, squares.T]

    terms = _by_pair_and_block(sums, block[item], len(scores))
    within, across, n_within, n_across, n_paired, *squares = terms
    across *= sample.per_row(ratio(sample.total(n_within), sample.total(n_across)))

    def correlation(products: Array, limit: float) -> Estimate:
        return jackknife(
            lambda _, xy, xx, yy: xy / np.sqrt(xx * yy),
            [n_within, products, *squares],
            [[1, sign, 1, 1] for sign in (1, -1)],
            sample,
            (-limit, limit),
        )

    found = correlation(within, 1), correlation(across, 1), correlation(within - across, 2)
    return sample.total(n_paired).astype(int), *found


def _blocks(cluster: Array, n_axes: int) -> tuple[Array, Sample]:
    """Each item's block, and the sample with a row per pair and block."""
    n_pairs, cluster = n_axes * (n_axes - 1) // 2, numbered(cluster)
    block = cluster % np.clip(MOST_SUMS // n_pairs, FEWEST_BLOCKS, MOST_BLOCKS)
    of_block = np.arange(block.max() + 1)
    if cluster.max() + 1 < min(FEWEST_CLUSTERS, len(cluster)):  # the jackknife must see them shared
        halves = numbered(cluster, np.arange(len(cluster)) % 2)
        block, of_block = halves, np.bincount(halves, cluster) // np.bincount(halves)
    pair = np.arange(n_pairs).repeat(len(of_block))
    return block.astype(np.int16), Sample(np.tile(of_block.astype(int), n_pairs), pair)


def _standardising(scores: Array, judge: Array) -> Callable[[Array], tuple[Array, Array]]:
    """Gives, for some columns, whether each score is known and how many SD it lies from its judge's
    mean on that axis. If all are known, one row says so for every axis."""
    judges = Sets(judge)
    mean = np.array([judges.mean(row) for row in scores])
    squares = ((row - judges.spread(own)) ** 2 for row, own in zip(scores, mean, strict=True))
    variance = np.array(list(map(judges.mean, squares)))
    scale = ratio(variance > ROUNDING**2, np.sqrt(variance), 0)

    def standardised(columns: Array) -> tuple[Array, Array]:
        x, own = scores.take(columns, axis=1), judge[columns]
        missing = np.isnan(x)
        x = (x - mean.take(own, axis=1)) * scale.take(own, axis=1)
        x[missing] = 0
        return 1.0 - (missing if missing.any() else missing[:1]), x

    return standardised


def _by_pair_and_block(
    sums: Callable[[Array], list[Array]], block: Array, n_axes: int
) -> list[Array]:
    """`sums` gives tables of axes by axes for one block's columns, which fit in the cache."""
    columns = np.split(np.argsort(block, kind="stable"), np.bincount(block).cumsum()[:-1])
    shape, upper = (len(columns), n_axes, n_axes), np.triu_indices(n_axes, 1)
    terms: list[Array] = []
    for number, own in enumerate(columns):
        tables = sums(own)
        terms = terms or [np.empty(shape) for _ in tables]
        for term, table in zip(terms, tables, strict=True):
            term[number] = table
    return [term[:, *upper].T.ravel() for term in terms]
