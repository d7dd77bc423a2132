"""Judgments, a line each, that still know where they came from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from judgelab.errors import InputError
from judgelab.reading.cells import FILE, Cells, located
from judgelab.reading.layout.repeats import ways_to_tell_apart, ways_to_use
from judgelab.reading.layout.roles import Roles
from judgelab.reading.limits import LARGE_SHARE
from judgelab.reading.text import SKIP_HINT
from judgelab.reading.values import recoded
from judgelab.study import Settings

Cause = Callable[[int], str]  # what is wrong with a line
Remedy = Settings | None


@dataclass
class Lines:
    """Scores are in a column for each axis, `score.tone`, or in `score` beside `axis`."""

    roles: list[Roles]  # of each table
    rows: np.ndarray  # each line's row, counted through all the tables
    columns: dict[str, Any] = field(default_factory=dict)  # named as in the frame
    skipped: set[int] = field(default_factory=set)  # the rows that have a bad line
    notes: list[str] = field(default_factory=list)
    are_runs_in_order: bool = True
    question: str = ""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def tables(self) -> list[Cells]:
        return [roles.cells for roles in self.roles]

    @property
    def name(self) -> str:
        has_more = sum(len(table.files) for table in self.tables) > 1
        return self.tables[0].name + (" and the other files" if has_more else "")

    @property
    def are_checked(self) -> bool:
        """Whether judgelab wrote every answer itself, so that none is in doubt."""
        return all(table.is_ours and table.tool_roles is None for table in self.tables)

    def origin(self, line: int) -> tuple[int, int]:
        """Which table a line is from, and which of its rows."""
        return located(int(self.rows[line]), map(len, self.tables))

    def place(self, line: int) -> str:
        nth, row = self.origin(line)
        return self.tables[nth].place(*located(row, self.tables[nth].sizes))

    def refuse(self, wrong: np.ndarray, message: Cause, *remedies: Remedy) -> None:
        """Stop at the first wrong line."""
        if wrong.any():
            line = int(wrong.argmax())
            raise InputError(f"{self.place(line)}: {message(line)}", *remedies)

    def reject(self, bad: np.ndarray, cause: Cause, advice: str = "", *remedies: Remedy) -> None:
        """Stop at the first of these bad lines, unless the user asked to skip such lines."""
        if not bad.any():
            return
        if self.tables[0].study.skip_bad_lines:
            self.skipped.update(self.rows[bad].tolist())
            return
        if bad.sum() <= max(LARGE_SHARE * len(self), 1):
            advice = f"{SKIP_HINT} {advice}"
            remedies = remedies if any(remedies) else ({"skip_bad_lines": True},)
        elif not (advice or bad.all()):
            advice = SKIP_HINT
        self.refuse(bad, lambda line: f"{cause(line)}. {advice}".strip(), *remedies)

    def telling_apart(self, one: int, other: int) -> list[Settings]:
        """Settings under which two conflicting lines are about different things."""
        (nth, row), (other_nth, other_row) = self.origin(one), self.origin(other)
        if nth == other_nth:
            return ways_to_tell_apart(self.roles[nth], row, other_row)
        return ways_to_use(FILE, self.roles[nth])

    def take(self, lines: np.ndarray) -> None:
        """Keep these lines, given as a mask or as positions."""
        self.rows = self.rows[lines]
        self.columns |= {name: values[lines] for name, values in self.columns.items()}


def joined(parts: list[Lines]) -> Lines:
    """The lines of several tables, each below the last."""
    if len(parts) == 1:
        return replace(parts[0], notes=parts[0].tables[0].notes + parts[0].notes)
    lines = Lines([], np.zeros(0, int))
    start, rows = 0, []
    for part in parts:
        rows.append(part.rows + start)
        lines.roles += part.roles
        lines.skipped |= {row + start for row in part.skipped}
        lines.notes += part.tables[0].notes + part.notes
        start += len(part.tables[0])
    lines.rows = np.concatenate(rows)
    for name in dict.fromkeys(name for part in parts for name in part.columns):
        pieces = [x.columns[name] if name in x.columns else np.full(len(x), np.nan) for x in parts]
        lines.columns[name] = stacked(pieces)
    return lines


def stacked(pieces: list[Any]) -> Any:
    """Arrays end to end: numbers if all are, and otherwise text."""
    if not any(isinstance(piece, pd.Categorical) for piece in pieces):
        return np.concatenate(pieces)
    texts = [
        piece if isinstance(piece, pd.Categorical) else recoded(pd.Categorical(piece), str)
        for piece in pieces
    ]
    return union_categoricals(texts)
