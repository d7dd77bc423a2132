"""True shares of the labels, where the labelled items were picked by their true label."""

import numpy as np

from judgelab.metrics.arrays import Array
from judgelab.metrics.groups import renumbered
from judgelab.metrics.joint import Joint, design_of
from judgelab.metrics.sample import Sample


def rogan_gladen(said: Array, truth: Array, cluster: Array) -> Joint | None:
    """Undo the judges' confusion. With two labels that is Rogan and Gladen's (1978)
    (apparent rate + specificity − 1) / (sensitivity + specificity − 1).

    `said` has a row per item and a column per label: the share of the judges who gave it. `truth`
    is a label's number, or NaN. It is None unless each label has two labelled items, and the
    judges' answers depend on the truth.

    >>> said = np.eye(2)[[0, 0, 0, 0, 1, 1, 1, 0, 0, 0]]
    >>> truth = np.array([0, 0, 1, 1, 1, 1, np.nan, np.nan, np.nan, np.nan])
    >>> rogan_gladen(said, truth, np.arange(10)).value.round(2).tolist()
    [0.4, 0.6]
    """
    known, (n, n_labels) = np.flatnonzero(~np.isnan(truth)), said.shape
    label = truth[known].astype(int)
    counts = np.bincount(label, minlength=n_labels)
    if counts.min() < 2:
        return None
    confusion = np.array([said[known[label == k]].mean(axis=0) for k in range(n_labels)])
    if np.linalg.matrix_rank(confusion, tol=1e-6) < n_labels:
        return None
    undo, apparent = np.linalg.inv(confusion), said.mean(axis=0)
    value = np.clip(apparent @ undo, 0, 1)

    # How far each item moves the apparent shares, and each labelled one its label's confusion.
    weight = (value / np.sqrt(counts * (counts - 1)))[label]
    residual = said[known] - confusion[label]
    influence = (said - apparent) / n
    influence[known] -= weight[:, None] * residual
    numbers = renumbered(cluster)
    sums = np.column_stack([np.bincount(numbers, column) for column in (influence @ undo).T])
    # One wrong answer on each label, spread over the other labels.
    wrong = undo - (undo.sum(axis=0) - undo) / (n_labels - 1)
    wrong *= (np.maximum(value, 1 / counts) / counts)[:, None]
    sample, everything = Sample.in_clusters(cluster[known]), np.zeros_like(label)
    design = design_of(residual[:, 0], np.ones(len(known)), sample, everything, 1)
    return Joint(value, sums.T @ sums, wrong.T @ wrong / n_labels, np.repeat(design.df, n_labels))
