"""What is kept of a long cell in a large file, so that its texts are not held in memory."""

import re
from collections.abc import Sequence

import pandas as pd

from judgelab.reading import names
from judgelab.reading.cells import FILE
from judgelab.reading.column import ABRIDGED, as_text
from judgelab.reading.limits import LABEL_LENGTH
from judgelab.reading.load.database import database
from judgelab.reading.text import field_key
from judgelab.reading.values import recoded
from judgelab.study import ANSWER_FIELDS, Layout

# Each is SQL on a cell as it was parsed (`$raw`), as text (`$text`) and as JSON (`$json`).
WHOLE = "$text"
_LONG = LABEL_LENGTH + 2  # bytes, with its quotes
_IF_LONG = f"if(strlen($raw) > {_LONG}"
_IS_NESTED = "($raw ^@ '{' OR $raw ^@ '[')"
_IF_PROSE = f"{_IF_LONG} AND NOT {_IS_NESTED}"
_NOTHING = f"{_IF_LONG}, '{ABRIDGED}', $text)"
_HASH = f"{_IF_LONG} OR strlen($json) > {_LONG}, '{ABRIDGED}' || hash($json), $text)"
# The last digit tells outputs of one length apart.
_LENGTH = f"{_IF_PROSE}, '{ABRIDGED}' || length($text) || '.' || hash($text) % 10, $text)"
_ONLY_NESTED = f"{_IF_PROSE}, '{ABRIDGED}' || hash($raw) % 100, $text)"
_SOME_NESTED = f"{_IF_LONG} AND {_IS_NESTED} AND hash($raw) % 32 > 0, '{ABRIDGED}', {_ONLY_NESTED})"
_OUTPUT = names.OUTPUT | names.PREDICTION | names.ANSWER_A | names.ANSWER_B


def stated_keys(layout: Layout) -> set[str]:
    """The columns that a layout names, and those that these are inside."""
    paths = [*layout.columns.values(), *(layout.axes or ()), *(layout.judges or ())]
    paths += [part for path in paths for part in re.split("[+|]", path)]
    paths += [*layout.humans, *(layout.systems or ())]
    return {field_key(x) for path in paths for x in (path, path.partition(".")[0])}


def kept_of(headers: Sequence[str], layout: Layout, n_files: int) -> list[str]:
    """For each column, as much as any role that it may get would need."""
    stated, keys = stated_keys(layout), [field_key(header) for header in headers]
    is_answered = ANSWER_FIELDS & {*keys, *layout.columns} or layout.axes or layout.judges
    has_ids = "item" in keys or "item" in layout.columns
    # With no other judge to compare, any text may show that the labels are the gold.
    fields = {*keys, *(field for field, path in layout.columns.items() if path not in ("", FILE))}
    is_alone = n_files == 1 and _may_take_labels(keys, layout) and not {"judge", "gold"} & fields

    def kept(key: str) -> str:
        if key in stated:
            return WHOLE
        if key in names.TEXT | names.CLUSTER:
            return _HASH if has_ids and key not in names.CLUSTER_ID else WHOLE
        if key in _OUTPUT:
            return WHOLE if is_alone else _LENGTH
        if key in names.REPLY or (key == "reason" and "hashes" not in keys):
            return _NOTHING
        is_ours = names.own_field(key) or key in ("hashes", "items_file")
        is_id = any(key in usual for usual in (*names.ITEM, names.CONTEXT))
        if is_ours or is_id or is_alone or not is_answered:
            return WHOLE
        return _SOME_NESTED if "item" in keys and "judge" in keys else _ONLY_NESTED

    return list(map(kept, keys))


def _may_take_labels(keys: list[str], layout: Layout) -> bool:
    """Whether a column could be read as the judge's labels without the user saying so."""
    is_stated = ANSWER_FIELDS & {*layout.columns} or layout.axes or layout.judges
    answers = [key for key in keys if key in names.ANSWER and key not in names.VERDICT]
    return not is_stated and any(key != "score" for key in answers)


def searched_replies(headers: Sequence[str]) -> list[str]:
    """The columns whose first rows are needed whole, to be held against the labels."""
    has_other_answers = {*map(field_key, headers)} & (ANSWER_FIELDS - {"label"})
    return [] if has_other_answers else [x for x in headers if x in names.ANY_REPLY]


def hashed(texts: pd.Categorical) -> pd.Categorical:
    """Long texts as a large file's are kept, so that one cluster may span files of any size."""
    cells = {as_text([x])[1:-1]: x for x in texts.categories if not x.startswith(ABRIDGED)}
    long = [quoted for quoted in cells if len(quoted.encode()) > _LONG]
    if not long:
        return texts
    with database() as db:
        db.connection.register("texts", pd.DataFrame({"text": [cells[x] for x in long]}))
        given, marks = db.arrays(
            f"SELECT text, '{ABRIDGED}' || hash(to_json(text)::VARCHAR) FROM texts"
        )
    short = dict(zip(given, marks, strict=True))
    return recoded(texts, lambda text: short.get(text, text))
