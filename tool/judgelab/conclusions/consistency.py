"""Do the judges agree with each other, and with themselves? That is not yet being right."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from judgelab import metrics
from judgelab.analyses.axis_kappa import why_undefined
from judgelab.analyses.core.comparison import compared_ratings, in_one_order
from judgelab.conclusions.axes import calibration_would_do
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import ASK_BOTH_ORDERS, CHECK_THE_PROMPT
from judgelab.conclusions.threshold import (
    CONSISTENT,
    INCONSISTENT,
    NO_WINNER,
    ONE_ORDER,
    TOO_FEW,
    Row,
    Test,
    both_if_they_differ,
)
from judgelab.conclusions.words import counted, percent, sentence_case
from judgelab.metrics import FEWEST_CLUSTERS, Estimate

NOT_YET_ACCURATE = "Consistent is not yet accurate"


def between_judges(evidence: Evidence, bar: float) -> Iterator[Row]:
    """A row per axis, or one for a panel's verdicts; and another where an order would change it."""
    panel = evidence.panel
    if len(panel.judges) < 2:
        return
    if panel.shape == "verdicts":
        yield {"scope": "panel", "name": panel.question or "verdicts"} | _on_pairs(evidence, bar)
        return
    for row in evidence.rows("axis_kappa"):
        test = Test("α between judges", row["n_items"], Estimate.of(row, "alpha"), bar, row["note"])
        remedy = _remedy(evidence, row["axis"])
        found = {"scope": "axis", "name": row["axis"]} | _decide(evidence, test, remedy)
        if panel.possible_order is None:
            yield found
            continue
        ordinal = replace(
            test, statistic="ordinal α", estimate=Estimate.of(row, "alpha_if_ordered")
        )
        yield from both_if_they_differ(found, _decide(evidence, ordinal, remedy))


def by_category(evidence: Evidence, bar: float) -> Iterator[Row]:
    """α within a category would punish an easy one, so chance is taken from all items."""
    if "category" not in evidence.frame or (table := evidence.get("category_disagreement")) is None:
        return
    column, statistic = "pairwise_rate", "pairwise agreement"
    if "distance" in table:
        column, statistic = "distance", "pairwise agreement (counting near misses)"
    remedy = "Read its disagreements: the label may hide several questions, to be scored apart."
    for row in table.to_dict("records"):
        apart = Estimate.of(row, column)
        agreement = Estimate(1 - apart.value, 1 - apart.high, 1 - apart.low)
        threshold = 1 - (1 - bar) * row["overall_chance"]
        why = row["note"] or "the answers do not vary, so agreement cannot be told from chance"
        test = Test(statistic, row["n_paired"], agreement, threshold, why, percent)
        yield {"scope": "category", "name": row["category"]} | _decide(evidence, test, remedy)


def with_itself(evidence: Evidence, bar: float) -> Iterator[Row]:
    """Each judge across the two orders, and across its runs."""
    for row in evidence.rows("position_split"):
        # With two equally likely winners, α = 2 × agreement − 1.
        yield {"scope": "judge", "name": row["judge"]} | _on_slots(evidence, row, (1 + bar) / 2)
    if "run" not in evidence.frame:
        return
    for row in evidence["judge_profile"].query("n_repeated > 0").to_dict("records"):
        statistic = f"α between its runs{evidence.on(row['axis'])}"
        why = "its answers do not vary, or too few were repeated"
        test = Test(statistic, row["n_repeated"], Estimate.of(row, "self_alpha"), bar, why)
        remedy = "If nothing changed between runs, lower its temperature or take their majority."
        found = _decide(evidence, test, remedy)
        yield {"scope": "judge", "name": row["judge"], "axis": row["axis"]} | found


def _decide(evidence: Evidence, test: Test, remedy: str) -> Row:
    if test.falls_short:
        return test.row(INCONSISTENT, remedy)
    if test.clears and evidence.reference:
        return test.row(CONSISTENT, f"{NOT_YET_ACCURATE}: go by the verdict against the reference.")
    if test.clears:
        return test.row(CONSISTENT, f"{NOT_YET_ACCURATE}: check a random sample of labels.")
    step = "Judge more items: start with 40 or more."
    if test.n >= FEWEST_CLUSTERS:
        step = "Add items whose answers should differ. If they still do not, check the prompt."
    elif not test.n and "between judges" in test.statistic:
        step = "Give the judges the same items."
    return test.undecided("Judge", if_undefined=step)


def _remedy(evidence: Evidence, axis: str) -> str:
    if axis in calibration_would_do(evidence):
        return "Calibrate the judges: without their steady offsets, α would reach the bar."
    if evidence.reference:
        return (
            "Do not rely on the panel as a whole: go by each judge's verdict against the reference."
        )
    if evidence.panel.shape == "verdicts":
        return "Do not rely on the panel as a whole: label a sample to see who is right."
    return "Read the disagreements, and sharpen the rubric where they cluster."


def _on_pairs(evidence: Evidence, bar: float) -> Row:
    panel = evidence.panel
    ratings, slots = compared_ratings(panel)
    statistic = "α between judges"
    if in_one_order(panel) and (panel.target or len(panel.pairs.systems) == 2):
        statistic += " within slots"
    if panel.both_orders:
        statistic += " (a flipped verdict agrees with nothing)"
    alpha = metrics.nominal_alpha(ratings, slots)
    test = Test(statistic, ratings.n_paired, alpha, bar, why_undefined(ratings, alpha))
    # Judges who contradict themselves throughout leave α undefined, but α is at most this.
    raw = replace(
        test, statistic="raw agreement between judges", estimate=metrics.raw_agreement(ratings)
    )
    if test.is_undefined and raw.falls_short:
        test = raw
    return _decide(evidence, test, _remedy(evidence, panel.axis))


def _on_slots(evidence: Evidence, row: Any, bar: float) -> Row:
    bound = _bound_from_slot_preference(row, bar)
    picks, pairs = row["n_a"] + row["n_b"], row.get("n_pairs", 0)
    if not picks and row["n_readable"]:
        reason = f"It names no winner in any of {counted(row['n_readable'], 'item')}."
        step = "If some of these pairs do have a better answer, check its prompt."
        return bound.row(NO_WINNER, step, reason)
    if pairs:
        statistic = "swap consistency where it names a winner"
        why = "it names no winner on the pairs that were asked in both orders"
        estimate = Estimate.of(row, "decisive_consistency")
        test = Test(statistic, row["n_decisive"], estimate, bar, why, percent)
        if test.clears or test.falls_short or not bound.falls_short:
            return _decide(evidence, test, _if_it_flips(evidence, row["judge"]))
    if bound.falls_short:
        return bound.row(INCONSISTENT, ASK_BOTH_ORDERS)
    if not row["n_readable"]:
        cause = "it gave no readable verdict"
        return bound.row(TOO_FEW, CHECK_THE_PROMPT, f"{sentence_case(cause)}.", cause)
    why = f", and {row['note']}" if row["note"] else ""
    reason = f"No item has a readable verdict in both orders{why}."
    return bound.row(ONE_ORDER, ASK_BOTH_ORDERS, reason)


def _if_it_flips(evidence: Evidence, judge: str) -> str:
    """A verdict that survives the swap is worth more only where the reference shows it."""
    if not evidence.reference:
        return "Label a sample: a verdict that holds in both orders can still be wrong."
    row: Any = evidence.accuracy_on(evidence.panel.axis).loc[judge]
    if pd.isna(row.get("accuracy_when_consistent")):  # absent where few pairs had both orders
        return "Go by its verdict against the reference."
    shown = f"right {percent(row['accuracy_when_consistent'])} of the time"
    # With two equally likely winners, an accuracy of (1 + κ) / 2 is what reaches the bar.
    good_enough = row["accuracy_when_consistent_low"] >= (1 + evidence.study.min_alpha) / 2
    if good_enough and row["accuracy_when_consistent"] > max(row["accuracy"], row["baseline"]):
        return f"Keep only its verdicts that hold in both orders: those are {shown}."
    return (
        f"Keeping only its verdicts that hold in both orders is not shown to be enough: those are "
        f"{shown}, against {percent(row['accuracy'])} for all."
    )


def _bound_from_slot_preference(row: Any, bar: float) -> Test:
    # Picks that favour one slot must flip when the slots are swapped.
    share = Estimate.of(row, "balanced_a_share")
    low, high = (2 * min(end, 1 - end) for end in (share.low, share.high))
    top = 1.0 if share.low <= 0.5 <= share.high else max(low, high)
    most = Estimate(2 * min(share.value, 1 - share.value), min(low, high), top)
    statistic = "the most swap consistency that its slot preference allows"
    return Test(statistic, row["n_a"] + row["n_b"], most, bar, style=percent)
