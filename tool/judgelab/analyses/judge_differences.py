"""Is one judge, prompt or run more often right than another, on the same items?"""

from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.comparison import judge_pairs
from judgelab.analyses.core.graded import Graded, graded_calls
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import reference_if_any
from judgelab.analyses.core.rows import run_numbers
from judgelab.errors import NotApplicable
from judgelab.metrics import Array
from judgelab.metrics.groups import positions_of

# With more runs than this, each is compared with the next, and the first with the last.
MOST_RUNS_IN_FULL = 5


@per_question
def judge_differences(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of judges: the `difference` in accuracy, a minus b, on the `n` items asked of both.

    An unanswered item counts as wrong, so that refusing the hard ones wins nothing. `n_gained`
    items are right by a more than by b, and `n_lost` less. `p_holm` is adjusted over the table;
    for independent items with one call each, the test is McNemar's exact one.
    """
    panel = Panel.of(frame, tolerance=tolerance, **settings)
    by_axis, rows = graded_calls(panel), []
    panel.need("labels", "scores", "verdicts", judges=2)
    for axis, graded in by_axis.items():
        item, judge, right, chance = graded.by_rating()
        if len(item) == graded.n_items:  # no item went to two judges
            continue
        for a, b, of_a, of_b in judge_pairs(item, judge, len(panel.judges)):
            names = {"judge_a": panel.judges[a], "judge_b": panel.judges[b], "axis": axis}
            compared = _compare(panel, item[of_a], right[of_a], right[of_b], chance[of_a])
            rows.append(names | {"n": len(of_a)} | compared)
    if not rows:
        raise NotApplicable("needs two judges who were asked the same labelled item")
    table = _adjusted(pd.DataFrame(rows))
    return panel.without_lone_axis(table)


@per_question
def drift(frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any) -> pd.DataFrame:
    """Per judge and pair of runs: the share of answers that `changed`, on the `n` items in both.

    A score has changed if it moves by more than `tolerance`. With a reference, on `n_labelled`
    items: each run's accuracy, their `difference` (b minus a, tested as in `judge_differences`),
    and `agreement_b`, the later run's agreement with the reference beyond chance.
    """
    panel = Panel.of(frame, tolerance=tolerance, **settings)
    reference, run, rows = reference_if_any(panel), run_numbers(panel.calls), []
    if not panel.has_repeats or np.ptp(run) == 0:
        raise NotApplicable("needs repeated runs")
    for axis in panel.answers:
        for judge, asked in Graded.of(panel, axis).by_judge.items():
            runs, place = np.unique(run[asked.call], return_inverse=True)
            by_run = [asked.take(own) for own in positions_of(place, len(runs))]
            for a, b in _run_pairs(len(runs)):
                names = {"judge": judge, "axis": axis, "run_a": runs[a], "run_b": runs[b]}
                rows.append(names | _two_runs(by_run[a], by_run[b], bool(reference)))
    table = pd.DataFrame(rows)
    if table.empty or not table["n"].any():
        raise NotApplicable("needs an item that a judge answered in two runs")
    table = _adjusted(table) if reference else table
    return panel.without_lone_axis(table)


def _run_pairs(runs: int) -> list[tuple[int, int]]:
    if runs <= MOST_RUNS_IN_FULL:
        return list(combinations(range(runs), 2))
    return [*pairwise(range(runs)), (0, runs - 1)]


def _two_runs(earlier: Graded, later: Graded, has_reference: bool) -> dict[str, Any]:
    panel = earlier.panel
    questions = [
        run.item * (panel.variant.max() + 1) + panel.variant[run.call] for run in (earlier, later)
    ]
    _, of_earlier, of_later = np.intersect1d(*questions, return_indices=True)
    earlier, later = earlier.take(of_earlier), later.take(of_later)
    readable = ~np.isnan(earlier.answer + later.answer)
    changed = readable & (np.abs(earlier.answer - later.answer) > panel.tolerance)
    row = {"n": earlier.take(readable).n_items}
    row |= metrics.rate(changed, readable, sample=earlier.sample).columns("changed")
    if not has_reference:
        return row
    earlier, later = (run.take(~np.isnan(run.truth)) for run in (earlier, later))
    item, _, before, chance = earlier.by_rating()
    compared = _compare(panel, item, later.by_rating()[2], before, chance)
    compared["accuracy_a"], compared["accuracy_b"] = compared["accuracy_b"], compared["accuracy_a"]
    return row | {"n_labelled": len(item)} | compared | later.agreement.columns("agreement_b")


def _compare(panel: Panel, item: Array, a: Array, b: Array, chance: Array) -> dict[str, Any]:
    """From the share of each side's calls that are right, per item."""
    sample, weight = panel.sample.repeated(item), 1 / chance
    found = metrics.paired_difference(a - b, sample, weight)
    gained, lost = int((a > b).sum()), int((a < b).sum())
    plain_counts = len(item) and not (sample.clustered or np.ptp(weight) or ((a - b) % 1).any())
    p = metrics.exact_mcnemar_p(gained, lost) if plain_counts else metrics.p_from_interval(found)
    return {
        "accuracy_a": metrics.ratio(weight @ a, weight.sum()),
        "accuracy_b": metrics.ratio(weight @ b, weight.sum()),
        **found.columns("difference"),
        "n_gained": gained,
        "n_lost": lost,
        "p_value": p,
    }


def _adjusted(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(p_holm=metrics.holm(table["p_value"]))
