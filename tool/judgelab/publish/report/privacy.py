"""Some files name each item by its prompt, so leaving the texts out must reach the ids too."""

import hashlib

import pandas as pd

from judgelab.frame import TEXTS

# Four words, more characters than any id needs, or a phrase in a script without spaces.
PROSE = r"\S+\s+\S+\s+\S+\s+\S|.{81}|[^\x00-\x7f]{8}"


def are_texts(ids: pd.Series) -> bool:
    return bool(pd.Series(ids.dropna().unique()).astype(str).str.contains(PROSE).any())


def without_texts(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame without text columns, and with a hash for each id where ids read as texts."""
    frame = frame.drop(columns=list(TEXTS), errors="ignore")
    for name in ("item", "cluster"):
        if name in frame and are_texts(frame[name]):
            frame[name] = frame[name].astype("category").cat.rename_categories(_hashed)
    return frame


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
