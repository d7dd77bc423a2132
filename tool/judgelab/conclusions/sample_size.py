"""Sentences on what a sample of this size can see, and on what to buy next."""

from collections.abc import Iterator
from math import isnan, nan
from typing import Any

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.leaderboard import styles
from judgelab.conclusions.threshold import Row
from judgelab.conclusions.words import Finding, counted, percent, points, with_interval
from judgelab.errors import NotApplicable

UNITS = {"independent": "per group", "paired": "in pairs"}
QUESTIONS = {
    "score": "the mean score",
    "share": "the share",
    "failure_rate": "the failure rate of {system_a}",
    "win_rate": "the win rate of {system_a} against {system_b}",
    "difference": "the gap between {system_a} and {system_b}",
}


def on_the_smallest_effect(evidence: Evidence) -> Iterator[Finding]:
    half = evidence["mde_table"].query("half_the_data").dropna(subset="mde_80")
    for row in half.nsmallest(1, "mde_80").to_dict("records"):
        judge = row["judge"] if evidence.task.target else ""
        rate = f"{judge}'s rate of {percent(row['p'])}" if judge else "a rate near 50%"
        sentence = (
            f"Between two separate groups of {counted(row['n_per_group'], 'item')} at {rate}, a "
            f"difference must be {points(row['mde_80'])} to be found four times in five. Two "
            f"standard errors, {points(row['mde_2se'])}, would be found about half the time."
        )
        if row["design_effect"] > 1.1:
            sentence += (
                f" That allows for the clusters, in which {row['design_effect']:.1f} items are "
                "worth one independent item."
            )
        if evidence.shape == "verdicts" or "system" in evidence.frame:
            sentence += " A smaller gap between systems can show, since they share their prompts."
        yield Finding("smallest effect", judge, sentence)


def on_power(evidence: Evidence) -> Iterator[Finding]:
    by_name: dict[tuple[str, str], list[Row]] = {}
    for row in sorted(evidence.rows("power"), key=lambda row: (-row["n"], row["design"])):
        if not isnan(row["power"]):
            by_name.setdefault((row["axis"], row.get("judge", "")), []).append(row)
    # With no target, judges differ only in how many items they saw.
    n_told = None if evidence.shape == "scores" or evidence.task.target else 1
    return (_power(evidence, rows) for rows in list(by_name.values())[:n_told])


def on_the_plan(evidence: Evidence) -> Iterator[Finding]:
    """The best of the `designs`, as something that can be ordered; or why there is none."""
    if evidence.study.spend is None:
        return
    budget = f"With {evidence.study.spend:,.10g} to spend"
    try:
        designs = evidence["designs"]
    except NotApplicable as reason:
        yield Finding("plan", "", f"There is no plan: it {reason.message}.")
        return
    rows: Any = designs.dropna(subset="width").to_dict("records")
    if not rows:
        sentence = f"There is no plan: {designs['note'][0]}."
    elif rows[0]["rests_on"] == "judges" and _gold_contradicts_the_judges(evidence):
        sentence = (
            f"{budget}, buy labels: the gold shows that the judges are off, and more calls would "
            "not mend that. Add --label-cost for a plan."
        )
    else:
        sentence = f"{budget}, {_order(evidence, rows[0])}. That {_gain(evidence, rows[0])}."
        by_gold = [row for row in rows if row["rests_on"] == "gold"]
        if by_gold and rows[0]["rests_on"] == "judges":
            sentence += f" Or {_order(evidence, by_gold[0])}, which {_gain(evidence, by_gold[0])}."
    yield Finding("plan", "", sentence)


def _gold_contradicts_the_judges(evidence: Evidence) -> bool:
    table, column = "overall", "score"
    if evidence.rows("system_differences"):
        table, column = "system_differences", "difference"
    return any(
        not row[f"{column}_low"] <= row[f"judges_{column}"] <= row[f"{column}_high"]
        for row in evidence.rows(table)
        if row["corrected"] and not isnan(row[f"{column}_low"])
    )


def _order(evidence: Evidence, row: Row) -> str:
    if not row["n_judges"]:
        return f"use no judge, and buy {counted(row['n_labels'], 'label')} on new items"
    how = [f"with {counted(row['n_judges'], 'judge')}"]
    if row["without"]:
        how[0] += f" (not {row['without']})"
    if evidence.shape == "verdicts":
        how.append(f"each pair in {'both orders' if row['n_orders'] > 1 else 'one random order'}")
    if row["n_runs"] > 1:
        how.append(f"in {row['n_runs']:,.0f} runs")
    if row["n_labels"]:
        how.append(f"and buy {counted(row['n_labels'], 'label')} on a random sample of them")
    return f"judge {counted(row['n_items'], 'new item')} {', '.join(how)}"


def _gain(evidence: Evidence, row: Row) -> str:
    what = QUESTIONS[row["question"]].format_map(row) + evidence.on(row["axis"])
    whose = "the judges' opinion of " if row["rests_on"] == "judges" else ""
    half = {"half" + end: row["width" + end] / 2 for end in ("", "_low", "_high")}
    within = with_interval(half, "half", styles(evidence, row["axis"])[1], "likely range")
    return f"would give {whose}{what} to within {within}"


def _power(evidence: Evidence, rows: list[Row]) -> Finding:
    known_error = not any(isnan(row.get("power_with_error", nan)) for row in rows)
    end = "_with_error" if known_error else ""
    chances = [
        f"{percent(x['power' + end])} with {x['n']:,} items {UNITS[x['design']]}" for x in rows
    ]
    needs = [f"{x['n_needed' + end]:,.0f} items {UNITS[x['design']]}" for x in rows]
    share, axis, lowest = rows[0]["effect"], rows[0]["axis"], min(x["power" + end] for x in rows)
    name = rows[0]["judge"] if evidence.task.target else ""
    effect = points(share) + (f" with {name}" if name else "") + evidence.on(axis)
    if evidence.shape == "scores":
        name = axis
        effect = f"{share * evidence.span(axis):g} on {axis} ({percent(share)} of the scale)"
    sentence = (
        f"The power to find a difference of {effect} is {' and '.join(chances)}"
        f"{', allowing for judge error' if known_error else ''}."
    )
    if evidence.shape == "scores" or (
        evidence.shape == "labels" and not evidence.study.discordance
    ):
        sentence += " Pairs do better than this if their halves tend to be alike."
    step = ""
    if lowest < 0.8:
        sentence += " With low power, finding nothing does not show that there is nothing."
        step = f"For 80% power, judge {' or '.join(needs)}."
    brief = f"{name} ({percent(rows[0]['power' + end])} {UNITS[rows[0]['design']]})"
    return Finding("power", name, sentence, step, brief=brief, severity=-lowest)
