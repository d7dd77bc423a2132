"""What limits a ranking of systems."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from judgelab.analyses.core.notes import LEVEL
from judgelab.analyses.standings import systems_of
from judgelab.analyses.strengths import chances_by, leads
from judgelab.analyses.system_scores import ONE_SLOT
from judgelab.conclusions.direction import knows_better, measure_on
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.gap_words import as_wins, figure_of
from judgelab.conclusions.leaderboard import Leaderboard, leaderboards
from judgelab.conclusions.steps import ASK_BOTH_ORDERS
from judgelab.conclusions.words import (
    A_FEW,
    MOST_NAMED,
    Finding,
    counted,
    listed,
    percent,
    points,
    sentence_case,
)
from judgestats import holm

NAME_A_TARGET = "Name the label that matters with --target, and add --lower-is-better for a fault."


def caveats_of(evidence: Evidence) -> list[Finding]:
    """What limits a ranking. The opening and the findings both say it."""
    if evidence.get("system_differences") is None:
        return []
    boards = evidence.once(leaderboards)
    found = [
        x
        for check in (_wrong_way_round, _length_decides)
        for x in map(check, boards[:MOST_NAMED])
        if x
    ]
    found = list({one.kind: one for one in reversed(found)}.values())
    return [*found, *_on_what_was_compared(evidence, boards), *_on_direction(evidence, boards)]


def _wrong_way_round(board: Leaderboard) -> Finding | None:
    gaps = board.gaps
    gaps = gaps[gaps["detectable"] & (gaps["difference"] * gaps["judges_difference"] < 0)]
    if gaps.empty:
        return None
    a, b = sorted(gaps.iloc[0][["system_a", "system_b"]])
    more = f", and {counted(len(gaps) - 1, 'other pair')} too" if len(gaps) > 1 else ""
    on = board.evidence.on(board.axis)
    return Finding(
        "wrong way round", a, f"The judges alone rank {a} and {b} the wrong way round{on}{more}."
    )


def _length_decides(board: Leaderboard) -> Finding | None:
    """A clear lead that is gone at equal length, or a clear gap that shows only there."""
    if "at_equal_length" not in board.scores or board.scores["at_equal_length"].isna().all():
        return None
    evidence, systems = board.evidence, systems_of(board.evidence.frame)
    gaps = board.gaps[board.gaps["apart"] == 1]
    axis = list(evidence.task.axes).index(board.axis)
    level = chances_by(evidence.frame, axis, "gold" if board.top["corrected"] else "judges", True)
    left = leads(level, *(systems.get_indexer(pd.Index(gaps[f"system_{x}"])) for x in "ab"))
    # The gap as it stands must lie outside of what is left of it.
    has_moved = (left.high < gaps["difference"]) | (left.low > gaps["difference"])
    is_kept = (left.low * gaps["difference"] > 0) & (left.high * gaps["difference"] > 0)
    is_hidden = holm(left.p_value()) < LEVEL
    decides = (has_moved & np.where(gaps["detectable"], ~is_kept, is_hidden)).to_numpy()
    if not decides.any():
        return None
    a, b, is_lead = gaps[decides].iloc[0][["system_a", "system_b", "detectable"]]
    ends = np.array([left.value, left.low, left.high])[:, decides.argmax()]
    figure = f"its lead would be {figure_of(ends, points)}"
    if (wins := as_wins(board, a, b, ends)) is not None:
        figure = f"it would win {figure_of(wins, percent)}"
    on = evidence.on(board.axis)
    claim = f"alone puts {a} ahead of {b}" if is_lead else f"hides how {a} stands against {b}"
    sentence = f"Length {claim}{on}: at equal length, {figure}."
    step = "Unless you want longer answers, go by the win rates at equal length."
    return Finding("length decides", a, sentence, step)


def _on_what_was_compared(evidence: Evidence, boards: list[Leaderboard]) -> Iterator[Finding]:
    scores, gaps = evidence["system_scores"], evidence["system_differences"]
    if "n_absent" in scores and scores["n_absent"].any() and gaps["paired"].any():
        worst = scores.iloc[scores["n_absent"].argmax()]
        sentence = (
            f"{worst['system']} has no output for {counted(worst['n_absent'], 'prompt')}"
            f"{evidence.on(worst['axis'])}."
        )
        yield Finding("absent outputs", worst["system"], sentence)
    if len(unranked := scores["system"][scores["rank"].isna()].unique()):
        why, step = "with no readable answer or too few labels", ""
        if not gaps["same_judges"].all():
            why, step = "since different judges graded them", "Have one judge grade every system."
        on = evidence.on(*scores["axis"][scores["rank"].isna()].unique())
        yield Finding(
            "unranked", unranked[0], f"{listed(unranked)} cannot be ranked{on}, {why}.", step
        )
    if "group" not in scores or not boards:
        return
    if scores["group"].max() > 1:
        groups = [
            f"({listed(names.unique(), A_FEW)})" for _, names in scores.groupby("group")["system"]
        ]
        sentence = "The comparisons do not connect all systems, so these are ranked apart: "
        sentence += f"{listed(groups, A_FEW)}."
        yield Finding(
            "not connected", "", sentence, "Compare a system of each group with another's."
        )
    if len(unbounded := scores["system"][scores["unbounded"]].unique()):
        sentence = (
            f"The votes set no limit to the strength of {listed(unbounded)}, which never lost or "
            "never won. Each was given one tie."
        )
        yield Finding("unbeaten", unbounded[0], sentence)
    if scores["one_slot"].any():
        yield Finding("one slot", "", f"{sentence_case(ONE_SLOT)}.", ASK_BOTH_ORDERS)


def _on_direction(evidence: Evidence, boards: list[Leaderboard]) -> Iterator[Finding]:
    if not (unsure := [x for x in boards if not knows_better(evidence, x.axis)]):
        return
    board, label = unsure[0], measure_on(evidence, unsure[0].axis)["label"]
    step = (
        f"If it is a fault, add --lower-is-better{f' {board.axis}' if evidence.names_axes else ''}."
    )
    end = "lowest" if evidence.study.lower_is_better_on(board.axis) else "highest"
    where = evidence.on(*dict.fromkeys(one.axis for one in unsure))
    sentence = f"The {end} {board.top['measure']}{where} is listed first, but need not be the best."
    yield Finding(
        "direction", label, sentence, NAME_A_TARGET if label and not evidence.study.target else step
    )
