"""The gates for a CI job: what stands between the judges, or the systems, and a pass."""

from dataclasses import dataclass

import numpy as np

from judgelab.conclusions.consistency import between_judges
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.good_enough import against_reference
from judgelab.conclusions.steps import LABEL_A_SAMPLE
from judgelab.conclusions.threshold import CONSISTENT, GOOD_ENOUGH
from judgelab.conclusions.words import listed
from judgelab.frame import source_of


@dataclass(frozen=True)
class Gate:
    failures: list[str]  # none is a pass
    if_passed: str  # says what was tested, since a CI log may show this line alone
    warning: str = ""  # where no trusted answers were tested


def fail_under(evidence: Evidence, bar: float) -> Gate:
    """With a reference, each judge's agreement with it is tested. Without one, α between them."""
    failures, passed = left_out(evidence), f"Passed --fail-under {bar:g}"
    for question in evidence.questions:
        failures += [question.prefix + failure for failure in _judges_short(question, bar)]
    if not evidence.axes_without_reference:
        return Gate(failures, f"{passed}.")
    return Gate(
        failures,
        f"{passed}, on agreement alone where there is no reference.",
        "Without a reference, --fail-under tests only that the judges agree, and they can be "
        f"wrong together. {LABEL_A_SAMPLE}",
    )


def left_out(evidence: Evidence) -> list[str]:
    """No gate passes while a judge was left out without the user asking."""
    judges = source_of(evidence.frame).judges_left_out
    return [f"Left out when the files were read: {listed(judges)}."] if judges else []


def _judges_short(evidence: Evidence, bar: float) -> list[str]:
    panel, intake = evidence.panel, evidence["intake"]
    failures = [
        f"{judge} has no answers in the arm {panel.arm}, so it was not tested."
        for judge in intake["judge"][
            (intake["role"] == "panel") & ~intake["judge"].isin(panel.judges)
        ]
    ]
    failures += [
        f"{row['name']}{evidence.on(row['axis'])} is not shown to reach {bar:g}. {row['reason']}"
        for row in against_reference(evidence, bar)
        if row["scope"] == "reference" and row["verdict"] != GOOD_ENOUGH
    ]
    untested = evidence.axes_without_reference
    if untested and len(panel.judges) < 2:
        return [*failures, f"One judge needs a reference{evidence.on(*untested)}: α takes two."]
    for row in between_judges(evidence, bar) if untested else ():
        applies = row["scope"] == "panel" or (row["scope"] == "axis" and row["name"] in untested)
        if applies and row["verdict"] != CONSISTENT:
            failures.append(f"α on {row['name']} is not shown to reach {bar:g}. {row['reason']}")
    for axis in untested:
        compared = np.isin(np.arange(len(panel.judges)), panel.ratings(axis).only_paired.judge)
        if not compared.all():
            failures.append(
                f"α{evidence.on(axis)} leaves out {listed(panel.judges[~compared])}, with no "
                "readable answer on an item that another judge answered."
            )
    return failures
