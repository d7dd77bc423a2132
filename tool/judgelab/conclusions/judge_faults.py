"""Sentences on the judges that stand apart from the panel, beyond chance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.alarms import MATERIAL, raised
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import CHECK_THE_PROMPT
from judgelab.conclusions.words import Finding, decimal, listed, points, with_interval

# Fewer equal scores than this may be chance.
FEWEST_CONSTANT = 20


def explain(evidence: Evidence) -> list[Finding]:
    profile = evidence["judge_profile"]
    found = [
        *_outliers(evidence, profile),
        *_constant(evidence, profile),
        *_offsets(evidence, profile),
    ]
    if not found and profile["leniency_low"].notna().any():
        return [
            Finding("profile", "", "At this sample size, no judge stands out by a steady offset.")
        ]
    return found


def _offsets(evidence: Evidence, profile: pd.DataFrame) -> Iterator[Finding]:
    """One lenient judge makes all the others look strict, so each is set against the middle one."""
    panel, leniency = evidence.panel, profile["leniency"].to_numpy()
    middle = profile.groupby("axis")["leniency"].transform("median").to_numpy()
    p_values = np.maximum(
        *(evidence.p_value(profile, "leniency", null) for null in (0, middle / 2))
    )
    is_share = bool(panel.target) or panel.level == "nominal"
    if is_share and not panel.target:
        # The label was picked for its unevenness.
        p_values = p_values * max(len(panel.labels) - 1, 1)
    material = MATERIAL * (1 if is_share else panel.span)
    apart = np.abs(leniency) > material
    if len(panel.judges) > 2:
        apart &= np.abs(leniency - middle) > np.maximum(material, np.abs(middle))
    elif "off_reference" in profile:  # of two, name the one further from the truth
        off = profile["off_reference"].abs()
        apart &= (off == off.groupby(profile["axis"]).transform("max")).to_numpy()
    else:
        apart &= leniency > 0
    if len(panel.judges) == 2:  # an offset from a judge that never varies says nothing of the other
        apart &= profile["with_panel"].abs().to_numpy() > 1e-9
    for _, rows in profile[raised(p_values) & apart].groupby("judge", sort=False):
        top = rows.iloc[int(rows["leniency"].abs().argmax())]
        yield _offset(evidence, top, list(rows["axis"]), is_share, material)


def _offset(
    evidence: Evidence, top: Any, axes: list[str], is_share: bool, material: float
) -> Finding:
    judge, judges, style = top["judge"], evidence.panel.judges, points if is_share else decimal
    others = "the other judges" if len(judges) > 2 else judges.drop(judge)[0]
    most = f" on {top['axis']}" if len(axes) > 1 else ""
    sentence = (
        f"{judge} has a steady offset from {others}{evidence.on(*axes)}: on the same items, its "
        f"{top['measure']}{most} differs by {with_interval(top, 'leniency', style)}."
    )
    brief, severity = f"{judge} ({style(top['leniency'])})", abs(top["leniency"])
    off = top.get("off_reference", np.nan)
    if np.isnan(off):
        step = "An offset does not say who is right: label a sample before you calibrate anyone."
        return Finding("leniency", judge, sentence, step, True, brief, severity)
    profile = evidence["judge_profile"]
    of_all = profile["off_reference"][profile["axis"] == top["axis"]].abs()
    sentence += f" It differs from the reference by {style(off)}"
    if abs(off) <= max(of_all.median(), material):
        sentence += ", so the offset is at least as much the others'."
        return Finding("closer to the reference", judge, sentence, "", False, brief, severity)
    step = "Show its prompt, with labelled examples, where the line is."
    if evidence.panel.shape == "scores":
        step = "Calibrate it on labelled examples."
    # Plain labels have no order, and so no r to test.
    graded = evidence.accuracy_on(top["axis"]).loc[judge]
    if not graded.get("r", 1) >= evidence.study.min_alpha:
        step = (
            "Compare its answers only with its own. Removing the offset is not shown to make it "
            "right."
        )
    return Finding("leniency", judge, f"{sentence}.", step, True, brief, severity)


def _outliers(evidence: Evidence, profile: pd.DataFrame) -> Iterator[Finding]:
    """Judges with less than half the typical agreement, in a panel that otherwise agrees."""
    if len(evidence.panel.judges) < 3 or evidence.panel.both_orders:
        return
    usual = profile.groupby("axis")["with_panel"].transform("median")
    beyond_chance = raised(evidence.p_value(profile, "with_panel", usual.to_numpy()))
    apart = beyond_chance & (profile["with_panel"] < usual / 2) & (usual > 0.15)
    if "self_alpha" in profile:
        apart &= ~(profile["self_alpha_low"] > usual)
    for judge, rows in profile.assign(usual=usual)[apart].groupby("judge"):
        top = rows.iloc[int(rows["with_panel"].argmin())]
        worst = f" on {top['axis']}" if len(rows) > 1 else ""
        sentence = (
            f"{judge} is an outlier{evidence.on(*rows['axis'])}: its agreement with the other "
            f"judges beyond chance{worst} is {with_interval(top, 'with_panel')}, against "
            f"{decimal(top['usual'])} for the typical judge."
        )
        graded = pd.Series()
        if evidence.reference:
            graded = evidence.accuracy_on(top["axis"])["agreement"]
        agreement = graded.get(judge, np.nan)
        if agreement >= graded.median():
            sentence += " Yet it agrees with the reference at least as well as most of them."
            yield Finding("outvoted", str(judge), sentence)
            continue
        step = "Label a sample to see whether it answers badly, or sees what the others miss."
        if not np.isnan(agreement):
            step = "Read its errors: it also agrees with the reference less than most."
        brief = f"{judge} ({decimal(top['with_panel'])})"
        yield Finding("outlier", str(judge), sentence, step, True, brief, -top["with_panel"])


def _constant(evidence: Evidence, profile: pd.DataFrame) -> Iterator[Finding]:
    """Judges who give one score throughout, where most answers of the others differ from it."""
    panel = evidence.panel
    if panel.shape != "scores":
        return
    stuck: dict[str, list[str]] = {}
    suspects = profile[profile["with_panel"].isna() & (profile["n"] >= FEWEST_CONSTANT)]
    for judge, axis in zip(suspects["judge"], suspects["axis"], strict=True):
        scores, own = panel.answers[axis], panel.rating_judge == panel.judges.get_loc(judge)
        given, others = (scores[ratings & ~np.isnan(scores)] for ratings in (own, ~own))
        if np.ptp(given) == 0 and (others != given[0]).sum() > len(others) / 2:
            stuck.setdefault(judge, []).append(axis)
    for judge, axes in stuck.items():
        sentence = f"{judge} gives every item the same score on {listed(axes)}."
        yield Finding("constant judge", judge, sentence, CHECK_THE_PROMPT, True, judge, len(axes))
