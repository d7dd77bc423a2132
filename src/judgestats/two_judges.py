"""Agreement beyond chance between two sets of answers: two judges, or a judge and a reference."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from judgestats.arrays import ROUNDING, Array, numbered, ratio
from judgestats.correlation import of_moments
from judgestats.estimate import Estimate
from judgestats.jackknife import jackknife, typical
from judgestats.means import known
from judgestats.sample import Sample, sample_for


def cohen_kappa(counts: ArrayLike) -> Estimate:
    """Cohen's κ from a table that counts items by the first judge's label and the second's.

    >>> cohen_kappa([[47, 55], [114, 745]])
    0.261 (95% interval 0.182 to 0.342)
    """
    table = np.asarray(counts, int)
    first, second = np.divmod(np.repeat(np.arange(table.size), table.ravel()), table.shape[1])
    return paired_kappa(first, second)


def paired_kappa(
    first: ArrayLike,
    second: ArrayLike,
    sample: Sample | None = None,
    weight: ArrayLike = 1,
    strata: ArrayLike | None = None,
) -> Estimate:
    """κ = (p − e) / (1 − e), where e = Σ over labels of the first's share × the second's share.

    Cohen (1960), from each item's two labels. NaN agrees with nothing. `weight` is how much each
    item counts. With a stratum per item, chance is taken within each stratum. Below, p = 3/4 and
    e = 1/2 × 1/4 + 1/2 × 3/4.

    >>> print(paired_kappa([0, 0, 1, 1], [0, 1, 1, 1]).value)
    0.5
    """
    first, second = np.asarray(first), np.asarray(second)
    sample, weight = sample_for(first, sample), np.full(len(first), weight, float)
    chance, n_labels = _chance_by_item(first, second, sample, weight, strata)
    return kappa_of_items(first == second, chance, n_labels, sample, weight)


def chance_agreement(
    first: ArrayLike,
    second: ArrayLike,
    sample: Sample | None = None,
    weight: ArrayLike = 1,
    strata: ArrayLike | None = None,
) -> Any:
    """The e of `paired_kappa`: how often the two would agree if they answered independently.

    >>> print(chance_agreement([0, 0, 1, 1], [0, 1, 1, 1]))
    0.5
    """
    first, second = np.asarray(first), np.asarray(second)
    sample, weight = sample_for(first, sample), np.full(len(first), weight, float)
    chance, _ = _chance_by_item(first, second, sample, weight, strata)
    return sample.result(ratio(sample.total(weight * chance), sample.total(weight)))


def kappa_of_items(
    agreement: Array, chance: Array, n_labels: Any, sample: Sample, weight: Array
) -> Estimate:
    """κ = 1 − Σ (1 − agreement) / Σ (1 − chance), given what each item adds to chance agreement.

    One pseudo-item agrees and one does not. Both are spread evenly over the `n_labels`.
    """
    e, size = sample.mean(chance, weight), typical(weight, sample)
    of_pseudo_item = 2 / np.maximum(n_labels, 2) - e
    return jackknife(
        lambda _, observed, expected: 1 - observed / expected,
        [weight, weight * (1 - agreement), weight * (1 - chance)],
        [[size, size * differ, size * (1 - of_pseudo_item)] for differ in (0, 1)],
        sample,
        defined=(e < 1 - ROUNDING) & (n_labels > 0),
    )


def weighted_kappa(
    given: ArrayLike, truth: ArrayLike, sample: Sample | None = None, weight: ArrayLike = 1
) -> Estimate:
    """1 − mean squared error / what it would be if the answers were shuffled among the items.

    This is κ with quadratic weights (Cohen 1968), and Lin's (1989) concordance coefficient:
    2 cov(x, y) / (var x + var y + (mean x − mean y)²). Unlike r, it falls with a steady offset.
    A missing answer counts as a guess: another item's true value. Below, it is 2.5 / (2.5 + 1).

    >>> print(round(weighted_kappa([2, 3, 4, 5], [1, 2, 3, 4]).value, 3))
    0.714
    """
    truth, weight = known(np.asarray(truth, float), weight)
    sample = sample_for(truth, sample)
    centre = sample.per_row(sample.mean(truth, weight))
    x, y = np.asarray(given, float) - centre, truth - centre
    missing, variance = np.isnan(x), sample.mean(y * y, weight)
    x = np.where(missing, 0, x)
    squares = np.where(missing, sample.per_row(variance), x * x)

    def kappa(n: Any, x: Any, y: Any, xx: Any, yy: Any, xy: Any) -> Any:
        return 2 * (xy - x * y / n) / (xx + yy - 2 * x * y / n)

    return of_moments(kappa, x, y, squares, y, weight, sample, variance > ROUNDING**2)


def _chance_by_item(
    first: Array, second: Array, sample: Sample, weight: Array, strata: ArrayLike | None
) -> tuple[Array, Array]:
    """What each item adds to chance agreement e, and how many labels each group uses.

    An item with the labels a and b adds (a's share on the second side) + (b's share on the first
    side) − e. That averages to e, and shows the jackknife how the item moves it.
    """
    stratum = sample.group if strata is None else numbered(sample.group, strata)
    weight = weight * sample.count
    part = ratio(weight, np.bincount(stratum, weight)[stratum], 0)

    both, is_given = np.concatenate([first, second]), (first == first, second == second)
    label = np.zeros(len(both), int)
    label[both == both] = numbered(both[both == both])
    a, b = numbered(np.tile(stratum, 2), label).reshape(2, -1)
    n_cells = max(a.max(initial=0), b.max(initial=0)) + 1
    a_in_second = np.bincount(b, part * is_given[1], n_cells)[a] * is_given[0]
    b_in_first = np.bincount(a, part * is_given[0], n_cells)[b] * is_given[1]
    e = np.bincount(stratum, part * a_in_second)[stratum]

    is_used = np.zeros((sample.n_groups, label.max(initial=0) + 1), bool)
    for side, given in zip(label.reshape(2, -1), is_given, strict=True):
        is_used[sample.group[given], side[given]] = True
    return a_in_second + b_in_first - e, is_used.sum(axis=1)
