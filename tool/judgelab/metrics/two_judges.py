"""Agreement beyond chance between two sets of answers: two judges, or a judge and a reference."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from judgelab.metrics.arrays import Array, ratio, tails
from judgelab.metrics.intervals import Estimate, jackknife
from judgelab.metrics.ratings import UNMATCHED
from judgelab.metrics.sample import Sample


class Cohen(NamedTuple):
    kappa: Estimate
    chance_agreement: float


def cohen_kappa(counts: ArrayLike) -> Cohen:
    """Cohen's κ from a table that counts items by the first judge's label and the second's.

    >>> print(round(cohen_kappa([[47, 55], [114, 745]]).kappa.value, 3))
    0.261
    """
    table = np.asarray(counts, dtype=float)
    first, second = np.nonzero(table)
    cells = replace(Sample.independent(len(first)), weight=table[first, second])
    return paired_kappa(first, second, cells)


def paired_kappa(
    first: Array, second: Array, sample: Sample, weight: Any = 1.0, strata: Array | None = None
) -> Cohen:
    """(observed − chance) / (1 − chance), with chance from each side's own label shares.

    Cohen (1960). Labels are integers, and UNMATCHED agrees with nothing. `weight` is how much each
    item counts. With a stratum number per item, chance is taken within each stratum.

    >>> two = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1])
    >>> print(paired_kappa(*two, Sample.independent(4)).kappa.value)
    0.5
    """
    if not len(first):
        return Cohen(Estimate(), np.nan)
    weight = np.broadcast_to(weight, first.shape)
    total = weight * sample.weight
    stratum = np.zeros(len(first), int) if strata is None else strata
    shape = stratum.max() + 1, max(first.max(), second.max()) + 2  # UNMATCHED is the last column

    def label_shares(labels: Array) -> Array:
        counts = np.zeros(shape)
        np.add.at(counts, (stratum, labels), total)
        shares = ratio(counts, counts.sum(axis=1, keepdims=True), 0)
        shares[:, UNMATCHED] = 0
        return shares

    of_first, of_second = label_shares(first), label_shares(second)
    in_stratum = (of_first * of_second).sum(axis=1)
    chance = of_second[stratum, first] + of_first[stratum, second] - in_stratum[stratum]
    agree = (first == second) & (first != UNMATCHED)
    labels = int(np.count_nonzero((of_first + of_second).sum(axis=0)))
    return kappa_of_items(agree, chance, labels, sample, weight)


def kappa_of_items(
    agreement: Array, chance: Array, labels: int, sample: Sample, weight: Array
) -> Cohen:
    """κ from each item's agreement, and from what the item adds to chance agreement.

    For the answers a and b that is (share of a on b's side) + (share of b on a's side) − e, which
    averages to the chance agreement e. `labels` is how many occur.
    """
    total = weight * sample.weight
    by_chance = ratio(total @ chance, total.sum())
    if not by_chance < 1 - 1e-12 or not labels:
        return Cohen(Estimate(), by_chance)
    size = total @ weight / total.sum()
    expected = 1 - 2 / max(labels, 2) + by_chance
    kappa = jackknife(
        lambda _, observed, expected: 1 - observed / expected,
        [weight, weight * (1 - agreement), weight * (1 - chance)],
        [[size, size * differ, size * expected] for differ in (0, 1)],
        sample,
    )
    return Cohen(kappa, by_chance)


def weighted_kappa(given: Array, truth: Array, sample: Sample, weight: Any = 1.0) -> Estimate:
    """1 − mean squared error / what it would be if the answers were shuffled among the items.

    This is Cohen's κ with quadratic weights, and Lin's concordance coefficient. Unlike r, it falls
    with a steady offset. A missing answer counts as a guess: another item's true value.

    >>> scores = np.array([1.0, 2, 3, 4])
    >>> print(round(weighted_kappa(scores + 1, scores, Sample.independent(4)).value, 3))
    0.714
    """
    if len(truth) < 2 or np.ptp(truth) == 0:
        return Estimate()
    weight = np.broadcast_to(weight, truth.shape)
    total = weight * sample.weight
    centre = np.average(truth, weights=total)
    missing = np.isnan(given)
    x, y = np.where(missing, 0, given - centre), truth - centre
    squares = np.where(missing, np.average(y * y, weights=total), x * x)

    def kappa(n: Any, x: Any, y: Any, xx: Any, yy: Any, xy: Any) -> Any:
        return 2 * (xy - x * y / n) / (xx + yy - 2 * x * y / n)

    size, b = total @ weight / total.sum(), tails(y, total)
    pseudo = [[size * term for term in (1, a, b, a * a, b * b, a * b)] for a in (b, b[::-1])]
    terms = [weight * term for term in (1, x, y, squares, y * y, x * y)]
    return jackknife(kappa, terms, pseudo, sample)
