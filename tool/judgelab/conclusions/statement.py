"""A test in words, and as a row of the verdict."""

from dataclasses import dataclass
from functools import partial
from math import isnan

import judgestats
from judgelab.conclusions.steps import ADD_ORDERED
from judgelab.conclusions.threshold import Row, Test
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

OUT_OF_REACH = 2000  # items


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
        return f"{self.statistic} is {with_interval(test.columns, 'value', style, self.interval)}"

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
            return f"{found}: it takes {FEWEST_CLUSTERS} clusters of like size to tell."
        return f"{found}, but on only {counted(test.n, 'item')}."

    def row(
        self, verdict: str, step: str, reason: str = "", cause: str = "", lacks: str = ""
    ) -> Row:
        return {
            "verdict": verdict,
            "statistic": self.statistic,
            "n_items": self.test.n,
            **self.test.columns,
            "threshold": self.test.bar,
            "cause": cause,
            "reason": reason or self.reason,
            "next_step": step,
            "lacks": str(lacks),
        }

    def what_would_settle(self, verb: str, if_undefined: str) -> tuple[str, str]:
        """For an open test: the cause, unless it is the number of items; and the next step."""
        test = self.test
        if test.n < FEWEST_CLUSTERS:
            return "", f"{verb} more items: start with 40 or more."
        if test.is_undefined:
            return self.why_undefined, if_undefined
        if isnan(test.low):
            step = f"{verb} items from more clusters (prompts or queries): 25 or more."
            return "the items come from too few prompts or queries", step
        reach = test.value - test.low if test.value > test.bar else test.high - test.value
        growth = judgestats.growth_to_settle(Z * (test.value - test.bar) / reach if reach else 0)
        needed = f"{about(test.n * growth + 1)} items"
        if test.n * growth > max(10 * test.n, OUT_OF_REACH):
            # Nearer to perfect than to the bar, it is the sample that falls short.
            if 1 - test.value < test.value - test.bar:
                return "", f"{verb} many more items, from as many prompts as you can."
            wait = f"It would take {needed} to tell if the bar is reached"
            return "", f"{wait}, so rather improve the judge's prompt."
        return "", f"{verb} more items: {needed} in all would settle it four times in five."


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
