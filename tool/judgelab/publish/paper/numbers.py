"""Single numbers as a paper prints them, each under a key that any TeX takes."""

import re

import pandas as pd

from judgelab.plots.reference import on_own_scale
from judgelab.publish.catalogue import entry_of, formats_of, row_names
from judgelab.publish.printed import UNDEFINED, printed_cells
from judgelab.publish.summary import Summary

MOST_KEYED_ROWS = 1000


def numbers_of(name: str, summary: Summary, prefix: str = "") -> dict[str, str]:
    """Every number that is defined, under the key `table/row/column`."""
    table, entry = summary.tables[name], entry_of(name, summary)
    if name == "corrected_rate":
        table = on_own_scale(table, summary.study)
    names = row_names(entry, table)
    # No key could tell apart two rows with the same names.
    keyed = table.drop_duplicates(names or None, keep=False).head(MOST_KEYED_ROWS)
    values = keyed.drop(columns=names).select_dtypes("number")
    cells = printed_cells(values, formats_of(entry, table))
    found = {}
    for own_names, row in zip(keyed[names].to_numpy(object), cells.to_numpy(), strict=True):
        place = "/".join([prefix + name, *map(_key, filter(pd.notna, own_names))])
        for column, cell in zip(cells.columns, row, strict=True):
            if cell != UNDEFINED:
                found[f"{place}/{column}"] = cell
    return found


def _key(name: object) -> str:
    """A name in signs that any TeX takes: κ becomes U+03BA."""
    unusual = r"[^A-Za-z0-9 _.-]|(?<= ) "
    return re.sub(unusual, lambda sign: f"U+{ord(sign[0]):04X}", str(name))
