"""A paper's records: one data set, or labels, scores and verdicts side by side."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import shape_of, source_of, stamped, study_of
from judgelab.reading import read as read_files
from judgelab.study import fold


def read_by_shape(
    files: list[Path], target: str | None = None, read: Callable[..., pd.DataFrame] = read_files
) -> dict[str, pd.DataFrame]:
    """A frame for each shape that the files have. The `target` goes to those that have it."""
    try:
        frame = read(files, target=target)
        return {shape_of(frame): frame}
    except InputError:
        # Whether the files have several shapes shows only once each has been read.
        alone = {file: read([file], target=None) for file in files} if len(files) > 1 else {}
        shapes = sorted(set(map(shape_of, alone.values())))
        if len(shapes) < 2:
            raise
    having = {
        shape_of(frame)
        for frame in alone.values()
        if target and fold(target) in map(fold, targets_in(frame))
    }
    return {
        shape: read(
            [file for file in files if shape_of(alone[file]) == shape],
            # A target that none has goes to all, and the analyses then say what is wrong with it.
            target=target if shape in having or not having else None,
        )
        for shape in shapes
    }


def targets_in(frame: pd.DataFrame) -> list[str]:
    """The systems or labels that could be the target."""
    column = next((name for name in ("slot_a", "label") if name in frame), None)
    return list(frame[column].cat.categories) if column else []


def with_target(frame: pd.DataFrame, target: str) -> pd.DataFrame:
    return stamped(frame, study_of(frame).updated(target=target), source_of(frame))
