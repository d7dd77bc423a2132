"""The cases worth reading: errors against the reference first, then disputes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.graded import was_asked
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import questions_of
from judgelab.analyses.core.reference import reference_if_any
from judgelab.analyses.core.rows import find, run_numbers
from judgelab.errors import InputError
from judgelab.frame import shape_of, study_of, with_slots_swapped
from judgelab.metrics import Array
from judgelab.metrics.groups import first_per
from judgelab.reading.texts import load_texts

# What is the same in all the answers to a case. A pair's systems are in the order of their names.
FACTS = ["item", "system", "system_a", "system_b", "axis", "category", "reference"]
MOST_JUDGE_COLUMNS = 100


@dataclass(frozen=True)
class Casebook:
    """The cases, most telling first, and the answers given on them.

    `cases` is indexed by a case number. `answers` has a row per judge and order, with the `case`,
    the frame's `row` by position, and whether the answer is `wrong` or `outvoted`.
    """

    frame: pd.DataFrame
    cases: pd.DataFrame
    answers: pd.DataFrame

    def with_texts(self) -> "Casebook":
        """With each case's input and outputs, and each answer's `reply`, where there are any."""
        texts = load_texts(self.frame.iloc[self.answers["row"]].set_axis(self.answers.index))
        texts = with_slots_swapped(texts, self.answers["swapped"])
        texts = texts.rename(columns={"answer_a": "output_a", "answer_b": "output_b"})
        shared = texts[["text", "output", "output_a", "output_b"]].dropna(axis=1, how="all")
        cases = self.cases.join(shared.groupby(self.answers["case"]).first())
        replies = texts[["reply"]].dropna(axis=1, how="all")
        return Casebook(self.frame, cases, self.answers.join(replies))

    def only(self, numbers: pd.Index) -> "Casebook":
        answers = self.answers[self.answers["case"].isin(numbers)]
        return Casebook(self.frame, self.cases.loc[numbers], answers)


def cases(
    frame: pd.DataFrame,
    *,
    judge: str | None = None,
    category: str | None = None,
    system: str | None = None,
    axis: str | None = None,
    limit: int | None = None,
    texts: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """A row per item, most telling first: its texts, the `reference`, and each judge's answer.

    Errors against the reference lead, the largest `error` first, then the widest `dispute`. Both
    run from 0 to 1. A judge has the columns `answer.<judge>` and `reply.<judge>`, and for pairs
    asked in both orders also `answer_swapped.<judge>` and `reply_swapped.<judge>`, where
    `system_b` was shown first. Scores are those of the item's most telling `axis`.

    `judge` keeps the cases that this judge got wrong or left unanswered and, where there is no
    reference, those on which it was outvoted. `category`, `system` and `axis` keep their own.
    This is a list to read. To measure accuracy, label a random sample from `queue` instead.
    """
    filters = {"judge": judge, "category": category, "system": system, "axis": axis}
    book = casebook(frame, filters, **settings)
    book = book.only(book.cases.index[:limit])
    if texts and len(book.cases):
        book = book.with_texts()
    return book.cases.join(_by_judge(book.answers)).reset_index(drop=True)


def casebook(
    frame: pd.DataFrame, filters: dict[str, str | None] | None = None, **settings: Any
) -> Casebook:
    study_of(frame)  # says so if this is not a frame from `read`
    frame = frame.reset_index(drop=True)
    answers = pd.concat(_answers(frame, settings), ignore_index=True)
    has_reference = answers["reference"].notna().any()
    given = {field: name for field, name in (filters or {}).items() if name is not None}
    matches = {field: _named(answers, field, name) for field, name in given.items()}
    is_own = matches.pop("judge", None)
    if matches:
        answers = answers[pd.DataFrame(matches).all(axis=1)]

    by_case = answers.groupby("case")
    found = answers.drop_duplicates("case").set_index("case").filter(FACTS)
    found["n_wrong"], found["n_missing"] = by_case["wrong"].sum(), by_case["missing"].sum()
    found["error"], found["dispute"] = by_case["error"].mean(), by_case["dispute"].mean()
    ranks = found[["error", "dispute", "n_missing"]].fillna(0).round(9).sort_index()
    if is_own is not None:
        own = answers[is_own[answers.index] & answers["faulted"]]
        ranks = own.groupby("case")[["error"]].mean().fillna(0).add_prefix("own_").join(ranks)
    found = found.loc[ranks.sort_values(list(ranks.columns), ascending=False, kind="stable").index]
    if shape_of(frame) == "scores":
        found = found[~found.filter(["item", "system"]).duplicated()]
    if not has_reference:
        found = found.drop(columns=["reference", "n_wrong", "error"])
    return Casebook(frame, found, answers).only(found.index)


def _answers(frame: pd.DataFrame, settings: dict[str, Any]) -> Iterator[pd.DataFrame]:
    """Axis by axis, each judge's first answer to each item, in each order of a pair."""
    n_cases = 0
    for asked in questions_of(frame).values() or [frame]:
        panel = Panel.of(asked, **settings)
        reference = reference_if_any(panel)
        truths = reference.answers if reference else {}
        for axis, given in panel.call_answers.items():
            calls = _first_calls(panel, axis)
            item, answer = panel.call_item[calls], given[calls]
            truth = truths.get(axis, np.full(panel.n_items, np.nan))[item]
            answers = _facts(panel, calls).assign(
                case=n_cases + item,
                answer=panel.answer_names(answer, item),
                reference=panel.answer_names(truth, item),
                **_compared(panel, answer, truth, item),
            )
            yield answers.assign(axis=axis) if panel.shape == "scores" else answers
            n_cases += panel.n_items


def _first_calls(panel: Panel, axis: str) -> Array:
    """The positions of the calls that the tables count as the judges' answers."""
    if panel.shape == "verdicts":
        return panel.pairs.first_calls
    asked = np.flatnonzero(was_asked(panel, axis))
    if not panel.has_repeats:
        return asked
    order = run_numbers(panel.calls), np.isnan(panel.call_answers[axis]), panel.variant
    return asked[first_per(panel.call_rating[asked], *(key[asked] for key in order))]


def _facts(panel: Panel, calls: Array) -> pd.DataFrame:
    rows = panel.calls.filter([*FACTS, "judge", "verdict", "reason"]).iloc[calls]
    rows = rows.assign(row=rows.index, swapped=False)
    if panel.shape == "verdicts":
        first, second = panel.item_systems[:, panel.call_item[calls]]
        rows["system_a"] = pd.Categorical.from_codes(first, panel.pairs.systems)
        rows["system_b"] = pd.Categorical.from_codes(second, panel.pairs.systems)
        rows["swapped"] = panel.pairs.swapped[calls]
    return rows


def _compared(panel: Panel, answer: Array, truth: Array, item: Array) -> dict[str, Array]:
    """Each answer set against the reference, and against the other answers to its item."""
    missing, distance = np.isnan(answer), np.abs(answer - truth)
    wrong = distance > panel.tolerance
    if panel.shape == "scores":
        span = panel.high - panel.low
        error = distance * wrong / span
        from_middle = np.abs(answer - pd.Series(answer).groupby(item).transform("median").values)
        outvoted, dispute = from_middle > panel.tolerance, 2 * from_middle / span
    else:
        steps = max(len(panel.labels) - 1, 1)
        error = distance / steps if panel.level == "ordinal" else np.sign(distance)
        votes = pd.Series(answer).groupby([item, answer]).transform("size")
        most, n = (votes.groupby(item).transform(name) for name in ("max", "count"))
        level_at_the_top = (votes == most).groupby(item).transform("sum") > most
        outvoted = ~missing & ((votes < most) | level_at_the_top).to_numpy()
        dispute = ((n - votes) / (n - 1).clip(lower=1)).to_numpy()
    outvoted &= np.isnan(truth)  # where the truth is known, a vote says nothing
    flags = {"missing": missing, "wrong": wrong, "outvoted": outvoted}
    return flags | {"faulted": missing | wrong | outvoted, "error": error, "dispute": dispute}


def _named(table: pd.DataFrame, field: str, name: str) -> pd.Series:
    """Which rows have this name in the field. A pair has two systems."""
    columns = table.filter([field, f"{field}_a", f"{field}_b"])
    if columns.columns.empty:
        raise InputError(f"The data has no {field}, so there is no {field} {name!r} to keep.")
    names = sorted({one for _, column in columns.items() for one in column.dropna().unique()})
    return columns.isin([find(str(name), names, f"The {field}")]).any(axis=1)


def _by_judge(answers: pd.DataFrame) -> pd.DataFrame:
    """A row per case. A crowd of judges would not fit in columns, so it goes in dictionaries."""
    answers = answers.sort_values(["judge", "swapped"]).set_index("case", drop=False)
    second_order = answers.duplicated(["case", "judge"]).to_numpy()
    fields = [name for name in ("answer", "reply") if name in answers]
    columns = {}
    if answers["judge"].nunique() > MOST_JUDGE_COLUMNS:
        for swapped, own in answers.groupby(second_order):
            for field in fields:
                pairs = pd.Series(list(zip(own["judge"], own[field], strict=True)), own.index)
                gathered = pairs.groupby(level=0).agg(list).map(dict)
                columns[f"{field}_swapped" if swapped else field] = gathered
    else:
        for (judge, is_second), own in answers.groupby(["judge", second_order], observed=True):
            for field in fields:
                name = f"{field}_swapped" if is_second else field
                columns[f"{name}.{judge}"] = own[field]
    return pd.DataFrame(columns)
