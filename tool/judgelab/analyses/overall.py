"""One system's headline score."""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.predictions import predicted_outputs
from judgelab.analyses.quantities import (
    all_that_hold,
    averaged,
    measures_of,
    on_scale,
    outputs_of,
    values,
    whose_opinion,
)
from judgelab.errors import NotApplicable
from judgestats import Array, Sample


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
    measures, (judged, units) = measures_of(frame), _judged(frame)
    scale = measures["span"], measures["low"]
    table = measures[["axis"]].assign(n=units.total(~np.isnan(judged)).astype(int), n_labelled=0)
    score = opinion = on_scale(judgestats.corrected_mean(judged, None, units), "score", *scale)

    if not core.gold_by_axis(frame).empty:
        table["n_labelled"] = units.total(outputs_of(frame)["gold"].notna()).astype(int)
    corrected = measures["is_random"] & (table["n_labelled"] >= 2)
    if corrected.any():
        looks = measures["looks"].to_numpy()
        by_gold = averaged(predicted_outputs(frame), "gold", units.group, len(measures), looks)
        score = on_scale(by_gold, "score", *scale).where(corrected, opinion, axis="index")
    table = table.join([score, opinion.add_prefix("judges_")])
    notes = {
        "no readable answer": table["score"].isna(),
        core.TOO_FEW_CLUSTERS: table["score_low"].isna() & table["score"].notna(),
    }
    notes |= whose_opinion(frame, measures.assign(corrected=corrected))
    table = table.assign(corrected=corrected).join(measures[["measure", "kind"]])
    return table.assign(note=all_that_hold(notes))


def _judged(frame: pd.DataFrame) -> tuple[Array, Sample]:
    """The judges' mean on each unit. With no gold to tell them apart, alike units are one row."""
    if not core.gold_by_axis(frame).empty:
        return outputs_of(frame)["judges"].to_numpy(), core.units_by_axis(frame)
    answers, units = core.ratings_of(frame)
    return core.mean_by(answers["unit"], values(frame, answers), n_groups=len(units)), units
