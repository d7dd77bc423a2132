"""One system's headline score."""

from typing import Any

import pandas as pd

from judgelab.analyses import core
from judgelab.analyses.predictions import predicted_outputs
from judgelab.analyses.quantities import (
    all_that_hold,
    averaged,
    measures_of,
    on_scale,
    whose_opinion,
)
from judgelab.errors import NotApplicable


def overall(frame: pd.DataFrame, *, target: str | None = None, **settings: Any) -> pd.DataFrame:
    """Per axis: the `score` over all `n` items that have an answer, with its interval.

    `measure` says what it is: the mean score, the target's share, or what `system_scores` would
    take. Where `corrected` is true, a random sample of `n_labelled` gold labels corrects it.
    Otherwise it is only the judges' opinion, as `judges_score` always is.
    """
    frame = core.with_settings(frame, target=target, **settings)
    core.task_of(frame).need("labels", "scores")
    if "system" in frame and core.units_of(frame)["system"].nunique() > 1:
        raise NotApplicable("needs one system, and this data has several: see `system_scores`")
    measures, outputs = measures_of(frame), predicted_outputs(frame)
    axis, n_axes, scale = (
        core.codes(outputs["axis"]),
        len(measures),
        [measures["span"], measures["low"]],
    )

    table = measures[["axis"]].assign(
        n=core.sum_by(axis, outputs["judges"].notna(), n_axes),
        n_labelled=core.sum_by(axis, outputs["gold"].notna(), n_axes),
    )
    corrected = measures["is_random"] & (table["n_labelled"] >= 2)
    score = opinion = on_scale(averaged(outputs, "judges", axis, n_axes), "score", *scale)
    if corrected.any():
        by_gold = averaged(outputs, "gold", axis, n_axes, measures["looks"].to_numpy())
        score = on_scale(by_gold, "score", *scale).where(corrected, opinion, axis="index")
    table = table.join([score, opinion.add_prefix("judges_")])
    notes = {
        "no readable answer": table["score"].isna(),
        core.TOO_FEW_CLUSTERS: table["score_low"].isna() & table["score"].notna(),
    }
    notes |= whose_opinion(frame, measures.assign(corrected=corrected))
    table = table.assign(corrected=corrected).join(measures[["measure", "kind"]])
    return table.assign(note=all_that_hold(notes))
