"""Where does a system win, and where does it fail?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.groups import first_rows, grouped, numbered, sum_by
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.core.task import task_of
from judgelab.analyses.quantities import (
    Basis,
    averaged,
    measures_of,
    on_axis,
    on_scale,
    predicted_outputs,
    with_enough_clusters,
)
from judgelab.analyses.standings import baselines_of, corrected_systems, system_outputs, systems_of
from judgelab.analyses.system_differences import DIFFERENCE, paired_gaps
from judgelab.analyses.system_scores import scores_on
from judgelab.errors import NotApplicable
from judgestats import FEWEST_CLUSTERS, Array, Sample, Scores

MOST_CATEGORIES = 30


def category_scores(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis, category and system: its `score` there, and its `difference` from `versus`.

    That is the baseline, or else the overall leader. For pairs the score is the share of its
    comparisons that it won, the difference is from a draw, and a target has its `failure_rate`.
    The table is `corrected` if a random sample gives each cell gold on ten items, or on all.
    `detectable` means that `p_holm`, adjusted over the axis, is below 0.05. It lists the 30 largest
    categories.
    """
    frame = with_settings(frame, **settings)
    if len(systems_of(frame)) < 2 or "category" not in frame or frame["category"].nunique() < 2:
        raise NotApplicable("needs two systems and two categories")
    tables = [_split(frame, axis) for axis in measures_of(frame).index]
    table = pd.concat(tables, ignore_index=True)
    if table["difference"].isna().all():
        raise NotApplicable("needs a category that holds two systems")
    return table


def _split(frame: pd.DataFrame, axis: int) -> pd.DataFrame:
    measure, names = measures_of(frame).iloc[axis], systems_of(frame)
    outputs = on_axis(system_outputs(frame), axis)
    largest = outputs["category"].value_counts().index[:MOST_CATEGORIES]
    outputs = outputs[outputs["category"].isin(largest)]
    if measure["kind"] == "wins":
        outputs = _from_each_side(outputs)
    outputs = outputs.assign(cluster=numbered(outputs["category"], outputs["cluster"]))
    table, cell = grouped(outputs, "category", "system")
    system, n_labelled = table["system"].to_numpy(), sum_by(cell, outputs["gold"].notna())
    has_gold = n_labelled >= np.minimum(np.bincount(cell), FEWEST_CLUSTERS)
    corrected = bool((has_gold & corrected_systems(frame, axis)[system]).all())
    basis: Basis = "gold" if corrected else "judges"

    def means(rows: pd.DataFrame, cell: Array) -> Scores:
        scores = averaged(rows, basis, cell, len(table), measure["looks"])
        sample = Sample(rows["cluster"], cell, len(table))
        return with_enough_clusters(scores, sample.count_clusters(rows[basis].notna().to_numpy()))

    scores = means(outputs, cell)
    table = table.assign(
        system=names[system], n=sum_by(cell, outputs["judges"].notna(), len(table))
    )
    table = table.join(on_scale(scores, "score", measure["span"], measure["low"]))
    if measure["kind"] == "wins":
        met = pd.Series(outputs["opponent"].to_numpy()).groupby(cell).agg(["min", "max"])
        table["versus"] = np.where(met["min"] == met["max"], names[met["min"]], "the others")
        table[DIFFERENCE] = table[["score", "score_low", "score_high"]] - 0.5
        p_value = scores.p_value(0.5)
        if target := task_of(frame).target:
            failures = predicted_outputs(frame, (target,) * len(task_of(frame).axes))
            own = outputs["system"].to_numpy() == names.get_loc(target)
            failed = means(failures.loc[outputs.index[own]], cell[own])
            table = table.assign(**failed.columns("failure_rate"))
    else:
        baseline = baselines_of(frame)[0]
        versus = baseline if baseline >= 0 else scores_on(frame, axis).index[0]
        is_versus = pd.Series(table.index).where(system == versus)
        b = is_versus.groupby(table["category"]).transform("max")[system != versus].dropna()
        by_cell = outputs.assign(system=cell)
        gaps = paired_gaps(by_cell, basis, scores, b.index.to_numpy(), b.to_numpy(int))
        gaps = gaps.set_axis(b.index).reindex(table.index)
        table["versus"], p_value = names[versus], gaps["p_value"]
        table[DIFFERENCE] = gaps[DIFFERENCE] * measure["span"]
    # With two systems in pairs, each category's second row only mirrors its first.
    test = (
        numbered(table["category"].astype("category"))
        if measure["kind"] == "wins" and len(names) == 2
        else np.arange(len(table))
    )
    table["p_holm"] = judgestats.holm(np.asarray(p_value)[first_rows(test)])[test]
    table.insert(0, "axis", measure["axis"])
    return table.assign(
        detectable=table["p_holm"] < 0.05,
        corrected=corrected,
        measure=measure["measure"],
        kind=measure["kind"],
    )


def _from_each_side(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each comparison once for each `system`, with its `opponent` and its share of the win."""
    turned = 1 - pairs[["judges", "gold", "prediction"]]
    if not pairs["prediction"].any():
        turned["prediction"] = 0.0
    return pd.concat(
        [
            pairs.assign(system=pairs["first"], opponent=pairs["second"]),
            pairs.assign(system=pairs["second"], opponent=pairs["first"], **turned),
        ]
    )
