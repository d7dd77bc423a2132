"""Sentences on which judge is the more accurate, and on what changed between runs."""

from collections.abc import Iterator

import pandas as pd

from judgelab.analyses.core.notes import LEVEL
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.requirements import undecidable_axes
from judgelab.conclusions.words import Finding, counted, listed, percent, points, with_interval

DIFFERS_LEVEL = 0.05


def on_judge_differences(evidence: Evidence) -> Iterator[Finding]:
    pairs = _better_first(evidence.with_axis("judge_differences")).dropna(subset="p_holm")
    pairs = pairs[
        ~pairs["axis"].isin(undecidable_axes(evidence)) & (evidence.sampling != "selected")
    ]
    kappa = evidence.with_axis("judge_accuracy").set_index(["judge", "axis"])["agreement"]
    a, b = (kappa.reindex([pairs[x], pairs["axis"]]).fillna(0) for x in ("judge_a", "judge_b"))
    # Where one answer dominates, a judge can be right more often by never giving the other.
    differs, is_hollow = pairs["p_holm"] < DIFFERS_LEVEL, a.to_numpy() < b.to_numpy()
    shown, in_doubt = pairs[differs & ~is_hollow], set(pairs["axis"][differs & is_hollow])
    right = "within tolerance of the gold" if evidence.shape == "scores" else "right"
    beaten = shown.groupby("axis", observed=True)["judge_b"].agg(list).to_dict()
    for axis, own in pairs.groupby("axis", sort=False, observed=True):
        unbeaten = sorted({*own["judge_a"], *own["judge_b"]} - {*beaten.get(axis, ())})
        if unbeaten and axis not in in_doubt:
            yield _on_the_best(evidence.on(str(axis)), unbeaten)
    worst = shown.sort_values("difference", ascending=False).drop_duplicates("judge_b")
    for row in worst.to_dict("records"):
        worse, better, where = row["judge_b"], row["judge_a"], evidence.on(row["axis"])
        sentence = (
            f"{worse} is worse than {better}{where}: on the same {counted(row['n'], 'item')} "
            f"it is {right} less often, by {with_interval(row, 'difference', points)}."
        )
        if evidence.accuracy[worse, row["axis"]]["n_missing"]:
            sentence += " A missing answer counts as wrong."
        brief = f"{worse} ({points(row['difference'])} below {better}{where})"
        yield Finding("worse judge", worse, sentence, brief=brief, severity=row["difference"])


def on_drift(evidence: Evidence) -> Iterator[Finding]:
    step = "Find what changed between runs, and read different versions as different judges."
    for row in (row for row in evidence.rows("drift") if row.get("p_holm", 1) < LEVEL):
        judge, change = row["judge"], row["difference"]
        kind, verb = ("drift", "fell") if change < 0 else ("improvement", "rose")
        sentence = (
            f"{judge}'s accuracy{evidence.on(row['axis'])} {verb} from "
            f"{percent(row['accuracy_a'])} in run {row['run_a']} to {percent(row['accuracy_b'])} "
            f"in run {row['run_b']}: a change of {with_interval(row, 'difference', points)} on "
            f"{'the same' if row['paired'] else 'different'} items."
        )
        brief = f"{judge} ({points(change)})"
        yield Finding(kind, judge, sentence, step, change < 0, brief, abs(change))


def _better_first(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each pair with the more accurate judge as a."""
    pairs = pairs.astype({"judge_a": str, "judge_b": str, "axis": str})
    mirrored = pairs.assign(
        judge_a=pairs["judge_b"],
        judge_b=pairs["judge_a"],
        difference=-pairs["difference"],
        difference_low=-pairs["difference_high"],
        difference_high=-pairs["difference_low"],
    )
    return pairs.where(~(pairs["difference"] < 0), mirrored)


def _on_the_best(where: str, unbeaten: list[str]) -> Finding:
    names = listed(unbeaten, joint="or")
    if len(unbeaten) == 1:
        sentence = (
            f"{names} is the most accurate judge{where}: each other one is shown to be worse."
        )
        return Finding("best judge", names, sentence, brief=names + where)
    sentence = f"No judge is shown to be the best{where}. It could be {names}."
    return Finding("no best judge", "", sentence, brief=where.strip())
