"""The roles of one table's columns, as they are found: first the user's word, then our names."""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading.column import is_prose
from judgelab.reading.limits import MOST, check_limit
from judgelab.reading.roles import names
from judgelab.reading.roles.names import Names
from judgelab.reading.table import FILE, ROW, Table
from judgelab.reading.text import field_key
from judgelab.study import ANSWER_FIELDS, FIELDS, NESTED_FIELDS, Study, fold, suggest

SUBJECT = ("item", "system", "axis", "slot_a", "slot_b")  # what an answer is about
ID_FIELDS = (*SUBJECT, "judge", "cluster", "category", "arm", "run", "judge_kind")
_PREFIXES = {name: name for name in NESTED_FIELDS} | {"score": "scores", "logprob": "logprobs"}
_PREDICTED = Names("prediction|predicted_(answer|output|text)")


class Roles:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns: dict[str, str] = {}  # from a field, as `item` or `scores.tone`, to its path
        self.judges: list[str] = []  # the paths of columns that each hold one judge's answers
        self.humans: list[str] = []  # likewise
        self.systems: dict[str, str] = {}  # from a system to the column of answers about it
        self.paths = _paths(table)
        self.spare = list(self.paths)  # those with no role so far
        self.stated: set[str] = set()  # the fields that the user has spoken for

        if table.tool_roles is None:
            self.take_settings(table.study)
        self.is_answer_stated = self.has_answer
        self._take_own_names()

    @property
    def has_answer(self) -> bool:
        return bool(self.judges or self.systems) or any(map(self.has, ANSWER_FIELDS))

    @property
    def has_judge_column(self) -> bool:
        return self.columns.get("judge", FILE) != FILE

    @property
    def is_pair(self) -> bool:
        return "slot_a" in self.columns or {"answer_a", "answer_b"} <= {*self.columns}

    def has(self, field: str) -> bool:
        return any(_is_within(ours, field) for ours in self.columns)

    def lacks(self, field: str) -> bool:
        """Whether a column may still be found for it."""
        return field not in self.columns and field not in self.stated

    def called(self, usual: Names) -> list[str]:
        """The spare columns that have such a name, and are not empty."""
        return [path for path in self.spare if path in usual and self.table[path].sample]

    def has_words(self, path: str) -> bool:
        return self.table[path].share(lambda cell: " " in cell or is_prose(cell)) > 0.5

    def prose_called(self, usual: Names) -> str | None:
        """The spare column of text with such a name. Of several inside objects, none."""
        found = [x for x in self.spare if x in usual and self.has_words(x)]
        return next((x for x in found if x in self.table.columns or len(found) == 1), None)

    def output_column(self) -> str | None:
        path = self.columns.get("output") or self.prose_called(names.OUTPUT | _PREDICTED)
        return None if path == self.columns.get("reply") else path

    def output_of(self, system: str) -> str | None:
        """For `old`, a column of text such as `old_answer` or `Old`."""
        own = names.words(system)
        for path, words in self._wordy_paths.items():
            is_named = own == words or (own < words and path in names.ANY_OUTPUT)
            if is_named and path not in self.systems.values():
                return path
        return None

    @cached_property
    def _wordy_paths(self) -> dict[str, set[str]]:
        """The columns of text, each with the words in its name."""
        return {path: names.words(path) for path in self.paths if self.has_words(path)}

    def ids(self, *fields: str) -> list[pd.Categorical]:
        """The values of those of these fields that have a column."""
        return [self.table.ids(self.columns[name]) for name in fields if name in self.columns]

    def take(self, field: str, path: str) -> None:
        self.columns[field] = path
        self._use(self.table.parts(path))

    def stop(self, cause: str, **columns: str) -> InputError:
        return InputError(f"{self.table.name}: {cause}", {"columns": columns})

    def take_settings(self, study: Study) -> None:
        """Take those of the columns that the settings name which this table has."""
        table = self.table
        for field, theirs in study.columns.items():
            if path := table.first_of(theirs):
                if field not in ID_FIELDS and not table.find(path):
                    raise InputError(f"{table.name}: {field} needs one column, not {path!r}.")
                self.take(field, path)
            elif not theirs:
                self.spare = [x for x in self.spare if not _is_within(own_field(x), field)]
            if path or not theirs:
                self.stated.add(field)
        check_limit("axes", len(study.axes or ()), table.name, "Name fewer with --axes.")
        for axis in study.axes or ():
            if path := table.first_of(f"{axis}|scores.{axis}|score.{axis}"):
                self.take(f"scores.{axis}", path)
        self.humans += [name for name in study.humans if table.find(name)]
        self.judges += [x for x in study.judges or () if table.find(x) and x not in self.humans]
        self._use([*self.judges, *self.humans])
        if study.systems:
            self._take_systems(list(study.systems))
        if self.has("scores") + bool(self.judges or self.humans) + bool(self.systems) > 1:
            raise InputError(
                f"{table.name}: a table has a column per axis, per judge or per system. Give only "
                "one of --axes, --judges with --humans, and --systems."
            )

    def _take_systems(self, paths: list[str]) -> None:
        for path in paths:
            if not self.table.find(path):
                hint = suggest(path, self.table.columns)
                raise InputError(f"{self.table.name}: there is no {path!r} for --systems. {hint}")
        self.systems = dict(zip(names.distinctive(paths), paths, strict=True))
        self.stated |= {"system", "slot_a", "answer_a", "answer_b"}
        self._use(paths)
        for system in self.systems:
            if output := self.output_of(system):
                self.take(f"output.{system}", output)

    def described(self) -> dict[str, str]:
        """The role of each of the table's columns, in the table's order."""
        table = self.table
        if table.tool_roles is not None:
            return table.tool_roles
        pairs = [(field.partition(".")[0], path) for field, path in self.columns.items()]
        pairs += [("judge", path) for path in self.judges] + [("human", x) for x in self.humans]
        pairs += [("system", path) for path in self.systems.values()]
        used: dict[str, dict[str, None]] = {}
        for role, path in pairs:
            for part in table.parts(path):
                header = {FILE: "(file name)", ROW: "(row number)"}.get(part) or table[part].header
                used.setdefault(header, {})[role] = None
        opened = {header.partition(".")[0] for header in used if header not in table.columns}
        headers = []
        for header, column in table.columns.items():
            is_opened = header in opened and header not in used
            headers += [f"{header}.{key}" for key in column.keys] if is_opened else [header]
        parents = {header.rpartition(".")[0] for header in used if header not in table.columns}
        headers = [header for header in headers if header in used or header not in parents]
        return {header: ", ".join(used.get(header, ["ignored"])) for header in [*headers, *used]}

    def _take_own_names(self) -> None:
        own = {}
        for header in self.spare:
            field = own_field(header)
            is_overruled = self.is_answer_stated and field.partition(".")[0] in ANSWER_FIELDS
            if field and self.lacks(field) and not is_overruled:
                own[field] = header
        self.columns |= own
        self._use(own.values())
        if self.judges:
            self.columns.pop("judge", None)
        n_axes = sum(field.startswith("scores.") for field in self.columns)
        check_limit("axes", n_axes, self.table.name, "Name the ones to read with --axes.")

    def _use(self, paths: Iterable[str]) -> None:
        headers = {self.table[path].header for path in paths if path not in (FILE, ROW)}
        inside = tuple(f"{header}." for header in headers)
        self.spare = [
            path
            for path in self.spare
            if path not in headers and (path in self.table.columns or not path.startswith(inside))
        ]


def _paths(table: Table) -> list[str]:
    """The columns, with the fields of other people's objects in place of these."""
    if table.is_ours or table.is_sheet or len(table.columns) > MOST["axes"]:
        return list(table.columns)
    keys = {*map(field_key, table.columns)}
    is_answered = not ANSWER_FIELDS.isdisjoint(keys)
    is_whole = is_answered and {"item", "judge"} <= keys
    closed = {*NESTED_FIELDS, "answers", "system", "text"}
    if is_answered:
        closed.add("output")
    paths = []
    for header in table.columns:
        field = own_field(header)
        is_closed = field not in ("item", "judge") and (is_whole or field in closed)
        paths += [header] if is_closed else table.opened(header)
    return sorted(paths, key=lambda path: path not in table.columns)


def own_field(header: str) -> str:
    """The field that a column is by its name, such as `slot_a` or `scores.tone`, or ''."""
    prefix, dot, key = header.partition(".")
    if dot and fold(prefix) in _PREFIXES:
        return f"{_PREFIXES[fold(prefix)]}.{key}"
    return field_key(header) if field_key(header) in FIELDS else ""


def _is_within(name: str, field: str) -> bool:
    return name == field or name.startswith(f"{field}.")
