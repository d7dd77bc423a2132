"""The leaderboard: by all the judges and the gold, and by each judge alone."""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.quantities import (
    Basis,
    all_that_hold,
    judged_values,
    measures_of,
    on_axis,
    on_scale,
    panel_name,
    whose_opinion,
)
from judgelab.analyses.shared_prompts import NEARLY_ALL
from judgelab.analyses.standings import (
    NO_INTERVAL,
    count_on_axes,
    entrants_of,
    has_rivals,
    rivals_of,
    system_outputs,
    systems_of,
)
from judgelab.analyses.strengths import chances_by, first_is_longer, fit_calls, strengths_by
from judgelab.analyses.system_differences import differences_of, means_by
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
    frame = core.with_settings(frame, **settings)
    return scores_of(frame).reset_index(drop=True)


@core.shared
def scores_of(frame: pd.DataFrame) -> pd.DataFrame:
    """`system_scores`, with the entrants' numbers as its index."""
    entrants = entrants_of(frame)
    corrected = entrants["corrected"]
    score = opinion = _scores_by(frame, "judges")
    if corrected.any():
        score = _scores_by(frame, "gold").where(corrected, opinion, axis="index")
    table = entrants[["system", "axis", "n", "n_labelled"]].join(
        [opinion.add_prefix("judges_"), score, corrected]
    )
    table[["rank", "rank_low", "rank_high"]] = _ranks(frame, table)
    table["measure"], table["kind"] = entrants["measure"], entrants["kind"]
    table["source"] = entrants["source"].where(corrected, panel_name(frame))
    table["n_clusters"] = entrants["n_clusters"]

    by_axis = table.groupby("axis")
    notes = {
        "no readable answer": table["score"].isna(),
        NO_INTERVAL: table["score_low"].isna() & table["score"].notna(),
        **whose_opinion(frame, entrants),
        "so it is not ranked among the corrected": ~corrected
        & by_axis["corrected"].transform("any"),
    }
    if "verdict" in frame:
        fits = [pd.DataFrame(_of_pairs(frame, axis)) for axis in measures_of(frame).index]
        table = table.assign(**pd.concat(fits, ignore_index=True))
        notes |= {UNBOUNDED: table["unbounded"], ONE_SLOT: table["one_slot"]}
    else:
        n_prompts = count_on_axes(frame, "prompt")[entrants["axis_number"]]
        table["n_absent"] = n_prompts - entrants["n_outputs"]
        notes[FEWER_PROMPTS] = table["n"].between(
            0, NEARLY_ALL * by_axis["n"].transform("max"), "neither"
        )
    table["note"] = all_that_hold(notes)
    order = entrants[["axis_number"]].join(table.filter(["group", "rank"]))
    return table.loc[order.sort_values(list(order.columns)).index]


def _scores_by(frame: pd.DataFrame, basis: Basis) -> pd.DataFrame:
    if "verdict" not in frame:
        entrants = entrants_of(frame)
        return on_scale(means_by(frame, basis), "score", entrants["span"], entrants["low"])
    axes = measures_of(frame).index
    fits = [
        chances_by(frame, x, "judges" if basis == "judges" else _basis(frame, x), False)
        for x in axes
    ]
    return pd.concat([on_scale(fit, "score", 1) for fit in fits], ignore_index=True)


def _basis(frame: pd.DataFrame, axis: int) -> Basis:
    entrants = entrants_of(frame)
    return "gold" if entrants["corrected"][entrants["axis_number"] == axis].any() else "judges"


def _ranks(frame: pd.DataFrame, table: pd.DataFrame) -> Array:
    """A corrected score is never ranked among those that are not, nor one by a judge of its own."""
    is_like_the_best = table["corrected"] == table.groupby("axis")["corrected"].transform("any")
    ranked = (table["score"].notna() & is_like_the_best).to_numpy()
    if not has_rivals(frame):
        return np.where(ranked, np.ones((3, 1), int), np.nan).T
    gaps, pairs, study = differences_of(frame), rivals_of(frame), core.task_of(frame).study
    a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
    compared = np.tile(pairs["same_judges"] | pairs["corrected"], 2)
    ranked = ranked & (core.sum_by(np.append(a, b), compared) > 0)
    sign = np.array([-1 if study.lower_is_better_on(x) else 1 for x in core.task_of(frame).axes])
    lead = (gaps["difference"] / gaps["span"] * sign[pairs["axis_number"]]).where(
        ranked[a] & ranked[b]
    )
    ranks = judgestats.ranks(a, b, lead.to_numpy(), gaps["detectable"].to_numpy(), len(table))
    return (ranks if ranked.all() else np.where(ranked, ranks, np.nan)).T


def _of_pairs(frame: pd.DataFrame, axis: int) -> dict[str, Any]:
    basis = _basis(frame, axis)
    fit = strengths_by(frame, axis, basis, False)
    slot_effect = strengths_by(frame, axis, "judges", False).slot_effect
    names, slots_were_kept = systems_of(frame), not core.task_of(frame).study.shuffled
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
    level = chances_by(frame, axis, basis, True)
    return columns | (level if varies else judgestats.Estimate()).columns("at_equal_length")


def judge_rankings(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis, judge and system: the `score` and `rank` that this judge alone would give."""
    frame = core.with_settings(frame, **settings)
    names, task = systems_of(frame), core.need_panel(frame, "labels", "scores", "verdicts")
    asked_of_several = task.axes[core.judges_per_axis(frame) > 1]
    if core.task_of(frame).shape == "verdicts":
        table = _strengths_by_judge(frame)
    else:
        table, group = core.grouped(core.answers_of(frame), "axis", "judge", "system")
        table["score"] = core.mean_by(group, judged_values(frame))
    table = table[table["system"].isin(names) & table["axis"].isin(asked_of_several)].dropna()
    measures, study = measures_of(frame).set_index("axis"), core.task_of(frame).study
    sign = table["axis"].map({x: 1 if study.lower_is_better_on(x) else -1 for x in measures.index})
    worse = (sign * table["score"]).round(12)
    table["rank"] = worse.groupby([table["axis"], table["judge"]]).rank("min").astype(int)
    table["score"] *= table["axis"].map(measures["span"])
    table["score"] += table["axis"].map(measures["low"])
    table["kind"] = table["axis"].map(measures["kind"])
    order = table.assign(axis=measures.index.get_indexer(pd.Index(table["axis"])))
    order = order.sort_values(["axis", "judge", "rank", "system"])
    return table.loc[order.index].reset_index(drop=True)


def _strengths_by_judge(frame: pd.DataFrame) -> pd.DataFrame:
    parts = []
    for axis, calls in core.calls_of(frame).groupby("axis", observed=True):
        busiest = np.argsort(-np.bincount(core.codes(calls["judge"])), kind="stable")[:MOST_FITS]
        for judge, own in calls[np.isin(core.codes(calls["judge"]), busiest)].groupby("judge"):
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
