"""How far does the panel agree on each axis, beyond chance?"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgestats import Array, Estimate, Sample

ALPHA: dict[str, Callable[..., Estimate]] = {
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
    frame = core.with_settings(frame, bins=bins, **settings)
    task = core.need_panel(frame, "labels", "scores")

    # A row per judge and unit, which is an item on one axis. `labels` has fine-grained scores in
    # bins, for counting exact matches. `by_axis(f, *columns)` is `groupby("axis")` with f.
    answers, labels = core.ratings_of(frame), core.labels_of(frame)
    n_items, n_clusters = labels.by_axis(with_two_answers, "unit")
    raw = labels.by_axis(judgestats.raw_agreement, "answer", "unit")
    kappa = labels.by_axis(judgestats.fleiss_kappa, "answer", "unit")
    alpha = answers.by_axis(ALPHA[task.level], "answer", "unit")
    ac1 = labels.by_axis(judgestats.gwet_ac1, "answer", "unit")

    table = pd.DataFrame({"axis": task.axes, "n_items": n_items, "n_clusters": n_clusters})
    table = table.assign(
        **raw.columns("raw_agreement"),
        **kappa.columns("kappa"),
        **alpha.columns("alpha"),
        **ac1.columns("ac1"),
        alpha_level=task.level,
        icc=np.nan,
    )
    if task.shape == "scores":
        table["icc"] = answers.by_axis(judgestats.icc, "answer", "unit", "judge")
    if task.looks_ordered.any():
        ordinal = answers.by_axis(judgestats.ordinal_alpha, task.values(answers["answer"]), "unit")
        table = table.join(pd.DataFrame(ordinal.columns("alpha_if_ordered"))[task.looks_ordered])

    # κ is low where one answer dominates, so that answer and its share stand beside it.
    uses = labels.count("axis", "answer").sort_values(ascending=False, kind="stable").reset_index()
    most_common = uses.groupby("axis", observed=False)["answer"].first()
    is_most_common = labels["answer"] == most_common.to_numpy()[labels["axis"].cat.codes]
    base_rate = labels.by_axis(_share_of_answers, is_most_common.to_numpy(), "unit")
    table["most_common"] = _in_words(task, most_common, core.is_fine_grained(frame))
    table = table.assign(**base_rate.columns("base_rate"))

    table["bins"] = pd.Series(task.study.bins, table.index, "Int64").where(
        core.is_fine_grained(frame)
    )
    notes = why_undefined(table) | {"all scores fall in one bin": table["kappa"].isna()}
    return core.of_panels(frame, table.assign(note=core.first_that_holds(notes)))


def axis_differences(
    frame: pd.DataFrame, *, bins: int | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of axes: `kappa_difference` and `alpha_difference`, a minus b, on the same items."""
    frame = core.with_settings(frame, bins=bins, **settings)
    table, a, b = core.axis_pairs(core.need_panel(frame, "scores"))
    kappa = core.labels_of(frame).by_axis(judgestats.fleiss_kappa, "answer", "unit")
    alpha = core.ratings_of(frame).by_axis(judgestats.interval_alpha, "answer", "unit")
    return table.assign(
        **kappa.between(a, b).columns("kappa_difference"),
        **alpha.between(a, b).columns("alpha_difference"),
    )


def kappa_by_bins(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis and number of equal `bins`: κ and raw agreement, to show what binning does."""
    frame = core.with_settings(frame, **settings)
    task, parts = core.need_panel(frame, "scores"), []
    for bins in core.TRIAL_BINS:
        raw = core.binned(frame, bins).by_axis(judgestats.raw_agreement, "answer", "unit")
        kappa = core.binned(frame, bins).by_axis(judgestats.fleiss_kappa, "answer", "unit")
        part = pd.DataFrame({"axis": task.axes, "bins": bins})
        parts.append(part.assign(**raw.columns("raw_agreement"), **kappa.columns("kappa")))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def why_undefined(table: pd.DataFrame) -> dict[str, Any]:
    """Each reason why α or its interval may be missing, with the rows that it holds for."""
    return {
        "fewer than two items have two answers": table["n_items"] < 2,
        "the answers do not vary, so agreement cannot be told from chance": table["alpha"].isna(),
        core.TOO_FEW_CLUSTERS: table["alpha_low"].isna(),
    }


def with_two_answers(unit: Array, units: Sample) -> tuple[Array, Array]:
    """The number of units that have two answers or more, and of their clusters."""
    is_paired = np.bincount(unit, minlength=len(units)) > 1
    return units.total(is_paired).astype(int), units.count_clusters(is_paired)


def _share_of_answers(is_counted: Array, unit: Array, units: Sample) -> Estimate:
    hits, answers = (np.bincount(unit, counted, len(units)) for counted in (is_counted, None))
    return judgestats.rate(hits, answers, units)


def _in_words(task: core.Task, answers: "pd.Series[float]", is_bin: Array) -> list[str | None]:
    """An answer on each axis, as a label, a score, or the two ends of its bin."""

    def name(answer: float, is_bin: bool, low: float, span: float) -> str | None:
        if np.isnan(answer):
            return None
        if is_bin:
            edges = (low + span * np.array([answer, answer + 1]) / task.study.bins).round(12)
            return "{:g} to {:g}".format(*edges)
        return f"{answer:g}" if task.shape == "scores" else task.labels[int(answer)]

    return list(map(name, answers, is_bin, task.low, task.span))
