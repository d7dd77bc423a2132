"""Is one judge, prompt or run more often right than another, on the same items?"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses.core.against_gold import agreement
from judgelab.analyses.core.answers import need_panel
from judgelab.analyses.core.calls import calls_of
from judgelab.analyses.core.gold_sample import gold_by_axis, weights_of
from judgelab.analyses.core.graded import (
    adjusted,
    graded_judges,
    graded_of,
    rated,
    sample_of,
    weighed,
)
from judgelab.analyses.core.groups import as_text, codes, first_rows, mean_by, numbered
from judgelab.analyses.core.ratings import units_by_axis
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.core.task import task_of
from judgelab.analyses.noise_floor import largest_pairs
from judgelab.errors import NotApplicable
from judgestats import Array, Sample

# With more runs than this, each is compared with the next, and the first with the last.
MOST_RUNS_IN_FULL = 5


def judge_differences(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of judges: the `difference` in accuracy, a minus b, on the `n` items asked of both.

    An unanswered item counts as wrong, so that refusing the hard ones wins nothing. `n_gained`
    items are right by a more than by b, and `n_lost` less. `p_holm` is adjusted over the table
    or question; for independent items with one call each, the test is McNemar's exact one.
    """
    frame = with_settings(frame, tolerance=tolerance, **settings)
    ratings, judges = rated(frame), graded_judges(frame)
    task = need_panel(frame, "labels", "scores", "verdicts")
    if ratings["unit"].is_unique:
        raise NotApplicable("needs two judges who were asked the same labelled item")

    # Items that are alike to both judges are counted together, and never listed pair by pair.
    is_clustered = units_by_axis(frame).is_clustered
    alike = ratings.groupby(["group", "right"]).ngroup()
    apart = ratings.groupby([alike, "weight", *["cluster"] * is_clustered]).ngroup()
    shared = _items_with_both(ratings, ratings["group"], ratings["group"])
    pairs = largest_pairs(scipy.sparse.triu(shared, k=1), judges)
    counts = _items_with_both(ratings, apart, alike, ratings["group"].isin(pairs["judge_a"]))
    a, b = first_rows(apart.to_numpy())[counts.row], first_rows(alike.to_numpy())[counts.col]
    cells = ratings[["weight", "cluster"]].take(a).assign(count=counts.data.astype(int))
    for side, rows in (("a", a), ("b", b)):
        cells[[f"judge_{side}", side]] = ratings[["group", "right"]].take(rows).set_axis(a)
    cells = cells.merge(pairs.reset_index(names="pair"))

    cluster = cells["cluster"].to_numpy() if is_clustered else None
    sample = Sample.counted(
        cells["count"].to_numpy(), cells["pair"].to_numpy(), len(pairs), cluster
    )
    table = pairs.apply(judges["judge"].to_numpy().take).astype("str")
    table["axis"] = judges["axis"].to_numpy()[pairs["judge_a"]]
    table["n"] = sample.total(np.ones(len(cells))).astype(int)
    table = table.join(_compared(cells, sample, "a", "b"))
    return task.without_lone_axis(table.assign(p_holm=adjusted(frame, table, table["p_value"])))


def drift(frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any) -> pd.DataFrame:
    """Per judge and pair of runs: the share of answers that `changed`, on the `n` items in both.

    A score has changed if it moves by more than `tolerance`. With gold, on `n_labelled` items: each
    run's accuracy, their `difference` (b minus a, tested as in `judge_differences`), and
    `agreement_b`, the later run's κ. Runs are `paired` if most of the smaller one is in the other,
    and are then compared on what they share. Otherwise each is taken on its own items.
    """
    frame = with_settings(frame, tolerance=tolerance, **settings)
    task, table = task_of(frame), _run_pairs(frame)
    calls = calls_of(frame)[["axis", "judge", "run", "unit", "cluster", "variant", "answer"]]
    a, b = (_in_run(calls, table, side).drop(columns=["axis", "judge"]) for side in "ab")
    both = a.merge(b, on=["group", "unit", "cluster", "variant"], suffixes=("_a", "_b"))
    n_a, n_b, n_both = (np.bincount(x["group"], minlength=len(table)) for x in (a, b, both))

    read = both.dropna(subset=["answer_a", "answer_b"])
    tolerances = task.tolerance[codes(table["axis"])][read["group"]]
    changed = (read["answer_a"] - read["answer_b"]).abs() > tolerances
    table["n"] = np.bincount(read.drop_duplicates(["group", "unit"])["group"], minlength=len(table))
    table = table.assign(
        **judgestats.rate(changed, 1, sample_of(frame, read, table)).columns("changed"),
        paired=2 * n_both > np.minimum(n_a, n_b),
    )
    if not gold_by_axis(frame).empty:
        table = table.join(_accuracy_by_run(frame, table, both[["group", "unit", "variant"]]))
    elif not table["n"].any():
        raise NotApplicable("needs gold, or an item that a judge answered in two runs")
    return task.without_lone_axis(as_text(table))


def _run_pairs(frame: pd.DataFrame) -> pd.DataFrame:
    if "run" not in frame or frame["run"].nunique(dropna=False) < 2:
        raise NotApplicable("needs more than one run")
    runs = calls_of(frame).groupby(["axis", "judge", "run"]).size().index.to_frame(index=False)
    of_judge = runs.groupby(["axis", "judge"])["run"]
    few, last = of_judge.transform("size") <= MOST_RUNS_IN_FULL, of_judge.transform("last")
    later = [of_judge.shift(-1), last.where(of_judge.cumcount() == 0)]
    later += [of_judge.shift(-step).where(few) for step in range(2, MOST_RUNS_IN_FULL)]
    pairs = pd.concat([runs.assign(run_b=run) for run in later]).query("run < run_b")
    if pairs.empty:
        raise NotApplicable("needs a judge with more than one run")
    pairs = pairs.drop_duplicates().sort_values(list(pairs), ignore_index=True)
    return pairs.rename(columns={"run": "run_a"}).astype({"run_b": int})[
        ["judge", "axis", "run_a", "run_b"]
    ]


def _in_run(calls: pd.DataFrame, pairs: pd.DataFrame, side: str) -> pd.DataFrame:
    """The calls of one side of each pair of runs, with that pair as their `group`."""
    runs = pairs[["axis", "judge"]].assign(run=pairs[f"run_{side}"], group=pairs.index)
    return calls.merge(runs)


def _accuracy_by_run(frame: pd.DataFrame, pairs: pd.DataFrame, both: pd.DataFrame) -> pd.DataFrame:
    graded, paired = (
        graded_of(frame).query("~absent").drop(columns="group"),
        pairs["paired"].to_numpy(),
    )
    sides = {}
    for side in "ab":
        calls = _in_run(graded, pairs, side)
        calls = pd.concat(
            [calls[~paired[calls["group"]]], calls.merge(both[paired[both["group"]]])]
        )
        sides[side] = weighed(frame, calls.assign(rating=numbered(calls["group"], calls["unit"])))
    by = ["group", "unit", "cluster"]
    right = {
        x: rows.assign(x=rows["share"] * rows["right"]).groupby(by)["x"].sum()
        for x, rows in sides.items()
    }
    items = pd.concat(right, axis=1).reset_index()
    items["weight"] = weights_of(frame)[0, items["unit"]]

    sample = sample_of(frame, items, pairs)
    table = _compared(items, sample, "b", "a")
    if not paired.all():
        n_a, n_b = (items["weight"] * items[side].notna() for side in "ab")
        sum_a, sum_b = (items["weight"] * items[side].fillna(0) for side in "ab")
        gap = judgestats.mean_difference(sum_b, n_b, sum_a, n_a, sample)
        apart = pd.DataFrame(gap.columns("difference") | {"p_value": gap.p_value()})
        table.loc[~paired, list(apart)] = apart
    table.insert(0, "n_labelled", np.bincount(items["group"], minlength=len(pairs)))
    later = agreement(frame, sides["b"], sample_of(frame, sides["b"], pairs))
    return table.assign(
        **later.columns("agreement_b"), p_holm=adjusted(frame, pairs, table["p_value"])
    )


def _items_with_both(ratings: pd.DataFrame, left: Any, right: Any, among: Any = True) -> Any:
    """How many items have a rating with each number on the left and one with each on the right."""
    unit, ones = numbered(ratings["unit"]), np.ones(len(ratings))
    a, b = (
        scipy.sparse.csr_array((x, (unit, key))) for x, key in ((ones * among, left), (ones, right))
    )
    return (a.T @ b).tocoo()


def _compared(items: pd.DataFrame, sample: Sample, more: str, less: str) -> pd.DataFrame:
    """From columns `a` and `b`, the share of each side's calls on an item that are right."""
    gap, weight = (items[more] - items[less]).to_numpy(), items["weight"].to_numpy()
    found = judgestats.paired_difference(gap, sample, weight)
    gained, lost = (sample.total(side).astype(int) for side in (gap > 1e-9, gap < -1e-9))
    uneven = np.abs(weight - sample.per_row(sample.mean(weight, weight))) > 1e-9
    are_counts = (found.design_effect == 1) & (sample.total(uneven | (gap.round(9) % 1 != 0)) == 0)

    def accuracy(side: str) -> Array:
        return mean_by(sample.group, items[side], weight * sample.count, sample.n_groups)

    return pd.DataFrame({"accuracy_a": accuracy("a"), "accuracy_b": accuracy("b")}).assign(
        **found.columns("difference"),
        n_gained=gained,
        n_lost=lost,
        p_value=np.where(are_counts, judgestats.exact_mcnemar_p(gained, lost), found.p_value()),
    )
