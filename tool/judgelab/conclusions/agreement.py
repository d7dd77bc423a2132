"""Sentences on how far the judges agree: by category, by axis and by pair."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import LABEL_A_SAMPLE
from judgelab.conclusions.words import (
    Finding,
    counted,
    decimal,
    percent,
    points,
    sentence_case,
    with_interval,
)


def on_categories(evidence: Evidence) -> Iterator[Finding]:
    """The categories with the most and the least disagreement, by the verdict's measure."""
    rates = evidence.with_axis("category_disagreement")
    column, n, what = "rate", "n_items", "the judges split on"
    # A large panel nearly always splits, so its split rate says little.
    if rates["n_incomplete"].sum() > rates["n_items"].sum() or len(evidence.judges) > 5:
        column, n, what = "pairwise_rate", "n_paired", "two judges differ on"
    measure = "distance" if "distance" in rates else "pairwise_rate"
    near_misses = ", by how far apart the labels are," if "distance" in rates else ""
    rates = rates.dropna(subset=[column, measure]).sort_values(measure, kind="stable")
    if len(rates) > 1 and rates[measure].nunique() == 1:  # none has the most
        return
    for place, extreme in [(-1, "Most"), (0, "Least")][: rates[measure].nunique()]:
        row = rates.iloc[place]
        where = f" in “{row['category']}”" if "category" in evidence.frame else ""
        where += evidence.on(row["axis"])
        figure = f"{what} {with_interval(row, column, percent)} of {counted(row[n], 'item')}"
        sentence = figure + where
        if len(rates) > 1:
            level = ", among others" * bool((rates[measure] == row[measure]).sum() > 1)
            sentence = f"{extreme} disagreement{near_misses} is{where}{level}. There {figure}"
        sentence += f", where chance alone would give {percent(row[f'chance_{column}'])}."
        yield Finding("split rate", row["category"], sentence_case(sentence))


def on_kappa(evidence: Evidence) -> Iterator[Finding]:
    for row in evidence.rows("axis_kappa"):
        axis, where = row["axis"], evidence.on(row["axis"])
        if np.isnan(row["kappa"]):
            sentence = f"κ{where} is undefined: {row['note']}."
            yield Finding("undefined agreement", axis, sentence, brief=axis)
            continue
        binned: str = "" if pd.isna(row["bins"]) else f", with scores in {row['bins']} bins"
        sentence = (
            f"Two judges give the same answer{where} {percent(row['raw_agreement'])} of the "
            f"time{binned}; beyond chance that is κ = {with_interval(row, 'kappa')}."
        )
        if row["alpha"] - row["kappa"] > 0.1:
            sentence += f" Counting near misses too, α is {decimal(row['alpha'])}."
        if row["ac1"] - row["kappa"] > 0.3:
            sentence += (
                f" One answer ({row['most_common']}) makes up {percent(row['base_rate'])} of all, "
                f"which holds κ down: Gwet's AC1 is {decimal(row['ac1'])}."
            )
        brief = f"{axis} (κ = {decimal(row['kappa'])})"
        yield Finding("agreement", axis, sentence, brief=brief, severity=-row["kappa"])


def on_the_noise_floor(evidence: Evidence) -> Iterator[Finding]:
    pairs = evidence["noise_floor"]
    differ = "differ, or one flips with the order," if evidence.both_orders else "differ"
    if len(pairs) > 1:
        floor, n_pairs = pairs["floor"], len(pairs.drop_duplicates(["judge_a", "judge_b"]))
        each = " on a question" if n_pairs < len(pairs) else ""
        yield Finding(
            "noise floor",
            "",
            f"Across {counted(n_pairs, 'pair')} of judges, two judges {differ} on "
            f"{percent(floor.min())} to {percent(floor.max())} of their items{each} (median "
            f"{percent(floor.median())}).",
        )
        return
    pair = pairs.iloc[0]
    within = "_within_slot" if "kappa_within_slot" in pair and not evidence.both_orders else ""
    names, where = f"{pair['judge_a']} and {pair['judge_b']}", " within slots" if within else ""
    yield Finding(
        "noise floor",
        names,
        f"{names} {differ} on {with_interval(pair, 'floor', percent)} of "
        f"{counted(pair['n'], 'item')}. "
        f"Chance{where} would have them agree on {percent(pair['chance_agreement' + within])}, "
        f"so κ{where} is {with_interval(pair, 'kappa' + within)}.",
    )
    if pair.get("either"):
        yield Finding(
            "overlap",
            names,
            f"Of {counted(pair['either'], 'item')} that either judge flags, both flag "
            f"{pair['both']:,} ({percent(pair['overlap'])}); chance{where} would give "
            f"{pair['expected_both' + within]:,.1f}.",
        )
    effect = evidence.study.effect
    if effect and pair["floor"] > effect / 100:
        yield Finding(
            "noise against effect",
            names,
            f"The judges differ on more items than the wanted effect of {points(effect / 100)}. "
            "Random error of that kind costs sample size; error that differs between the groups "
            "compared is bias, which no sample removes.",
            "" if evidence.accuracy else LABEL_A_SAMPLE,
        )
