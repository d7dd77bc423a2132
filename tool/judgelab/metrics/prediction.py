"""Guessing the trusted answer from the judges' answers, without ever seeing an item's own."""

import numpy as np

from judgelab.metrics.arrays import Array, ratio
from judgelab.metrics.groups import renumbered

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
    It is a ridge regression in which each group (a system) has a level and slopes of its own, drawn
    towards slopes that all share. A labelled item gets the slopes fitted without its cluster, so
    judges that are of no use cannot seem to be.

    Here the judge is always wrong, which is as good as always right:

    >>> judge = np.tile([0.0, 1.0], 20)
    >>> truth, one_group = np.where(np.arange(40) < 30, 1 - judge, np.nan), np.zeros(40, int)
    >>> guess = predict(truth, np.ones(40), judge[:, None], one_group - 1, one_group, np.arange(40))
    >>> guess[-2:].round(1).tolist()
    [1.0, 0.0]
    """
    known = np.flatnonzero(~np.isnan(truth))
    category, n_categories = _common(category, known)
    # Scaled as a yes/no answer would be, so that the penalties suit scores too.
    scale = ratio(0.5, predictors[known].std(axis=0).max(), 1)
    design = np.hstack(
        [predictors[known] * scale, category[known, None] == np.arange(n_categories)]
    )

    weight, member = weight[known] / weight[known].mean(), group[known]
    n_groups, known_cluster = group.max() + 1, renumbered(cluster[known])
    level = _means(truth[known, None], weight, member, n_groups)[:, 0]
    centre = _means(design, weight, member, n_groups)
    design -= centre[member]
    fold = known_cluster % FOLDS
    gram, moment = _sums_without_fold(design, truth[known] - level[member], weight, member, fold)

    def held_out(slopes: Array) -> Array:
        return np.clip(level[member] + (design * slopes[fold, member]).sum(axis=1), 0, 1)

    def loss(slopes: Array) -> float:
        return float(np.mean((weight * (truth[known] - held_out(slopes))) ** 2))

    fits = (_ridge(gram, moment, n_groups, n_categories, *penalties) for penalties in PENALTIES)
    slopes = min(fits, key=loss)

    average, n_predictors = slopes.mean(axis=0), predictors.shape[1]
    guess = (level - (centre * average).sum(axis=1))[group]
    for column in range(n_predictors):
        guess += (scale * average[:, column])[group] * predictors[:, column]
    # The last column is for category −1.
    guess += np.pad(average[:, n_predictors:], ((0, 0), (0, 1)))[group, category]
    guess[known] = held_out(slopes)
    return np.clip(guess, 0, 1)


def _common(category: Array, known: Array) -> tuple[Array, int]:
    """The categories with most labels, renumbered, and −1 for the rest; and how many they are."""
    counts = np.bincount(category[known] + 1, minlength=category.max() + 2)[1:]
    common = np.argsort(-counts, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(counts))]
    number = np.full(len(counts) + 1, -1)
    number[common] = np.arange(len(common))
    return number[category], len(common)


def _means(values: Array, weight: Array, group: Array, n_groups: int) -> Array:
    """Each column's mean per group. A group with no labels takes that of all."""
    total = np.bincount(group, weight, n_groups)[:, None]
    sums = np.column_stack([np.bincount(group, weight * column, n_groups) for column in values.T])
    return np.where(total > 0, ratio(sums, total), sums.sum(axis=0) / total.sum())


def _sums_without_fold(
    design: Array, truth: Array, weight: Array, group: Array, fold: Array
) -> tuple[Array, Array]:
    """XᵀWX and XᵀWy for each fold and group, over the items outside that fold."""
    both = np.column_stack([design, truth]) * np.sqrt(weight)[:, None]
    sums = np.zeros((fold.max() + 1, group.max() + 1, both.shape[1], both.shape[1]))
    order = np.lexsort((group, fold))
    starts = np.flatnonzero(np.diff(fold[order]) | np.diff(group[order])) + 1
    for rows in np.split(order, starts):
        sums[fold[rows[0]], group[rows[0]]] = both[rows].T @ both[rows]
    outside = sums.sum(axis=0) - sums
    return outside[..., :-1, :-1], outside[..., :-1, -1:]


def _ridge(
    gram: Array,
    moment: Array,
    n_groups: int,
    n_categories: int,
    shared: float,
    own: float,
    on_categories: float,
) -> Array:
    """Slopes by fold and group. Each group's departure is solved for in terms of the shared slopes,
    which leaves one small system for those."""
    relative = np.ones(gram.shape[-1])
    relative[len(relative) - n_categories :] = on_categories
    on_shared, on_own = np.diag(shared * relative), np.diag(own * relative)
    on_shared[0, 0] /= HEAD_START
    inverse = np.linalg.inv(gram + on_own)
    left = on_own @ inverse  # what a group's departure leaves for the shared slopes to explain
    common = np.linalg.solve((left @ gram).sum(axis=1) + on_shared, (left @ moment).sum(axis=1))
    slopes = np.repeat(common[:, None], n_groups, axis=1)
    slopes[:, : gram.shape[1]] += inverse @ (moment - gram @ common[:, None])
    return slopes[..., 0]
