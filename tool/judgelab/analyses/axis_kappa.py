"""How far does the panel agree on each axis, beyond chance?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.answers import need_panel, of_panels
from judgelab.analyses.core.axes import axis_pairs
from judgelab.analyses.core.notes import TOO_FEW_CLUSTERS, first_that_holds
from judgelab.analyses.core.ratings import (
    TRIAL_BINS,
    binned,
    is_fine_grained,
    labels_of,
    ratings_of,
)
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import task_of
from judgestats import Array, Estimate

ALPHA = {
    "nominal": judgestats.nominal_alpha,
    "ordinal": judgestats.ordinal_alpha,
    "interval": judgestats.interval_alpha,
}


def axis_kappa(frame: pd.DataFrame, *, bins: int | None = None, **settings: Any) -> pd.DataFrame:
    """Per axis: raw agreement, Fleiss' `kappa`, Krippendorff's `alpha`, Gwet's `ac1` and `icc`.

    `n_items` have two answers or more, and lie in `n_clusters`. `base_rate` is the share of the
    `most_common` answer. Scores with more than 11 distinct values go into `bins` equal parts of
    the scale for all but α and the ICC. Labels that only look ordered also get the
    `alpha_if_ordered`.
    """
    frame = with_settings(frame, bins=bins, **settings)
    task = need_panel(frame, "labels", "scores")

    # `answers` has a row per judge and unit (an item on one axis). `units` knows each unit's
    # cluster, and groups them by axis, so that each statistic gives a value per axis.
    answers, units = ratings_of(frame)
    is_paired = np.bincount(answers["unit"], minlength=len(units)) > 1
    table = pd.DataFrame({"axis": task.axes})
    table["n_items"] = units.total(is_paired).astype(int)
    table["n_clusters"] = units.count_clusters(is_paired)

    # These count exact matches, so fine-grained scores go into bins first.
    labels, labelled = labels_of(frame)
    raw = judgestats.raw_agreement(labels["answer"], labels["unit"], labelled)
    ac1 = judgestats.gwet_ac1(labels["answer"], labels["unit"], labelled)
    table = table.assign(
        **raw.columns("raw_agreement"),
        **_kappa(frame).columns("kappa"),
        **_alpha(frame).columns("alpha"),
        **ac1.columns("ac1"),
        alpha_level=task.level,
        icc=np.nan,
    )
    if task.shape == "scores":
        table["icc"] = judgestats.icc(
            answers["answer"], answers["unit"], answers["judge"].cat.codes, units
        )
    if task.looks_ordered.any():
        grades = np.where(
            task.looks_ordered[answers["axis"].cat.codes], task.values(answers["answer"]), np.nan
        )
        ordinal = judgestats.ordinal_alpha(grades, answers["unit"], units)
        table = table.assign(**ordinal.columns("alpha_if_ordered"))

    most_common, base_rate = _most_common(frame)
    table = table.assign(most_common=most_common, **base_rate.columns("base_rate"))
    table["bins"] = pd.Series(task.study.bins, table.index, "Int64").where(is_fine_grained(frame))
    notes = why_undefined(table) | {"all scores fall in one bin": table["kappa"].isna()}
    return of_panels(frame, table.assign(note=first_that_holds(notes)))


def axis_differences(
    frame: pd.DataFrame, *, bins: int | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of axes: `kappa_difference` and `alpha_difference`, a minus b, on the same items."""
    frame = with_settings(frame, bins=bins, **settings)
    table, a, b = axis_pairs(need_panel(frame, "scores"))
    return table.assign(
        **_kappa(frame).between(a, b).columns("kappa_difference"),
        **_alpha(frame).between(a, b).columns("alpha_difference"),
    )


def kappa_by_bins(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis and number of equal `bins`: κ and raw agreement, to show what binning does."""
    frame = with_settings(frame, **settings)
    task, parts = need_panel(frame, "scores"), []
    for bins in TRIAL_BINS:
        labels, units = binned(frame, bins)
        raw = judgestats.raw_agreement(labels["answer"], labels["unit"], units)
        kappa = judgestats.fleiss_kappa(labels["answer"], labels["unit"], units)
        part = pd.DataFrame({"axis": task.axes, "bins": bins})
        parts.append(part.assign(**raw.columns("raw_agreement"), **kappa.columns("kappa")))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def why_undefined(table: pd.DataFrame) -> dict[str, Any]:
    """Each reason why α or its interval may be missing, with the rows that it holds for."""
    return {
        "fewer than two items have two answers": table["n_items"] < 2,
        "the answers do not vary, so agreement cannot be told from chance": table["alpha"].isna(),
        TOO_FEW_CLUSTERS: table["alpha_low"].isna(),
    }


@shared
def _kappa(frame: pd.DataFrame) -> Estimate:
    labels, units = labels_of(frame)
    return judgestats.fleiss_kappa(labels["answer"], labels["unit"], units)


@shared
def _alpha(frame: pd.DataFrame) -> Estimate:
    answers, units = ratings_of(frame)
    return ALPHA[task_of(frame).level](answers["answer"], answers["unit"], units)


def _most_common(frame: pd.DataFrame) -> tuple[list[str | None], Estimate]:
    """Per axis, the name of the answer that is given most, and its share of all answers."""
    task, (labels, units) = task_of(frame), labels_of(frame)
    axis, unit = labels["axis"].cat.codes.to_numpy(), labels["unit"].to_numpy()
    uses = pd.Series(units.count[unit]).groupby([axis, labels["answer"].to_numpy()]).sum()
    top: Array = np.full(len(task.axes), np.nan)
    for place, answer in uses.groupby(level=0).idxmax():
        top[place] = answer
    hits = np.bincount(unit, labels["answer"] == top[axis], len(units))
    rate = judgestats.rate(hits, np.bincount(unit, minlength=len(units)), units)

    def name(answer: float, is_bin: bool, low: float, span: float) -> str | None:
        if np.isnan(answer):
            return None
        if is_bin:
            edges = (low + span * np.array([answer, answer + 1]) / task.study.bins).round(12)
            return "{:g} to {:g}".format(*edges)
        return f"{answer:g}" if task.shape == "scores" else task.labels[int(answer)]

    return list(map(name, top, is_fine_grained(frame), task.low, task.span)), rate
