"""Guessing the gold from the judges' answers, which narrows `corrected_mean`.

Slopes are fitted without an item's own cluster. The penalty is chosen on all labels, and so is the
level, which cancels in the corrected mean.
"""

import numpy as np

from judgestats.arrays import Array, numbered, ratio
from judgestats.sample import Sample

FOLDS = 10
MOST_CATEGORIES = 40
# Ridge penalties, loose to tight: on a slope that all groups share, on a group's own departure from
# it, and how many times more on a category's.
PENALTIES = ((1, 2, 1), (4, 16, 1), (16, 64, 16))
# The first predictor is expected to matter, so its shared slope is penalised this much less.
HEAD_START = 16


def predict(
    truth: Array, weight: Array, predictors: Array, category: Array, group: Array, cluster: Array
) -> Array:
    """Per item, a guess at its `truth`, which runs from 0 to 1 and is NaN where unlabelled.

    `predictors` has a row per item, with the judges' mean first, and `category` is −1 for none.
    It is a ridge regression (Hoerl and Kennard 1970) in which each group (a system) has a level and
    slopes of its own, drawn towards slopes that all share. A labelled item gets the slopes fitted
    without its cluster (Zrnic and Candès 2024), so judges that are of no use cannot seem to be.

    Here the judge is always wrong, which is as good as always right:

    >>> judge = np.tile([0.0, 1.0], 20)
    >>> truth, one_group = np.where(np.arange(40) < 30, 1 - judge, np.nan), np.zeros(40, int)
    >>> guess = predict(truth, np.ones(40), judge[:, None], one_group - 1, one_group, np.arange(40))
    >>> guess[-2:].round(1).tolist()
    [1.0, 0.0]
    """
    known, n_groups = np.flatnonzero(~np.isnan(truth)), group.max() + 1
    category, n_categories = _commonest(category, known)
    # Scaled as a yes/no answer would be, so that the penalties suit scores too.
    scale = ratio(0.5, predictors[known].std(axis=0).max(), 1)
    in_category = category[known, None] == np.arange(n_categories)
    table = np.column_stack([predictors[known] * scale, in_category, truth[known]])

    weight, member = weight[known] / weight[known].mean(), group[known]
    means = _means(table, weight, Sample.independent(len(known), member, n_groups))
    centre, level, centred = means[:, :-1], means[:, -1], table - means[member]
    fold = numbered(cluster[known]) % FOLDS
    products = _products_without_fold(centred * np.sqrt(weight)[:, None], fold, member, n_groups)

    def held_out(slopes: Array) -> Array:
        return np.clip(level[member] + (centred[:, :-1] * slopes[fold, member]).sum(axis=1), 0, 1)

    def loss(slopes: Array) -> float:
        return float(np.mean((weight * (truth[known] - held_out(slopes))) ** 2))

    slopes = min((_ridge(products, n_categories, *penalties) for penalties in PENALTIES), key=loss)

    average, n_predictors = slopes.mean(axis=0), predictors.shape[1]
    guess = (level - (centre * average).sum(axis=1))[group]
    for column in range(n_predictors):
        guess += (scale * average[:, column])[group] * predictors[:, column]
    # The last column is for category −1.
    guess += np.pad(average[:, n_predictors:], ((0, 0), (0, 1)))[group, category]
    guess[known] = held_out(slopes)
    return np.clip(guess, 0, 1)


def _commonest(category: Array, known: Array) -> tuple[Array, int]:
    """The categories with most labels, renumbered, and −1 for the rest; and how many they are."""
    counts = np.bincount(category[known] + 1, minlength=category.max() + 2)[1:]
    common = np.argsort(-counts, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(counts))]
    number = np.full(len(counts) + 1, -1)
    number[common] = np.arange(len(common))
    return number[category], len(common)


def _means(table: Array, weight: Array, sample: Sample) -> Array:
    """Each column's mean per group. A group with no labels takes that of all."""
    means = np.column_stack([sample.mean(column, weight) for column in table.T])
    return np.where(sample.total(weight)[:, None] > 0, means, np.average(table, 0, weight))


def _products_without_fold(table: Array, fold: Array, group: Array, n_groups: int) -> Array:
    """tableᵀ table for each fold and group, over the group's rows outside that fold."""
    sums = np.zeros((fold.max() + 1, n_groups, table.shape[1], table.shape[1]))
    order = np.lexsort((group, fold))
    starts = np.flatnonzero(np.diff(fold[order]) | np.diff(group[order])) + 1
    for rows in np.split(order, starts):
        sums[fold[rows[0]], group[rows[0]]] = table[rows].T @ table[rows]
    return np.asarray(sums.sum(axis=0) - sums)


def _ridge(products: Array, n_categories: int, shared: float, own: float, more: float) -> Array:
    """Slopes by fold and group: (XᵀX + penalty)⁻¹ Xᵀy. Each group's departure is solved for in
    terms of the shared slopes, which leaves one small system for those."""
    xx, xy = products[..., :-1, :-1], products[..., :-1, -1:]
    relative = np.repeat([1.0, more], [xx.shape[-1] - n_categories, n_categories])
    on_shared, on_own = np.diag(shared * relative), np.diag(own * relative)
    on_shared[0, 0] /= HEAD_START
    inverse = np.linalg.inv(xx + on_own)
    left = on_own @ inverse  # what a group's departure leaves for the shared slopes to explain
    common = np.linalg.solve((left @ xx).sum(axis=1) + on_shared, (left @ xy).sum(axis=1))[:, None]
    return np.asarray(common + inverse @ (xy - xx @ common))[..., 0]
