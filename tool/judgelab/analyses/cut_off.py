"""A judge gives scores, and the gold is pass or fail: where to cut, and how often is that right?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses import core
from judgelab.errors import NotApplicable


def cut_off(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge, and axis: the `cut` above which a score is best read as the gold's `high` value.

    The cut is the one with the highest κ on the `n` items with gold and a score. That would
    flatter it, so for the `accuracy` each tenth of them is cut where the other nine tenths would.
    `auc` is the chance that an item with the high gold outscores one with the low; ties are half.
    """
    frame = core.with_settings(frame, **settings)
    task = core.task_of(frame)
    task.need("scores")
    core.need_gold(frame)
    if core.two_valued(frame).empty or core.scores_to_cut(frame).empty:
        raise NotApplicable("needs scores on items whose gold has just two values")
    calls = core.scores_to_cut(frame)
    table, group = core.grouped(calls, "axis", "judge")
    calls = calls.assign(group=group, count=1, above=core.is_above_the_cut(frame, calls))
    right = calls["above"] == (calls["high"] > 0)
    weight = (calls["low"] + calls["high"]) * calls["above"].notna()
    cut = table.join(core.cuts_of(frame)["all"], on=["axis", "judge"])["all"]
    table = table[["judge", "axis"]].assign(
        n=core.count_items(calls, table),
        cut=cut.where(np.isfinite(cut)),
        high=core.two_valued(frame)["high_name"][task.places(table)].array,
        **core.share_of(right, weight, core.sample_of(frame, calls, table)).columns("accuracy"),
        auc=_auc(calls),
    )
    notes = {
        "no cut does better than chance": table["cut"].isna(),
        core.TOO_FEW_CLUSTERS: table["accuracy_low"].isna(),
    }
    return task.without_lone_axis(table.assign(note=core.first_that_holds(notes)))


def _auc(calls: pd.DataFrame) -> "pd.Series[float]":
    """By `group`: Mann and Whitney's U, over the number of pairs."""
    at = calls.groupby(["group", "answer"])[["high", "low"]].sum()
    beaten = at["low"].groupby("group").cumsum() - at["low"] / 2
    return (at["high"] * beaten).groupby("group").sum() / at.groupby("group").sum().prod(axis=1)
