"""Sentences on which judge is the more accurate, and on what changed between runs."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from judgelab.analyses.core.alarms import LEVEL
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.good_enough import weak_axes
from judgelab.conclusions.words import (
    Finding,
    counted,
    decimal,
    listed,
    percent,
    points,
    with_interval,
)
from judgelab.metrics import Estimate


def on_judge_differences(evidence: Evidence) -> Iterator[Finding]:
    table = _better_first(evidence.with_axis("judge_differences"))
    if evidence.sampling == "selected":
        return
    if evidence.source != "gold":
        table = table[~table["axis"].isin(list(weak_axes(evidence)))]
    right = "within tolerance of the reference" if evidence.panel.shape == "scores" else "right"
    if evidence["judge_accuracy"]["n_missing"].any():
        right += ", with a missing answer as wrong,"
    for axis, pairs in table.dropna(subset="p_holm").groupby("axis", sort=False):
        where, shown = evidence.on(str(axis)), pairs[pairs["p_holm"] < 0.05]
        kappa = evidence.accuracy_on(str(axis))["agreement"].fillna(0)
        # Where one answer dominates, a judge can be right more often by never giving the other.
        hollow = shown["judge_a"].map(kappa) < shown["judge_b"].map(kappa)
        for row in shown[hollow].head(1).to_dict("records"):
            a, b = row["judge_a"], row["judge_b"]
            sentence = (
                f"{a} is {right} more often than {b}{where}, but agrees with the reference less "
                f"beyond chance (κ = {decimal(kappa[a])} against {decimal(kappa[b])})."
            )
            yield Finding("accuracy against κ", a, sentence, "Choose by κ, and by what each finds.")
        if not hollow.any():
            yield _on_the_best(evidence, pairs, shown, str(axis), right)
        for row in shown[~hollow].to_dict("records"):
            worse, better = row["judge_b"], row["judge_a"]
            sentence = (
                f"{worse} is worse than {better}{where}: on the same {counted(row['n'], 'item')} "
                f"it is {right} less often, by {with_interval(row, 'difference', points)}."
            )
            brief = f"{worse} ({points(row['difference'])} below {better}{where})"
            yield Finding("worse judge", worse, sentence, brief=brief, severity=row["difference"])


def on_drift(evidence: Evidence) -> Iterator[Finding]:
    runs = [row for row in evidence.rows("drift") if row["n"]]
    moved = [row for row in runs if row.get("p_holm", 1) < LEVEL]
    for row in moved:
        judge, change = row["judge"], row["difference"]
        kind, verb = ("drift", "fell") if change < 0 else ("improvement", "rose")
        sentence = (
            f"{judge}'s accuracy{evidence.on(row['axis'])} {verb} from "
            f"{percent(row['accuracy_a'])} in run {row['run_a']} to {percent(row['accuracy_b'])} "
            f"in run {row['run_b']}: a change of {with_interval(row, 'difference', points)} on the "
            "same items."
        )
        step = "Find what changed between runs, and read different versions as different judges."
        brief = f"{judge} ({points(change)})"
        yield Finding(kind, judge, sentence, step, change < 0, brief, abs(change))
    named = {row["judge"] for row in moved}
    for row in (row for row in runs if row["judge"] not in named):
        judge, changed = row["judge"], row["changed"]
        sentence = (
            f"Between runs {row['run_a']} and {row['run_b']}, {judge} changed "
            f"{with_interval(row, 'changed', percent)} of its answers{evidence.on(row['axis'])}."
        )
        brief = f"{judge} ({percent(changed)})"
        yield Finding("changed answers", judge, sentence, brief=brief, severity=changed)


def _better_first(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each pair with the more accurate judge as a."""
    found = Estimate.of(pairs, "difference")
    mirrored = pairs.assign(
        judge_a=pairs["judge_b"],
        judge_b=pairs["judge_a"],
        **Estimate(-found.value, -found.high, -found.low).columns("difference"),
    )
    return pairs.where(~(pairs["difference"] < 0), mirrored)


def _on_the_best(
    evidence: Evidence, pairs: pd.DataFrame, shown: pd.DataFrame, axis: str, right: str
) -> Finding:
    where, judges = evidence.on(axis), evidence.panel.judges
    wins: Any = shown["judge_a"].value_counts()
    if len(wins) and wins.iloc[0] == len(judges) - 1:
        best = wins.index[0]
        sentence = (
            f"{best} is the most accurate judge{where}: it is {right} more often than each other "
            "one."
        )
        return Finding("best judge", best, sentence)
    unbeaten = {*pairs["judge_a"], *pairs["judge_b"]} - set(shown["judge_b"])
    sentence = f"No judge is shown to be the best{where}."
    if len(unbeaten) > 1:
        sentence += f" It could be {listed(sorted(unbeaten), joint='or')}."
    return Finding("no best judge", "", sentence, brief=axis)
