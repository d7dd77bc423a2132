"""How far a panel agrees: raw, and corrected for chance in three ways.

Each coefficient is 1 − observed disagreement / the disagreement expected by chance. For labels with
the shares π, chance agreement is e = Σ π². One answer l adds 2·π[l] − e to it: that averages to e,
and is what the jackknife needs to see how an item moves it.
"""

from typing import Any

import numpy as np

from judgelab.metrics.arrays import Array, ratio
from judgelab.metrics.groups import renumbered
from judgelab.metrics.intervals import Estimate, jackknife, rate
from judgelab.metrics.ratings import UNMATCHED, Ratings


def raw_agreement(ratings: Ratings) -> Estimate:
    """The chance that two judges give the same answer to an item.

    >>> print(round(raw_agreement(Ratings.from_counts([[3, 0], [2, 1]])).value, 3))
    0.667
    """
    return rate(ratings.paired - ratings.disagreement, ratings.paired, sample=ratings.sample)


def fleiss_kappa(ratings: Ratings) -> Estimate:
    """(observed − chance) / (1 − chance), where chance is Σ π² over the labels' shares π.

    Fleiss (1971), in Gwet's form for missing answers: a lone answer counts toward π only.

    >>> print(round(fleiss_kappa(Ratings.from_counts([[3, 0], [0, 2], [2, 1], [0, 3]])).value, 5))
    0.65714
    """
    if not ratings.only_paired.has_levels(2):
        return Estimate()
    return _against_chance(ratings, *_fleiss_chance(ratings))


def gwet_ac1(ratings: Ratings) -> Estimate:
    """As κ, but chance is Σ π(1 − π) / (labels − 1), which stays small when one label dominates.

    >>> print(round(gwet_ac1(Ratings.from_counts([[3, 0]] * 9 + [[2, 1]])).value, 5))
    0.92874
    """
    if not ratings.only_paired.has_levels(2):
        return Estimate()
    of_items, of_pseudo_item = _fleiss_chance(ratings)
    others = len(ratings.levels) - 1
    return _against_chance(ratings, (1 - of_items) / others, (1 - of_pseudo_item) / others)


def nominal_alpha(ratings: Ratings, strata: Array | None = None) -> Estimate:
    """Krippendorff's α = 1 − observed / expected disagreement, for labels without an order.

    With a stratum number per item, the expected disagreement is taken within each stratum.

    >>> print(round(nominal_alpha(Ratings.from_counts([[3, 0], [0, 2], [2, 1], [0, 3]])).value, 5))
    0.66667
    """
    ratings = ratings.only_paired
    if not ratings.matchable.any():
        return Estimate()
    cell, n_levels = ratings.codes, len(ratings.levels)
    if strata is not None:
        cell = renumbered(strata[ratings.item]) * n_levels + cell
    n_strata = cell.max() // n_levels + 1
    counts = np.bincount(cell, ratings.answer_weight, n_strata * n_levels).reshape(n_strata, -1)
    answers = counts.sum(axis=1, keepdims=True)
    matchable = ratings.is_scores | (ratings.levels != UNMATCHED)
    label_share = np.where(matchable, counts, 1) / answers
    chance = (counts * label_share).sum(axis=1, keepdims=True) / answers
    # α draws its two answers without replacement, hence n / (n − 1).
    expected = (1 - 2 * label_share + chance) * answers / (answers - 1)
    if (counts * expected).sum() < 1e-9:
        return Estimate()

    size = ratings.panel_size
    of_pseudo_item = max(1 - 2 / matchable.sum() + np.average(chance, weights=answers), 0)
    return jackknife(
        lambda _, observed, expected: 1 - observed / expected,
        [ratings.n, ratings.n * ratings.disagreement, ratings.item_totals(expected.take(cell))],
        [[size, size * differ, size * of_pseudo_item] for differ in _pseudo_disagreement(size)],
        ratings.sample,
    )


def interval_alpha(ratings: Ratings) -> Estimate:
    """α for scores: 1 − variance within items / variance of all scores, both over n − 1.

    >>> print(round(interval_alpha(Ratings.from_table([[1, 1], [1, 2], [2, 2], [10, 3]])).value, 6))
    0.311024
    """
    ratings = ratings.only_paired
    if not ratings.has_levels(2):
        return Estimate()
    centre = ratings.value.mean()

    def terms(ratings: Ratings) -> list[Array]:
        n, mean, variance = ratings.n, ratings.mean - centre, ratings.variance
        return [n, ratio(n * n * variance, n - 1, 0), n * mean, n * (variance + mean**2)]

    def alpha(n: Any, within: Any, total: Any, squares: Any) -> Any:
        return 1 - (within / n) / ((squares - total**2 / n) / (n - 1))

    pseudo = [terms(made_up) for made_up in pseudo_scores(ratings)]
    return jackknife(alpha, terms(ratings), pseudo, ratings.sample)


def ordinal_alpha(ratings: Ratings) -> Estimate:
    """α for ordered labels: interval α on the answers' mid-ranks.

    >>> print(round(ordinal_alpha(Ratings.from_table([[1, 1], [1, 2], [2, 2], [10, 3]])).value, 6))
    0.769737
    """
    return interval_alpha(mid_ranks(ratings))


def mid_ranks(ratings: Ratings) -> Ratings:
    """Each answer's rank among all that have a partner; equal answers share the middle rank."""
    used = np.bincount(ratings.codes, ratings.answer_weight * ratings.paired[ratings.item])
    return ratings.with_values((used.cumsum() - used / 2)[ratings.codes])


def pseudo_scores(ratings: Ratings) -> list[Ratings]:
    """A unanimous and an evenly split item, made of the ratings' extremes."""
    ends, size = ratings.extremes, ratings.panel_size
    split = [np.resize(ends, size), np.resize(ends[::-1], size)]
    return [Ratings.from_table(np.tile(ends[:, None], size)), Ratings.from_table(split)]


def _pseudo_disagreement(judges: int) -> tuple[float, float]:
    """The share of judge pairs that differ on a unanimous item, and on an evenly split one."""
    half = judges // 2
    return 0, 2 * half * (judges - half) / (judges * (judges - 1))


def _fleiss_chance(ratings: Ratings) -> tuple[Array, float]:
    """What each item adds to chance agreement, and what an item spread over all labels would."""
    items = np.bincount(ratings.codes, ratings.answer_weight / ratings.n[ratings.item])
    shares = items / items.sum()
    chance = float(shares @ shares)
    mean_share = ratio(ratings.item_totals(shares[ratings.codes]), ratings.n, 0)
    return 2 * mean_share - chance, 2 / len(shares) - chance


def _against_chance(ratings: Ratings, chance: Array, pseudo_chance: float) -> Estimate:
    def coefficient(paired: Any, observed: Any, answered: Any, expected: Any) -> Any:
        return 1 - (observed / paired) / (expected / answered)

    answered = ratings.n > 0
    terms = [ratings.paired, ratings.disagreement, answered, answered * (1 - chance)]
    differences = _pseudo_disagreement(ratings.panel_size)
    pseudo = [[1, differ, 1, 1 - pseudo_chance] for differ in differences]
    return jackknife(coefficient, terms, pseudo, ratings.sample)
