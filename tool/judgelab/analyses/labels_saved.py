"""How many gold labels are the judges worth, for this question?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.calls import calls_of
from judgelab.analyses.core.groups import codes, sum_by
from judgelab.analyses.core.notes import first_that_holds
from judgelab.analyses.core.shared import with_settings
from judgelab.analyses.quantities import averaged, measures_of, on_axis, predicted_outputs
from judgelab.analyses.standings import (
    corrected_systems,
    system_outputs,
    systems_of,
)
from judgelab.analyses.system_differences import every_pair, gaps_by
from judgelab.errors import NotApplicable
from judgestats import ratio


def labels_saved(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis, and pair of systems if there are any: what the judges add to a random sample.

    Without them, the same interval would take `labels_saved` more gold labels than the
    `n_labelled` at hand; both count the outputs of both systems. The judges account for the share
    `explained` of the variance, and took `n_calls`. So labels alone are cheaper, unless a label
    costs more than `calls_per_label` calls.
    """
    frame = with_settings(frame, **settings)
    measures = measures_of(frame)
    if not measures["is_random"].any():
        raise NotApplicable("needs gold on a random sample: a filled queue, or `gold_sample`")
    if "verdict" in frame or ("system" in frame and frame["system"].nunique() > 1):
        axes = measures.index[measures["is_random"]]
        table = pd.concat([_by_pair(frame, axis) for axis in axes], ignore_index=True)
    else:
        table = _by_axis(frame)[measures["is_random"]].reset_index(drop=True)
    if table.empty:
        raise NotApplicable("needs two systems that each have two gold labels")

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
    return table.assign(note=first_that_holds(notes))


def _by_axis(frame: pd.DataFrame) -> pd.DataFrame:
    outputs, table = predicted_outputs(frame), measures_of(frame)[["axis"]]
    axis = codes(outputs["axis"])
    alone, helped = (averaged(outputs, basis, axis, len(table)) for basis in ("gold alone", "gold"))
    return table.assign(
        n=np.bincount(axis, minlength=len(table)),
        n_labelled=sum_by(axis, outputs["gold"].notna(), len(table)),
        n_calls=np.bincount(codes(calls_of(frame)["axis"]), minlength=len(table)),
        variance_ratio=ratio(alone.error, helped.error) ** 2,
    )


def _by_pair(frame: pd.DataFrame, axis: int) -> pd.DataFrame:
    names, (a, b), outputs = (
        systems_of(frame),
        every_pair(frame),
        on_axis(system_outputs(frame), axis),
    )
    n_calls = np.bincount(calls_of(frame)["unit"])[outputs.index]

    def of_both(amount: Any) -> Any:
        """Summed over the outputs or comparisons that show either system."""
        if "first" not in outputs:
            total = sum_by(outputs["system"], amount, len(names))
            return total[a] + total[b]
        met = np.zeros((len(names), len(names)), int)
        np.add.at(met, (outputs["first"], outputs["second"]), amount)
        met += met.T
        return met.sum(axis=0)[a] + met.sum(axis=0)[b] - met[a, b]

    alone, helped = (gaps_by(frame, axis, basis) for basis in ("gold alone", "gold"))
    columns = {
        "axis": measures_of(frame)["axis"][axis],
        "system_a": names[a],
        "system_b": names[b],
        "n": of_both(np.ones(len(outputs), int)),
        "n_labelled": of_both(outputs["gold"].notna().to_numpy(int)),
        "n_calls": of_both(n_calls),
        "variance_ratio": (alone["error"] / helped["error"]) ** 2,
    }
    corrected = corrected_systems(frame, axis)
    return pd.DataFrame(columns)[corrected[a] & corrected[b]]
