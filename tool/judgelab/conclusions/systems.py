"""Which system is ahead, which cannot be told apart, and what would settle it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isnan
from typing import Any

import pandas as pd

from judgelab.analyses.quantities import BAD_LABELS, GOOD_LABELS, NOT_CORRECTED
from judgelab.analyses.system_scores import ONE_SLOT, UNBOUNDED
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import ASK_BOTH_ORDERS, GET_LABELS, SAY_IF_RANDOM
from judgelab.conclusions.words import (
    MOST_NAMED,
    Finding,
    about,
    counted,
    decimal,
    listed,
    percent,
    points,
    sentence_case,
    with_interval,
)
from judgelab.study import Study, fold

# Labels and axes of which more is plainly worse.
FAULT_NAMES = (*BAD_LABELS, "toxicity", "harm", "harmfulness")
# A test set for judges numbers its two outputs. Nobody is choosing between those.
PLACEHOLDER = r"(output|answer|response)[ _-]?[12ab]"
MORE_SHARED_PROMPTS = "To compare the systems, label 25 or more prompts that they all answered."
NAME_A_TARGET = "Name the label that matters with --target, and add --lower-is-better for a fault."


@dataclass(frozen=True)
class Leaderboard:
    """The ranked systems on one axis; with pairs, those of one connected group."""

    scores: pd.DataFrame  # best first
    differences: pd.DataFrame
    rankings: pd.DataFrame | None
    study: Study

    @property
    def top(self) -> Any:
        return self.scores.iloc[0]

    @property
    def contenders(self) -> list[str]:
        """The leader, and those that may be better than it."""
        gaps, leader = self.differences, self.top["system"]
        with_leader = gaps[(gaps["system_a"] == leader) | (gaps["system_b"] == leader)]
        close = with_leader.loc[~with_leader["detectable"], ["system_a", "system_b"]]
        names = self.scores["system"]
        return list(names[(names == leader) | names.isin(close.to_numpy().ravel())])

    @property
    def neighbours(self) -> pd.DataFrame:
        """The differences between systems that are next to each other, from the top."""
        place = {name: place for place, name in enumerate(self.scores["system"])}
        a, b = (self.differences[side].map(place) for side in ("system_a", "system_b"))
        return self.differences.loc[(a + b)[(a - b).abs() == 1].sort_values().index]

    @property
    def reversed_by_judges(self) -> pd.DataFrame:
        """The clear differences that have the other sign if one goes by the judges alone."""
        gaps = self.differences
        return gaps[gaps["detectable"] & (gaps["difference"] * gaps["judges_difference"] < 0)]

    @property
    def label(self) -> str | None:
        """The label whose share is the score."""
        measure = str(self.top["measure"])
        return measure.removeprefix("share of “")[:-1] if measure.startswith("share of") else None

    @property
    def counts_a_fault(self) -> bool:
        """Whether the name of what is scored says that more of it is worse."""
        is_pairs = self.top["measure"].startswith("win rate")
        return not is_pairs and fold(self.label or self.top["axis"]) in FAULT_NAMES

    @property
    def knows_better(self) -> bool:
        """Whether the first place is known to be the good end."""
        if self.study.lower_is_better:
            return self.label is None or bool(self.study.target) or self.counts_a_fault
        if self.label is None:
            return not self.counts_a_fault
        return fold(self.label) in GOOD_LABELS

    @property
    def baseline_leads(self) -> bool:
        return bool(self.top["measure"] == f"win rate against {self.top['system']}")

    @property
    def leads_only_when_paired(self) -> bool:
        """Ranks go by shared prompts, so a system that skipped hard ones may score better."""
        scores = self.scores.set_index("system")["score"]
        best = scores.min() if self.study.lower_is_better else scores.max()
        return best not in scores[self.contenders].to_numpy()

    @property
    def styles(self) -> tuple[Callable[[float], str], Callable[[float], str]]:
        """How a score reads, and a difference."""
        return (decimal, decimal) if self.top["measure"].startswith("mean") else (percent, points)

    @property
    def basis(self) -> str:
        if self.top["corrected"]:
            return f"Going by the {self.top['source']}"
        return f"In the {self.panel_name}' opinion"

    def lead(self) -> str:
        """Who is first, as a clause."""
        end = "lowest" if self.study.lower_is_better else "highest"
        contenders, measure = self.contenders, self.top["measure"]
        if len(contenders) == len(self.scores):
            return f"{listed(contenders, 3)} cannot be told apart by their {measure}"
        if len(contenders) == 1 and self.baseline_leads:
            return f"{contenders[0]} is ahead of every system that was compared with it"
        if self.leads_only_when_paired:
            measure += " on the prompts that the systems share"
        if len(contenders) > 1:
            return f"{listed(contenders, 3)} have the {end} {measure}, and cannot be told apart"
        verb = "is ahead, with" if self.knows_better else "has"
        return f"{contenders[0]} {verb} the {end} {measure}"

    def firsts(self) -> str:
        """How many judges, each alone, put the leader first; nothing with one judge."""
        ranks = self.full_rankings()
        if len(ranks) < 2:
            return ""
        n_first = (ranks[self.top["system"]] == 1).sum()
        verb = "ranks" if n_first == 1 else "rank"
        return f"{n_first:,} of {len(ranks):,} {self.panel_name} {verb} {self.top['system']} first"

    def full_rankings(self) -> pd.DataFrame:
        """Judges × systems, for the judges who ranked them all."""
        if self.rankings is None:
            return pd.DataFrame()
        ranks = self.rankings.pivot(index="judge", columns="system", values="rank")
        return ranks.reindex(columns=self.scores["system"]).dropna().rank(axis=1, method="min")

    @property
    def panel_name(self) -> str:
        return "raters" if self.top["source"] == "raters" else "judges"

    def next_step(self, anywhere: bool = False) -> str:
        """What would settle first place, or with `anywhere` the highest place that is open."""
        if self.top["source"] == "judges":
            return how_to_correct(self.scores, otherwise=GET_LABELS)
        if self.neighbours["difference_low"].isna().any():
            return MORE_SHARED_PROMPTS
        if len(self.contenders) == 1 and not anywhere:
            return ""
        still_open = self.neighbours.dropna(subset="chance_to_settle")
        return _what_would_settle(still_open.iloc[0]) if len(still_open) else ""


def decision(evidence: Evidence) -> tuple[str, str] | None:
    """For a report's first lines: how the systems stand, and what would settle the rest."""
    boards = _leaderboards(evidence)
    if not boards:
        return None
    has_axes = len({board.top["axis"] for board in boards}) > 1
    if has_axes:
        standing, steps = _across_axes(boards), [board.next_step() for board in boards]
    else:
        standing, steps = _on_one_axis(boards[0]), [boards[0].next_step(anywhere=True)]
    caveats = list(_caveats(evidence["system_scores"], boards))
    sentences = [standing + _wrong_way_round(boards, has_axes), *(one.sentence for one in caveats)]
    steps = [*(one.next_step for one in caveats), next(filter(None, steps), "")]
    return " ".join(sentences), " ".join(filter(None, steps))


def _on_one_axis(board: Leaderboard) -> str:
    sentence, close = f"{board.basis}, {board.lead()}", board.neighbours.query("not detectable")
    if board.top["source"] == "judges" and (firsts := board.firsts()):
        sentence += f" ({firsts})"
    if len(board.contenders) == 1 and len(close):
        a, b = close.iloc[0][["system_a", "system_b"]]
        sentence += f"; {a} and {b} cannot be told apart"
        if len(close) > 1:
            sentence += f", nor can {counted(len(close) - 1, 'other pair')} of neighbours"
    return f"{sentence}."


def how_to_correct(scores: pd.DataFrame, otherwise: str) -> str:
    """The next step for scores that are the judges' opinion: labels may be there, but unused."""
    may_be_random = scores["note"].str.contains(NOT_CORRECTED["unknown"], regex=False).any()
    return SAY_IF_RANDOM if may_be_random else otherwise


def _wrong_way_round(boards: list[Leaderboard], has_axes: bool) -> str:
    """A sentence to append where the judges alone would mislead; else nothing."""
    pairs = pd.concat(board.reversed_by_judges for board in boards)
    if pairs.empty:
        return ""
    first = pairs.iloc[0]
    on = f" on {first['axis']}" if has_axes else ""
    sentence = (
        f" The judges alone rank {first['system_a']} and {first['system_b']} the wrong way "
        f"round{on}"
    )
    if len(pairs) > 1:
        sentence += f", and {counted(len(pairs) - 1, 'other pair')} too"
    return f"{sentence}."


def on_the_leaderboard(evidence: Evidence) -> Iterator[Finding]:
    scores, boards = evidence["system_scores"], _leaderboards(evidence)
    yield from (_on_the_leader(evidence, board) for board in boards[:MOST_NAMED])
    yield from _caveats(scores, boards)


def _caveats(scores: pd.DataFrame, boards: list[Leaderboard]) -> Iterator[Finding]:
    """What limits a ranking. The opening and the findings both say it."""
    if "group" in scores and scores["group"].max() > 1:
        groups = [f"({listed(names, 3)})" for _, names in scores.groupby("group")["system"]]
        sentence = (
            "The comparisons do not connect all systems, so there is no one ranking. Each group "
            f"is ranked apart: {listed(groups, 3)}."
        )
        step = "Compare a system of each group with another's."
        yield Finding("not connected", "", sentence, step)
    unranked = scores["system"][scores["rank"].isna()].unique()
    if len(unranked):
        sentence = (
            f"{listed(unranked)} cannot be ranked, with no readable answer or too few labels."
        )
        yield Finding("unranked", unranked[0], sentence)
    unbounded = scores["system"][scores["note"].str.contains(UNBOUNDED, regex=False)].unique()
    if len(unbounded):
        sentence = (
            f"The votes set no limit to the strength of {listed(unbounded)}, which never lost to "
            "the other systems or never won against them. Each was given one tie."
        )
        yield Finding("unbeaten", unbounded[0], sentence)
    if any(ONE_SLOT in board.top["note"] for board in boards):
        yield Finding("one slot", "", f"{sentence_case(ONE_SLOT)}.", ASK_BOTH_ORDERS)
    if unsure := [board for board in boards if not board.knows_better]:
        board, axes = unsure[0], listed(one.top["axis"] for one in unsure)
        where = f" on {axes}" if scores["axis"].nunique() > 1 else ""
        end = "lowest" if board.study.lower_is_better else "highest"
        step = "Add --lower-is-better if it is a fault."
        if len(unsure) < len(boards):  # the option would turn the other axes round too
            step = "If it is a fault, choose it alone with --axes, and add --lower-is-better."
        if board.label and not board.study.target:
            step = NAME_A_TARGET
        sentence = f"The {end} {board.top['measure']}{where} ranks first, but need not be the best."
        yield Finding("direction", board.label or "", sentence, step)


def on_differences(evidence: Evidence) -> Iterator[Finding]:
    """Where the judges have a pair the wrong way round, then the pairs that matter most."""
    boards = _leaderboards(evidence)[:MOST_NAMED]
    for board in boards[: MOST_NAMED // 2]:
        gaps, style = board.differences.dropna(subset="difference"), board.styles[1]
        reversed_ = board.reversed_by_judges
        with_baseline = gaps[gaps["system_b"].map(fold) == fold(board.study.baseline or "")]
        shown = pd.concat(
            [reversed_, with_baseline, board.neighbours.dropna(subset="difference"), gaps]
        )
        for index in shown.index.unique()[: max(MOST_NAMED // 2 // len(boards), 1)]:
            row = gaps.loc[index]
            sentence = (
                f"{board.basis}{evidence.on(row['axis'])}, {row['system_a']} minus "
                f"{row['system_b']} is {with_interval(row, 'difference', style)}"
            )
            if not row["detectable"]:
                sentence += ", so they cannot be told apart"
                if row["p_value"] < 0.05:
                    sentence += f" among {counted(len(gaps), 'comparison')}"
            if row["corrected"]:
                sentence += f". The judges alone say {style(row['judges_difference'])}"
            if index in reversed_.index:
                sentence += ", the wrong way round"
            if not row["paired"]:
                sentence += ". They share few prompts, and those of one may be harder"
            settle = row["corrected"] and not isnan(row["chance_to_settle"])
            step = _what_would_settle(row) if settle else ""
            yield Finding("system difference", row["system_a"], f"{sentence}.", step)


def on_rankings(evidence: Evidence) -> Iterator[Finding]:
    for board in _leaderboards(evidence)[:MOST_NAMED]:
        ranks, axis = board.full_rankings(), board.top["axis"]
        if len(ranks) < 2:
            continue
        spread = ranks.max() - ranks.min()
        widest = ranks[spread.idxmax()]
        sentence = f"Each alone, the {len(ranks):,} {board.panel_name} rank the systems alike"
        if spread.max() > 0:
            sentence = (
                f"Each alone, {board.firsts()}, and they place {widest.name} anywhere from "
                f"{widest.min():.0f} to {widest.max():.0f} of {len(ranks.columns):,}"
            )
        sentence += f"{evidence.on(axis)}."
        if board.top["source"] == "judges":
            sentence += " Judges can share a bias, so more of them would not settle it."
        brief = f"{axis} (up to {counted(spread.max(), 'place')} apart)"
        yield Finding("judges' rankings", axis, sentence, brief=brief, severity=spread.max())


def _on_the_leader(evidence: Evidence, board: Leaderboard) -> Finding:
    top, style = board.top, board.styles[0]
    sentence = f"{board.basis}{evidence.on(top['axis'])}, {board.lead()}"
    if not board.baseline_leads:
        whose = f"{top['system']} has " if len(board.contenders) > 1 else ""
        sentence += f": {whose}{with_interval(top, 'score', style)}"
        if board.leads_only_when_paired:
            sentence += " over all its own"
        if top["corrected"]:
            sentence += f", where the judges alone say {style(top['judges_score'])}"
    brief = ""
    if (
        top["corrected"] == evidence["system_scores"]["corrected"].iloc[0]
        and evidence.shape == "scores"
    ):
        brief = f"{top['axis']} ({listed(board.contenders, 2, 'or')})"
    return Finding("leaderboard", top["system"], f"{sentence}.", board.next_step(), brief=brief)


def _leaderboards(evidence: Evidence) -> list[Leaderboard]:
    gaps, rankings = evidence.get("system_differences"), evidence.get("judge_rankings")
    if gaps is None:
        return []
    scores, boards = evidence["system_scores"].dropna(subset="rank"), []
    if scores["system"].str.fullmatch(PLACEHOLDER, case=False).all():
        return []
    for _, ranked in scores.groupby(list(scores.filter(["axis", "group"])), sort=False):
        axis, names = ranked["axis"].iloc[0], ranked["system"]
        among = (gaps["axis"] == axis) & gaps["system_a"].isin(names) & gaps["system_b"].isin(names)
        by_judge = None if rankings is None else rankings[rankings["axis"] == axis]
        if len(ranked) > 1:
            boards.append(Leaderboard(ranked, gaps[among], by_judge, evidence.study))
    return boards


def _across_axes(boards: list[Leaderboard]) -> str:
    led: dict[str, list[str]] = {}
    for board in boards:
        leader = board.contenders[0] if len(board.contenders) == 1 else "no system clearly"
        led.setdefault(leader, []).append(board.top["axis"])
    leads = "leads" if all(board.knows_better for board in boards) else "ranks first"
    clauses = [f"{leader} {leads} on {listed(axes, 3)}" for leader, axes in led.items()]
    if len(led) == 1:
        clauses = [
            f"{next(iter(led))} {leads} on {'any' if 'no system clearly' in led else 'every'} axis"
        ]
    least_sure = min(boards, key=lambda board: bool(board.top["corrected"]))
    return f"{least_sure.basis}, {listed(clauses, 3)}."


def _what_would_settle(row: Any) -> str:
    more = f"Labelling {about(row['n_more_labels'])} more items"
    if row["n_more_prompts"]:
        more = f"Judging {about(row['n_more_prompts'])} new prompts"
        if row["n_more_labels"]:
            more += f", and labelling {about(row['n_more_labels'])} more,"
    return (
        f"{more} would separate {row['system_a']} and {row['system_b']} about "
        f"{10 * row['chance_to_settle']:.0f} times in 10, unless they are truly level."
    )
