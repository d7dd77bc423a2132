"""Labels that are named in running text. They show when the column `label` is not the judge's."""

from collections.abc import Iterator

import numpy as np

from judgelab.errors import InputError
from judgelab.reading import names
from judgelab.reading.column import ABRIDGED
from judgelab.reading.layout.roles import Roles
from judgelab.reading.limits import LARGE_SHARE, SEARCHED_ROWS
from judgelab.study import fold

_MOST_TEXTS = 20  # ignored columns that are searched


def replies_with_other_labels(roles: Roles) -> Iterator[str]:
    """Columns of the judges' own words that often name a label, and not the one in their row.

    An abridged column cannot be searched, so it is counted among them.
    """
    if roles.answer != "label" or not (paths := _replies(roles)):
        return
    labels = _first_labels(roles)
    for path in paths:
        texts = _first_cells(roles, path)
        is_abridged = any(text.startswith(ABRIDGED) for text in texts)
        if is_abridged or _often_differ(labels, _named_in(texts, labels)):
            yield path


def no_text_gives_another_answer(roles: Roles) -> None:
    """A text that names one label in nearly every row holds answers, and `label` may be gold."""
    labels = _first_labels(roles)
    ignored = [x for x in list(roles.spare)[:_MOST_TEXTS] if x not in roles.columns.values()]
    for path in [*_replies(roles), *ignored]:
        named = _named_in(_first_cells(roles, path), labels)
        answers = [word for words in named if len(words) == 1 for word in words]
        holds_answers = len(answers) > (1 - LARGE_SHARE) * len(labels) and len({*answers}) > 1
        if holds_answers and _often_differ(labels, named):
            label = roles.columns["label"]
            raise InputError(
                f"{roles.cells.name}: the text in {path!r} names a label, and often not the one in "
                f"{label!r}. If {label!r} is the gold, put the judge's answers in a column of "
                "their own. If it is the judge's answer, say so with --column label=NAME."
            )


def _replies(roles: Roles) -> list[str]:
    return [*roles.called(names.ANY_REPLY), *filter(None, [roles.columns.get("reply")])]


def _first_cells(roles: Roles, path: str) -> list[str]:
    first = np.arange(len(roles.cells)) < SEARCHED_ROWS
    return [cell or "" for cell in roles.cells[path].written(first)]


def _first_labels(roles: Roles) -> list[str]:
    return [fold(cell) for cell in _first_cells(roles, roles.columns["label"])]


def _named_in(texts: list[str], labels: list[str]) -> list[set[str]]:
    """For each text, all the labels that it names."""
    vocabulary = set(labels)
    return [names.words(text) & vocabulary for text in texts]


def _often_differ(labels: list[str], named: list[set[str]]) -> bool:
    n_others = sum(bool(x) and label not in x for x, label in zip(named, labels, strict=True))
    return n_others > LARGE_SHARE / 2 * len(labels)
