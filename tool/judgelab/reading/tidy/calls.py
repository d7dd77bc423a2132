"""One row per call: merge the lines that answer it, and count what intake reports."""

import json
from typing import Any

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import CALL
from judgelab.reading.tidy.lines import Lines
from judgelab.reading.tidy.scores import NULL, Axis
from judgelab.reading.values import categorical, grouped, in_order, looked_up, one_per_group, shown
from judgelab.study import Study

_ORDER = (
    *("item", "system", "axis", "cluster", "judge", "category"),
    *("label", "score", "verdict", "slot_a", "slot_b", "p_a", "gold", "human", "arm", "run"),
    *("axis_order", "reason", "length", "length_a", "length_b", "logprob", "meta"),
)


def one_row_per_call(lines: Lines, scores: dict[str, Axis], study: Study) -> pd.DataFrame:
    columns = lines.columns
    call, first = grouped(_codes(columns[name]) for name in CALL if name in columns)
    answer = "label" if "label" in columns else "verdict"
    counts = {"n_judgments": np.ones(len(first), np.int32)}
    counts["n_duplicates"] = np.zeros(len(first), np.int32)
    if len(first) < len(call):
        if scores:
            counts["n_judgments"] = _distinct_questions(scores, call)
        counts["n_duplicates"] = (np.bincount(call) - counts["n_judgments"]).astype(np.int32)
        columns = _merged(lines, "" if scores else answer, call, first)
    if scores:
        for axis, own in scores.items():
            columns[f"score.{axis}"] = _by_call(lines, axis, own, call, len(first))
        missing, outside = _settle_scores(columns, [f"score.{x}" for x in scores], study)
    else:
        given = columns[answer]
        if study.labels and "label" in columns:
            columns["label"] = given.set_categories(study.labels)
        missing, outside = given.isna(), columns[answer].isna() & ~given.isna()
    counts |= {"n_missing": missing.astype(np.int32), "n_out_of_scale": outside.astype(np.int32)}
    if "reason" in columns:
        reasons = columns.pop("reason")
        reasons = in_order(
            categorical(np.where(missing > 0, reasons.codes, -1), reasons.categories)
        )
        columns |= {"reason": reasons} if len(reasons.categories) else {}
    names = sorted(columns, key=lambda name: _ORDER.index(name.partition(".")[0]))
    # A copy joins the columns into one block, without which pandas warns about very many.
    return pd.DataFrame({name: columns[name] for name in names} | counts, copy=len(names) > 50)


def _codes(values: Any) -> np.ndarray:
    return values.codes if isinstance(values, pd.Categorical) else pd.factorize(values)[0]


def _distinct_questions(scores: dict[str, Axis], call: np.ndarray) -> np.ndarray:
    """How many different sets of axes each call's lines answer. `scores: null` adds none."""
    sets = np.zeros(len(call), np.int64)  # each is the sum of a random number for each of its axes
    numbers = np.random.default_rng(0).integers(1, 2**54, len(scores))
    for number, own in zip(numbers, scores.values(), strict=True):
        sets[own.lines] += number * ~np.isnan(own.scores)
    first = grouped([call, pd.factorize(sets)[0]])[1]
    return np.bincount(call[first], sets[first] > 0).clip(min=1).astype(np.int32)


def _by_call(lines: Lines, axis: str, own: Axis, call: np.ndarray, n_calls: int) -> np.ndarray:
    if n_calls == len(call):
        return own.on_all(n_calls)
    calls, given, scores = call[own.lines], np.isfinite(own.scores), np.full(n_calls, np.nan)
    scores[calls[own.scores == NULL]] = NULL
    scores[calls[given]] = own.scores[given]
    if (scores[calls[given]] != own.scores[given]).any():
        values = own.on_all(len(call))
        _refuse_conflict(lines, f"score.{axis}", values, np.isfinite(values), call)
    return scores


def _merged(lines: Lines, answer: str, call: np.ndarray, first: np.ndarray) -> dict[str, Any]:
    replaced = np.zeros(len(call), bool)
    if answer:
        answered = ~lines.columns[answer].isna()
        _refuse_conflict(lines, answer, lines.columns[answer], answered, call)
        replaced = ~answered & (np.bincount(call, answered) > 0)[call]

    calls = pd.Series(pd.Categorical.from_codes(call, pd.RangeIndex(len(first))))
    merged = {}
    for name, values in lines.columns.items():
        if name == "reason":  # the last attempt's
            merged[name] = values[_greatest(np.arange(len(call)), calls)]
        elif name.startswith(("logprob.", "p_a")):
            merged[name] = _greatest(np.where(replaced, np.nan, values), calls)
        elif name == answer or name.startswith("meta."):
            merged[name] = _greatest(values, calls)
        else:
            merged[name] = values[first]
    return merged


def _greatest(values: Any, calls: pd.Series) -> Any:
    """A value for each call that is there if any line has one, whatever the lines' order."""
    if isinstance(values, pd.Categorical):
        return categorical(_greatest(values.codes, calls), values.categories)
    return pd.Series(values).groupby(calls, observed=False).max().values


def _refuse_conflict(
    lines: Lines, name: str, values: Any, given: np.ndarray, call: np.ndarray
) -> None:
    if not (clash := one_per_group(values, given, call)[1]):
        return
    (here, there), item, judge = clash, lines.columns["item"], lines.columns["judge"]
    hint = (
        "If the systems swapped places, say so in slot_a and slot_b. " if name == "verdict" else ""
    )
    raise InputError(
        f"{lines.place(there)}: judge {judge[there]!r} gives item {item[there]!r} the {name} "
        f"{shown(values[there])}, but {shown(values[here])} at {lines.place(here)}. {hint}"
        "If they are about different outputs or questions, say which column tells: "
        "--column system=NAME, --column axis=NAME or --column item=NAME+NAME. "
        "If they are repeats, number them in a `run` field. If neither, remove one.",
        *lines.telling_apart(here, there),
    )


def _as_asked(scores: np.ndarray, axis: str, orders: pd.Categorical) -> np.ndarray:
    """Where a call lists its axes, the list says which were asked, whatever the reply held."""
    listed = [NULL if axis in json.loads(order) else np.nan for order in orders.categories]
    return np.where(np.isfinite(scores) | orders.isna(), scores, looked_up(orders, listed, np.nan))


def _settle_scores(
    columns: dict[str, Any], names: list[str], study: Study
) -> tuple[np.ndarray, np.ndarray]:
    """Make every unusable score NaN, and count the missing and those out of scale."""
    missing, outside = np.zeros((2, len(columns["item"])), np.int16)
    none_asked = np.ones(len(missing), bool)
    for name in names:
        scores, (low, high) = columns[name], study.scale_of(name.removeprefix("score."))
        if "axis_order" in columns:
            scores = _as_asked(scores, name.removeprefix("score."), columns["axis_order"])
        null, unusable = scores == NULL, (scores < low) | (scores > high)
        missing += null
        outside += unusable & ~null
        none_asked &= np.isnan(scores)
        columns[name] = np.where(unusable, np.nan, scores) if unusable.any() else scores
    missing[none_asked] = len(names)  # `scores: null`
    return missing, outside
