"""What two judges' answers are compared on, where a target or the slots come into it."""

import numpy as np
import pandas as pd

from judgelab.analyses.core.answers import answers_of
from judgelab.analyses.core.groups import codes, mean_by, sum_by
from judgelab.analyses.core.pairs import INCONSISTENT, swap
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import task_of
from judgestats import Array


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
