"""Judge by judge: against the others, its slots and options, and the verdict."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from judgelab.conclusions.threshold import TONES
from judgelab.conclusions.verdict import outcome
from judgelab.plots import marks
from judgelab.plots.canvas import Canvas, naming
from judgelab.plots.names import short
from judgelab.plots.rows import OBSERVED, Measure, draw_rows, name_panels
from judgelab.plots.style import RED, styled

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


@styled
def position_split(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """How far each judge favours a slot, what that does to the target, and swap consistency."""
    canvas = Canvas(ax, "Does the slot decide the verdict?")
    worst_first = marks.largest_first(table.assign(lean=table["balanced_a_share"] - 0.5), "lean")
    label = "Picks for slot A, both orders weighted alike"
    picks = Measure(label, {"balanced_a_share": OBSERVED}, "share", rule=(0.5, "No preference"))
    slots = {"fail_in_a": "Target in slot A", "fail_in_b": "Target in slot B"}
    fails = Measure("Failure rate of the target", slots, "percent", colour=1)
    swaps = Measure("Same answer in both orders", {"swap_consistency": OBSERVED}, "share")
    draw_rows(canvas, worst_first, ["judge"], picks, fails, swaps, kept="the most one-sided")
    if "fail_in_a" in table:
        canvas.axes[1].set_xlim(0, None)
    if table["confounded"].any():
        canvas.notes.append("With systems in fixed slots, slot and system cannot be told apart.")
    return canvas.finish()


@styled
def option_usage(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    """A grid of judges and options, the most one-sided judge first."""
    canvas = Canvas(ax, "How often each judge chooses each option")
    names = naming(table, "judge")
    counts = table.pivot(index=names, columns="option", values="count")[table["option"].unique()]
    top_share = counts.max(axis="columns") / counts.sum(axis="columns")
    most_one_sided = top_share.sort_values(ascending=False, kind="stable").index
    shown = marks.count_grid(
        canvas, counts.loc[most_one_sided], "Option", kept="the most one-sided"
    )
    marks.frames(canvas.ax, shown == 0, "Never chosen", RED)
    what = "An option’s share of a judge’s answers"
    return canvas.finish(marks.span(table, "share", what, "judge", "option", spec=".0%"))
