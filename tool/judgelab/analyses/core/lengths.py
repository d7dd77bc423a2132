"""Which outputs count as the longer ones."""

import numpy as np
import pandas as pd

from judgelab.analyses.core.calls import units_of
from judgelab.analyses.core.groups import numbered
from judgelab.analyses.core.task import SECOND, swap
from judgelab.errors import NotApplicable
from judgestats import Array

LENGTH_COLUMNS = ("length", "meta.length", "meta.len", "meta.output_length")


def is_longer(frame: pd.DataFrame, graded: pd.DataFrame) -> Array:
    """Per graded call, 1 if the output is longer than its category's median, else 0; or NaN.

    For pairs, 1 if the gold's winner is the longer of the two, and 0 if it is the shorter.
    """
    if "swapped" in graded:
        a, b = (_lengths(frame, slot)[graded["row"]] for slot in ("_a", "_b"))
        winner = swap(graded["reference"].to_numpy(), graded["swapped"].to_numpy())
        differ = (winner <= SECOND) & (np.abs(a - b) > 0) & ~graded["absent"]
        return np.where(differ, winner == (b > a), np.nan)
    units = units_of(frame)
    length = pd.Series(_lengths(frame)[units["row"]])
    alike = numbered(*(column for _, column in units.filter(["axis", "category"]).items()))
    longer = length > length.groupby(alike).transform("median")
    return np.where(length.isna(), np.nan, longer)[graded["unit"]]


def _lengths(frame: pd.DataFrame, slot: str = "") -> Array:
    for name in (name + slot for name in LENGTH_COLUMNS):
        if name in frame and frame[name].dtype.kind in "fi":
            return frame[name].to_numpy(float)
    raise NotApplicable("needs the outputs, or their lengths")
