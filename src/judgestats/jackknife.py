"""The one source of every interval: leave out each cluster in turn (Tukey 1958).

Every statistic here is a function f of a few sums over rows. Without cluster c those sums fall by
the cluster's own, which moves f by d[c]. If the cluster is the share h[c] of the sample,

    variance = Σ (1 − h[c]) × d[c]²        interval = f ± Student's t × √variance

For k equal clusters 1 − h is the textbook's (k − 1) / k.

A small sample often lacks the rare items that would move f most, and a unanimous one would get an
interval of no width. So the interval, but never the value, also sees a few made-up pseudo-items,
each a cluster of its own. It is what Agresti and Coull (1998) do for a rate.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from judgestats.arrays import ROUNDING, Array, ratio
from judgestats.estimate import Estimate
from judgestats.sample import Sample

Statistic = Callable[..., Any]
# With this many clusters in every group, leaving one out is so small a step that a slope gives it.
MANY_CLUSTERS = 2_000


def jackknife(
    statistic: Statistic,
    terms: Sequence[Array],
    pseudo_items: Sequence[Sequence[Any]],
    sample: Sample,
    bounds: tuple[Any, Any] = (-1, 1),
    defined: Any = True,
    fewest_rows: int = 2,
) -> Estimate:
    """`statistic` of the sums of the `terms`, with its interval, for each group of the sample.

    Each term has a value per row. The first says how much a row counts, and is 0 if it does not.
    A pseudo-item is a list of its own terms, each a number or one per group. `statistic` uses only
    arithmetic and roots. The estimate is NaN for groups that are not `defined`, or too small.

    >>> scores, ends = np.array([0, 0.5, 1] * 20), [[1, 0], [1, 1]]
    >>> jackknife(lambda n, x: x / n, [np.ones(60), scores], ends, Sample.independent(60))
    0.500 (95% interval 0.395 to 0.605)
    """
    terms = [np.asarray(term, float) for term in terms]
    totals = np.array([sample.total(term) for term in terms])
    sizes = sample.by_cluster(terms[0])
    n_rows, n_clusters = sample.total(terms[0] != 0), sample.total_over_clusters(sizes != 0)

    with np.errstate(divide="ignore", invalid="ignore"):
        # Unequal clusters are worth fewer equal ones (Kish 1965).
        equal_clusters = totals[0] ** 2 / sample.total_over_clusters(sizes**2)
        value = np.minimum(statistic(*totals), bounds[1])  # rounding can give r = 1 + 2e-16
        value[~(np.isfinite(value) & defined & (n_rows >= fewest_rows))] = np.nan
        is_large = (np.isnan(value) | (equal_clusters > MANY_CLUSTERS)).all()

        # Where rows share clusters, a pseudo-item weighs as many as one independent row is worth.
        shares_clusters, design_effect = n_clusters < n_rows, np.ones(sample.n_groups)
        if is_large or shares_clusters.any():
            of_rows = _row_influence(statistic, totals, terms, sample)
            of_clusters = sample.by_cluster(of_rows)
        if shares_clusters.any():
            design_effect = _design_effect(of_rows, of_clusters, terms[0], sizes, sample)
            design_effect[~shares_clusters] = 1
        weight = np.fmax(design_effect, 1)
        pseudo = np.array([[weight * term for term in item] for item in pseudo_items])
        padded = totals + pseudo.sum(axis=0)

        centre = statistic(*padded)
        if not is_large:
            of_clusters = _left_out(statistic, padded, terms, sample)
        of_clusters *= np.sqrt(_finite(1 - sizes / sample.per_cluster(padded[0])))
        unseen = sum(
            (1 - x[0] / padded[0]) * _finite(centre - statistic(*(padded - x))) ** 2 for x in pseudo
        )
        error = np.sqrt(sample.total_over_clusters(of_clusters**2) + unseen)

    # Pseudo-items say nothing on how real clusters differ, so there they add no degrees of freedom.
    df = np.maximum(equal_clusters - 1 + np.where(shares_clusters, 0, len(pseudo)), 1)
    # Where one cluster holds most of the sample, not even one degree of freedom is left.
    fewest = sample.fewest_clusters
    too_few = (n_clusters < fewest) | (equal_clusters < min(2, fewest))
    no_interval = np.isnan(value) | (shares_clusters & too_few)
    df[no_interval] = design_effect[no_interval] = np.nan

    influence = partial(sample.as_matrix, of_clusters)
    return sample.result(Estimate(value, centre, error, df, bounds, design_effect, influence))


def typical(weight: Array, sample: Sample) -> Array:
    """Per group, the weight of the row that a random unit of weight lies in: a pseudo-item's."""
    return sample.mean(weight, weight)


def _left_out(statistic: Statistic, totals: Array, terms: list[Array], sample: Sample) -> Array:
    """Per cluster, the statistic with it minus the statistic without it."""
    without = [
        sample.per_cluster(total) - sample.by_cluster(term)
        for total, term in zip(totals, terms, strict=True)
    ]
    return _finite(sample.per_cluster(statistic(*totals)) - statistic(*without))


def _row_influence(
    statistic: Statistic, totals: Array, terms: list[Array], sample: Sample
) -> Array:
    """Per row, its terms times the statistic's slope in each sum."""
    # A step along the imaginary axis gives a derivative exactly, whatever the size of the sums.
    stepped = totals[:, None, :] + 1e-30j * np.eye(len(terms))[:, :, None]
    slopes = _finite(statistic(*stepped).imag * 1e30)
    influence = sample.per_row(slopes[0]) * terms[0]
    for slope, term in zip(slopes[1:], terms[1:], strict=True):
        influence += sample.per_row(slope) * term
    return influence


def _design_effect(
    of_rows: Array, of_clusters: Array, size: Array, cluster_size: Array, sample: Sample
) -> Array:
    """Kish's design effect: the variance over clusters / the variance over single rows.

    A cluster's square is divided by 1 − its share of the sample, since a large cluster draws the
    estimate towards itself (Bell and McCaffrey 2002).
    """
    whole, row_squares = sample.total(size), sample.total(size**2)
    rest_of_sample = 1 - cluster_size / sample.per_cluster(whole)
    squares = ratio(of_clusters**2, rest_of_sample, 0)
    by_row = sample.total(of_rows**2) / (1 - row_squares / whole**2)
    # If no row moves the estimate, nothing shows how alike a cluster is: assume the worst.
    worst = sample.total_over_clusters(cluster_size**2) / row_squares
    is_shown = (by_row > ROUNDING**2) & (sample.total_over_clusters(cluster_size != 0) > 1)
    return np.where(is_shown, sample.total_over_clusters(squares) / by_row, worst)


def _finite(changes: Array) -> Array:
    """Without its one rare item, a statistic can be undefined: that counts as no change."""
    finite = np.isfinite(changes)
    return changes if finite.all() else np.where(finite, changes, 0)
