"""What importers share: a tool's values as our names and texts, and records in groups."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from judgelab.reading.text import Record

Key = TypeVar("Key", bound=Hashable)
NAME_LENGTH = 60
_MEANINGFUL = re.compile(
    r"run|arm|axis|cluster|judge_kind|slot_[ab]|.*(gold|truth|label|verdict|winner).*"
)

T = TypeVar("T")


def has_more_to_read(columns: set[str]) -> bool:
    """Whether columns that a tool does not write may hold answers or tell calls apart. Such a
    table is somebody's own, and the ordinary reader gives each column its role."""
    return any(map(_MEANINGFUL.fullmatch, columns))


def name_of(value: Any) -> str:
    """An id or a name as text. Anything else raises TypeError, which marks the line as bad."""
    if isinstance(value, (str, int)) and (name := str(value).strip()):
        return name
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    raise TypeError(f"{json.dumps(value, default=str)[:NAME_LENGTH]} stands for a name")


def optional_name(value: Any) -> str | None:
    return None if is_blank(value) else name_of(value)


def is_blank(value: Any) -> bool:
    return value is None or value == "" or value != value  # only NaN differs from itself


def text_of(value: Any) -> str | None:
    """Text as it is, the texts of chat messages or their parts joined, and anything else as JSON.

    >>> text_of([{"role": "user", "content": [{"type": "text", "text": "Hello"}]}, "again"])
    'Hello\\n\\nagain'
    """
    if value is None or isinstance(value, str):
        return value
    if is_blank(value):
        return None
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(text_of, value)))
    if isinstance(value, dict) and "content" in value and {"role", "type"} & {*value}:
        return text_of(value["content"])
    if isinstance(value, dict) and "type" in value and value["type"] in value:
        # A part such as {"type": "image", "image": …} may hold megabytes that nobody can read.
        return text_of(value["text"]) if value["type"] == "text" else None
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def text_of_fields(fields: Record) -> str | None:
    """A lone field's text, or a line for each field."""
    if len(fields) == 1:
        return text_of(*fields.values())
    return "\n".join(f"{name}: {text_of(fields[name])}" for name in sorted(fields)) or None


def by_system(systems: Iterable[str], outputs: Iterable[Any]) -> dict[str, str]:
    """A pair's `answers`: the text of each output that is given."""
    texts = zip(systems, map(text_of, outputs), strict=True)
    return {system: text for system, text in texts if text is not None}


def facts_in(metadata: Record | None) -> Record:
    """`category` and `meta`, from the single values among a sample's metadata."""
    facts = {k: v for k, v in (metadata or {}).items() if isinstance(v, str | int | float)}
    category = facts.pop("category", None)
    return {"category": None if is_blank(category) else str(category), "meta": facts}


def text_digest(text: str) -> str:
    """Ten characters that stand for a text, however it is spaced."""
    words = " ".join(text.split())
    return hashlib.sha256(words.encode(errors="backslashreplace")).hexdigest()[:10]


def named_after(text: str) -> str:
    """A name for something that has no id. It is the same in any file and any order.

    >>> named_after(" Why\\n not? "), len(named_after("Why? " * 100))
    ('Why not?', 72)
    """
    text = " ".join(text.split())
    return text if 0 < len(text) <= NAME_LENGTH else f"{text[:NAME_LENGTH]}… {text_digest(text)}"


def numbered(names: Mapping[Key, str]) -> dict[Key, str]:
    """The names, with a number after those that several keys share.

    >>> numbered({0: "a", 1: "b", 2: "a"})
    {0: 'a #1', 1: 'b', 2: 'a #2'}
    """
    times = Counter(names.values())
    seen: Counter[str] = Counter()
    distinct = {}
    for key, name in names.items():
        seen[name] += 1
        distinct[key] = name if times[name] == 1 else f"{name} #{seen[name]}"
    return distinct


def file_names(paths: list[Path]) -> dict[Path, str]:
    """Each file's name without its ending. Of two that are alike, with the folder that differs."""
    stems = {path: Path(path.name.removesuffix(".gz")).stem for path in paths}
    for stem, alike in [(stems[each[0]], each) for each in groups(paths, stems.get)]:
        levels = zip(*(reversed(path.absolute().parent.parts) for path in alike), strict=False)
        if folders := next((names for names in levels if len({*names}) > 1), None):
            stems |= {path: f"{x}/{stem}" for path, x in zip(alike, folders, strict=True)}
    return numbered(stems)


def sections(prompt: object, heading: re.Pattern[str]) -> list[tuple[str, str]]:
    """Each heading in a judge's prompt, which the pattern captures, with the text under it."""
    pieces = heading.split(text_of(prompt) or "")
    return [(line, body.strip("\n")) for line, body in zip(pieces[1::2], pieces[2::2], strict=True)]


def groups(records: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """The records that share each value of the key, in the order in which they come."""
    by_key = defaultdict(list)
    for record in records:
        by_key[key(record)].append(record)
    return list(by_key.values())


def varying(records: Iterable[Record], field: str, within: list[str]) -> set[Any]:
    """The values of the fields `within` that come with more than one value of `field`.

    >>> varying([{"q": 1, "a": "x"}, {"q": 1, "a": "y"}, {"q": 2, "a": "x"}], "a", within=["q"])
    {1}
    """
    key, first = itemgetter(*within), dict[Any, Any]()
    return {key(x) for x in records if first.setdefault(key(x), x[field]) != x[field]}
