"""Files in, tidy frame out: load the cells, apply one `Layout`, and tidy.

    load     files and DataFrames as `Cells`; `sources` says which files, and `importers` knows
             other tools'
    layout   which column holds what, the invariants, and each row as lines
    tidy     the lines against each other, and one row per call
    stop     what an error shows and offers
    later    gold (people's labels), texts (of the rows that are shown), rereading

Checks run on a column's distinct values, and a line number is looked for only after a fault.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from judgelab.errors import InputError, Offer, as_keywords
from judgelab.frame import Source, stamped, study_of
from judgelab.reading.cells import Cells
from judgelab.reading.gold import with_gold
from judgelab.reading.importers.fields import file_names
from judgelab.reading.layout import roles_of
from judgelab.reading.layout.fields import lines_of
from judgelab.reading.layout.roles import Unsure
from judgelab.reading.load import Loader, load_frame
from judgelab.reading.load.database import database
from judgelab.reading.rereading import as_records, earlier_source, was_read, with_earlier_counts
from judgelab.reading.sources import Location, judgment_files, shared_study, stated_study
from judgelab.reading.texts import Shelf, shelves_of, with_items, with_own_texts
from judgelab.reading.tidy import tidy
from judgelab.reading.tidy.lines import joined
from judgelab.reading.tidy.selection import select
from judgelab.reading.values import Spellings
from judgelab.study import Settings, Study, overlaid

__all__ = ["read"]

Sources = list[Location | pd.DataFrame]
_HOW = (
    "Name the answer with --column label=NAME (or score, or verdict); columns with --axes NAME…, "
    "--judges NAME… or --systems NAME…; and the gold with --column gold=NAME."
)
ASK_ONCE = " `judgelab init` asks, and keeps what you say."


def read(
    source: Location | Iterable[Location] | pd.DataFrame,
    *more_sources: Location | pd.DataFrame,
    study: Location | Study | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Read judgments from files, folders or DataFrames into the frame that analyses take.

    `settings` are the fields of `Study`, such as `scale=(1, 5)` or `columns={"item": "id"}`. They
    override `study`, which defaults to the `study.toml` beside the data. Input that cannot be used,
    or that has two readings, raises `InputError`, whose `offers` have been tried.
    """
    is_several = isinstance(source, Iterable) and not isinstance(source, str | pd.DataFrame)
    first: Any = source if is_several else [source]
    with database() as db:
        reader = _Reader([*first, *more_sources], study, settings, Loader(db))
        try:
            return reader.frame()
        except InputError as stop:
            raise reader.explained(stop) from None


class _Reader:
    def __init__(
        self, sources: Sources, study: Location | Study | None, settings: Settings, loader: Loader
    ) -> None:
        self.sources, self.study, self.settings, self.loader = sources, study, settings, loader
        self.tables: list[Cells] = []

    def frame(self, settings: Settings | None = None) -> pd.DataFrame:
        """By the user's settings, or by those of an offer."""
        is_offer, settings = settings is not None, settings or self.settings
        frames = [each for each in self.sources if isinstance(each, pd.DataFrame)]
        locations = [each for each in self.sources if not isinstance(each, pd.DataFrame)]
        files = judgment_files(locations, self.study, settings)
        names = file_names(list(files))
        self.tables = self.loader.files({path: (names[path], files[path]) for path in files})
        for number, given in enumerate(frames, 1):
            name = f"judge {number}" if len(frames) > 1 else "judge"
            own = stated_study(self.study, given).updated(**settings)
            cells = load_frame(as_records(given) if was_read(given) else given, name, own)
            self.tables.append(replace(cells, is_ours=cells.is_ours or was_read(given)))
        study = shared_study([cells.study for cells in self.tables])
        frame, source = self._tidied(study, is_offer)
        source = replace(source, files=list(map(str, files)))

        has_gold_files = bool(study.gold)
        if len(self.sources) == len(frames) == 1 and was_read(frames[0]):
            frame, source = with_earlier_counts(frame, frames[0]), earlier_source(source, frames[0])
            study = study if self.study else study_of(frames[0]).updated(**settings)
        frame = stamped(frame, study, source)
        return with_gold(frame, study) if has_gold_files else frame

    def _tidied(self, study: Study, is_offer: bool) -> tuple[pd.DataFrame, Source]:
        all_roles = roles_of(self.tables, is_offer)
        spellings: dict[str, Spellings] = defaultdict(Spellings)
        lines = joined([lines_of(roles, spellings) for roles in all_roles])
        left_out = select(lines)
        frame = tidy(lines, study)

        shelves: list[Shelf] = []
        rows = []
        for roles in all_roles:
            frame = with_own_texts(frame, roles)
            shelves += shelves_of(roles)
            file = roles.cells.short_name
            rows += [{"file": file, "column": x, "role": y} for x, y in roles.described().items()]
        if study.items:
            frame, shelf = with_items(frame, self.loader.db, study)
            shelves.append(shelf)
        n_skipped = len(lines.skipped) + sum(cells.n_skipped for cells in self.tables)
        notes = list(dict.fromkeys(lines.notes))
        source = Source([], n_skipped, rows, notes, left_out, shelves)
        return frame, replace(
            source, are_runs_in_order=lines.are_runs_in_order, question=lines.question
        )

    def explained(self, stop: InputError) -> InputError:
        """The stop with the columns, and with the readings that work."""
        from judgelab.reading.stop import readings  # most readings need none of it
        from judgelab.reading.stop.describing import columns_of

        is_unsure = isinstance(stop, Unsure)
        shown = InputError(f"{stop.message}\n{_HOW}{ASK_ONCE}" if is_unsure else stop.message)
        tables = [stop.roles.cells] if isinstance(stop, Unsure) else self.tables
        is_of_layout = any(x.keys() - {"skip_bad_lines", "gold"} for x in stop.remedies)
        if is_unsure or is_of_layout or "--column" in stop.message or "--stack" in stop.message:
            shown.columns = "\n".join(columns_of(x) for x in tables[:3] if not x.is_ours)
        n_cells = sum(len(cells) * len(cells.columns) for cells in self.tables)
        found = readings(stop, lambda more: self.frame(overlaid(self.settings, more)), n_cells)
        sources = (
            ["frame" if isinstance(x, pd.DataFrame) else repr(os.fspath(x)) for x in self.sources]
            if found
            else []
        )
        for description, more in found.items():
            keywords = as_keywords(overlaid({"study": self.study, **self.settings}, more))
            call = f"judgelab.read({', '.join(sources)}, {keywords})"
            shown.offers.append(Offer(description, more, call))
        return shown
