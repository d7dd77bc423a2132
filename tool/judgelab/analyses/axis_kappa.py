"""How far does the panel agree on each axis, beyond chance?"""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.errors import NotApplicable
from judgelab.metrics import Estimate, Ratings

TRIAL_BINS = (2, 3, 4, 5, 7, 10)
ALPHA = {
    "nominal": metrics.nominal_alpha,
    "ordinal": metrics.ordinal_alpha,
    "interval": metrics.interval_alpha,
}


@per_question
def axis_kappa(frame: pd.DataFrame, *, bins: int | None = None, **settings: Any) -> pd.DataFrame:
    """Per axis: raw agreement, Fleiss' `kappa`, Krippendorff's `alpha`, Gwet's `ac1` and `icc`.

    `n_items` have two answers or more, and lie in `n_clusters`. `base_rate` is the share of the
    `most_common` answer. Scores with more than 11 distinct values go into `bins` equal parts of
    the scale for all but α and the ICC. Labels that only look ordered also get the
    `alpha_if_ordered`.
    """
    panel = Panel.of(frame, bins=bins, **settings)
    panel.need("labels", "scores", judges=2)
    return pd.DataFrame([_row(panel, axis) for axis in panel.answers])


def axis_differences(
    frame: pd.DataFrame, *, bins: int | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of axes: `kappa_difference` and `alpha_difference`, a minus b, on the same items."""
    panel = Panel.of(frame, bins=bins, **settings)
    pairs = axis_pairs(panel, judges=2)
    kappa = {axis: metrics.fleiss_kappa(panel.as_labels(axis)) for axis in panel.answers}
    alpha = {axis: panel.once(_alpha, axis) for axis in panel.answers}
    return pd.DataFrame(
        {"axis_a": a, "axis_b": b}
        | metrics.difference(kappa[a], kappa[b]).columns("kappa_difference")
        | metrics.difference(alpha[a], alpha[b]).columns("alpha_difference")
        for a, b in pairs
    )


def kappa_by_bins(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis and number of equal `bins`: κ and raw agreement, to show what binning does."""
    panel = Panel.of(frame, **settings)
    panel.need("scores", judges=2)
    rows = []
    for axis in panel.answers:
        for bins in TRIAL_BINS:
            binned = panel.binned(axis, bins)
            rows.append(
                {"axis": axis, "bins": bins}
                | metrics.raw_agreement(binned).columns("raw_agreement")
                | metrics.fleiss_kappa(binned).columns("kappa")
            )
    return pd.DataFrame(rows)


def axis_pairs(panel: Panel, judges: int = 1) -> list[tuple[str, str]]:
    panel.need("scores", judges=judges)
    if len(panel.answers) < 2:
        raise NotApplicable("needs at least two axes, and this data has one")
    return list(combinations(panel.answers, 2))


def why_undefined(ratings: Ratings, alpha: Estimate) -> str:
    """Why α or its interval is missing; empty if neither is."""
    if ratings.n_paired < 2:
        return "fewer than two items have two answers"
    if np.isnan(alpha.value):
        return "the answers do not vary, so agreement cannot be told from chance"
    return metrics.TOO_FEW_CLUSTERS if np.isnan(alpha.low) else ""


def _alpha(panel: Panel, axis: str) -> Estimate:
    return ALPHA[panel.level](panel.ratings(axis))


def _row(panel: Panel, axis: str) -> dict[str, Any]:
    ratings, labels = panel.ratings(axis), panel.as_labels(axis)
    alpha, kappa = panel.once(_alpha, axis), metrics.fleiss_kappa(labels)
    row: dict[str, Any] = {
        "axis": axis,
        "n_items": ratings.n_paired,
        "n_clusters": ratings.sample.count_clusters(ratings.paired),
        **metrics.raw_agreement(labels).columns("raw_agreement"),
        **kappa.columns("kappa"),
        **alpha.columns("alpha"),
        **metrics.gwet_ac1(labels).columns("ac1"),
        "alpha_level": panel.level,
        "icc": metrics.icc(ratings) if ratings.is_scores else np.nan,
    }
    if panel.possible_order is not None:
        ranks = ratings.with_values(panel.possible_order[ratings.value])
        row |= metrics.ordinal_alpha(ranks).columns("alpha_if_ordered")
    note = why_undefined(ratings, alpha)
    if np.isnan(kappa.value) and not note:
        note = "all scores fall in one bin"
    bins = panel.study.bins if panel.is_fine_grained(axis) else pd.NA
    return row | _most_common(panel, axis) | {"bins": bins, "note": note}


def _most_common(panel: Panel, axis: str) -> dict[str, Any]:
    labels = panel.as_labels(axis)
    if not len(labels.value):
        return {"most_common": None} | Estimate().columns("base_rate")
    level = labels.levels[np.bincount(labels.codes, labels.answer_weight).argmax()]
    if panel.is_fine_grained(axis):
        edges = np.linspace(panel.low, panel.high, panel.study.bins + 1).round(12)
        name = f"{edges[level]:g} to {edges[level + 1]:g}"
    else:
        name = f"{level:g}" if panel.shape == "scores" else panel.labels[level]
    rate = metrics.rate(labels.item_totals(labels.value == level), labels.n, sample=labels.sample)
    return {"most_common": name} | rate.columns("base_rate")
