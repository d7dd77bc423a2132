"""Do the axes measure different things?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.axis_kappa import axis_pairs
from judgelab.analyses.core import alarms
from judgelab.analyses.core.panel import Panel
from judgelab.metrics import Estimate


def axis_correlations(
    frame: pd.DataFrame, *, correlation_flag: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of axes: Pearson's `r` over the items' judge means, `flagged` above the flag."""
    panel = Panel.of(frame, correlation_flag=correlation_flag, **settings)
    rows = []
    for a, b in axis_pairs(panel):
        n, r = correlation(panel, a, b)
        flagged: Any = abs(r.value) > panel.study.correlation_flag
        note = metrics.TOO_FEW_CLUSTERS if np.isnan(r.low) else ""
        if np.isnan(r.value):
            flagged = pd.NA
            note = "fewer than three items have both scores" if n < 3 else "an axis does not vary"
        row = {"axis_a": a, "axis_b": b, "n_items": n, **r.columns("r")}
        rows.append(row | {"flagged": flagged, "note": note})
    return pd.DataFrame(rows).astype({"flagged": "boolean"})


def halo_screen(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per pair of axes: the correlation within a judge, across two judges, and the `excess`.

    A pair is `suspected` if the excess is above 0.05 and beyond chance for this many pairs. A halo
    gives such an excess, but so does a judge's own taste: only `ablation` tells them apart.
    """
    panel = Panel.of(frame, **settings)
    rows, p_values = [], []
    for a, b in axis_pairs(panel, judges=2):
        first, second = panel.ratings_on_both(a, b)
        within, across, excess = metrics.halo(first, second)
        why = "an axis does not vary, or too few items have both scores from two judges"
        rows.append(
            {"axis_a": a, "axis_b": b, "n_items": first.n_paired}
            | within.columns("r_within")
            | across.columns("r_across")
            | excess.columns("excess")
            | {"note": why if np.isnan(excess.value) else ""}
        )
        p_values.append(metrics.p_from_interval(excess))
    screen = pd.DataFrame(rows)
    # A halo pushes a correlation away from zero, whichever way the two axes point.
    outward = screen["excess"] * np.sign(screen["r_within"])
    return screen.assign(suspected=alarms.raised(p_values) & (outward > alarms.MATERIAL))


def correlation(panel: Panel, a: str, b: str) -> tuple[int, Estimate]:
    """The number of items with a score on both axes, and r between their means."""
    x, y, sample = panel.means_on_both(a, b)
    return int(sample.weight @ ~np.isnan(x + y)), metrics.pearson(x, y, sample)
