"""The tidy frame that `read` gives and every analysis takes.

One row per call: a distinct item, system, question, judge, arm, run, slot order and axis order.
Lines that score different axes of one call share a row. Text columns are categorical, and NaN is a
missing answer.

Always there:
    item, judge       ids as text
    n_judgments       distinct calls that the row stands for, nulls too
    n_missing, n_out_of_scale, n_duplicates      what intake counted for the row
    settings, source  the same JSON in every row: see `study_of` and `source_of`

One of three shapes:
    label             categories are the stated labels in order, else those seen, sorted
    score.<axis>      a float on the user's scale; NaN if missing, out of scale or not asked
    verdict, slot_a, slot_b      categories are VERDICTS; both slots share the sorted system names

Only where the input has them:
    system            with labels or scores: what wrote the output. An item occurs once per system
    axis              with labels or verdicts: the question, where there are several
    cluster           rows that share it are not independent. Without it, each item is a cluster
    category, arm     text
    human             True for a human rater
    run               an integer
    axis_order        a JSON list of axis names, as text
    gold, gold.<axis> a label, system, `tie`, `both` or `neither`; or a float. Alike in all rows of
                      an item, system and question
    gold_chance       where a queue gave the reference: the chance that it had of drawing the item
    gold_round        the round of the queue that drew it
    p_a               beside a verdict: the judge's probability that slot A is better
    reason            why an answer is missing, as `collect` stored it
    length            characters in the judged output; for a pair, length_a and length_b by slot
    logprob.<option>  a float; NaN if the option was not returned
    meta.<name>       a float, a nullable boolean or text

Texts stay in the files until `reading.texts.load_texts` fetches those of a few rows. Those of
a DataFrame are in the frame, as the columns TEXTS.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.study import Study

Shape = Literal["labels", "scores", "verdicts"]
VERDICTS = ("A", "B", "tie", "both", "neither")
DRAWS = VERDICTS[2:]  # the verdicts that name no winner
# What tells one row from another, of those columns that a frame has.
CALL = ("item", "system", "axis", "judge", "arm", "run", "slot_a", "slot_b", "axis_order")
TEXTS = ("text", "output", "answer_a", "answer_b", "reply")
# For each length, the text that it measures and the column that names the text's author.
LENGTHS = {
    "length": ("output", "system"),
    "length_a": ("answer_a", "slot_a"),
    "length_b": ("answer_b", "slot_b"),
}
UNNAMED_SYSTEMS = ("system A", "system B")  # for verdicts that come without slots


@dataclass(frozen=True)
class Source:
    """Where the rows came from, and how they were read."""

    files: list[str] = field(default_factory=list)
    n_skipped: int = 0  # bad lines
    roles: list[dict[str, str]] = field(default_factory=list)  # the rows of `column_roles`
    notes: list[str] = field(default_factory=list)  # sentences on what was left out or assumed
    judges_left_out: list[str] = field(default_factory=list)  # without the user asking
    texts: list[dict[str, Any]] = field(default_factory=list)  # where `load_texts` looks
    are_runs_in_order: bool = True  # false if their names did not say which came last
    question: str = ""  # the name of the axis, where labels answer just one


def stamped(frame: pd.DataFrame, study: Study, source: Source) -> pd.DataFrame:
    """Settings go in a column because, unlike `attrs`, a column survives merge and concat."""

    def constant(value: dict[str, Any]) -> "pd.Categorical[str]":
        text = json.dumps(value, ensure_ascii=False)
        return pd.Categorical.from_codes(np.zeros(len(frame), np.int8), pd.Index([text]))

    return frame.assign(settings=constant(study.stated()), source=constant(asdict(source)))


def study_of(frame: pd.DataFrame) -> Study:
    """The settings that the frame was read with."""
    if not isinstance(frame, pd.DataFrame) or "settings" not in frame:
        raise InputError(
            "This is not a frame from judgelab.read, or it has lost its `settings` column, which "
            "holds the scale and the order of the labels. Keep that column, or pass the data "
            "through judgelab.read(…) with its settings."
        )
    stated = _distinct(frame["settings"])
    if len(stated) == 0:
        raise InputError("The frame has no judgments.")
    if len(stated) > 1:
        raise InputError(
            f"These rows were read with different settings: {stated[0]} and {stated[1]}. "
            "Read the files together, in one call of judgelab.read."
        )
    return Study().updated(**json.loads(stated[0]))


def source_of(frame: pd.DataFrame) -> Source:
    """Where the frame's rows came from; for frames that were concatenated, all their sources."""
    texts = _distinct(frame["source"]) if "source" in frame else []
    parts = [Source(**json.loads(text)) for text in texts]
    return Source(
        [file for part in parts for file in part.files],
        sum(part.n_skipped for part in parts),
        [role for part in parts for role in part.roles],
        [note for part in parts for note in part.notes],
        [judge for part in parts for judge in part.judges_left_out],
        [shelf for part in parts for shelf in part.texts],
        all(part.are_runs_in_order for part in parts),
        next((part.question for part in parts), ""),
    )


def _distinct(column: pd.Series) -> list[str]:
    if column.dtype == "category" and len(column.cat.categories) == 1:
        column = column.dropna().head(1)  # as `read` made it, so one row speaks for all
    return column.dropna().unique().tolist()


def shape_of(frame: pd.DataFrame) -> Shape:
    if "verdict" in frame:
        return "verdicts"
    return "labels" if "label" in frame else "scores"


def with_slots_swapped(rows: pd.DataFrame, swapped: pd.Series | np.ndarray) -> pd.DataFrame:
    """A copy in which these rows have the system, length and text of A in B, and of B in A."""
    rows = rows.copy()
    for a, b in (("slot_a", "slot_b"), ("length_a", "length_b"), ("answer_a", "answer_b")):
        if a in rows and b in rows:
            rows[a], rows[b] = rows[a].mask(swapped, rows[b]), rows[b].mask(swapped, rows[a])
    return rows


def names_under(frame: pd.DataFrame, prefix: str) -> list[str]:
    """The axes, options or covariates: `names_under(frame, "score")` gives `["R", "D"]`."""
    start = f"{prefix}."
    return [name.removeprefix(start) for name in frame.columns if name.startswith(start)]
