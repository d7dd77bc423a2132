"""The model judges' answers to one question, as arrays.

An *item* is one thing judged: with systems, each system's output is an item of its own. A *call* is
a row of the frame. A *rating* is one judge's answer to one item, from all its calls on that item.
Items and judges are numbered from 0.
"""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core import _patterns, rows, shared
from judgelab.analyses.core.pairs import FIRST, SECOND, Pairs, fails
from judgelab.errors import InputError, NotApplicable
from judgelab.frame import DRAWS, Shape, names_under, shape_of
from judgelab.metrics import Array, Estimate, Ratings, Sample, mean_of_known
from judgelab.metrics.groups import (
    count_distinct,
    first_per,
    first_positions,
    mean_by,
    positions_of,
    renumbered,
)
from judgelab.study import Study

# More distinct scores than this go into bins before exact matches are counted.
MOST_LEVELS = 11
Result = TypeVar("Result")


class Panel:
    def __init__(self, frame: pd.DataFrame, study: Study) -> None:
        self.frame, self.study, self.shape = rows.checked(frame), study, shape_of(frame)
        self.question = rows.question_of(self.frame)
        self.calls, self.arm = rows.panel_rows(self.frame, study.arm)
        self.call_item = renumbered(rows.item_keys(self.calls))
        self.call_judge, self.judges = rows.used_codes(self.calls["judge"])
        self.n_items = int(self.call_item.max()) + 1
        self.call_rating = renumbered(self.call_item, self.call_judge)
        self.has_repeats = bool(self.call_rating.max() + 1 < len(self.calls))
        if self.has_repeats:
            self.rating_call = call = first_positions(self.call_rating)
            self.rating_item, self.rating_judge = self.call_item[call], self.call_judge[call]
            self._refuse_duplicate_calls()
        else:
            self.call_rating = self.rating_call = np.arange(len(self.calls))
            self.rating_item, self.rating_judge = self.call_item, self.call_judge
        self.low, self.high = study.scale or (0.0, 1.0)
        self.target = self._find_target()
        self._computed: dict[tuple[Any, ...], Any] = {}

    @staticmethod
    def of(frame: pd.DataFrame, **settings: Any) -> "Panel":
        """The panel of a frame from `read`. A setting that is None is left as the frame has it."""
        if isinstance(frame, SharedFrame) and all(value is None for value in settings.values()):
            return frame.panel
        return Panel(frame, rows.study_with(frame, **settings))

    def need(self, *shapes: Shape, judges: int = 1) -> None:
        """Raise NotApplicable unless the data has one of these shapes, and enough judges."""
        if self.shape not in shapes:
            raise NotApplicable(f"needs {' or '.join(shapes)}, and this data has {self.shape}")
        if len(self.judges) < judges:
            raise NotApplicable("needs a panel of at least two judges, and this data has one")

    def once(self, compute: Callable[..., Result], *arguments: Any) -> Result:
        """`compute(panel, *arguments)`, kept for the other tables that this panel serves."""
        key = (compute, *arguments)
        if key not in self._computed:
            self._computed[key] = compute(self, *arguments)
        return self._computed[key]

    # The items.

    def of_items(self, column: str) -> pd.Series:
        """Per item, a column's value."""
        return self.calls[column].iloc[self._item_call].reset_index(drop=True)

    @cached_property
    def items(self) -> pd.DataFrame:
        """Per item, its `item` id, and its `system` where there is one."""
        return pd.DataFrame({x: self.of_items(x) for x in ("item", "system") if x in self.calls})

    def item_groups(self, column: str) -> tuple[Array, pd.Index]:
        """Per item, the number of its `category` or `system`; and their names, sorted."""
        if column not in self.calls:
            return np.zeros(self.n_items, int), pd.Index(["all items"])
        numbers, names = rows.codes(self.of_items(column))
        place, used = pd.factorize(numbers)
        names = names.append(pd.Index([f"(no {column})"]))[used]
        return names.argsort().argsort()[place], names.sort_values()

    @property
    def categories(self) -> tuple[Array, pd.Index]:
        return self.once(Panel.item_groups, "category")

    @cached_property
    def sample(self) -> Sample:
        """The items, in their clusters. `sample.take(items)` gives that of some of them."""
        ids = {name: self.of_items(name) for name in ("item", "cluster") if name in self.calls}
        return rows.sample_of(pd.DataFrame(ids))

    @cached_property
    def n_clusters(self) -> int:
        return int(self.sample.cluster.max()) + 1

    @cached_property
    def item_systems(self) -> Array:
        """Per pair, its first and second system by name: two rows."""
        return self.pairs.rating_systems[:, self.call_rating[self._item_call]]

    # The answers.

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.calls, self.call_rating, self.rating_judge)

    @cached_property
    def both_orders(self) -> bool:
        return self.shape == "verdicts" and bool(self.pairs.in_both_orders.any())

    @cached_property
    def labels(self) -> pd.Index:
        """What the answers' numbers stand for, with labels or verdicts."""
        if self.shape == "verdicts":
            two = len(self.pairs.systems) == 2
            sides = self.pairs.systems if two else ["first system", "second system"]
            return pd.Index([*sides, *DRAWS])
        columns = [self.frame[name] for name in ("label", "gold") if name in self.frame]
        if self.question:  # the other questions' labels are not this one's
            columns = [column.cat.remove_unused_categories() for column in columns]
        seen = {label for column in columns for label in column.cat.categories}
        stated = [x for x in self.study.labels or () if x in seen or not self.question]
        if self.study.labels and seen - set(stated):
            raise InputError(f"{min(seen - set(stated))!r} is not among the stated labels.")
        return pd.Index(stated or sorted(seen, key=float if self.study.ordered else str), dtype=str)

    def label_numbers(self, column: pd.Series) -> Array:
        """Each label's place in `labels`, or NaN."""
        numbers, names = rows.codes(column)
        return np.append(self.labels.get_indexer(names), np.nan)[numbers]

    def answer_names(self, answers: Array, item: Array) -> Array:
        """Answers on these items as people would write them: a score, a label, or who won."""
        if self.shape == "scores":
            return answers
        numbers = np.nan_to_num(answers, nan=-2).astype(int)
        names = np.array([*self.labels, None, "inconsistent"], object)[numbers]
        if self.shape == "verdicts":
            won = (numbers == FIRST) | (numbers == SECOND)
            names[won] = self.pairs.systems[self.item_systems[numbers[won], item[won]]]
        return names

    @property
    def level(self) -> str:
        """The answers' level of measurement."""
        if self.shape == "scores":
            return "interval"
        return "ordinal" if self.study.ordered and self.shape == "labels" else "nominal"

    @cached_property
    def possible_order(self) -> Array | None:
        """Each label's rank, if they look ordered (digits, or a list) but were not said to be."""
        if self.level != "nominal" or self.shape != "labels" or len(self.labels) < 3:
            return None
        if all(label.removeprefix("-").isdecimal() for label in self.labels):
            return np.argsort([int(label) for label in self.labels]).argsort()
        return np.arange(len(self.labels)) if self.study.labels else None

    @cached_property
    def call_answers(self) -> dict[str, Array]:
        """Per axis, a number for each call: a score, or a place in `labels`. NaN is missing."""
        if self.shape == "verdicts":
            return {self.question or "verdict": self.pairs.answer}
        if self.shape == "labels":
            return {self.question or "label": self.label_numbers(self.calls["label"])}
        axes = names_under(self.calls, "score")
        scores = {axis: self.calls[f"score.{axis}"].to_numpy(float) for axis in axes}
        for axis, values in scores.items():
            if np.fmin.reduce(values) < self.low or np.fmax.reduce(values) > self.high:
                raise InputError(f"{axis} has scores off the scale. Give `read` the right scale.")
        return scores

    @cached_property
    def answers(self) -> dict[str, Array]:
        """Per axis, each rating's one answer: from the first run, and the first axis order."""
        if self.shape == "verdicts":
            return dict.fromkeys(self.call_answers, self.pairs.combined)
        if not self.has_repeats:
            return self.call_answers
        run = rows.run_numbers(self.calls)
        in_first_run = run == run[first_per(self.call_rating, run)][self.call_rating]
        calls = np.flatnonzero(in_first_run)[np.argsort(self.variant[in_first_run], kind="stable")]
        first = pd.DataFrame(self.call_answers).iloc[calls].groupby(self.call_rating[calls]).first()
        return {axis: first[axis].to_numpy() for axis in self.call_answers}

    @property
    def axis(self) -> str:
        """The name of the one axis that labels and verdicts have."""
        return next(iter(self.call_answers))

    def without_lone_axis(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table, with its `axis` column only if there are several."""
        return table if len(self.answers) > 1 else table.drop(columns="axis")

    @cached_property
    def variant(self) -> Array:
        """Per call, a number for the order in which it showed the systems or the axes."""
        if self.shape == "verdicts":
            return self.pairs.swapped.astype(int)
        if "axis_order" not in self.calls:
            return np.zeros(len(self.calls), int)
        numbers, orders = rows.codes(self.calls["axis_order"])
        return np.append(orders.argsort().argsort() + 1, 0)[numbers]

    def axis_place(self, axis: str) -> Array:
        """Per call, the axis's place in its `axis_order`, from 1. It is 0 if the order lacks it."""
        numbers, texts = rows.codes(self.calls["axis_order"])
        orders = [json.loads(text) for text in texts]
        places = [order.index(axis) + 1 if axis in order else 0 for order in orders]
        return np.array([*places, 0])[numbers]

    def flagged(self, target: str, answers: Array, item: Array) -> Array:
        """1 where, by these answers on these items, the label occurs or the system fails."""
        if self.shape == "labels":
            return is_label(answers, list(self.labels).index(target))
        return fails(answers, self.item_systems[:, item], list(self.pairs.systems).index(target))

    def flags(self, target: str) -> Array:
        """`flagged` for each rating. Both orders are averaged."""
        if self.shape == "labels":
            return self.flagged(target, self.answers[self.axis], self.rating_item)
        by_order = [self.flagged(target, x, self.rating_item) for x in self.pairs.by_order.T]
        return mean_of_known(np.array(by_order))

    @property
    def span(self) -> float:
        """The range of the scores, or of the places of ordered labels."""
        return self.high - self.low if self.shape == "scores" else len(self.labels) - 1

    @property
    def tolerance(self) -> float:
        """How far apart two answers may be, and still count as the same."""
        if self.shape != "scores":
            return 0
        return self.study.tolerance * (self.high - self.low) + 1e-9

    def rescaled(self, scores: Array) -> Array:
        """From the user's scale to 0–1."""
        if (self.low, self.high) == (0, 1):
            return scores
        return (scores - self.low) / (self.high - self.low)

    def is_fine_grained(self, axis: str) -> bool:
        """Whether the scores have too many distinct values to count exact matches."""
        return self.shape == "scores" and self.ratings(axis).has_levels(MOST_LEVELS + 1)

    def bin_of(self, scores: Array, bins: int) -> Array:
        """Which of so many equal parts of the scale each score is in."""
        # A score on a cut belongs above it, even if 0.3 × 10 should come to 2.9999999999999996.
        return (self.rescaled(scores) * bins + 1e-9).astype(int).clip(max=bins - 1)

    # What the metrics take.

    def ratings(self, axis: str) -> Ratings:
        """An axis's answers: labels as integers, scores on the user's scale."""
        return self.once(Panel._ratings, axis)

    def as_labels(self, axis: str) -> Ratings:
        """The answers as κ sees them: in `bins`, if the scores are fine-grained."""
        if self.is_fine_grained(axis):
            return self.binned(axis, self.study.bins)
        return self.ratings(axis)

    def binned(self, axis: str, bins: int) -> Ratings:
        """An axis's scores, in so many equal parts of the scale."""
        return self.once(Panel._binned, axis, bins)

    def means_on_both(self, a: str, b: str) -> tuple[Array, Array, Sample]:
        """The items' mean scores on two axes, NaN where there is none; and their sample."""
        both = [self.ratings(a), self.ratings(b)]
        sample = _patterns.joint_sample(self.sample, [one.sample.row for one in both])
        item = sample.for_each_row(np.arange(self.n_items))
        x, y = (one.sample.for_each_item(np.where(one.n, one.mean, np.nan))[item] for one in both)
        return x, y, sample

    def ratings_of(self, values: Array, by: Array | None = None) -> Ratings:
        """From any number per rating. `sample.for_each_row(by)` then gives the items' groups."""
        ratings = _patterns.by_pattern(self._unmerged.with_values(values), by)
        return ratings.where(~np.isnan(ratings.value))

    def ratings_on_both(self, a: str, b: str) -> list[Ratings]:
        """Two axes' scores, wherever a judge gave an item both."""
        first, second = self.ratings(a), self.ratings(b)
        if first.item is second.item:  # nothing was merged, and nothing is missing
            return [first, second]
        sample = _patterns.joint_sample(self.sample, [first.sample.row, second.sample.row])
        both = [self._unmerged.with_values(self.answers[axis]) for axis in (a, b)]
        both = [_patterns.one_item_per_row(ratings, sample) for ratings in both]
        return [ratings.where(~np.isnan(both[0].value + both[1].value)) for ratings in both]

    def item_mean(self, per_rating: Array) -> Array:
        """Per item, the mean over its judges."""
        return mean_by(self.rating_item, per_rating)

    def judge_totals(self, per_rating: Array) -> Array:
        return np.bincount(self.rating_judge, per_rating).astype(int)

    def judge_rates(self, hits: Array, trials: Any = 1) -> Estimate:
        """Per judge, Σ hits / Σ trials over its ratings."""
        return metrics.rate(hits, trials, sample=self.rating_sample, group=self.rating_judge)

    @cached_property
    def rating_sample(self) -> Sample:
        """The ratings in their items' clusters, for statistics that take each judge apart."""
        return self.sample.take(self.rating_item)

    @cached_property
    def judges_ratings(self) -> list[Array]:
        """For each judge, the positions of its ratings."""
        return positions_of(self.rating_judge, len(self.judges))

    @cached_property
    def _item_call(self) -> Array:
        return first_positions(self.call_item)

    def _ratings(self, axis: str) -> Ratings:
        ratings = self.ratings_of(self.answers[axis])
        return ratings if self.shape == "scores" else ratings.as_labels()

    def _binned(self, axis: str, bins: int) -> Ratings:
        for narrow_bins in (20, 21):  # most numbers of bins divide one, whose items are merged
            if bins < narrow_bins and narrow_bins % bins == 0:
                ratings = self.binned(axis, narrow_bins)
                numbers = ratings.value // (narrow_bins // bins)
                break
        else:
            ratings = self.ratings(axis)
            numbers = self.bin_of(ratings.value, bins)
        return _patterns.by_pattern(ratings.with_values(numbers))

    @cached_property
    def _unmerged(self) -> Ratings:
        """Every rating, with no values yet."""
        return Ratings(self.rating_item, self.rating_judge, np.empty(0), self.sample)

    def _find_target(self) -> str | None:
        if self.study.target is None or self.shape == "scores":
            return None
        if self.shape == "verdicts":
            return rows.find(self.study.target, self.pairs.systems, "--target")
        columns = (self.frame[name] for name in ("label", "gold") if name in self.frame)
        of_any_question = [label for column in columns for label in column.cat.categories]
        target = rows.find(self.study.target, [*self.labels, *of_any_question], "--target")
        return target if target in self.labels else None

    def _refuse_duplicate_calls(self) -> None:
        run = renumbered(rows.run_numbers(self.calls) + 1)
        if count_distinct(self.call_rating, self.variant, run) < len(self.calls):
            raise InputError(
                "Some calls have several rows, as after a merge that matched an item twice, or "
                "after a column such as `system` or `run` was dropped. Keep one row per call."
            )


class SharedFrame(shared.SharedFrame):
    """A frame that nobody edits, so that the tables of one summary can share its panel.

    Anything that pandas derives from it is an ordinary frame again.
    """

    @cached_property
    def panel(self) -> Panel:
        return Panel.of(pd.DataFrame(self))

    @cached_property
    def questions(self) -> dict[str, "SharedFrame"]:
        by_question = self.groupby("axis", observed=True, dropna=False, sort=False)
        return {str(question): SharedFrame(asked) for question, asked in by_question}


def is_label(answers: Array, label: int) -> Array:
    return np.where(np.isnan(answers), np.nan, answers == label)
