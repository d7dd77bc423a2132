"""How small a difference can this many judged items show?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.pairs import SECOND
from judgelab.analyses.core.panel import Panel, is_label
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import reference_if_any, true_flags
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, ratio

GROUP_SIZES = (100, 240, 480)


@per_question
def mde_table(frame: pd.DataFrame, *, target: str | None = None, **settings: Any) -> pd.DataFrame:
    """Per judge and group size: the smallest difference by the 2·SE rule, and for 80% power.

    `p` is the judge's rate for the target, or 0.5, the worst case. `half_the_data` marks the row
    for two groups that share this judge's items. In clusters like these, a group's items are worth
    `design_effect` times fewer independent ones.
    """
    panel = Panel.of(frame, target=target, **settings)
    panel.need("labels", "verdicts")
    sizes = pd.DataFrame(
        {"judge": row["judge"], "p": row["p"], "n_per_group": n}
        | {"half_the_data": n == row["n"] // 2, "design_effect": row["design_effect"]}
        for row in _rates(panel).to_dict("records")
        for n in sorted({*GROUP_SIZES, row["n"] // 2})
    )
    p, n = sizes["p"].to_numpy(), (sizes["n_per_group"] / sizes["design_effect"]).to_numpy()
    sizes = sizes.assign(mde_2se=metrics.mde_2se(p, n), mde_80=metrics.mde_80(p, n))
    notes = {
        "no readable answer": np.isnan(p),
        "the answers do not vary": (p == 0) | (p == 1),
        metrics.TOO_FEW_CLUSTERS: np.isnan(n),
        "too few items for this rate": sizes["mde_80"].isna(),
    }
    return sizes.assign(note=np.select(list(notes.values()), list(notes), ""))


@per_question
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
    panel = Panel.of(frame, effect=effect, target=target, discordance=discordance, **settings)
    if panel.study.effect is None:
        raise NotApplicable("needs the effect to look for: give --effect POINTS")
    rates = _means(panel) if panel.shape == "scores" else _rates(panel)
    if attenuation := _attenuation(panel):
        rates["attenuation"] = rates.iloc[:, 0].map(attenuation).astype(float)
    wanted, parts = panel.study.effect / 100, []
    for design, n in (("independent", rates["n"] // 2), ("paired", rates["n"])):
        part = rates.filter(["judge", "axis", "p"]).assign(design=design, effect=wanted, n=n)
        part["design_effect"] = rates["design_effect"]
        part["power"], part["n_needed"] = _power(panel, rates, design, n, wanted)
        if attenuation:
            part["attenuation"] = rates["attenuation"]
            seen = wanted * rates["attenuation"].where(rates["attenuation"] > 0)
            with_error = _power(panel, rates, design, n, seen)
            part["power_with_error"], part["n_needed_with_error"] = with_error
        why = "the answers do not vary, or leave no room for an effect of this size"
        unknown = [rates["design_effect"].isna(), part["power"].isna()]
        parts.append(part.assign(note=np.select(unknown, [metrics.TOO_FEW_CLUSTERS, why], "")))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _power(panel: Panel, rates: pd.DataFrame, design: str, n: Any, effect: Any) -> tuple[Any, Any]:
    """The power with n items, and the items needed for 80%."""
    null = variance = 2 * rates["variance"]
    if panel.shape != "scores" and design == "paired":
        null = rates["discordance"].where(rates["discordance"] > effect)
        variance = null - effect**2
    elif panel.shape != "scores":
        null = null.where(effect < 2 * np.minimum(rates["p"], 1 - rates["p"]))
        variance = null - effect**2 / 2
    variance = variance.where((variance > 0) & (n > 0))
    null, variance = null * rates["design_effect"], variance * rates["design_effect"]
    needed = pd.array(metrics.items_needed(effect, null, variance), "Int64")
    return metrics.power(effect, n, null, variance), needed


def _rates(panel: Panel) -> pd.DataFrame:
    """Per judge. With no target, clustering is read off the most common answer."""
    answers = panel.answers[panel.axis]
    if panel.target:
        flags = panel.flags(panel.target)
    else:
        counts = np.bincount(answers[answers >= 0].astype(int), minlength=1)
        flags = is_label(answers, int(counts.argmax()))
    known = ~np.isnan(flags)
    found, n = panel.judge_rates(np.nan_to_num(flags), known), panel.judge_totals(known)
    p = found.value if panel.target else np.where(n > 0, 0.5, np.nan)
    # Pairs differ where a verdict names a winner. Labels are taken as unrelated: no gain.
    differ = 2 * p * (1 - p)
    if panel.shape == "verdicts":
        orders = panel.pairs.by_order
        decisive, read = ((x & known[:, None]).sum(axis=1) for x in (orders <= SECOND, orders >= 0))
        differ = ratio(panel.judge_totals(decisive), panel.judge_totals(read))
    return pd.DataFrame({"judge": panel.judges, "n": n, "p": p, "variance": p * (1 - p)}).assign(
        design_effect=_planned(found), discordance=panel.study.discordance or differ
    )


def _means(panel: Panel) -> pd.DataFrame:
    rows = []
    for axis, answers in panel.answers.items():
        means = pd.Series(panel.rescaled(panel.item_mean(answers)))
        found = metrics.rate(means.fillna(0), means.notna(), sample=panel.sample)
        row = {"axis": axis, "n": means.count(), "variance": np.round(means.var(), 20)}
        rows.append(row | {"design_effect": _planned(found)})
    return pd.DataFrame(rows)


def _planned(found: metrics.Estimate) -> Any:
    """A design effect below 1 comes from this file's balance, which two new groups may lack."""
    return np.maximum(found.design.effect, 1)


def _attenuation(panel: Panel) -> dict[str, float]:
    """By axis, or by judge for the target: how much of a true difference the judges show."""
    reference = reference_if_any(panel)
    if reference is None or not reference.is_random:
        return {}
    if panel.shape == "scores":
        return {
            axis: _slope(panel.item_mean(panel.answers[axis]), truth, reference.chance)
            for axis, truth in reference.answers.items()
        }
    if not panel.target:
        return {}
    flags, truth = panel.flags(panel.target), true_flags(panel, panel.target)
    items = [panel.rating_item[own] for own in panel.judges_ratings]
    return {
        judge: _slope(flags[own], truth[item], reference.chance[item])
        for judge, own, item in zip(panel.judges, panel.judges_ratings, items, strict=True)
    }


def _slope(judged: Array, truth: Array, chance: Array) -> float:
    """How far the judged value moves per unit of truth: sensitivity + specificity − 1 for flags."""
    known = ~np.isnan(judged + truth)
    if not known.any() or np.ptp(truth[known]) == 0:
        return np.nan
    covariance = np.cov(judged[known], truth[known], aweights=1 / chance[known])
    return covariance[0, 1] / covariance[1, 1]
