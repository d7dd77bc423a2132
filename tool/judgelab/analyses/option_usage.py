"""Which options does each judge use, and did the unused ones have a chance?"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from judgelab import metrics
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.errors import NotApplicable
from judgelab.frame import VERDICTS, names_under
from judgelab.metrics import Array, ratio

# Rarer options borrow the largest design effect of these, so that 300 labels cost no more than 6.
MOST_USED = 6


@per_question
def option_usage(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and option: the `count` and `share` of readable answers, over all runs and orders.

    Where the count is 0, `chance_unused` is how likely that would be if each cluster's judges
    had swapped names at random. With logprobs: in how many calls the option was returned
    (`n_scored`), its `peak_probability`, and how often it came second. `note` tells an option that
    was scored and lost from one that was never returned.
    """
    panel = Panel.of(frame, **settings)
    panel.need("labels", "verdicts")
    if panel.shape == "labels":
        chosen, names = panel.call_answers[panel.axis], panel.labels
    else:
        chosen, names = panel.pairs.verdict, pd.Index(VERDICTS)
    if names.empty:
        raise NotApplicable("needs at least one readable label")
    read = ~np.isnan(chosen)
    rating, option = panel.call_rating[read], chosen[read].astype(int)
    shape = len(panel.judges), len(names)
    counts = np.bincount(panel.call_judge[read] * len(names) + option, minlength=np.prod(shape))
    counts = counts.reshape(shape)
    shares = _shares(panel, rating, option, counts)
    unused = _chance_unused(panel, rating, option, counts)

    index = pd.MultiIndex.from_product([panel.judges, names], names=["judge", "option"])
    columns = {"count": counts, **shares.columns("share"), "chance_unused": unused}
    usage = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
    usage["note"] = np.where(usage["count"] == 0, "never chosen", "")
    scored = names_under(panel.calls, "logprob")
    if scored:
        usage = _with_logprobs(usage, panel, names)
    if panel.shape == "verdicts":
        offered = {"A", "B", *names[np.flatnonzero(counts.sum(axis=0))], *scored}
        usage = usage[index.isin(offered, level="option")]
    return usage.reset_index()


def _shares(panel: Panel, rating: Array, option: Array, counts: Array) -> metrics.Estimate:
    """Judges × options: each share with its interval."""
    ratings = len(panel.rating_item)
    answers = np.bincount(rating, minlength=ratings)
    most_used = np.argsort(-counts.sum(axis=0), kind="stable")[:MOST_USED]
    exact = [
        panel.judge_rates(np.bincount(rating, option == one, ratings), answers) for one in most_used
    ]
    design_effect = np.ones(len(counts))
    for found in exact:
        design_effect = np.maximum(design_effect, found.design.effect)
    worth = (panel.judge_totals(answers > 0) / design_effect)[:, None]
    value = ratio(counts, counts.sum(axis=1, keepdims=True))
    interval = metrics.share(value * worth, worth)
    for one, found in zip(most_used, exact, strict=True):
        interval.low[:, one], interval.high[:, one] = found.low, found.high
    return metrics.Estimate(value, interval.low, interval.high)


def _chance_unused(panel: Panel, rating: Array, option: Array, counts: Array) -> Array:
    """Judges × options: the product, over a judge's clusters, of the share who avoid it there."""
    if counts.all():
        return np.full(counts.shape, np.nan)
    (judges, options), clusters = counts.shape, panel.n_clusters
    cluster, judge = panel.rating_sample.cluster[rating], panel.rating_judge[rating]
    used_in, used = np.divmod(pd.unique((cluster * judges + judge) * options + option), options)
    seen_in, seen_by = np.divmod(pd.unique(used_in), judges)
    uses = scipy.sparse.csr_array(
        (np.ones(len(used)), (used_in // judges, used)), (clusters, options)
    ).tocoo()
    uses.data = np.log((1 - uses.data / np.bincount(seen_in)[uses.row]).clip(1e-300))
    seen = scipy.sparse.csr_array((np.ones(len(seen_by)), (seen_by, seen_in)), (judges, clusters))
    chance = np.exp((seen @ uses).toarray())
    if panel.shape == "verdicts" and not panel.study.shuffled:
        # Even with no other judge, a pick should fall on either slot.
        picking = np.bincount(pd.unique(used_in[used < 2]) % judges, minlength=judges)
        chance[:, :2] = np.minimum(chance[:, :2], 0.5 ** picking[:, None])
    return np.where(counts == 0, chance, np.nan)


def _with_logprobs(usage: pd.DataFrame, panel: Panel, options: pd.Index) -> pd.DataFrame:
    """The logprob columns are empty for a judge that returned none."""
    logprobs = panel.calls.filter(like="logprob.").rename(
        columns=lambda x: x.removeprefix("logprob.")
    )
    place = logprobs.rank(axis=1, ascending=False, method="min").reindex(columns=options)
    returned = place.notna().groupby(panel.call_judge).sum()
    peak = np.exp(logprobs.reindex(columns=options).groupby(panel.call_judge).max().to_numpy())
    second = (place == 2).groupby(panel.call_judge).sum()
    has_any = np.repeat(returned.sum(axis=1).to_numpy() > 0, len(options))
    note = usage.pop("note")
    for name, values in (("n_scored", returned), ("peak_probability", peak), ("n_second", second)):
        usage[name] = np.where(has_any, np.ravel(values), np.nan)
    why = np.where(usage["n_scored"] > 0, ": scored, and lost", ": not returned")
    usage["note"] = note + np.where(has_any & (note != ""), why, "")
    return usage.astype({"n_scored": "Int64", "n_second": "Int64"})
