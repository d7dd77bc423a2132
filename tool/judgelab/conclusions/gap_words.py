"""A gap between two systems, in words."""

from typing import Any

import numpy as np

from judgelab.conclusions.direction import knows_better
from judgelab.conclusions.leaderboard import Leaderboard, styles
from judgelab.conclusions.words import (
    Style,
    counted,
    percent,
    with_interval,
)


def gap_clause(board: Leaderboard, gap: Any) -> str:
    """A difference as a clause, with the higher placed system first."""
    evidence, a, b = board.evidence, gap["system_a"], gap["system_b"]
    on, scores = evidence.on(board.axis), board.scores.set_index("system")
    measure = scores["measure"][a]
    ends = np.array([gap[f"difference{end}"] for end in ("", "_low", "_high")])
    way, size = ("lower", -ends[[0, 2, 1]]) if ends[0] < 0 else ("higher", ends)
    by = figure_of(size, styles(evidence, board.axis)[1])
    if (wins := as_wins(board, a, b, ends)) is not None:
        clause = f"{a} wins {figure_of(wins, percent)} of its comparisons with {b}{on}"
    elif gap["detectable"] and knows_better(evidence, board.axis):
        clause = f"{a} is ahead of {b}{on}: its {measure} is {way} by {by}"
    elif gap["detectable"]:
        clause = f"{a}'s {measure}{on} is {way} than {b}'s by {by}"
    else:
        whose = f", with {a}'s the {way}" if round(size[0], 9) else ""
        clause = f"the gap in {measure}{on} is {by}{whose}"
    if not gap["detectable"]:
        among = f" among {counted(len(board.gaps), 'comparison')}" if gap["p_value"] < 0.05 else ""
        clause = f"{a} and {b} cannot be told apart{among}: {clause}"
    if not gap["paired"]:
        return f"{clause}, though they share few prompts"
    is_part = wins is None and "n_absent" in scores and scores["n_absent"][[a, b]].any()
    return f"{clause}, on the prompts that the systems share" if is_part else clause


def as_wins(board: Leaderboard, a: str, b: str, lead: Any) -> Any:
    """Where one is the other's only opponent, a's lead is plainest as a share of wins."""
    if "opponent" not in board.scores:
        return None
    if board.scores.set_index("system")["opponent"][[a, b]].isin([a, b]).any():
        return 0.5 + lead
    return 0.5 + lead / 2 if len(board.scores) == 2 else None


def figure_of(ends: Any, style: Style) -> str:
    return with_interval(dict(zip(("x", "x_low", "x_high"), ends, strict=True)), "x", style)
