"""Bradley and Terry's strengths from votes between pairs of systems.

The system in slot A wins with the chance σ(strength A − strength B + slot effect), and a tie is
half a win. The covariance is the sandwich over clusters, so it holds where the model does not.
"""

from typing import NamedTuple

import numpy as np
import scipy

from judgelab.metrics.arrays import Array, ratio
from judgelab.metrics.joint import Joint, cross_products, design_of
from judgelab.metrics.sample import Sample

# Too slight to move a fit, but it keeps the slot effect finite for a judge that always says A.
SLOT_PENALTY = 1e-6


class Votes(NamedTuple):
    """An entry per vote. Systems are numbered from 0."""

    slot_a: Array
    slot_b: Array
    won: Array  # slot A's share of the vote: 1, ½ or 0, or a probability
    item: Array  # the votes on one item are about the same two outputs
    cluster: Array


class Strengths(NamedTuple):
    strength: Array  # log-odds, with a mean of 0 in each group
    slot_effect: float  # log-odds in favour of slot A; NaN if it was not fitted
    group: Array  # no chain of votes joins systems of different groups
    unbounded: Array  # True where the votes set no limit to a system's strength
    opponent: Array  # whom each system's score is against, or −1 for all others in its group
    scores: Joint  # each system's chance of winning, averaged over the two slots


def bradley_terry(
    votes: Votes,
    n_systems: int,
    *,
    slot_effect: bool = True,
    opponent: Array | None = None,
    error: Array | None = None,
    weight: Array | None = None,
) -> Strengths:
    """Fit the strengths, and score each system by its chance against its `opponent`.

    Where that is −1, or out of reach, the score is against all the others. Where `votes.won` only
    predicts a trusted answer, `error` is the answer less the prediction (NaN if unlabelled), and
    `weight` is one over the chance of a label. One Newton step then corrects the fit.

    >>> slot_a, won = np.tile([0, 1], 4), np.array([1, 0, 1, 0, 1, 0, 0, 1])
    >>> fit = bradley_terry(Votes(slot_a, 1 - slot_a, won, np.arange(8), np.arange(8)), 2)
    >>> fit.scores.value.round(2).tolist(), fit.strength.round(2).tolist()
    ([0.75, 0.25], [0.55, -0.55])
    """
    games, wins = (_by_pair(votes, values, n_systems) for values in (None, votes.won))
    group = _components(games + games.T)
    # Systems that never lost to the rest would be infinitely strong: give each one tie with them.
    tier = _components(wins + (games - wins).T)
    across_tiers = games * (tier[:, None] != tier)
    ties = _one_vote_each(across_tiers)
    slot_effect = slot_effect and _slot_is_identified(games, group)
    fitted, chance, inverse = _fit(games + ties, wins + ties / 2, group, slot_effect)

    opponent = np.full(n_systems, -1) if opponent is None else opponent
    opponent = np.where(group[opponent] == group, opponent, -1)
    score, gradient = _scores(fitted, group, opponent)
    to_scores = gradient @ inverse
    residual = votes.won - chance[votes.slot_a, votes.slot_b]
    counted = np.ones(len(residual))
    if error is not None and weight is not None:
        counted = np.where(np.isnan(error), 0, weight)
        counted *= len(counted) / counted.sum()
        correction = counted * np.nan_to_num(error)
        step = inverse @ _totals(_by_pair(votes, correction, n_systems))
        fitted, score = fitted + step, np.clip(score + gradient @ step, 0, 1)
        moved = (chance * (1 - chance) * _log_odds(step))[votes.slot_a, votes.slot_b]
        residual += correction - counted * moved

    one_answer, df = _units(votes, residual, counted, n_systems)
    unseen = _information(_one_vote_each(games) * np.outer(one_answer, one_answer))
    # Fitting a system's strength uses up one of its clusters.
    small_sample = np.sqrt(np.append(1 + 1 / np.nan_to_num(df, nan=1), 1))
    meat = _meat(votes, residual, n_systems) * np.outer(small_sample, small_sample)
    n_votes = (games + games.T).sum(axis=1)
    score[n_votes == 0] = np.nan
    return Strengths(
        np.where(n_votes > 0, fitted[:-1], np.nan),
        float(fitted[-1]) if slot_effect else np.nan,
        group,
        (across_tiers + across_tiers.T).any(axis=1) & (tier != _largest(tier, group)),
        opponent,
        Joint(score, to_scores @ meat @ to_scores.T, to_scores @ unseen @ to_scores.T, df),
    )


def _by_pair(votes: Votes, values: Array | None, n: int) -> Array:
    """Sums with a row for the system in slot A and a column for that in slot B."""
    return np.bincount(votes.slot_a * n + votes.slot_b, values, n * n).reshape(n, n).astype(float)


def _components(edges: Array) -> Array:
    """Numbers for the sets of systems that can each reach the others along the edges."""
    return np.asarray(scipy.sparse.csgraph.connected_components(edges > 0, connection="strong")[1])


def _largest(tier: Array, group: Array) -> Array:
    """Per system, the tier of its group that has most systems, or −1 if each has only one."""
    size = np.where(group[:, None] == group, np.bincount(tier)[tier], 0)
    return np.where(size.max(axis=1) > 1, tier[size.argmax(axis=1)], -1)


def _one_vote_each(games: Array) -> Array:
    """The games, scaled so that the system of each pair that has fewer is left with one in all."""
    total = (games + games.T).sum(axis=1)
    return np.asarray(ratio(games, np.minimum.outer(total, total), 0))


def _log_odds(parameters: Array) -> Array:
    """For each pair. The parameters are the strengths, and last the slot effect."""
    return np.asarray(parameters[:-1, None] - parameters[:-1] + parameters[-1])


def _totals(by_pair: Array) -> Array:
    """Xᵀv, where a pair's row of X is +1 for slot A's system, −1 for B's and 1 for the slot."""
    return np.append(by_pair.sum(axis=1) - by_pair.sum(axis=0), by_pair.sum())


def _information(by_pair: Array) -> Array:
    """XᵀWX."""
    either = by_pair + by_pair.T
    matrix = np.pad(np.diag(either.sum(axis=1)) - either, (0, 1))
    matrix[-1] = matrix[:, -1] = _totals(by_pair)
    return matrix


def _centring(group: Array) -> Array:
    """Added to the information, this holds each group's mean strength at 0."""
    return np.pad((group[:, None] == group).astype(float), (0, 1))


def _slot_is_identified(games: Array, group: Array) -> bool:
    """It is not, for one, if the baseline always has the same slot."""
    matrix = _information((games > 0).astype(float)) + _centring(group)
    explained = matrix[-1, :-1] @ np.linalg.solve(matrix[:-1, :-1], matrix[-1, :-1])
    return bool(matrix[-1, -1] - explained > 1e-6)


def _fit(games: Array, wins: Array, group: Array, slot_effect: bool) -> tuple[Array, Array, Array]:
    """By Newton's method: the parameters, each pair's chance, and the inverse information."""
    penalty = _centring(group)
    penalty[-1, -1] = SLOT_PENALTY if slot_effect else 1e30
    fitted = np.zeros(len(games) + 1)
    for _ in range(100):
        chance = scipy.special.expit(_log_odds(fitted))
        information = _information(games * chance * (1 - chance)) + penalty
        step = np.linalg.solve(information, _totals(wins - games * chance) - penalty @ fitted)
        if np.abs(step).max() < 1e-9:
            break
        fitted += step / max(1, np.abs(step).max() / 2)  # a long step can overshoot
    return fitted, chance, np.linalg.inv(information)


def _scores(fitted: Array, group: Array, opponent: Array) -> tuple[Array, Array]:
    """Each system's chance of beating its opponents, and its slope in each parameter."""
    systems = np.arange(len(group))
    others = (group[:, None] == group) & (systems[:, None] != systems)
    against = np.where(opponent[:, None] < 0, others, opponent[:, None] == systems)
    against = ratio(against, against.sum(axis=1, keepdims=True), 0) / 2
    in_a = scipy.special.expit(_log_odds(fitted))
    in_b = 1 - in_a.T
    slope_a, slope_b = against * in_a * (1 - in_a), against * in_b * (1 - in_b)
    by_strength = np.diag((slope_a + slope_b).sum(axis=1)) - (slope_a + slope_b)
    by_slot = (slope_a - slope_b).sum(axis=1)
    return (against * (in_a + in_b)).sum(axis=1), np.column_stack([by_strength, by_slot])


def _units(votes: Votes, residual: Array, counted: Array, n: int) -> tuple[Array, Array]:
    """Per system: how many votes one independent answer stands for, and degrees of freedom."""
    size = np.bincount(votes.item, counted)
    vote = np.zeros(len(size), int)  # per item, any one of its votes
    vote[votes.item] = np.arange(len(votes.item))
    same_order, known = votes.slot_a == votes.slot_a[vote[votes.item]], size > 0
    for_a = np.bincount(votes.item, np.where(same_order, residual, -residual))[known]
    vote = vote[known]
    system, size = np.append(votes.slot_a[vote], votes.slot_b[vote]), np.tile(size[known], 2)
    sample = Sample.in_clusters(votes.cluster[vote]).take(np.tile(np.arange(len(vote)), 2))
    design = design_of(np.append(for_a, -for_a), size, sample, system, n)
    typical_size = ratio(np.bincount(system, size**2, n), np.bincount(system, size, n), 1)
    return typical_size * np.fmax(design.effect, 1), design.df


def _meat(votes: Votes, residual: Array, n: int) -> Array:
    """The middle of the sandwich: Xᵀr for each cluster, multiplied by itself and summed."""
    parameter = np.concatenate([votes.slot_a, votes.slot_b, np.full(len(residual), n)])
    influence = np.concatenate([residual, -residual, residual])
    return cross_products(influence, np.tile(votes.cluster, 3), parameter, n + 1)
