"""How the tables of one summary share what they derive from the frame."""

from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

import pandas as pd

from judgelab.analyses.core.rows import checked, study_with
from judgelab.frame import source_of, stamped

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
    study = study_with(frame, **settings)
    return SharedFrame(stamped(checked(frame), study, source_of(frame)))


def shared(derive: Derivation) -> Derivation:
    """Work out `derive(frame, …)` once per frame from `with_settings`. Do not edit the result."""

    @wraps(derive)
    def kept(frame: pd.DataFrame, *arguments: Hashable) -> Any:
        frame, key = cast(SharedFrame, with_settings(frame)), (derive, *arguments)
        with frame.locks.setdefault(key, Lock()):  # a large summary runs its tables in threads
            if key not in frame.kept:
                frame.kept[key] = derive(frame, *arguments)
        return frame.kept[key]

    return cast(Derivation, kept)
