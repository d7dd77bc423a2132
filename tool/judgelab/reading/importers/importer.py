"""The steps that every tool's objects go through on their way to our records."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading.importers.fields import file_names
from judgelab.reading.importers.outputs import number_runs, tell_outputs_apart
from judgelab.reading.text import OnBadLine, Record
from judgelab.study import ANSWER_FIELDS, FIELDS, Study, fold, suggest

# What Python raises where a value is absent or of another type than the tool writes.
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


@dataclass
class Imported:
    """One tool's files as our records. Beside our fields, a record holds its `place` for messages,
    the short name of its `file`, and whatever its importer keeps for `finish`."""

    study: Study
    records: list[Record]
    roles: dict[str, str]  # from each column to our field
    notes: list[str]  # sentences on what was left out or assumed

    def imply(self, **settings: Any) -> None:
        """Take these settings, unless the user stated them."""
        self.study = self.study.updated(**settings | self.study.stated())

    def keep_axes(self, names: tuple[str, ...] | None) -> None:
        """Keep the questions named. A record that misses every axis stays."""
        if not names:
            return
        present = dict.fromkeys(axis for record in self.records for axis in _axes_of(record))
        for name in names:
            if fold(name) not in map(fold, present):
                hint = suggest(name, present) if present else "This tool names none."
                raise InputError(f"--axes names {name!r}, which the files do not hold. {hint}")
        wanted = {axis for axis in present if fold(axis) in map(fold, names)}
        self.records = [x for x in self.records if not _axes_of(x) or wanted & {*_axes_of(x)}]
        for record in self.records:
            if scores := record.get("scores"):
                record["scores"] = {axis: scores[axis] for axis in scores if axis in wanted}

    def of_chosen_judges(self) -> list[Record]:
        """The records that --judges will keep. The others must not shape their names or runs."""
        named = {fold(name) for name in self.study.judges or ()}
        if not named:
            return self.records
        return [x for x in self.records if is_human(x) or fold(str(x["judge"])) in named]

    def table(self) -> pd.DataFrame:
        """The records under our fields, without a field that says nothing."""
        records = self.records
        present = set().union(*records)
        columns = {name: [x.get(name) for x in records] for name in FIELDS if name in present}
        columns["cluster"] = [record.get("cluster") or record["item"] for record in records]
        if columns["cluster"] == columns["item"]:
            del columns["cluster"]
        if len(set(columns.get("axis", ()))) == 1:
            del columns["axis"]
        kept = [name for name in columns if name in ANSWER_FIELDS or any(columns[name])]
        return pd.DataFrame({name: list(map(_as_cell, columns[name])) for name in kept})


@dataclass(frozen=True)
class LeftOut:
    """What `parse` yields for something that is no judgment, to have it counted."""

    what: str


@dataclass(frozen=True, eq=False)
class Importer:
    tool: str
    recognises: Callable[[set[str]], bool]  # by its first object's keys, and `key.inner`
    # The records in one entry of an object, given that entry and the whole object.
    parse: Callable[[Record, Record], Iterator[Record | LeftOut]]
    # Where one object holds many judgments: its samples or results.
    entries: Callable[[Record], list[Record]] = lambda whole: [whole]
    # Whatever needs all the records in view.
    finish: Callable[[Imported], None] = lambda imported: None
    # Of a table's columns. People open a table in a spreadsheet, and add to and respell these.
    roles: dict[str, str] | None = None
    if_empty: str = "there are no judgments in it"

    def key(self, name: str) -> str:
        """A key or header as the tool spells it."""
        return "_".join(name.lower().split()) if self.roles else name

    def read(
        self,
        files: Mapping[Path, Iterable[tuple[int | str, Record]]],
        study: Study,
        on_bad_line: OnBadLine,
    ) -> Imported:
        """All of this tool's files at once, since one may repeat or extend another."""
        records = []
        left_out: Counter[str] = Counter()
        keys: dict[str, str] = {}  # by the file's own spelling
        for path, file in file_names(list(files)).items():
            for line, theirs in files[path]:
                if self.roles:
                    keys |= {name: self.key(name) for name in theirs if name not in keys}
                    theirs = {keys[name]: cell for name, cell in theirs.items()}
                for place, record in self._parsed(path, int(line), theirs, on_bad_line):
                    if isinstance(record, LeftOut):
                        left_out[record.what] += 1
                    elif "slot_a" in record and record["slot_a"] == record["slot_b"]:
                        left_out["games of a system against itself"] += 1
                    else:
                        record["place"], record["file"] = place, file
                        records.append(record)
        notes = [f"Left out: {what} ({n:,})." for what, n in left_out.items()]
        if not records:
            raise InputError(" ".join([f"{next(iter(files))}: {self.if_empty}.", *notes]))

        roles = {key: (self.roles or {}).get(key, "ignored") for key in keys.values()}
        imported = Imported(study, records, roles, [f"Read as {self.tool} writes it.", *notes])
        self.finish(imported)
        imported.keep_axes(study.axes)
        chosen = imported.of_chosen_judges()
        imported.notes += tell_outputs_apart(chosen) + number_runs(chosen)
        headers = {key: name for name, key in keys.items()}
        imported.roles = {headers.get(key, key): role for key, role in imported.roles.items()}
        if not self.roles:  # the tool's format is fixed, so the fields that it gave say enough
            given = (x for x in FIELDS if any(record.get(x) for record in imported.records))
            imported.roles = {name: name for name in given} | {"other fields": "ignored"}
        return imported

    def _parsed(
        self, path: Path, line: int, theirs: Record, on_bad_line: OnBadLine
    ) -> Iterator[tuple[str, Record | LeftOut]]:
        """The records in one of the tool's objects, each after its place."""
        try:
            entries = list(self.entries(theirs))
        except _WRONG_SHAPE as error:
            on_bad_line(path, line, self._fault(error))
            return
        for number, entry in enumerate(entries, 1):
            place = f"{path}, line {line}" if entry is theirs else f"{path}, entry {number}"
            try:
                if not isinstance(entry, dict):
                    raise TypeError("not a JSON object")
                parsed = [(place, record) for record in self.parse(entry, theirs)]
            except _WRONG_SHAPE as error:
                which = "" if entry is theirs else f"entry {number} is "
                on_bad_line(path, line, which + self._fault(error))
            else:
                yield from parsed

    def _fault(self, error: Exception) -> str:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        return f"not as {self.tool} writes it ({cause})"


def is_human(record: Record) -> bool:
    return record.get("judge_kind") == "human"


def _axes_of(record: Record) -> list[str]:
    return [record["axis"]] if record.get("axis") else list(record.get("scores") or ())


def _as_cell(value: Any) -> Any:
    """An object as JSON, and text without half of an emoji, which UTF-8 cannot hold."""
    if isinstance(value, dict):
        value = _ENCODER.encode(value)
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="replace").decode()
    return value
