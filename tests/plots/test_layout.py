"""What holds for every plot, on data that is crowded, awkward or nearly empty."""

import inspect
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import judgelab
from judgelab import plots
from judgelab.plots.names import shortened
from judgelab.plots.style import style

pytestmark = pytest.mark.filterwarnings("error")
PHONE = 340  # pixels, inside the margins of a screen of 390


def texts(figure):
    found = ElementTree.fromstring(plots.to_svg(figure)).iter("{http://www.w3.org/2000/svg}text")
    return [element.text.rstrip("\u200e") for element in found if element.text]


@pytest.mark.parametrize(
    "data", ["crowded", "questions", "many_axes", "nothing_shared", "router", "ablation"]
)
def test_on_a_phone_every_figure_is_legible_and_whole_and_has_alt_text(data, frames):
    summary = judgelab.summarise(frames[data])
    tables = summary.tables | {"iai": summary.evidence.get("iai")}
    figures = {name: plots.figure_of(name, tables, summary.study) for name in summary.tables}
    assert any(figures.values())
    for name, wide in figures.items():
        if wide is None:
            continue
        figure = plots.narrow(wide)
        sizes = re.findall(r"font(?:-size)?:[^;\"]*?([\d.]+)px", plots.to_svg(figure))
        assert min(map(float, sizes)) * PHONE / (72 * figure.get_figwidth()) >= 11, name
        with style():
            drawn = figure.get_tightbbox()
        assert -0.05 < drawn.x0 < drawn.x1 < figure.get_figwidth() + 0.05, name
        assert figure.get_figheight() < 11.5, name
        assert not re.search(r"\b(nan|None)\b", " ".join([plots.alt_text(wide), *texts(figure)]))
        assert len(plots.alt_text(wide)) > len(wide.get_suptitle().strip()) + 10, name


def test_every_plot_takes_ax():
    drawn = [name for name in plots.__all__ if name in dir(judgelab)]
    assert len(drawn) > 20
    assert all("ax" in inspect.signature(getattr(plots, name)).parameters for name in drawn)


@pytest.mark.parametrize(("name", "panels"), [("power", 1), ("position_split", 2)])
def test_a_plot_keeps_to_the_ax_that_it_is_given(name, panels, frames):
    figure = Figure(figsize=(12, 4))
    mine, given = figure.subplots(1, 2)
    room = given.get_position()
    assert getattr(plots, name)(getattr(judgelab, name)(frames["router"]), ax=given) is figure
    assert given.has_data() and given.get_title("left") and not mine.has_data()
    assert len(figure.axes) == 1 + panels
    assert min(axes.get_position().x0 for axes in figure.axes[1:]) == pytest.approx(room.x0)
    assert (tuple(figure.get_size_inches()), figure.get_suptitle()) == ((12, 4), "")


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("category_disagreement", 25),
        ("judge_profile", 33),
        ("noise_floor", 33),
        ("option_usage", 33),
    ],
)
def test_a_crowded_figure_names_every_row_and_keeps_names_as_text(name, rows, frames, awkward):
    figure = getattr(plots, name)(getattr(judgelab, name)(frames["crowded"]))
    shown = "\n".join(texts(figure))
    assert [name for name in awkward if name not in shown] == []
    assert len({label.get_text() for label in figure.axes[0].get_yticklabels()}) == rows
    assert sum(axes.get_position().width for axes in figure.axes) > 0.4


def test_a_figure_that_leaves_rows_out_keeps_the_worst_and_says_so():
    rng = np.random.default_rng(0)
    item, judge = np.divmod(np.arange(200 * 60), 60)
    wrong = rng.random(len(item)) < np.where(judge == 57, 0.5, 0.05)
    records = {"item": item, "judge": judge, "gold": item % 2, "label": (item + wrong) % 2}
    frame = judgelab.read(pd.DataFrame(records))
    for name in ("judge_accuracy", "judge_profile", "noise_floor", "verdict", "confusion"):
        figure = getattr(plots, name)(getattr(judgelab, name)(frame))
        assert figure.axes[0].get_yticklabels()[0].get_text().split()[0] == "57", name
        assert "Showing 40 of" in " ".join(figure.get_supxlabel().split())
        assert "57" in plots.alt_text(figure)


def test_an_undefined_value_is_named_and_not_drawn(frames):
    assert "undefined" in texts(plots.axis_kappa(judgelab.axis_kappa(frames["nothing_shared"])))


def test_the_same_table_gives_the_same_bytes_and_a_footnote_is_left_as_written(frames):
    def svg():
        pilot = frames["pilot"]
        figure = plots.iai_distribution(judgelab.iai_distribution(pilot), judgelab.iai(pilot))
        plots.footnote(figure, "Simulated <data> 0.123456\x07")
        return plots.to_svg(plots.narrow(figure))

    assert (first := svg()) == svg()
    assert ">Simulated &lt;data&gt; 0.123456<" in first


@given(st.lists(st.text("ab W网", max_size=4), unique=True), st.integers(0, 40), st.integers(0, 40))
def test_shortened_names_still_differ(middles, before, after):
    names = shortened(["x" * before + middle + "y" * after for middle in middles], 20)
    assert len(set(names)) == len(middles)
    assert all(len(name) <= 25 for name in names)


def test_an_svg_does_not_depend_on_the_last_bit_of_its_layout():
    def drawn(left):
        figure = Figure()
        figure.add_axes((left, 0.1, 0.7, 0.7)).plot([0, 1])
        return plots.to_svg(figure)

    assert "clip-path" in drawn(0.1)
    assert drawn(0.1) == drawn(0.1 + 1e-15)
