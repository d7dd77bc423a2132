"""The steps that every notebook shares: read its parameters, compute, check and save."""

import ast
import os
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.notices import notices
from judgelab.errors import InputError, NotApplicable, as_keywords, file_error, in_python, printable
from judgelab.frame import source_of, study_of
from judgelab.publish.parameters import FRAME_FILE, SETTINGS, assignments, refuse_unknown
from judgelab.publish.spreadsheet import as_csv
from judgelab.reading import read
from judgelab.study import Study

Tables = dict[str, pd.DataFrame]
OWN = ["data", "out", "settings"]  # the parameters that are not settings


def read_parameters(variables: Mapping[str, Any]) -> pd.DataFrame:
    """`read(data, **settings)` from a notebook's `globals()`, and a word on what was read.

    Any setting may also stand in the parameters cell by name, and then wins unless it is None.
    Relative paths start from the notebook's own folder if `data` is there, and otherwise from the
    one above notebooks/.
    """
    data, settings = variables.get("data"), variables.get("settings") or {}
    sources = data if isinstance(data, list | tuple) else [data]
    _refuse_wrong_forms(sources, variables.get("out"), settings)
    names = _typed_settings(variables["In"]) if "In" in variables else SETTINGS
    named = {name: variables[name] for name in names if variables.get(name) is not None}
    if "get_ipython" in variables:
        os.chdir(_start_folder(sources, Path(variables["get_ipython"]().starting_dir)))
    try:
        is_read = isinstance(data, str) and data == FRAME_FILE
        frame = pd.read_pickle(FRAME_FILE) if is_read else read(*sources, **settings | named)
    except InputError as stop:
        raise _with_lines_to_add(stop, settings | named) from None
    print(printable("\n".join(_description(frame))))
    return frame


def tables_that_fit(frame: pd.DataFrame, *functions: Callable[..., pd.DataFrame]) -> Tables:
    """Each function's table, under its name. For one that does not fit, print what it needs."""
    tables = {}
    for function in functions:
        try:
            tables[function.__name__] = function(frame)
        except NotApplicable as reason:
            print(f"No {function.__name__} table: it {reason}.")
    return tables


def assert_agrees(by_hand: Any, table: pd.DataFrame | None, column: str, **row: Any) -> None:
    """Assert that a number worked out by hand is the one in a table's `column`.

    `row` names the row, as in `axis="R"`, and a Series names several by its index. A name that
    the table has no column for is passed over, and so is a value that it leaves undefined.

    >>> assert_agrees(0.5, pd.DataFrame({"judge": ["a", "b"], "r": [0.5, 0.9]}), "r", judge="a")
    judgelab gives the same r.
    """
    ours = by_hand if isinstance(by_hand, pd.Series) else pd.Series([by_hand])
    mine = ours.rename("by hand").reset_index().assign(**row)
    table = pd.DataFrame(columns=[column]) if table is None else table
    keys = [name for name in mine if name in table]
    theirs = table[[*keys, column]].rename(columns={column: "judgelab"})
    both = mine.merge(theirs, "inner" if keys else "cross").dropna(subset="judgelab")
    values = both[["by hand", "judgelab"]].astype(float)
    differ = ~np.isclose(values["by hand"], values["judgelab"], rtol=1e-6, atol=1e-9)
    if differ.any():
        shown = both[[*keys, "by hand", "judgelab"]][differ].head(10).to_string(index=False)
        raise AssertionError(
            f"The two values of {column} differ:\n\n{printable(shown)}\n\nThe tables do not use "
            "your steps: they come from `frame` and its settings. To change them, filter `frame`."
        )
    print(f"judgelab gives the same {column}." if len(both) else f"No {column} to compare with.")


def save(tables: Tables, out: str | os.PathLike[str] | None, study: Study) -> None:
    """Write each table as CSV, and its figure as SVG, into the folder `out`, if one is given."""
    if not out:
        return
    from judgelab import plots

    folder = Path(out).expanduser()
    files = {f"{name}.csv": as_csv(table, study.provenance) for name, table in tables.items()}
    for name in tables:
        if figure := plots.figure_of(name, tables, study):
            files[f"{name}.svg"] = plots.to_svg(figure)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise file_error(error.filename or folder, error) from None


def _refuse_wrong_forms(sources: list[Any] | tuple[Any, ...], out: Any, settings: Any) -> None:
    if not sources or not all(isinstance(x, str | os.PathLike | pd.DataFrame) for x in sources):
        raise InputError(
            'data must be a path, a list of paths or a DataFrame, as in data = "judgments.jsonl".'
        )
    if not isinstance(out, str | os.PathLike | None):
        raise InputError(f'out must be a folder or None, as in out = "results", not {out!r}.')
    if not isinstance(settings, dict) or not all(isinstance(name, str) for name in settings):
        raise InputError(
            'settings must be a dictionary, as in settings = {"target": "unsafe"}, '
            f"not {settings!r}."
        )


def _typed_settings(history: list[str]) -> list[str]:
    """The settings among a kernel's parameters, from the code of the cells that it has run.

    Its variables will not do: they keep a line that was deleted, and hide one that is misspelt.
    """
    names: list[str] = []
    for source in history:
        assigned = assignments(source)
        if source.startswith("# Parameters\n"):  # the cell that papermill adds
            refuse_unknown(assigned, list(dict.fromkeys(names + OWN + SETTINGS)), "This notebook")
            names += assigned
        elif {"data", "settings"} <= set(assigned):
            names = list(assigned)
        elif names and all(map(_is_plain_value, assigned.values())):
            names += [name for name in assigned if name in SETTINGS]
    for name in dict.fromkeys(name for name in names if name not in OWN + SETTINGS):
        if near := get_close_matches(name.casefold(), OWN + SETTINGS, n=1, cutoff=0.75):
            raise InputError(
                f"This notebook has no parameter {name!r}. Did you mean {near[0]!r}? "
                "Rename it, and run the notebook again from its parameters cell."
            )
        print(f"“{name}” is not a setting, so it has no effect on the tables.")
    return [name for name in names if name in SETTINGS]


def _is_plain_value(expression: ast.expr) -> bool:
    return not any(isinstance(node, ast.Name) for node in ast.walk(expression))


def _start_folder(sources: list[Any] | tuple[Any, ...], own: Path) -> Path:
    paths = [Path(source) for source in sources if not isinstance(source, pd.DataFrame)]
    is_here = any(not path.is_absolute() and (own / path).exists() for path in paths)
    return own.parent if own.name == "notebooks" and not is_here else own


def _with_lines_to_add(stop: InputError, given: dict[str, Any]) -> InputError:
    """A stop offers a call of `read`, which is in no cell."""
    for nth, offer in enumerate(stop.offers):
        kept = {
            x: given[x] | y
            for x, y in offer.settings.items()
            if x in ("columns", "values") and isinstance(given.get(x), dict)
        }
        lines = [
            as_keywords({x: y}).replace("=", " = ", 1) for x, y in (offer.settings | kept).items()
        ]
        call = "\n    ".join(["# Put this in the parameters cell, and run it again.", *lines])
        stop.offers[nth] = offer._replace(call=call)
    return stop


def _description(frame: pd.DataFrame) -> list[str]:
    source, settings = source_of(frame), study_of(frame).stated()
    settings.pop("provenance", None)  # the notices give it
    files = ", ".join(Path(file).as_posix() for file in source.files) or "a DataFrame"
    roles = dict.fromkeys(f"{row['column']} → {row['role']}" for row in source.roles)
    return [
        f"Read {files}.",
        f"Columns and their roles: {', '.join(roles)}.",
        f"Settings: {as_keywords(settings) or 'the defaults'}.",
        *map(in_python, notices(Evidence(frame))),
    ]
