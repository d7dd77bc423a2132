"""How the items with gold were picked, which decides what they can stand for."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.answers import answers_of
from judgelab.analyses.core.calls import units_of
from judgelab.analyses.core.gold import gold_of
from judgelab.analyses.core.groups import codes, mean_by, sum_by
from judgelab.analyses.core.pairs import INCONSISTENT
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import task_of
from judgelab.errors import NotApplicable
from judgestats import Array, Sample

# With these, the items with gold stand for all items, once each has its weight.
RANDOM = ("complete", "queue", "random")
MOST_TRAITS = 10


@shared
def gold_by_axis(frame: pd.DataFrame) -> pd.DataFrame:
    """Indexed by the axes that have gold: its `source`, its `sampling`, and `n_tied` units.

    The source is `gold`, `human raters` or `gold and human raters`. The sampling is one of RANDOM,
    or `by-label`; `unknown` is partial gold of which nothing was said, and `selected` the same
    where the judges' answers on those items plainly differ from their answers on the rest.
    """
    task, gold, axis = task_of(frame), gold_of(frame), codes(units_of(frame)["axis"])

    def count(units: "pd.Series[bool]") -> Array:
        return sum_by(axis, units, len(task.axes))

    n_gold, n_stated = count(gold["has_gold"]), count(gold["is_stated"])
    is_complete = count(~gold["has_gold"]) == 0
    sampling = np.where(is_complete, "complete", task.study.gold_sample or "unknown").astype(object)
    if "gold_chance" in frame:
        sampling[~is_complete | (count(gold["weight"] != 1) > 0)] = "queue"
    if (is_open := (sampling == "unknown") & (n_gold > 0)).any():
        differs = _differs_from_the_rest(frame)
        # One call gives all the scores, so items picked on one axis are picked on the others.
        sampling[is_open & (differs.any() if task.shape == "scores" else differs)] = "selected"
    sources = {"gold": n_stated == n_gold, "human raters": n_stated == 0}
    columns = {
        "source": np.select(list(sources.values()), list(sources), "gold and human raters"),
        "sampling": sampling,
        "n_tied": count(gold["has_gold"] & gold["reference"].isna()),
    }
    return pd.DataFrame(columns, task.axes.rename("axis"))[n_gold > 0]


def need_gold(frame: pd.DataFrame) -> None:
    if gold_by_axis(frame).empty:
        raise NotApplicable("needs gold: gold answers, human raters or a filled queue")


def _differs_from_the_rest(frame: pd.DataFrame) -> Array:
    """Per axis. Labelling only the disputed or the flagged items is common, and biases it all."""
    units, has_gold = units_of(frame), gold_of(frame)["has_gold"].to_numpy()
    sample = Sample(units["cluster"], codes(units["axis"]), len(task_of(frame).axes))
    without_gold, differs = mean_by(sample.group, ~has_gold, n_groups=sample.n_groups), []
    for trait in _traits(frame):
        inside, outside = (1.0 * (side & ~np.isnan(trait)) for side in (has_gold, ~has_gold))
        values = np.nan_to_num(trait)
        gap = judgestats.mean_difference(values * inside, inside, values * outside, outside, sample)
        # A few items without gold cannot bias the rest by much, whichever they are.
        differs.append((gap.p_value() < 1e-4) & (np.abs(gap.value) * without_gold > 0.02))
    return np.asarray(np.any(differs, axis=0))


def _traits(frame: pd.DataFrame) -> Iterator[Array]:
    """Per unit: whether the judges are split, and their mean score or share of a common label."""
    task, rows = task_of(frame), answers_of(frame)
    unit, answer = rows["unit"].to_numpy(), rows["answer"].to_numpy()
    stands_out = (np.abs(answer - mean_by(unit, answer)[unit]) > 1e-9) | (answer == INCONSISTENT)
    yield 1.0 * (sum_by(unit, stands_out) > 0)
    if task.shape == "scores":
        yield mean_by(unit, task.rescaled(rows))
        return
    counts = rows.value_counts(["axis", "answer"])
    counts = counts[counts > 0].reset_index().groupby("axis").head(MOST_TRAITS)
    counts["rank"] = counts.groupby("axis").cumcount()
    common = counts.pivot(index="axis", columns="rank", values="answer").reindex(task.axes)
    for label in common.to_numpy().T:
        yield mean_by(
            unit, np.where(np.isnan(answer), np.nan, answer == label[codes(rows["axis"])])
        )
