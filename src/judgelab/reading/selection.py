"""The lines that the user asked to leave out: bad ones, and other judges' or axes'."""

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.reading.lines import Lines
from judgelab.reading.values import recoded, used
from judgelab.study import fold, quoted, suggest


def select(lines: Lines) -> list[str]:
    """Drop those lines, and give the judges who are lost with them though nobody asked for that."""
    _keep_judges(lines)
    judges = used(lines.columns["judge"]).categories
    _keep_axes(lines)
    if lines.skipped:
        lines.take(~np.isin(lines.rows, list(lines.skipped)))
    if not len(lines):
        raise InputError(f"{lines.name}: every line is bad. Drop --skip-bad-lines to see why.")
    return judges.difference(used(lines.columns["judge"]).categories).tolist()


def _keep_judges(lines: Lines) -> None:
    """Unless --judges names columns, it chooses among the judges. People stay."""
    columns = lines.columns
    judges = columns["judge"].categories.tolist()
    files = [name for table in lines.tables for each in table.file_spellings for name in each]
    _named(lines, "humans", judges + files)
    named = _named(lines, "judges", judges)
    if named and not any(roles.judges for roles in lines.roles):
        kept = recoded(columns["judge"], fold).isin(named)
        if "judge_kind" in columns:
            kept |= recoded(columns["judge_kind"], fold).isin(["human"])
        lines.take(kept)


def _keep_axes(lines: Lines) -> None:
    columns, scores = lines.columns, lines.scores
    axes = [*scores, *(columns["axis"].categories if "axis" in columns else ())]
    named = _named(lines, "axes", axes)
    others = [axis for axis in axes if fold(axis) not in named]
    if not named or not others:
        return
    lines.notes.append(f"These axes were not chosen, and are left out: {quoted(others)}.")
    has_named, has_other = np.zeros((2, len(lines)), bool)
    for axis, values in scores.items():
        if axis in others:
            has_other |= ~np.asarray(pd.isna(columns.pop(f"score.{axis}")))
        else:
            has_named |= ~np.asarray(pd.isna(values))
    if "axis" in columns:
        has_other |= columns["axis"].isin(others)
    lines.take(has_named | ~has_other)


def _named(lines: Lines, setting: str, known: list[str]) -> list[str]:
    """The names in a setting, if it holds for every table. Each must be found somewhere.

    An importer has already chosen its judges and axes.
    """
    keys, named = {*map(fold, known)}, []
    for table in lines.tables:
        is_done = table.tool_roles is not None and setting != "humans"
        named.append(() if is_done else getattr(table.study, setting) or ())
        for name in named[-1]:
            if fold(name) not in keys:
                hint = suggest(name, [*known, *table.columns])
                raise InputError(f"{table.name}: there is no {name!r} for --{setting}. {hint}")
    return [fold(name) for names in named for name in names] if all(named) else []
