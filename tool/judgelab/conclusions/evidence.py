"""Every table of one frame, so that a conclusion can be drawn with all of them in view."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd

import judgestats
from judgelab.analyses import TABLES, core
from judgelab.conclusions.threshold import Row
from judgelab.conclusions.words import listed
from judgelab.errors import NotApplicable
from judgelab.frame import source_of

Result = TypeVar("Result")


class Evidence:
    """`evidence["axis_kappa"]` is that table, computed when it is first asked for.

    Questions and score axes are alike here: each is a value of the tables' `axis` column.
    """

    def __init__(self, frame: pd.DataFrame, bar: float | None = None, **settings: Any) -> None:
        self.frame = core.with_settings(frame, **settings)
        self.task = core.task_of(self.frame)
        self.study, self.shape = self.task.study, self.task.shape
        self.bar, self.is_gated = self.study.min_alpha if bar is None else bar, bar is not None
        self._tables: dict[str, pd.DataFrame | NotApplicable] = {}
        self._rows: dict[str, list[Row]] = {}
        self._derived: dict[object, Any] = {}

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

    def with_axis(self, name: str) -> pd.DataFrame:
        """A table with its `axis` column, which some leave out where there is only one."""
        table = self[name]
        return table if "axis" in table else table.assign(axis=self.task.axes[0])

    def rows(self, name: str) -> list[Row]:
        """The rows of `with_axis` as dicts; none if the table does not fit the data."""
        if name not in self._rows:
            rows: Any = [] if self.get(name) is None else self.with_axis(name).to_dict("records")
            self._rows[name] = rows
        return self._rows[name]

    def grouped(self, name: str, *by: str) -> dict[tuple[Any, ...], list[Row]]:
        """The `rows`, by their values in some columns."""
        groups: dict[tuple[Any, ...], list[Row]] = {}
        for row in self.rows(name):
            groups.setdefault(tuple(row[column] for column in by), []).append(row)
        return groups

    def once(self, derive: Callable[..., Result], *arguments: str) -> Result:
        if (key := (derive, *arguments)) not in self._derived:
            self._derived[key] = derive(self, *arguments)
        return self._derived[key]

    def at(self, bar: float) -> "Evidence":
        """The same tables, to be set against another bar."""
        if bar == self.bar:
            return self
        other = Evidence(self.frame, bar)
        other._tables, other._rows = self._tables, self._rows
        return other

    def of_run(self, run: int) -> "Evidence":
        """The judges' answers in one run, with all of the gold."""
        in_run = (self.frame["run"].fillna(-1) == run).to_numpy(bool)
        return Evidence(self.frame[in_run | core.is_reference(self.frame)], self.bar)

    @cached_property
    def are_runs_in_order(self) -> bool:
        return source_of(self.frame).are_runs_in_order

    @property
    def last(self) -> str:
        """The word for the run that must pass by itself."""
        return "last" if self.are_runs_in_order else "worst"

    @cached_property
    def judges(self) -> list[str]:
        return list(core.calls_of(self.frame)["judge"].cat.categories)

    @cached_property
    def accuracy(self) -> dict[tuple[str, str], Row]:
        """The rows of `judge_accuracy` by judge and axis. It is empty without gold."""
        return {(row["judge"], row["axis"]): row for row in self.rows("judge_accuracy")}

    @cached_property
    def axes_without_gold(self) -> list[str]:
        with_gold = {axis for _, axis in self.accuracy}
        return [axis for axis in self.task.axes if axis not in with_gold]

    @property
    def sampling(self) -> str | None:
        """How the items with gold were picked; None without gold."""
        return next((str(row["sampling"]) for row in self.accuracy.values()), None)

    @cached_property
    def widening(self) -> float:
        """What intervals against the gold pay for each look after the first round of labels."""
        rounds = self.frame["gold_round"].fillna(0).max() if "gold_round" in self.frame else 0
        paid = judgestats.Estimate(0, 0, 1, looks=judgestats.looks_paid(rounds))
        return float(paid.high / judgestats.Estimate(0, 0, 1).high)

    @cached_property
    def n_clusters(self) -> int:
        return int(core.units_of(self.frame)["cluster"].nunique())

    @cached_property
    def both_orders(self) -> bool:
        """Whether a judge saw most of its pairs in both orders."""
        return self.shape == "verdicts" and bool(core.answers_of(self.frame)["both_orders"].any())

    @property
    def names_axes(self) -> bool:
        return self.task.has_questions or len(self.task.axes) > 1

    def span(self, axis: str) -> float:
        return float(self.task.span[self.task.axes.get_loc(axis)])

    def on(self, *axes: str) -> str:
        """The words that name these axes in a sentence, where they are worth naming."""
        return f" on {listed(axes)}" if self.names_axes else ""

    def estimate(self, rows: Any, column: str, widening: float = 1) -> judgestats.Estimate:
        """What the intervals in a table's column imply, with few clusters allowed for."""
        found = judgestats.Estimate.of(rows, column, df=max(self.n_clusters - 1, 1))
        return replace(found, error=widening * found.error)
