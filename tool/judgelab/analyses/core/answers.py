"""The answers frame: one row per judge and unit, after orders and runs are settled."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from judgelab.analyses.core.calls import calls_of, settled, units_of
from judgelab.analyses.core.gold import gold_of
from judgelab.analyses.core.groups import codes, first_rows, numbered, with_columns
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import Task, task_of
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, mean_of_known


def answers(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """One row per axis, thing judged and model judge, with its one `answer`.

    That is the answer of the first run; for a pair it names a system, and is `inconsistent` if the
    two orders differ. It is empty where the judge gave none. Rows with the same `unit` are about
    the same thing on the same axis, and those with the same `cluster` are not independent.
    `reference` is the gold, and `weight` is 1 / the chance that the item had of getting gold.
    With a target, `flagged` is 1 where its label is given or its system fails, else 0; a pair's two
    orders are averaged.
    """
    frame = with_settings(frame, **settings)
    task, rows = task_of(frame), answers_of(frame)
    about = ["axis", "item", "system", "first", "second", "category", "unit", "cluster", "judge"]
    named = {column: task.names(rows, column) for column in ("answer", "reference")}
    if task.target:
        named["flagged"] = flags_of(task, rows, task.target)
    return rows.filter(about).assign(**named, weight=rows["weight"]).copy()


def calls(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """The frame's rows that the tables use: those of the model judges, in one arm.

    Unlike `answers` it keeps every run and slot order, and marks the `first_run`.
    """
    used = calls_of(with_settings(frame, **settings))
    first_run = used.groupby("row")["first_run"].any()
    return frame.iloc[first_run.index].assign(first_run=first_run.to_numpy())


@shared
def answers_of(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns of `settled`, with each unit's `reference` and `weight`. See `Task` for codes."""
    rows, gold = settled(calls_of(frame)), gold_of(frame)
    if gold["reference"].isna().all():  # a constant takes no memory
        blank = {"reference": np.nan, "weight": 1.0}
        return with_columns(rows, **{x: np.broadcast_to(blank[x], len(rows)) for x in blank})
    unit = rows["unit"].to_numpy()
    return with_columns(rows, **{x: gold[x].to_numpy()[unit] for x in ("reference", "weight")})


@shared
def panel_answers(frame: pd.DataFrame) -> pd.DataFrame:
    """The answers to those questions that were put to at least two judges."""
    rows, task = answers_of(frame), task_of(frame)
    if len(rows["judge"].cat.categories) > 1 and not task.has_questions:
        return rows
    is_panel = rows.groupby("axis")["judge"].nunique().reindex(task.axes).to_numpy() > 1
    if not is_panel.any():
        raise NotApplicable("needs a panel of at least two judges, and this data has one")
    return rows[is_panel[codes(rows["axis"])]].reset_index(drop=True)


def flags_of(task: Task, rows: pd.DataFrame, name: str) -> Array:
    """Per answer, 1 if the label occurs or the system fails. Both orders are averaged."""
    if task.shape == "labels":
        return task.flagged(rows, "answer", name)
    return mean_of_known(
        np.array([task.flagged(rows, x, name) for x in ("in_order", "in_reverse")])
    )


def with_absent(frame: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Some of the answers, with a null, marked `absent`, for each that a judge lacks among them.

    A judge lacks a unit if it has no row for it, though a judge with whom it shares a unit has.
    """
    all_rows, judges = answers_of(frame), rows["judge"].cat.categories
    shape = len(units_of(frame)), len(judges)

    def seen(rows: pd.DataFrame) -> Any:
        ones = np.ones(len(rows), np.float32)
        return scipy.sparse.csr_array((ones, (rows["unit"], codes(rows["judge"]))), shape)

    everything, here = seen(all_rows), seen(rows)
    due = (here @ (everything.T @ everything)).sign()
    unit, judge = ((due - everything) > 0).nonzero()
    example = rows.take(first_rows(numbered(rows["unit"]))).set_index("unit")
    nulls = example.loc[unit].reset_index()
    nulls["judge"] = pd.Categorical.from_codes(judge, judges)
    nulls[list(nulls.filter(["answer", "in_order", "in_reverse"]))] = np.nan
    both = pd.concat([rows.assign(absent=False), nulls.assign(absent=True)])
    return both.sort_values(["unit", "judge"], ignore_index=True)
