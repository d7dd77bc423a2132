"""The judges against each other: by axis, by category, by pair and one by one."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats import inter_rater

import judgelab

from .compare import check, near, on
from .records import GRADES, HIGH, INCONSISTENT, JUDGES, LOW, modes
from .textbook import (
    Interval,
    alpha,
    binned,
    chance_agreement,
    cohen_kappa,
    fleiss_kappa,
    gwet_ac1,
    icc,
    jackknife,
    mean,
    pairwise_agreement,
    pearson,
    rate,
)


def as_labels(axis, scores):
    """Scores with more than 11 levels go into five bins."""
    return binned(scores, 5, LOW, HIGH) if axis == "style" else scores


def kappa_row(data, axis, arm="combined"):
    panel, cluster = data.panel(axis, arm), data.cluster
    labels, paired = as_labels(axis, panel), panel.count(axis=1) > 1
    common = labels.stack().mode()[0]
    row = {
        "axis": axis,
        "n_items": paired.sum(),
        "n_clusters": len(set(cluster[paired])),
        "raw_agreement": rate(pairwise_agreement(labels), cluster),
        "kappa": jackknife(fleiss_kappa, cluster, labels),
        "alpha": jackknife(lambda x: alpha(x, data.level), cluster, panel),
        "ac1": jackknife(gwet_ac1, cluster, labels),
        "alpha_level": data.level,
        "icc": np.nan,
        "most_common": f"{common:g}" if data.is_scores else data.names[int(common)],
        "base_rate": rate(labels.where(labels.isna(), labels == common), cluster[:, None]),
        "bins": None,
        "note": "",
    }
    if data.is_scores:
        # With gaps, the items that have none give nearly the same.
        slack = 0.05 if panel.isna().any(axis=None) else 1e-9
        row["icc"] = near(icc(panel.dropna().to_numpy()), slack)
    if axis == "style":
        row |= {"bins": 5, "most_common": f"{1 + 0.8 * common:g} to {1.8 + 0.8 * common:g}"}
    if data.design.shape == "grades" and not data.design.ordered:
        ranks = panel.map(lambda x: GRADES.index(data.names[int(x)]), na_action="ignore")
        row["alpha_if_ordered"] = jackknife(lambda x: alpha(x, "ordinal"), cluster, ranks)
    return row


@on("labels", "labels in runs", "digits by people", "ordered by people", "scores")
def test_axis_kappa(data, table):
    check(table, [kappa_row(data, axis) for axis in data.axes], "axis")


@on("labels")
def test_the_two_kappas_of_these_tests_are_those_of_statsmodels(data):
    panel = data.panel("label").dropna().to_numpy(int)
    counts, _ = inter_rater.aggregate_raters(panel)
    assert fleiss_kappa(panel) == pytest.approx(inter_rater.fleiss_kappa(counts))
    a, b, _ = panel.T
    theirs = inter_rater.cohens_kappa(pd.crosstab(a, b)).kappa
    assert cohen_kappa(a, b, np.ones(len(a))) == pytest.approx(theirs)


def with_the_worst(data, panel):
    """Each gap in turn gets the answer that is furthest from the others on its item."""
    choices = np.array([LOW, HIGH] if data.is_scores else panel.stack().value_counts().index)
    table = panel.to_numpy().copy()
    for row in table:
        for gap in np.flatnonzero(np.isnan(row))[:2]:
            apart = choices[:, None] - row[~np.isnan(row)]
            row[gap] = choices[(apart**2 if data.is_scores else apart != 0).sum(axis=1).argmax()]
    return table


@on("labels", "scores")
def test_panel_agreement(data, table):
    rows, cluster = [], data.cluster
    for axis in data.axes:
        panel = data.panel(axis)
        worst = with_the_worst(data, panel)
        # Scores filled in at the scale's ends must not add to the disagreement expected by chance.
        spreads = [np.nanvar(np.asarray(x, float)) for x in (worst, panel)]
        times = max(spreads[0] / spreads[1], 1) if data.level == "interval" else 1
        row = {
            "axis": axis,
            "n_items": (panel.count(axis=1) > 1).sum(),
            "alpha": jackknife(lambda x: alpha(x, data.level), cluster, panel),
            "raw_agreement": rate(pairwise_agreement(as_labels(axis, panel)), cluster),
            "within_slots": False,
            "n_missing": panel.isna().sum(axis=None),
            "alpha_worst": jackknife(
                lambda x, k=times: 1 - k * (1 - alpha(x, data.level)), cluster, worst
            ),
            "note": "",
        }
        rows.append(row)
    check(table, rows, "axis")


@on("both orders")
def test_a_verdict_that_changes_with_the_order_is_a_label_of_its_own(data):
    panel = compared(data).to_numpy().copy()
    changes = panel == INCONSISTENT
    panel[changes] = 2 + np.arange(changes.sum())
    found = judgelab.panel_agreement(data.frame)["alpha"].item()
    assert found == pytest.approx(alpha(panel, "nominal"))


@on("scores by people")
def test_axis_differences(data, table):
    def gap(statistic, a, b):
        return jackknife(lambda a, b: statistic(a) - statistic(b), data.cluster, a, b)

    rows = []
    for axis_a, axis_b in combinations(data.axes, 2):
        a, b = data.panel(axis_a), data.panel(axis_b)
        rows.append(
            {
                "axis_a": axis_a,
                "axis_b": axis_b,
                "kappa_difference": gap(fleiss_kappa, as_labels(axis_a, a), as_labels(axis_b, b)),
                "alpha_difference": gap(lambda x: alpha(x, "interval"), a, b),
            }
        )
    check(table, rows, "axis_a", "axis_b")


@on("scores by people")
def test_kappa_by_bins(data, table):
    rows = []
    for axis, bins in product(data.axes, (2, 3, 4, 5, 7, 10)):
        labels = binned(data.panel(axis), bins, LOW, HIGH)
        rows.append(
            {"axis": axis, "bins": bins, "kappa": jackknife(fleiss_kappa, data.cluster, labels)}
            | {"raw_agreement": rate(pairwise_agreement(labels), data.cluster)}
        )
    check(table, rows, "axis", "bins")


def splits(panel):
    """Per unit: whether any two judges differ; NaN unless all answered."""
    return (panel.nunique(axis=1) > 1).astype(float).where(panel.notna().all(axis=1))


def rank_distances(panel):
    """The squared distance in mid-rank: between two judges per unit, and any two answers."""
    ranks = panel[panel.count(axis=1) > 1].stack().dropna().rank()
    ranks /= ranks.max() - ranks.min()
    return 2 * ranks.groupby("unit").var().reindex(panel.index), 2 * ranks.var(ddof=0)


@on("labels", "labels in runs", "ordered by people")
def test_category_disagreement(data, table):
    whole, rows = data.panel("label"), []
    shares = whole[whole.count(axis=1) > 1].stack().value_counts(normalize=True)
    for category, units in data.units.groupby("category"):
        panel, cluster = whole.loc[units.index], units["cluster"]
        paired = panel[panel.count(axis=1) > 1]
        own_shares = panel.dropna().apply(pd.Series.value_counts, normalize=True).fillna(0)
        counts = paired.apply(pd.Series.value_counts).fillna(0)
        alike = sum(counts[a] @ counts[b] for a, b in combinations(JUDGES, 2))
        drawn = sum(counts[a].sum() * counts[b].sum() for a, b in combinations(JUDGES, 2))
        row = {
            "category": category,
            "n_items": len(panel.dropna()),
            "n_split": splits(panel).sum(),
            "rate": rate(splits(panel), cluster),
            "chance_rate": 1 - own_shares.prod(axis=1).sum(),
            "n_paired": len(paired),
            "pairwise_rate": rate(1 - pairwise_agreement(panel), cluster),
            "chance_pairwise_rate": 1 - alike / drawn,
            "n_incomplete": len(panel) - len(panel.dropna()),
            "overall_chance": 1 - shares @ shares,
            "note": "",
        }
        if data.design.ordered:
            distance, row["overall_chance"] = rank_distances(whole)
            row["distance"] = rate(distance[units.index], cluster)
        rows.append(row)
    check(table, rows, "category")


@on("labels", "labels in runs")
def test_category_differences(data, table):
    panel, category = data.panel("label"), data.units["category"]

    def gap(values, a, b):
        # Newcombe's interval, from those of the two rates. No cluster is in both categories.
        x, y = (rate(values[category == one], data.cluster[category == one]) for one in (a, b))
        value = x.value - y.value
        down = np.hypot(x.value - x.low, y.high - y.value)
        up = np.hypot(x.high - x.value, y.value - y.low)
        return Interval(value, value - down, value + up, x.exact and y.exact)

    rows = [
        {"category_a": a, "category_b": b, "difference": gap(splits(panel), a, b)}
        | {"pairwise_difference": gap(1 - pairwise_agreement(panel), a, b)}
        for a, b in combinations(sorted(set(category)), 2)
    ]
    check(table, rows, "category_a", "category_b")


def identity(data, unit):
    return {name: data.units[name][unit] for name in ("item", "system") if name in data.units}


def unit_keys(data):
    return ("item", "system") if data.design.systems else ("item",)


@on("labels", "labels in runs")
@pytest.mark.parametrize(("consensus", "needed"), [(1, 3), (0.67, 2)])
def test_consensus_items(data, consensus, needed):
    rows, panel = [], data.panel("label")
    for unit, answers in zip(panel.index, panel.to_numpy(), strict=True):
        leading, n = modes(answers)[0], np.isfinite(answers).sum()
        votes = (answers == leading).sum()
        status = "incomplete" if n < 3 else "kept" if votes >= needed else "rejected"
        rows.append(
            identity(data, unit)
            | {"category": data.units["category"][unit], "status": status}
            | {"label": data.names[int(leading)] if status == "kept" else None}
            | {"n_votes": votes, "n_answers": n}
        )
    check(judgelab.consensus_items(data.frame, consensus=consensus), rows, *unit_keys(data))


@on("labels in runs", "scores", "both orders")
def test_disagreements(data, table):
    panels, rows = {axis: data.panel(axis) for axis in data.axes}, []
    if data.is_scores:
        spreads = {axis: x.var(axis=1, ddof=0) / 4 for axis, x in panels.items()}
    else:
        spreads = {axis: 1 - pairwise_agreement(x) for axis, x in panels.items()}
    spreads = pd.DataFrame(spreads, data.units.index).fillna(0).round(12)
    for unit, axis in spreads.idxmax(axis=1).items():
        answers, spread = panels[axis].loc[unit], spreads[axis][unit]
        if spread == 0 and INCONSISTENT not in answers.to_numpy():
            continue
        if not data.is_scores:
            answers = answers.map(dict(enumerate(data.names)) | {INCONSISTENT: "inconsistent"})
        rows.append(
            identity(data, unit)
            | {"category": data.units["category"][unit], "spread": spread, "axis": axis}
            | {f"answer.{judge}": answer for judge, answer in answers.items()}
        )
    check(table, rows, *unit_keys(data))
    assert table["spread"].is_monotonic_decreasing


def compared(data):
    """Units × judges: flags if there is a target, and otherwise in one order the slots named."""
    panel = data.panel(data.axes[0])
    if data.design.target:
        return data.flags(panel).mask(panel == INCONSISTENT, INCONSISTENT)
    return panel.mask(panel.lt(2).mul(data.units["swapped"], axis=0), 1 - panel)


def flag_counts(a, b, cluster):
    a, b = a == 1, b == 1
    both, expected = (a & b).sum(), a.sum() * b.mean()
    return {
        "flagged_a": a.sum(),
        "flagged_b": b.sum(),
        "both": both,
        "only_a": (a & ~b).sum(),
        "only_b": (b & ~a).sum(),
        "neither": (~a & ~b).sum(),
        "either": (a | b).sum(),
        "overlap": rate(a & b, cluster, a | b),
        "expected_both": expected,
        "chance_overlap": expected / (a.sum() + b.sum() - expected),
        "lift": both / expected,
    }


def each_two_judges(data):
    for names in combinations(JUDGES, 2):
        two = compared(data)[list(names)].dropna()
        units = data.units.loc[two.index]
        columns = *two.to_numpy().T, units["swapped"].to_numpy(), units["cluster"].to_numpy()
        yield dict(zip(("judge_a", "judge_b"), names, strict=True)), *columns


@on("labels", "digits by people", "both orders", "one order", "one order by people")
def test_noise_floor(data, table):
    rows = []
    for names, a, b, swapped, cluster in each_two_judges(data):
        agree, ones = (a == b) & (a != INCONSISTENT), np.ones(len(a))
        row = names | {
            "n": len(a),
            "floor": rate(~agree, cluster),
            "raw_agreement": rate(agree, cluster),
            "chance_agreement": chance_agreement(a, b, ones),
            "kappa": jackknife(cohen_kappa, cluster, a, b, ones),
            "note": "",
        }
        if data.design.target:
            row |= flag_counts(a, b, cluster)
        if data.is_pairs and not data.design.both_orders:
            row["chance_agreement_within_slot"] = chance_agreement(a, b, ones, swapped)
            row["kappa_within_slot"] = jackknife(cohen_kappa, cluster, a, b, ones, swapped)
            if data.design.target:
                expected = sum(a[here].sum() * b[here].mean() for here in (swapped, ~swapped))
                row["expected_both_within_slot"] = expected
                row["lift_within_slot"] = row["both"] / expected
        rows.append(row)
    check(table, rows, "judge_a", "judge_b")


@on("one order")
def test_slot_overlap(data, table):
    rows = [
        names | {"slot": slot, "n": here.sum()} | flag_counts(a[here], b[here], cluster[here])
        for names, a, b, swapped, cluster in each_two_judges(data)
        for slot, here in (("A", swapped), ("B", ~swapped))  # the target is the second system
    ]
    check(table, rows, "judge_a", "judge_b", "slot")


def amounts(data, answers):
    """Ordered labels that are numbers keep their spacing."""
    return answers if data.is_scores else answers.replace(dict(enumerate(map(float, GRADES))))


def measured(data, axis):
    """What a judge can give more or less of: its name, units × judges, and the reference's."""
    panel, truth, target = data.panel(axis), data.truth(axis), data.design.target
    if target:
        name = "failure rate for" if data.is_pairs else "share of"
        return f"{name} “{target}”", data.panel_flags(), data.flags(truth)
    if data.level != "nominal":
        return "score" if data.is_scores else "label", amounts(data, panel), amounts(data, truth)
    shares = panel.apply(pd.Series.value_counts, normalize=True)
    uneven = shares.var(axis=1).idxmax()
    panel, truth = ((x == uneven).astype(float).where(x.notna()) for x in (panel, truth))
    return f"share of “{data.names[int(uneven)]}”", panel, truth


def with_panel(data, axis, judge):
    in_one_order = data.is_pairs and not data.design.both_orders
    panel = compared(data) if in_one_order else data.panel(axis)
    panel = panel[panel[judge].notna() & (panel.count(axis=1) > 1)]
    own, others, cluster = panel[judge], panel.drop(columns=judge), data.units["cluster"]
    if data.level != "nominal":
        rest = amounts(data, others).mean(axis=1)
        return jackknife(pearson, cluster[own.index], amounts(data, own), rest)
    other = others.stack().dropna().droplevel("judge")
    weight = 1 / others.count(axis=1)[other.index]
    return jackknife(cohen_kappa, cluster[other.index], own[other.index], other, weight)


def with_itself(data, axis, judge):
    """From the first two runs that are readable, in the first order that has one."""
    calls = data.calls(axis).query("judge == @judge").dropna(subset="answer")
    calls = calls[calls["swapped"] == calls.groupby("unit")["swapped"].transform("min")]
    turns = calls.assign(turn=calls.groupby("unit").cumcount())
    runs = turns.pivot(index="unit", columns="turn", values="answer").reindex(columns=[0, 1])
    runs = runs.dropna()
    cluster, same = data.units["cluster"][runs.index], as_labels(axis, runs).nunique(axis=1) == 1
    row = {"n_repeated": len(runs), "self_agreement": rate(same, cluster)}
    if runs.empty:
        return row | {"self_alpha": row["self_agreement"]}
    return row | {"self_alpha": jackknife(lambda x: alpha(x, data.level), cluster, runs)}


@on("labels", "labels in runs", "ordered by people", "scores", "both orders", "one order")
def test_judge_profile(data, table):
    rows = []
    for axis, judge in product(data.axes, JUDGES):
        name, values, truth = measured(data, axis)
        lean = (values[judge] - values.drop(columns=judge).mean(axis=1)).dropna()
        off = (values[judge] - truth).dropna()
        labels = as_labels(axis, data.panel(axis))
        own, (first, second) = labels[judge], labels.drop(columns=judge).to_numpy().T
        outvoted = (first == second) & (first != INCONSISTENT) & (own != first)
        counted = labels.notna().all(axis=1) & (own != INCONSISTENT)
        rows.append(
            {
                "judge": judge,
                "axis": axis,
                "n": own.count(),
                "measure": name,
                "leniency": jackknife(mean, data.units["cluster"][lean.index], lean),
                "off_reference": mean(off, 1 / data.units["chance"][off.index]),
                "with_panel": with_panel(data, axis, judge),
                "odd_one_out": rate(outvoted, data.cluster, counted),
                **with_itself(data, axis, judge),
                **({"constant": np.nan} if data.is_scores else {}),
            }
        )
    check(table, rows, "judge", "axis")
