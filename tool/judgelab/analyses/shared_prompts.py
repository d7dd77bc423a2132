"""Differences on the prompts that both systems answered, so skipping hard ones wins nothing."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from judgelab.analyses.quantities import Basis, gap_table, values_by
from judgestats import FEWEST_CLUSTERS, Array, Estimate, Scores, ratio
from judgestats.corrected import ratios_of
from judgestats.scores import floored_error

# Two systems are compared on the prompts they share, if those are this many or half of either's.
ENOUGH_SHARED = 30
# Above this share of both systems' prompts, the few others are not worth setting aside.
NEARLY_ALL = 0.99


def on_shared_prompts(
    outputs: pd.DataFrame, basis: Basis, means: Scores, a: Any, b: Any
) -> pd.DataFrame:
    """The mean of each `entrant` a minus that of b. `means` has them on all of their prompts,
    which serves where they share nearly all, or too few to be `paired`."""
    a, b, (truth, prediction, weight) = np.asarray(a), np.asarray(b), values_by(outputs, basis)
    counts = ~np.isnan(truth if prediction is None else prediction)

    # A table of prompts by entrants, multiplied by itself, counts the prompts of each two.
    shape = outputs["prompt"].to_numpy().max(initial=0) + 1, len(means.value)
    entries = counts.astype(np.float32), (outputs["prompt"], outputs["entrant"])
    answered = scipy.sparse.coo_array(entries, shape)
    answered = answered.toarray() if shape[0] * shape[1] < 10 * len(outputs) else answered.tocsr()
    shared = answered.T @ answered
    n_shared, (fewer, more) = shared[a, b], np.sort([shared[a, a], shared[b, b]], axis=0)
    paired = n_shared >= np.clip(fewer / 2, 2, ENOUGH_SHARED)

    gaps = gap_table(means.between(a, b))
    if len(partly := np.flatnonzero(paired & (n_shared < NEARLY_ALL * more))):
        ratios = ratios_of(truth, prediction, weight)
        found = gap_table(_on_part(outputs, ratios, means, a[partly], b[partly]))
        # With no gold on the shared prompts, all the prompts have to serve.
        paired[partly] = found["difference"].notna()
        gaps.iloc[partly[paired[partly]]] = found[paired[partly]]
    return gaps.assign(n_shared=n_shared.astype(int), paired=paired)


def _on_part(
    outputs: pd.DataFrame, ratios: list[tuple[Array, Array]], whole: Scores, a: Array, b: Array
) -> Estimate:
    """Every pair has rows of its own, too many to list for the jackknife. So its result for a mean
    is written out, for all of an entrant's rivals at once: a row moves the mean by
    weight × (value − mean) / Σ weight."""
    entrant, prompt, cluster = (outputs[x].to_numpy() for x in ("entrant", "prompt", "cluster"))
    n_entrants = len(whole.value)
    one_wrong = np.sqrt(whole.unseen.diagonal()) * np.bincount(entrant, ratios[0][0], n_entrants)
    # Rows are numbered from 1 here. Row 0 weighs nothing, and stands for an absent output.
    rows, shape = np.flatnonzero(ratios[-1][0]), (prompt.max() + 1, n_entrants)
    row_of = scipy.sparse.csr_array((rows + 1, (prompt[rows], entrant[rows])), shape)
    ratios = [(np.append(0, counts), np.append(0, total)) for counts, total in ratios]
    rows = rows[np.lexsort((cluster[rows], entrant[rows]))]
    rows_of = np.split(rows, entrant[rows].searchsorted(np.arange(1, n_entrants)))

    value, seen, unseen, df = np.zeros((4, len(a)))
    for second in np.unique(b):
        these, own = np.flatnonzero(b == second), rows_of[second]
        rivals = row_of[prompt[own]][:, a[these]].toarray()
        starts = np.flatnonzero(np.diff(cluster[own], prepend=-1))
        of_a = _column_means(rivals, ratios, starts)
        of_b = _column_means((own[:, None] + 1) * (rivals > 0), ratios, starts)
        value[these], df[these] = of_a.value - of_b.value, np.minimum(of_a.df, of_b.df)
        seen[these] = np.square(of_a.influence - of_b.influence).sum(axis=0)
        unseen[these] = ratio(one_wrong[a[these]], of_a.labelled) ** 2
        unseen[these] += ratio(one_wrong[second], of_b.labelled) ** 2
    error = floored_error(seen * (1 + 1 / df), unseen)
    return Estimate(value, value, error, df, (-1, 1), looks=whole[a].looks)


class _Means(NamedTuple):
    value: Array
    influence: Any  # a row per cluster
    labelled: Array  # the total weight of the labelled rows
    df: Array


def _column_means(rows: Array, ratios: list[tuple[Array, Array]], starts: Array) -> _Means:
    """The corrected mean of each column in a table of row numbers. Clusters begin at `starts`."""
    mean, influence = 0.0, 0.0
    for terms in reversed(ratios):
        weight, total = (term.take(rows) for term in terms)
        if len(starts) < len(rows):
            weight, total = np.add.reduceat(weight, starts), np.add.reduceat(total, starts)
        whole = weight.sum(axis=0)
        part = ratio(total.sum(axis=0), whole)
        mean, influence = mean + part, influence + (total - part * weight) * ratio(1, whole)
    df = np.maximum(ratio(whole**2, np.einsum("ij,ij->j", weight, weight)) - 1, 1)
    df[np.count_nonzero(weight, axis=0) < FEWEST_CLUSTERS] = np.nan
    return _Means(np.clip(mean, 0, 1), influence, whole, df)
