"""How does each judge differ from the others, and from itself?"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses.axis_kappa import ALPHA
from judgelab.analyses.core.answers import answers_of, by_judge, flags_of, judges_per_axis
from judgelab.analyses.core.calls import calls_of
from judgelab.analyses.core.compared import compared_by_slot, in_one_order
from judgelab.analyses.core.groups import codes, first_rows, mean_by, numbered, sum_by
from judgelab.analyses.core.pairs import INCONSISTENT
from judgelab.analyses.core.ratings import (
    Ratings,
    bin_of,
    is_fine_grained,
    labels_of,
    ratings_from,
    ratings_of,
    units_by_axis,
)
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import task_of
from judgelab.errors import NotApplicable
from judgestats import Array, Estimate, Sample
from judgestats.agreement import score_tails


def judge_profile(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis and judge: leniency, agreement with the others, and agreement with itself.

    `leniency` is the judge's `measure` (a score, an ordered label's value, or one label's share)
    minus the other judges' on the same items, and `off_reference` is the same against the
    reference. `with_panel` is its r with the others' mean, or for labels its κ with one of them.
    `odd_one_out` is how often it differs from a majority of three or more, which says nothing
    about who is right. `constant` is the one score that it always gives, where most of the others'
    differ from that. `self_agreement` and `self_alpha` compare its first two runs.
    """
    frame = with_settings(frame, target=target, **settings)
    task, rows, has_runs = task_of(frame), answers_of(frame), "run" in frame
    if judges_per_axis(frame).max() < 2 and not has_runs:
        raise NotApplicable("needs at least two judges, or repeated runs")
    judges, (answers, units) = rows["judge"].cat.categories, ratings_of(frame)
    table = pd.DataFrame({"axis": task.axes}).merge(pd.DataFrame({"judge": judges}), how="cross")
    axis = np.arange(len(task.axes)).repeat(len(judges))
    table["n"] = sum_by(_place(answers), units.count[answers["unit"]], len(table)).astype(int)

    measures = _measures(frame)
    table = table.assign(
        measure=measures["words"].to_numpy()[axis], **_leniency(frame).columns("leniency")
    )
    if rows["reference"].notna().any() and measures["words"].any():
        error = _amounts(frame, rows, "answer") - _amounts(frame, rows, "reference")
        table["off_reference"] = mean_by(_place(rows), error, rows["weight"], len(table))
    with_panel = (
        _kappa_with_a_colleague(frame) if task.level == "nominal" else _r_with_the_rest(frame)
    )
    table = table.assign(
        **with_panel.columns("with_panel"), **_odd_one_out(frame).columns("odd_one_out")
    )
    if task.shape == "scores":
        table["constant"] = _constant(frame, table["with_panel"].isna().to_numpy())
    if has_runs:
        table = table.assign(**_with_itself(frame, len(table)))
    if task.has_questions:
        table = table[(judges_per_axis(frame) > 1)[axis] | has_runs].merge(by_judge(frame)[0])
    return table


def _place(rows: pd.DataFrame) -> Array:
    """Each row's place in the table, which has every judge on every axis."""
    return codes(rows["axis"]) * np.int64(len(rows["judge"].cat.categories)) + codes(rows["judge"])


def _by_judge(ratings: Ratings, fewest: int = 2) -> tuple[pd.DataFrame, Array, Sample]:
    """The answers to units with so many, the number of the others, and their sample by judge."""
    answers, units = ratings
    others = np.bincount(answers["unit"])[answers["unit"]] - 1
    if (others < fewest - 1).any():
        answers, others = answers[others >= fewest - 1], others[others >= fewest - 1]
    n_groups = units.n_groups * len(answers["judge"].cat.categories)
    return answers, others, units.take(answers["unit"].to_numpy(), _place(answers), n_groups)


@shared
def _measures(frame: pd.DataFrame) -> pd.DataFrame:
    """Per axis, what a judge can give more or less of: in `words`, and the `label` if it is one."""
    task = task_of(frame)
    measures = pd.DataFrame({"words": "", "label": np.nan}, range(len(task.axes)))
    if task.shape == "scores":
        return measures.assign(words="score")
    if task.shape == "verdicts":
        return measures.assign(words=f"failure rate for “{task.target}”" if task.target else "")
    if task.level == "ordinal":
        is_places = (task.grades == np.arange(len(task.labels))).all()
        measures["words"] = "place in the label order" if is_places else "label"
    elif len(ratings_of(frame)[0]):
        measures["label"] = _least_evenly_used(*ratings_of(frame))
    if task.target:
        measures.loc[task.has_target, "label"] = task.labels.get_loc(task.target)
    labels = measures["label"].dropna().astype(int)
    measures.loc[labels.index, "words"] = [f"share of “{task.labels[x]}”" for x in labels]
    return measures


def _least_evenly_used(answers: pd.DataFrame, units: Sample) -> "pd.Series[float]":
    """Per axis, the label whose share differs most between judges; of level ones, the last."""
    uses = answers.assign(axis=codes(answers["axis"]), n=units.count[answers["unit"]])
    uses = uses.groupby(["axis", "judge", "answer"])["n"].sum()
    by_label = uses.groupby(["axis", "answer"])
    # Σ over judges of (uses − even)² / answers, multiplied out so that unused labels need no row.
    squares = (uses**2 / uses.groupby(["axis", "judge"]).transform("sum")).groupby(
        ["axis", "answer"]
    )
    uneven = (squares.sum() - by_label.sum() ** 2 / uses.groupby("axis").sum()).round(7)
    return uneven.sort_values(kind="stable").reset_index().groupby("axis")["answer"].last()


def _amounts(frame: pd.DataFrame, rows: pd.DataFrame, column: str) -> Array:
    """A column's answers on each axis's measure."""
    task = task_of(frame)
    if task.shape == "verdicts" and task.target:
        is_own = column == "answer"
        return (
            flags_of(task, rows, task.target) if is_own else task.flagged(rows, column, task.target)
        )
    answers = rows[column].to_numpy()
    if task.shape == "scores":
        return answers
    label = _measures(frame)["label"].to_numpy()[codes(rows["axis"])]
    is_label = np.where(np.isnan(answers + label), np.nan, answers == label)
    return (
        np.where(np.isnan(label), task.values(answers), is_label)
        if task.level == "ordinal"
        else is_label
    )


@shared
def _own_and_others(frame: pd.DataFrame, on_measure: bool) -> tuple[Array, Array, Sample]:
    """Each answer's value or amount, the mean of the others' on its unit, and their sample."""
    task, ratings = task_of(frame), ratings_of(frame)
    if task.shape == "verdicts":
        rows = answers_of(frame)
        ratings = ratings_from(rows, units_by_axis(frame), _amounts(frame, rows, "answer"))
    answers, others, sample = _by_judge(ratings)
    own = answers["answer"].to_numpy()
    if task.shape == "labels":
        own = _amounts(frame, answers, "answer") if on_measure else task.values(own)
    return own, (np.bincount(answers["unit"], own)[answers["unit"]] - own) / others, sample


def _leniency(frame: pd.DataFrame) -> Estimate:
    task, (answers, units) = task_of(frame), ratings_of(frame)
    own, others, sample = _own_and_others(frame, task.shape != "scores")
    span = size = np.ones(len(task.axes))
    if task.level != "nominal":
        is_share = _measures(frame)["label"].notna().to_numpy()
        low, high = score_tails(task.values(answers["answer"]), answers["unit"].to_numpy(), units)
        span = np.where(is_share, 1, task.span)
        size = np.where(is_share | (high - low < 1e-9), span, np.minimum(high - low, span))
    size, span = (x.repeat(sample.n_groups // len(x)) for x in (size, span))
    return judgestats.paired_difference(own - others, sample, size=size, span=span)


def _r_with_the_rest(frame: pd.DataFrame) -> Estimate:
    return judgestats.pearson(*_own_and_others(frame, False))


def _kappa_with_a_colleague(frame: pd.DataFrame) -> Estimate:
    """Cohen's κ with a colleague drawn at random, from the unit's votes less the judge's own."""
    ratings = ratings_of(frame)
    if in_one_order(frame).any():
        ratings = ratings_from(answers_of(frame), units_by_axis(frame), compared_by_slot(frame)[0])
    answers, others, sample = _by_judge(ratings)
    unit, judge, matches = (
        answers["unit"].to_numpy(),
        sample.group,
        answers["answer"].to_numpy() != INCONSISTENT,
    )
    label, n_labels = answers["answer"].to_numpy(int).clip(0), max(len(task_of(frame).labels), 1)
    weight = sample.count / sample.per_row(sample.total(np.ones(len(sample))))

    def by_label(values: Array, rows: Array, n_rows: int) -> Any:
        return scipy.sparse.csr_array((values * matches, (rows, label)), (n_rows, n_labels))

    votes = by_label(np.ones(len(unit)), unit, len(ratings[1]))[unit]
    votes = scipy.sparse.diags_array(1 / others) @ (
        votes - by_label(np.ones(len(unit)), np.arange(len(unit)), len(unit))
    )
    votes = votes.tocoo()  # per answer, its colleagues' share for each label
    own_shares, their_shares = np.zeros((2, sample.n_groups, n_labels))
    np.add.at(own_shares, (judge, label), weight * matches)
    np.add.at(their_shares, (judge[votes.row], votes.col), weight[votes.row] * votes.data)
    agreement = (
        np.bincount(votes.row, votes.data * (votes.col == label[votes.row]), len(unit)) * matches
    )
    chance = matches * their_shares[judge, label] - (own_shares * their_shares).sum(axis=1)[judge]
    chance += np.bincount(
        votes.row, votes.data * own_shares[judge[votes.row], votes.col], len(unit)
    )
    in_use = np.count_nonzero(own_shares + their_shares, axis=1).clip(1)
    return judgestats.kappa_of_items(agreement, chance, in_use, sample, np.ones(len(unit)))


def _odd_one_out(frame: pd.DataFrame) -> Estimate:
    answers, others, sample = _by_judge(labels_of(frame), fewest=3)
    unit, matches = answers["unit"].to_numpy(), answers["answer"].to_numpy() != INCONSISTENT
    same = numbered(unit, pd.factorize(answers["answer"])[0])
    in_majority = matches & (2 * np.bincount(same)[same] > others + 1)
    has_majority = np.bincount(unit, in_majority)[unit] > 0
    return judgestats.rate(matches & has_majority & ~in_majority, matches, sample)


def _constant(frame: pd.DataFrame, is_suspect: Array) -> Array:
    answers, units = ratings_of(frame)
    if not is_suspect.any():
        return np.full(len(is_suspect), np.nan)
    uses = answers.assign(n=units.count[answers["unit"]], place=_place(answers))
    uses = uses.groupby(["axis", "place", "answer"])["n"].sum().reset_index()
    others = uses.groupby("axis")["n"].transform("sum") - uses["n"]
    alike = uses.groupby(["axis", "answer"])["n"].transform("sum") - uses["n"]
    is_stuck = ~uses["place"].duplicated(keep=False) & (2 * alike < others)
    return uses[is_stuck].set_index("place")["answer"].reindex(range(len(is_suspect))).to_numpy()


def _with_itself(frame: pd.DataFrame, n_rows: int) -> dict[str, Array]:
    """Each judge's first two readable runs of a unit, in one order, as if they were two judges."""
    task, calls = (
        task_of(frame),
        calls_of(frame)[["axis", "judge", "cluster", "rating", "variant", "answer"]],
    )
    calls = calls.dropna(subset="answer")
    calls = calls.take(np.argsort(numbered(calls["rating"], calls["variant"]), kind="stable"))
    rating, variant = calls["rating"].to_numpy(), calls["variant"].to_numpy()
    first = first_rows(numbered(rating))
    first = first[np.append((np.diff(rating) == 0) & (np.diff(variant) == 0), False)[first]]
    repeated, runs = (
        calls.take(first),
        calls["answer"].to_numpy()[np.column_stack([first, first + 1])],
    )
    sample, labels = Sample(repeated["cluster"], _place(repeated), n_rows), runs
    if is_fine_grained(frame).any():
        in_bins = bin_of(task.rescaled(calls), task.study.bins)[np.column_stack([first, first + 1])]
        labels = np.where(is_fine_grained(frame)[codes(repeated["axis"]), None], in_bins, runs)
    return {
        "n_repeated": sample.total(np.ones(len(sample))).astype(int),
        **judgestats.raw_agreement(labels, sample=sample).columns("self_agreement"),
        **ALPHA[task.level](runs, sample=sample).columns("self_alpha"),
    }
