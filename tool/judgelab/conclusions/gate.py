"""The judge gate for a CI job: it passes if every deciding row of the verdict does."""

from dataclasses import dataclass

from judgelab.analyses.core.answers import answers_of
from judgelab.analyses.core.calls import arm_of
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.requirements import Need
from judgelab.conclusions.steps import LABEL_A_SAMPLE
from judgelab.conclusions.threshold import TONES, Row
from judgelab.conclusions.verdict import deciding_rows
from judgelab.conclusions.words import listed
from judgelab.frame import source_of


@dataclass(frozen=True)
class Gate:
    failures: list[str]  # none is a pass
    if_passed: str  # says what was tested, since a CI log may show this line alone
    warning: str = ""  # where no gold was tested


def fail_under(evidence: Evidence, bar: float) -> Gate:
    """With gold, each judge must be good enough. Without it, the judges must be consistent."""
    evidence, passed = evidence.at(bar), f"Passed --fail-under {bar:g}"
    short = [row for row in deciding_rows(evidence) if TONES[row["verdict"]] != "good"]
    failures = [*evidence.once(untested), *(_failure(evidence, row) for row in short)]
    if not evidence.axes_without_gold:
        return Gate(failures, f"{passed}.")
    where = evidence.on(*evidence.axes_without_gold) if evidence.accuracy else ""
    return Gate(
        failures,
        f"{passed}, which{where} shows consistency only: there is no gold.",
        "Without gold, --fail-under tests only that the judges agree, and they can be wrong "
        f"together. {LABEL_A_SAMPLE}",
    )


def left_out(evidence: Evidence) -> list[str]:
    """No gate passes while a judge was left out without the user asking."""
    judges = source_of(evidence.frame).judges_left_out
    return [f"Left out when the files were read: {listed(judges)}."] if judges else []


def untested(evidence: Evidence) -> list[str]:
    """The judges and axes that no deciding row covers. What was not tested cannot pass."""
    found, intake = left_out(evidence), evidence["intake"]
    in_file = intake["judge"][intake["role"] == "panel"].unique()
    if others := sorted(set(in_file) - set(evidence.judges)):
        arm = arm_of(evidence.frame)
        found.append(f"Not tested, with no answers in the arm {arm}: {listed(others)}.")
    if not evidence.axes_without_gold:
        return found
    compared = {row["axis"] for row in deciding_rows(evidence)}
    if alone := [axis for axis in evidence.axes_without_gold if axis not in compared]:
        found.append(f"One judge needs gold{evidence.on(*alone)}: agreement takes two judges.")
    rows = answers_of(evidence.frame)
    rows = rows[rows["axis"].isin(compared.intersection(evidence.axes_without_gold))]
    answered = rows["answer"].notna()
    paired = answered & (answered.groupby(rows["unit"]).transform("sum") > 1)
    is_compared = paired.groupby([rows["axis"], rows["judge"]], observed=True).any()
    if apart := is_compared.index[~is_compared].unique("judge").tolist():
        found.append(
            f"α leaves out {listed(apart)}, with no readable answer on an item that another judge "
            "answered."
        )
    return found


def _failure(evidence: Evidence, row: Row) -> str:
    who = row["name"] if row["scope"] == "reference" else "α between the judges"
    claim = "is not shown to reach" if row["lacks"] == Need.AGREEMENT else "does not pass at"
    where, bar = evidence.on(row["axis"]), evidence.bar
    return f"{who}{where} {claim} {bar:g}. {row['reason']} {row['next_step']}"
