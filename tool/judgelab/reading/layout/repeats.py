"""Where two rows seem to be about the same thing and differ: what may tell them apart."""

from judgelab.frame import CALL
from judgelab.reading import names
from judgelab.reading.cells import FILE, ROW
from judgelab.reading.layout.roles import Roles
from judgelab.reading.limits import MOST
from judgelab.reading.values import n_distinct, varies
from judgelab.study import Settings


def ways_to_tell_apart(roles: Roles, row: int, other_row: int) -> list[Settings]:
    """Of the columns in which the rows differ, those that separate the most calls, in each role."""
    cells, call = roles.cells, roles.ids(*CALL)
    texts = [x for field, x in roles.columns.items() if field in ("text", "output", "cluster")]
    texts += [x for field, x in roles.columns.items() if field.startswith("meta.")]
    values = {x: cells.ids(x) for x in [FILE, *list(roles.spare)[: MOST["axes"]], *texts]}
    values = {x: ids for x, ids in values.items() if ids.codes[row] != ids.codes[other_row]}
    values = {x: ids for x, ids in values.items() if x not in map(roles.columns.get, CALL)}
    if not call:
        return []
    enough = min(1.5 * n_distinct(*call), len(cells))
    n_calls = {path: n_distinct(*call, ids) for path, ids in values.items()}
    # A column that differs on most rows, such as a time, would tell anything apart.
    coarse = [x for x in values if len(values[x].categories) <= len(cells) / 2 + 1]
    coarse = [
        x
        for x in coarse
        if n_calls[x] >= enough and not (x != FILE and cells[x].has_words and x in texts)
    ]
    coarse.sort(key=lambda path: (-n_calls[path], len(values[path].categories)))
    ways = [way for path in coarse[:2] for way in ways_to_use(path, roles)]
    if item := roles.columns.get("item"):
        fine = [x for x in values if x in texts or x not in names.BOOKKEEPING | names.ANY_REPLY]
        for path in [x for x in fine if x not in coarse and n_calls[x] == len(cells)][:1]:
            is_shared = roles.has_judge_column and varies(*roles.ids("judge", "item"))
            own = f"{item}+{path}" if is_shared or len(cells.files) > 1 else ROW
            ways.append({"columns": {"item": own, "cluster": item}})
    return ways


def ways_to_use(path: str, roles: Roles) -> list[Settings]:
    """A column as the run, system, judge, axis or part of the id: first what its name hints at."""
    cells = roles.cells
    hints = [name for _, name in cells.files] if path == FILE else [path]
    outputs = [roles.columns.get("output"), *roles.called(names.OUTPUT)]
    is_hinted = {
        "run": all(hint in names.RUN for hint in hints)
        or (path == "@1" and len(cells.ids(path).categories) > 2),
        "system": any(x and varies(cells.ids(x), *roles.ids("item")) for x in outputs),
        "judge": path != FILE
        and not roles.has_judge_column
        and path not in names.SYSTEM | names.ANY_ID,
        "axis": all(hint in names.AXIS for hint in hints),
        "item": roles.columns.get("item", "") in names.CLUSTER_ID
        or (path in names.ANY_ID | names.DATA_SET and not path.startswith("@")),
        "arm": all(hint in names.ARM for hint in hints),
    }
    fields = ["system", "judge", "run", "axis", "item", *["arm"] * is_hinted["arm"]]
    is_free = {field: not roles.has(field) for field in fields}
    is_free["judge"] = not (roles.has_judge_column or roles.has_judge_in_names or path == FILE)
    is_free["system"] &= not (roles.is_pair or roles.has("verdict"))
    is_free["item"] = "item" in roles.columns
    return [
        {"columns": {field: f"{roles.columns['item']}+{path}" if field == "item" else path}}
        for field in sorted(filter(is_free.get, fields), key=lambda field: not is_hinted[field])
    ]
