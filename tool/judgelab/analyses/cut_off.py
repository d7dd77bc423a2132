"""A judge gives scores, and the gold is pass or fail: where to cut, and how often is that right?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.against_gold import share_of
from judgelab.analyses.core.cuts import cuts_of, is_above_the_cut, scores_to_cut
from judgelab.analyses.core.gold import two_valued
from judgelab.analyses.core.gold_sample import need_gold
from judgelab.analyses.core.graded import count_items, sample_of
from judgelab.analyses.core.groups import grouped
from judgelab.analyses.core.notes import TOO_FEW_CLUSTERS, first_that_holds
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.core.task import task_of
from judgelab.errors import NotApplicable


def cut_off(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge, and axis: the `cut` above which a score is best read as the gold's `high` value.

    The cut is the one with the highest κ on the `n` items with gold and a score. That would
    flatter it, so for the `accuracy` each tenth of them is cut where the other nine tenths would.
    `auc` is the chance that an item with the high gold outscores one with the low; ties are half.
    """
    frame = with_settings(frame, **settings)
    task = task_of(frame)
    task.need("scores")
    need_gold(frame)
    if two_valued(frame).empty or scores_to_cut(frame).empty:
        raise NotApplicable("needs scores on items whose gold has just two values")
    calls = scores_to_cut(frame)
    table, group = grouped(calls, "axis", "judge")
    calls = calls.assign(group=group, count=1, above=is_above_the_cut(frame, calls))
    right = calls["above"] == (calls["high"] > 0)
    weight = (calls["low"] + calls["high"]) * calls["above"].notna()
    cut = table.join(cuts_of(frame)["all"], on=["axis", "judge"])["all"]
    table = table[["judge", "axis"]].assign(
        n=count_items(calls, table),
        cut=cut.where(np.isfinite(cut)),
        high=two_valued(frame)["high_name"][task.places(table)].array,
        **share_of(right, weight, sample_of(frame, calls, table)).columns("accuracy"),
        auc=_auc(calls),
    )
    notes = {
        "no cut does better than chance": table["cut"].isna(),
        TOO_FEW_CLUSTERS: table["accuracy_low"].isna(),
    }
    return task.without_lone_axis(table.assign(note=first_that_holds(notes)))


def _auc(calls: pd.DataFrame) -> "pd.Series[float]":
    """By `group`: Mann and Whitney's U, over the number of pairs."""
    at = calls.groupby(["group", "answer"])[["high", "low"]].sum()
    beaten = at["low"].groupby("group").cumsum() - at["low"] / 2
    return (at["high"] * beaten).groupby("group").sum() / at.groupby("group").sum().prod(axis=1)
