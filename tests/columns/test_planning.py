"""Where the noise comes from, and what a budget buys: against statsmodels' analysis of variance."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

import judgelab

from .compare import That, check, saying

ITEMS, JUDGES, RUNS = 30, 3, 2


def scored(seed=0, items=ITEMS, runs=RUNS, systems=("",), per_cluster=1):
    """A full table of scores from 0 to 100, in which each source has a size of its own."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        product(range(items), systems, range(JUDGES), range(runs)),
        columns=["item", "system", "judge", "run"],
    ).assign(cluster=lambda rows: rows["item"] // per_cluster)

    def effect(sd, *by):
        group = rows.groupby(list(by)).ngroup()
        return rng.normal(0, sd, group.max() + 1)[group]

    rows["gold"] = 50 + effect(5, "cluster") + effect(4, "cluster", "system")
    rows["score"] = rows["gold"] + 2 * rows["judge"] * (rows["system"] != "old") - 2
    rows["score"] += effect(3, "item", "system", "judge") + rng.normal(0, 2, len(rows))
    return rows.drop(columns=["system"] * (len(systems) == 1) + ["cluster"] * (per_cluster == 1))


def read(rows, gold=False, **settings):
    rows = rows if gold else rows.drop(columns="gold")
    return judgelab.read(
        rows.assign(judge="j" + rows["judge"].astype(str)), scale=(0, 100), **settings
    )


def parts_by_anova(rows, value="score"):
    runs, items = rows["run"].nunique(), rows["item"].nunique()
    fit = ols(f"{value} ~ C(item) * C(judge)", rows).fit()
    item, judge, both, run = anova_lm(fit)["mean_sq"]
    return {
        "item": (item - both) / (JUDGES * runs),
        "judge": max(judge - both, 0) / (items * runs),
        "item × judge": (both - run) / runs,
        "run": run,
    }


def test_variance_parts():
    parts = parts_by_anova(scored())
    expected = [
        {"axis": "score", "measure": "mean score", "source": source, "variance": variance}
        | {"share": variance / sum(parts.values()), "note": ""}
        for source, variance in parts.items()
    ]
    check(judgelab.variance_parts(read(scored())), expected, "source")


def test_a_source_that_the_data_cannot_separate_has_no_row():
    one_run = judgelab.variance_parts(read(scored(runs=1))).set_index("source")
    assert one_run.index.tolist() == ["item", "judge", "item × judge"]
    assert "runs" in one_run["note"]["item × judge"]
    one_judge = judgelab.variance_parts(read(scored().query("judge == 0")))
    assert one_judge["source"].tolist() == ["item", "run"]
    with pytest.raises(judgelab.NotApplicable):
        judgelab.variance_parts(read(scored(runs=1).query("judge == 0")))


def verdicts(pick, items=40):
    """Two judges in both orders. `pick` gets the item and whether the order is swapped."""
    rows = [
        {"item": item, "judge": judge, "verdict": pick(item, swapped)}
        | dict(zip(("slot_a", "slot_b"), "yx" if swapped else "xy", strict=True))
        for item, judge, swapped in product(range(items), "jk", (False, True))
    ]
    return judgelab.read(pd.DataFrame(rows))


def test_judges_who_go_by_the_slot_leave_only_order():
    by_slot = judgelab.variance_parts(verdicts(lambda item, swapped: "A"))
    assert by_slot.set_index("source")["variance"].to_dict() == approx(
        {"item": 0, "judge": 0, "item × judge": 0, "order": 0.25}
    )
    by_item = judgelab.variance_parts(verdicts(lambda item, swapped: "AB"[(item + swapped) % 2]))
    assert by_item.set_index("source")["share"][["item", "order"]].tolist() == approx([1, 0])


def width_of(variance, n):
    return 2 * stats.t.ppf(0.975, n - 1) * np.sqrt(variance)


def planned(parts, n, judges, runs):
    per_item = parts["item"] + (parts["item × judge"] + parts["run"] / runs) / judges
    return width_of(per_item / n + parts["judge"] * (1 / judges - 1 / JUDGES), n)


def test_designs():
    parts, expected = parts_by_anova(scored()), []
    for judges, runs in product((1, 2, 3), (1, 2)):
        n = 1000 // (2 * judges * runs)
        width = planned(parts, n, judges, runs)
        expected.append(
            {"n_items": n, "n_judges": judges, "n_orders": 1, "n_runs": runs, "n_labels": 0}
            | {"n_calls": n * judges * runs, "cost": 2 * n * judges * runs, "width": width}
            | {"width_low": That("below", lambda x, w=width: 0.3 * w < x < 0.9 * w)}
            | {"width_high": That("above", lambda x, w=width: 1.1 * w < x < 2 * w)}
            | {"rests_on": "judges", "axis": "score", "question": "score", "without": ""}
            | {"system_a": "", "system_b": "", "note": saying("runs" if runs > 1 else "opinion")}
        )
    table = judgelab.designs(read(scored()), spend=1000, call_cost=2)
    check(table, expected, "n_judges", "n_runs")
    assert table["width"].is_monotonic_increasing


def test_with_systems_the_width_is_that_of_the_paired_difference():
    rows = scored(systems=("new", "old"))
    gaps = rows.pivot(index=["item", "judge", "run"], columns="system", values="score")
    parts = parts_by_anova((gaps["new"] - gaps["old"]).reset_index(name="gap"), "gap")
    table = judgelab.designs(read(rows, baseline="old"), spend=1200)
    assert set(zip(table.question, table.system_a, table.system_b, strict=True)) == {
        ("difference", "new", "old")
    }
    for row in table.itertuples():
        assert row.n_items == 1200 // (2 * row.n_judges * row.n_runs)
        assert row.width == approx(planned(parts, row.n_items, row.n_judges, row.n_runs))


@pytest.mark.parametrize("per_cluster", [1, 5])
def test_the_pilots_own_design_is_given_the_pilots_own_width(per_cluster):
    rows = scored(items=300, runs=1, per_cluster=per_cluster)
    own = judgelab.designs(read(rows), spend=900).query("n_judges == 3").iloc[0]
    means = rows["score"].groupby(rows["item"] // per_cluster).mean()
    assert own.width == approx(width_of(means.sem() ** 2, len(means)), rel=0.01)


def test_both_orders_pay_where_the_order_is_all_the_noise():
    def pick(item, swapped):
        return "AB"[item % 2] if item >= 4 else "AB"[swapped]

    best = judgelab.designs(verdicts(pick), spend=400).iloc[0]
    assert (best.question, best.n_orders, best.n_judges, best.n_items) == ("win_rate", 2, 1, 200)


def test_with_a_target_pairs_are_planned_for_its_failure_rate():
    frame = verdicts(lambda item, swapped: "neither" if item < 10 else "tie")
    best = judgelab.designs(frame, spend=400, target="y").iloc[0]
    assert (best.question, best.system_a, best.n_items) == ("failure_rate", "y", 400)
    assert best.width == approx(width_of(np.var([1] * 10 + [0] * 30, ddof=1) / 400, 400), rel=0.01)


def test_labels_are_split_from_calls_as_in_double_sampling():
    rows = scored(items=200, runs=1)
    table = judgelab.designs(read(rows, gold=True), spend=5000, label_cost=20)
    assert set(table["rests_on"]) == {"gold"} and (table["cost"] <= 5000).all()
    items = rows.groupby("item")[["gold", "score"]].mean()
    total, unexplained = items["gold"].var(), ols("gold ~ score", items).fit().mse_resid
    alone, whole = (table.query("n_judges == @k").iloc[0] for k in (0, 3))
    assert (alone.n_labels, alone.width) == approx((250, width_of(total / 250, 250)))
    n = np.arange(10, 218)
    variance = unexplained / n + (total - unexplained) / ((5000 - 20 * n) // 3)
    assert whole.n_labels == approx(n[variance.argmin()], abs=2)
    assert whole.width == approx(width_of(variance.min(), whole.n_labels), rel=0.01)


def test_labels_alone_come_first_where_the_judges_know_nothing():
    rows = scored(items=200, runs=1)
    rows["gold"] = scored(seed=1, items=200, runs=1)["gold"]
    assert judgelab.designs(read(rows, gold=True), spend=5000, label_cost=20).n_calls[0] == 0


def test_a_pilot_or_a_budget_that_is_too_small_gets_no_width():
    with pytest.raises(judgelab.NotApplicable, match="spend"):
        judgelab.designs(read(scored()))
    with pytest.raises(judgelab.NotApplicable, match="budget that buys 10"):
        judgelab.designs(read(scored()), spend=9)
    with pytest.raises(judgelab.NotApplicable, match="pilot of at least 10"):
        judgelab.designs(read(scored(items=9)), spend=1000)
    unanimous = judgelab.designs(read(scored().assign(score=50)), spend=1000)
    assert unanimous["width"].isna().all() and "do not vary" in unanimous["note"][0]
