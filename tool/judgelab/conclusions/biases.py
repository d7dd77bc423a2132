"""Sentences on what sways a judge once the truth is given, and on what a panel is worth."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.alarms import LEVEL, MATERIAL
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.words import Finding, counted, decimal, percent, points, with_interval

NOISY_REFERENCE = " But the raters go the same way, so this may be real quality that they miss."


def on_length(evidence: Evidence) -> Iterator[Finding]:
    effects = evidence.with_axis("length_bias").dropna(subset="p_holm")
    biased = _plain(effects)
    for row in biased:
        if evidence.panel.shape == "verdicts":
            claim = f"favours {'longer' if row['effect'] > 0 else 'shorter'} answers"
            how = (
                "its accuracy where the better answer is the longer one differs from that where "
                "it is the shorter"
            )
        else:
            claim = f"is swayed by length{evidence.on(row['axis'])}"
            how = (
                f"given the reference, its {row['measure']} on longer outputs differs from that on "
                "shorter ones"
            )
        step = "Without labels to correct it, do not let it compare outputs of unlike length."
        yield _bias(evidence, "length bias", row, f"{claim}: within a category, {how}", step)
    if len(effects) and not biased:
        low, high = effects["effect_low"].min(), effects["effect_high"].max()
        sentence = (
            "No judge shows a clear length bias. Between long and short outputs, a judge's "
            f"{effects['measure'].iloc[0]} could still differ by {points(low)} to {points(high)}."
        )
        yield Finding("length", "", sentence)


def on_self_preference(evidence: Evidence) -> Iterator[Finding]:
    for row in _plain(evidence.with_axis("self_preference")):
        how = "its accuracy where its own is the better one differs from that where the other is"
        if evidence.panel.shape != "verdicts":
            how = (
                f"given the reference, its {row['measure']} on them differs from that on the "
                "others'"
            )
        claim = (
            f"treats the outputs of {row['system']}, its own model, "
            f"differently{evidence.on(row['axis'])}: {how}"
        )
        step = "Do not let it compare its own model with others, unless labels correct it."
        yield _bias(evidence, "self preference", row, claim, step)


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
            "mean is within tolerance"
            if evidence.panel.shape == "scores"
            else "majority vote is right"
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


def _bias(evidence: Evidence, kind: str, row: Any, claim: str, step: str) -> Finding:
    of_scale = (
        " of the scale" if evidence.panel.level != "nominal" and not evidence.panel.target else ""
    )
    size = with_interval(row, "effect", points).replace(" points", f" points{of_scale}", 1)
    sentence = f"{row['judge']} {claim} by {size}."
    brief = f"{row['judge']} ({points(row['effect'])})"
    goes_along = row["in_reference"] * np.sign(row["effect"]) > 2 * MATERIAL
    is_fault = evidence.source == "gold" or not goes_along
    if not is_fault:
        sentence, step = sentence + NOISY_REFERENCE, ""
    return Finding(kind, row["judge"], sentence, step, is_fault, brief, abs(row["effect"]))
