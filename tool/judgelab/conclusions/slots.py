"""Sentences on which slots and options the judges choose."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import pandas as pd

from judgelab.analyses.core.notes import LEVEL, MATERIAL
from judgelab.analyses.position_split import CONFOUNDED
from judgelab.conclusions.biases import short_of_an_alarm
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import ASK_BOTH_ORDERS
from judgelab.conclusions.words import (
    MOST_NAMED,
    Finding,
    counted,
    listed,
    named,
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
    unused = skipped[(odd | (skipped["total"] > MOST_STRAY)) & is_odd_judge]
    unused = unused.sort_values("total", ascending=False, kind="stable")
    first_axis = unused.groupby("judge", observed=True)["axis"].transform("first")
    for _, rows in unused[unused["axis"] == first_axis].groupby("judge", observed=True):
        yield _unused(evidence, rows)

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
    if names := listed(map(named, split["judge"][split["confounded"]].unique())):
        yield Finding("confounded", names, f"For {names}, {CONFOUNDED}.", ASK_BOTH_ORDERS, True)
    tested = split.dropna(subset="p_value")
    is_large = (tested["balanced_a_share"] - 0.5).abs() > MATERIAL
    biased = tested[(tested["p_value"] < LEVEL) & is_large]
    yield from (_slot_bias(evidence, row) for row in biased.to_dict("records"))
    if biased.empty and len(tested):
        low, high = tested["balanced_a_share_low"].min(), tested["balanced_a_share_high"].max()
        claim = short_of_an_alarm(tested["judge"][tested["p_value"] < 0.05], "the order of a pair")
        share = (
            f"Slot A may get anything from {percent(low)} to {percent(high)} of a judge's picks."
        )
        yield Finding("slot preference", "", f"{claim} {share}")


def _unused(evidence: Evidence, rows: pd.DataFrame) -> Finding:
    """A judge's unused options, the one that the others use most first."""
    top, names = rows.iloc[0], listed((f"“{option}”" for option in rows["option"]), joint="or")
    judge, answers = top["judge"], counted(top["answers"], "answer")
    sentence = f"{judge} never chose {names} in {answers}{evidence.on(top['axis'])}."
    step = "Check that its prompt offers every option, and that its reply is read correctly."
    if top.get("n_scored") == 0:
        sentence += f" “{top['option']}” was never among the returned logprobs."
    elif pd.notna(top.get("n_scored")):
        sentence += (
            f" “{top['option']}” was scored in {counted(top['n_scored'], 'call')} and lost: it "
            f"peaked at probability {top['peak_probability']:.2g} and came second "
            f"{counted(top['n_second'], 'time')}."
        )
        step = "The judge avoids what it is offered: try another prompt or option order."
    severity = len(rows) - rows["chance_unused"].min()
    brief, plainly = f"{judge} ({names})", f"never answers “{top['option']}”"
    return Finding("unused option", judge, sentence, step, True, brief, severity, plainly)


def _slot_bias(evidence: Evidence, row: Any) -> Finding:
    judge, share, target = row["judge"], row["balanced_a_share"], evidence.task.target
    plainly = f"favours whichever answer is shown {'first' if share > 0.5 else 'second'}"
    sentence = (
        f"{judge} {plainly}{evidence.on(row['axis'])}: it picks slot A in "
        f"{counted(row['n_a'], 'call')} and slot B in {row['n_b']:,}. With the orders balanced, "
        f"slot A gets {with_interval(row, 'balanced_a_share', percent)} of its picks."
    )
    if target and not isnan(row["gap"]):
        sentence += (
            f" It fails {target} {percent(row['fail_in_a'])} of the time in slot A and "
            f"{percent(row['fail_in_b'])} in slot B."
        )
    step = "Never go by one order alone." if evidence.both_orders else ASK_BOTH_ORDERS
    brief = f"{judge} (slot A gets {percent(share)})"
    return Finding("slot bias", judge, sentence, step, True, brief, abs(share - 0.5), plainly)
