"""The lines of all tables, checked against each other and against the settings."""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import LENGTHS
from judgelab.reading import gold
from judgelab.reading.limits import check_limit
from judgelab.reading.tidy.calls import one_row_per_call
from judgelab.reading.tidy.ids import match_respelt_items, refuse_respelt_judges
from judgelab.reading.tidy.labels import tidy_labels
from judgelab.reading.tidy.lines import Lines
from judgelab.reading.tidy.runs import in_time_order, numbered_runs
from judgelab.reading.tidy.scores import by_axis, tidy_scores
from judgelab.reading.tidy.verdicts import tidy_verdicts
from judgelab.reading.values import (
    BOOLEANS,
    Spellings,
    grouped,
    in_order,
    looked_up,
    one_per_group,
    recoded,
    shown,
    used,
)
from judgelab.study import Study, fold

_SHAPE_COLUMNS = {
    "label": ("label",),
    "verdict": ("verdict", "slot_a", "slot_b", "p_a", "length_a", "length_b"),
    "scores": ("score",),
}


def tidy(lines: Lines, study: Study) -> pd.DataFrame:
    columns = lines.columns
    columns["item"], columns["judge"] = in_order(columns["item"]), in_order(columns["judge"])
    judges = columns["judge"].categories
    check_limit("judges", len(judges), lines.name, "Is --column judge=NAME right?")
    refuse_respelt_judges(lines)
    match_respelt_items(lines)
    answer = _keep_one_shape(lines)
    is_replaced = gold.replaces_own_gold(study)
    for name, values in list(columns.items()):
        field = name.partition(".")[0]
        is_optional = field not in ("label", "score", "verdict", "slot_a", "slot_b")
        if (field == "gold" and is_replaced) or (is_optional and pd.isna(values).all()):
            del columns[name]

    scores, golds = by_axis(lines) if answer == "scores" else ({}, {})
    _tidy_context(lines)
    if answer == "label":
        tidy_labels(lines, study)
    elif answer == "verdict":
        tidy_verdicts(lines)
    else:
        scores = tidy_scores(lines, scores, golds, study)
    _share_lengths(columns)
    for name in [name for name in columns if name.partition(".")[0] == "gold"]:
        _spread(lines, name, "item", "system", "axis")
    return one_row_per_call(lines, scores, study)


def _keep_one_shape(lines: Lines) -> str:
    columns = lines.columns
    answered = {x: ~columns[x].isna() for x in _SHAPE_COLUMNS if x in columns}
    if scores := [x for name, x in columns.items() if name.partition(".")[0] == "score"]:
        answered["scores"] = np.zeros(len(lines), bool)
        for values in scores if len(answered) > 1 else ():
            answered["scores"] |= np.isfinite(values)
    found = {name: int(mask.argmax()) for name, mask in answered.items() if mask.any()}
    if len(found) > 1:
        (one, here), (other, there) = sorted(found.items(), key=lambda pair: pair[1])[:2]
        path = lines.roles[lines.origin(here)[0]].columns.get(one)
        raise InputError(
            f"{lines.place(there)} has {other!r}, but {lines.place(here)} has {one!r}. A study has "
            "one kind of answer: read them apart, or choose one with --column.",
            {"columns": {one: path}} if path and here == there else None,
        )
    answer = next(iter(found or answered), "scores")
    others = {name for shape, names in _SHAPE_COLUMNS.items() if shape != answer for name in names}
    others |= {"system", "length"} if answer == "verdict" else set()
    for name in [name for name in columns if name.partition(".")[0] in others]:
        del columns[name]
    return answer


def _spread(lines: Lines, name: str, *over: str) -> None:
    """Give every line of an item, or of a judge, the value that some of its lines have."""
    values, owners = lines.columns[name], lines.columns[over[0]]
    group = owners.codes
    if within := [lines.columns[x].codes for x in over[1:] if x in lines.columns]:
        group = grouped([group, *within])[0]
    first, clash = one_per_group(values, ~pd.isna(values), group)
    if clash:
        here, there = clash
        remedies = lines.telling_apart(here, there) if over[0] == "item" else []
        if name == "cluster" and lines.columns["judge"][here] != lines.columns["judge"][there]:
            remedies = [
                {"columns": {"cluster": ""}}
            ]  # it is about the judge, as a server's would be
        raise InputError(
            f"{lines.place(there)}: {over[0]} {owners[there]!r} has {name} {shown(values[there])}, "
            f"but {shown(values[here])} at {lines.place(here)}. "
            f"Correct one, or give different {over[0]}s different ids.",
            *remedies,
        )
    lines.columns[name] = pd.api.extensions.take(values, first[group], allow_fill=True)


def _tidy_context(lines: Lines) -> None:
    columns = lines.columns
    if "axis" in columns and len(used(columns["axis"]).categories) < 2:
        lines.question = "".join(used(columns.pop("axis")).categories)
    if "system" in columns and columns["system"].isna().any():
        _fill_systems(lines)
    if "axis" in columns:
        lines.refuse(columns["axis"].isna(), lambda _: "there is no axis, as others have. Add it.")
    if "cluster" in columns:
        _spread(lines, "cluster", "item")
        if (alone := columns["cluster"].isna()).any():
            own = recoded(columns["item"], "item {}".format)
            columns["cluster"] = pd.Categorical(np.where(alone, own, columns["cluster"]))
    if "category" in columns:
        _spread(lines, "category", "item", "system", "axis")
    if "judge_kind" in columns:
        kinds = columns["judge_kind"]
        columns["judge_kind"] = recoded(kinds, lambda k: "human" if fold(k) == "human" else "model")
        _spread(lines, "judge_kind", "judge")
        columns["human"] = np.asarray(columns.pop("judge_kind") == "human")
    if "arm" in columns:
        arms = columns["arm"]
        columns["arm"] = arms.set_categories(arms.categories.union(["unnamed"])).fillna("unnamed")
    for name in {"system", "axis", "cluster", "category", "arm", "axis_order"} & {*columns}:
        columns[name] = in_order(columns[name])
    if "run" in columns:
        runs = used(columns["run"])
        columns["run"] = numbered_runs(runs)
        lines.are_runs_in_order = in_time_order(runs.categories.tolist()) is not None
    for name, values in columns.items():
        if name.startswith("meta.") and isinstance(values, pd.Categorical):
            values = in_order(recoded(values, Spellings()))
            if all(fold(word) in BOOLEANS for word in values.categories):
                truths = [BOOLEANS[fold(word)] for word in values.categories]
                values = pd.arrays.BooleanArray(looked_up(values, truths, False), values.isna())
            columns[name] = values


def _fill_systems(lines: Lines) -> None:
    """A line may leave out the system if its item has only one."""
    systems = pd.Series(lines.columns["system"])
    by_item = systems.groupby(lines.columns["item"].codes)
    lines.refuse(
        (systems.isna() & (by_item.transform("nunique") != 1)).to_numpy(),
        lambda _: "there is no system, as others have. Add it, or ignore them: --column system=.",
    )
    lines.columns["system"] = systems.fillna(by_item.transform("first")).array


def _share_lengths(columns: dict[str, Any]) -> None:
    """An output's length need be on only one of its lines, in either slot."""
    names = [name for name in LENGTHS if name in columns]
    if not any(np.isnan(columns[name]).any() for name in names):
        return
    items = np.tile(columns["item"].codes, len(names))
    systems = np.concatenate([columns.get(LENGTHS[x][1], columns["item"]).codes for x in names])
    lengths = pd.Series(np.concatenate([columns[name] for name in names]))
    known = lengths.fillna(lengths.groupby([items, systems], sort=False).transform("max"))
    columns.update(zip(names, np.split(known.to_numpy(), len(names)), strict=True))
