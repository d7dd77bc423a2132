"""Against trusted answers: how often is each judge right, and how much of that is beyond chance?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.graded import Graded, graded_calls
from judgelab.analyses.core.pairs import SECOND, swap
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import Reference, reference_of, true_flags
from judgelab.analyses.core.rows import run_numbers
from judgelab.metrics import Array

SAMPLING_NOTES = {
    "by-label": "gold was drawn by label, so this holds for that mix of labels, not for the file's",
    "unknown": "holds for the labelled items, which may not be a random sample",
    "selected": "holds for the labelled items only, which are not a random sample",
}


@per_question
def judge_accuracy(
    frame: pd.DataFrame,
    *,
    target: str | None = None,
    tolerance: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Per judge, and axis where there are several: `accuracy`, and `kappa` with the reference.

    Both are over the `n` items with a reference and a readable answer. `baseline` is the accuracy
    of the best constant answer, `baseline_answer`. The verdict rests on `agreement`, which is κ
    over all `n_asked` items, with credit for near misses on ordered labels and scores. In it, each
    call without a usable answer counts against the judge; `n_missing` items have such a call.

    A score is right within `tolerance` of the scale, and its κ has quadratic weights. `r` shows
    whether it ranks the items as the reference does, and `bias` whether it is off by a steady
    amount; `bias` and `mean_abs_error` are on the scale. With a target it adds `sensitivity` and
    `specificity`, over readable answers (`label_accuracy` counts the others as not found). Runs and
    orders are averaged; with both orders, the counts right in each and in both stand beside that,
    with the `accuracy_when_consistent`. Items from a queue are weighted by their chance of being
    drawn.
    """
    panel = Panel.of(frame, target=target, tolerance=tolerance, **settings)
    reference, rows = reference_of(panel), []
    truth = true_flags(panel, panel.target) if panel.target else None
    for axis, graded in graded_calls(panel).items():
        for judge, asked in graded.by_judge.items():
            row: dict[str, Any] = {"judge": judge, "axis": axis} | _row(asked)
            if panel.target and truth is not None:
                row |= _sensitivity(asked.answered, panel.target, truth)
            rows.append(row | {"reference": reference.source, "note": _note(asked, reference, row)})
    table = pd.DataFrame(rows)
    if panel.both_orders:
        table = table.join(_by_order(panel, reference))
    table = table[[*table.columns.drop(["reference", "note"]), "reference", "note"]]
    return panel.without_lone_axis(table)


def best_constant(graded: Graded) -> tuple[float, str]:
    """The accuracy of always giving one answer, at its best; and that answer."""
    panel = graded.panel
    if not len(graded.truth):
        return np.nan, ""
    if panel.shape == "scores":
        order = np.argsort(graded.truth)
        truth, below = graded.truth[order], np.append(0, graded.weight[order].cumsum())
        end = np.searchsorted(truth, truth + 2 * panel.tolerance, side="right")
        best = int((below[end] - below[:-1]).argmax())
        score = (truth[best] + truth[end[best] - 1]) / 2
        return (below[end[best]] - below[best]) / below[-1], f"{score:.3g}"
    coded = graded.coded
    weights = np.bincount(coded.truth.astype(int), graded.weight, len(coded.labels))
    counts = pd.Series(weights, coded.labels)
    if panel.shape == "verdicts" and not panel.study.shuffled:
        slot = swap(graded.truth, panel.pairs.swapped[graded.call])
        slots = pd.Series(
            [graded.weight @ (slot == 0), graded.weight @ (slot == 1)], ["slot A", "slot B"]
        )
        counts = pd.concat([counts, slots])
    return counts.max() / graded.weight.sum(), str(counts.idxmax())


def _row(asked: Graded) -> dict[str, Any]:
    panel, answered = asked.panel, asked.answered
    baseline, baseline_answer = best_constant(answered)
    agreement = asked.agreement
    if panel.level == "ordinal":
        kappa = answered.cohen_kappa()
    else:
        kappa = agreement if answered is asked else answered.agreement
    row: dict[str, Any] = {
        "n": answered.n_items,
        "n_asked": asked.n_items,
        "n_missing": asked.take(np.isnan(asked.answer)).n_items,
        "n_clusters": asked.sample.count_clusters(np.ones(len(asked.call), bool)),
        **answered.rate(answered.right).columns("accuracy"),
        "baseline": baseline,
        "baseline_answer": baseline_answer,
        **kappa.columns("kappa"),
        **agreement.columns("agreement"),
        "constant_answer": _constant_answer(asked),
    }
    if panel.possible_order is not None:
        ranks = np.append(panel.possible_order, np.nan)
        answer = ranks[np.nan_to_num(asked.answer, nan=-1).astype(int)]
        truth = ranks[asked.truth.astype(int)]
        if_ordered = metrics.weighted_kappa(answer, truth, asked.sample, asked.weight)
        row |= if_ordered.columns("agreement_if_ordered")
    if panel.level != "nominal":
        error, sample, weight = answered.answer - answered.truth, answered.sample, answered.weight
        bias = metrics.paired_difference(error, sample, weight, panel.span / 2, panel.span)
        row |= answered.correlation().columns("r") | bias.columns("bias")
        row["mean_abs_error"] = answered.mean(np.abs(error))
    return row


def _constant_answer(asked: Graded) -> str:
    """The judge's answer if it never gives another, on any item; else nothing."""
    panel, on_labelled = asked.panel, asked.answered.answer
    if not len(on_labelled) or np.ptp(on_labelled) > 0:
        return ""
    if panel.shape == "verdicts" and len(panel.pairs.systems) > 2 and on_labelled[0] <= SECOND:
        return ""  # "the first system by name" is a different one from pair to pair
    answer, everywhere = on_labelled[0], panel.call_answers[asked.axis]
    if (everywhere[(panel.call_judge == asked.judge[0]) & ~np.isnan(everywhere)] != answer).any():
        return ""
    return f"{answer:g}" if panel.shape == "scores" else panel.labels[int(answer)]


def _sensitivity(answered: Graded, target: str, item_truth: Array) -> dict[str, Any]:
    flagged = answered.panel.flagged(target, answered.answer, answered.item) == 1
    truth = item_truth[answered.item]
    return {
        **answered.rate(flagged, among=truth == 1).columns("sensitivity"),
        **answered.rate(~flagged, among=truth == 0).columns("specificity"),
    }


def _by_order(panel: Panel, reference: Reference) -> pd.DataFrame:
    """Per judge, from its first run."""
    truth = reference.answers[panel.axis][panel.rating_item]
    plain, mirrored = panel.pairs.by_order.T
    weight = np.nan_to_num(1 / reference.chance[panel.rating_item])
    consistent = weight * ((plain == mirrored) & (plain <= SECOND) & ~np.isnan(truth))
    when_consistent = panel.judge_rates(consistent * (plain == truth), consistent)
    return pd.DataFrame(
        {
            "n_right_first_order": panel.judge_totals(plain == truth),
            "n_right_swapped": panel.judge_totals(mirrored == truth),
            "n_right_both": panel.judge_totals((plain == truth) & (mirrored == truth)),
            **when_consistent.columns("accuracy_when_consistent"),
        }
    )


def _note(asked: Graded, reference: Reference, row: dict[str, Any]) -> str:
    if not row["n"]:
        return "no readable answer on a labelled item"
    notes = [SAMPLING_NOTES.get(reference.sampling, "")]
    if np.ptp(asked.coded.truth) == 0:
        notes.append("the reference gives one answer throughout, so κ is undefined")
    if np.isnan(row["accuracy_low"]):
        notes.append(metrics.TOO_FEW_CLUSTERS)
    if reference.n_tied:
        notes.append(f"leaves out {reference.n_tied:,} items on which the human raters are level")
    runs = len(pd.unique(run_numbers(asked.panel.calls)[asked.call]))
    if runs > 1:
        notes.append(f"averages {runs} runs, which `drift` compares")
    return "; ".join(filter(None, notes))
