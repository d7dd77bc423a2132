"""Scripts write 0 or `fail` where a call failed, and say so in another column."""

import re
from collections.abc import Iterator

import numpy as np

from judgelab.reading import names
from judgelab.reading.layout.roles import Roles
from judgelab.reading.limits import MOST
from judgelab.reading.values import as_failures, as_false, looked_up, shown

_AN_ERROR = re.compile(r"error|exception|traceback|time[d ]*out|rate.?limit", re.IGNORECASE)
_CHANCE = 1e-4  # below which a coincidence is not believed


def no_answer_stands_for_a_failure(roles: Roles) -> None:
    """The rows that a column marks must not all have one answer, unless by chance."""
    if {"failed", "succeeded"} & {*roles.stated, *roles.columns} or not roles.answer:
        return
    for path in [x for x in list(roles.spare)[: MOST["axes"]] if x not in names.DERIVED]:
        for marked, field, says_so in _marks(roles, path):
            answers = roles.ids(roles.answer)[0].codes
            own, others = answers[marked & (answers >= 0)], answers[~marked & (answers >= 0)]
            if not (len(own) and len(others) and (own == own[0]).all()):
                continue
            is_odd = np.mean(np.append(others == own[0], True)) ** len(own) < _CHANCE
            if says_so or (is_odd and len(np.unique(others)) > 1):
                cell = str(roles.cells.ids(path)[int(np.argmax(marked & (answers >= 0)))])
                raise roles.stop(
                    f"the {len(own):,} rows where {path!r} is like {shown(cell)} all have one "
                    "answer, so it may stand for a call that failed. If so, give --column "
                    f"{field or 'failed'}=NAME. If not, give --column failed= instead.",
                    *[{field: path}] * bool(field),
                    *[{"failed": ""}] * (not says_so),
                )


def _marks(roles: Roles, path: str) -> Iterator[tuple[np.ndarray, str, bool]]:
    """Rows that it may mark, the field that would read it so, and whether it says that it does."""
    column = roles.cells[path]
    if path in names.FAILURE and not as_failures(column.ids).all():
        yield as_failures(column.ids), "failed", True
    elif column.share(_AN_ERROR.search) > 0.5:
        errors = [bool(_AN_ERROR.search(cell)) for cell in column.ids.categories]
        yield looked_up(column.ids, errors, False), "failed", False
    elif len(column.sample) <= 2 and (path in names.FAILURE or path not in names.NO_ANSWER):
        failed = as_failures(column.ids)
        if failed.all() and len(column.sample) == 2:  # in words that we do not know
            yield np.asarray(column.ids == column.sample.most_common()[1][0]), "", False
        yield failed, "failed", False
        yield as_false(column.ids), "succeeded", False
