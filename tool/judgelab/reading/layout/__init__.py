"""A `Layout` applied to cells: which column holds each of our fields, and then the lines.

roles        the user's word, and our own names
stack        the columns that become rows
synonyms     other plain names
survey       what the columns without a role hold
invariants   what must hold of a reading that the user did not state
failures     one of them: that no answer stands for a failed call
repeats      what may tell two rows about one call apart
fields       each row as lines, typed and checked
hints        notes on ignored columns
"""

from judgelab.errors import InputError
from judgelab.reading.cells import Cells
from judgelab.reading.layout import invariants, synonyms
from judgelab.reading.layout.roles import Roles
from judgelab.study import suggest


def roles_of(tables: list[Cells], is_offer: bool = False) -> list[Roles]:
    """Each table's roles. An offer is held to some invariants that the user's word is not."""
    _refuse_absent_columns(tables)
    found = list(map(Roles, tables))
    synonyms.take_all(found)
    invariants.check(found, is_offer)
    return found


def _refuse_absent_columns(tables: list[Cells]) -> None:
    """A mapping applies to the files that have its column, and must apply to one."""
    stated = {pair: cells for cells in reversed(tables) for pair in cells.study.columns.items()}
    for (field, path), cells in stated.items():
        is_stacked = cells.study.stack and path == "@value"
        if path and not is_stacked and not any(each.first_of(path) for each in tables):
            absent = next((x for x in path.split("+") if not cells.parts(x)), path)
            outer = absent.rpartition(".")[0]
            inner = [f"{outer}.{key}" for key in cells[outer].keys] if cells.find(outer) else []
            hint = suggest(absent, inner or cells.headers)
            raise InputError(f"{cells.name}: there is no column {absent!r} for {field}. {hint}")
