"""The trusted answer for each unit."""

import numpy as np
import pandas as pd

from judgelab.analyses.core.calls import units_of
from judgelab.analyses.core.groups import codes
from judgelab.analyses.core.pairs import FIRST, SECOND
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import task_of
from judgelab.frame import DRAWS, VERDICTS
from judgelab.metrics import Array


@shared
def gold_of(frame: pd.DataFrame) -> pd.DataFrame:
    """Row i is about unit i: its `reference`, coded as an answer is, and its `weight`."""
    units = units_of(frame)
    chance = frame["gold_chance"].to_numpy(float)[units["row"]] if "gold_chance" in frame else 1.0
    return pd.DataFrame({"reference": _stated(frame, units), "weight": 1 / chance})


def _stated(frame: pd.DataFrame, units: pd.DataFrame) -> Array:
    task, row = task_of(frame), units["row"].to_numpy()
    if frame.filter(regex=r"^gold($|\.)").empty:
        return np.full(len(units), np.nan)
    if task.shape == "scores":
        gold = frame.reindex(columns=[f"gold.{axis}" for axis in task.axes]).to_numpy(float)
        return gold[row, codes(units["axis"])]
    if task.shape == "labels":
        return task.label_numbers(frame["gold"])[row]
    names, gold = frame["gold"].cat.categories, codes(frame["gold"])[row]
    winner = np.append(task.systems.get_indexer(names), -1)[gold]
    draw = np.append([VERDICTS.index(x) if x in DRAWS else np.nan for x in names], np.nan)[gold]
    sides = [codes(units[side]) == winner for side in ("first", "second")]
    return np.select(sides, [FIRST, SECOND], draw)
