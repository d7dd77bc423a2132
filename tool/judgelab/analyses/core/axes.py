"""Scores side by side: a row per axis, for the tables that set one axis against another."""

import numpy as np
import pandas as pd

from judgelab.analyses.core.calls import units_of
from judgelab.analyses.core.groups import codes, numbered
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import Task, task_of
from judgelab.errors import NotApplicable
from judgestats import Array
from judgestats.arrays import first_rows


def axis_pairs(task: Task) -> tuple[pd.DataFrame, Array, Array]:
    """A table with a row per pair of axes, and the places of its `axis_a` and `axis_b`."""
    task.need("scores")
    if len(task.axes) < 2:
        raise NotApplicable("needs at least two axes, and this data has one")
    a, b = np.triu_indices(len(task.axes), 1)
    return pd.DataFrame({"axis_a": task.axes[a], "axis_b": task.axes[b]}), a, b


@shared
def things_of(frame: pd.DataFrame) -> pd.DataFrame:
    """A row per thing judged, with the columns that its units share."""
    units = units_of(frame)
    return units.take(first_rows(_thing_numbers(frame))).drop(columns="axis").reset_index(drop=True)


def by_thing(frame: pd.DataFrame, per_unit: Array, missing: float = np.nan) -> Array:
    """Axes × things: a value for each unit, laid out in the order of `things_of`."""
    shape = len(task_of(frame).axes), len(things_of(frame))
    return side_by_side(
        per_unit, codes(units_of(frame)["axis"]), _thing_numbers(frame), shape, missing
    )


def side_by_side(
    values: Array, axis: Array, column: Array, shape: tuple[int, int], missing: float = np.nan
) -> Array:
    """Values that are sorted by axis and column, as a table with a row per axis."""
    if len(values) == shape[0] * shape[1]:
        return values.reshape(shape)
    table = np.full(shape, missing)
    table[axis, column] = values
    return table


@shared
def _thing_numbers(frame: pd.DataFrame) -> Array:
    return numbered(units_of(frame)["thing"])
