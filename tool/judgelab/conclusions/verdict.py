"""The verdict: every conclusion that sets an interval against a bar, in one table."""

from math import isnan
from typing import Any

import pandas as pd

from judgelab.conclusions import release
from judgelab.conclusions.consistency import between_judges, by_category, with_itself
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.good_enough import against_the_gold
from judgelab.conclusions.threshold import TONES, Row
from judgelab.errors import NotApplicable

BETWEEN = ("axis", "panel")
SCOPES = ("release", "reference", *BETWEEN, "if ordered", "judge", "category")
HEADINGS = {
    "release": "{}, against the baseline",
    "reference": "{}, against the gold",
    "if ordered": "If the labels are ordered: {}",
    "judge": "Judge {}",
    "category": "Category {}",
}
TERMS = {
    "reference": "κ is 1 where a judge always matches the gold, and 0 where it does so by chance.",
    **dict.fromkeys(BETWEEN, "α is 1 where judges always agree, and 0 where they do so by chance."),
    "judge": "A judge is consistent if its answer survives a second run, or swapping a pair.",
    "category": "Pairwise agreement is how often two judges give the same label.",
}


def verdict(
    frame: pd.DataFrame, *, min_alpha: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Each `verdict`, with its `reason` and `next_step`. Within a `scope`, the worst come first.

    With gold, the first rows say whether each judge is good enough, which docs/gates.md defines.
    The others say whether the judges are consistent: with each other on an axis or in a category,
    or one with itself. Either needs the whole interval of the `statistic` to reach the `threshold`,
    which follows from `min_alpha`. If the interval spans it, there are too few items to tell. That
    verdict also stands where something else is in the way, such as human raters who hardly agree;
    `cause` then names it. `lacks` is a code for what keeps a row from passing.
    """
    return verdict_of(Evidence(frame, min_alpha=min_alpha, **settings))


def verdict_of(evidence: Evidence) -> pd.DataFrame:
    rows = evidence.once(verdict_rows)
    if not rows:
        raise NotApplicable("needs gold, a second judge, repeated runs or both orders")
    table = pd.DataFrame(rows)
    return table if evidence.names_axes else table.assign(axis=None)


def verdict_rows(evidence: Evidence) -> list[Row]:
    def place(row: Row) -> tuple[int, int, float]:
        shortfall = row["value"] - row["threshold"]
        tone = list(TONES).index(row["verdict"])
        return SCOPES.index(row["scope"]), tone, 0 if isnan(shortfall) else shortfall

    parts = release.verdict_rows, against_the_gold, between_judges, with_itself, by_category
    return sorted((row for part in parts for row in part(evidence)), key=place)


def deciding_rows(evidence: Evidence) -> list[Row]:
    """The rows that the opening and `--fail-under` go by: on each axis those against the gold, or
    without gold the one between the judges."""
    without_gold = set(evidence.axes_without_gold)
    return [
        row
        for row in evidence.once(verdict_rows)
        if row["scope"] == "reference" or (row["scope"] in BETWEEN and row["axis"] in without_gold)
    ]


def outcome(row: Any) -> str:
    """A row's verdict as it is shown, which blames the number of items only where that is so."""
    return "cannot tell" if row.cause else str(row.verdict)


def heading(row: Any) -> str:
    """What a row of the verdict is about."""
    on = f" on {row.axis}" if isinstance(row.axis, str) and row.axis != row.name else ""
    if row.scope in BETWEEN:
        return "Between the judges" + (f" on {row.axis}" if isinstance(row.axis, str) else "")
    return HEADINGS[row.scope].format(f"{row.name}{on}")


def legend(verdicts: pd.DataFrame) -> str:
    """The terms that these rows use, for a reader who has seen nothing else."""
    scopes = set(verdicts["scope"])
    terms = dict.fromkeys(text for scope, text in TERMS.items() if scope in scopes)
    rule = "To pass, the whole 95% interval must reach the bar, which --min-alpha sets."
    return " ".join([*terms, rule])
