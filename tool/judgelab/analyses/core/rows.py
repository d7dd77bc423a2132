"""Which rows of the frame make the panel, and integer codes for their text columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from judgelab.errors import InputError, NotApplicable
from judgelab.frame import study_of
from judgelab.metrics import Array, Sample
from judgelab.metrics.groups import renumbered
from judgelab.study import READING_SETTINGS, Study, fold, suggest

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


def codes(column: pd.Series) -> tuple[Array, pd.Index]:
    """A number per row (−1 where it is empty), and the names that the numbers stand for."""
    column = column.astype("category")
    return column.cat.codes.to_numpy(np.int64), column.cat.categories


def used_codes(column: pd.Series) -> tuple[Array, pd.Index]:
    """As `codes` for a column without gaps, leaving out names that no row has."""
    numbers, names = codes(column)
    used = np.bincount(numbers, minlength=len(names)) > 0
    return (numbers, names) if used.all() else ((used.cumsum() - 1)[numbers], names[used])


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
    question = codes(frame["axis"])[0] + 1
    return human & (np.bincount(question, ~human) > 0)[question]


def arms_of(frame: pd.DataFrame) -> list[str]:
    """The panel's arms: `combined` first, then by how many items they cover."""
    if "arm" not in frame:
        return []
    sizes = frame[~is_reference(frame)].groupby("arm", observed=True)["item"].nunique()
    return sorted(sizes.index, key=lambda arm: (arm.casefold() != "combined", -sizes[arm], arm))


def panel_rows(frame: pd.DataFrame, arm: str | None = None) -> tuple[pd.DataFrame, str | None]:
    """The model judges' calls in one arm, and that arm. Arms are never pooled."""
    keep, arms = ~is_reference(frame), arms_of(frame)
    if arm is not None and not arms:
        raise InputError(f"--arm {arm!r} was given, but the data has no arms.")
    if arms:
        arm = find(arm or arms[0], arms, "--arm")
        keep &= (frame["arm"] == arm).to_numpy()
    return (frame if keep.all() else frame[keep]), arm


def question_of(frame: pd.DataFrame) -> str | None:
    """The one question that labels or verdicts answer, where the data names it."""
    asked = frame["axis"].dropna().unique() if "axis" in frame else []
    if len(asked) > 1:
        raise NotApplicable("takes one question at a time: select the rows of one `axis`")
    return str(asked[0]) if len(asked) else None


def item_keys(rows: pd.DataFrame) -> Array:
    """Per row, a number for what was judged: the item, or its output from one system."""
    item = codes(rows["item"])[0]
    if "system" not in rows:
        return item
    system, systems = codes(rows["system"])
    return item * (len(systems) + 1) + system + 1


def sample_of(rows: pd.DataFrame) -> Sample:
    """Each row in its cluster: by the `cluster` column, or else by its item."""
    cluster = codes(rows["item"])[0]
    if "cluster" in rows:
        named, names = codes(rows["cluster"])
        cluster = np.where(named < 0, len(names) + cluster, named)
    return Sample.in_clusters(renumbered(cluster))


def run_numbers(calls: pd.DataFrame) -> Array:
    return calls["run"].fillna(-1).to_numpy(int) if "run" in calls else np.zeros(len(calls), int)
