"""Sentences on which slots and options the judges choose."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from judgelab.analyses.core.alarms import LEVEL, MATERIAL
from judgelab.analyses.position_split import CONFOUNDED
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import ASK_BOTH_ORDERS
from judgelab.conclusions.words import MOST_NAMED, Finding, counted, listed, percent, with_interval

MOST_OPTIONS_NAMED = 3
MOST_STRAY = 3  # uses of a label that may be a slip


def on_options(evidence: Evidence) -> Iterator[Finding]:
    usage = evidence["option_usage"]
    usage = usage.assign(answers=usage.groupby("judge")["count"].transform("sum"))
    skipped = usage[(usage["count"] == 0) & (usage["answers"] > 0)]
    odd = skipped["chance_unused"] * len(usage) < 0.001
    if (by_label := evidence.get("label_accuracy")) is not None:
        # A judge is right to avoid what the reference never gives.
        odd &= skipped["option"].isin(["A", "B", *by_label["label"][by_label["n_reference"] > 0]])
    totals = usage.groupby("option", sort=False)["count"].sum()
    in_use = odd | (skipped["option"].map(totals) > MOST_STRAY)
    of_odd_judges = skipped["judge"].isin(skipped["judge"][odd])
    for judge, rows in skipped[in_use & of_odd_judges].groupby("judge"):
        names = listed((f"“{option}”" for option in rows["option"]), joint="or")
        sentence = f"{judge} never chose {names} in {counted(rows['answers'].iloc[0], 'answer')}."
        step = "Check that its prompt offers every option, and that its reply is read correctly."
        for row in rows.head(MOST_OPTIONS_NAMED).to_dict("records"):
            if row["note"].endswith("lost"):
                sentence += (
                    f" “{row['option']}” was scored in {counted(row['n_scored'], 'call')} and "
                    f"lost: it peaked at probability {row['peak_probability']:.2g} and came second "
                    f"{counted(row['n_second'], 'time')}."
                )
                step = "The judge avoids what it is offered: try another prompt or option order."
            elif row["note"].endswith("returned"):
                sentence += f" “{row['option']}” was never among the returned logprobs."
        brief, severity = f"{judge} ({names})", len(rows) - rows["chance_unused"].min()
        yield Finding("unused option", str(judge), sentence, step, True, brief, severity)
    stray = totals.index[(totals > 0) & (totals <= MOST_STRAY) & (totals < totals.sum() / 1000)]
    if len(stray) and evidence.panel.shape == "labels" and len(totals) <= 2 * MOST_NAMED:
        names = listed(f"“{label}” ({totals[label]})" for label in stray)
        sentence = f"Some labels hardly occur, and may be misread replies: {names}."
        step = "If they are not in the rubric, list the real ones with --labels."
        yield Finding("stray label", "", sentence, "" if evidence.study.labels else step)
    if (totals == 0).any() and not odd.any():
        names = listed((f"“{option}”" for option in totals.index[totals == 0]), joint="or")
        yield Finding("unused option", "", f"No judge ever chose {names}.")


def on_slots(evidence: Evidence) -> Iterator[Finding]:
    split = evidence["position_split"]
    if split["confounded"].any():
        names = listed(split["judge"][split["confounded"]])
        yield Finding("confounded", names, f"For {names}, {CONFOUNDED}.", ASK_BOTH_ORDERS, True)
    biased = split[
        (split["p_value"] < LEVEL) & ((split["balanced_a_share"] - 0.5).abs() > MATERIAL)
    ]
    yield from (_slot_bias(evidence, row) for row in biased.to_dict("records"))
    tested = split.dropna(subset="p_value")
    if biased.empty and len(tested):
        low, high = tested["balanced_a_share_low"].min(), tested["balanced_a_share_high"].max()
        sentence = (
            "No judge shows a clear slot preference. The data allows slot A between "
            f"{percent(low)} and {percent(high)} of a judge's picks."
        )
        yield Finding("slot preference", "", sentence)


def _slot_bias(evidence: Evidence, row: Any) -> Finding:
    judge, share, target = row["judge"], row["balanced_a_share"], evidence.panel.target
    slot, picks, others = (
        ("A", row["n_a"], row["n_b"]) if share > 0.5 else ("B", row["n_b"], row["n_a"])
    )
    sentence = (
        f"{judge} has a slot bias: it picks slot {slot} {counted(picks, 'time')} and the other "
        f"{others:,}. With the orders balanced, slot A gets "
        f"{with_interval(row, 'balanced_a_share', percent)} of its picks."
    )
    if target and not isnan(row["gap"]):
        sentence += (
            f" It fails {target} {percent(row['fail_in_a'])} of the time in slot A and "
            f"{percent(row['fail_in_b'])} in slot B."
        )
    step = ASK_BOTH_ORDERS
    if evidence.panel.both_orders:
        step = "Never use its verdict from one order alone."
    brief = f"{judge} (slot A gets {percent(share)})"
    return Finding("slot bias", judge, sentence, step, True, brief, abs(share - 0.5))
