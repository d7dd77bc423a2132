"""How far the judges agree: by category, by axis and by pair."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from judgelab.plots import marks
from judgelab.plots.canvas import Canvas, name_rows, naming
from judgelab.plots.names import short, shortened
from judgelab.plots.rows import OBSERVED, Measure, draw_measure, draw_rows
from judgelab.plots.style import styled

MOST_PAIRS_AS_ROWS, MOST_LINES = 15, 6
PAIR = ["judge_a", "judge_b"]


@styled
def category_disagreement(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Bars for how often the judges split in each category, beside chance."""
    canvas = Canvas(ax, "Disagreement by category")
    by = [name for name in ("distance", "pairwise_rate", "n_paired") if name in table]
    worst_first = table.sort_values(by, ascending=False, kind="stable")
    labels = {
        "rate": "Items on which the panel splits",
        "pairwise_rate": "Pairs of judges that differ",
    }
    measures = [
        Measure(label, {rate: OBSERVED}, "share", bars=True, ticks={f"chance_{rate}": "By chance"})
        for rate, label in labels.items()
    ]
    draw_rows(canvas, worst_first, ["category"], *measures)
    return canvas.finish()


@styled
def axis_kappa(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Raw agreement, κ and α on each axis."""
    canvas = Canvas(ax, "Agreement, raw and beyond chance")
    series = {"raw_agreement": "Raw agreement", "kappa": "Fleiss’ κ", "alpha": "Krippendorff’s α"}
    label = "Agreement (1 is perfect)"
    agreement = Measure(label, series, "coefficient", rule=(0, "Chance, for κ and α"))
    draw_rows(canvas, table.sort_values("alpha", kind="stable"), ["axis"], agreement)
    return canvas.finish()


@styled
def kappa_by_bins(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """A line per axis: κ against the number of bins that the scores are put in."""
    canvas = Canvas(ax, "How κ depends on the binning")
    (panel,) = canvas.panels()
    kappas = table.groupby("axis", sort=False)["kappa"]
    moves = (kappas.max() - kappas.min()).sort_values(ascending=False, kind="stable")
    axes = moves.index[:MOST_LINES]
    canvas.left_out(len(axes), len(moves), "axes: those that move most")
    # A legend would hide a name that starts with an underscore.
    names = {axis: f" {name}" for axis, name in zip(axes, shortened(axes, 20), strict=True)}
    lines = table.assign(axis=table["axis"].map(names)).dropna(subset="axis")
    sns.lineplot(lines, x="bins", y="kappa", hue="axis", style="axis", markers=True, ax=panel)
    panel.axhline(0, **marks.RULE, label="Chance")
    panel.set(xlabel="Number of equal bins", ylabel="Fleiss’ κ", xticks=table["bins"].unique())
    panel.set_ylim(min(panel.get_ylim()[0], -0.05), 1.05)
    what = "The most that κ moves with the number of bins"
    return canvas.finish(marks.span(moves.reset_index(), "kappa", what, "axis"))


@styled
def noise_floor(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """The four cells for one pair of judges, a row each for a few pairs, and a grid for many."""
    canvas = Canvas(ax, "Agreement between two judges")
    within = "_within_slot" if "kappa_within_slot" in table else ""
    kappa, label = f"kappa{within}", "Cohen’s κ within slots" if within else "Cohen’s κ"
    if len(table) == 1 and "both" in table and table["n"].iloc[0] > 0:
        _one_pair(canvas, table.iloc[0])
    elif len(table) > MOST_PAIRS_AS_ROWS and not naming(table):
        _many_pairs(canvas, table, kappa, label)
    else:
        chance = {f"chance_agreement{within}": "By chance"}
        raw = Measure("Raw agreement", {"raw_agreement": OBSERVED}, "share", ticks=chance)
        beyond = Measure(label, {kappa: OBSERVED}, "coefficient", rule=(0, ""))
        draw_rows(canvas, table.sort_values(kappa, kind="stable"), PAIR, raw, beyond)
        return canvas.finish()
    return canvas.finish(
        marks.span(table, "raw_agreement", "Raw agreement", *PAIR, spec=".0%"),
        marks.span(table, kappa, label, *PAIR),
    )


def _one_pair(canvas: Canvas, pair: pd.Series) -> None:
    left, right = canvas.panels(2, 1.7 if canvas.stacked else 2.3)
    counts = [[pair["both"], pair["only_a"]], [pair["only_b"], pair["neither"]]]
    cells = pd.DataFrame(counts, ["flags", "passes"], ["flags", "passes"], dtype=float)
    marks.heatmap(canvas, left, cells / pair["n"], "", annot=cells, fmt=",.0f")
    left.set(ylabel=short(pair["judge_a"], 18), xlabel=f"{short(pair['judge_b'], 18)} (items)")
    names = {
        "raw_agreement": "Raw agreement",
        "chance_agreement": "By chance",
        "kappa": "Cohen’s κ",
        "kappa_within_slot": "κ within slots",
    }
    names = {column: name for column, name in names.items() if column in pair}
    rows = {f"x{end}": [pair.get(name + end) for name in names] for end in ("", "_low", "_high")}
    name_rows(right, list(names.values()))
    agreement = Measure("Agreement", {"x": OBSERVED}, "coefficient", rule=(0, ""))
    draw_measure(right, pd.DataFrame(rows, dtype=float), agreement)


def _many_pairs(canvas: Canvas, table: pd.DataFrame, column: str, label: str) -> None:
    mirrored = table.rename(columns={"judge_a": "judge_b", "judge_b": "judge_a"})
    both_ways = pd.concat([table, mirrored])
    typical = both_ways.groupby("judge_a")[column].mean().sort_values(kind="stable")
    judges = typical.index[: 8 if canvas.narrow else canvas.room_for(len(typical), 0.16)]
    canvas.left_out(len(judges), len(typical), "judges: those who agree least with the others")
    both_ways = both_ways[both_ways["judge_a"].isin(judges)]
    grid = both_ways.pivot(index="judge_a", columns="judge_b", values=column)
    grid = grid.reindex(index=judges, columns=judges)
    names = shortened(judges, 18 if canvas.narrow else 28)
    grid.index = pd.Index([f"{name} · {number}" for number, name in enumerate(names, 1)])
    grid.columns = pd.RangeIndex(1, len(judges) + 1)
    (panel,) = canvas.panels(height=1 + 0.14 * max(len(judges), 12))
    numbered = len(judges) <= 1.6 * canvas.width
    marks.heatmap(canvas, panel, grid, f"{label} (0 is chance)", vmin=-1, annot=numbered, fmt=".2f")
    panel.set_xlabel("Judge, by number")
