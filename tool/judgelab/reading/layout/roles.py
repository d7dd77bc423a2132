"""The roles of one table's columns: first the user's word, then our own names."""

import re
from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import names
from judgelab.reading.cells import FILE, ROW, VALUE, Cells
from judgelab.reading.column import is_prose
from judgelab.reading.layout.stack import Parts, stacked_columns
from judgelab.reading.limits import MOST, check_limit
from judgelab.reading.names import ID_FIELDS, Names, own_field
from judgelab.reading.text import field_key
from judgelab.reading.values import NO, YES
from judgelab.study import ANSWER_FIELDS, NESTED_FIELDS, Settings, suggest

_NO_NAME = re.compile(r"^[{[]|^[Yy]ou | .* .*[.!]$")
_DEPTH = 3  # to which objects are opened
_MOST_KEYS = 30  # in one of them


class Roles:
    def __init__(self, cells: Cells) -> None:
        self.cells, self.study = cells, cells.study
        self.columns: dict[str, str] = {}  # from a field, as `item` or `scores.tone`, to its path
        self.stacked: dict[str, Parts] = {}  # columns of answers, with what each one's name says
        self.kind = ""  # of the answers in those, if the user has said
        self.paths = _paths(cells)
        self.spare = dict.fromkeys(self.paths)  # those with no role so far
        self.stated: set[str] = set()  # the fields that the user has spoken for

        if cells.tool_roles is None:
            self._take_stated()
        self.is_answer_stated = self.has_answer
        self._take_own_names()

    @property
    def parts(self) -> set[str]:
        """The fields that come from columns' names."""
        return {*next(reversed(self.stacked.values()), ())}

    @property
    def answer(self) -> str:
        """The field whose one column holds the answers, or ''."""
        return next((x for x in ("label", "verdict", "scores", "score") if x in self.columns), "")

    @property
    def answer_paths(self) -> list[str]:
        own = [x for field, x in self.columns.items() if field.partition(".")[0] in ANSWER_FIELDS]
        return [*own, *self.stacked]

    @property
    def has_answer(self) -> bool:
        is_by_people = self.stacked and {*self.stacked} <= {*self.study.humans}
        return bool(self.stacked and not is_by_people) or any(map(self.has, ANSWER_FIELDS))

    @property
    def has_judge_column(self) -> bool:
        return self.columns.get("judge", FILE) != FILE

    @property
    def has_judge_in_names(self) -> bool:
        return "judge" in self.parts and not any(map(self.has, ANSWER_FIELDS))

    @property
    def is_pair(self) -> bool:
        columns = self.columns.keys()
        return bool(columns & {"slot_a", "swapped"}) or {"answer_a", "answer_b"} <= columns

    def has(self, field: str) -> bool:
        return field in self.parts or any(_is_within(ours, field) for ours in self.columns)

    def lacks(self, field: str) -> bool:
        """Whether a column may still be found for it."""
        return field not in self.columns and field not in self.stated

    def called(self, usual: Names) -> list[str]:
        """The spare columns that have such a name, and are not empty."""
        return [path for path in self.spare if path in usual and self.cells[path].sample]

    def ids(self, *fields: str) -> list[pd.Categorical]:
        """The values of those of these fields that have a column."""
        return [self.cells.ids(self.columns[name]) for name in fields if name in self.columns]

    def take(self, field: str, path: str) -> None:
        self.columns[field] = path
        self._use(self.cells.parts(path))

    def stack(self, columns: dict[str, Parts]) -> None:
        self.stacked |= columns
        self._use(map(self.cells.spelt, columns))
        for system in dict.fromkeys(x["system"] for x in columns.values() if "system" in x):
            if output := self.output_of(system):
                self.take(f"output.{system}", output)

    def stop(self, cause: str, *choices: dict[str, str]) -> InputError:
        """Each choice maps some fields."""
        return InputError(f"{self.cells.name}: {cause}", *({"columns": x} for x in choices))

    def output_of(self, system: str) -> str | None:
        """For `old`, a column of text such as `old_answer` or `Old`."""
        own = names.words(system)
        for path, words in self._wordy_paths.items():
            is_named = own == words or (own < words and path in names.ANY_OUTPUT)
            if is_named and path not in self.stacked:
                return path
        return None

    def described(self) -> dict[str, str]:
        """The role of each of the table's columns, in the table's order."""
        cells = self.cells
        if cells.tool_roles is not None:
            return cells.tool_roles
        pairs = [(field.partition(".")[0], path) for field, path in self.columns.items()]
        for path, parts in self.stacked.items():
            pairs += [("human" if path in self.study.humans else part, path) for part in parts]
        used: dict[str, dict[str, None]] = {}
        for role, path in pairs:
            for part in cells.parts(path):
                header = {FILE: "(file name)", ROW: "(row number)"}.get(part, part)
                used.setdefault(header, {})[role] = None
        outer = {x.rpartition(".")[0] for x in used if x not in cells.columns}
        opened = {header.partition(".")[0] for header in outer} - {*used}
        headers = []
        for x in cells.headers:
            headers += [f"{x}.{key}" for key in cells[x].keys] if x in opened else [x]
        headers = [header for header in headers if header in used or header not in outer]
        return {header: ", ".join(used.get(header, ["ignored"])) for header in [*headers, *used]}

    @cached_property
    def _wordy_paths(self) -> dict[str, set[str]]:
        return {path: names.words(path) for path in self.spare if self.cells[path].has_words}

    def _take_stated(self) -> None:
        """Take those of the columns that the layout names which this table has."""
        cells, study = self.cells, self.study
        for field, theirs in study.columns.items():
            if path := cells.first_of(theirs):
                if field not in ID_FIELDS and not cells.find(path):
                    raise InputError(f"{cells.name}: {field} needs one column, not {path!r}.")
                self.take(field, path)
            elif theirs == VALUE and field in ANSWER_FIELDS:
                self.kind = field
            elif not theirs:
                self._use([x for x in self.spare if _is_within(own_field(x), field)])
            if path or not theirs:
                self.stated.add(field)
        check_limit("axes", len(study.axes or ()), cells.name, "Name fewer with --axes.")
        if study.stack:
            self.stack(stacked_columns(cells, list(self.spare)))
        else:
            self._take_named_columns()
        if self.parts - {"judge"} and (twice := self.parts & {*self.columns}):
            raise self.stop(
                f"the {min(twice)} is both in a column and in columns' names. Give one."
            )
        if self.parts - {"judge"} and self.answer:
            raise self.stop(f"the {self.answer} is both in a column and in several. Give one.")
        self.stated |= self.parts - {"judge"}
        if "system" in self.parts:
            self.stated |= {"slot_a", "answer_a", "answer_b"}

    def _take_named_columns(self) -> None:
        cells, study = self.cells, self.study
        for axis in study.axes or ():
            if path := cells.first_of(f"{axis}|scores.{axis}|score.{axis}"):
                self.take(f"scores.{axis}", path)
        judges = [name for name in (*(study.judges or ()), *study.humans) if cells.find(name)]
        systems = list(study.systems or ())
        for path in (path for path in systems if not cells.find(path)):
            raise self.stop(f"there is no {path!r} for --systems. {suggest(path, cells.headers)}")
        if self.has("scores") + bool(judges) + bool(systems) > 1:
            raise self.stop(
                "give only one of --axes, --judges with --humans, and --systems. If a column's "
                "name says two things, give a pattern, as in --stack '{system}_{axis}'."
            )
        self.stack({path: {"judge": path} for path in judges})
        pairs = zip(systems, names.distinctive(systems), strict=True)
        self.stack({path: {"system": system} for path, system in pairs})

    def _take_own_names(self) -> None:
        own = {}
        for header in self.spare:
            field = own_field(header)
            is_overruled = self.is_answer_stated and field.partition(".")[0] in ANSWER_FIELDS
            if field and self.lacks(field) and not is_overruled:
                own[field] = header
        if not self.cells.is_ours:
            own = {field: x for field, x in own.items() if self._is_as_ours(field, own)}
        if self.has_judge_in_names and self.is_answer_stated:
            own.pop("judge", None)
        self.columns |= own
        self._use(own.values())
        n_axes = sum(field.startswith("scores.") for field in self.columns)
        check_limit("axes", n_axes, self.cells.name, "Name the ones to read with --axes.")

    def _is_as_ours(self, field: str, own: dict[str, str]) -> bool:
        """Whether a column that has one of our names holds what we mean by it."""
        column, beside = self.cells[own[field]], {*own, *self.columns}
        if field == "system":
            is_a_prompt = column.share(lambda cell: is_prose(cell) or _NO_NAME.search(cell)) > 0.5
            return not is_a_prompt and "verdict" not in beside
        if field == "gold" and not self.study.labels:  # a reference answer seldom repeats
            is_varied = len(column.sample) > max(column.sample.total() / 2, 5)
            return not (is_varied and column.has_words) or column.holds_objects
        if field == "succeeded":  # it may be the task that did
            return False
        if field == "swapped":  # it may be a flag, and no verdict
            return column.share(lambda x: x.lower() in YES + NO) < 1
        if field == "score":
            has_scores = "scores" in own and "axis" not in beside
            if beside & {"label", "verdict"} or (
                has_scores and self.cells[own["scores"]].present().all()
            ):
                return False
        starts = {"label": "{", "verdict": "{", "score": "{[", "scores": "["}.get(field)
        return not starts or column.share(lambda cell: cell[0] in starts) <= 0.5

    def _use(self, paths: Iterable[str]) -> None:
        for path in paths:
            if self.spare.pop(path, True):  # it may be an object that was opened
                inside = [x for x in self.spare if x.startswith(f"{path}.")]
                for inner in (x for x in inside if x not in self.cells.columns):
                    del self.spare[inner]


class Unsure(InputError):
    """Nothing says for certain which columns hold the answers."""

    def __init__(self, roles: Roles, cause: str, *remedies: Settings) -> None:
        super().__init__(f"{roles.cells.name}: {cause}", *remedies)
        self.roles = roles


def _paths(cells: Cells) -> list[str]:
    """The columns, with the fields of other people's objects in place of these."""
    if cells.is_ours or cells.is_sheet or len(cells.columns) > MOST["axes"]:
        return cells.headers
    keys = {*map(field_key, cells.headers)}
    is_answered = not ANSWER_FIELDS.isdisjoint(keys)
    is_whole = is_answered and {"item", "judge"} <= keys and not cells.study.stack
    closed = {*NESTED_FIELDS, "answers", "system", "text", "failed"}
    closed |= {"output"} if is_answered else set()
    paths = []
    for header in cells.headers:
        field = own_field(header)
        is_closed = field not in ("item", "judge") and (is_whole or field in closed)
        paths += [header] if is_closed else _opened(cells, header, _DEPTH)
    return sorted(paths, key=lambda path: path not in cells.columns)


def _opened(cells: Cells, path: str, depth: int) -> list[str]:
    """An object whose keys are ids, and so many, stays as it is."""
    column = cells[path]
    if not (depth and column.holds_objects and 0 < len(column.keys) <= _MOST_KEYS):
        return [path]
    inner = [f"{path}.{key}" for key in column.keys]
    return [x for each in inner if cells.find(each) for x in _opened(cells, each, depth - 1)]


def _is_within(name: str, field: str) -> bool:
    return name == field or name.startswith(f"{field}.")
