"""α between the judges for every shape of data, and what missing answers could make of it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.axis_kappa import ALPHA, why_undefined, with_two_answers
from judgestats import Array, Estimate, Sample, ratio

MOST_LABELS = 12  # that a missing answer is tried as


def panel_agreement(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis: `alpha` and `raw_agreement`, as in `axis_kappa` but for verdicts too.

    Where verdicts were asked in one order, chance is taken `within_slots`. `alpha_worst` is α if
    each of the `n_missing` answers, null or absent, had disagreed with the others on its item.
    """
    frame = core.with_settings(frame, **settings)
    task, rows = core.need_panel(frame, "labels", "scores", "verdicts"), core.answers_of(frame)
    if task.shape == "verdicts":
        values, strata = core.compared_by_slot(frame)
        ratings = core.ratings_from(rows, core.units_by_axis(frame), values, apart=strata)
        label, unit, units = ratings["answer"], ratings["unit"], ratings.units
        alpha = _alpha(task, label, unit, units, strata)
        raw = judgestats.raw_agreement(label, unit, units, core.INCONSISTENT)
    else:
        values, strata, ratings = None, None, core.ratings_of(frame)
        alpha = ratings.by_axis(ALPHA[task.level], "answer", "unit")
        raw = core.labels_of(frame).by_axis(judgestats.raw_agreement, "answer", "unit")
    table = pd.DataFrame({"axis": task.axes}).assign(
        n_items=ratings.by_axis(with_two_answers, "unit")[0],
        **alpha.columns("alpha"),
        **raw.columns("raw_agreement"),
        within_slots=core.in_one_order(frame) & bool(task.target or len(task.systems) == 2),
        n_missing=0,
    )

    units = core.units_by_axis(frame)
    if rows["answer"].count() < core.n_due_from_all(frame):
        due = core.judges_due(frame)
        table["n_missing"] = units.total(due).astype(int) - core.sum_by(
            rows["axis"], rows["answer"].notna(), len(table)
        )
        answers, units = core.ratings_from(
            rows, units, values, due if strata is None else 3 * due + strata
        )
        filled = _filled_with_the_worst(task, answers, units, units.for_each_row(due))
        alpha = _alpha(task, *filled, units, strata)
        if task.shape == "scores":
            given = _variance(answers["answer"].to_numpy(), answers["unit"].to_numpy(), units)
            alpha = _with_less_chance(alpha, np.fmax(ratio(_variance(*filled, units), given), 1))
    table = table.assign(
        **alpha.columns("alpha_worst"), note=core.first_that_holds(why_undefined(table))
    )
    return core.of_panels(frame, table)


def _alpha(
    task: core.Task, answer: Any, unit: Any, units: Sample, strata: Array | None
) -> Estimate:
    if strata is None:
        return ALPHA[task.level](answer, unit, units)
    return judgestats.nominal_alpha(
        answer, unit, units, units.for_each_row(strata), core.INCONSISTENT
    )


def _variance(scores: Array, unit: Array, units: Sample) -> Array:
    group, count = units.group[unit], units.count[unit]
    mean = core.mean_by(group, scores, count, units.n_groups)
    return core.mean_by(group, (scores - mean[group]) ** 2, count, units.n_groups)


def _with_less_chance(alpha: Estimate, times: Array) -> Estimate:
    """The ends of the scale widen the disagreement expected by chance, which must not help."""
    value, centre = (1 - times * (1 - x) for x in (alpha.value, alpha.centre))
    return replace(alpha, value=value, centre=centre, error=times * alpha.error)


def _filled_with_the_worst(
    task: core.Task, answers: pd.DataFrame, units: Sample, due: Array
) -> tuple[Array, Array]:
    """The answers and their units, with each gap in turn given the value furthest from the rest."""
    answer, unit = answers["answer"].to_numpy(), answers["unit"].to_numpy()
    n = np.bincount(unit, minlength=len(units))
    # A unit on which half the answers are such shows no agreement, so more would change little.
    missing = np.minimum(due - n, np.maximum(n, 2)) * (due > 1)
    choices = _choices(task, answers, units)[units.group]

    def distances(values: Array, of_unit: Array) -> Array:
        gaps = np.nan_to_num(choices[of_unit] - values[:, None])
        return gaps != 0 if task.level == "nominal" else gaps**2

    apart = np.array([np.bincount(unit, x, len(units)) for x in distances(answer, unit).T], float).T
    apart[np.isnan(choices)] = -1
    filled = [(answer, unit)]
    for turn in range(missing.max()):
        gaps = np.flatnonzero(missing > turn)
        worst = choices[gaps, apart[gaps].argmax(axis=1)]
        apart[gaps] += distances(worst, gaps)
        filled.append((worst, gaps))
    return np.concatenate([x for x, _ in filled]), np.concatenate([x for _, x in filled])


def _choices(task: core.Task, answers: pd.DataFrame, units: Sample) -> Array:
    """Axes × what a missing answer might be: an end of the scale, or a common label."""
    if task.shape == "scores":
        return np.column_stack([task.low, task.high])
    given = answers[answers["answer"] != core.INCONSISTENT]
    uses = np.where(task.offered, 0.0, -1)
    cells = units.group[given["unit"]], given["answer"].to_numpy(int)
    np.add.at(uses, cells, units.count[given["unit"]])
    if task.shape == "verdicts":  # a draw that nobody gave was perhaps not on offer
        uses[:, 2:][uses[:, 2:] == 0] = -1
    commonest = np.argsort(-uses, kind="stable")[:, :MOST_LABELS]
    choices = np.where(np.take_along_axis(uses, commonest, axis=1) < 0, np.nan, commonest)
    return np.pad(choices, ((0, 0), (0, 1)), constant_values=np.nan)  # there may be no label
