"""Is each judge good enough? Where there is a reference, this decides.

The verdict, the findings, the opening and the gate all speak of a judge through its `Grade`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np

from judgelab.analyses.core.alarms import LEVEL, MATERIAL
from judgelab.analyses.core.graded import was_asked
from judgelab.conclusions import steps
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.threshold import (
    GOOD_ENOUGH,
    NOT_GOOD_ENOUGH,
    TOO_FEW,
    Row,
    Test,
    both_if_they_differ,
)
from judgelab.conclusions.words import counted, decimal, percent, with_interval
from judgelab.metrics import Estimate

# A judge is as good as a person if its κ is shown to be no further below a person's than this.
MARGIN = 0.1
# Fewer items with two people's answers show too little of what a person can do.
FEWEST_SHARED = 30


def against_reference(evidence: Evidence, bar: float) -> Iterator[Row]:
    """A row per judge and axis, and another where an order of the labels would change it."""
    for grade in grades(evidence):
        yield from grade.verdicts(bar)


def grades(evidence: Evidence) -> Iterator["Grade"]:
    """Each judge on each axis that it was asked, and that has a reference."""
    if evidence.reference is None:
        return
    panel = evidence.panel
    asked = {
        (judge, axis)
        for axis in panel.answers
        for judge in panel.judges[np.bincount(panel.call_judge, was_asked(panel, axis)) > 0]
    }
    weak = weak_axes(evidence)
    against_people = {
        (row["judge"], row["axis"]): row
        for row in evidence.rows("judge_against_person")
        if row["n"] >= FEWEST_SHARED and not isnan(row["difference_low"])
    }
    moved = _moved(evidence)
    for row in evidence.rows("judge_accuracy"):
        key, weak_raters = (row["judge"], row["axis"]), weak.get(row["axis"])
        if key in asked:
            person = None if weak_raters or key in moved else against_people.get(key)
            yield Grade(evidence, row, moved.get(key), person, weak_raters)


def weak_axes(evidence: Evidence) -> dict[str, Row]:
    """The rows of `human_ceiling` on which the people reach less than half of the usual bar."""
    usual = evidence.study.min_alpha
    return {
        row["axis"]: row
        for row in evidence.rows("human_ceiling")
        if row["alpha"] < usual / 2 and row["alpha_high"] < usual
        # Raters who differ only by near misses are no weak reference.
        if row.get("alpha_if_ordered", 0) < usual / 2
    }


def _moved(evidence: Evidence) -> dict[tuple[str, str], Row]:
    """The rows of `drift` in which a judge's last run is plainly more or less accurate."""
    if evidence.get("drift") is None:
        return {}
    runs = evidence.with_axis("drift")
    last = runs["run_b"] == runs.groupby(["judge", "axis"])["run_b"].transform("max")
    moved: Any = runs[last & (runs["p_holm"] < LEVEL)].to_dict("records")
    return {(row["judge"], row["axis"]): row for row in moved}


@dataclass(frozen=True)
class Grade:
    """One judge on one axis. Where they apply, it has its rows of other tables too."""

    evidence: Evidence
    row: Row  # of `judge_accuracy`
    last_run: Row | None  # of `drift`, where the last run decides
    person: Row | None  # of `judge_against_person`
    weak_raters: Row | None  # of `human_ceiling`

    @property
    def verdict(self) -> str:
        """At the usual bar."""
        return str(self.verdicts(self.evidence.study.min_alpha)[0]["verdict"])

    @property
    def is_backwards(self) -> bool:
        return bool(self.row["r_high"] < -MATERIAL)

    @property
    def scale_fault(self) -> str:
        """What keeps a judge that ranks the items well from the bar; empty if nothing does."""
        row, bar = self.row, self.evidence.study.min_alpha
        if self.last_run or not row["r_low"] >= bar > row["agreement_low"]:
            return ""
        is_large = abs(row["bias"]) > MATERIAL * self.evidence.panel.span
        if is_large and row["bias_low"] * row["bias_high"] > 0:
            return "has an offset"
        if row["agreement_high"] < bar and not row["n_missing"]:
            return "uses the scale in another way"
        return ""

    def performance(self, where: str = "", intervals: bool = False) -> str:
        """How it does against the reference, as words to follow its name."""
        row, facts = self.row, []
        if not row["n"]:
            return f"answered none of the labelled items{where}"
        if self.evidence.panel.shape != "scores":
            facts.append(self._how_often_right(where, intervals))
        if "r" in row:
            facts.append(self._how_it_ranks(where, intervals))
        text = ". It ".join(facts)
        gaps = (
            f"lacks a usable answer on {counted(row['n_missing'], 'item')}, which counts against it"
        )
        if row["n_missing"] > MATERIAL * row["n"]:
            text = f"{gaps}. Where it answers, it {text}"
        elif row["n_missing"]:
            text += f". It {gaps}"
        if self.last_run:
            last = percent(self.last_run["accuracy_b"])
            text += f". That is over all runs: in the last, which decides, it is right on {last}"
        return text

    def remedy(self) -> str:
        """What to do about it, if it is not good enough."""
        row = self.row
        if row["n_missing"] and row["kappa"] >= self.evidence.study.min_alpha:
            return "Get the missing answers first: where it does answer, it mostly agrees."
        if "r" not in row:
            return steps.CHANGE_THE_JUDGE
        if self.is_backwards:
            return "Check that its scale runs the same way as the reference's."
        if not row["r_low"] > 0:
            return "It does not rank the items, so calibrating won't help: change prompt or model."
        if fault := self.scale_fault:
            return f"It ranks well but {fault}: use it to rank, or calibrate its scores."
        return steps.CHANGE_THE_JUDGE

    def verdicts(self, bar: float) -> list[Row]:
        row, last = self.row, self.last_run
        name, why = f"κ with the {row['reference']}", "the reference gives one answer throughout"
        if self.evidence.panel.level != "nominal":
            name = f"weighted {name}"
        if not row["n"]:
            why = "no labelled item has an answer"
        test = Test(name, row["n_asked"], Estimate.of(row, "agreement"), bar, why)
        if last:
            name += f" in its last run ({last['run_b']})"
            test = Test(name, last["n_labelled"], Estimate.of(last, "agreement_b"), bar, why)
        found = {"scope": "reference", "name": row["judge"], "axis": row["axis"]}
        found |= self._decide(test)
        if last or "agreement_if_ordered" not in row:
            return [found]
        estimate = Estimate.of(row, "agreement_if_ordered")
        weighted = replace(test, statistic=f"weighted {name}", estimate=estimate)
        return both_if_they_differ(found, self._decide(weighted))

    def _decide(self, test: Test) -> Row:
        """The first case that applies, in the order of the table in docs/methods.md."""
        row, reference = self.row, self.evidence.reference
        assert reference
        reason = f"{test.reason} It {self.performance()}."
        if reference.n_tied:
            tied = counted(reference.n_tied, "item")
            reason += f" That leaves out {tied} on which the raters are level."
        if test.can_tell and not row["n"]:
            return test.row(NOT_GOOD_ENOUGH, steps.CHECK_THE_PROMPT, reason)
        if test.can_tell and (fault := self._gives_no_information()):
            return test.row(NOT_GOOD_ENOUGH, steps.CHECK_THE_PROMPT, f"{fault} {reason}")
        if reference.sampling == "selected":
            cause = "the labelled items are plainly not a random sample"
            return test.row(TOO_FEW, steps.SAY_IF_BY_LABEL, f"{reason} But {cause}.", cause)
        if reference.sampling == "by-label":
            reason += " That holds for the mix of labels that was drawn."
        if test.clears:
            return test.row(GOOD_ENOUGH, "Use it on items like these.", reason)
        if self.weak_raters and reference.source != "gold":
            return self._on_a_weak_reference(test, reason, self.weak_raters)
        # A bar above the usual one is the user's own demand, which no person's showing lowers.
        person = self.person if test.bar <= self.evidence.study.min_alpha else None
        if person and (found := self._beside_a_person(test, reason, person)):
            return found
        if test.falls_short:
            return test.row(NOT_GOOD_ENOUGH, self.remedy(), reason)
        step = "Label more items, until each answer occurs among them."
        if not row["n"]:
            step = "Label items that it answered."
        return test.undecided("Label", step, reason)

    def _on_a_weak_reference(self, test: Test, reason: str, raters: Row) -> Row:
        cause = "the human raters hardly agree with each other"
        alpha = decimal(raters["alpha"])
        # However noisy, a reference that carries any signal exposes a judge that has none.
        has_no_signal = test.estimate.high < min(raters["agreement_low"], 2 * MATERIAL)
        if has_no_signal and not self.row.get("r_low", 0) > 0:
            reason += f" Though {cause} (α = {alpha}), each does better than that."
            return test.row(NOT_GOOD_ENOUGH, self.remedy(), reason)
        reason = (
            f"The reference is the problem, not the number of items: {cause} (α = {alpha}), so "
            f"they cannot show whether a judge is right. {reason}"
        )
        return test.row(TOO_FEW, steps.MEND_THE_REFERENCE, reason, cause)

    def _beside_a_person(self, test: Test, reason: str, person: Row) -> Row | None:
        """The verdict on a judge short of the bar, where a person's showing bears on it."""
        both = (
            f"against the other people on {counted(person['n'], 'item')}, its κ is "
            f"{decimal(person['agreement'])} and a person's {decimal(person['person'])}"
        )
        beats_chance = test.can_tell and test.estimate.low > 0
        # One-sided at 5%, as is usual for showing that something is no worse.
        no_worse = (
            person["difference"] > -MARGIN
            and self.evidence.p_value(person, "difference", -MARGIN) < 0.1
        )
        if no_worse and beats_chance and test.estimate.value >= person["person"] - MARGIN:
            step = "Use it as you would one person. To do better, sharpen the rubric for both."
            return test.row(GOOD_ENOUGH, step, f"{reason} But it is as good as a person: {both}.")
        if not test.falls_short:
            return None
        if person["difference_high"] < 0:
            reason += f" It does worse than a person: {both}."
            return test.row(NOT_GOOD_ENOUGH, self.remedy(), reason)
        if beats_chance and test.estimate.high >= person["person_low"] - MARGIN:
            step = "Have two or more people label more of the same items."
            return test.row(TOO_FEW, step, f"{reason} It may yet be as good as a person: {both}.")
        return None

    def _gives_no_information(self) -> str:
        if self.row["constant_answer"]:
            return f"It always answers “{self.row['constant_answer']}”."
        if (slots := self.evidence.get("position_split")) is not None:
            picks = slots.loc[slots["judge"] == self.row["judge"], ["n_a", "n_b"]]
            if not picks.to_numpy().any() and not self.row["agreement_low"] > 0:
                return "It never names a winner."
        return ""

    def _how_often_right(self, where: str, intervals: bool) -> str:
        row = self.row
        right = with_interval(row, "accuracy", percent) if intervals else percent(row["accuracy"])
        text = (
            f"is right on {right} of {counted(row['n'], 'item')}{where}, where always answering "
            f"“{row['baseline_answer']}” is right on {percent(row['baseline'])}"
        )
        if intervals and not isnan(row["kappa"]):
            text += f"; κ is {with_interval(row, 'kappa')}"
        return text

    def _how_it_ranks(self, where: str, intervals: bool) -> str:
        row, bar = self.row, self.evidence.study.min_alpha
        if self.is_backwards:
            text = f"ranks the items backwards{where}"
        elif not row["r_low"] > 0:
            text = f"is not shown to rank the items{where} better than chance"
        elif row["r_high"] < bar:
            text = f"ranks the items only loosely{where}"
        elif row["r_low"] < bar:
            text = f"ranks the items better than chance{where}"
        else:
            text = f"ranks the items well{where}"
        if intervals:
            text += f", with r = {with_interval(row, 'r')}"
        size, side = decimal(abs(row["bias"])), "above" if row["bias"] > 0 else "below"
        if size == decimal(0):
            return f"{text}, and on average is level with the reference"
        if isnan(row["bias"]):
            return text
        return f"{text}, and on average scores {size} {side} the reference"
