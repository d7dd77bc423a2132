"""A claims file: the figures that a paper prints, each with its place in judgelab's tables."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from judgelab.analyses import TABLES
from judgelab.errors import InputError, file_error
from judgelab.study import suggest

PLACE = ["checkable", "records", "target", "table", "row", "column", "over"]
OPTIONAL = ["claim", "description", "unit", "decimals", *PLACE]
CHOICES = {
    "checkable": ["yes", "no"],
    "records": ["labels", "scores", "verdicts"],
    "table": list(TABLES),
    "over": ["min", "max", "mean", "sum", "count"],
    "unit": ["%", "points", "×"],
}
NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.(\d+))?(?<=\d) ?(%|points|×)?")
FORMULA = re.compile(r"\w+|\w+ *[-+/] *\w+|se\(\w+, *\w+\)")


@dataclass(frozen=True)
class Claim:
    claim: str
    description: str
    printed: float
    unit: str
    decimals: int
    checkable: bool
    records: str  # the shape of the data that it is about, or "" for whichever gives it
    target: str
    table: str
    row: dict[str, list[str]]  # for each column, the names of the rows that are meant
    column: str  # a column, or a sum, difference, ratio or standard error of two
    over: str  # how several rows become one number

    def matches(self, computed: float) -> bool:
        """Whether this value, in the claim's unit, rounds to the printed one."""
        return bool(abs(computed - self.printed) * 10**self.decimals <= 0.5 + 1e-9)


def read_claims(path: Path) -> list[Claim]:
    try:
        # Told of a header, pandas would take a first cell too many for an index.
        cells = pd.read_csv(path, header=None, dtype=str, na_filter=False, encoding="utf-8-sig")
    except OSError as error:
        raise file_error(path, error) from None
    except ValueError as error:
        raise InputError(f"{path}: not a CSV file in UTF-8: {str(error).strip()}") from None
    cells = cells.map(str.strip)
    lines = cells.iloc[1:].set_axis(list(cells.iloc[0].str.lower()), axis="columns")
    lines = lines.loc[:, ~lines.columns.duplicated()]
    if not {"printed", "table", "column"} <= set(lines):
        raise InputError(
            f"{path}: a claims file has the columns printed, table and column, with commas "
            f"between them, and usually row and description. This has: {', '.join(lines.columns)}."
        )
    lines = lines.reindex(columns=["printed", *OPTIONAL], fill_value="").fillna("")
    claims = []
    for number, line in enumerate(lines.to_numpy(), 2):
        try:
            if any(line):
                claims.append(_claim(dict(zip(lines.columns, line, strict=True))))
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error.message}") from None
    if not claims:
        raise InputError(f"{path} has no claims.")
    return claims


def _claim(line: dict[str, str]) -> Claim:
    for column, choices in CHOICES.items():
        line[column] = line[column].lower()
        if line[column] and line[column] not in choices:
            raise InputError(f"{column} is {line[column]!r}. {suggest(line[column], choices)}")
    number = NUMBER.fullmatch(line["printed"].replace("−", "-"))
    if not number:
        raise InputError(f"printed is {line['printed']!r}, not a number such as 0.650 or 17.6%.")
    if line["decimals"] and not re.fullmatch(r"\d", line["decimals"]):
        raise InputError(f"decimals is {line['decimals']!r}, not a whole number from 0 to 9.")
    checkable = line["checkable"] != "no"
    if checkable and not (line["table"] and FORMULA.fullmatch(line["column"])):
        raise InputError("give the table and the column that hold it, or set checkable to no.")
    conditions = [part.partition("=") for part in line["row"].split(";") if part.strip()]
    if not all(sign for _, sign, _ in conditions):
        raise InputError(f"row is {line['row']!r}. Write it as in: judge=gpt-4o; axis=clarity")
    place = " ".join(filter(None, [line["table"], line["row"], line["column"], line["over"]]))
    return Claim(
        claim=line["claim"] or place,
        description=line["description"] or line["claim"] or place,
        printed=float(number[0].removesuffix(number[2] or "").replace(",", "")),
        unit=number[2] or line["unit"],
        decimals=int(line["decimals"] or len(number[1] or "")),
        checkable=checkable,
        records=line["records"],
        target=line["target"],
        table=line["table"],
        row={name.strip(): [*map(str.strip, values.split("|"))] for name, _, values in conditions},
        column=line["column"],
        over=line["over"],
    )
