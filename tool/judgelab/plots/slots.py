"""Which options and which slots the judges choose."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from judgelab.plots import marks
from judgelab.plots.canvas import Canvas, naming
from judgelab.plots.rows import OBSERVED, Measure, draw_rows
from judgelab.plots.style import RED, styled


@styled
def position_split(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """How far each judge favours a slot, what that does to the target, and swap consistency."""
    canvas = Canvas(ax, "Does the slot decide the verdict?")
    worst_first = marks.largest_first(table.assign(lean=table["balanced_a_share"] - 0.5), "lean")
    label = "Picks for slot A, both orders weighted alike"
    picks = Measure(label, {"balanced_a_share": OBSERVED}, "share", rule=(0.5, "No preference"))
    slots = {"fail_in_a": "Target in slot A", "fail_in_b": "Target in slot B"}
    fails = Measure("Failure rate of the target", slots, "percent", colour=1)
    swaps = Measure("Same answer in both orders", {"swap_consistency": OBSERVED}, "share")
    draw_rows(canvas, worst_first, ["judge"], picks, fails, swaps, kept="the most one-sided")
    if "fail_in_a" in table:
        canvas.axes[1].set_xlim(0, None)
    if table["confounded"].any():
        canvas.notes.append("With systems in fixed slots, slot and system cannot be told apart.")
    return canvas.finish()


@styled
def option_usage(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """A grid of judges and options, the most one-sided judge first."""
    canvas = Canvas(ax, "How often each judge chooses each option")
    names = naming(table, "judge")
    counts = table.pivot(index=names, columns="option", values="count")[table["option"].unique()]
    top_share = counts.max(axis="columns") / counts.sum(axis="columns")
    most_one_sided = top_share.sort_values(ascending=False, kind="stable").index
    shown = marks.count_grid(
        canvas, counts.loc[most_one_sided], "Option", kept="the most one-sided"
    )
    marks.frames(canvas.ax, shown == 0, "Never chosen", RED)
    what = "An option’s share of a judge’s answers"
    return canvas.finish(marks.span(table, "share", what, "judge", "option", spec=".0%"))
