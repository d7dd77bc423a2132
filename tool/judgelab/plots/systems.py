"""The leaderboard."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from judgelab.plots import marks
from judgelab.plots.canvas import MAX_ROWS, Canvas
from judgelab.plots.rows import Measure, draw_rows
from judgelab.plots.style import styled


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
