"""The ranked systems on each axis."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from judgelab.conclusions.direction import measure_on
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.words import Style, decimal, percent, points

# A test set for judges numbers its two outputs. Nobody is choosing between those.
PLACEHOLDER = r"(output|answer|response)[ _-]?[12ab]"


@dataclass(frozen=True)
class Leaderboard:
    """The ranked systems on one axis; with pairs, those of one connected group."""

    evidence: Evidence
    scores: pd.DataFrame  # first place first
    gaps: pd.DataFrame  # with the higher placed system as a; `apart` counts the places between

    @cached_property
    def top(self) -> Any:
        return self.scores.iloc[0]

    @property
    def axis(self) -> str:
        return str(self.top["axis"])

    @cached_property
    def contenders(self) -> list[str]:
        """The leader, and those that cannot be told from it."""
        is_close = (self.gaps["place"].to_numpy() == 0) & ~self.gaps["detectable"].to_numpy()
        return [self.top["system"], *self.gaps["system_b"].to_numpy()[is_close]]

    @cached_property
    def main_gap(self) -> int:
        """Its place in `gaps`: the leader against the baseline, or else against the second."""
        baseline = (self.evidence.study.baseline or "").casefold()
        is_it = (self.gaps["place"] == 0) & (self.gaps["system_b"].str.casefold() == baseline)
        return int(is_it.to_numpy().argmax())

    @property
    def basis(self) -> str:
        return basis(self.top["corrected"], self.top["source"])


_MIRRORED = {
    "difference": "difference",
    "difference_low": "difference_high",
    "difference_high": "difference_low",
    "judges_difference": "judges_difference",
}


def leaderboards(evidence: Evidence) -> list[Leaderboard]:
    if evidence.get("system_differences") is None:
        return []
    scores = evidence["system_scores"].dropna(subset="rank")
    if scores["system"].str.fullmatch(PLACEHOLDER, case=False).all():
        return []
    by_board = scores.groupby(list(scores.filter(["axis", "group"])), sort=False)
    places = scores[["axis", "system"]].assign(board=by_board.ngroup(), place=by_board.cumcount())
    gaps = evidence["system_differences"].dropna(subset="difference")
    turned = {"system_a": gaps["system_b"], "system_b": gaps["system_a"]}
    turned |= {x: -gaps[y] for x, y in _MIRRORED.items()}
    gaps = pd.concat([gaps, gaps.assign(**turned)]).merge(
        places.rename(columns={"system": "system_a"})
    )
    gaps = gaps.merge(places.rename(columns={"system": "system_b", "place": "apart"}))
    gaps["apart"] -= gaps["place"]
    gaps = gaps[gaps["apart"] > 0].sort_values(["apart", "place"])
    ranked: dict[object, pd.DataFrame] = dict(enumerate(scores for _, scores in by_board))
    return [Leaderboard(evidence, ranked[board], own) for board, own in gaps.groupby("board")]


def styles(evidence: Evidence, axis: str) -> tuple[Style, Style]:
    """How a score reads on this axis, and a difference."""
    return (decimal, decimal) if measure_on(evidence, axis)["kind"] == "mean" else (percent, points)


def basis(corrected: bool, source: str = "judges") -> str:
    """Whose word a figure is, as the start of a sentence."""
    return "Going by the gold" if corrected else f"In the {source}' opinion"
