"""How far apart the judges' scores lie, and how much of that is a steady offset."""

import numpy as np

from judgelab.metrics.agreement import pseudo_scores
from judgelab.metrics.arrays import Array, ratio
from judgelab.metrics.intervals import Estimate, jackknife
from judgelab.metrics.ratings import Ratings
from judgelab.metrics.sample import Sample


def iai(ratings: Ratings) -> Array:
    """Per item, 4 × the population variance of scores that run from 0 to 1.

    Popoviciu's inequality keeps it within [0, 1]. It is undefined with fewer than two answers.

    >>> iai(Ratings.from_table([[0.4, 0.5, 0.6], [0, 0.5, 1]])).round(4).tolist()
    [0.0267, 0.6667]
    """
    return np.where(ratings.paired, 4 * ratings.variance, np.nan)


def iai_ceiling(panel_size: int) -> float:
    """The largest IAI of m judges: 1 if they can split evenly, else 1 − 1/m².

    >>> round(iai_ceiling(3), 3)
    0.889
    """
    return 1 - (panel_size % 2) / panel_size**2


def mean_iai(values: Array, sample: Sample, like: Ratings) -> Estimate:
    """The mean of items' IAI. The pseudo-items are modelled on the ratings `like`."""
    known = ~np.isnan(values)
    if sample.weight @ known < 2:
        return Estimate(values[known][0], 0.0, 1.0) if known.any() else Estimate()
    pseudo = [[1, iai(made_up).clip(max=1)] for made_up in pseudo_scores(like)]
    terms = [known, np.where(known, values, 0)]
    return jackknife(lambda n, total: total / n, terms, pseudo, sample, (0, 1))


def judge_offsets(ratings: Ratings) -> Array:
    """Each judge's steady offset b in the least-squares fit of score = item's level + b."""
    is_full = (ratings.n == ratings.judge.max(initial=0) + 1).all()  # then one step solves it
    # Items count alike, as in mean IAI.
    weight = ratio(ratings.paired, ratings.n, 0)[ratings.item]
    offsets, total = np.zeros(ratings.judge.max(initial=-1) + 1), ratings.judge_totals(weight)
    rest = ratings
    for _ in range(200):
        step = ratio(ratings.judge_totals(weight * (rest.value - rest.mean[rest.item])), total, 0)
        offsets += step
        if is_full or np.abs(step).max(initial=0) < 1e-9:
            break
        rest = ratings.with_values(ratings.value - offsets[ratings.judge])
    return offsets


def without_offsets(ratings: Ratings) -> Ratings:
    """The scores as they would be if each judge's steady offset were taken away."""
    return ratings.with_values(ratings.value - judge_offsets(ratings)[ratings.judge])


def offset_iai(ratings: Ratings) -> float:
    """The part of mean IAI that would vanish if each judge's steady offset were taken away.

    >>> print(round(offset_iai(Ratings.from_table([[0.1, 0.6], [0.2, 0.7]])), 3))
    0.25
    """
    offsets = ratings.with_values(judge_offsets(ratings)[ratings.judge])
    return ratio(np.nansum(ratings.sample.weight * iai(offsets)), ratings.n_paired)


def icc(ratings: Ratings) -> float:
    """Absolute-agreement ICC(2,1): the items' share of the item, judge and error variance.

    Shrout and Fleiss (1979). Sums of squares are set equal to their expectations, which gives
    their formula for a full table and carries over to one with gaps.

    >>> print(round(icc(Ratings.from_table([[0.1, 0.6], [0.2, 0.7], [0.3, 0.8], [0.4, 0.9]])), 4))
    0.1176
    """
    ratings = ratings.only_paired
    if ratings.n_paired < 2 or not ratings.has_levels(2):
        return np.nan
    by_judge, (judge_mean, judge_variance) = ratings.n_by_judge, ratings.by_judge
    n, items, judges = by_judge.sum(), ratings.n_paired, np.count_nonzero(by_judge)
    within_items = ratings.sample.weight @ (ratings.n * ratings.variance)
    within_judges = by_judge @ judge_variance
    total = within_judges + by_judge @ (judge_mean - by_judge @ judge_mean / n) ** 2
    expectations = [
        [0, n - items, n - items],
        [n - judges, 0, n - judges],
        [n - ratings.sample.weight @ ratings.n**2 / n, n - by_judge @ by_judge / n, n - 1],
    ]
    if np.linalg.matrix_rank(expectations) < 3:
        return np.nan
    variances = np.linalg.solve(expectations, [within_items, within_judges, total])
    return ratio(variances[0], variances.sum())
