"""How the items with gold were picked, which decides what they can stand for."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.answers import answers_of
from judgelab.analyses.core.calls import units_of
from judgelab.analyses.core.gold import gold_of, unit_weights
from judgelab.analyses.core.groups import codes, commonest, mean_by, numbered, sum_by
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import INCONSISTENT, task_of
from judgelab.errors import NotApplicable
from judgestats import Array, Sample, ratio

# With these, the items with gold stand for all items, once each has its weight.
RANDOM = ("complete", "queue", "random")
MOST_TRAITS = 10
MOST_LABELS = 20


@shared
def gold_by_axis(frame: pd.DataFrame) -> pd.DataFrame:
    """Indexed by the axes that have gold: its `source`, its `sampling`, and `n_tied` units.

    The source is `gold`, `human raters` or `gold and human raters`. The sampling is one of RANDOM,
    or `by-label`; `unknown` is partial gold of which nothing was said, and `selected` the same
    where those items plainly differ from the rest: in the judges' answers, category or system.
    """
    task, gold, axis = task_of(frame), gold_of(frame), codes(units_of(frame)["axis"])

    def count(units: "pd.Series[bool]") -> Array:
        return np.bincount(axis[units.to_numpy()], minlength=len(task.axes))

    n_gold, n_stated = count(gold["has_gold"]), count(gold["is_stated"])
    is_complete = n_gold == np.diff(
        axis.searchsorted(np.arange(len(task.axes) + 1, dtype=np.int16))
    )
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


@shared
def weights_of(frame: pd.DataFrame) -> Array:
    """Per unit, the weight that makes the gold stand for the file: one row of them, as a rule.

    Gold that was drawn by label is weighed back to the file's own mix. That mix is an estimate, so
    two more rows give the weights for the least and the most even mix that it may be.
    """
    axes = gold_by_axis(frame).query("sampling == 'by-label'").index
    if axes.empty:
        return unit_weights(frame)[None]
    weights, answers = np.tile(unit_weights(frame), (3, 1)), answers_of(frame)
    for _, rows in answers[answers["axis"].isin(axes)].groupby("axis"):
        gold = rows.groupby("unit")["reference"].first().dropna()
        _, label, counts = np.unique(gold, return_inverse=True, return_counts=True)
        if len(counts) > MOST_LABELS:  # nothing then bounds the mix
            weights[1:, gold.index] = np.nan
        elif len(counts) > 1:
            mixes = _mixes(rows, counts, task_of(frame).shape == "scores")
            weights[:, gold.index] = (mixes * len(gold) / counts)[:, label]
    return weights


def _mixes(answers: pd.DataFrame, counts: Array, are_scores: bool) -> Array:
    """Each true label's share of one axis, by Rogan and Gladen; then less even, and more."""
    rows = answers.dropna(subset="answer")
    labels, given = np.unique(answers["reference"].dropna()), rows["answer"].to_numpy()
    if are_scores:  # a score counts as the gold whose items score most like it
        usual = rows.groupby("reference")["answer"].mean().reindex(labels).fillna(np.inf)
        given = labels[np.abs(given[:, None] - usual.to_numpy()).argmin(axis=1)]
    said = pd.DataFrame(given[:, None] == labels).groupby(rows["unit"].to_numpy()).mean()
    units = rows.groupby("unit")[["reference", "cluster"]].first()
    truth = units["reference"].map(pd.Series(range(len(labels)), labels)).to_numpy(float)
    found = judgestats.rogan_gladen(said.to_numpy(), truth, units["cluster"])
    share = found.value if found else counts / counts.sum()
    low, high = (np.nan_to_num(found.low), np.nan_to_num(found.high, nan=1)) if found else (0, 1)
    is_rare = share.argsort().argsort() < len(labels) / 2
    mixes = np.array([share, np.where(is_rare, low, high), np.where(is_rare, high, low)])
    mixes = np.maximum(mixes, counts / answers["unit"].nunique())  # the file has those with gold
    return np.asarray(mixes / mixes.sum(axis=1, keepdims=True))


def _differs_from_the_rest(frame: pd.DataFrame) -> Array:
    """Per axis. Labelling only the disputed or the flagged items is common, and biases it all."""
    units, has_gold = units_of(frame), gold_of(frame)["has_gold"].to_numpy()
    sample = Sample(units["cluster"], codes(units["axis"]), len(task_of(frame).axes))
    without_gold = mean_by(sample.group, ~has_gold, n_groups=sample.n_groups)

    def plain_gap(trait: Array) -> Array:
        inside, outside = (1.0 * (side & ~np.isnan(trait)) for side in (has_gold, ~has_gold))
        values = np.nan_to_num(trait)
        gap = judgestats.mean_difference(values * inside, inside, values * outside, outside, sample)
        # A few items without gold cannot bias the rest by much, whichever they are.
        is_plain = (gap.p_value() < 1e-4) & (np.abs(gap.value) * without_gold > 0.02)
        return np.where(is_plain, gap.value, 0)

    differs = [plain_gap(trait) != 0 for trait in _traits(frame)]
    for _, column in units.filter(["category", "system"]).items():
        # Gold gathers in some of these if the units with gold have more of it around them.
        kind = numbered(units["axis"], column)
        own = numbered(kind, units["cluster"])
        gold, n = (sum_by(kind, x)[kind] - sum_by(own, x)[own] for x in (has_gold, kind >= 0))
        differs.append(plain_gap(ratio(gold, n)) > 0)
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
    axis = codes(rows["axis"])
    for label in commonest(axis, answer, len(task.axes), MOST_TRAITS):
        yield mean_by(unit, np.where(np.isnan(answer), np.nan, answer == label[axis]))
