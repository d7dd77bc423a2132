"""Does a judge favour the outputs of its own model, or of its own family?"""

import re
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.calls import calls_of, units_of
from judgelab.analyses.core.gold_sample import gold_by_axis
from judgelab.analyses.core.graded import adjusted, category_of, graded_of, sample_of
from judgelab.analyses.core.groups import codes, first_rows, grouped, mean_by, numbered, sum_by
from judgelab.analyses.core.ratings import units_by_axis
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.core.task import FIRST, SECOND, task_of
from judgelab.analyses.length_bias import (
    counted_labels,
    effect_columns,
    given_the_gold,
    measure_names,
    measured,
)
from judgelab.errors import NotApplicable
from judgestats import Array, ratio

CLOSENESS = {"own": 2, "family": 1}
ROLE_WORDS = {"judge", "label", "grader", "eval", "evaluator", "score", "rating", "verdict"}
NO_FAMILY = {"", "model", "system", "llm", "new", "old", "base", "baseline", "candidate", "prompt"}
FAMILIES = {"gpt": "chatgpt o", "claude": "opus sonnet haiku", "gemini": "gemma", "llama": "meta"}
FAMILY_OF = {name: family for family, names in FAMILIES.items() for name in names.split()}
RIVALS = "the other judges are related to the other systems, so their favour would look the same"


def self_preference(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per judge and `system` of its `own` model or `family`: the `effect` of an output being that.

    The effect is the judge's gap to the other judges on that system, minus its gap on the other
    systems, within category. So what every judge likes is no self-preference. For pairs it is the
    gap in that system's wins minus losses. It is measured `against` the gold, as in `length_bias`,
    where there is no other judge, or where the gold shows a plain effect to be smaller.

    Names match whatever their case, punctuation, provider prefix, or a word such as `judge`.
    A family shares the first word of its names, as gpt-4o and gpt-4o-mini do.
    """
    frame = with_settings(frame, target=target, **settings)
    task, units = task_of(frame), units_of(frame)
    if task.shape != "verdicts" and "system" not in units:
        raise NotApplicable("needs the system that wrote each output")
    judges = calls_of(frame)["judge"].cat.categories
    systems = task.systems if task.shape == "verdicts" else units["system"].cat.categories
    closeness = _closeness(judges, systems)
    parts = []
    for relation, level in CLOSENESS.items():
        related = (closeness[:, :-1] == level) & (closeness[:, :-1].min(axis=1) < level)[:, None]
        if related.any():
            judge, system = related.nonzero()
            names = pd.Series(systems[system]).groupby(judges[judge]).agg(", ".join)
            part = names.rename_axis("judge").reset_index(name="system").assign(relation=relation)
            parts.append(part.merge(_effects(frame, closeness, level)))
    if not parts:
        raise NotApplicable("needs a judge with the name or family of one of several systems")
    table = pd.concat(parts, ignore_index=True)
    if table.empty:
        raise NotApplicable("needs gold, or a second judge on the same outputs")
    table = table.assign(
        p_holm=adjusted(frame, table, table.pop("p_value")), note=table.pop("note")
    )
    return task.without_lone_axis(table)


def _effects(frame: pd.DataFrame, closeness: Array, level: int) -> pd.DataFrame:
    """Per judge and axis, the effect of an output being just this close to it."""
    found = _against_others(frame, closeness, level, only_unrelated=True).dropna(subset="effect")
    with_rivals = _against_others(frame, closeness, level, only_unrelated=False)
    with_rivals["note"] = with_rivals["note"].replace("", RIVALS)
    found = pd.concat([found, with_rivals]).drop_duplicates(["judge", "axis"])
    found = found.assign(in_reference=np.nan, against="other judges")
    if gold_by_axis(frame).empty:
        return found

    calls = graded_of(frame)
    trait = _side(calls, closeness, level)
    if "swapped" in calls:  # whether that side is the one that should win
        winner = calls["reference"].where(calls["reference"] <= SECOND)
        trait = np.abs(trait - winner.to_numpy())
    by_gold = given_the_gold(frame, trait).assign(against="gold")
    other = by_gold[["judge", "axis"]].merge(found, how="left")
    effect, is_blamed = other["effect"], other["effect_low"] * other["effect_high"] > 0
    is_refuted = ~effect.between(by_gold["effect_low"], by_gold["effect_high"])
    is_smaller = is_blamed & is_refuted & (by_gold["effect"].abs() < effect.abs())
    found = pd.concat([by_gold[effect.isna() | is_smaller], found]).drop_duplicates(
        ["judge", "axis"]
    )
    return found.sort_values("judge", kind="stable")


def _against_others(
    frame: pd.DataFrame, closeness: Array, level: int, only_unrelated: bool
) -> pd.DataFrame:
    """A judge's own favour would blur what it says of another's, so relatives can be left out."""
    task, calls = task_of(frame), calls_of(frame).dropna(subset="answer")
    if task.shape == "verdicts":
        names = np.full(len(task.axes), "wins minus losses")
        values = (
            1.0 * (calls["answer"] == FIRST).to_numpy() - (calls["answer"] == SECOND).to_numpy()
        )
    else:
        label = counted_labels(frame)
        names, values = measure_names(task, label), measured(task, calls, "answer", label)
    rating = numbered(calls["rating"])
    rows, value = calls.take(first_rows(rating)), mean_by(rating, values)
    unit, judge = rows["unit"].to_numpy(), numbered(rows["axis"], rows["judge"])
    counts = (_closeness_of(rows, closeness).max(axis=0) == 0) | (not only_unrelated)
    if task.shape != "verdicts" and counts.any():  # who the others are varies, and so their offset
        offsets = judgestats.judge_offsets(
            value[counts], unit[counts], judge[counts], units_by_axis(frame)
        )
        value -= np.nan_to_num(mean_by(judge[counts], offsets, n_groups=judge.max() + 1))[judge]
    others = ratio(*(sum_by(unit, x)[unit] - x for x in (value * counts, 1.0 * counts)))
    rows = rows.assign(gap=value - others, side=_side(rows, closeness, level)).dropna(
        subset=["gap", "side"]
    )

    table, group = grouped(rows, "judge", "axis")
    sample, gap, side = (
        sample_of(frame, rows.assign(group=group), table),
        rows["gap"].to_numpy(),
        rows["side"].to_numpy(),
    )
    if task.shape == "verdicts":
        effect = judgestats.paired_difference(gap * (2 * side - 1), sample, span=2)
    else:
        effect = judgestats.stratified_difference(gap, side, category_of(rows), sample)
    table["measure"] = names[task.places(table)]
    return table.assign(n=np.bincount(group), **effect_columns(effect))


def _side(rows: pd.DataFrame, closeness: Array, level: int) -> Array:
    """1 where the output is just this close to its judge, 0 where it is less so, else NaN.

    For pairs, 1 where it is the first system that is, and 0 where it is the second.
    """
    close = _closeness_of(rows, closeness)
    if len(close) == 1:
        return np.where(close[0] > level, np.nan, close[0] == level)
    return np.where(
        (close.max(axis=0) == level) & (close[0] != close[1]), close[0] == level, np.nan
    )


def _closeness_of(rows: pd.DataFrame, closeness: Array) -> Array:
    """How close each row's judge is to its system: one row, or two for a pair."""
    sides = ["first", "second"] if "first" in rows else ["system"]
    return np.array([closeness[codes(rows["judge"]), codes(rows[side])] for side in sides])


def _closeness(judges: pd.Index, systems: pd.Index) -> Array:
    """Judges × systems, with a last column for outputs that name no system."""
    (model, family), (models, families) = (
        np.array([*map(_model, x)]).T for x in (judges, [*systems, ""])
    )
    is_own = (model[:, None] == models) & (models != "")
    is_family = (family[:, None] == families) & (families != "")
    return np.select([is_own, is_family], list(CLOSENESS.values()), 0)


def _model(name: str) -> tuple[str, str]:
    """A name as it is matched, and its family.

    >>> _model("openai/GPT-4o (judge)"), _model("o3-mini")
    (('gpt4o', 'gpt'), ('o3mini', 'gpt'))
    """
    words = re.findall(r"[^\W_]+", name.casefold().rpartition("/")[2])
    words = [word for word in words if word not in ROLE_WORDS]
    first = re.split(r"\d", words[0])[0] if words else ""
    family = FAMILY_OF.get(first, first)
    return "".join(words), "" if family in NO_FAMILY or len(family) < 3 else family
