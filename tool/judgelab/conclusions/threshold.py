"""Setting an interval against a bar: the step that every row of the verdict shares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import isnan
from typing import Any

from judgelab import metrics
from judgelab.conclusions.words import (
    about,
    counted,
    decimal,
    percent,
    sentence_case,
    with_interval,
)
from judgelab.metrics import FEWEST_CLUSTERS, Estimate
from judgelab.metrics.intervals import Z

GOOD_ENOUGH, NOT_GOOD_ENOUGH = "good enough", "not good enough"
CONSISTENT, INCONSISTENT = "consistent", "inconsistent"
NO_WINNER, ONE_ORDER = "never names a winner", "asked in one order"
TOO_FEW = "too few items to tell"
# Every verdict, worst first.
TONES = {
    NOT_GOOD_ENOUGH: "bad",
    INCONSISTENT: "bad",
    NO_WINNER: "bad",
    ONE_ORDER: "unsure",
    TOO_FEW: "unsure",
    CONSISTENT: "good",
    GOOD_ENOUGH: "good",
}
ADD_ORDERED = "If the labels run from low to high, add --ordered."
Row = dict[str, Any]


@dataclass(frozen=True)
class Test:
    """A statistic on `n` items, and the bar that it should reach."""

    statistic: str
    n: int
    estimate: Estimate
    bar: float
    why_undefined: str = ""  # used only if the statistic or the bar is
    style: Callable[[float], str] = decimal

    @property
    def is_undefined(self) -> bool:
        return isnan(self.estimate.value) or isnan(self.bar)

    @property
    def can_tell(self) -> bool:
        return self.n >= FEWEST_CLUSTERS and not isnan(self.estimate.low + self.bar)

    @property
    def clears(self) -> bool:
        return self.can_tell and self.estimate.low >= self.bar

    @property
    def falls_short(self) -> bool:
        return self.can_tell and self.estimate.high < self.bar

    @property
    def reason(self) -> str:
        if self.is_undefined:
            return sentence_case(f"{self.statistic} cannot be judged: {self.why_undefined}.")
        style, ends = self.style, (self.estimate.low, self.estimate.high)
        if style is decimal and min(abs(end - self.bar) for end in ends) < 0.01:
            style = partial(decimal, places=3)
        found = f"{self.statistic} is {with_interval(self.estimate.columns('x'), 'x', style)}"
        bar = percent(self.bar) if self.style is percent else f"{self.bar:g}"
        if self.can_tell:
            place = "clear of" if self.clears else "short of" if self.falls_short else "which spans"
            return sentence_case(f"{found}, {place} {bar}.")
        if isnan(self.estimate.low):
            return sentence_case(f"{found}: it takes {FEWEST_CLUSTERS} clusters to tell.")
        return sentence_case(f"{found}, but on only {counted(self.n, 'item')}.")

    def row(self, verdict: str, next_step: str, reason: str = "", cause: str = "") -> Row:
        return {
            "verdict": verdict,
            "statistic": self.statistic,
            "n_items": self.n,
            **self.estimate.columns("value"),
            "threshold": self.bar,
            "cause": cause,
            "reason": reason or self.reason,
            "next_step": next_step,
        }

    def undecided(self, verb: str, if_undefined: str, reason: str = "") -> Row:
        """The row for a test that is neither passed nor failed, with what would settle it."""
        if self.is_undefined:
            return self.row(TOO_FEW, if_undefined, reason, self.why_undefined)
        if isnan(self.estimate.low):
            step = f"{verb} items from more clusters (prompts or queries): 25 or more."
            return self.row(TOO_FEW, step, reason, "the items come from too few prompts or queries")
        return self.row(TOO_FEW, self._how_many_more(verb), reason)

    def _how_many_more(self, verb: str) -> str:
        if not self.can_tell:
            return f"{verb} more items: start with 40 or more."
        value, low, high = self.estimate.value, self.estimate.low, self.estimate.high
        margin = value - low if value > self.bar else high - value
        growth = metrics.growth_to_settle(Z * metrics.ratio(value - self.bar, margin, 0))
        noun = "labelled items" if verb == "Label" else "items"
        needed = f"{about(self.n * growth + 1)} {noun}"
        chance = "have a four in five chance of settling it"
        if growth > 10:
            return f"It sits near the bar: it would take {needed} to {chance}."
        return f"{verb} more items: {needed} in all would {chance}."


def both_if_they_differ(unordered: Row, ordered: Row) -> list[Row]:
    """For labels that may have an order, which the user did not state."""
    if unordered["verdict"] == ordered["verdict"]:
        return [unordered]
    reason = (
        f"{unordered['reason']} That takes the labels as unordered. If near misses count, the "
        f"verdict is “{ordered['verdict']}”."
    )
    step = f"{ADD_ORDERED} If not: {unordered['next_step']}"
    return [
        unordered | {"reason": reason, "next_step": step},
        unordered | ordered | {"scope": "if ordered", "next_step": ADD_ORDERED},
    ]
