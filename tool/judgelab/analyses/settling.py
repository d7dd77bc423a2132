"""What would it take to tell two systems apart?"""

from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses import core
from judgelab.analyses.standings import rivals_of, system_outputs
from judgestats import Array, Z, ratio
from judgestats.arrays import ROUNDING

# How many times larger a sample is allowed to grow, in steps.
GROWTH = np.geomspace(1.1, 10, 60)
COLUMNS = ["n_more_prompts", "n_more_labels", "chance_to_settle"]


def what_would_settle(
    frame: pd.DataFrame, tests: pd.DataFrame, variance_ratio: Callable[[], pd.Series]
) -> pd.DataFrame:
    """Per difference that is not yet detectable: how many more prompts and labels, and the chance
    that it then would be.

    Labelling the prompts at hand comes first, if it is likelier than not to do. The aim is a chance
    of four in five, within tenfold growth. That chance allows for the true difference being smaller
    than it looks (predictive power), and for the next round of labels having to pay for its look.
    """
    pairs = rivals_of(frame)[tests["p_holm"] >= 0.05]
    if pairs.empty:
        return pd.DataFrame(np.nan, tests.index, COLUMNS)
    outputs, n_axes = system_outputs(frame), len(core.task_of(frame).axes)
    axis, of_pair = core.codes(outputs["axis"]), pairs["axis_number"].to_numpy()
    of_prompt = axis[core.first_rows(outputs["prompt"].to_numpy())]
    has_gold = core.sum_by(outputs["prompt"], outputs["gold"].notna()) > 0
    n_labelled, n_prompts = (
        core.sum_by(of_prompt, x, n_axes)[of_pair] for x in (has_gold, has_gold | True)
    )
    labelled = np.where(pairs["corrected"], n_labelled / n_prompts, 1)
    lasting = np.ones(len(pairs))  # the share of the variance that is left with all labelled
    if (labelled < 1).any():
        lasting = np.where(labelled < 1, np.fmin(variance_ratio()[pairs.index] * labelled, 1), 1)

    p_value = tests["p_value"][pairs.index] / pairs["looks"].where(pairs["corrected"], 1)
    # Holm's factor for this difference, if the others keep their places.
    n_tests = p_value[::-1].groupby(pairs["axis"]).rank("first", ascending=False)[::-1]
    looks = np.where(labelled < 1, judgestats.looks_paid(pairs["round"].clip(1) + 1), 1)
    z, bar = (
        -scipy.special.ndtri(np.asarray(p))[:, None] for p in (p_value / 2, 0.025 / looks / n_tests)
    )

    def first_enough(growth: Array, precision: Array) -> tuple[Array, Array]:
        chance = judgestats.power(z, precision, (bar / Z) ** 2, np.maximum(precision - 1, ROUNDING))
        step = np.arange(len(pairs)), np.minimum((chance < 0.8).sum(axis=1), len(GROWTH) - 1)
        return np.broadcast_to(growth, chance.shape)[step], chance[step]

    labelled, lasting = labelled[:, None], lasting[:, None]
    growth = np.minimum(GROWTH, 1 / labelled)
    left = ratio(1 / growth - labelled, 1 - labelled, 1)
    labels, by_labels = first_enough(growth, 1 / (lasting + (1 - lasting) * left + ROUNDING))
    both, by_both = first_enough(GROWTH, GROWTH)
    prompts, labels, chance = np.where(
        by_labels >= 0.5, [both**0, labels, by_labels], [both, both, by_both]
    )
    more = (
        np.ceil(pairs["n_clusters"] * (prompts - 1)),
        np.round(n_labelled * (labels - 1)) * pairs["corrected"],
    )
    return pd.DataFrame(np.column_stack([*more, chance]), pairs.index, COLUMNS)
