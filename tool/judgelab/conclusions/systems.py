"""Which system is ahead, by how much and where, and what would settle the rest."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.quantities import panel_name
from judgelab.analyses.standings import systems_of
from judgelab.analyses.strengths import chances_by
from judgelab.analyses.system_scores import ONE_SLOT
from judgelab.conclusions import release
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.leaderboard import (
    Leaderboard,
    basis,
    knows_better,
    leaderboards,
    measure_on,
    styles,
)
from judgelab.conclusions.steps import ASK_BOTH_ORDERS, GET_LABELS, SAY_IF_RANDOM
from judgelab.conclusions.words import (
    A_FEW,
    MOST_NAMED,
    Finding,
    Style,
    about,
    counted,
    listed,
    percent,
    points,
    sentence_case,
    with_interval,
)

MORE_SHARED_PROMPTS = "To compare the systems, label 25 or more prompts that they all answered."
LABEL_THEM_ALL = "Only gold can settle it: label these items, with `judgelab queue`."
NAME_A_TARGET = "Name the label that matters with --target, and add --lower-is-better for a fault."
# The kinds of finding that `decision` says.
SAID_IN_OPENING = (
    *("leaderboard", "wrong way round", "length decides", "absent outputs", "not connected"),
    *("unranked", "unbeaten", "one slot", "direction"),
)


def decision(evidence: Evidence) -> tuple[list[str], str] | None:
    """For the opening: how the systems stand, the headline first; and the next step."""
    boards, (gate, for_the_gate) = evidence.once(leaderboards), release.outcome(evidence)
    caveats = evidence.once(_caveats)
    standing = _lead(_featured(boards)) if boards else []
    if len({board.axis for board in boards}) > 1:
        standing.insert(0, _across_axes(boards))
    said = [x.sentence for x in caveats if not (for_the_gate and x.kind == "absent outputs")]
    # Once gold has answered the gate's question, who is first can stay open.
    still_open = [x for x in boards[:MOST_NAMED] if not (gate and x.top["corrected"])]
    steps = [for_the_gate, *(x.next_step for x in caveats), *map(_next_step, still_open)]
    sentences = [*gate, *standing, *said]
    return (sentences, next(filter(None, steps), "")) if sentences else None


def featured(evidence: Evidence) -> pd.DataFrame:
    """The rows of `system_scores` whose gap the opening gives; none if it compares nothing."""
    boards = evidence.once(leaderboards)
    return _featured(boards).scores if boards else pd.DataFrame()


def on_the_leaderboard(evidence: Evidence) -> Iterator[Finding]:
    for board in evidence.once(leaderboards)[:MOST_NAMED]:
        leaders = listed(board.contenders, 2, "or")
        brief = f"{board.axis} ({leaders})" if len(evidence.task.axes) > 1 else ""
        yield Finding(
            "leaderboard",
            board.top["system"],
            " ".join(_lead(board)),
            _next_step(board),
            brief=brief,
        )
    yield from evidence.once(_caveats)


def on_differences(evidence: Evidence) -> Iterator[Finding]:
    """Past the first two systems: the gaps to a named baseline, and then the clear ones."""
    boards = evidence.once(leaderboards)
    for board in [_featured(boards)] if boards else []:
        gaps = board.gaps.iloc[1:]
        sides = gaps[["system_a", "system_b"]]
        is_baseline = sides.map(str.casefold) == (evidence.study.baseline or "").casefold()
        shown = pd.concat([gaps[is_baseline.any(axis=1)], gaps[gaps["detectable"]]])
        for row in shown[~shown.index.duplicated()].head(2).to_dict("records"):
            sentence = f"{basis(row['corrected'], panel_name(evidence.frame))}, {_gap(board, row)}."
            yield Finding("system difference", row["system_a"], sentence)


def on_categories(evidence: Evidence) -> Iterator[Finding]:
    """Where one system wins and fails: the target, or else the highest that differs anywhere."""
    table, boards = (
        evidence["category_scores"].dropna(subset="difference"),
        evidence.once(leaderboards),
    )
    if not boards or (table := table[table["axis"] == _featured(boards).axis]).empty:
        return
    differs = set(table["system"][table["detectable"]])
    system = next((x for x in _featured(boards).scores["system"] if x in differs), None)
    system = evidence.task.target if "failure_rate" in table else system
    rows, axis = table[table["system"] == system].sort_values("difference"), table["axis"].iloc[0]
    if rows.empty:
        return
    (style, gap_style), clear = styles(evidence, axis), rows[rows["detectable"]]
    versus = listed(rows["versus"].unique()) if rows["versus"].nunique() == 1 else "its rivals"
    words = ("below", "above")
    if knows_better(evidence, axis):
        words = (
            ("ahead of", "behind")
            if evidence.study.lower_is_better_on(axis)
            else ("behind", "ahead of")
        )

    def named(row: Any) -> str:
        if evidence.shape == "verdicts":
            return f"{row.category} (it wins {style(row.score)})"
        return f"{row.category} (by {gap_style(abs(row.difference))})"

    sides = clear[clear["difference"] < 0], clear[clear["difference"] > 0][::-1]
    clauses = [
        f"{word} {versus} in "
        + (
            "every category"
            if len(side) == len(rows) > A_FEW
            else listed(map(named, side.itertuples()), A_FEW)
        )
        for word, side in zip(words, sides, strict=True)
        if len(side)
    ]
    facts = [f"is {', but '.join(clauses)}"] if clauses else []
    if "failure_rate" in rows and rows["failure_rate"].nunique() > 1:
        most, least = (rows.loc[x] for x in rows["failure_rate"].agg(["idxmax", "idxmin"]))
        facts.append(
            f"fails most often in {most['category']}, on "
            f"{with_interval(most, 'failure_rate', percent)}, and least in {least['category']}, on "
            f"{percent(least['failure_rate'])}"
        )
    whose = basis(bool(rows["corrected"].all()), panel_name(evidence.frame)) + evidence.on(axis)
    sentence = f"{whose}, {system} {'. It '.join(facts)}."
    if _featured(boards).top["corrected"] and not rows["corrected"].all():
        sentence += " The gold is too thin to check each category."
    if facts:
        yield Finding("system by category", str(system), sentence)


def on_rankings(evidence: Evidence) -> Iterator[Finding]:
    rankings, panel = evidence["judge_rankings"], panel_name(evidence.frame)
    for board in evidence.once(leaderboards)[:MOST_NAMED]:
        ranks = rankings[rankings["axis"] == board.axis].pivot(
            index="judge", columns="system", values="rank"
        )
        ranks = ranks.reindex(columns=board.scores["system"]).dropna().rank(axis=1, method="min")
        if len(ranks) < 2:
            continue
        spread, leader = ranks.max() - ranks.min(), board.top["system"]
        widest, n_first = ranks[spread.idxmax()], (ranks[leader] == 1).sum()
        sentence = f"Each alone, the {len(ranks):,} {panel} rank the systems alike"
        if spread.max() > 0:
            verb = "ranks" if n_first == 1 else "rank"
            sentence = f"Each alone, {n_first:,} of {len(ranks):,} {panel} {verb} {leader} first"
        if spread.max() > 0 and len(spread) > 2:
            sentence += (
                f", and they place {widest.name} anywhere from {widest.min():.0f} to "
                f"{widest.max():.0f} of {len(spread):,}"
            )
        sentence += f"{evidence.on(board.axis)}."
        if board.top["source"] == "judges":
            sentence += " Judges can share a bias, so more of them would not settle it."
        brief = f"{board.axis} (up to {counted(spread.max(), 'place')} apart)"
        yield Finding("judges' rankings", board.axis, sentence, brief=brief, severity=spread.max())


def _featured(boards: list[Leaderboard]) -> Leaderboard:
    """The first with a clear leader, or else the first."""
    return next((board for board in boards if len(board.contenders) == 1), boards[0])


def _lead(board: Leaderboard) -> list[str]:
    """The first system against the second, and who else may be first."""
    gap, leader = board.gaps.iloc[0], board.top["system"]
    others = listed((x for x in board.contenders[1:] if x != gap["system_b"]), A_FEW, "or")
    also = [f"The gap from {leader} to {others} could be chance."] if others else []
    return [f"{board.basis}, {_gap(board, gap)}.", *also]


def _gap(board: Leaderboard, gap: Any) -> str:
    """A difference as a clause, with the higher placed system first."""
    evidence, a, b = board.evidence, gap["system_a"], gap["system_b"]
    on, scores = evidence.on(board.axis), board.scores.set_index("system")
    measure = scores["measure"][a]
    ends = np.array([gap[f"difference{end}"] for end in ("", "_low", "_high")])
    way, size = ("lower", -ends[[0, 2, 1]]) if ends[0] < 0 else ("higher", ends)
    by = _figure(size, styles(evidence, board.axis)[1])
    if (wins := _as_wins(board, a, b, ends)) is not None:
        clause = f"{a} wins {_figure(wins, percent)} of its comparisons with {b}{on}"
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


def _as_wins(board: Leaderboard, a: str, b: str, lead: Any) -> Any:
    """Where one is the other's only opponent, a's lead is plainest as a share of wins."""
    if "opponent" not in board.scores:
        return None
    if board.scores.set_index("system")["opponent"][[a, b]].isin([a, b]).any():
        return 0.5 + lead
    return 0.5 + lead / 2 if len(board.scores) == 2 else None


def _figure(ends: Any, style: Style) -> str:
    return with_interval(dict(zip(("x", "x_low", "x_high"), ends, strict=True)), "x", style)


def _across_axes(boards: list[Leaderboard]) -> str:
    led: dict[str, list[str]] = {}
    for board in boards:
        leader = board.top["system"] if len(board.contenders) == 1 else "no system clearly"
        led.setdefault(leader, []).append(board.axis)
    is_known = all(knows_better(board.evidence, board.axis) for board in boards)
    leads = "leads" if is_known else "ranks first"
    clauses = [f"{leader} {leads} on {listed(axes, A_FEW)}" for leader, axes in led.items()]
    if len(led) == 1:
        clauses = [f"{leader} {leads} on {'any' if 'no system clearly' in led else 'every'} axis"]
    least_sure = min(boards, key=lambda board: bool(board.top["corrected"]))
    return f"{least_sure.basis}, {listed(clauses, A_FEW)}."


def _next_step(board: Leaderboard) -> str:
    """What would settle the first place."""
    if board.top["source"] == "judges":
        if measure_on(board.evidence, board.axis)["sampling"] == "unknown":
            return SAY_IF_RANDOM
        return GET_LABELS if board.top["n"] > 100 else LABEL_THEM_ALL
    row, more = board.gaps.iloc[0], []
    if isnan(row["difference_low"]):
        return MORE_SHARED_PROMPTS
    if row["detectable"]:
        return ""
    pair, times = f"{row['system_a']} and {row['system_b']}", round(10 * row["chance_to_settle"])
    if times < 5:
        return f"Choose between {pair} on other grounds: ten times the data would hardly part them."
    if row["n_more_prompts"]:
        more.append(f"judging {about(row['n_more_prompts'])} new prompts")
    if row["n_more_labels"]:
        more.append(f"labelling {about(row['n_more_labels'])} more items")
    chance = f"about {times} times in 10, unless they are truly level"
    return sentence_case(f"{listed(more)} would separate {pair} {chance}.")


def _caveats(evidence: Evidence) -> list[Finding]:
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
    """A clear lead that is gone at equal length, and is beyond what is left of it."""
    if "at_equal_length" not in board.scores or board.scores["at_equal_length"].isna().all():
        return None
    evidence, systems = board.evidence, systems_of(board.evidence.frame)
    gaps = board.gaps[board.gaps["detectable"] & (board.gaps["apart"] == 1)]
    axis = list(evidence.task.axes).index(board.axis)
    level = chances_by(evidence.frame, axis, "gold" if board.top["corrected"] else "judges", True)
    left = level.between(*(systems.get_indexer(pd.Index(gaps[f"system_{x}"])) for x in "ab"))
    gone = (left.low <= 0) & (left.high < gaps["difference"])
    if evidence.study.lower_is_better_on(board.axis):
        gone = (left.high >= 0) & (left.low > gaps["difference"])
    if not gone.any():
        return None
    a, b = gaps[gone].iloc[0][["system_a", "system_b"]]
    ends = np.array([left.value, left.low, left.high])[:, gone.argmax()]
    figure = f"its lead would be {_figure(ends, points)}"
    if (wins := _as_wins(board, a, b, ends)) is not None:
        figure = f"it would win {_figure(wins, percent)}"
    on = evidence.on(board.axis)
    sentence = f"Length alone puts {a} ahead of {b}{on}: at equal length, {figure}."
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
