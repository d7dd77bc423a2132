"""On which items do the judges differ?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgestats import Array

MOST_COLUMNS = 50


def disagreements(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """The items on which the judges differ, widest `spread` first, with each judge's answer.

    `spread` is the share of judge pairs that differ, or for scores the IAI of the worst `axis`.
    This is a list to read. To measure accuracy, label a random sample from `queue` instead.
    """
    frame = core.with_settings(frame, **settings)
    task, answers = core.need_panel(frame, "labels", "scores", "verdicts"), core.answers_of(frame)
    units = core.units_of(frame).assign(spread=spreads(frame))
    flips = (answers["answer"] == core.INCONSISTENT) & (task.shape == "verdicts")
    units = units[(units["spread"] > 0) | units.index.isin(answers["unit"][flips])]
    if task.shape == "scores":
        units = units.loc[units.groupby("thing")["spread"].idxmax()]
    listing = units.filter(["item", "system", "category", "spread", "axis"])

    answers = answers[answers["unit"].isin(units.index)].dropna(subset="answer")
    answers = answers.assign(said=task.names(answers))
    judges = answers["judge"].cat.categories
    if len(judges) > MOST_COLUMNS:
        said = answers["judge"].astype(str) + ": " + answers["said"].astype(str)
        listing["answers"] = said.groupby(answers["unit"]).agg("; ".join)
    else:
        by_judge = answers.pivot(index="unit", columns="judge", values="said")
        listing = listing.join(by_judge.reindex(columns=judges).add_prefix("answer."))
    by = ["axis", "spread"] if task.has_questions else ["spread"]
    return listing.sort_values(
        by, ascending=[x == "axis" for x in by], kind="stable", ignore_index=True
    )


def spreads(frame: pd.DataFrame) -> Array:
    """Per unit, from 0 for unanimous to 1."""
    task, (answers, units) = core.task_of(frame), core.ratings_of(frame)
    unit = answers["unit"].to_numpy()
    if task.shape == "scores":
        spread = np.nan_to_num(judgestats.iai(task.rescaled(answers), unit, units))
    else:
        _, spread = judgestats.disagreement(
            answers["answer"].to_numpy(), unit, len(units), core.INCONSISTENT
        )
    return units.for_each_item(spread.round(14))
