"""Each decision on a judge as a row of the verdict: what it lacks, and how to get that."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from judgelab.conclusions import steps
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.grades import Grade
from judgelab.conclusions.performance import performance, remedy
from judgelab.conclusions.requirements import Check, Decision, Need, Showing, decide, decisions
from judgelab.conclusions.statement import Statement, both_if_they_differ
from judgelab.conclusions.threshold import GOOD_ENOUGH, NOT_GOOD_ENOUGH, TOO_FEW, Row
from judgelab.conclusions.versions import trend_of
from judgelab.conclusions.words import counted, decimal, percent, sentence_case

WEAK_RATERS = "the human raters hardly agree with each other"


def against_the_gold(evidence: Evidence) -> Iterator[Row]:
    """A row per judge and axis, and another where an order of the labels would change it."""
    for decision in evidence.once(decisions):
        row = decision.grade.row
        found = {"scope": "reference", "name": row["judge"], "axis": row["axis"]} | _row(decision)
        if decision.grade.last_run or "agreement_if_ordered" not in row:
            yield found
            continue
        ordered = {
            f"{column}{end}": row[f"agreement_if_ordered{end}"]
            for column in ("agreement", "agreement_worst")
            for end in ("", "_low", "_high")
        }
        other = decide(replace(decision.grade, row=row | ordered, person=None), evidence.bar)
        if other.check.is_met or not decision.check.is_met:
            yield from both_if_they_differ(found, _row(other, weighted=True))
        else:
            yield found


def _row(decision: Decision, weighted: bool = False) -> Row:
    check, grade = decision.check, decision.grade
    said = _statement(check, weighted)
    reason = f"{said.reason} It {performance(grade)}."
    if grade.run is not None and (trend := trend_of(grade.drift)):
        reason += f" {trend}"
    if grade.row["sampling"] == "by-label":
        reason += " The gold was drawn by label, so κ is that of the file's own mix of labels."
    if check.is_met:
        return _on_a_pass(check, said, reason) | {"lacks": ""}
    found = ON_A_LACK[check.need](check, said, reason)
    if check.need in (Need.AGREEMENT, Need.TARGET, Need.COMPLETE) and _only_gaps_hinder(
        check.grade
    ):
        found["next_step"] = _get_the_answers(check.grade)
    return found | {"lacks": (check.need if check.grade.only_run is None else Need.LAST_RUN).value}


def _statement(check: Check, weighted: bool) -> Statement:
    """The test of κ against the bar that the row shows, which for most needs is the overall one."""
    grade, evidence = check.grade, check.grade.evidence
    name, why = "κ with the gold", "the gold gives one answer throughout"
    test = check.test if check.need is Need.TARGET else grade.test("agreement", evidence.bar)
    if check.need is Need.TARGET:
        name += f" on “{evidence.task.target}” against the rest"
        why = f"the gold does not have both “{evidence.task.target}” and the rest"
    elif weighted or evidence.task.level != "nominal":
        name = f"weighted {name}"
    if grade.only_run is not None:
        name += f" in its last run ({grade.only_run})"
    if not grade.row["n"]:
        why = "no item with gold has an answer"
    return Statement(name, test, why, interval=evidence.interval_name)


def _on_a_pass(check: Check, said: Statement, reason: str) -> Row:
    if check.showing is Showing.SHOWN:
        return said.row(GOOD_ENOUGH, "Use it on items like these.", reason)
    step = "Use it as you would one person. To do better, sharpen the rubric for both."
    reason += f" But it is as good as a person, {_beside_a_person(check.grade)}."
    return said.row(GOOD_ENOUGH, step, reason)


def _on_answers(check: Check, said: Statement, reason: str) -> Row:
    row = check.grade.row
    if row["constant_answer"]:
        reason = f"It always answers “{row['constant_answer']}”. {reason}"
    elif row["n"]:
        reason = f"It never names a winner. {reason}"
    return said.row(NOT_GOOD_ENOUGH, steps.CHECK_THE_PROMPT, reason)


def _on_the_sample(check: Check, said: Statement, reason: str) -> Row:
    cause = "the items with gold are plainly not a random sample"
    return said.row(TOO_FEW, steps.SAY_IF_BY_LABEL, f"{reason} But {cause}.", cause)


def _on_the_raters(check: Check, said: Statement, reason: str) -> Row:
    alpha = decimal((check.grade.weak_raters or {})["alpha"])
    reason = f"{sentence_case(WEAK_RATERS)} (α = {alpha}), so their gold cannot decide. {reason}"
    return said.row(TOO_FEW, steps.MEND_THE_RATINGS, reason, WEAK_RATERS)


def _on_agreement(check: Check, said: Statement, reason: str) -> Row:
    grade, step = check.grade, remedy(check.grade)
    if check.need is Need.TARGET:
        target, found = grade.evidence.task.target, percent(grade.row["sensitivity"])
        reason += f" It finds {found} of the items that the gold counts under “{target}”."
        step = f"Do not rely on it for “{target}”. Read those errors, then change prompt or model."
    if grade.only_run is not None:
        step = "Do not rely on it now. Read its errors in that run, and find what changed."
    if check.showing is Showing.OPEN_AS_A_PERSON:
        reason += f" It may yet be as good as a person, {_beside_a_person(grade)}."
        return said.row(TOO_FEW, "Have two or more people label more of the same items.", reason)
    if check.showing is Showing.OPEN:
        if_undefined = "Label more items, until each answer occurs among them."
        if not grade.row["n"]:
            if_undefined = "Label items that it answered."
        return said.undecided("Label", if_undefined, reason)
    if grade.weak_raters:
        reason += f" Though {WEAK_RATERS}, each does better than that."
    elif grade.person and grade.person["difference_high"] < 0:
        reason += f" It does worse than a person, {_beside_a_person(grade)}."
    return said.row(NOT_GOOD_ENOUGH, step, reason)


def _on_categories(check: Check, said: Statement, reason: str) -> Row:
    within = replace(said, statistic="within categories its κ", test=check.test)
    unusual = counted(check.grade.row["n_unusual"], "item")
    reason = (
        f"It is not shown to tell the items of one category apart: {within.figure}, and the gold "
        f"of {unusual} differs from their category's usual. {reason}"
    )
    if check.showing is Showing.REFUTED:
        step = (
            "Do not rely on it. Check that its prompt shows the output, and not only the request."
        )
        return said.row(NOT_GOOD_ENOUGH, step, reason)
    step = "Label more items, in the categories whose gold varies."
    return said.row(TOO_FEW, step, reason, "the category alone may explain the judge's answers")


def _on_the_last_run(check: Check, said: Statement, reason: str) -> Row:
    cause = "the last run has new items, and none that the judge was asked has gold"
    step = f"Label a random sample of the items of run {check.grade.run}."
    return said.row(TOO_FEW, step, f"{reason} But {cause}.", cause)


def _on_missing_answers(check: Check, said: Statement, reason: str) -> Row:
    worst = replace(said, statistic="were they all wrong, its κ", test=check.test)
    cause = "missing answers could overturn a pass"
    reason = f"{reason} The {cause}: {worst.figure}."
    return said.row(TOO_FEW, "Get the missing answers first.", reason, cause)


ON_A_LACK = {
    Need.ANSWERS: _on_answers,
    Need.SAMPLE: _on_the_sample,
    Need.RATERS: _on_the_raters,
    Need.AGREEMENT: _on_agreement,
    Need.TARGET: _on_agreement,
    Need.WITHIN: _on_categories,
    Need.LAST_RUN: _on_the_last_run,
    Need.COMPLETE: _on_missing_answers,
}


def _only_gaps_hinder(grade: Grade) -> bool:
    """Whether it reaches the bar on the items that it answered."""
    finds_the_target = not grade.has_target or grade.row["sensitivity"] >= grade.evidence.bar
    answered = grade.test("agreement_answered", grade.evidence.bar)
    return bool(grade.row["n_missing"] and answered.clears and finds_the_target)


def _get_the_answers(grade: Grade) -> str:
    row = grade.row
    step = (
        f"Get the missing answers first ({counted(row['n_missing'], 'item')}): they alone stand "
        f"in its way, since where it answers its κ is {decimal(row['agreement_answered'])}."
    )
    if row["n_absent"]:
        step += (
            f" If it was never meant to judge the {row['n_absent']:,} that only other judges have, "
            f"--judges {shlex.quote(row['judge'])} grades it on its own items."
        )
    return step


def _beside_a_person(grade: Grade) -> str:
    person: Row = grade.person or {}
    return (
        f"given a margin of {grade.evidence.study.margin:g}: against the other people on "
        f"{counted(person['n'], 'item')}, its κ is {decimal(person['agreement'])} and a person's "
        f"{decimal(person['person'])}"
    )
