"""The marks that figures are made of: dots with intervals, bars, a grid of cells, a rule."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from judgelab.plots.canvas import Canvas, naming
from judgelab.plots.names import short, shortened
from judgelab.plots.style import GREY, INK, MARKERS, PALETTE, SKY

RULE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1, "zorder": 1.5}
DOT: dict[str, Any] = {"edgecolor": "white", "linewidth": 0.5, "zorder": 3}


def dots(panel: Axes, table: pd.DataFrame, series: Mapping[str, str], first: int) -> None:
    """A dot per row for each column in `series` (column: legend entry), with its 95% interval.

    `first` is the first series' place in the palette.
    """
    for index, (column, label) in enumerate(series.items()):
        y = np.arange(len(table)) + (index - (len(series) - 1) / 2) * 0.75 / len(series)
        colour, marker = PALETTE[first + index], MARKERS[first + index]
        _intervals(panel, table, column, y, colour)
        x = _numbers(table[column])
        if not np.isnan(x).all():
            panel.scatter(x, y, color=colour, marker=marker, label=label, **DOT)


def bars(panel: Axes, table: pd.DataFrame, column: str, label: str) -> None:
    """A bar per row for a share, with its 95% interval."""
    y = np.arange(len(table))
    panel.barh(y, _numbers(table[column]), 0.66, color=SKY, linewidth=0, label=label)
    _intervals(panel, table, column, y, PALETTE[0])


def undefined(panel: Axes, rows: pd.Series) -> None:
    place = panel.get_yaxis_transform()
    for row in np.flatnonzero(rows).tolist():
        panel.text(0.5, row, "undefined", transform=place, ha="center", va="center", color=GREY)


def ticks(panel: Axes, values: pd.Series, label: str, marker: str = "|") -> None:
    """A reference value that differs from row to row."""
    if values.notna().any():
        size = 110 if marker == "|" else 28
        rows = range(len(values))
        panel.scatter(_numbers(values), rows, size, INK, marker=marker, label=label, zorder=2.5)


def rule(
    panel: Axes, x: float, label: str | None = None, dashes: Literal["--", ":"] = "--"
) -> None:
    """The reference line that the reader compares with."""
    panel.axvline(x, label=label, **RULE).set_linestyle(dashes)


def heatmap(canvas: Canvas, panel: Axes, grid: pd.DataFrame, label: str, **options: Any) -> None:
    """Values up to 1 as shades, with `label` on the colour bar. Options go to seaborn."""
    columns = shortened(grid.columns, 20)
    # A narrow figure has no room for a colour bar that only repeats the cells' numbers.
    has_bar = bool(label) and (not canvas.narrow or options["annot"] is False)
    sns.heatmap(
        grid.astype(float),
        vmax=1,
        cmap=sns.color_palette("RdBu" if options.setdefault("vmin", 0) < 0 else "Blues", 20),
        linewidths=0.5,
        xticklabels=columns,
        yticklabels=list(grid.index),
        cbar=has_bar,
        cbar_kws={"label": label, "aspect": max(12, len(grid))},
        ax=panel,
        **options,
    )
    if label and not has_bar:
        canvas.notes.append(f"Shade: {label}.")
    longest = max(map(len, columns))
    if longest * len(columns) > 9 * canvas.width / len(canvas.axes):
        turned = {"rotation": 40, "va": "top"} if longest > 3 else {"rotation": 90, "va": "center"}
        for name in panel.get_xticklabels():
            name.set(rotation_mode="anchor", ha="right", **turned)
        if canvas.own:
            canvas.figure.set_figheight(canvas.figure.get_figheight() + 0.04 * longest)
    else:
        panel.tick_params(axis="x", rotation=0)
    panel.tick_params(axis="y", rotation=0)
    panel.set(xlabel="", ylabel="")
    panel.grid(False)


def count_grid(
    canvas: Canvas, grid: pd.DataFrame, what: str, kept: str = "the worst"
) -> pd.DataFrame:
    """A grid of counts, shaded by their share of the row. Returns the part that fits."""
    most_used = grid.sum().nlargest(10 if canvas.narrow else 25).index
    names = grid.index.to_frame(index=False)
    labels, step = canvas.fit(names, list(names.columns))
    shown = grid.loc[:, grid.columns.isin(most_used)].head(len(labels))
    canvas.left_out(len(shown), len(grid), f"rows: {kept}")
    canvas.left_out(shown.shape[1], grid.shape[1], "columns: the most used")
    shares = shown.div(grid.sum(axis="columns").head(len(shown)), axis="index")
    shares.index = pd.Index(labels)
    (panel,) = canvas.panels(height=0.7 + (step + 0.02) * max(len(shown), 4))
    numbered = shown.shape[1] <= 1.5 * canvas.width
    heatmap(
        canvas, panel, shares, "Share of the row", annot=shown if numbered else False, fmt=",.0f"
    )
    panel.set_xlabel(f"{what} (counts)" if numbered else what)
    return shown


def frames(panel: Axes, cells: ArrayLike | pd.DataFrame, label: str, colour: str = INK) -> None:
    """A frame around each of a heatmap's cells that is true."""
    for row, column in np.argwhere(np.asarray(cells)):
        frame = Rectangle((column + 0.03, row + 0.06), 0.94, 0.88, fill=False, edgecolor=colour)
        frame.set(linewidth=1.4, label=label)
        panel.add_patch(frame)


def coefficient(panel: Axes, lowest: float = 0) -> None:
    """An axis that shows both 0 and 1, so that a coefficient is seen at its true size."""
    panel.set_xlim(min(panel.get_xlim()[0], -0.05, lowest - 0.05), 1.05)


def percent_ticks(panel: Axes, unit: str = "%") -> None:
    panel.xaxis.set_major_formatter(lambda x, _: f"{round(100 * x, 6):zg}{unit}".replace("-", "−"))


def largest_first(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """The rows in order of their distance from 0."""
    return table.sort_values(column, key=np.abs, ascending=False, kind="stable")


def span(table: pd.DataFrame, column: str, what: str, *names: str, spec: str = ".2f") -> str:
    """For alt text: "κ: from 0.30 (A) to 0.65 (D)", with the rows named by `names`.

    `spec` is a number format, or "points" for a difference between shares.
    """
    known = table.dropna(subset=column).sort_values(column, kind="stable")
    if known.empty:
        return f"{what}: undefined."
    values, ends = [], []
    for _, row in known.iloc[[0, -1]].iterrows():
        value = f"{100 * row[column]:z.1f} points" if spec == "points" else f"{row[column]:z{spec}}"
        name = ", ".join(short(name, 60) for name in row[naming(table, *names)].dropna())
        values.append(value.replace("-", "−"))
        ends.append(f"{values[-1]} ({name})" if name else values[-1])
    if len(known) == 1:
        return f"{what}: {ends[0]}."
    if values[0] == values[1]:
        return f"{what}: {values[0]} throughout."
    return f"{what}: from {ends[0]} to {ends[1]}."


def _intervals(panel: Axes, table: pd.DataFrame, column: str, y: np.ndarray, colour: str) -> None:
    if f"{column}_low" in table:
        low, high = _numbers(table[f"{column}_low"]), _numbers(table[f"{column}_high"])
        panel.hlines(y, low, high, colour, linewidth=1.4)


def _numbers(values: pd.Series) -> np.ndarray:
    return values.to_numpy(float, na_value=np.nan)
