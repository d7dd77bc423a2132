"""Items with the same answers, taken once with a weight.

Three judges on three levels give 27 patterns however many items there are, so this is what keeps
the statistics quick on a large file. It changes no result, and only `Panel` calls it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from judgelab.metrics import Array, Ratings, Sample
from judgelab.metrics.groups import renumbered

# So few answers are not worth merging a second time.
FEW = 10_000


def by_pattern(ratings: Ratings, by: Array | None = None) -> Ratings:
    """The same ratings, with one row for all items whose answers and `by` are equal."""
    if by is None and ratings.sample.row is not None and len(ratings.value) < FEW:
        return ratings
    pattern = _pattern(ratings)
    keys = [pattern] if by is None else [pattern, by]
    rows = joint_sample(ratings.sample, keys)
    return one_item_per_row(ratings, rows)


def joint_sample(sample: Sample, keys: Sequence[Array | None]) -> Sample:
    """The sample with one row for all of its rows that are equal in every key."""
    known = [key for key in keys if key is not None]
    if len(known) < len(keys):
        return sample
    row = known[0]
    for key in known[1:]:
        row = renumbered(row, key)
    weight = np.bincount(row, sample.weight)
    return replace(sample, weight=weight, row=sample.for_each_item(row))


def one_item_per_row(ratings: Ratings, sample: Sample) -> Ratings:
    """The answers to one item of each row of a sample that `joint_sample` has merged."""
    if sample is ratings.sample or sample.row is None:
        return ratings
    old_row = np.arange(len(ratings.sample.weight))
    example = sample.for_each_row(ratings.sample.for_each_item(old_row))
    new_row = np.full(len(old_row), -1)
    new_row[example] = np.arange(len(example))
    kept = np.flatnonzero((new_row >= 0)[ratings.item])
    kept = kept[np.argsort(new_row[ratings.item[kept]], kind="stable")]
    return Ratings(new_row[ratings.item[kept]], ratings.judge[kept], ratings.value[kept], sample)


def _pattern(ratings: Ratings) -> Array | None:
    """The judges' answers as the digits of one number per item; None if too few would repeat."""
    if ratings.is_scores and len(pd.unique(ratings.value[:FEW])) > 200:
        return None
    codes = pd.factorize(ratings.value, size_hint=64)[0] if ratings.is_scores else ratings.value
    base, judges = int(codes.max(initial=0)) + 2, int(ratings.judge.max(initial=0)) + 1
    if base**judges > 2**53:
        return None
    place = np.array([float(base**judge) for judge in range(judges)])
    # A missing answer has the code −1, and so the digit 0.
    digits = place[ratings.judge]
    digits *= codes + 1
    pattern = renumbered(ratings.item_totals(digits).astype(np.int64))
    return pattern if 2 * pattern.max(initial=0) < len(pattern) else None
