"""Where the noise comes from, and what a budget would buy."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from judgelab.plots import marks
from judgelab.plots.canvas import Canvas
from judgelab.plots.rows import Measure, draw_rows
from judgelab.plots.style import MARKERS, PALETTE, styled

MOST_DESIGNS, MOST_CURVES = 12, 5
WIDTH = "Width of the 95% interval"
PER_ITEM = {"n_judges": "judge", "n_orders": "order", "n_runs": "run"}


@styled
def variance_parts(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """A bar for each source's share of the variance."""
    canvas = Canvas(ax, "Where the noise comes from")
    share = Measure("Share of the variance of one answer", {"share": ""}, "share", bars=True)
    draw_rows(canvas, table, ["source"], share, kept="the first")
    return canvas.finish()


@styled
def designs(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """The width that each of the best designs would give, with its range."""
    canvas = Canvas(ax, "What the budget would buy")
    bought = table["n_items"].map("{:,.0f} items".format)
    bought += table["n_labels"].map(lambda n: f", {n:,.0f} labels" if n else "")
    named = table.assign(bought=bought, design=per_item(table)).head(MOST_DESIGNS)
    width = Measure(f"{WIDTH}; narrower is better", {"width": ""})
    lines = "Lines are the range that so small a pilot leaves open."
    shown = draw_rows(canvas, named, ["bought", "design"], width, kept="the best", lines=lines)
    if len(shown) == len(named):
        canvas.left_out(len(named), len(table), "rows: the best")
    canvas.ax.set_xlim(0, None)
    return canvas.finish()


@styled
def width_against_spend(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """A curve for each kind of design. `table` stacks `designs` for several values of `spend`."""
    canvas = Canvas(ax, "What a larger budget would buy")
    (panel,) = canvas.panels(height=2.8)
    best = table.assign(design=per_item(table)).sort_values("width", kind="stable")
    best = best.drop_duplicates(["design", "spend"])
    kinds = best["design"].unique()
    # Evenly from the best to the worst, since the few best are much alike.
    shown = pd.unique(
        kinds[[(len(kinds) - 1) * n // (MOST_CURVES - 1) for n in range(MOST_CURVES)]]
    )
    canvas.left_out(len(shown), len(kinds), "designs, from the best to the worst")
    for design, colour, marker in zip(shown, PALETTE, MARKERS, strict=False):
        curve = best[best["design"] == design].sort_values("spend")
        panel.plot("spend", "width", data=curve, color=colour, marker=marker, label=design)
        if design == kinds[0]:
            band = {"color": colour, "alpha": 0.15, "linewidth": 0, "label": "Range for the best"}
            panel.fill_between("spend", "width_low", "width_high", data=curve, **band)
    panel.set(xscale="log", xlabel="Spend", ylabel=WIDTH, ylim=(0, None))
    spends = sorted(best["spend"].unique())
    panel.set_xticks(spends, map("{:,g}".format, spends))
    panel.xaxis.set_minor_locator(NullLocator())
    return canvas.finish(marks.span(best, "width", WIDTH, "design", "spend", spec=".3f"))


def per_item(table: pd.DataFrame) -> pd.Series:
    """What each item gets, as in "3 judges × 2 orders"."""

    def words(design: pd.Series) -> str:
        more = [f"{design[n]:.0f} {noun}s" for n, noun in PER_ITEM.items() if design[n] > 1]
        return " × ".join(more) or ("1 call each" if design["n_judges"] else "no judge")

    return table[list(PER_ITEM)].apply(words, axis="columns")
