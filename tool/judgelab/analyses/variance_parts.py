"""Where does the noise come from: the items, the judges, the order or the run?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.quantities import Counted, first_wins, measures_of, values
from judgelab.errors import NotApplicable

SOURCES = ["item", "judge", "item × judge", "order", "run"]


def variance_parts(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis and `source`: its part of the `variance` of one answer, and its `share` of all.

    `measure` says what an answer counts as. Only the `item` part is signal. A source that the data
    cannot separate has no row, and its variance is inside another's.
    """
    frame = core.with_settings(frame, **settings)
    task, measures = core.task_of(frame), measures_of(frame, counted(frame))
    if task.shape != "verdicts" and len(core.calls_of(frame)) == len(core.answers_of(frame)):
        ratings = core.ratings_of(frame)
        value, order = values(frame, ratings.answers), np.zeros(len(ratings.answers), np.int8)
    else:
        ratings = core.Ratings(valued_calls(frame), core.units_by_axis(frame))
        value, order = ratings["value"].to_numpy(), ratings["variant"].to_numpy()
    parts = ratings.by_axis(judgestats.variance_parts, value, "unit", "judge", order)

    wide = pd.DataFrame(np.transpose(parts), columns=SOURCES).mul(measures["span"] ** 2, axis=0)
    wide = wide[wide["item"].notna() & wide[SOURCES[2:]].notna().any(axis=1)].round(20)
    if wide.empty:
        raise NotApplicable("needs two items with a panel of judges, repeated runs or both orders")
    table = wide.melt(var_name="source", value_name="variance", ignore_index=False).dropna()
    table = measures[["axis", "measure"]].join(table, how="right").sort_index(kind="stable")
    table["share"] = table["variance"] / table.groupby("axis")["variance"].transform("sum")

    lacks, source = wide.isna().loc[table.index], table["source"]
    notes = {
        "the answers do not vary": table["share"].isna(),
        "includes the judge's own taste": (source == "item") & lacks["item × judge"],
        "includes the noise of runs": source.isin(["item × judge", "order"]) & lacks["run"],
    }
    return table.assign(note=core.first_that_holds(notes)).reset_index(drop=True)


def counted(frame: pd.DataFrame) -> Counted:
    """What the other tables average; but for pairs with a target, its failures."""
    task = core.task_of(frame)
    return (task.target,) * len(task.axes) if task.shape == "verdicts" and task.target else ()


def valued_calls(frame: pd.DataFrame) -> pd.DataFrame:
    """The readable calls, each with the `value` from 0 to 1 that is averaged."""
    calls, is_wins = core.calls_of(frame), measures_of(frame, counted(frame))["kind"][0] == "wins"
    value = first_wins(frame) if is_wins else values(frame, calls, "answer", counted(frame))
    return calls.assign(value=value).dropna(subset="value")
