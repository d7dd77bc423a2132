"""How a judge does against the gold, and what to do about it, in words to follow its name."""

from math import isfinite, isnan, nan

from judgelab.analyses import core
from judgelab.analyses.core.notes import MATERIAL
from judgelab.conclusions import steps
from judgelab.conclusions.grades import Grade, key_of
from judgelab.conclusions.requirements import Need
from judgelab.conclusions.words import MOST_NAMED, counted, decimal, listed, percent, with_interval

BACKWARDS = 0.25  # an AUC below this


def performance(
    grade: Grade, where: str = "", need: Need | None = None, intervals: bool = False
) -> str:
    """With the `need` that decides, it adds what the judge's overall figure hides."""
    row, facts = grade.row, []
    if not row["n"]:
        return f"answered none of the items with gold{where}"
    if not gives_scores(grade):
        facts.append(_how_often_right(grade, where, intervals))
    if ranks(grade):
        facts.append(_how_it_ranks(grade, where, intervals))
    text = ". It ".join(facts)
    gaps = f"lacks a usable answer on {counted(row['n_missing'], 'item')}, which counts against it"
    if row["n_missing"] > MATERIAL * row["n"]:
        text = f"{gaps}. Where it answers, it {text}"
    elif row["n_missing"]:
        text += f". It {gaps}"
    if row["constant_answer"]:
        text += f". It always answers “{row['constant_answer']}”"
    if need is Need.TARGET:
        found, cleared = percent(row["sensitivity"]), percent(1 - row["specificity"])
        target = grade.evidence.task.target
        text += (
            f". It finds {found} of the “{target}” items, and wrongly flags {cleared} of the rest"
        )
    if need is Need.WITHIN:
        text += ". But within a category it is not shown to beat guessing"
    if grade.last_run:
        role = "decides" if grade.last_decides else "must pass by itself"
        text += f". That is over all runs, but the {grade.evidence.last} {role}: {_trend(grade)}"
    return text


def remedy(grade: Grade) -> str:
    """What to do about a judge that falls short of the bar."""
    if _is_cut_backwards(grade):
        return "Its scores run the other way. If a high score is a fault, add --lower-is-better."
    if not ranks(grade):
        return steps.CHANGE_THE_JUDGE
    if is_backwards(grade):
        return "Check that its scale runs the same way as the gold's."
    if not grade.row["r_low"] > 0:
        return "It does not rank the items, so calibrating won't help: change prompt or model."
    if fault := scale_fault(grade):
        return f"It ranks well but {fault}: use it to rank, or calibrate its scores."
    return steps.CHANGE_THE_JUDGE


def ranks(grade: Grade) -> bool:
    """Whether its answers have an order, and were not cut in two to meet pass-or-fail gold."""
    task = grade.evidence.task
    is_cut = grade.row["axis"] in task.axes[core.is_cut(grade.evidence.frame)]
    return task.level != "nominal" and not is_cut


def with_its_cut(grade: Grade) -> str:
    cut = grade.row.get("cut", nan)
    return f" with its scores cut at {cut:.4g}" if isfinite(cut) else ""


def gives_scores(grade: Grade) -> bool:
    return grade.evidence.shape == "scores" and ranks(grade)


def is_backwards(grade: Grade) -> bool:
    return bool(grade.row["r_high"] < -MATERIAL)


def _is_cut_backwards(grade: Grade) -> bool:
    """Whether the gold that should have the high scores plainly has the low ones."""
    own = (row for row in grade.evidence.rows("cut_off") if key_of(row) == key_of(grade.row))
    return any(row["auc"] < BACKWARDS for row in own)


def scale_fault(grade: Grade) -> str:
    """What keeps a judge that ranks the items well from the bar; empty if nothing does."""
    row, evidence = grade.row, grade.evidence
    if not row["r_low"] >= evidence.bar > row["agreement_low"]:
        return ""
    is_large = abs(row["bias"]) > MATERIAL * evidence.span(row["axis"])
    if is_large and row["bias_low"] * row["bias_high"] > 0:
        return "has an offset"
    is_short = row["agreement_high"] < evidence.bar and not row["n_missing"]
    return "uses the scale in another way" if is_short else ""


def _how_often_right(grade: Grade, where: str, intervals: bool) -> str:
    row = grade.row
    right = with_interval(row, "accuracy", percent) if intervals else percent(row["accuracy"])
    text = (
        f"is right on {right} of {counted(row['n'], 'item')}{where}{with_its_cut(grade)}, where "
        f"always answering “{row['baseline_answer']}” is right on {percent(row['baseline'])}"
    )
    return f"{text}; κ is {with_interval(row, 'kappa')}" if intervals else text


def _how_it_ranks(grade: Grade, where: str, intervals: bool) -> str:
    row, bar = grade.row, grade.evidence.bar
    if is_backwards(grade):
        text = f"ranks the items backwards{where}"
    elif not row["r_low"] > 0:
        text = f"is not shown to rank the items{where} better than chance"
    elif row["r_high"] < bar:
        text = f"ranks the items only loosely{where}"
    else:
        text = f"ranks the items {'better than chance' if row['r_low'] < bar else 'well'}{where}"
    if intervals:
        text += f", with r = {with_interval(row, 'r')}"
    size, side = decimal(abs(row["bias"])), "above" if row["bias"] > 0 else "below"
    offset = "is level with" if size == decimal(0) else f"scores {size} {side}"
    return f"{text}, and on average {offset} the gold"


def _trend(grade: Grade) -> str:
    """The accuracy run by run where the runs hold different items, and else in the last."""
    unpaired = [row for row in grade.drift if not row["paired"]]
    accuracy = {row[f"run_{x}"]: row[f"accuracy_{x}"] for row in unpaired for x in "ab"}
    runs = sorted(run for run in accuracy if not isnan(accuracy[run]))[-MOST_NAMED:]
    if not runs:
        return f"it is right on {percent((grade.last_run or grade).row['accuracy'])}"
    figures = listed(percent(accuracy[run]) for run in runs)
    return f"from run {runs[0]} to run {runs[-1]} it is right on {figures}"
