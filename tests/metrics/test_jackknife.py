"""The one mechanism behind every interval."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.regression.linear_model import OLS

import judgestats
from judgestats import Estimate, Sample

PANEL_METRICS = [
    judgestats.raw_agreement,
    judgestats.fleiss_kappa,
    judgestats.gwet_ac1,
    judgestats.nominal_alpha,
    judgestats.ordinal_alpha,
    judgestats.interval_alpha,
]
# Each takes a table of three judges' answers, and a sample.
STATISTICS = {
    **{metric.__name__: metric for metric in (*PANEL_METRICS, judgestats.mean_iai)},
    "rate": lambda table, sample: judgestats.rate(table[:, 0] > 0, sample=sample),
    "mean": lambda table, sample: judgestats.mean(table[:, 0], sample),
    "r": lambda table, sample: judgestats.pearson(*table.T[:2], sample),
    "cohen": lambda table, sample: judgestats.paired_kappa(*table.T[:2], sample),
    "weighted": lambda table, sample: judgestats.weighted_kappa(*table.T[:2], sample),
    "stratified": lambda table, sample: judgestats.stratified_difference(
        np.nan_to_num(table[:, 0]), 1 * (table[:, 1] > 0), table[:, 2] > 0, sample
    ),
}
every_statistic = pytest.mark.parametrize("statistic", STATISTICS.values(), ids=STATISTICS)


def labels(items, seed=0, missing=0.0):
    rng = np.random.default_rng(seed)
    seen = rng.normal(size=(items, 1)) + rng.normal(0, 0.7, (items, 3))
    return np.where(rng.random(seen.shape) < missing, np.nan, np.digitize(seen, [-0.5, 0.5]) / 2)


def ends(estimate):
    return np.array([estimate.value, estimate.low, estimate.high])


def test_it_needs_only_numpy_and_scipy():
    code = "import sys, judgestats; judgestats.rate([0, 1]).low; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "judgestats.jackknife" in loaded
    assert not {"pandas", "duckdb", "matplotlib", "statsmodels", "judgelab"} & set(loaded)


def test_the_error_equals_recomputing_without_each_cluster():
    rng = np.random.default_rng(0)
    x, y, cluster = rng.random(60), rng.random(60), np.arange(60) % 12
    without = [y[cluster != c].sum() / x[cluster != c].sum() for c in range(12)]
    expected = np.sqrt(11 / 12 * np.sum((np.array(without) - y.sum() / x.sum()) ** 2))
    found = judgestats.jackknife(
        lambda _, x, y: y / x, [np.ones(60), x, y], [[0, 0, 0]], Sample(cluster), (0, 9)
    )
    assert found.error == approx(expected)
    assert found.high - found.value == approx(stats.t.ppf(0.975, 11) * expected)


@given(st.integers(0, 2**32), st.integers(10, 60), st.integers(2, 9))
def test_the_design_effect_equals_statsmodels_cluster_robust_variance(seed, clusters, size):
    rng = np.random.default_rng(seed)
    cluster = np.repeat(np.arange(clusters), size)
    values = rng.normal(size=clusters)[cluster] + rng.normal(size=len(cluster))
    model = OLS(values, np.ones(len(values)))
    robust = model.fit(cov_type="cluster", cov_kwds={"groups": cluster})
    found = judgestats.mean(values, Sample(cluster))
    assert found.design_effect == approx((robust.bse[0] / model.fit().bse[0]) ** 2)
    assert found.df == approx(clusters - 1)


@pytest.mark.parametrize("metric", PANEL_METRICS)
def test_copies_of_an_item_in_its_cluster_narrow_nothing(metric):
    table = labels(200)
    copies = metric(np.repeat(table, 20, axis=0), sample=Sample(np.repeat(np.arange(200), 20)))
    assert ends(copies) == approx(ends(metric(table)), abs=0.003)


@every_statistic
def test_nine_clusters_give_a_value_but_no_interval(statistic):
    few, enough = (statistic(labels(900), sample=Sample(np.arange(900) % n)) for n in (9, 10))
    assert few.value == approx(enough.value)
    assert np.isnan([few.low, few.high, few.p_value()]).all()
    assert enough.low < enough.value < enough.high


def test_a_unanimous_clustered_sample_is_worth_only_its_clusters():
    found = judgestats.rate(np.ones(2500), sample=Sample(np.arange(2500) // 100))
    assert found.low == approx(judgestats.share(25, 25).low, abs=0.015)


@every_statistic
@pytest.mark.parametrize("n_clusters", [30, 600])
def test_each_group_gets_what_it_would_get_alone_and_an_empty_one_nothing(statistic, n_clusters):
    table, cluster = labels(600, missing=0.1), np.arange(600) % n_clusters
    group = np.random.default_rng(0).integers(3, size=600)
    together = statistic(table, sample=Sample(cluster, group, n_groups=4))
    for one in range(3):
        alone = statistic(table[group == one], sample=Sample(cluster[group == one]))
        assert ends(together[one]) == approx(ends(alone))
    assert np.isnan(ends(together[3])).all()


@every_statistic
@pytest.mark.parametrize("n_clusters", [30, 600])
def test_merging_alike_rows_changes_no_estimate_and_no_difference(statistic, n_clusters):
    table = labels(600, missing=0.1)
    sample = Sample(np.arange(600) % n_clusters, np.arange(600) // 300)
    rows, merged = sample.merged(judgestats.numbered(*np.nan_to_num(table, nan=9).T))
    plain, quick = statistic(table, sample=sample), statistic(table[rows], sample=merged)
    assert len(rows) < 130
    assert ends(quick) == approx(ends(plain))
    other = judgestats.raw_agreement(table, sample=sample)
    assert ends(quick - other) == approx(ends(plain - other))


@every_statistic
def test_no_rows_give_no_estimate(statistic):
    assert np.isnan(ends(statistic(labels(0), sample=Sample([])))).all()


def test_a_sign_test_counts_clusters_not_items():
    differences = np.repeat([1] * 12 + [-1] * 8, 50)
    assert judgestats.sign_flip_p(differences) < 1e-9
    found = judgestats.sign_flip_p(differences, Sample(np.arange(1000) // 50))
    assert found == approx(stats.ttest_1samp(differences[::50], 0).pvalue, abs=0.02)


def test_a_difference_sees_that_two_groups_share_their_clusters():
    rng = np.random.default_rng(0)
    cluster, side = np.arange(2000) // 20, np.arange(2000) % 2
    hits = rng.random(2000) < rng.beta(0.3, 0.3, 100)[cluster]
    rates = judgestats.rate(hits, sample=Sample(cluster, side))
    expected = stats.ttest_rel(*hits.reshape(100, 10, 2).mean(axis=1).T).confidence_interval()
    found = rates[0] - rates[1]
    assert found.low < expected.low < expected.high < found.high
    assert found.high - found.low < 0.4 * np.hypot(*(rates.high - rates.low))
    assert ends(rates.between(np.array([0]), np.array([1]))[0]) == approx(ends(found))


@every_statistic
@pytest.mark.parametrize("per_cluster", [1, 3])
def test_slopes_for_many_clusters_equal_leaving_each_out(statistic, per_cluster, monkeypatch):
    module = sys.modules["judgestats.jackknife"]
    n = 3 * module.MANY_CLUSTERS * per_cluster
    table, sample = labels(n), Sample(np.arange(n) // per_cluster)
    by_slopes = statistic(table, sample=sample)
    monkeypatch.setattr(module, "MANY_CLUSTERS", np.inf)
    exact = statistic(table, sample=sample)
    assert by_slopes.error == approx(exact.error, rel=2e-3)
    assert by_slopes.error != exact.error


@given(st.floats(0.01, 0.2), st.integers(2, 200), st.integers(1, 5))
def test_the_p_value_is_five_percent_at_the_ends_of_the_interval(error, df, looks):
    estimate = Estimate(0.3, 0.28, error, df)
    looked_at = replace(estimate, looks=looks)
    assert looked_at.p_value(looked_at.low) == approx(0.05)
    assert looked_at.low == approx(0.28 - stats.t.ppf(1 - 0.025 / looks, df) * error)


def test_the_items_that_would_settle_it_do_so_four_times_in_five():
    rng = np.random.default_rng(0)
    truth = rng.uniform(-6, 6, 20_000)  # in standard errors of the first sample
    first = truth + rng.normal(size=len(truth))
    truth, first = truth[np.abs(first) < 1.96][:2000], first[np.abs(first) < 1.96][:2000]
    added = np.array([judgestats.growth_to_settle(z) - 1 for z in first])
    z = (first + added * truth + np.sqrt(added) * rng.normal(size=2000)) / np.sqrt(1 + added)
    assert np.mean(np.abs(z) > 1.96) == approx(0.8, abs=0.025)
