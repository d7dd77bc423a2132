"""Who the systems are, what each is compared with, and their scores on one basis."""

from dataclasses import replace

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.answers import answers_of
from judgelab.analyses.core.calls import calls_of, units_of
from judgelab.analyses.core.groups import codes, first_rows, mean_by, numbered, sum_by
from judgelab.analyses.core.rows import find, is_reference
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import task_of
from judgelab.analyses.quantities import (
    Basis,
    averaged,
    first_wins,
    measures_of,
    on_axis,
    predicted_outputs,
    with_enough_clusters,
)
from judgelab.errors import NotApplicable
from judgelab.frame import UNNAMED_SYSTEMS
from judgestats import Array, Scores, Strengths, Votes

MOST_SYSTEMS = 1000


@shared
def systems_of(frame: pd.DataFrame) -> pd.Index:
    """The systems' names, whose places are their numbers."""
    names, units = task_of(frame).systems, units_of(frame)
    if "system" in units and names.empty:
        names = pd.Index(sorted(units["system"].dropna().unique(), key=str.casefold))
    if names.empty:
        raise NotApplicable("needs systems: a `system` for each output, or pair verdicts")
    if tuple(names) == UNNAMED_SYSTEMS:
        raise NotApplicable("needs the systems' names, in `slot_a` and `slot_b`")
    if len(names) > MOST_SYSTEMS:
        raise NotApplicable(f"compares up to {MOST_SYSTEMS:,} systems, and this has {len(names):,}")
    return names


def has_rivals(frame: pd.DataFrame) -> bool:
    """Whether there are two systems to compare."""
    try:
        return len(systems_of(frame)) > 1
    except NotApplicable:
        return False


@shared
def system_outputs(frame: pd.DataFrame) -> pd.DataFrame:
    """`predicted_outputs` with numbers for the `prompt`, and for the `system`, `first` or `second`.

    Outputs with no system are left out.
    """
    names, outputs = systems_of(frame), predicted_outputs(frame)
    outputs = outputs.assign(prompt=numbered(outputs[prompt_column(frame)]))
    if "first" in outputs:
        return outputs.assign(**{x: codes(outputs[x]).astype(int) for x in ("first", "second")})
    number = np.append(names.get_indexer(outputs["system"].cat.categories), -1)
    outputs["system"] = number[codes(outputs["system"])]
    return outputs[outputs["system"] >= 0] if outputs["system"].min() < 0 else outputs


@shared
def prompt_column(frame: pd.DataFrame) -> str:
    """A prompt is an item, or a cluster if none of those holds two outputs of one system."""
    units = units_of(frame)
    if "system" not in units or "cluster" not in frame:
        return "item"
    n_cells = numbered(units["axis"], units["cluster"], units["system"]).max() + 1
    return "cluster" if n_cells == len(units) else "item"


def count_by_system(outputs: pd.DataFrame, column: str, n_systems: int) -> Array:
    """Per system, its outputs or comparisons that have a value in this column."""
    sides = ["first", "second"] if "first" in outputs else ["system"]
    return np.sum([sum_by(outputs[x], outputs[column].notna(), n_systems) for x in sides], axis=0)


@shared
def have_a_judge_in_common(frame: pd.DataFrame, axis: int) -> Array:
    """Systems by systems. Where they have none, a gap may only be that between their judges."""
    answers, names = on_axis(answers_of(frame), axis), systems_of(frame)
    if "system" not in answers or "first" in answers or panel_name(frame) == "raters":
        return np.ones((len(names), len(names)), bool)
    graded = np.zeros(
        (len(answers["system"].cat.categories) + 1, codes(answers["judge"]).max() + 1)
    )
    graded[codes(answers["system"]), codes(answers["judge"])] = 1
    graded = graded[answers["system"].cat.categories.get_indexer(names)]
    is_unseen = ~graded.any(axis=1)
    return np.asarray((graded @ graded.T > 0) | is_unseen | is_unseen[:, None])


@shared
def corrected_systems(frame: pd.DataFrame, axis: int) -> Array:
    """Which systems a random sample of gold corrects: those with two labels of their own."""
    outputs, n = on_axis(system_outputs(frame), axis), len(systems_of(frame))
    enough = (count_by_system(outputs, "gold", n) >= 2) & measures_of(frame)["is_random"][axis]
    if "first" in outputs:  # each strength depends on all the others
        enough &= enough[count_by_system(outputs, "thing", n) > 0].all()
    return enough & (enough.sum() >= min(2, n))


@shared
def scores_by(
    frame: pd.DataFrame, axis: int, basis: Basis, at_equal_length: bool = False
) -> Scores:
    """Each system's score from 0 to 1: the mean of its outputs, or its chance of winning."""
    outputs = on_axis(system_outputs(frame), axis)
    if "first" in outputs:
        scores = strengths_by(frame, axis, basis, at_equal_length).scores
    else:
        scores = averaged(outputs, basis, outputs["system"], len(systems_of(frame)))
    if basis != "judges":
        scores = replace(scores, looks=measures_of(frame)["looks"][axis])
    answered = outputs["judges" if basis == "judges" else "gold"].notna()
    return with_enough_clusters(scores, outputs["cluster"][answered].nunique())


@shared
def strengths_by(frame: pd.DataFrame, axis: int, basis: Basis, at_equal_length: bool) -> Strengths:
    """Bradley–Terry on the judges' first run, or on the gold, which has no slots."""
    if basis == "judges":
        return fit_calls(frame, on_axis(calls_of(frame), axis), at_equal_length)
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
    shown = numbered(calls["unit"], calls["swapped"])
    won, n = mean_by(shown, won), sum_by(shown, ~np.isnan(won))
    pairs = calls[["first", "second", "cluster", "swapped", "row"]].take(first_rows(shown))
    swapped, sides = pairs["swapped"].to_numpy(), [codes(pairs[x]) for x in ("first", "second")]
    slot_a, slot_b = np.where(swapped, sides[::-1], sides).astype(int)
    longer = first_is_longer(frame, pairs) * (1 - 2 * swapped) if at_equal_length else None
    won, cluster = np.where(swapped, 1 - won, won), pairs["cluster"].to_numpy()
    votes = Votes(slot_a, slot_b, won, n, cluster, longer)
    return _fit(frame, votes, slot_effect=not task_of(frame).study.shuffled)


def first_is_longer(frame: pd.DataFrame, pairs: pd.DataFrame) -> Array:
    """By how much: (its length − the other's) / (both together)."""
    shown = frame[["slot_a", "slot_b", "length_a", "length_b"]].take(pairs["row"])
    a, b = (shown[name].to_numpy(float) for name in ("length_a", "length_b"))
    place = task_of(frame).systems.get_indexer
    slot_a, slot_b = (place(shown[x].cat.categories)[codes(shown[x])] for x in ("slot_a", "slot_b"))
    return np.asarray(judgestats.ratio(a - b, a + b, 0) * np.sign(slot_b - slot_a))


def _fit(frame: pd.DataFrame, votes: Votes, slot_effect: bool) -> Strengths:
    known = ~np.isnan(votes.won + (0 if votes.longer is None else votes.longer))
    votes = Votes._make(None if column is None else column[known] for column in votes)
    n, opponent = len(task_of(frame).systems), baselines_of(frame)
    return judgestats.bradley_terry(votes, n, slot_effect=slot_effect, opponent=opponent)


@shared
def baselines_of(frame: pd.DataFrame) -> Array:
    """Per system, its baseline's number or −1: the one that was named, or that pairs imply."""
    task = task_of(frame)
    names = task.systems if task.shape == "verdicts" else systems_of(frame)
    baseline = np.full(len(names), -1)
    if task.shape == "verdicts":
        met = units_of(frame)[["first", "second"]].drop_duplicates().apply(codes).to_numpy().T
        system, other = np.hstack([met, met[::-1]])
        to_hub = _are_hubs(frame, system, other)[other]
        baseline[system[to_hub]] = baseline[other[to_hub]] = other[to_hub]
    if task.study.baseline is not None:
        named = list(names).index(find(task.study.baseline, names, "--baseline"))
        baseline[(baseline < 0) | (baseline == baseline[named])] = named
    return baseline


def baseline_second(frame: pd.DataFrame, first: Array, second: Array) -> Array:
    """Two rows: these pairs of systems, turned where the first is the second's baseline."""
    return np.where(baselines_of(frame)[second] == first, [second, first], [first, second])


def _are_hubs(frame: pd.DataFrame, system: Array, other: Array) -> Array:
    """Whether a system's opponents meet only it. Of two systems that holds for both, so then it
    must be called `baseline`, or be listed first by a tool that shuffles the slots itself."""
    task = task_of(frame)
    n_opponents = np.bincount(system, minlength=len(task.systems))
    is_centre = sum_by(system, n_opponents[other] == 1, len(task.systems)) == n_opponents
    is_marked = task.systems.str.casefold() == "baseline"
    if not is_marked.any() and task.study.shuffled:
        is_marked = ~task.systems.isin(frame["slot_b"].unique())
    return np.asarray(is_centre & ((n_opponents > 1) | is_marked))


@shared
def panel_name(frame: pd.DataFrame) -> str:
    """Whose opinion an uncorrected score is. Where all the judges are people, they are raters."""
    are_people = "human" in frame and frame["human"].any() and not is_reference(frame).any()
    return "raters" if are_people else "judges"
