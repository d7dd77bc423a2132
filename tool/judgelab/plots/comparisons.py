"""Differences in how often a judge is right: between judges, runs and kinds of output."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from judgelab.plots import marks
from judgelab.plots.canvas import Canvas
from judgelab.plots.names import short
from judgelab.plots.rows import NO_DIFFERENCE, OBSERVED, Measure, draw_rows
from judgelab.plots.style import styled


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
