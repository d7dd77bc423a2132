"""Which of a table's columns holds each of our fields.

assignment   the user's word, and our own names
context      usual names, for what cannot be an answer
answers      the answers, or a stop; candidates: the columns that could hold them
systems      files or columns that are systems and not judges
unused       a category among the columns that are left, and notes on the rest
repeats      the column that would tell two conflicting rows apart
names        the usual names
"""

import re
from typing import Any

from judgelab.errors import InputError
from judgelab.reading.column import is_prose
from judgelab.reading.roles import context, names, systems, unused
from judgelab.reading.roles.answers import settle_answers
from judgelab.reading.roles.assignment import Roles, own_field
from judgelab.reading.table import FILE, Table
from judgelab.study import Settings, Study, quoted, suggest

__all__ = ["Roles", "roles_of"]

_NO_NAME = re.compile(r"^[{[]|^[Yy]ou | .* .*[.!]$")


def roles_of(tables: list[Table]) -> list[Roles]:
    """Each table's roles. If some have two readings, one remedy settles them all."""
    _refuse_absent_columns(tables)
    files = [name for table in tables for _, name in table.files]
    found, stops = [], []
    for table in tables:
        try:
            found.append(_roles(table, files))
        except InputError as stop:
            if not stop.remedy or len(tables) == 1:
                raise
            stops.append(stop)
    if stops:
        lines = [line for stop in stops[:3] for line in stop.message.split("\n")]
        message = "\n".join(reversed(dict.fromkeys(reversed(lines))))
        raise InputError(message, _for_all([stop.remedy for stop in stops], tables[0].study))
    systems.settle_file_judges(found)
    for roles in found:
        if not roles.table.is_ours:
            context.find_output(roles)
            if not any(each.has("category") for each in found):  # two might contradict each other
                unused.find_category(roles)
        if roles.table.tool_roles is None:
            context.find_cluster(roles)
    _refuse_unmarked_people(found)
    return found


def _roles(table: Table, files: list[str]) -> Roles:
    roles, has_other_files = Roles(table), len(files) > 1
    _drop_system_prompt(roles)
    systems.take_baseline_file(roles, files)
    if not table.is_ours:
        context.find_judge(roles)
        context.find_item(roles, has_other_files)
        context.find_slots(roles)
        context.find_what_repeats(roles)
        context.find_texts(roles)
        settle_answers(roles, has_other_files)
        context.refuse_model_column(roles)
        context.check_item(roles, has_other_files)
        systems.refuse_system_per_judge(roles)
    _drop_second_answer(roles)
    return roles


def _drop_second_answer(roles: Roles) -> None:
    """A `score` beside a label, a verdict or, on every line, `scores`."""
    columns, table = roles.columns, roles.table
    if "score" not in columns:
        return
    scores = table.find(columns.get("scores", ""))
    has_scores = scores and scores.present.all() and "axis" not in columns
    if "label" in columns or "verdict" in columns or has_scores:
        roles.spare.append(columns.pop("score"))


def _drop_system_prompt(roles: Roles) -> None:
    """`system` may hold a system prompt, and means nothing beside a verdict."""
    columns = roles.columns
    if "system" in columns and "system" not in roles.stated and not roles.table.is_ours:
        column = roles.table[columns["system"]]
        is_a_prompt = column.share(lambda cell: is_prose(cell) or _NO_NAME.search(cell)) > 0.5
        if is_a_prompt or "verdict" in columns:
            del columns["system"]


def _refuse_absent_columns(tables: list[Table]) -> None:
    """A mapping applies to the files that have its column, and must apply to one."""
    stated = {pair: table for table in reversed(tables) for pair in table.study.columns.items()}
    for (field, path), table in stated.items():
        if path and not any(each.first_of(path) for each in tables):
            absent = next((x for x in path.split("+") if not table.parts(x)), path)
            parent = table.find(absent.rpartition(".")[0])
            inner = [f"{parent.header}.{key}" for key in parent.keys] if parent else []
            hint = suggest(absent, inner or table.columns)
            raise InputError(f"{table.name}: there is no column {absent!r} for {field}. {hint}")


def _for_all(remedies: list[Settings], study: Study) -> Settings:
    """One remedy for several tables, each of which takes the columns that it has."""
    joint: Settings = {}
    for remedy in remedies:
        for field, path in remedy.get("columns", {}).items():
            columns = joint.setdefault("columns", {})
            earlier = columns.get(field) or study.columns.get(field) or path
            # A table with both `label` and `prediction` has to meet `prediction` first.
            paths = sorted(dict.fromkeys([*earlier.split("|"), path]), key=own_field)
            columns[field] = "|".join(paths)
        for name in (name for name in remedy if name != "columns"):
            earlier = joint.get(name) or getattr(study, name) or ()
            joint[name] = list(dict.fromkeys([*earlier, *remedy[name]]))
    return joint


def _refuse_unmarked_people(found: list[Roles]) -> None:
    """Annotators in one file, beside models in another, are most likely their reference."""
    unmarked = [roles for roles in found if roles.lacks("judge_kind")]
    tables = [x.table for x in unmarked if x.columns.get("judge", FILE) in names.PERSON]
    people = [name for table in tables for _, name in table.files]
    files = [name for x in unmarked if x.columns.get("judge") == FILE for _, name in x.table.files]
    people += [name for name in names.people_among(files) if name in names.HUMAN]
    if people and len(tables) < len(found) and not any(x.table.study.humans for x in found):
        raise InputError(
            f"The judges in {quoted(people)} may be people, who would be the reference for the "
            "others. If they are not, give --column judge_kind= instead of --humans.",
            {"humans": people},
        )
