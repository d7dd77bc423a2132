"""How a judge does against the gold, and what to do about it, in words to follow its name."""

from math import isnan, nan

from judgelab.analyses.core.alarms import MATERIAL
from judgelab.conclusions import steps
from judgelab.conclusions.grades import Grade
from judgelab.conclusions.words import counted, decimal, percent, with_interval


def performance(grade: Grade, where: str = "", intervals: bool = False) -> str:
    row, facts = grade.row, []
    if not row["n"]:
        return f"answered none of the items with gold{where}"
    if not gives_scores(grade):
        facts.append(_how_often_right(grade, where, intervals))
    if "r" in row and not is_cut(grade):
        facts.append(_how_it_ranks(grade, where, intervals))
    text = ". It ".join(facts)
    gaps = f"lacks a usable answer on {counted(row['n_missing'], 'item')}, which counts against it"
    if row["n_missing"] > MATERIAL * row["n"]:
        text = f"{gaps}. Where it answers, it {text}"
    elif row["n_missing"]:
        text += f". It {gaps}"
    if grade.last_run:
        last = percent(grade.last_run.row["accuracy"])
        role = "decides" if grade.last_decides else "must pass by itself"
        text += f". That is over all runs: in the last, which {role}, it is right on {last}"
    return text


def remedy(grade: Grade) -> str:
    """What to do about a judge that falls short of the bar."""
    row = grade.row
    if "r" not in row or is_cut(grade):
        return steps.CHANGE_THE_JUDGE
    if is_backwards(grade):
        return "Check that its scale runs the same way as the gold's."
    if not row["r_low"] > 0:
        return "It does not rank the items, so calibrating won't help: change prompt or model."
    if fault := scale_fault(grade):
        return f"It ranks well but {fault}: use it to rank, or calibrate its scores."
    return steps.CHANGE_THE_JUDGE


def is_cut(grade: Grade) -> bool:
    """Whether its scores were cut in two, to be set against gold with two values."""
    return not isnan(grade.row.get("cut", nan))


def gives_scores(grade: Grade) -> bool:
    return grade.evidence.shape == "scores" and not is_cut(grade)


def is_backwards(grade: Grade) -> bool:
    return bool(grade.row["r_high"] < -MATERIAL)


def scale_fault(grade: Grade) -> str:
    """What keeps a judge that ranks the items well from the bar; empty if nothing does."""
    row, evidence = grade.row, grade.evidence
    if not row["r_low"] >= evidence.bar > row["agreement_low"]:
        return ""
    is_large = abs(row["bias"]) > MATERIAL * evidence.span(row["axis"])
    if is_large and row["bias_low"] * row["bias_high"] > 0:
        return "has an offset"
    if row["agreement_high"] < evidence.bar and not row["n_missing"]:
        return "uses the scale in another way"
    return ""


def _how_often_right(grade: Grade, where: str, intervals: bool) -> str:
    row = grade.row
    right = with_interval(row, "accuracy", percent) if intervals else percent(row["accuracy"])
    cut = f" with its scores cut at {row['cut']:.3g}" if is_cut(grade) else ""
    text = (
        f"is right on {right} of {counted(row['n'], 'item')}{where}{cut}, where always answering "
        f"“{row['baseline_answer']}” is right on {percent(row['baseline'])}"
    )
    if intervals and not isnan(row["kappa"]):
        text += f"; κ is {with_interval(row, 'kappa')}"
    return text


def _how_it_ranks(grade: Grade, where: str, intervals: bool) -> str:
    row, bar = grade.row, grade.evidence.bar
    if is_backwards(grade):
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
        return f"{text}, and on average is level with the gold"
    if isnan(row["bias"]):
        return text
    return f"{text}, and on average scores {size} {side} the gold"
