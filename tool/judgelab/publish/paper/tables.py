"""Tables and single numbers as a paper prints them."""

import re
import textwrap
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import pandas as pd

from judgelab.conclusions.verdict import heading
from judgelab.plots.names import shortened
from judgelab.plots.sample_size import distinct_effects
from judgelab.publish.headers import ROW_NAMES, header
from judgelab.publish.paper import prose
from judgelab.publish.printed import (
    UNDEFINED,
    Formats,
    PrintedTable,
    printed,
    printed_cells,
    worst_first,
)

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
Wording = Mapping[str, Any]  # one table's entry
MOST_ROWS, MOST_KEYED_ROWS = 40, 1000


def for_paper(name: str, table: pd.DataFrame) -> PrintedTable:
    """The columns that wording.toml chooses, under its headers and caption, worst row first."""
    wording = _wording(name, table)
    table = worst_first(_without_repeats(name, table), wording.get("first", ""))
    names = _row_names(table)
    if "axis" in names[1:] and table["axis"].nunique() < 2:
        names.remove("axis")
    columns = [
        column + end for column in wording["columns"].split() for end in ("", "_low", "_high")
    ]
    shown = table.filter(names + columns).head(wording.get("rows", MOST_ROWS))
    for column in shown[names].select_dtypes(exclude="number"):
        shown[column] = shortened(shown[column], 60)
    result = printed(shown, names, formats=_formats(wording), header=partial(_header, wording))

    caption, cells = [wording["caption"]], [cell for row in result.rows for cell in row[1:]]
    if any("[" in cell for cell in cells):
        caption.append("Brackets hold 95% intervals.")
    if UNDEFINED in cells:
        caption.append("A dash is a value that the records do not define.")
    if len(shown) < len(table):
        caption.append(f"The first {len(shown)} of {len(table):,} rows.")
    return replace(result, caption=" ".join(caption))


def numbers_of(name: str, table: pd.DataFrame) -> dict[str, str]:
    """Every number that is defined, under the key `table/row/column`."""
    names = _row_names(table)
    # No key could tell apart two rows with the same names.
    keyed = table.drop_duplicates(names or None, keep=False).head(MOST_KEYED_ROWS)
    values = keyed.drop(columns=names).select_dtypes("number")
    cells = printed_cells(values, _formats(_wording(name, table)))
    found = {}
    for row_names, row in zip(keyed[names].to_numpy(object), cells.to_numpy(), strict=True):
        place = "/".join([name, *map(_key, filter(pd.notna, row_names))])
        for column, cell in zip(cells.columns, row, strict=True):
            if cell != UNDEFINED:
                found[f"{place}/{column}"] = cell
    return found


def _row_names(table: pd.DataFrame) -> list[str]:
    """The columns that tell a table's rows apart."""
    names = ROW_NAMES | {"subject", "bins", "group", "quantity", "reference", "answer"}
    leading = takewhile(names.__contains__, table.columns)
    later = table.columns.intersection(["axis", "design", "n_per_group"])
    return list(dict.fromkeys([*leading, *later]))


def _wording(name: str, table: pd.DataFrame) -> Wording:
    defaults = {"percentages": WORDING["percentages"], "points": []}
    wording = defaults | WORDING["tables"].get(name, {})
    may_hold_means = name in ("system_scores", "covariate_effects")
    if may_hold_means and table["measure"].str.startswith("mean").any():
        return wording | {"percentages": [], "points": []}  # these are on the user's scale
    return wording


def _formats(wording: Wording) -> Formats:
    return {
        **dict.fromkeys(WORDING["tenths"], "{:z.1f}".format),
        **dict.fromkeys(wording["points"], lambda share: f"{100 * share:z,.1f}"),
        **dict.fromkeys(wording["percentages"], "{:z.1%}".format),
    }


def _without_repeats(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """A table without the rows, or the names, that would only repeat others."""
    if name == "verdict":
        subjects = pd.Index(map(heading, table.itertuples()), name="subject")
        table = prose.with_open_verdicts(table).drop(columns=["scope", "name", "axis"])
        return table.set_index(subjects).reset_index()
    if name == "mde_table" and table["p"].nunique() == 1:
        halves = table[table["half_the_data"]].nlargest(1, "n_per_group")
        sizes = pd.concat([table[~table["half_the_data"]], halves])
        sizes = sizes.drop(columns="judge").drop_duplicates(["n_per_group", "mde_80"])
        return sizes.sort_values("n_per_group")
    return distinct_effects(table) if name == "covariate_effects" else table


def _header(wording: Wording, column: str) -> str:
    words: str = wording.get("headers", {}).get(column) or header(column)
    if column in wording["points"]:
        words += ", in points"
    return textwrap.fill(words, 18)


def _key(name: object) -> str:
    """A name in signs that any TeX takes: κ becomes U+03BA."""
    unusual = r"[^A-Za-z0-9 _.-]|(?<= ) "
    return re.sub(unusual, lambda sign: f"U+{ord(sign[0]):04X}", str(name))
