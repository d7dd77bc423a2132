"""The labels in one gold file, checked against the judgments."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import VERDICTS, names_under, shape_of
from judgelab.reading.garbage import gc_paused
from judgelab.reading.gold.answers import (
    as_labels,
    as_two_words,
    as_winners,
    check_scores,
    labels_by_axis,
    without_skips,
)
from judgelab.reading.gold.cells import DRAW_COLUMNS, Cell
from judgelab.reading.gold.keys import RENAMED
from judgelab.reading.gold.matching import SUBJECT, match, one_row_each
from judgelab.reading.values import answers, as_number, recoded, shown, typed_numbers
from judgelab.study import Study, fold, quoted

BETWEEN_CHOICES = " | "


@gc_paused()
def read_gold_file(
    path: Path, every_cell: list[Cell], frame: pd.DataFrame, study: Study
) -> tuple[pd.DataFrame, int]:
    """One row for each answer, and how many cells the person skipped.

    The columns are `item system axis answer rater place`, and `DRAW_COLUMNS` if the file has them.
    """
    filled = [cell for cell in every_cell if cell.typed]
    blank = InputError(f"{path}: no gold is filled in. Fill some rows, and save the file.")
    if not filled:
        raise blank
    match(filled, frame, study)

    cells = pd.DataFrame(map(vars, filled)).dropna(axis="columns")
    # A spreadsheet keeps `+1` from being a formula by putting an apostrophe before it.
    cells["typed"] = cells["typed"].str.replace(r"^'(?=[-+=@])", "", regex=True)
    cells["answer"] = _renamed(cells, frame, study)
    cells["answer"] = _checked(cells, frame, study)
    labels = cells.dropna(subset="answer")
    if labels.empty and not cells["saved"].any():  # a rater may have skipped all they saw
        raise blank

    drawn = {name: _drawn(labels, name) for name in DRAW_COLUMNS if name in labels}
    n_skipped = len(cells) - len(labels)
    if "chance" in drawn:  # a queue is filled from the top
        last_line = cells["line"].max()
        n_skipped += sum(not cell.typed and cell.line < last_line for cell in every_cell)
    return labels[[*SUBJECT, "answer", "rater", "place"]].assign(**drawn), n_skipped


def _renamed(cells: pd.DataFrame, frame: pd.DataFrame, study: Study) -> pd.Categorical:
    """Answers after `values` and `missing`. A choice that was renamed already is not so again.

    With `--values 1=0 2=1`, a queue offers 0 and 1, and the 1 that a person chose must stay 1.
    """
    values = study.values
    if shape_of(frame) == "verdicts" and cells["key"].str.contains("-").any():
        values = {old: new for old, new in values.items() if fold(old) not in map(fold, VERDICTS)}
    elif cells["seal"].str.endswith(RENAMED).any():
        values = {old: new for old, new in values.items() if not _is_answer(old, frame, study)}
    return answers(pd.Categorical(cells["typed"]), replace(study, values=values))


def _is_answer(word: str, frame: pd.DataFrame, study: Study) -> bool:
    if shape_of(frame) == "scores":
        number, scales = as_number(word), map(study.scale_of, names_under(frame, "score"))
        return number is not None and any(low <= number <= high for low, high in scales)
    return shape_of(frame) == "labels" and fold(word) in map(fold, labels_by_axis(frame)[""])


def _refuse(cells: pd.DataFrame, wrong: np.ndarray, cause: Callable[[int], str]) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(f"{cells['place'].iloc[row]}: {cause(row)}")


def _checked(cells: pd.DataFrame, frame: pd.DataFrame, study: Study) -> pd.Series:
    if shape_of(frame) == "verdicts":
        return _winners(cells, frame)
    if shape_of(frame) == "scores":
        return pd.concat(_scores(own, study) for _, own in cells.groupby("axis"))
    labels = labels_by_axis(frame)
    by_axis = cells.groupby("axis")
    return pd.concat(_labels(own, list(labels[str(axis)]), study) for axis, own in by_axis)


def _labels(cells: pd.DataFrame, labels: list[str], study: Study) -> pd.Series:
    if not study.labels:
        # The queue may have offered a label that only the data's own gold had.
        choices = {x for cell in cells["choices"].unique() for x in cell.split(BETWEEN_CHOICES)}
        given = cells.drop_duplicates("typed").dropna(subset="answer")
        offered = given["answer"][given["typed"].map(fold).isin(map(fold, choices))]
        known = set(map(fold, labels))
        labels += {fold(x): x for x in offered if fold(x) not in known}.values()
    # Only queues with a seal told the person to keep to the choices.
    closed = any(cells["seal"])
    gold = pd.Categorical(cells["answer"])
    gold = as_labels(gold, labels, study, partial(_refuse, cells), closed=closed)
    return pd.Series(gold, cells.index).astype(str)


def _winners(cells: pd.DataFrame, frame: pd.DataFrame) -> pd.Series:
    pairs = one_row_each(frame, cells["item"]).drop_duplicates("item").set_index("item")
    a, b = (pd.Categorical(pairs[slot].loc[cells["item"]]) for slot in ("slot_a", "slot_b"))
    gold = without_skips(pd.Categorical(cells["answer"]), a.categories.tolist())
    typed = recoded(gold, fold)

    # In a blind queue, A and B are the answers as they were shown.
    first = cells["system"].to_numpy()
    second = np.where(np.asarray(a) == first, b, a)
    is_blind = (first != "") & ~gold.isna()
    _refuse(
        cells,
        is_blind & ~typed.isin([*map(fold, VERDICTS), *map(fold, a.categories)]),
        lambda row: f"gold is {shown(str(gold[row]))}. Write one of {quoted(VERDICTS)}.",
    )
    picks = [is_blind & (typed == "a"), is_blind & (typed == "b")]
    names = np.select(picks, [first, second], np.asarray(gold)).tolist()
    winners = as_winners(pd.Categorical(names), a, b, partial(_refuse, cells))
    return pd.Series(winners, cells.index).astype(str)


def _scores(cells: pd.DataFrame, study: Study) -> pd.Series:
    gold = without_skips(pd.Categorical(cells["answer"]))
    if (words := as_two_words(gold)) is not None:
        return pd.Series(words, cells.index).astype(object)
    scale = study.scale_of(cells["axis"].iloc[0])
    scores = _numbers(cells, gold, fold(cells["column"].iloc[0]), in_points=scale[1] > 1)
    check_scores(scores, scale, partial(_refuse, cells))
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
