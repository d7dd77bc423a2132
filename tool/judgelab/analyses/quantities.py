"""What is averaged over items, by the judges alone and as a random sample of labels corrects it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from judgelab.analyses.core.pairs import FIRST, SECOND
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.reference import Reference, or_raters_mean, true_answers, true_flags
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, Estimate, mean_of_known
from judgelab.metrics.groups import mean_by
from judgelab.metrics.joint import Joint, group_means
from judgelab.metrics.prediction import predict
from judgelab.study import fold

# Past these, only the judges' mean predicts the truth.
MOST_JUDGES, MOST_OTHER_ANSWERS = 50, 10
# Labels that say by themselves which way is better. Inspect writes C for correct.
GOOD_LABELS = ("pass", "passed", "correct", "c", "good", "safe", "yes", "true", "1")
BAD_LABELS = ("fail", "failed", "incorrect", "wrong", "bad", "unsafe", "harmful", "toxic", "error")
NOT_RANDOM = {
    "by-label": "the labelled items were picked by label, not at random",
    "unknown": "the labelled items are not known to be a random sample",
    "selected": "the labelled items are not a random sample, since the judges' answers on them "
    "differ from those on the rest",
}


@dataclass(frozen=True)
class Quantity:
    """Something to average, rescaled from `low`–`high` to 0–1."""

    panel: Panel
    name: str  # the label, axis or system that it is about
    axis: str
    measure: str  # in words
    judged: Array  # per rating
    truth: Array  # per item; NaN without a reference
    low: float = 0.0
    high: float = 1.0

    @cached_property
    def mean(self) -> Array:
        """Per item, the judges' mean."""
        return self.panel.item_mean(self.judged)

    def on_scale(self, values: Any) -> Any:
        return self.low + values * (self.high - self.low)

    def columns(self, estimate: Estimate, name: str) -> dict[str, Any]:
        return {column: self.on_scale(x) for column, x in estimate.columns(name).items()}

    def gap_columns(self, difference: Estimate, name: str) -> dict[str, Any]:
        span = self.high - self.low
        return {column: span * x for column, x in difference.columns(name).items()}


@dataclass(frozen=True)
class Values:
    """Per item, what `group_means` takes."""

    truth: Array
    cluster: Array
    weight: Array
    prediction: Array | None = None

    def take(self, items: Array) -> "Values":
        prediction = None if self.prediction is None else self.prediction[items]
        return Values(self.truth[items], self.cluster[items], self.weight[items], prediction)

    def means(self, group: Array, n_groups: int) -> Joint:
        """The mean of each group, leaving out items of group −1."""
        if group.min(initial=0) < 0:
            return self.take(group >= 0).means(group[group >= 0], n_groups)
        return group_means(
            self.truth,
            group,
            self.cluster,
            n_groups,
            weight=self.weight,
            prediction=self.prediction,
        )


def why_not_corrected(reference: Reference | None) -> str:
    if reference is None:
        return "no item has a trusted answer"
    return NOT_RANDOM.get(reference.sampling, "too few items are labelled")


def occurrence(panel: Panel, name: str) -> Quantity:
    """How often a label occurs, or a system fails."""
    measure = f"share of “{name}”" if panel.shape == "labels" else f"failure rate of “{name}”"
    return Quantity(panel, name, panel.axis, measure, panel.flags(name), true_flags(panel, name))


def mean_scores(panel: Panel) -> Iterator[Quantity]:
    for axis, answers in panel.answers.items():
        judged, truth = panel.rescaled(answers), _true_values(panel, axis, panel.rescaled)
        yield Quantity(panel, axis, axis, "mean score", judged, truth, panel.low, panel.high)


def outcomes(panel: Panel) -> list[Quantity]:
    """What systems are compared on. For labels it is the target; failing that the mean grade, a
    label such as `pass`, or else the commonest label."""
    if panel.shape == "scores":
        return list(mean_scores(panel))
    if panel.shape == "verdicts":
        return [_wins(panel)]
    if panel.target:
        return [occurrence(panel, panel.target)]
    if panel.labels.empty:
        raise NotApplicable("no judge gave a readable answer")
    numeric = all(label.removeprefix("-").isdecimal() for label in panel.labels)
    if len(panel.labels) > 2 and (numeric or panel.study.ordered):
        return [_grade(panel, numeric)]
    answers = panel.answers[panel.axis]
    good = [label for label in panel.labels if fold(label) in GOOD_LABELS]
    uses = np.bincount(answers[answers >= 0].astype(int), minlength=len(panel.labels))
    return [occurrence(panel, good[0] if good else panel.labels[int(uses.argmax())])]


def opinion(panel: Panel, quantity: Quantity) -> Values:
    """The judges' mean on each item."""
    return Values(quantity.mean, panel.sample.cluster, np.ones(panel.n_items))


def corrected(panel: Panel, quantity: Quantity, reference: Reference, group: Array) -> Values:
    """A random sample's labels, and for every item a prediction that suits its `group`."""
    cluster, weight, prediction = panel.sample.cluster, 1 / reference.chance, None
    if 0 < np.isnan(quantity.truth).sum() < panel.n_items:
        columns, category = predictors(panel, quantity), panel.categories[0]
        prediction = predict(quantity.truth, weight, columns, category, group, cluster)
    return Values(quantity.truth, cluster, weight, prediction)


def involves(panel: Panel, name: str) -> Array:
    """The items that a quantity is about: with verdicts, those that show the system."""
    if panel.shape != "verdicts":
        return np.ones(panel.n_items, bool)
    return np.asarray((panel.item_systems == panel.pairs.systems.get_loc(name)).any(axis=0))


def system_numbers(panel: Panel) -> Array:
    """Per item, a number for its system; 0 if it has none."""
    if "system" not in panel.calls:
        return np.zeros(panel.n_items, int)
    return np.asarray(panel.items["system"].cat.codes.to_numpy(int) + 1)


def predictors(panel: Panel, quantity: Quantity) -> Array:
    """A row per item: the judges' mean, and whatever else in their answers may tell the truth."""
    mean = _filled(quantity.mean)
    columns = [mean]
    if panel.sample.clustered:
        cluster = panel.sample.cluster
        columns.append(mean_by(cluster, mean)[cluster])
    answered = ~np.isnan(quantity.judged)
    if not answered.all():
        columns.append(panel.item_mean(answered.astype(float)))
    columns += [_filled(panel.item_mean(other)) for other in _other_answers(panel, quantity)]
    if 1 < len(panel.judges) <= MOST_JUDGES:
        by_judge = np.tile(mean, (len(panel.judges), 1))
        judge, item = panel.rating_judge[answered], panel.rating_item[answered]
        by_judge[judge, item] = quantity.judged[answered]
        columns.extend(by_judge)
    return np.array(columns).T


def first_share(answers: Array) -> Array:
    """What the first system gets of a pair's answer. A tie, `both` or `neither` is half a win."""
    return np.select([answers == FIRST, answers == SECOND, answers > SECOND], [1, 0, 0.5], np.nan)


def call_wins(panel: Panel) -> Array:
    """Per call, the first system's share of the vote: the judge's probability if it gave one."""
    won = first_share(panel.pairs.answer)
    if "p_a" not in panel.calls:
        return won
    for_a = panel.calls["p_a"].to_numpy(float)
    return np.where(np.isnan(for_a), won, np.where(panel.pairs.swapped, 1 - for_a, for_a))


def _wins(panel: Panel) -> Quantity:
    judged = mean_by(panel.call_rating, panel.once(call_wins))
    truth = _true_values(panel, panel.axis, first_share)
    return Quantity(panel, panel.axis, panel.axis, "win rate", judged, truth)


def _grade(panel: Panel, numeric: bool) -> Quantity:
    grades = panel.labels.astype(float).to_numpy() if numeric else np.arange(len(panel.labels))
    rescaled = np.append((grades - grades.min()) / np.ptp(grades), np.nan)

    def graded(answers: Array) -> Array:
        return rescaled[np.nan_to_num(answers, nan=-1).astype(int)]

    measure = "mean label"
    if not numeric:
        measure += f" (“{panel.labels[0]}” is 0, “{panel.labels[-1]}” is {grades[-1]})"
    axis = panel.axis
    judged, truth = graded(panel.answers[axis]), _true_values(panel, axis, graded)
    return Quantity(panel, axis, axis, measure, judged, truth, grades.min(), grades.max())


def _true_values(panel: Panel, axis: str, value_of: Callable[[Array], Array]) -> Array:
    truth = value_of(true_answers(panel, axis))
    return or_raters_mean(panel, truth, lambda raters: value_of(raters.answers[axis]))


def _other_answers(panel: Panel, quantity: Quantity) -> list[Array]:
    """Per rating: the scores on the other axes, or with three or more labels, which was given."""
    if panel.shape == "scores":
        others = [axis for axis in panel.answers if axis != quantity.axis][:MOST_OTHER_ANSWERS]
        return [panel.rescaled(panel.answers[axis]) for axis in others]
    if panel.shape == "labels" and 2 < len(panel.labels) <= MOST_OTHER_ANSWERS:
        return [panel.flags(label) for label in panel.labels if label != quantity.name]
    return []


def _filled(values: Array) -> Array:
    """With the mean in each gap."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    return np.where(missing, np.nan_to_num(mean_of_known(values)), values)
