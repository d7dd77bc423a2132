"""A notebook's parameters cell: what it declares, and how to give it other values."""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from judgelab.errors import InputError
from judgelab.study import Study, suggest

SETTINGS = [field.name for field in fields(Study)] + ["study"]  # the keywords of `judgelab.read`
FRAME_FILE = "judgelab-frame.pickle"  # as `data`: a frame that a report has read already


def assignments(source: str) -> dict[str, ast.expr]:
    """Each name that a cell assigns, with its expression. A cell with magics assigns none.

    >>> list(assignments("data = 'a.csv'; bins: int = 3"))
    ['data', 'bins']
    """
    try:
        statements = ast.parse(source).body
    except SyntaxError:
        return {}
    found = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value:
                    found[name] = value
    return found


def with_values(source: str, values: Mapping[str, Any]) -> str:
    """The cell with these values in place of its own. Comments stay, and new names go last.

    >>> print(with_values("bins = None  # for κ", {"bins": 3, "arm": "a"}))
    bins = 3  # for κ
    arm = 'a'
    """
    declared = assignments(source)
    lines = source.encode().splitlines(keepends=True)  # `ast` counts columns in bytes
    for name, old in sorted(declared.items(), key=lambda x: (-x[1].lineno, -x[1].col_offset)):
        if name in values:
            first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
            before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
            lines[first : last + 1] = [before + repr(values[name]).encode() + after]
    added = [f"{name} = {value!r}" for name, value in values.items() if name not in declared]
    return "\n".join([b"".join(lines).decode(), *added])


def refuse_unknown(given: Iterable[str], known: list[str], notebook: str) -> None:
    """papermill only warns of an unknown parameter, and Python takes it for a new variable."""
    for name in given:
        if name not in known:
            hint = suggest(name, known) if known else "It takes none."
            raise InputError(f"{notebook} has no parameter {name!r}. {hint}")
