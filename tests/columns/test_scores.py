"""Scored axes: how they move together, how far the judges spread, and what the arms change."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.power import NormalIndPower

import judgelab

from .compare import check, near, on, p_near
from .records import HIGH, LOW
from .test_agreement import identity, kappa_row, unit_keys
from .textbook import alpha, holm, implied_p, jackknife, mean, pearson, rate

ARMS = ["combined", "isolated", "rotated"]
GATE = 0.3  # low enough for a fair share of these items to pass it


def means(data, axis, arm="combined"):
    return data.panel(axis, arm).mean(axis=1)


def correlation_rows(data, arm="combined"):
    for a, b in combinations(data.axes, 2):
        r = jackknife(pearson, data.cluster, means(data, a, arm), means(data, b, arm))
        names = {"axis_a": a, "axis_b": b, "n_items": len(data.units)}
        yield names | {"r": r, "flagged": abs(r.value) > 0.6, "note": ""}


@on("scores", "scores by people")
def test_axis_correlations(data, table):
    check(table, correlation_rows(data), "axis_a", "axis_b")
    assert (table["r"][table["flagged"]] < 0).any()
    assert not table["flagged"].all()


def within_a_judge(x, y):
    return np.nanmean(x * y, axis=1).mean() / spread_of(x, y)


def across_judges(x, y):
    products = [x[:, a] * y[:, b] for a, b in product(range(3), repeat=2) if a != b]
    return np.nanmean(products, axis=0).mean() / spread_of(x, y)


def spread_of(x, y):
    return np.sqrt(np.nanmean(x * x, axis=1).mean() * np.nanmean(y * y, axis=1).mean())


@on("scores", "arms")
def test_halo_screen(data, table):
    rows = []
    p_values = holm(implied_p(table, "excess", len(set(data.cluster))))
    for (a, b), p in zip(combinations(data.axes, 2), p_values, strict=True):
        x, y = data.panel(a), data.panel(b)
        both = x.notna() & y.notna()
        paired = both.sum(axis=1) > 1
        x, y = (scores.where(both)[paired] for scores in (x, y))
        columns = data.cluster[paired], *((z - z.mean()) / z.std(ddof=0) for z in (x, y))
        within = jackknife(within_a_judge, *columns)
        excess = jackknife(lambda x, y: within_a_judge(x, y) - across_judges(x, y), *columns)
        rows.append(
            {"axis_a": a, "axis_b": b, "n_items": paired.sum(), "note": ""}
            | {"r_within": within, "r_across": jackknife(across_judges, *columns), "excess": excess}
            | {"suspected": p < 0.05 / 3 and excess.value * np.sign(within.value) > 0.05}
        )
    check(table, rows, "axis_a", "axis_b")


def rescaled(data, axis):
    return (data.panel(axis) - LOW) / (HIGH - LOW)


def item_iai(scores):
    return 4 * scores.var(axis=1, ddof=0).where(scores.count(axis=1) > 1).round(12)


def iai_by_axis(data):
    return pd.DataFrame({axis: item_iai(rescaled(data, axis)) for axis in data.axes})


@on("scores")
def test_iai(data):
    rows = [
        identity(data, unit)
        | {"iai": own.max(), "worst_axis": own.idxmax(), "ambiguous": own.max() > GATE}
        | {f"iai.{axis}": value for axis, value in own.items()}
        for unit, own in iai_by_axis(data).iterrows()
    ]
    check(judgelab.iai(data.frame, iai_gate=GATE), rows, *unit_keys(data))


def offsets(scores):
    """Per judge, from least squares of score = unit + judge, in which each unit weighs alike."""
    scores = scores[scores.count(axis=1) > 1].stack().dropna()
    judge = pd.get_dummies(scores.index.get_level_values("judge"), dtype=float)
    judge, root = judge.set_axis(scores.index), scores.groupby("unit").transform("size") ** -0.5
    x, y = ((z - z.groupby("unit").transform("mean")).mul(root, axis=0) for z in (judge, scores))
    return pd.Series(np.linalg.lstsq(x, y)[0], judge.columns)


@on("scores")
def test_iai_distribution(data):
    values, rows = iai_by_axis(data), []
    gaps = pd.DataFrame({axis: data.panel(axis).isna().any(axis=1) for axis in data.axes})
    values["composite"], gaps["composite"] = values.max(axis=1), gaps.any(axis=1)
    for axis in values:
        own = values[axis].dropna()
        cluster = data.units["cluster"][own.index]
        row = {
            "axis": axis,
            "n_items": len(own),
            "mean": jackknife(mean, cluster, own),
            "median": own.median(),
            "max": own.max(),
            "n_above": (own > GATE).sum(),
            "share_above": rate(own > GATE, cluster),
            "ceiling": 4 * np.var([0, 0, 1]),
            "n_incomplete": gaps[axis].sum(),
            "note": "",
        }
        if axis != "composite":
            scores = rescaled(data, axis)
            steady = offsets(scores)
            rest = item_iai(scores - steady).mean()
            row |= {"offset_part": own.mean() - rest, "rest_part": rest}
            if own.mean() > 2 * rest:
                row["alpha_without_offsets"] = alpha(scores - steady, "interval")
        rows.append(row)
    check(judgelab.iai_distribution(data.frame, iai_gate=GATE), rows, "axis")


def with_tests(data, table, column, rows, of_interest):
    """The rows must be in the table's order."""
    p_values = holm(implied_p(table, column, len(set(data.cluster))))
    student = stats.t.ppf(0.975, len(set(data.cluster)) - 1)
    errors = (table[f"{column}_high"] - table[f"{column}_low"]) / (2 * student)
    for row, p, error in zip(rows, p_values, errors, strict=True):
        effect_size = of_interest / (error * np.sqrt(row["n_items"]))
        needed = NormalIndPower().solve_power(effect_size, alpha=0.05, power=0.8, ratio=0)
        yield row | {
            "p_holm": p_near(p),
            "detectable": p < 0.05,
            "of_interest": of_interest,
            "n_needed": near(needed, 1 + needed / 100),
            "note": "",
        }


@on("arms")
def test_ablation(data, table):
    rows = []
    for a, b in combinations(data.axes, 2):
        columns = [means(data, axis, arm) for arm in ARMS[:2] for axis in (a, b)]
        halo = jackknife(lambda *x: pearson(*x[:2]) - pearson(*x[2:]), data.cluster, *columns)
        rows.append(
            {"axis_a": a, "axis_b": b, "n_items": len(data.units), "halo": halo}
            | {"r_combined": jackknife(pearson, data.cluster, *columns[:2])}
            | {"r_isolated": jackknife(pearson, data.cluster, *columns[2:])}
        )
    check(table, with_tests(data, table, "halo", rows, 0.1), "axis_a", "axis_b")


@on("arms")
def test_arm_kappa(data, table):
    rows = [{"arm": arm} | kappa_row(data, axis, arm) for arm, axis in product(ARMS, data.axes)]
    check(table, rows, "arm", "axis")


@on("arms")
def test_arm_correlations(data, table):
    rows = [{"arm": arm} | row for arm in ARMS for row in correlation_rows(data, arm)]
    check(table, rows, "arm", "axis_a", "axis_b")


@on("arms")
def test_list_position(data, table):
    rows = []
    for axis, position in product(data.axes, (1, 2, 3)):
        calls = data.calls(axis, "rotated")
        here = calls["axis_order"].str[position - 1] == axis
        scores = calls.groupby(["unit", here])["answer"].mean().unstack().loc[data.units.index]
        shift = jackknife(mean, data.cluster, scores[True] - scores[False])
        rows.append({"axis": axis, "position": position, "n_items": len(scores), "shift": shift})
    of_interest = 0.1 * (HIGH - LOW)
    check(table, with_tests(data, table, "shift", rows, of_interest), "axis", "position")
