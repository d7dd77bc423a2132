"""What is the true rate, going by a sample of labels and the judges' other answers?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses import quantities
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import Reference, reference_of
from judgelab.analyses.quantities import Quantity
from judgelab.metrics import TOO_FEW_CLUSTERS, Estimate, mean_of_known
from judgelab.metrics.joint import Joint
from judgelab.metrics.prevalence import rogan_gladen

MOST_RATES = 20
BY_LABEL = "by Rogan and Gladen's correction, for items that were picked by their true label"
CANNOT_UNDO = (
    "items picked by label need labels, two labelled items of each, and judges whose answers "
    "depend on the truth"
)


@per_question
def corrected_rate(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per `quantity`: the true `rate`, from the labels and the judges' answers on all other items.

    The quantity is the target, else each label's share, each system's failure rate, or each axis's
    mean as a share of the scale. Beside it stand the `judges_rate` and the `labels_only` rate.
    The labels must come from a queue, cover every item, or have a stated `gold_sample`.
    """
    panel = Panel.of(frame, target=target, **settings)
    reference, rows = reference_of(panel), []
    for quantity in _quantities(panel, reference):
        items = quantities.involves(panel, quantity.name)
        row = {
            "quantity": quantity.name,
            "n_items": items.sum(),
            "n_labelled": np.isfinite(quantity.truth[items]).sum(),
            "judges_rate": mean_of_known(quantity.mean),
        }
        alone, rate, note = _estimates(panel, quantity, reference)
        if not note and np.isnan(rate.low):
            note = TOO_FEW_CLUSTERS
        rows.append(row | alone.columns("labels_only") | rate.columns("rate") | {"note": note})
    return pd.DataFrame(rows)


def _quantities(panel: Panel, reference: Reference) -> list[Quantity]:
    if panel.shape == "scores":
        return [x for x in quantities.mean_scores(panel) if x.axis in reference.answers]
    if panel.target:
        return [quantities.occurrence(panel, panel.target)]
    if panel.shape == "labels":
        names, uses = panel.labels, panel.ratings(panel.axis).value
    else:
        names, uses = panel.pairs.systems, panel.item_systems.ravel()
    common = np.argsort(-np.bincount(uses, minlength=len(names)), kind="stable")[:MOST_RATES]
    return [quantities.occurrence(panel, name) for name in names[np.sort(common)]]


def _estimates(
    panel: Panel, quantity: Quantity, reference: Reference
) -> tuple[Estimate, Estimate, str]:
    """The rate by the labels alone, the corrected rate, and a note."""
    if reference.sampling == "by-label":
        if shares := panel.once(_shares_by_label):
            return Estimate(), shares.one(list(panel.labels).index(quantity.name)), BY_LABEL
        return Estimate(), Estimate(), CANNOT_UNDO
    known = ~np.isnan(quantity.truth)
    if not reference.is_random or known.sum() < 2:
        return Estimate(), Estimate(), quantities.why_not_corrected(reference)
    values = quantities.corrected(panel, quantity, reference, quantities.system_numbers(panel))
    group = np.where(quantities.involves(panel, quantity.name), 0, -1)
    alone = replace(values, prediction=None).take(known).means(group[known], 1).one(0)
    return alone, alone if values.prediction is None else values.means(group, 1).one(0), ""


def _shares_by_label(panel: Panel) -> Joint | None:
    if panel.shape != "labels" or len(panel.labels) > MOST_RATES:
        return None
    said = np.column_stack([panel.item_mean(panel.flags(label)) for label in panel.labels])
    truth, answered = reference_of(panel).answers[panel.axis], ~np.isnan(said[:, 0])
    return rogan_gladen(said[answered], truth[answered], panel.sample.cluster[answered])
