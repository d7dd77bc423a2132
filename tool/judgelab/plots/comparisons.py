"""Differences: between systems, judges, runs and kinds of output."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from judgelab.plots import marks
from judgelab.plots.canvas import MAX_ROWS, Canvas
from judgelab.plots.names import short
from judgelab.plots.rows import NO_DIFFERENCE, OBSERVED, Measure, draw_rows
from judgelab.plots.style import styled


@styled
def category_scores(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Each system's score in each category."""
    canvas = Canvas(ax, "The systems, category by category")
    is_mean = (table["kind"] == "mean").any()
    whose = "by the gold" if table["corrected"].all() else "in the judges’ opinion"
    if table["corrected"].nunique() > 1:
        whose = "by the gold where there is enough"
    score = Measure(f"Score, {whose}", {"score": ""}, "number" if is_mean else "percent")
    draw_rows(canvas, table, ["category", "system"], score, kept="the first")
    return canvas.finish()


@styled
def judge_differences(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """The difference in accuracy within each pair of judges."""
    canvas = Canvas(ax, "Is one judge more often right than another?")
    label = "Accuracy of the first − the second"
    return _differences(canvas, table, "difference", label, "judge_a", "judge_b")


@styled
def length_bias(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """What an output's length does to each judge, beyond what is due."""
    canvas = Canvas(ax, "Does length sway the judge?")
    return _differences(canvas, table, "effect", _effect(table, "longer", "shorter"), "judge")


@styled
def self_preference(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """What it does to each judge that its own model wrote an output, beyond what is due."""
    canvas = Canvas(ax, "Does a judge favour its own family?")
    return _differences(canvas, table, "effect", _effect(table, "its own", "another’s"), "judge")


@styled
def drift(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """How many answers change between runs and, with a reference, what that does to accuracy."""
    canvas = Canvas(ax, "Does a judge change between runs?")
    runs = "run " + table["run_a"].astype(str) + " → " + table["run_b"].astype(str)
    graded = "difference" in table
    worst_first = table.assign(runs=runs).sort_values(
        "difference" if graded else "changed", ascending=graded, kind="stable"
    )
    series = {"changed": "Changed"}
    changed = Measure("Answers that change", series, "percent", bars=True)
    label = "Accuracy, later − earlier (points)"
    accuracy = Measure(label, {"difference": "Difference"}, "points", rule=(0, "No change"))
    draw_rows(canvas, worst_first, ["judge", "runs"], changed, accuracy)
    return canvas.finish()


def _differences(
    canvas: Canvas, table: pd.DataFrame, column: str, label: str, *names: str
) -> Figure:
    measure = Measure(f"{label} (points)", {column: OBSERVED}, "points", rule=NO_DIFFERENCE)
    draw_rows(canvas, marks.largest_first(table, column), list(names), measure, kept="the largest")
    return canvas.finish()


def _effect(table: pd.DataFrame, one: str, other: str) -> str:
    measures = table["measure"].unique()
    if measures[0] == "accuracy":
        return f"Accuracy where the better answer is {one} − where it is {other}"
    if measures[0] == "score":
        return f"Score out of 100 where the output is {one} − where it is {other}"
    measure = short(measures[0], 30) if len(measures) == 1 else "answer"
    return f"The judge’s {measure} where the output is {one} − where it is {other}"


def rivals(scores: pd.DataFrame) -> pd.DataFrame:
    """Without the baseline's win rate against itself."""
    return scores[scores["system"] != scores["opponent"]] if "opponent" in scores else scores


@styled
def system_scores(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Each system's score beside the judges' own figure, and the ranks that it could have."""
    canvas = Canvas(ax, "How the systems compare")
    table = rivals(table)
    axes = table["axis"].unique()
    whole_axes = axes[: max(MAX_ROWS // 2 * len(axes) // len(table), 1)]
    canvas.left_out(len(whole_axes), len(axes), "axes")
    table = table[table["axis"].isin(whole_axes)]
    corrected = table["corrected"]
    series = {"score": f"The {table['source'].iloc[0]}’ opinion"}
    if corrected.any():
        series = {"score": "Corrected by the gold", "judges_score": "The judges’ opinion"}
        table = table.assign(**table.filter(regex="^score").where(corrected, axis="index"))

    series["at_equal_length"] = "At equal length"

    measures = table["measure"].unique()
    label = measures[0]
    if len(measures) > 1:
        label = "win rate" if "group" in table else "score"
    if len(axes) > 1 and len(whole_axes) == 1:
        label += f" on {axes[0]}"
    label = f"{label[0].upper()}{label[1:]}"
    colour = 0 if corrected.any() else 1  # an opinion has the same colour with and without labels
    is_mean = (table["kind"] == "mean").any()
    score = Measure(label, series, "number" if is_mean else "percent", colour=colour)
    rank = Measure("Rank, and the ranks it could have", {"rank": series["score"]}, colour=colour)
    shown = draw_rows(canvas, table, ["system"], score, rank, kept="the first")

    _, ranks = canvas.axes
    ranks.set_xlim(0.5, shown["rank_high"].fillna(1).max() + 0.5)
    ranks.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if "group" in table and table["group"].max() > 1:
        canvas.notes.append(
            "No comparison joins the groups between the lines: each is ranked apart."
        )
    boards = shown.filter(["axis", "group"]).reset_index(drop=True).drop_duplicates()
    for start in boards.index[1:]:
        for panel in canvas.axes:
            panel.axhline(start - 0.5, **marks.RULE)
    return canvas.finish()
