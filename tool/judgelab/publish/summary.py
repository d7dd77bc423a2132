"""Every table that fits the data, with no kernel: as objects, as JSON and as text."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from judgelab.analyses import ANALYSES
from judgelab.conclusions import gate
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.findings import findings_of
from judgelab.conclusions.notices import notices
from judgelab.conclusions.opening import Opening, opening_of
from judgelab.conclusions.verdict import verdict_of
from judgelab.errors import NotApplicable
from judgelab.frame import Shape, Source, shape_of, source_of
from judgelab.publish import terminal
from judgelab.study import Study

# From this many rows, NumPy spends long enough outside Python for threads to pay.
MANY_ROWS = 100_000
MOST_THREADS = 4  # each holds a table's working arrays
SLOWEST = ("judge_profile", "halo_screen", "system_differences")


@dataclass(frozen=True)
class Summary:
    tables: dict[str, pd.DataFrame]  # the verdict, findings, column roles and intake first
    skipped: dict[str, str]  # why each other table does not fit
    notices: list[str]
    evidence: Evidence = field(repr=False)

    @property
    def study(self) -> Study:
        return self.evidence.study

    @property
    def source(self) -> Source:
        return source_of(self.evidence.frame)

    @property
    def shape(self) -> Shape:
        return shape_of(self.evidence.frame)

    @cached_property
    def opening(self) -> Opening:
        return opening_of(self.tables, self.evidence)

    def with_item_tables(self) -> dict[str, pd.DataFrame]:
        """The tables, and those with a row per item that fit."""
        names = [table.__name__ for analysis in ANALYSES for table in analysis.item_tables]
        found = {name: self.evidence.get(name) for name in names}
        return self.tables | {name: table for name, table in found.items() if table is not None}

    def to_json(self) -> str:
        """`{table: [row, …]}`, unrounded, with null where a value is undefined."""
        tables = self.tables | {
            "notices": pd.DataFrame({"notice": self.notices}),
            "skipped": pd.DataFrame(self.skipped.items(), columns=["table", "reason"]),
        }
        rows = {name: _records(table) for name, table in tables.items()}
        return json.dumps(rows, allow_nan=False, default=lambda number: number.item())

    def short_of(self, bar: float) -> list[str]:
        """Why `--fail-under` would fail at this bar; empty if it would pass."""
        return gate.fail_under(self.evidence, bar).failures

    def to_text(self, everything: bool = False) -> str:
        """Two screens that say what to do, or everything with its tables."""
        if everything:
            return terminal.everything(self.opening, self.notices, self.tables, self.skipped)
        return terminal.two_screens(self.opening, self.notices, self.tables)

    def __str__(self) -> str:
        return self.to_text()


def summarise(frame: pd.DataFrame, *, bar: float | None = None, **settings: Any) -> Summary:
    """The verdict, the findings and every table that fits a frame from `read`.

    `bar` is that of `--fail-under`: the verdict and the opening then go by it, as the gate does.
    """
    evidence, tables, skipped = Evidence(frame, bar, **settings), {}, {}
    names = [table.__name__ for analysis in ANALYSES for table in analysis.tables]
    if len(frame) >= MANY_ROWS:
        _compute_side_by_side(evidence, names)
    conclusions = {"verdict": verdict_of, "findings": findings_of}
    for name in dict.fromkeys([*conclusions, "column_roles", "intake", *names]):
        try:
            tables[name] = conclusions[name](evidence) if name in conclusions else evidence[name]
        except NotApplicable as reason:
            skipped[name] = reason.message
    return Summary(tables, skipped, notices(evidence), evidence)


def _compute_side_by_side(evidence: Evidence, names: list[str]) -> None:
    """The slowest tables start first, so that no thread is left alone at the end."""
    in_turn = dict.fromkeys([*SLOWEST, *names])
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    # BLAS's own threads would take the same cores.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        list(pool.map(evidence.get, in_turn))


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    names, rows = table.columns.tolist(), table.to_numpy(object, copy=True)
    rows[pd.isna(rows)] = None
    return [dict(zip(names, row, strict=True)) for row in rows.tolist()]
