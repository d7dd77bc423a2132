"""Where does a system win, and where does it fail?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.predictions import predicted_outputs
from judgelab.analyses.quantities import averaged, on_scale, with_enough_clusters
from judgelab.analyses.shared_prompts import on_shared_prompts
from judgelab.analyses.standings import baselines_of, entrants_of, system_outputs, systems_of
from judgelab.analyses.system_differences import DIFFERENCE
from judgelab.analyses.system_scores import scores_of
from judgelab.errors import NotApplicable
from judgestats import FEWEST_CLUSTERS, Sample, Scores

MOST_CATEGORIES = 30
NO_RIVALS = "needs a category that holds two systems"


def category_scores(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis, category and system: its `score` there, and its `difference` from `versus`.

    That is the baseline, or else the overall leader. For pairs the score is the share of its
    comparisons that it won, the difference is from a draw, and a target has its `failure_rate`.
    The table is `corrected` if a random sample gives each cell gold on ten items, or on all.
    `detectable` means that `p_holm`, adjusted over the axis, is below 0.05. It lists the 30 largest
    categories.
    """
    frame = core.with_settings(frame, **settings)
    if len(systems_of(frame)) < 2 or "category" not in frame or frame["category"].nunique() < 2:
        raise NotApplicable("needs two systems and two categories")
    outputs, names, are_votes = system_outputs(frame), systems_of(frame), "verdict" in frame
    sizes = outputs["category"].value_counts().sort_index().nlargest(MOST_CATEGORIES)
    outputs = outputs[outputs["category"].isin(sizes.index)]
    outputs = _from_each_side(outputs) if are_votes else outputs
    table, cell = core.grouped(outputs, "axis", "category", "system")
    axis = core.task_of(frame).places(table)
    entrant = entrants_of(frame).iloc[axis * len(names) + table["system"]].reset_index(drop=True)
    table = table.assign(system=entrant["system"], n=core.sum_by(cell, outputs["judges"].notna()))

    has_gold = core.sum_by(cell, outputs["gold"].notna()) >= np.minimum(
        np.bincount(cell), FEWEST_CLUSTERS
    )
    corrected = (entrant["corrected"] & has_gold).groupby(axis).transform("all")
    looks = entrant["looks"].where(corrected, 1)
    # A cluster or prompt that spans categories is another one in each.
    apart = {x: core.numbered(outputs["category"], outputs[x]) for x in ("cluster", "prompt")}
    outputs = outputs.assign(entrant=cell, corrected=corrected.to_numpy()[cell], **apart)
    rows = _by_the_best_basis(outputs)
    means = _means(rows, looks)
    table = table.join(on_scale(means, "score", entrant["span"], entrant["low"]))

    if are_votes:
        met = rows.groupby("entrant")["opponent"].agg(["min", "max"]).reindex(table.index)
        table["versus"] = (
            met["min"].map(pd.Series(names)).where(met["min"] == met["max"], "the others")
        )
        table[DIFFERENCE] = table[["score", "score_low", "score_high"]] - 0.5
        # With two systems, each category's second row only mirrors its first.
        is_repeat = table.duplicated(["axis", "category"]) & (len(names) == 2)
        p_value = pd.Series(means.p_value(0.5)).mask(is_repeat)
        if target := core.task_of(frame).target:
            own = outputs[outputs["system"] == names.get_loc(target)]
            failed = predicted_outputs(frame, (target,) * len(core.task_of(frame).axes)).loc[
                own.index
            ]
            failed = _by_the_best_basis(own.assign(**failed[["judges", "gold", "prediction"]]))
            table = table.assign(**_means(failed, looks).columns("failure_rate"))
    else:
        baseline, leader = (
            baselines_of(frame)[0],
            scores_of(frame).groupby("axis")["system"].first(),
        )
        table["versus"] = names[baseline] if baseline >= 0 else table["axis"].map(leader)
        is_versus, is_repeat = table["system"] == table["versus"], pd.Series(False, table.index)
        b = (
            table.index.to_series()
            .where(is_versus)
            .groupby([axis, table["category"]])
            .transform("max")
        )
        b = b[~is_versus].dropna().astype(int)
        if b.empty:
            raise NotApplicable(NO_RIVALS)
        gaps = on_shared_prompts(rows, "gold", means, b.index, b).set_axis(b.index)
        table[DIFFERENCE] = gaps[DIFFERENCE].mul(entrant["span"], axis="index")
        p_value = gaps["p_value"].reindex(table.index)
    if table["difference"].isna().all():
        raise NotApplicable(NO_RIVALS)
    p_holm = p_value.groupby(axis).transform(judgestats.holm)
    table["p_holm"] = p_holm.mask(is_repeat, p_holm.shift())
    table = table.assign(detectable=table["p_holm"] < 0.05, corrected=corrected)
    return table.join(entrant[["measure", "kind"]])


def _by_the_best_basis(outputs: pd.DataFrame) -> pd.DataFrame:
    """Where they are not `corrected`, the judges' values stand in for the gold."""
    corrected = outputs["corrected"]
    return outputs.assign(
        gold=outputs["gold"].where(corrected, outputs["judges"]),
        prediction=outputs["prediction"].where(corrected, 0),
        weight=outputs["weight"].where(corrected, 1),
    )[corrected | outputs["judges"].notna()]


def _means(rows: pd.DataFrame, looks: "pd.Series[int]") -> Scores:
    means = averaged(rows, "gold", rows["entrant"], len(looks), looks)
    sample = Sample(rows["cluster"], rows["entrant"], len(looks))
    return with_enough_clusters(means, sample.count_clusters(rows["gold"].notna().to_numpy()))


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
