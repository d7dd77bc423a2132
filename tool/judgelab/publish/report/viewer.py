"""The cases that the page shows: as many as fit, and some for every choice of each filter."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from judgelab.frame import study_of
from judgelab.publish.cases import casebook
from judgelab.publish.report.privacy import are_texts

MOST_CASES = 400
MOST_JUDGES = 100  # in one case
# In characters. The more texts a case has, the shorter each is cut.
LONGEST_NAME, SHORTEST_TEXT, LONGEST_TEXT, TEXT_PER_CASE = 200, 300, 10_000, 60_000


@dataclass(frozen=True)
class ShownAnswer:
    said: str
    mark: str  # wrong, right, outvoted or missing; empty where none holds
    order: str  # for a pair, which system was in which slot
    reply: str


@dataclass(frozen=True)
class Case:
    place: int  # 0 is the most telling
    thing: int  # the same for an item's scores on each axis, of which the page shows one
    item: str
    facts: dict[str, str]
    texts: list[tuple[str, str]]  # each with its heading; empty where it is absent
    reference: str
    rows: dict[tuple[ShownAnswer, ...], list[str]]  # judges who answered alike share a row
    n_more_judges: int
    filters: dict[str, list[str]]


@dataclass(frozen=True)
class Viewer:
    cases: list[Case]  # in the order in which they get room
    n_all: int
    n_with_gold: int
    n_wrong: int  # among those
    n_disputed: int  # among those without a reference
    n_listed: int  # the wrong, disputed and unanswered; all, if none is wrong or disputed

    def within(self, room: int, size_of: Callable[[Case], int]) -> "Viewer":
        """With only as many cases as have sizes that add up to no more than `room`."""
        for number, case in enumerate(self.cases):
            room -= size_of(case)
            if room < 0:
                return replace(self, cases=self.cases[:number])
        return self

    @property
    def n_shown(self) -> int:
        return len({case.thing for case in self.cases})

    @property
    def has_texts(self) -> bool:
        replies = (answer.reply for case in self.cases for row in case.rows for answer in row)
        ids = pd.Series([case.item for case in self.cases], dtype=str)
        return any(case.texts for case in self.cases) or any(replies) or are_texts(ids)

    def choices(self) -> dict[str, list[str]]:
        """Each filter that these cases have, with its names."""
        found = {}
        for field in ("judge", "category", "system", "axis"):
            names = {name for case in self.cases for name in case.filters[field]}
            if names:
                found[field] = sorted(names, key=str.casefold)
        return found


def viewer_of(frame: pd.DataFrame, *, texts: bool) -> Viewer:
    whole = casebook(frame)
    flags = whole.answers.groupby("case")[["wrong", "outvoted", "faulted"]].any()
    listed, things = whole.cases, whole.cases["thing"]
    if flags[["wrong", "outvoted"]].any(axis=None):
        listed = listed[flags["faulted"][listed.index]]
    book = whole.only(_in_turns(listed, whole.answers)[:MOST_CASES])
    if texts:
        book = book.with_texts()

    slots_are_known = not study_of(frame).shuffled
    answers: dict[int, list[dict[Any, Any]]] = {}
    for answer in _records(book.answers.sort_values(["judge", "swapped"])):
        answers.setdefault(answer["case"], []).append(answer)
    cases = book.cases.assign(place=listed.index.get_indexer(book.cases.index)).reset_index()
    has_texts = not cases.filter(["text", "output", "output_a", "output_b"]).columns.empty
    return Viewer(
        cases=[
            _case(facts, answers[facts["case"]], slots_are_known, has_texts)
            for facts in _records(cases)
        ],
        n_all=things.nunique(),
        n_with_gold=things[whole.cases.filter(["reference"]).notna().any(axis=1)].nunique(),
        n_wrong=things[flags["wrong"]].nunique(),
        n_disputed=things[flags["outvoted"]].nunique(),
        n_listed=listed["thing"].nunique(),
    )


def _in_turns(cases: pd.DataFrame, answers: pd.DataFrame) -> pd.Index:
    """The first case of every judge, category, system and axis, then the second of each."""
    place = pd.Series(range(len(cases)), cases.index)
    faults = answers.loc[answers["faulted"], ["case", "judge"]].drop_duplicates()
    by_judge = place[faults["case"]].groupby(faults["judge"].array, observed=True).rank()
    leading = place[cases["leads"]]
    turns: list[pd.Series] = [leading.rank(), by_judge]
    choices = cases.filter(["category", "system", "system_a", "system_b", "axis"])
    for field, names in choices.items():
        turns.append((place if field == "axis" else leading).groupby(names, observed=True).rank())
    turn = pd.concat(turns).groupby(level=0).min()
    return turn.reindex(place.index).sort_values(kind="stable").index


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """The rows, each without its empty cells."""
    rows = table.to_dict("records")
    return [{name: value for name, value in row.items() if pd.notna(value)} for row in rows]


def _case(
    facts: dict[str, Any], answers: list[dict[str, Any]], slots_are_known: bool, has_texts: bool
) -> Case:
    systems = [_name(facts[key]) for key in ("system", "system_a", "system_b") if key in facts]
    headings = {"text": "Input", "output": "Output"}
    if "system_a" in facts:
        del headings["output"]
        headings |= {"output_a": f"Answer of {systems[0]}", "output_b": f"Answer of {systems[1]}"}
    n_texts = len(headings) + sum("reply" in answer for answer in answers)
    longest = max(SHORTEST_TEXT, min(LONGEST_TEXT, TEXT_PER_CASE // n_texts))

    by_judge: dict[str, list[ShownAnswer]] = {}
    faulted = list(dict.fromkeys(_name(one["judge"]) for one in answers if one["faulted"]))
    for answer in answers:
        pair = systems if "system_a" in facts and slots_are_known else []
        by_judge.setdefault(_name(answer["judge"]), []).append(_answer(answer, pair, longest))
    rows: dict[tuple[ShownAnswer, ...], list[str]] = {}
    for judge in list(dict.fromkeys([*faulted, *by_judge]))[:MOST_JUDGES]:
        rows.setdefault(tuple(by_judge[judge]), []).append(judge)

    named: dict[str, str] = {
        key: _name(facts[key]) for key in ("system", "category", "axis") if key in facts
    }
    filters = {key: [named[key]] if key in named else [] for key in ("category", "axis")}
    return Case(
        place=facts["place"],
        thing=facts["thing"],
        item=_name(facts["item"]),
        facts=named,
        texts=[
            (title, _cut(facts.get(key, ""), LONGEST_TEXT))
            for key, title in headings.items()
            if has_texts
        ],
        reference=_name(facts.get("reference", "")),
        rows=rows,
        n_more_judges=max(len(by_judge) - MOST_JUDGES, 0),
        filters=filters | {"judge": faulted[:MOST_JUDGES], "system": systems},
    )


def _answer(answer: dict[str, Any], pair: list[str], longest: int) -> ShownAnswer:
    mark = next((mark for mark in ("missing", "wrong", "outvoted") if answer[mark]), "")
    if not mark and "reference" in answer:
        mark = "right"
    said = _name(answer.get("answer", answer.get("reason", "no readable answer")))
    order = ""
    if pair:
        first, second = reversed(pair) if answer["swapped"] else pair
        order = f"With {first} as A and {second} as B"
        if answer.get("verdict") in ("A", "B"):
            said = f"{answer['verdict']} ({said})"
    return ShownAnswer(said, mark, order, _cut(answer.get("reply", ""), longest))


def _name(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return _cut(str(value), LONGEST_NAME)


def _cut(text: str, longest: int) -> str:
    """The start and the end of a long text: a judge's conclusion is usually at the end."""
    if len(text) <= longest:
        return text
    start, end = longest * 2 // 3, longest // 3
    return f"{text[:start]} [… {len(text) - start - end:,} characters left out …] {text[-end:]}"
