"""Is a panel worth more than its best judge?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable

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
    frame = core.with_settings(frame, tolerance=tolerance, **settings)
    asked, answered, judges = (
        core.graded_of(frame),
        core.answered_of(frame),
        core.graded_judges(frame),
    )
    core.need_panel(frame, "labels", "scores", "verdicts")
    kappa = core.agreement(frame, asked, core.sample_of(frame, asked, judges))
    judges = judges.assign(n=core.count_items(answered, judges), low=kappa.low, kappa=kappa.value)
    judges = judges[judges["n"] > 0]
    judges = judges[judges["axis"].duplicated(keep=False)]
    if judges.empty:
        raise NotApplicable("needs two judges with answers on labelled items")

    table = judges.groupby("axis", sort=False).size().reset_index(name="n_judges")
    largest = judges.sort_values("n", ascending=False, kind="stable").groupby("axis")
    calls = answered[answered["group"].isin(largest.head(MOST_CORRELATED).index)]
    rho, k = table["axis"].map(_error_correlation(frame, calls)), table["n_judges"]
    table = table.assign(error_correlation=rho, independent_judges=k / (1 + (k - 1) * rho.clip(0)))

    # By the low end, so that a judge with a few lucky items is not the best.
    best = judges.sort_values(["low", "kappa"], ascending=False).drop_duplicates("axis")
    best = best.sort_index()
    items = core.rated(frame)[core.rated(frame)["group"].isin(best.index)]
    items = items.assign(group=core.numbered(items["group"]))
    vote = _vote_is_right(frame, answered).reindex(items["unit"], fill_value=0).to_numpy()
    sample, weight = core.sample_of(frame, items, table), items["weight"]
    return table.assign(
        n=items.groupby("group").size(),
        **core.share_of(vote, weight, sample).columns("vote_accuracy"),
        best_judge=best["judge"].array,
        **core.share_of(items["right"], weight, sample).columns("best_accuracy"),
        **judgestats.paired_difference(vote - items["right"], sample, weight).columns("difference"),
    )


def _error_correlation(frame: pd.DataFrame, calls: pd.DataFrame) -> "pd.Series[float]":
    """By axis, the mean over pairs of judges of r between their errors on the same items."""

    def mean_r(errors: "pd.Series[float]") -> float:
        r = errors.unstack("judge").corr(min_periods=3).to_numpy()
        return pd.Series(r[np.triu_indices(len(r), 1)]).mean()

    is_score = core.task_of(frame).shape == "scores"
    error = calls["answer"] - calls["reference"] if is_score else 1.0 - calls["right"]
    errors = calls.assign(error=error * calls["share"]).groupby(["axis", "unit", "judge"])["error"]
    return errors.sum().round(12).groupby("axis").apply(mean_r)


def _vote_is_right(frame: pd.DataFrame, calls: pd.DataFrame) -> "pd.Series[float]":
    """By unit, from 0 to 1. Each judge has one vote, shared among its runs and orders."""
    unit, axis, share = calls["unit"], core.codes(calls["axis"]), calls["share"]
    error = core.mean_by(unit, calls["answer"] - calls["reference"], share)[unit]
    by_mean = (core.task_of(frame).shape == "scores") & ~core.is_cut(frame)[axis]
    right = np.where(by_mean, np.abs(error) <= core.tolerance_of(frame)[axis], calls["right"])
    votes = share.groupby([unit, calls["answer"].mask(by_mean, 0)]).transform("sum")
    is_leading = np.isclose(votes, votes.groupby(unit).transform("max"))
    return pd.Series(core.mean_by(unit, right, share * is_leading)).dropna()
