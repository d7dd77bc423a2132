"""The leaderboard: by all the judges and the gold, and by each judge alone."""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.answers import answers_of, judges_per_axis, need_panel
from judgelab.analyses.core.calls import calls_of
from judgelab.analyses.core.groups import codes, grouped, mean_by
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import task_of
from judgelab.analyses.quantities import (
    Basis,
    all_that_hold,
    judged_values,
    measures_of,
    on_axis,
    on_scale,
)
from judgelab.analyses.standings import (
    corrected_systems,
    count_by_system,
    first_is_longer,
    fit_calls,
    have_a_judge_in_common,
    panel_name,
    scores_by,
    strengths_by,
    system_outputs,
    systems_of,
)
from judgelab.analyses.system_differences import (
    NEARLY_ALL,
    NO_INTERVAL,
    differences_on,
    every_pair,
    whose_opinion,
)
from judgestats import Array

# With pair verdicts each judge's ranking is a fit of its own, so only the busiest get one.
MOST_FITS = 12
FEWER_PROMPTS = "it has fewer prompts than another, so go by the differences and ranks"
ONE_SLOT = "each system kept to one slot, so a taste for that slot would look the same"
UNBOUNDED = "it never lost to the other systems, or never won, so it was given one tie with them"


def system_scores(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """The leaderboard. Per axis and system, best first: its `score` and `rank`, with intervals.

    `measure` says what the score is: the share of a label, a mean on your scale, or for pairs the
    chance of beating its `opponent` by a Bradley–Terry fit, whose log-odds are in `strength`. Where
    `corrected` is true, a random sample of `n_labelled` gold labels corrects it. Otherwise it is
    only the judges' opinion, as `judges_score` always is. `n_absent` counts the prompts for which
    it has no output. For pairs with lengths, `at_equal_length` is the score if both answers were
    equally long.
    """
    frame = with_settings(frame, **settings)
    systems_of(frame)
    tables = [scores_on(frame, axis) for axis in measures_of(frame).index]
    return pd.concat(tables, ignore_index=True)


@shared
def scores_on(frame: pd.DataFrame, axis: int) -> pd.DataFrame:
    """One axis's part of `system_scores`. Its index is the systems' numbers."""
    measure, names = measures_of(frame).iloc[axis], systems_of(frame)
    outputs, corrected = on_axis(system_outputs(frame), axis), corrected_systems(frame, axis)
    basis: Basis = "gold" if corrected.any() else "judges"
    opinion, score = (
        on_scale(scores_by(frame, axis, x), "score", measure["span"], measure["low"])
        for x in ("judges", basis)
    )
    score.loc[~corrected] = opinion
    table = pd.DataFrame({"system": names, "axis": measure["axis"]})
    table["n"] = count_by_system(outputs, "judges", len(names))
    table["n_labelled"] = count_by_system(outputs, "gold", len(names))
    table = table.join([opinion.add_prefix("judges_"), score]).assign(corrected=corrected)
    table[["rank", "rank_low", "rank_high"]] = _ranks(frame, axis, table)
    table["measure"], table["kind"] = measure["measure"], measure["kind"]
    table["source"] = np.where(corrected, str(measure["source"]), panel_name(frame))
    table["n_clusters"] = outputs["cluster"].nunique()
    reasons = {
        "no readable answer": table["score"].isna(),
        NO_INTERVAL: table["score_low"].isna() & table["score"].notna(),
        whose_opinion(frame, measure["sampling"]): ~corrected,
        "so it is not ranked among the corrected": ~corrected & corrected.any(),
    }
    if measure["kind"] == "wins":
        table = table.assign(**_of_pairs(frame, axis, basis))
        reasons |= {UNBOUNDED: table["unbounded"], ONE_SLOT: table["one_slot"]}
    else:
        n_outputs = count_by_system(outputs, "thing", len(names))
        table["n_absent"] = outputs["prompt"].nunique() - n_outputs
        reasons[FEWER_PROMPTS] = table["n"].between(0, NEARLY_ALL * table["n"].max(), "neither")
    table["note"] = all_that_hold(reasons)
    return table.sort_values(list(table.filter(["group", "rank"])), kind="stable")


def _ranks(frame: pd.DataFrame, axis: int, table: pd.DataFrame) -> Array:
    """A corrected score is never ranked among those that are not."""
    gaps, (a, b) = differences_on(frame, axis), every_pair(frame)
    ranked = (table["score"].notna() & (table["corrected"] == table["corrected"].any())).to_numpy()
    # Nor is a system that shares its judge with no other.
    shares_judge = have_a_judge_in_common(frame, axis).sum(axis=1) > (len(table) > 1)
    ranked = ranked & (shares_judge | table["corrected"].to_numpy())
    lead = np.where(ranked[a] & ranked[b], gaps["difference"] / gaps["span"], np.nan)
    lead *= -1 if task_of(frame).study.lower_is_better_on(table["axis"][0]) else 1
    ranks = judgestats.ranks(a, b, lead, gaps["detectable"].to_numpy(), len(table))
    return (ranks if ranked.all() else np.where(ranked, ranks, np.nan)).T


def _of_pairs(frame: pd.DataFrame, axis: int, basis: Basis) -> dict[str, Any]:
    fit = strengths_by(frame, axis, basis, False)
    slot_effect = strengths_by(frame, axis, "judges", False).slot_effect
    names, slots_were_kept = systems_of(frame), not task_of(frame).study.shuffled
    against = np.append(names, "the others")[fit.opponent]
    if len(names) == 2:
        against = np.where(fit.opponent < 0, names[::-1], against)
    columns = {
        "measure": [f"win rate against {name}" for name in against],
        "opponent": np.append(names, "")[fit.opponent],
        "strength": fit.strength,
        "slot_effect": slot_effect,
        "group": pd.factorize(fit.group)[0] + 1,
        "unbounded": fit.unbounded,
        "one_slot": basis == "judges" and slots_were_kept and bool(np.isnan(slot_effect)),
    }
    if "length_a" not in frame or "length_b" not in frame:
        return columns
    # If the same system is always longer by the same share, length cannot be told from strength.
    pairs = on_axis(system_outputs(frame), axis)
    longer = pairs[["first", "second"]].assign(by=first_is_longer(frame, pairs))
    varies = longer.groupby(["first", "second"])["by"].std().max() > 1e-6 or not longer["by"].any()
    level = scores_by(frame, axis, basis, True)
    return columns | (level if varies else judgestats.Estimate()).columns("at_equal_length")


def judge_rankings(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis, judge and system: the `score` and `rank` that this judge alone would give."""
    frame = with_settings(frame, **settings)
    names, task = systems_of(frame), need_panel(frame, "labels", "scores", "verdicts")
    asked_of_several = task.axes[judges_per_axis(frame) > 1]
    if task_of(frame).shape == "verdicts":
        table = _strengths_by_judge(frame)
    else:
        table, group = grouped(answers_of(frame), "axis", "judge", "system")
        table["score"] = mean_by(group, judged_values(frame))
    table = table[table["system"].isin(names) & table["axis"].isin(asked_of_several)].dropna()
    measures, study = measures_of(frame).set_index("axis"), task_of(frame).study
    sign = table["axis"].map({x: 1 if study.lower_is_better_on(x) else -1 for x in measures.index})
    worse = (sign * table["score"]).round(12)
    table["rank"] = worse.groupby([table["axis"], table["judge"]]).rank("min").astype(int)
    table["score"] *= table["axis"].map(measures["span"])
    table["score"] += table["axis"].map(measures["low"])
    table["kind"] = table["axis"].map(measures["kind"])
    order = table.assign(axis=measures.index.get_indexer(table["axis"]))
    order = order.sort_values(["axis", "judge", "rank", "system"])
    return table.loc[order.index].reset_index(drop=True)


def _strengths_by_judge(frame: pd.DataFrame) -> pd.DataFrame:
    parts = []
    for axis, calls in calls_of(frame).groupby("axis", observed=True):
        busiest = np.argsort(-np.bincount(codes(calls["judge"])), kind="stable")[:MOST_FITS]
        for judge, own in calls[np.isin(codes(calls["judge"]), busiest)].groupby("judge"):
            fit = fit_calls(frame, own)
            scores = {
                "axis": axis,
                "judge": judge,
                "system": systems_of(frame),
                "score": fit.scores.value,
            }
            # A judge whose votes fall into unconnected groups has a ranking only of its largest.
            parts.append(pd.DataFrame(scores)[fit.group == np.bincount(fit.group).argmax()])
    return pd.concat(parts, ignore_index=True)
