"""Trusted answers per item: from gold where the data has it, else from its human raters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core import rows
from judgelab.analyses.core.pairs import FIRST, SECOND
from judgelab.analyses.core.panel import Panel, is_label
from judgelab.errors import NotApplicable
from judgelab.frame import DRAWS, VERDICTS
from judgelab.metrics import Array

# How the labelled items were picked. `unknown` is partial gold of which nothing was said, and
# `selected` is the same where the judges' answers on them plainly differ from those on the rest.
Sampling = Literal["complete", "queue", "random", "by-label", "unknown", "selected"]


@dataclass(frozen=True)
class Reference:
    source: Literal["gold", "human raters"]
    answers: dict[str, Array]  # per axis and item, numbered as the panel's answers are
    chance: Array  # per item, proportional to its chance of having been labelled
    sampling: Sampling
    n_tied: int = 0  # items on which the human raters are level

    @property
    def is_random(self) -> bool:
        """Whether the labelled items, weighted by 1 / chance, stand for all of them."""
        return self.sampling in ("complete", "queue", "random")


@dataclass(frozen=True)
class People:
    """The human raters as a panel of their own, on the models' items."""

    panel: Panel
    item: Array  # per item of theirs, its number in the models' panel

    def for_models(self, per_item: Array, models: Panel) -> Array:
        aligned = np.full(models.n_items, np.nan)
        aligned[self.item] = per_item
        return aligned

    def mean_for(self, models: Panel, per_rating: Array) -> Array:
        """Per item of the models' panel, the mean over its raters."""
        return self.for_models(self.panel.item_mean(per_rating), models)


def reference_of(panel: Panel) -> Reference:
    """Raises NotApplicable if no item has a trusted answer."""
    if reference := reference_if_any(panel):
        return reference
    raise NotApplicable("needs a reference: gold answers, human raters or a filled queue")


def reference_if_any(panel: Panel) -> Reference | None:
    return panel.once(_reference)


def people_of(panel: Panel) -> People | None:
    return panel.once(_people)


def labelling_chance(panel: Panel) -> Array:
    """Per item, the chance that a queue had of drawing it; 1 where there was no queue."""
    if "gold_chance" not in panel.calls:
        return np.ones(panel.n_items)
    return panel.of_items("gold_chance").to_numpy(float)


def others_answers(panel: Panel, axis: str) -> pd.DataFrame:
    """For each `rating`, the `answer` of its item's other raters: their mean or most common one.

    Where k answers are level, each has a row whose `part` is 1 / k.
    """
    own, item = panel.answers[axis], panel.rating_item
    if panel.shape == "scores":
        known, score = ~np.isnan(own), np.nan_to_num(own)
        others = np.bincount(item, known)[item] - known
        mean = metrics.ratio(np.bincount(item, score)[item] - score, others)
        return pd.DataFrame({"answer": mean, "part": 1.0}).dropna().reset_index(names="rating")
    ratings = pd.DataFrame({"item": item, "own": own}).reset_index(names="rating")
    votes = ratings.merge(_votes(panel))
    votes["count"] -= votes["answer"] == votes["own"]
    return _leading(votes[votes["count"] > 0], "rating")


def unless_level(leading: pd.DataFrame, by: str, n: int) -> Array:
    """The leading answer of each of n items or ratings; NaN where there is none, or several."""
    return leading[leading["part"] == 1].set_index(by)["answer"].reindex(range(n)).to_numpy(float)


def true_flags(panel: Panel, target: str) -> Array:
    """Per item, 1 if by the reference the label occurs or the system fails."""
    answers = true_answers(panel, panel.axis)
    flags = panel.flagged(target, answers, np.arange(panel.n_items))
    return or_raters_mean(panel, flags, lambda raters: raters.flags(target))


def true_answers(panel: Panel, axis: str) -> Array:
    """Per item, the reference's answer, or NaN."""
    reference = reference_if_any(panel)
    if reference is None or axis not in reference.answers:
        return np.full(panel.n_items, np.nan)
    return reference.answers[axis]


def or_raters_mean(panel: Panel, truth: Array, per_rating: Callable[[Panel], Array]) -> Array:
    """Fill in the items on which the raters are level, since those are no random items."""
    reference, people = reference_if_any(panel), people_of(panel)
    if reference is None or people is None or not reference.n_tied:
        return truth
    mean = people.mean_for(panel, per_rating(people.panel))
    return np.where(np.isnan(truth) & ~np.isnan(reference.chance), mean, truth)


def judges_split(panel: Panel) -> Array:
    """Per item, whether any two readable answers differ, or a judge contradicts itself."""
    split = np.zeros(panel.n_items, bool)
    for axis in panel.answers:
        ratings = panel.ratings(axis)
        differs = (ratings.variance > 1e-20) | (ratings.item_totals(~ratings.matchable) > 0)
        split |= ratings.sample.for_each_item(differs)
    return split


def _reference(panel: Panel) -> Reference | None:
    source: Literal["gold", "human raters"] = "gold"
    answers = _gold(panel)
    labelled = _any_known(answers, panel.n_items)
    if not labelled.any() and (people := people_of(panel)):
        source, answers = "human raters", _consensus(panel, people)
        means = {axis: people.mean_for(panel, x) for axis, x in people.panel.answers.items()}
        labelled = _any_known(means, panel.n_items)
    if not labelled.any():
        return None
    n_tied = int((labelled & ~_any_known(answers, panel.n_items)).sum())
    chance = labelling_chance(panel)
    if "gold_chance" not in panel.calls:
        return Reference(source, answers, chance, _sampling(panel, labelled), n_tied)
    drawn = {axis: np.where(np.isnan(chance), np.nan, truth) for axis, truth in answers.items()}
    return Reference(source, drawn, chance, "queue", n_tied)


def _people(panel: Panel) -> People | None:
    """Each rater's answers to an item come from one arm: the panel's, or else the first by name."""
    human = panel.frame[rows.is_reference(panel.frame)]
    if human.empty:
        return None
    keys = np.unique(rows.item_keys(panel.calls))
    human = human[np.isin(rows.item_keys(human), keys)]
    if "arm" in human:
        rank = human["arm"].astype(str).rank(method="dense").where(human["arm"] != panel.arm, 0)
        best = rank.groupby([rows.item_keys(human), human["judge"]], observed=True).transform("min")
        human = human[rank == best].drop(columns="arm")
    if human.empty:
        return None
    people = Panel(human, replace(panel.study, arm=None, target=None))
    if panel.shape == "labels":
        people.labels = panel.labels  # so that both number them alike
    return People(people, np.searchsorted(keys, np.unique(rows.item_keys(human))))


def _any_known(answers: dict[str, Array], items: int) -> Array:
    known = np.zeros(items, bool)
    for values in answers.values():
        known |= ~np.isnan(values)
    return known


def _gold(panel: Panel) -> dict[str, Array]:
    if panel.shape == "scores":
        axes = [axis for axis in panel.answers if f"gold.{axis}" in panel.calls]
        gold = {axis: panel.of_items(f"gold.{axis}").to_numpy(float) for axis in axes}
        return {axis: truth for axis, truth in gold.items() if not np.isnan(truth).all()}
    if "gold" not in panel.calls:
        return {}
    if panel.shape == "labels":
        return {panel.axis: panel.label_numbers(panel.of_items("gold"))}
    numbers, names = rows.codes(panel.of_items("gold"))
    winner = np.append(panel.pairs.systems.get_indexer(names), -1)[numbers]
    draws = [VERDICTS.index(name) if name in DRAWS else np.nan for name in names]
    draw = np.append(draws, np.nan)[numbers]
    return {panel.axis: np.select(list(panel.item_systems == winner), [FIRST, SECOND], draw)}


def _consensus(panel: Panel, people: People) -> dict[str, Array]:
    """Per item, the raters' mean score, or their most common answer unless two are level."""
    raters = people.panel
    if panel.shape != "scores":
        winners = unless_level(_leading(_votes(raters), "item"), "item", raters.n_items)
        return {panel.axis: people.for_models(winners, panel)}
    rated = {axis: x for axis, x in raters.answers.items() if not np.isnan(x).all()}
    return {axis: people.mean_for(panel, x) for axis, x in rated.items()}


def _votes(panel: Panel) -> pd.DataFrame:
    """The `count` of each `answer` to each `item`."""
    answers = pd.DataFrame({"item": panel.rating_item, "answer": panel.answers[panel.axis]})
    return answers[answers["answer"] >= 0].value_counts().reset_index()


def _leading(votes: pd.DataFrame, by: str) -> pd.DataFrame:
    top = votes[votes["count"] == votes.groupby(by)["count"].transform("max")]
    return top[[by, "answer"]].assign(part=1 / top.groupby(by)["count"].transform("size"))


def _sampling(panel: Panel, labelled: Array) -> Sampling:
    if labelled.all():
        return "complete"
    if panel.study.gold_sample == "selected":
        return "selected"
    if panel.study.gold_sample:
        return "random" if panel.study.gold_sample == "random" else "by-label"
    return "selected" if _differs_from_the_rest(panel, labelled) else "unknown"


def _differs_from_the_rest(panel: Panel, labelled: Array) -> bool:
    """Labelling only the disputed or the flagged items is common, and biases every figure."""
    traits = [judges_split(panel).astype(float)]
    for answers in panel.answers.values():
        if panel.shape == "scores":
            traits.append(panel.rescaled(panel.item_mean(answers)))
        else:
            common = pd.Series(answers).value_counts().index[:10]
            traits += [panel.item_mean(is_label(answers, label)) for label in common]
    for trait in traits:
        inside, outside = (1 * (side & ~np.isnan(trait)) for side in (labelled, ~labelled))
        values = np.nan_to_num(trait)
        gap = metrics.mean_difference(
            values * inside, inside, values * outside, outside, panel.sample
        )
        # A few unlabelled items cannot bias the rest by much, whichever they are.
        if metrics.p_from_interval(gap) < 1e-4 and abs(gap.value) * (~labelled).mean() > 0.02:
            return True
    return False
