"""How far apart the judges' scores lie, and how much of that is a steady offset.

Scores are a table of items by judges, or a flat array beside `item` (see `items.py`), and beside
`judge` where it matters who gave them.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from judgestats.agreement import score_tails
from judgestats.arrays import ROUNDING, Array, check_unit_scale, ratio
from judgestats.estimate import Estimate
from judgestats.items import flattened, moments, only_paired, panel_size, split_variance
from judgestats.means import mean
from judgestats.sample import Sample
from judgestats.sets import Sets
from judgestats.variance import crossed_parts

MOST_STEPS = 200


def iai(scores: ArrayLike, item: ArrayLike | None = None, sample: Sample | None = None) -> Array:
    """The item ambiguity index: per item, 4 × the population variance of its scores.

    It is from the first study that this project rebuilds (doi:10.5281/zenodo.22302106, seen through
    its author's summary). Scores run from 0 to 1, so Popoviciu's inequality keeps it within [0, 1].
    With m judges of variance σ² its mean is 4σ²(m − 1) / m, so compare only panels of one size. It
    is undefined with fewer than two answers. For 0, 0.5 and 1 it is 4 × (0.25 + 0 + 0.25) / 3.

    >>> iai([[0.4, 0.5, 0.6], [0, 0.5, 1]]).round(4).tolist()
    [0.0267, 0.6667]
    """
    scores, item, sample = flattened(scores, item, sample)
    check_unit_scale(scores)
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
    size = panel_size(Sets(item, len(sample)).sizes, sample)
    return np.array([0 * apart, iai_ceiling(size) * apart**2])


def judge_offsets(scores: Array, item: Array, judge: Array, sample: Sample) -> Array:
    """Per answer, its judge's steady offset b in the least-squares fit of score = item's level + b.

    Items count alike, as in mean IAI. The fit alternates between the levels and the offsets, which
    takes one step where every judge scored every item.
    """
    items, judges = Sets(item, len(sample)), Sets(sample.within_groups(judge, item))
    weight = items.spread(ratio(sample.count * (items.sizes > 1), items.sizes, 0))
    total, offsets = judges.total(weight), np.zeros(len(scores))
    for _ in range(MOST_STEPS):
        rest = scores - offsets
        residual = rest - items.spread(items.mean(rest))
        step = ratio(judges.total(weight * residual), total, 0)
        if np.abs(step).max(initial=0) < 1e-9:
            break
        offsets += judges.spread(step)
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

    Shrout and Fleiss (1979), with the variances of `variance.py`, which allow for gaps.

    >>> print(round(icc([[0.1, 0.6], [0.2, 0.7], [0.3, 0.8], [0.4, 0.9]]), 4))
    0.1176
    """
    scores, item, judge, sample = _with_judges(scores, item, judge, sample)
    item, scores, judge = only_paired(item, scores, judge)
    parts = crossed_parts(scores, item, judge, sample)
    return sample.result(np.where(sum(parts) > ROUNDING**2, ratio(parts[0], sum(parts)), np.nan))


def _with_judges(
    scores: ArrayLike, item: ArrayLike | None, judge: ArrayLike | None, sample: Sample | None
) -> tuple[Array, Array, Array, Sample]:
    """As `flattened`, with each answer's judge."""
    scores = np.asarray(scores, float)
    if judge is None and scores.ndim != 2:
        raise ValueError("Give a table of items by judges, or flat scores with their `judge`.")
    judge = np.indices(scores.shape)[1] if judge is None else np.asarray(judge)
    given, item, sample = flattened(scores, item, sample)
    return (
        given,
        item,
        judge.ravel() if len(given) == judge.size else judge[~np.isnan(scores)],
        sample,
    )
