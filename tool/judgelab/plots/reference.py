"""The judges against the gold."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from judgelab.plots import marks
from judgelab.plots.canvas import Canvas, naming
from judgelab.plots.names import short
from judgelab.plots.rows import Measure, draw_rows
from judgelab.plots.style import ORANGE, styled
from judgelab.study import Study

ACCURACY = Measure(
    "Answers that match the gold",
    {"accuracy": "Accuracy"},
    "share",
    bars=True,
    ticks={"baseline": "Best constant answer"},
)


@styled
def judge_accuracy(
    table: pd.DataFrame, against_person: pd.DataFrame | None = None, ax: Axes | None = None
) -> Figure:
    """Each judge beside the best constant answer.

    With the table `judge_against_person`, a third panel has it beside a person. That needs a panel
    of its own, since both are then graded by fewer people, which lowers any agreement.
    """
    canvas = Canvas(ax, "How often each judge is right")
    table = table.sort_values(["agreement", "accuracy"], kind="stable", ignore_index=True)
    if against_person is not None:
        in_order = table.filter(["judge", "axis"]).merge(against_person, "left")
        table = table.join(in_order.add_prefix("others_"))
    measures = [
        Measure(label, {column: "Beyond chance"}, "coefficient", rule=(0, ""))
        for column, label in (
            ("agreement", "Agreement with the gold"),
            ("others_agreement", "Agreement with all people but one"),
        )
    ]
    shown = draw_rows(canvas, table, ["judge"], ACCURACY, *measures)
    if against_person is not None:
        marks.ticks(canvas.axes[2], shown["others_person"], "The person who is held out", "x")
        marks.coefficient(canvas.axes[2], shown["others_person"].min())
    return canvas.finish()


@styled
def alt_test(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Each judge's winning rate and advantage, among those of the controls."""
    canvas = Canvas(ax, "The alternative annotator test")
    canvas.notes.append(f"The margin is {table['margin'].iloc[0]:g}.")
    replaced = Measure(
        "People whom it could replace", {"winning_rate": ""}, "share", rule=(0.5, "A pass")
    )
    wins = Measure("Items on which it does as well as a person", {"advantage": ""}, "share")
    draw_rows(canvas, table, ["judge"], replaced, wins, kept="the first")
    return canvas.finish()


@styled
def confusion(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """What each judge answers to the items with each reference, the least accurate judge first."""
    canvas = Canvas(ax, "What each judge answers, by what it should have")
    judge = naming(table, "judge")
    right = table["items"].where(table["reference"] == table["answer"], 0)
    totals = table.assign(right=right).groupby(judge)[["right", "items"]].transform("sum")
    ranked = table.assign(accuracy=totals["right"] / totals["items"])
    ranked = ranked.sort_values(["accuracy", *judge], kind="stable")
    rows = [*judge, "reference"]
    grid = ranked.pivot(index=rows, columns="answer", values="items").fillna(0)
    grid = grid.reindex(pd.MultiIndex.from_frame(ranked[rows].drop_duplicates()))
    grid = grid.loc[grid.sum(axis="columns") > 0, table["answer"].unique()]
    shown = marks.count_grid(canvas, grid, "Its answer", kept="the least accurate judges")
    reference = shown.index.get_level_values("reference").to_numpy()
    marks.frames(canvas.ax, reference[:, None] == shown.columns.to_numpy(), "Right", ORANGE)
    canvas.ax.set_ylabel(" · ".join([*judge, "gold"]).capitalize())
    errors = table[(right == 0) & (table["items"] > 0)]
    if errors.empty:
        return canvas.finish("Every answer is right.")
    worst = errors.nlargest(1, "items").iloc[0]
    return canvas.finish(
        f"The commonest error: {short(worst['judge'], 60)} answers {short(worst['answer'], 60)} "
        f"where the gold is {short(worst['reference'], 60)}, on {worst['items']:,.0f} items."
    )


@styled
def label_accuracy(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Recall and precision for each judge and label."""
    canvas = Canvas(ax, "Recall and precision by label")
    series = {"recall": "Recall", "precision": "Precision"}
    right = Measure("Share that is right", series, "share")
    draw_rows(canvas, table.sort_values("recall", kind="stable"), ["judge", "label"], right)
    return canvas.finish()


@styled
def category_accuracy(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Bars for the categories that go worst, each beside its best constant answer."""
    canvas = Canvas(ax, "Accuracy by category")
    names = ["judge", "category"] if table["judge"].nunique() > 1 else ["category"]
    draw_rows(canvas, table.sort_values("accuracy", kind="stable"), names, ACCURACY)
    return canvas.finish()


@styled
def corrected_rate(
    table: pd.DataFrame, study: Study | None = None, ax: Axes | None = None
) -> Figure:
    """The true rate as the gold and the judges estimate it, together and alone.

    Given a `study` with a scale, mean scores are drawn on it.
    """
    has_scale = bool(study and study.scale)
    canvas = Canvas(ax, f"Three estimates of the true {'mean' if has_scale else 'rate'}")
    table = on_own_scale(table, study or Study())
    missed = table.assign(missed=table["judges_rate"] - table["rate"])
    series = {"rate": "Gold and judges", "labels_only": "Gold alone", "judges_rate": "Judges alone"}
    rate = Measure("Rate, or mean as a share of the scale", series, "percent")
    if has_scale:
        rate = Measure("Mean score", series)
    draw_rows(canvas, marks.largest_first(missed, "missed"), ["quantity"], rate)
    if not has_scale:
        canvas.ax.set_xlim(0, None)
    return canvas.finish()


def on_own_scale(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """`corrected_rate` with each mean taken from a share of its axis's scale to the scale."""
    if not study.scale:
        return table
    low, high = np.array([study.scale_of(axis) for axis in table["quantity"]], float).T
    shares = table.filter(regex="^(judges_rate|labels_only|rate)")
    return table.assign(**shares.mul(high - low, axis="index").add(low, axis="index"))
