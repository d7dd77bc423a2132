"""Labels and verdicts may answer several questions, which are never pooled."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeAlias

import pandas as pd

from judgelab.analyses.core.panel import SharedFrame
from judgelab.errors import NotApplicable

Arguments = ParamSpec("Arguments")
TableTaking: TypeAlias = Callable[Concatenate[pd.DataFrame, Arguments], pd.DataFrame]


def questions_of(frame: pd.DataFrame) -> dict[str, SharedFrame]:
    """Each question's rows; nothing if the frame names no questions."""
    if "axis" not in frame:
        return {}
    return (frame if isinstance(frame, SharedFrame) else SharedFrame(frame)).questions


def per_question(table: TableTaking[Arguments]) -> TableTaking[Arguments]:
    """Give a table for each question in turn, one under the other, with an `axis` column."""

    @wraps(table)
    def stacked(
        frame: pd.DataFrame, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> pd.DataFrame:
        if not isinstance(frame, pd.DataFrame) or "axis" not in frame or frame.empty:
            return table(frame, *args, **kwargs)
        parts, reasons = [], []
        for question, asked in questions_of(frame).items():
            try:
                part = table(asked, *args, **kwargs).drop(columns="axis", errors="ignore")
            except NotApplicable as reason:
                reasons.append(reason)
                continue
            part.insert(0, "axis", question)
            parts.append(part)
        if not parts:
            raise reasons[0]
        return pd.concat(parts, ignore_index=True)

    return stacked
