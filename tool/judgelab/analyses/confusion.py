"""Where does a judge go wrong: on which labels, categories and systems?"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses import core
from judgelab.errors import NotApplicable

# With more labels than this, the combinations that never occur are left out.
MOST_LABELS_IN_FULL = 12


def confusion(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge, `reference` answer and judge's `answer`: the `count` of readable calls.

    `items` is the same with each item counted once, shared among its runs and orders. Pairs among
    more than two systems are named by the system that they all share, or else by slot.
    """
    frame = core.with_settings(frame, **settings)
    calls = _with_labels(frame, core.answered_of)
    keys, amounts = ["axis", "judge", "reference", "answer"], ["count", "items"]
    calls = calls.assign(count=calls["part"], items=calls["share"])
    table = calls.groupby(keys, as_index=False)[amounts].sum()

    sides = table.melt("axis", ["reference", "answer"], value_name="label")
    used = sides[["axis", "label"]].drop_duplicates()
    used = used[used.groupby("axis")["label"].transform("size") <= MOST_LABELS_IN_FULL]
    every = table[["axis", "judge"]].drop_duplicates()
    for side in ("reference", "answer"):
        every = every.merge(used.rename(columns={"label": side}))
    table = pd.concat([table, every]).groupby(keys, as_index=False)[amounts].sum()
    if (table["count"] % 1 == 0).all():  # it is not where the raters are level
        table["count"] = table["count"].astype(int)
    return core.task_of(frame).without_lone_axis(_named(frame, table, "reference", "answer"))


def label_accuracy(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and label: its `recall` and `precision`.

    Recall is the share of the `n_reference` items with that label which the judge finds; an item
    that it left unanswered is not found. `recall_answered` leaves those out, as `sensitivity` does.
    Precision is the share that have the label, of the `n_answered` items given it in any run or
    order. Gold that was drawn by label gives recall, but no precision.
    """
    frame = core.with_settings(frame, **settings)
    asked, answered = _with_labels(frame, core.graded_of), _with_labels(frame, core.answered_of)
    recall = _share_right(frame, asked, "reference", "n_reference", "recall")
    recall["recall_answered"] = recall["recall"]
    if len(answered) < len(asked):
        recall["recall_answered"] = _share_right(frame, answered, "reference", "n", "recall")[
            "recall"
        ]
    precision = _share_right(frame, answered, "answer", "n_answered", "precision")
    table = pd.concat([recall, precision], axis=1).sort_index().reset_index()
    counts = ["n_reference", "n_answered"]
    table[counts] = table[counts].fillna(0).astype(int)
    by_label = table["axis"].map(core.gold_by_axis(frame)["sampling"]) == "by-label"
    table.loc[by_label, list(table.filter(like="precision"))] = np.nan
    return core.task_of(frame).without_lone_axis(_named(frame, table, "label"))


def category_accuracy(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per judge and category, worst first: `accuracy` on `n` items, beside the `baseline`.

    The baseline is the accuracy of the best constant answer within that category.
    """
    return _accuracy_by(core.with_settings(frame, tolerance=tolerance, **settings), "category")


def system_accuracy(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """As `category_accuracy`, per judge and the `system` whose outputs it judged."""
    return _accuracy_by(core.with_settings(frame, tolerance=tolerance, **settings), "system")


def _accuracy_by(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    calls, units = core.answered_of(frame), core.units_of(frame)
    if column not in units or units[column].nunique(dropna=False) < 2:
        raise NotApplicable(f"needs items of more than one {column}")
    table, group = core.grouped(calls, "judge", "axis", column)
    calls = calls.assign(group=group)
    accuracy = core.share_of(calls["right"], calls["weight"], core.sample_of(frame, calls, table))
    table = table.fillna({column: f"(no {column})"}).assign(
        n=core.count_items(calls, table),
        **accuracy.columns("accuracy"),
        baseline=core.best_constant(frame, calls)["baseline"],
    )
    table = table.sort_values("accuracy", kind="stable", ignore_index=True)
    return core.task_of(frame).without_lone_axis(table)


def _with_labels(frame: pd.DataFrame, calls_of: Callable[..., pd.DataFrame]) -> pd.DataFrame:
    """The calls that were made, in terms that mean the same on every item."""
    core.task_of(frame).need("labels", "verdicts")
    calls = calls_of(frame)
    if calls["absent"].any():
        calls = core.weighed(frame, calls[~calls["absent"]])
    answer, gold, _ = core.coded(frame, calls)
    return calls.assign(answer=answer, reference=gold)


def _share_right(
    frame: pd.DataFrame, calls: pd.DataFrame, label: str, count: str, name: str
) -> pd.DataFrame:
    """Indexed by axis, judge and the label in this column: the items, and the share right."""
    calls = calls.assign(label=calls[label].astype(int))
    table, group = core.grouped(calls, "axis", "judge", "label")
    calls = calls.assign(group=group)
    right = core.share_of(calls["right"], calls["weight"], core.sample_of(frame, calls, table))
    # Where the raters are level, an item counts in part under each of their answers.
    items = core.sum_by(group, calls["share"]).round()
    columns = {count: items if label == "reference" else core.count_items(calls, table)}
    columns |= right.columns(name)
    return pd.DataFrame(columns, pd.MultiIndex.from_frame(table))


def _named(frame: pd.DataFrame, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    labels = core.coded_labels(frame)
    return core.as_text(table).assign(**{x: labels[table[x].to_numpy(int)] for x in columns})
