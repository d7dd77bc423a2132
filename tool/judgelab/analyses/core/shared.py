"""How the tables of one summary share what they derive from the frame."""

from collections.abc import Callable, Hashable
from functools import wraps
from inspect import signature
from threading import Lock
from typing import Any, TypeVar, cast

import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import source_of, stamped, study_of
from judgelab.study import READING_SETTINGS

TEXT_COLUMNS = (
    *("item", "judge", "system", "axis", "cluster", "category", "arm", "axis_order"),
    *("label", "verdict", "slot_a", "slot_b", "gold", "reason"),
)
Derivation = TypeVar("Derivation", bound=Callable[..., Any])


class SharedFrame(pd.DataFrame):
    """A frame that nobody edits. Anything that pandas derives from it is an ordinary frame."""

    _internal_names_set = {*pd.DataFrame._internal_names_set, "kept", "locks"}  # type: ignore[attr-defined]  # noqa: RUF012

    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__(frame)  # type: ignore[call-arg]
        self.kept: dict[Hashable, Any] = {}
        self.locks: dict[Hashable, Lock] = {}


def with_settings(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """A frame from `read`, checked, and with these settings. One that is None is left as it was."""
    if isinstance(frame, SharedFrame) and all(value is None for value in settings.values()):
        return frame
    as_read = study_of(frame)
    study = as_read.updated(**settings)
    for name in READING_SETTINGS:
        if getattr(study, name) != getattr(as_read, name):
            raise InputError(f"`{name}` changes how data is read: give it to judgelab.read.")
    return SharedFrame(stamped(_checked(frame), study, source_of(frame)))


def shared(derive: Derivation) -> Derivation:
    """Work out `derive(frame, …)` once per frame from `with_settings`. Do not edit the result."""
    defaults = [parameter.default for parameter in signature(derive).parameters.values()][1:]

    @wraps(derive)
    def kept(frame: pd.DataFrame, *given: Hashable) -> Any:
        arguments = *given, *defaults[len(given) :]
        frame, key = cast(SharedFrame, with_settings(frame)), (derive, *arguments)
        with frame.locks.setdefault(key, Lock()):  # a large summary runs its tables in threads
            if key not in frame.kept:
                frame.kept[key] = derive(frame, *arguments)
        return frame.kept[key]

    return cast(Derivation, kept)


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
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
