"""The room that a plot draws in: its panels, row names, title, legend and notes."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from judgelab.plots.names import shortened
from judgelab.plots.style import GREY, SMALL, Chart, footnote, small_print, style, wrapped

MAX_ROWS = 40


class Canvas:
    """The caller's `ax`, or a figure of the plot's own, which grows to fit what is drawn."""

    def __init__(self, ax: Axes | None, title: str) -> None:
        self.ax = ax or Chart().subplots()
        self.title = title
        self.notes: list[str] = []  # in small print under the figure
        self.alt_text: list[str] = []  # in sentences
        self.axes = [self.ax]
        figure = self.ax.figure.figure  # the whole figure, also from within a subfigure
        assert isinstance(figure, Figure)
        self.figure = figure
        self.own = isinstance(figure, Chart)
        self.width = float((figure.bbox if self.own else self.ax.bbox).width / figure.dpi)
        self.narrow = self.width < 4.5
        self.stacked = self.narrow and self.own

    def panels(self, count: int = 1, height: float = 2.4) -> list[Axes]:
        """Divide the room into panels `height` inches high: side by side, or stacked if narrow."""
        if self.own:
            self.figure.set_figheight(height * count if self.stacked else height)
        if count > 1:
            left, bottom, right, top = self.ax.get_position().extents
            place = self.ax.get_subplotspec()
            if place is None:
                place = self.figure.add_gridspec(left=left, bottom=bottom, right=right, top=top)[0]
            grid = place.subgridspec(*((count, 1) if self.stacked else (1, count)))
            self.ax.set_subplotspec(grid[0])
            self.axes += [self.ax.figure.add_subplot(grid[n]) for n in range(1, count)]
        return self.axes

    def fit(
        self, table: pd.DataFrame, names: list[str], series: int = 1, panels: int = 1
    ) -> tuple[list[str], float]:
        """The labels of as many first rows as fit, and a row's height with `series` dots in it."""
        labels = self.labels(table.head(MAX_ROWS), *names)
        lines = max((label.count("\n") + 1 for label in labels), default=1)
        step = max(0.04 + 0.13 * lines, 0.1 + 0.065 * series)
        return labels[: self.room_for(len(table), step, panels)], step

    def room_for(self, rows: int, row_height: float, panels: int = 1) -> int:
        """How many of these rows, each so many inches high, a panel can have."""
        if not isinstance(self.figure, Chart):
            return min(rows, MAX_ROWS)
        height = self.figure.tallest / (panels if self.stacked else 1)
        room = int((height - 0.65) / row_height)
        # It is better to be a little taller than to leave out a row or two.
        return min(rows if rows <= 1.1 * room else room, MAX_ROWS)

    def labels(self, table: pd.DataFrame, *names: str) -> list[str]:
        """A label for each row, from these columns and, if there are several, its axis."""
        columns = [name for name in naming(table, *names) if table[name].notna().any()]
        width = 22 if self.narrow else {1: 40, 2: 26}.get(len(columns), 20)
        parts = [shortened(table[column].fillna(""), width) for column in columns]
        rows = [list(filter(None, row)) for row in zip(*parts, strict=True)]
        too_long = self.narrow and any(len(" · ".join(row)) > width + 2 for row in rows)
        return [("\n" if too_long else " · ").join(row) for row in rows]

    def left_out(self, shown: int, total: int, what: str) -> None:
        if shown < total:
            self.notes.append(f"Showing {shown:,} of {total:,} {what}.")

    def finish(self, *alt_text: str) -> Figure:
        """Add the title, one legend for all panels, and the notes. `alt_text` is more sentences."""
        # Row names can take almost half of a narrow figure.
        room = 0.58 * self.width if self.stacked else 0.7 * self.width / len(self.axes)
        for panel in self.axes:
            panel.set_xlabel(wrapped(panel.get_xlabel(), room))
            if own_legend := panel.get_legend():  # seaborn's
                own_legend.remove()
        legend = {
            label: handle
            for panel in self.axes
            for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
        }
        title = self.title if self.title.endswith("?") else f"{self.title}."
        self.figure.set_label(" ".join([title, *self.alt_text, *alt_text]).strip())
        if isinstance(self.figure, Chart):
            _head(self.figure, self.title, legend)
            if self.notes:
                small_print(self.figure, " ".join(self.notes))
            return self.figure
        self.ax.set_title(wrapped(self.title, self.width, 10))
        if legend:
            self.axes[-1].legend(legend.values(), legend, frameon=True)
        under = ("axes fraction", self.ax.xaxis.label)
        notes = wrapped(" ".join(self.notes), self.width)
        self.ax.annotate(notes, (0, -0.3), xycoords=under, va="top", size=SMALL, color=GREY)
        return self.figure


@contextmanager
def blank(title: str, note: str | None = None) -> Iterator[Axes]:
    """Empty axes to draw on, in the look of the other figures. Afterwards, show `ax.figure`."""
    with style():
        canvas = Canvas(None, title)
        (ax,) = canvas.panels()
        yield ax
        footnote(canvas.finish(), note)


def naming(table: pd.DataFrame, *names: str) -> list[str]:
    """The columns that tell the rows apart: `names`, and `axis` where there are several."""
    if "axis" in table and "axis" not in names and table["axis"].nunique() > 1:
        return [*names, "axis"]
    return list(names)


def name_rows(panel: Axes, labels: list[str]) -> None:
    panel.set_yticks(range(len(labels)), labels, size=SMALL, linespacing=1)
    panel.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    panel.grid(False, axis="y")
    # Bands lead the eye from a name to its marks.
    for row in range(1, len(labels), 2):
        panel.axhspan(row - 0.5, row + 0.5, color="#F5F5F5", linewidth=0, zorder=0)


def _head(chart: Chart, title: str, legend: dict[str, Artist]) -> None:
    width = chart.get_figwidth()
    title = wrapped(title, width, 11.5) if chart.titled else ""
    sizes = [0.36 + 0.06 * len(label) for label in legend]  # in inches, with the marker
    columns = max(len(sizes), 1)
    while columns > 1 and sum(map(max, np.array_split(sizes, columns))) > width - 0.1:
        columns -= 1
    title_height = 0.17 * len(title.splitlines()) + 0.04
    legend_height = 0.17 * ceil(len(legend) / columns)
    height = chart.get_figheight() + title_height + legend_height
    chart.set_figheight(height)
    # The layout leaves room for the title alone, so blank lines under it make room for the legend.
    lines = [*title.splitlines(), *[" "] * round(legend_height / 0.17)]
    chart.suptitle("\n".join(lines), x=0.01, ha="left", linespacing=1.25)
    if legend:
        below_title = offset_copy(chart.transFigure, chart, x=0.03, y=-title_height)
        chart.legend(
            legend.values(),
            legend,
            loc="upper left",
            bbox_to_anchor=(0, 1),
            bbox_transform=below_title,
            borderaxespad=0,
            ncols=columns,
            columnspacing=1.2,
            handlelength=1.6,
            handletextpad=0.5,
        )
