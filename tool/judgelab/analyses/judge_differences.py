"""Is one judge, or prompt, more often right than another, on the same items?"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses import core
from judgelab.analyses.noise_floor import largest_pairs
from judgelab.errors import NotApplicable
from judgestats import Array, Sample


def judge_differences(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of judges: the `difference` in accuracy, a minus b, on the `n` items asked of both.

    An unanswered item counts as wrong, so that refusing the hard ones wins nothing. `n_gained`
    items are right by a more than by b, and `n_lost` less. `p_holm` is adjusted over the table
    or question; for independent items with one call each, the test is McNemar's exact one.
    """
    frame = core.with_settings(frame, tolerance=tolerance, **settings)
    ratings, judges = core.rated(frame), core.graded_judges(frame)
    task = core.need_panel(frame, "labels", "scores", "verdicts")
    if ratings["unit"].is_unique:
        raise NotApplicable("needs two judges who were asked the same labelled item")

    shared = _items_with_both(ratings, ratings["group"], ratings["group"])
    pairs = largest_pairs(scipy.sparse.triu(shared, k=1), judges)
    cells, sample = _cross_tables(ratings, pairs, core.units_by_axis(frame).is_clustered)
    table = pairs.apply(judges["judge"].to_numpy().take).astype("str")
    table["axis"] = judges["axis"].to_numpy()[pairs["judge_a"]]
    table["n"] = sample.total(np.ones(len(cells))).astype(int)
    table = table.join(compared(cells, sample, "a", "b"))
    return task.without_lone_axis(
        table.assign(p_holm=core.adjusted(frame, table, table["p_value"]))
    )


def _cross_tables(
    ratings: pd.DataFrame, pairs: pd.DataFrame, is_clustered: bool
) -> tuple[pd.DataFrame, Sample]:
    """A row per pair of judges and kind of item: how right `a` and `b` are, and its `weight`.

    The sample counts the items of each kind, so that they are never listed pair by pair.
    """
    right = ratings.groupby(["group", "right"]).ngroup().to_numpy()
    left = ratings.groupby([right, "weight", *["cluster"] * is_clustered]).ngroup().to_numpy()
    counts = _items_with_both(ratings, left, right, ratings["group"].isin(pairs["judge_a"]))
    a, b = (
        ratings.take(core.first_rows(left)[counts.row]),
        ratings.take(core.first_rows(right)[counts.col]),
    )
    cells = a.rename(columns={"group": "judge_a", "right": "a"})
    cells = cells.assign(judge_b=b["group"].array, b=b["right"].array, n=counts.data.astype(int))
    cells = cells.merge(pairs.reset_index(names="pair"))
    n, pair, cluster = cells[["n", "pair", "cluster"]].to_numpy().T
    return cells, Sample.counted(n, pair, len(pairs), cluster if is_clustered else None)


def _items_with_both(ratings: pd.DataFrame, left: Any, right: Any, among: Any = True) -> Any:
    """How many items have a rating with each number on the left and one with each on the right."""
    unit, ones = core.numbered(ratings["unit"]), np.ones(len(ratings))
    a = scipy.sparse.csr_array((ones * among, (unit, left)))
    b = scipy.sparse.csr_array((ones, (unit, right)))
    return (a.T @ b).tocoo()


def compared(items: pd.DataFrame, sample: Sample, more: str, less: str) -> pd.DataFrame:
    """From columns `a` and `b`, the share of each side's calls on an item that are right."""
    gap, weight = (items[more] - items[less]).to_numpy(), items["weight"].to_numpy()
    found = judgestats.paired_difference(gap, sample, weight)
    gained, lost = (sample.total(side).astype(int) for side in (gap > 1e-9, gap < -1e-9))
    uneven = np.abs(weight - sample.per_row(sample.mean(weight, weight))) > 1e-9
    are_counts = (found.design_effect == 1) & (sample.total(uneven | (gap.round(9) % 1 != 0)) == 0)

    def accuracy(side: str) -> Array:
        return core.mean_by(sample.group, items[side], weight * sample.count, sample.n_groups)

    return pd.DataFrame({"accuracy_a": accuracy("a"), "accuracy_b": accuracy("b")}).assign(
        **found.columns("difference"),
        n_gained=gained,
        n_lost=lost,
        p_value=np.where(are_counts, judgestats.exact_mcnemar_p(gained, lost), found.p_value()),
    )
