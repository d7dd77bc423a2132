"""How often do two judges disagree, and how much of their agreement is chance?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgestats import Sample, ratio


def noise_floor(frame: pd.DataFrame, *, target: str | None = None, **settings: Any) -> pd.DataFrame:
    """Per pair of judges: the `floor` (the share of `n` items on which they differ) and Cohen's κ.

    With a target it compares flags, and adds the four counts (`both`, `only_a`, `only_b`,
    `neither`), the `overlap` (both / either), and the `lift` of `both` over `expected_both`.
    For verdicts in one order, the columns that end in `_within_slot` take chance within each slot.
    Of more than 2,000 pairs, those that share the most items are given.
    """
    frame = core.with_settings(frame, target=target, **settings)
    task = core.need_panel(frame, "labels", "verdicts")
    table, cells = _cross_tables(frame)
    axis = task.places(table)
    sample = core.sample_of_cells(cells, cells["pair"], len(table))
    a, b = cells["answer_a"].to_numpy(), cells["answer_b"].to_numpy()
    if not task.target:  # from systems back to the slots that the first judge saw
        a, b = (core.swap(answers, cells["slot_a"].to_numpy() == 1) for answers in (a, b))
    table = table.assign(
        n=sample.total(np.ones(len(cells))).astype(int),
        **judgestats.rate(a != b, 1, sample).columns("floor"),
        **judgestats.rate(a == b, 1, sample).columns("raw_agreement"),
        chance_agreement=judgestats.chance_agreement(a, b, sample),
        **judgestats.paired_kappa(a, b, sample).columns("kappa"),
    )
    if task.target:
        table = table.join(_overlap(cells, sample)[task.has_target[axis]])
    if (in_one_order := core.in_one_order(frame)[axis]).any():
        table = table.join(_within_slot(cells, sample, bool(task.target))[in_one_order])
    notes = {
        "only one shared item": table["n"] < 2,
        "the answers do not vary": table["kappa"].isna(),
        core.TOO_FEW_CLUSTERS: table["kappa_low"].isna(),
    }
    return task.without_lone_axis(table.assign(note=core.first_that_holds(notes)))


def slot_overlap(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of judges and `slot` of the target: the flag columns of `noise_floor`."""
    frame = core.with_settings(frame, target=target, **settings)
    task, answers = core.need_panel(frame, "verdicts"), core.answers_of(frame)
    in_both = answers.groupby("axis", observed=False)["both_orders"].any().to_numpy()
    fits = core.in_one_order(frame) & ~in_both
    if not task.target or not fits.any():
        raise NotApplicable("needs a target, and verdicts in one known order")
    pairs, cells = _cross_tables(frame)
    table = pairs.merge(pd.DataFrame({"slot": ["A", "B"]}), how="cross")
    cells = cells[cells["slot_a"] == cells["slot_b"]]
    sample = core.sample_of_cells(cells, 2 * cells["pair"] + cells["slot_a"], len(table))
    table["n"] = sample.total(np.ones(len(cells))).astype(int)
    table = table.join(_overlap(cells, sample))
    return task.without_lone_axis(table[table["axis"].isin(task.axes[fits])].reset_index(drop=True))


@core.shared
def _cross_tables(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    (answers, slot), units = core.compared(frame), core.units_by_axis(frame)
    cluster = core.units_of(frame)["cluster"].to_numpy() if units.is_clustered else None
    # One number holds the answer and its slot, so that they stay together in the ratings.
    rows, units = core.ratings_from(core.answers_of(frame), units, 2 * answers + slot, cluster)
    answer, slot = divmod(rows["answer"], 2)
    answer = answer.mask(answer == core.INCONSISTENT)  # NaN agrees with nothing
    rows = rows.assign(answer=answer, slot=slot.astype(int), count=units.count[rows["unit"]])
    if cluster is not None:
        rows["cluster"] = units.for_each_row(cluster)[rows["unit"]]
    return core.cross_tables(rows, ["answer", "slot"], list(rows.filter(["cluster"])))


def _overlap(cells: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    """The flag columns, from answers in which 1 is the flag."""
    by_a, by_b = cells["answer_a"] == 1, cells["answer_b"] == 1
    a, b, both = (sample.total(x).astype(int) for x in (by_a, by_b, by_a & by_b))
    n, either = sample.total(np.ones(len(cells))).astype(int), a + b - both
    expected = ratio(a * b, n)
    return pd.DataFrame({"flagged_a": a, "flagged_b": b, "both": both}).assign(
        only_a=a - both,
        only_b=b - both,
        neither=n - either,
        either=either,
        **judgestats.rate(by_a & by_b, by_a | by_b, sample).columns("overlap"),
        expected_both=expected,
        chance_overlap=ratio(expected, a + b - expected),
        lift=ratio(both, expected),
    )


def _within_slot(cells: pd.DataFrame, sample: Sample, with_flags: bool) -> pd.DataFrame:
    a, b, slots = cells["answer_a"], cells["answer_b"], 2 * cells["slot_a"] + cells["slot_b"]
    chance = judgestats.chance_agreement(a, b, sample, strata=slots)
    kappa = judgestats.paired_kappa(a, b, sample, strata=slots)
    table = pd.DataFrame({"chance_agreement_within_slot": chance})
    table = table.assign(**kappa.columns("kappa_within_slot"))
    if with_flags:
        stratum = core.numbered(cells["pair"], slots)
        share_of_b = judgestats.mean_by(stratum, (b == 1).to_numpy(float), sample.count)
        table["expected_both_within_slot"] = expected = sample.total((a == 1) * share_of_b[stratum])
        table["lift_within_slot"] = ratio(sample.total((a == 1) & (b == 1)), expected)
    return table


def largest_pairs(shared_items: Any, judges: pd.DataFrame) -> pd.DataFrame:
    """Per axis, the pairs of judges who share the most items."""
    if not shared_items.nnz:
        raise NotApplicable("needs two judges who answered the same item")
    shared_items = shared_items.tocsr().sorted_indices().tocoo()
    pairs = pd.DataFrame({"judge_a": shared_items.row, "judge_b": shared_items.col})
    largest = pairs.take(np.argsort(-shared_items.data, kind="stable"))
    axis = core.codes(judges["axis"].astype("category"))[largest["judge_a"]]
    return largest.groupby(axis).head(2000).sort_index(ignore_index=True)
