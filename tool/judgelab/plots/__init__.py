"""Table in, figure out. Each plot has the name of the table that it draws, and takes `ax`."""

from collections.abc import Callable, Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from judgelab.plots.agreement import axis_kappa, category_disagreement, kappa_by_bins, noise_floor
from judgelab.plots.axes import ablation, axis_correlations, iai_distribution, list_position
from judgelab.plots.canvas import blank
from judgelab.plots.comparisons import drift, judge_differences, length_bias, self_preference
from judgelab.plots.judges import judge_profile, verdict
from judgelab.plots.planning import designs, variance_parts, width_against_spend
from judgelab.plots.reference import (
    category_accuracy,
    confusion,
    corrected_rate,
    judge_accuracy,
    label_accuracy,
)
from judgelab.plots.sample_size import covariate_effects, mde_table, power
from judgelab.plots.slots import option_usage, position_split
from judgelab.plots.style import alt_text, footnote, narrow, to_svg
from judgelab.plots.systems import system_scores
from judgelab.study import Study

__all__ = [
    "ablation",
    "alt_text",
    "axis_correlations",
    "axis_kappa",
    "blank",
    "category_accuracy",
    "category_disagreement",
    "confusion",
    "corrected_rate",
    "covariate_effects",
    "designs",
    "drift",
    "figure_of",
    "footnote",
    "iai_distribution",
    "judge_accuracy",
    "judge_differences",
    "judge_profile",
    "kappa_by_bins",
    "label_accuracy",
    "length_bias",
    "list_position",
    "mde_table",
    "narrow",
    "noise_floor",
    "option_usage",
    "position_split",
    "power",
    "self_preference",
    "system_scores",
    "to_svg",
    "variance_parts",
    "verdict",
    "width_against_spend",
]


def figure_of(
    name: str, tables: Mapping[str, pd.DataFrame], study: Study, ax: Axes | None = None
) -> Figure | None:
    """The named table's figure, with the study's settings and provenance. None if there is none."""
    if name not in __all__ or name not in tables or tables[name].empty:
        return None
    table = tables[name]
    besides: dict[str, list[object]] = {
        "axis_correlations": [study.correlation_flag],
        "judge_accuracy": [tables.get("judge_against_person")],
        "corrected_rate": [study],
        "mde_table": [study.effect],
        "iai_distribution": [tables.get("iai"), study.iai_gate],
    }
    if name == "iai_distribution" and "iai" not in tables:
        return None
    plot: Callable[..., Figure] = globals()[name]
    figure = plot(table, *besides.get(name, []), ax=ax)
    footnote(figure, study.provenance)
    return figure
