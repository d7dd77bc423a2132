"""What a sample of this size can see."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from judgelab.analyses.mde_table import GROUP_SIZES
from judgelab.plots import marks
from judgelab.plots.canvas import Canvas, naming
from judgelab.plots.rows import NO_DIFFERENCE, OBSERVED, Measure, draw_rows
from judgelab.plots.style import INK, PALETTE, styled

MOST_CURVES = 4
_USUAL_SIZE = GROUP_SIZES[-1]  # every curve has a row at this size


@styled
def mde_table(table: pd.DataFrame, effect: float | None = None, ax: Axes | None = None) -> Figure:
    """The detectable difference over sample size. `effect` is the wanted one, in points."""
    canvas = Canvas(ax, "The smallest difference that a sample can show")
    (panel,) = canvas.panels(height=2.6)
    known = table[table["mde_80"].notna() & (table["n_per_group"] > 0)]
    names = naming(table, "judge")
    curves = known.sort_values("mde_80", ascending=False, kind="stable")
    curves = curves[curves["n_per_group"] == _USUAL_SIZE].drop_duplicates("mde_80")
    labels = [label.replace("\n", " · ") for label in canvas.labels(curves, *names)]
    if len(curves) == 1 and len(known.groupby(names)) > 1:  # judges at one rate have one curve
        labels = ["Any judge"]
    canvas.left_out(MOST_CURVES, len(curves), "curves: the least sensitive")

    largest = 2 * known["n_per_group"].max()
    if effect:  # far enough to meet the wanted effect
        largest = max(largest, 1.5 * _USUAL_SIZE * (100 * curves["mde_80"].max() / effect) ** 2)
    for (_, curve), label, colour in zip(
        curves.iterrows(), labels, PALETTE[:MOST_CURVES], strict=False
    ):
        rows = known[(known[names] == curve[names]).all(axis="columns")].sort_values("n_per_group")
        label = f" {label}, at a rate of {curve['p']:.1%}"
        _curve(panel, rows, "mde_80", largest, color=colour, label=label)
        _curve(panel, rows, "mde_2se", largest, color=colour, linestyle=":")
        here = rows[rows["half_the_data"]]
        x, y = here["n_per_group"], 100 * here["mde_80"]
        panel.scatter(x, y, 30, INK, zorder=3, label="These items, halved")
    if effect:
        panel.axhline(effect, **marks.RULE, label="Wanted effect")
    if known.empty:
        panel.text(0.5, 0.5, "undefined", transform=panel.transAxes, ha="center")
    else:
        panel.set_xscale("log")
        decades = np.log10(largest / known["n_per_group"].min())
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2 else (1,)))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.set(xlabel="Items per group", ylabel="Difference (points)", ylim=(0, None))
    canvas.notes.append("Solid: found four times in five. Dotted: 2·SE, found half the time.")
    here = table[table["half_the_data"]]
    what = "With these items halved, the difference that is found four times in five"
    return canvas.finish(marks.span(here, "mde_80", what, "judge", spec="points"))


def _curve(panel: Axes, rows: pd.DataFrame, column: str, largest: float, **look: Any) -> None:
    """A curve through the table's values, which fall with the root of the sample size."""
    n = rows["n_per_group"].to_numpy(float)
    sizes = np.union1d(np.geomspace(n.min(), largest, 50), n)
    points = 100 * np.interp(sizes, n, rows[column] * np.sqrt(n)) / np.sqrt(sizes)
    sns.lineplot(x=sizes, y=points, estimator=None, legend=False, ax=panel, **look)


@styled
def power(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """The chance of finding the wanted effect with the items that there are."""
    canvas = Canvas(ax, f"Power to find a {100 * table['effect'].max():g}-point difference")
    names = ["judge" if "judge" in table else "axis", "design"]
    series = {"power": "As the judges see it", "power_with_error": "Allowing for judge error"}
    label = "Chance of finding it at the present size"
    chance = Measure(label, series, "share", rule=(0.8, "The usual aim, 80%"))
    draw_rows(canvas, table.sort_values("power", kind="stable"), names, chance)
    return canvas.finish()


@styled
def covariate_effects(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Each covariate's difference, against the band that the sample cannot tell from none."""
    canvas = Canvas(ax, "Each covariate against what the sample can show")
    table = distinct_effects(table)
    named = table.assign(split=table["covariate"] + " = " + table["group"].astype(str))
    named = named.sort_values("p_value", kind="stable")
    label = "Rate in the group − rate outside it (points)"
    measure = Measure(label, {"difference": OBSERVED}, "points", rule=NO_DIFFERENCE)
    if (table["kind"] == "mean").any():
        measure = replace(measure, label="Mean in the group − mean outside it", scale="number")
    shown = draw_rows(canvas, named, ["judge", "split"], measure, kept="the smallest p-values")
    margin, panel = shown["mde_2se"].fillna(0), canvas.ax
    panel.barh(range(len(shown)), 2 * margin, 0.6, -margin, color="#D5D5D5", label="Within 2·SE")
    panel.use_sticky_edges = False
    return canvas.finish(f"Beyond chance: {table['detectable'].sum()} of {len(table)} comparisons.")


def distinct_effects(table: pd.DataFrame) -> pd.DataFrame:
    """`covariate_effects` with one row for each corrected effect, which is alike for all judges."""
    table = table.assign(judge=table["judge"].mask(table["corrected"], "the gold"))
    return table.drop_duplicates(naming(table, "judge", "covariate", "group"))
