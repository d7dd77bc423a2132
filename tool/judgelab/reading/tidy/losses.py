"""A few answers outside the labels or the scale are counted. Many mean that a setting is wrong."""

import numpy as np
import pandas as pd

from judgelab.reading.limits import LARGE_SHARE
from judgelab.reading.tidy.lines import Lines, Remedy
from judgelab.reading.values import grouped

_FEW = 2  # so many may be lost in any file, however small
_AGREED_SHARE = 0.02


def refuse_large_loss(
    lines: Lines, given: np.ndarray, lost: np.ndarray, cause: str, advice: str, *remedies: Remedy
) -> None:
    """`lost` has a number for each line whose answer would be left out, and NaN for the others.

    A loss is large overall or for one judge. It is also no accident if judges agree on it.
    """
    is_lost = ~np.isnan(lost)
    if not is_lost.any():
        return
    judges = lines.columns["judge"]
    n_lost = np.bincount(judges.codes[is_lost], minlength=len(judges.categories))
    n_given = np.bincount(judges.codes[given], minlength=len(judges.categories))
    answers = pd.factorize(lost[is_lost])[0]
    alike = grouped([lines.columns["item"].codes[is_lost], answers])[0]
    n_agreed = (np.bincount(alike)[alike] > 1).sum()

    is_large = n_lost.sum() > max(LARGE_SHARE * n_given.sum(), _FEW)
    if is_large or n_agreed > max(_AGREED_SHARE * n_given.sum(), 2 * _FEW):
        whose, wrong = f"{n_lost.sum():,} of the {n_given.sum():,} answers", is_lost
    else:
        worst = int(np.argmax(n_lost / n_given.clip(min=1) * (n_lost > _FEW)))
        if n_lost[worst] <= max(n_given[worst] / 2, _FEW):
            return
        whose = (
            f"{n_lost[worst]:,} of the {n_given[worst]:,} answers of {judges.categories[worst]!r}"
        )
        wrong = is_lost & (judges.codes == worst)
    lines.refuse(wrong, lambda _: f"like this one, {whose} are {cause}. {advice}", *remedies)
