"""Calls set against the reference: what every table on accuracy starts from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.pairs import swap
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.reference import labelling_chance, reference_of, true_answers
from judgelab.metrics import UNMATCHED, Array, Estimate, Sample
from judgelab.metrics.groups import (
    count_distinct,
    first_positions,
    mean_by,
    positions_of,
    renumbered,
)


class Coded(NamedTuple):
    answer: Array
    truth: Array
    labels: pd.Index  # what their numbers stand for
    order: Array | None  # for pairs, 1 where the first of the labels sat in slot B


@dataclass(frozen=True)
class Graded:
    """One entry per call on an item with a reference, in every run and order."""

    panel: Panel
    axis: str
    call: Array  # its position among the panel's calls
    answer: Array  # NaN where the judge gave none
    truth: Array
    chance: Array  # that its item had of being labelled
    part: Array  # of its call: below 1 where several true answers are level, with an entry each

    @classmethod
    def of(cls, panel: Panel, axis: str, among: Array | bool = True) -> Self:
        """The calls that were asked this axis. On an unlabelled item the truth is NaN."""
        call = np.flatnonzero(was_asked(panel, axis) & among)
        item, answer = panel.call_item[call], panel.call_answers[axis][call]
        truth, chance = true_answers(panel, axis)[item], labelling_chance(panel)[item]
        return cls(panel, axis, call, answer, truth, chance, np.ones(len(call)))

    def take(self, which: Array) -> Self:
        arrays = self.call, self.answer, self.truth, self.chance, self.part
        return type(self)(self.panel, self.axis, *(array[which] for array in arrays))

    @cached_property
    def by_judge(self) -> dict[str, Self]:
        positions = positions_of(self.judge, len(self.panel.judges))
        return dict(zip(self.panel.judges, map(self.take, positions), strict=True))

    @cached_property
    def answered(self) -> Self:
        missing = np.isnan(self.answer)
        return self.take(~missing) if missing.any() else self

    @cached_property
    def item(self) -> Array:
        return self.panel.call_item[self.call]

    @cached_property
    def judge(self) -> Array:
        return self.panel.call_judge[self.call]

    @cached_property
    def rating(self) -> Array:
        return renumbered(self.panel.call_rating[self.call])

    @cached_property
    def n_items(self) -> int:
        return count_distinct(self.item)

    @cached_property
    def weight(self) -> Array:
        """An item weighs 1 / its chance for each judge, however many calls share that."""
        return self.part / (self.chance * np.bincount(self.rating, self.part)[self.rating])

    @cached_property
    def sample(self) -> Sample:
        return self.panel.sample.repeated(self.item)

    @cached_property
    def right(self) -> Array:
        """Whether the answer is the true one, or for a score within `tolerance` of it."""
        return np.abs(self.answer - self.truth) <= self.panel.tolerance

    def by_rating(self) -> tuple[Array, Array, Array, Array]:
        """Per rating: its item, its judge, the share of its calls that are right, its chance."""
        entry = first_positions(self.rating)
        right = mean_by(self.rating, self.right)
        return self.item[entry], self.judge[entry], right, self.chance[entry]

    def rate(self, hits: Array, among: Array | bool = True) -> Estimate:
        trials = self.weight * among
        return metrics.rate(hits * trials, trials, sample=self.sample)

    def mean(self, values: Array) -> float:
        return metrics.ratio(self.weight @ values, self.weight.sum())

    @cached_property
    def coded(self) -> "Coded":
        """Labels or verdicts in terms that mean the same on every item.

        Which of many systems comes first by name means nothing. So pairs are coded against the
        system that they all share, or else by slot.
        """
        panel = self.panel
        labels = pd.Index([]) if panel.shape == "scores" else panel.labels
        if panel.shape != "verdicts":
            return Coded(self.answer, self.truth, labels, None)
        flip, order = np.zeros(len(self.call), bool), panel.pairs.swapped[self.call]
        if len(panel.pairs.systems) > 2 and (common := panel.pairs.common_system) is not None:
            flip = panel.item_systems[0, self.item] == common
            labels = pd.Index(["the other system", panel.pairs.systems[common], *labels[2:]])
        elif len(panel.pairs.systems) > 2:
            flip, labels = order, pd.Index(["slot A", "slot B", *labels[2:]])
        order = (order ^ flip).astype(int)
        return Coded(swap(self.answer, flip), swap(self.truth, flip), labels, order)

    def cohen_kappa(self) -> Estimate:
        """A missing answer agrees with nothing. For pairs, chance is taken within each order."""
        answer = np.nan_to_num(self.coded.answer, nan=UNMATCHED).astype(int)
        truth = self.coded.truth.astype(int)
        found = metrics.paired_kappa(answer, truth, self.sample, self.weight, self.coded.order)
        # If the reference has one answer only, κ is 0 or undefined whatever the judge does.
        return found.kappa if len(answer) and np.ptp(truth) > 0 else Estimate()

    def correlation(self) -> Estimate:
        return metrics.pearson(self.answer, self.truth, self.sample, self.weight)

    @cached_property
    def agreement(self) -> Estimate:
        """κ with the reference, with credit for near misses on scores and ordered labels."""
        if self.panel.level == "nominal":
            return self.cohen_kappa()
        return metrics.weighted_kappa(self.answer, self.truth, self.sample, self.weight)


def graded_calls(panel: Panel) -> dict[str, Graded]:
    """Per axis with a reference, the calls on labelled items. Raises NotApplicable with none."""
    return panel.once(_graded_calls)


def _graded_calls(panel: Panel) -> dict[str, Graded]:
    return {
        axis: Graded.of(panel, axis, among=~np.isnan(truth)[panel.call_item])
        for axis, truth in reference_of(panel).answers.items()
    }


def was_asked(panel: Panel, axis: str) -> Array:
    """Per call, whether it was asked this axis. A score that is NaN may also never have been."""
    if panel.shape != "scores":
        return np.ones(len(panel.calls), bool)
    scored = ~np.isnan(panel.call_answers[axis])
    failed = (panel.calls["n_missing"] + panel.calls["n_out_of_scale"]).to_numpy() > 0
    if "axis_order" in panel.calls:
        failed &= (panel.axis_place(axis) > 0) | panel.calls["axis_order"].isna().to_numpy()
    if scored.all() or not failed.any():
        return scored
    # A judge that scores other axes and never this one was not asked it.
    judge = panel.call_judge
    scores_any = np.bincount(judge, ~np.isnan(list(panel.call_answers.values())).all(axis=0)) > 0
    return scored | (failed & ((np.bincount(judge, scored) > 0) | ~scores_any)[judge])
