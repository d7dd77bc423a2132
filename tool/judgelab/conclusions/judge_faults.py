"""Sentences on the judges that stand apart from the panel, beyond chance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.alarms import MATERIAL, raised
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import CHECK_THE_PROMPT
from judgelab.conclusions.threshold import Row
from judgelab.conclusions.words import Finding, decimal, points, with_interval

# Fewer equal scores than this may be chance.
FEWEST_CONSTANT = 20
SOME_AGREEMENT = 0.15  # below this no panel agrees, so nobody can stand apart from it


def explain(evidence: Evidence) -> list[Finding]:
    profile = evidence["judge_profile"]
    profile = profile.assign(n_judges=profile.groupby("axis")["judge"].transform("size"))
    found = [*_outliers(evidence, profile), *_constant(evidence), *_offsets(evidence, profile)]
    if not found and profile["leniency_low"].notna().any():
        sentence = "At this sample size, no judge stands out by an offset large enough to matter."
        return [Finding("profile", "", sentence)]
    return found


def _offsets(evidence: Evidence, profile: pd.DataFrame) -> Iterator[Finding]:
    """One lenient judge makes all the others look strict, so each is set against the middle one."""
    task, leniency, by_axis = evidence.task, profile["leniency"], profile["axis"]
    middle = leniency.groupby(by_axis).transform("median")
    estimate = evidence.estimate(profile, "leniency")
    p_values = np.maximum(*(estimate.p_value(x) for x in (0, middle.to_numpy() / 2)))
    axis, is_share = task.axes.get_indexer(by_axis), _is_share(evidence)
    if is_share and not task.target:  # the label was picked for its unevenness
        p_values = p_values * np.maximum(task.offered.sum(axis=1) - 1, 1)[axis]
    material = MATERIAL * (1 if is_share else task.span[axis])
    # Of two judges, name the one further from the gold, or else the more lenient.
    off = profile.reindex(columns=["off_reference"])["off_reference"].abs()
    is_named = (off == off.groupby(by_axis).transform("max")).where(off.notna(), leniency > 0)
    # An offset from a judge that never varies says nothing of the other.
    of_two = is_named & (profile["with_panel"].abs() > 1e-9)
    of_many = (leniency - middle).abs() > np.maximum(material, middle.abs())
    apart = (leniency.abs() > material) & of_many.where(profile["n_judges"] > 2, of_two)
    profile = profile.assign(
        is_closer=off <= np.maximum(off.groupby(by_axis).transform("median"), material)
    )
    for _, rows in profile[raised(p_values) & apart].groupby("judge", sort=False):
        yield _offset(evidence, rows.loc[rows["leniency"].abs().idxmax()], list(rows["axis"]))


def _is_share(evidence: Evidence) -> bool:
    return bool(evidence.task.target) or evidence.task.level == "nominal"


def _offset(evidence: Evidence, top: Any, axes: list[str]) -> Finding:
    judge, style = top["judge"], points if _is_share(evidence) else decimal
    others = [other for other in evidence.judges if other != judge]
    most = f" on {top['axis']}" if len(axes) > 1 else ""
    sentence = (
        f"{judge} has a steady offset from {'the other judges' if others[1:] else others[0]}"
        f"{evidence.on(*axes)}: on the same items, its {top['measure']}{most} differs by "
        f"{with_interval(top, 'leniency', style)}."
    )
    brief, severity = f"{judge} ({style(top['leniency'])})", abs(top["leniency"])
    step = "An offset does not say who is right: label a sample before you calibrate anyone."
    if not np.isnan(off := top.get("off_reference", np.nan)):
        sentence += f" It differs from the gold by {style(off)}."
        if top["is_closer"]:
            sentence += " So the offset is at least as much the others'."
            return Finding("closer to the reference", judge, sentence, "", False, brief, severity)
        step = _how_to_remove_an_offset(evidence, evidence.accuracy.get((judge, top["axis"]), {}))
    plainly = "is steadily stricter or more lenient than the rest"
    return Finding("leniency", judge, sentence, step, True, brief, severity, plainly)


def _how_to_remove_an_offset(evidence: Evidence, graded: Row) -> str:
    # Plain labels have no order, and so no r to test.
    if not graded.get("r", 1) >= evidence.bar:
        return "Compare its answers only with its own: removing the offset may not make it right."
    if evidence.shape == "scores":
        return "Calibrate it on labelled examples."
    return "Show its prompt, with labelled examples, where the line is."


def _outliers(evidence: Evidence, profile: pd.DataFrame) -> Iterator[Finding]:
    """Judges with less than half the typical agreement, in a panel that otherwise agrees."""
    profile = profile[profile["n_judges"] > 2]
    if profile.empty or evidence.both_orders:
        return
    usual = profile.groupby("axis")["with_panel"].transform("median")
    beyond_chance = raised(evidence.estimate(profile, "with_panel").p_value(usual.to_numpy()))
    apart = beyond_chance & (profile["with_panel"] < usual / 2) & (usual > SOME_AGREEMENT)
    if "self_alpha" in profile:
        apart &= ~(profile["self_alpha_low"] > usual)
    for _, rows in profile.assign(usual=usual)[apart].groupby("judge"):
        yield _outlier(evidence, rows.loc[rows["with_panel"].idxmin()], list(rows["axis"]))


def _outlier(evidence: Evidence, top: Any, axes: list[str]) -> Finding:
    judge, worst = top["judge"], f" on {top['axis']}" if len(axes) > 1 else ""
    sentence = (
        f"{judge} is an outlier{evidence.on(*axes)}: its agreement with the other judges beyond "
        f"chance{worst} is {with_interval(top, 'with_panel')}, against {decimal(top['usual'])} for "
        "the typical judge."
    )
    graded = pd.Series(
        {x: row["agreement"] for (x, axis), row in evidence.accuracy.items() if axis == top["axis"]}
    ).dropna()
    step = "Label a sample to see whether it answers badly, or sees what the others miss."
    if judge in graded:
        if graded[judge] >= graded.median():
            sentence += " Yet it agrees with the gold at least as well as most of them."
            return Finding("outvoted", judge, sentence)
        step = "Read its errors: it also agrees with the gold less than most."
    brief = f"{judge} ({decimal(top['with_panel'])})"
    plainly = "agrees with the other judges far less than they do with each other"
    return Finding("outlier", judge, sentence, step, True, brief, -top["with_panel"], plainly)


def _constant(evidence: Evidence) -> Iterator[Finding]:
    stuck: dict[str, list[str]] = {}
    for row in evidence.rows("judge_profile") if evidence.shape == "scores" else ():
        if row["n"] >= FEWEST_CONSTANT and not np.isnan(row["constant"]):
            stuck.setdefault(row["judge"], []).append(row["axis"])
    plainly = "gives every item the same score"
    for judge, axes in stuck.items():
        sentence = f"{judge} {plainly}{evidence.on(*axes)}."
        yield Finding(
            "constant judge", judge, sentence, CHECK_THE_PROMPT, True, judge, len(axes), plainly
        )
