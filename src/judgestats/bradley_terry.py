"""Bradley and Terry's (1952) strengths, from votes between pairs of systems.

The system in slot A wins with the chance σ(strength A − strength B + slot effect): a logistic
regression, whose row of X is +1 for A's system, −1 for B's, and then the covariates. A tie is half
a win. The covariance is the sandwich over clusters, which is the jackknife to first order, so it
holds where the model does not.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy

from judgestats.arrays import ROUNDING, Array, first_rows, numbered, ratio
from judgestats.estimate import Estimate
from judgestats.scores import Scores

# Too slight to move a fit, but it keeps the slot effect finite for a judge that always says A.
PENALTY = 1e-6


class Votes(NamedTuple):
    """An entry per comparison. Systems and clusters are numbered from 0."""

    slot_a: Array
    slot_b: Array
    won: Array  # slot A's share of the votes: 1, ½ or 0, or anything between
    n: Array  # how many votes that is the mean of
    cluster: Array
    longer: Array | None = None  # how much longer A's answer is, to score as if it were not
    # Where `won` only predicts the gold: the gold less the prediction, or NaN with no gold; and
    # one over the chance of having gold.
    error: Array | None = None
    weight: Array | None = None
    item: Array | None = None  # where the same two outputs are compared again, in the other order


class Strengths(NamedTuple):
    strength: Array  # log-odds, with a mean of 0 in each group
    slot_effect: float  # log-odds in favour of slot A; NaN if it was not fitted
    group: Array  # no chain of votes joins systems of different groups
    unbounded: Array  # True where the votes set no limit to a system's strength
    opponent: Array  # whom each system's score is against, or −1 for all others in its group
    scores: Scores  # each system's chance of winning, averaged over the two slots


def bradley_terry(
    votes: Votes, n_systems: int, *, slot_effect: bool = True, opponent: Array | None = None
) -> Strengths:
    """Fit the strengths, and score each system by its chance against its `opponent`.

    Where that is −1, or out of reach, the score is against all the others. With `votes.error`, one
    Newton step corrects the fit, as `corrected_mean` does a mean.

    >>> slot_a, won = np.tile([0, 1], 4), np.array([1, 0, 1, 0, 1, 0, 0, 1])
    >>> fit = bradley_terry(Votes(slot_a, 1 - slot_a, won, np.ones(8), np.arange(8)), 2)
    >>> fit.scores.value.round(2).tolist(), fit.strength.round(2).tolist()
    ([0.75, 0.25], [0.55, -0.55])
    """
    a, b, n = votes.slot_a, votes.slot_b, n_systems
    games, wins = (np.bincount(a * n + b, x, n * n).reshape(n, n) for x in _counts(votes))
    group, played = _components(games + games.T), (games + games.T).sum(axis=1)
    # Systems that never lost to the rest would be infinitely strong: give each one tie with them.
    tier = _components(wins + (games - wins).T)
    across_tiers = games * (tier[:, None] != tier)
    ties = votes.n * _one_vote_each(across_tiers)[a, b]

    x = _design(votes, n)
    penalty = np.pad(1.0 * (group[:, None] == group), (0, 2))  # holds each group's mean at 0
    slot_effect = slot_effect and _slot_is_identified(games, penalty[:n, :n])
    penalty[n, n], penalty[-1, -1] = PENALTY if slot_effect else 1e30, PENALTY
    alike = numbered(a, b) if votes.longer is None else np.arange(len(a))
    distinct = x[first_rows(alike)]  # a million votes have a few thousand kinds of row
    n_games = np.bincount(alike, votes.n + ties)
    n_wins = np.bincount(alike, votes.n * votes.won + ties / 2)
    fitted, inverse = _fit(distinct, n_games, n_wins, penalty)

    opponent = np.full(n, -1) if opponent is None else opponent
    opponent = np.where(group[opponent] == group, opponent, -1)
    score, gradient = _scores(fitted, group, opponent)
    chance = scipy.special.expit(x @ fitted)
    residual, counted = votes.n * (votes.won - chance), votes.n
    if votes.error is not None and votes.weight is not None:
        counted = np.where(np.isnan(votes.error), 0, votes.weight)
        counted *= len(counted) / counted.sum()
        correction = counted * np.nan_to_num(votes.error)
        step = inverse @ (x.T @ correction)
        fitted, score = fitted + step, score + gradient @ step
        residual += correction - counted * chance * (1 - chance) * (x @ step)

    score[played == 0] = fitted[:n][played == 0] = np.nan
    unbounded = (across_tiers + across_tiers.T).any(axis=1) & (tier != _largest(tier, group))
    meat, df, one_answer = _by_cluster(x, votes, residual, counted)
    # A single wrong vote, spread over a system's votes.
    one_wrong = votes.n * _one_vote_each(games)[a, b] * one_answer[a] * one_answer[b]
    unseen = _information(distinct, np.bincount(alike, one_wrong))
    scores = _sandwich(score, gradient @ inverse, meat, unseen, df)
    slot = float(fitted[n]) if slot_effect else np.nan
    return Strengths(fitted[:n], slot, group, unbounded, opponent, scores)


def _counts(votes: Votes) -> tuple[Array, Array]:
    return votes.n.astype(float), votes.n * votes.won


def _design(votes: Votes, n: int) -> Any:
    """X, with a column for each system, then the slot's, and last the length's."""
    ones = np.ones(len(votes.won), int)
    values = np.column_stack(
        [ones, -ones, ones, 0.0 * ones if votes.longer is None else votes.longer]
    )
    columns = np.column_stack([votes.slot_a, votes.slot_b, n * ones, (n + 1) * ones])
    starts = 4 * np.arange(len(ones) + 1)
    return scipy.sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(ones), n + 2))


def _information(x: Any, weight: Array) -> Array:
    """XᵀWX."""
    return np.asarray((x.T @ (scipy.sparse.diags_array(weight, dtype=float) @ x)).toarray())


def _fit(x: Any, games: Array, wins: Array, penalty: Array) -> tuple[Array, Array]:
    """By Newton's method: the parameters, and the inverse information."""
    fitted = np.zeros(len(penalty))
    for _ in range(100):
        chance = scipy.special.expit(x @ fitted)
        information = _information(x, games * chance * (1 - chance)) + penalty
        step = np.linalg.solve(information, x.T @ (wins - games * chance) - penalty @ fitted)
        if np.abs(step).max() < 1e-9:
            break
        fitted += step / max(1, np.abs(step).max() / 2)  # a long step can overshoot
    return fitted, np.linalg.inv(information)


def _scores(fitted: Array, group: Array, opponent: Array) -> tuple[Array, Array]:
    """Each system's chance of beating its opponents, and its slope in each parameter."""
    systems, strength, slot = np.arange(len(group)), fitted[:-2], fitted[-2]
    others = (group[:, None] == group) & (systems[:, None] != systems)
    against = np.where(opponent[:, None] < 0, others, opponent[:, None] == systems)
    against = ratio(against, against.sum(axis=1, keepdims=True), 0) / 2
    in_a = scipy.special.expit(strength[:, None] - strength + slot)
    in_b = 1 - in_a.T
    slope_a, slope_b = against * in_a * (1 - in_a), against * in_b * (1 - in_b)
    by_strength = np.diag((slope_a + slope_b).sum(axis=1)) - (slope_a + slope_b)
    gradient = np.column_stack([by_strength, (slope_a - slope_b).sum(axis=1), 0 * strength])
    return (against * (in_a + in_b)).sum(axis=1), gradient


def _by_cluster(
    x: Any, votes: Votes, residual: Array, counted: Array
) -> tuple[Array, Array, Array]:
    """The sandwich's meat, from each cluster's sum of Xᵀ residual; and per system, the degrees of
    freedom and the weight of one independent answer."""
    n, rows = x.shape[1] - 2, len(residual)
    shows = abs(x[:, :n])
    entries = np.ones(rows), votes.cluster, np.arange(rows + 1)
    in_cluster = scipy.sparse.csc_array(entries, (votes.cluster.max(initial=0) + 1, rows))
    sums = in_cluster.multiply(residual).tocsr() @ x
    meat = (sums.T @ sums).toarray()

    # Per system, as in `jackknife`: how many equal clusters it has, and Kish's design effect.
    of_item = counted if votes.item is None else np.bincount(votes.item, counted)[votes.item]
    total, squares = counted @ shows, (counted * of_item) @ shows
    cluster_squares = (in_cluster.multiply(counted).tocsr() @ shows).power(2).sum(axis=0)
    df = np.maximum(ratio(total**2, cluster_squares) - 1, 1)
    by_row, worst = residual**2 @ shows, ratio(cluster_squares, squares, 1)
    effect = np.where(by_row > ROUNDING, ratio(np.diag(meat)[:n], by_row), worst).clip(1, worst)
    return meat, df, ratio(squares, total, 1) * effect


def _sandwich(score: Array, bread: Array, meat: Array, unseen: Array, df: Array) -> Scores:
    # Fitting a system's strength uses up one of its clusters.
    scaled = bread * np.sqrt(np.append(1 + 1 / np.nan_to_num(df, nan=1), [1, 1]))
    seen = scaled @ meat @ scaled.T
    found = Estimate(score, score, np.sqrt(np.diag(seen).clip(0)), df)
    return Scores.around(found, lambda: seen, bread @ unseen @ bread.T)


def _components(edges: Array) -> Array:
    """Numbers for the sets of systems that can each reach the others along the edges."""
    return np.asarray(scipy.sparse.csgraph.connected_components(edges > 0, connection="strong")[1])


def _largest(tier: Array, group: Array) -> Array:
    """Per system, the tier of its group that has most systems, or −1 if each has only one."""
    size = np.where(group[:, None] == group, np.bincount(tier)[tier], 0)
    return np.where(size.max(axis=1) > 1, tier[size.argmax(axis=1)], -1)


def _one_vote_each(games: Array) -> Array:
    """Per pair, the factor on its games that leaves the system with fewer just one in all."""
    total = (games + games.T).sum(axis=1)
    return np.asarray(ratio(games > 0, np.minimum.outer(total, total), 0))


def _slot_is_identified(games: Array, centring: Array) -> bool:
    """It is not, for one, if the baseline always has the same slot: the strengths explain it."""
    met = 1.0 * (games > 0)
    either, in_a = met + met.T, met.sum(axis=1) - met.sum(axis=0)
    explained = in_a @ np.linalg.solve(np.diag(either.sum(axis=1)) - either + centring, in_a)
    return bool(met.sum() - explained > 1e-6)
