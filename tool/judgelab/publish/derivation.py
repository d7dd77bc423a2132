"""For a notebook's worked derivation: a plain part of the data, and the check against judgelab."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from judgelab.analyses.core.rows import is_reference, panel_rows
from judgelab.analyses.length_bias import LENGTH_COLUMNS
from judgelab.errors import NotApplicable
from judgelab.frame import Shape, names_under, shape_of, source_of, stamped, study_of
from judgelab.publish.notebook import say
from judgelab.study import fold

MOST_ITEMS, MOST_JUDGES, MOST_AXES = 1000, 10, 6


def excerpt(frame: pd.DataFrame, *shapes: Shape, keep: tuple[str, ...] = ()) -> pd.DataFrame:
    """A part of the frame with one row per item and judge: plain enough for a few lines of pandas.

    It holds model judges only, on one question, in one arm, run and slot order, unless `keep` names
    "arm", "run" or "slot_a". Each system's output, or each pair, becomes an item of its own, and
    clusters are dropped. It stops the notebook if the data has none of the `shapes`.
    """
    if shapes and shape_of(frame) not in shapes:
        wanted = " or ".join(shapes)
        raise NotApplicable(f"This notebook needs {wanted}, and the data has {shape_of(frame)}.")
    return _plain_part(frame, len(frame), keep)


def graded_excerpt(frame: pd.DataFrame) -> pd.DataFrame:
    """An `excerpt` of the answers that have a reference, as the columns `answer` and `truth`.

    Scores keep one axis. A verdict becomes the name of the system that it picks. Where the data has
    no gold, the human raters' mean score or most common answer stands in for it.
    """
    frame = frame.drop(columns=["gold_chance", "gold_round"], errors="ignore")
    rows, people = len(frame), is_reference(frame)
    has_gold = frame.filter(regex=r"^gold($|\.)").notna().any(axis="columns")
    if not has_gold.any() and not people.any():
        raise NotApplicable("needs a reference: gold answers, human raters or a filled queue")
    if not has_gold.any():
        frame = _with_the_raters_as_gold(_bounded_items(frame, among=people))
    axis = next((a for a in names_under(frame, "gold") if frame[f"gold.{a}"].notna().any()), None)
    frame = frame.assign(
        answer=_answers(frame, axis), truth=frame[f"gold.{axis}" if axis else "gold"]
    )
    other_axes = [
        f"{kind}.{a}" for kind in ("score", "gold") for a in names_under(frame, kind) if a != axis
    ]
    known = frame["answer"].notna() & frame["truth"].notna() & ~is_reference(frame)
    if not known.any():
        raise NotApplicable("needs an answer from a judge on an item with a reference")
    part = _plain_part(frame[known].drop(columns=other_axes), rows)
    if axis:
        say(f"The axis is “{axis}”.")
    numbers = part.select_dtypes("number")
    for slot in ("", "_a", "_b"):  # a length may have come in `meta`
        if found := [name + slot for name in LENGTH_COLUMNS if name + slot in numbers]:
            part[f"length{slot}"] = part[found[0]]
    return part if axis else part.astype({"answer": str, "truth": str})


def target_in(frame: pd.DataFrame) -> str | None:
    """The `target` setting, spelt as in the data; None if there is none, or it is not there."""
    target = study_of(frame).target
    if "label" in frame:  # even a label that no judge gives can be counted
        columns = [frame[name].astype("category") for name in ("label", "gold") if name in frame]
        names = [name for column in columns for name in column.cat.categories]
    else:
        names = [
            name for _, slot in frame.filter(["slot_a", "slot_b"]).items() for name in slot.unique()
        ]
    return next((name for name in names if target and fold(name) == fold(target)), None)


def flags(part: pd.DataFrame, target: str) -> pd.Series:
    """Per row, 1 if the target label is given or the target system fails; NaN with no answer."""
    if "label" in part:
        return (part["label"] == target).astype(float).where(part["label"].notna())
    in_a, in_b = part["slot_a"] == target, part["slot_b"] == target
    verdict = part["verdict"]
    fails = (verdict == "neither") | (in_a & (verdict == "B")) | (in_b & (verdict == "A"))
    return fails.astype(float).where(verdict.notna() & (in_a | in_b))


def agrees(by_hand: ArrayLike, package: ArrayLike) -> bool:
    """Whether the values are equal, wherever judgelab has enough data to give one.

    Two Series are matched by their index.
    """
    if isinstance(by_hand, pd.Series) and isinstance(package, pd.Series):
        by_hand = by_hand.reindex(package.index)
    ours, theirs = np.ravel(by_hand).astype(float), np.ravel(package).astype(float)
    defined = ~np.isnan(theirs)
    if not defined.any():
        say("There is nothing to compare: these rows leave it undefined.")
        return True
    if not np.allclose(ours[defined], theirs[defined], rtol=1e-6, atol=1e-9):
        return False
    say("judgelab gives the same.")
    return True


def _plain_part(frame: pd.DataFrame, n_rows: int, keep: tuple[str, ...] = ()) -> pd.DataFrame:
    """Take the excerpt, and tell the reader what part of their `n_rows` it is."""
    spare_axes = [f"score.{axis}" for axis in names_under(frame, "score")[MOST_AXES:]]
    part = frame.drop(columns=["cluster", *spare_axes], errors="ignore")
    part = part[~is_reference(part)] if "arm" in keep else panel_rows(part, study_of(frame).arm)[0]
    if "axis" in part:
        sizes = part.groupby("axis", observed=True)["judge"].agg(["nunique", "size"])
        question = sizes.nlargest(1, ["nunique", "size"]).index[0]
        part = part[part["axis"] == question].drop(columns="axis")
        say(f"The question is “{question}”, which has most judges and answers.")
    if "verdict" in part and (target := target_in(part)):
        part = part[(part["slot_a"] == target) | (part["slot_b"] == target)]
    part = _an_item_per_output(_bounded(part))
    if "run" in part:
        part = part.sort_values("run", kind="stable", na_position="first")
    if "verdict" in part and "slot_a" not in keep:
        part = part[part["slot_a"] == part.groupby("item")["slot_a"].transform("first")]
    if "verdict" in part and study_of(frame).shuffled:  # the tables then go by system, not by slot
        in_order = part["slot_a"].str.casefold() < part["slot_b"].str.casefold()
        part = part[in_order == (in_order.mean() >= 0.5)]
    part = _first_rows(part, [name for name in ("item", "judge", *keep) if name in part])
    share = "all" if len(part) == n_rows else f"{len(part):,} of the"
    say(f"These steps use {share} {n_rows:,} rows.")
    study = replace(study_of(frame), baseline=None)  # that system may not be in the part
    return stamped(part.sort_index(), study, source_of(frame))


def _answers(frame: pd.DataFrame, axis: str | None) -> pd.Series:
    if "verdict" not in frame:
        return frame["label" if "label" in frame else f"score.{axis}"]
    verdict, a, b = (frame[name].astype(str) for name in ("verdict", "slot_a", "slot_b"))
    return verdict.mask(verdict == "A", a).mask(verdict == "B", b)


def _with_the_raters_as_gold(frame: pd.DataFrame) -> pd.DataFrame:
    output = [frame[name] for name in ("item", "system", "axis") if name in frame]
    output += [_pair(frame)] if "verdict" in frame else []
    if axes := names_under(frame, "score"):
        scores = {f"gold.{axis}": frame[f"score.{axis}"].where(frame["human"]) for axis in axes}
        return frame.assign(**pd.DataFrame(scores).groupby(output, dropna=False).transform("mean"))
    rated = _answers(frame, None).astype(str).where(frame["human"])
    votes = rated.groupby([*output, rated], dropna=False).transform("count")
    leading = rated.where(votes == votes.groupby(output, dropna=False).transform("max"))
    by_output = leading.groupby(output, dropna=False)
    return frame.assign(
        gold=by_output.transform("first").where(by_output.transform("nunique") == 1)
    )


def _pair(part: pd.DataFrame) -> pd.Series:
    a, b = part["slot_a"].astype(str), part["slot_b"].astype(str)
    return a.where(a < b, b) + " and " + b.where(a < b, a)


def _bounded(part: pd.DataFrame) -> pd.DataFrame:
    """The items with most rows, and of their judges those who answered most."""
    part = _bounded_items(part).astype({"item": str, "judge": str})
    judges = part["judge"].value_counts().index[:MOST_JUDGES]
    return part[part["judge"].isin(judges)].reset_index(drop=True)


def _bounded_items(part: pd.DataFrame, among: ArrayLike | None = None) -> pd.DataFrame:
    """The items that have most rows, or most of those marked in `among`."""
    item = part["item"].astype("category").cat.codes.to_numpy()
    fullest = np.argsort(-np.bincount(item, among), kind="stable")[:MOST_ITEMS]
    return part[np.isin(item, fullest)]


def _an_item_per_output(part: pd.DataFrame) -> pd.DataFrame:
    if "verdict" in part:
        output = _pair(part)
    elif "system" in part:
        output = part["system"].astype(str).fillna("")
    else:
        return part
    if output.groupby(part["item"]).nunique().max() == 1:
        return part
    return _bounded(part.assign(item=part["item"] + " (" + output + ")"))


def _first_rows(part: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """The first row for each key. Axes that were asked one at a time are gathered into it."""
    first = part.drop_duplicates(key)
    if "axis_order" not in part:
        return first
    scores = [f"score.{axis}" for axis in names_under(part, "score")]
    gathered = part.groupby(key, observed=True, dropna=False)[scores].transform("first")
    return first.assign(**gathered.loc[first.index]).drop(columns="axis_order")
