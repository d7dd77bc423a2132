"""The cells of a file that `--gold` names: a filled queue, or the user's own table."""

from dataclasses import dataclass, replace
from pathlib import Path

from judgelab.errors import InputError
from judgelab.reading import text
from judgelab.study import Study, fold, quoted

# How an output was drawn. Each comes back in the frame with `gold_` before its name.
DRAW_COLUMNS = ("chance", "round")
_ABOUT = ("item", "system", "axis", "rater", *DRAW_COLUMNS)
_COLUMNS = (*_ABOUT, "key", "choices", "saved")
_ROOM_FOR_NOTES = 50  # columns


@dataclass
class Cell:
    """A cell under `gold` or `gold.AXIS`, with what its row says."""

    place: str
    line: int
    decimal_comma: bool
    column: str
    typed: str
    item: str = ""
    system: str = ""
    axis: str = ""
    rater: str = ""
    choices: str = ""
    saved: str = ""  # when the labelling page wrote the file, in ISO 8601
    key: str = ""
    seal: str = ""  # the end of the key
    chance: str | None = None  # None where the file has no such column
    round: str | None = None

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")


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


def read_cells(path: Path) -> list[Cell]:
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
    fields = {fold(name): header.names.index(name) for name in ours}
    decimal_comma = header.delimiter == ";"
    cells = []
    for line, row in text.csv_cells(path, header, _refuse_row, short_rows=True):
        about = {field: row[nth] for field, nth in fields.items()}
        if "key" in about:
            about["key"], _, about["seal"] = about["key"].strip().lower().partition(".")
        for name in golds:
            typed = row[header.names.index(name)].strip()
            cells.append(Cell(f"{path}, line {line}", line, decimal_comma, name, typed, **about))
    return cells


def _refuse_row(path: Path, line: int, cause: str) -> None:
    raise InputError(f"{path}, line {line}: {cause}. Mend the row.")
