"""Set each printed figure against the value that the records give, and say what was found."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from judgelab.conclusions.words import counted
from judgelab.publish.paper.claims import Claim
from judgelab.publish.paper.pairing import assumption, best_pairing
from judgelab.publish.paper.recompute import DataSet, NoSuchName, NotGiven, recomputed, target_of
from judgelab.publish.printed import UNDEFINED, PrintedTable

MATCH, MISMATCH, NOT_GIVEN, NOT_CHECKABLE = "match", "mismatch", "not given", "not checkable"
COLUMNS = ["claim", "description", "printed", "unit", "decimals", "computed", "status", "reason"]


@dataclass(frozen=True)
class Check:
    table: pd.DataFrame  # a row per claim, with `computed` in its unit, `status` and `reason`
    assumed: list[str]  # sentences on names that were paired without being stated
    targets: dict[str, str]  # by shape, where none was stated: the target that the claims use
    lacks_names: bool  # whether a claim names something that the records lack

    def having(self, *statuses: str) -> pd.DataFrame:
        return self.table[self.table["status"].isin(statuses)]

    @property
    def failed(self) -> pd.DataFrame:
        return self.having(MISMATCH, NOT_GIVEN)


def check(
    claims: list[Claim], frames: Mapping[str, pd.DataFrame], names: Mapping[str, str] | None = None
) -> Check:
    """`frames` are by shape. `names` maps a name in the claims to the records' own."""
    data, assumed = {}, []
    targets: dict[str, str] = {}
    for shape, frame in frames.items():
        own = [claim for claim in claims if claim.checkable and claim.records in (shape, "")]
        stated = DataSet.of(frame, names or {})
        data[shape] = paired = best_pairing(own, stated)
        if paired is not stated:
            assumed.append(assumption(paired, stated))
        for claim in own:
            with suppress(NotGiven):
                if claim.target and not stated.target and (target := target_of(claim, paired)):
                    targets.setdefault(shape, target)
    rows = [asdict(claim) | {"reason": ""} | _result(claim, data) for claim in claims]
    lacks_names = any(isinstance(row["reason"], NoSuchName) for row in rows)
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"reason": str})
    return Check(table, assumed, targets, lacks_names)


def _result(claim: Claim, data: Mapping[str, DataSet]) -> dict[str, object]:
    if not claim.checkable:
        return {"status": NOT_CHECKABLE}
    values, reason = [], NotGiven(f"there are no {claim.records} in the records")
    for shape in data.keys() & {claim.records} if claim.records else data:
        try:
            values.append(recomputed(claim, data[shape]))
        except NotGiven as why:
            reason = why
    if len(values) > 1:
        reason = NotGiven("several kinds of records give it, and its “records” does not say which")
    if len(values) != 1:
        return {"status": NOT_GIVEN, "reason": reason}
    return {"computed": values[0], "status": MATCH if claim.matches(values[0]) else MISMATCH}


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
    if checked.lacks_names:
        lines.append("If your records have other names for these, give --names PRINTED=YOURS.")
    return lines


def in_prose(checked: Check) -> str:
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
