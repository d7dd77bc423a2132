"""The judges side by side on one measure, for the figure that opens the report and the summary."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf, isnan, nan
from statistics import fmean

import pandas as pd

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.findings import alarms
from judgelab.conclusions.threshold import GOOD_ENOUGH, NOT_GOOD_ENOUGH, TONES, Row
from judgelab.conclusions.verdict import verdict_rows

Tables = Mapping[str, pd.DataFrame]  # those of a summary, with the verdict and the findings


@dataclass(frozen=True)
class Mark:
    """A judge's agreement beyond chance on one axis, with its interval."""

    value: float
    low: float
    high: float
    tone: str


@dataclass(frozen=True)
class Place:
    judge: str
    marks: list[Mark]
    status: str
    tone: str

    @property
    def value(self) -> float:
        """The mean over the axes; NaN if none could be measured."""
        return fmean(mark.value for mark in self.marks) if self.marks else nan


@dataclass(frozen=True)
class Lineup:
    title: str
    places: list[Place]  # worst first
    bar: float | None

    @cached_property
    def has_axes(self) -> bool:
        return any(len(place.marks) > 1 for place in self.places)

    def worst_and_best(self, most: int) -> tuple[list[Place], int, list[Place]]:
        """The worst places, how many are left out after them, and the best."""
        if len(self.places) <= most:
            return self.places, 0, []
        n_best = most // 4
        n_worst = most - n_best - 1
        left_out = len(self.places) - n_worst - n_best
        return self.places[:n_worst], left_out, self.places[-n_best:]


def lineup_of(evidence: Evidence) -> Lineup | None:
    """Against the gold if there is any, else against the other judges."""
    graded: dict[str, list[Row]] = {}
    for row in evidence.once(verdict_rows):
        if row["scope"] == "reference":
            graded.setdefault(row["name"], []).append(row)
    if graded:
        places = [_graded(judge, rows) for judge, rows in graded.items()]
        return Lineup("How well each judge matches the gold", _worst_first(places), evidence.bar)
    outliers, places = {one.subject for one in alarms(evidence) if one.kind == "outlier"}, []
    for (judge,), rows in evidence.grouped("judge_profile", "judge").items():
        status, tone = ("outlier", "bad") if judge in outliers else ("", "")
        marks = [_mark(row, "with_panel", tone) for row in rows if not isnan(row["with_panel"])]
        places.append(Place(judge, marks, status if marks else "cannot be compared", tone))
    if not any(place.marks for place in places):
        return None
    return Lineup("How well each judge agrees with the others", _worst_first(places), None)


def _graded(judge: str, rows: list[Row]) -> Place:
    verdicts = [row["verdict"] for row in rows]  # worst first
    status = verdicts[0] if verdicts[0] in (GOOD_ENOUGH, NOT_GOOD_ENOUGH) else "cannot tell"
    if len(set(verdicts)) > 1:
        counted = GOOD_ENOUGH if GOOD_ENOUGH in verdicts else NOT_GOOD_ENOUGH
        status = f"{counted} on {verdicts.count(counted)} of {len(verdicts)}"
    elif status == GOOD_ENOUGH and any(row["value_low"] < row["threshold"] for row in rows):
        status = "as good as a person"  # which explains a mark that does not clear the bar
    marks = [_mark(row, "value", TONES[row["verdict"]]) for row in rows if not isnan(row["value"])]
    return Place(judge, marks, status, TONES[verdicts[0]])


def _mark(row: Row, column: str, tone: str) -> Mark:
    value, low, high = (row[column + end] for end in ("", "_low", "_high"))
    return Mark(value, value, value, tone) if isnan(low) else Mark(value, low, high, tone)


def _worst_first(places: list[Place]) -> list[Place]:
    """By verdict, and then by value. A judge that failed with no value is the worst of all."""

    def rank(place: Place) -> tuple[bool, bool, float]:
        return place.tone != "bad", place.tone == "good", place.value if place.marks else -inf

    return sorted(places, key=rank)
