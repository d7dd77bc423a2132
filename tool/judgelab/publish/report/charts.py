"""The page's own pictures: a line for each judge, system or category, in the page's text size."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import isnan

import pandas as pd

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.leaderboard import basis
from judgelab.conclusions.lineup import Lineup, Mark, Place
from judgelab.conclusions.systems import featured
from judgelab.conclusions.words import Style, decimal, listed, percent, sentence_case
from judgelab.plots.comparisons import rivals
from judgelab.publish.catalogue import as_points, turned_round
from judgelab.study import fold

MOST_LINES, MOST_GAPS = 8, 4
MARGIN = "A line is a dot’s 95% margin of error."
DRAW, LEVEL = "The dark line is a draw.", "The dark line is no gap."
BAR = "The dark line is the bar to clear."


@dataclass(frozen=True)
class Chart:
    title: str
    legend: str
    lines: list[Place | str]  # a sentence stands for those that are left out
    bar: float | None
    style: Style = decimal
    ticks: dict[float, str] | None = None  # the words under two values; else its ends are named

    @cached_property
    def ends(self) -> tuple[float, float]:
        marks = [mark for line in self.lines if isinstance(line, Place) for mark in line.marks]
        values = [end for mark in marks for end in (mark.low, mark.high)]
        values += [*(self.ticks or []), *([] if self.bar is None else [self.bar])]
        return min(values, default=0), max(values, default=1)

    @property
    def named_values(self) -> dict[float, str]:
        return self.ticks or {end: self.style(end) for end in self.ends}

    @property
    def description(self) -> str:
        """For a reader who cannot see it."""
        lines = [
            x if isinstance(x, str) else f"{x.judge} {self.style(x.value)}" for x in self.lines
        ]
        return f"{self.title}: {', '.join(lines)}."

    def x(self, value: float) -> str:
        low, high = self.ends
        return f"{(value - low) / (high - low or 1):.1%}"


def judges_chart(lineup: Lineup) -> Chart:
    worst, left_out, best = lineup.worst_and_best(MOST_LINES)
    between = [f"{left_out:,} more judges in between"] if left_out else []
    dots = "A dot for each quality or question that was judged." if lineup.has_axes else MARGIN
    bar = "Agreeing is not being right." if lineup.bar is None else BAR
    lines: list[Place | str] = [*worst, *between, *best]
    ticks = {0.0: "0 chance", 1.0: "perfect 1"}
    return Chart(lineup.title, f"{dots} {bar}", lines, lineup.bar, ticks=ticks)


def systems_charts(evidence: Evidence) -> Iterator[Chart]:
    """The ranking that the headline speaks of, from the first place down, and then its gaps."""
    board = featured(evidence)
    if board.empty:
        return
    scores = rivals(board)
    if len(board) == 2 and board["kind"].iloc[0] == "wins":  # what one wins, the other loses
        scores = scores.head(1)
    top, has_draw = scores.iloc[0], len(scores) < len(board)
    title = sentence_case(top["measure"]) + evidence.on(top["axis"])
    legend = f"{_basis(top, board)} {MARGIN}" + f" {DRAW}" * has_draw
    named = scores.assign(name=scores["system"], detectable=True)
    yield _chart(title, legend, named, "score", _styles(top)[0], 0.5 if has_draw else None)

    baseline = scores["system"][scores["system"].map(fold) == fold(evidence.study.baseline or "")]
    centre, gaps = [*baseline, top["system"]][0], evidence["system_differences"]
    gaps = gaps[gaps["axis"] == top["axis"]]
    gaps = pd.concat([gaps, turned_round(gaps)])
    own, other = ("system_b", "system_a") if len(baseline) else ("system_a", "system_b")
    gaps = scores[["system"]].merge(gaps[gaps[own] == centre], left_on="system", right_on=other)
    if len(gaps := gaps.dropna(subset="difference")):
        named = gaps.assign(name=gaps["system"])
        yield _gaps_chart("The gap", "", named, centre, len(baseline) > 0, top, MOST_GAPS)


def category_charts(evidence: Evidence) -> Iterator[Chart]:
    """Where a system wins and where it fails, on the headline's axis."""
    board, split = featured(evidence), evidence.get("category_scores")
    if board.empty or split is None:
        return
    top = rivals(board).iloc[0]
    split = split[split["axis"] == top["axis"]].dropna(subset="difference")
    if top["kind"] == "wins":
        split = split[split["system"] == (evidence.task.target or top["system"])]
    if split.empty:
        return
    split, first = split.assign(name=split["category"]), split.iloc[0]
    whose, on = _basis(first, board), evidence.on(top["axis"])
    if "failure_rate" in split:
        worst = split.assign(detectable=True).sort_values("failure_rate", ascending=False)
        title = f"How often {first['system']} fails{on}"
        yield _chart(title, f"{whose} {MARGIN}", worst, "failure_rate", percent)

    # Those that fit are the surest and widest gaps, in either direction.
    split = split.assign(width=split["difference"].abs())
    split = split.sort_values(["detectable", "width"], ascending=False, kind="stable")
    is_baseline = fold(first["versus"]) == fold(evidence.study.baseline or "")
    if top["kind"] != "wins" and not is_baseline:
        split = turned_round(split)
    shown = split.head(MOST_LINES).sort_values("difference", ascending=False, kind="stable")
    split = pd.concat([shown, split.iloc[MOST_LINES:]])
    if top["kind"] == "wins":
        title = f"How often {first['system']} beats {listed(split['versus'].unique(), 2)}{on}"
        yield _chart(title, f"{whose} {MARGIN} {DRAW}", split, "score", percent, 0.5)
        return
    if split["system"].nunique() > 1:
        split["name"] = split["category"].astype(str) + " · " + split["system"].astype(str)
    title = sentence_case(top["measure"]) + on
    yield _gaps_chart(title, whose, split, first["versus"], is_baseline, top, MOST_LINES)


def _gaps_chart(
    title: str,
    whose: str,
    gaps: pd.DataFrame,
    centre: str,
    is_baseline: bool,
    top: pd.Series,
    most: int,
) -> Chart:
    """A baseline is subtracted from the others, and the others from a leader."""
    others = gaps["system"].iloc[0] if gaps["system"].nunique() == 1 else "each system named"
    title += f": {others} minus {centre}" if is_baseline else f": {centre} minus {others}"
    title += "" if top["kind"] == "mean" else ", in points"
    return _chart(title, f"{whose} {LEVEL}", gaps, "difference", _styles(top)[1], 0, most)


def _chart(
    title: str,
    legend: str,
    rows: pd.DataFrame,
    column: str,
    style: Style,
    bar: float | None = None,
    most: int = MOST_LINES,
) -> Chart:
    """A line for each of the first rows, under its `name`. It is grey unless `detectable`."""
    lines: list[Place | str] = []
    for row in rows.head(most).to_dict("records"):
        value, low, high = (row[column + end] for end in ("", "_low", "_high"))
        reach = (value, value) if isnan(low) else (low, high)
        marks = [] if isnan(value) else [Mark(value, *reach, "good" if row["detectable"] else "")]
        lines.append(Place(str(row["name"]), marks, style(value), ""))
    if len(rows) > most:
        lines.append(f"and {len(rows) - most:,} more")
    grey = "" if rows["detectable"].head(most).all() else " Grey may be chance."
    return Chart(title, legend + grey, lines, bar, style)


def _styles(row: pd.Series) -> tuple[Style, Style]:
    """How a score reads, and a gap."""
    return (decimal, decimal) if row["kind"] == "mean" else (percent, as_points)


def _basis(row: pd.Series, board: pd.DataFrame) -> str:
    panel = "raters" if (board["source"] == "raters").any() else "judges"
    return f"{basis(row['corrected'], panel)}."
