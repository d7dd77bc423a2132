"""The value that one data set gives for one printed figure."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from judgelab.analyses import TABLES
from judgelab.errors import NotApplicable
from judgelab.frame import study_of
from judgelab.publish.catalogue import turned_round
from judgelab.publish.paper.claims import Claim
from judgelab.publish.paper.records import targets_in
from judgelab.study import fold

OPERATORS = {"+": operator.add, "-": operator.sub, "/": operator.truediv}
# In these tables a pair has no order, so a claim may name its two members either way round.
UNORDERED_PAIRS = (
    *("noise_floor", "slot_overlap", "axis_correlations", "halo_screen", "ablation"),
    *("axis_differences", "arm_correlations"),
)


@dataclass(frozen=True)
class DataSet:
    """One data set, and what it calls the things that the claims name."""

    frame: pd.DataFrame
    table: Callable[[str, str | None], pd.DataFrame]  # by name and target
    names: Mapping[str, str]  # as the user stated them
    judges: Mapping[str, str] = field(default_factory=dict)  # as `best_pairing` found them
    target: str | None = None  # for claims whose own target is not in the data

    @classmethod
    def of(cls, frame: pd.DataFrame, names: Mapping[str, str]) -> "DataSet":
        table = cache(lambda name, target: TABLES[name](frame, target=target))
        return cls(frame, table, names, target=study_of(frame).target)


class NotGiven(Exception):
    """Why these records cannot give a figure."""


class NoSuchName(NotGiven):
    """A reason that --names may mend."""


def recomputed(claim: Claim, records: DataSet) -> float:
    """The figure in the claim's unit. Raises `NotGiven` if these records cannot give it."""
    try:
        rows = records.table(claim.table, target_of(claim, records))
    except NotApplicable as reason:
        raise NotGiven(f"{claim.table} {reason.message}") from None
    if claim.table in UNORDERED_PAIRS and any(name[-2:] in ("_a", "_b") for name in claim.row):
        rows = pd.concat([rows, turned_round(rows)], ignore_index=True)
    columns = re.findall(r"\w+", claim.column.removeprefix("se("))
    for column in [*claim.row, *columns]:
        if column not in rows:
            raise NotGiven(f"{claim.table} has no column “{column}” for these records")
    for column, wanted in claim.row.items():
        cells, kind = rows[column].astype(str), column.removesuffix("_a").removesuffix("_b")
        names = {**records.names, **records.judges} if kind == "judge" else records.names
        found = [spelling_of(name, cells.unique(), names) for name in wanted]
        if None in found:
            raise NoSuchName(f"the records have no {kind} “{wanted[found.index(None)]}”")
        rows = rows[cells.isin(found)]
    if claim.over == "count":
        return float(rows[columns[0]].nunique())
    if len(rows) != 1 and not claim.over:
        raise NotGiven(f"{len(rows):,} rows of {claim.table} fit the claim’s “row”, not one")
    values = _calculated(claim, rows[columns])
    if values.empty or not np.isfinite(values).all():
        raise NotGiven("it is undefined for these records")
    return float(values.agg(claim.over or "sum")) * (100 if claim.unit in ("%", "points") else 1)


def _calculated(claim: Claim, columns: pd.DataFrame) -> pd.Series:
    if not all(map(pd.api.types.is_numeric_dtype, columns.dtypes)):
        raise NotGiven(f"“{claim.column}” of {claim.table} is not a number")
    first, last = columns.iloc[:, 0].astype(float), columns.iloc[:, -1].astype(float)
    if claim.column.startswith("se("):
        return (first * (1 - first) / last) ** 0.5
    sign = re.search(r"[-+/]", claim.column)
    return OPERATORS[sign[0]](first, last) if sign else first


def target_of(claim: Claim, records: DataSet) -> str | None:
    if not claim.target:
        return study_of(records.frame).target
    target = spelling_of(claim.target, targets_in(records.frame), records.names) or records.target
    if target is None:
        raise NoSuchName(f"the records have no system or label “{claim.target}” to be the target")
    return target


def spelling_of(name: str, choices: Iterable[str], names: Mapping[str, str]) -> str | None:
    """The records' spelling of a name: “Privacy_Leakage” will do for “privacy leakage”."""

    def plain(text: str) -> str:
        return fold(re.sub(r"(?<=\w)[_-]", " ", text))

    for wanted in (names.get(name, name), name):
        alike = [choice for choice in choices if plain(choice) == plain(wanted)]
        if wanted in alike or len(alike) == 1:
            return wanted if wanted in alike else alike[0]
    return None
