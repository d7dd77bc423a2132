"""Is a panel worth more than its best judge?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.graded import Graded, graded_calls
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.errors import NotApplicable
from judgelab.metrics import Array
from judgelab.metrics.groups import count_distinct, first_positions, mean_by, renumbered

# Errors are correlated over the judges with the most labelled items, up to this many.
MOST_CORRELATED = 100


@per_question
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
    panel = Panel.of(frame, tolerance=tolerance, **settings)
    by_axis, rows = graded_calls(panel), []
    panel.need("labels", "scores", "verdicts", judges=2)
    for axis, graded in by_axis.items():
        if count_distinct(graded.answered.judge) > 1:
            rows.append({"axis": axis} | _worth(graded.answered) | _vote_against_best(graded))
    if not rows:
        raise NotApplicable("needs two judges with answers on labelled items")
    return pd.DataFrame(rows)


def _worth(answered: Graded) -> dict[str, Any]:
    is_score = answered.panel.shape == "scores"
    error = answered.answer - answered.truth if is_score else 1.0 * ~answered.right
    sizes = pd.Series(answered.judge).value_counts()
    kept = np.isin(answered.judge, sizes.index[:MOST_CORRELATED])
    item, judge = renumbered(answered.item[kept]), renumbered(answered.judge[kept])
    shape = item.max() + 1, judge.max() + 1
    by_judge = mean_by(item * shape[1] + judge, error[kept], n_groups=shape[0] * shape[1])
    correlations = pd.DataFrame(by_judge.reshape(shape)).corr(min_periods=3).to_numpy()
    between = correlations[np.triu_indices(len(correlations), 1)]
    rho, judges = metrics.mean_of_known(between), len(sizes)
    worth = judges / (1 + (judges - 1) * np.maximum(rho, 0))
    return {"n_judges": judges, "error_correlation": rho, "independent_judges": worth}


def _vote_against_best(graded: Graded) -> dict[str, Any]:
    panel = graded.panel
    item, judge, right, chance = graded.by_rating()
    agreement = metrics.Estimate.stack([own.agreement for own in graded.by_judge.values()])
    # By the low end, so that a judge with a few lucky items is not the best.
    merit = pd.DataFrame({"low": agreement.low, "value": agreement.value})
    merit = merit[np.bincount(judge, minlength=len(merit)) > 0]
    best = merit.sort_values(["low", "value"], ascending=False).index[0]
    own = judge == best
    vote = _vote_is_right(graded.answered)[item[own]]
    weight, sample = 1 / chance[own], panel.sample.take(item[own])
    return {
        "n": int(own.sum()),
        **metrics.rate(weight * vote, weight, sample=sample).columns("vote_accuracy"),
        "best_judge": panel.judges[best],
        **metrics.rate(weight * right[own], weight, sample=sample).columns("best_accuracy"),
        **metrics.paired_difference(vote - right[own], sample, weight).columns("difference"),
    }


def _vote_is_right(answered: Graded) -> Array:
    """Per item, from 0 to 1. Each judge has one vote, shared among its runs and orders."""
    panel, weight = answered.panel, answered.weight
    if panel.shape == "scores":
        error = mean_by(answered.item, answered.answer - answered.truth, weight, panel.n_items)
        return 1.0 * (np.abs(error) <= panel.tolerance)
    candidate = renumbered(answered.item, answered.answer.astype(int))
    votes, call = np.bincount(candidate, weight), first_positions(candidate)
    item, most_votes = answered.item[call], np.zeros(panel.n_items)
    np.maximum.at(most_votes, item, votes)
    is_leading = np.isclose(votes, most_votes[item])
    return np.nan_to_num(mean_by(item, answered.right[call], is_leading, panel.n_items))
