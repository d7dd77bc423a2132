"""The data at hand as a pilot: its question, and what each item adds to the answer."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from judgelab.analyses import core
from judgelab.analyses.quantities import measures_of, on_axis, outputs_of
from judgelab.analyses.standings import baselines_of, prompt_column, systems_of
from judgelab.analyses.system_scores import scores_of
from judgelab.analyses.variance_parts import counted, valued_calls
from judgelab.errors import NotApplicable
from judgestats import FEWEST_CLUSTERS, Sample, pearson


@dataclass(frozen=True)
class Pilot:
    """The mean `value` over its items has the variance of the answer to its question."""

    question: dict[str, str]  # the columns `axis`, `question`, `system_a` and `system_b`
    span: float  # of the user's scale; values run from 0 to 1
    calls: pd.DataFrame  # `value` per `prompt`, `judge`, `order` and `run`
    items: pd.DataFrame  # per prompt: its `cluster`, the `judges`' value, `gold` and `weight`
    share_relevant: float  # of all items, those that bear on the question
    calls_per_item: float  # for one judge, order and run
    labels_per_item: float

    @property
    def cluster_size(self) -> float:
        """A plan's items come in clusters like the pilot's."""
        return len(self.items) / self.items["cluster"].nunique()


def pilot_of(frame: pd.DataFrame) -> Pilot:
    """The question is asked on the axis whose values vary most, which needs the most items."""
    outputs, measures = outputs_of(frame, counted(frame)), measures_of(frame, counted(frame))
    outputs = outputs.assign(prompt=core.numbered(outputs[prompt_column(frame)]))
    axis = int(outputs.groupby("axis", observed=False)["judges"].var().fillna(0).argmax())
    here = on_axis(outputs, axis).dropna(subset="judges")
    _need_enough(here)
    question, sides = _question(frame, here, axis)

    calls = _contrast(sides, _calls(frame, axis), "judge", "order", "run").reset_index(name="value")
    items = here.groupby("prompt").agg({"cluster": "first", "weight": "mean"})
    items = items.join(calls.groupby("prompt")["value"].mean().rename("judges"), how="inner")
    _need_enough(items)
    gold = here["gold"].rename("value").rename_axis("unit").reset_index()
    items["gold"] = _contrast(sides, gold) if measures["is_random"][axis] else np.nan

    # One call may score several axes, and an item may have several outputs or questions.
    row = core.calls_of(frame)["row"].to_numpy()
    paid = frame["n_judgments"].to_numpy()[row] / np.bincount(row)[row]
    n_prompts = outputs["prompt"].nunique()
    return Pilot(
        {"axis": measures["axis"][axis], "system_a": "", "system_b": ""} | question,
        measures["span"][axis],
        calls,
        items,
        share_relevant=len(items) / n_prompts,
        calls_per_item=core.mean_by(core.calls_of(frame)["unit"], paid).sum() / n_prompts,
        labels_per_item=outputs["thing"].nunique() / n_prompts,
    )


def without_poor_judges(pilot: Pilot) -> tuple[Pilot, list[str]]:
    """A plan takes its judges to be alike. So those go whose r with the gold is plainly under half
    of the best judge's; the list names them."""
    gold = pilot.items["gold"].dropna()
    if len(gold) < FEWEST_CLUSTERS:
        return pilot, []
    values = pilot.calls.pivot_table("value", "prompt", "judge").reindex(gold.index)
    judge = np.tile(np.arange(values.shape[1]), len(gold))
    sample = Sample(pilot.items["cluster"][gold.index].repeat(values.shape[1]), judge)
    r = pearson(values.to_numpy().ravel(), gold.repeat(values.shape[1]), sample)
    best = np.nan_to_num(r.value).argmax()
    if not r.low[best] > 0:
        return pilot, []
    poor = list(values.columns[r.high < r.value[best] / 2])
    calls = pilot.calls[~pilot.calls["judge"].isin(poor)]
    items = pilot.items.assign(judges=calls.groupby("prompt")["value"].mean())
    return replace(pilot, calls=calls, items=items.dropna(subset="judges")), poor


def _calls(frame: pd.DataFrame, axis: int) -> pd.DataFrame:
    """`order` tells the two slot orders apart where both were asked; runs are numbered from 0."""
    calls = on_axis(valued_calls(frame), axis).assign(order=False)
    if "swapped" in calls:
        # A win rate is rid of a judge's steady taste for a slot, which so widens no interval.
        by_slot, overall = (calls.groupby(by)["value"] for by in (["judge", "swapped"], "judge"))
        if not counted(frame):
            calls["value"] -= by_slot.transform("mean") - overall.transform("mean")
        calls["order"] = calls["swapped"] & bool(core.answers_of(frame)["both_orders"].any())
    calls["run"] = calls.groupby(["rating", "order"]).cumcount()
    return calls[["unit", "judge", "order", "run", "value"]]


def _question(
    frame: pd.DataFrame, outputs: pd.DataFrame, axis: int
) -> tuple[dict[str, str], pd.DataFrame]:
    """The question, and the units on each `side` of it (1 or −1), with their `prompt`.

    With systems it is the leader against its baseline, or else against the runner-up. A pair
    `is_turned` where the system is its second, since its value is the first one's share.
    """
    units = outputs[["prompt"]].reset_index(names="unit").assign(is_turned=False)

    def side(sign: int, system: str) -> pd.DataFrame:
        shown = outputs.filter(["system", "first", "second"]) == system
        turned = shown["second"].to_numpy() if "second" in shown else False
        return units.assign(side=sign, is_turned=turned)[shown.any(axis=1).to_numpy()]

    if counted(frame):
        return {"question": "failure_rate", "system_a": str(counted(frame)[0])}, units.assign(
            side=1
        )
    if "first" in outputs and len(outputs["first"].cat.categories) == 2:
        a, b = outputs["first"].cat.categories
        return {"question": "win_rate", "system_a": a, "system_b": b}, side(1, a)
    if "first" not in outputs and ("system" not in outputs or outputs["system"].nunique() < 2):
        is_mean = measures_of(frame)["kind"][axis] == "mean"
        return {"question": "score" if is_mean else "share"}, units.assign(side=1)

    names, baseline = systems_of(frame), baselines_of(frame)
    entrants = scores_of(frame).index
    ranked = entrants[entrants // len(names) == axis] % len(names)
    leader, *others = ranked[baseline[ranked] != ranked]
    a, b = names[leader], names[baseline[leader] if baseline[leader] >= 0 else others[0]]
    of_a, of_b = side(1, a), side(-1, b)
    if of_a["unit"].isin(of_b["unit"]).all():  # it meets no other system
        return {"question": "win_rate", "system_a": a, "system_b": b}, of_a
    return {"question": "difference", "system_a": a, "system_b": b}, pd.concat([of_a, of_b])


def _contrast(sides: pd.DataFrame, rows: pd.DataFrame, *by: str) -> "pd.Series[float]":
    """Per prompt and `by`: how far its units pull side 1's mean up, and side −1's down.

    Where every prompt has one unit on each side, that is their difference less its mean.
    """
    size = sides.groupby(["prompt", "side"]).size().unstack(fill_value=0)
    rows = rows.merge(sides).dropna(subset="value")
    rows["value"] = rows["value"].mask(rows["is_turned"], 1 - rows["value"])
    means = rows.groupby(["prompt", *by, "side"])["value"].mean().unstack()
    means = means.reindex(columns=size.columns) - rows.groupby("side")["value"].mean()
    weight = (size / size.mean()).loc[means.index.get_level_values("prompt")].to_numpy()
    return (means.where(weight > 0, 0) * weight).dropna() @ size.columns.to_numpy(float)


def _need_enough(items: pd.DataFrame) -> None:
    if items["cluster"].nunique() < FEWEST_CLUSTERS:
        raise NotApplicable(f"needs a pilot of at least {FEWEST_CLUSTERS} items, or clusters")
