"""Given the gold, does a judge favour long outputs?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.answers import answers_of
from judgelab.analyses.core.graded import (
    adjusted,
    category_of,
    count_items,
    graded_judges,
    graded_of,
    sample_of,
    weighed,
)
from judgelab.analyses.core.groups import codes, commonest, mean_by, numbered
from judgelab.analyses.core.lengths import is_longer
from judgelab.analyses.core.notes import TOO_FEW_CLUSTERS, first_that_holds
from judgelab.analyses.core.ratings import bin_of
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.core.task import Task, task_of
from judgestats import Array, Estimate

SCORE_STRATA = 20


def length_bias(frame: pd.DataFrame, *, target: str | None = None, **settings: Any) -> pd.DataFrame:
    """Per judge: the `effect` of length on its answers, within category and given the gold.

    For pairs it is the accuracy where the better answer is the longer one, minus that where it is
    the shorter. Otherwise it is the judge's `measure` on outputs longer than their category's
    median, minus that on the others, among items with the same gold. A score counts as a share of
    the scale. `p_holm` is adjusted over the table, or question.

    `in_reference` is how far the gold itself favours length. Where that is large, noisy gold gives
    even a perfect judge an effect of the same sign.
    """
    frame = with_settings(frame, target=target, **settings)
    table = given_the_gold(frame, is_longer(frame, graded_of(frame)))
    table.insert(table.shape[1] - 1, "p_holm", adjusted(frame, table, table.pop("p_value")))
    return task_of(frame).without_lone_axis(table)


def given_the_gold(frame: pd.DataFrame, trait: Array) -> pd.DataFrame:
    """Per judge and axis, the effect of a trait that is 1, 0 or NaN for each graded call."""
    task, table = task_of(frame), graded_judges(frame)
    calls = weighed(frame, graded_of(frame).assign(trait=trait).dropna(subset=["trait", "answer"]))
    sample, category = sample_of(frame, calls, table), category_of(calls)
    trait, weight = calls["trait"].to_numpy(), calls["weight"].to_numpy()
    if task.shape == "verdicts":
        table["measure"], values, strata = "accuracy", calls["right"].to_numpy(float), category
        in_gold = mean_by(sample.group, 2 * trait - 1, weight, len(table))
    else:
        label = counted_labels(frame)
        table["measure"] = measure_names(task, label)[task.places(table)]
        values, gold = (measured(task, calls, side, label) for side in ("answer", "reference"))
        in_gold = judgestats.stratified_difference(gold, trait, category, sample, weight).value
        alike = bin_of(gold, SCORE_STRATA) if task.shape == "scores" else calls["reference"]
        values, strata = values - gold, numbered(category, alike.astype(int))
    effect = judgestats.stratified_difference(values, trait, strata, sample, weight)
    table = table.assign(n=count_items(calls, table), **effect_columns(effect))
    table.insert(table.shape[1] - 1, "in_reference", in_gold)
    return table


def effect_columns(effect: Estimate) -> dict[str, Any]:
    notes = {
        "no category has both kinds of item to compare": np.isnan(effect.value),
        TOO_FEW_CLUSTERS: np.isnan(effect.low),
    }
    return effect.columns("effect") | {"p_value": effect.p_value(), "note": first_that_holds(notes)}


def counted_labels(frame: pd.DataFrame) -> Array:
    """Per axis, the label whose share is measured: the target, else the commonest gold or answer.

    It is −1 where the answers have an order, and are measured by that.
    """
    task, rows = task_of(frame), answers_of(frame)
    label = np.full(len(task.axes), -1)
    for column in ("answer", "reference") if task.level == "nominal" else ():
        common = commonest(codes(rows["axis"]), rows[column], len(task.axes), 1)[0]
        label = np.where(np.isnan(common), label.clip(0), common).astype(int)
    return np.where(task.has_target, task.labels.get_indexer(pd.Index([task.target])), label)


def measured(task: Task, rows: pd.DataFrame, column: str, label: Array) -> Array:
    """A column from 0 to 1: whether it is the counted label, or its place on the scale."""
    counted = label[codes(rows["axis"])]
    return np.where(counted < 0, task.rescaled(rows, column), rows[column] == counted)


def measure_names(task: Task, label: Array) -> Array:
    ordered = "score" if task.shape == "scores" else "place in the label order"
    return np.array([*(f"share of “{name}”" for name in task.labels), ordered])[label]
