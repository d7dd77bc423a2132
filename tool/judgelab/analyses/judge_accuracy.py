"""Against the gold: how often is each judge right, and how much of that is beyond chance?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.against_gold import (
    agreement,
    best_constant,
    coded,
    cohen_kappa,
    share_of,
    target_kappa,
    varies,
)
from judgelab.analyses.core.answers import answers_of
from judgelab.analyses.core.calls import calls_of
from judgelab.analyses.core.cuts import cuts_of
from judgelab.analyses.core.gold_sample import gold_by_axis, weights_of
from judgelab.analyses.core.graded import (
    answered_of,
    category_of,
    count_items,
    graded_judges,
    graded_of,
    is_cut,
    sample_of,
    tolerance_of,
    weighed,
)
from judgelab.analyses.core.groups import codes, commonest, mean_by, numbered, sum_by
from judgelab.analyses.core.notes import TOO_FEW_CLUSTERS
from judgelab.analyses.core.pairs import SECOND
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.core.task import task_of
from judgestats import Array

SAMPLING_NOTES = {
    "by-label": "gold was drawn by label, and is weighed back to the file's own mix",
    "unknown": "holds for the labelled items, which may not be a random sample",
    "selected": "holds for the labelled items only, which are not a random sample",
}


def judge_accuracy(
    frame: pd.DataFrame,
    *,
    target: str | None = None,
    tolerance: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Per judge, and axis where there are several: `accuracy`, and `kappa` with the gold.

    Both are over the `n` items with gold and a readable answer, with runs and orders averaged.
    `baseline` is the accuracy of the best constant answer, `baseline_answer`.

    The verdict rests on `agreement`: κ over all `n_asked` items, with credit for near misses on
    ordered labels and scores. `n_missing` items lack an answer, and on `n_absent` of them the judge
    has no row where another judge has. Those count against it; in `agreement_worst` as the worst
    answer there is, and in `agreement_answered` not at all. `kappa_within` takes chance within each
    category, and `n_unusual` items have gold that differs from their category's usual.

    A score is right within `tolerance` of the scale, or by its `cut` if the gold is pass or fail.
    `r` shows whether it ranks as the gold does, and `bias` a steady offset on the scale.
    A target adds `target_kappa`, and `sensitivity` and `specificity` over readable answers.
    """
    frame = with_settings(frame, target=target, tolerance=tolerance, **settings)

    # `asked` has a row per call on an item with gold: its `answer`, the gold as `reference`,
    # whether it is `right`, its `weight`, and as `group` the row of the table that it belongs to.
    asked, answered, table = graded_of(frame), answered_of(frame), graded_judges(frame)
    table = table.assign(
        n=count_items(answered, table),
        n_asked=count_items(asked, table),
        n_missing=count_items(asked[asked["answer"].isna()], table),
        n_absent=count_items(asked[asked["absent"]], table),
        n_clusters=sample_of(frame, asked, table).count_clusters(),
    )

    figures = _figures(frame, asked, answered)
    # Gold drawn by label leaves the file's mix in doubt, so an interval spans each possible mix.
    for mix in range(1, len(weights_of(frame))):
        other = _figures(frame, weighed(frame, asked, mix), weighed(frame, answered, mix))
        lows, highs = (list(figures.filter(regex=end)) for end in ("_low$", "_high$"))
        figures[lows] = np.minimum(figures[lows], other[lows])
        figures[highs] = np.maximum(figures[highs], other[highs])
    table = table.join(figures).join(best_constant(frame, answered))

    task, gold = task_of(frame), gold_by_axis(frame).loc[table["axis"]].set_axis(table.index)
    table["baseline_answer"] = table["baseline_answer"].fillna("")
    table["constant_answer"] = _constant_answers(frame, table).where(table["n"] > 0, "")
    if "kappa_within" in table:
        table["n_unusual"] = _count_unusual(frame, asked, table)
    if is_cut(frame).any():
        cuts = table.join(cuts_of(frame)["all"], on=["axis", "judge"])["all"]
        table["cut"] = cuts.where(table["axis"].isin(task.axes[is_cut(frame)]))
    if task.shape == "verdicts" and answers_of(frame)["both_orders"].any():
        table = table.join(_by_order(frame, asked, table))
    table = table.assign(reference=gold["source"], sampling=gold["sampling"])
    return task.without_lone_axis(table.assign(note=_notes(frame, asked, table, gold["n_tied"])))


def _figures(frame: pd.DataFrame, asked: pd.DataFrame, answered: pd.DataFrame) -> pd.DataFrame:
    """Every figure that has an interval."""
    task, table = task_of(frame), graded_judges(frame)
    has_gaps, everything = len(answered) < len(asked), sample_of(frame, asked, table)
    sample, weight = (
        sample_of(frame, answered, table) if has_gaps else everything,
        answered["weight"],
    )

    overall = agreement(frame, asked, everything)
    if_answered = agreement(frame, answered, sample) if has_gaps else overall
    found = {
        "accuracy": share_of(answered["right"], weight, sample),
        "kappa": if_answered,
        "agreement": overall,
        "agreement_worst": agreement(frame, asked, everything, worst=True) if has_gaps else overall,
        "agreement_answered": if_answered,
    }
    if (category := category_of(asked)).any():
        found["kappa_within"] = agreement(frame, asked, everything, worst=True, within=category)
    if task.looks_ordered.any():
        amounts = task.values(asked["answer"]), task.values(asked["reference"])
        if_ordered = asked["weight"] * task.looks_ordered[codes(asked["axis"])]
        found["agreement_if_ordered"] = judgestats.weighted_kappa(*amounts, everything, if_ordered)
    if task.level == "ordinal":
        found["kappa"] = cohen_kappa(*coded(frame, answered)[:2], answered, sample)
    if task.level != "nominal":
        given, gold = task.values(answered["answer"]), task.values(answered["reference"])
        span = task.span[task.axes.get_indexer(table["axis"])]
        found["r"] = judgestats.pearson(given, gold, sample, weight)
        found["bias"] = judgestats.paired_difference(given - gold, sample, weight, span / 2, span)
    if task.target:
        said, truly = (task.flagged(answered, x, task.target) for x in ("answer", "reference"))
        applies = weight * task.has_target[codes(answered["axis"])]
        found["sensitivity"] = share_of(said == 1, applies * (truly == 1), sample)
        found["specificity"] = share_of(said == 0, applies * (truly == 0), sample)
        found["target_kappa"] = target_kappa(frame, asked, everything)

    figures = pd.concat([pd.DataFrame(x.columns(name)) for name, x in found.items()], axis=1)
    if task.level != "nominal":
        figures["mean_abs_error"] = mean_by(sample.group, abs(given - gold), weight, len(table))
    return figures


def _constant_answers(frame: pd.DataFrame, table: pd.DataFrame) -> "pd.Series[str]":
    """Each judge's answer if it never gives another, on any item; else nothing."""
    task = task_of(frame)
    ends = calls_of(frame).groupby(["judge", "axis"])["answer"].agg(["min", "max"])
    only = table[["judge", "axis"]].join(ends, on=["judge", "axis"]).query("min == max")["min"]
    if len(task.systems) > 2:  # "the first system by name" is a different one from pair to pair
        only = only[only > SECOND]
    names = only.map(lambda x: f"{x:g}" if task.shape == "scores" else task.labels[int(x)])
    return names.astype("str").reindex(table.index, fill_value="")


def _count_unusual(frame: pd.DataFrame, asked: pd.DataFrame, table: pd.DataFrame) -> Array:
    """Items whose gold is not their category's commonest, or for scores is far from its median."""
    rows = asked[asked["part"] == 1]  # where the raters are level, nothing is unusual
    _, gold, order = coded(frame, rows)
    stratum = numbered(rows["group"], category_of(rows), order)
    if task_of(frame).shape == "scores":
        usual = pd.Series(gold).groupby(stratum).quantile(interpolation="lower").to_numpy()
    else:
        usual = commonest(stratum, gold, len(rows), 1, rows["share"].to_numpy())[0]
    differs = np.abs(gold - usual[stratum]) > tolerance_of(frame)[codes(rows["axis"])]
    return sum_by(rows["group"], rows["share"] * differs, len(table)).round().astype(int)


def _by_order(frame: pd.DataFrame, asked: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """From each judge's first run: the items right in each order and in both."""
    rows = asked[~asked["absent"]].drop_duplicates(["rating", "reference"])
    answers = answers_of(frame)[["in_order", "in_reverse"]].to_numpy()[rows["rating"]]
    (plain, mirrored), part = answers.T, rows["part"]
    first, second = (answers == rows[["reference"]].to_numpy()).T
    consistent = (
        part * weights_of(frame)[0, rows["unit"]] * ((plain == mirrored) & (plain <= SECOND))
    )
    sample = sample_of(frame, rows, table)
    counts = {"first_order": first, "swapped": second, "both": first & second}
    return pd.DataFrame(
        {f"n_right_{x}": sample.total(part * counts[x]).round().astype(int) for x in counts}
        | share_of(first, consistent, sample).columns("accuracy_when_consistent")
    )


def _notes(
    frame: pd.DataFrame, asked: pd.DataFrame, table: pd.DataFrame, n_tied: "pd.Series[int]"
) -> "pd.Series[str]":
    runs = asked[~asked["absent"]].groupby("group")["run"].nunique().reindex(table.index)
    one_answer = ~varies(coded(frame, asked)[1], sample_of(frame, asked, table))
    leaves_out = (table["n_missing"] > 0) & ("sensitivity" in table)
    notes = [
        table["sampling"].map(SAMPLING_NOTES).fillna(""),
        np.where(one_answer, "the gold gives one answer throughout, so κ is undefined", ""),
        np.where(
            table["accuracy_low"].isna() & (table["sampling"] != "by-label"), TOO_FEW_CLUSTERS, ""
        ),
        np.where(leaves_out, "sensitivity and specificity leave out the missing answers", ""),
        n_tied.map(
            "the raters are level on {:,} items, where each answer counts in part".format
        ).where(n_tied > 0, ""),
        runs.map("averages {:.0f} runs, which `drift` compares".format).where(runs > 1, ""),
    ]
    joined = pd.Series(["; ".join(filter(None, parts)) for parts in zip(*notes, strict=True)])
    return joined.where(table["n"] > 0, "no readable answer on a labelled item")
