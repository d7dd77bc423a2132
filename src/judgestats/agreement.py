"""How far a panel agrees: raw, and corrected for chance.

Each coefficient is 1 − observed disagreement / the disagreement expected by chance. Answers are a
table of items by judges, or a flat array beside `item` (see `items.py`). The two pseudo-items are
one unanimous item and one evenly split item.

For labels with the shares π, chance agreement is e = Σ π². The jackknife needs that as a sum over
answers: an answer with the label l adds 2·π[l] − e, which averages to e (Gwet 2008). So chance
and mid-ranks are not worked out anew without each cluster, and the interval holds to first order.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from judgestats.arrays import ROUNDING, Array, numbered, ratio
from judgestats.estimate import Estimate
from judgestats.items import flattened, moments, only_paired, panel_size, split_variance
from judgestats.jackknife import jackknife
from judgestats.means import rate, tails
from judgestats.sample import Sample


def raw_agreement(
    labels: ArrayLike,
    item: ArrayLike | None = None,
    sample: Sample | None = None,
    unmatched: Any = None,
) -> Estimate:
    """The mean share of an item's pairs of judges that give the same label.

    An answer equal to `unmatched` agrees with nothing, not even with another such answer.

    >>> print(round(raw_agreement([[0, 0, 0], [0, 0, 1]]).value, 3))
    0.667
    """
    labels, item, sample = flattened(labels, item, sample)
    n, differing = disagreement(labels, item, len(sample), unmatched)
    return rate((n > 1) - differing, n > 1, sample)


def fleiss_kappa(
    labels: ArrayLike, item: ArrayLike | None = None, sample: Sample | None = None
) -> Estimate:
    """κ = (p − e) / (1 − e), where p is raw agreement and e = Σ π² over the labels' shares π.

    `labels` has a column per judge, not a count per label. This is Fleiss (1971), in Gwet's form
    for missing answers: π is the mean over items of each item's share of the label, and a lone
    answer counts toward π only. Below, p = 5/6 and π = (5/12, 7/12), so e = 74/144.

    >>> table = [[0, 0, 0], [1, 1, np.nan], [0, 0, 1], [1, 1, 1]]
    >>> print(round(fleiss_kappa(table).value, 5))
    0.65714
    """
    return _against_chance(lambda e, n_labels: e, *flattened(labels, item, sample))


def gwet_ac1(
    labels: ArrayLike, item: ArrayLike | None = None, sample: Sample | None = None
) -> Estimate:
    """As κ, but chance is Σ π(1 − π) / (labels − 1), which stays small when one label dominates.

    Gwet (2008). Since Σ π = 1, that is (1 − Σ π²) / (labels − 1).

    >>> print(round(gwet_ac1([[0, 0, 0]] * 9 + [[0, 0, 1]]).value, 5))
    0.92874
    """
    answers = flattened(labels, item, sample)
    return _against_chance(lambda e, n_labels: (1 - e) / (n_labels - 1), *answers)


def nominal_alpha(
    labels: ArrayLike,
    item: ArrayLike | None = None,
    sample: Sample | None = None,
    strata: Array | None = None,
    unmatched: Any = None,
) -> Estimate:
    """α = 1 − Do / De for labels without an order (Krippendorff 2011).

    Over the n answers that have a partner, Do is the mean share of an answer's partners that differ
    from it, and De = (1 − Σ π²) × n / (n − 1). With a stratum per item, De is taken within each
    stratum. An answer equal to `unmatched` agrees with nothing.

    >>> table = [[0, 0, 0], [1, 1, np.nan], [0, 0, 1], [1, 1, 1]]
    >>> print(round(nominal_alpha(table).value, 5))
    0.66667
    """
    labels, item, sample = flattened(labels, item, sample)
    item, labels = only_paired(item, labels)
    n, differing = disagreement(labels, item, len(sample), unmatched)

    # Per answer: the answers in its stratum, its label's share of them, and Σ π² there.
    stratum = (sample.group if strata is None else numbered(sample.group, strata))[item]
    count, matches = sample.count[item], labels != unmatched
    answers = _total_within(stratum, count)
    share = np.where(matches, _total_within(numbered(stratum, labels), count), 1) / answers
    chance = _total_within(stratum, count * share) / answers
    expected = (1 - (2 * share - chance)) * answers / (answers - 1)

    # For the interval only: the pseudo-items.
    size, n_labels = panel_size(n, sample), _count_labels(labels[matches], item[matches], sample)
    usual_chance = ratio(sample.total(np.bincount(item, chance, len(sample))), sample.total(n))
    of_pseudo_item = np.maximum(1 - (ratio(2, n_labels) - usual_chance), 0)
    terms = [n, n * differing, np.bincount(item, expected, len(sample))]
    return jackknife(
        lambda _, observed, expected: 1 - observed / expected,
        terms,
        [[size, size * differ, size * of_pseudo_item] for differ in (0, _split_disagreement(size))],
        sample,
        defined=(n_labels > 0) & (sample.total(terms[2]) > 1e-9),
    )


def interval_alpha(
    scores: ArrayLike, item: ArrayLike | None = None, sample: Sample | None = None
) -> Estimate:
    """α for scores: 1 − variance within items / variance of all scores (Krippendorff 2011).

    Both variances divide by one less than their number of scores. Below, that is 1 − 6.25 / 9.07.

    >>> print(round(interval_alpha([[1, 1], [1, 2], [2, 2], [10, 3]]).value, 6))
    0.311024
    """
    scores, item, sample = flattened(scores, item, sample)
    item, scores = only_paired(item, scores.astype(float, copy=False))
    n, mean, variance = moments(scores, item, len(sample))
    centre = sample.mean(mean, n)  # small sums round less

    def terms(n: Array, mean: Array, variance: Array) -> list[Array]:
        return [n, n * ratio(n * variance, n - 1, 0), n * mean, n * (variance + mean**2)]

    def alpha(n: Any, within: Any, total: Any, squares: Any) -> Any:
        return 1 - (within / n) / ((squares - total**2 / n) / (n - 1))

    size, (low, high) = panel_size(n, sample), score_tails(scores, item, sample) - centre
    unanimous = np.mean([terms(size, end, 0 * end) for end in (low, high)], axis=0)
    split = [size, size * size * split_variance(size) * (high - low) ** 2 / (size - 1)]
    return jackknife(
        alpha,
        terms(n, mean - sample.per_row(centre), variance),
        [list(unanimous), [*split, *unanimous[2:]]],
        sample,
        defined=high - low > ROUNDING * (1 + np.abs(centre)),
    )


def ordinal_alpha(
    scores: ArrayLike, item: ArrayLike | None = None, sample: Sample | None = None
) -> Estimate:
    """α for ordered labels, which equals interval α on the answers' mid-ranks (Krippendorff 2011).

    >>> print(round(ordinal_alpha([[1, 1], [1, 2], [2, 2], [10, 3]]).value, 6))
    0.769737
    """
    scores, item, sample = flattened(scores, item, sample)
    if len(scores) and isinstance(scores[0], str):
        raise ValueError("Give ordered labels as numbers, in their order.")
    return interval_alpha(mid_ranks(scores, item, sample), item, sample)


def mid_ranks(scores: Array, item: Array, sample: Sample) -> Array:
    """Each answer's rank among its group's that have a partner; equal answers share the middle."""
    group, has_partner = sample.group[item], np.bincount(item)[item] > 1
    level, count = numbered(group, scores), sample.count[item] * has_partner
    used, in_group = np.bincount(level, count), np.bincount(group, count)
    return (used.cumsum() - used / 2)[level] - (in_group.cumsum() - in_group)[group]


def disagreement(
    labels: Array, item: Array, n_items: int, unmatched: Any = None
) -> tuple[Array, Array]:
    """Per item, its number of answers and the share of their pairs that differ (0 with no pair)."""
    n, same = np.bincount(item, minlength=n_items), numbered(item, labels)
    partners = np.bincount(same)[same] - 1
    if unmatched is not None:
        partners[labels == unmatched] = 0
    pairs = n * (n - 1)
    return n, ratio(pairs - np.bincount(item, partners, n_items), pairs, 0)


def score_tails(scores: Array, item: Array, sample: Sample) -> Array:
    """Per group, a low and a high score for pseudo-items."""
    group = sample.group.take(item) if sample.n_groups > 1 else None
    return tails(scores, sample.count.take(item), Sample(item, group, sample.n_groups))


def _against_chance(chance_from: Any, labels: Array, item: Array, sample: Sample) -> Estimate:
    """(p − chance) / (1 − chance), where `chance_from` turns Σ π² into the coefficient's chance."""
    n, differing = disagreement(labels, item, len(sample))
    answered = n > 0

    # A label's share π is the mean, over items, of the share of an item's answers that give it.
    label = numbered(sample.group[item], labels)
    share = _total_within(label, ratio(sample.count, n, 0)[item])
    items = sample.per_row(sample.total(answered))
    usual_share = ratio(np.bincount(item, share, len(sample)), n * items, 0)
    e = sample.mean(usual_share, answered)  # Σ π²

    n_labels = np.maximum(_count_labels(labels, item, sample), 2)
    of_items = chance_from(2 * usual_share - sample.per_row(e), sample.per_row(n_labels))

    # For the interval only: the pseudo-items.
    of_pseudo_item = chance_from(2 / n_labels - e, n_labels)
    split = _split_disagreement(panel_size(n, sample))

    def coefficient(paired: Any, differing: Any, answered: Any, expected: Any) -> Any:
        return 1 - (differing / paired) / (expected / answered)

    paired_item, paired_label = only_paired(item, label)
    return jackknife(
        coefficient,
        [n > 1, differing, answered, answered * (1 - of_items)],
        [[1, differ, 1, 1 - of_pseudo_item] for differ in (0, split)],
        sample,
        defined=_count_labels(paired_label, paired_item, sample) > 1,
    )


def _split_disagreement(judges: Array) -> Array:
    """The share of judge pairs that differ on an evenly split item."""
    return 2 * split_variance(judges) * judges / (judges - 1)


def _count_labels(labels: Array, item: Array, sample: Sample) -> Array:
    """Per group, how many different labels were given."""
    group = sample.group[item]
    label = numbered(group, labels)
    group_of_label = np.empty(label.max(initial=-1) + 1, int)
    group_of_label[label] = group
    return np.bincount(group_of_label, minlength=sample.n_groups)


def _total_within(key: Array, values: Array) -> Array:
    """Per entry, the sum of the values that share its key."""
    return np.bincount(key, values)[key]
