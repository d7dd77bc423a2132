"""Does a judge favour the outputs of its own model, or of its own family?"""

import re
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.length_bias import (
    effect_columns,
    given_the_gold,
    measure_names,
    measured,
)
from judgelab.errors import NotApplicable
from judgestats import Array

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
    frame = core.with_settings(frame, target=target, **settings)
    task, units = core.task_of(frame), core.units_of(frame)
    if task.shape != "verdicts" and "system" not in units:
        raise NotApplicable("needs the system that wrote each output")
    judges = core.calls_of(frame)["judge"].cat.categories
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
        p_holm=core.adjusted(frame, table, table.pop("p_value")), note=table.pop("note")
    )
    return task.without_lone_axis(table)


def _effects(frame: pd.DataFrame, closeness: Array, level: int) -> pd.DataFrame:
    """Per judge and axis, the effect of an output being just this close to it."""
    found = _against_others(frame, closeness, level, only_unrelated=True).dropna(subset="effect")
    with_rivals = _against_others(frame, closeness, level, only_unrelated=False)
    with_rivals["note"] = with_rivals["note"].replace("", RIVALS)
    found = pd.concat([found, with_rivals]).drop_duplicates(["judge", "axis"])
    found = found.assign(in_reference=np.nan, against="other judges")
    if core.gold_by_axis(frame).empty:
        return found

    calls = core.graded_of(frame)
    trait = _side(calls, closeness, level)
    if "swapped" in calls:  # whether that side is the one that should win
        winner = calls["reference"].where(calls["reference"] <= core.SECOND)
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
    task, calls = core.task_of(frame), core.calls_of(frame).dropna(subset="answer")
    if task.shape == "verdicts":
        names = np.full(len(task.axes), "wins minus losses")
        values = np.select(
            [calls["answer"] == core.FIRST, calls["answer"] == core.SECOND], [1.0, -1.0]
        )
    else:
        names, values = measure_names(frame), measured(frame, calls, "answer")
    rows = calls.assign(value=values)
    rows = rows.assign(value=rows.groupby("rating")["value"].transform("mean"))
    rows = rows.drop_duplicates("rating", ignore_index=True)
    is_other = (_closeness_of(rows, closeness).max(axis=0) == 0) | (not only_unrelated)

    if task.shape != "verdicts" and is_other.any():  # the others vary, and so would their offset
        value, unit, judge = (
            rows["value"].to_numpy(),
            rows["unit"].to_numpy(),
            core.codes(rows["judge"]),
        )
        fitted = value[is_other], unit[is_other], judge[is_other], core.units_by_axis(frame)
        rows.loc[is_other, "offset"] = judgestats.judge_offsets(*fitted)
        rows["value"] -= rows.groupby(["axis", "judge"])["offset"].transform("mean").fillna(0)
    own = pd.DataFrame({"sum": rows["value"] * is_other, "n": 1 * is_other})
    others = own.groupby(rows["unit"]).transform("sum") - own
    rows["gap"] = rows["value"] - others["sum"] / others["n"].replace(0, np.nan)
    rows = rows.assign(side=_side(rows, closeness, level)).dropna(subset=["gap", "side"])

    table, rows["group"] = core.grouped(rows, "judge", "axis")
    sample, (gap, side) = core.sample_of(frame, rows, table), rows[["gap", "side"]].to_numpy().T
    if task.shape == "verdicts":
        effect = judgestats.paired_difference(gap * (2 * side - 1), sample, span=2)
    else:
        effect = judgestats.stratified_difference(gap, side, core.category_of(rows), sample)
    table["measure"] = names[task.places(table)]
    return table.assign(n=np.bincount(rows["group"]), **effect_columns(effect))


def _side(rows: pd.DataFrame, closeness: Array, level: int) -> Array:
    """1 where the output is just this close to its judge, 0 where it is less so, else NaN.

    For pairs, 1 where it is the first system that is, and 0 where it is the second.
    """
    close = _closeness_of(rows, closeness)
    if len(close) == 1:
        return np.where(close[0] > level, np.nan, close[0] == level)
    is_one_side = (close.max(axis=0) == level) & (close[0] != close[1])
    return np.where(is_one_side, close[0] == level, np.nan)


def _closeness_of(rows: pd.DataFrame, closeness: Array) -> Array:
    """How close each row's judge is to its system: one row, or two for a pair."""
    sides = ["first", "second"] if "first" in rows else ["system"]
    return np.array(
        [closeness[core.codes(rows["judge"]), core.codes(rows[side])] for side in sides]
    )


def _closeness(judges: pd.Index, systems: pd.Index) -> Array:
    """Judges × systems, with a last column for outputs that name no system."""
    model, family = np.array([_model(name) for name in judges]).T
    models, families = np.array([_model(name) for name in [*systems, ""]]).T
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
