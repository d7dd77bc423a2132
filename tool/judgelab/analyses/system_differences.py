"""Which system is better? Differences that hold even where the judges favour one of them."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.quantities import (
    Basis,
    all_that_hold,
    measures_of,
    on_axis,
    values_by,
    why_not_corrected,
)
from judgelab.analyses.standings import (
    baseline_second,
    corrected_systems,
    have_a_judge_in_common,
    panel_name,
    scores_by,
    strengths_by,
    system_outputs,
    systems_of,
)
from judgelab.errors import NotApplicable
from judgestats import FEWEST_CLUSTERS, Array, Estimate, Scores

# Two systems are compared on the prompts they share, if those are this many or half of either's.
ENOUGH_SHARED = 30
# Above this share of both systems' prompts, the few others are not worth setting aside.
NEARLY_ALL = 0.99
DIFFERENCE = ["difference", "difference_low", "difference_high"]
NOT_PAIRED = "they share few prompts, so each is scored on its own, which may differ in difficulty"
NOT_CONNECTED = "no chain of comparisons connects them"
NO_INTERVAL = (
    f"the prompts that count lie in fewer than {FEWEST_CLUSTERS} clusters, too few for an interval"
)


def system_differences(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis and pair of systems: the score of `system_a` minus that of `system_b`.

    It is taken on the prompts that both answered, if `paired`; a baseline is always `system_b`.
    `detectable` means that `p_holm`, adjusted over the axis's pairs, is below 0.05. Where it is
    not, `n_more_prompts` (new clusters) and `n_more_labels` (the budget of a queue) would make it
    so with `chance_to_settle`.
    """
    frame = with_settings(frame, **settings)
    if len(systems_of(frame)) < 2:
        raise NotApplicable("needs two systems, and this data has one")
    tables = [differences_on(frame, axis) for axis in measures_of(frame).index]
    return pd.concat(tables, ignore_index=True)


@shared
def differences_on(frame: pd.DataFrame, axis: int) -> pd.DataFrame:
    """One axis's part of `system_differences`, with a row for each of `every_pair`."""
    measure, names, (a, b) = measures_of(frame).iloc[axis], systems_of(frame), every_pair(frame)

    # The judges' opinion, and the gold's wherever a random sample of it covers both systems.
    same_judges = have_a_judge_in_common(frame, axis)[a, b]
    by_judges = gaps = gaps_by(frame, axis, "judges").copy()
    by_judges.loc[~same_judges, [*DIFFERENCE, "p_value"]] = np.nan
    corrected = corrected_systems(frame, axis)[a] & corrected_systems(frame, axis)[b]
    if corrected.any():
        gaps = gaps_by(frame, axis, "gold").where(pd.Series(corrected), by_judges, axis="index")

    table = pd.DataFrame({"system_a": names[a], "system_b": names[b], "axis": measure["axis"]})
    table[["n_shared", "paired"]] = gaps[["n_shared", "paired"]]
    table[[f"judges_{name}" for name in DIFFERENCE]] = by_judges[DIFFERENCE] * measure["span"]
    table[DIFFERENCE] = gaps[DIFFERENCE] * measure["span"]

    # Among many pairs, some would differ by chance alone.
    table["p_value"] = gaps["p_value"]
    table["p_holm"] = judgestats.holm(table["p_value"])
    table["detectable"] = table["p_holm"] < 0.05
    table["corrected"] = corrected
    table[["n_more_prompts", "n_more_labels", "chance_to_settle"]] = _to_settle(frame, axis, table)

    table["same_judges"], table["kind"], table["span"] = (
        same_judges,
        measure["kind"],
        measure["span"],
    )
    table["note"] = all_that_hold(
        {
            "a system has no readable answer": table["difference"].isna()
            & table["paired"]
            & same_judges,
            "no judge graded both": table["difference"].isna() & ~same_judges,
            NOT_CONNECTED if measure["kind"] == "wins" else NOT_PAIRED: ~table["paired"],
            NO_INTERVAL: table["difference_low"].isna() & table["difference"].notna(),
            whose_opinion(frame, measure["sampling"]): ~corrected,
        }
    )
    return table


@shared
def every_pair(frame: pd.DataFrame) -> Array:
    """Two rows: the numbers of system a and system b."""
    return baseline_second(frame, *np.triu_indices(len(systems_of(frame)), 1))


@shared
def gaps_by(frame: pd.DataFrame, axis: int, basis: Basis) -> pd.DataFrame:
    """Per pair of systems, their difference from −1 to 1 on one basis."""
    outputs, scores = on_axis(system_outputs(frame), axis), scores_by(frame, axis, basis)
    a, b = every_pair(frame)
    if "first" not in outputs:
        return paired_gaps(outputs, basis, scores, a, b)
    # Votes between pairs. One system can be set against another if a chain of votes joins them.
    group, met = strengths_by(frame, axis, basis, False).group, np.zeros((len(scores.df),) * 2, int)
    np.add.at(met, (outputs["first"], outputs["second"]), 1)
    gaps = _as_table(scores.between(a, b))
    gaps[group[a] != group[b]] = np.nan
    return gaps.assign(n_shared=met[a, b] + met[b, a], paired=group[a] == group[b])


def paired_gaps(
    outputs: pd.DataFrame, basis: Basis, scores: Scores, a: Array, b: Array
) -> pd.DataFrame:
    """Score a minus score b, on the prompts that both systems answered. Taken over all of each
    one's prompts, a difference would favour a system that skipped the hard ones."""
    truth, prediction, weight = values_by(outputs, basis)
    system, prompt, cluster = (outputs[x].to_numpy() for x in ("system", "prompt", "cluster"))

    # A table of prompts by systems, multiplied by itself, counts the prompts of each two systems.
    counts = ~np.isnan(truth if prediction is None else prediction)
    shape = prompt.max(initial=0) + 1, len(scores.value)
    answered = scipy.sparse.csr_array((counts.astype(np.float32), (prompt, system)), shape)
    if shape[0] * shape[1] <= 4 * len(outputs):  # a dense product is then far quicker
        answered = answered.toarray()
    shared = answered.T @ answered
    n_shared, (fewer, more) = shared[a, b], np.sort([shared[a, a], shared[b, b]], axis=0)
    paired = n_shared >= np.clip(fewer / 2, 2, ENOUGH_SHARED)

    gaps = _as_table(scores.between(a, b))
    partly = np.flatnonzero(paired & (n_shared < NEARLY_ALL * more))
    if len(partly):
        rows, pairs = (system, prompt, cluster), (a[partly], b[partly])
        found = judgestats.on_shared_prompts(truth, prediction, weight, rows, pairs, scores)
        # With no gold on the shared prompts, all the prompts have to serve.
        paired[partly] = ~np.isnan(found.value)
        gaps.iloc[partly[paired[partly]]] = _as_table(found)[paired[partly]]
    return gaps.assign(n_shared=n_shared.astype(int), paired=paired)


def whose_opinion(frame: pd.DataFrame, sampling: str) -> str:
    """The note on a row that is not corrected."""
    if panel_name(frame) == "raters":
        return "the raters' opinion"
    return f"the judges' opinion: {why_not_corrected(sampling)}"


def _as_table(gaps: Estimate) -> pd.DataFrame:
    return pd.DataFrame(
        gaps.columns("difference") | {"p_value": gaps.p_value(), "error": gaps.error}
    )


def _to_settle(frame: pd.DataFrame, axis: int, table: pd.DataFrame) -> Array:
    """Per pair: how many more prompts and labels would settle it, and the chance that they do."""
    outputs, measure = on_axis(system_outputs(frame), axis), measures_of(frame).iloc[axis]
    n_labelled = outputs["prompt"][outputs["gold"].notna()].nunique()
    labelled = np.where(table["corrected"], n_labelled / max(outputs["prompt"].nunique(), 1), 1)
    lasting, looks, next_looks = np.ones(len(table)), 1, 1
    if (labelled < 1).any():
        # The part of each variance that would be left with every prompt labelled.
        alone, helped = (gaps_by(frame, axis, basis)["error"] for basis in ("gold alone", "gold"))
        lasting = np.where(labelled < 1, np.fmin((alone / helped) ** 2 * labelled, 1), 1)
        looks, next_looks = measure["looks"], judgestats.looks_paid(max(measure["round"], 1) + 1)
    p_value, p_holm = table["p_value"].to_numpy() / looks, table["p_holm"].to_numpy()
    prompts, labels, chance = judgestats.to_settle(p_value, p_holm, labelled, lasting, next_looks)
    more_prompts = np.ceil(outputs["cluster"].nunique() * (prompts - 1))
    more_labels = np.round(n_labelled * (labels - 1)) * table["corrected"]
    return np.column_stack([more_prompts, more_labels, chance])
