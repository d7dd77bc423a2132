"""The opening's pictures: a line for each judge or system, drawn in the page's own text size."""

from dataclasses import dataclass
from math import isnan

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.leaderboard import leaderboards as _leaderboards
from judgelab.conclusions.lineup import Lineup, Mark, Place
from judgelab.conclusions.words import counted, listed, sentence_case

MOST_LINES = 10


@dataclass(frozen=True)
class Chart:
    title: str
    legend: str
    lines: list[Place | str]  # a sentence stands for those that are left out
    low: float
    high: float
    ticks: dict[float, str]  # the words under the first and the last value that are marked
    bar: float | None
    description: str  # for a reader who cannot see it

    def x(self, value: float) -> str:
        within = min(max(value, self.low), self.high)
        return f"{(within - self.low) / (self.high - self.low):.1%}"


def judges_chart(lineup: Lineup) -> Chart:
    worst, left_out, best = lineup.worst_and_best(MOST_LINES)
    between = [f"{left_out:,} more judges in between"] if left_out else []
    dots = "The line through a dot is its margin of error."
    if lineup.has_axes:
        dots = "A dot for each quality or question that was judged."
    bar = "The upright line is the bar to clear."
    if lineup.bar is None:
        bar = "Agreeing is not being right."
    return Chart(
        title=lineup.title,
        legend=f"{dots} {bar}",
        lines=[*worst, *between, *best],
        low=lineup.lowest,
        high=1,
        ticks={0: "0 chance", 1: "perfect 1"},
        bar=lineup.bar,
        description=lineup.description(),
    )


def systems_chart(evidence: Evidence) -> Chart | None:
    """The ranking that the headline speaks of, from the first place down."""
    boards = _leaderboards(evidence)
    if not boards:
        return None
    board = boards[0]
    style, measure = board.styles[0], str(board.top["measure"])
    rivals = board.scores[board.scores["measure"] != "win rate against " + board.scores["system"]]
    places = [
        Place(row["system"], [_mark(row)], style(row["score"]), "")
        for row in rivals.head(MOST_LINES).to_dict("records")
    ]
    rest = len(rivals) - len(places)
    bar = 0.5 if len(rivals) < len(board.scores) else None
    ends = [end for place in places for end in (place.marks[0].low, place.marks[0].high)]
    low, high = min([*ends, bar or ends[0]]), max([*ends, bar or ends[0]])
    on = f" on {board.top['axis']}" if len(boards) > 1 else ""
    title = f"{sentence_case(measure)}{on}"
    return Chart(
        title=title,
        legend=f"{board.basis}. The line through a dot is its margin of error."
        + " The upright line is a draw." * bool(bar),
        lines=[*places, *[f"and {counted(rest, 'more system')}"] * bool(rest)],
        low=low,
        high=high if high > low else low + 1,
        ticks={low: style(low), high: style(high)},
        bar=bar,
        description=f"{title}: {listed((f'{p.judge} {p.status}' for p in places), MOST_LINES)}.",
    )


def _mark(row: dict) -> Mark:
    value, low, high = row["score"], row["score_low"], row["score_high"]
    return Mark(value, value, value, "good") if isnan(low) else Mark(value, low, high, "good")
