"""Which options does each judge use, and did the unused ones have a chance?"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgelab.frame import VERDICTS, names_under
from judgestats import Array, Sample, ratio

# Rarer options borrow the largest design effect of these, so that 300 labels cost no more than 6.
MOST_USED = 6


def option_usage(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and option: the `count` and `share` of readable answers, over all runs and orders.

    Where the count is 0, `chance_unused` is how likely that would be if each cluster's judges
    had swapped names at random. With logprobs: in how many calls the option was returned
    (`n_scored`), its `peak_probability`, and how often it came second. `note` tells an option that
    was scored and lost from one that was never returned.
    """
    frame = core.with_settings(frame, **settings)
    task = core.task_of(frame)
    task.need("labels", "verdicts")
    is_pairs = task.shape == "verdicts"
    options = pd.Index(VERDICTS) if is_pairs else task.labels
    if options.empty:
        raise NotApplicable("needs at least one readable label")
    calls, (judges, sample) = core.calls_of(frame), core.by_judge(frame)
    axis, chosen = task.axes.get_indexer(judges["axis"]), calls["verdict" if is_pairs else "answer"]
    rating, option = calls["rating"][chosen.notna()].to_numpy(), chosen.dropna().to_numpy(int)

    # Each of these is judges × options.
    shape = len(judges), len(options)
    counts = np.bincount(sample.group[rating] * shape[1] + option, minlength=np.prod(shape))
    counts = counts.reshape(shape)
    on_axis = pd.DataFrame(counts).groupby(axis).transform("sum").to_numpy()
    columns = {"count": counts, **_shares(rating, option, counts, on_axis, sample)}
    columns["chance_unused"] = _chance_unused(frame, rating, option, counts)
    offered = task.offered[axis]
    if is_pairs:
        offered = (on_axis > 0) | options.isin(["A", "B", *names_under(frame, "logprob")])
    note = np.where(counts == 0, "never chosen", "")
    if names_under(frame, "logprob"):
        columns |= _logprobs(frame, calls, sample.group[calls["rating"]], options)
        why = np.where(
            columns["n_scored"] > 0, "never chosen: scored, and lost", "never chosen: not returned"
        )
        note = np.where((counts == 0) & ~np.isnan(columns["n_scored"]), why, note)

    judge, place = np.nonzero(offered)
    table = judges.take(judge).reset_index(drop=True).assign(option=options[place])
    table = table.assign(
        **{name: values[offered] for name, values in columns.items()}, note=note[offered]
    )
    table = table.astype(dict.fromkeys(table.filter(["n_scored", "n_second"]), "Int64"))
    return task.without_lone_axis(table)


def _shares(
    rating: Array, option: Array, counts: Array, on_axis: Array, sample: Sample
) -> dict[str, Array]:
    """Each share with its interval. Repeats of an item are taken together, as clusters are."""
    answers, value = (
        np.bincount(rating, minlength=len(sample)),
        ratio(counts, counts.sum(axis=1, keepdims=True)),
    )
    is_dependent = sample.is_clustered or answers.max() > 1
    most_used = np.argsort(-on_axis, kind="stable").T[: MOST_USED if is_dependent else 0]
    exact = [
        judgestats.rate(
            core.sum_by(rating, option == one[sample.group[rating]], len(sample)), answers, sample
        )
        for one in most_used
    ]
    design_effect = np.max(
        [np.ones(len(counts)), *(found.design_effect for found in exact)], axis=0
    )
    worth = (sample.total(answers > 0) / design_effect)[:, None]
    low, high = judgestats.share(value * worth, worth).interval()
    for one, found in zip(most_used, exact, strict=True):
        cells = np.arange(len(counts)), one
        low[cells], high[cells] = found.interval()
    return {"share": value, "share_low": low, "share_high": high}


def _chance_unused(frame: pd.DataFrame, rating: Array, option: Array, counts: Array) -> Array:
    """The product, over a judge's clusters, of the share of their judges who avoid the option."""
    if counts.all() or not counts.any():
        return np.where(counts == 0, 1.0, np.nan)
    task, answers, (judges, options) = core.task_of(frame), core.answers_of(frame), counts.shape
    cluster, judge = (
        core.numbered(answers["axis"], answers["cluster"])[rating],
        core.by_judge(frame)[1].group[rating],
    )
    used_in, used = np.divmod(pd.unique((cluster * judges + judge) * options + option), options)
    seen_in, seen_by = np.divmod(pd.unique(used_in), judges)
    clusters = cluster.max() + 1
    uses = scipy.sparse.csr_array(
        (np.ones(len(used)), (used_in // judges, used)), (clusters, options)
    ).tocoo()
    uses.data = np.log((1 - uses.data / np.bincount(seen_in)[uses.row]).clip(1e-300))
    seen = scipy.sparse.csr_array((np.ones(len(seen_by)), (seen_by, seen_in)), (judges, clusters))
    chance = np.exp((seen @ uses).toarray())
    if task.shape == "verdicts" and not task.study.shuffled:
        # Even with no other judge, a pick should fall on either slot.
        picking = np.bincount(pd.unique(used_in[used < 2]) % judges, minlength=judges)
        chance[:, :2] = np.minimum(chance[:, :2], 0.5 ** picking[:, None])
    return np.where(counts == 0, chance, np.nan)


def _logprobs(
    frame: pd.DataFrame, calls: pd.DataFrame, judge: Array, options: pd.Index
) -> dict[str, Array]:
    """These columns are empty for a judge that returned none."""
    logprobs = frame.filter(regex=r"^logprob\.").take(calls["row"])
    logprobs = logprobs.set_axis(names_under(frame, "logprob"), axis="columns")
    place = logprobs.rank(axis=1, ascending=False, method="min").reindex(columns=options)
    columns = {
        "n_scored": place.notna().groupby(judge).sum().to_numpy(),
        "peak_probability": np.exp(
            logprobs.reindex(columns=options).groupby(judge).max().to_numpy()
        ),
        "n_second": (place == 2).groupby(judge).sum().to_numpy(),
    }
    has_any = columns["n_scored"].any(axis=1, keepdims=True)
    return {name: np.where(has_any, values, np.nan) for name, values in columns.items()}
