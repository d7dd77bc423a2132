"""Sentences on the judges that stand apart from the panel, beyond chance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.notes import MATERIAL, raised
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import CHECK_THE_PROMPT
from judgelab.conclusions.words import Finding, decimal, points, with_interval

# Fewer equal scores than this may be chance.
FEWEST_CONSTANT = 20
SOME_AGREEMENT = 0.15  # below this no panel agrees, so nobody can stand apart from it


def explain(evidence: Evidence) -> list[Finding]:
    profile = evidence["judge_profile"]
    profile = profile.assign(n_judges=profile.groupby("axis")["judge"].transform("size"))
    return [*_outliers(evidence, profile), *_constant(evidence), *_offsets(evidence, profile)]


def _offsets(evidence: Evidence, profile: pd.DataFrame) -> Iterator[Finding]:
    """One lenient judge makes all the others look strict, so each is set against the middle one."""
    task, leniency, by_axis = evidence.task, profile["leniency"], profile["axis"]
    middle = leniency.groupby(by_axis).transform("median")
    estimate = evidence.estimate(profile, "leniency")
    p_values = np.maximum(estimate.p_value(), estimate.p_value(middle.to_numpy() / 2))
    axis, is_share = (
        task.axes.get_indexer(pd.Index(by_axis)),
        task.target or task.level == "nominal",
    )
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
    # Where it is the closer to the gold, the offset is the others'.
    is_closer = off <= np.maximum(off.groupby(by_axis).transform("median"), material)
    rows = profile[raised(p_values) & apart & ~is_closer]
    for top, where in _at_their_worst(evidence, rows, rows["leniency"].abs()):
        yield _offset(evidence, top, where, points if is_share else decimal)


def _offset(evidence: Evidence, top: Any, where: str, style: Any) -> Finding:
    judge, others = top["judge"], [x for x in evidence.judges if x != top["judge"]]
    sentence = (
        f"{judge} has a steady offset from {'the other judges' if others[1:] else others[0]}"
        f"{where}: on the same items, its {top['measure']} differs by "
        f"{with_interval(top, 'leniency', style)}."
    )
    brief, severity = f"{judge} ({style(top['leniency'])})", abs(top["leniency"])
    step = "An offset does not say who is right: label a sample before you calibrate anyone."
    if not np.isnan(off := top.get("off_reference", np.nan)):
        sentence += f" It differs from the gold by {style(off)}."
        step = "Calibrate it: put labelled examples in its prompt, to show where the line is."
        # Plain labels have no order, and so no r to test.
        if not evidence.accuracy.get((judge, top["axis"]), {}).get("r", 1) >= evidence.bar:
            step = (
                "Compare its answers only with its own: without the offset it may still be wrong."
            )
    plainly = "is steadily stricter or more lenient than the rest"
    return Finding("leniency", judge, sentence, step, True, brief, severity, plainly)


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
    rows = profile.assign(usual=usual)[apart]
    plainly = "agrees with the other judges far less than they do with each other"
    for top, where in _at_their_worst(evidence, rows, -rows["with_panel"]):
        judge, brief = top["judge"], f"{top['judge']} ({decimal(top['with_panel'])})"
        sentence = (
            f"{judge} is an outlier{where}: its agreement with the other judges beyond chance is "
            f"{with_interval(top, 'with_panel')}, against {decimal(top['usual'])} for the typical "
            "judge."
        )
        graded = {x: evidence.accuracy.get((x, top["axis"]), {}) for x in evidence.judges}
        kappa = pd.Series({x: row.get("agreement") for x, row in graded.items()}, dtype=float)
        if kappa[judge] >= kappa.median():
            sentence += " Yet it agrees with the gold at least as well as most of them."
            yield Finding("outvoted", judge, sentence)
            continue
        step = "Read its errors: it also agrees with the gold less than most."
        if np.isnan(kappa[judge]):
            step = "Label a sample to see whether it answers badly, or sees what the others miss."
        yield Finding("outlier", judge, sentence, step, True, brief, -top["with_panel"], plainly)


def _constant(evidence: Evidence) -> Iterator[Finding]:
    if evidence.shape != "scores":
        return
    profile, plainly = evidence["judge_profile"], "gives every item the same score"
    stuck = profile[(profile["n"] >= FEWEST_CONSTANT) & profile["constant"].notna()]
    for judge, axes in stuck.groupby("judge")["axis"]:
        name, sentence = str(judge), f"{judge} {plainly}{evidence.on(*axes)}."
        yield Finding("constant judge", name, sentence, CHECK_THE_PROMPT, True, name, 0, plainly)


def _at_their_worst(
    evidence: Evidence, rows: pd.DataFrame, size: "pd.Series[float]"
) -> Iterator[tuple[Any, str]]:
    """Each judge's row with the largest size, and the words for where it has this fault."""
    for _, own in rows.groupby("judge", sort=False, observed=True):
        top, where = own.iloc[size[own.index].argmax()], evidence.on(*own["axis"])
        yield top, f"{where}, most on {top['axis']}" if len(own) > 1 else where
