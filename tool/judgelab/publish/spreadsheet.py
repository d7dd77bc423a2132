"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

# What a spreadsheet would run. A plain signed number is not a formula, and stays as it is.
FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)\s*[=+\-@]")


def write_csv(table: pd.DataFrame, path: str | Path, encoding: str = "utf-8") -> None:
    """Excel reads text beyond ASCII rightly only with `encoding="utf-8-sig"`."""
    Path(path).write_text(as_csv(table), encoding=encoding, newline="\n")


def as_csv(table: pd.DataFrame, provenance: str | None = None) -> str:
    """Text that would run as a formula gets a leading apostrophe, and numbers keep 12 digits.

    >>> print(as_csv(pd.DataFrame({"name": ["=1+1"], "rate": [1 / 3]}), "Simulated"), end="")
    name,rate,provenance
    '=1+1,0.333333333333,Simulated
    """
    if provenance:
        table = table.assign(provenance=provenance)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, table.columns))
    writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))
    return text.getvalue()


def _cells(column: pd.Series) -> list[str]:
    """Each distinct value is formatted once. A missing one has the code −1, so it is left empty."""
    codes, values = pd.factorize(column)
    return np.array([*map(_cell, values.tolist()), ""], dtype=object)[codes].tolist()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:z.12g}"
    # A lone carriage return would start a new row.
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if FORMULA.match(text) else text
