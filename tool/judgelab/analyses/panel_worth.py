"""Is a panel worth more than its best judge?"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses.core.against_gold import agreement, share_of
from judgelab.analyses.core.answers import need_panel
from judgelab.analyses.core.calls import units_of
from judgelab.analyses.core.graded import (
    answered_of,
    count_items,
    graded_judges,
    graded_of,
    is_cut,
    rated,
    sample_of,
    tolerance_of,
)
from judgelab.analyses.core.groups import codes, first_rows, mean_by, numbered, sum_by
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.core.task import task_of
from judgelab.errors import NotApplicable
from judgestats import Array, ratio

# Errors are correlated over the judges with the most labelled items, up to this many.
MOST_CORRELATED = 100


def panel_worth(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis: how many independent judges the panel is worth, and its vote beside its best judge.

    With ρ the mean `error_correlation` of two judges, k judges are worth k / (1 + (k − 1)ρ), which
    is `independent_judges`. The vote is the most common answer, with a level vote counted as a
    draw by lot, or for scores the mean. `difference` is `vote_accuracy` minus `best_accuracy` on
    the `n` items that `best_judge` was asked. That judge has the highest agreement beyond
    chance on these same items, which flatters it.
    """
    frame = with_settings(frame, tolerance=tolerance, **settings)
    asked, judges = graded_of(frame), graded_judges(frame)
    need_panel(frame, "labels", "scores", "verdicts")
    answered, kappa = (
        answered_of(frame),
        agreement(frame, asked, sample_of(frame, asked, judges)),
    )
    judges = judges.assign(n=count_items(answered, judges), low=kappa.low, kappa=kappa.value)
    judges = judges[judges["n"] > 0]
    table = (
        judges.groupby("axis", sort=False).size().loc[lambda n: n > 1].reset_index(name="n_judges")
    )
    if table.empty:
        raise NotApplicable("needs two judges with answers on labelled items")

    largest = (
        judges.sort_values("n", ascending=False, kind="stable")
        .groupby("axis")
        .head(MOST_CORRELATED)
    )
    pairs = _error_correlations(frame, answered[answered["group"].isin(largest.index)])
    rho, k = (
        table["axis"].map(pairs.groupby(pairs.index.map(judges["axis"])).mean()),
        table["n_judges"],
    )
    table = table.assign(error_correlation=rho, independent_judges=k / (1 + (k - 1) * rho.clip(0)))

    # By the low end, so that a judge with a few lucky items is not the best.
    best = judges.sort_values(["low", "kappa"], ascending=False).drop_duplicates("axis")
    best = best.reset_index().set_index("axis").loc[table["axis"]]
    items = rated(frame)
    items = items.assign(group=pd.Index(best["index"]).get_indexer(items["group"])).query(
        "group >= 0"
    )
    vote = _vote_is_right(frame, answered)[items["unit"]]
    sample, weight = sample_of(frame, items, table), items["weight"]
    return table.assign(
        n=np.bincount(items["group"]),
        **share_of(vote, weight, sample).columns("vote_accuracy"),
        best_judge=best["judge"].array,
        **share_of(items["right"], weight, sample).columns("best_accuracy"),
        **judgestats.paired_difference(vote - items["right"], sample, weight).columns("difference"),
    )


def _error_correlations(frame: pd.DataFrame, calls: pd.DataFrame) -> "pd.Series[float]":
    """For each two judges, under the first's `group`: r between their errors on the same items."""
    is_score = task_of(frame).shape == "scores"
    errors = calls["answer"] - calls["reference"] if is_score else 1.0 - calls["right"]
    rating = numbered(calls["rating"])
    error, one = mean_by(rating, errors, calls["part"].to_numpy()), first_rows(rating)
    place = numbered(calls["unit"])[one], calls["group"].to_numpy()[one]
    known, x, xx = (scipy.sparse.csr_array((error**power, place)) for power in (0, 1, 2))
    shared = scipy.sparse.triu(known.T @ known, k=1, format="coo")
    a, b, n = shared.row, shared.col, shared.data
    if not len(n):
        return pd.Series([], dtype=float)
    sums, squares, products = (
        (left.T @ right).tocsr() for left, right in ((x, known), (xx, known), (x, x))
    )
    var_a, var_b = (n * squares[i, j] - sums[i, j] ** 2 for i, j in ((a, b), (b, a)))
    r = ratio(n * products[a, b] - sums[a, b] * sums[b, a], np.sqrt(np.abs(var_a * var_b)))
    return pd.Series(r, a)[(n > 2) & (np.minimum(var_a, var_b) > 1e-12 * n**2)]


def _vote_is_right(frame: pd.DataFrame, calls: pd.DataFrame) -> Array:
    """Per unit, from 0 to 1. Each judge has one vote, shared among its runs and orders."""
    unit, axis, share = calls["unit"].to_numpy(), codes(calls["axis"]), calls["share"].to_numpy()
    error = mean_by(unit, calls["answer"] - calls["reference"], share)[unit]
    by_mean = (task_of(frame).shape == "scores") & ~is_cut(frame)[axis]
    right = np.where(by_mean, np.abs(error) <= tolerance_of(frame)[axis], calls["right"])
    candidate = numbered(unit, pd.factorize(calls["answer"].mask(by_mean, 0))[0])
    votes = pd.Series(sum_by(candidate, share)[candidate])
    is_leading = np.isclose(votes, votes.groupby(unit).transform("max"))
    return np.nan_to_num(mean_by(unit, right, share * is_leading, len(units_of(frame))))
