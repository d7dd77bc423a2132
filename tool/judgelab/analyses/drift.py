"""Does a judge answer differently, or less well, from one run to the next?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.judge_differences import compared
from judgelab.errors import NotApplicable

# With more runs than this, each is compared with the next, and the first with the last.
MOST_RUNS_IN_FULL = 5


def drift(frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any) -> pd.DataFrame:
    """Per judge and pair of runs: the share of answers that `changed`, on the `n` items in both.

    A score has changed if it moves by more than `tolerance`. With gold, on `n_labelled` items: each
    run's accuracy, their `difference` (b minus a, tested as in `judge_differences`), and
    `agreement_b`, the later run's κ. Runs are `paired` if most of the smaller one is in the other,
    and are then compared on what they share. Otherwise each is taken on its own items.
    """
    frame = core.with_settings(frame, tolerance=tolerance, **settings)
    task, table = core.task_of(frame), _run_pairs(frame)
    calls = core.calls_of(frame)[["axis", "judge", "run", "unit", "cluster", "variant", "answer"]]
    a, b = (_in_run(calls, table, side).drop(columns=["axis", "judge"]) for side in "ab")
    both = a.merge(b, on=["group", "unit", "cluster", "variant"], suffixes=("_a", "_b"))
    n_a, n_b, n_both = (np.bincount(x["group"], minlength=len(table)) for x in (a, b, both))

    read = both.dropna(subset=["answer_a", "answer_b"])
    tolerances = task.tolerance[core.codes(table["axis"])][read["group"]]
    changed = (read["answer_a"] - read["answer_b"]).abs() > tolerances
    table["n"] = np.bincount(read.drop_duplicates(["group", "unit"])["group"], minlength=len(table))
    table = table.assign(
        **judgestats.rate(changed, 1, core.sample_of(frame, read, table)).columns("changed"),
        paired=2 * n_both > np.minimum(n_a, n_b),
    )
    if not core.gold_by_axis(frame).empty:
        table = table.join(_accuracy_by_run(frame, table, both[["group", "unit", "variant"]]))
    elif not table["n"].any():
        raise NotApplicable("needs gold, or an item that a judge answered in two runs")
    return task.without_lone_axis(core.as_text(table))


def _run_pairs(frame: pd.DataFrame) -> pd.DataFrame:
    if "run" not in frame or frame["run"].nunique(dropna=False) < 2:
        raise NotApplicable("needs more than one run")
    runs = core.calls_of(frame).groupby(["axis", "judge", "run"]).size().index.to_frame(index=False)
    of_judge = runs.groupby(["axis", "judge"])["run"]
    few, last = of_judge.transform("size") <= MOST_RUNS_IN_FULL, of_judge.transform("last")
    later = [of_judge.shift(-1), last.where(of_judge.cumcount() == 0)]
    later += [of_judge.shift(-step).where(few) for step in range(2, MOST_RUNS_IN_FULL)]
    pairs = pd.concat([runs.assign(run_b=run) for run in later]).query("run < run_b")
    if pairs.empty:
        raise NotApplicable("needs a judge with more than one run")
    pairs = pairs.drop_duplicates().sort_values([*pairs.columns], ignore_index=True)
    pairs = pairs.rename(columns={"run": "run_a"}).astype({"run_b": int})
    return pairs[["judge", "axis", "run_a", "run_b"]]


def _in_run(calls: pd.DataFrame, pairs: pd.DataFrame, side: str) -> pd.DataFrame:
    """The calls of one side of each pair of runs, with that pair as their `group`."""
    runs = pairs[["axis", "judge"]].assign(run=pairs[f"run_{side}"], group=pairs.index)
    return calls.merge(runs)


def _accuracy_by_run(frame: pd.DataFrame, pairs: pd.DataFrame, both: pd.DataFrame) -> pd.DataFrame:
    graded = core.graded_of(frame).query("~absent").drop(columns="group")
    paired, right = pairs["paired"].to_numpy(), {}
    for side in "ab":
        calls = _in_run(graded, pairs, side)
        shared = calls.merge(both[paired[both["group"]]])
        calls = pd.concat([shared, calls[~paired[calls["group"]]]], ignore_index=True)
        calls = core.weighed(
            frame, calls.assign(rating=core.numbered(calls["group"], calls["unit"]))
        )
        hits = calls.assign(right=calls["share"] * calls["right"])
        right[side] = hits.groupby(["group", "unit", "cluster"])["right"].sum()
    later = core.agreement(frame, calls, core.sample_of(frame, calls, pairs))
    items = pd.concat(right, axis=1).reset_index()
    items["weight"] = core.weights_of(frame)[0, items["unit"]]

    sample = core.sample_of(frame, items, pairs)
    table = compared(items, sample, "b", "a")
    if not paired.all():
        weight, right_by_run = items[["weight"]].to_numpy(), items[["a", "b"]].to_numpy()
        n_a, n_b = (weight * ~np.isnan(right_by_run)).T
        sum_a, sum_b = np.nan_to_num(weight * right_by_run).T
        gap = judgestats.mean_difference(sum_b, n_b, sum_a, n_a, sample)
        apart = pd.DataFrame(gap.columns("difference") | {"p_value": gap.p_value()})
        table.loc[~paired, list(apart)] = apart
    table.insert(0, "n_labelled", np.bincount(items["group"], minlength=len(pairs)))
    table = table.assign(**later.columns("agreement_b"))
    return table.assign(p_holm=core.adjusted(frame, pairs, table["p_value"]))
