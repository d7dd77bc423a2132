"""Which judge is the problem, and why, in words that need no statistics."""

import numpy as np

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.good_enough import grades
from judgelab.conclusions.lineup import Place, Tables, is_about, reference_name
from judgelab.conclusions.words import A_FEW, listed

# What each kind of alarm says of a judge: on its own, and beside the other judges.
FAULTS = {
    "selective gaps": "fails to answer some kinds of item more than others",
    "drift": "got less accurate from one run to the next",
    "constant judge": "gives every item the same score",
    "slot bias": "favours an answer for where it is shown",
    "length bias": "is swayed by an answer's length",
    "self preference": "treats its own model's outputs differently",
    "unused option": "never answers",
}
DIFFERENCES = {
    "outlier": "agrees with the other judges far less than they do with each other",
    "leniency": "is steadily stricter or more lenient than the rest",
}


def weakest_judge(places: list[Place], tables: Tables, evidence: Evidence) -> str:
    """How the judge at the bottom of the lineup fares at its worst, and what else to beware of."""
    worst, *others = places
    own = [
        grade
        for question in evidence.questions
        for grade in grades(question)
        if grade.row["judge"] == worst.judge
    ]
    grade = min(own, key=lambda one: np.nan_to_num(one.row["agreement"], nan=-1))
    has_axes = "axis" in tables["judge_accuracy"]
    facts = grade.performance(f" on {grade.row['axis']}" if has_axes else "")
    if fault := worst_fault(worst.judge, tables):
        facts += f". It {fault}"
    is_last = bool(others) and all(worst.value < other.value for other in others)
    if grade.evidence.panel.shape != "scores":  # its accuracy is quoted, so that must be lowest too
        by_judge = tables["judge_accuracy"].groupby("judge", observed=True)["accuracy"].mean()
        is_last &= by_judge[worst.judge] == by_judge.min()
    problem = f"{worst.judge} {facts}."
    if is_last:
        problem = (
            f"Of the judges, {worst.judge} matches {reference_name(tables)} least. It {facts}."
        )
    best = places[-1]
    if others and best.tone == "good" and (fault := worst_fault(best.judge, tables)):
        problem += f" {best.judge} passes, though it {fault}."
    if unchecked := evidence.axes_without_reference:
        problem += f" No item has a trusted answer on {listed(unchecked, A_FEW, 'or')}."
    return problem


def judge_that_stands_out(judges: list[str], tables: Tables) -> str:
    """The judge of the worst alarm. Being outvoted is not being wrong, so it only stands out."""
    findings = tables["findings"]
    alarms = findings[findings["alarm"] & findings["subject"].isin(judges)]
    for judge, kind in zip(alarms["subject"], alarms["kind"], strict=True):
        if kind in FAULTS | DIFFERENCES:
            return f"Of the judges, {judge} stands out: it {_worded(kind, judge, tables)}."
    return ""


def worst_fault(judge: str, tables: Tables) -> str:
    """The worst of a judge's own faults, as words to follow “it”; empty if it has none."""
    for finding in tables["findings"].to_dict("records"):
        if finding["alarm"] and finding["kind"] in FAULTS and is_about(finding, judge):
            return _worded(finding["kind"], judge, tables)
    return ""


def _worded(kind: str, judge: str, tables: Tables) -> str:
    """For an unused option, it names the one that the other judges use most."""
    if kind != "unused option":
        return (FAULTS | DIFFERENCES)[kind]
    usage = tables["option_usage"]
    unused = usage.loc[(usage["judge"] == judge) & (usage["count"] == 0), "option"]
    by_others = usage[usage["option"].isin(unused)].groupby("option", observed=True)["count"].sum()
    return f"{FAULTS[kind]} “{by_others.idxmax()}”"
