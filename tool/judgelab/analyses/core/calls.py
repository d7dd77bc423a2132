"""The frame in long form: a row for each call and each axis that it was asked.

A *thing* is what was judged: an item, or one system's output for it. A *unit* is a thing on one
axis or question. A *rating* is all that one judge said about one unit, in any run and order.
"""

import json
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.groups import codes, mean_by, numbered, sum_by, with_columns
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import INCONSISTENT, find, questions_of, swap, task_of
from judgelab.errors import InputError
from judgelab.frame import VERDICTS, study_of
from judgestats import Array
from judgestats.arrays import first_rows


def units_of(frame: pd.DataFrame) -> pd.DataFrame:
    """Row i is unit i: its `axis`, `item`, `cluster`, and its `system` and `category` if any.

    `thing` is the same number on every axis, and `row` the position of one of its rows in the
    frame. A pair has its `first` and `second` system by name.
    """
    return _units_and_calls(frame)[0]


def calls_of(frame: pd.DataFrame) -> pd.DataFrame:
    """The model judges' calls in one arm, by axis, unit, judge, run and order.

    Beside the unit's columns: `unit`, `judge`, `rating` (numbered from 0), `answer` (NaN for a
    null), `run`, `variant` (a number for the order of the slots or axes), `first_run`, and the
    call's `row` in the frame. Pairs add `swapped`, if the first system sat in slot B, and the
    `verdict` as a place in VERDICTS.
    """
    return _units_and_calls(frame)[1]


@shared
def human_calls(frame: pd.DataFrame) -> pd.DataFrame:
    """As `calls_of`, for the human raters on the models' units. It may be empty.

    A rater's answers to a thing come from one arm: the models', or else the first by name.
    """
    rows, units = np.flatnonzero(is_reference(frame)), units_of(frame)
    if "arm" in frame:
        arms = frame["arm"].iloc[rows].astype("str")
        rank = arms.rank(method="dense").where(arms != arm_of(frame), 0)
        rating = numbered(questions_of(frame)[1], _things(frame), frame["judge"])[rows]
        rows = rows[rank == rank.groupby(rating).transform("min")]
    calls = _on_each_axis(frame, _in_order(frame, rows))
    if calls.empty:
        return _beside(units, calls.assign(unit=np.empty(0, int)))
    known = pd.MultiIndex.from_frame(units[["axis", "thing"]])
    unit = known.get_indexer(pd.MultiIndex.from_frame(calls[["axis", "thing"]]))
    return _beside(units, calls.assign(unit=unit)[unit >= 0])


def settled(calls: pd.DataFrame) -> pd.DataFrame:
    """One row per rating, with one `answer`: the first readable one of its first run.

    Pairs keep each order's first answer, `in_order` and `in_reverse`, and whether they were
    `asked_twice`. A judge who saw most pairs in `both_orders` needs both to be readable, and is
    INCONSISTENT where they differ. For any other judge, `swapped` is the order that counts.
    """
    rating, answer = calls["rating"].to_numpy(), calls["answer"].to_numpy()
    rows = calls.drop(columns=["rating", "run", "variant", "first_run", "verdict"], errors="ignore")
    if "swapped" not in calls and (calls.empty or rating[-1] + 1 == len(calls)):
        return rows
    rows = rows[_changes(rating)].reset_index(drop=True)
    first = np.flatnonzero(calls["first_run"])
    if "swapped" not in calls:
        answers, first = np.full(len(rows), np.nan), first[~np.isnan(answer[first])][::-1]
        answers[rating[first]] = answer[first]
        return rows.assign(answer=answers)

    by_order, asked = np.full((2, len(rows)), np.nan), np.zeros((2, len(rows)), bool)
    place = calls["variant"].to_numpy()[first], rating[first]
    by_order[place], asked[place] = answer[first], True
    in_order, in_reverse = by_order
    twice, judge = asked[0] & asked[1], numbered(rows["axis"], rows["judge"])
    both_orders = (mean_by(judge, twice) > 0.5)[judge]
    of_both = np.where(in_order == in_reverse, in_order, INCONSISTENT)
    of_both[np.isnan(in_order + in_reverse)] = np.nan
    return rows.assign(
        answer=np.select([both_orders, asked[0]], [of_both, in_order], in_reverse),
        swapped=~asked[0],
        in_order=in_order,
        in_reverse=in_reverse,
        asked_twice=twice,
        both_orders=both_orders,
    )


def is_reference(frame: pd.DataFrame) -> Array:
    """Rows by human raters, unless all that answer a question are human: they are its panel."""
    if "human" not in frame:
        return np.zeros(len(frame), bool)
    human = frame["human"].to_numpy(bool, na_value=False)
    if "axis" not in frame:
        return human & ~human.all()
    question = codes(frame["axis"].astype("category")).astype(int) + 1
    return human & (np.bincount(question, ~human) > 0)[question]


def arms_of(frame: pd.DataFrame) -> list[str]:
    """The panel's arms: `combined` first, then by how many items they cover."""
    if "arm" not in frame:
        return []
    sizes = frame[~is_reference(frame)].groupby("arm", observed=True)["item"].nunique()
    return sorted(sizes.index, key=lambda arm: (arm.casefold() != "combined", -sizes[arm], arm))


@shared
def arm_of(frame: pd.DataFrame) -> str | None:
    """The arm that is analysed. Arms are never pooled."""
    wanted, arms = study_of(frame).arm, arms_of(frame)
    if wanted is not None and not arms:
        raise InputError(f"--arm {wanted!r} was given, but the data has no arms.")
    return find(wanted or arms[0], arms, "--arm") if arms else None


def axis_places(frame: pd.DataFrame, axes: pd.Index) -> Array:
    """Axes × rows: the axis's place in the row's `axis_order`, from 1; 0 if the order lacks it."""
    orders = [json.loads(text) for text in frame["axis_order"].cat.categories]
    places = np.zeros((len(axes) + 1, len(orders) + 1), np.int16)
    for number, order in enumerate(orders):
        places[axes.get_indexer(order), number] = np.arange(len(order)) + 1
    return places[:-1, codes(frame["axis_order"])]


def clusters_of(rows: pd.DataFrame) -> Array:
    """Each row's cluster as a number: by the `cluster` column, or else by its item."""
    item = codes(rows["item"].astype("category"))
    if "cluster" not in rows:
        return numbered(item)
    named = codes(rows["cluster"].astype("category")).astype(int)
    return numbered(np.where(named < 0, named.max() + 1 + item, named))


@shared
def _units_and_calls(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = _in_order(frame, np.flatnonzero(_is_analysed(frame)))
    calls = _on_each_axis(frame, rows)
    starts = np.flatnonzero(_changes(codes(calls["axis"])) | _changes(calls["thing"].to_numpy()))
    first_calls = calls[["axis", "thing", "row"]].take(starts).reset_index(drop=True)
    row = first_calls["row"].to_numpy(int)
    about = frame.filter(["item", "system", "category"]).take(row).reset_index(drop=True)
    units = with_columns(first_calls.join(about), cluster=clusters_of(frame).astype(np.int32)[row])
    if "verdict" in frame:
        first, second = np.sort(_slots(frame)[:, row], axis=0)
        named, systems = pd.Categorical.from_codes, task_of(frame).systems
        units = units.assign(first=named(first, systems), second=named(second, systems))
    unit = np.arange(len(starts)).repeat(np.diff(starts, append=len(calls)))
    return units, _beside(units, with_columns(calls, unit=unit))


def _is_analysed(frame: pd.DataFrame) -> Array:
    """The model judges' rows in the arm. A question without that arm falls back on its first."""
    keep, arm = ~is_reference(frame), arm_of(frame)
    if arm is None:
        return keep
    preferred = pd.Index(dict.fromkeys([arm, *arms_of(frame)]))
    rank = preferred.get_indexer(frame["arm"].cat.categories)[codes(frame["arm"])]
    best = pd.Series(rank).where(keep).groupby(questions_of(frame)[1]).transform("min")
    return keep & (rank == (0 if study_of(frame).arm else best.to_numpy()))


@shared
def _things(frame: pd.DataFrame) -> Array:
    return numbered(*(frame[name] for name in ("item", "system") if name in frame))


@shared
def _slots(frame: pd.DataFrame) -> Array:
    """The systems in slots A and B: two rows."""
    systems, slots = task_of(frame).systems, (frame["slot_a"], frame["slot_b"])
    return np.array([systems.get_indexer(slot.cat.categories)[codes(slot)] for slot in slots])


def _in_order(frame: pd.DataFrame, rows: Array) -> pd.DataFrame:
    """These rows' `judge`, `run` and `variant`, in an order that the file's does not affect."""
    keys: dict[str, Any] = {
        "question": questions_of(frame)[1],
        "thing": _things(frame),
        "judge": codes(frame["judge"]),
    }
    if "run" in frame:
        keys["run"] = pd.factorize(frame["run"].fillna(-1).to_numpy(int), sort=True)[0]
    if "verdict" in frame:
        keys["variant"] = np.greater(*_slots(frame)).astype(np.int8)
    elif "axis_order" in frame:
        ranks = frame["axis_order"].cat.categories.argsort().argsort()
        keys["variant"] = np.append(ranks + 1, 0)[codes(frame["axis_order"])]
    row = rows[first_rows(numbered(*(np.take(key, rows) for key in keys.values())))]
    if len(row) < len(rows):
        raise InputError(
            "Some calls have several rows, as after a merge that matched an item twice, or "
            "after a column such as `system` or `run` was dropped. Keep one row per call."
        )
    judge = frame["judge"].array.take(row)
    calls = {
        "judge": judge.set_categories(judge.categories[np.flatnonzero(np.bincount(judge.codes))]),
        "thing": _things(frame)[row].astype(np.int32),
        "row": row.astype(np.int32),
        "run": frame["run"].fillna(-1).to_numpy(int)[row] if "run" in frame else np.int8(0),
        "variant": keys["variant"][row] if "variant" in keys else np.int8(0),
    }
    return pd.DataFrame(calls, copy=False)


def _on_each_axis(frame: pd.DataFrame, calls: pd.DataFrame) -> pd.DataFrame:
    """The calls with their `axis` and `answer`. One that scores several axes has a row for each."""
    task, row, named = task_of(frame), calls["row"].to_numpy(int), pd.Categorical.from_codes
    if task.shape == "scores":
        scores = np.empty((len(task.axes), len(row)))
        for axis, on_axis in zip(task.axes, scores, strict=True):
            frame[f"score.{axis}"].to_numpy(float).take(row, out=on_axis, mode="clip")
        lowest, highest = (x.reduce(scores, axis=1, initial=np.nan) for x in (np.fmin, np.fmax))
        for axis in task.axes[(lowest < task.low) | (highest > task.high)]:
            raise InputError(f"{axis} has scores off the scale. Give `read` the right scale.")
        asked = _was_asked(frame, calls, ~np.isnan(scores)).ravel()
        axes = named(np.arange(len(task.axes)), task.axes).repeat(len(calls))
        calls = pd.concat([calls] * len(task.axes), ignore_index=True)
        calls = with_columns(calls, axis=axes, answer=scores.ravel())
        return calls if asked.all() else calls[asked].reset_index(drop=True)
    calls = calls.assign(axis=named(questions_of(frame)[1][row], task.axes))
    if task.shape == "labels":
        return calls.assign(answer=task.label_numbers(frame["label"])[row])
    places = np.array([*map(VERDICTS.index, frame["verdict"].cat.categories), np.nan])
    verdict, swapped = places[codes(frame["verdict"])[row]], calls["variant"].to_numpy() == 1
    return calls.assign(answer=swap(verdict, swapped), verdict=verdict, swapped=swapped)


def _was_asked(frame: pd.DataFrame, calls: pd.DataFrame, scored: Array) -> Array:
    """Axes × calls. A score that is NaN may have failed, or never have been asked for."""
    if scored.all():
        return scored
    row, judge = calls["row"].to_numpy(), codes(calls["judge"])
    failed = (frame["n_missing"] + frame["n_out_of_scale"]).to_numpy()[row] > 0
    if "axis_order" in frame:
        listed = axis_places(frame, task_of(frame).axes) > 0
        failed = failed & (listed | frame["axis_order"].isna().to_numpy())[:, row]
    # A judge that scores other axes and never this one was not asked it.
    ever = np.array([sum_by(judge, on_axis) > 0 for on_axis in scored])
    return scored | (failed & (ever | ~ever.any(axis=0))[:, judge])


def _beside(units: pd.DataFrame, calls: pd.DataFrame) -> pd.DataFrame:
    """The calls with their unit's columns, their `rating`, and whether they are a `first_run`."""
    calls = calls.reset_index(drop=True)
    unit, run = calls["unit"].to_numpy(), calls["run"].to_numpy()
    starts = _changes(unit) | _changes(codes(calls["judge"]))
    if starts.all():
        rating, first_run = np.arange(len(calls), dtype=np.int32), starts
    elif "swapped" in calls:  # each order has its own first run
        rating, first_run = starts.cumsum() - 1, np.zeros(len(calls), bool)
        first_run[first_rows(numbered(rating, calls["swapped"]))] = True
    else:
        rating = starts.cumsum() - 1
        first_run = run == run[starts][rating]
    of_unit = {x: units[x].array.take(unit) for x in units.columns.difference(calls.columns)}
    return with_columns(calls, **of_unit, rating=rating, first_run=first_run)


def _changes(values: Array) -> Array:
    """Where each stretch of equal values starts."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]
