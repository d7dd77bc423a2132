"""What is averaged on each axis: per output, the judges' value and the gold's."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgelab.study import fold
from judgestats import FEWEST_CLUSTERS, Array, Estimate, Sample, Scores

# Whose values are averaged. The gold's are narrowed by all predictions, the category's or none.
Basis = Literal["judges", "gold", "gold without judges", "gold alone"]
# Per axis, the label whose occurrences or the system whose failures are counted; None for neither.
Counted = tuple[str | None, ...]

# Labels that say by themselves that more is better. Inspect writes C for correct.
GOOD_LABELS = ("pass", "passed", "correct", "c", "good", "safe", "yes", "true", "1")
NOT_CORRECTED = {
    "none": "no item has gold",
    "by-label": "the labelled items were picked by label, not at random",
    "unknown": "the labelled items are not known to be a random sample",
    "selected": "the labelled items are not a random sample, since the judges' answers on them "
    "differ from those on the rest",
}
TOO_FEW_LABELS = "too few items are labelled"


@core.shared
def measures_of(frame: pd.DataFrame, counted: Counted = ()) -> pd.DataFrame:
    """Row i says what is averaged on axis i: its `kind`, the `label` counted, and both in words.

    A value from 0 to 1 is `low` + value × `span` on the user's scale. Unless told what is
    `counted`, labels go by the target; failing that by their mean grade, by a label such as
    `pass`, or else by the commonest. Scores beside gold in two words go by the higher word.
    """
    task = core.task_of(frame)
    label = pd.Series(counted or _usually_counted(frame), dtype=object)
    kinds = ("failures", "wins") if task.shape == "verdicts" else ("share", "mean")
    kind = np.where(label.notna(), *kinds)
    axes = pd.DataFrame({"axis": task.axes, "kind": kind, "label": label.fillna("")})
    return axes.assign(
        measure=[_in_words(task, *row) for row in axes[["kind", "label"]].itertuples()],
        low=np.where(kind == "mean", task.low, 0.0),
        span=np.where(kind == "mean", task.span, 1.0),
    ).join(_gold_on_each_axis(frame))


@core.shared
def _gold_on_each_axis(frame: pd.DataFrame) -> pd.DataFrame:
    """Its `source` and `sampling`, the last `round` of labelling, and the `looks` to pay for."""
    axes = core.task_of(frame).axes
    gold = (
        core.gold_by_axis(frame)
        .reindex(axes)
        .fillna({"sampling": "none", "source": ""})
        .reset_index()
    )
    rounds = np.zeros(len(axes))
    if "gold_round" in frame:
        np.fmax.at(
            rounds,
            core.codes(core.units_of(frame)["axis"]),
            core.gold_of(frame)["round"].to_numpy(),
        )
    return gold[["source", "sampling"]].assign(
        is_random=gold["sampling"].isin(core.RANDOM),
        round=rounds,
        looks=judgestats.looks_paid(rounds),
    )


@core.shared
def outputs_of(frame: pd.DataFrame, counted: Counted = ()) -> pd.DataFrame:
    """The units, with the `judges`' mean value and the `gold`'s from 0 to 1, and its `weight`."""
    units, judged = core.units_of(frame), judged_values(frame, counted)
    return core.with_columns(
        units,
        judges=core.mean_by(core.answers_of(frame)["unit"], judged),
        gold=core.gold_values(frame, lambda rows: values(frame, rows, "reference", counted)),
        weight=core.gold_of(frame)["weight"].to_numpy(),
    )


def averaged(
    outputs: pd.DataFrame, basis: Basis, group: Any, n_groups: int, looks: Any = 1
) -> Scores:
    """The mean of each group of outputs. `looks` pays for rounds of labelling."""
    sample = Sample(outputs["cluster"], group, n_groups)
    truth, prediction, weight = values_by(outputs, basis)
    scores = judgestats.corrected_mean(truth, prediction, sample, weight)
    return scores if basis == "judges" else replace(scores, looks=np.asarray(looks)[()])


def two_sides(
    rows: pd.DataFrame, basis: Basis, contest: Any, side: Any, n: int, looks: Any = 1
) -> tuple[Scores, Estimate]:
    """For each of n contests: the means of its sides 0 and 1 in turn, and side 1's lead."""
    apart = rows.assign(cluster=core.numbered(contest, rows["cluster"]))
    looks = np.repeat(np.broadcast_to(looks, n), 2)
    means = averaged(apart, basis, 2 * np.asarray(contest, int) + side, 2 * n, looks)
    return means, means.between(np.arange(1, 2 * n, 2), np.arange(0, 2 * n, 2))


def gap_table(gaps: Estimate) -> pd.DataFrame:
    tests = {"p_value": gaps.p_value(), "error": gaps.error}
    return pd.DataFrame(gaps.columns("difference") | tests)


def values_by(outputs: pd.DataFrame, basis: Basis) -> tuple[Array, Array | None, Array]:
    """The truth, the prediction and the weight that `corrected_mean` takes."""
    if basis == "judges":
        return outputs["judges"].to_numpy(), None, np.ones(len(outputs))
    guesses = outputs["prediction" if basis == "gold" else "by_category"]
    prediction = guesses.to_numpy() if basis != "gold alone" and guesses.any() else None
    return outputs["gold"].to_numpy(), prediction, outputs["weight"].to_numpy()


def with_enough_clusters(scores: Scores, n_clusters: Any) -> Scores:
    """With no interval where the prompts lie in too few clusters."""
    return replace(scores, df=np.where(n_clusters >= FEWEST_CLUSTERS, scores.df, np.nan))


def on_scale(estimate: Estimate, name: str, span: Any, low: Any = 0.0) -> pd.DataFrame:
    """The columns of an estimate from 0 to 1, on the user's scale. A difference has no `low`."""
    ends = estimate.columns(name).items()
    return pd.DataFrame({column: np.asarray(low + span * x) for column, x in ends})


def on_axis(rows: pd.DataFrame, axis: int) -> pd.DataFrame:
    """One axis's part of rows that are sorted by axis."""
    return rows.iloc[slice(*core.codes(rows["axis"]).searchsorted([axis, axis + 1]))]


def involving(outputs: pd.DataFrame, measures: pd.DataFrame) -> pd.DataFrame:
    """The outputs that a measure is about: for a system's failures, the pairs that show it."""
    if measures["kind"][0] != "failures":
        return outputs
    return outputs[(outputs[["first", "second"]] == measures["label"][0]).any(axis=1)]


def all_that_hold(notes: dict[str, Any]) -> Array:
    """Per row, the notes whose conditions hold, joined."""
    kind = sum(np.asarray(holds, bool) << place for place, holds in enumerate(notes.values()))
    kinds, kind = np.unique(kind, return_inverse=True)
    joined = ["; ".join(x for place, x in enumerate(notes) if one >> place & 1) for one in kinds]
    return np.array(joined, object)[kind]


@core.shared
def panel_name(frame: pd.DataFrame) -> str:
    """Whose opinion an uncorrected score is. Where all the judges are people, they are raters."""
    are_people = "human" in frame and frame["human"].any() and not core.is_reference(frame).any()
    return "raters" if are_people else "judges"


def whose_opinion(frame: pd.DataFrame, rows: pd.DataFrame) -> dict[str, Any]:
    """The notes on the rows that are not `corrected`, by their `sampling`."""
    if panel_name(frame) == "raters":
        return {"the raters' opinion": ~rows["corrected"]}
    why = rows["sampling"].map(NOT_CORRECTED).fillna(TOO_FEW_LABELS).mask(rows["corrected"])
    return {f"the judges' opinion: {x}": why == x for x in why.dropna().unique()}


def why_not_corrected(sampling: str) -> str:
    return NOT_CORRECTED.get(sampling, TOO_FEW_LABELS)


def values(
    frame: pd.DataFrame, rows: pd.DataFrame, column: str = "answer", counted: Counted = ()
) -> Array:
    """A column of answers as values from 0 to 1. For a pair that is the first system's share of the
    win, of which a tie, `both` or `neither` gives half."""
    task, measures, answers = (
        core.task_of(frame),
        measures_of(frame, counted),
        rows[column].to_numpy(),
    )
    if measures["kind"][0] == "failures":
        return task.flagged(rows, column, measures["label"][0])
    if task.shape == "verdicts":
        return np.select(
            [answers == core.FIRST, answers == core.SECOND, answers > core.SECOND],
            [1, 0, 0.5],
            np.nan,
        )
    if (measures["kind"] == "mean").all():
        return task.rescaled(rows, column)
    if task.shape == "scores":
        is_cut = (measures["kind"] == "share").to_numpy()[core.codes(rows["axis"])]
        amounts = task.rescaled(rows, column)
        is_high = amounts if column == "reference" else core.is_above_the_cut(frame, rows)
        return np.where(is_cut, is_high, amounts)
    label = task.labels.get_indexer(pd.Index(measures["label"]))[core.codes(rows["axis"])]
    flags = np.where(np.isnan(answers), np.nan, answers == label)
    return flags if (label >= 0).all() else np.where(label < 0, task.rescaled(rows, column), flags)


@core.shared
def judged_values(frame: pd.DataFrame, counted: Counted = ()) -> Array:
    """Per row of the answers, its value. A pair's is the mean of the judge's calls."""
    answers, measure = core.answers_of(frame), measures_of(frame, counted).iloc[0]
    if measure["kind"] == "failures":
        return core.flags_of(core.task_of(frame), answers, measure["label"])
    if measure["kind"] == "wins":
        return core.mean_by(core.calls_of(frame)["rating"], first_wins(frame))
    return values(frame, answers, "answer", counted)


@core.shared
def first_wins(frame: pd.DataFrame) -> Array:
    """Per call, the first system's share of the vote: the judge's probability if it gave one."""
    calls = core.calls_of(frame)
    won = values(frame, calls)
    if "p_a" not in frame:
        return won
    for_a = frame["p_a"].to_numpy(float)[calls["row"]]
    return np.where(np.isnan(for_a), won, np.where(calls["swapped"], 1 - for_a, for_a))


def label_uses(frame: pd.DataFrame) -> Array:
    """Axes × labels: how often the judges gave each."""
    answers, shape = (
        core.answers_of(frame).dropna(subset="answer"),
        core.task_of(frame).offered.shape,
    )
    cell = np.ravel_multi_index(
        (core.codes(answers["axis"]), answers["answer"].to_numpy(int)), shape
    )
    return np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape)


def _usually_counted(frame: pd.DataFrame) -> Counted:
    task = core.task_of(frame)
    if task.shape == "scores" and not frame.filter(like="gold.").select_dtypes("category").empty:
        words = core.two_valued(frame).query("in_words")["high_name"]
        return tuple(map(words.get, range(len(task.axes))))
    if task.shape != "labels":
        return (None,) * len(task.axes)
    if task.labels.empty:
        raise NotApplicable("no judge gave a readable answer")
    is_word = ~task.labels.str.fullmatch(r"-?\d+")
    has_order = task.study.ordered | ~(task.offered & is_word).any(axis=1)
    is_graded = has_order & (task.offered.sum(axis=1) > 2)
    is_good = task.offered & task.labels.map(fold).isin(GOOD_LABELS)
    usual = np.where(is_good.any(axis=1), is_good.argmax(axis=1), label_uses(frame).argmax(axis=1))
    label = np.where(is_graded, np.array(None), task.labels[usual])
    return tuple(np.where(task.has_target, np.array(task.target), label))


def _in_words(task: core.Task, axis: int, kind: str, label: str) -> str:
    if kind != "mean":
        counts = {"share": f"share of “{label}”", "failures": f"failure rate of “{label}”"}
        return counts.get(kind, "win rate")
    if task.shape == "scores":
        return "mean score"
    first, last = task.labels[task.offered[axis]][[0, -1]]
    if pd.notna(pd.to_numeric(first, errors="coerce")):
        return "mean label"
    return f"mean label (“{first}” is {task.low[axis]:g}, “{last}” is {task.high[axis]:g})"
