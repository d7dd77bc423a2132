"""What the tables hold on one judge and axis, gathered for a decision."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np

from judgelab.analyses import core
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.threshold import Row, Test
from judgestats import mean_difference

# Fewer items with two people's answers show too little of what a person can do.
FEWEST_SHARED = 30
PLAINLY = 1e-4  # the level at which gold is taken to be no fair sample
Key = tuple[str, str]  # a judge and an axis


@dataclass(frozen=True)
class Grade:
    evidence: Evidence
    row: Row  # of `judge_accuracy`
    person: Row | None  # of `judge_against_person`, where people agree enough to go by
    weak_raters: Row | None  # of `human_ceiling`, where the gold is theirs and they hardly agree
    only_run: int | None = None  # the one run that this grade is of
    run: int | None = None  # its last, where that must pass by itself
    last_run: "Grade | None" = None  # the grade of that run, if it has gold
    drift: Sequence[Row] = ()  # its rows of that table
    last_decides: bool = False  # its accuracy on the same items has moved, so earlier runs are past

    @property
    def has_target(self) -> bool:
        task = self.evidence.task
        return "target_kappa" in self.row and self.row["axis"] in task.axes[task.has_target]

    @property
    def gold_avoids_its_gaps(self) -> bool:
        return key_of(self.row) in self.evidence.once(_with_gaps_beyond_the_gold)

    def test(self, column: str) -> Test:
        test = Test.of(self.row, column, self.row["n_asked"], self.evidence.bar)
        return test.widened(self.evidence.widening)


def grades(evidence: Evidence) -> list[Grade]:
    """Each judge on each axis that it was asked, and that has gold."""
    found = _over_all_runs(evidence)
    runs, moved = _runs_to_check(evidence, found)
    if runs and not evidence.are_runs_in_order:  # any may be the last
        runs, moved = runs | _worst_runs(evidence, runs), set()
    by_run = {run: _over_all_runs(evidence.of_run(run)) for run in set(runs.values())}
    drift = evidence.grouped("drift", "judge", "axis") if runs else {}
    for key, run in runs.items():
        last = by_run[run].get(key)
        last = last and replace(last, only_run=run)
        found[key] = replace(
            found[key], run=run, last_run=last, last_decides=key in moved, drift=drift.get(key, ())
        )
    return list(found.values())


def weak_axes(evidence: Evidence) -> dict[str, Row]:
    """The rows of `human_ceiling` on which the people reach less than half of the usual bar."""
    usual = evidence.study.min_alpha
    return {
        row["axis"]: row
        for row in evidence.rows("human_ceiling")
        if row["alpha"] < usual / 2 and row["alpha_high"] < usual
        # Raters who differ only by near misses are not weak.
        if not row.get("alpha_if_ordered", 0) >= usual / 2
    }


def key_of(row: Row) -> Key:
    return row["judge"], row["axis"]


def _with_gaps_beyond_the_gold(evidence: Evidence) -> set[Key]:
    """The judges whose nulls fall plainly less often on the gold than a fair sample's would."""
    answers = core.answers_of(evidence.frame)
    if not answers["answer"].hasnans:
        return set()
    table, sample = core.by_judge(evidence.frame)
    gold = core.gold_of(evidence.frame).take(answers["unit"].to_numpy())
    is_null = answers["answer"].isna().to_numpy()
    weight = gold["weight"].where(gold["has_gold"], 0).to_numpy()
    gap = mean_difference(1.0 * is_null, np.ones(len(sample)), is_null * weight, weight, sample)
    is_plain = (gap.p_value() < PLAINLY) & (gap.value > core.MATERIAL)
    return set(map(key_of, table[is_plain].to_dict("records")))


def _over_all_runs(evidence: Evidence) -> dict[Key, Grade]:
    weak = weak_axes(evidence)
    people = {
        key_of(row): row
        for row in evidence.rows("judge_against_person")
        if row["n"] >= FEWEST_SHARED and not isnan(row["difference_low"])
        if row["axis"] not in weak
    }
    found = {}
    for row in evidence.rows("judge_accuracy"):
        key, raters = key_of(row), None if row["reference"] == "gold" else weak.get(row["axis"])
        found[key] = Grade(evidence, row, people.get(key), raters)
    return found


def _worst_runs(evidence: Evidence, keys: Iterable[Key]) -> dict[Key, int]:
    """Each judge's least accurate run. One without gold is the worst, since it shows nothing."""
    by = ["judge", "axis", "run"]
    runs = core.calls_of(evidence.frame).groupby(by).size().index
    right = core.graded_of(evidence.frame).groupby(by)["right"].mean().reindex(runs, fill_value=-1)
    worst = right.groupby(["judge", "axis"]).idxmin()
    return {key: worst[key][-1] for key in keys}


def _runs_to_check(evidence: Evidence, found: dict[Key, Grade]) -> tuple[dict[Key, int], set[Key]]:
    """The last run of each judge that must pass in it, and the judges whose accuracy has moved."""
    if "run" not in evidence.frame or not found:
        return {}, set()
    calls, moved = core.calls_of(evidence.frame), set()
    spans = calls.groupby(["judge", "axis"], observed=True)["run"].agg(["min", "max"])
    last = spans["max"].to_dict()
    # An item's first run is the one in which it is new.
    new = calls[calls["first_run"]].groupby(["judge", "axis"], observed=True)["run"].max()
    is_last = (new == spans["max"]) | (not evidence.are_runs_in_order)
    runs: dict[Any, int] = new[is_last & (new > spans["min"])].to_dict()
    newest = {axis: run for (_, axis), run in sorted(runs.items(), key=lambda entry: entry[1])}
    for key, grade in found.items():
        if grade.row["n_absent"] and key[1] in newest:  # skipping the last run escapes nothing
            runs[key] = newest[key[1]]
    for row in evidence.rows("drift"):
        key = key_of(row)
        if key not in found or not (row["n"] and row["n_labelled"]):
            continue
        if row["run_b"] != last[key] and evidence.are_runs_in_order:
            continue
        # Missing answers in an earlier run could feign a rise, or hide a fall.
        doubt = found[key].row["n_missing"] / row["n_labelled"]
        if row["p_holm"] < core.LEVEL and (row["difference"] < 0 or row["difference_low"] > doubt):
            moved.add(key)
        if key in moved or (doubt and row["difference_high"] < doubt):
            runs.setdefault(key, last[key])
    return {key: run for key, run in runs.items() if key in found}, moved
