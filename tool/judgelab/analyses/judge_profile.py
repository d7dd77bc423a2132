"""How does each judge differ from the others, and from itself?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from judgelab import metrics
from judgelab.analyses.axis_kappa import ALPHA
from judgelab.analyses.core.comparison import compared_ratings, in_one_order
from judgelab.analyses.core.panel import Panel, is_label
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import Reference, reference_if_any, true_answers, true_flags
from judgelab.analyses.core.rows import run_numbers
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, Estimate, Ratings, Sample, ratio
from judgelab.metrics.groups import first_per, mean_by


@dataclass(frozen=True)
class _Measure:
    """What a judge can give more or less of."""

    name: str
    span: float  # the range of its values
    of_ratings: Array
    of_reference: Array  # per item


@per_question
def judge_profile(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis and judge: leniency, agreement with the others, and agreement with itself.

    `leniency` is the judge's `measure` (a score, an ordered label's place, or one label's share)
    minus the other judges' on the same items, and `off_reference` is the same against the
    reference. `with_panel` is its r with the others' mean, or for labels its κ with one of them.
    `odd_one_out` is how often it differs from a majority of three or more, which says nothing
    about who is right. `self_agreement` and `self_alpha` compare its first two runs.
    """
    panel = Panel.of(frame, target=target, **settings)
    if len(panel.judges) < 2 and "run" not in panel.calls:
        raise NotApplicable("needs at least two judges, or repeated runs")
    reference, parts = reference_if_any(panel), []
    for axis, answers in panel.answers.items():
        measure = _measure(panel, axis)
        ratings = compared_ratings(panel)[0] if in_one_order(panel) else panel.ratings(axis)
        columns = {"judge": panel.judges, "axis": axis, "n": panel.judge_totals(~np.isnan(answers))}
        columns |= {"measure": measure.name} | _leniency(panel, axis, measure).columns("leniency")
        if reference and axis in reference.answers and measure.name:
            columns["off_reference"] = _off_reference(panel, measure, reference)
        columns |= _with_panel(panel, ratings.only_paired).columns("with_panel")
        columns |= _odd_one_out(panel, panel.as_labels(axis)).columns("odd_one_out")
        part = pd.DataFrame(columns)
        parts.append(part.join(_with_itself(panel, axis)) if "run" in panel.calls else part)
    return pd.concat(parts, ignore_index=True)


def _measure(panel: Panel, axis: str) -> _Measure:
    answers, truth = panel.answers[axis], true_answers(panel, axis)
    if target := panel.target:
        name = "failure rate for" if panel.shape == "verdicts" else "share of"
        return _Measure(f"{name} “{target}”", 1, panel.flags(target), true_flags(panel, target))
    if panel.shape == "scores":
        return _Measure("score", panel.span, answers, truth)
    if panel.level == "ordinal":
        return _Measure("place in the label order", panel.span, answers, truth)
    if panel.shape == "verdicts" or np.isnan(answers).all():
        return _Measure("", 1, np.full(len(answers), np.nan), truth)
    label = _least_evenly_used(panel.ratings(axis))
    name = f"share of “{panel.labels[label]}”"
    return _Measure(name, 1, is_label(answers, label), is_label(truth, label))


def _least_evenly_used(ratings: Ratings) -> int:
    counts = np.zeros((ratings.judge.max() + 1, len(ratings.levels)))
    np.add.at(counts, (ratings.judge, ratings.codes), ratings.answer_weight)
    answers = counts.sum(axis=1, keepdims=True)
    even = answers * counts.sum(axis=0) / counts.sum()
    unevenness = ratio((counts - even) ** 2, answers, 0).sum(axis=0).round(9)
    return ratings.levels[::-1][unevenness[::-1].argmax()]


def _against_others(panel: Panel, paired: Ratings) -> Iterator[tuple[Array, Array, Sample]]:
    """For each judge, over the items that it shares: its values, and the others' means."""
    totals, others = paired.n * paired.mean, paired.n - 1
    for own, items, sample in paired.each_judge(len(panel.judges)):
        values = paired.value[own].astype(float, copy=False)
        yield values, (totals[items] - values) / others[items], sample


def _leniency(panel: Panel, axis: str, measure: _Measure) -> Estimate:
    is_answer = measure.of_ratings is panel.answers[axis]
    ratings = panel.ratings(axis) if is_answer else panel.ratings_of(measure.of_ratings)
    size = np.ptp(ratings.extremes)
    return Estimate.stack(
        [
            metrics.paired_difference(own - others, sample, size=size, span=measure.span)
            for own, others, sample in _against_others(panel, ratings.only_paired)
        ]
    )


def _off_reference(panel: Panel, measure: _Measure, reference: Reference) -> Array:
    error = measure.of_ratings - measure.of_reference[panel.rating_item]
    return mean_by(panel.rating_judge, error, 1 / reference.chance[panel.rating_item])


def _with_panel(panel: Panel, paired: Ratings) -> Estimate:
    if panel.level != "nominal":
        return Estimate.stack([metrics.pearson(*one) for one in _against_others(panel, paired)])
    # Cohen's κ with a colleague drawn at random, whose votes are the item's less the judge's own.
    labels, matchable = len(paired.levels), paired.matchable.astype(float)
    counts = scipy.sparse.csr_array(
        (matchable, (paired.item, paired.codes)), (len(paired.n), labels + 1)
    )
    found = []
    for own, items, sample in paired.each_judge(len(panel.judges)):
        label, matches = paired.codes[own], matchable[own]
        others, votes = paired.n[items] - 1, counts[items]
        weight = ratio(sample.weight, sample.weight.sum())
        own_shares = np.bincount(label, weight * matches, labels + 1)
        their_shares = votes.T @ (weight / others)
        their_shares -= np.bincount(label, weight * matches / others, labels + 1)
        own_share_of_theirs = (votes @ own_shares - matches * own_shares[label]) / others
        chance = matches * their_shares[label] + own_share_of_theirs - own_shares @ their_shares
        agreement = (paired.votes[own] - 1) / others
        cohen = metrics.kappa_of_items(agreement, chance, labels, sample, np.ones(len(own)))
        found.append(cohen.kappa)
    return Estimate.stack(found)


def _odd_one_out(panel: Panel, labels: Ratings) -> Estimate:
    most, n = labels.most_votes[labels.item], labels.n[labels.item]
    counted = labels.matchable & (n > 2)
    outvoted = counted & (2 * most > n) & (labels.votes < most)
    return Estimate.stack(
        [
            metrics.rate(outvoted[own], counted[own], sample=sample)
            for own, _, sample in labels.each_judge(len(panel.judges))
        ]
    )


def _with_itself(panel: Panel, axis: str) -> pd.DataFrame:
    """Each judge's first two readable runs of an item, in one order, as if they were two judges."""
    answers, run, rating = panel.call_answers[axis], run_numbers(panel.calls), panel.call_rating
    left = np.flatnonzero(~np.isnan(answers))
    runs = np.full((len(panel.rating_item), 2), np.nan)
    for turn in range(2):
        calls = left[first_per(rating[left], panel.variant[left], run[left])]
        runs[rating[calls], turn] = answers[calls]
        variant = np.zeros(len(runs), int)
        variant[rating[calls]] = panel.variant[calls]
        left = np.setdiff1d(left[panel.variant[left] == variant[rating[left]]], calls, True)
    found = []
    for own in panel.judges_ratings:
        repeated = own[~np.isnan(runs[own, 1])]
        exact = binned = Ratings.from_table(runs[repeated], panel.rating_sample.cluster[repeated])
        if panel.is_fine_grained(axis):
            binned = exact.with_values(panel.bin_of(exact.value, panel.study.bins))
        found.append(
            {"n_repeated": exact.n_paired}
            | metrics.raw_agreement(binned).columns("self_agreement")
            | ALPHA[panel.level](exact).columns("self_alpha")
        )
    return pd.DataFrame(found)
