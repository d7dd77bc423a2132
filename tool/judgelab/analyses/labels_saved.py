"""How many gold labels are the judges worth, for this question?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses import core
from judgelab.analyses.predictions import predicted_outputs
from judgelab.analyses.quantities import averaged, measures_of
from judgelab.analyses.standings import (
    has_rivals,
    rivals_of,
    sum_by_entrant,
    system_outputs,
    systems_of,
)
from judgelab.analyses.strengths import between_rivals
from judgelab.analyses.system_differences import variance_ratio
from judgelab.errors import NotApplicable
from judgestats import Array, ratio


def labels_saved(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis, and pair of systems if there are any: what the judges add to a random sample.

    Without them, the same interval would take `labels_saved` more gold labels than the
    `n_labelled` at hand; both count the outputs of both systems. The judges account for the share
    `explained` of the variance, and took `n_calls`. So labels alone are cheaper, unless a label
    costs more than `calls_per_label` calls.
    """
    frame = core.with_settings(frame, **settings)
    measures = measures_of(frame)
    if not measures["is_random"].any():
        raise NotApplicable("needs gold on a random sample: a filled queue, or `gold_sample`")
    if "verdict" in frame:
        systems_of(frame)  # pairs with no names have nothing to estimate
    table = _by_pair(frame) if has_rivals(frame) else _by_axis(frame)

    if (table["n_labelled"] == table["n"]).all():
        raise NotApplicable("needs items without gold, and here every item has it")

    # The variance falls as 1 / labels. The judges can only help on the items that have none.
    n, n_labelled, gain = table.pop("n"), table["n_labelled"], table.pop("variance_ratio")
    table["explained"] = ratio(1 - 1 / gain, 1 - n_labelled / n).clip(0, 1)
    table["labels_saved"] = (n_labelled * (gain - 1)).clip(0, n - n_labelled).round()
    table["calls_per_label"] = ratio(table["n_calls"], table["labels_saved"])
    notes = {
        "every item has gold already": n_labelled == n,
        "too few items are labelled": gain.isna(),
        "the judges do not narrow this interval": table["labels_saved"] == 0,
    }
    return table.assign(note=core.first_that_holds(notes))


def _by_axis(frame: pd.DataFrame) -> pd.DataFrame:
    outputs, table = predicted_outputs(frame), measures_of(frame)[["axis"]]
    axis = core.codes(outputs["axis"])
    alone = averaged(outputs, "gold without judges", axis, len(table))
    helped = averaged(outputs, "gold", axis, len(table))
    return table.assign(
        n=np.bincount(axis, minlength=len(table)),
        n_labelled=core.sum_by(axis, outputs["gold"].notna(), len(table)),
        n_calls=np.bincount(core.codes(core.calls_of(frame)["axis"]), minlength=len(table)),
        variance_ratio=ratio(alone.error, helped.error) ** 2,
    )[measures_of(frame)["is_random"]].reset_index(drop=True)


def _by_pair(frame: pd.DataFrame) -> pd.DataFrame:
    pairs, outputs = rivals_of(frame), system_outputs(frame)
    if not pairs["corrected"].any():
        raise NotApplicable("needs two systems that each have two gold labels")

    def of_both(per_output: Array) -> Array:
        """Summed over the outputs or comparisons that show either system."""
        total = sum_by_entrant(frame, per_output)
        twice = between_rivals(frame, per_output) if "verdict" in frame else 0
        return np.asarray(total[pairs["a"]] + total[pairs["b"]] - twice)

    table = pairs[["axis", "system_a", "system_b"]].assign(
        n=of_both(np.ones(len(outputs), int)),
        n_labelled=of_both(outputs["gold"].notna().to_numpy()),
        n_calls=of_both(np.bincount(core.calls_of(frame)["unit"])[outputs.index]),
        variance_ratio=variance_ratio(frame),
    )
    return table[pairs["corrected"]].reset_index(drop=True)
