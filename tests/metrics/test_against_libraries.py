"""On drawn data, the metrics equal independent libraries and keep their mathematical properties."""

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import WLS
from statsmodels.stats import contingency_tables, inter_rater, multitest, proportion

import judgestats
from judgestats import Sample

PANEL_METRICS = [
    judgestats.raw_agreement,
    judgestats.fleiss_kappa,
    judgestats.gwet_ac1,
    judgestats.nominal_alpha,
    judgestats.ordinal_alpha,
    judgestats.interval_alpha,
]


@st.composite
def panels(draw, gaps=True):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(5, 60)), draw(st.integers(2, 6))
    levels = draw(st.integers(2, 6))
    agreed = rng.integers(levels, size=(shape[0], 1))
    table = np.where(rng.random(shape) < 0.6, agreed, rng.integers(levels, size=shape)) ** 2.0
    table[rng.random(shape) < 0.2 * gaps] = np.nan
    paired = table[np.isfinite(table).sum(axis=1) > 1]
    assume(len(paired) > 2 and np.nanstd(paired) > 0)
    return table


def close(expected):
    return pytest.approx(expected, abs=1e-9)


@given(panels(gaps=False))
def test_fleiss_kappa_equals_statsmodels(table):
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(table)[0])
    assert judgestats.fleiss_kappa(table).value == close(expected)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
@given(table=panels())
def test_alpha_equals_krippendorff(level, table):
    found = getattr(judgestats, f"{level}_alpha")(table).value
    assert found == close(krippendorff.alpha(table.T, level_of_measurement=level))


@given(panels(gaps=False))
def test_two_judges_equal_statsmodels_and_scipy(table):
    a, b = table.T[:2]
    assume(a.std() and b.std())
    counts = stats.contingency.crosstab(a, b, levels=[np.unique(table)] * 2).count
    assert judgestats.cohen_kappa(counts).value == close(inter_rater.cohens_kappa(counts).kappa)
    assert judgestats.pearson(a, b).value == close(stats.pearsonr(a, b).statistic)


@given(panels(gaps=False))
def test_icc_equals_the_mean_squares_formula(table):
    n, k = table.shape
    rows, columns = k * table.mean(axis=1).var(ddof=1), n * table.mean(axis=0).var(ddof=1)
    error = (table.var() * n * k - (n - 1) * rows - (k - 1) * columns) / ((n - 1) * (k - 1))
    expected = (rows - error) / (rows + (k - 1) * error + k * (columns - error) / n)
    assert judgestats.icc(table) == close(expected)


@given(st.integers(0, 500), st.integers(1, 500))
def test_rate_equals_agresti_coull(hits, misses):
    expected = proportion.proportion_confint(hits, hits + misses, method="agresti_coull")
    found = judgestats.share(hits, hits + misses)
    assert (found.low, found.high) == close(expected)
    by_jackknife = judgestats.rate(np.repeat([1, 0], [hits, misses]))
    # The jackknife's variance has n − 1 where theirs has n.
    assert (by_jackknife.low, by_jackknife.high) == pytest.approx(
        expected, abs=0.2 / (hits + misses)
    )


@given(st.floats(0.08, 0.92), st.integers(200, 20_000))
def test_power_equals_statsmodels(p, n):
    effect, null = judgestats.mde_80(p, n), 2 * p * (1 - p)
    expected = proportion.power_proportions_2indep(effect, p - effect / 2, n).power
    assert expected == pytest.approx(0.8, abs=1e-5)
    assert judgestats.power(effect, n, null, null - effect**2 / 2) == close(expected)
    assert judgestats.items_needed(effect, null, null - effect**2 / 2) in (n, n + 1)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_equals_statsmodels(p_values):
    expected = multitest.multipletests(p_values, method="holm")[1]
    assert judgestats.holm(np.array(p_values)) == close(expected)


def test_sign_flip_equals_mcnemar():
    leans = np.repeat([1, -1, 0], [30, 14, 50])
    expected = contingency_tables.mcnemar([[25, 30], [14, 25]], exact=False, correction=False)
    assert judgestats.sign_flip_p(leans) == close(expected.pvalue)


@given(st.integers(0, 40), st.integers(0, 40))
def test_exact_mcnemar_equals_statsmodels(gained, lost):
    expected = contingency_tables.mcnemar([[5, gained], [lost, 5]], exact=True).pvalue
    assert judgestats.exact_mcnemar_p(gained, lost) == close(expected)


@given(panels(gaps=False))
def test_weighted_kappa_equals_statsmodels(table):
    a, b = np.sqrt(table.T[:2]).astype(int)
    assume(b.std())
    counts = stats.contingency.crosstab(a, b, levels=[range(6)] * 2).count
    expected = inter_rater.cohens_kappa(counts, wt="quadratic").kappa
    assert judgestats.weighted_kappa(a * 1.0, b * 1.0, Sample.independent(len(a))).value == close(
        expected
    )


@given(st.integers(0, 2**32))
def test_a_stratified_difference_equals_a_regression_with_an_intercept_per_stratum(seed):
    rng = np.random.default_rng(seed)
    strata, inside, weight = np.arange(60) % 4, rng.integers(2, size=60), rng.uniform(1, 3, 60)
    values = rng.random(60)
    expected = WLS(values, np.c_[inside, np.eye(4)[strata]], weight).fit().params[0]
    found = judgestats.stratified_difference(values, inside, strata, Sample.independent(60), weight)
    assert found.value == close(expected)


def test_kappas_interval_nears_the_large_sample_one():
    counts = np.array([[470, 550], [1140, 7450]])
    expected, found = inter_rater.cohens_kappa(counts), judgestats.cohen_kappa(counts)
    assert (found.low, found.high) == pytest.approx(
        (expected.kappa_low, expected.kappa_upp), abs=5e-4
    )


@pytest.mark.parametrize("metric", PANEL_METRICS)
@given(table=panels())
def test_flat_answers_in_any_order_equal_the_table(metric, table):
    order = np.random.default_rng(0).permutation(table.size)
    item = np.array([f"item {number:02}" for number in order // table.shape[1]])
    found = metric(table.ravel()[order], item)
    assert found.columns("x") == close(metric(table).columns("x"))
    assert found.low <= found.value <= found.high
    assert found.low < found.high


@given(panels())
def test_iai_stays_under_its_ceiling_and_splits_in_two(table):
    table, n = table / np.nanmax(table), np.isfinite(table).sum(axis=1)
    values = judgestats.iai(table)[n > 1]
    assert values == close(4 * np.nanvar(table[n > 1], axis=1))
    assert (values <= judgestats.iai_ceiling(n[n > 1]) + 1e-12).all()
    item, judge = np.nonzero(np.isfinite(table))
    scores, sample = table[item, judge], Sample.independent(len(table))
    left = table.copy()
    left[item, judge] -= judgestats.judge_offsets(scores, item, judge, sample)
    rest = 4 * np.nanvar(left[n > 1], axis=1)
    assert judgestats.offset_iai(table) + rest.mean() == pytest.approx(values.mean(), abs=1e-6)


@pytest.mark.parametrize(("judges", "expected"), [(2, 1), (3, 0.89), (4, 0.75), (5, 0.64)])
def test_one_extreme_dissenter(judges, expected):
    assert judgestats.iai([[1] + [0] * (judges - 1)]).round(2) == [expected]


@pytest.mark.parametrize("metric", PANEL_METRICS)
def test_a_unanimous_sample_keeps_a_real_interval(metric):
    found = metric([[0, 0, 0], [1, 1, 1]] * 20)
    assert found.value == close(1)
    assert found.low < 0.95
