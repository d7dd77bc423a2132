"""Sentences on how the judges fare against the reference, and on the reference itself."""

from collections.abc import Iterator
from math import isnan

import numpy as np
import pandas as pd

from judgelab.analyses.core.alarms import MATERIAL, raised
from judgelab.analyses.core.reference import people_of
from judgelab.conclusions import steps
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.good_enough import Grade, grades, weak_axes
from judgelab.conclusions.threshold import GOOD_ENOUGH, NOT_GOOD_ENOUGH
from judgelab.conclusions.words import (
    Finding,
    counted,
    decimal,
    from_to,
    listed,
    percent,
    with_interval,
)
from judgelab.metrics import FEWEST_CLUSTERS

# What to know about the reference, by how its items were picked; None is no reference.
ON_SAMPLING = {
    None: Finding(
        "accuracy",
        "",
        "Accuracy is unknown, because there are no trusted answers. Judges can agree and be wrong "
        "together, and an outvoted judge can be the one that is right.",
        steps.LABEL_A_SAMPLE,
    ),
    "selected": Finding(
        "biased labels",
        "",
        "The labelled items are not a random sample, so accuracy holds for them only, and no true "
        "rate is given.",
        steps.SAY_IF_BY_LABEL,
        alarm=True,
    ),
    "unknown": Finding(
        "gold sample",
        "",
        "Only some items are labelled, and nothing says how they were picked. Accuracy holds for "
        "those items, and no true rate is given.",
        "Add --gold-sample random if they were drawn at random, or --gold-sample by-label if you "
        "took so many of each true label.",
    ),
    "by-label": Finding(
        "gold sample",
        "",
        "The gold was drawn by label. Recall holds for the whole file; accuracy and κ hold for the "
        "mix of labels that was drawn, and precision is not given.",
    ),
}


def on_the_reference(evidence: Evidence) -> Iterator[Finding]:
    if evidence.sampling in ON_SAMPLING:
        yield ON_SAMPLING[evidence.sampling]


def on_unused_ratings(evidence: Evidence) -> Iterator[Finding]:
    """Gold takes the place of the human raters, even where they cover more."""
    reference, people = evidence.reference, people_of(evidence.panel)
    if reference is None or people is None or reference.source != "gold":
        return
    unused = {}
    for axis, answers in people.panel.answers.items():
        rated = people.item[people.panel.rating_item[~np.isnan(answers)]]
        gold = reference.answers.get(axis, np.full(evidence.panel.n_items, np.nan))
        if n := len(np.unique(rated[np.isnan(gold[rated])])):
            unused[axis] = n
    if unused:
        sentence = (
            f"The gold is the reference, so the judges are not graded on "
            f"{counted(max(unused.values()), 'item')} that only people rated{evidence.on(*unused)}."
        )
        step = "To grade them against the people instead, add --column gold= to leave the gold out."
        if evidence.study.gold:
            step = "To grade them against the people instead, run it again without --gold."
        yield Finding("unused ratings", "", sentence, step)


def on_the_people(evidence: Evidence) -> Iterator[Finding]:
    weak, blocked = weak_axes(evidence), {}
    # Gold decides without them, and the mean of many noisy raters can still pass a judge.
    if weak and evidence.source != "gold":
        passed = {one.row["axis"] for one in grades(evidence) if one.verdict == GOOD_ENOUGH}
        blocked = {axis: row["alpha"] for axis, row in weak.items() if axis not in passed}
    if blocked:
        sentence = (
            f"The human raters themselves hardly agree{evidence.on(*blocked)}: α between them is "
            f"{from_to(blocked.values())}. The reference is the problem, so it cannot show whether "
            "a judge is right."
        )
        yield Finding("weak reference", listed(blocked), sentence, steps.MEND_THE_REFERENCE, True)
    for row in evidence.rows("human_ceiling"):
        if row["axis"] in blocked or isnan(row["alpha"]):
            continue
        agree = "hardly agree" if row["axis"] in weak else "agree"
        sentence = (
            f"The people {agree} with each other{evidence.on(row['axis'])}, at α = "
            f"{with_interval(row, 'alpha')}. Graded like a judge against the others, a person is "
            f"right {percent(row['accuracy'])} of the time, with κ = {decimal(row['agreement'])}."
        )
        brief = f"{row['axis']} (α = {decimal(row['alpha'])})"
        yield Finding("human ceiling", row["axis"], sentence, brief=brief, severity=-row["alpha"])


def on_accuracy(evidence: Evidence) -> Iterator[Finding]:
    answered = [grade for grade in grades(evidence) if grade.row["n"]]
    if evidence.panel.shape == "scores":
        yield from map(_on_scores, answered)
    elif answered:
        table = pd.DataFrame([grade.row for grade in answered])
        backwards = raised(evidence.p_value(table, "kappa")) & (table["kappa"] < -MATERIAL)
        yield from map(_on_labels, answered, backwards)


def on_labels_missed(evidence: Evidence) -> Iterator[Finding]:
    """Per judge, the label that it finds least often, if it is not shown to find most of them."""
    if evidence.panel.shape != "labels" or evidence.sampling == "selected":
        return
    missed = evidence["label_accuracy"].query(
        f"n_reference >= {FEWEST_CLUSTERS // 2} and recall < 0.75"
    )
    for row in missed.sort_values("recall_high").drop_duplicates("judge").to_dict("records"):
        sentence = (
            f"Of {counted(row['n_reference'], 'item')} that are “{row['label']}” by the reference, "
            f"{row['judge']} finds {with_interval(row, 'recall', percent)}."
        )
        brief = f"{row['judge']} ({percent(row['recall'])} of “{row['label']}”)"
        yield Finding("missed label", row["judge"], sentence, brief=brief, severity=-row["recall"])


def on_category_accuracy(evidence: Evidence) -> Iterator[Finding]:
    return _on_the_worst(evidence, "category", "in “{}”", "Read its errors there first.")


def on_systems(evidence: Evidence) -> Iterator[Finding]:
    step = "Errors that differ by system bias a comparison: correct it with a sample of labels."
    return _on_the_worst(evidence, "system", "on the outputs of {}", step)


def _on_the_worst(evidence: Evidence, column: str, where: str, step: str) -> Iterator[Finding]:
    """Per judge, the category or system on which it is plainly less accurate than overall."""
    overall = evidence.with_axis("judge_accuracy")[["judge", "axis", "accuracy"]]
    table = evidence.with_axis(f"{column}_accuracy").merge(
        overall, on=["judge", "axis"], suffixes=("", "_overall")
    )
    lower = table["accuracy"] < table["accuracy_overall"] - MATERIAL
    plainly = raised(evidence.p_value(table, "accuracy", table["accuracy_overall"].to_numpy()))
    for row in table[lower & plainly].to_dict("records"):
        judge, there = row["judge"], where.format(row[column])
        sentence = (
            f"{judge} is at its worst{evidence.on(row['axis'])} {there}: right on "
            f"{with_interval(row, 'accuracy', percent)} of {counted(row['n'], 'item')}, against "
            f"{percent(row['accuracy_overall'])} overall."
        )
        brief = f"{judge} ({percent(row['accuracy'])} {there})"
        yield Finding(f"weak {column}", judge, sentence, step, False, brief, -row["accuracy"])


def _on_labels(grade: Grade, is_backwards: bool) -> Finding:
    row, facts = grade.row, grade.performance(intervals=True)
    judge, severity = row["judge"], -row["accuracy"]
    brief = f"{judge} ({percent(row['accuracy'])} right)"
    if row["n"] < row["n_asked"]:
        brief = f"{judge} ({percent(row['accuracy'])} right on the {row['n']:,} that it answered)"
    # With a rare label, a constant beats the accuracy of a judge that has much to offer.
    is_weak = not row["agreement"] >= grade.evidence.study.min_alpha / 2
    is_weak = is_weak and grade.verdict == NOT_GOOD_ENOUGH
    if is_weak and is_backwards:
        kind, claim = "worse than chance", "is worse than chance"
    elif is_weak and row["accuracy"] <= row["baseline"] + 1e-12:
        kind, claim = "no better than a constant", "does no better than a constant answer"
    elif is_weak and row["kappa_low"] <= 0:
        kind, claim = "no better than chance", "is not shown to beat chance"
    else:
        sentence = f"Against the {row['reference']}, {judge} {facts}."
        return Finding("accuracy", judge, sentence, brief=brief, severity=severity)
    sentence = f"{judge} {claim}: it {facts}."
    return Finding(kind, judge, sentence, steps.CHANGE_THE_JUDGE, True, brief, severity)


def _on_scores(grade: Grade) -> Finding:
    row, where = grade.row, grade.evidence.on(grade.row["axis"])
    judge, severity = row["judge"], 0 if isnan(row["r"]) else -row["r"]
    sentence = f"{judge} {grade.performance(where, intervals=True)}."
    brief = f"{judge} (r = {decimal(row['r'])}{where})"
    if not row["r_low"] > 0 and grade.verdict == NOT_GOOD_ENOUGH:
        kind = "worse than chance" if grade.is_backwards else "no better than chance"
        return Finding(kind, judge, sentence, grade.remedy(), True, brief, severity)
    if grade.scale_fault:
        kind = "offset from the reference"
        return Finding(kind, judge, sentence, grade.remedy(), False, brief, severity)
    return Finding("accuracy", judge, sentence, brief=brief, severity=severity)
