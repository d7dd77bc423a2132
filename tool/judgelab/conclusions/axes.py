"""Sentences on scored axes: how they move together, how far scores spread, what the prompt does."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from judgelab.analyses import core
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.words import Finding, counted, decimal, from_to, listed, with_interval


def on_correlations(evidence: Evidence) -> Iterator[Finding]:
    pairs = _named(evidence["axis_correlations"]).dropna(subset="r")
    if pairs.empty:
        return
    flag, top = evidence.study.correlation_flag, _largest(pairs, "r")
    flagged, clear = pairs["flagged"].sum(), (pairs["r_low"] > flag) | (pairs["r_high"] < -flag)
    sure = f", {clear.sum()} of them with the whole interval" if flagged else ""
    yield Finding(
        "correlation",
        top["name"],
        f"Axis pairs with |r| above {flag:g}: {flagged} of {len(pairs)}{sure}. "
        f"The strongest is {top['name']}, r = {with_interval(top, 'r')}.",
        "Check that the flagged axes ask different questions." if flagged else "",
    )
    screen = evidence.get("halo_screen")
    # Where the ablation was run, it has the last word.
    if screen is not None and screen["suspected"].any() and evidence.get("ablation") is None:
        yield _on_the_screen(evidence, _named(screen).query("suspected"))


def on_ambiguity(evidence: Evidence) -> Iterator[Finding]:
    spread, gate = evidence["iai_distribution"], evidence.study.iai_gate
    axes, whole = spread.iloc[:-1], spread.iloc[-1]
    if not whole["n_items"]:
        return
    tripped = axes.query("n_above > 0").sort_values("n_above", ascending=False, kind="stable")
    by_axis = listed(f"{row.n_above:,} on {row.axis}" for row in tripped.itertuples())
    sentence = (
        f"The ambiguity index (IAI, 0 where judges agree) is above {gate:g} for "
        f"{whole['n_above']:,} of {counted(whole['n_items'], 'item')}"
        f"{f' ({by_axis})' if by_axis else ''}. The mean is {with_interval(whole, 'mean')}, and an "
        f"item with the usual number of answers reaches at most {decimal(whole['ceiling'])}."
    )
    step = "Read those items: they show where the rubric is silent." if by_axis else ""
    yield Finding("ambiguity", "composite", sentence, step)

    steady = spread.dropna(subset="alpha_without_offsets")
    if steady.empty:
        return
    step = "Calibrating the judges would not be enough: they also order the items differently."
    if mended := calibration_would_do(evidence):
        step = f"Calibrate the judges on {listed(mended)}, with scored examples in the prompt."
    yield Finding(
        "offsets",
        listed(steady["axis"]),
        f"On {listed(steady['axis'])}, most of the spread is steady offsets between judges. "
        f"Without them, α would be {from_to(steady['alpha_without_offsets'])}.",
        step,
    )


def calibration_would_do(evidence: Evidence) -> list[str]:
    """The axes that would reach the bar if the judges' steady offsets were taken away."""
    bar, rows = evidence.bar, evidence.rows("iai_distribution")
    return [row["axis"] for row in rows if row["alpha_without_offsets"] >= bar]


def on_the_ablation(evidence: Evidence) -> Iterator[Finding]:
    if (halos := evidence.get("ablation")) is not None:
        claim = "Scoring the axes in one call changes the correlation of"
        yield from _on_an_arm(_named(halos), "halo", "halo", claim)
    if (shifts := evidence.get("list_position")) is not None:
        # A shift in one place shows, smaller, in the others: name each axis's largest.
        by_size = shifts.sort_values("shift", key=abs, na_position="first")
        shifts = by_size.drop_duplicates("axis", keep="last").sort_index()
        named = shifts.assign(name=shifts["axis"] + " in place " + shifts["position"].astype(str))
        yield from _on_an_arm(
            named, "shift", "list position", "The place in the list changes the score of"
        )


def _named(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(name=pairs["axis_a"] + "–" + pairs["axis_b"])


def _largest(rows: pd.DataFrame, column: str) -> Any:
    return rows.iloc[int(rows[column].abs().argmax())]


def _on_the_screen(evidence: Evidence, suspected: pd.DataFrame) -> Finding:
    top = _largest(suspected, "excess")
    sentence = (
        f"For {counted(len(suspected), 'pair')} of axes, one judge's two scores move together more "
        f"than two judges' do ({top['name']}: r = {decimal(top['r_within'])} within a judge, "
        f"{decimal(top['r_across'])} across judges). A judge's own taste does that, even if each "
        "axis has a call of its own."
    )
    step = "If one call scored all the axes, only the isolated arm can show a halo."
    if (core.arm_of(evidence.frame) or "").casefold() == "isolated":
        step = ""
    return Finding("judge's taste", listed(suspected["name"]), sentence, step)


def _on_an_arm(rows: pd.DataFrame, column: str, kind: str, claim: str) -> Iterator[Finding]:
    rows = rows.dropna(subset=f"{column}_low")
    if rows.empty:
        return
    seen = rows.query("detectable")
    top = _largest(seen if len(seen) else rows, column)
    largest = f"The largest {column} is {with_interval(top, column)}, for {top['name']}."
    if len(seen):
        names, alarm = listed(seen["name"]), bool(seen["p_holm"].min() < core.LEVEL)
        yield Finding(kind, names, f"{claim} {names}. {largest}", "Use the isolated arm.", alarm)
        return
    yield Finding(
        kind,
        "",
        f"No effect of {kind} stands out from chance on {counted(top['n_items'], 'item')}, which "
        f"does not show that there is none. {largest}",
        f"A {column} of {decimal(top['of_interest'])} needs about "
        f"{counted(rows['n_needed'].max(), 'item')} for 80% power.",
    )
