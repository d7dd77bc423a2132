"""What should a budget be spent on: more items, judges, orders, runs, or gold?"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses import core
from judgelab.analyses.pilot import Pilot, pilot_of, without_poor_judges
from judgelab.errors import NotApplicable
from judgelab.study import Study
from judgestats import FEWEST_CLUSTERS, Array, Sample, Z

PANEL_SIZES = (1, 2, 3, 5, 10, 20)
CALLS = ["n_judges", "n_orders", "n_runs"]  # their product is the calls on one output
COUNTS = ["n_items", *CALLS, "n_labels", "n_calls"]
ENDS = ["", "_low", "_high"]


def designs(
    frame: pd.DataFrame,
    *,
    spend: float | None = None,
    call_cost: float | None = None,
    label_cost: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Ways to `spend` a budget on new items, best first, with this data as the pilot.

    `width` is that of the whole 95% interval for the `question`: a `score`, `share`,
    `failure_rate`, `win_rate` or `difference`. Its range shows how little a pilot knows.
    With fewer judges than the pilot had, it includes how far they may lie from the whole panel.
    A design `rests_on` the judges or on gold, which only a `label_cost` brings in. All do
    `without` the judges that the pilot's gold shows to be far worse than its best.
    """
    costs = {"spend": spend, "call_cost": call_cost, "label_cost": label_cost}
    frame = core.with_settings(frame, **costs, **settings)
    study = core.task_of(frame).study
    if study.spend is None:
        raise NotApplicable("needs a budget: give --spend")
    pilot, left_out = without_poor_judges(pilot_of(frame))
    panels, gold = _panels(pilot), pilot.items.dropna(subset=["gold", "weight"])
    has_gold = gold["cluster"].nunique() >= FEWEST_CLUSTERS and gold["gold"].std() > 1e-9

    table = _with_labels(pilot, panels, study, gold if has_gold else None)
    # The judges' opinion can be narrow and wrong, so it is no rival to a plan that corrects it.
    if table.empty or not has_gold:
        table = pd.concat([table, _without_labels(pilot, panels, study)], ignore_index=True)
    if table.empty:
        raise NotApplicable(f"needs a budget that buys {FEWEST_CLUSTERS} items, or clusters")

    table["n_calls"] = np.floor(table["n_items"] * _calls(pilot, table) + 1e-6)
    table["n_labels"] = np.floor(table["n_labelled"] * pilot.labels_per_item + 1e-6)
    table["cost"] = table["n_calls"] * study.call_cost + table["n_labels"] * (study.label_cost or 0)
    is_opinion, varies = table["n_labels"] == 0, pilot.items["judges"].std() > 1e-9 or has_gold
    clusters = table["n_items"].where(is_opinion, table["n_labelled"]) / pilot.cluster_size
    per_error = 2 * scipy.special.stdtrit(clusters - 1, 0.975) * pilot.span
    for end in ENDS:
        variance = table[f"variance{end}"]
        table[f"width{end}"] = (per_error * np.sqrt(variance)).where(varies & (variance > 1e-20))

    notes = {
        "the pilot's answers do not vary, so it is too small to plan from": table["width"].isna(),
        "averages the runs, where the tables use the first": table["n_runs"] > 1,
        "the judges' opinion, which may be biased by more than this width": is_opinion,
        "the pilot lacks random gold, so gold is taken to vary as a judge does": not has_gold,
    }
    table = table.assign(
        rests_on=np.where(is_opinion, "judges", "gold"),
        **pilot.question,
        without=", ".join(left_out),
        note=core.first_that_holds(notes),
    )
    columns = [*COUNTS, "cost", *(f"width{end}" for end in ENDS), "rests_on", *pilot.question]
    table = table[[*columns, "without", "note"]].astype(dict.fromkeys(COUNTS, int))
    return table.sort_values("width", kind="stable", ignore_index=True)


def _panels(pilot: Pilot) -> pd.DataFrame:
    """Each way to ask about an item that the pilot has tried, and the variance `per_item`.

    That is item + (item × judge + run / calls) / judges. The variance of the `choice` of k of the
    pilot's m judges, judge × (1/k − 1/m), does not shrink with more items.
    """
    calls, m = pilot.calls, pilot.calls["judge"].nunique()
    # `collect` shows an item to every judge in the same order, which so becomes part of the item.
    parts = pd.DataFrame({1: _parts(calls, "prompt", "order"), 2: _parts(calls, "prompt")}).T
    orders, judge_sd = [1, 2] if parts["order"].notna()[2] else [1], parts["judge"][2] ** 0.5
    parts = parts.fillna(0).add(_from_clusters(pilot))

    sizes = sorted({min(size, m) for size in (*PANEL_SIZES, m)})
    runs = sorted({1, calls["run"].max() + 1})
    panels = pd.DataFrame(product(sizes, orders, runs), columns=CALLS)
    parts = parts.loc[panels["n_orders"]].reset_index(drop=True)
    noise = parts["interaction"] + parts["run"] / (panels["n_orders"] * panels["n_runs"])
    panels["per_item"] = (parts["item"] + noise / panels["n_judges"]) / pilot.share_relevant

    # The judges' SD comes from their means, each of which has the error of the pilot's items.
    margin = Z * np.sqrt(noise.min() / len(pilot.items) / max(m - 1, 1))
    for end, shift in zip(ENDS, (0, -margin, margin), strict=True):
        panels[f"choice{end}"] = np.fmax(judge_sd + shift, 0) ** 2 * (
            1 / panels["n_judges"] - 1 / m
        )
    return panels


def _parts(calls: pd.DataFrame, *item: str) -> "pd.Series[float]":
    """The variance parts of these calls, where an item is what the named columns have in common."""
    number = core.numbered(*(calls[name] for name in item))
    value, order = calls["value"].to_numpy(), calls["order"].to_numpy()
    items = Sample.independent(number.max() + 1)
    parts = judgestats.variance_parts(value, number, core.codes(calls["judge"]), order, items)
    return pd.Series(np.ravel(parts), parts._fields)


def _from_clusters(pilot: Pilot) -> "pd.Series[float]":
    """What each part gains, per item, because the items of a cluster are alike."""
    ratings = pilot.calls.groupby(["prompt", "judge"], as_index=False)["value"].mean()
    ratings = ratings.join(pilot.items["cluster"], on="prompt")
    clusters = ratings.groupby(["cluster", "judge"], as_index=False)["value"].mean()
    size = clusters["cluster"].map(pilot.items["cluster"].value_counts())
    clusters["value"] *= size / np.sqrt(pilot.cluster_size)
    by_cluster = _parts(clusters.assign(order=False), "cluster")
    return (by_cluster - _parts(ratings.assign(order=False), "prompt")).clip(lower=0).fillna(0)


def _without_labels(pilot: Pilot, panels: pd.DataFrame, study: Study) -> pd.DataFrame:
    n = _affordable(study.spend, _calls(pilot, panels) * study.call_cost)
    plans = panels.assign(n_items=n, n_labelled=0)
    for end, factor in zip(ENDS, _range(pilot.items, pilot.items["judges"]), strict=True):
        plans[f"variance{end}"] = factor * plans["per_item"] / n + plans[f"choice{end}"]
    return plans[n >= FEWEST_CLUSTERS * pilot.cluster_size]


def _with_labels(
    pilot: Pilot, panels: pd.DataFrame, study: Study, gold: pd.DataFrame | None
) -> pd.DataFrame:
    """Labels alone; and if the pilot has `gold`, each panel with the labels that suit it best.

    With N items, of which n have gold, the variance is explained / N + unexplained / n. That is
    least where N and n go as the root of their part over their cost (Cochran 1977, chapter 12).
    """
    if study.spend is None or study.label_cost is None:
        return pd.DataFrame()
    label_cost = study.label_cost * pilot.labels_per_item
    fewest = np.ceil(FEWEST_CLUSTERS * pilot.cluster_size)
    plans = pd.DataFrame(0, [0], CALLS).assign(n_labelled=_affordable(study.spend, label_cost))
    plans = plans.assign(n_items=plans["n_labelled"], explained=0.0)
    total, factors = panels["per_item"].max(), _range(pilot.items, pilot.items["judges"])
    if gold is not None:
        total, explained, factors = _against_gold(pilot, gold)
        # Fewer calls than the pilot's are noisier, which weakens their correlation with the gold.
        explained *= judgestats.ratio(panels["per_item"].min(), panels["per_item"], 0)
        item_cost = _calls(pilot, panels) * study.call_cost
        on_items, on_labels = np.sqrt(explained * item_cost), np.sqrt((1 - explained) * label_cost)
        for_labels = study.spend * on_labels / (on_items + on_labels)
        n = np.maximum(_affordable(for_labels, label_cost), fewest)
        mixed = panels[CALLS].assign(explained=explained)
        # A judge is of use only on more items than have gold.
        n = np.minimum(n, _affordable(study.spend, label_cost + item_cost))
        mixed = mixed.assign(
            n_labelled=n, n_items=_affordable(study.spend - n * label_cost, item_cost)
        )
        plans = pd.concat([plans, mixed], ignore_index=True)
    share = plans["explained"] / plans["n_items"] + (1 - plans["explained"]) / plans["n_labelled"]
    variances = {f"variance{end}": x * total * share for end, x in zip(ENDS, factors, strict=True)}
    return plans.assign(**variances)[plans["n_labelled"] >= fewest]


def _against_gold(pilot: Pilot, gold: pd.DataFrame) -> tuple[float, float, Array]:
    """The gold's variance per item, the share of it that the judges explain, and its `_range`."""
    (of_gold, both), (_, of_judges) = np.cov(gold["gold"], gold["judges"], aweights=gold["weight"])
    n, slope = len(gold), both / of_judges if of_judges > 1e-18 else 0
    # A pilot in which the judges never erred may have just missed one error, of two SD.
    unexplained = np.clip((1 - slope * both / of_gold) * (n - 1) / (n - 2), 4 / n, 1)
    clustering = judgestats.mean(pilot.items["judges"], Sample(pilot.items["cluster"]))
    total = of_gold * np.fmax(clustering.design_effect, 1) / pilot.share_relevant
    return total, 1 - unexplained, _range(gold, gold["gold"] - slope * gold["judges"])


def _range(items: pd.DataFrame, values: "pd.Series[float]") -> Array:
    """1, and the 95% range of the true variance over that of these values.

    It is χ², with fewer degrees of freedom where a few rare items hold most of the variance.
    """
    squares, n = (values - values.mean()) ** 2, items["cluster"].nunique()
    df = np.clip(judgestats.ratio(2 * n * squares.mean() ** 2, squares.var(), 2), 2, n - 1)
    return np.append(1, df / scipy.special.chdtri(df, [0.025, 0.975]))


def _calls(pilot: Pilot, panels: pd.DataFrame) -> "pd.Series[float]":
    return panels[CALLS].prod(axis=1) * pilot.calls_per_item


def _affordable(budget: Any, cost: Any) -> Any:
    return np.floor(budget / cost + 1e-9)  # 0.3 / 0.1 comes to just under 3
