"""Users' names, cut to fit a figure and still told apart."""

from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix
from unicodedata import bidirectional, east_asian_width

from judgelab.plots.style import one_line


def short(name: object, width: int = 30) -> str:
    """At most `width` ordinary letters wide. Names often differ at the end, so the middle goes."""
    text = one_line(name)
    if len(text) > (room := _room(text, width)):
        text = f"{text[: room // 2]}…{text[-((room - 1) // 2) :]}"
    # A left-to-right mark keeps an Arabic name from pulling what follows to its other side.
    if any(bidirectional(letter) in ("R", "AL") for letter in text):
        return f"{text}\u200e"
    return text


def shortened(names: Iterable[object], width: int = 36) -> list[str]:
    """As `short`, but names that would look alike show the part in which they differ."""
    texts = [one_line(name) for name in names]
    alike = defaultdict(list)
    for text in dict.fromkeys(texts):
        alike[short(text, width)].append(text)
    labels = {group[0]: label for label, group in alike.items()}
    for group in (group for group in alike.values() if len(group) > 1):
        room = _room(group[0], width) - 2
        shared = len(commonprefix(group))  # noqa: RUF071 (these are names, not paths)
        start = max(shared - room // 4, 0)
        parts = [f"{text[: room // 3]}…{text[start:][: room - room // 3]}…" for text in group]
        if len(set(parts)) < len(parts):
            parts = [f"{part} #{number}" for number, part in enumerate(parts, 1)]
        labels |= dict(zip(group, parts, strict=True))
    return [labels[text] for text in texts]


def _room(text: str, width: int) -> int:
    """How many of this text's letters are as wide as `width` ordinary ones."""
    sizes = [
        1.8 if letter in "MW" or east_asian_width(letter) in "WF" else 1 + 0.2 * letter.isupper()
        for letter in text
    ]
    return round(width * len(sizes) / sum(sizes)) if text else width
