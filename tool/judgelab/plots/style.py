"""The one look that all figures share, and how a figure becomes an SVG."""

import io
import re
import textwrap
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from html import escape
from typing import Any, ParamSpec

import matplotlib.style
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from judgelab.errors import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ as well.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PALETTE = [BLUE, ORANGE, GREEN, RED, "#CC79A7", "#56B4E9", "#F0E442", "#000000"]
MARKERS = "osD^vPX*"
INK, GREY, PALE, SKY = "#222222", "#666666", "#E4E4E4", "#A9D3EE"

WIDE, NARROW = 7.0, 3.4  # inches: a page, and a column or a phone
SMALL = 8  # points. No text is smaller, so a narrow figure on a phone has letters of 11 px

STYLE: dict[Any, Any] = {
    **sns.axes_style("whitegrid"),
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "figure.titlesize": 10,
    "figure.titleweight": "bold",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Noto Sans"],
    "font.size": SMALL,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse matplotlib's default, Type 3
    "text.color": INK,
    "text.parse_math": False,  # a category may be called $a_b_c$
    "svg.fonttype": "none",  # the viewer's fonts draw Arabic and Chinese
    "svg.hashsalt": "judgelab",  # the same figure gives the same bytes
}

P = ParamSpec("P")


class Chart(Figure):
    """A figure that holds one plot. It shows itself in a notebook, and can be redrawn narrower."""

    redraw: Callable[..., Figure]

    def __init__(self, width: float = WIDE, tallest: float = 9, titled: bool = True) -> None:
        super().__init__(figsize=(width, 3), layout="constrained")
        self.tallest = tallest  # in inches, for the panels: rows that need more are left out
        self.titled = titled
        self.footnotes: list[str] = []

    def savefig(self, *args: Any, **options: Any) -> None:
        with style():  # ticks are made, and fonts chosen, only now
            super().savefig(*args, **options)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"image/svg+xml": to_svg(self), "text/plain": alt_text(self)}


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def styled(plot: Callable[P, Figure]) -> Callable[P, Figure]:
    """Draw in the project's style, and leave the caller's own settings alone."""

    @wraps(plot)
    def draw(*args: P.args, **kwargs: P.kwargs) -> Figure:
        if args and isinstance(args[0], pd.DataFrame) and "settings" in args[0]:
            table = f"judgelab.{plot.__name__}(frame)"
            raise InputError(f"This plot draws a table, not the frame. Give it {table}.")
        with style():
            figure = plot(*args, **kwargs)
        if isinstance(figure, Chart):
            figure.redraw = partial(draw, *args, **kwargs)
        return figure

    return draw


def narrow(figure: Figure) -> Figure:
    """A plot that was drawn without `ax`, redrawn for a phone or for one column of a paper."""
    if not isinstance(figure, Chart):
        raise TypeError("Only a figure that a plot made for itself, without `ax`, can be redrawn.")
    with style():
        redrawn = figure.redraw(ax=Chart(NARROW).subplots())
    for text in figure.footnotes:
        footnote(redrawn, text)
    return redrawn


def alt_text(figure: Figure) -> str:
    """What the figure shows, in words, computed from its table."""
    return str(figure.get_label())


def footnote(figure: Figure, text: str | None) -> None:
    """Add small print under the figure, such as where the data comes from, if there is any."""
    if not text:
        return
    if isinstance(figure, Chart):
        figure.footnotes.append(text)
    small_print(figure, text)


def small_print(figure: Figure, text: str) -> None:
    added = wrapped(text, figure.get_figwidth() - 0.1)
    lines = "\n".join(filter(None, [figure.get_supxlabel(), added]))
    figure.supxlabel(lines, x=0.01, ha="left", size=SMALL, color=GREY)
    figure.set_figheight(figure.get_figheight() + 0.14 * len(added.splitlines()))


def wrapped(text: str, inches: float, size: float = SMALL) -> str:
    """Text broken into lines that fit the width."""
    letters = max(int(inches * 72 / (0.56 * size)), 10)
    return textwrap.fill(one_line(text), letters, max_lines=6, placeholder="…")


def one_line(text: object) -> str:
    """One line of text without the control characters that XML forbids."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", str(text))


def to_svg(figure: Figure) -> str:
    """The figure as SVG, with its alt text. The same figure gives the same text."""
    file = io.StringIO()
    with style():
        figure.savefig(
            file, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    svg = file.getvalue()
    # Two decimals of a point are finer than any screen, and hide differences between processors.
    svg = re.sub(r"<[^>]+>", _rounded, svg[svg.index("<svg") :])
    # Matplotlib names a clip path after its corners, down to the last bit.
    for name, outline in re.findall(r'<clipPath id="(\w+)">\s*(<[^>]+>)', svg):
        svg = svg.replace(name, f"clip{zlib.crc32(outline.encode()):08x}")
    return svg.replace(">", f">\n <desc>{escape(one_line(alt_text(figure)))}</desc>", 1)


def _rounded(tag: re.Match[str]) -> str:
    return re.sub(r"-?\d+\.\d{3,}", lambda number: f"{round(float(number[0]), 2) + 0.0:g}", tag[0])
