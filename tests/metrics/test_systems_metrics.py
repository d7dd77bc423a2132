"""Corrected means, draws, strengths and ranks, against other libraries and by simulation."""

import evalica
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import expit

from judgestats import (
    Estimate,
    Sample,
    Votes,
    bradley_terry,
    chances_in_proportion,
    corrected,
    corrected_mean,
    overall_chance,
    predict,
    rogan_gladen,
    systematic_sample,
    upper_limit,
)

FIRST, SECOND = np.array([0]), np.array([1])


def holds(estimate, truth):
    return (estimate.low <= truth) & (truth <= estimate.high)


def test_a_plain_difference_is_students_paired_interval():
    scores = np.random.default_rng(0).normal(0.5, 0.1, (200, 2))
    prompt, system = np.indices(scores.shape).reshape(2, -1)
    found = corrected_mean(scores.ravel(), sample=Sample(prompt, system)).between(FIRST, SECOND)[0]
    assert (found.low, found.high) == approx(
        stats.ttest_rel(*scores.T).confidence_interval(), abs=1e-5
    )


def test_the_corrected_mean_is_the_formula_of_angelopoulos_and_others():
    rng = np.random.default_rng(0)
    truth = rng.uniform(0.2, 0.8, 20_000)
    guess, known = truth + rng.normal(0.1, 0.1, 20_000), slice(400)
    found = corrected_mean(np.where(np.arange(20_000) < 400, truth, np.nan), guess)
    error = (truth - guess)[known]
    assert found.value == approx(guess.mean() + error.mean())
    assert found.error == approx(np.hypot(stats.sem(guess), stats.sem(error)), rel=0.1)


def test_clusters_cost_what_they_cost_in_statsmodels():
    rng, cluster = np.random.default_rng(0), np.arange(300) // 10
    values = expit(rng.normal(size=30)[cluster] + rng.normal(size=300))
    theirs = sm.OLS(values, np.ones(300)).fit(cov_type="cluster", cov_kwds={"groups": cluster})
    found = corrected_mean(values, sample=Sample(cluster, 0 * cluster))
    assert found.seen()[0] == approx(theirs.bse**2, rel=0.01) and found.df == approx(29)


def test_a_sparse_table_gives_the_same(monkeypatch):
    rng = np.random.default_rng(0)
    values, sample = rng.random(200), Sample(rng.integers(60, size=200), rng.integers(4, size=200))
    dense = corrected_mean(values, sample=sample).between(FIRST, SECOND).error
    monkeypatch.setattr(corrected, "MOST_DENSE_GROUPS", 0)
    assert corrected_mean(values, sample=sample).between(FIRST, SECOND).error == approx(dense)


@pytest.mark.parametrize("errors", [0, 1, 2, 5, 20])
def test_the_limit_for_rare_errors_is_close_to_poissons_and_not_below_it(errors):
    loss = Estimate(errors / 1000, errors / 1000, np.sqrt(errors) / 1000)
    exact = stats.chi2.ppf(0.95, 2 * errors + 2) / 2
    assert 0.995 * exact < 1000 * upper_limit(loss, min(errors, 1) / 1000, 1000) < 1.02 * exact


@pytest.mark.parametrize("rounds", [[20], [20, 20, 20]])
def test_differences_are_unbiased_and_cover_with_a_judge_that_favours_one_system(rounds):
    rng, n = np.random.default_rng(0), 300
    prompt, system = np.indices((n, 2)).reshape(2, -1)
    held, errors = [], []
    for _ in range(600 // len(rounds)):
        truth = (rng.random(2 * n) < np.array([0.6, 0.5])[system]).astype(float)
        is_hard = rng.random(n) < 0.3
        judged = np.where(is_hard[prompt] & (system == 1), 1, truth)[:, None]
        chance, drawn_in = np.full((2, n), np.nan)
        for number, budget in enumerate(rounds, 1):
            left = np.flatnonzero(np.isnan(chance))
            favoured = is_hard[left] & (number > 1)
            chances = chances_in_proportion(1 + 3.0 * favoured, budget)
            filled = budget - 5 * (number == 2)  # one round is left unfinished
            drawn = systematic_sample(chances, rng)[:filled]
            chance[left[drawn]], drawn_in[left[drawn]] = chances[drawn], number
        weight = 1 / overall_chance(chance, drawn_in)[prompt]
        truth[np.isnan(weight)] = np.nan
        guess = predict(truth, weight, judged, is_hard[prompt].astype(int), system, prompt)
        means = corrected_mean(truth, guess, Sample(prompt, system), weight)
        held.append(holds(means.between(FIRST, SECOND)[0], 0.1))
        errors.append(means.between(FIRST, SECOND)[0].value - 0.1)
    assert np.mean(held) >= 0.93
    assert abs(np.mean(errors)) < 3 * stats.sem(errors)


def test_useless_judges_do_not_narrow_an_interval():
    rng, widths = np.random.default_rng(0), []
    item, group = np.arange(500), np.zeros(500, int)
    for _ in range(40):
        truth = np.where(item < 40, rng.random(500), np.nan)
        noise, category = rng.random((500, 30)), rng.integers(15, size=500)
        guess = predict(truth, np.ones(500), noise, category, group, item)
        both = (corrected_mean(truth, x) for x in (guess, None))
        widths.append([one.high - one.low for one in both])
    with_judges, alone = np.mean(widths, axis=0)
    assert 0.98 < with_judges / alone < 1.1


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=30), st.integers(1, 30))
def test_a_draw_has_its_size_and_no_repeats(priority, budget):
    budget = min(budget, len(priority))
    chance = chances_in_proportion(np.array(priority), budget)
    assert chance.sum() == approx(budget) and 0 < chance.min() <= chance.max() <= 1
    assert len(set(systematic_sample(chance, np.random.default_rng(0)))) == budget


def test_items_are_drawn_as_often_as_their_chances_say():
    rng, chance = np.random.default_rng(0), chances_in_proportion(np.arange(1.0, 7), 3)
    drawn = np.array([systematic_sample(chance, rng) for _ in range(4000)])
    assert np.bincount(drawn.ravel()) / 4000 == approx(chance, abs=0.025)
    assert np.bincount(drawn[:, 0]) / 4000 == approx(chance / 3, abs=0.025)


def test_gold_that_was_not_drawn_stands_for_itself():
    gaps = [np.nan] * 6
    found = overall_chance(np.array([1, 1, 0.3, 0.3, *gaps]), np.array([0, 0, 1, 1, *gaps]))
    assert found[:4] == approx([1, 1, 0.25, 0.25])


def test_rogan_and_gladen_cover_with_fifty_of_each_label():
    rng, held = np.random.default_rng(0), []
    for _ in range(200):
        true = rng.random(1000) < 0.25
        said = np.where(true, rng.random(1000) < 0.7, rng.random(1000) < 0.1)
        truth = np.full(1000, np.nan)
        for label in (0, 1):
            truth[np.flatnonzero(true == label)[:50]] = label
        found = rogan_gladen(np.column_stack([~said, said]) * 1.0, truth, np.arange(1000))[1]
        false_alarms, caught = (said[truth == label].mean() for label in (0, 1))
        assert found.value == approx(max((said.mean() - false_alarms) / (caught - false_alarms), 0))
        held.append(holds(found, 0.25))
    assert np.mean(held) >= 0.93


def simulated_votes(rng, strength, n=600, per_cluster=1, slot=0.0, ties=0.0):
    a = rng.integers(len(strength), size=n)
    b = (a + rng.integers(1, len(strength), size=n)) % len(strength)
    won = (rng.random(n) < expit(strength[a] - strength[b] + slot)).astype(float)
    won[rng.random(n) < ties] = 0.5
    item = np.repeat(np.arange(n), per_cluster)
    return Votes(a[item], b[item], won[item], np.ones(len(item)), item)


def test_strengths_are_evalicas():
    votes = simulated_votes(np.random.default_rng(0), np.linspace(-1, 1, 6), ties=0.2)
    winner = {1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}
    theirs = evalica.bradley_terry(
        list(votes.slot_a), list(votes.slot_b), [winner[won] for won in votes.won], tolerance=1e-10
    )
    logs = np.log(theirs.scores.sort_index())
    found = bradley_terry(votes, 6, slot_effect=False)
    assert found.strength == approx((logs - logs.mean()).to_numpy(), abs=1e-6)


def test_the_slot_effect_and_the_sandwich_are_statsmodels():
    votes = simulated_votes(np.random.default_rng(0), np.array([0, 0.4, 1]), 2000, 3, slot=0.5)
    design = np.column_stack([np.eye(3)[votes.slot_a] - np.eye(3)[votes.slot_b], np.ones(6000)])
    model = sm.GLM(votes.won, design[:, 1:], sm.families.Binomial())
    theirs = model.fit(cov_type="cluster", cov_kwds={"groups": votes.cluster})
    found = bradley_terry(votes, 3, opponent=np.zeros(3, int))
    assert [*found.strength[1:] - found.strength[0], found.slot_effect] == approx(theirs.params)

    lead, _, slot = theirs.params
    chances = expit(lead + np.array([slot, -slot]))
    slopes = chances * (1 - chances) / 2
    gradient = np.array([slopes.sum(), 0, slopes[0] - slopes[1]])
    assert found.scores.value[1] == approx(chances.mean())
    assert found.scores.seen()[1, 1] == approx(gradient @ theirs.cov_params() @ gradient, 0.01)


@pytest.mark.parametrize("labelled", [1, 0.25])
def test_win_rates_cover(labelled):
    rng, strength, held = np.random.default_rng(0), np.array([-0.5, 0, 0.2, 1]), []
    true = (expit(strength[:, None] - strength).sum(axis=1) - 0.5) / 3
    a, b = np.triu_indices(4, 1)
    for _ in range(150):
        votes = simulated_votes(rng, strength, 240)
        if labelled < 1:
            flattered = np.where(votes.slot_a == 0, 0.9, 0.2 + 0.6 * votes.won)
            error = np.where(rng.random(240) < labelled, votes.won - flattered, np.nan)
            votes = votes._replace(won=flattered, error=error, weight=np.ones(240))
        scores = bradley_terry(votes, 4, slot_effect=False).scores
        held += [*holds(scores, true), *holds(scores.between(a, b), true[a] - true[b])]
    assert np.mean(held) >= 0.93
