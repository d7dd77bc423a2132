"""Which items a person should label next, and what those labels will buy."""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses import quantities
from judgelab.analyses.core import rows
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import questions_of
from judgelab.analyses.core.reference import reference_if_any
from judgelab.analyses.disagreements import item_spreads
from judgelab.analyses.standings import clusters_are_prompts
from judgelab.errors import InputError
from judgelab.metrics import Array, mean_of_known, ratio
from judgelab.metrics.draws import chances_in_proportion, systematic_sample
from judgelab.metrics.prediction import predict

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
    panels = _panels(frame, **settings)
    outputs = pd.concat(
        _outputs(panel, favour_disagreements).assign(error=_expected_error(panel))
        for panel in panels
    )
    if len(panels) > 1:
        ids = [name for name in ("prompt", "item", "system") if name in outputs]
        outputs = outputs.groupby(ids, as_index=False, dropna=False).max()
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
    chance = chances_in_proportion(priority, min(budget, len(prompts)))
    rng = np.random.default_rng(seed)
    drawn = systematic_sample(chance, rng)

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
    panel = _panels(frame)[0]
    outputs = _outputs(panel, favour_disagreements=False)
    drawn = outputs.merge(sample.drop(columns="round"), how="left")
    n_before = outputs["prompt"][outputs["round"] > 0].nunique()

    def worth(rows: pd.DataFrame) -> float:
        """Kish's effective number of labelled prompts: unequal chances cost precision."""
        weight = 1 / rows.groupby("prompt")["chance"].first().dropna()
        return float(ratio(weight.sum() ** 2, (weight**2).sum(), 0))

    def margin(p: float, n: float) -> str:
        interval = metrics.share(p * n, n)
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
    if panel.target and np.isfinite(p := mean_of_known(panel.flags(panel.target))):
        about = drawn[quantities.involves(panel, panel.target)].dropna(subset="chance")
        if panel.shape == "labels":
            sentence += (
                f" For “{panel.target}”, at the judges' rate of {p:.1%}, that is {margin(p, n)}."
            )
        elif len(about):
            sentence += (
                f" For “{panel.target}”, at the judges' rate of {p:.1%} and with {len(about):,} "
                f"labels about it, that is {margin(p, worth(about))}."
            )
    if panel.n_clusters < outputs["prompt"].nunique():
        sentence += " Expect wider margins where the items of a cluster are alike."
    return sentence + " The better the judges, the more their answers narrow a rate further."


def _outputs(panel: Panel, favour_disagreements: bool) -> pd.DataFrame:
    """Per item of the panel: its ids, what it has by way of labels, and how much it needs one."""
    outputs = panel.items.astype("str")
    prompt = outputs["item"]
    if clusters_are_prompts(panel):
        prompt = panel.of_items("cluster").astype("str").fillna(prompt)
    golds = [
        name for name in panel.calls.columns if name.partition(".")[0] in ("gold", "gold_chance")
    ]
    labelled = np.zeros(panel.n_items, bool)
    for name in golds:
        labelled |= panel.of_items(name).notna().to_numpy()
    round_drawn = np.where(labelled & ("gold_chance" in golds), 1.0, 0.0)
    if "gold_round" in panel.calls:
        round_drawn = panel.of_items("gold_round").fillna(0).to_numpy(float)
    priority = np.ones(panel.n_items)
    if favour_disagreements:
        spread = item_spreads(panel).max(axis=0)
        priority[spread > (np.median(spread) if panel.shape == "scores" else 0)] = FAVOUR
    return outputs.assign(prompt=prompt, labelled=labelled, round=round_drawn, priority=priority)


def _expected_error(panel: Panel) -> Array:
    """Per item, the squared error to be expected of its prediction, given the labels so far.

    Drawing in proportion to its root gives the narrowest interval (Zrnic and Candès 2024).
    """
    reference, system = reference_if_any(panel), quantities.system_numbers(panel)
    expected = np.zeros(panel.n_items)
    if reference is None or not reference.is_random:
        return expected
    for quantity in quantities.outcomes(panel):
        values = quantities.corrected(panel, quantity, reference, system)
        if values.prediction is None:
            continue
        guess, squares = values.prediction, (values.truth - values.prediction) ** 2
        # A guess near the middle of the scale has most room to be wrong.
        columns = np.column_stack([4 * guess * (1 - guess), quantities.predictors(panel, quantity)])
        category = panel.categories[0]
        expected += predict(squares, values.weight, columns, category, system, values.cluster)
    return expected


def _panels(frame: pd.DataFrame, **settings: Any) -> list[Panel]:
    asked = questions_of(rows.checked(frame)).values() or [frame]
    return [Panel.of(question, **settings) for question in asked]
