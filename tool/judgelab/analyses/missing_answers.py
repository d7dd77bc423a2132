"""Do a judge's missing answers fall on one kind of item?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgestats import Array

MOST_KINDS = 10
MOST_REASONS = 3
# Where an item goes to under one in so many of the judges, nobody expects a row from each.
CROWD = 4


def missing_answers(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge with gaps: the `share` of its `n_asked` items left unanswered, and the `reasons`.

    An item has a gap if any of the judge's calls on it lacks a usable answer. On `n_absent` items
    it has no row where another judge has, and on `n_filtered` a content filter was the reason.
    `where` is the kind of item on which the gaps gather most, by the gold or by the other judges'
    answer. The shares `inside` and `outside` that kind differ by `difference`; `p_holm` allows for
    all the kinds and judges that were tried.
    """
    frame = core.with_settings(frame, **settings)
    task = core.task_of(frame)
    calls = core.calls_of(frame)
    is_crowd = CROWD * len(core.answers_of(frame)) < core.n_due_from_all(frame)
    if is_crowd:
        calls = core.with_columns(calls, absent=False, count=1)
    elif core.may_lack_calls(frame) or calls["answer"].hasnans:
        calls = core.with_absent_calls(frame, calls)
    if not calls["answer"].hasnans:
        raise NotApplicable("needs missing answers, and this data has none")
    # One call gives the scores on every axis, whereas each question has calls of its own.
    keys = ["axis", "judge"] if task.has_questions else ["judge"]
    group = core.numbered(*(calls[key] for key in keys))
    calls = calls[(core.sum_by(group, calls["answer"].isna()) > 0)[group]]
    table, group = core.grouped(calls, *keys)
    per_unit = core.first_rows(core.numbered(calls["rating"]))
    calls = calls.assign(
        group=group, settled=calls["rating"], rating=core.numbered(group, calls["thing"])
    )
    calls["gap"] = (core.sum_by(calls["rating"], calls["answer"].isna()) > 0)[calls["rating"]]
    failed = calls[calls["answer"].isna()]
    failed = failed.assign(reason=_reason_of(frame, failed))

    items = calls.take(core.first_rows(calls["rating"].to_numpy()))
    table = table.assign(
        n_asked=core.count_items(items, table), n_missing=core.count_items(failed, table)
    )
    share = core.share_of(items["gap"], items["count"], core.sample_of(frame, items, table))
    table = table.assign(
        n_absent=core.count_items(failed[failed["absent"]], table),
        **share.columns("share"),
        reasons=_commonest_reasons(failed).reindex(table.index, fill_value=""),
        n_filtered=core.count_items(
            failed[failed["reason"].str.contains("filter", case=False)], table
        ),
    )
    table = table.join(_gathering(frame, calls.take(per_unit), table))
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _reason_of(frame: pd.DataFrame, failed: pd.DataFrame) -> "pd.Series[str]":
    given = frame.reindex(columns=["reason", "n_out_of_scale"])
    given = given.take(failed["row"].to_numpy()).set_axis(failed.index)
    reason = given["reason"].astype("str").mask(given["n_out_of_scale"] > 0, "off the scale")
    return reason.mask(failed["absent"], "no row")


def _commonest_reasons(failed: pd.DataFrame) -> "pd.Series[str]":
    """By `group`, each with its number of calls."""
    calls = failed.drop_duplicates(["rating", "row", "absent"])
    counts = calls.groupby(["group", "reason"])["count"].sum()
    top = counts.sort_values(ascending=False, kind="stable").groupby("group").head(MOST_REASONS)
    said = top.index.get_level_values("reason") + top.map(" ({:,.0f})".format).astype("str")
    return said.groupby("group").agg(", ".join)


def _gathering(frame: pd.DataFrame, rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Per row of the table, the kind of item on which its gaps stand out most."""
    # Each axis has its own kinds.
    cells, cell = core.grouped(rows, "group", "axis")
    sample, gap, tried = (
        core.sample_of(frame, rows.assign(group=cell), cells),
        rows["gap"].to_numpy(),
        [],
    )
    axis = core.task_of(frame).places(cells)
    for names, kind in _kinds_of_item(frame, rows):
        inside, outside = (rows["count"].to_numpy() * (kind == side) for side in (1, 0))
        found = judgestats.mean_difference(gap * inside, inside, gap * outside, outside, sample)
        shares = {
            "inside": core.mean_by(cell, gap, inside),
            "outside": core.mean_by(cell, gap, outside),
        }
        tried.append(
            cells.assign(
                where=names[axis], **shares, **found.columns("difference"), p=found.p_value()
            )
        )
    columns = ["where", "inside", "outside", "difference", "difference_low", "difference_high"]
    kinds = pd.concat(tried).dropna(subset="p")
    best = kinds[kinds["difference"] > 0].sort_values("p", kind="stable").drop_duplicates("group")
    best, n_tried = best.set_index("group").reindex(table.index), kinds.groupby("group").size()
    p_values = (best["p"].fillna(1) * n_tried).clip(upper=1)
    return best[columns].fillna({"where": ""}).assign(p_holm=core.adjusted(frame, table, p_values))


def _kinds_of_item(frame: pd.DataFrame, rows: pd.DataFrame) -> Iterator[tuple[Array, Array]]:
    """A description per axis; and per row 1 if its item is of that kind, 0 if not, or NaN."""
    task, answers = core.task_of(frame), core.answers_of(frame)[["axis", "unit", "answer"]]
    is_absent = (rows["settled"] >= len(answers)).to_numpy()
    everyone = pd.concat([answers, rows.loc[is_absent, list(answers)]], ignore_index=True)
    place = np.where(is_absent, len(answers) + is_absent.cumsum() - 1, rows["settled"])
    gold = core.gold_of(frame).take(everyone["unit"].to_numpy())
    others = core.consensus_of_others(task, everyone).query("part == 1").set_index("rating")
    sources = {"the gold": gold, "the other judges' answer": others.reindex(range(len(everyone)))}

    level = np.where(gold["has_gold"], gold["reference"].isna(), np.nan)
    yield np.full(len(task.axes), "the human raters are level"), level[place]
    for source, found in sources.items():
        for names, kind in _by_answer(task, everyone, source, found["reference"].to_numpy()):
            yield names, kind[place]


def _by_answer(
    task: core.Task, rows: pd.DataFrame, source: str, values: Array
) -> Iterator[tuple[Array, Array]]:
    axis, unknown = core.codes(rows["axis"]), np.where(np.isnan(values), np.nan, 0)
    if np.isnan(values).all():
        return
    if task.shape == "scores":
        mean = core.mean_by(axis, values, n_groups=len(task.axes))
        for side, inside in (("above", values > mean[axis]), ("up to", values <= mean[axis])):
            names = [
                f"{source} on {x} is {side} {cut:.3g}"
                for x, cut in zip(task.axes, mean, strict=True)
            ]
            yield np.array(names), unknown + inside
        return
    labels = np.array([f"{source} is “{label}”" for label in task.labels])
    for label in core.commonest(axis, values, len(task.axes), MOST_KINDS):
        yield labels[np.nan_to_num(label).astype(int)], unknown + (values == label[axis])
