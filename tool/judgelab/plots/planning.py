"""What a sample can see, where the noise comes from, and what a budget would buy."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from judgelab.analyses.mde_table import GROUP_SIZES
from judgelab.plots import marks
from judgelab.plots.canvas import Canvas, naming
from judgelab.plots.rows import NO_DIFFERENCE, OBSERVED, Measure, draw_rows
from judgelab.plots.style import INK, MARKERS, PALETTE, one_line, styled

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
            band: dict[str, Any] = {
                "color": colour,
                "alpha": 0.15,
                "linewidth": 0,
                "label": "Range for the best",
            }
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


@styled
def mde_table(table: pd.DataFrame, effect: float | None = None, ax: Axes | None = None) -> Figure:
    """The detectable difference over sample size. `effect` is the wanted one, in points."""
    canvas = Canvas(ax, "The smallest difference that a sample can show")
    (panel,) = canvas.panels(height=2.6)
    here = table[table["half_the_data"]]
    curves = here.dropna(subset="mde_80").sort_values("mde_80", ascending=False, kind="stable")
    curves = curves.drop_duplicates("mde_80")  # judges at one rate have one curve
    labels = ["Any judge"] if len(curves) == 1 < len(here) else canvas.labels(curves, "judge")
    canvas.left_out(MOST_CURVES, len(curves), "curves: the least sensitive")
    rows = curves.head(MOST_CURVES).to_dict("records")
    for row, label, colour in zip(rows, labels, PALETTE, strict=False):
        # A difference falls with the root of the size, and is drawn until it meets the wanted one.
        n, found = row["n_per_group"], 100 * row["mde_80"]
        needed = n * (found / effect) ** 2 if effect else 0
        sizes = np.geomspace(min(n, GROUP_SIZES[0]), 1.5 * max(n, needed, GROUP_SIZES[-1]), 50)
        label = f" {one_line(label)}, at a rate of {row['p']:.1%}"
        panel.plot(sizes, found * np.sqrt(n / sizes), color=colour, label=label)
        panel.plot(sizes, 100 * row["mde_2se"] * np.sqrt(n / sizes), ":", color=colour)
        panel.scatter(n, found, 30, INK, zorder=3, label="These items, halved")
    if effect:
        panel.axhline(effect, **marks.RULE, label="Wanted effect")
    if rows:
        panel.set_xscale("log")
        low, high = panel.get_xlim()
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.xaxis.set_major_formatter("{x:,.0f}")
    else:
        panel.text(0.5, 0.5, "undefined", transform=panel.transAxes, ha="center")
    panel.set(xlabel="Items per group", ylabel="Difference (points)", ylim=(0, None))
    canvas.notes.append("Solid: found four times in five. Dotted: 2·SE, found half the time.")
    what = "With these items halved, the difference that is found four times in five"
    return canvas.finish(marks.span(here, "mde_80", what, "judge", spec="points"))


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
