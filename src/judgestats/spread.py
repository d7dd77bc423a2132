"""How far apart the judges' scores lie, and how much of that is a steady offset.

Scores are a table of items by judges, or a flat array beside `item` (see `items.py`), and beside
`judge` where it matters who gave them.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from judgestats.agreement import score_tails
from judgestats.arrays import ROUNDING, Array, mean_by, numbered, ratio
from judgestats.estimate import Estimate
from judgestats.items import flattened, moments, panel_size, split_variance
from judgestats.means import mean
from judgestats.sample import Sample

MOST_STEPS = 200


def iai(scores: ArrayLike, item: ArrayLike | None = None, sample: Sample | None = None) -> Array:
    """The item ambiguity index of Study 1: per item, 4 × the population variance of its scores.

    Scores run from 0 to 1, so Popoviciu's inequality keeps it within [0, 1]. It is undefined with
    fewer than two answers. For 0, 0.5 and 1 it is 4 × (0.25 + 0 + 0.25) / 3.

    >>> iai([[0.4, 0.5, 0.6], [0, 0.5, 1]]).round(4).tolist()
    [0.0267, 0.6667]
    """
    scores, item, sample = flattened(scores, item, sample)
    n, _, variance = moments(scores, item, len(sample))
    return np.where(n > 1, 4 * variance, np.nan)


def iai_ceiling(judges: Any) -> Any:
    """The largest IAI of m judges: 1 if they can split evenly, else 1 − 1/m².

    >>> round(iai_ceiling(3), 3)
    0.889
    """
    return 4 * split_variance(judges)


def mean_iai(
    scores: ArrayLike, item: ArrayLike | None = None, sample: Sample | None = None
) -> Estimate:
    """The mean of the items' IAI.

    >>> print(round(mean_iai([[0.4, 0.5, 0.6], [0, 0.5, 1]]).value, 4))
    0.3467
    """
    scores, item, sample = flattened(scores, item, sample)
    ends = iai_ends(scores, item, sample)
    return mean(iai(scores, item, sample), sample, bounds=(0, 1), ends=ends)


def iai_ends(scores: Array, item: Array, sample: Sample) -> Array:
    """The IAI of two pseudo-items: a unanimous one, and one split between the scores' tails."""
    low, high = score_tails(scores, item, sample)
    apart = np.where(high - low > ROUNDING, np.minimum(high - low, 1), 1)
    size = panel_size(np.bincount(item, minlength=len(sample)), sample)
    return np.array([0 * apart, iai_ceiling(size) * apart**2])


def judge_offsets(scores: Array, item: Array, judge: Array, sample: Sample) -> Array:
    """Per answer, its judge's steady offset b in the least-squares fit of score = item's level + b.

    Items count alike, as in mean IAI. The fit alternates between the levels and the offsets, which
    takes one step where every judge scored every item.
    """
    judge, n = numbered(sample.group[item], judge), np.bincount(item, minlength=len(sample))
    weight = ratio(sample.count * (n > 1), n, 0)[item]
    total, offsets = np.bincount(judge, weight), np.zeros(len(scores))
    for _ in range(MOST_STEPS):
        rest = scores - offsets
        residual = rest - ratio(np.bincount(item, rest, len(n)), n, 0)[item]
        step = ratio(np.bincount(judge, weight * residual), total, 0)
        if np.abs(step).max(initial=0) < 1e-9:
            break
        offsets += step[judge]
    return offsets


def offset_iai(
    scores: ArrayLike,
    item: ArrayLike | None = None,
    judge: ArrayLike | None = None,
    sample: Sample | None = None,
) -> Any:
    """The part of mean IAI that would vanish if each judge's steady offset were taken away.

    >>> print(round(offset_iai([[0.1, 0.6], [0.2, 0.7]]), 3))
    0.25
    """
    scores, item, judge, sample = _with_judges(scores, item, judge, sample)
    n, _, variance = moments(judge_offsets(scores, item, judge, sample), item, len(sample))
    return sample.result(ratio(sample.total(4 * variance), sample.total(n > 1)))


def icc(
    scores: ArrayLike,
    item: ArrayLike | None = None,
    judge: ArrayLike | None = None,
    sample: Sample | None = None,
) -> Any:
    """Absolute-agreement ICC(2,1) = item variance / (item + judge + error variance).

    Shrout and Fleiss (1979). Three sums of squares are set equal to their expectations, which
    gives their formula for a full table and carries over to one with gaps (Henderson 1953).

    >>> print(round(icc([[0.1, 0.6], [0.2, 0.7], [0.3, 0.8], [0.4, 0.9]]), 4))
    0.1176
    """
    scores, item, judge, sample = _with_judges(scores, item, judge, sample)
    paired = np.bincount(item)[item] > 1
    scores, item, count = scores[paired], item[paired], sample.count[item[paired]]
    judge = numbered(sample.group[item], judge[paired])
    per_item, item_mean, item_variance = moments(scores, item, len(sample))
    per_judge = np.bincount(judge, count)[judge]

    def total(per_answer: Array) -> Array:
        return sample.total(np.bincount(item, per_answer, len(sample)))

    n, items, judges = sample.total(per_item), sample.total(per_item > 0), total(1 / per_judge)
    between = per_item * (item_mean - sample.per_row(sample.mean(item_mean, per_item))) ** 2
    within_items = sample.total(per_item * item_variance)
    within_judges = total((scores - mean_by(judge, scores, count)[judge]) ** 2)
    squares = np.array([within_items, within_judges, within_items + sample.total(between)]).T
    # What each of those sums expects from the item, the judge and the error variance.
    expectations = np.array(
        [
            [0 * n, n - items, n - items],
            [n - judges, 0 * n, n - judges],
            [n - ratio(sample.total(per_item**2), n, 0), n - ratio(total(per_judge), n, 0), n - 1],
        ]
    ).transpose(2, 0, 1)
    solvable = (np.linalg.matrix_rank(expectations, rtol=1e-9) == 3) & (items > 1)
    solvable &= squares[:, 2] > ROUNDING**2 * n
    variances = np.full((sample.n_groups, 3, 1), np.nan)
    variances[solvable] = np.linalg.solve(expectations[solvable], squares[solvable, :, None])
    return sample.result(ratio(variances[:, 0, 0], variances.sum(axis=(1, 2))))


def _with_judges(
    scores: ArrayLike, item: ArrayLike | None, judge: ArrayLike | None, sample: Sample | None
) -> tuple[Array, Array, Array, Sample]:
    """As `flattened`, with each answer's judge."""
    scores = np.asarray(scores, float)
    if judge is None and scores.ndim != 2:
        raise ValueError("Give a table of items by judges, or flat scores with their `judge`.")
    judge = np.indices(scores.shape)[1] if judge is None else np.asarray(judge)
    given, item, sample = flattened(scores, item, sample)
    return given, item, judge[~np.isnan(scores)], sample
