"""Scores on several axes: how they move together, how far they spread, what the prompt does."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from judgelab.plots import marks
from judgelab.plots.canvas import Canvas, name_rows
from judgelab.plots.names import short, shortened
from judgelab.plots.rows import OBSERVED, Measure, draw_measure, draw_rows
from judgelab.plots.style import BLUE, SKY, styled
from judgelab.study import Study

MOST_AXES, MOST_ITEMS = 12, 120


@styled
def axis_correlations(
    table: pd.DataFrame, flag: float = Study.correlation_flag, ax: Axes | None = None
) -> Figure:
    """The correlation matrix, with a frame around each cell in which |r| is above `flag`."""
    canvas = Canvas(ax, "Correlation between axes")
    pairs = ["axis_a", "axis_b"]
    strongest = marks.largest_first(table, "r")[pairs].to_numpy().ravel()
    kept = pd.unique(strongest)[: 6 if canvas.narrow else MOST_AXES]
    axes = [axis for axis in pd.unique(table[pairs].to_numpy().ravel()) if axis in kept]
    canvas.left_out(len(axes), len(set(strongest)), "axes: those in the strongest pairs")

    def matrix(values: pd.Series) -> pd.DataFrame:
        cells = table.assign(cell=values).pivot(index="axis_b", columns="axis_a", values="cell")
        return cells.reindex(index=axes[1:], columns=axes[:-1])

    text = table["r"].map("{:z.2f}".format)
    if len(axes) - 1 <= 0.9 * canvas.width:
        text += table["r_low"].map("\n{:z.2f} to ".format) + table["r_high"].map("{:z.2f}".format)
        canvas.notes.append("Under each r is its 95% interval.")
    grid = matrix(table["r"])
    grid.index = pd.Index(shortened(grid.index, 14 if canvas.narrow else 30))
    (panel,) = canvas.panels(height=0.7 + min(0.11 * canvas.width * len(grid) ** 0.6, 2.9))
    annotations = matrix(text.str.replace("-", "−")).fillna("")
    marks.heatmap(canvas, panel, grid, "Pearson’s r", vmin=-1, annot=annotations, fmt="")
    marks.frames(panel, grid.abs() > flag, f"|r| above {flag:g}")
    for row, column in np.argwhere(annotations.map(lambda cell: cell[:3] == "nan").to_numpy()):
        panel.text(column + 0.5, row + 0.5, "–", ha="center", va="center")
    above = f"Pairs above {flag:g} in size: {(table['r'].abs() > flag).sum()} of {len(table)}."
    return canvas.finish(f"{marks.span(table, 'r', 'Pearson’s r', *pairs)} {above}")


@styled
def iai_distribution(
    table: pd.DataFrame, items: pd.DataFrame, gate: float = Study.iai_gate, ax: Axes | None = None
) -> Figure:
    """A histogram of the items' IAI, and the items on each axis. `items` is the `iai` table."""
    canvas = Canvas(ax, "Ambiguity of items")
    by_axis = table[("iai." + table["axis"]).isin(items.columns)].drop_duplicates("axis")
    ceiling = table["ceiling"].max()
    shown = by_axis.sort_values("mean", ascending=False, kind="stable")
    shown = shown.head(canvas.room_for(MOST_AXES, 0.28, 2))
    canvas.left_out(len(shown), len(by_axis), "axes: the most ambiguous")
    left, right = canvas.panels(2, max(1.8 if canvas.stacked else 2.4, 0.6 + 0.28 * len(shown)))

    sns.histplot(x=items["iai"].clip(0, 1), bins=20, binrange=(0, 1), color=SKY, alpha=1, ax=left)
    left.set(xlabel="IAI of an item, on its worst axis", ylabel="Items")
    left.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    left.grid(False, axis="x")

    jitter = np.random.default_rng(0)
    for row, axis in enumerate(shown["axis"]):
        values = np.sort(items[f"iai.{axis}"].dropna())
        if len(values) > MOST_ITEMS:
            values = np.quantile(values, np.linspace(0, 1, MOST_ITEMS), method="nearest")
        x, y = values, row + jitter.uniform(-0.32, 0.32, len(values))
        right.scatter(x, y, 9, BLUE, alpha=0.45, linewidth=0, label="An item")
    name_rows(right, shortened(shown["axis"], 16))
    mean = {"mean": "Mean, with 95% interval"}
    draw_measure(right, shown, Measure("IAI of an item, on each axis", mean, colour=1))
    for panel in (left, right):
        marks.rule(panel, gate, f"The gate, {gate:g}")
        marks.rule(panel, ceiling, f"Panel’s ceiling, {ceiling:.2f}", ":")
        panel.set_xlim(-0.03, 1.03)

    if items["iai"].count() > MOST_ITEMS:
        canvas.notes.append(f"Dots are {MOST_ITEMS} items per axis, evenly spaced by rank.")
    above = items[items["iai"] > gate].sort_values("iai", ascending=False, kind="stable")
    if len(above):
        names = ", ".join(short(item, 24) for item in above["item"].unique()[:3])
        canvas.notes.append(f"Among the most ambiguous items: {names}.")
    counts = f"Items above the gate of {gate:g}: {len(above):,} of {items['iai'].count():,}."
    return canvas.finish(f"{counts} {marks.span(by_axis, 'mean', 'Mean IAI', 'axis')}")


@styled
def ablation(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Each pair of axes' correlation in the two arms, and the difference."""
    canvas = Canvas(ax, "Correlation between axes, asked together and apart")
    arms = {"r_combined": "Combined arm", "r_isolated": "Isolated arm"}
    r = Measure("Pearson’s r", arms, "coefficient")
    halo = Measure(
        "Halo: combined − isolated", {"halo": "Difference"}, rule=(0, "No halo"), colour=2
    )
    draw_rows(canvas, marks.largest_first(table, "halo"), ["axis_a", "axis_b"], r, halo)
    return canvas.finish()


@styled
def list_position(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """How far each axis's score moves in each place of the list."""
    canvas = Canvas(ax, "What an axis’s place in the list does")
    named = table.assign(place=table["position"].map("place {}".format))
    label = "Score in this place − score in the others"
    shift = Measure(label, {"shift": OBSERVED}, rule=(0, "No effect"))
    draw_rows(canvas, marks.largest_first(named, "shift"), ["axis", "place"], shift)
    return canvas.finish()
