"""Every table of one frame, so that a conclusion can be drawn with all of them in view."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from judgelab.analyses import TABLES
from judgelab.analyses.core.panel import Panel, SharedFrame
from judgelab.analyses.core.questions import questions_of
from judgelab.analyses.core.reference import Reference, reference_if_any
from judgelab.analyses.core.rows import study_with
from judgelab.analyses.core.shared import with_settings
from judgelab.conclusions.words import listed
from judgelab.errors import NotApplicable
from judgelab.metrics import Estimate, p_from_interval
from judgelab.metrics.sample import Design


class Evidence:
    """`evidence["axis_kappa"]` is that table, computed when it is first asked for."""

    def __init__(self, frame: pd.DataFrame, **settings: Any) -> None:
        self.study = study_with(frame, **settings)
        if not isinstance(frame, SharedFrame) or any(
            value is not None for value in settings.values()
        ):
            frame = SharedFrame(with_settings(frame, **settings))
        self.frame = frame
        self._tables: dict[str, pd.DataFrame | NotApplicable] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        """Raises NotApplicable if the table does not fit the data."""
        if name not in self._tables:
            try:
                self._tables[name] = TABLES[name](self.frame)
            except NotApplicable as reason:
                self._tables[name] = reason
        found = self._tables[name]
        if isinstance(found, NotApplicable):
            raise found
        return found

    def get(self, name: str) -> pd.DataFrame | None:
        try:
            return self[name]
        except NotApplicable:
            return None

    @cached_property
    def questions(self) -> list["Evidence"]:
        """The evidence on each question; for most data, just this."""
        return [Evidence(asked) for asked in questions_of(self.frame).values()] or [self]

    @property
    def axes_without_reference(self) -> list[str]:
        """The axes or questions on which no item has a trusted answer."""
        return [
            axis
            for one in self.questions
            for axis in one.panel.answers
            if not one.reference or axis not in one.reference.answers
        ]

    # What follows needs the evidence on one question.

    @property
    def panel(self) -> Panel:
        return self.frame.panel

    @cached_property
    def reference(self) -> Reference | None:
        return reference_if_any(self.panel)

    @property
    def source(self) -> str | None:
        """Whether the reference is gold or human raters."""
        return self.reference.source if self.reference else None

    @property
    def sampling(self) -> str | None:
        """How the reference's items were picked."""
        return self.reference.sampling if self.reference else None

    @property
    def prefix(self) -> str:
        """The words that open a sentence on this question, where there are several."""
        return f"On “{self.panel.question}”: " if self.panel.question else ""

    def with_axis(self, name: str) -> pd.DataFrame:
        """A table with its `axis` column, which some leave out where there is only one."""
        table = self[name]
        return table if "axis" in table else table.assign(axis=self.panel.axis)

    def rows(self, name: str) -> list[Any]:
        """The rows of `with_axis` as dicts; none if the table does not fit the data."""
        return [] if self.get(name) is None else self.with_axis(name).to_dict("records")

    def accuracy_on(self, axis: str) -> pd.DataFrame:
        """The rows of `judge_accuracy` on one axis, by judge."""
        accuracy = self.with_axis("judge_accuracy")
        return accuracy[accuracy["axis"] == axis].set_index("judge")

    def on(self, *axes: str) -> str:
        """The words that name these axes in a sentence, where they are worth naming."""
        return f" on {listed(axes)}" if self.panel.shape == "scores" else ""

    def p_value(self, rows: Any, column: str, null: Any = 0.0) -> Any:
        """What the intervals in a table's column imply, with few clusters allowed for."""
        estimate = Estimate.of(rows, column)
        if self.panel.sample.clustered:
            estimate = replace(estimate, design=Design(df=max(self.panel.n_clusters - 1, 1)))
        return p_from_interval(estimate, null)
