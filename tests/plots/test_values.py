"""Marks stand at the table's values, beside the right names."""

import numpy as np
import pandas as pd
import pytest

import judgelab
import judgestats
from judgelab import plots


def labels(ticks):
    return [tick.get_text() for tick in ticks]


def cells(panel, marked):
    """By row and column name, what is written or framed in a heatmap."""
    rows, columns = labels(panel.get_yticklabels()), labels(panel.get_xticklabels())
    if marked == "frames":
        return {(rows[int(frame.get_y())], columns[int(frame.get_x())]) for frame in panel.patches}
    places = ((text.get_position(), text.get_text()) for text in panel.texts)
    return {(rows[int(y)], columns[int(x)]): text.split("\n")[0] for (x, y), text in places}


def test_dots_and_intervals(frames):
    table = judgelab.axis_kappa(frames["pilot"])
    figure = plots.axis_kappa(table)
    (panel,) = figure.axes
    assert labels(panel.get_yticklabels()) == ["R", "A", "C", "D"]
    rows = table.set_index("axis").loc[["R", "A", "C", "D"]]
    intervals, dots = panel.collections[2:4]
    np.testing.assert_allclose(dots.get_offsets()[:, 0], rows["kappa"])
    ends = np.array(intervals.get_segments())[..., 0]
    np.testing.assert_allclose(ends, rows[["kappa_low", "kappa_high"]])
    assert "Fleiss’ κ: from 0.30 (A) to 0.65 (D)." in plots.alt_text(figure)


def test_the_correlation_matrix(frames):
    panel = plots.axis_correlations(judgelab.axis_correlations(frames["pilot"]), 0.75).axes[0]
    printed = {"DR": "0.81", "CR": "0.54", "AR": "0.71", "CD": "0.76", "AD": "0.76", "AC": "0.70"}
    assert cells(panel, "texts") == {tuple(pair): r for pair, r in printed.items()}
    assert cells(panel, "frames") == {("D", "R"), ("C", "D"), ("A", "D")}


def test_the_iai_distribution_shows_each_item(frames):
    items = judgelab.iai(frames["pilot"])
    figure = plots.iai_distribution(judgelab.iai_distribution(frames["pilot"]), items)
    histogram, by_axis = figure.axes
    assert sum(bar.get_height() for bar in histogram.patches if bar.get_x() >= 0.8) == 10
    for axis, dots in zip(labels(by_axis.get_yticklabels()), by_axis.collections, strict=False):
        np.testing.assert_allclose(dots.get_offsets()[:, 0], np.sort(items[f"iai.{axis}"]))
    assert "10 of 40" in plots.alt_text(figure)


def test_the_curve_follows_the_formula_beyond_the_table_and_meets_the_wanted_effect(frames):
    (panel,) = plots.mde_table(judgelab.mde_table(frames["router"]), effect=1).axes
    for curve, formula in zip(panel.lines, [judgestats.mde_80, judgestats.mde_2se], strict=False):
        n, points = curve.get_data()
        np.testing.assert_allclose(points, 100 * formula(161 / 961, n), rtol=0.005)
        assert points.min() < 1


def test_the_confusion_matrix_has_the_reference_in_its_rows():
    records = {"item": range(6), "judge": "j", "gold": [*"aaaabb"], "label": [*"abbbbb"]}
    figure = plots.confusion(judgelab.confusion(judgelab.read(pd.DataFrame(records))))
    counts = {("j · a", "a"): "1", ("j · a", "b"): "3", ("j · b", "a"): "0", ("j · b", "b"): "2"}
    assert cells(figure.axes[0], "texts") == counts
    assert cells(figure.axes[0], "frames") == {("j · a", "a"), ("j · b", "b")}
    assert "j answers b where the gold is a, on 3 items" in plots.alt_text(figure)


def test_accuracy_stands_beside_the_constant_answer_and_a_person_on_the_same_footing(frames):
    tables = [
        f(frames["questions"]) for f in (judgelab.judge_accuracy, judgelab.judge_against_person)
    ]
    panel, _, against_people = plots.judge_accuracy(*tables).axes
    shown = labels(panel.get_yticklabels())
    rows, people = (x.set_index(x["judge"] + " · " + x["axis"]).loc[shown] for x in tables)
    marks, beside = (
        {marks.get_label(): marks.get_offsets()[:, 0].tolist() for marks in one.collections}
        for one in (panel, against_people)
    )
    assert [bar.get_width() for bar in panel.containers[0]] == pytest.approx(list(rows["accuracy"]))
    assert marks["Best constant answer"] == list(rows["baseline"])
    assert beside["Beyond chance"] == list(people["agreement"])
    assert beside["The person who is held out"] == list(people["person"])


def test_an_option_that_is_never_chosen_is_framed(frames):
    panel = plots.option_usage(judgelab.option_usage(frames["router"])).axes[0]
    assert cells(panel, "frames") == {("local", "B")}
    assert cells(panel, "texts")["local", "A"] == "326"


def test_the_iai_distribution_does_not_depend_on_the_order_of_its_table(frames):
    table, items = judgelab.iai_distribution(frames["pilot"]), judgelab.iai(frames["pilot"])
    as_given, turned = (plots.iai_distribution(one, items) for one in (table, table[::-1]))
    assert plots.to_svg(turned) == plots.to_svg(as_given)


def test_a_plot_that_is_given_the_frame_names_its_table(frames):
    with pytest.raises(judgelab.InputError, match=r"judgelab\.axis_kappa\(frame\)"):
        plots.axis_kappa(frames["pilot"])
