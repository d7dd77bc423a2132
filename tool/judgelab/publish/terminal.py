"""A summary as text: two screens that say what to do, or everything with its tables."""

import textwrap
from itertools import takewhile
from math import isnan
from typing import Any

import pandas as pd

from judgelab.conclusions.lineup import Lineup, Place, Tables
from judgelab.conclusions.opening import Opening
from judgelab.conclusions.verdict import heading, legend, outcome
from judgelab.conclusions.words import counted, decimal
from judgelab.errors import printable
from judgelab.publish.printed import is_all_blank, printed_cells, with_intervals

WIDTH, TWO_SCREENS = 80, 48
TABLE_WIDTH, MOST_ROWS = 100, 30
MOST_JUDGES, LONGEST_NAME, BAR_LENGTH = 7, 24, 10
ALWAYS_SHOWN = ("kappa", "alpha", "r")  # that one is undefined is itself a result


def two_screens(opening: Opening, notices: list[str], tables: Tables) -> str:
    """The opening, the agreement between the judges, and the worst findings that fit."""
    parts = [*_opening(opening, notices), _agreement(tables.get("verdict"))]
    room = TWO_SCREENS - _height(parts) - 2  # for the closing line, and the gap above it
    shown = []
    for lines in _findings(opening.findings.head(TWO_SCREENS)):
        room -= len(lines)
        if room < 0:
            break
        shown.append(lines)
    closing = _what_all_adds(opening.findings.iloc[len(shown) :])
    return _joined([*parts, [line for lines in shown for line in lines], [closing]])


def everything(
    opening: Opening, notices: list[str], tables: Tables, skipped: dict[str, str]
) -> str:
    parts = {}
    for name, table in tables.items():
        if name == "verdict":
            parts[name] = _verdicts(table)
        elif name == "findings":
            parts[name] = [line for lines in _findings(table) for line in lines]
        else:
            parts[name] = _grid(table)
    parts["skipped"] = _skipped(skipped)
    titled = [[title, "─" * len(title), *lines] for title, lines in parts.items()]
    return _joined([*_opening(opening, notices), *titled])


def _opening(opening: Opening, notices: list[str]) -> list[list[str]]:
    answer = [line for text in (opening.headline, *opening.details) for line in _wrapped(text)]
    return [
        _wrapped(opening.name) + _wrapped(" ".join([*notices, opening.roles])),
        answer + _wrapped(opening.next_step, "Next step: ") + _wrapped(opening.lacks),
        _lineup(opening.lineup) if opening.lineup else [],
    ]


def _joined(parts: list[list[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _height(parts: list[list[str]]) -> int:
    return sum(len(lines) + 1 for lines in parts if lines)


def _wrapped(text: str, lead: str = "") -> list[str]:
    """Every text passes through `printable`, so that a name cannot steer the terminal."""
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
    )


def _lineup(lineup: Lineup) -> list[str]:
    worst, left_out, best = lineup.worst_and_best(MOST_JUDGES)
    width = max(len(_short(place.judge)) for place in [*worst, *best])

    def line(place: Place) -> str:
        value = "–" if isnan(place.value) else decimal(place.value)
        bar = "█" * round(BAR_LENGTH * place.value) if place.value > 0 else ""
        name = _short(place.judge)
        return f"  {name:{width}} {value:>5} {bar:·<{BAR_LENGTH}} {place.status}".rstrip()

    scale = "0 is chance, 1 is perfect"
    if lineup.bar is not None:
        scale += f", {lineup.bar:g} is the bar"
    if lineup.has_axes:
        scale = f"mean of the axes; {scale}"
    between = [f"  … {left_out:,} more judges in between"] if left_out else []
    return [*_wrapped(f"{lineup.title} ({scale}):"), *map(line, worst), *between, *map(line, best)]


def _short(name: str) -> str:
    """Models' names often differ only at the end."""
    name, half = printable(name).replace("\n", " "), LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _what_all_adds(findings: pd.DataFrame) -> str:
    """`findings` are those that did not fit."""
    if findings.empty:
        return "--all adds each verdict's reason and the tables."
    more = counted(len(findings), "more finding")
    if alarms := findings["alarm"].sum():
        more += f" ({counted(alarms, 'warning')})"
    return f"--all adds {more}, each verdict's reason and the tables."


def _agreement(verdicts: pd.DataFrame | None) -> list[str]:
    """For each verdict between the judges, the worst axis that has it."""
    if verdicts is None:
        return []
    between, lines = verdicts.query("scope in ('axis', 'panel')"), []
    for _, rows in between.groupby("verdict", sort=False):
        worst: Any = next(rows.itertuples())
        more = f" Other axes with this verdict: {len(rows) - 1:,}." if len(rows) > 1 else ""
        lines += _wrapped(f"{heading(worst)}: {outcome(worst).upper()}. {worst.reason}{more}")
    return lines


def _verdicts(table: pd.DataFrame) -> list[str]:
    """Each scope has its own limit, so that many judges do not push out the other verdicts."""
    lines = [*_wrapped(legend(table)), ""]
    for _, rows in table.groupby("scope", sort=False):
        last_step = None
        shown: list[Any] = list(rows.head(MOST_ROWS).itertuples())
        for row in shown:
            step = "" if row.next_step == last_step else row.next_step
            lines += _wrapped(f"{heading(row)}: {outcome(row).upper()}")
            lines += _wrapped(f"{row.reason} {step}", "    ")
            last_step = row.next_step
        lines += _rest(rows)
    return lines


def _findings(table: pd.DataFrame) -> list[list[str]]:
    return [
        _wrapped(f"{row.sentence} {row.next_step}", "! " if row.alarm else "- ")
        for row in table.itertuples()
    ]


def _skipped(reasons: dict[str, str]) -> list[str]:
    lines = []
    for reason in dict.fromkeys(reasons.values()):
        names = [name for name in reasons if reasons[name] == reason]
        lines += _wrapped(f"{', '.join(names)}: {reason}", "- ")
    return lines


def _rest(table: pd.DataFrame) -> list[str]:
    more = len(table) - MOST_ROWS
    return [f"… and {more:,} more; --json gives them all."] if more > 0 else []


def _grid(table: pd.DataFrame) -> list[str]:
    """Intervals go beside their values, and a wide table is folded under its naming columns."""
    if table.empty:
        return ["No rows."]
    cells = with_intervals(printed_cells(table.head(MOST_ROWS)))
    shown = cells[[name for name in cells if name in ALWAYS_SHOWN or not is_all_blank(cells[name])]]
    names = list(takewhile(lambda name: table[name].dtype.kind == "O", shown.columns[:-1][:3]))
    named = shown.set_index(names or shown.columns[0])
    text = named.to_string(line_width=TABLE_WIDTH, sparsify=False)
    lines = text.replace("\N{NO-BREAK SPACE}", " ").split("\n")
    return [printable(line).rstrip("\\ ") for line in lines] + _rest(table)
