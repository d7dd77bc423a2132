"""Published data sets with published coefficients."""

import numpy as np
import pytest

import judgestats

# fmt: off
# Wikipedia's worked example of Fleiss' kappa: items × categories, counts
WIKIPEDIA = [[0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0],
    [2, 2, 8, 1, 1], [7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0],
    [0, 2, 2, 3, 7]]
# Fleiss (1971), psychiatric diagnoses: items × categories, counts
DIAGNOSES = [[0, 0, 0, 6, 0], [0, 3, 0, 0, 3], [0, 1, 4, 0, 1], [0, 0, 0, 0, 6],
    [0, 3, 0, 3, 0], [2, 0, 4, 0, 0], [0, 0, 4, 0, 2], [2, 0, 3, 1, 0], [2, 0, 0, 4, 0],
    [0, 0, 0, 0, 6], [1, 0, 0, 5, 0], [1, 1, 0, 4, 0], [0, 3, 3, 0, 0], [1, 0, 0, 5, 0],
    [0, 2, 0, 3, 1], [0, 0, 5, 0, 1], [3, 0, 0, 1, 2], [5, 1, 0, 0, 0], [0, 2, 0, 4, 0],
    [1, 0, 2, 0, 3], [0, 0, 0, 0, 6], [0, 1, 0, 5, 0], [0, 2, 0, 1, 3], [2, 0, 0, 4, 0],
    [1, 0, 0, 4, 1], [0, 5, 0, 1, 0], [4, 0, 0, 0, 2], [0, 2, 0, 4, 0], [1, 0, 5, 0, 0],
    [0, 0, 0, 0, 6]]
# Krippendorff (2011), four raters and twelve units: raters × items, None = missing
KRIPPENDORFF = [[1, 2, 3, 3, 2, 1, 4, 1, 2, None, None, None],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, None, 3], [None, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, None],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, None]]
# Shrout and Fleiss (1979): items × raters
SHROUT_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9],
    [6, 2, 4, 7]]
# Gwet's irrCAC, cac.raw4raters: items × raters, None = missing
GWET = [[1, 1, None, 1], [2, 2, 3, 2], [3, 3, 3, 3], [3, 3, 3, 3], [2, 2, 2, 2], [1, 2, 3, 4],
    [4, 4, 4, 4], [1, 1, 2, 1], [2, 2, 2, 2], [None, 5, 5, 5], [None, None, 1, 1],
    [None, None, 3, None]]
# Gwet's irrCAC, cont3x3abstractors: rater 1 × rater 2, counts
ABSTRACTORS = [[13, 0, 0], [0, 20, 7], [0, 4, 56]]
# Study 2's flags: cloud × local, flagged first
STUDY_2 = [[47, 55], [114, 745]]
# fmt: on

UNITS = np.array(KRIPPENDORFF, float).T
CELLS = [[a, b] for a in range(3) for b in range(3)]
TWO_ABSTRACTORS = np.repeat(CELLS, np.ravel(ABSTRACTORS), axis=0)


def ratings_from(counts):
    return [np.repeat(np.arange(len(item)), item) for item in counts]


@pytest.mark.parametrize(
    ("metric", "data", "published"),
    [
        (judgestats.fleiss_kappa, ratings_from(WIKIPEDIA), "0.210"),
        (judgestats.raw_agreement, ratings_from(WIKIPEDIA), "0.378"),
        (judgestats.fleiss_kappa, ratings_from(DIAGNOSES), "0.430"),
        (judgestats.nominal_alpha, UNITS, "0.743"),
        (judgestats.ordinal_alpha, UNITS, "0.815"),
        (judgestats.interval_alpha, UNITS, "0.849"),
        (judgestats.gwet_ac1, GWET, "0.77544"),
        (judgestats.fleiss_kappa, GWET, "0.76117"),
        (judgestats.nominal_alpha, GWET, "0.74342"),
        (judgestats.gwet_ac1, TWO_ABSTRACTORS, "0.8493305"),
    ],
)
def test_panel_coefficients(metric, data, published):
    assert f"{metric(data).value:.{len(published) - 2}f}" == published


def test_chance_agreement_behind_fleiss_kappa():
    ratings = ratings_from(WIKIPEDIA)
    raw, kappa = judgestats.raw_agreement(ratings).value, judgestats.fleiss_kappa(ratings).value
    assert round((raw - kappa) / (1 - kappa), 3) == 0.213


def test_kappa_of_each_diagnosis_against_the_rest():
    counts = np.array(DIAGNOSES).T
    found = [judgestats.fleiss_kappa(ratings_from(np.c_[n, 6 - n])).value for n in counts]
    assert found == pytest.approx([0.244755, 0.244755, 0.52, 0.471127, 0.566118], abs=1e-6)


def test_absolute_agreement_icc():
    assert judgestats.icc(SHROUT_FLEISS) == pytest.approx(0.28976377952755916)


def test_cohens_kappa():
    assert round(judgestats.cohen_kappa(ABSTRACTORS).value, 7) == 0.7964094
    kappa = judgestats.cohen_kappa(STUDY_2)
    assert round(kappa.value, 3) == 0.261
    assert (kappa.low, kappa.high) == pytest.approx((0.18126, 0.34162), abs=0.004)


def test_nan_among_words_is_no_label():
    table = [["a", "a", np.nan], ["b", "b", np.nan], ["a", "b", "b"], ["a", "a", "a"]]
    assert judgestats.fleiss_kappa(table).value == pytest.approx(0.65714, abs=1e-5)


@pytest.mark.parametrize(
    ("statistic", "values", "cause"),
    [
        (judgestats.mean_iai, [[1, 3, 5], [2, 2, 3]], "from 0 to 1"),
        (judgestats.corrected_mean, np.array([1, 3, np.nan]), "from 0 to 1"),
        (judgestats.ordinal_alpha, [["low", "mid"], ["high", "high"]], "as numbers"),
    ],
)
def test_values_that_would_give_a_wrong_number_are_refused(statistic, values, cause):
    with pytest.raises(ValueError, match=cause):
        statistic(values)
