"""From a panel's answers to what each item adds to a statistic.

Answers come in one of two forms. Either a table, with a row per item, a column per judge and NaN
for no answer; or one flat array of answers beside `item`, which says whose each one is. A sample
then has a row per item. Items that are whole numbers from 0 are its row numbers, and any other
ids are taken in sorted order.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from judgestats.arrays import Array, as_numbers, ratio
from judgestats.sample import Sample
from judgestats.sets import Sets


class Moments(NamedTuple):
    """Per item; the mean and the variance are 0 where it has no answer."""

    n: Array
    mean: Array
    variance: Array  # of the population: squares divided by n, not by n − 1


def flattened(
    answers: ArrayLike, item: ArrayLike | None, sample: Sample | None
) -> tuple[Array, Array, Sample]:
    """The answers that were given, each one's item, and the sample of items.

    >>> answers, item, _ = flattened([[0, 0, 1], [1, np.nan, 1]], None, None)
    >>> answers.tolist(), item.tolist()
    ([0.0, 0.0, 1.0, 1.0, 1.0], [0, 0, 0, 1, 1])
    """
    is_text = np.asarray(answers).dtype.kind == "U"  # where NumPy would write NaN as "nan"
    answers = np.asarray(answers, object if is_text else None)
    if answers.ndim != (2 if item is None else 1):
        raise ValueError("Give a table of items by judges, or flat answers with their `item`.")
    item = np.indices(answers.shape)[0].ravel() if item is None else as_numbers(item)
    if sample is None:
        sample = Sample.independent(item.max(initial=-1) + 1)
    answers = answers.ravel()
    given = answers == answers  # NaN is not equal to itself
    if answers.dtype == object:
        given &= np.not_equal(answers, None)  # type: ignore[call-overload]
    return (answers, item, sample) if given.all() else (answers[given], item[given], sample)


def only_paired(item: Array, *per_answer: Array) -> list[Array]:
    """These arrays without the answers that are alone on their item, which show no agreement."""
    n = Sets(item).sizes
    if not (n == 1).any():
        return [item, *per_answer]
    has_partner = n[item] > 1
    return [values[has_partner] for values in (item, *per_answer)]


def moments(scores: Array, item: Array, n_items: int) -> Moments:
    """Each item's number of scores, their mean and their variance."""
    items = Sets(item, n_items)
    mean = ratio(items.total(scores), items.sizes, 0)
    squares = items.total((scores - items.spread(mean)) ** 2)
    return Moments(items.sizes, mean, ratio(squares, items.sizes, 0))


def panel_size(n: Array, sample: Sample) -> Array:
    """Per group, the usual number of answers to an item that has at least two."""
    return np.maximum(sample.mean(n, n > 1).round(), 2)


def split_variance(judges: Array) -> Array:
    """The variance of this many answers, when they are split evenly between 0 and 1."""
    return (1 - judges % 2 / judges**2) / 4
