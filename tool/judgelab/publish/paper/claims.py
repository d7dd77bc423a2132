"""A claims file: the figures that a paper prints, each with its place in judgelab's tables."""

import re
from dataclasses import dataclass
from pathlib import Path

from judgelab.analyses import TABLES
from judgelab.errors import InputError, file_error
from judgelab.reading.text import csv_cells, csv_header
from judgelab.study import suggest

PLACE = ["checkable", "records", "target", "table", "row", "column", "over"]
FIELDS = ["printed", "claim", "description", "unit", "decimals", *PLACE]
CHOICES = {
    "checkable": ["yes", "no"],
    "records": ["labels", "scores", "verdicts"],
    "table": list(TABLES),
    "over": ["min", "max", "mean", "sum", "count"],
    "unit": ["%", "points", "×"],
}
NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.(\d+))?(?<=\d) ?(%|points|×)?")
DECIMAL_COMMA = re.compile(r"\b0,\d|,(?!\d{3}\b)\d")  # one that cannot mark thousands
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
        header = csv_header(path, item="printed")
        rows = list(csv_cells(path, header, _refuse, short_rows=True))
    except OSError as error:
        raise file_error(path, error) from None
    names = [name.lower() for name in header.names]
    if not {"printed", "table", "column"} <= set(names):
        raise InputError(
            f"{path}: a claims file has the columns printed, table and column, and usually row "
            f"and description. This has: {', '.join(header.names)}."
        )
    lines = {
        number: {name: cells[names.index(name)].strip() if name in names else "" for name in FIELDS}
        for number, cells in rows
    }
    has_decimal_commas = any(DECIMAL_COMMA.search(line["printed"]) for line in lines.values())
    claims = []
    for number, line in lines.items():
        if has_decimal_commas:
            line["printed"] = line["printed"].replace(",", ".")
        try:
            if any(line.values()):
                claims.append(_claim(line))
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error.message}") from None
    if not claims:
        raise InputError(f"{path} has no claims.")
    return claims


def _refuse(path: Path, line: int, cause: str) -> None:
    raise InputError(f"{path}, line {line}: {cause}.")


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
    if checkable and not (line["table"] and FORMULA.fullmatch(line["column"].lower())):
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
        row={
            name.strip().lower(): [*map(str.strip, cell.split("|"))] for name, _, cell in conditions
        },
        column=line["column"].lower(),
        over=line["over"],
    )
