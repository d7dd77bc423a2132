"""Several downloads by one rater. Each holds all their work so far, so the later one counts."""

from pathlib import Path

from judgelab.reading.gold.cells import Cell
from judgelab.study import fold


def without_outdated(files: dict[Path, list[Cell]]) -> dict[Path, list[Cell]]:
    """The cells that no later download fills, and only the files that still have an answer.

    A file in which nothing was ever typed stays, to be refused.
    """
    last_saved: dict[tuple[str, str, str], str] = {}
    for cells in files.values():
        for cell in cells:
            if cell.typed and cell.key and cell.rater and cell.saved:
                last_saved[_about(cell)] = max(cell.saved, last_saved.get(_about(cell), ""))
    if not last_saved:
        return files
    current = {}
    for path, cells in files.items():
        kept = [cell for cell in cells if cell.saved >= last_saved.get(_about(cell), "")]
        if any(cell.typed for cell in kept) or len(kept) == len(cells):
            current[path] = kept
    return current


def _about(cell: Cell) -> tuple[str, str, str]:
    return fold(cell.rater), cell.key, cell.column
