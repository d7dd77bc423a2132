"""Does the target's rate, or a mean score, differ between kinds of item?"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.predictions import predicted, predictors
from judgelab.analyses.quantities import (
    Counted,
    involving,
    judged_values,
    measures_of,
    on_axis,
    on_scale,
    outputs_of,
    two_sides,
)
from judgelab.errors import NotApplicable
from judgelab.frame import names_under
from judgestats import Z_80, Array, Estimate, Sample, Z, ratio

MOST_GROUPS = 12
AN_ID = re.compile(r"(\b|_|^q)(id|ID)$|[a-z]Id$")
GROUP, VERSUS = slice(1, None, 2), slice(0, None, 2)


def covariate_effects(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per judge and covariate: the target's rate in `group` minus its rate in `versus`.

    For scores it is each axis's mean, on your scale. Where `corrected` is true, a random sample of
    gold gives the figures, alike for every judge, and `judges_difference` is this judge's own.
    Numbers are split at their median; text with more than two values sets each against the rest.
    `detectable` means that `p_holm`, adjusted over the whole table or question, is below 0.05.
    `mde_2se` and `mde_80` say what groups of these sizes could show.
    """
    frame = core.with_settings(frame, target=target, **settings)
    task, splits = core.task_of(frame), []
    if task.target or task.shape == "scores":
        splits = [split for name in names_under(frame, "meta") for split in _splits(frame, name)]
    if not splits:
        raise NotApplicable("needs a target or scores, and `meta` facts that split the items")
    counted = (task.target,) * len(task.axes) if task.shape == "verdicts" else ()
    table = pd.concat([_effect(frame, counted, names, side) for names, side in splits])
    table = table.sort_index(kind="stable").reset_index(drop=True)
    if task.target:
        table = table[table["axis"].isin(task.axes[task.has_target])].reset_index(drop=True)

    # A corrected difference is one test, however many judges' rows repeat it.
    tests = table[["axis", "covariate", "group"]].assign(
        judge=table["judge"].mask(table["corrected"], "")
    )
    family = table["axis"] if task.has_questions else np.zeros(len(table))
    adjusted = table["p_value"].mask(tests.duplicated()).groupby(family).transform(judgestats.holm)
    table["p_holm"] = adjusted.groupby([tests[key] for key in tests]).transform("first")
    note = np.where(table["difference"].isna(), "a group has no readable answer", "")
    table = table.assign(detectable=table["p_holm"] < 0.05, note=note)
    return table if task.shape == "scores" else task.without_lone_axis(table)


def _effect(
    frame: pd.DataFrame, counted: Counted, names: dict[str, str], side: Array
) -> pd.DataFrame:
    """A row per axis and judge for one split. Per unit, `side` is 1 in the group, 0 or −1."""
    answers, measures = core.answers_of(frame), measures_of(frame, counted)
    table, judge = core.grouped(answers, "axis", "judge")
    axis = core.task_of(frame).places(table)
    rows = answers[["cluster"]].assign(judge=judge, side=side[answers["unit"]])
    rows = rows.assign(judges=judged_values(frame, counted)).query("side >= 0").dropna()
    sizes = np.bincount(2 * rows["judge"] + rows["side"], minlength=2 * len(table))
    if core.task_of(frame).shape == "scores":
        means, gap = two_sides(rows, "judges", rows["judge"], rows["side"], len(table))
        found = _compared_means(means, gap, measures.iloc[axis])
    else:
        found = _compared_rates(rows, sizes)
    opinion = found.filter(regex="^difference").add_prefix("judges_")
    by_gold = _by_gold(frame, counted, side).reindex(axis).reset_index(drop=True)
    corrected = by_gold["difference"].notna()
    table = table.assign(**names, n_group=sizes[GROUP], n_versus=sizes[VERSUS])
    table = table.join([found.mask(corrected, by_gold, axis="index"), opinion])
    return table.assign(
        corrected=corrected, **measures[["measure", "kind"]].iloc[axis].reset_index(drop=True)
    )


def _by_gold(frame: pd.DataFrame, counted: Counted, side: Array) -> pd.DataFrame:
    """The corrected columns, for the axes on which a random sample has gold in both groups."""
    measures, outputs = measures_of(frame, counted), outputs_of(frame, counted)
    if not measures["is_random"].any():
        return pd.DataFrame({"difference": []})
    side = np.where(outputs.index.isin(involving(outputs, measures).index), side, -1)
    cell = 3 * core.codes(outputs["axis"]).astype(int) + side + 1
    n_labelled = core.sum_by(cell, outputs["gold"].notna(), 3 * len(measures)).reshape(-1, 3)
    usable, prediction = measures["is_random"] & (n_labelled[:, 1:].min(axis=1) >= 2), 0.0 * side
    for axis in measures.index[usable]:
        if (rows := on_axis(outputs, axis))["gold"].isna().any():
            columns, group = predictors(frame, axis, counted), side[rows.index] + 1
            prediction[rows.index] = predicted(rows, rows["gold"], columns, group)
    rows, looks = outputs.assign(prediction=prediction)[side >= 0], measures["looks"].to_numpy()
    means, gap = two_sides(
        rows, "gold", core.codes(rows["axis"]), side[side >= 0], len(measures), looks
    )
    return _compared_means(means, gap, measures)[usable]


def _splits(frame: pd.DataFrame, name: str) -> Iterator[tuple[dict[str, str], Array]]:
    """The names of two groups, and per unit 1 or 0 for its group, or −1."""
    calls, kind = core.calls_of(frame), frame[f"meta.{name}"].dtype.kind
    by_unit = frame[f"meta.{name}"].take(calls["row"].to_numpy()).groupby(calls["unit"].to_numpy())
    values = by_unit.mean() if kind in "fi" else by_unit.first()
    levels = sorted(values.dropna().unique())
    if len(levels) < 2 or AN_ID.search(name):
        return
    if kind == "b":
        groups = [("true", "false", values)]
    elif kind in "fi" and len(levels) == 2:
        groups = [(f"{levels[1]:g}", f"{levels[0]:g}", values == levels[1])]
    elif kind in "fi":
        cut = min(values.median(), levels[-2])
        groups = [(f"above {cut:g}", f"up to {cut:g}", values > cut)]
    elif len(levels) == 2:
        groups = [(levels[0], levels[1], values == levels[0])]
    else:
        # Text with very many values is an id or a remark, not a grouping.
        groups = [(x, "the rest", values == x) for x in levels if len(levels) <= MOST_GROUPS]
    for group, versus, inside in groups:
        side = inside.astype(float).where(values.notna(), -1).to_numpy(int)
        yield {"covariate": name, "group": group, "versus": versus}, side


def _compared_means(means: Estimate, gap: Estimate, measures: pd.DataFrame) -> pd.DataFrame:
    span, low = measures["span"].to_numpy(), measures["low"].to_numpy()
    table = on_scale(means[GROUP], "rate_group", span, low)
    table = table.join(
        [on_scale(means[VERSUS], "rate_versus", span, low), on_scale(gap, "difference", span)]
    )
    error = span * (gap.high - gap.low) / (2 * Z)
    return table.assign(mde_2se=2 * error, mde_80=(Z + Z_80) * error, p_value=gap.p_value())


def _compared_rates(rows: pd.DataFrame, sizes: Array) -> pd.DataFrame:
    sample = Sample(rows["cluster"], 2 * rows["judge"] + rows["side"], len(sizes))
    rates, hits = judgestats.rate(rows["judges"], sample=sample), sample.total(rows["judges"])
    gap, worth = rates[GROUP] - rates[VERSUS], sizes / np.maximum(rates.design_effect, 1)
    p = ratio(hits[GROUP] + hits[VERSUS], sizes[GROUP] + sizes[VERSUS])
    n = ratio(2 * worth[GROUP] * worth[VERSUS], worth[GROUP] + worth[VERSUS])
    table = pd.DataFrame(
        rates[GROUP].columns("rate_group")
        | rates[VERSUS].columns("rate_versus")
        | gap.columns("difference")
        | {"mde_2se": judgestats.mde_2se(p, n), "mde_80": judgestats.mde_80(p, n)}
    )
    # The exact test is for counts of independent items, which means over two orders are not.
    shared_cluster = np.bincount(core.numbered(rows["judge"], rows["cluster"])).max(initial=0) > 1
    are_counts = core.sum_by(rows["judge"], rows["judges"] % 1, len(table)) == 0
    p_value, counts = gap.p_value(), np.column_stack([hits, sizes]).reshape(-1, 4).astype(int)
    for judge in np.flatnonzero(are_counts & ~np.isnan(gap.value) & ~shared_cluster):
        p_value[judge] = judgestats.fisher_exact_p(*counts[judge])
    return table.assign(p_value=p_value)
