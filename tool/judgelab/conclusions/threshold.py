"""Setting an interval against a bar: the step that every row of the verdict shares."""

from dataclasses import dataclass, replace
from math import isnan
from typing import Any, Self

from judgestats import FEWEST_CLUSTERS

GOOD_ENOUGH, NOT_GOOD_ENOUGH = "good enough", "not good enough"
CONSISTENT, INCONSISTENT = "consistent", "inconsistent"
NO_WINNER, ONE_ORDER = "never names a winner", "asked in one order"
NO_WORSE, WORSE = "no worse", "worse"
TOO_FEW = "too few items to tell"
# Every verdict, worst first.
TONES = {
    NOT_GOOD_ENOUGH: "bad",
    WORSE: "bad",
    INCONSISTENT: "bad",
    NO_WINNER: "bad",
    ONE_ORDER: "unsure",
    TOO_FEW: "unsure",
    NO_WORSE: "good",
    CONSISTENT: "good",
    GOOD_ENOUGH: "good",
}
Row = dict[str, Any]


@dataclass(frozen=True)
class Test:
    """A statistic on `n` items, with its interval, and the bar that it should reach."""

    value: float
    low: float
    high: float
    n: int
    bar: float

    @classmethod
    def of(cls, row: Row, column: str, n: int, bar: float) -> Self:
        return cls(row[column], row[f"{column}_low"], row[f"{column}_high"], n, bar)

    def widened(self, factor: float) -> Self:
        low, high = (self.value + factor * (end - self.value) for end in (self.low, self.high))
        return self if factor == 1 else replace(self, low=low, high=min(high, 1))

    @property
    def columns(self) -> Row:
        return {"value": self.value, "value_low": self.low, "value_high": self.high}

    @property
    def is_undefined(self) -> bool:
        return isnan(self.value) or isnan(self.bar)

    @property
    def can_tell(self) -> bool:
        return self.n >= FEWEST_CLUSTERS and not isnan(self.low + self.bar)

    @property
    def clears(self) -> bool:
        return self.can_tell and self.low >= self.bar

    @property
    def falls_short(self) -> bool:
        return self.can_tell and self.high < self.bar


@dataclass(frozen=True)
class Gate:
    failures: list[str]  # none is a pass
    if_passed: str  # says what was tested, since a CI log may show this line alone
    warning: str = ""  # where no gold was tested
