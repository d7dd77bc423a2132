"""Columns that the tables are about to supply. This file goes when they do."""

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.axis_kappa import axis_kappa, why_undefined
from judgelab.analyses.core.comparison import compared_ratings, in_one_order
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question, questions_of
from judgelab.analyses.core.reference import reference_if_any

ENDS = ("", "_low", "_high")


@per_question
def panel_agreement(frame: pd.DataFrame) -> pd.DataFrame:
    panel = Panel.of(frame)
    panel.need("labels", "scores", "verdicts", judges=2)
    if panel.shape != "verdicts":
        return axis_kappa(frame).assign(within_slots=False)
    ratings, slots = compared_ratings(panel)
    alpha = metrics.nominal_alpha(ratings, slots)
    within = in_one_order(panel) and bool(panel.target or len(panel.pairs.systems) == 2)
    row = {"n_items": ratings.n_paired, "within_slots": within} | alpha.columns("alpha")
    row |= metrics.raw_agreement(ratings).columns("raw_agreement")
    return pd.DataFrame([row | {"note": why_undefined(ratings, alpha)}])


def completed(frame: pd.DataFrame, name: str, table: pd.DataFrame) -> pd.DataFrame:
    def copy(new: str, old: str) -> dict[str, pd.Series]:
        return {new + end: table[old + end] for end in ENDS}

    more: dict[str, object] = {}
    if name == "judge_accuracy" and "sampling" not in table:
        table = table[table["n_asked"] > 0]
        found = (reference_if_any(Panel.of(x)) for x in questions_of(frame).values() or [frame])
        more = {"sampling": next(filter(None, found)).sampling, "n_absent": 0}
        more |= copy("agreement_worst", "agreement") | copy("agreement_answered", "kappa")
    elif name == "judge_against_person":
        more = {**copy("difference_worst", "difference")}
    elif name == "panel_agreement":
        more = {**copy("alpha_worst", "alpha")}
    else:
        more = {
            "human_ceiling": {"careless": ""},
            "drift": {"paired": True},
            "self_preference": {"against": "gold"},
            "judge_profile": {"constant": np.nan},
        }.get(name, {})  # type: ignore[assignment]
    return table.assign(**{column: x for column, x in more.items() if column not in table})
