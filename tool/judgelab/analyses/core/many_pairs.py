"""`judgestats.pearson` and `judgestats.halo`, for every two of many axes at once.

Each sum over items is then a matrix product. The clusters are dealt into at most a few hundred
blocks, and the jackknife leaves out a block at a time (Kott 2001). Scores have a row per axis, and
the estimates come in the order of `np.triu_indices`.
"""

from collections.abc import Callable
from itertools import pairwise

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
    order = np.argsort(block, kind="stable")
    known, x = _standardised(scores.take(order, axis=1), np.zeros(len(order), int))
    sums, xx = _summing(block[order], len(scores)), x * x
    factors = (known, known), (x, known), (known, x), (xx, known), (known, xx), (x, x)
    terms = [sums(a, b) for a, b in factors]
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
    calls = np.argsort(block[item], kind="stable")
    item, block = item[calls], block[item[calls]]
    known, x = _standardised(scores.take(calls, axis=1), judge[calls])
    starts = np.flatnonzero(np.diff(item, prepend=-1))
    n = np.diff(starts, append=len(item))

    over_calls, over_items = (_summing(x, len(scores)) for x in (block, block[starts]))
    items, per_call, per_pair = (
        Sets(np.arange(len(n)).repeat(n)),
        (1 / n).repeat(n),
        1 / (n * (n - 1)),
    )

    def within_and_across(values: Array) -> tuple[Array, Array]:
        """Products of one judge's two values, and of two judges'; each item's count as one."""
        totals = np.array([items.total(row) for row in values])
        with_itself = over_calls(values * items.spread(per_pair), values)
        across = over_items(totals * per_pair, totals) - with_itself
        return over_calls(values * per_call, values), across

    xx = x * x * per_call
    squares = over_calls(xx, known), over_calls(known, xx)
    (within, across), (n_within, n_across) = within_and_across(x), within_and_across(known)
    across *= sample.per_row(ratio(sample.total(n_within), sample.total(n_across)))
    paired = np.array([items.total(row) > 1 for row in known], float)

    def correlation(products: Array, limit: float) -> Estimate:
        return jackknife(
            lambda _, xy, xx, yy: xy / np.sqrt(xx * yy),
            [n_within, products, *squares],
            [[1, sign, 1, 1] for sign in (1, -1)],
            sample,
            (-limit, limit),
        )

    found = correlation(within, 1), correlation(across, 1), correlation(within - across, 2)
    return sample.total(over_items(paired, paired)).astype(int), *found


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


def _standardised(scores: Array, judge: Array) -> tuple[Array, Array]:
    """Whether each score is known, and how many SD it lies from its judge's mean on that axis.

    If all are known, one row says so for every axis.
    """
    missing, judges = np.isnan(scores), Sets(judge.astype(int))
    for row in scores:
        row -= judges.spread(judges.mean(row))
        variance = judges.mean(row * row)
        row *= judges.spread(ratio(variance > ROUNDING**2, np.sqrt(variance), 0))
    scores[missing] = 0
    return 1.0 - (missing if missing.any() else missing[:1]), scores


def _summing(block: Array, n_axes: int) -> Callable[[Array, Array], Array]:
    """Gives, per pair and block, Σ the first axis's a × the second axis's b."""
    edges, upper = block.searchsorted(np.arange(block[-1] + 2)), np.triu_indices(n_axes, 1)

    def sums(a: Array, b: Array) -> Array:
        products = np.array([a[:, start:end] @ b[:, start:end].T for start, end in pairwise(edges)])
        return np.broadcast_to(products, (len(products), n_axes, n_axes))[:, *upper].T.ravel()

    return sums
