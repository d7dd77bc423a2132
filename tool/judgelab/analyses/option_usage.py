"""Which options does each judge use, and did the unused ones have a chance?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgelab.frame import VERDICTS, names_under
from judgestats import Sample

# Rarer options borrow the largest design effect of these, so that 300 labels cost no more than 6.
MOST_USED = 6


def option_usage(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and option: the `count` and `share` of readable answers, over all runs and orders.

    Where the count is 0, `chance_unused` is how likely that would be if each cluster's judges
    had swapped names at random. With logprobs: in how many calls the option was returned
    (`n_scored`), its `peak_probability`, and how often it came second. `note` tells an option that
    was scored and lost from one that was never returned.
    """
    frame = core.with_settings(frame, **settings)
    task = core.task_of(frame)
    task.need("labels", "verdicts")
    options = pd.Index(VERDICTS) if task.shape == "verdicts" else task.labels
    if options.empty:
        raise NotApplicable("needs at least one readable label")
    calls, (judges, sample) = core.calls_of(frame), core.by_judge(frame)
    chosen = calls.get("verdict", calls["answer"])
    calls = calls.assign(group=sample.group[calls["rating"]], option=chosen)
    answered = calls.dropna(subset="option").astype({"option": int})

    # A row per judge, which is a `group` of the sample, and option that it was offered.
    offered = task.offered[task.places(judges)]
    cells = pd.MultiIndex.from_arrays(np.nonzero(offered), names=["group", "option"])
    table = judges.take(cells.get_level_values("group").to_numpy()).set_index(cells)
    table["option"] = options[cells.get_level_values("option")]
    table["count"] = answered.groupby(["group", "option"]).size().reindex(cells, fill_value=0)
    table["share"] = table["count"] / table["count"].groupby("group").transform("sum")
    table = table.join(_intervals(table, answered, sample))
    is_unused = table["count"] == 0
    table["chance_unused"] = _chance_unused(task, answered, cells[is_unused])
    note = pd.Series("never chosen", cells)
    if names_under(frame, "logprob"):
        table = table.join(_logprobs(frame, calls, options))
        why = {True: ": scored, and lost", False: ": not returned"}
        note += (table["n_scored"] > 0).astype(object).map(why).fillna("")
    table = table.assign(note=note.where(is_unused, "")).reset_index(drop=True)
    if task.shape == "verdicts":  # a draw that nobody gave was perhaps not on offer
        is_given = table.groupby(["axis", "option"])["count"].transform("any")
        table = table[is_given | table["option"].isin(["A", "B", *names_under(frame, "logprob")])]
    return task.without_lone_axis(table.reset_index(drop=True))


def _intervals(table: pd.DataFrame, calls: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    """Repeats of an item are taken together, as clusters are."""
    group, option = (table.index.get_level_values(x).to_numpy() for x in ("group", "option"))
    on_axis = table["count"].groupby([table["axis"], option]).transform("sum")
    rank = on_axis.groupby("group").rank(method="first", ascending=False).to_numpy()
    n, exact = np.bincount(calls["rating"], minlength=len(sample)), {}
    for place in range(1, MOST_USED + 1) if sample.is_clustered or n.max() > 1 else ():
        if (rank == place).any():
            one = core.mean_by(group, np.where(rank == place, option, np.nan))[calls["group"]]
            hits = core.sum_by(calls["rating"], calls["option"] == one, len(sample))
            exact[place] = judgestats.rate(hits, n, sample)[group]
    effect = np.max([np.ones(len(table)), *(x.design_effect for x in exact.values())], axis=0)
    worth = sample.total(n > 0)[group] / effect
    ends = np.array(judgestats.share(table["share"] * worth, worth).interval())
    for place, found in exact.items():
        ends = np.where(rank == place, found.interval(), ends)
    return pd.DataFrame({"share_low": ends[0], "share_high": ends[1]}, table.index)


def _chance_unused(task: core.Task, calls: pd.DataFrame, unused: pd.Index) -> "pd.Series[float]":
    """The product, over a judge's clusters, of the share of their judges who avoid the option."""
    if unused.empty:
        return pd.Series(np.nan, unused)
    used = calls[["axis", "cluster", "group", "option"]].drop_duplicates()
    seen = used.drop_duplicates(["cluster", "group"]).drop(columns="option")
    share = (
        used.groupby(["axis", "cluster", "option"]).size()
        / seen.groupby(["axis", "cluster"]).size()
    )
    avoided = (1 - share[share < 1]).reset_index(name="share")
    seen = seen[seen["group"].isin(unused.get_level_values("group"))].merge(avoided)
    chance = seen.groupby(["group", "option"])["share"].prod().reindex(unused, fill_value=1)
    if task.shape != "verdicts" or task.study.shuffled:
        return chance
    # Even with no other judge, a pick should fall on either slot.
    picks = used[used["option"] <= core.SECOND].groupby("group")["cluster"].nunique()
    by_luck = (0.5**picks).reindex(unused.get_level_values("group"), fill_value=1).to_numpy()
    return chance.where(unused.get_level_values("option") > core.SECOND, np.fmin(chance, by_luck))


def _logprobs(frame: pd.DataFrame, calls: pd.DataFrame, options: pd.Index) -> pd.DataFrame:
    """These columns are empty for a judge that returned none."""
    logprobs = (
        frame.filter(regex=r"^logprob\.").take(calls["row"].to_numpy()).set_index(calls["group"])
    )
    logprobs = logprobs.set_axis(names_under(frame, "logprob"), axis="columns").dropna(how="all")
    rank = logprobs.rank(axis=1, ascending=False, method="min").reindex(columns=options)
    columns: dict[str, Any] = {
        "n_scored": rank.groupby("group").count().astype("Int64"),
        "peak_probability": np.exp(logprobs.groupby("group").max().reindex(columns=options)),
        "n_second": (rank == 2).groupby("group").sum().astype("Int64"),
    }
    numbers = pd.RangeIndex(len(options), name="option")
    return pd.DataFrame({name: x.set_axis(numbers, axis=1).stack() for name, x in columns.items()})
