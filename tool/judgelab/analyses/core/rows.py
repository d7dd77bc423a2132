"""Checking a frame, and telling its rows apart: the raters' from the judges', and arm from arm."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.groups import codes
from judgelab.errors import InputError
from judgelab.frame import study_of
from judgelab.study import READING_SETTINGS, Study, fold, suggest
from judgestats import Array

TEXT_COLUMNS = (
    *("item", "judge", "system", "axis", "cluster", "category", "arm", "axis_order"),
    *("label", "verdict", "slot_a", "slot_b", "gold", "reason"),
)


def study_with(frame: pd.DataFrame, **settings: Any) -> Study:
    """The frame's settings, changed by those that leave the frame as it is."""
    as_read = study_of(frame)
    study = as_read.updated(**settings)
    for name in READING_SETTINGS:
        if getattr(study, name) != getattr(as_read, name):
            raise InputError(f"`{name}` changes how data is read: give it to judgelab.read.")
    return study


def checked(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its text as categories, which `merge` and `concat` turn back into strings."""
    for name in frame.columns:
        ours = name.removesuffix("_x")
        in_use = ours in (*TEXT_COLUMNS, "run", "human") or ours.startswith(("score.", "gold"))
        if in_use and ours not in frame:
            raise InputError(
                f"A merge has renamed the column {ours!r} to {name!r}. "
                'Give the merge suffixes=("", "_other").'
            )
    for name in ("item", "judge"):
        if name not in frame or frame[name].isna().any():
            raise InputError(f'Every row needs its {name}. If you merged, use how="left".')
    plain = [name for name in TEXT_COLUMNS if name in frame and frame[name].dtype != "category"]
    return frame.astype(dict.fromkeys(plain, "category")) if plain else frame


def find(name: str, choices: Iterable[str], option: str) -> str:
    """The choice that the user means, whatever its letter case."""
    choices = list(choices)
    alike = [choice for choice in choices if fold(choice) == fold(name)]
    if not alike:
        raise InputError(f"{option} {name!r} is not in the data. {suggest(name, choices)}")
    return name if name in alike else alike[0]


def is_reference(frame: pd.DataFrame) -> Array:
    """Rows by human raters, unless all that answer a question are human: they are its panel."""
    if "human" not in frame:
        return np.zeros(len(frame), bool)
    human = frame["human"].to_numpy(bool, na_value=False)
    if "axis" not in frame:
        return human & ~human.all()
    question = codes(frame["axis"].astype("category")).astype(int) + 1
    return human & (np.bincount(question, ~human) > 0)[question]


def arms_of(frame: pd.DataFrame) -> list[str]:
    """The panel's arms: `combined` first, then by how many items they cover."""
    if "arm" not in frame:
        return []
    sizes = frame[~is_reference(frame)].groupby("arm", observed=True)["item"].nunique()
    return sorted(sizes.index, key=lambda arm: (arm.casefold() != "combined", -sizes[arm], arm))
