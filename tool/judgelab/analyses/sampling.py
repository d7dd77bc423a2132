"""Which items a person should label next, and what those labels will buy."""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.predictions import predicted, predictors, system_numbers
from judgelab.analyses.quantities import involving, judged_values, measures_of, on_axis, outputs_of
from judgelab.analyses.standings import prompt_column
from judgelab.errors import InputError
from judgestats import Array, ratio

# How much likelier the more disputed items are to be drawn, when they are favoured.
FAVOUR = 3
# Where the judges err is only estimated, so this much of it is taken to be spread evenly.
EVEN_PART = 0.25


def draw_sample(
    frame: pd.DataFrame,
    budget: int,
    *,
    favour_disagreements: bool = False,
    seed: int = 0,
    **settings: Any,
) -> pd.DataFrame:
    """`budget` items in random order, with a row for every system's output on each.

    Each item without a label has a known `chance` above zero, so any first part of the sample is a
    random sample too. Once the frame has labels from a queue, the next `round` leans towards the
    items on which the judges are expected to err.
    """
    if budget < 1 or seed < 0:
        raise InputError("--budget must be at least 1, and --seed at least 0.")
    frame = core.with_settings(frame, **settings)
    outputs = _outputs(frame, favour_disagreements, _expected_error(frame))
    # Gold on everything needs no queue, so whoever asks for one means to label afresh.
    if outputs["labelled"].all() and "gold_chance" not in frame:
        outputs["labelled"] = False
    drawn_before = outputs["prompt"].isin(outputs["prompt"][outputs["round"] > 0])
    open_outputs = outputs[~outputs["labelled"] & ~drawn_before]
    if open_outputs.empty:
        raise InputError("Every item has a label already, so there is nothing left to draw.")

    # Sorted by name, so that the order of the file's lines does not change the draw.
    prompts = open_outputs.groupby("prompt", sort=True)[["priority", "error"]].mean()
    error = ratio(prompts["error"].to_numpy(), prompts["error"].mean(), 1)
    priority = prompts["priority"].to_numpy() * np.sqrt(EVEN_PART + (1 - EVEN_PART) * error)
    chance = judgestats.chances_in_proportion(priority, min(budget, len(prompts)))
    rng = np.random.default_rng(seed)
    drawn = judgestats.systematic_sample(chance, rng)

    names = [name for name in ("item", "system") if name in outputs]
    chosen = pd.DataFrame({"prompt": prompts.index[drawn], "chance": chance[drawn]})
    sample = chosen.reset_index(names="place").merge(open_outputs, on="prompt")
    shuffled = sample.sort_values(names).sample(frac=1, random_state=rng)
    sample = shuffled.sort_values("place", kind="stable")
    last_round = max(np.nan_to_num(outputs["round"].max()), int(outputs["labelled"].any()))
    sample["round"] = int(last_round) + 1
    return sample[[*names, "round", "chance"]].reset_index(drop=True)


def what_labels_buy(frame: pd.DataFrame, sample: pd.DataFrame) -> str:
    """How precise the sample's labels will make the results, before anyone gives them."""
    frame = core.with_settings(frame)
    task, outputs = core.task_of(frame), _outputs(frame, favour_disagreements=False)
    drawn = outputs.merge(sample.drop(columns="round"), how="left")
    n_before = outputs["prompt"][outputs["round"] > 0].nunique()

    def worth(rows: pd.DataFrame) -> float:
        """Kish's effective number of labelled prompts: unequal chances cost precision."""
        weight = 1 / rows.groupby("prompt")["chance"].first().dropna()
        return float(ratio(weight.sum() ** 2, (weight**2).sum(), 0))

    def margin(p: float, n: float) -> str:
        interval = judgestats.share(p * n, n)
        return f"±{50 * (interval.high - interval.low):.1f} points"

    n, n_drawn = worth(drawn) + n_before, drawn.dropna(subset="chance")["prompt"].nunique()
    what = f"Labels on {n_drawn:,} of {outputs['prompt'].nunique():,} items"
    if len(sample) > n_drawn:
        what += f" ({len(sample):,} outputs)"
    if n_before:
        what += f", with the {n_before:,} already labelled,"
    result = "each system's rate" if "system" in sample else "a rate or an accuracy"
    sentence = (
        f"{what} will give {result} to within {margin(0.5, n)} at worst, and "
        f"{margin(0.9, n)} near 10% or 90%."
    )
    counted = (task.target,) * len(task.axes)
    flags = pd.Series(judged_values(frame, counted) if task.target else [np.nan])
    if task.target and len(task.axes) == 1 and np.isfinite(p := flags.mean()):
        about = involving(drawn, measures_of(frame, counted)).dropna(subset="chance")
        if task.shape == "labels":
            sentence += (
                f" For “{task.target}”, at the judges' rate of {p:.1%}, that is {margin(p, n)}."
            )
        elif len(about):
            sentence += (
                f" For “{task.target}”, at the judges' rate of {p:.1%} and with {len(about):,} "
                f"labels about it, that is {margin(p, worth(about))}."
            )
    if core.units_of(frame)["cluster"].nunique() < outputs["prompt"].nunique():
        sentence += " Expect wider margins where the items of a cluster are alike."
    return sentence + " The better the judges, the more their answers narrow a rate further."


def _outputs(frame: pd.DataFrame, favour_disagreements: bool, error: Any = 0.0) -> pd.DataFrame:
    """Per thing judged: its ids, what it has by way of labels, and how much it needs one."""
    units = core.units_of(frame)
    gold = frame.filter(regex=r"^gold(_chance)?($|\.)").take(units["row"].to_numpy())
    labelled = gold.notna().any(axis=1).to_numpy()
    round_drawn = 1.0 * (labelled & ("gold_chance" in frame))
    if "gold_round" in frame:
        round_drawn = frame["gold_round"].fillna(0).to_numpy(float)[units["row"]]
    spread = _spreads(frame) if favour_disagreements else 0.0
    facts = pd.DataFrame(
        {"labelled": labelled, "round": round_drawn, "spread": spread, "error": error}
    )
    # One label answers all of a call's scores, while each question has its own.
    is_scores = core.task_of(frame).shape == "scores"
    how = dict.fromkeys(facts, "max") | {"error": "sum" if is_scores else "max"}
    facts = facts.groupby(units["thing"]).agg(how).reset_index(drop=True)
    is_disputed = facts["spread"] > (facts["spread"].median() if is_scores else 0)

    things = units.drop_duplicates("thing").sort_values("thing")
    outputs = core.as_text(things.filter(["item", "system", "first", "second"]))
    outputs["prompt"] = outputs["item"]
    if prompt_column(frame) == "cluster":
        outputs["prompt"] = core.as_text(frame[["cluster"]].take(things["row"].to_numpy()))[
            "cluster"
        ].fillna(outputs["item"])
    return outputs.join(facts).assign(priority=np.where(is_disputed, FAVOUR, 1.0))


def _spreads(frame: pd.DataFrame) -> Array:
    """Per unit, from 0 for unanimous to 1. Rounded, so that equal spreads compare as equal."""
    task, n = core.task_of(frame), len(core.units_of(frame))
    answers = core.answers_of(frame).dropna(subset="answer")
    unit = answers["unit"].to_numpy()
    if task.shape == "scores":
        spread = judgestats.iai(task.rescaled(answers), unit, judgestats.Sample.independent(n))
    else:
        labels = answers["answer"].to_numpy(int)
        spread = judgestats.disagreement(labels, unit, n, core.INCONSISTENT)[1]
    return np.nan_to_num(spread).round(14)


def _expected_error(frame: pd.DataFrame) -> Array:
    """Per unit, the squared error to be expected of its prediction, given the labels so far.

    Drawing in proportion to its root gives the narrowest interval (Zrnic and Candès 2024).
    """
    expected = np.zeros(len(core.units_of(frame)))
    if core.gold_by_axis(frame).empty:
        return expected
    for axis in measures_of(frame).query("is_random").index:
        rows = on_axis(outputs_of(frame), axis)
        if rows["gold"].notna().all():
            continue
        columns, system = predictors(frame, axis), system_numbers(rows)
        guess = predicted(rows, rows["gold"], columns, system)
        # A guess near the middle of the scale has most room to be wrong.
        columns = np.column_stack([4 * guess * (1 - guess), columns])
        expected[rows.index] = predicted(rows, (rows["gold"] - guess) ** 2, columns, system)
    return expected
