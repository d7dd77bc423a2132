"""The layout of most plots: a named line for each row of a table, and a panel for each measure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from judgelab.plots import marks
from judgelab.plots.canvas import Canvas, name_rows

OBSERVED = "Observed"
INTERVALS = "Lines are 95% intervals."
NO_DIFFERENCE = (0, "No difference")


@dataclass(frozen=True)
class Measure:
    """What one panel shows of each row. A column that the table lacks is left out."""

    label: str  # under the panel
    series: Mapping[str, str]  # the columns to draw with their intervals, and their legend entries
    # A "share" runs from 0% to 100%, and a "percent" only as far as its values do.
    scale: Literal["number", "coefficient", "share", "percent", "points"] = "number"
    bars: bool = False  # in place of dots
    ticks: Mapping[str, str] = field(default_factory=dict)  # columns to compare with, row by row
    rule: tuple[float, str] | None = None  # a value to compare all rows with, and its legend entry
    colour: int = 0  # the first series' place in the palette


def draw_rows(
    canvas: Canvas,
    table: pd.DataFrame,
    names: list[str],
    *wanted: Measure,
    kept: str = "the worst",
    lines: str = INTERVALS,
) -> pd.DataFrame:
    """Draw the table's first rows, as many as fit, and return them. The alt text covers them all.

    `names` are the columns that name a row, and `kept` says what the first rows are.
    """
    measures = []
    for measure in wanted:
        if series := {column: label for column, label in measure.series.items() if column in table}:
            measures.append(replace(measure, series=series))
    most_series = max(len(measure.series) for measure in measures)
    shown = name_panels(canvas, table, names, most_series, len(measures))
    if any(f"{column}_low" in table for measure in measures for column in measure.series):
        canvas.notes.append(lines)
    canvas.left_out(len(shown), len(table), f"rows: {kept}")
    for panel, measure in zip(canvas.axes, measures, strict=True):
        draw_measure(panel, shown, measure)
        canvas.alt_text += _described(table, names, measure)
    return shown


def name_panels(
    canvas: Canvas, table: pd.DataFrame, names: list[str], series: int = 1, panels: int = 1
) -> pd.DataFrame:
    """Make panels with a named line for each of the first rows that fit, and return those rows."""
    labels, step = canvas.fit(table, names, series, panels)
    if len(labels) <= canvas.room_for(10, step + 0.06, panels):
        step += 0.06
    most_ticks = 4 if canvas.narrow or panels > 1 else 8
    for panel in canvas.panels(panels, 0.65 + step * max(len(labels), 2)):
        name_rows(panel, labels)
        if panel is not canvas.ax and not canvas.stacked:
            panel.tick_params(labelleft=False)
        panel.xaxis.set_major_locator(MaxNLocator(most_ticks, steps=[1, 2, 2.5, 5, 10]))
    return table.head(len(labels))


def draw_measure(panel: Axes, rows: pd.DataFrame, measure: Measure) -> None:
    """One measure, on a panel whose lines are named already."""
    if measure.bars:
        ((column, label),) = measure.series.items()
        marks.bars(panel, rows, column, label)
    else:
        marks.dots(panel, rows, measure.series, measure.colour)
    marks.undefined(panel, rows[list(measure.series)].isna().all(axis="columns"))
    for column, label in measure.ticks.items():
        marks.ticks(panel, rows[column], label)
    if measure.rule:
        marks.rule(panel, *measure.rule)

    panel.set_xlabel(measure.label)
    if measure.scale == "coefficient":
        marks.coefficient(panel)
    elif measure.scale != "number":
        marks.percent_ticks(panel, unit="" if measure.scale == "points" else "%")
    if measure.scale == "share":
        panel.set_xlim(-0.03, 1.03)


def _described(table: pd.DataFrame, names: list[str], measure: Measure) -> list[str]:
    spec = {"share": ".0%", "percent": ".1%", "points": "points"}.get(measure.scale, ".2f")
    sentences = [f"{measure.label}."]
    for column, entry in {**measure.series, **measure.ticks}.items():
        sentences.append(marks.span(table, column, entry or OBSERVED, *names, spec=spec))
    return sentences
