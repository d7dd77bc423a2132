"""The answers frame: one row per judge and unit, after orders and runs are settled."""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.calls import calls_of, settled
from judgelab.analyses.core.gold import gold_of
from judgelab.analyses.core.groups import codes, grouped, mean_by, sum_by, with_columns
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import INCONSISTENT, Task, swap, task_of
from judgelab.errors import NotApplicable
from judgelab.frame import Shape
from judgestats import Array, Sample, ratio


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
def by_judge(frame: pd.DataFrame) -> tuple[pd.DataFrame, Sample]:
    """A row per axis and judge, and the answers as a sample that is grouped by those rows."""
    table, group = grouped(answers_of(frame), "axis", "judge")
    return table, Sample(answers_of(frame)["cluster"], group)


@shared
def judges_per_axis(frame: pd.DataFrame) -> Array:
    """The size of the panel. Each question has its own."""
    task = task_of(frame)
    if not task.has_questions:
        return np.full(len(task.axes), len(calls_of(frame)["judge"].cat.categories))
    return by_judge(frame)[0]["axis"].value_counts().reindex(task.axes, fill_value=0).to_numpy()


def need_panel(frame: pd.DataFrame, *shapes: Shape) -> Task:
    """The task. Raises NotApplicable unless it has one of these shapes, and two judges."""
    task_of(frame).need(*shapes)
    if judges_per_axis(frame).max() < 2:
        raise NotApplicable("needs a panel of at least two judges, and this data has one")
    return task_of(frame)


def of_panels(frame: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The table without the questions that were put to a single judge."""
    has_panel = table["axis"].isin(task_of(frame).axes[judges_per_axis(frame) > 1])
    return table[has_panel].reset_index(drop=True)


def flags_of(task: Task, rows: pd.DataFrame, name: str) -> Array:
    """Per answer, 1 if the label occurs or the system fails. Both orders are averaged."""
    if task.shape == "labels":
        return task.flagged(rows, "answer", name)
    by_order = [task.flagged(rows, order, name) for order in ("in_order", "in_reverse")]
    return ratio(np.nansum(by_order, axis=0), np.isfinite(by_order).sum(axis=0))


@shared
def in_one_order(frame: pd.DataFrame) -> Array:
    """Per axis, whether any judge saw each pair in one order only, and that order is known."""
    task = task_of(frame)
    if task.shape != "verdicts" or task.study.shuffled:
        return np.zeros(len(task.axes), bool)
    answers = answers_of(frame)
    return sum_by(answers["axis"], ~answers["both_orders"], len(task.axes)) > 0


def compared(frame: pd.DataFrame) -> tuple[Array, Array]:
    """Per answer: what judges are compared on, and its slot (the target's, if there is one).

    With a target that is a flag. The slot is 0 unless the judge saw one known order.
    """
    task, rows = task_of(frame), answers_of(frame)
    answers = rows["answer"].to_numpy()
    if task.target:
        flags = task.flagged(rows, "answer", task.target)
        flags[(answers == INCONSISTENT) & ~np.isnan(flags)] = INCONSISTENT
        answers = np.where(task.has_target[codes(rows["axis"])], flags, answers)
    if not in_one_order(frame).any():
        return answers, np.zeros(len(rows), int)
    slot = rows["swapped"] ^ (rows["first"] != task.target) if task.target else rows["swapped"]
    return answers, (slot & ~rows["both_orders"]).to_numpy(int)


def compared_by_slot(frame: pd.DataFrame) -> tuple[Array, Array]:
    """Verdicts to compare a panel on, and each unit's stratum: its judges' one slot, else 2."""
    task, rows, (answers, slot) = task_of(frame), answers_of(frame), compared(frame)
    usual = mean_by(rows["unit"], np.where(rows["both_orders"], np.nan, slot))
    strata = np.where(usual % 1 == 0, usual, 2).astype(int)
    if not task.target:
        answers = swap(answers, strata[rows["unit"]] == 1)
        if len(task.systems) > 2:  # the two orders then differ in nothing but the alphabet
            strata[strata == 1] = 0
    return answers, strata
