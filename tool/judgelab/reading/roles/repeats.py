"""Where two rows seem to be about the same thing and differ: the column that tells them apart."""

from judgelab.frame import CALL
from judgelab.reading.column import is_prose
from judgelab.reading.roles import names
from judgelab.reading.roles.assignment import Roles
from judgelab.reading.table import FILE
from judgelab.reading.values import n_distinct


def separating_column(roles: Roles, row: int, other_row: int) -> str | None:
    """Of the columns in which the rows differ, the one that separates many calls, if any."""
    table = roles.table
    taken = [path for field, path in roles.columns.items() if field.partition(".")[0] != "meta"]
    taken = [x for path in taken + roles.judges + roles.humans for x in table.parts(path)]
    taken += roles.systems.values()
    spare = [x for x in roles.paths if x not in taken or x == roles.columns.get("cluster")]
    values = {x: table.ids(x) for x in spare if not table[x].share(is_prose)}
    # A column that differs on most rows, such as a time, would tell anything apart.
    values = {x: each for x, each in values.items() if len(each.categories) <= table.size / 2 + 1}
    values[FILE] = table.ids(FILE)

    call = roles.ids(*CALL)
    n_calls = {
        path: n_distinct(*call, each)
        for path, each in values.items()
        if each.codes[row] != each.codes[other_row]
    }
    enough = min(1.5 * n_distinct(*call), table.size)
    wide = [path for path in n_calls if n_calls[path] >= enough]
    return max(wide, key=lambda x: (n_calls[x], -len(values[x].categories)), default=None)


def has_two_outputs(roles: Roles, row: int, other_row: int) -> bool:
    path = roles.output_column()
    return path is not None and len({*roles.table.ids(path).codes[[row, other_row]]}) > 1


def field_for(path: str, roles: Roles, files: list[str], outputs_differ: bool) -> dict[str, str]:
    """Whether such a column is likeliest a run, axis, arm, judge, system or part of an id."""
    hints = files if path == FILE else [path]
    may_be_system = not any(map(roles.has, ("system", "verdict", "slot_a")))
    is_no_system = all(hint in names.RUN | names.ANY_ID | names.AXIS for hint in hints)
    if outputs_differ and may_be_system and not is_no_system:
        return {"system": path}
    for field, usual in (("run", names.RUN), ("axis", names.AXIS), ("arm", names.ARM)):
        if field not in roles.columns and all(hint in usual for hint in hints):
            return {field: path}
    if path in names.SYSTEM or path not in names.ANY_ID | names.CIRCUMSTANCE:
        if roles.columns.get("judge") == FILE and path not in names.SYSTEM:
            return {"judge": path}
        if may_be_system:
            return {"system": path}
    return {"item": f"{roles.columns['item']}+{path}"}
