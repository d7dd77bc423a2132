"""A frame that holds only what is known not to be text: numbers, ids and short names.

Everything in a report's folder is made from the frame, so what is not in it cannot leak.
"""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import asdict

import pandas as pd

from judgelab.frame import Source, source_of, stamped, study_of

IDS = ("item", "cluster")
NAMES = (
    *("judge", "system", "slot_a", "slot_b", "axis", "category", "arm"),
    *("label", "verdict", "gold"),
)
AN_ID = re.compile(r"(?!.*[A-Za-z]\W* +\W*[A-Za-z])[ -~]{1,80}")  # no two words in a row
# Up to four words, and no phrase in a script without spaces.
A_NAME = re.compile(r"(?!.*[^\x00-\x7f\s]{8})(?=.{1,80}\Z)\S+( +\S+){0,3}")
A_WORD = re.compile(r"[\w-]+")
A_REASON = re.compile(
    r"[A-Za-z0-9_-]{1,30}|cut off|out of scale|no likely digit|digits tied|timed out|http \d+"
    r"|rate limit(ed)?",
    re.IGNORECASE,
)
RARE = 0.01  # of the rows: so few with a label of several words may be a reply that went astray
LEFT_OUT = (
    "Covariates that are text, and notes that may quote the files, are left out: "
    "`judgelab summary` shows them."
)


def are_texts(ids: pd.Series) -> bool:
    """Some files name each item by its prompt. If one id is a text, the others are too."""
    return not all(AN_ID.fullmatch(str(one)) for one in ids.dropna().unique())


def without_texts(frame: pd.DataFrame) -> pd.DataFrame:
    """Any id or name that could be a text is replaced by its hash, and other words are dropped."""
    study, source = study_of(frame), source_of(frame)
    stated = json.dumps(asdict(study), ensure_ascii=False)

    seldom = _seldom_said(frame)

    def name(text: str) -> str:
        was_typed = json.dumps(text, ensure_ascii=False) in stated
        is_name = A_NAME.fullmatch(text) and (text not in seldom or A_WORD.fullmatch(text))
        return text if is_name or was_typed else _hashed(text)

    kept = {}
    for column, cells in frame.items():
        field, dot, own = str(column).partition(".")
        safe_column = field + dot + name(own) if dot else field
        if column in IDS:
            kept[field] = _renamed(cells, _hashed) if are_texts(cells) else cells
        elif cells.dtype.kind in "biuf":
            kept[safe_column] = cells
        elif field == "reason":
            kept[field] = cells.map(_reason, na_action="ignore").astype("category")
        elif field in NAMES:
            kept[safe_column] = _renamed(cells, name)
        elif column == "axis_order":
            kept[field] = _renamed(cells, lambda axes: json.dumps([*map(name, json.loads(axes))]))
    is_shorter = source.notes or any(c.startswith("meta.") and c not in kept for c in frame.columns)
    safe = Source(
        files=source.files,
        n_skipped=source.n_skipped,
        roles=[role | {"column": name(role["column"])} for role in source.roles],
        notes=[LEFT_OUT] if is_shorter else [],
        judges_left_out=[*map(name, source.judges_left_out)],
        are_runs_in_order=source.are_runs_in_order,
        question=source.question and name(source.question),
    )
    return stamped(pd.DataFrame(kept), study, safe)


def _seldom_said(frame: pd.DataFrame) -> set[str]:
    """A name recurs. A few words that stand on one item, or as a rare label, may quote it."""
    item = pd.Series(pd.factorize(frame["item"])[0], frame.index)
    names = [cells for column, cells in frame.items() if str(column).partition(".")[0] in NAMES]
    ends = [
        item.groupby(x, observed=True).agg(["min", "max"]) for x in names if x.dtype.kind == "O"
    ]
    both = pd.concat(ends).groupby(level=0, observed=True).agg({"min": "min", "max": "max"})
    shares = frame["label"].value_counts(normalize=True) if "label" in frame else pd.Series()
    strays = set(shares.index[shares < RARE]) - set(frame.get("gold", ()))
    return set(both.index[both["min"] == both["max"]]) | strays


def _reason(text: str) -> str:
    if A_REASON.fullmatch(text):
        return text
    return "content filter" if "filter" in text.lower() else "other"


def _renamed(cells: pd.Series, rename: Callable[[str], str]) -> pd.Series:
    return cells.astype("category").cat.rename_categories(lambda cell: rename(str(cell)))


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
