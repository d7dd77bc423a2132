"""A frame that `read` made, read again: checked anew, and otherwise as it was."""

from dataclasses import replace

import numpy as np
import pandas as pd

from judgelab.frame import Source, source_of

_COUNTS = ["n_judgments", "n_duplicates", "n_missing", "n_out_of_scale"]


def was_read(frame: pd.DataFrame) -> bool:
    return {"item", "judge", "settings", "source", *_COUNTS} <= {*frame.columns}


def as_records(frame: pd.DataFrame) -> pd.DataFrame:
    if "human" in frame:
        frame = frame.assign(judge_kind=np.where(frame["human"], "human", "model"))
    return frame.drop(columns=["settings", "source", *_COUNTS])


def with_earlier_counts(frame: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """What only the first reading knew: why an answer is absent, and how gold was drawn."""
    if len(frame) != len(earlier):
        return frame
    known = earlier.filter([*_COUNTS, "gold_chance", "gold_round"]).set_axis(frame.index)
    if "label" in frame or "verdict" in frame:
        known["n_missing"] = (frame["n_missing"] - known["n_out_of_scale"]).clip(lower=0)
    known["n_out_of_scale"] += frame["n_out_of_scale"]
    frame = frame.assign(**{name: known[name] for name in known.columns})
    order = dict.fromkeys([*earlier.columns, *frame.columns])
    return frame[[name for name in order if name in frame]]


def earlier_source(source: Source, earlier: pd.DataFrame) -> Source:
    first = source_of(earlier)
    return replace(first, texts=first.texts + [x for x in source.texts if x not in first.texts])
