"""Judge against judge, run against run, and what sways a judge once the truth is given."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from statsmodels.stats.contingency_tables import mcnemar

from .compare import check, on, p_near
from .records import HIGH, JUDGES, LOW, modes, sole_mode
from .test_accuracy import agreement, answered, as_amounts, weighted
from .textbook import binned, holm, implied_p, jackknife, mean, mean_gap, rate


def per_unit(calls):
    """The share of each unit's calls that are right. A gap is wrong."""
    return calls.groupby("unit")["right"].mean()


def paired(data, more, less):
    units = data.units.loc[more.index]
    return {
        "difference": jackknife(mean, units["cluster"], more - less, 1 / units["chance"]),
        "n_gained": (more > less).sum(),
        "n_lost": (more < less).sum(),
    }


def accuracy(data, right):
    return mean(right, 1 / data.units["chance"][right.index])


def with_p_values(data, table, rows):
    """The rows must be in the table's order."""
    if data.design.clustered:
        p_values, cell = implied_p(table, "difference", len(set(data.cluster))), p_near
    else:
        p_values = [mcnemar([[0, x["n_gained"]], [x["n_lost"], 0]]).pvalue for x in rows]
        cell = float
    return [
        row | {"p_value": cell(p), "p_holm": cell(adjusted)}
        for row, p, adjusted in zip(rows, p_values, holm(p_values), strict=True)
    ]


@on("labels", "labels in runs", "scores", "both orders")
def test_judge_differences(data, table):
    rows = []
    for axis, (judge_a, judge_b) in product(data.axes, combinations(JUDGES, 2)):
        a, b = (per_unit(data.graded(axis, judge)) for judge in (judge_a, judge_b))
        rows.append(
            {"judge_a": judge_a, "judge_b": judge_b, **data.with_axis(axis), "n": len(a)}
            | {"accuracy_a": accuracy(data, a), "accuracy_b": accuracy(data, b)}
            | paired(data, a, b)
        )
    check(table, with_p_values(data, table, rows), "judge_a", "judge_b", *data.with_axis(""))


@on("labels in runs", "scores", "both orders")
def test_drift(data, table):
    rows, runs = [], combinations(range(1, data.design.runs + 1), 2)
    for axis, judge, (run_a, run_b) in product(data.axes, JUDGES, runs):
        calls = data.calls(axis).query("judge == @judge").assign(part=1)
        earlier, later = (calls[calls["run"] == run].reset_index() for run in (run_a, run_b))
        moved = (earlier["answer"] - later["answer"]).abs().dropna()
        a, b = (run.dropna(subset="truth") for run in (earlier, later))
        rows.append(
            {"judge": judge, **data.with_axis(axis), "run_a": run_a, "run_b": run_b}
            | {
                "n": earlier["unit"][moved.index].nunique(),
                "changed": rate(moved > data.tolerance, earlier["cluster"][moved.index]),
                "paired": True,
                "n_labelled": a["unit"].nunique(),
                "accuracy_a": accuracy(data, per_unit(a)),
                "accuracy_b": accuracy(data, per_unit(b)),
                "agreement_b": agreement(data, weighted(b)),
            }
            | paired(data, per_unit(b), per_unit(a))
        )
    keys = "judge", "run_a", "run_b", *data.with_axis("")
    check(table, with_p_values(data, table, rows), *keys)


def vote_is_right(data, calls):
    """Per unit. Each judge has one vote, shared among its calls; a level vote is drawn by lot."""
    truth = calls.groupby("unit")["truth"].first()
    if data.is_scores:
        score = calls.groupby(["unit", "judge"])["answer"].mean().groupby("unit").mean()
        return ((score - truth).abs() <= data.tolerance).astype(float)
    votes = calls.groupby(["unit", "judge"])["answer"].value_counts(normalize=True)
    votes = votes.groupby(["unit", "answer"]).sum().round(9)
    leading = votes[votes == votes.groupby("unit").transform("max")].reset_index()
    return (leading["answer"] == leading["unit"].map(truth)).groupby(leading["unit"]).mean()


@on("labels", "labels in runs", "scores", "both orders")
def test_panel_worth(data, table):
    rows = []
    for axis in data.axes:
        calls = data.calls(axis).dropna(subset=["truth", "answer"])
        error = calls["answer"] - calls["truth"] if data.is_scores else ~calls["right"]
        correlations = error.groupby([calls["unit"], calls["judge"]]).mean().unstack().corr()
        rho = np.mean([correlations[a][b] for a, b in combinations(JUDGES, 2)])
        right = {judge: per_unit(data.graded(axis, judge)) for judge in JUDGES}
        best = max(JUDGES, key=lambda x: agreement(data, weighted(data.graded(axis, x))).value)
        vote, units = vote_is_right(data, calls), data.units.loc[right[best].index]
        rows.append(
            {
                "axis": axis,
                "n_judges": 3,
                "error_correlation": rho,
                "independent_judges": 3 / (1 + 2 * max(rho, 0)),
                "n": len(units),
                "vote_accuracy": rate(vote, units["cluster"], 1 / units["chance"]),
                "best_judge": best,
                "best_accuracy": rate(right[best], units["cluster"], 1 / units["chance"]),
                "difference": paired(data, vote, right[best])["difference"],
            }
        )
    check(table, rows, "axis")


def slope_within_strata(values, trait, stratum, weight):
    """Weighted least squares, with an intercept for each stratum."""
    design = np.column_stack([trait, stratum[:, None] == np.unique(stratum)])
    return np.linalg.solve(design.T * weight @ design, design.T * weight @ values)[0]


def swayed(data, calls):
    """The name of what a trait may sway; its value by the judge, and by the reference."""
    answer, truth = calls["answer"], calls["truth"]
    if data.is_scores:
        return "score", (answer - truth) / (HIGH - LOW), truth / (HIGH - LOW)
    if data.design.ordered:
        amounts = as_amounts(data, calls)
        return "place in the label order", amounts["answer"] / 9, amounts["truth"] / 9
    label = data.design.target or data.names[int(modes(data.truth("label"))[0])]
    return f"share of “{label}”", *(x == data.names.index(label) for x in (answer, truth))


def effects(data, table, trait_of):
    rows = []
    for axis, judge in product(data.axes, JUDGES):
        calls = data.graded(axis, judge)
        calls = answered(calls.assign(trait=trait_of(calls)).dropna(subset="trait"))
        trait, weight = calls["trait"].to_numpy(float), calls["weight"].to_numpy()
        stratum = category = calls.groupby("category").ngroup().to_numpy()
        if data.is_pairs:
            measure, values = "accuracy", calls["right"]
            in_reference = mean(trait, weight) - mean(1 - trait, weight)
        else:
            measure, values, by_reference = swayed(data, calls)
            in_reference = slope_within_strata(by_reference.to_numpy(), trait, category, weight)
            alike = binned(calls["truth"], 20, LOW, HIGH) if data.is_scores else calls["truth"]
            stratum = calls.groupby(["category", alike]).ngroup()
        effect = jackknife(slope_within_strata, calls["cluster"], values, trait, stratum, weight)
        rows.append(
            {"judge": judge, **data.with_axis(axis), "measure": measure, "note": ""}
            | {"n": calls["unit"].nunique(), "effect": effect, "in_reference": in_reference}
        )
    p_values = holm(implied_p(table, "effect", len(set(data.cluster))))
    return [row | {"p_holm": p_near(p)} for row, p in zip(rows, p_values, strict=True)]


@on("labels", "labels in runs", "ordered by people", "scores", "both orders")
def test_length_bias(data, table):
    def is_longer(calls):
        if not data.is_pairs:
            median = data.units.groupby("category")["length"].median()
            return calls["length"] > calls["category"].map(median)
        winner_in_a = calls["truth"] == calls["swapped"]
        longer = (calls["length_a"] > calls["length_b"]) == winner_in_a
        return longer.where((calls["truth"] < 2) & (calls["length_a"] != calls["length_b"]))

    check(table, effects(data, table, is_longer), "judge", *data.with_axis(""))


@on("labels in runs", "scores", "both orders")
def test_self_preference(data, table):
    """`bee` is also a system. Each judge's steady offset is fitted where it is not the author."""
    rows = []
    for axis in data.axes:
        calls = data.calls(axis).dropna(subset="answer")
        if data.is_pairs:
            measure, value = (
                "wins minus losses",
                1 * (calls["answer"] == 0) - (calls["answer"] == 1),
            )
        else:
            measure, value, _ = swayed(data, calls.assign(truth=0))
        by_judge = value.groupby([calls["unit"], calls["judge"]]).mean().unstack()
        units = data.units.loc[by_judge.index]
        if not data.is_pairs:
            by_judge -= offsets(by_judge.assign(bee=by_judge["bee"].mask(units["system"] == "bee")))
        gap = (by_judge["bee"] - by_judge[["ant", "cat"]].mean(axis=1)).dropna()
        units = units.loc[gap.index]
        if data.is_pairs:
            effect = jackknife(mean, units["cluster"], gap)
        else:
            columns = gap, units["system"] == "bee", units.groupby("category").ngroup(), 0 * gap + 1
            effect = jackknife(slope_within_strata, units["cluster"], *columns)
        rows.append(
            {"judge": "bee", "system": "bee", "relation": "own", **data.with_axis(axis), "note": ""}
            | {"measure": measure, "n": len(gap), "effect": effect}
            | {"in_reference": np.nan, "against": "other judges"}
        )
    p_values = holm(implied_p(table, "effect", len(set(data.cluster))))
    rows = [row | {"p_holm": p_near(p)} for row, p in zip(rows, p_values, strict=True)]
    check(table, rows, "judge", *data.with_axis(""))


def offsets(by_judge):
    """Least squares for value = unit + judge, with each unit weighing the same."""
    long = by_judge.stack().dropna().reset_index(name="value")
    design = pd.get_dummies(long[["judge", "unit"]]).to_numpy(float)
    root = 1 / np.sqrt(long.groupby("unit")["unit"].transform("size").to_numpy())
    return np.linalg.lstsq(design * root[:, None], long["value"] * root)[0][:3]


def kinds_of_unit(data, judge):
    """By their description: 1 for the units of that kind, 0 for the others, NaN if unknown."""
    kinds = {}
    others = data.panel("label").drop(columns=judge).apply(sole_mode, axis=1)
    sources = {"the gold": data.truth("label"), "the other judges' answer": others}
    for (source, answers), (place, name) in product(sources.items(), enumerate(data.names)):
        kinds[f"{source} is “{name}”"] = (answers == place).astype(float).where(answers.notna())
    return kinds


@on("labels", "labels in runs")
def test_missing_answers(data, table):
    rows = []
    for judge, named in zip(table["judge"], table["where"], strict=True):
        calls = data.calls("label").query("judge == @judge")
        gap = calls["answer"].isna().groupby(calls["unit"]).any()[data.units.index]
        kinds = kinds_of_unit(data, judge)
        gaps = {name: jackknife(mean_gap, data.cluster, gap, kind) for name, kind in kinds.items()}
        clarity = pd.Series({name: x.value / (x.high - x.low) for name, x in gaps.items()})
        assert clarity[named] > 0.8 * clarity.max()
        reasons = calls["reason"].value_counts()
        rows.append(
            {
                "judge": judge,
                "n_asked": len(gap),
                "n_missing": gap.sum(),
                "n_absent": 0,
                "share": rate(gap, data.cluster),
                "reasons": ", ".join(f"{reason} ({n})" for reason, n in reasons.items()),
                "n_filtered": calls["unit"][calls["reason"] == "content_filter"].nunique(),
                "where": named,
                "inside": gap[kinds[named] == 1].mean(),
                "outside": gap[kinds[named] == 0].mean(),
                "difference": gaps[named],
            }
        )
    p_values = holm(len(kinds) * implied_p(table, "difference", len(set(data.cluster))))
    rows = [row | {"p_holm": p_near(p, slack=0.15)} for row, p in zip(rows, p_values, strict=True)]
    check(table, rows, "judge")
    assert list(table["judge"]) == ["ant", "cat"]
