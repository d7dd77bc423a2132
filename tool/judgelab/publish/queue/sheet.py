"""The rows of a queue: the texts and the choices, with nothing that could sway a person."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from judgelab.frame import (
    DRAWS,
    LENGTHS,
    VERDICTS,
    names_under,
    shape_of,
    study_of,
    with_slots_swapped,
)
from judgelab.publish.queue.seal import sealed
from judgelab.reading.digests import digest
from judgelab.reading.gold.answers import labels_by_axis
from judgelab.reading.gold.cells import is_gold
from judgelab.reading.gold.gold_file import BETWEEN_CHOICES
from judgelab.reading.gold.keys import row_key
from judgelab.reading.gold.matching import SUBJECT, as_text, one_row_each
from judgelab.reading.texts import load_texts

SHOWN_TEXTS = ["text", "output", "answer_a", "answer_b"]  # never a judge's reply


@dataclass(frozen=True)
class Sheet:
    table: pd.DataFrame  # a row for each output and question; for scores, a column for each axis
    choices: list[list[str]]  # for each row; none for scores
    scales: dict[str, tuple[float, float]]  # for each column of scores
    best: dict[str, float]  # the better end of each scale
    has_pairs: bool
    n_named: int  # rows that name their systems, since nothing else says which output is meant

    @property
    def gold_columns(self) -> list[str]:
        return [name for name in self.table.columns if is_gold(name)]

    @property
    def not_blind(self) -> str:
        return (
            f"Not blind: {self.n_named:,} of {len(self.table):,} rows have no output to show, "
            "so they name the system to look up. Give the texts with --items FILE to hide it."
        )


def blind_sheet(frame: pd.DataFrame, sample: pd.DataFrame, seed: int) -> Sheet:
    """The sheet for the outputs that `draw_sample` drew.

    It leaves out the category, which may be the system or give the answer away.
    """
    rows = _rows_to_label(frame, sample, seed)
    shape, ids = shape_of(frame), _blind_ids(rows, frame)
    if shape == "verdicts":
        rows = _in_seeded_slots(rows, seed)
        is_named = _is_lost(rows, frame, ["length_a", "length_b"])
        rows.loc[is_named, ["answer_a", "answer_b"]] = ""
        hidden = rows["slot_a"].mask(is_named, "")
    else:
        # Without an output, a person may need the system's name to find the right one.
        needs_name = rows["has_twin"] | (rows["text"].isna() & (ids != rows["item"]))
        is_named = _is_lost(rows, frame, ["length"]) & needs_name
        hidden = rows["system"]

    study = study_of(frame)
    axes = {f"gold.{axis}": axis for axis in names_under(frame, "score")}
    scales = {column: study.scale_of(axis) for column, axis in axes.items()}
    choices = _choices(frame, rows, is_named)
    about = rows[[*SUBJECT, *SHOWN_TEXTS]].fillna("")
    about["item"] = rows["item"].where(is_named, ids)
    about["system"] = rows["system"].where(is_named, "")
    table = about.loc[:, about.ne("").any()].assign(
        **dict.fromkeys(axes or ["gold"], ""),
        choices=[BETWEEN_CHOICES.join(each) or _ranges(scales) for each in choices],
        chance=rows["chance"],
    )
    if rows["round"].max() > 1:
        table["round"] = rows["round"]
    table["key"] = list(map(row_key, rows["item"], hidden, rows["axis"]))
    best = {
        column: (min if study.lower_is_better_on(axis) else max)(scales[column])
        for column, axis in axes.items()
    }
    table = sealed(table, is_renamed=bool(study.values))
    return Sheet(table, choices, scales, best, shape == "verdicts", int(is_named.sum()))


def _ranges(scales: dict[str, tuple[float, float]]) -> str:
    ranges = {column: "from {:g} to {:g}".format(*scale) for column, scale in scales.items()}
    if len(set(ranges.values())) == 1:
        return ranges.popitem()[1]
    return ", ".join(f"{column} {each}" for column, each in ranges.items())


def _rows_to_label(frame: pd.DataFrame, sample: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A row for each question about each drawn output, with its texts, in the sample's order."""
    output = [name for name in ("item", "system") if name in frame]
    rows = one_row_each(frame, sample["item"])
    about = as_text(rows, [*SUBJECT, "cluster", "slot_a", "slot_b"])
    about = about.join([load_texts(rows)[SHOWN_TEXTS], rows.filter(list(LENGTHS))])
    about["has_twin"] = about.duplicated(["item", "axis", "text"], keep=False)
    drawn = sample.astype(dict.fromkeys(output, str)).assign(place=np.arange(len(sample)))
    rows = drawn.merge(about, on=output)

    # The outputs for one prompt stay together, in an order that says nothing about them.
    prompt = rows["cluster"].where(rows["cluster"] != "", rows["item"])
    rows["place"] = prompt.ne(prompt.shift()).cumsum()
    rows["lot"] = [digest(seed, *each) for each in zip(rows["item"], rows["system"], strict=True)]
    return rows.sort_values(["place", "lot", "axis"], ignore_index=True)


def _is_lost(rows: pd.DataFrame, frame: pd.DataFrame, lengths: list[str]) -> pd.Series:
    """Whether a row lacks one of the outputs that these lengths measure.

    Where both the item and the system have other outputs, the missing one was just empty. Outputs
    that were not drawn count too, and are known by their lengths.
    """
    parts = []
    for length in lengths:
        text, system = LENGTHS[length]
        side = pd.DataFrame({"item": rows["item"], "system": rows[system], "was_empty": False})
        if length in frame and system in frame:
            writers = frame[system][frame[length] > 0].unique()
            side["was_empty"] = rows[system].isin(writers) & ~(rows[length] > 0)
        parts.append(side.assign(given=rows[text].notna()))
    sides = pd.concat(parts)
    by_item, by_system = (sides.groupby(x)["given"].transform("any") for x in ("item", "system"))
    return ~(by_item & (by_system | sides["was_empty"])).groupby(level=0).all()


def _in_seeded_slots(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A coin for each pair says which answer is A, whatever order the judges saw."""
    first_by_name = np.array([digest(seed, "slots", item) < "8" for item in rows["item"]])
    swapped = (rows["slot_a"] < rows["slot_b"]) != first_by_name
    return with_slots_swapped(rows, swapped)


def _choices(frame: pd.DataFrame, rows: pd.DataFrame, is_named: pd.Series) -> list[list[str]]:
    if shape_of(frame) == "scores":
        return [[] for _ in rows.index]
    if shape_of(frame) == "labels":
        of_axis = labels_by_axis(frame)
        return [of_axis[axis] for axis in rows["axis"]]
    return [
        [*sorted([a, b]), *DRAWS] if named else list(VERDICTS)
        for a, b, named in zip(rows["slot_a"], rows["slot_b"], is_named, strict=True)
    ]


def _blind_ids(rows: pd.DataFrame, frame: pd.DataFrame) -> pd.Series:
    """Ids without the systems' names: `q1 (x vs y)` is `q1`, and `gpt-4o/17` is `…/17`."""
    ids = [
        item.removesuffix(f" ({a} vs {b})").removesuffix(f" ({b} vs {a})")
        for item, a, b in zip(rows["item"], rows["slot_a"], rows["slot_b"], strict=True)
    ]
    systems = [
        x for name in ("system", "slot_a") if name in frame for x in frame[name].cat.categories
    ]
    # A name of one or two characters counts only as a word of its own.
    patterns = [
        re.escape(name) if len(name) > 2 else rf"(?<![^\W_]){re.escape(name)}(?![^\W_])"
        for name in sorted(systems, key=len, reverse=True)
    ]
    if patterns:
        names = re.compile("|".join(patterns), re.IGNORECASE)
        blind = {item: names.sub("…", item) for item in set(ids)}
        ids = [blind[item] for item in ids]
    return pd.Series(ids, rows.index, dtype=str)
