"""Scores: their axes, and their scale, which is never guessed."""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import gold
from judgelab.reading.limits import check_limit
from judgelab.reading.tidy.lines import Lines
from judgelab.reading.tidy.losses import refuse_large_loss
from judgelab.reading.values import categorical, constant, under
from judgelab.study import Scale, Settings, Study, fold, quoted, suggest

# Until calls are merged, a score is NaN if not asked, and this if asked but not answered.
NULL = -np.inf
_ROUNDING = 1e-9  # of the scale's length
_NO_ANSWER_CODES = (-1, -99, 99, 999)
_USUAL_TOPS = (1, 2, 3, 4, 5, 6, 7, 10, 100)


class Axis(NamedTuple):
    """One axis's scores. In a long table it has few of the lines, and takes no room for others."""

    lines: Any  # their positions, or a slice of all
    scores: Any  # numbers, or for gold perhaps two words

    def on_all(self, size: int) -> Any:
        if isinstance(self.lines, slice):
            return self.scores
        places = np.full(size, -1)
        places[self.lines] = np.arange(len(self.lines))
        return pd.api.extensions.take(self.scores, places, allow_fill=True)


def by_axis(lines: Lines) -> tuple[dict[str, Axis], dict[str, Axis]]:
    """Take the scores and the gold out of the lines' columns."""
    columns, axes = lines.columns, lines.columns.pop("axis", constant(None, len(lines)))
    order = np.argsort(axes.codes, kind="stable") if len(axes.categories) else np.zeros(0, int)
    groups = np.split(order, np.searchsorted(axes.codes[order], range(len(axes.categories))))[1:]

    def taken(field: str) -> dict[str, Axis]:
        found = {x: Axis(slice(None), columns.pop(f"{field}.{x}")) for x in under(columns, field)}
        if (long := columns.pop(field, None)) is not None:
            for axis, own in zip(axes.categories, groups, strict=True):
                part = Axis(own, long[own])
                if axis in found:
                    part = Axis(slice(None), np.fmax(found[axis].scores, part.on_all(len(lines))))
                if not pd.isna(part.scores).all():
                    found[axis] = part
        return found

    return taken("score"), taken("gold")


def tidy_scores(
    lines: Lines, scores: dict[str, Axis], golds: dict[str, Axis], study: Study
) -> dict[str, Axis]:
    orders = lines.columns.get("axis_order", constant(None, len(lines))).categories
    asked = [] if study.axes else [axis for order in orders for axis in json.loads(order)]
    axes = list(dict.fromkeys([*scores, *asked])) or ["score"]
    check_limit("axes", len(axes), lines.name, "Name the ones to read with --axes.")
    for name in study.scale if isinstance(study.scale, dict) and not study.axes else ():
        if name != "*" and fold(name) not in map(fold, axes):
            raise InputError(
                f"{lines.name}: there is no axis {name!r} for --scale. {suggest(name, axes)}"
            )
    scores = {axis: scores.get(axis, Axis(np.zeros(0, int), np.zeros(0))) for axis in axes}
    if len(axes) == 1 and "score" in golds:
        golds[axes[0]] = golds.pop("score")
    scores = {axis: _within_scale(lines, scores, axis, study) for axis in axes}
    for axis, own in golds.items():
        values = own.on_all(len(lines))
        if axis in axes:
            lines.columns[f"gold.{axis}"] = _as_gold(lines, values, study.scale_of(axis))
        elif not study.axes:
            cause = f"gold has an axis {axis!r} that no judge scored. {suggest(axis, axes)}"
            raise InputError(f"{lines.place(int(np.argmin(pd.isna(values))))}: {cause}")
    return scores


def _as_gold(lines: Lines, values: Any, scale: Scale) -> Any:
    """Words stay words, and so do 0 and 1 beside a scale that lacks 0."""
    if isinstance(values, pd.Categorical):
        return values
    if scale[0] > 0 and {*pd.unique(values[~np.isnan(values)])} == {0, 1}:
        return categorical(np.nan_to_num(values, nan=-1).astype(np.int8), ["0", "1"])
    gold.check_scores(values, scale, lines.refuse)
    return values


def _within_scale(lines: Lines, axes: dict[str, Axis], axis: str, study: Study) -> Axis:
    """The axis without errors of rounding. A few scores may still lie outside the scale."""
    (low, high), own = study.scale_of(axis), axes[axis]
    if not ((own.scores > high) | ((own.scores < low) & (own.scores != NULL))).any():
        return own
    nearest = own.scores.clip(low, high)
    is_rounding = abs(own.scores - nearest) < _ROUNDING * (high - low)
    own = Axis(own.lines, np.where(is_rounding, nearest, own.scores))
    scores = own.on_all(len(lines))
    if not (outside := (scores > high) | ((scores < low) & (scores != NULL))).any():
        return own

    seen, remedies = _scales_that_fit(lines, axes, study)
    if not study.stated_scale(axis):
        cause = (
            f"a score lies outside 0 to 1, and no scale is stated. {seen} Give the rubric's scale "
            "with --scale LOW HIGH, and any number that means no answer with --missing."
        )
        lines.refuse(outside, lambda _: cause, *remedies)
    cause = f"outside the scale {low:g} to {high:g} on {axis!r}"
    advice = f"{seen} Correct --scale, or list numbers that mean no answer after --missing."
    lost = np.where(outside, scores, np.nan)
    refuse_large_loss(lines, np.isfinite(scores), lost, cause, advice, *remedies)
    return own


def _scales_that_fit(
    lines: Lines, axes: dict[str, Axis], study: Study
) -> tuple[str, list[Settings]]:
    """A sentence on the scores seen, and settings under which none is out of scale."""
    given = {x: np.unique(y.scores[np.isfinite(y.scores)]) for x, y in axes.items()}
    scores = np.unique(np.concatenate(list(given.values())))
    seen = f"The scores run from {scores[0]:g} to {scores[-1]:g}."
    codes = [code for code in _NO_ANSWER_CODES if code in scores]
    rest = np.setdiff1d(scores, codes)
    if not len(rest) or rest[0] < 0 or rest[-1] > 10:
        codes = []
    if 0 in scores and len(rest) > 1 and _is_zero_no_answer(lines, axes, study):
        codes.append(0)

    remedies: list[Settings] = []
    for missing in [codes, []] if codes else [[]]:
        left = {x: rest for x, each in given.items() if len(rest := np.setdiff1d(each, missing))}
        low, high = shared = _usual_scale(np.setdiff1d(scores, missing))
        each = {axis: _usual_scale(values) for axis, values in left.items()}
        is_mixed = (
            len({(ends[0], ends[1] > 1, ends[1] > 7, ends[1] > 10) for ends in each.values()}) > 1
        )
        scales: list[Any] = [each, shared] if is_mixed else [shared]
        scales += [[1, 5]] if low == 1 and high < 5 else [[0, 10]] if shared == [1, 10] else []
        words = {"missing": [*study.missing, *map(str, missing)]} if missing else {}
        remedies += [{"scale": scale} | words for scale in scales]
    if codes:
        seen += f" {quoted(map(str, codes))} may mean no answer."
    return seen, remedies


def _usual_scale(scores: np.ndarray) -> list[int]:
    low, high = scores.min(), scores.max()
    top = next((top for top in _USUAL_TOPS if high <= top + _ROUNDING), int(np.ceil(high)))
    return [1 if low >= 1 and 1 < top <= 10 else min(0, int(np.floor(low))), top]


def _is_zero_no_answer(lines: Lines, axes: dict[str, Axis], study: Study) -> bool:
    """People's forms often have 0 for "does not apply", which the judges were not offered."""
    humans = lines.columns.get("human", np.zeros(len(lines), bool))
    is_people_only = all(humans[own.lines][own.scores == 0].all() for own in axes.values())
    is_below = all(study.scale_of(axis)[0] == 1 for axis in axes)
    return (is_people_only and not humans.all()) or is_below
