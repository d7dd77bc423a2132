"""On which items do the judges differ?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import judges_split
from judgelab.analyses.iai_distribution import item_iai
from judgelab.metrics import Array

MOST_COLUMNS = 50


@per_question
def disagreements(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """The items on which the judges differ, widest `spread` first, with each judge's answer.

    `spread` is the share of judge pairs that differ, or for scores the IAI of the worst `axis`.
    This is a list to read. To measure accuracy, label a random sample from `queue` instead.
    """
    panel = Panel.of(frame, **settings)
    panel.need("labels", "scores", "verdicts", judges=2)
    spreads = item_spreads(panel)
    spread, worst = spreads.max(axis=0), spreads.argmax(axis=0)
    listing = panel.items
    if "category" in panel.calls:
        listing = listing.assign(category=panel.of_items("category"))
    axes = pd.Categorical.from_codes(worst, pd.Index(list(panel.answers)))
    listing = listing.assign(spread=spread, axis=axes)[judges_split(panel)]

    by_axis = np.array(list(panel.answers.values()))
    on_worst_axis = by_axis[worst[panel.rating_item], np.arange(by_axis.shape[1])]
    answers = pd.Series(panel.answer_names(on_worst_axis, panel.rating_item), panel.rating_item)
    if len(panel.judges) > MOST_COLUMNS:
        said = panel.judges[panel.rating_judge] + ": " + answers.astype(str)
        listing["answers"] = said[answers.notna()].groupby(level=0).agg("; ".join)
    else:
        for judge, own in zip(panel.judges, panel.judges_ratings, strict=True):
            listing[f"answer.{judge}"] = answers.iloc[own].reindex(listing.index)
    return listing.sort_values("spread", ascending=False, kind="stable", ignore_index=True)


def item_spreads(panel: Panel) -> Array:
    """Axes × items, from 0 for unanimous to 1."""
    if panel.shape == "scores":
        return np.nan_to_num(item_iai(panel))
    ratings = panel.ratings(panel.axis)
    return np.array([ratings.sample.for_each_item(ratings.disagreement.round(14))])
