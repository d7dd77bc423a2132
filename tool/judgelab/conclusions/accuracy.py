"""Sentences on how the judges fare against the gold."""

from collections.abc import Iterator
from math import isnan

from judgelab.analyses.core.alarms import MATERIAL, raised
from judgelab.conclusions import steps
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.performance import (
    gives_scores,
    is_backwards,
    performance,
    remedy,
    scale_fault,
)
from judgelab.conclusions.requirements import Decision, decisions
from judgelab.conclusions.threshold import NOT_GOOD_ENOUGH
from judgelab.conclusions.words import Finding, counted, decimal, percent, with_interval

FEWEST_OF_A_LABEL = 5
MOST_OF_THEM = 0.75  # a recall below this is worth a sentence


def on_accuracy(evidence: Evidence) -> Iterator[Finding]:
    answered = [one for one in evidence.once(decisions) if one.grade.row["n"]]
    beyond_chance = raised([evidence.p_value(one.grade.row, "kappa") for one in answered])
    for one, is_plain in zip(answered, beyond_chance, strict=True):
        yield _on_scores(one) if gives_scores(one.grade) else _on_labels(one, is_plain)


def on_labels_missed(evidence: Evidence) -> Iterator[Finding]:
    """Per judge, the label that it finds least often, if it is not shown to find most of them."""
    if evidence.shape != "labels" or evidence.sampling == "selected":
        return
    table = evidence.with_axis("label_accuracy")
    missed = table[(table["n_reference"] >= FEWEST_OF_A_LABEL) & (table["recall"] < MOST_OF_THEM)]
    for row in missed.sort_values("recall_high").drop_duplicates("judge").to_dict("records"):
        sentence = (
            f"Of {counted(row['n_reference'], 'item')} whose gold{evidence.on(row['axis'])} is "
            f"“{row['label']}”, {row['judge']} finds {with_interval(row, 'recall', percent)}."
        )
        brief = f"{row['judge']} ({percent(row['recall'])} of “{row['label']}”)"
        yield Finding("missed label", row["judge"], sentence, brief=brief, severity=-row["recall"])


def on_category_accuracy(evidence: Evidence) -> Iterator[Finding]:
    return _on_the_worst(evidence, "category", "in “{}”", "Read its errors there first.")


def on_systems(evidence: Evidence) -> Iterator[Finding]:
    step = "Errors that differ by system bias a comparison: correct it with a sample of gold."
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


def _on_labels(decision: Decision, is_beyond_chance: bool) -> Finding:
    row, evidence = decision.grade.row, decision.grade.evidence
    facts = performance(decision.grade, evidence.on(row["axis"]), intervals=True)
    judge, severity = row["judge"], -row["accuracy"]
    brief = f"{judge} ({percent(row['accuracy'])} right)"
    if row["n"] < row["n_asked"]:
        brief = f"{judge} ({percent(row['accuracy'])} right on the {row['n']:,} that it answered)"
    # With a rare label, a constant beats the accuracy of a judge that has much to offer.
    is_weak = not row["agreement"] >= evidence.study.min_alpha / 2
    is_weak = is_weak and decision.verdict == NOT_GOOD_ENOUGH
    if is_weak and is_beyond_chance and row["kappa"] < -MATERIAL:
        kind, claim = "worse than chance", "is worse than chance"
    elif is_weak and row["accuracy"] <= row["baseline"] + 1e-12:
        kind, claim = "no better than a constant", "does no better than a constant answer"
    elif is_weak and row["kappa_low"] <= 0:
        kind, claim = "no better than chance", "is not shown to beat chance"
    else:
        sentence = f"Against the gold, {judge} {facts}."
        return Finding("accuracy", judge, sentence, brief=brief, severity=severity)
    sentence = f"{judge} {claim}: it {facts}."
    return Finding(kind, judge, sentence, steps.CHANGE_THE_JUDGE, True, brief, severity)


def _on_scores(decision: Decision) -> Finding:
    grade = decision.grade
    row, where = grade.row, grade.evidence.on(grade.row["axis"])
    judge, severity = row["judge"], 0 if isnan(row["r"]) else -row["r"]
    sentence = f"{judge} {performance(grade, where, intervals=True)}."
    brief = f"{judge} (r = {decimal(row['r'])}{where})"
    if not row["r_low"] > 0 and decision.verdict == NOT_GOOD_ENOUGH:
        kind = "worse than chance" if is_backwards(grade) else "no better than chance"
        return Finding(kind, judge, sentence, remedy(grade), True, brief, severity)
    if scale_fault(grade):
        kind = "offset from the reference"
        return Finding(kind, judge, sentence, remedy(grade), False, brief, severity)
    return Finding("accuracy", judge, sentence, brief=brief, severity=severity)
