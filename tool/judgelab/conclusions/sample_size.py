"""Sentences on what a sample of this size can see."""

from collections.abc import Iterator

import pandas as pd

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.words import Finding, counted, percent, points

UNITS = {"independent": "per group", "paired": "in pairs"}


def on_the_smallest_effect(evidence: Evidence) -> Iterator[Finding]:
    half = evidence["mde_table"].query("half_the_data").dropna(subset="mde_80")
    for row in half.nsmallest(1, "mde_80").to_dict("records"):
        judge = row["judge"] if evidence.panel.target else ""
        rate = f"{judge}'s rate of {percent(row['p'])}" if judge else "a rate near 50%"
        sentence = (
            f"Between two groups of {counted(row['n_per_group'], 'item')} at {rate}, a difference "
            f"must be {points(row['mde_80'])} to be found four times in five. Two standard errors, "
            f"{points(row['mde_2se'])}, would be found about half the time."
        )
        if row["design_effect"] > 1.1:
            sentence += (
                f" That allows for the clusters, in which {row['design_effect']:.1f} items are "
                "worth one independent item."
            )
        yield Finding("smallest effect", judge, sentence)


def on_power(evidence: Evidence) -> Iterator[Finding]:
    panel = evidence.panel
    known = (
        evidence["power"].dropna(subset="power").sort_values("n", ascending=False, kind="stable")
    )
    for name, designs in known.groupby("axis" if panel.shape == "scores" else "judge", sort=False):
        if panel.shape != "scores" and not panel.target:
            # With no target, judges differ only in how many items they saw.
            yield _power(evidence, "", designs.sort_index())
            return
        yield _power(evidence, str(name), designs.sort_index())


def _power(evidence: Evidence, name: str, designs: pd.DataFrame) -> Finding:
    panel = evidence.panel
    known_error = "power_with_error" in designs and designs["power_with_error"].notna().all()
    end = "_with_error" if known_error else ""
    rows = designs.to_dict("records")
    chances = [
        f"{percent(x['power' + end])} with {x['n']:,} items {UNITS[x['design']]}" for x in rows
    ]
    needs = [f"{x['n_needed' + end]:,.0f} items {UNITS[x['design']]}" for x in rows]
    share, lowest = rows[0]["effect"], designs["power" + end].min()
    effect = points(share) + (f" with {name}" if name else "")
    if panel.shape == "scores":
        effect = f"{share * (panel.high - panel.low):g} on {name} ({percent(share)} of the scale)"
    sentence = (
        f"The power to find a difference of {effect} is {' and '.join(chances)}"
        f"{', allowing for judge error' if known_error else ''}."
    )
    if panel.shape == "scores" or (panel.shape == "labels" and not evidence.study.discordance):
        sentence += " Pairs do better than this if their halves tend to be alike."
    step = ""
    if lowest < 0.8:
        sentence += " With low power, finding nothing does not show that there is nothing."
        step = f"For 80% power, judge {' or '.join(needs)}."
    brief = f"{name} ({percent(rows[0]['power' + end])} {UNITS[rows[0]['design']]})"
    return Finding("power", name, sentence, step, brief=brief, severity=-lowest)
