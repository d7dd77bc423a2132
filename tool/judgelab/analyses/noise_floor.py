"""How often do two judges disagree, and how much of their agreement is chance?"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgestats import Array, Sample, ratio

# All pairs of 63 judges. Beyond that, the table would grow with the square of the panel.
MOST_PAIRS = 2000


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
    axis, sample = task.axes.get_indexer(table["axis"]), _sample(cells, cells["pair"], len(table))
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
    if core.in_one_order(frame).any():
        table = table.join(
            _within_slot(cells, sample, bool(task.target))[core.in_one_order(frame)[axis]]
        )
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
    fits = core.in_one_order(frame) & (
        core.sum_by(answers["axis"], answers["both_orders"], len(task.axes)) == 0
    )
    if not task.target or not fits.any():
        raise NotApplicable("needs a target, and verdicts in one known order")
    pairs, cells = _cross_tables(frame)
    table = pairs.merge(pd.DataFrame({"slot": ["A", "B"]}), how="cross")
    cells = cells[cells["slot_a"] == cells["slot_b"]]
    sample = _sample(cells, 2 * cells["pair"] + cells["slot_a"], len(table))
    table = table.assign(n=sample.total(np.ones(len(cells))).astype(int)).join(
        _overlap(cells, sample)
    )
    return task.without_lone_axis(table[table["axis"].isin(task.axes[fits])].reset_index(drop=True))


@core.shared
def _cross_tables(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per pair of judges; and per `pair`, the `count` of items with each two answers and
    slots. Where items share clusters, each `cluster` is counted apart."""
    (answers, slot), units = core.compared(frame), core.units_by_axis(frame)
    cluster = core.units_of(frame)["cluster"].to_numpy() if units.is_clustered else None
    # One number holds the answer and its slot, so that they stay together in the ratings.
    rows, units = core.ratings_from(
        core.answers_of(frame), units, 2 * answers + slot, apart=cluster
    )
    unit, (judges, judge) = rows["unit"].to_numpy(), core.grouped(rows, "axis", "judge")
    answer, slot = np.divmod(rows["answer"].to_numpy(int), 2)
    said = pd.DataFrame({"judge": judge, "answer": answer, "slot": slot})
    said["answer"] = said["answer"].where(answer != core.INCONSISTENT)  # NaN agrees with nothing
    code = core.numbered(judge, answer - core.INCONSISTENT, slot)

    def together(left: Array, right: Array, among: Any = slice(None)) -> Any:
        """How many items have each code on the left with each code on the right."""
        shape, ones = (len(units), len(unit)), np.ones(len(unit))
        a = scipy.sparse.csr_array((units.count[unit[among]], (unit[among], left[among])), shape)
        return (a.T @ scipy.sparse.csr_array((ones, (unit, right)), shape)).tocoo()

    pairs = largest_pairs(scipy.sparse.triu(together(judge, judge), k=1), judges)
    left = code
    if cluster is not None:
        said["cluster"] = units.for_each_row(cluster)[unit]
        left = core.numbered(code, said["cluster"])
    counts = together(left, code, among=np.isin(judge, pairs["judge_a"]))
    first = said.take(core.first_rows(left)[counts.row]).reset_index(drop=True)
    second = (
        said[["judge", "answer", "slot"]]
        .take(core.first_rows(code)[counts.col])
        .set_axis(first.index)
    )
    cells = first.merge(second, left_index=True, right_index=True, suffixes=("_a", "_b"))
    cells["count"] = counts.data.astype(int)
    names = [judges.take(pairs[side]).reset_index(drop=True) for side in ("judge_a", "judge_b")]
    table = names[0].rename(columns={"judge": "judge_a"}).assign(judge_b=names[1]["judge"])
    return table, cells.merge(pairs.reset_index(names="pair"))


def largest_pairs(shared_items: Any, judges: pd.DataFrame) -> pd.DataFrame:
    """Per axis, the pairs of judges who share the most items."""
    if not shared_items.nnz:
        raise NotApplicable("needs two judges who answered the same item")
    shared_items = shared_items.tocsr().sorted_indices().tocoo()
    pairs = pd.DataFrame({"judge_a": shared_items.row, "judge_b": shared_items.col})
    largest = pairs.take(np.argsort(-shared_items.data, kind="stable"))
    axis = core.codes(judges["axis"].astype("category"))[largest["judge_a"]]
    return largest.groupby(axis).head(MOST_PAIRS).sort_index(ignore_index=True)


def _sample(cells: pd.DataFrame, group: "pd.Series[int]", n_groups: int) -> Sample:
    cluster = cells["cluster"].to_numpy() if "cluster" in cells else None
    return Sample.counted(cells["count"].to_numpy(), group.to_numpy(), n_groups, cluster)


def _overlap(cells: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    """The flag columns, from answers in which 1 is the flag."""
    by_a, by_b = cells["answer_a"] == 1, cells["answer_b"] == 1
    n, a, b, both, either = (
        sample.total(x).astype(int)
        for x in (np.ones(len(cells)), by_a, by_b, by_a & by_b, by_a | by_b)
    )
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
    table = pd.DataFrame(
        {"chance_agreement_within_slot": chance} | kappa.columns("kappa_within_slot")
    )
    if with_flags:
        stratum = core.numbered(cells["pair"], slots)
        share_of_b = judgestats.mean_by(stratum, (b == 1).to_numpy(float), sample.count)
        table["expected_both_within_slot"] = expected = sample.total((a == 1) * share_of_b[stratum])
        table["lift_within_slot"] = ratio(sample.total((a == 1) & (b == 1)), expected)
    return table
