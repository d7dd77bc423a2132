"""Against the gold: how often is each judge right, and how much of that is beyond chance?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgestats import Array

SAMPLING_NOTES = {
    "by-label": "gold was drawn by label, and is weighed back to the file's own mix",
    "unknown": "holds for the labelled items, which may not be a random sample",
    "selected": "holds for the labelled items only, which are not a random sample",
}
NO_MIX = "the labels are too many, or the clusters too few, for an interval at that mix"


def judge_accuracy(
    frame: pd.DataFrame,
    *,
    target: str | None = None,
    tolerance: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Per judge, and axis where there are several: `accuracy`, and `kappa` with the gold.

    accuracy, kappa      over the `n` items with gold and a readable answer; runs and orders are
                         averaged. `baseline` is the accuracy of the best constant answer
    agreement            what the verdict rests on: κ over all `n_asked` items, with credit for near
                         misses. A missing label agrees with nothing, and a missing score is a guess
    agreement_worst      the same, with each missing answer as the worst there is
    agreement_answered   the same, without the missing answers
    kappa_within         as `agreement_worst`, with chance taken within each category. `n_unusual`
                         items have gold that differs from their category's usual
    n_missing            items that lack an answer; on `n_absent` only other judges have rows

    A score is right within `tolerance` of the scale, or by its `cut` if the gold is pass or fail.
    `r` shows whether it ranks as the gold does, and `bias` a steady offset on the scale.
    A target adds `target_kappa`, and `sensitivity` and `specificity` over readable answers.
    """
    frame = core.with_settings(frame, target=target, tolerance=tolerance, **settings)
    task = core.task_of(frame)

    # `asked` has a row per call on an item with gold: its `answer`, the gold as `reference`,
    # whether it is `right`, and its `weight`. Its `group` is its judge's row in the table. A call
    # that only other judges made is `absent`. Where the human raters tie, a call has a row for each
    # tied answer, and `part` is that answer's fraction. `share` is the row's fraction of one item.
    table = core.graded_judges(frame)
    asked = core.graded_of(frame)
    answered = core.answered_of(frame)
    table["n"] = core.count_items(answered, table)
    table["n_asked"] = core.count_items(asked, table)
    table["n_missing"] = core.count_items(asked[asked["answer"].isna()], table)
    table["n_absent"] = core.count_items(asked[asked["absent"]], table)
    table["n_clusters"] = core.sample_of(frame, asked, table).count_clusters()
    table = table.join(_figures(frame, asked, answered))

    # Gold drawn by label leaves the file's mix in doubt, so an interval spans each possible mix.
    for mix in range(1, len(core.weights_of(frame))):
        other = _figures(frame, core.weighed(frame, asked, mix), core.weighed(frame, answered, mix))
        table = table.assign(**_spanning(table, other))

    table = table.join(core.best_constant(frame, answered)).fillna({"baseline_answer": ""})
    table["constant_answer"] = _constant_answers(frame, table).where(table["n"] > 0, "")
    if "kappa_within" in table:
        table["n_unusual"] = _count_unusual(frame, asked, table)
    if core.is_cut(frame).any():
        cuts = table.join(core.cuts_of(frame)["all"], on=["axis", "judge"])["all"]
        table["cut"] = cuts.where(np.isfinite(cuts) & core.is_cut(frame)[task.places(table)])
    if task.shape == "verdicts" and core.answers_of(frame)["both_orders"].any():
        table = table.join(_by_order(frame, asked, table))
    table = table.join(core.gold_by_axis(frame).rename(columns={"source": "reference"}), on="axis")
    table["note"] = _notes(frame, asked, table)
    return task.without_lone_axis(table.drop(columns="n_tied"))


def _figures(frame: pd.DataFrame, asked: pd.DataFrame, answered: pd.DataFrame) -> pd.DataFrame:
    """Accuracy, κ and the rest. Each sample is grouped by judge and axis, as the table is."""
    task, table = core.task_of(frame), core.graded_judges(frame)
    has_gaps = len(answered) < len(asked)
    of_asked = core.sample_of(frame, asked, table)
    sample = core.sample_of(frame, answered, table) if has_gaps else of_asked
    weight = answered["weight"]

    accuracy = judgestats.rate(weight * answered["right"], weight, sample)
    overall = at_worst = if_answered = core.agreement(frame, asked, of_asked)
    if has_gaps:
        at_worst = core.agreement(frame, asked, of_asked, worst=True)
        if_answered = core.agreement(frame, answered, sample)
    kappa = if_answered
    if task.level == "ordinal":  # here `agreement` gives credit for near misses, and `kappa` none
        answer, gold, _ = core.coded(frame, answered)
        kappa = core.cohen_kappa(answer, gold, answered, sample)
    columns = {
        **accuracy.columns("accuracy"),
        **kappa.columns("kappa"),
        **overall.columns("agreement"),
        **at_worst.columns("agreement_worst"),
        **if_answered.columns("agreement_answered"),
    }

    if (category := core.category_of(asked)).any():
        within = core.agreement(frame, asked, of_asked, worst=True, within=category)
        columns |= within.columns("kappa_within")
    if task.looks_ordered.any():
        given, gold = task.values(asked["answer"]), task.values(asked["reference"])
        applies = asked["weight"] * task.looks_ordered[core.codes(asked["axis"])]
        if_ordered = judgestats.weighted_kappa(given, gold, of_asked, applies)
        columns |= if_ordered.columns("agreement_if_ordered")
    if task.level != "nominal":
        given, gold = task.values(answered["answer"]), task.values(answered["reference"])
        span = task.span[task.places(table)]
        bias = judgestats.paired_difference(given - gold, sample, weight, span / 2, span)
        columns |= judgestats.pearson(given, gold, sample, weight).columns("r")
        columns |= bias.columns("bias")
        columns["mean_abs_error"] = core.mean_by(
            sample.group, abs(given - gold), weight, len(table)
        )
    if task.target:
        said = task.flagged(answered, "answer", task.target)
        truly = task.flagged(answered, "reference", task.target)
        applies = weight * task.has_target[core.codes(answered["axis"])]
        columns |= core.share_of(said == 1, applies * (truly == 1), sample).columns("sensitivity")
        columns |= core.share_of(said == 0, applies * (truly == 0), sample).columns("specificity")
        columns |= core.target_kappa(frame, asked, of_asked).columns("target_kappa")
    return pd.DataFrame(columns)


def _spanning(table: pd.DataFrame, other: pd.DataFrame) -> dict[str, Any]:
    """The ends of the intervals that hold both tables' own."""
    lows = {x: np.minimum(table[x], other[x]) for x in other.columns if x.endswith("_low")}
    return lows | {x: np.maximum(table[x], other[x]) for x in other.columns if x.endswith("_high")}


def _constant_answers(frame: pd.DataFrame, table: pd.DataFrame) -> "pd.Series[str]":
    """Each judge's answer if it never gives another, on any item; else nothing."""
    task = core.task_of(frame)
    ends = core.calls_of(frame).groupby(["judge", "axis"])["answer"].agg(["min", "max"])
    only = table[["judge", "axis"]].join(ends, on=["judge", "axis"]).query("min == max")["min"]
    if len(task.systems) > 2:  # "the first system by name" is a different one from pair to pair
        only = only[~only.isin([core.FIRST, core.SECOND, core.INCONSISTENT])]
    names = only.map(lambda x: f"{x:g}" if task.shape == "scores" else task.labels[int(x)])
    return names.astype("str").reindex(table.index, fill_value="")


def _count_unusual(frame: pd.DataFrame, asked: pd.DataFrame, table: pd.DataFrame) -> Array:
    """Items whose gold is not their category's commonest, or for scores is far from its median."""
    rows = asked[asked["part"] == 1]  # where the raters are level, nothing is unusual
    _, gold, order = core.coded(frame, rows)
    stratum = core.numbered(rows["group"], core.category_of(rows), order)
    if core.task_of(frame).shape == "scores":
        usual = pd.Series(gold).groupby(stratum).quantile(0.5, "lower").to_numpy()
    else:
        usual = core.commonest(stratum, gold, len(rows), most=1, weight=rows["share"].to_numpy())[0]
    differs = np.abs(gold - usual[stratum]) > core.tolerance_of(frame)[core.codes(rows["axis"])]
    return core.sum_by(rows["group"], rows["share"] * differs, len(table)).round().astype(int)


def _by_order(frame: pd.DataFrame, asked: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """From each judge's first run: the items right in each order and in both."""
    rows = asked[~asked["absent"]].drop_duplicates(["rating", "reference"])
    answers = core.answers_of(frame)[["in_order", "in_reverse"]].to_numpy()[rows["rating"]]
    (plain, mirrored), part = answers.T, rows["part"]
    right_in_order, right_in_reverse = (answers == rows[["reference"]].to_numpy()).T
    names_one_winner = (plain == mirrored) & np.isin(plain, (core.FIRST, core.SECOND))
    consistent = part * core.weights_of(frame)[0, rows["unit"]] * names_one_winner
    sample = core.sample_of(frame, rows, table)
    counts = {"first_order": right_in_order, "swapped": right_in_reverse}
    counts["both"] = right_in_order & right_in_reverse
    return pd.DataFrame(
        {f"n_right_{x}": sample.total(part * counts[x]).round().astype(int) for x in counts}
        | core.share_of(right_in_order, consistent, sample).columns("accuracy_when_consistent")
    )


def _notes(frame: pd.DataFrame, asked: pd.DataFrame, table: pd.DataFrame) -> list[str]:
    runs = asked["run"].mask(asked["absent"]).groupby(asked["group"]).nunique()
    one_answer = ~core.varies(core.coded(frame, asked)[1], core.sample_of(frame, asked, table))
    rows = table.assign(n_runs=runs, one_answer=one_answer).to_dict("records")
    return ["; ".join(_caveats(row)) for row in rows]


def _caveats(row: dict[Any, Any]) -> Iterator[str]:
    if not row["n"]:
        yield "no readable answer on a labelled item"
        return
    if row["sampling"] in SAMPLING_NOTES:
        yield SAMPLING_NOTES[row["sampling"]]
    if row["one_answer"]:
        yield "the gold gives one answer throughout, so κ is undefined"
    if np.isnan(row["accuracy_low"]):
        yield NO_MIX if row["sampling"] == "by-label" else core.TOO_FEW_CLUSTERS
    if row["n_missing"] and "sensitivity" in row:
        yield "sensitivity and specificity leave out the missing answers"
    if row["n_tied"]:
        yield f"the raters are level on {row['n_tied']:,} items, where each answer counts in part"
    if row["n_runs"] > 1:
        yield f"averages {row['n_runs']} runs, which `drift` compares"
