"""What the gold would say of all items, from a sample of it and the judges' answers on the rest."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from judgestats.arrays import Array, check_unit_scale, numbered, ratio
from judgestats.estimate import Estimate
from judgestats.jackknife import jackknife, typical
from judgestats.means import known
from judgestats.sample import Sample, sample_for
from judgestats.scores import Scores

MOST_DENSE_GROUPS = 1000


def corrected_mean(
    truth: Array,
    prediction: Array | None = None,
    sample: Sample | None = None,
    weight: ArrayLike = 1,
) -> Scores:
    """Per group, the mean prediction over all items, plus its mean error where `truth` is known.

    This is the difference estimator of surveys, a form of prediction-powered inference
    (Angelopoulos and others 2023). If the labelled items were drawn at random, and no prediction
    has seen its own item's truth, it is nearly unbiased however bad the predictions. Without them
    it is a plain mean. Values and the result run from 0 to 1, and `weight` is one over an item's
    chance of being labelled. The interval is the jackknife's, reshaped by `Scores.around`.

    A judge passes 60 of 100 items. Of 20 that have gold it wrongly passes 2, so 60% − 10% is left:

    >>> judge = np.tile([1.0, 1, 1, 0, 0], 20)
    >>> gold = np.concatenate([[0, 0], judge[2:20], np.full(80, np.nan)])
    >>> corrected_mean(gold, judge)
    0.500 (95% interval 0.324 to 0.676)
    """
    check_unit_scale(np.asarray(truth))
    given = sample_for(truth, sample)
    sample = given if given.is_grouped else given.regrouped(given.group, 1)
    terms = [term for pair in ratios_of(truth, prediction, weight) for term in pair]
    found = jackknife(_sum_of_ratios, terms, [], sample, (-1, 2), fewest_rows=1)

    one_answer = ratio(typical(terms[0], sample), sample.total(terms[0]))
    one_wrong = one_answer * np.fmax(found.design_effect, 1) * _error_size(truth, sample)

    def seen() -> Array:
        if sample.n_groups <= MOST_DENSE_GROUPS or found.influence is None:
            return found.covariance()
        influence = found.influence()
        return influence @ influence.T

    is_few = sample.n_groups <= MOST_DENSE_GROUPS
    unseen = np.diag(one_wrong**2) if is_few else scipy.sparse.diags_array(one_wrong**2).tocsr()
    return given.result(Scores.around(found, seen, unseen))


def ratios_of(
    truth: Array, prediction: Array | None, weight: ArrayLike
) -> list[tuple[Array, Array]]:
    """The corrected mean is a sum of means, each Σ weight × value / Σ weight: their terms."""
    error, weight = known(truth if prediction is None else truth - prediction, weight)
    of_all = [] if prediction is None else [(np.ones(len(truth)), prediction)]
    return [(weight, weight * error), *of_all]


def _sum_of_ratios(
    labelled: Array, error: Array, n: Array | int = 1, guess: Array | int = 0
) -> Array:
    return guess / n + error / labelled


def _error_size(truth: Array, sample: Sample) -> Array:
    """Per group, how far off a wrong answer is: 1 for yes or no. For scores it is two SDs if they
    are normal, and more as their tails grow heavier."""
    values, counts = known(truth, 1)
    squares = counts * (values - sample.per_row(sample.mean(values, counts))) ** 2
    # One made-up score half the scale away keeps it above zero.
    spread = (sample.total(squares**2) + 1 / 16) / (sample.total(squares) + 1 / 4)
    is_yes_or_no = sample.total(values * (1 - values)) == 0
    return np.where(is_yes_or_no, 1, np.minimum(2 * np.sqrt(spread / 3), 1))


def rogan_gladen(said: Array, truth: Array, cluster: ArrayLike) -> Scores | None:
    """Each label's true share, where the labelled items were picked by their true label.

    It undoes the judges' confusion. With two labels that is Rogan and Gladen's (1978)
    (apparent rate + specificity − 1) / (sensitivity + specificity − 1).

    `said` has a row per item and a column per label: the share of the judges who gave it. `truth`
    is a label's number, or NaN. It is None unless each label has two labelled items, and the
    judges' answers depend on the truth.

    >>> said = np.eye(2)[[0, 0, 0, 0, 1, 1, 1, 0, 0, 0]]
    >>> truth = np.array([0, 0, 1, 1, 1, 1, np.nan, np.nan, np.nan, np.nan])
    >>> rogan_gladen(said, truth, np.arange(10)).value.round(2).tolist()
    [0.4, 0.6]
    """
    n_labels, cluster = said.shape[1], numbered(cluster)
    is_label = truth == np.arange(n_labels)[:, None]
    counts = is_label.sum(axis=1)
    confusion = ratio(is_label @ said, counts[:, None], 0)
    if n_labels < 2 or counts.min() < 2 or np.linalg.matrix_rank(confusion, tol=1e-6) < n_labels:
        return None
    undo = np.linalg.inv(confusion)
    value = np.clip(said.mean(axis=0) @ undo, 0, 1)

    # To first order each share is a corrected mean, in which a true label weighs as it occurs.
    guess, weight = said @ undo, (np.maximum(value, 1 / counts) / counts) @ is_label
    error, sample = is_label.T - guess, Sample(cluster)
    shares = [
        jackknife(_sum_of_ratios, [weight, weight * e, np.ones(len(g)), g], [], sample, (-1, 2))
        for e, g in zip(error.T, guess.T, strict=True)
    ]
    errors, df = np.array([(one.error, one.df) for one in shares]).T
    # One wrong answer on each label, spread over the other labels.
    wrong = undo - (undo.sum(axis=0) - undo) / (n_labels - 1)
    wrong *= (np.maximum(value, 1 / counts) / counts)[:, None]
    found = Estimate(value, value, errors, df)
    return Scores.around(found, lambda: np.diag(errors**2), wrong.T @ wrong / n_labels)
