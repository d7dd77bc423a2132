"""A guess at each output's gold from the judges' answers, which narrows the corrected scores."""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.quantities import Counted, judged_values, measures_of, on_axis, outputs_of
from judgestats import Array

# Past these, only the judges' mean predicts the gold.
MOST_JUDGES, MOST_OTHER_ANSWERS = 50, 10


@core.shared
def predicted_outputs(frame: pd.DataFrame, counted: Counted = ()) -> pd.DataFrame:
    """`outputs_of`, with a `prediction` of the gold where that is a random sample; elsewhere 0.

    `by_category` is the same without the judges' answers.
    """
    outputs, measures = outputs_of(frame, counted), measures_of(frame, counted)
    prediction, by_category = np.zeros((2, len(outputs)))
    for axis in measures.index[measures["is_random"]]:
        rows = on_axis(outputs, axis)
        if not 0 < rows["gold"].count() < len(rows):
            continue
        columns = predictors(frame, axis, counted)
        if measures["kind"][axis] == "wins":
            prediction[rows.index] = _from_both_sides(rows, columns)
        else:
            prediction[rows.index] = predicted(rows, rows["gold"], columns, system_numbers(rows))
            if "category" in rows:
                none = np.zeros((len(rows), 1))
                by_category[rows.index] = predicted(rows, rows["gold"], none, system_numbers(rows))
    return core.with_columns(outputs, prediction=prediction, by_category=by_category)


def predicted(outputs: pd.DataFrame, truth: Any, columns: Array, group: Array) -> Array:
    """Per output, a guess at `truth` from these predictors, with slopes for each group."""
    category = core.numbered(outputs["category"]) if "category" in outputs else 0 * group
    weight, cluster = outputs["weight"].to_numpy(), outputs["cluster"].to_numpy()
    return judgestats.predict(np.asarray(truth), weight, columns, category, group, cluster)


def predictors(frame: pd.DataFrame, axis: int, counted: Counted = ()) -> Array:
    """A row per output: the judges' mean, and whatever else in their answers may tell the gold."""
    task, everything = core.task_of(frame), outputs_of(frame, counted)
    outputs, answers = on_axis(everything, axis), on_axis(core.answers_of(frame), axis)
    unit, judge = answers["unit"].to_numpy() - outputs.index[0], core.numbered(answers["judge"])
    judged, mean = judged_values(frame, counted)[answers.index], _filled(outputs["judges"])
    columns, answered = [mean], ~np.isnan(judged)
    if outputs["cluster"].duplicated().any():
        columns.append(core.mean_by(outputs["cluster"], mean)[outputs["cluster"]])
    if not answered.all():
        columns.append(core.mean_by(unit, answered))
    if task.shape == "scores":
        for other in np.delete(np.arange(len(task.axes)), axis)[:MOST_OTHER_ANSWERS]:
            by_thing = on_axis(everything, other).set_index("thing")["judges"]
            columns.append(_filled(by_thing.reindex(outputs["thing"])))
    labels = task.labels[task.offered[axis]]
    if task.shape == "labels" and 2 < len(labels) <= MOST_OTHER_ANSWERS:
        for label in labels.drop(measures_of(frame, counted)["label"][axis], errors="ignore"):
            columns.append(_filled(core.mean_by(unit, task.flagged(answers, "answer", label))))
    if 0 < judge.max() < MOST_JUDGES:
        by_judge = np.tile(mean, (judge.max() + 1, 1))
        by_judge[judge[answered], unit[answered]] = judged[answered]
        columns.extend(by_judge)
    return np.array(columns).T


def system_numbers(outputs: pd.DataFrame) -> Array:
    return core.numbered(outputs["system"]) if "system" in outputs else np.zeros(len(outputs), int)


def _from_both_sides(pairs: pd.DataFrame, columns: Array) -> Array:
    """Each comparison is predicted for both its systems, so that each has its own correction."""
    truth, system = np.append(pairs["gold"], 1 - pairs["gold"]), [pairs["first"], pairs["second"]]
    both = pd.concat([pairs, pairs]), truth, np.vstack([columns, 1 - columns])
    for_first, for_second = predicted(*both, core.numbered(pd.concat(system))).reshape(2, -1)
    return np.asarray(for_first + 1 - for_second) / 2


def _filled(means: Any) -> Array:
    """With their own mean in each gap."""
    means = pd.Series(means, copy=False)
    return means.fillna(np.nan_to_num(means.mean())).to_numpy()
