"""Does the target's rate, or a mean score, differ between kinds of item?"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses import quantities
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import Reference, reference_if_any
from judgelab.analyses.quantities import Quantity, Values
from judgelab.errors import NotApplicable
from judgelab.frame import names_under
from judgelab.metrics import Array, Estimate, Sample, ratio
from judgelab.metrics.intervals import Z
from judgelab.metrics.joint import Joint
from judgelab.metrics.sample_size import Z_80

MOST_GROUPS = 12
AN_ID = re.compile(r"(\b|_|^q)(id|ID)$|[a-z]Id$")


@per_question
def covariate_effects(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per judge and covariate: the target's rate in `group` minus its rate in `versus`.

    For scores it is each axis's mean, on your scale. Where `corrected` is true, a random sample of
    labels gives the figures, alike for every judge, and `judges_difference` is this judge's own.
    Numbers are split at their median; text with more than two values sets each against the rest.
    `detectable` means that `p_holm`, adjusted over the whole table, is below 0.05. `mde_2se` and
    `mde_80` say what groups of these sizes could show.
    """
    panel = Panel.of(frame, target=target, **settings)
    splits = [split for name in names_under(panel.calls, "meta") for split in _splits(panel, name)]
    if not splits or not (panel.target or panel.shape == "scores"):
        raise NotApplicable("needs a target or scores, and `meta` facts that split the items")
    reference, rows = reference_if_any(panel), []
    if panel.target:
        measured = [quantities.occurrence(panel, panel.target)]
    else:
        measured = list(quantities.mean_scores(panel))
    for quantity in measured:
        by_labels = [_by_labels(panel, quantity, reference, side) for _, side in splits]
        axis = {"axis": quantity.axis} if panel.shape == "scores" else {}
        for judge, ratings in zip(panel.judges, panel.judges_ratings, strict=True):
            for (names, side), true in zip(splits, by_labels, strict=True):
                own = _by_judge(panel, quantity, ratings, side)
                opinion = Estimate.of(own, "difference").columns("judges_difference")
                row = {"judge": judge} | axis | names | own | true | opinion
                rows.append(row | {"corrected": bool(true), "measure": quantity.measure})
    effects = pd.DataFrame(rows)
    # A corrected difference is one test, however many judges' rows repeat it.
    tests = effects.filter(["axis", "covariate", "group"])
    test = tests.assign(judge=effects["judge"].mask(effects["corrected"], ""))
    number = test.groupby(list(test)).ngroup()
    effects["p_holm"] = metrics.holm(effects["p_value"].groupby(number).first())[number]
    note = np.where(effects["difference"].isna(), "a group has no readable answer", "")
    return effects.assign(detectable=effects["p_holm"] < 0.05, note=note)


def _by_judge(panel: Panel, quantity: Quantity, ratings: Array, side: Array) -> dict[str, Any]:
    ratings = ratings[~np.isnan(quantity.judged[ratings])]
    values, side = quantity.judged[ratings], side[panel.rating_item[ratings]]
    sample = panel.rating_sample.take(ratings)
    sizes = {"n_group": np.sum(side == 1), "n_versus": np.sum(side == 0)}
    if panel.shape == "scores":
        means = Values(values, sample.cluster, np.ones(len(values))).means(side, 2)
        return sizes | _compare_means(quantity, means)
    samples = [sample.take(np.flatnonzero(side == value)) for value in (1, 0)]
    return sizes | _compare_rates(values[side == 1], values[side == 0], samples)


def _by_labels(
    panel: Panel, quantity: Quantity, reference: Reference | None, side: Array
) -> dict[str, Any]:
    """The corrected columns; none unless a random sample has labels in both groups."""
    side = np.where(quantities.involves(panel, quantity.name), side, -1)
    n_labelled = np.bincount(side[~np.isnan(quantity.truth)] + 1, minlength=3)[1:]
    if reference is None or not reference.is_random or n_labelled.min() < 2:
        return {}
    values = quantities.corrected(panel, quantity, reference, side + 1)
    return _compare_means(quantity, values.means(side, 2))


def _splits(panel: Panel, name: str) -> Iterator[tuple[dict[str, str], Array]]:
    """The names of two groups, and per item 1 or 0 for its group, or −1."""
    by_item = panel.calls[f"meta.{name}"].groupby(panel.call_item)
    kind = panel.calls[f"meta.{name}"].dtype.kind
    values = by_item.mean() if kind in "fi" else by_item.first()
    levels = sorted(values.dropna().unique())
    if len(levels) < 2 or AN_ID.search(name):
        return
    if kind == "b":
        groups = [("true", "false", values)]
    elif kind in "fi" and len(levels) == 2:
        groups = [(f"{levels[1]:g}", f"{levels[0]:g}", values == levels[1])]
    elif kind in "fi":
        cut = min(values.median(), levels[-2])
        groups = [(f"above {cut:g}", f"up to {cut:g}", values > cut)]
    elif len(levels) == 2:
        groups = [(levels[0], levels[1], values == levels[0])]
    else:
        # Text with very many values is an id or a remark, not a grouping.
        groups = [(x, "the rest", values == x) for x in levels if len(levels) <= MOST_GROUPS]
    for group, versus, inside in groups:
        side = inside.astype(float).where(values.notna(), -1).to_numpy(int)
        yield {"covariate": name, "group": group, "versus": versus}, side


def _compare_means(quantity: Quantity, means: Joint) -> dict[str, Any]:
    row, gap = quantity.columns(means.one(1), "rate_group"), means.differences(1, 0)
    row |= quantity.columns(means.one(0), "rate_versus")
    error = (quantity.high - quantity.low) * (gap.high - gap.low) / (2 * Z)
    row |= quantity.gap_columns(gap, "difference")
    row |= {"mde_2se": 2 * error, "mde_80": (Z + Z_80) * error}
    return row | {"p_value": metrics.p_from_interval(gap)}


def _compare_rates(a: Array, b: Array, samples: list[Sample]) -> dict[str, Any]:
    rates = metrics.rate(a, sample=samples[0]), metrics.rate(b, sample=samples[1])
    row = rates[0].columns("rate_group") | rates[1].columns("rate_versus")
    gap = metrics.difference(*rates)
    n_a, n_b = (len(x) / np.maximum(y.design.effect, 1) for x, y in zip((a, b), rates, strict=True))
    p, n = ratio(a.sum() + b.sum(), len(a) + len(b)), ratio(2 * n_a * n_b, n_a + n_b)
    row |= gap.columns("difference") | {
        "mde_2se": metrics.mde_2se(p, n),
        "mde_80": metrics.mde_80(p, n),
    }
    # Averages over two orders are not counts, so the exact test does not apply to them.
    if np.isnan(gap.value) or samples[0].clustered or (a % 1).any() or (b % 1).any():
        return row | {"p_value": metrics.p_from_interval(gap)}
    from scipy.stats import fisher_exact

    counts = [[int(x.sum()), int(len(x) - x.sum())] for x in (a, b)]
    return row | {"p_value": fisher_exact(counts).pvalue}
