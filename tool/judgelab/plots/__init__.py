"""Table in, figure out. Each plot has the name of the table that it draws, and takes `ax`."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from judgelab.analyses import TABLES
from judgelab.plots.agreement import axis_kappa, category_disagreement, kappa_by_bins, noise_floor
from judgelab.plots.axes import ablation, axis_correlations, iai_distribution, list_position
from judgelab.plots.canvas import blank
from judgelab.plots.comparisons import (
    category_scores,
    drift,
    judge_differences,
    length_bias,
    self_preference,
    system_scores,
)
from judgelab.plots.judges import judge_profile, option_usage, position_split, verdict
from judgelab.plots.planning import (
    covariate_effects,
    designs,
    mde_table,
    power,
    variance_parts,
    width_against_spend,
)
from judgelab.plots.reference import (
    alt_test,
    category_accuracy,
    confusion,
    corrected_rate,
    judge_accuracy,
    label_accuracy,
)
from judgelab.plots.style import alt_text, footnote, narrow, to_svg
from judgelab.study import Study

_PLOTS = {name: plot for name, plot in globals().items() if name in (*TABLES, "verdict")}
__all__ = [*_PLOTS, "width_against_spend", "figure_of"]
__all__ += ["alt_text", "blank", "footnote", "narrow", "to_svg"]


def figure_of(
    name: str, tables: Mapping[str, pd.DataFrame], study: Study, ax: Axes | None = None
) -> Figure | None:
    """The named table's figure, with the study's settings and provenance. None if there is none."""
    if name not in _PLOTS or name not in tables or tables[name].empty:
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
    figure: Figure = _PLOTS[name](table, *besides.get(name, []), ax=ax)
    footnote(figure, study.provenance)
    return figure
