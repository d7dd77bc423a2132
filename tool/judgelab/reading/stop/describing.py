"""Cells and frames in the user's terms."""

from collections.abc import Iterable
from itertools import islice
from textwrap import shorten

import pandas as pd

from judgelab.frame import CALL, UNNAMED_SYSTEMS, names_under, source_of, study_of
from judgelab.reading.cells import Cells
from judgelab.reading.column import ABRIDGED
from judgelab.reading.layout.survey import leaves
from judgelab.reading.values import counts
from judgelab.study import quoted

_MOST_COLUMNS, _MOST_VALUES, _MOST_NAMES = 30, 4, 5
_MOST_PREVIEWED = 10  # columns


def columns_of(cells: Cells) -> str:
    """Each column, and what is inside it, with a few values."""
    found = list(islice(leaves(cells, cells.headers), _MOST_COLUMNS + 1))
    paths = [" ".join(each.path.split())[:50] for each in found[:_MOST_COLUMNS]]
    lines = [f"{cells.short_name}: {len(cells):,} rows, with these columns:"]
    for path, each in zip(paths, found, strict=False):
        values = [_short(cell) for cell in islice(each.sample, _MOST_VALUES)]
        more = ["…"] * (len(each.sample) > _MOST_VALUES)
        listed = ", ".join(dict.fromkeys([*values, *more])) or "(empty)"
        lines.append(f"  {path:<{max(map(len, paths))}}  {shorten(listed, 70, placeholder=' …')}")
    return "\n".join(lines + ["  and more"] * (len(found) > _MOST_COLUMNS))


def preview(frame: pd.DataFrame) -> str:
    """What a reading gave, its first rows, and what it left unused."""
    source, fields = source_of(frame), (*CALL, "label", "verdict", "score", "gold")
    shown = [name for field in fields for name in frame.columns if name.partition(".")[0] == field]
    rows = frame[shown[:_MOST_PREVIEWED]].head().astype(str).fillna("").map(_short)
    ignored = [x["column"] for x in source.roles if x["role"] == "ignored"]
    notes = [f"Ignored: {quoted(ignored)}."] * bool(ignored) + source.notes
    return "\n\n".join([f"{described(frame)}.", rows.to_string(index=False), *notes])


def described(frame: pd.DataFrame) -> str:
    """Such as "2 judges (ann, bo), 24 items, labels pass and fail"."""
    study, source = study_of(frame), source_of(frame)

    def column_for(*roles: str) -> str:
        own = (x["column"] for x in source.roles if {*roles} & {*x["role"].split(", ")})
        paths = list(dict.fromkeys(own))
        return f" from {_short(paths[0], 50)}" if len(paths) == 1 else ""

    judges, is_human = frame["judge"], frame.get("human", pd.Series(False, frame.index))
    parts = [_counted(judges[~is_human].unique(), "judge", "judges")]
    parts.append(_counted(judges[is_human].unique(), "person", "people"))
    n_items = frame["item"].nunique()
    parts.append(f"{n_items:,} item{'s' * (n_items > 1)}{column_for('item')}")
    if "cluster" in frame:
        parts[-1] += f" in {frame['cluster'].nunique():,} clusters"
    systems = frame.get("system", frame.get("slot_a"))
    if systems is not None and tuple(systems.cat.categories) != UNNAMED_SYSTEMS:
        parts.append(_counted(systems.cat.categories, "system", "systems"))
    for name, many in (("axis", "questions"), ("run", "runs"), ("arm", "arms")):
        if name in frame:
            parts.append(_counted(map(str, frame[name].unique()), many[:-1], many))

    source_column = column_for("label", "verdict", "score")
    if "label" in frame:
        parts.append(f"labels {_listed(frame['label'].cat.categories)}{source_column}")
    elif "verdict" in frame:
        times = (f"{n:,} {x}" for x, n in counts(pd.Categorical(frame["verdict"])).items())
        parts.append(f"verdicts{source_column} ({', '.join(times)})")
        if (frame.groupby("item")["slot_a"].nunique() > 1).any():
            parts[-1] += " in both orders"
    else:
        by_scale: dict[tuple[float, float], list[str]] = {}
        for axis in names_under(frame, "score"):
            by_scale.setdefault(study.scale_of(axis), []).append(axis)
        for (low, high), axes in by_scale.items():
            on = f" on {_counted(axes, 'axis', 'axes')}" if axes != ["score"] else source_column
            parts.append(f"scores of {low:g} to {high:g}{on}")
    if any(name.partition(".")[0] == "gold" for name in frame.columns):
        parts.append(f"gold{column_for('gold')}")
    if n_missing := frame["n_missing"].sum():
        parts.append(f"{n_missing:,} missing")
    if source.n_skipped:
        parts.append(f"{source.n_skipped:,} of the lines skipped")
    return ", ".join(filter(None, parts))


def _short(cell: str, most: int = 28) -> str:
    cell = "(a long text)" if cell.startswith(ABRIDGED) else " ".join(cell[: 2 * most].split())
    return cell if len(cell) <= most else cell[: most - 1] + "…"


def _listed(values: Iterable[str]) -> str:
    names = list(values)
    shown = list(map(_short, names[:_MOST_NAMES]))
    if len(names) > _MOST_NAMES:
        shown[-1] = f"{len(names) - _MOST_NAMES + 1:,} more"
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _counted(values: Iterable[str], one: str, many: str) -> str:
    names = list(values)
    return f"{len(names):,} {many if names[1:] else one} ({_listed(names)})" if names else ""
