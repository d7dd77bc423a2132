"""How often do two judges disagree, and how much of their agreement is chance?"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.comparison import compared, in_one_order, judge_pairs
from judgelab.analyses.core.pairs import INCONSISTENT, swap
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, Sample, ratio


class _TwoJudges(NamedTuple):
    """Two judges' answers and slots on the items that they share."""

    names: dict[str, str]
    first: Array
    second: Array
    first_slot: Array
    second_slot: Array
    sample: Sample


@per_question
def noise_floor(frame: pd.DataFrame, *, target: str | None = None, **settings: Any) -> pd.DataFrame:
    """Per pair of judges: the `floor` (the share of `n` items on which they differ) and Cohen's κ.

    With a target it compares flags, and adds the four counts (`both`, `only_a`, `only_b`,
    `neither`), the `overlap` (both / either), and the `lift` of `both` over `expected_both`.
    For verdicts in one order, the columns that end in `_within_slot` take chance within each slot.
    Of more than 2,000 pairs, those that share the most items are given.
    """
    panel = Panel.of(frame, target=target, **settings)
    panel.need("labels", "verdicts", judges=2)
    return pd.DataFrame([_row(panel, two) for two in _each_two_judges(panel)])


@per_question
def slot_overlap(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per pair of judges and `slot` of the target: the flag columns of `noise_floor`."""
    panel = Panel.of(frame, target=target, **settings)
    panel.need("verdicts", judges=2)
    if not panel.target or panel.both_orders or not in_one_order(panel):
        raise NotApplicable("needs a target, and verdicts in one known order")
    rows = []
    for two in _each_two_judges(panel):
        for slot, name in enumerate("AB"):
            here = np.flatnonzero((two.first_slot == slot) & (two.second_slot == slot))
            sample = two.sample.take(here)
            counts = _overlap(two.first[here], two.second[here], sample)
            rows.append(two.names | {"slot": name, "n": int(sample.weight.sum())} | counts)
    return pd.DataFrame(rows)


def _each_two_judges(panel: Panel) -> Iterator[_TwoJudges]:
    answers, slot = compared(panel)
    # One number holds both, so that they stay together in the ratings.
    ratings = panel.ratings_of(2 * answers + slot).as_labels()
    for a, b, own, others in judge_pairs(ratings.item, ratings.judge, len(panel.judges)):
        first, first_slot = np.divmod(ratings.value[own], 2)
        second, second_slot = np.divmod(ratings.value[others], 2)
        names = {"judge_a": panel.judges[a], "judge_b": panel.judges[b]}
        sample = ratings.sample.take(ratings.item[own])
        yield _TwoJudges(names, first, second, first_slot, second_slot, sample)


def _row(panel: Panel, two: _TwoJudges) -> dict[str, Any]:
    first, second, sample = two.first, two.second, two.sample
    if in_one_order(panel) and not panel.target:
        # From systems back to the slots that the first judge saw.
        first, second = swap(first, two.first_slot == 1), swap(second, two.first_slot == 1)
    n, agree = int(sample.weight.sum()), (first == second) & (first != INCONSISTENT)
    raw, cohen = metrics.rate(agree, sample=sample), metrics.paired_kappa(first, second, sample)
    row: dict[str, Any] = {
        **two.names,
        "n": n,
        **metrics.Estimate(1 - raw.value, 1 - raw.high, 1 - raw.low).columns("floor"),
        **raw.columns("raw_agreement"),
        "chance_agreement": cohen.chance_agreement,
        **cohen.kappa.columns("kappa"),
    }
    if panel.target:
        row |= _overlap(first, second, sample)
    if in_one_order(panel):
        row |= _within_slot(two, with_flags=bool(panel.target))
    if np.isnan(cohen.kappa.value):
        return row | {"note": "only one shared item" if n < 2 else "the answers do not vary"}
    return row | {"note": metrics.TOO_FEW_CLUSTERS if np.isnan(cohen.kappa.low) else ""}


def _overlap(first: Array, second: Array, sample: Sample) -> dict[str, Any]:
    """The flag columns, from answers in which 1 is the flag."""
    in_both, in_either = (first == 1) & (second == 1), (first == 1) | (second == 1)
    n = int(sample.weight.sum())
    a, b, both, either = (
        int(sample.weight @ x) for x in (first == 1, second == 1, in_both, in_either)
    )
    expected = ratio(a * b, n)
    return {
        "flagged_a": a,
        "flagged_b": b,
        "both": both,
        "only_a": a - both,
        "only_b": b - both,
        "neither": n - either,
        "either": either,
        **metrics.rate(in_both, in_either, sample=sample).columns("overlap"),
        "expected_both": expected,
        "chance_overlap": ratio(expected, a + b - expected),
        "lift": ratio(both, expected),
    }


def _within_slot(two: _TwoJudges, with_flags: bool) -> dict[str, Any]:
    slots, weight = 2 * two.first_slot + two.second_slot, two.sample.weight
    cohen = metrics.paired_kappa(two.first, two.second, two.sample, strata=slots)
    columns = {"chance_agreement_within_slot": cohen.chance_agreement}
    columns |= cohen.kappa.columns("kappa_within_slot")
    if with_flags:
        a, b = (np.bincount(slots, weight * (answers == 1)) for answers in (two.first, two.second))
        expected = ratio(a * b, np.bincount(slots, weight), 0).sum()
        both = weight @ ((two.first == 1) & (two.second == 1))
        columns |= {
            "expected_both_within_slot": expected,
            "lift_within_slot": ratio(both, expected),
        }
    return columns
