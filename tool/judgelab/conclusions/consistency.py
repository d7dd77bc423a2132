"""Do the judges agree with each other, and with themselves? That is not yet being right."""

from collections.abc import Iterator
from dataclasses import replace
from math import isnan, nan

from judgelab.analyses import core
from judgelab.conclusions.axes import calibration_would_do
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.requirements import Need
from judgelab.conclusions.statement import Statement, both_if_they_differ
from judgelab.conclusions.steps import ASK_BOTH_ORDERS, CHECK_THE_PROMPT
from judgelab.conclusions.threshold import (
    CONSISTENT,
    INCONSISTENT,
    NO_WINNER,
    ONE_ORDER,
    TOO_FEW,
    Row,
    Test,
)
from judgelab.conclusions.words import counted, percent, sentence_case

_BEYOND_ALPHA = (Need.COMPLETE, Need.LAST_RUN)
BY_THE_GOLD = "go by each judge's verdict against the gold."


def between_judges(evidence: Evidence) -> Iterator[Row]:
    """A row per axis, or for a panel's verdicts; and another where an order would change it."""
    is_pairs = evidence.shape == "verdicts"
    by_labels = {row["axis"]: row for row in evidence.rows("axis_kappa")}
    for row in evidence.rows("panel_agreement"):
        axis, remedy = row["axis"], _remedy(evidence, row["axis"])
        name = "verdicts" if is_pairs and not evidence.names_axes else axis
        said = _alpha(evidence, row)
        found = {"scope": "panel" if is_pairs else "axis", "name": name, "axis": axis}
        found |= _decide(evidence, said, remedy)
        if not said.test.n:
            found["next_step"] = "Give the judges the same items."
        # Without gold this row is the gate, which leaving disputed items unanswered must not open.
        if said.test.clears and axis in evidence.axes_without_gold:
            found |= _unless_answers_are_missing(said, row) or _unless_a_run_fails(evidence, axis)
        if isnan(by_labels.get(axis, {}).get("alpha_if_ordered", nan)):
            yield found
            continue
        test = Test.of(by_labels[axis], "alpha_if_ordered", said.test.n, evidence.bar)
        ordinal = _decide(evidence, replace(said, statistic="ordinal α", test=test), remedy)
        yield from (
            [found] if found["lacks"] in _BEYOND_ALPHA else both_if_they_differ(found, ordinal)
        )


def by_category(evidence: Evidence) -> Iterator[Row]:
    """α within a category would punish an easy one, so chance is taken from all items."""
    remedy = "Read its disagreements: the label may hide several questions, to be scored apart."
    for row in evidence.rows("category_disagreement") if "category" in evidence.frame else ():
        column, statistic = "pairwise_rate", "pairwise agreement"
        if "distance" in row:
            column, statistic = "distance", "pairwise agreement (counting near misses)"
        value, low, high = (1 - row[column + end] for end in ("", "_high", "_low"))
        bar = 1 - (1 - evidence.bar) * row["overall_chance"]
        test = Test(value, low, high, row["n_paired"], bar)
        why = row["note"] or "the answers do not vary, so agreement cannot be told from chance"
        found = _decide(evidence, Statement(statistic, test, why, percent), remedy)
        yield {"scope": "category", "name": row["category"], "axis": row["axis"]} | found


def with_itself(evidence: Evidence) -> Iterator[Row]:
    """Each judge across the two orders, and across its runs."""
    for row in evidence.rows("position_split"):
        # With two equally likely winners, α = 2 × agreement − 1.
        found = _on_slots(evidence, row, (1 + evidence.bar) / 2)
        yield {"scope": "judge", "name": row["judge"], "axis": row["axis"]} | found
    remedy = "If nothing changed between runs, lower its temperature or take their majority."
    for row in evidence.rows("judge_profile") if "run" in evidence.frame else ():
        if row["n_repeated"] > 0:
            test = Test.of(row, "self_alpha", row["n_repeated"], evidence.bar)
            why = "its answers do not vary, or too few were repeated"
            found = _decide(evidence, Statement("α between its runs", test, why), remedy)
            yield {"scope": "judge", "name": row["judge"], "axis": row["axis"]} | found


def _decide(evidence: Evidence, said: Statement, remedy: str) -> Row:
    if said.test.clears:
        step = BY_THE_GOLD if evidence.accuracy else "check a random sample against gold."
        return said.row(CONSISTENT, f"Consistent is not yet accurate: {step}")
    if said.test.falls_short:
        return said.row(INCONSISTENT, remedy, lacks=Need.AGREEMENT)
    step = "Add items whose answers should differ. If they still do not, check the prompt."
    cause, step = said.what_would_settle("Judge", step)
    return said.row(TOO_FEW, step, cause=cause, lacks=Need.AGREEMENT)


def _alpha(evidence: Evidence, row: Row) -> Statement:
    statistic = "α between judges" + (" within slots" if row["within_slots"] else "")
    if evidence.both_orders:
        statistic += " (a flipped verdict agrees with nothing)"
    alpha, raw = (Test.of(row, x, row["n_items"], evidence.bar) for x in ("alpha", "raw_agreement"))
    # Judges who contradict themselves throughout leave α undefined, but α is at most this.
    if alpha.is_undefined and raw.falls_short:
        return Statement("raw agreement between judges", raw)
    return Statement(statistic, alpha, row["note"])


def _unless_answers_are_missing(said: Statement, row: Row) -> Row:
    worst = Test.of(row, "alpha_worst", said.test.n, said.test.bar)
    if worst.clears:
        return {}
    cause = "missing answers could overturn a pass"
    figure = Statement("had they all disagreed, α", worst).figure
    step = (
        "Get the missing answers first, so that each judge has answered every item. --judges "
        "NAME… leaves out a judge that was not meant to."
    )
    reason = f"{said.reason} But {cause}: {figure}."
    return said.row(TOO_FEW, step, reason, cause, Need.COMPLETE)


def _unless_a_run_fails(evidence: Evidence, axis: str) -> Row:
    """Where runs bring new items, the judges must agree in the last by itself."""
    for run, own in evidence.once(_latest_runs).items():
        for row in (row for row in own.rows("panel_agreement") if row["axis"] == axis):
            said = _alpha(own, row)
            if row["n_items"] and not said.test.clears:
                said = replace(said, statistic=f"in run {run} alone, {said.statistic}")
                remedy = "Read the disagreements in that run, and find what changed."
                return _decide(own, said, remedy) | {"lacks": Need.LAST_RUN}
    return {}


def _latest_runs(evidence: Evidence) -> dict[int, Evidence]:
    """The last run, if it has new items; or all that have, if their order is not known."""
    if "run" not in evidence.frame:
        return {}
    calls = core.calls_of(evidence.frame)
    runs = sorted(calls.groupby("unit")["run"].min().unique())
    if len(runs) < 2:
        return {}
    return {x: evidence.of_run(x) for x in (runs[-1:] if evidence.are_runs_in_order else runs)}


def _remedy(evidence: Evidence, axis: str) -> str:
    if axis in evidence.once(calibration_would_do):
        return "Calibrate the judges: without their steady offsets, α would reach the bar."
    if axis not in evidence.axes_without_gold:
        return f"Do not rely on the panel as a whole: {BY_THE_GOLD}"
    return "Read the disagreements, and sharpen the rubric where they cluster."


def _on_slots(evidence: Evidence, row: Row, bar: float) -> Row:
    bound = _bound_from_slot_preference(row, bar)
    if not row["n_a"] + row["n_b"] and row["n_readable"]:
        reason = f"It names no winner in any of {counted(row['n_readable'], 'item')}."
        step = "If some of these pairs do have a better answer, check its prompt."
        return bound.row(NO_WINNER, step, reason, lacks=Need.ANSWERS)
    if row.get("n_pairs", 0) > 0:
        test = Test.of(row, "decisive_consistency", row["n_decisive"], bar)
        why = "it names no winner on the pairs that were asked in both orders"
        said = Statement("swap consistency where it names a winner", test, why, percent)
        if test.clears or test.falls_short or not bound.test.falls_short:
            return _decide(evidence, said, _if_it_flips(evidence, row))
    if bound.test.falls_short:
        return _decide(evidence, bound, ASK_BOTH_ORDERS)
    if not row["n_readable"]:
        cause = "it gave no readable verdict"
        return bound.row(TOO_FEW, CHECK_THE_PROMPT, f"{sentence_case(cause)}.", cause, Need.ANSWERS)
    why = f", and {row['note']}" if row["note"] else ""
    reason = f"No item has a readable verdict in both orders{why}."
    return bound.row(ONE_ORDER, ASK_BOTH_ORDERS, reason, lacks=Need.COMPLETE)


def _if_it_flips(evidence: Evidence, slots: Row) -> str:
    """A verdict that survives the swap is worth more only where the gold shows it."""
    row = evidence.accuracy.get((slots["judge"], slots["axis"]), {})
    if isnan(right := row.get("accuracy_when_consistent", nan)):
        return "Go by gold: a verdict that holds in both orders can still be wrong."
    shown = f"are right {percent(right)} of the time, against {percent(row['accuracy'])} for all"
    # With two equally likely winners, an accuracy of (1 + κ) / 2 is what reaches the bar.
    is_enough = row["accuracy_when_consistent_low"] >= (1 + evidence.bar) / 2
    if is_enough and right > max(row["accuracy"], row["baseline"]):
        return f"Keep only its verdicts that hold in both orders: those {shown}."
    return f"Do not count on the verdicts that hold in both orders: they {shown}."


def _bound_from_slot_preference(row: Row, bar: float) -> Statement:
    # Picks that favour one slot must flip when the slots are swapped.
    share = Test.of(row, "balanced_a_share", row["n_a"] + row["n_b"], bar)
    most, *ends = (2 * min(x, 1 - x) for x in (share.value, share.low, share.high))
    top = 1.0 if share.low <= 0.5 <= share.high else max(ends)
    test = replace(share, value=most, low=min(ends), high=top)
    return Statement("the most swap consistency that its slot preference allows", test, "", percent)
