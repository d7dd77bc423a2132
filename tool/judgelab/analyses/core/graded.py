"""The judges' calls beside the gold: what every table on accuracy starts from."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.absent import with_absent_calls
from judgelab.analyses.core.calls import calls_of, units_of
from judgelab.analyses.core.cuts import with_scores_cut
from judgelab.analyses.core.gold import gold_answers, gold_of, two_valued
from judgelab.analyses.core.gold_sample import need_gold, weights_of
from judgelab.analyses.core.groups import (
    as_text,
    codes,
    mean_by,
    numbered,
    sum_by,
    with_columns,
)
from judgelab.analyses.core.ratings import units_by_axis
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import SECOND, TIE, swap, task_of
from judgelab.errors import NotApplicable
from judgestats import FEWEST_CLUSTERS, Array, Sample, holm
from judgestats.arrays import first_rows

LENGTH_COLUMNS = ("length", "meta.length", "meta.len", "meta.output_length")


def graded(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """One row per model judge's call, in every run and order, on a unit with gold.

    `answer` is empty where the judge gave none, or is `absent`. `reference` is the gold; where the
    raters are level, each of their answers has a row. A unit's rows share its `weight` for each
    judge. `longer`, where there are lengths, is what `length_bias` splits the rows by.
    """
    frame = with_settings(frame, **settings)
    task, rows = task_of(frame), graded_of(frame)
    about = ["axis", "item", "system", "first", "second", "category", "unit", "cluster", "judge"]
    named = {column: task.names(rows, column) for column in ("answer", "reference")}
    table = rows.filter(about).assign(**named).join(rows[["right", "absent", "weight"]])
    with suppress(NotApplicable):
        table["longer"] = is_longer(frame, rows)
    return table


@shared
def graded_of(frame: pd.DataFrame) -> pd.DataFrame:
    """As `graded`, in codes and with the columns of `calls_of`; see also `weighed`.

    `call` numbers the calls, and `group` is the row's place in `graded_judges`.
    """
    return against(frame, asked_of(frame), lambda one_draw: gold_answers(frame, one_draw))


@shared
def asked_of(frame: pd.DataFrame) -> pd.DataFrame:
    """The calls on units with gold, made or absent, with scores cut where the gold calls for it."""
    need_gold(frame)
    calls = calls_of(frame)
    calls = calls[gold_of(frame)["has_gold"].to_numpy()[calls["unit"]]].reset_index(drop=True)
    calls = with_scores_cut(frame, with_absent_calls(frame, calls))
    group = numbered(calls["axis"], calls["judge"])
    return with_columns(calls, call=np.arange(len(calls)), group=group)


@shared
def rated(frame: pd.DataFrame) -> pd.DataFrame:
    """A row per judge and unit that it was asked: the share of its calls that are `right`."""
    rows = graded_of(frame)
    rows = rows[~rows["absent"]] if rows["absent"].any() else rows
    rating = numbered(rows["rating"])
    ratings = rows[["group", "unit", "cluster"]].take(first_rows(rating)).reset_index(drop=True)
    right = mean_by(rating, rows["right"], rows["part"].to_numpy()).round(12)
    return ratings.assign(right=right, weight=weights_of(frame)[0, ratings["unit"]])


def graded_judges(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each `judge` and `axis` that is graded."""
    calls = asked_of(frame)
    return as_text(calls[["judge", "axis"]].take(first_rows(calls["group"].to_numpy())))


def against(
    frame: pd.DataFrame, calls: pd.DataFrame, gold: Callable[[bool], pd.DataFrame]
) -> pd.DataFrame:
    """The calls, each beside every row that `gold` has for its unit; and whether they are `right`.

    `gold(True)` has all draws as one. It is for the judges whose only draw is a tie.
    """
    if task_of(frame).shape == "verdicts":
        as_one = ~tells_draws_apart(frame)[codes(calls["axis"]), codes(calls["judge"])]
        parts = [calls[as_one == one_draw].merge(gold(one_draw)) for one_draw in (False, True)]
        rows = pd.concat(parts, ignore_index=True)
    else:
        rows = calls.merge(gold(False))
    return weighed(frame, with_columns(rows, right=is_right(frame, rows)))


def weighed(frame: pd.DataFrame, rows: pd.DataFrame, mix: int = 0) -> pd.DataFrame:
    """The rows, with the `share` of an item that each is, and that times the item's `weight`."""
    share = rows["count"] * rows["part"] / sum_by(rows["rating"], rows["part"])[rows["rating"]]
    return rows.assign(share=share, weight=share * weights_of(frame)[mix, rows["unit"]])


@shared
def answered_of(frame: pd.DataFrame) -> pd.DataFrame:
    """The graded calls with an answer, which then share the whole of their item's weight."""
    rows = graded_of(frame)
    return weighed(frame, rows.dropna(subset="answer")) if rows["answer"].hasnans else rows


def is_right(frame: pd.DataFrame, rows: pd.DataFrame) -> "pd.Series[bool]":
    return (rows["answer"] - rows["reference"]).abs() <= tolerance_of(frame)[codes(rows["axis"])]


def tolerance_of(frame: pd.DataFrame) -> Array:
    """Per axis, how far a right answer may be from the gold."""
    return np.where(is_cut(frame), 1e-9, task_of(frame).tolerance)


@shared
def is_cut(frame: pd.DataFrame) -> Array:
    """Per axis, whether scores are cut in two to meet gold that is pass or fail."""
    axes = np.arange(len(task_of(frame).axes))
    return np.isin(axes, two_valued(frame).query("is_pass_fail").index)


@shared
def tells_draws_apart(frame: pd.DataFrame) -> Array:
    """Axes × judges: whether the judge ever says `both` or `neither` of a pair."""
    calls = calls_of(frame)
    tells = np.zeros((len(task_of(frame).axes), len(calls["judge"].cat.categories)), bool)
    telling = calls[calls["answer"] > TIE]
    tells[codes(telling["axis"]), codes(telling["judge"])] = True
    return tells


def draws_are_one(frame: pd.DataFrame) -> bool:
    """Whether the people's draws count as one among themselves: no judge tells them apart."""
    return task_of(frame).shape == "verdicts" and not tells_draws_apart(frame).any()


def sample_of(frame: pd.DataFrame, rows: pd.DataFrame, table: pd.DataFrame) -> Sample:
    """The rows in their clusters, grouped by the row of the table that their `group` names."""
    # Repeats of a few independent items still give an interval; a few shared clusters do not.
    fewest = FEWEST_CLUSTERS if units_by_axis(frame).is_clustered else 0
    return Sample(rows["cluster"], rows["group"], len(table), fewest)


def count_items(rows: pd.DataFrame, table: pd.DataFrame) -> Array:
    """Per row of the table, the number of items that its `group` has any row for."""
    one = first_rows(numbered(rows["rating"], rows["group"]))
    counts = sum_by(rows["group"].to_numpy()[one], rows["count"].to_numpy()[one], len(table))
    return counts.round().astype(int)


def adjusted(frame: pd.DataFrame, table: pd.DataFrame, p_values: "pd.Series[float]") -> Array:
    """Holm's adjustment over the table, or over each question's rows of it."""
    if not task_of(frame).has_questions:
        return holm(p_values)
    return p_values.groupby(table["axis"]).transform(holm).to_numpy()


def category_of(rows: pd.DataFrame) -> Array:
    """Each row's category as a number; 0 if there are none."""
    return numbered(rows["category"]) if "category" in rows else np.zeros(len(rows), int)


def is_longer(frame: pd.DataFrame, graded: pd.DataFrame) -> Array:
    """Per graded call, 1 if the output is longer than its category's median, else 0; or NaN.

    For pairs, 1 if the gold's winner is the longer of the two, and 0 if it is the shorter.
    """
    if "swapped" in graded:
        a, b = (_lengths(frame, slot)[graded["row"]] for slot in ("_a", "_b"))
        winner = swap(graded["reference"].to_numpy(), graded["swapped"].to_numpy())
        differ = (winner <= SECOND) & (np.abs(a - b) > 0) & ~graded["absent"]
        return np.where(differ, winner == (b > a), np.nan)
    units = units_of(frame)
    length = pd.Series(_lengths(frame)[units["row"]])
    alike = numbered(*(column for _, column in units.filter(["axis", "category"]).items()))
    longer = length > length.groupby(alike).transform("median")
    return np.where(length.isna(), np.nan, longer)[graded["unit"]]


def _lengths(frame: pd.DataFrame, slot: str = "") -> Array:
    for name in (name + slot for name in LENGTH_COLUMNS):
        if name in frame and frame[name].dtype.kind in "fi":
            return frame[name].to_numpy(float)
    raise NotApplicable("needs the outputs, or their lengths")
