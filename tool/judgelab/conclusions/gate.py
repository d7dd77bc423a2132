"""The judge gate for a CI job: it passes if every deciding row of the verdict does."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from judgelab.analyses import core
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.notices import left_out
from judgelab.conclusions.requirements import Need
from judgelab.conclusions.steps import LABEL_A_SAMPLE
from judgelab.conclusions.threshold import Gate, Row
from judgelab.conclusions.verdict import deciding_rows
from judgelab.conclusions.words import listed


def fail_under(evidence: Evidence, bar: float) -> Gate:
    """With gold, each judge must be good enough. Without it, the judges must be consistent."""
    evidence, passed = evidence.at(bar), f"Passed --fail-under {bar:g}"
    failures = [*evidence.once(untested), *_failures(evidence)]
    if not evidence.axes_without_gold:
        caveat = ", for items like those with gold" * (evidence.sampling == "unknown")
        return Gate(failures, f"{passed}{caveat}.")
    where = evidence.on(*evidence.axes_without_gold) if evidence.accuracy else ""
    return Gate(
        failures,
        f"{passed}, which{where} shows consistency only: there is no gold.",
        "Without gold, --fail-under tests only that the judges agree, and they can be wrong "
        f"together. {LABEL_A_SAMPLE}",
    )


def untested(evidence: Evidence) -> list[str]:
    """The judges and axes that no deciding row covers. What was not tested cannot pass."""
    found, intake = left_out(evidence), evidence["intake"]
    in_file = intake["judge"][intake["role"] == "panel"].unique()
    if others := sorted(set(in_file) - set(evidence.judges)):
        arm = core.arm_of(evidence.frame)
        found.append(f"Not tested, with no answers in the arm {arm}: {listed(others)}.")
    rows = core.answers_of(evidence.frame)
    answered = rows["answer"].notna()
    paired = answered & (answered.groupby(rows["unit"]).transform("sum") > 1)
    by_judge = paired.groupby([rows["judge"], rows["axis"]], observed=True)
    is_compared: dict[Any, bool] = by_judge.any().to_dict()
    without_gold = set(evidence.axes_without_gold)
    if alone := [
        (judge, axis)
        for (judge, axis), has_a_partner in is_compared.items()
        if (judge, axis) not in evidence.accuracy and not (axis in without_gold and has_a_partner)
    ]:
        judges, axes = (dict.fromkeys(names) for names in zip(*alone, strict=True))
        nor = ", nor another judge's answer" * bool(without_gold.intersection(axes))
        found.append(
            f"Not tested{evidence.on(*axes)}: {listed(judges)}, with no answer on an item that has "
            f"gold{nor}."
        )
    return [*found, *untested_axes(evidence)]


def untested_axes(evidence: Evidence) -> Iterator[str]:
    """Judges that share items on one axis are a panel, so each is due the others' axes too."""
    rows = core.answers_of(evidence.frame)
    has = core.by_judge(evidence.frame)[0]
    if len(has) == len(evidence.judges) * len(evidence.task.axes):
        return
    team = core.teams(core.codes(rows["judge"]), rows["unit"].to_numpy())
    teams = pd.DataFrame({"judge": evidence.judges, "team": team})
    due = has.merge(teams)[["axis", "team"]].drop_duplicates().merge(teams)
    lacking = due.merge(has, "left", indicator=True).query("_merge == 'left_only'")
    if len(lacking):
        yield (
            f"Not tested{evidence.on(*lacking['axis'].unique())}: "
            f"{listed(lacking['judge'].unique())}, with no row there, though others have. "
            "--judges NAME grades a judge on its own axes."
        )


def _failures(evidence: Evidence) -> Iterator[str]:
    """A line for each deciding row that does not pass, or one for all that share a cause."""
    groups: dict[object, list[Row]] = {}
    for number, row in enumerate(row for row in deciding_rows(evidence) if row["lacks"]):
        key = (row["scope"], row["cause"], row["next_step"]) if row["cause"] else number
        groups.setdefault(key, []).append(row)
    for rows in groups.values():
        row, (names, axes) = rows[0], (dict.fromkeys(x[y] for x in rows) for y in ("name", "axis"))
        who = listed(names) if row["scope"] == "reference" else "α between the judges"
        claim = "is not shown to reach" if row["lacks"] == Need.AGREEMENT else "does not pass at"
        why = f". {row['reason']}"
        if len(rows) > 1:
            claim, why = "cannot pass at", f": {row['cause']}."
        yield f"{who}{evidence.on(*axes)} {claim} {evidence.bar:g}{why} {row['next_step']}"
