"""Sentences on how the judges fare against the gold."""

from collections.abc import Iterator
from math import isnan

from judgelab.analyses.core.notes import MATERIAL, raised
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.grades import Grade
from judgelab.conclusions.performance import (
    gives_scores,
    is_backwards,
    performance,
    remedy,
    scale_fault,
)
from judgelab.conclusions.requirements import decisions, undecidable_axes
from judgelab.conclusions.threshold import NOT_GOOD_ENOUGH
from judgelab.conclusions.words import Finding, counted, decimal, percent, with_interval

USELESS = {
    "worse than chance": "is worse than chance",
    "no better than a constant": "does no better than a constant answer",
    "no better than chance": "is not shown to beat chance",
}
FEWEST_OF_A_LABEL = 5
MOST_OF_THEM = 0.75  # a recall below this is worth a sentence


def on_accuracy(evidence: Evidence) -> Iterator[Finding]:
    p_values = evidence.estimate(evidence.with_axis("judge_accuracy"), "kappa").p_value()
    for decision, is_plain in zip(evidence.once(decisions), raised(p_values), strict=True):
        grade, row = decision.grade, decision.grade.row
        judge, where = row["judge"], evidence.on(row["axis"])
        if not row["n"]:
            continue
        facts = performance(grade, where, intervals=True)
        figure, level = f"{percent(row['accuracy'])} right", row["accuracy"]
        if gives_scores(grade):
            figure, level = f"r = {decimal(row['r'])}", 0 if isnan(row["r"]) else row["r"]
        has_gaps = row["n_missing"] > MATERIAL * row["n"]
        brief = f"{judge} ({figure}{where}{' where it answers' * has_gaps})"
        if decision.verdict == NOT_GOOD_ENOUGH and (kind := _uselessness(grade, is_plain)):
            claim = "" if gives_scores(grade) else USELESS[kind]  # of scores, the facts say it
            sentence = f"{judge} {claim}{': it ' * bool(claim)}{facts}."
            yield Finding(kind, judge, sentence, remedy(grade), True, brief, -level, claim)
        else:
            step = remedy(grade) if gives_scores(grade) and scale_fault(grade) else ""
            kind = "offset from the reference" if step else "accuracy"
            yield Finding(kind, judge, f"{judge} {facts}.", step, False, brief, -level)


def on_cut_offs(evidence: Evidence) -> Iterator[Finding]:
    for row in evidence.with_axis("cut_off").dropna(subset="cut").to_dict("records"):
        judge, where = row["judge"], evidence.on(row["axis"])
        sentence = (
            f"Read {judge}'s scores{where} above {row['cut']:.4g} as “{row['high']}”. On items "
            "that did not choose the cut, that is right on "
            f"{with_interval(row, 'accuracy', percent)}."
        )
        brief = f"{judge} (above {row['cut']:.4g}{where})"
        yield Finding("cut off", judge, sentence, brief=brief)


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
    lower &= ~table["axis"].isin(undecidable_axes(evidence))
    plainly = raised(
        evidence.estimate(table, "accuracy").p_value(table["accuracy_overall"].to_numpy())
    )
    worst = table[lower & plainly].sort_values("accuracy", kind="stable").drop_duplicates("judge")
    for row in worst.to_dict("records"):
        judge, there = row["judge"], where.format(row[column])
        sentence = (
            f"{judge} is at its worst{evidence.on(row['axis'])} {there}: right on "
            f"{with_interval(row, 'accuracy', percent)} of {counted(row['n'], 'item')}, against "
            f"{percent(row['accuracy_overall'])} overall."
        )
        brief = f"{judge} ({percent(row['accuracy'])} {there})"
        yield Finding(f"weak {column}", judge, sentence, step, False, brief, -row["accuracy"])


def _uselessness(grade: Grade, is_beyond_chance: bool) -> str:
    row = grade.row
    if gives_scores(grade):
        blind = "worse than chance" if is_backwards(grade) else "no better than chance"
        return "" if row["r_low"] > 0 else blind
    # With a rare label, a constant beats the accuracy of a judge that has much to offer.
    if row["agreement"] >= grade.evidence.study.min_alpha / 2:
        return ""
    if is_beyond_chance and row["kappa"] < -MATERIAL:
        return "worse than chance"
    if row["accuracy"] <= row["baseline"] + 1e-12:
        return "no better than a constant"
    return "no better than chance" if row["kappa_low"] <= 0 else ""
