"""Sentences on what sways a judge, and on what a panel is worth."""

from collections.abc import Iterator
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.notes import LEVEL, MATERIAL
from judgelab.analyses.self_preference import RIVALS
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

UNRELATED_JUDGE = "Add gold, or a judge that is related to no system, to see whose favour it is."


def on_length(evidence: Evidence) -> Iterator[Finding]:
    effects = evidence.with_axis("length_bias").dropna(subset="p_holm")
    step = "Do not let it alone compare outputs of unlike length."
    for row in (biased := _plain(effects)):
        is_up, plainly = row["effect"] > 0, "is swayed by an output's length"
        how = f"its {row['measure']} is {'higher' if is_up else 'lower'} on longer outputs"
        if evidence.shape == "verdicts":
            favoured = "longer" if is_up else "shorter"
            plainly = f"favours {favoured} answers"
            how = f"it is right more often where the better answer is the {favoured} one"
        found = _bias(evidence, row, "length bias", plainly, f"within a category, {how}", step)
        is_stated = evidence.accuracy[row["judge"], row["axis"]]["reference"] == "gold"
        if not is_stated and row["in_reference"] * np.sign(row["effect"]) > 2 * MATERIAL:
            doubt = "But the raters go the same way, so this may be real quality that they miss."
            found = replace(found, sentence=f"{found.sentence} {doubt}", next_step="", alarm=False)
        yield found
    if len(effects) and not biased:
        suspects = effects["judge"][effects["effect_low"] * effects["effect_high"] > 0]
        sentence = (
            f"{short_of_an_alarm(suspects, 'length')} Between long and short outputs, a judge's "
            f"{effects['measure'].iloc[0]} may differ by {points(effects['effect_low'].min())} to "
            f"{points(effects['effect_high'].max())}."
        )
        yield Finding("length", "", sentence)


def short_of_an_alarm(suspects: "pd.Series[str]", what: str) -> str:
    """Where no judge gets a warning. It never denies an effect that an interval shows."""
    if suspects.empty:
        return f"No judge is shown to be swayed by {what}."
    return f"{listed(suspects.unique())} may be swayed by {what}, but not enough for a warning."


def on_self_preference(evidence: Evidence) -> Iterator[Finding]:
    for row in _plain(evidence.with_axis("self_preference")):
        own = "its own model" if row["relation"] == "own" else "of its own family"
        plainly = f"treats the outputs of {row['system']}, {own}, differently"
        side = "higher" if row["effect"] > 0 else "lower"
        how = f"set against the {row['against']}, its {row['measure']} is {side} on them"
        step = "Do not let it compare that model with others, unless gold corrects it."
        found = _bias(evidence, row, "self preference", plainly, how, step)
        if row["note"] == RIVALS:  # nothing shows which of the judges it is
            sentence = f"{found.sentence} But {RIVALS}."
            found = replace(found, sentence=sentence, next_step=UNRELATED_JUDGE, plainly="")
        yield found


def on_panel_worth(evidence: Evidence) -> Iterator[Finding]:
    vote = "mean is within tolerance" if evidence.shape == "scores" else "majority vote is right"
    for row in evidence.rows("panel_worth"):
        sentence = (
            f"The panel's {vote} on {percent(row['vote_accuracy'])} of the items"
            f"{evidence.on(row['axis'])}, and {row['best_judge']} alone on "
            f"{percent(row['best_accuracy'])}, though picking the best afterwards flatters it."
        )
        if not isnan(row["independent_judges"]):
            sentence += (
                f" With errors that correlate at {decimal(row['error_correlation'])}, the "
                f"{counted(row['n_judges'], 'judge')} are worth {row['independent_judges']:.1f} "
                "independent ones."
            )
        brief = f"{row['axis']} (the panel {percent(row['vote_accuracy'])})"
        yield Finding("panel worth", row["axis"], sentence, brief=brief)


def _plain(effects: pd.DataFrame) -> list[Any]:
    """The effects that are beyond chance, and large enough to matter."""
    plain = (effects["p_holm"] < LEVEL) & (effects["effect"].abs() > MATERIAL)
    return effects[plain].to_dict("records")


def _bias(evidence: Evidence, row: Any, kind: str, plainly: str, how: str, step: str) -> Finding:
    is_share = evidence.task.level == "nominal" or evidence.task.target
    low, high = sorted(np.sign(row["effect"]) * row[end] for end in ("effect_low", "effect_high"))
    size = {"by": abs(row["effect"]), "by_low": low, "by_high": high}
    by = with_interval(size, "by", points, unit="" if is_share else " of the scale")
    sentence = f"{row['judge']} {plainly}{evidence.on(row['axis'])}: {how}, by {by}."
    brief = f"{row['judge']} ({points(row['effect'])})"
    return Finding(kind, row["judge"], sentence, step, True, brief, size["by"], plainly)
