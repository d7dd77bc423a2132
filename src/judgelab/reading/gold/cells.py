"""The cells of a file that `--gold` names: a filled queue, or the user's own table."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.study import Study, fold, quoted

# How an output was drawn. Each comes back in the frame with `gold_` before its name.
DRAW_COLUMNS = ("chance", "round")
_ABOUT = ("item", "system", "axis", "rater", *DRAW_COLUMNS)
_COLUMNS = (*_ABOUT, "key", "choices")
_ROOM_FOR_NOTES = 50  # columns


def is_gold(column: str) -> bool:
    return fold(column).partition(".")[0] == "gold"


def is_queue(path: Path) -> bool:
    """Whether a file in a folder holds gold and no judgments."""
    if text.suffix_of(path) not in (".csv", ".tsv", ".xlsx"):
        return False
    names = {fold(name).partition(".")[0] for name in header_of(path).names if name}
    return names >= {"gold", "key", "chance"} or {"gold"} < names <= {"gold", *_ABOUT}


def replaces_own_gold(study: Study) -> bool:
    """Gold files replace the data's gold, unless all are later rounds, drawn around it."""
    headers = (header_of(Path(file).expanduser()) for file in study.gold)
    return any("round" not in map(fold, header.names) for header in headers)


def header_of(path: Path) -> text.Header:
    if text.suffix_of(path) in (".html", ".htm"):
        raise InputError(
            f"{path}: the page does not hold the labels. Open it in the browser in which they "
            "were given, press Download, and give --gold the file that it saves."
        )
    # A spreadsheet may save the texts in another encoding. They are not read back.
    return text.csv_header(path, errors="replace")


def read_rows(path: Path, header: text.Header) -> pd.DataFrame:
    """Every named column as text, by line number; '' where a cell is blank."""

    def refuse(path: Path, line: int, cause: str) -> None:
        raise InputError(f"{path}, line {line}: {cause}. Mend the row.")

    rows = dict(text.csv_rows(path, header, refuse, short_rows=True))
    cells = {name: [row.get(name, "") for row in rows.values()] for name in header.names if name}
    return pd.DataFrame(cells, index=list(rows), dtype=str)


def read_cells(path: Path) -> pd.DataFrame:
    """One row for each gold cell, with its `line`, `column` and `cell`, and what its row says.

    `item`, `system`, `axis`, `rater`, `key` and `choices` are always there, blank if need be.
    """
    header = header_of(path)
    golds = [name for name in header.names if is_gold(name)]
    ours = [name for name in header.names if fold(name) in _COLUMNS]
    if not golds or not {"item", "key"} & set(map(fold, ours)):
        raise InputError(
            f"{path}: gold comes as a CSV or XLSX file with the columns item and gold (gold.AXIS "
            f"for several axes). This has {quoted(name[:40] for name in header.names)}."
        )
    if len(set(map(fold, ours + golds))) < len(ours + golds):
        raise InputError(f"{path}: two columns have the same name. Remove or rename one.")

    if header.sheet:  # notes beside the table have no header, and shift no cell
        header = replace(header, names=(*header.names, *[""] * _ROOM_FOR_NOTES))
    rows = read_rows(path, header)
    about = rows[ours].rename(columns=fold)
    about = about.assign(**{x: "" for x in _COLUMNS if x not in about and x not in DRAW_COLUMNS})
    about = about.assign(line=rows.index, decimal_comma=header.delimiter == ";")
    cells = pd.concat(about.assign(column=name, cell=rows[name].str.strip()) for name in golds)
    return cells.sort_values("line", kind="stable", ignore_index=True)
