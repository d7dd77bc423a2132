"""Numbers and names as they read in a sentence."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from math import isnan
from typing import Any

# How many judges, axes or categories get a sentence of their own for one kind of finding.
MOST_NAMED = 6
A_FEW = 3  # in the opening, more judges, axes or files than this are counted, not named
Style = Callable[[float], str]


@dataclass(frozen=True)
class Finding:
    kind: str
    subject: str
    sentence: str
    next_step: str = ""
    alarm: bool = False  # a fault in a judge or in the design, beyond chance
    # Findings of one kind that have a `brief` become one: the most severe, then the others' briefs.
    brief: str = ""
    # Of those of one kind and subject that have a `severity`, only the most severe is kept.
    severity: float | None = None
    plainly: str = ""  # a judge's fault for the opening, as words to follow “it”


def decimal(value: float, places: int = 2) -> str:
    return "undefined" if isnan(value) else f"{value:z.{places}f}".replace("-", "−")


def percent(value: float) -> str:
    return "undefined" if isnan(value) else f"{value:z.1%}".replace("-", "−")


def points(value: float) -> str:
    return percent(value).replace("%", " points")


def with_interval(
    row: Any, column: str, style: Style = decimal, name: str = "95% interval", unit: str = ""
) -> str:
    value, low, high = (row[column + end] for end in ("", "_low", "_high"))
    if isnan(value):
        return "undefined"
    if isnan(low):
        return f"{style(value)}{unit} (too few clusters for an interval)"
    ends = " to ".join(percent(end)[:-1] if style is points else style(end) for end in (low, high))
    return f"{style(value)}{unit} ({name} {ends})"


def counted(n: float, noun: str) -> str:
    return f"{n:,.0f} {noun}{'' if n == 1 else 's'}"


def listed(names: Iterable[object], most: int = MOST_NAMED, joint: str = "and") -> str:
    shown = [str(name) for name in names]
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def named(name: str) -> str:
    """In quotes, if it would read as a count."""
    return f"“{name}”" if name.isdecimal() else name


def from_to(values: Collection[float]) -> str:
    """The lowest and the highest, or one number if they read alike."""
    return listed(dict.fromkeys([decimal(min(values)), decimal(max(values))]), joint="to")


def about(n: float) -> str:
    return f"about {float(f'{n:.2g}'):,.0f}"


def sentence_case(text: str) -> str:
    return text if text.startswith(("α", "κ")) else text[:1].upper() + text[1:]
