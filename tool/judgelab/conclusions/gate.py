"""The gates for a CI job: what stands between the judges, or the systems, and a pass."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan

import numpy as np

from judgelab.analyses.core.rows import find
from judgelab.analyses.systems import NOT_CONNECTED
from judgelab.conclusions.consistency import between_judges
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.good_enough import against_reference
from judgelab.conclusions.steps import LABEL_A_SAMPLE
from judgelab.conclusions.systems import Leaderboard, how_to_correct
from judgelab.conclusions.threshold import CONSISTENT, GOOD_ENOUGH
from judgelab.conclusions.words import listed, with_interval
from judgelab.errors import InputError
from judgelab.frame import source_of
from judgelab.study import fold


@dataclass(frozen=True)
class Gate:
    failures: list[str]  # none is a pass
    if_passed: str  # says what was tested, since a CI log may show this line alone
    warning: str = ""  # where no trusted answers were tested


def fail_under(evidence: Evidence, bar: float) -> Gate:
    """With a reference, each judge's agreement with it is tested. Without one, α between them."""
    failures, passed = _left_out(evidence), f"Passed --fail-under {bar:g}"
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


def fail_if_worse(evidence: Evidence, points: float) -> Gate:
    """A system fails if it could be worse than the baseline by more than so many percentage
    points (for scores, of the scale)."""
    study, gaps = evidence.study, evidence.get("system_differences")
    if study.baseline is None:
        raise InputError("--fail-if-worse needs --baseline SYSTEM, to compare the others with.")
    if gaps is None:
        raise InputError("--fail-if-worse needs two systems or more, and this data has fewer.")
    scores, failures = evidence["system_scores"], _left_out(evidence)
    baseline = find(study.baseline, scores["system"].unique(), "--baseline")
    for axis, ranked in scores.groupby("axis", sort=False):
        board = Leaderboard(ranked, gaps[gaps["axis"] == axis], None, study)
        _require_a_direction(board)
        where = f" on {axis}" if scores["axis"].nunique() > 1 else ""
        failures += _systems_short(board, baseline, points, where)

    passed = f"Passed --fail-if-worse {points:g}"
    end = "lower" if study.lower_is_better else "higher"
    direction = f"taking a {end} {listed(scores['measure'].unique(), joint='or')} as better"
    tested = gaps[gaps["system_b"] == baseline].dropna(subset="difference")
    if tested["corrected"].all() or (scores["source"] == "raters").all():
        return Gate(failures, f"{passed}, {direction}.")
    return Gate(
        failures,
        f"{passed} in the judges' opinion alone, {direction}.",
        "--fail-if-worse tested the judges' opinion alone. A bias that they share can hide a real "
        f"loss, or invent one. {how_to_correct(scores, otherwise=LABEL_A_SAMPLE)}",
    )


def _left_out(evidence: Evidence) -> list[str]:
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


def _systems_short(board: Leaderboard, baseline: str, points: float, where: str) -> Iterator[str]:
    gaps, style = board.differences, board.styles[1]
    against = gaps[gaps["system_b"] == baseline].set_index("system_a").to_dict("index")
    for system in board.scores["system"][board.scores["system"] != baseline]:
        row = against.get(system, {"difference_low": float("nan"), "note": NOT_CONNECTED})
        if isnan(row["difference_low"]):
            yield f"{system} cannot be tested against {baseline}{where}: {row['note']}."
            continue
        allowed = points / 100 * row["span"]
        loss = row["difference_high"] if board.study.lower_is_better else -row["difference_low"]
        if loss > allowed:
            basis = board.basis if row["corrected"] else f"In the {board.panel_name}' opinion"
            yield (
                f"{system} may be more than {style(allowed)} worse than {baseline}{where}. "
                f"{basis}, its {board.top['measure']} differs by "
                f"{with_interval(row, 'difference', style)}."
            )


def _require_a_direction(board: Leaderboard) -> None:
    """A gate that faces the wrong way would pass the very release that it is there to stop."""
    if board.knows_better:
        return
    if board.label and fold(board.study.target or "") != fold(board.label):
        raise InputError(
            "--fail-if-worse must know which label to count. Name it with --target LABEL, and add "
            "--lower-is-better if it is a fault."
        )
    if board.counts_a_fault:
        raise InputError(
            f"--fail-if-worse would take more “{board.label or board.top['axis']}” to be better. "
            "Count only faults, chosen with --target or --axes, and add --lower-is-better. That "
            "turns every axis round, so gate the others in a run of their own."
        )
