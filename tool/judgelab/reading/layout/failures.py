"""Scripts write 0 or `fail` where a call failed, and say so in another column."""

import re
from collections.abc import Iterator

import numpy as np

from judgelab.reading import names
from judgelab.reading.cells import Cells
from judgelab.reading.column import Column
from judgelab.reading.layout.roles import Roles
from judgelab.reading.limits import MOST
from judgelab.reading.values import as_failures, as_false, looked_up, says_success, shown

_AN_ERROR = re.compile(r"error|exception|traceback|time[d ]*out|rate.?limit", re.IGNORECASE)
_STARTS_AS_AN_ERROR = re.compile(r"^\W*(\w*(error|exception) *[:(]|traceback)", re.IGNORECASE)
_CHANCE = 1e-4  # below which a coincidence is not believed
_MOST_STATES = 6  # in a column such as `finish_reason`
_MOST_ANSWERS = 20  # columns that are looked at


def failed_rows(cells: Cells, path: str) -> np.ndarray:
    """Those that are true or hold an error. Among the judges' own words, an error comes first."""
    column, failed = cells[path], as_failures(cells.ids(path))
    are_replies = path in names.ANY_REPLY and column.has_words and failed.mean() > 0.9
    return _matching(column, _STARTS_AS_AN_ERROR) if are_replies else failed


def no_answer_stands_for_a_failure(roles: Roles) -> None:
    """The rows that a column marks must not all have one answer, unless by chance."""
    if {"failed", "succeeded"} & {*roles.stated, *roles.columns}:
        return
    for path in _possible_marks(roles):
        for marked, field, says_so in _marks(roles, path):
            columns = [roles.cells.ids(x).codes for x in roles.answer_paths[:_MOST_ANSWERS]]
            # A script that leaves a failed call's answer blank has no need of a stand-in.
            marked = marked & np.all([answers >= 0 for answers in columns], axis=0)
            if any(_have_one_answer(answers, marked, says_so) for answers in columns):
                cell = str(roles.cells.ids(path)[int(np.argmax(marked))])
                raise roles.stop(
                    f"the {marked.sum():,} rows where {path!r} is like {shown(cell)} all have one "
                    "answer, so it may stand for a call that failed. If so, give --column "
                    f"{field or 'failed'}=NAME. If not, give --column failed= instead.",
                    *[{field: path}] * bool(field),
                    *[{"failed": ""}] * (not says_so),
                )


def _have_one_answer(answers: np.ndarray, marked: np.ndarray, says_so: bool) -> bool:
    own, others = answers[marked], answers[~marked & (answers >= 0)]
    if not (len(own) and len(others) and (own == own[0]).all()):
        return False
    is_odd = np.mean(np.append(others == own[0], True)) ** len(own) < _CHANCE
    return says_so or bool(is_odd and len(np.unique(others)) > 1)


def _possible_marks(roles: Roles) -> list[str]:
    paths = [*roles.spare, *(roles.columns[x] for x in ("reply", "reason") if x in roles.columns)]
    if meta := roles.columns.get("meta"):
        paths += [f"{meta}.{key}" for key in roles.cells[meta].keys if key in names.FAILURE]
    return [path for path in paths[: MOST["axes"]] if path not in names.DERIVED]


def _marks(roles: Roles, path: str) -> Iterator[tuple[np.ndarray, str, bool]]:
    """Rows that it may mark, the field that would read it so, and whether it says that it does."""
    column = roles.cells[path]
    if path in names.FAILURE and not as_failures(column.ids).all():
        yield as_failures(column.ids), "failed", True
    elif path in names.ANY_REPLY and column.share(_STARTS_AS_AN_ERROR.search):
        yield failed_rows(roles.cells, path), "failed", False
    elif column.share(_AN_ERROR.search) > 0.5:
        yield _matching(column, _AN_ERROR), "failed", False
    elif len(column.sample) <= _MOST_STATES and column.share(says_success) > 0.5:
        yield as_failures(column.ids), "failed", False
    elif len(column.sample) <= 2 and (path in names.FAILURE or path not in names.NO_ANSWER):
        failed = as_failures(column.ids)
        if failed.all() and len(column.sample) == 2:  # in words that we do not know
            yield np.asarray(column.ids == column.sample.most_common()[1][0]), "", False
        yield failed, "failed", False
        yield as_false(column.ids), "succeeded", False


def _matching(column: Column, pattern: re.Pattern[str]) -> np.ndarray:
    return looked_up(column.ids, [bool(pattern.search(x)) for x in column.ids.categories], False)
