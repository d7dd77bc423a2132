"""What is kept of a long cell when a file is loaded, so that its texts are not held in memory."""

import re
from collections.abc import Sequence

from judgelab.reading.column import ABRIDGED
from judgelab.reading.limits import LABEL_LENGTH
from judgelab.reading.roles import names
from judgelab.reading.roles.assignment import own_field
from judgelab.reading.text import field_key
from judgelab.study import ANSWER_FIELDS, Study

# Each is SQL on a cell as it was parsed (`$raw`), as text (`$text`) and as JSON (`$json`).
WHOLE = "$text"
_IF_LONG = f"if(strlen($raw) > {LABEL_LENGTH + 2}"
_IF_PROSE = f"{_IF_LONG} AND NOT $raw ^@ '{{'"  # an object stays, for the fields inside it
_NOTHING = f"{_IF_LONG}, '{ABRIDGED}', $text)"
_ONLY_OBJECTS = f"{_IF_PROSE}, '{ABRIDGED}', $text)"
# A text must give the same hash from a file of any kind, so that its cluster stays one.
_HASH = f"{_IF_LONG} OR strlen($json) > {LABEL_LENGTH + 2}, '{ABRIDGED}' || hash($json), $text)"
_LENGTH = f"{_IF_PROSE}, '{ABRIDGED}' || length($text), $text)"
_LENGTH_AND_HASH = f"{_IF_PROSE}, '{ABRIDGED}' || length($text) || '.' || hash($text) % 10, $text)"
_INPUT = names.TEXT | names.CLUSTER
_OUTPUT = names.OUTPUT | names.PREDICTION | names.ANSWER_A | names.ANSWER_B


def kept_of(headers: Sequence[str], study: Study) -> list[str]:
    """For each column, as much as any role that it may get would need."""
    paths = [*study.columns.values(), *(study.axes or ()), *(study.judges or ())]
    paths += [part for path in paths for part in re.split("[+|]", path)]
    paths += [*study.humans, *(study.systems or ())]
    stated = {field_key(x) for path in paths for x in (path, path.partition(".")[0])}
    keys = [field_key(header) for header in headers]
    is_answered = ANSWER_FIELDS & {*keys, *study.columns} or study.axes or study.judges
    has_ids = "item" in keys or "item" in study.columns

    def kept(key: str) -> str:
        if key in stated:
            return WHOLE
        if key in _INPUT:
            return _HASH if has_ids and key not in names.CLUSTER_ID else WHOLE
        if key in _OUTPUT:
            return _LENGTH if "judge" in keys else _LENGTH_AND_HASH  # to compare the files
        if key in names.REPLY or (key == "reason" and "hashes" not in keys):
            return _NOTHING
        is_ours = own_field(key) or key in ("hashes", "items_file")
        is_id = any(key in usual for usual in (*names.ITEM, names.CONTEXT))
        if is_ours or is_id or not is_answered:
            return WHOLE
        return _NOTHING if "item" in keys and "judge" in keys else _ONLY_OBJECTS

    return list(map(kept, keys))
