"""Given the gold, does a judge favour long outputs?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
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
    frame = core.with_settings(frame, target=target, **settings)
    table = given_the_gold(frame, core.is_longer(frame, core.graded_of(frame)))
    table.insert(table.shape[1] - 1, "p_holm", core.adjusted(frame, table, table.pop("p_value")))
    return core.task_of(frame).without_lone_axis(table)


def given_the_gold(frame: pd.DataFrame, trait: Array) -> pd.DataFrame:
    """Per judge and axis, the effect of a trait that is 1, 0 or NaN for each graded call."""
    task, table = core.task_of(frame), core.graded_judges(frame)
    calls = core.weighed(
        frame, core.graded_of(frame).assign(trait=trait).dropna(subset=["trait", "answer"])
    )
    sample, category = core.sample_of(frame, calls, table), core.category_of(calls)
    trait, weight = calls["trait"].to_numpy(), calls["weight"].to_numpy()
    if task.shape == "verdicts":
        table["measure"], values, strata = "accuracy", calls["right"].to_numpy(float), category
        in_gold = core.mean_by(sample.group, 2 * trait - 1, weight, len(table))
    else:
        table["measure"] = measure_names(frame)[task.places(table)]
        values, gold = measured(frame, calls, "answer"), measured(frame, calls, "reference")
        in_gold = judgestats.stratified_difference(gold, trait, category, sample, weight).value
        alike = core.bin_of(gold, SCORE_STRATA) if task.shape == "scores" else calls["reference"]
        values, strata = values - gold, core.numbered(category, alike.astype(int))
    effect = judgestats.stratified_difference(values, trait, strata, sample, weight)
    table = table.assign(n=core.count_items(calls, table), **effect_columns(effect))
    table.insert(table.shape[1] - 1, "in_reference", in_gold)
    return table


def effect_columns(effect: Estimate) -> dict[str, Any]:
    notes = {
        "no category has both kinds of item to compare": np.isnan(effect.value),
        core.TOO_FEW_CLUSTERS: np.isnan(effect.low),
    }
    return effect.columns("effect") | {
        "p_value": effect.p_value(),
        "note": core.first_that_holds(notes),
    }


@core.shared
def _counted_labels(frame: pd.DataFrame) -> Array:
    """Per axis, the label whose share is measured: the target, else the commonest gold or answer.

    It is −1 where the answers have an order, and are measured by that.
    """
    task, rows = core.task_of(frame), core.answers_of(frame)
    label = np.full(len(task.axes), -1)
    for column in ("answer", "reference") if task.level == "nominal" else ():
        common = core.commonest(core.codes(rows["axis"]), rows[column], len(task.axes), 1)[0]
        label = np.where(np.isnan(common), label.clip(0), common).astype(int)
    return np.where(task.has_target, task.labels.get_indexer(pd.Index([task.target])), label)


def measured(frame: pd.DataFrame, rows: pd.DataFrame, column: str) -> Array:
    """A column from 0 to 1: whether it is the counted label, or its place on the scale."""
    counted = _counted_labels(frame)[core.codes(rows["axis"])]
    return np.where(
        counted < 0, core.task_of(frame).rescaled(rows, column), rows[column] == counted
    )


def measure_names(frame: pd.DataFrame) -> Array:
    """Per axis, what `measured` gives."""
    task = core.task_of(frame)
    ordered = "score" if task.shape == "scores" else "place in the label order"
    return np.array([*(f"share of “{x}”" for x in task.labels), ordered])[_counted_labels(frame)]
