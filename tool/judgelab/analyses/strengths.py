"""Systems that are judged in pairs: a Bradley–Terry fit for each axis."""

from dataclasses import replace

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.quantities import (
    Basis,
    first_wins,
    gap_table,
    measures_of,
    on_axis,
    with_enough_clusters,
)
from judgelab.analyses.standings import (
    baselines_of,
    clusters_by,
    rivals_of,
    system_outputs,
    systems_of,
)
from judgestats import Array, Estimate, Scores, Strengths, Votes


@core.shared
def chances_by(frame: pd.DataFrame, axis: int, basis: Basis, at_equal_length: bool) -> Scores:
    """Each system's chance of beating its opponent."""
    scores = strengths_by(frame, axis, basis, at_equal_length).scores
    if basis != "judges":
        scores = replace(scores, looks=measures_of(frame)["looks"][axis])
    return with_enough_clusters(scores, clusters_by(frame, basis)[axis])


def leads(chances: Scores, a: Array, b: Array) -> Estimate:
    """Chance a minus chance b. Of two systems alone, that is one win rate said in another way."""
    gaps = chances.between(a, b)
    if len(chances.value) > 2 or not chances.error.all():
        return gaps
    own = chances[a]
    return replace(gaps, centre=2 * own.centre - 1, error=2 * own.error)


def gaps_in_strength(frame: pd.DataFrame, basis: Basis) -> pd.DataFrame:
    """Per row of `rivals_of`. Two systems are `paired` if a chain of votes joins them."""
    parts, n = [], len(systems_of(frame))
    for _, pairs in rivals_of(frame).groupby("axis_number"):
        axis = pairs["axis_number"].iloc[0]
        a, b = pairs["a"].to_numpy() % n, pairs["b"].to_numpy() % n
        own = basis if pairs["corrected"].any() else "judges"
        gaps = gap_table(leads(chances_by(frame, axis, own, False), a, b))
        group = strengths_by(frame, axis, own, False).group
        gaps[group[a] != group[b]] = np.nan
        parts.append(gaps.assign(paired=group[a] == group[b]))
    met = between_rivals(frame, np.ones(len(system_outputs(frame)), int))
    return pd.concat(parts, ignore_index=True).assign(n_shared=met)


def between_rivals(frame: pd.DataFrame, per_output: Array) -> Array:
    """Per row of `rivals_of`, the sum over the comparisons of those two systems."""
    outputs, pairs, n = system_outputs(frame), rivals_of(frame), len(systems_of(frame))
    cell = (core.codes(outputs["axis"]).astype(int) * n + outputs["first"]) * n + outputs["second"]
    sums = core.sum_by(cell, per_output, len(core.task_of(frame).axes) * n * n)
    return np.asarray(sums[pairs["a"] * n + pairs["b"] % n] + sums[pairs["b"] * n + pairs["a"] % n])


@core.shared
def strengths_by(frame: pd.DataFrame, axis: int, basis: Basis, at_equal_length: bool) -> Strengths:
    """Bradley–Terry on the judges' first run, or on the gold, which has no slots."""
    if basis == "judges":
        return fit_calls(frame, on_axis(core.calls_of(frame), axis), at_equal_length)
    pairs = on_axis(system_outputs(frame), axis)
    longer = first_is_longer(frame, pairs) if at_equal_length else None
    first, second, gold, weight, cluster, guess = (
        pairs[x].to_numpy() for x in ("first", "second", "gold", "weight", "cluster", "prediction")
    )
    votes = Votes(first, second, gold, weight / np.nanmin(weight), cluster, longer)
    if basis == "gold" and guess.any():
        votes = Votes(
            first, second, guess, np.ones(len(gold)), cluster, longer, gold - guess, weight
        )
    return _fit(frame, votes, slot_effect=False)


def fit_calls(frame: pd.DataFrame, calls: pd.DataFrame, at_equal_length: bool = False) -> Strengths:
    """Bradley–Terry on the first run of these calls. Those on one pair in one order go together."""
    won = np.where(calls["first_run"], first_wins(frame)[calls.index], np.nan)
    shown = core.numbered(calls["unit"], calls["swapped"])
    won, n = core.mean_by(shown, won), core.sum_by(shown, ~np.isnan(won))
    pairs = calls[["first", "second", "cluster", "swapped", "row", "unit"]].take(
        core.first_rows(shown)
    )
    swapped, sides = (
        pairs["swapped"].to_numpy(),
        [core.codes(pairs[x]) for x in ("first", "second")],
    )
    slot_a, slot_b = np.where(swapped, sides[::-1], sides).astype(int)
    longer = first_is_longer(frame, pairs) * (1 - 2 * swapped) if at_equal_length else None
    won, cluster = np.where(swapped, 1 - won, won), pairs["cluster"].to_numpy()
    votes = Votes(slot_a, slot_b, won, n, cluster, longer, item=core.numbered(pairs["unit"]))
    return _fit(frame, votes, slot_effect=not core.task_of(frame).study.shuffled)


def first_is_longer(frame: pd.DataFrame, pairs: pd.DataFrame) -> Array:
    """By how much: (its length − the other's) / (both together)."""
    shown = frame[["slot_a", "slot_b", "length_a", "length_b"]].take(pairs["row"].to_numpy())
    a, b = (shown[name].to_numpy(float) for name in ("length_a", "length_b"))
    place = core.task_of(frame).systems.get_indexer
    slot_a, slot_b = (
        place(shown[x].cat.categories)[core.codes(shown[x])] for x in ("slot_a", "slot_b")
    )
    return np.asarray(judgestats.ratio(a - b, a + b, 0) * np.sign(slot_b - slot_a))


def _fit(frame: pd.DataFrame, votes: Votes, slot_effect: bool) -> Strengths:
    known = ~np.isnan(votes.won + (0 if votes.longer is None else votes.longer))
    votes = Votes._make(None if column is None else column[known] for column in votes)
    n, opponent = len(core.task_of(frame).systems), baselines_of(frame)
    return judgestats.bradley_terry(votes, n, slot_effect=slot_effect, opponent=opponent)
