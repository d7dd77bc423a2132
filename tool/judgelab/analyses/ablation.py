"""Does asking all axes in one call change the scores? The arms are compared on the same items."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.axis_correlations import axis_correlations, correlations
from judgelab.analyses.axis_kappa import axis_kappa
from judgelab.errors import NotApplicable
from judgestats import Estimate, Sample

HALO_OF_INTEREST = 0.1
SHIFT_OF_INTEREST = 5.0


def ablation(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per pair of axes: the `halo`, which is r in the combined arm minus r in the isolated arm.

    `detectable` is Holm-adjusted. `n_needed` items would find a halo of 0.1 with 80% power.
    """
    frame = core.with_settings(frame, **settings)
    combined, isolated = _arms(frame, ("combined", "isolated")).values()
    table, _, _ = core.axis_pairs(core.task_of(frame))
    (n_combined, r_combined), (n_isolated, r_isolated) = map(correlations, (combined, isolated))
    table = table.assign(
        n_items=np.minimum(n_combined, n_isolated),
        **r_combined.columns("r_combined"),
        **r_isolated.columns("r_isolated"),
    )
    return _tested(table, "halo", r_combined - r_isolated, HALO_OF_INTEREST)


def arm_kappa(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per arm and axis: the columns of `axis_kappa`, on the items that all arms share."""
    return _by_arm(axis_kappa, core.with_settings(frame, **settings))


def arm_correlations(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per arm and pair of axes: the columns of `axis_correlations`, on the shared items."""
    return _by_arm(axis_correlations, core.with_settings(frame, **settings))


def list_position(
    frame: pd.DataFrame, *, effect: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis and `position` in the rotated arm: the `shift` of its score from the other places.

    The shift is on the user's scale, within each item and judge. `n_needed` items would find a
    shift of `effect` points of the scale (5 by default) with 80% power.
    """
    (frame,) = _arms(core.with_settings(frame, effect=effect, **settings), ("rotated",)).values()
    if "axis_order" not in frame:
        raise NotApplicable("needs each call's `axis_order`")
    task, calls = core.task_of(frame), core.calls_of(frame).dropna(subset="answer")
    spread = calls.groupby("axis", observed=False)["answer"].std(ddof=0).to_numpy()
    calls["position"] = core.axis_places(frame, task.axes)[core.codes(calls["axis"]), calls["row"]]
    calls = calls[calls["position"] > 0]
    if calls.empty:
        raise NotApplicable("needs readable scores with their `axis_order` in the rotated arm")

    keys = ["axis", "position", "cluster", "unit"]
    here = calls.groupby([*keys, "rating"])["answer"].agg(["sum", "count"])
    elsewhere = here.groupby("rating").transform("sum") - here
    shifts = here["sum"] / here["count"] - (elsewhere["sum"] / elsewhere["count"]).where(
        elsewhere["count"] > 0
    )
    items = shifts.groupby(keys).mean().reset_index(name="shift")
    table, group = core.grouped(items, "axis", "position")
    sample, axis = Sample(items["cluster"], group), task.places(table)
    span, size = task.span[axis], np.where(spread > 0, spread, task.span)[axis]
    table["n_items"] = sample.total(items["shift"].notna()).astype(int)
    shift = judgestats.paired_difference(items["shift"], sample, size=size, span=span)
    return _tested(table, "shift", shift, (task.study.effect or SHIFT_OF_INTEREST) / 100 * span)


@core.shared
def _arms(frame: pd.DataFrame, wanted: tuple[str, ...] = ()) -> dict[str, pd.DataFrame]:
    """A frame for each of these arms, or of all, cut to the items and judges that every one has."""
    core.task_of(frame).need("scores")
    by_name = {arm.casefold(): arm for arm in core.arms_of(frame)}
    if missing := [name for name in wanted if name not in by_name]:
        raise NotApplicable(f"needs scores from the {missing[-1]} arm")
    arms = [by_name[name] for name in wanted] or core.arms_of(frame)
    if not wanted and len(arms) < 2:
        raise NotApplicable("needs scores from several arms")
    rows = frame[frame["arm"].isin(arms) & ~core.is_reference(frame)]
    rating = core.numbered(*(rows[name] for name in ("item", "system", "judge") if name in rows))
    rows = rows[rows.groupby(rating)["arm"].transform("nunique") == len(arms)]
    if rows.empty:
        raise NotApplicable("needs items that a judge scored in every arm")
    return {arm: core.with_settings(rows, arm=arm) for arm in arms}


def _by_arm(table: Callable[[pd.DataFrame], pd.DataFrame], frame: pd.DataFrame) -> pd.DataFrame:
    tables = {arm: table(rows) for arm, rows in _arms(frame).items()}
    return pd.concat(tables, names=["arm"]).reset_index(level=0).reset_index(drop=True)


def _tested(table: pd.DataFrame, column: str, found: Estimate, of_interest: Any) -> pd.DataFrame:
    p_holm, has_interval = judgestats.holm(found.p_value()), ~np.isnan(found.low)
    needed = np.ceil(table["n_items"] * found.growth_to_detect(of_interest)).where(has_interval)
    return table.assign(
        **found.columns(column),
        p_holm=p_holm,
        detectable=p_holm < 0.05,
        of_interest=of_interest,
        n_needed=needed.astype("Int64"),
        note=np.where(has_interval, "", "too few items or clusters, or an axis does not vary"),
    )
