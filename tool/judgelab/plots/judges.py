"""Judge by judge: against the others, and the verdict."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from judgelab.conclusions.threshold import TONES
from judgelab.conclusions.verdict import outcome
from judgelab.plots import marks
from judgelab.plots.canvas import Canvas
from judgelab.plots.names import short
from judgelab.plots.rows import Measure, draw_rows, name_panels
from judgelab.plots.style import styled

COLOURS = {"bad": 3, "unsure": 1, "good": 0}  # places in the palette: red, orange and blue
SCOPES = {
    "reference": "vs gold",
    "axis": "between judges",
    "panel": "between judges",
    "judge": "vs itself",
    "category": "between judges",
}


@styled
def judge_profile(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Each judge's agreement with the others and with itself, and its leniency."""
    canvas = Canvas(ax, "Judge by judge")
    series = {"with_panel": "Against the other judges", "self_alpha": "Against its own second run"}
    agreement = Measure("Agreement beyond chance", series, "coefficient", rule=(0, ""))
    measures = table["measure"].unique()
    label = f"Leniency: {short(measures[0], 30)}" if len(measures) == 1 else "Leniency"
    leniency = Measure(label, {"leniency": series["with_panel"]}, rule=(0, ""))
    if table["leniency"].isna().all():
        table = table.drop(columns="leniency")
    worst_first = table.sort_values([column for column in series if column in table], kind="stable")
    draw_rows(canvas, worst_first, ["judge"], agreement, leniency, kept="those that agree least")
    return canvas.finish()


@styled
def verdict(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """Each row of the verdict against its threshold: first those against the reference."""
    canvas = Canvas(ax, "The verdict: does the interval clear its bar?")
    table = table[table["scope"] != "release"]  # which measures no agreement
    overall = table["name"].isin(["label", "verdicts"]) & table["scope"].isin(["axis", "panel"])
    named = table.assign(
        outcome=list(map(outcome, table.itertuples())),
        name=table["name"].mask(overall, "all items"),
        scope=table["scope"].replace(SCOPES),
        axis=table["axis"].mask(table["axis"] == table["name"]),
    )
    names = ["name", "axis", "scope"]
    room = len(canvas.fit(named, names)[0])
    place = table.groupby("scope").cumcount()  # the verdict has each scope's worst first
    shown = name_panels(canvas, named[place.rank(method="first") <= room], names)
    canvas.left_out(len(shown), len(table), "rows: the worst of each kind")
    panel = canvas.ax
    for name, code in shown[["outcome", "verdict"]].drop_duplicates().to_numpy():
        values = shown.filter(like="value").where(shown["outcome"] == name)
        marks.dots(panel, values, {"value": name.capitalize()}, COLOURS[TONES[code]])
    marks.undefined(panel, shown["value"].isna())
    marks.ticks(panel, shown["threshold"], "The bar")
    marks.coefficient(panel)
    panel.set_xlabel("Agreement, with 95% interval")
    for name, rows in named.groupby("outcome", sort=False)["name"]:
        count = f"{len(rows):,} of {len(table):,} rows (first: {short(rows.iloc[0], 60)})"
        canvas.alt_text.append(f"{str(name).capitalize()}: {count}.")
    return canvas.finish()
