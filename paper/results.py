"""The tables that the notebooks wrote, and how the paper prints a number."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

Format = Callable[[float], str]


@dataclass(frozen=True)
class Results:
    folder: Path
    public: Path = Path(__file__).parents[1] / "data/public/recurrence.csv"

    def recurrence(self) -> pd.DataFrame:
        """What `make public` found. The ends of a range stay as it printed them."""
        return pd.read_csv(self.public, dtype={"least": str, "most": str})

    def __getitem__(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{name}.csv")


def fixed(value: float, decimals: int = 3) -> str:
    if not math.isfinite(value):
        raise ValueError("a result that the paper needs is undefined")
    return f"{value:,.{decimals}f}".replace("-", "−")


def count(value: float) -> str:
    return fixed(value, 0)


def points(fraction: float) -> str:
    return fixed(100 * fraction, 1)


def percent(fraction: float) -> str:
    return f"{points(fraction)}%"


def times(ratio: float) -> str:
    return f"{fixed(ratio, 2)}×"


def span(low: float, high: float, form: Format = fixed) -> str:
    return f"{form(low)} to {form(high)}"


def interval(row: pd.Series, name: str, form: Format = fixed) -> str:
    return span(row[f"{name}_low"], row[f"{name}_high"], form)


def listed(words: Iterable[str]) -> str:
    *most, last = list(words) or ["none"]
    return f"{', '.join(most)} and {last}" if most else last
