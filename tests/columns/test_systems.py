"""Systems, true rates and splits by `meta`. Biased judges are tested with the analyses."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit

import judgelab

from .compare import That, check, near, on, p_near
from .records import HIGH, JUDGES, LOW, SYSTEMS
from .test_sample_size import smallest_effect
from .textbook import Interval, holm, implied_p, jackknife, mean, mean_gap, rate


def first_wins(answers):
    """The first system's share of each answer. A draw is half a win."""
    return answers.map({0: 1, 1: 0, 2: 0.5, 3: 0.5, 4: 0.5}).astype(float)


def mean_score(scores, cluster):
    """On the scale, with the interval of a share."""
    found = rate((scores - LOW) / (HIGH - LOW), cluster)
    return Interval(*(LOW + (HIGH - LOW) * x for x in (found.value, found.low, found.high)))


def log_odds_by_order(won, swapped):
    """With two systems, Bradley–Terry is exact: each order gives the strength ± the slot effect."""
    return logit(won[swapped == 0].mean()), logit(won[swapped == 1].mean())


def chance_of_winning(won, swapped):
    return (won[swapped == 0].mean() + won[swapped == 1].mean()) / 2


def votes(calls):
    calls = calls.query("run == 1").dropna(subset="answer")
    return calls["cluster"], first_wins(calls["answer"]), calls["swapped"]


def difference(data, axis):
    """The first system minus the second: by the judges, and by the gold."""
    if data.is_pairs:
        by_judges = jackknife(lambda *x: 2 * chance_of_winning(*x) - 1, *votes(data.calls(axis)))
        return by_judges, jackknife(mean, data.cluster, 2 * first_wins(data.truth(axis)) - 1)
    first, both = data.units["system"] == SYSTEMS[0], data.panel(axis).mean(axis=1)
    return [jackknife(mean_gap, data.cluster, x, first) for x in (both, data.truth(axis))]


def at_equal_length(data, won, place):
    """A logistic regression of the gold on the difference in length, at a difference of 0."""
    calls = (
        pd.DataFrame(data.records).query("judge == 'ant'").drop_duplicates("item").set_index("item")
    )
    longer = (calls["length_a"] - calls["length_b"]) / (calls["length_a"] + calls["length_b"])
    longer = data.units["item"].map(longer.where(calls["slot_a"] == SYSTEMS[place], -longer))

    def chance(won, longer):
        return expit(
            sm.GLM(np.asarray(won), sm.add_constant(np.asarray(longer)), sm.families.Binomial())
            .fit()
            .params[0]
        )

    return jackknife(chance, data.cluster, won, longer)


@on("scores", "one order")
def test_system_scores(data, table):
    rows = []
    for axis, (place, system) in product(data.axes, enumerate(SYSTEMS)):
        if data.is_pairs:
            cluster, won, swapped = votes(data.calls(axis))
            won, truth = (abs(place - x) for x in (won, first_wins(data.truth(axis))))
            plain, mirrored = log_odds_by_order(won, swapped)
            row = {
                "judges_score": jackknife(chance_of_winning, cluster, won, swapped),
                "score": rate(truth, data.cluster),
                "measure": f"win rate against {SYSTEMS[1 - place]}",
                "kind": "wins",
                "opponent": "",
                "unbounded": False,
                "one_slot": False,
                "at_equal_length": at_equal_length(data, truth, place),
                "strength": logit(truth.mean()) / 2,
                "slot_effect": (plain - mirrored) / 2 * (-1) ** place,
                "group": 1,
            }
        else:
            own = data.units["system"] == system
            truth, judged = data.truth(axis)[own], data.panel(axis).mean(axis=1)[own]
            row = {
                "judges_score": mean_score(judged, data.cluster[own]),
                "score": mean_score(truth, data.cluster[own]),
                "measure": "mean score",
                "kind": "mean",
                "n_absent": 0,
            }
        _, gap = difference(data, axis)
        rank = 1 if (gap.value > 0) == (place == 0) else 2
        ends = (rank, rank) if gap.low * gap.high > 0 else (1, 2)
        rows.append(
            row
            | {"system": system, "axis": axis, "n": len(truth), "n_labelled": len(truth)}
            | {"rank": Interval(rank, *ends, exact=True), "n_clusters": len(set(data.cluster))}
            | {"corrected": True, "source": "gold", "note": ""}
        )
    check(table, rows, "axis", "system")


def to_settle(p, n_prompts, row):
    """More prompts, each labelled: as many as make an 80% chance, or else nine times as many."""

    def chance(growth):
        z = stats.norm(stats.norm.isf(p / 2) * np.sqrt(growth), np.sqrt(growth - 1))
        return z.sf(1.96) + z.cdf(-1.96)

    if p < 0.05:
        return dict.fromkeys(["n_more_prompts", "n_more_labels", "chance_to_settle"])
    growth = next((x for x in np.geomspace(1.1, 10, 200) if chance(x) >= 0.8), 10)
    return {
        "n_more_prompts": near(n_prompts * (growth - 1), 0.05 * n_prompts * growth),
        "n_more_labels": near(row["n_shared"] * (growth - 1), 0.05 * row["n_shared"] * growth),
        "chance_to_settle": near(chance(growth), 0.01),
    }


@on("scores", "one order")
def test_system_differences(data, table):
    rows, clusters = [], len(set(data.cluster))
    p_values = implied_p(table.set_index("axis").loc[list(data.axes)], "difference", clusters)
    for axis, p in zip(data.axes, p_values, strict=True):
        by_judges, by_gold = difference(data, axis)
        row = {
            "system_a": SYSTEMS[0],
            "system_b": SYSTEMS[1],
            "axis": axis,
            "n_shared": data.units["item"].nunique(),
            "paired": True,
            "judges_difference": by_judges,
            "difference": by_gold,
            "p_value": p_near(p),
            "p_holm": p_near(p),
            "detectable": p < 0.05,
            "corrected": True,
            "same_judges": True,
            "kind": "wins" if data.is_pairs else "mean",
            "span": HIGH - LOW if data.is_scores else 1,
            "note": "",
        }
        rows.append(row | to_settle(p, clusters, row))
    check(table, rows, "axis")


@on("scores", "one order")
def test_judge_rankings(data, table):
    rows = []
    for axis, judge in product(data.axes, JUDGES):
        if data.is_pairs:
            won = chance_of_winning(*votes(data.calls(axis).query("judge == @judge"))[1:])
            scores = pd.Series([won, 1 - won], SYSTEMS)
        else:
            scores = data.panel(axis)[judge].groupby(data.units["system"]).mean()
        rows += [
            {"axis": axis, "judge": judge, "system": system, "score": scores[system], "rank": rank}
            | {"kind": "wins" if data.is_pairs else "mean"}
            for system, rank in scores.rank(ascending=False).items()
        ]
    check(table, rows, "axis", "judge", "system")


@on("both orders", "one order")
def test_win_rate(data, table):
    rows = []
    for judge in JUDGES:
        calls = data.calls("verdict").query("judge == @judge and run == 1").dropna(subset="answer")
        cluster, won, swapped = votes(calls)
        balance = 1 / swapped.map(swapped.value_counts())
        rows.append(
            {"judge": judge, "system": SYSTEMS[0], "opponent": SYSTEMS[1], "note": ""}
            | {"n": calls["unit"].nunique(), "win_rate": rate(won, cluster, balance)}
            | {"raw_win_rate": rate(won, cluster)}
        )
    check(table, rows, "judge")


def no_worse_than(labels_only):
    """With the judges' help, a rate stays near that of the labels, and is no less precise."""
    low, high, slack = labels_only.low, labels_only.high, 0.02
    return {
        "rate": near(labels_only.value, (high - low) / 4),
        "rate_low": That("above the labels' own", lambda x: low - slack < x < labels_only.value),
        "rate_high": That("below the labels' own", lambda x: labels_only.value < x < high + slack),
    }


@on("one order", "both orders")
def test_corrected_rate(data, table):
    truth = data.flags(data.truth(data.axes[0]))
    labels_only = rate(truth, data.cluster, 1 / data.units["chance"])
    row = {
        "quantity": data.design.target,
        "n_items": len(truth),
        "n_labelled": truth.count(),
        "judges_rate": data.panel_flags().mean(axis=1).mean(),
        "labels_only": labels_only,
        "measure": "failure rate of “yak”",
        "kind": "failures",
        "note": "",
    }
    row |= no_worse_than(labels_only) if data.design.queue else {"rate": labels_only}
    check(table, [row], "quantity")


def split(data, values):
    values = values.dropna()
    units = data.units.loc[values.index]
    cluster, formal = units["cluster"], units["meta"].str["formal"].astype(bool)
    average = mean_score if data.is_scores else rate
    return {
        "n_group": formal.sum(),
        "n_versus": (~formal).sum(),
        "rate_group": average(values[formal], cluster[formal]),
        "rate_versus": average(values[~formal], cluster[~formal]),
        "difference": jackknife(mean_gap, cluster, values, formal),
    }


@on("scores", "one order")
def test_covariate_effects(data, table):
    rows, firsts = [], table[table["judge"] == "ant"]
    firsts = firsts.set_index("axis").loc[list(data.axes)] if data.is_scores else firsts
    p_values = implied_p(firsts, "difference", len(set(data.cluster)))
    errors = (firsts["difference_high"] - firsts["difference_low"]) / (2 * 1.96)
    for axis, p, p_holm, error in zip(data.axes, p_values, holm(p_values), errors, strict=True):
        judged, truth, measure = data.panel(axis), data.truth(axis), "mean score"
        if data.is_pairs:
            judged, truth, measure = data.flags(judged), data.flags(truth), "failure rate of “yak”"
        by_gold = split(data, truth)
        for judge in JUDGES:
            own = split(data, judged[judge])
            rows.append(
                by_gold
                | {"judge": judge, **data.with_axis(axis), "measure": measure, "note": ""}
                | {"kind": "mean" if data.is_scores else "failures"}
                | {"covariate": "formal", "group": "true", "versus": "false", "corrected": True}
                | {"n_group": own["n_group"], "n_versus": own["n_versus"]}
                | {"judges_difference": own["difference"], "detectable": p_holm < 0.05}
                | {"p_value": p_near(p), "p_holm": p_near(p_holm)}
                | {"mde_2se": near(2 * error, 1e-4), "mde_80": near(2.8 * error, 1e-3)}
            )
    check(table, rows, "judge", *data.with_axis(""))


@on("labels")
def test_without_labels_a_split_is_each_judges_own_by_fishers_test(data):
    table = judgelab.covariate_effects(data.frame.drop(columns="gold"))
    formal, rows = data.units["meta"].str["formal"].astype(bool), []
    for judge, flags in data.panel_flags().items():
        row, p = split(data, flags), flags.mean()
        row |= {x: replace(row[x], exact=False) for x in ("rate_group", "rate_versus")}
        n = stats.hmean([row["n_group"], row["n_versus"]])
        rows.append(
            row
            | {"judge": judge, "measure": "share of “spam”", "corrected": False, "note": ""}
            | {"kind": "share"}
            | {"covariate": "formal", "group": "true", "versus": "false"}
            | {"judges_difference": row["difference"]}
            | {"p_value": stats.fisher_exact(pd.crosstab(formal, flags)).pvalue}
            | {"mde_2se": 2 * np.sqrt(2 * p * (1 - p) / n)}
            | {"mde_80": near(smallest_effect(p, n), 1e-5)}
        )
    for row, p in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        row |= {"p_holm": p, "detectable": p < 0.05}
    check(table, rows, "judge")
