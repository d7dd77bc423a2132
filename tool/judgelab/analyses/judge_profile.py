"""How does each judge differ from the others, and from itself?"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses import core
from judgelab.analyses.axis_kappa import ALPHA
from judgelab.errors import NotApplicable
from judgestats import Array, Estimate, Sample, Sets
from judgestats.items import only_paired
from judgestats.means import tails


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
    frame = core.with_settings(frame, target=target, **settings)
    task, rows, has_runs = core.task_of(frame), core.answers_of(frame), "run" in frame
    if core.judges_per_axis(frame).max() < 2 and not has_runs:
        raise NotApplicable("needs at least two judges, or repeated runs")
    table = pd.DataFrame({"axis": task.axes, "measure": _measures(frame)["words"]})
    table = table.merge(pd.DataFrame({"judge": rows["judge"].cat.categories}), how="cross")
    axis = task.places(table)
    span = np.where(_measures(frame)["is_share"], 1, task.span)[axis]
    n, leniency, with_panel = _against_the_others(frame)
    table = table[["axis", "judge"]].assign(n=n.astype(int), measure=table["measure"])
    table = table.assign(**{name: span * x for name, x in leniency.columns("leniency").items()})
    if table["measure"].any() and core.gold_of(frame)["reference"].notna().any():
        rows = rows.dropna(subset="reference")
        error = _amounts(frame, rows, "answer") - _amounts(frame, rows, "reference")
        table["off_reference"] = span * core.mean_by(
            _place(rows), error, rows["weight"], len(table)
        )
    table = table.assign(**with_panel.columns("with_panel"))
    table = table.assign(**_per_judge(core.labels_of(frame), _odd_one_out).columns("odd_one_out"))
    if task.shape == "scores":
        table["constant"] = _constant(frame, table)
    if has_runs:
        table = table.assign(**_with_itself(frame, len(table)))
    if task.has_questions:
        table = table[(core.judges_per_axis(frame) > 1)[axis] | has_runs].merge(
            core.by_judge(frame)[0]
        )
    return table


def _place(rows: pd.DataFrame) -> Array:
    """Each row's place in the table, which has every judge on every axis."""
    return core.codes(rows["axis"]) * np.int64(len(rows["judge"].cat.categories)) + core.codes(
        rows["judge"]
    )


def _per_judge(
    ratings: core.Ratings, statistic: Callable[..., Any], values: Array | None = None
) -> Any:
    """`statistic` of the values (or answers) on units with two answers, their `unit`, the number
    of `others` there, and their sample, which is grouped as the table is."""
    n_judges = len(ratings["judge"].cat.categories)

    def on_part(values: Array, unit: Array, judge: Array, units: Sample) -> Any:
        unit, values, judge = only_paired(unit, values, judge)
        sample = units.take(unit, units.group[unit] * n_judges + judge, units.n_groups * n_judges)
        of_unit = Sets(unit)
        return statistic(values, unit, of_unit.spread(of_unit.sizes - 1), sample)

    values = ratings["answer"].to_numpy() if values is None else values
    return ratings.by_axis(on_part, values, "unit", "judge")


@core.shared
def _measures(frame: pd.DataFrame) -> pd.DataFrame:
    """Per axis, what a judge can give more or less of: in `words`, and the `label` if it is one."""
    task = core.task_of(frame)
    words, label = "score", pd.Series(np.nan, task.axes)
    if task.shape == "verdicts":
        words = f"failure rate for “{task.target}”" if task.target else ""
    elif task.level == "ordinal":
        is_places = (task.grades == np.arange(len(task.labels))).all()
        words = "place in the label order" if is_places else "label"
    elif task.shape == "labels":
        words, label = "", _least_evenly_used(core.ratings_of(frame)).reindex(task.axes)
    if task.target and task.shape == "labels":
        label[task.has_target] = list(task.labels).index(task.target)
    columns = {
        "words": [words if np.isnan(x) else f"share of “{task.labels[int(x)]}”" for x in label],
        "label": label.to_numpy(),
        "is_share": label.notna().to_numpy() | (task.level == "nominal"),
    }
    return pd.DataFrame(columns)


def _least_evenly_used(ratings: core.Ratings) -> "pd.Series[float]":
    """Per axis, the label whose share differs most between judges; of level ones, the last."""
    uses = ratings.count("axis", "judge", "answer")
    # Σ over judges of (uses − even)² / answers, multiplied out so that unused labels need no row.
    squares = uses**2 / uses.groupby(["axis", "judge"]).transform("sum")
    by_label = pd.DataFrame({"uses": uses, "squares": squares}).groupby(["axis", "answer"]).sum()
    even = by_label["uses"] ** 2 / by_label["uses"].groupby("axis").transform("sum")
    uneven = (by_label["squares"] - even).round(7).sort_values(kind="stable")
    return uneven.reset_index().groupby("axis")["answer"].last()


def _amounts(frame: pd.DataFrame, rows: pd.DataFrame, column: str = "answer") -> Array:
    """A column's answers on each axis's measure, from 0 to 1."""
    task = core.task_of(frame)
    if task.shape == "scores":
        return task.rescaled(rows, column)
    if task.shape == "verdicts" and task.target:
        if column == "answer":
            return core.flags_of(task, rows, task.target)
        return task.flagged(rows, column, task.target)
    answers, label = rows[column].to_numpy(), _measures(frame)["label"].to_numpy()
    label = label[core.codes(rows["axis"])]
    is_label = np.where(np.isnan(answers + label), np.nan, answers == label)
    if task.level == "ordinal":
        return np.where(np.isnan(label), task.rescaled(rows, column), is_label)
    return is_label


def _against_the_others(frame: pd.DataFrame) -> tuple[Array, Estimate, Estimate]:
    """Each judge's number of answers, its leniency from −1 to 1, and how it goes with the panel."""
    task, ratings, rows = core.task_of(frame), core.ratings_of(frame), core.answers_of(frame)
    n_judges = len(rows["judge"].cat.categories)

    def count(unit: Array, judge: Array, units: Sample) -> Array:
        return core.sum_by(
            units.group[unit] * n_judges + judge, units.count[unit], units.n_groups * n_judges
        )

    def on_amounts(own: Array, unit: Array, others: Array, sample: Sample) -> tuple[Estimate, ...]:
        of_unit = Sets(unit)
        theirs = (of_unit.spread(of_unit.total(own)) - own) / others
        low, high = tails(own, np.ones(len(own)), sample)
        size = np.where(high - low < 1e-9, 1, np.minimum(high - low, 1))
        leniency = judgestats.paired_difference(own - theirs, sample, size=size)
        # Nothing is subtracted from these, and their influence would keep the sample in memory.
        found = leniency, judgestats.pearson(own, theirs, sample)
        return tuple(replace(estimate, influence=None) for estimate in found)

    n = ratings.by_axis(count, "unit", "judge")
    if task.shape == "verdicts":
        flags = core.ratings_from(rows, core.units_by_axis(frame), _amounts(frame, rows))
        leniency, with_panel = _per_judge(flags, on_amounts)
    else:
        leniency, with_panel = _per_judge(ratings, on_amounts, _amounts(frame, ratings.answers))
    if core.in_one_order(frame).any():
        ratings = core.ratings_from(
            rows, core.units_by_axis(frame), core.compared_by_slot(frame)[0]
        )
    if task.level == "nominal":
        with_panel = _per_judge(ratings, _kappa_with_a_colleague)
    elif task.target:
        _, with_panel = _per_judge(ratings, on_amounts, task.rescaled(ratings.answers))
    return n, leniency, with_panel


def _kappa_with_a_colleague(answer: Array, unit: Array, others: Array, sample: Sample) -> Estimate:
    """Cohen's κ with a colleague drawn at random, from the unit's votes less the judge's own."""
    n, judge, matches = len(unit), sample.group, answer != core.INCONSISTENT
    label = answer.astype(int).clip(0)
    weight, n_labels = (
        sample.count / sample.per_row(sample.total(np.ones(n))),
        label.max(initial=0) + 1,
    )

    def votes_of(rows: Array) -> Any:
        shape = rows.max(initial=0) + 1, n_labels
        return scipy.sparse.csr_array((1.0 * matches, (rows, label)), shape)

    # Per answer and label, the share of its colleagues who gave it.
    votes = (votes_of(unit)[unit] - votes_of(np.arange(n))[:n]).tocoo()
    row, theirs, share = votes.row, votes.col, votes.data / others[votes.row]
    own_shares, their_shares = np.zeros((2, sample.n_groups, n_labels))
    np.add.at(own_shares, (judge, label), weight * matches)
    np.add.at(their_shares, (judge[row], theirs), weight[row] * share)

    agreement = np.bincount(row, share * (theirs == label[row]), n) * matches
    chance = matches * their_shares[judge, label] - (own_shares * their_shares).sum(axis=1)[judge]
    chance += np.bincount(row, share * own_shares[judge[row], theirs], n)
    in_use = np.count_nonzero(own_shares + their_shares, axis=1).clip(1)
    return judgestats.kappa_of_items(agreement, chance, in_use, sample, np.ones(n))


def _odd_one_out(answer: Array, unit: Array, others: Array, sample: Sample) -> Estimate:
    counts, same = (
        (answer != core.INCONSISTENT) & (others > 1),
        core.numbered(unit, pd.factorize(answer)[0]),
    )
    in_majority = counts & (2 * np.bincount(same)[same] > others + 1)
    has_majority = np.bincount(unit, in_majority)[unit] > 0
    return judgestats.rate(counts & has_majority & ~in_majority, counts, sample)


def _constant(frame: pd.DataFrame, table: pd.DataFrame) -> Array:
    if table["with_panel"].notna().all():
        return np.full(len(table), np.nan)
    uses = core.ratings_of(frame).count("axis", "judge", "answer").reset_index()
    others = uses.groupby("axis")["n"].transform("sum") - uses["n"]
    alike = uses.groupby(["axis", "answer"])["n"].transform("sum") - uses["n"]
    stuck = uses[~uses.duplicated(["axis", "judge"], keep=False) & (2 * alike < others)]
    return core.mean_by(_place(stuck), stuck["answer"], n_groups=len(table))


def _with_itself(frame: pd.DataFrame, n_rows: int) -> dict[str, Array]:
    """Each judge's first two readable runs of a unit, in one order, as if they were two judges."""
    task, calls = (
        core.task_of(frame),
        core.calls_of(frame)[["axis", "judge", "cluster", "rating", "variant", "answer"]],
    )
    calls = calls.dropna(subset="answer")
    calls = calls.take(np.argsort(core.numbered(calls["rating"], calls["variant"]), kind="stable"))
    rating, variant = calls["rating"].to_numpy(), calls["variant"].to_numpy()
    first = core.first_rows(core.numbered(rating))
    first = first[np.append((np.diff(rating) == 0) & (np.diff(variant) == 0), False)[first]]
    repeated, runs = (
        calls.take(first),
        calls["answer"].to_numpy()[np.column_stack([first, first + 1])],
    )
    sample, labels = Sample(repeated["cluster"], _place(repeated), n_rows), runs
    if core.is_fine_grained(frame).any():
        in_bins = core.bin_of(task.rescaled(calls), task.study.bins)[
            np.column_stack([first, first + 1])
        ]
        labels = np.where(
            core.is_fine_grained(frame)[core.codes(repeated["axis"]), None], in_bins, runs
        )
    return {
        "n_repeated": sample.total(np.ones(len(sample))).astype(int),
        **judgestats.raw_agreement(labels, sample=sample).columns("self_agreement"),
        **ALPHA[task.level](runs, sample=sample).columns("self_alpha"),
    }
