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
    rates = _rates(frame).reset_index()
    sizes = pd.concat([rates.assign(n_per_group=n) for n in (*GROUP_SIZES, rates["n"] // 2)])
    sizes = sizes.drop_duplicates().sort_values(["index", "n_per_group"], ignore_index=True)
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
    settings |= {"effect": effect, "target": target, "discordance": discordance}
    frame = core.with_settings(frame, **settings)
    task = core.task_of(frame)
    if task.study.effect is None:
        raise NotApplicable("needs the effect to look for: give --effect POINTS")
    rates = _means(frame) if task.shape == "scores" else _rates(frame)
    rates = rates.reset_index().merge(pd.DataFrame({"design": ["independent", "paired"]}), "cross")
    rates["n"] //= np.where(rates["design"] == "paired", 1, 2)
    table = rates.filter(["axis", "judge", "p", "design"]).assign(effect=task.study.effect / 100)
    table[["n", "design_effect"]] = rates[["n", "design_effect"]]
    table["power"], table["n_needed"] = _power(rates, table["effect"])
    is_random = rates["axis"].map(core.gold_by_axis(frame)["sampling"]).isin(core.RANDOM)
    if is_random.any() and (task.target or task.shape == "scores"):
        table["attenuation"] = np.where(is_random, _attenuation(frame)[rates["index"]], np.nan)
        seen = table["effect"] * table["attenuation"].where(table["attenuation"] > 0)
        table["power_with_error"], table["n_needed_with_error"] = _power(rates, seen)
    no_room = "the answers do not vary, or leave no room for an effect of this size"
    notes = {
        core.TOO_FEW_CLUSTERS: table["design_effect"].isna() & (table["n"] > 0),
        no_room: table["power"].isna(),
    }
    table["note"] = core.first_that_holds(notes)
    return table if task.shape == "scores" else task.without_lone_axis(table)


def _power(rates: pd.DataFrame, effect: "pd.Series[float]") -> tuple[Any, Any]:
    """The power with `n` items, and the items needed for 80%."""
    null = variance = 2 * rates["variance"]
    n, is_paired = rates["n"], rates["design"] == "paired"
    if "p" in rates:
        room = rates["discordance"].where(is_paired, 2 * np.minimum(rates["p"], 1 - rates["p"]))
        null = rates["discordance"].where(is_paired, null).where(effect < room)
        variance = null - effect**2 / np.where(is_paired, 1, 2)
    variance = variance.where((variance > 0) & (n > 0))
    null, variance = null * rates["design_effect"], variance * rates["design_effect"]
    needed = pd.array(judgestats.items_needed(effect, null, variance), "Int64")
    return judgestats.power(effect, n, null, variance), needed


@core.shared
def _rates(frame: pd.DataFrame) -> pd.DataFrame:
    """Per judge. With no target, clustering is read off the most common answer."""
    task, answers = core.task_of(frame), core.answers_of(frame)
    table, sample = core.by_judge(frame)
    axis, answer = core.codes(answers["axis"]), answers["answer"]
    usual = core.commonest(axis, answer.where(answer >= 0), len(task.axes), 1)[0]
    flags = np.where(answer.isna(), np.nan, answer == usual[axis])
    if task.target:
        flags = np.where(task.has_target[axis], core.flags_of(task, answers, task.target), flags)
    known = ~np.isnan(flags)
    n = sample.total(known).astype(int)
    has_target = task.has_target[task.places(table)]
    p = np.where(has_target | (n == 0), ratio(sample.total(np.nan_to_num(flags)), n), 0.5)
    # Pairs differ where a verdict names a winner. Labels are taken as unrelated: no gain.
    differ = 2 * p * (1 - p)
    if task.shape == "verdicts":
        orders = answers[["in_order", "in_reverse"]].to_numpy().T
        decisive, readable = (orders <= core.SECOND).sum(axis=0), (orders >= 0).sum(axis=0)
        differ = ratio(sample.total(known * decisive), sample.total(known * readable))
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
    found = judgestats.rate(np.nan_to_num(values), ~np.isnan(values), sample)
    return np.maximum(found.design_effect, 1)


def _attenuation(frame: pd.DataFrame) -> Array:
    """By axis, or by judge for the target: how far the judged value moves per unit of the gold.

    For flags that slope is sensitivity + specificity − 1.
    """
    task, answers = core.task_of(frame), core.answers_of(frame)
    if task.target:
        judged = core.flags_of(task, answers, task.target)
        gold = task.flagged(answers, "reference", task.target)
        weight, sample = answers["weight"].to_numpy(), core.by_judge(frame)[1]
    else:
        units = answers.drop_duplicates("unit")
        judged, gold = _panel_means(frame), task.rescaled(units, "reference")
        weight, sample = units["weight"].to_numpy(), core.units_by_axis(frame)
    weight, judged, gold = (np.where(np.isnan(judged + gold), 0, x) for x in (weight, judged, gold))
    gold = gold - sample.per_row(sample.mean(gold, weight))
    return ratio(sample.mean(judged * gold, weight), sample.mean(gold * gold, weight).round(20))
