"""Files or columns that look like judges of one output, but are about different systems."""

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading.limits import LARGE_SHARE
from judgelab.reading.roles import names
from judgelab.reading.roles.assignment import Roles
from judgelab.reading.table import FILE
from judgelab.reading.values import n_distinct
from judgelab.study import fold, quoted

_SAMPLE = 1_000  # items whose outputs are compared


def take_baseline_file(roles: Roles, files: list[str]) -> None:
    """If the baseline is one of the files, each file is a system."""
    is_a_file = fold(roles.table.study.baseline or "") in map(fold, files)
    if is_a_file and len(files) > 1 and roles.lacks("system") and roles.table.tool_roles is None:
        roles.take("system", FILE)


def settle_file_judges(found: list[Roles]) -> None:
    """With no judge column, a file is a judge. If the files are something else, there is one."""
    unjudged = [x for x in found if "judge" not in x.columns and not x.judges]
    has_a_system_each = _have_a_system_each(unjudged)
    for roles in unjudged:
        if not has_a_system_each and FILE not in roles.columns.values():
            roles.columns["judge"] = FILE
    by_file = [x for x in unjudged if "judge" in x.columns and not x.is_pair]
    _refuse_files_of_systems([x for x in by_file if not x.has("verdict")])


def _have_a_system_each(found: list[Roles]) -> bool:
    systems = []
    for roles in found:
        if "system" not in roles.columns:
            return False
        pairs = pd.DataFrame({"file": roles.table.ids(FILE), "system": roles.ids("system")[0]})
        systems += pairs.drop_duplicates()["system"].tolist()
    return len(set(systems)) == len(systems) == sum(len(x.table.files) for x in found) > 1


def _refuse_files_of_systems(found: list[Roles]) -> None:
    files = [name for roles in found for _, name in roles.table.files]
    if len(files) < 2 or any(roles.has("system") or "reply" in roles.stated for roles in found):
        return
    # Gold that is the same in every file is about one output, so the texts are judges' replies.
    if _differ_by_file({x: x.columns["gold"] for x in found if "gold" in x.columns}) is False:
        return
    outputs = {roles: path for roles in found if (path := _output(roles))}
    outputs_differ = _differ_by_file(outputs)
    if outputs_differ:
        roles, path = next(iter(outputs.items()))
        is_reply = "text" not in roles.columns and all(name in names.A_JUDGE for name in files)
        raise roles.stop(
            f"{path!r} differs between the files for the same item. If each file is a system, give "
            f"--column system={FILE}. If each is a judge, and these are its own words, give "
            "--column reply=NAME.",
            **({"reply": path} if is_reply else {"system": FILE}),
        )
    if outputs_differ is None and all(name in names.VERSION for name in names.distinctive(files)):
        raise found[0].stop(
            f"{quoted(files)} may be systems or judges. Say which, with --column system={FILE} or "
            f"--column judge={FILE}.",
            system=FILE,
        )


def _output(roles: Roles) -> str | None:
    """Also a short one, such as `Paris`, now that it is known not to be the judge's answer."""
    return roles.output_column() or next(iter(roles.called(names.OUTPUT)), None)


def _differ_by_file(paths: dict[Roles, str]) -> bool | None:
    """Whether these columns differ between files on many items. None if no two share an item."""
    if not paths:
        return None
    sample = next(iter(paths)).ids("item")[0].categories[:_SAMPLE]
    parts = []
    for roles, path in paths.items():
        items, table = roles.ids("item")[0], roles.table
        wanted = items.isin(sample)
        keys = {"item": items[wanted], "file": table.ids(FILE)[wanted]}
        parts.append(pd.DataFrame(keys).assign(cell=table[path].cells(wanted)))
    cells = pd.concat(parts).dropna().sort_values("cell").drop_duplicates(["item", "file"])
    by_item = cells.groupby("item")["cell"]
    n_shared = (by_item.size() > 1).sum()
    return bool((by_item.nunique() > 1).sum() > LARGE_SHARE * n_shared) if n_shared else None


def refuse_side_by_side(roles: Roles, paths: list[str]) -> None:
    """`old_grade` and `new_grade` are about two systems, unless the table has just one output."""
    if len(paths) < 2:
        return
    systems = names.distinctive(paths)
    outputs = [roles.output_of(system) for system in systems]
    has_one_output = roles.output_column() not in (None, *outputs)
    if not has_one_output and (all(outputs) or all(x in names.VERSION for x in systems)):
        raise InputError(
            f"{roles.table.name}: {quoted(paths)} seem to be about different systems' outputs. "
            "Name a column per system with --systems NAME…. If they are about the same output, "
            "give --judges NAME… or --axes NAME….",
            {"systems": paths},
        )


def refuse_system_per_judge(roles: Roles) -> None:
    """A `system` that changes with the judge alone is likelier the judge's prompt or platform."""
    if "system" in roles.stated or not roles.has("system") or not roles.has_judge_column:
        return
    items, judges, systems = roles.ids("item", "judge", "system")
    is_one_each = n_distinct(judges, systems) == n_distinct(judges)
    if is_one_each and n_distinct(items, systems) == n_distinct(items, judges) > n_distinct(items):
        path = roles.columns["system"]
        raise roles.stop(
            f"each judge has a {path!r} of its own, so no two would judge the same output. If it "
            f"does name the system that was judged, give --column system={path} instead.",
            system="",
        )
