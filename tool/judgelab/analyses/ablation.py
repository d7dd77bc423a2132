"""Does asking all axes in one call change the scores? The arms are compared on the same items."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.axis_correlations import axis_correlations, correlation
from judgelab.analyses.axis_kappa import axis_kappa, axis_pairs
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.rows import arms_of, is_reference, item_keys
from judgelab.errors import NotApplicable
from judgelab.metrics import Estimate
from judgelab.metrics.groups import mean_by
from judgelab.metrics.intervals import Z

HALO_OF_INTEREST = 0.1
SHIFT_OF_INTEREST = 5.0


def ablation(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per pair of axes: the `halo`, which is r in the combined arm minus r in the isolated arm.

    `detectable` is Holm-adjusted. `n_needed` items would find a halo of 0.1 with 80% power.
    """
    shared = _shared_by_arms(Panel.of(frame, **settings), "combined", "isolated")
    combined, isolated = (
        Panel.of(shared, **settings | {"arm": x}) for x in ("combined", "isolated")
    )
    rows, halos = [], []
    for a, b in axis_pairs(combined):
        n_combined, r_combined = correlation(combined, a, b)
        n_isolated, r_isolated = correlation(isolated, a, b)
        halos.append(metrics.difference(r_combined, r_isolated))
        rows.append(
            {"axis_a": a, "axis_b": b, "n_items": min(n_combined, n_isolated)}
            | r_combined.columns("r_combined")
            | r_isolated.columns("r_isolated")
        )
    return _tested(pd.DataFrame(rows), "halo", Estimate.stack(halos), HALO_OF_INTEREST)


def arm_kappa(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per arm and axis: the columns of `axis_kappa`, on the items that all arms share."""
    return _by_arm(axis_kappa, frame, settings)


def arm_correlations(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per arm and pair of axes: the columns of `axis_correlations`, on the shared items."""
    return _by_arm(axis_correlations, frame, settings)


def list_position(
    frame: pd.DataFrame, *, effect: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis and `position` in the rotated arm: the `shift` of its score from the other places.

    The shift is on the user's scale, within each item and judge. `n_needed` items would find a
    shift of `effect` points of the scale (5 by default) with 80% power.
    """
    rotated = _shared_by_arms(Panel.of(frame, effect=effect, **settings), "rotated")
    panel = Panel.of(rotated, effect=effect, **settings | {"arm": "rotated"})
    if "axis_order" not in panel.calls:
        raise NotApplicable("needs each call's `axis_order`")
    rows, shifts, span = [], [], panel.high - panel.low
    for axis, scores in panel.call_answers.items():
        place = np.where(np.isnan(scores), 0, panel.axis_place(axis))
        for position in np.unique(place[place > 0]):
            here = mean_by(panel.call_rating, scores, place == position)
            elsewhere = mean_by(panel.call_rating, scores, (place > 0) & (place != position))
            shift = panel.item_mean(here - elsewhere)
            known, size = ~np.isnan(shift), float(np.nanstd(scores)) or span
            shifts.append(
                metrics.paired_difference(
                    np.nan_to_num(shift), panel.sample, 1.0 * known, size, span
                )
            )
            rows.append({"axis": axis, "position": position, "n_items": int(known.sum())})
    if not rows:
        raise NotApplicable("needs readable scores with their `axis_order` in the rotated arm")
    wanted = (panel.study.effect or SHIFT_OF_INTEREST) / 100 * span
    return _tested(pd.DataFrame(rows), "shift", Estimate.stack(shifts), wanted)


def _shared_by_arms(panel: Panel, *wanted: str) -> pd.DataFrame:
    """The rows of these arms, or of all, cut to the items and judges that every one has."""
    panel.need("scores")
    arms = [arm for arm in arms_of(panel.frame) if not wanted or arm.casefold() in wanted]
    if missing := [name for name in wanted if name not in map(str.casefold, arms)]:
        raise NotApplicable(f"needs scores from the {missing[-1]} arm")
    if not wanted and len(arms) < 2:
        raise NotApplicable("needs scores from several arms")
    rows = panel.frame[panel.frame["arm"].isin(arms) & ~is_reference(panel.frame)]
    n_arms = rows.groupby([item_keys(rows), "judge"], observed=True)["arm"].transform("nunique")
    if not (n_arms == len(arms)).any():
        raise NotApplicable("needs items that a judge scored in every arm")
    return rows[n_arms == len(arms)]


def _by_arm(
    table: Callable[..., pd.DataFrame], frame: pd.DataFrame, settings: dict[str, Any]
) -> pd.DataFrame:
    shared = _shared_by_arms(Panel.of(frame, **settings))
    tables = {arm: table(shared, **settings | {"arm": arm}) for arm in arms_of(shared)}
    return pd.concat(tables, names=["arm"]).reset_index(level=0).reset_index(drop=True)


def _tested(rows: pd.DataFrame, column: str, found: Estimate, of_interest: float) -> pd.DataFrame:
    p_holm = metrics.holm(metrics.p_from_interval(found))
    variance = rows["n_items"] * ((found.high - found.low) / (2 * Z)) ** 2
    return rows.assign(
        **found.columns(column),
        p_holm=p_holm,
        detectable=p_holm < 0.05,
        of_interest=of_interest,
        n_needed=pd.array(metrics.items_needed(of_interest, variance, variance), "Int64"),
        note=np.where(
            np.isnan(found.low), "too few items or clusters, or an axis does not vary", ""
        ),
    )
