"""Sentences on which slots and options the judges choose."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import pandas as pd

from judgelab.analyses.core.alarms import LEVEL, MATERIAL
from judgelab.analyses.position_split import CONFOUNDED
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.grades import Key
from judgelab.conclusions.steps import ASK_BOTH_ORDERS
from judgelab.conclusions.words import (
    A_FEW,
    MOST_NAMED,
    Finding,
    counted,
    listed,
    percent,
    with_interval,
)

SLOTS = ("A", "B")
UNUSED_LEVEL = 0.001  # shared by all judges and options
MOST_STRAY = 3  # uses of a label that may be a slip


def on_options(evidence: Evidence) -> Iterator[Finding]:
    usage = evidence.with_axis("option_usage")
    usage = usage.assign(
        answers=usage.groupby(["axis", "judge"])["count"].transform("sum"),
        total=usage.groupby(["axis", "option"])["count"].transform("sum"),
    )
    skipped = usage[(usage["count"] == 0) & (usage["answers"] > 0)]
    if evidence.study.shuffled:  # the slots that the judge saw are unknown
        skipped = skipped[~skipped["option"].isin(SLOTS)]
    odd = skipped["chance_unused"] * len(usage) < UNUSED_LEVEL
    if evidence.get("label_accuracy") is not None:
        # A judge is right to avoid what the gold never gives.
        in_gold = evidence["label_accuracy"].query("n_reference > 0")["label"]
        odd &= skipped["option"].isin([*SLOTS, *in_gold])
    is_odd_judge = odd.groupby([skipped["judge"], skipped["axis"]], observed=True).transform("any")
    named = skipped[(odd | (skipped["total"] > MOST_STRAY)) & is_odd_judge]
    by_judge: dict[Key, list[Any]] = {}
    for row in named.sort_values("total", ascending=False, kind="stable").to_dict("records"):
        by_judge.setdefault((row["judge"], row["axis"]), []).append(row)
    yield from (_unused(evidence, rows) for rows in by_judge.values())

    totals = usage.groupby("option", sort=False)["count"].sum()
    stray = totals.index[(totals > 0) & (totals <= MOST_STRAY) & (totals < totals.sum() / 1000)]
    if len(stray) and evidence.shape == "labels" and len(totals) <= 2 * MOST_NAMED:
        names = listed(f"“{label}” ({totals[label]})" for label in stray)
        sentence = f"Some labels hardly occur, and may be misread replies: {names}."
        step = "If they are not in the rubric, list the real ones with --labels."
        yield Finding("stray label", "", sentence, "" if evidence.study.labels else step)
    never = totals.index[totals == 0].intersection(pd.Index(skipped["option"]), sort=False)
    if len(never) and not odd.any():
        names = listed((f"“{option}”" for option in never), joint="or")
        yield Finding("unused option", "", f"No judge ever chose {names}.")


def on_slots(evidence: Evidence) -> Iterator[Finding]:
    split = evidence.with_axis("position_split")
    if split["confounded"].any():
        names = listed(split["judge"][split["confounded"]].unique())
        yield Finding("confounded", names, f"For {names}, {CONFOUNDED}.", ASK_BOTH_ORDERS, True)
    tested = split.dropna(subset="p_value")
    is_large = (tested["balanced_a_share"] - 0.5).abs() > MATERIAL
    biased = tested[(tested["p_value"] < LEVEL) & is_large]
    yield from (_slot_bias(evidence, row) for row in biased.to_dict("records"))
    if biased.empty and len(tested):
        low, high = tested["balanced_a_share_low"].min(), tested["balanced_a_share_high"].max()
        claim = "No judge shows a slot preference"
        if len(slight := tested["judge"][tested["p_value"] < 0.05].unique()):
            claim = f"There is a slight slot preference in {listed(slight)}, short of an alarm"
        sentence = (
            f"{claim}. The data allows slot A between {percent(low)} and {percent(high)} of a "
            "judge's picks."
        )
        yield Finding("slot preference", "", sentence)


def _unused(evidence: Evidence, rows: list[Any]) -> Finding:
    """A judge's unused options, the one that the others use most first."""
    top, names = rows[0], listed((f"“{row['option']}”" for row in rows), joint="or")
    judge, answers = top["judge"], counted(top["answers"], "answer")
    sentence = f"{judge} never chose {names} in {answers}{evidence.on(top['axis'])}."
    step = "Check that its prompt offers every option, and that its reply is read correctly."
    for row in rows[:A_FEW]:
        if pd.isna(row.get("n_scored")):
            continue
        if not row["n_scored"]:
            sentence += f" “{row['option']}” was never among the returned logprobs."
            continue
        sentence += (
            f" “{row['option']}” was scored in {counted(row['n_scored'], 'call')} and lost: it "
            f"peaked at probability {row['peak_probability']:.2g} and came second "
            f"{counted(row['n_second'], 'time')}."
        )
        step = "The judge avoids what it is offered: try another prompt or option order."
    severity = len(rows) - min(row["chance_unused"] for row in rows)
    brief, plainly = f"{judge} ({names})", f"never answers “{top['option']}”"
    return Finding("unused option", judge, sentence, step, True, brief, severity, plainly)


def _slot_bias(evidence: Evidence, row: Any) -> Finding:
    judge, share, target = row["judge"], row["balanced_a_share"], evidence.task.target
    slot, picks, others = (
        ("A", row["n_a"], row["n_b"]) if share > 0.5 else ("B", row["n_b"], row["n_a"])
    )
    sentence = (
        f"{judge} has a slot bias{evidence.on(row['axis'])}: it picks slot {slot} in "
        f"{counted(picks, 'call')} and the other in {others:,}. With the orders balanced, slot A "
        f"gets {with_interval(row, 'balanced_a_share', percent)} of its picks."
    )
    if target and not isnan(row["gap"]):
        sentence += (
            f" It fails {target} {percent(row['fail_in_a'])} of the time in slot A and "
            f"{percent(row['fail_in_b'])} in slot B."
        )
    step = (
        "Never use its verdict from one order alone." if evidence.both_orders else ASK_BOTH_ORDERS
    )
    brief, plainly = (
        f"{judge} (slot A gets {percent(share)})",
        "favours an answer for where it is shown",
    )
    return Finding("slot bias", judge, sentence, step, True, brief, abs(share - 0.5), plainly)
