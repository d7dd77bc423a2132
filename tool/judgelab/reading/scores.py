"""Scores: their axes, and their scale, which is never guessed."""

import json

import numpy as np

from judgelab.errors import InputError
from judgelab.reading import gold
from judgelab.reading.limits import check_limit
from judgelab.reading.lines import Lines
from judgelab.reading.losses import refuse_large_loss
from judgelab.reading.values import constant, under
from judgelab.study import Settings, Study, quoted, suggest

# Until calls are merged, a score is NaN if not asked, and this if asked but not answered.
NULL = -np.inf
_ROUNDING = 1e-9  # of the scale's length
_NO_ANSWER_CODES = (-1, -99, 99, 999)
_USUAL_TOPS = (1, 2, 3, 4, 5, 7, 10, 100)


def tidy_scores(lines: Lines, study: Study) -> None:
    columns = lines.columns
    orders = columns.get("axis_order", constant(None, len(lines))).categories
    names = list(lines.scores)
    asked = [] if study.axes else [axis for order in orders for axis in json.loads(order)]
    axes = list(dict.fromkeys(names + asked)) or ["score"]
    check_limit("axes", len(axes), lines.name, "Name the ones to read with --axes.")
    for axis in axes[len(names) :]:
        columns[f"score.{axis}"] = np.full(len(lines), np.nan)
    if axes != ["score"] and len(axes) == 1 and "gold.score" in columns:
        columns[f"gold.{axes[0]}"] = columns.pop("gold.score")
    for axis in axes:
        _check_scale(lines, f"score.{axis}", study)
    for axis, values in under(columns, "gold").items():
        scores = np.asarray(values)
        if axis in axes:
            gold.check_scores(scores, study.scale_of(axis), lines.refuse)
        elif study.axes:
            del columns[f"gold.{axis}"]
        else:
            cause = f"gold has an axis {axis!r} that no judge scored. {suggest(axis, axes)}"
            raise InputError(f"{lines.place(int(np.isfinite(scores).argmax()))}: {cause}")


def _check_scale(lines: Lines, name: str, study: Study) -> None:
    low, high = study.scale_of(name.removeprefix("score."))
    scores = np.asarray(lines.columns[name])
    outside = (scores > high) | ((scores < low) & (scores != NULL))
    if not outside.any():
        return
    nearest = scores.clip(low, high)
    if (is_rounding := outside & (abs(scores - nearest) < _ROUNDING * (high - low))).any():
        lines.columns[name] = np.where(is_rounding, nearest, scores)
        return _check_scale(lines, name, study)

    seen, remedy = _likely_scale(lines, study)
    if not study.scale:
        cause = (
            f"a score lies outside 0 to 1, and no scale is stated. {seen} Give the rubric's scale "
            "with --scale LOW HIGH, and any number that means no answer with --missing."
        )
        lines.refuse(outside, lambda _: cause, remedy)
    cause = f"outside the scale {low:g} to {high:g} on {name.removeprefix('score.')!r}"
    advice = f"{seen} Correct --scale, or list numbers that mean no answer after --missing."
    lost = np.where(outside, scores, np.nan)
    refuse_large_loss(lines, np.isfinite(scores), lost, cause, advice, remedy)


def _likely_scale(lines: Lines, study: Study) -> tuple[str, Settings]:
    """A sentence on the scores seen, and the settings that they suggest."""
    axes = list(map(np.asarray, lines.scores.values()))
    scores = np.concatenate([values[np.isfinite(values)] for values in axes])
    seen = f"The scores run from {scores.min():g} to {scores.max():g}."

    codes = [code for code in _NO_ANSWER_CODES if code in scores]
    rest = scores[~np.isin(scores, codes)]
    if not len(rest) or rest.min() < 0 or rest.max() > 10:
        codes = []
    if _is_zero_no_answer(lines, np.any([values == 0 for values in axes], axis=0), study):
        codes.append(0)
    rest = scores[~np.isin(scores, codes)]
    low, high = np.quantile(rest if len(rest) else scores, [0.01, 0.99], method="nearest")
    top = next((top for top in _USUAL_TOPS if high <= top), int(np.ceil(high)))
    bottom = 1 if low >= 1 and 1 < top <= 10 else min(0, int(np.floor(low)))
    remedy: Settings = {"scale": [bottom, top]}
    if codes:
        seen += f" {quoted(map(str, codes))} may mean no answer."
        remedy["missing"] = [*study.missing, *map(str, codes)]
    return seen, remedy


def _is_zero_no_answer(lines: Lines, has_zero: np.ndarray, study: Study) -> bool:
    """People's forms often have 0 for "does not apply", which the judges were not offered."""
    humans = lines.columns.get("human", np.zeros(len(lines), bool))
    is_people_only = humans[has_zero].all() and not humans.all()
    return bool(has_zero.any() and (is_people_only or (study.scale and study.scale[0] == 1)))
