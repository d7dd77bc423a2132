"""Files in, tidy frame out. A file becomes a table of text, its rows lines, and the lines calls.

    table   sources (which files), files (what kind each is), text, workbook and archive (their
            records), importers (other tools'), loading, parsing and abridging (into the
            database), column (out of it)
    roles   which column holds what
    lines   fields (each line typed), selection, tidy (lines against each other), ids, and for
            each kind of answer labels, verdicts, scores and losses
    calls   one row per call, with what intake counts
    later   gold (people's labels), texts (of the rows that are shown), rereading

Roles are guessed from a column's first cells. Checks run on all its distinct values, and a line
number is looked for only after a fault.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from judgelab.errors import InputError, as_keywords
from judgelab.frame import Source, stamped, study_of
from judgelab.reading.calls import one_row_per_call
from judgelab.reading.database import Database, database
from judgelab.reading.fields import lines_of
from judgelab.reading.gold import with_gold
from judgelab.reading.importers.fields import file_names
from judgelab.reading.lines import joined
from judgelab.reading.loading import load_files, load_frame
from judgelab.reading.rereading import as_records, earlier_source, was_read, with_earlier_counts
from judgelab.reading.roles import roles_of
from judgelab.reading.selection import select
from judgelab.reading.sources import Location, judgment_files, shared_study, stated_study
from judgelab.reading.table import Table
from judgelab.reading.texts import Shelf, shelves_of, with_items, with_own_texts
from judgelab.reading.tidy import tidy
from judgelab.reading.values import Spellings
from judgelab.study import Settings, Study

__all__ = ["read"]

Sources = list[Location | pd.DataFrame]
StudyFile = Location | Study | None
_MOST_REMEDIES = 8


def read(
    source: Location | Iterable[Location] | pd.DataFrame,
    *more_sources: Location | pd.DataFrame,
    study: Location | Study | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Read judgments from files, folders or DataFrames into the frame that analyses take.

    `settings` are the fields of `Study`, such as `scale=(1, 5)` or `columns={"item": "id"}`. They
    override `study`, which defaults to the `study.toml` beside the data. Input that cannot be used,
    or that has two readings, raises `InputError`. Its `remedy`, if any, has been tried and works.
    """
    is_several = isinstance(source, Iterable) and not isinstance(source, str | pd.DataFrame)
    first: Any = source if is_several else [source]
    sources: Sources = [*first, *more_sources]
    try:
        return _read(sources, study, settings)
    except InputError as stop:
        raise _with_whole_remedy(stop, sources, study, settings) from None


def _with_whole_remedy(
    stop: InputError, sources: Sources, study: StudyFile, settings: Settings
) -> InputError:
    """Try the remedy, and that of each further stop, so that the user pastes only once."""
    messages = [stop.message]
    remedy: Settings = {}
    while stop.remedy and len(messages) <= _MOST_REMEDIES:
        remedy = _overlaid(remedy, stop.remedy)
        try:
            _read(sources, study, _overlaid(settings, remedy))
        except InputError as further:
            if further.message in messages:
                break
            stop = further
            messages.append(stop.message)
        else:
            whole = InputError("\nThen ".join(messages), remedy)
            whole.call = _call(sources, _overlaid({"study": study, **settings}, remedy))
            return whole
    return InputError("\nThen ".join(messages))


def _call(sources: Sources, settings: Settings) -> str:
    shown = ["frame" if isinstance(x, pd.DataFrame) else repr(os.fspath(x)) for x in sources]
    return f"judgelab.read({', '.join(shown)}, {as_keywords(settings)})"


def _overlaid(settings: Settings, more: Settings) -> Settings:
    tables = {x: dict(settings.get(x) or {}) | more[x] for x in ("columns", "values") if x in more}
    return settings | more | tables


def _read(sources: Sources, study: StudyFile, settings: Settings) -> pd.DataFrame:
    frames = [each for each in sources if isinstance(each, pd.DataFrame)]
    locations = [each for each in sources if not isinstance(each, pd.DataFrame)]
    files = judgment_files(locations, study, settings)
    names = file_names(list(files))

    with database() as db:
        tables = load_files(db, [(path, names[path], files[path]) for path in files], texts=False)
        for number, given in enumerate(frames, 1):
            name = f"judge {number}" if len(frames) > 1 else "judge"
            own = stated_study(study, given).updated(**settings)
            table = load_frame(db, as_records(given) if was_read(given) else given, name, own)
            tables.append(replace(table, is_ours=table.is_ours or was_read(given)))
        chosen = shared_study([table.study for table in tables])
        frame, source = _frame_of(db, tables, chosen)
    source = replace(source, files=list(map(str, files)))

    has_gold_files = bool(chosen.gold)
    if len(sources) == len(frames) == 1 and was_read(frames[0]):
        frame, source = with_earlier_counts(frame, frames[0]), earlier_source(source, frames[0])
        chosen = chosen if study else study_of(frames[0]).updated(**settings)
    frame = stamped(frame, chosen, source)
    return with_gold(frame, chosen) if has_gold_files else frame


def _frame_of(db: Database, tables: list[Table], study: Study) -> tuple[pd.DataFrame, Source]:
    all_roles = roles_of(tables)
    spellings: dict[str, Spellings] = defaultdict(Spellings)
    lines = joined([lines_of(roles, spellings) for roles in all_roles])
    left_out = select(lines)
    tidy(lines, study)
    frame = one_row_per_call(lines, study)

    shelves: list[Shelf] = []
    rows = []
    for roles in all_roles:
        frame = with_own_texts(frame, roles)
        shelves += shelves_of(roles)
        file = roles.table.short_name
        rows += [{"file": file, "column": x, "role": y} for x, y in roles.described().items()]
    if study.items:
        frame, shelf = with_items(frame, db, study)
        shelves.append(shelf)
    n_skipped = len(lines.skipped) + sum(table.n_skipped for table in tables)
    return frame, Source([], n_skipped, rows, list(dict.fromkeys(lines.notes)), left_out, shelves)
