"""The columns that could be the answers, in families that share a vocabulary or a scale."""

from collections.abc import Iterator
from typing import NamedTuple

from judgelab.reading import names
from judgelab.reading.layout.roles import Roles
from judgelab.reading.layout.survey import Leaf, differing
from judgelab.reading.values import as_number

LIKE_AN_ANSWER = names.ANY_ANSWER | names.A_CRITERION | names.A_JUDGE | names.A_MODEL
_MOST_COMPARED = 30  # columns


class Family(NamedTuple):
    kind: str  # `label`, `verdict` or `score`
    columns: list[Leaf]


def families(roles: Roles, found: list[Leaf], is_pair: bool) -> list[Family]:
    """Those that vary, that judges differ on and that are named like answers come first."""
    are_labels = bool(roles.study.labels or roles.study.ordered)
    numeric = [x for x in found if x.numbers is not None and not are_labels]
    wordy = [x for x in found if x not in numeric or {*x.words} <= {"0", "1"}]
    candidates = [Family("verdict", _verdicts(found, is_pair))]
    candidates += [Family("label", columns) for columns in _labels(roles, wordy, are_labels)]
    candidates += [Family("score", columns) for columns in _scores(numeric)]

    def doubts(family: Family) -> tuple[bool, ...]:
        is_varied = any(len(x.words) > 1 for x in family.columns)
        is_judged = any(judges_differ_on(roles, x.path) for x in family.columns[:3])
        is_named = any(x.path in LIKE_AN_ANSWER for x in family.columns)
        return not is_varied, not is_judged, not is_named, len(family.columns) < 2 and not is_named

    return sorted((family for family in candidates if family.columns), key=doubts)


def judges_differ_on(roles: Roles, path: str) -> bool:
    return differing({roles: path})[0] > 0


def _verdicts(found: list[Leaf], is_pair: bool) -> list[Leaf]:
    """Digits are taken to name slots only beside two outputs, or beside words that do."""
    naming = [x for x in found if x.names_slots or (is_pair and x.uses("0123", 0.9))]
    if is_pair:
        return naming or [x for x in found if x.path in names.VERDICT]
    return naming if any(x.numbers is None for x in naming) else []


def _labels(roles: Roles, wordy: list[Leaf], are_digits_labels: bool) -> Iterator[list[Leaf]]:
    if roles.has_judge_column:  # a column for each question, each with labels of its own
        questions = [x for x in wordy[:_MOST_COMPARED] if x.numbers is None]
        questions = [x for x in questions if judges_differ_on(roles, x.path)]
        if any(not x.uses(questions[0].words) for x in questions):
            yield questions
    while wordy:
        first = wordy[0]
        vocabulary = {word for x in wordy if x.uses(first.words, 0.1) for word in x.words}
        alike = [x for x in wordy if x is first or x.uses(vocabulary)]
        wordy = [x for x in wordy if x not in alike]
        if are_digits_labels or any(as_number(cell) is None for x in alike for cell in x.sample):
            yield alike


def _scores(numeric: list[Leaf]) -> list[list[Leaf]]:
    """All the numbers, those named like answers, and those on a small scale."""
    named = [x for x in numeric if x.path in LIKE_AN_ANSWER | names.GOLD | names.HUMAN]
    small = [[x for x in numeric if x.lies_within(-top, top)] for top in (1, 10)]
    # Fractions beside a judge's points are more often metrics of overlap than further axes.
    are_others_fractions = all(x.lies_within(0, 1) != (x in named) for x in numeric)
    return [named, numeric, *small] if are_others_fractions else [numeric, named, *small]
