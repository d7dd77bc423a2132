"""What a check of printed figures found, for the terminal and for the paper."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from judgelab.conclusions.words import counted
from judgelab.publish.paper.check import MATCH, MISMATCH, NOT_CHECKABLE, NOT_GIVEN, Check
from judgelab.publish.paper.recompute import NO_SUCH_NAME
from judgelab.publish.printed import UNDEFINED, PrintedTable


def tally(checked: Check) -> str:
    parts = [f"{len(checked.having(MATCH))} match", f"{len(checked.having(MISMATCH))} do not"]
    if not_given := len(checked.having(NOT_GIVEN)):
        parts.append(f"{not_given} cannot be computed from these records")
    if not_checkable := len(checked.having(NOT_CHECKABLE)):
        parts.append(f"{not_checkable} cannot be checked from any records")
    return f"Printed figures: {', '.join(parts)}."


def failures(checked: Check) -> list[str]:
    """A line for each figure that differs, and for each reason why some were not computed."""
    lines = [
        f"MISMATCH {claim['claim']} ({claim['description']}): "
        f"printed {as_printed(claim)}, computed {_as_computed(claim)}"
        for claim in checked.having(MISMATCH).to_dict("records")
    ]
    for reason, names in _not_given(checked, "claim").items():
        lines.append(f"NOT GIVEN, since {reason}: {' '.join(names)}")
    if checked.table["reason"].str.startswith(NO_SUCH_NAME).any():
        lines.append("If your records have other names for these, give --names PRINTED=YOURS.")
    return lines


def paragraph(checked: Check) -> str:
    found = [
        "A printed figure matches if the recomputed value rounds to it.",
        *checked.assumed,
        tally(checked),
    ]
    for reason, names in _not_given(checked, "description").items():
        figures = f"“{names[0]}”" if len(names) == 1 else counted(len(names), "figure")
        found.append(f"No value is computed for {figures}, since {reason}.")
    return " ".join(found)


def side_by_side(claims: pd.DataFrame, caption: str) -> PrintedTable:
    """Each printed figure beside the recomputed one."""
    rows = []
    for claim in claims.to_dict("records"):
        name = claim["description"] + (", in points" if claim["unit"] == "points" else "")
        rows.append([name, as_printed(claim), _as_computed(claim), claim["status"]])
    head = ["Figure", "Printed", "Recomputed", "Result"]
    return PrintedTable(caption, head, rows, [True, False, False, True])


def as_printed(claim: Mapping[Any, Any]) -> str:
    return _in_unit(claim["printed"], claim["decimals"], claim["unit"])


def _as_computed(claim: Mapping[Any, Any]) -> str:
    """Two more decimals show how near the value is to rounding otherwise."""
    if pd.isna(claim["computed"]):
        return UNDEFINED
    whole = claim["decimals"] == 0 and claim["computed"] % 1 == 0
    return _in_unit(claim["computed"], 0 if whole else claim["decimals"] + 2, claim["unit"])


def _in_unit(value: float, decimals: int, unit: str) -> str:
    sign = unit if unit in ("%", "×") else ""
    return f"{value:z,.{decimals}f}{sign}".replace("-", "−")


def _not_given(checked: Check, column: str) -> dict[str, list[str]]:
    by_reason = checked.having(NOT_GIVEN).groupby("reason", sort=False)[column]
    return {str(reason): list(names) for reason, names in by_reason}
