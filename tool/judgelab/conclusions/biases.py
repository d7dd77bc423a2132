"""Sentences on what sways a judge once the gold is given, and on what a panel is worth."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.alarms import LEVEL, MATERIAL
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.words import (
    Finding,
    counted,
    decimal,
    listed,
    percent,
    points,
    with_interval,
)

NOISY_GOLD = " But the raters go the same way, so this may be real quality that they miss."


def on_length(evidence: Evidence) -> Iterator[Finding]:
    effects = evidence.with_axis("length_bias").dropna(subset="p_holm")
    biased = _plain(effects)
    step = "Without gold to correct it, do not let it compare outputs of unlike length."
    for row in biased:
        where, is_up = evidence.on(row["axis"]), row["effect"] > 0
        if evidence.shape == "verdicts":
            plainly = f"favours {'longer' if is_up else 'shorter'} answers"
            how = (
                "its accuracy where the better answer is the longer one differs from that where "
                "it is the shorter"
            )
        else:
            plainly = "is swayed by an output's length"
            how = (
                f"given the gold, its {row['measure']} is {'higher' if is_up else 'lower'} on "
                "longer outputs than on shorter ones,"
            )
        claim = f"{plainly}{where}: within a category, {how}"
        yield _bias(evidence, "length bias", row, claim, step, plainly)
    if len(effects) and not biased:
        low, high = effects["effect_low"].min(), effects["effect_high"].max()
        claim = "No judge shows a length bias"
        if len(slight := effects["judge"][effects["p_holm"] < 0.05].unique()):
            claim = f"Length has a slight effect on {listed(slight)}, short of an alarm"
        sentence = (
            f"{claim}. Between long and short outputs, a judge's {effects['measure'].iloc[0]} may "
            f"differ by {points(low)} to {points(high)}."
        )
        yield Finding("length", "", sentence)


def on_self_preference(evidence: Evidence) -> Iterator[Finding]:
    step = "Do not let it compare its own model with others, unless gold corrects it."
    for row in _plain(evidence.with_axis("self_preference")):
        how = "its accuracy where its own is the better one differs from that where the other is"
        if evidence.shape != "verdicts":
            how = f"its {row['measure']} on them differs from that on the others'"
        claim = (
            f"treats the outputs of {row['system']}, its own model, differently"
            f"{evidence.on(row['axis'])}: set against the {row['against']}, {how}"
        )
        plainly = "treats its own model's outputs differently"
        yield _bias(evidence, "self preference", row, claim, step, plainly)


def on_panel_worth(evidence: Evidence) -> Iterator[Finding]:
    for row in evidence.rows("panel_worth"):
        where, sentence = evidence.on(row["axis"]), ""
        if not isnan(row["independent_judges"]):
            sentence = (
                f"With errors that correlate at {decimal(row['error_correlation'])}{where}, the "
                f"{counted(row['n_judges'], 'judge')} are worth {row['independent_judges']:.1f} "
                "independent ones. "
            )
        vote = (
            "mean is within tolerance" if evidence.shape == "scores" else "majority vote is right"
        )
        sentence += (
            f"The panel's {vote} on {percent(row['vote_accuracy'])} of the items, and "
            f"{row['best_judge']} alone on {percent(row['best_accuracy'])}, though picking the "
            "best on the same items flatters it."
        )
        brief = f"{row['axis']} (the panel {percent(row['vote_accuracy'])})"
        yield Finding("panel worth", row["axis"], sentence, brief=brief)


def _plain(effects: pd.DataFrame) -> list[Any]:
    """The effects that are beyond chance, and large enough to matter."""
    plain = (effects["p_holm"] < LEVEL) & (effects["effect"].abs() > MATERIAL)
    return effects[plain].to_dict("records")


def _bias(evidence: Evidence, kind: str, row: Any, claim: str, step: str, plainly: str) -> Finding:
    is_share = evidence.task.level == "nominal" or evidence.task.target
    size = with_interval(row, "effect", points, unit="" if is_share else " of the scale")
    sentence = f"{row['judge']} {claim} by {size}."
    brief = f"{row['judge']} ({points(row['effect'])})"
    goes_along = row["in_reference"] * np.sign(row["effect"]) > 2 * MATERIAL
    graded = evidence.accuracy.get((row["judge"], row["axis"]), {})
    is_fault = graded.get("reference") == "gold" or not goes_along
    if not is_fault:
        sentence, step = sentence + NOISY_GOLD, ""
    return Finding(kind, row["judge"], sentence, step, is_fault, brief, abs(row["effect"]), plainly)
