"""Drawing items to label with known, unequal chances, in one round or several."""

import numpy as np

from judgestats.arrays import Array


def chances_in_proportion(priority: Array, n: int) -> Array:
    """Chances that sum to n and follow the positive priorities, except that none exceeds 1.

    >>> chances_in_proportion(np.array([1, 1, 8]), 2).tolist()
    [0.5, 0.5, 1.0]
    """
    chance, certain = np.ones(len(priority)), np.zeros(len(priority), bool)
    while not certain.all():
        chance[~certain] = (n - certain.sum()) * priority[~certain] / priority[~certain].sum()
        if chance.max() <= 1:
            break
        certain = chance >= 1
        chance[certain] = 1
    return chance


def systematic_sample(chance: Array, rng: np.random.Generator) -> Array:
    """Distinct items in random order, each drawn with exactly its chance.

    The items are shuffled and laid end to end, each as long as its chance, and those under evenly
    spaced marks are taken (Madow's systematic sampling).
    """
    order = rng.permutation(len(chance))
    marks = rng.random() + np.arange(round(chance.sum()))
    places = np.searchsorted(np.cumsum(chance[order])[:-1], marks, side="right")
    return rng.permutation(order[places])


def overall_chance(chance: Array, round_drawn: Array) -> Array:
    """One chance for each labelled item, out of its chance within the round that drew it.

    Both arrays cover every item, with NaN where there is no label. A round draws from what earlier
    rounds left, with chances that may depend on their labels. Weighting by one over the result is
    the levelled estimator of Farquhar, Gal and Rainforth (2021), a round at a time. Only ratios of
    chances within a round matter, so a queue may be part filled. Round 0 was not drawn at random:
    its items stand for themselves alone.

    >>> gaps = [np.nan] * 7
    >>> overall_chance(np.array([0.1, 0.2, 0.2, *gaps]), np.array([1, 2, 2, *gaps]))[:3].round(2)
    array([0.3, 0.3, 0.3])
    """
    overall = np.where(round_drawn == 0, 1.0, np.nan)
    drawn = round_drawn > 0
    n_open, n_drawn = np.sum(round_drawn != 0), drawn.sum()
    n_left = n_open
    for number in np.unique(round_drawn[drawn]):
        members = round_drawn == number
        n_left -= members.sum()
        relative_weight = 1 / chance[members] / np.mean(1 / chance[members])
        # What later rounds labelled, this round no longer has to stand for.
        still_unlabelled = (n_open - n_drawn) / max(n_left, 1)
        overall[members] = n_drawn / n_open / (1 + still_unlabelled * (relative_weight - 1))
    return overall
