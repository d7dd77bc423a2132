"""Sentences on which judge is the more accurate, and on what changed between runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import isnan
from typing import Any

import pandas as pd

from judgelab.analyses.core.alarms import LEVEL
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.grades import grades
from judgelab.conclusions.threshold import Row
from judgelab.conclusions.words import (
    MOST_NAMED,
    Finding,
    counted,
    decimal,
    listed,
    percent,
    points,
    with_interval,
)

DIFFERS_LEVEL = 0.05


def on_judge_differences(evidence: Evidence) -> Iterator[Finding]:
    table = _better_first(evidence.with_axis("judge_differences")).dropna(subset="p_holm")
    if evidence.sampling == "selected":
        return
    weak = {one.row["axis"] for one in evidence.once(grades) if one.weak_raters}
    right = "within tolerance of the gold" if evidence.shape == "scores" else "right"
    gaps = evidence["judge_accuracy"]["n_missing"].any()
    caveat = " A missing answer counts as wrong." if gaps else ""
    by_axis: dict[str, list[Any]] = {}
    for row in table[~table["axis"].isin(weak)].to_dict("records"):
        by_axis.setdefault(row["axis"], []).append(row)
    for pairs in by_axis.values():
        shown = [row for row in pairs if row["p_holm"] < DIFFERS_LEVEL]
        # Where one answer dominates, a judge can be right more often by never giving the other.
        hollow = [x for x in shown if _kappa(evidence, x, "a") < _kappa(evidence, x, "b")]
        if hollow:
            yield _on_hollow_accuracy(evidence, hollow[0], right)
        else:
            yield _on_the_best(evidence, pairs, shown, right)
        for row in (x for x in shown if _kappa(evidence, x, "a") >= _kappa(evidence, x, "b")):
            worse, better, where = row["judge_b"], row["judge_a"], evidence.on(row["axis"])
            sentence = (
                f"{worse} is worse than {better}{where}: on the same {counted(row['n'], 'item')} "
                f"it is {right} less often, by {with_interval(row, 'difference', points)}.{caveat}"
            )
            brief = f"{worse} ({points(row['difference'])} below {better}{where})"
            yield Finding("worse judge", worse, sentence, brief=brief, severity=row["difference"])


def on_drift(evidence: Evidence) -> Iterator[Finding]:
    for (judge, axis), rows in evidence.grouped("drift", "judge", "axis").items():
        moved = [row for row in rows if row.get("p_holm", 1) < LEVEL]
        trend = trend_of(rows)
        if moved:
            yield _on_a_move(evidence, max(moved, key=lambda x: abs(x["difference"])), trend)
            continue
        if trend:
            sentence = f"{judge}'s accuracy{evidence.on(axis)} has not clearly moved. {trend}"
            yield Finding("trend", judge, sentence, brief=judge, severity=0)
        for row in (row for row in rows if row["n"]):
            sentence = (
                f"Between runs {row['run_a']} and {row['run_b']}, {judge} changed "
                f"{with_interval(row, 'changed', percent)} of its answers{evidence.on(axis)}."
            )
            brief = f"{judge} ({percent(row['changed'])})"
            yield Finding("changed answers", judge, sentence, brief=brief, severity=row["changed"])


def trend_of(rows: Sequence[Row]) -> str:
    """The accuracy run by run, where the runs hold different items."""
    accuracy = {
        row[f"run_{side}"]: row[f"accuracy_{side}"]
        for row in rows
        for side in "ab"
        if not row.get("paired", True) and not isnan(row[f"accuracy_{side}"])
    }
    runs = sorted(accuracy)[-MOST_NAMED:]
    if not runs:
        return ""
    figures = listed(percent(accuracy[run]) for run in runs)
    return f"From run {runs[0]} to run {runs[-1]}, it is right on {figures}."


def _on_a_move(evidence: Evidence, row: Row, trend: str) -> Finding:
    judge, change = row["judge"], row["difference"]
    kind, verb = ("drift", "fell") if change < 0 else ("improvement", "rose")
    sentence = (
        f"{judge}'s accuracy{evidence.on(row['axis'])} {verb} from {percent(row['accuracy_a'])} in "
        f"run {row['run_a']} to {percent(row['accuracy_b'])} in run {row['run_b']}: a change of "
        f"{with_interval(row, 'difference', points)} on "
        f"{'the same' if row['paired'] else 'different'} items. {trend}"
    )
    step = "Find what changed between runs, and read different versions as different judges."
    brief, plainly = f"{judge} ({points(change)})", "got less accurate from one run to a later one"
    return Finding(kind, judge, sentence.strip(), step, change < 0, brief, abs(change), plainly)


def _better_first(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each pair with the more accurate judge as a."""
    mirrored = pairs.assign(
        judge_a=pairs["judge_b"],
        judge_b=pairs["judge_a"],
        difference=-pairs["difference"],
        difference_low=-pairs["difference_high"],
        difference_high=-pairs["difference_low"],
    )
    return pairs.where(~(pairs["difference"] < 0), mirrored)


def _kappa(evidence: Evidence, pair: Row, side: str) -> float:
    kappa = evidence.accuracy[pair[f"judge_{side}"], pair["axis"]]["agreement"]
    return 0 if isnan(kappa) else float(kappa)


def _on_hollow_accuracy(evidence: Evidence, pair: Row, right: str) -> Finding:
    judge, (a, b) = pair["judge_a"], (decimal(_kappa(evidence, pair, side)) for side in "ab")
    sentence = (
        f"{judge} is {right} more often than {pair['judge_b']}{evidence.on(pair['axis'])}, but "
        f"agrees with the gold less beyond chance (κ = {a} against {b})."
    )
    step = "Choose by κ, and by what each finds."
    return Finding("accuracy against κ", judge, sentence, step, brief=pair["axis"])


def _on_the_best(evidence: Evidence, pairs: list[Row], shown: list[Row], right: str) -> Finding:
    axis, judges = pairs[0]["axis"], {row[x] for row in pairs for x in ("judge_a", "judge_b")}
    for best, wins in Counter(row["judge_a"] for row in shown).items():
        if wins == len(judges) - 1:
            sentence = (
                f"{best} is the most accurate judge{evidence.on(axis)}: it is {right} more often "
                "than each other one."
            )
            return Finding("best judge", best, sentence, brief=f"{best} on {axis}")
    unbeaten = judges - {row["judge_b"] for row in shown}
    sentence = f"No judge is shown to be the best{evidence.on(axis)}."
    if len(unbeaten) > 1:
        sentence += f" It could be {listed(sorted(unbeaten), joint='or')}."
    return Finding("no best judge", "", sentence, brief=axis)
