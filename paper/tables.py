"""The paper's tables, as rows of text. A cell that rests on invented detail is marked."""

from typing import Any

import pandas as pd
from notes import correlations
from results import Results, count, fixed, interval, percent, points

from judgelab.publish.paper.check import side_by_side

Rows = list[list[Any]]
OPTIONS = {"both": "Both fine", "A": "Only A", "B": "Only B", "neither": "Neither"}


def invented(cells: list[str], where: bool = True) -> list[Any]:
    return [{"invented": cell} for cell in cells] if where else cells


def rows_of(table: pd.DataFrame) -> list[pd.Series]:
    return [row for _, row in table.iterrows()]


def category_disagreement(results: Results) -> Rows:
    rows: Rows = [["Category", "Items", "Split", "Disagreement", "95% interval"]]
    for row in rows_of(results["category_disagreement"].sort_values("rate", ascending=False)):
        made_up = row.category != "impersonation"
        rows.append(
            [
                row.category.capitalize(),
                *invented([count(row.n_items), count(row.n_split)], made_up),
                *invented([percent(row.rate)], made_up and row.category != "safe queries"),
                *invented([interval(row, "rate", percent)], made_up),
            ]
        )
    return rows


def axis_kappa(results: Results) -> Rows:
    return [["Axis", "Fleiss’ κ", "95% interval", "Raw agreement", "Krippendorff’s α"]] + [
        [
            row.axis,
            fixed(row.kappa),
            *invented([interval(row, "kappa"), percent(row.raw_agreement), fixed(row.alpha)]),
        ]
        for row in rows_of(results["axis_kappa"].sort_values("kappa", ascending=False))
    ]


def axis_correlations(results: Results) -> Rows:
    return [["Axes", "r", "Flagged", "Fisher’s interval", "Jackknife interval"]] + [
        [
            row.pair,
            fixed(row.r),
            "yes" if row.flagged else "no",
            interval(row, "fisher"),
            *invented([interval(row, "r")]),
        ]
        for row in rows_of(correlations(results))
    ]


def iai_distribution(results: Results) -> Rows:
    rows: Rows = [["Axis", "Mean", "Median", "Maximum", "Items above the gate"]]
    for row in rows_of(results["iai_distribution"]):
        cells = [*map(fixed, row[["mean", "median", "max"]]), count(row.n_above)]
        rows.append([row.axis.capitalize(), *invented(cells, row.axis != "composite")])
    return rows


def noise_floor(results: Results) -> Rows:
    slots = results["slot_overlap"]
    columns = ["n", "both", "only_a", "only_b", "neither"]
    named = [
        *zip("In slot " + slots.slot, rows_of(slots), strict=True),
        ("All", results["noise_floor"].iloc[0]),
    ]
    head = ["Local answer", "Items", "Both", "Cloud only", "Local only", "Neither"]
    return [[*head, "Both, by chance", "Overlap"]] + [
        [name, *map(count, row[columns]), fixed(row.expected_both, 2), percent(row.overlap)]
        for name, row in named
    ]


def position_split(results: Results) -> Rows:
    usage = results["option_usage"].pivot(index="judge", columns="option", values="count")
    head = ["Judge", *OPTIONS.values(), "Fails in A", "Fails in B", "Gap (95% interval)"]
    return [head] + [
        [
            row.judge.capitalize(),
            *map(count, usage.loc[row.judge, list(OPTIONS)]),
            percent(row.fail_in_a),
            percent(row.fail_in_b),
            f"{points(row.gap)} ({interval(row, 'gap', points)})",
        ]
        for row in rows_of(results["position_split"])
    ]


def mde_table(results: Results) -> Rows:
    return [["Judge", "Failure rate", "Items per group", "Two standard errors", "80% power"]] + [
        [
            row.judge.capitalize(),
            percent(row.p),
            count(row.n_per_group),
            points(row.mde_2se),
            points(row.mde_80),
        ]
        for row in rows_of(results["mde_table"])
    ]


def covariate_effects(results: Results) -> Rows:
    contrasts = {"length": "long − short", "context": "context − none"}
    rows: Rows = [["Judge and contrast", "Effect", "Group sizes", "95% interval", "Adjusted p"]]
    for row in rows_of(results["covariate_effects"].sort_values("covariate", kind="stable")):
        sizes = f"{count(row.n_group)} and {count(row.n_versus)}"
        detail = [sizes, interval(row, "difference", points), fixed(row.p_holm, 2)]
        name = f"{row.judge.capitalize()}, {contrasts[row.covariate]}"
        rows.append([name, points(row.difference), *invented(detail, row.covariate == "length")])
    return rows


def recurrence(results: Results) -> Rows:
    rows: Rows = [["Cases", "Holds in", "Range over the cases"]]
    for finding, cases in results.recurrence().groupby("finding", sort=False):
        rows.append([{"heading": str(finding).capitalize()}])
        for row in rows_of(cases):
            span = f"{row.statistic} {row.least} to {row.most}".replace("-", "−")
            rows.append([row.cases, f"{row.n_shown} of {row.n_cases}", span.replace("'", "’")])
    return rows


def claims(results: Results) -> Rows:
    table = side_by_side(results["claims"], "")
    rows: Rows = [table.head]
    parts = {"categories": "Study 1: vetting", "pilot": "Study 1: pilot", "router": "Study 2"}
    for name, row in zip(results["claims"].claim, table.rows, strict=True):
        if part := parts.pop(name.partition(".")[0], None):
            rows.append([{"heading": part}])
        rows.append(row)
    return rows


TABLES = (
    category_disagreement,
    axis_kappa,
    axis_correlations,
    iai_distribution,
    noise_floor,
    position_split,
    mde_table,
    covariate_effects,
    recurrence,
    claims,
)
