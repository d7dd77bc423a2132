"""The answers as the panel statistics of `judgestats` take them, and their value on each axis.

Two things keep a large file quick, and change no result. Units with the same answers are taken
once, with a count: three judges on three levels give 27 kinds of unit, however many items. And
where that leaves an axis large it is taken by itself, since its arrays then fit in the cache.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import scipy

from judgelab.analyses.core.answers import answers_of
from judgelab.analyses.core.calls import units_of
from judgelab.analyses.core.groups import codes, with_columns
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import task_of
from judgestats import Array, Estimate, Sample

# More distinct scores than this go into bins before exact matches are counted.
MOST_LEVELS = 11
TRIAL_BINS = (2, 3, 4, 5, 7, 10)
MOST_LEVELS_MERGED = 1000
LARGE_AXIS = 50_000  # answers


@dataclass(frozen=True)
class Ratings:
    """Readable `answers` (`axis`, `unit`, `judge`, `answer`), and their `units` grouped by axis."""

    answers: pd.DataFrame
    units: Sample
    _found: dict[object, Any] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.answers, self.units))

    def __getitem__(self, column: str) -> "pd.Series[Any]":
        return self.answers[column]

    def by_axis(self, statistic: Callable[..., Any], *columns: str | Array) -> Any:
        """As `answers.groupby("axis")` with `statistic` of these columns, but all axes at once.

        The statistic also gets the sample of units, which knows their clusters.
        """
        if all(isinstance(column, str) for column in columns):
            if (key := (statistic, *columns)) not in self._found:
                self._found[key] = self._apply(statistic, columns)
            return self._found[key]
        return self._apply(statistic, columns)

    def count(self, *by: str) -> "pd.Series[float]":
        """The number of answers in each group."""
        counts = self.answers.assign(n=self.units.count[self.answers["unit"]])
        return counts.groupby(list(by))["n"].sum()

    def _apply(self, statistic: Callable[..., Any], columns: tuple[str | Array, ...]) -> Any:
        found = []
        for rows, named, units in self._parts:
            arrays = (named[x] if isinstance(x, str) else x[rows] for x in columns)
            found.append(statistic(*arrays, units))
        return found[0] if len(found) == 1 else _joined(found)

    @cached_property
    def _parts(self) -> list[tuple[slice, dict[str, Array], Sample]]:
        answers, units, n_axes = self.answers, self.units, self.units.n_groups
        named = {x: answers[x].to_numpy() for x in ("answer", "unit")}
        named["judge"] = codes(answers["judge"])
        if not 1 < n_axes < len(answers) / LARGE_AXIS or units.count.max() > 1:
            return [(slice(None), named, units)]
        first_units = units.group.searchsorted(np.arange(n_axes + 1))
        first_rows = codes(answers["axis"]).searchsorted(np.arange(n_axes + 1, dtype=np.int16))
        parts = []
        for (start, end), rows in zip(pairwise(first_units), pairwise(first_rows), strict=True):
            part = {name: column[slice(*rows)] for name, column in named.items()}
            part["unit"] = part["unit"] - start
            sample = units.take(np.arange(start, end), np.zeros(end - start, int), 1)
            parts.append((slice(*rows), part, sample))
        return parts


@shared
def ratings_of(frame: pd.DataFrame) -> Ratings:
    """The readable answers (`axis`, `unit`, `judge`, `answer`), and the units grouped by axis."""
    return ratings_from(answers_of(frame), units_by_axis(frame))


@shared
def labels_of(frame: pd.DataFrame) -> Ratings:
    """The ratings as κ sees them: fine-grained scores become the numbers of their `bins`."""
    is_fine, bins = is_fine_grained(frame), task_of(frame).study.bins
    if not is_fine.any():
        return ratings_of(frame)
    if is_fine.all():
        return binned(frame, bins)
    answers, units = ratings_of(frame)
    in_bins = bin_of(task_of(frame).rescaled(answers), bins)
    return ratings_from(
        answers, units, answers["answer"].mask(is_fine[codes(answers["axis"])], in_bins)
    )


@shared
def binned(frame: pd.DataFrame, bins: int) -> Ratings:
    """The ratings with each score as the number of its bin, of so many equal parts of the scale."""
    shared_bins = TRIAL_BINS if bins in TRIAL_BINS else (bins,)
    answers, units = _rounded_down(frame, shared_bins)
    return ratings_from(answers, units, answers["answer"] * bins // math.lcm(*shared_bins))


def bin_of(rescaled: Array, bins: int) -> Array:
    # A score on a cut belongs above it, even if 0.3 × 10 should come to 2.9999999999999996.
    place = rescaled * bins + 1e-9
    return np.floor(place, out=place).clip(max=bins - 1, out=place)


@shared
def is_fine_grained(frame: pd.DataFrame) -> Array:
    """Per axis, whether the scores have too many distinct values to count exact matches."""
    task, answers = task_of(frame), ratings_of(frame).answers
    if task.shape != "scores":
        return np.zeros(len(task.axes), bool)
    starts = np.searchsorted(codes(answers["axis"]), np.arange(1, len(task.axes), dtype=np.int16))
    by_axis = np.split(answers["answer"].to_numpy(), starts)
    return np.array([_has_more_levels(scores, MOST_LEVELS) for scores in by_axis])


@shared
def units_by_axis(frame: pd.DataFrame) -> Sample:
    units = units_of(frame)
    return Sample(units["cluster"], codes(units["axis"]), len(task_of(frame).axes))


def ratings_from(
    answers: pd.DataFrame, units: Sample, values: Any = None, apart: Array | None = None
) -> Ratings:
    """Ratings from any answers about these units, or from other `values` in their place.

    The `unit` of the result is a row of its own sample. Units that differ in `apart` stay apart.
    """
    values = np.asarray(answers["answer"] if values is None else values, float)
    answers = with_columns(answers[["axis", "unit", "judge"]], answer=values)
    kind = _kinds(answers, len(units))
    if kind is not None:
        kept, units = units.merged(kind if apart is None else kind * (apart.max() + 1) + apart)
        place = np.full(len(kind), -1)
        place[kept] = np.arange(len(kept))
        answers = answers.take(np.flatnonzero((place >= 0).take(answers["unit"].to_numpy())))
        answers = answers.assign(unit=place[answers["unit"].to_numpy()])
    return Ratings(answers.dropna(subset="answer") if answers["answer"].hasnans else answers, units)


@shared
def _rounded_down(frame: pd.DataFrame, bins: tuple[int, ...]) -> Ratings:
    """Each score as the nearest of these bins' cuts below it, in steps of 1 / their lcm."""
    (answers, units), steps = ratings_of(frame), math.lcm(*bins)
    cut_below = np.max([np.arange(steps) // (steps // n) * (steps // n) for n in bins], axis=0)
    step = bin_of(task_of(frame).rescaled(answers), steps).astype(np.int16)
    return ratings_from(answers, units, cut_below.astype(float)[step])


def _kinds(answers: pd.DataFrame, n_units: int) -> Array | None:
    """Per unit, the judges' answers as the digits of one number; None if too few would repeat."""
    values, judges = answers["answer"].to_numpy(), len(answers["judge"].cat.categories)
    if len(pd.unique(values[:10_000])) > MOST_LEVELS_MERGED:
        return None
    levels = pd.Index(pd.unique(values))
    if (len(levels) + 1) ** judges > 2**50:
        return None
    unit, judge = answers["unit"].to_numpy(), codes(answers["judge"])
    kind, place_values = np.zeros(n_units, int), (len(levels) + 1) ** np.arange(judges)
    for start in range(0, len(values), LARGE_AXIS):  # so that nothing large is allocated
        rows = slice(start, start + LARGE_AXIS)
        digits = levels.get_indexer(values[rows]) + 1  # an absent answer has the digit 0
        np.add.at(kind, unit[rows], digits * place_values.take(judge[rows]))
    return kind


def _joined(parts: list[Any]) -> Any:
    """Several axes' results as one: arrays, estimates, or tuples of those."""
    if isinstance(parts[0], tuple):
        return tuple(_joined(list(each)) for each in zip(*parts, strict=True))
    if not isinstance(parts[0], Estimate):
        return np.concatenate(parts, axis=-1)

    def influence() -> Any:
        tables = [part.influence().copy() for part in parts]
        for table in tables:
            table.resize(table.shape[0], max(other.shape[1] for other in tables))
        return scipy.sparse.vstack(tables, format="csr")

    names = "value", "centre", "error", "df"
    fields = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return Estimate(**fields, bounds=parts[0].bounds, influence=influence)


def _has_more_levels(scores: Array, than: int) -> bool:
    # The first scores mostly settle it.
    return len(pd.unique(scores[:1000])) > than or len(pd.unique(scores)) > than
