"""The release gate."""

from collections.abc import Iterator
from math import isnan

from judgelab.analyses.core.rows import find
from judgelab.analyses.system_differences import NOT_CONNECTED
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.gate import Gate, left_out
from judgelab.conclusions.steps import LABEL_A_SAMPLE
from judgelab.conclusions.systems import Leaderboard, how_to_correct
from judgelab.conclusions.words import listed, with_interval
from judgelab.errors import InputError
from judgelab.study import fold


def fail_if_worse(evidence: Evidence, points: float) -> Gate:
    """A system fails if it could be worse than the baseline by more than so many percentage
    points (for scores, of the scale)."""
    study, gaps = evidence.study, evidence.get("system_differences")
    if study.baseline is None:
        raise InputError("--fail-if-worse needs --baseline SYSTEM, to compare the others with.")
    if gaps is None:
        raise InputError("--fail-if-worse needs two systems or more, and this data has fewer.")
    scores, failures = evidence["system_scores"], left_out(evidence)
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
