"""Which system is better? Differences that hold even where the judges favour one of them."""

from typing import Any

import pandas as pd

import judgestats
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.quantities import (
    Basis,
    all_that_hold,
    averaged,
    whose_opinion,
    with_enough_clusters,
)
from judgelab.analyses.settling import what_would_settle
from judgelab.analyses.shared_prompts import on_shared_prompts
from judgelab.analyses.standings import (
    NO_INTERVAL,
    clusters_by,
    entrants_of,
    rivals_of,
    system_outputs,
    systems_of,
)
from judgelab.analyses.strengths import gaps_in_strength
from judgelab.errors import NotApplicable

DIFFERENCE = ["difference", "difference_low", "difference_high"]
NOT_PAIRED = "they share few prompts, so each is scored on its own, which may differ in difficulty"
NOT_CONNECTED = "no chain of comparisons connects them"


def system_differences(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis and pair of systems: the score of `system_a` minus that of `system_b`.

    `difference` is the gold's where `corrected`. Otherwise it is the judges' opinion.
    It is taken on the prompts that both answered, if `paired`; a baseline is always `system_b`.
    Without gold it takes the `same_judges`: at least one that graded both. `detectable` means that
    `p_holm`, adjusted over the axis's pairs, is below 0.05. Where it is not, `n_more_prompts` (new
    clusters) and `n_more_labels` (the budget of a queue) would make it so with `chance_to_settle`.
    """
    frame = with_settings(frame, **settings)
    if len(systems_of(frame)) < 2:
        raise NotApplicable("needs two systems, and this data has one")
    return differences_of(frame).copy()


@shared
def differences_of(frame: pd.DataFrame) -> pd.DataFrame:
    pairs = rivals_of(frame)  # a row for each axis and two systems
    table = pairs[["system_a", "system_b", "axis"]]

    # The judges' opinion. Where they graded one system each, a gap may only be between the judges.
    by_judges = gaps_by(frame, "judges").copy()
    by_judges.loc[~pairs["same_judges"], [*DIFFERENCE, "p_value"]] = float("nan")

    # The gold's figure replaces it wherever a random sample of gold covers both systems.
    gaps = by_judges
    if pairs["corrected"].any():
        gaps = gaps_by(frame, "gold").where(pairs["corrected"], by_judges, axis="index")

    # From shares of the scale to the user's own units.
    opinion = by_judges[DIFFERENCE].mul(pairs["span"], axis="index").add_prefix("judges_")
    difference = gaps[DIFFERENCE].mul(pairs["span"], axis="index")
    table = table.join([gaps[["n_shared", "paired"]], opinion, difference, gaps["p_value"]])

    # Among many pairs, some would differ by chance alone.
    table["p_holm"] = table.groupby("axis")["p_value"].transform(judgestats.holm)
    table["detectable"] = table["p_holm"] < 0.05
    table["corrected"] = pairs["corrected"]
    table = table.join(what_would_settle(frame, table, lambda: variance_ratio(frame)))

    undefined, are_votes = table["difference"].isna(), pairs["kind"] == "wins"
    notes = {
        "a system has no readable answer": undefined & table["paired"] & pairs["same_judges"],
        "no judge graded both": undefined & ~pairs["same_judges"],
        NOT_CONNECTED: ~table["paired"] & are_votes,
        NOT_PAIRED: ~table["paired"] & ~are_votes,
        NO_INTERVAL: table["difference_low"].isna() & ~undefined,
    } | whose_opinion(frame, pairs)
    return table.join(pairs[["same_judges", "kind", "span"]]).assign(note=all_that_hold(notes))


@shared
def gaps_by(frame: pd.DataFrame, basis: Basis) -> pd.DataFrame:
    """Per row of `rivals_of`: the difference, from −1 to 1, by the judges or by the gold."""
    if "verdict" in frame:  # votes between pairs have a model of their own
        return gaps_in_strength(frame, basis)
    pairs = rivals_of(frame)
    return on_shared_prompts(
        system_outputs(frame), basis, means_by(frame, basis), pairs["a"], pairs["b"]
    )


@shared
def means_by(frame: pd.DataFrame, basis: Basis) -> judgestats.Scores:
    """Each system's `judgestats.corrected_mean` on each axis, over all of its outputs."""
    # An entrant is a system on one axis. Its `looks` at growing data share the interval's 5%.
    outputs, entrants = system_outputs(frame), entrants_of(frame)
    means = averaged(outputs, basis, outputs["entrant"], len(entrants), entrants["looks"])
    return with_enough_clusters(means, clusters_by(frame, basis)[entrants["axis_number"]])


def variance_ratio(frame: pd.DataFrame) -> "pd.Series[float]":
    """How many times larger each difference's variance would be, without the judges' help."""
    return (gaps_by(frame, "gold without judges")["error"] / gaps_by(frame, "gold")["error"]) ** 2
