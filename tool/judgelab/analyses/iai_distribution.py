"""How ambiguous is each item, and on which axis?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgestats import Array, Sample
from judgestats.items import panel_size


def iai_distribution(
    frame: pd.DataFrame, *, iai_gate: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis, and for the `composite`: IAI's mean, median and maximum, and items above the gate.

    `ceiling` is the most that a panel of the usual size can reach. An axis's mean is `offset_part`,
    from steady offsets between judges, plus `rest_part`. Where the offsets are the larger part,
    `alpha_without_offsets` is what α would be if they were taken away.
    """
    frame = core.with_settings(frame, iai_gate=iai_gate, **settings)
    task = core.need_panel(frame, "scores")
    ratings = core.ratings_of(frame)
    scores, units = task.rescaled(ratings.answers), ratings.units
    n = np.bincount(ratings["unit"], minlength=len(units))
    has_gap = core.by_thing(
        frame, units.for_each_item(n < len(ratings["judge"].cat.categories)), True
    )
    ends = ratings.by_axis(judgestats.iai_ends, scores, "unit")
    ceiling = judgestats.iai_ceiling(panel_size(n, units))

    by_axis = iai_by_thing(frame)
    table = _distribution(frame, by_axis, _iai(frame), units, ends)
    table = table.assign(axis=task.axes, ceiling=ceiling, n_incomplete=has_gap.sum(axis=1))
    table["offset_part"] = ratings.by_axis(judgestats.offset_iai, scores, "unit", "judge")
    table["rest_part"] = (table["mean"] - table["offset_part"]).clip(lower=0)
    table["alpha_without_offsets"] = _alpha_without_offsets(ratings, scores, table)

    # The composite takes its pseudo-items and its ceiling from the axis with the most spread.
    widest, largest = np.nansum(by_axis, axis=1).argmax(), np.fmax.reduce(by_axis)
    things = Sample(core.things_of(frame)["cluster"])
    composite = _distribution(frame, largest[None], largest, things, ends[:, widest]).assign(
        axis="composite", ceiling=ceiling[widest], n_incomplete=has_gap.any(axis=0).sum()
    )
    table = pd.concat([table, composite], ignore_index=True)
    table.insert(0, "axis", table.pop("axis"))
    return table.assign(note=np.where(table["n_items"] == 0, "no item has two answers", ""))


def iai(frame: pd.DataFrame, *, iai_gate: float | None = None, **settings: Any) -> pd.DataFrame:
    """Per item: the composite `iai`, its `worst_axis`, and whether it is `ambiguous`.

    The composite is the largest of the `iai.<axis>` columns. Of level axes the first is named.
    """
    frame = core.with_settings(frame, iai_gate=iai_gate, **settings)
    task, by_axis = core.need_panel(frame, "scores"), iai_by_thing(frame)
    composite = np.fmax.reduce(by_axis)
    unknown = np.isnan(composite)
    worst = np.where(unknown, -1, (by_axis == composite).argmax(axis=0))
    table = core.things_of(frame).filter(["item", "system"])
    table["iai"] = composite
    table["worst_axis"] = pd.Categorical.from_codes(worst, task.axes)
    table["ambiguous"] = pd.arrays.BooleanArray(composite > task.study.iai_gate, unknown)
    return table.join(pd.DataFrame(by_axis.T, columns="iai." + task.axes))


def iai_by_thing(frame: pd.DataFrame) -> Array:
    """Axes × things."""
    return core.by_thing(frame, core.ratings_of(frame).units.for_each_item(_iai(frame)))


@core.shared
def _iai(frame: pd.DataFrame) -> Array:
    """Per unit of `ratings_of`. Rounded, so that equal spreads compare as equal."""
    scores = core.task_of(frame).rescaled(core.ratings_of(frame).answers)
    return np.round(core.ratings_of(frame).by_axis(judgestats.iai, scores, "unit"), 14)


def _distribution(
    frame: pd.DataFrame, by_axis: Array, values: Array, sample: Sample, ends: Array
) -> pd.DataFrame:
    """A row per axis. `values` are those of `by_axis`, as the sample lays them out."""
    known, above = ~np.isnan(values), values > core.task_of(frame).study.iai_gate
    n_items = sample.total(known).astype(int)
    median = [
        np.median(x[~np.isnan(x)]) if n else np.nan for x, n in zip(by_axis, n_items, strict=True)
    ]
    return pd.DataFrame({"n_items": n_items}).assign(
        **judgestats.mean(values, sample, bounds=(0, 1), ends=ends).columns("mean"),
        median=median,
        max=np.fmax.reduce(by_axis, axis=1),
        n_above=sample.total(above).astype(int),
        **judgestats.rate(above, known, sample).columns("share_above"),
    )


def _alpha_without_offsets(ratings: core.Ratings, scores: Array, table: pd.DataFrame) -> Array:
    offset, rest = table["offset_part"].to_numpy(), table["rest_part"].to_numpy()
    if not (offset > rest).any():
        return np.full(len(table), np.nan)
    # Fitting an offset to each judge would take up some of the rest by chance.
    n = np.bincount(ratings["unit"], minlength=len(ratings.units))
    paired = ratings.answers[n[ratings["unit"]] > 1]
    fitted = paired.groupby("axis", observed=False)["judge"].nunique().to_numpy() - 1
    left = ratings.units.total(np.maximum(n - 1, 0)) - fitted
    outweighs = offset > rest * (1 + judgestats.ratio(2 * fitted, left.clip(0)))
    offsets = ratings.by_axis(judgestats.judge_offsets, scores, "unit", "judge")
    alpha = ratings.by_axis(judgestats.interval_alpha, scores - offsets, "unit")
    return np.where(outweighs, alpha.value, np.nan)
