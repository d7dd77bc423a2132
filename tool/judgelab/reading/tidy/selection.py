"""The lines that the user asked to leave out: bad ones, and other judges' or axes'."""

import numpy as np

from judgelab.errors import InputError
from judgelab.reading.cells import Cells
from judgelab.reading.tidy.lines import Lines
from judgelab.reading.values import recoded, under, used
from judgelab.study import fold, quoted, suggest


def select(lines: Lines) -> list[str]:
    """Drop those lines, and give the judges who are lost with them though nobody asked for that."""
    _keep_judges(lines)
    if not (lines.skipped or any(table.study.axes for table in lines.tables)):
        return []
    judges = used(lines.columns["judge"]).categories
    _keep_axes(lines)
    if lines.skipped:
        lines.take(~np.isin(lines.rows, list(lines.skipped)))
    if not len(lines):
        raise InputError(f"{lines.name}: every line is bad. Drop --skip-bad-lines to see why.")
    return judges.difference(used(lines.columns["judge"]).categories).tolist()


def _keep_judges(lines: Lines) -> None:
    """Unless --judges names columns, it chooses among the judges. People stay, if it names none."""
    columns, tables = lines.columns, lines.tables
    judges = columns["judge"].categories.tolist()
    files = [name for table in tables for each in table.file_spellings for name in each]
    _named(tables, "humans", judges + files)
    named = _named(tables, "judges", judges)
    if not named or any(roles.has_judge_in_names for roles in lines.roles):
        return
    kept = recoded(columns["judge"], fold).isin(named)
    if "judge_kind" in columns:
        is_human = recoded(columns["judge_kind"], fold).isin(["human"])
        if not (kept & is_human).any():
            kept |= is_human
    # In study.toml the setting may be for some of the files.
    keeps_all = np.repeat([not x.study.judges for x in tables], list(map(len, tables)))
    lines.take(kept | keeps_all[lines.rows])


def _keep_axes(lines: Lines) -> None:
    columns, scores = lines.columns, under(lines.columns, "score")
    axes = [*scores, *(columns["axis"].categories if "axis" in columns else ())]
    tables = [x for x in lines.tables if x.tool_roles is None]  # an importer has already chosen
    named = _named(tables, "axes", axes)
    others = [axis for axis in axes if fold(axis) not in named]
    if not named or not others or not all(table.study.axes for table in tables):
        return
    lines.notes.append(f"These axes were not chosen, and are left out: {quoted(others)}.")
    has_named, has_other = np.zeros((2, len(lines)), bool)
    for axis, values in scores.items():
        if axis in others:
            has_other |= ~np.isnan(columns.pop(f"score.{axis}"))
        else:
            has_named |= ~np.isnan(values)
    if "axis" in columns:
        has_other |= columns["axis"].isin(others)
    lines.take(has_named | ~has_other)


def _named(tables: list[Cells], setting: str, known: list[str]) -> list[str]:
    """The names in a setting. Each must be found somewhere."""
    keys, named = {*map(fold, known)}, []
    for table in tables:
        for name in getattr(table.study, setting) or ():
            if fold(name) not in keys:
                hint = suggest(name, [*known, *table.headers])
                raise InputError(f"{table.name}: there is no {name!r} for --{setting}. {hint}")
            named.append(fold(name))
    return named
