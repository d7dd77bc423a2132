"""The walkthrough's three what-if figures, and the slider that redraws one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import judgestats
from judgelab.plots import marks
from judgelab.plots.canvas import Canvas
from judgelab.plots.style import BLUE, ORANGE, footnote, styled, to_svg
from judgelab.study import Study


def slide(plot: Callable[[Any], Figure], label: str, steps: Sequence[float], start: float) -> None:
    """Show a slider and its figure; where there is no kernel, the figure at its `start`.

    Every step is drawn now, and the browser picks among them. The kernel cannot be asked to redraw:
    after a move that arrives while a cell runs, ipykernel sends no "idle", and the slider waits
    for one before it reports another move.
    """
    from IPython.display import display
    from ipywidgets import Image, SelectionSlider, Stack, VBox, jsdlink

    figures = [plot(step) for step in steps]
    for figure in figures:
        footnote(figure, "Worked example: computed from a formula, not from judges’ answers")
    drawings, first = [to_svg(figure) for figure in figures], list(steps).index(start)
    size = {"max_width": "7in"}
    pictures = [Image(value=svg.encode(), format="svg+xml", layout=size) for svg in drawings]
    stack = Stack(pictures, selected_index=first)
    slider = SelectionSlider(
        options=[f"{step:,g}" for step in steps],
        index=first,
        description=label,
        style={"description_width": "initial"},
        layout={"width": "36em"},
    )
    jsdlink((slider, "index"), (stack, "selected_index"))
    still = {"image/svg+xml": drawings[first], "text/plain": figures[first].get_suptitle().strip()}
    display(VBox([slider, stack])._repr_mimebundle_() | still, raw=True)


@styled
def kappa_by_base_rate(percent: float, accuracy: float = 0.9) -> Figure:
    """Two judges who err independently, when `percent` of the items truly fail."""
    rates = np.append(np.linspace(0, 1, 101), percent / 100)
    raw = np.full(len(rates), accuracy**2 + (1 - accuracy) ** 2)  # both right, or both wrong
    flagged = rates * accuracy + (1 - rates) * (1 - accuracy)
    chance = flagged**2 + (1 - flagged) ** 2
    kappa = (raw - chance) / (1 - chance)

    title = (
        f"If {percent:g}% of items fail, the judges agree on {raw[-1]:.0%}; κ is {kappa[-1]:.2f}"
    )
    canvas = Canvas(None, title)
    (axes,) = canvas.panels()
    axes.plot(rates[:-1], raw[:-1], "--", color=ORANGE, label="Raw agreement")
    axes.plot(rates[:-1], kappa[:-1], color=BLUE, label="Cohen’s κ")
    axes.plot(rates[-1], kappa[-1], "o", color=BLUE)
    marks.percent_ticks(axes)
    axes.set_xlabel(f"Items that truly fail (each judge is right {accuracy:.0%} of the time)")
    axes.set(ylabel="Agreement (1 is perfect)", ylim=(0, 1))
    return canvas.finish()


@styled
def iai_by_panel_size(judges: int) -> Figure:
    """Every way in which a panel can split between the two ends of the scale."""
    ones = np.arange(judges + 1)
    iai = judgestats.iai(1.0 * (np.arange(judges) < ones[:, None]))

    title = (
        f"With {judges} judges IAI reaches {iai.max():.2f}, and a lone dissenter gives {iai[1]:.2f}"
    )
    canvas = Canvas(None, title)
    (axes,) = canvas.panels()
    axes.plot(ones, iai, "o-", color=BLUE, label="Population variance")
    axes.plot(ones, iai * judges / (judges - 1), "s--", color=ORANGE, label="Sample variance")
    axes.axhline(1, color="black", linewidth=1, label="The bound")
    axes.axhline(Study.iai_gate, **marks.RULE, label="The gate")
    axes.set(xlabel="Judges who score 1 while the rest score 0", xticks=ones)
    axes.set(ylabel="4 × variance", ylim=(-0.05, 2.1))
    return canvas.finish()


@styled
def power_by_sample_size(n: int, rate: float, effect: float) -> Figure:
    """Two groups of n, centred on `rate`. `effect` is the wanted difference in points."""
    variance = 2 * rate * (1 - rate)

    def power(difference: Any) -> Any:
        return judgestats.power(difference, n, variance, variance - difference**2 / 2)

    wanted, two_se = effect / 100, judgestats.mde_2se(rate, n)
    title = (
        f"{n:,} items per group find a {effect:g}-point difference {power(wanted):.0%} of the time"
    )
    canvas = Canvas(None, title)
    (axes,) = canvas.panels()
    differences = np.linspace(0, 1.4 * rate, 281)
    axes.plot(differences, power(differences), color=BLUE)
    axes.plot(wanted, power(wanted), "o", color=BLUE, label="The wanted difference")
    axes.plot(two_se, power(two_se), "s", color=ORANGE, label="Two standard errors")
    axes.axhline(0.8, **marks.RULE, label="80% power")
    marks.percent_ticks(axes, unit="")
    axes.set_xlabel(f"True difference around a rate of {rate:.1%} (percentage points)")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(ylabel="Chance of finding it", ylim=(0, 1.04))
    return canvas.finish()
