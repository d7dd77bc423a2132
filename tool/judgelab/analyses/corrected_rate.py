"""What is the true rate, going by a sample of gold and the judges' other answers?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.predictions import predicted_outputs
from judgelab.analyses.quantities import (
    Counted,
    averaged,
    involving,
    label_uses,
    measures_of,
    on_axis,
    why_not_corrected,
)
from judgestats import Estimate, Scores

MOST_RATES = 20
BY_LABEL = "by Rogan and Gladen's correction, for items that were picked by their true label"
CANNOT_UNDO = (
    "items picked by label need labels, two labelled items of each, and judges whose answers "
    "depend on the truth"
)


def corrected_rate(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per `quantity`: the true `rate`, from the gold and the judges' answers on all other items.

    The quantity is the target, else each label's share, each system's failure rate, or each axis's
    mean as a share of the scale; `measure` says which. Beside it stand the `judges_rate` and the
    `labels_only` rate. The gold must come from a queue, cover every item, or have a stated
    `gold_sample`.
    """
    frame = core.with_settings(frame, target=target, **settings)
    core.need_gold(frame)
    table = pd.concat([_rates(frame, counted) for counted in _what_to_count(frame)])
    table = table.sort_index(kind="stable").reset_index(drop=True)
    return table if core.task_of(frame).has_questions else table.drop(columns="axis")


def _what_to_count(frame: pd.DataFrame) -> list[Counted]:
    """The first quantity of every axis, then the second, and so on: the commonest, by name."""
    task, units = core.task_of(frame), core.units_of(frame)
    if task.shape == "scores":
        return [()]
    if task.shape == "labels":
        names, uses = task.labels, np.where(task.offered, label_uses(frame), -1)
    else:
        names, uses = task.systems, np.zeros((len(task.axes), len(task.systems)))
        for side in ("first", "second"):
            np.add.at(uses, (core.codes(units["axis"]), core.codes(units[side])), 1)
    uses[task.has_target] = np.where(names == task.target, 1, -1)
    common = np.argsort(-uses, axis=1, kind="stable")[:, :MOST_RATES]
    common = np.sort(np.where(np.take_along_axis(uses, common, 1) < 0, len(names), common))
    return [tuple(x) for x in np.append(names, np.array(None))[common].T if x.any()]


def _rates(frame: pd.DataFrame, counted: Counted) -> pd.DataFrame:
    """A row for each axis that has this quantity and some gold."""
    measures = measures_of(frame, counted)
    outputs = involving(predicted_outputs(frame, counted), measures)
    axis, n_axes, looks = core.codes(outputs["axis"]), len(measures), measures["looks"].to_numpy()
    table = measures[["axis"]].assign(
        quantity=measures["label" if counted else "axis"],
        n_items=np.bincount(axis, minlength=n_axes),
        n_labelled=core.sum_by(axis, outputs["gold"].notna(), n_axes),
        judges_rate=core.mean_by(axis, outputs["judges"], n_groups=n_axes),
    )
    usable = measures["is_random"] & (table["n_labelled"] >= 2)
    for name, basis in (("labels_only", "gold alone"), ("rate", "gold")):
        found = averaged(outputs, basis, axis, n_axes, looks).columns(name)  # type: ignore[arg-type]
        table = table.join(pd.DataFrame(found)[usable])
    table[["measure", "kind"]] = measures[["measure", "kind"]]
    table["note"] = np.where(table["rate_low"].isna(), core.TOO_FEW_CLUSTERS, "")
    table["note"] = table["note"].where(usable, measures["sampling"].map(why_not_corrected))

    has_quantity = (table["quantity"] != "") & (measures["sampling"] != "none")
    for n in measures.index[has_quantity & (measures["sampling"] == "by-label")]:
        shares, labels = (
            _shares_by_label(frame, n),
            core.task_of(frame).labels[core.task_of(frame).offered[n]],
        )
        rate = shares[labels.get_loc(measures["label"][n])] if shares else Estimate()
        row = rate.columns("rate") | {"note": BY_LABEL if shares else CANNOT_UNDO}
        table.loc[n, list(row)] = list(row.values())
    return table[has_quantity]


@core.shared
def _shares_by_label(frame: pd.DataFrame, axis: int) -> Scores | None:
    task = core.task_of(frame)
    labels = np.flatnonzero(task.offered[axis])
    if task.shape != "labels" or len(labels) > MOST_RATES:
        return None
    answers = on_axis(core.answers_of(frame), axis).dropna(subset="answer")
    gave = pd.DataFrame(answers["answer"].to_numpy()[:, None] == labels)
    said = gave.groupby(answers["unit"].to_numpy()).mean()
    truth = core.gold_of(frame)["reference"][said.index].map(pd.Series(range(len(labels)), labels))
    cluster = core.units_of(frame)["cluster"][said.index]
    return judgestats.rogan_gladen(said.to_numpy(), truth.to_numpy(float), cluster)
