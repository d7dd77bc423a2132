"""What the judges were asked, and what the numbers in an `answer` column stand for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.groups import codes
from judgelab.analyses.core.shared import shared
from judgelab.errors import InputError, NotApplicable
from judgelab.frame import DRAWS, Shape, names_under, shape_of, study_of
from judgelab.study import Study, fold, suggest
from judgestats import Array

# An answer names the first or second system by name; the other three are the verdict's own.
FIRST, SECOND, TIE, BOTH, NEITHER = range(5)
INCONSISTENT = -1  # the two orders differ. It agrees with nothing, not even with itself.


@dataclass(frozen=True)
class Task:
    """An answer is a score, or a place in `labels`. `low` and `high` have an entry per axis."""

    study: Study
    shape: Shape
    axes: pd.Index  # of the scores, or the questions; else just "label" or "verdict"
    has_questions: bool
    labels: pd.Index  # of all questions; for pairs the two sides, and then DRAWS
    offered: Array  # axes × labels: whether a label belongs to a question
    grades: Array  # per label: itself if the labels are numbers, else its place
    systems: pd.Index  # those that pairs compare
    target: str | None
    low: Array
    high: Array

    def need(self, *shapes: Shape) -> None:
        """Raise NotApplicable unless the data has one of these shapes."""
        if self.shape not in shapes:
            raise NotApplicable(f"needs {' or '.join(shapes)}, and this data has {self.shape}")

    @property
    def level(self) -> str:
        """The answers' level of measurement."""
        if self.shape == "scores":
            return "interval"
        return "ordinal" if self.study.ordered and self.shape == "labels" else "nominal"

    @property
    def span(self) -> Array:
        return self.high - self.low

    @property
    def tolerance(self) -> Array:
        """Per axis, how far apart two answers may be and still count as the same."""
        return (self.study.tolerance * self.span + 1e-9) * (self.shape == "scores")

    @property
    def has_target(self) -> Array:
        """Per axis, whether the target is one of its labels or systems."""
        if self.target and self.shape == "labels":
            return self.offered[:, self.labels.get_loc(self.target)]
        return np.full(len(self.axes), bool(self.target))

    @property
    def looks_ordered(self) -> Array:
        """Per axis, whether its labels look ordered (digits, or a list) but were not said to be."""
        if self.level != "nominal" or self.shape != "labels":
            return np.zeros(len(self.axes), bool)
        is_word = ~np.array([x.removeprefix("-").isdecimal() for x in self.labels], bool)
        has_order = bool(self.study.labels) | ~self.offered[:, is_word].any(axis=1)
        return np.asarray(has_order & (self.offered.sum(axis=1) > 2))

    def places(self, table: pd.DataFrame) -> Array:
        """For each row of a table, the place of its `axis`."""
        return self.axes.get_indexer(pd.Index(table["axis"]))

    def values(self, answers: Any) -> Array:
        """Answers as amounts: scores as they are, and labels by their `grades`."""
        if self.shape == "scores":
            return np.asarray(answers)
        return np.append(self.grades, np.nan)[np.nan_to_num(answers, nan=-1).astype(int)]

    def rescaled(self, rows: pd.DataFrame, column: str = "answer") -> Array:
        """A column's `values`, from each row's own scale to 0–1."""
        axis, values = codes(rows["axis"]), self.values(rows[column])
        if not self.low.any() and (self.high == 1).all():
            return values
        return (values - self.low[axis]) / np.where(self.span > 0, self.span, 1)[axis]

    def flagged(self, rows: pd.DataFrame, column: str, name: str) -> Array:
        """1 where by this column the label occurs, or the system fails: the answer is `neither` or
        names only the other side. NaN with no answer, or where the system was not shown."""
        answers = rows[column].to_numpy()
        if self.shape == "labels":
            return np.where(np.isnan(answers), np.nan, answers == self.labels.get_loc(name))
        is_first, is_second = ((rows[side] == name).to_numpy() for side in ("first", "second"))
        lost = (answers == NEITHER) | (answers == np.where(is_first, SECOND, FIRST))
        return np.where((is_first | is_second) & ~np.isnan(answers), lost, np.nan)

    def label_numbers(self, labels: "pd.Series[Any]") -> Array:
        """Each label's place in `labels`, or NaN."""
        return np.append(self.labels.get_indexer(labels.cat.categories), np.nan)[codes(labels)]

    def names(self, rows: pd.DataFrame, column: str = "answer") -> Array:
        """A column's answers as people would write them: a score, a label, or who won."""
        if self.shape == "scores":
            return rows[column].to_numpy()
        numbers = rows[column].fillna(-2).to_numpy(int)
        names = np.array([*self.labels, None, "inconsistent"], object)[numbers]
        if self.shape == "verdicts":
            for answer, side in ((FIRST, "first"), (SECOND, "second")):
                names[numbers == answer] = rows[side][numbers == answer]
        return names

    def without_lone_axis(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table, with its `axis` column only if the data names questions or several axes."""
        return table if self.has_questions or len(self.axes) > 1 else table.drop(columns="axis")


@shared
def task_of(frame: pd.DataFrame) -> Task:
    study, shape = study_of(frame), shape_of(frame)
    axes, question = questions_of(frame)
    labels: pd.Index = pd.Index([], dtype=str)
    systems = labels
    if shape == "verdicts":
        names = frame["slot_a"].cat.categories.union(frame["slot_b"].cat.categories)
        systems = pd.Index(sorted(names, key=str.casefold))
        sides = systems if len(systems) == 2 else ["first system", "second system"]
        labels = pd.Index([*sides, *DRAWS])
    if shape == "labels":
        labels = _labels(frame, study)
    if shape == "scores":
        axes = _score_axes(frame, study)

    has_questions = "axis" in frame
    offered = np.full((len(axes), len(labels)), shape != "labels" or not has_questions)
    if shape == "labels" and has_questions:
        for _, column in frame.filter(["label", "gold"]).items():
            place, given = labels.get_indexer(column.cat.categories), codes(column) >= 0
            offered[question[given], place[codes(column)[given]]] = True

    grades = _grades(labels, offered)
    if shape == "scores":
        low, high = np.array([study.scale_of(axis) for axis in axes], float).T
    else:
        on_offer = pd.DataFrame(np.where(offered, grades, np.nan))
        low, high = on_offer.min(axis=1).to_numpy(float), on_offer.max(axis=1).to_numpy(float)
    target = None
    if study.target is not None and shape != "scores":
        target = find(study.target, labels if shape == "labels" else systems, "--target")
    return Task(
        study, shape, axes, has_questions, labels, offered, grades, systems, target, low, high
    )


@shared
def questions_of(frame: pd.DataFrame) -> tuple[pd.Index, Array]:
    """The questions that labels or verdicts answer, and each row's place among them."""
    lone = "verdict" if "verdict" in frame else "label"
    if "axis" not in frame:
        return pd.Index([lone]), np.zeros(len(frame), np.int8)
    asked = frame["axis"]
    if asked.isna().any():
        asked = asked.astype("str").fillna(lone).astype("category")
    asked = asked.cat.remove_unused_categories()
    return asked.cat.categories, codes(asked)


def swap(answers: Array, swapped: Array) -> Array:
    """Verdicts from slots to systems, or back."""
    return np.where(((answers == FIRST) | (answers == SECOND)) & swapped, 1 - answers, answers)


def find(name: str, choices: Iterable[str], option: str) -> str:
    """The choice that the user means, whatever its letter case."""
    choices = list(choices)
    alike = [choice for choice in choices if fold(choice) == fold(name)]
    if not alike:
        raise InputError(f"{option} {name!r} is not in the data. {suggest(name, choices)}")
    return name if name in alike else alike[0]


def _score_axes(frame: pd.DataFrame, study: Study) -> pd.Index:
    """As `axes` lists them, or else by name: the columns' own order can come from the rows'."""
    place = {fold(axis): number for number, axis in enumerate(study.axes or ())}
    names = sorted(names_under(frame, "score"))
    return pd.Index(sorted(names, key=lambda axis: (place.get(fold(axis), len(place)), fold(axis))))


def _labels(frame: pd.DataFrame, study: Study) -> pd.Index:
    seen = {
        x for _, column in frame.filter(["label", "gold"]).items() for x in column.cat.categories
    }
    if study.labels and seen - set(study.labels):
        raise InputError(f"{min(seen - set(study.labels))!r} is not among the stated labels.")
    return pd.Index(study.labels or sorted(seen, key=float if study.ordered else str), dtype=str)


def _grades(labels: pd.Index, offered: Array) -> Array:
    """Labels keep their own spacing, unless a question mixes numbers with words."""
    numbers = pd.to_numeric(pd.Series(labels), errors="coerce").to_numpy(float)
    is_number, places = np.isfinite(numbers), np.arange(len(labels), dtype=float)
    if (offered[:, is_number].any(axis=1) & offered[:, ~is_number].any(axis=1)).any():
        return places
    return np.where(is_number, numbers, places)
