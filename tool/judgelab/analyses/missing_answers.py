"""Do a judge's missing answers fall on one kind of item?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.graded import was_asked
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import (
    others_answers,
    people_of,
    reference_if_any,
    unless_level,
)
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, Estimate

MOST_KINDS = 10
MOST_REASONS = 3
OFF_THE_SCALE = "off the scale"


@per_question
def missing_answers(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge with gaps: the `share` of its `n_asked` items left unanswered, and the `reasons`.

    An item has a gap if any of the judge's calls on it lacks a usable answer; on `n_filtered`
    items a content filter was the reason. `where` is the kind of item on which the gaps gather
    most, by the reference or by the other judges' answer. The shares `inside` and `outside` that
    kind differ by `difference`; `p_holm` allows for all the kinds and judges that were tried.
    """
    panel = Panel.of(frame, **settings)
    failed = np.zeros(len(panel.calls), bool)
    for axis, answers in panel.call_answers.items():
        failed |= np.isnan(answers) & was_asked(panel, axis)
    if not failed.any():
        raise NotApplicable("needs missing answers, and this data has none")
    gap = np.bincount(panel.call_rating, failed) > 0
    filtered = np.bincount(panel.call_rating, failed & _filtered(panel)) > 0
    table = pd.DataFrame(
        {
            "judge": panel.judges,
            "n_asked": np.bincount(panel.rating_judge),
            "n_missing": panel.judge_totals(gap),
            **panel.judge_rates(gap).columns("share"),
            "reasons": _reasons(panel, failed),
            "n_filtered": panel.judge_totals(filtered),
        }
    )
    kinds = list(_kinds_of_item(panel))
    table = table[table["n_missing"] > 0]
    gathering = [
        _gathering(panel, panel.judges_ratings[judge], gap, kinds) for judge in table.index
    ]
    table = table.join(pd.DataFrame(gathering, table.index))
    table["p_holm"] = metrics.holm(table.pop("p_value"))
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _filtered(panel: Panel) -> Array:
    if "reason" not in panel.calls:
        return np.zeros(len(panel.calls), bool)
    return panel.calls["reason"].str.contains("filter", case=False, na=False).to_numpy(bool)


def _reasons(panel: Panel, failed: Array) -> list[str]:
    """Per judge, the most common reasons, with their numbers of calls."""
    calls = panel.calls[failed].reindex(columns=["judge", "reason", "n_out_of_scale"])
    calls = calls.astype({"judge": str, "reason": str})
    calls.loc[calls["n_out_of_scale"] > 0, "reason"] = OFF_THE_SCALE
    counts = calls.groupby(["judge", "reason"]).size().reset_index(name="calls")
    common = counts.sort_values("calls", ascending=False, kind="stable")
    said: dict[str, list[str]] = {judge: [] for judge in panel.judges}
    for judge, reason, n_calls in common.itertuples(index=False):
        said[judge].append(f"{reason} ({n_calls:,})")
    return [", ".join(reasons[:MOST_REASONS]) for reasons in said.values()]


def _kinds_of_item(panel: Panel) -> Iterator[tuple[str, Array]]:
    """A description, and per rating 1 if its item is of that kind, 0 if not, NaN if unknown."""
    sources = {}
    if reference := reference_if_any(panel):
        truths = reference.answers.items()
        sources["the reference"] = {axis: truth[panel.rating_item] for axis, truth in truths}
        if reference.n_tied and (people := people_of(panel)):
            rated = people.mean_for(panel, people.panel.answers[panel.axis])
            level = np.where(np.isnan(rated), np.nan, np.isnan(reference.answers[panel.axis]))
            yield "the human raters are level", level[panel.rating_item]
    if len(panel.judges) > 1:
        sources["the other judges' answer"] = {
            axis: unless_level(others_answers(panel, axis), "rating", len(panel.rating_item))
            for axis in panel.answers
        }
    for source, by_axis in sources.items():
        for axis, values in by_axis.items():
            known = values[~np.isnan(values)]
            if panel.shape == "scores" and len(known):
                cut = known.mean()
                kinds = {
                    f"on {axis} is above {cut:.3g}": values > cut,
                    f"on {axis} is up to {cut:.3g}": values <= cut,
                }
            else:
                common = pd.Series(known).value_counts().index[:MOST_KINDS]
                kinds = {f"is “{panel.labels[int(label)]}”": values == label for label in common}
            for name, inside in kinds.items():
                yield f"{source} {name}", np.where(np.isnan(values), np.nan, inside)


def _gathering(
    panel: Panel, own: Array, gap: Array, kinds: list[tuple[str, Array]]
) -> dict[str, Any]:
    """The kind of item on which one judge's gaps stand out most."""
    best = {"where": "", "inside": np.nan, "outside": np.nan, **Estimate().columns("difference")}
    sample, gap, least_p, tried = panel.rating_sample.take(own), gap[own], np.inf, 0
    for name, kind in kinds:
        inside, outside = (1.0 * (kind[own] == side) for side in (1, 0))
        found = metrics.mean_difference(gap * inside, inside, gap * outside, outside, sample)
        p = metrics.p_from_interval(found)
        tried += not np.isnan(p)
        if found.value > 0 and p < least_p:
            shares = {
                "inside": gap @ inside / inside.sum(),
                "outside": gap @ outside / outside.sum(),
            }
            best, least_p = {"where": name} | shares | found.columns("difference"), p
    return best | {"p_value": min(least_p * tried, 1) if tried else np.nan}
