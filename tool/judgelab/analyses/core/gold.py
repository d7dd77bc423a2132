"""The trusted answer for each unit: the stated gold where there is one, else the raters'."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from judgelab.analyses.core.calls import calls_of, units_of
from judgelab.analyses.core.groups import codes, mean_by
from judgelab.analyses.core.people import as_one_draw, careful_ratings, consensus
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import FIRST, SECOND, task_of
from judgelab.frame import DRAWS, VERDICTS
from judgelab.study import fold
from judgestats import Array

PRAISE = {"pass", "passed", "correct", "good", "right", "success"}


@shared
def gold_of(frame: pd.DataFrame) -> pd.DataFrame:
    """Row i is about unit i: its `reference`, coded as an answer is, and its `weight`.

    A unit that `has_gold` and no reference is one on which the raters are level. `is_stated` is
    false where the gold is the raters', and `round` is that of the queue that drew it.
    """
    gold, row = gold_answers(frame), units_of(frame)["row"]
    reference, has_gold = _blank(frame), np.zeros(len(row), bool)
    if len(gold):
        reference = reference.copy()
        reference[gold["unit"]] = gold["reference"].where(gold["part"] == 1)
    has_gold[gold["unit"]] = True
    rounds = frame["gold_round"].to_numpy(float)[row] if "gold_round" in frame else _blank(frame)
    columns = {
        "reference": reference,
        "weight": unit_weights(frame),
        "has_gold": has_gold,
        "is_stated": has_gold & ~np.isnan(_stated(frame)),
        "round": rounds,
    }
    return pd.DataFrame(columns, copy=False)


@shared
def gold_answers(frame: pd.DataFrame, one_draw: bool = False) -> pd.DataFrame:
    """A row per `unit` and `reference`. Where the raters are level, each answer has its `part`.

    Those are the hard items, so leaving them out would flatter every judge. With `one_draw`,
    `both` and `neither` are a `tie`.
    """
    stated = pd.Series(_stated(frame)).dropna()
    stated = as_one_draw(stated) if one_draw else stated
    gold = pd.DataFrame({"unit": stated.index, "reference": stated.to_numpy(), "part": 1.0})
    if "human" in frame:
        rated = consensus(task_of(frame), careful_ratings(frame, one_draw))
        rated = _by_majority(frame, rated[np.isnan(_stated(frame))[rated["unit"]]])
        gold = pd.concat([gold, rated]).sort_values("unit", kind="stable")
    return gold[~np.isnan(unit_weights(frame))[gold["unit"]]].reset_index(drop=True)


def gold_values(frame: pd.DataFrame, value_of: Callable[[pd.DataFrame], Array]) -> Array:
    """Per unit, a number made from its gold; where the raters are level, the mean over them.

    `value_of` gets rows with the columns of `units_of` and `reference`.
    """
    gold, units = gold_answers(frame), units_of(frame)
    rows = units.take(gold["unit"].to_numpy()).assign(reference=gold["reference"].to_numpy())
    return mean_by(gold["unit"], value_of(rows), gold["part"].to_numpy(), len(units))


@shared
def unit_weights(frame: pd.DataFrame) -> Array:
    """Per unit, 1 / the chance that a queue had of drawing it; NaN if it was not drawn.

    Without a queue it is 1. So it is on an axis where people rated all that a queue left.
    """
    units = units_of(frame)
    if "gold_chance" not in frame:
        return _blank(frame, 1.0)
    weight, axis = 1 / frame["gold_chance"].to_numpy(float)[units["row"]], codes(units["axis"])
    is_stated = ~np.isnan(_stated(frame))
    is_rated = np.isin(np.arange(len(units)), careful_ratings(frame)["unit"])
    fills_in = (mean_by(axis, is_stated) % 1 > 0) & (mean_by(axis, is_stated | is_rated) == 1)
    return np.where(fills_in[axis], 1.0, weight)


@shared
def two_valued(frame: pd.DataFrame) -> pd.DataFrame:
    """By axis number, where scores meet gold of two values: `low`, `high`, and their names.

    The gold `is_pass_fail` if it is words; or if it is 0 and 1, or the ends of the scale, while
    the judges use more values. Two values from within a scale are just a narrow sample.
    """
    task, units = task_of(frame), units_of(frame)
    stated = pd.DataFrame({"axis": units["axis"], "answer": _stated(frame)}).dropna()
    given = pd.concat([stated, careful_ratings(frame)[["axis", "answer"]]])
    values = given["answer"].groupby(codes(given["axis"])).agg(["min", "max", "nunique"])
    values = values[(values["nunique"] == 2) & (task.shape == "scores")]
    ends = values.set_axis(["low", "high", "n"], axis=1).drop(columns="n")
    if ends.empty:
        return ends.assign(low_name="", high_name="", is_pass_fail=False, in_words=False)
    low, high, axis, calls = ends["low"], ends["high"], ends.index, calls_of(frame)
    at_ends = ((low == 0) & (high == 1)) | ((low == task.low[axis]) & (high == task.high[axis]))
    is_finer = calls["answer"].groupby(codes(calls["axis"])).nunique().reindex(axis) > 2
    words = _words(frame)
    names = [words.get(n, [f"{low[n]:g}", f"{high[n]:g}"]) for n in axis]
    ends[["low_name", "high_name"]] = names
    in_words = axis.isin(words)
    return ends.assign(is_pass_fail=in_words | (at_ends & is_finer), in_words=in_words)


def _blank(frame: pd.DataFrame, value: float = np.nan) -> Array:
    """One value for every unit, which takes no memory."""
    return np.broadcast_to(value, len(units_of(frame)))


def _by_majority(frame: pd.DataFrame, rated: pd.DataFrame) -> pd.DataFrame:
    """The raters' mean of pass and fail is neither: it goes to the nearer, or half to each."""
    if task_of(frame).shape != "scores" or rated.empty:
        return rated
    axis = codes(units_of(frame)["axis"])[rated["unit"]]
    ends = two_valued(frame).query("is_pass_fail").reindex(axis).set_axis(rated.index)
    high = (np.sign(2 * rated["reference"] - ends["low"] - ends["high"]) + 1) / 2
    sides = pd.concat(
        [
            rated.assign(reference=ends["low"], part=1 - high),
            rated.assign(reference=ends["high"], part=high),
        ]
    )
    return pd.concat([rated[ends["low"].isna()], sides[sides["part"] > 0]])


@shared
def _stated(frame: pd.DataFrame) -> Array:
    task, units = task_of(frame), units_of(frame)
    row = units["row"].to_numpy()
    if frame.filter(regex=r"^gold($|\.)").empty:
        return _blank(frame)
    if task.shape == "scores":
        gold = frame.reindex(columns=[f"gold.{axis}" for axis in task.axes])
        for n, words in _words(frame).items():
            ends = dict(zip(words, (task.low[n], task.high[n]), strict=True))
            gold[gold.columns[n]] = gold.iloc[:, n].astype(object).map(ends)
        return gold.to_numpy(float)[row, codes(units["axis"])]
    if task.shape == "labels":
        return task.label_numbers(frame["gold"])[row]
    names, given = frame["gold"].cat.categories, codes(frame["gold"])[row]
    winner = np.append(task.systems.get_indexer(names), -1)[given]
    draw = np.append([VERDICTS.index(x) if x in DRAWS else np.nan for x in names], np.nan)[given]
    sides = [codes(units[side]) == winner for side in ("first", "second")]
    return np.select(sides, [FIRST, SECOND], draw)


@shared
def _words(frame: pd.DataFrame) -> dict[int, list[str]]:
    """By axis number, gold that is two words beside scores: the one for low scores first.

    Praise stands at the good end of the scale. Of other words, such as `yes`, only the scores
    can tell.
    """
    task, orders = task_of(frame), {}
    for n, axis in enumerate(task.axes):
        gold = frame.get(f"gold.{axis}")
        if gold is None or gold.dtype.kind in "fiub":
            continue
        scores = frame[f"score.{axis}"].groupby(gold.astype("category"), observed=False).mean()
        good = -1 if task.study.lower_is_better_on(axis) else 1
        rank = {word: good * (fold(word) in PRAISE) + (word == "1") for word in scores.index}
        orders[n] = sorted(scores.sort_values().index, key=rank.__getitem__)
    return {n: (words * 2)[:2] for n, words in orders.items()}
