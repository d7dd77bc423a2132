"""Each decision on a judge as a row of the verdict: what it lacks, and how to get that."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from math import isnan, nan

from judgelab.conclusions import steps
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.grades import Grade
from judgelab.conclusions.performance import performance, ranks, remedy, with_its_cut
from judgelab.conclusions.requirements import Check, Decision, Need, Showing, decide, decisions
from judgelab.conclusions.statement import Statement, both_if_they_differ
from judgelab.conclusions.threshold import Row
from judgelab.conclusions.words import counted, decimal, with_interval

# Where more items are not what an open verdict lacks: its cause, and the next step.
OBSTACLES = {
    Need.SAMPLE: ("the items with gold are plainly not a random sample", steps.SAY_IF_BY_LABEL),
    Need.RATERS: ("the human raters hardly agree with each other", steps.MEND_THE_RATINGS),
    Need.WITHIN: (
        "the category alone may explain the judge's answers",
        "Label more items, in the categories whose gold varies.",
    ),
    Need.LAST_RUN: (
        "the last run has new items, and none of them has gold",
        "Label a random sample of the last run's items.",
    ),
    Need.COMPLETE: ("missing answers could overturn a pass", "Get the missing answers first."),
}
REMEDIES = {
    Need.ANSWERS: steps.CHECK_THE_PROMPT,
    Need.TARGET: "Do not rely on it for the target. Read those errors, then change its prompt.",
    Need.WITHIN: "Do not rely on it. Check that its prompt shows the output, not only the request.",
    Need.LAST_RUN: "Do not rely on it now. Read its errors in that run, and find what changed.",
}


def against_the_gold(evidence: Evidence) -> Iterator[Row]:
    """A row per judge and axis, and another where an order of the labels would change it."""
    for decision in evidence.once(decisions):
        grade, row = decision.grade, decision.grade.row
        found = {"scope": "reference", "name": row["judge"], "axis": row["axis"]}
        found |= _row(decision, is_weighted=ranks(grade))
        if decision.check.is_met or grade.last_run or isnan(row.get("agreement_if_ordered", nan)):
            yield found
            continue
        ordered = {
            column + end: row[f"agreement_if_ordered{end}"]
            for column in ("agreement", "agreement_worst")
            for end in ("", "_low", "_high")
        }
        other = decide(replace(grade, row=row | ordered, person=None))
        yield from both_if_they_differ(found, _row(other, is_weighted=True))


def _row(decision: Decision, is_weighted: bool) -> Row:
    check, grade, cause = decision.check, decision.grade, ""
    said = _statement(check, is_weighted)
    reason = f"{said.reason} It {performance(grade, need=check.need)}.{_grounds(check)}"
    lacks = check.need if check.grade.only_run is None else Need.LAST_RUN
    if check.showing is Showing.SHOWN:
        step = f"Use it on items like these{with_its_cut(grade)}."
    elif check.showing is Showing.AS_A_PERSON:
        step = "Use it as you would one person. To do better, sharpen the rubric for both."
    elif check.showing is Showing.OPEN_AS_A_PERSON:
        step = "Have two or more people label more of the same items."
        if better := (grade.person or {}).get("trails"):
            step = (
                f"It does worse than {better}, so the other rater may be careless. Have a third "
                "person label the same items."
            )
    elif check.showing is Showing.REFUTED:
        step = REMEDIES.get(lacks) or remedy(grade)
    elif check.need in OBSTACLES:
        cause, step = OBSTACLES[check.need]
        reason = f"{reason} Nothing is decided, since {cause}."
    elif grade.row["sampling"] == "by-label":
        step = "Label a random sample too, with `judgelab queue`: it shows the file's own mix."
    else:
        cause, step = said.what_would_settle("Label", "Label more items, until each answer occurs.")
    if decision.only_gaps_hinder:
        lacks, step = Need.COMPLETE, _get_the_answers(check.grade)
    return said.row(decision.verdict, step, reason, cause, "" if check.is_met else lacks)


def _statement(check: Check, is_weighted: bool) -> Statement:
    """The test of κ against the bar that the row shows, which for most needs is the overall one."""
    grade, evidence = check.grade, check.grade.evidence
    name, test = f"{'weighted ' * is_weighted}κ with the gold", grade.test("agreement")
    why = "the gold gives one answer throughout" if grade.row["n"] else "it gave no answer"
    if check.need is Need.TARGET:
        name, test = f"κ with the gold on “{evidence.task.target}” against the rest", check.test
        name += ", were its missing answers all wrong," * bool(grade.row["n_missing"])
        why = f"the gold does not have both “{evidence.task.target}” and the rest"
    if grade.row["sampling"] == "by-label":
        name = f"at the file's own mix of labels, {name}"
    if grade.only_run is not None:
        name = f"in its {evidence.last} run ({grade.only_run}), {name}"
    widened = "interval, widened for repeated looks:"
    return Statement(name, test, why, interval=widened if evidence.widening > 1 else "95% interval")


def _grounds(check: Check) -> str:
    """The figures that decide, where the overall κ does not."""
    grade, row = check.grade, check.grade.row
    if check.need is Need.WITHIN:
        return (
            f" Within categories its κ is {with_interval(row, 'kappa_within')}, and the gold of "
            f"{counted(row['n_unusual'], 'item')} differs from their category's usual."
        )
    if check.need is Need.COMPLETE and grade.gold_avoids_its_gaps:
        return " But it fails to answer far more often on the items without gold."
    if check.need is Need.COMPLETE:
        return f" Were those all wrong, its κ would be {with_interval(row, 'agreement_worst')}."
    if grade.weak_raters and not check.is_met:
        return f" Between the human raters, α is only {decimal(grade.weak_raters['alpha'])}."
    person = grade.person
    if not person:
        return ""
    claims = {Showing.AS_A_PERSON: "But it is", Showing.OPEN_AS_A_PERSON: "It may yet be"}
    if check.showing is Showing.REFUTED and person["difference_high"] < 0:
        claim = "It does worse than a person"
    elif check.showing in claims:
        claim = f"{claims[check.showing]} as good as a person"
    else:
        return ""
    return (
        f" {claim}, given a margin of {grade.evidence.study.margin:g}: against the other people on "
        f"{counted(person['n'], 'item')}, its κ is {decimal(person['agreement'])} and a person's "
        f"{decimal(person['person'])}."
    )


def _get_the_answers(grade: Grade) -> str:
    row = grade.row
    step = f"Get the missing answers first ({counted(row['n_missing'], 'item')})"
    if row["n"]:
        step += ": they alone stand in its way, since where it answers its κ is "
        step += decimal(row["agreement_answered"])
    if row["n_absent"]:
        step += (
            f". If it was never meant to judge the {row['n_absent']:,} that only other judges "
            f"have, --judges {shlex.quote(row['judge'])} grades it on its own items"
        )
    return f"{step}."
