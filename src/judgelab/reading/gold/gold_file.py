"""The labels in one gold file, checked against the judgments."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import VERDICTS, shape_of
from judgelab.reading.gold.answers import (
    as_labels,
    as_winners,
    check_scores,
    labels_for,
    without_skips,
)
from judgelab.reading.gold.cells import DRAW_COLUMNS, read_cells
from judgelab.reading.gold.first_format import with_present_ids
from judgelab.reading.gold.keys import RENAMED
from judgelab.reading.gold.matching import matched
from judgelab.reading.values import answers, as_number, shown, typed_numbers
from judgelab.study import Study, fold, quoted

BETWEEN_CHOICES = " | "


def read_gold_file(path: Path, frame: pd.DataFrame, study: Study) -> tuple[pd.DataFrame, int]:
    """One row for each answer, and how many cells the person skipped.

    The columns are `item system axis answer rater place`, and `DRAW_COLUMNS` if the file has them.
    """
    every_cell = read_cells(path)
    cells = every_cell[every_cell["cell"] != ""]
    blank = InputError(f"{path}: no gold is filled in. Fill some rows, and save the file.")
    if cells.empty:
        raise blank
    cells = cells.assign(place=f"{path}, line " + cells["line"].astype(str))
    cells = matched(with_present_ids(cells, frame, study), frame, partial(_refuse, cells))

    # A spreadsheet keeps `+1` from being a formula by putting an apostrophe before it.
    typed = cells["cell"].str.replace(r"^'(?=[-+=@])", "", regex=True)
    cells = cells.assign(cell=typed, answer=_renamed(typed, cells["key"], frame, study))
    cells["answer"] = pd.concat(
        _checked(question, frame, study) for _, question in cells.groupby("axis")
    )
    labels = cells.dropna(subset="answer")
    if labels.empty:
        raise blank

    drawn = {name: _drawn(labels, name) for name in DRAW_COLUMNS if name in labels}
    passed_over = (every_cell["cell"] == "") & (every_cell["line"] < labels["line"].max())
    n_skipped = len(cells) - len(labels) + (int(passed_over.sum()) if "chance" in drawn else 0)
    return labels[["item", "system", "axis", "answer", "rater", "place"]].assign(**drawn), n_skipped


def _renamed(
    typed: pd.Series, keys: pd.Series, frame: pd.DataFrame, study: Study
) -> pd.Categorical:
    """Answers after `values` and `missing`. A choice that was renamed already is not so again.

    With `--values 1=0 2=1`, a queue offers 0 and 1, and the 1 that a person chose must stay 1.
    """
    values = study.values
    if shape_of(frame) == "verdicts" and keys.str.contains("-").any():
        values = {old: new for old, new in values.items() if fold(old) not in map(fold, VERDICTS)}
    elif keys.str.strip().str.lower().str.endswith(RENAMED).any():
        values = {old: new for old, new in values.items() if not _is_answer(old, frame, study)}
    return answers(pd.Categorical(typed.astype(object)), replace(study, values=values))


def _is_answer(word: str, frame: pd.DataFrame, study: Study) -> bool:
    if shape_of(frame) == "scores":
        low, high = study.scale or (0, 1)
        number = as_number(word)
        return number is not None and low <= number <= high
    return shape_of(frame) == "labels" and fold(word) in map(fold, labels_for(frame))


def _refuse(cells: pd.DataFrame, wrong: np.ndarray, cause: Callable[[int], str]) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(f"{cells['place'].iloc[row]}: {cause(row)}")


def _checked(cells: pd.DataFrame, frame: pd.DataFrame, study: Study) -> pd.Series:
    """The answers to one question, in the judges' terms."""
    if shape_of(frame) == "scores":
        return _scores(cells, study)
    return _labels(cells, frame, study) if shape_of(frame) == "labels" else _winners(cells, frame)


def _labels(cells: pd.DataFrame, frame: pd.DataFrame, study: Study) -> pd.Series:
    labels = labels_for(frame, cells["axis"].iloc[0])
    if not study.labels:
        # The queue may have offered a label that only the data's own gold had.
        choices = {x for cell in cells["choices"].unique() for x in cell.split(BETWEEN_CHOICES)}
        given = cells.drop_duplicates("cell").dropna(subset="answer")
        offered = given["answer"][given["cell"].map(fold).isin(map(fold, choices))]
        known = set(map(fold, labels))
        labels += {fold(x): x for x in offered if fold(x) not in known}.values()
    # Only queues with a seal told the person to keep to the choices.
    closed = bool(cells["key"].str.contains(".", regex=False).any())
    gold = pd.Categorical(cells["answer"])
    gold = as_labels(gold, labels, study, partial(_refuse, cells), closed=closed)
    return pd.Series(gold, cells.index).astype(str)


def _winners(cells: pd.DataFrame, frame: pd.DataFrame) -> pd.Series:
    rows = frame[frame["item"].isin(cells["item"])].drop_duplicates("item")
    rows = rows.set_index("item").loc[cells["item"]]
    a, b = pd.Categorical(rows["slot_a"]), pd.Categorical(rows["slot_b"])
    gold = pd.Series(without_skips(pd.Categorical(cells["answer"]), a.categories.tolist()))

    # In a blind queue, A and B are the answers as they were shown.
    first = cells["system"].to_numpy()
    second = np.where(np.asarray(a) == first, np.asarray(b), np.asarray(a))
    typed = gold.astype(str).fillna("").map(fold).to_numpy()
    allowed = ["", *map(fold, VERDICTS), *map(fold, a.categories)]
    _refuse(
        cells,
        (first != "") & ~np.isin(typed, allowed),
        lambda row: f"gold is {shown(gold.iloc[row])}. Write one of {quoted(VERDICTS)}.",
    )
    gold = gold.astype(str).mask((first != "") & (typed == "a"), first)
    gold = gold.mask((first != "") & (typed == "b"), second)
    winners = as_winners(pd.Categorical(gold), a, b, partial(_refuse, cells))
    return pd.Series(winners, cells.index).astype(str)


def _scores(cells: pd.DataFrame, study: Study) -> pd.Series:
    gold = without_skips(pd.Categorical(cells["answer"]))
    in_points = (study.scale or (0, 1))[1] > 1
    scores = _numbers(cells, gold, fold(cells["column"].iloc[0]), in_points)
    check_scores(scores, study, partial(_refuse, cells))
    return pd.Series(scores, cells.index)


def _drawn(labels: pd.DataFrame, name: str) -> np.ndarray:
    values = _numbers(labels, pd.Categorical(labels[name]), name)
    most = 1 if name == "chance" else np.inf
    _refuse(
        labels,
        ~((values > 0) & (values <= most)),
        lambda row: f"{name} is {shown(labels[name].iloc[row])}. Keep it as the queue gave it.",
    )
    return values


def _numbers(
    cells: pd.DataFrame, typed: pd.Categorical, name: str, in_points: bool = False
) -> np.ndarray:
    values, wrong = typed_numbers(typed, bool(cells["decimal_comma"].any()), in_points)
    _refuse(
        cells, wrong, lambda row: f"{name} is {shown(str(typed[row]))}, not a number. Correct it."
    )
    return values
