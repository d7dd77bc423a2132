"""The cases worth reading: errors against the gold first, then disputes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.calls import calls_of
from judgelab.analyses.core.gold import gold_of
from judgelab.analyses.core.groups import codes, numbered
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.core.task import Task, find, task_of
from judgelab.errors import InputError
from judgelab.frame import with_slots_swapped
from judgelab.reading.texts import load_texts
from judgestats.arrays import first_rows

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

    Errors against the gold lead, the largest `error` first, then the widest `dispute`. Both
    run from 0 to 1. A judge has the columns `answer.<judge>` and `reply.<judge>`, and for pairs
    asked in both orders also `answer_swapped.<judge>` and `reply_swapped.<judge>`, where
    `system_b` was shown first. Scores are those of the item's most telling `axis`.

    `judge` keeps the cases that this judge got wrong or left unanswered and, where there is no
    gold, those on which it was outvoted. `category`, `system` and `axis` keep their own.
    This is a list to read. To measure accuracy, label a random sample from `queue` instead.
    """
    filters = {"judge": judge, "category": category, "system": system, "axis": axis}
    book = casebook(with_settings(frame, **settings), filters)
    book = book.only(book.cases.index[book.cases["leads"]][:limit])
    if texts and len(book.cases):
        book = book.with_texts()
    found = book.cases.drop(columns=["thing", "leads"])
    return found.join(_by_judge(book.answers)).reset_index(drop=True)


def casebook(frame: pd.DataFrame, filters: dict[str, str | None] | None = None) -> Casebook:
    """Every case on every axis. For scores, an item's most telling axis `leads`."""
    task, answers = task_of(frame), _answers(frame)
    has_gold = answers["reference"].notna().any()
    given = {field: name for field, name in (filters or {}).items() if name is not None}
    matches = {field: _named(answers, field, name) for field, name in given.items()}
    is_own = matches.pop("judge", None)
    if matches:
        answers = answers[pd.DataFrame(matches).all(axis=1)]

    by_case = answers.groupby("case")
    found = answers.drop_duplicates("case").set_index("case").filter([*FACTS, "thing"])
    found["n_wrong"], found["n_missing"] = by_case["wrong"].sum(), by_case["missing"].sum()
    found["error"], found["dispute"] = by_case["error"].mean(), by_case["dispute"].mean()
    ranks = found[["error", "dispute", "n_missing"]].fillna(0).round(9).sort_index()
    if is_own is not None:
        own = answers[is_own[answers.index] & answers["faulted"]]
        ranks = own.groupby("case")[["error"]].mean().fillna(0).add_prefix("own_").join(ranks)
    found = found.loc[ranks.sort_values(list(ranks.columns), ascending=False, kind="stable").index]
    if task.shape != "scores":  # each question is a case of its own
        found["thing"] = found.index
    found["leads"] = ~found["thing"].duplicated()
    if not has_gold:
        found = found.drop(columns=["reference", "n_wrong", "error"])
    return Casebook(frame, found, answers).only(found.index)


def _answers(frame: pd.DataFrame) -> pd.DataFrame:
    """Each judge's answer in its first run, for a pair in each order."""
    task, calls = task_of(frame), calls_of(frame)
    calls = calls[calls["first_run"]].sort_values("answer", key=pd.isna, kind="stable")
    is_swapped = calls.get("swapped", np.zeros(len(calls), bool))
    calls = calls.assign(swapped=is_swapped).take(first_rows(numbered(calls["rating"], is_swapped)))
    calls = calls.reset_index(drop=True)
    calls["reference"] = gold_of(frame)["reference"].to_numpy()[calls["unit"]]

    answers = calls.rename(columns={"unit": "case", "first": "system_a", "second": "system_b"})
    answers = answers.filter([*FACTS, "case", "thing", "judge", "row", "swapped"]).assign(
        answer=task.names(calls),
        reference=task.names(calls, "reference"),
        **frame.filter(["verdict", "reason"]).take(calls["row"].to_numpy()).reset_index(drop=True),
        **_compared(task, calls),
    )
    has_axes = task.shape == "scores" or task.has_questions
    return answers if has_axes else answers.drop(columns="axis")


def _compared(task: Task, calls: pd.DataFrame) -> dict[str, pd.Series]:
    """Each answer set against the gold, and against the other answers to its case."""
    answer, case, axis = calls["answer"], calls["unit"], codes(calls["axis"])
    missing, distance = answer.isna(), (answer - calls["reference"]).abs()
    wrong = distance > task.tolerance[axis]
    if task.shape == "scores":
        error = distance * wrong / task.span[axis]
        from_middle = (answer - answer.groupby(case).transform("median")).abs()
        outvoted, dispute = from_middle > task.tolerance[axis], 2 * from_middle / task.span[axis]
    else:
        steps = np.maximum(task.offered.sum(axis=1) - 1, 1)[axis]
        error = (distance / (steps if task.level == "ordinal" else 1)).clip(upper=1)
        votes = answer.groupby([case, answer]).transform("size")
        most, n = (votes.groupby(case).transform(name) for name in ("max", "count"))
        level_at_the_top = (votes == most).groupby(case).transform("sum") > most
        outvoted = ~missing & ((votes < most) | level_at_the_top)
        dispute = (n - votes) / (n - 1).clip(lower=1)
    outvoted &= calls["reference"].isna()  # where there is gold, a vote says nothing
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
