"""A test in words, and as a row of the verdict."""

from dataclasses import dataclass
from functools import partial
from math import isnan

import judgestats
from judgelab.conclusions.steps import ADD_ORDERED
from judgelab.conclusions.threshold import TOO_FEW, Row, Test
from judgelab.conclusions.words import (
    Style,
    about,
    counted,
    decimal,
    percent,
    sentence_case,
    with_interval,
)
from judgestats import FEWEST_CLUSTERS, Z


@dataclass(frozen=True)
class Statement:
    statistic: str
    test: Test
    why_undefined: str = ""  # used only if the statistic or the bar is
    style: Style = decimal
    interval: str = "95% interval"

    @property
    def figure(self) -> str:
        """The statistic and its interval, as a clause."""
        test, style = self.test, self.style
        if style is decimal and min(abs(end - test.bar) for end in (test.low, test.high)) < 0.01:
            style = partial(decimal, places=3)
        return f"{self.statistic} is {with_interval(self._columns, 'value', style, self.interval)}"

    @property
    def reason(self) -> str:
        test = self.test
        if test.is_undefined:
            return sentence_case(f"{self.statistic} cannot be judged: {self.why_undefined}.")
        found = sentence_case(self.figure)
        if test.can_tell:
            place = "clear of" if test.clears else "short of" if test.falls_short else "which spans"
            bar = percent(test.bar) if self.style is percent else f"{test.bar:g}"
            return f"{found}, {place} {bar}."
        if isnan(test.low):
            return f"{found}: it takes {FEWEST_CLUSTERS} clusters to tell."
        return f"{found}, but on only {counted(test.n, 'item')}."

    def row(self, verdict: str, next_step: str, reason: str = "", cause: str = "") -> Row:
        return {
            "verdict": verdict,
            "statistic": self.statistic,
            "n_items": self.test.n,
            **self._columns,
            "threshold": self.test.bar,
            "cause": cause,
            "reason": reason or self.reason,
            "next_step": next_step,
        }

    def undecided(self, verb: str, if_undefined: str, reason: str = "") -> Row:
        """The row for a test that is neither passed nor failed, with what would settle it."""
        if self.test.is_undefined:
            return self.row(TOO_FEW, if_undefined, reason, self.why_undefined)
        if isnan(self.test.low):
            step = f"{verb} items from more clusters (prompts or queries): 25 or more."
            return self.row(TOO_FEW, step, reason, "the items come from too few prompts or queries")
        return self.row(TOO_FEW, self._how_many_more(verb), reason)

    @property
    def _columns(self) -> Row:
        test = self.test
        return {"value": test.value, "value_low": test.low, "value_high": test.high}

    def _how_many_more(self, verb: str) -> str:
        test = self.test
        if not test.can_tell:
            return f"{verb} more items: start with 40 or more."
        reach = test.value - test.low if test.value > test.bar else test.high - test.value
        growth = judgestats.growth_to_settle(Z * (test.value - test.bar) / reach if reach else 0)
        needed = f"{about(test.n * growth + 1)} items"
        chance = "have a four in five chance of settling it"
        if growth > 10:
            return f"It sits near the bar: it would take {needed} to {chance}."
        return f"{verb} more items: {needed} in all would {chance}."


def both_if_they_differ(unordered: Row, ordered: Row) -> list[Row]:
    """For labels that may have an order, which the user did not state."""
    if unordered["verdict"] == ordered["verdict"]:
        return [unordered]
    reason = (
        f"{unordered['reason']} That takes the labels as unordered. With --ordered, near misses "
        f"count, and the verdict is “{ordered['verdict']}”."
    )
    return [
        unordered | {"reason": reason},
        unordered | ordered | {"scope": "if ordered", "next_step": ADD_ORDERED},
    ]
