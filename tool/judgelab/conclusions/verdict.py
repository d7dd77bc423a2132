"""The verdict: every conclusion that sets an interval against a bar, in one table."""

from typing import Any

import pandas as pd

from judgelab.conclusions import consistency
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.good_enough import against_reference
from judgelab.conclusions.threshold import TONES, Row
from judgelab.errors import NotApplicable

SCOPES = ("reference", "axis", "panel", "if ordered", "judge", "category")


def verdict(
    frame: pd.DataFrame, *, min_alpha: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Each `verdict`, with its `reason` and `next_step`. Within a `scope`, the worst come first.

    With a reference, the first rows say whether each judge is good enough, by its agreement with
    the reference beyond chance. The others say whether the judges are consistent: with each other
    on an axis or in a category, or one with itself. Either needs the whole interval of the
    `statistic` to reach the `threshold`, which follows from `min_alpha`. If the interval spans it,
    there are too few items to tell. That verdict also stands where something else is in the way,
    such as human raters who hardly agree; `cause` then names it.
    """
    return verdict_of(Evidence(frame, min_alpha=min_alpha, **settings))


def verdict_of(evidence: Evidence) -> pd.DataFrame:
    rows, bar = [], evidence.study.min_alpha
    parts = (
        against_reference,
        consistency.between_judges,
        consistency.with_itself,
        consistency.by_category,
    )
    for question in evidence.questions:
        panel = question.panel
        named = panel.question or len(panel.answers) > 1
        for row in (row for part in parts for row in part(question, bar)):
            axis = row.pop("axis", row["name"] if row["scope"] == "axis" else panel.question)
            rows.append(
                {"scope": row["scope"], "name": row["name"], "axis": axis if named else None} | row
            )
    if not rows:
        raise NotApplicable("needs a reference, a second judge, repeated runs or both orders")

    def place(row: Row) -> tuple[int, int, float]:
        shortfall = row["value"] - row["threshold"]
        return (
            SCOPES.index(row["scope"]),
            list(TONES).index(row["verdict"]),
            0 if pd.isna(shortfall) else shortfall,
        )

    return pd.DataFrame(sorted(rows, key=place))


def outcome(row: Any) -> str:
    """A row's verdict as it is shown, which blames the number of items only where that is so."""
    return "cannot tell" if row.cause else str(row.verdict)


def heading(row: Any) -> str:
    """What a row of the verdict is about."""
    on = f" on {row.axis}" if isinstance(row.axis, str) and row.axis != row.name else ""
    if row.scope == "reference":
        return f"{row.name}{on}, against the reference"
    overall = row.name in ("label", "verdicts") and not isinstance(row.axis, str)
    if row.scope == "if ordered":
        return (
            "If the labels are ordered" if overall else f"{row.name}{on}, if the labels are ordered"
        )
    if row.scope in ("axis", "panel"):
        return "Between the judges" if overall else f"Between the judges on {row.name}"
    return f"{row.scope.capitalize()} {row.name}{on}"


def legend(verdicts: pd.DataFrame) -> str:
    """The terms that these rows use, for a reader who has seen nothing else."""
    terms = {
        "κ": (
            "κ is 1 where a judge always matches the reference, and 0 where it does so only by "
            "chance."
        ),
        "α": "α is 1 where answers always agree, and 0 where they agree only by chance.",
        "swap": "Swap consistency is how often a verdict survives swapping the two answers.",
        "pairwise": "Pairwise agreement is how often two judges give the same label.",
    }
    used = " ".join(verdicts["statistic"].unique())
    rule = "To pass, the whole 95% interval must reach the bar, which --min-alpha sets."
    return " ".join([*(text for term, text in terms.items() if term in used), rule])
