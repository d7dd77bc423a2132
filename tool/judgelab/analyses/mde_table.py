"""How small a difference can this many judged items show?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgestats import Array, Sample, ratio

GROUP_SIZES = (100, 240, 480)


def mde_table(frame: pd.DataFrame, *, target: str | None = None, **settings: Any) -> pd.DataFrame:
    """Per judge and group size: the smallest difference by the 2·SE rule, and for 80% power.

    `p` is the judge's rate for the target, or 0.5, the worst case. `half_the_data` marks the row
    for two groups that share this judge's items. In clusters like these, a group's items are worth
    `design_effect` times fewer independent ones.
    """
    frame = core.with_settings(frame, target=target, **settings)
    task = core.task_of(frame)
    task.need("labels", "verdicts")
    rates = _rates(frame)
    sizes = pd.concat([rates.assign(n_per_group=n) for n in (*GROUP_SIZES, rates["n"] // 2)])
    sizes = (
        sizes.drop_duplicates()
        .sort_values("n_per_group")
        .sort_index(kind="stable", ignore_index=True)
    )
    p, n = sizes["p"].to_numpy(), (sizes["n_per_group"] / sizes["design_effect"]).to_numpy()
    table = sizes[["axis", "judge", "p", "n_per_group"]].assign(
        half_the_data=sizes["n_per_group"] == sizes["n"] // 2,
        design_effect=sizes["design_effect"],
        mde_2se=judgestats.mde_2se(p, n),
        mde_80=judgestats.mde_80(p, n),
    )
    notes = {
        "no readable answer": np.isnan(p),
        "the answers do not vary": (p == 0) | (p == 1),
        core.TOO_FEW_CLUSTERS: np.isnan(n),
        "too few items for this rate": table["mde_80"].isna(),
    }
    return task.without_lone_axis(table.assign(note=core.first_that_holds(notes)))


def power(
    frame: pd.DataFrame,
    *,
    effect: float | None = None,
    target: str | None = None,
    discordance: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Per judge (or axis) and `design`: the `power` for the `effect` at the present `n`.

    `n` and `n_needed` count items per group if independent, and items in all if paired; both allow
    for the `design_effect` of clusters. Where a reference exists, judge error shrinks a true
    effect by `attenuation`, and the columns that end in `_with_error` allow for it. For scores the
    effect is on the panel's mean, out of 100.
    """
    frame = core.with_settings(
        frame, effect=effect, target=target, discordance=discordance, **settings
    )
    task = core.task_of(frame)
    if task.study.effect is None:
        raise NotApplicable("needs the effect to look for: give --effect POINTS")
    rates = _means(frame) if task.shape == "scores" else _rates(frame)
    attenuation, wanted, parts = pd.Series(_attenuation(frame)), task.study.effect / 100, []
    for design, n in (("independent", rates["n"] // 2), ("paired", rates["n"])):
        part = rates.filter(["axis", "judge", "p"]).assign(design=design, effect=wanted, n=n)
        part["design_effect"] = rates["design_effect"]
        part["power"], part["n_needed"] = _power(task, rates, design, n, wanted)
        if len(attenuation):
            part["attenuation"], seen = attenuation, wanted * attenuation.where(attenuation > 0)
            part["power_with_error"], part["n_needed_with_error"] = _power(
                task, rates, design, n, seen
            )
        notes = {
            core.TOO_FEW_CLUSTERS: rates["design_effect"].isna() & (rates["n"] > 0),
            "the answers do not vary, or leave no room for an effect of this size": part[
                "power"
            ].isna(),
        }
        parts.append(part.assign(note=core.first_that_holds(notes)))
    table = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    return table if task.shape == "scores" else task.without_lone_axis(table)


def _power(
    task: core.Task, rates: pd.DataFrame, design: str, n: Any, effect: Any
) -> tuple[Any, Any]:
    """The power with n items, and the items needed for 80%."""
    null = variance = 2 * rates["variance"]
    if task.shape != "scores" and design == "paired":
        null = rates["discordance"].where(rates["discordance"] > effect)
        variance = null - effect**2
    elif task.shape != "scores":
        null = null.where(effect < 2 * np.minimum(rates["p"], 1 - rates["p"]))
        variance = null - effect**2 / 2
    variance = variance.where((variance > 0) & (n > 0))
    null, variance = null * rates["design_effect"], variance * rates["design_effect"]
    needed = pd.array(judgestats.items_needed(effect, null, variance), "Int64")
    return judgestats.power(effect, n, null, variance), needed


@core.shared
def _rates(frame: pd.DataFrame) -> pd.DataFrame:
    """Per judge. With no target, clustering is read off the most common answer."""
    task, answers, (table, sample) = (
        core.task_of(frame),
        core.answers_of(frame),
        core.by_judge(frame),
    )
    axis, answer = core.codes(answers["axis"]), answers["answer"].to_numpy()
    uses = np.zeros((len(task.axes), len(task.labels) + 1), int)
    np.add.at(uses, (axis[answer >= 0], answer[answer >= 0].astype(int)), 1)
    flags = np.where(np.isnan(answer), np.nan, answer == uses.argmax(axis=1)[axis])
    if task.target:
        flags = np.where(task.has_target[axis], core.flags_of(task, answers, task.target), flags)
    known = ~np.isnan(flags)
    n = sample.total(known).astype(int)
    has_target = task.has_target[task.axes.get_indexer(table["axis"])]
    p = np.where(has_target | (n == 0), ratio(sample.total(np.nan_to_num(flags)), n), 0.5)
    # Pairs differ where a verdict names a winner. Labels are taken as unrelated: no gain.
    differ = 2 * p * (1 - p)
    if task.shape == "verdicts":
        orders = answers[["in_order", "in_reverse"]].to_numpy().T
        differ = ratio(
            *(sample.total(known * x.sum(axis=0)) for x in (orders <= core.SECOND, orders >= 0))
        )
    return table.assign(
        n=n,
        p=p,
        variance=p * (1 - p),
        design_effect=_design_effect(flags, sample),
        discordance=task.study.discordance or differ,
    )


def _means(frame: pd.DataFrame) -> pd.DataFrame:
    by_axis = pd.Series(_panel_means(frame)).groupby(core.units_of(frame)["axis"], observed=False)
    table = by_axis.agg(n="count", variance="var").round(20).reset_index(drop=True)
    design_effect = _design_effect(_panel_means(frame), core.units_by_axis(frame))
    return table.assign(axis=core.task_of(frame).axes, design_effect=design_effect)


@core.shared
def _panel_means(frame: pd.DataFrame) -> Array:
    answers = core.answers_of(frame)
    return core.mean_by(answers["unit"], core.task_of(frame).rescaled(answers))


def _design_effect(values: Array, sample: Sample) -> Any:
    """One below 1 comes from this file's balance, which two new groups may lack."""
    if not sample.is_clustered:
        return 1.0
    return np.maximum(
        judgestats.rate(np.nan_to_num(values), ~np.isnan(values), sample).design_effect, 1
    )


def _attenuation(frame: pd.DataFrame) -> Array:
    """By axis, or by judge for the target: how far the judged value moves per unit of the gold.

    For flags that slope is sensitivity + specificity − 1. It is empty without a random sample.
    """
    task, answers = core.task_of(frame), core.answers_of(frame)
    if answers["reference"].isna().all() or not (task.target or task.shape == "scores"):
        return np.empty(0)
    if task.target:
        judged, gold = (
            core.flags_of(task, answers, task.target),
            task.flagged(answers, "reference", task.target),
        )
        weight, sample = answers["weight"].to_numpy(), core.by_judge(frame)[1]
    else:
        units = answers.drop_duplicates("unit")
        judged, gold = _panel_means(frame), task.rescaled(units, "reference")
        weight, sample = units["weight"].to_numpy(), core.units_by_axis(frame)
    weight, judged, gold = (np.where(np.isnan(judged + gold), 0, x) for x in (weight, judged, gold))
    gold = gold - sample.per_row(sample.mean(gold, weight))
    return ratio(sample.mean(judged * gold, weight), sample.mean(gold * gold, weight).round(20))
