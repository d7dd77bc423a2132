"""Do the axes measure different things?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgestats import Array, Estimate, Sample

# Past this many rows for all pairs together, the sums are taken as matrix products.
MOST_ROWS = 500_000


def axis_correlations(
    frame: pd.DataFrame, *, correlation_flag: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of axes: Pearson's `r` over the items' judge means, `flagged` above the flag."""
    frame = core.with_settings(frame, correlation_flag=correlation_flag, **settings)
    task = core.task_of(frame)
    table, _, _ = core.axis_pairs(task)
    n, r = correlations(frame)
    notes = {
        "fewer than three items have both scores": n < 3,
        "an axis does not vary": np.isnan(r.value),
        core.TOO_FEW_CLUSTERS: np.isnan(r.low),
    }
    flagged = pd.arrays.BooleanArray(abs(r.value) > task.study.correlation_flag, np.isnan(r.value))
    table = table.assign(n_items=n, **r.columns("r"), flagged=flagged)
    return table.assign(note=core.first_that_holds(notes))


def halo_screen(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per pair of axes: the correlation within a judge, across two judges, and the `excess`.

    A pair is `suspected` if the excess is above 0.05 and beyond chance for this many pairs. A halo
    gives such an excess, but so does a judge's own taste: only `ablation` tells them apart.
    """
    frame = core.with_settings(frame, **settings)
    table, a, b = core.axis_pairs(core.need_panel(frame, "scores"))
    scores, item, judge, cluster = _scores_of_calls(frame)
    if len(a) * len(item) > MOST_ROWS:
        n, within, across, excess = core.halo_of_pairs(scores, item, judge, cluster)
    else:
        sample = _for_each_pair(cluster, len(a))
        x, y = scores[a].ravel(), scores[b].ravel()
        item = (item + len(cluster) * np.arange(len(a))[:, None]).ravel()
        within, across, excess = judgestats.halo(x, y, item, np.tile(judge, len(a)), sample)
        n = sample.total(np.bincount(item, ~np.isnan(x + y), len(sample)) > 1).astype(int)
    why = "an axis does not vary, or too few items have both scores from two judges"
    # A halo pushes a correlation away from zero, whichever way the two axes point.
    outward = excess.value * np.sign(within.value)
    return table.assign(
        n_items=n,
        **within.columns("r_within"),
        **across.columns("r_across"),
        **excess.columns("excess"),
        note=np.where(np.isnan(excess.value), why, ""),
        suspected=core.raised(excess.p_value()) & (outward > core.MATERIAL),
    )


def correlations(frame: pd.DataFrame) -> tuple[Array, Estimate]:
    """Per pair of axes: the number of items with a score on both, and r between their means."""
    (answers, units), cluster = core.ratings_of(frame), core.things_of(frame)["cluster"].to_numpy()
    _, a, b = core.axis_pairs(core.task_of(frame))
    means = core.mean_by(answers["unit"], answers["answer"], n_groups=len(units))
    means = core.by_thing(frame, units.for_each_item(means))
    if len(a) * len(cluster) > MOST_ROWS:
        return core.pearson_of_pairs(means, cluster)
    n = np.isfinite(means[a] + means[b]).sum(axis=1)
    sample = _for_each_pair(cluster, len(a))
    return n, judgestats.pearson(means[a].ravel(), means[b].ravel(), sample)


def _scores_of_calls(frame: pd.DataFrame) -> tuple[Array, Array, Array, Array]:
    """Axes × one judge's scores of one thing, for the things that two judges saw. With it come
    each column's item (numbered anew) and judge, and each item's cluster."""
    answers = core.answers_of(frame)
    calls, n_axes = answers[["thing", "judge", "cluster"]], len(core.task_of(frame).axes)
    scores = answers["answer"].to_numpy()
    if len(answers) == n_axes * len(core.things_of(frame)) * core.judges_per_axis(frame)[0]:
        calls, scores = calls[: len(answers) // n_axes], scores.reshape(n_axes, -1)
    else:
        call = core.numbered(answers["thing"], answers["judge"])
        calls = calls.take(core.first_rows(call))
        scores = core.side_by_side(scores, core.codes(answers["axis"]), call, (n_axes, len(calls)))
    has_partner = np.bincount(calls["thing"])[calls["thing"]] > 1
    if not has_partner.all():
        calls, scores = calls[has_partner], scores[:, has_partner]
    item = core.numbered(calls["thing"])
    cluster = calls["cluster"].to_numpy()[core.first_rows(item)]
    return scores, item, core.codes(calls["judge"]), cluster


def _for_each_pair(cluster: Array, n_pairs: int) -> Sample:
    return Sample(np.tile(cluster, n_pairs), np.arange(n_pairs).repeat(len(cluster)), n_pairs)
