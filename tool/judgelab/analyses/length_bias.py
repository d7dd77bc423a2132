"""Given the truth, does a judge favour long outputs, or its own model's?"""

import re
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.graded import Graded, graded_calls
from judgelab.analyses.core.pairs import SECOND, swap
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import Reference, reference_of
from judgelab.analyses.core.rows import codes
from judgelab.errors import NotApplicable
from judgelab.metrics import Array
from judgelab.metrics.groups import renumbered

SCORE_STRATA = 20
LENGTH_COLUMNS = ("length", "meta.length", "meta.len", "meta.output_length")
ROLE_WORDS = {"judge", "label", "grader", "eval", "evaluator", "score", "rating", "verdict"}


@per_question
def length_bias(frame: pd.DataFrame, *, target: str | None = None, **settings: Any) -> pd.DataFrame:
    """Per judge: the `effect` of length on its answers, within category and given the reference.

    For pairs it is the accuracy where the better answer is the longer one, minus that where it is
    the shorter. Otherwise it is the judge's `measure` on outputs longer than their category's
    median, minus that on the others, among items with the same reference. A score counts as a
    share of the scale. `p_holm` is adjusted over the table.

    `in_reference` is how far the reference itself favours length. Where that is large, a noisy
    reference gives even a perfect judge an effect of the same sign.
    """
    panel = Panel.of(frame, target=target, **settings)
    reference = reference_of(panel)
    if panel.shape == "verdicts":
        a, b = (panel.calls[_length_column(panel, slot)].to_numpy(float) for slot in ("_a", "_b"))
        longer_slot = np.select([a > b, a < b], [0, 1], np.nan)
        trait = _is_winner(panel, reference, swap(longer_slot, panel.pairs.swapped))
    else:
        length = panel.of_items(_length_column(panel)).astype(float)
        longer = length > length.groupby(panel.categories[0]).transform("median")
        trait = np.where(length.isna(), np.nan, longer)[panel.call_item]
    return _effects(panel, trait)


@per_question
def self_preference(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per judge whose name is a system's: the `effect` of an output being that `system`'s.

    It is measured as in `length_bias`. Names match whatever their case, punctuation, provider
    prefix, or a word such as `judge` or `label`.
    """
    panel = Panel.of(frame, target=target, **settings)
    reference = reference_of(panel)
    if panel.shape != "verdicts" and "system" not in panel.calls:
        raise NotApplicable("needs the system that wrote each output")
    systems = panel.pairs.systems if panel.shape == "verdicts" else codes(panel.calls["system"])[1]
    by_model = {_model(name): number for number, name in enumerate(systems) if _model(name)}
    own = np.array([by_model.get(_model(judge), -2) for judge in panel.judges])
    if (own < 0).all():
        raise NotApplicable("needs a judge with the same name as a system")
    if panel.shape == "verdicts":
        is_own = panel.item_systems[:, panel.call_item] == own[panel.call_judge]
        trait = _is_winner(panel, reference, np.select(list(is_own), [0, 1], np.nan))
    else:
        is_own = codes(panel.calls["system"])[0] == own[panel.call_judge]
        trait = np.where(own[panel.call_judge] < 0, np.nan, is_own)
    effects = _effects(panel, trait)
    matched = own[panel.judges.get_indexer(pd.Index(effects["judge"]))]
    effects.insert(1, "system", systems[matched.clip(0)])
    return effects[matched >= 0].reset_index(drop=True)


def _length_column(panel: Panel, slot: str = "") -> str:
    for name in (name + slot for name in LENGTH_COLUMNS):
        if name in panel.calls and panel.calls[name].dtype.kind in "fi":
            return name
    raise NotApplicable("needs the outputs, or their lengths")


def _model(name: str) -> str:
    words = re.findall(r"[^\W_]+", name.casefold().rpartition("/")[2])
    return "".join(word for word in words if word not in ROLE_WORDS)


def _is_winner(panel: Panel, reference: Reference, side: Array) -> Array:
    """Per call, 1 if the reference names this side as the winner, 0 if it names the other."""
    truth = reference.answers[panel.axis][panel.call_item]
    return np.where((truth <= SECOND) & ~np.isnan(side), truth == side, np.nan)


def _effects(panel: Panel, trait: Array) -> pd.DataFrame:
    """`trait` is 1 or 0 for each call, or NaN to leave it out."""
    rows, p_values = [], []
    for axis, asked in graded_calls(panel).items():
        graded = asked.take(~np.isnan(trait[asked.call] + asked.answer))
        label = _counted_label(graded)
        for judge, own in graded.by_judge.items():
            measure, values, truth = _given_the_truth(own, label)
            strata = renumbered(panel.categories[0][own.item], truth)
            effect = metrics.stratified_difference(
                values, trait[own.call], strata, own.sample, own.weight
            )
            row = {"judge": judge, "axis": axis, "measure": measure, "n": own.n_items}
            row |= effect.columns("effect") | {"in_reference": _in_reference(own, trait, label)}
            rows.append(row | {"note": _note(effect)})
            p_values.append(metrics.p_from_interval(effect))
    table = pd.DataFrame(rows)
    table.insert(len(table.columns) - 1, "p_holm", metrics.holm(p_values))
    return panel.without_lone_axis(table)


def _note(effect: metrics.Estimate) -> str:
    if np.isnan(effect.value):
        return "no category has both kinds of item with the same reference"
    return metrics.TOO_FEW_CLUSTERS if np.isnan(effect.low) else ""


def _in_reference(graded: Graded, trait: Array, label: int) -> float:
    """How far the reference itself goes with the trait, within category."""
    panel, inside = graded.panel, trait[graded.call]
    if panel.shape == "verdicts":
        return graded.mean(2 * inside - 1)
    truth = 1.0 * (graded.truth == label)
    if panel.shape == "scores" or (panel.level == "ordinal" and not panel.target):
        truth = graded.truth / (panel.span or 1)
    category = renumbered(panel.categories[0][graded.item])
    return metrics.stratified_difference(
        truth, inside, category, graded.sample, graded.weight
    ).value


def _counted_label(graded: Graded) -> int:
    """The target, or else the reference's most common label."""
    panel = graded.panel
    if panel.shape != "labels":
        return 0
    if panel.target:
        return list(panel.labels).index(panel.target)
    return int(np.bincount(graded.truth.astype(int), minlength=1).argmax())


def _given_the_truth(graded: Graded, label: int) -> tuple[str, Array, Array]:
    """What is compared, its value per call, and a number that is equal where the truth is."""
    panel = graded.panel
    if panel.shape == "verdicts":
        return "accuracy", 1.0 * graded.right, np.zeros(len(graded.call), int)
    if panel.shape == "scores":
        error = (graded.answer - graded.truth) / (panel.high - panel.low)
        return "score", error, panel.bin_of(graded.truth, SCORE_STRATA)
    truth = graded.truth.astype(int)
    if panel.level == "ordinal" and not panel.target:
        return "place in the label order", graded.answer / max(len(panel.labels) - 1, 1), truth
    return f"share of “{panel.labels[label]}”", 1.0 * (graded.answer == label), truth
