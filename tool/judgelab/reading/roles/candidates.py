"""Columns that could hold answers, and which of them belong together."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from judgelab.reading.column import Column, is_prose
from judgelab.reading.limits import LARGE_SHARE, MOST
from judgelab.reading.roles import names
from judgelab.reading.table import Table
from judgelab.reading.values import NO, YES, answers, counts, typed_numbers
from judgelab.study import Study, fold

_UNLIKELY = names.CATEGORY | names.RUN | names.MODEL | names.SYSTEM | names.ANY_ID
_AS_DIGITS = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")


@dataclass(eq=False)
class Candidate:
    path: str
    numbers: np.ndarray | None  # if most of its cells hold one
    words: Counter[str]  # how often each is used, if there are few

    @property
    def is_unlikely(self) -> bool:
        """By its name."""
        if self.path in names.CIRCUMSTANCE or self.path in names.DERIVED:
            return True
        return self.path in _UNLIKELY and self.path not in names.A_JUDGE

    @property
    def is_binary(self) -> bool:
        return bool(self.words) and {*self.words} <= {"0", "1"}

    def lies_within(self, low: float, high: float) -> bool:
        numbers = self.numbers
        return numbers is not None and bool(np.mean((numbers >= low) & (numbers <= high)) > 0.5)

    def uses(self, words: Iterable[str], share: float = 0.5) -> bool:
        """Whether this share of its cells or more hold one of these words."""
        n_among = sum(self.words[word] for word in {*words} & {*self.words})
        return n_among >= share * max(self.words.total(), 1)


def meaning(word: str) -> str:
    return _AS_DIGITS.get(fold(word), fold(word))


def candidates(table: Table, paths: Iterable[str]) -> list[Candidate]:
    """All but the columns of ids or prose, and the empty ones."""
    return [found for path in paths if (found := _candidate(path, table[path], table.study))]


def _candidate(path: str, column: Column, study: Study) -> Candidate | None:
    if column.share(_may_be_an_answer) < LARGE_SHARE:
        return None
    seen = pd.Categorical(list(filter(_may_be_an_answer, column.sample))[: MOST["labels"] + 1])
    if len(seen) > MOST["labels"] and typed_numbers(seen, True)[1].mean() > 0.5:
        return None  # too many words for labels, and it would take long to try each as a number
    values, wrong = column.numbers(study)
    values = values[~np.isnan(values)]
    numbers = values if len(values) > wrong.sum() else None
    if path in names.ANY_ID and (numbers is None or (numbers % 1 == 0).all()):
        return None
    if numbers is not None and len(np.unique(numbers[:100_000])) > MOST["labels"]:
        return Candidate(path, numbers, Counter())

    usable = [cell for cell in column.text.categories.tolist() if _may_be_an_answer(cell)]
    words: Counter[str] = Counter()
    if len(usable) <= MOST["labels"]:
        for word, times in counts(answers(column.text.set_categories(usable), study)).items():
            words[meaning(word)] += times
    seldom_repeat = not words or len(words) > max(words.total() / 2, 10)
    return None if numbers is None and seldom_repeat else Candidate(path, numbers, words)


def _may_be_an_answer(cell: str) -> bool:
    return not (is_prose(cell) or cell.startswith("{"))


def on_one_scale(found: list[Candidate], study: Study) -> list[Candidate]:
    """The columns of numbers on the stated scale; with none, the most that could share one."""
    numeric = [each for each in found if each.numbers is not None]
    if study.scale:
        return [each for each in numeric if each.lies_within(*study.scale)]
    bands: dict[float, list[Candidate]] = {}
    for each in numeric:
        top = next((top for top in (1, 10, 100) if each.lies_within(-top, top)), np.inf)
        bands.setdefault(top, []).append(each)
    return max((bands[top] for top in sorted(bands)), key=len, default=[])


def with_one_vocabulary(found: list[Candidate], study: Study) -> list[Candidate]:
    """The columns that use the same labels; failing that, the likeliest by their names."""
    if study.labels:
        return [each for each in found if each.uses(map(meaning, study.labels))]
    spread = Counter(word for each in found for word in each.words)
    shared = {word for word, n_columns in spread.items() if n_columns > 1}
    alike = [each for each in found if each.uses(shared)]
    for word, _ in spread.most_common():
        if len(having := [each for each in alike if word in each.words]) > 1:
            words = {word for each in having for word in each.words}
            return [each for each in alike if each.uses(words)]
    usual = names.ANSWER | names.A_JUDGE | names.A_CRITERION
    return [each for each in found if each.path in usual] or found[-1:]
