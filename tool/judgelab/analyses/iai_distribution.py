"""How ambiguous is each item, and on which axis?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.panel import Panel
from judgelab.metrics import Array, Ratings, Sample


def iai_distribution(
    frame: pd.DataFrame, *, iai_gate: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis, and for the `composite`: IAI's mean, median and maximum, and items above the gate.

    `ceiling` is the most that a panel of the usual size can reach. An axis's mean is `offset_part`,
    from steady offsets between judges, plus `rest_part`. Where the offsets are the larger part,
    `alpha_without_offsets` is what α would be if they were taken away.
    """
    panel = Panel.of(frame, iai_gate=iai_gate, **settings)
    panel.need("scores", judges=2)
    scaled = {axis: _rescaled(panel, axis) for axis in panel.answers}
    rows, any_gap = [], np.zeros(panel.n_items, bool)
    for axis, ratings in scaled.items():
        gap = ratings.n < len(panel.judges)
        any_gap |= ratings.sample.for_each_item(gap)
        row = _row(panel, axis, metrics.iai(ratings), ratings.sample, like=ratings)
        offset = metrics.offset_iai(ratings)
        rest = max(row["mean"] - offset, 0)
        parts = {"offset_part": offset, "rest_part": rest, "alpha_without_offsets": np.nan}
        if _offsets_outweigh(ratings, offset, rest):
            calibrated = metrics.without_offsets(ratings)
            parts["alpha_without_offsets"] = metrics.interval_alpha(calibrated).value
        rows.append(row | {"n_incomplete": ratings.count(gap)} | parts)
    widest = max(scaled.values(), key=lambda ratings: ratings.sample.weight @ ratings.variance)
    composite = _row(panel, "composite", np.fmax.reduce(item_iai(panel)), panel.sample, like=widest)
    table = pd.DataFrame([*rows, composite | {"n_incomplete": any_gap.sum()}])
    return table.assign(note=np.where(table["n_items"] == 0, "no item has two answers", ""))


def iai(frame: pd.DataFrame, *, iai_gate: float | None = None, **settings: Any) -> pd.DataFrame:
    """Per item: the composite `iai`, its `worst_axis`, and whether it is `ambiguous`.

    The composite is the largest of the `iai.<axis>` columns. Of level axes the first is named.
    """
    panel = Panel.of(frame, iai_gate=iai_gate, **settings)
    panel.need("scores", judges=2)
    by_axis = item_iai(panel)
    composite = np.fmax.reduce(by_axis)
    unknown = np.isnan(composite)
    worst = np.where(unknown, -1, (by_axis == composite).argmax(axis=0))
    return panel.items.assign(
        iai=composite,
        worst_axis=pd.Categorical.from_codes(worst, pd.Index(list(panel.answers))),
        ambiguous=pd.arrays.BooleanArray(composite > panel.study.iai_gate, unknown),
        **{f"iai.{axis}": values for axis, values in zip(panel.answers, by_axis, strict=True)},
    )


def item_iai(panel: Panel) -> Array:
    """Axes × items. Rounded, so that equal spreads compare as equal."""
    rows = []
    for ratings in map(panel.ratings, panel.answers):
        rescaled = metrics.iai(ratings) / (panel.high - panel.low) ** 2
        rows.append(ratings.sample.for_each_item(rescaled.round(14)))
    return np.array(rows)


def _offsets_outweigh(ratings: Ratings, offset: float, rest: float) -> bool:
    """After what fitting an offset to each judge would take up by chance."""
    if not offset > rest:
        return False
    fitted = np.count_nonzero(np.bincount(ratings.only_paired.judge)) - 1
    left = ratings.count(np.maximum(ratings.n - 1, 0)) - fitted
    return bool(left > 0 and offset > rest * (1 + 2 * fitted / left))


def _rescaled(panel: Panel, axis: str) -> Ratings:
    ratings = panel.ratings(axis)
    return ratings.with_values(panel.rescaled(ratings.value))


def _row(panel: Panel, axis: str, values: Array, sample: Sample, like: Ratings) -> dict[str, Any]:
    known, above = ~np.isnan(values), values.round(14) > panel.study.iai_gate
    return {
        "axis": axis,
        "n_items": int(sample.weight @ known),
        **metrics.mean_iai(values, sample, like).columns("mean"),
        "median": _median(values[known], sample.weight[known]),
        "max": np.fmax.reduce(values),
        "n_above": int(sample.weight @ above),
        **metrics.rate(above, known, sample=sample).columns("share_above"),
        "ceiling": metrics.iai_ceiling(like.panel_size),
    }


def _median(values: Array, counts: Array) -> float:
    return float(np.median(np.repeat(values, counts.astype(int)))) if len(values) else np.nan
