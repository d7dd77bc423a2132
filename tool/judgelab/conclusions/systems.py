"""Which system is ahead, by how much and where, and what would settle the rest."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import pandas as pd

from judgelab.analyses.quantities import panel_name
from judgelab.conclusions import release
from judgelab.conclusions.direction import knows_better, measure_on
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.gap_words import gap_clause
from judgelab.conclusions.leaderboard import Leaderboard, basis, leaderboards, styles
from judgelab.conclusions.ranking_caveats import caveats_of
from judgelab.conclusions.steps import GET_LABELS, SAY_IF_RANDOM
from judgelab.conclusions.words import (
    A_FEW,
    MOST_NAMED,
    Finding,
    about,
    counted,
    listed,
    percent,
    sentence_case,
    with_interval,
)

MORE_SHARED_PROMPTS = "To compare the systems, label 25 or more prompts that they all answered."
LABEL_THEM_ALL = "Only gold can settle it: label these items, with `judgelab queue`."
# The kinds of finding that `decision` says.
SAID_IN_OPENING = (
    *("leaderboard", "wrong way round", "length decides", "absent outputs", "not connected"),
    *("unranked", "unbeaten", "one slot", "direction"),
)


def decision(evidence: Evidence) -> tuple[list[str], str] | None:
    """For the opening: how the systems stand, the headline first; and the next step."""
    boards, (gate, for_the_gate) = evidence.once(leaderboards), release.outcome(evidence)
    caveats = evidence.once(caveats_of)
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
    yield from evidence.once(caveats_of)


def on_differences(evidence: Evidence) -> Iterator[Finding]:
    """Past the opening's gap: the gaps to a named baseline, and then the clear ones."""
    boards = evidence.once(leaderboards)
    for board in [_featured(boards)] if boards else []:
        gaps = board.gaps.drop(board.gaps.index[board.main_gap])
        sides = gaps[["system_a", "system_b"]]
        is_baseline = sides.map(str.casefold) == (evidence.study.baseline or "").casefold()
        shown = pd.concat([gaps[is_baseline.any(axis=1)], gaps[gaps["detectable"]]])
        for row in shown[~shown.index.duplicated()].head(2).to_dict("records"):
            sentence = (
                f"{basis(row['corrected'], panel_name(evidence.frame))}, {gap_clause(board, row)}."
            )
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
    """The first system against the baseline or the second, and who else may be first."""
    gap, leader = board.gaps.iloc[board.main_gap], board.top["system"]
    others = listed((x for x in board.contenders[1:] if x != gap["system_b"]), A_FEW, "or")
    also = [f"The gap from {leader} to {others} could be chance."] if others else []
    return [f"{board.basis}, {gap_clause(board, gap)}.", *also]


def _across_axes(boards: list[Leaderboard]) -> str:
    led: dict[str, list[str]] = {}
    for board in boards:
        leader = board.top["system"] if len(board.contenders) == 1 else "no system clearly"
        verb = "leads"
        if len(board.contenders) == 1 and not knows_better(board.evidence, board.axis):
            is_turned = board.evidence.study.lower_is_better_on(board.axis)
            verb = "is lowest" if is_turned else "is highest"
        led.setdefault(f"{leader} {verb}", []).append(board.axis)
    clauses = [f"{leads} on {listed(axes, A_FEW)}" for leads, axes in led.items()]
    if len(led) == 1:
        clauses = [f"{leader} {verb} on {'any' if leader == 'no system clearly' else 'every'} axis"]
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
