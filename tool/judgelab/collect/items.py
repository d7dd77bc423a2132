"""The things to be judged, checked before any call is paid for."""

import json
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from judgelab.collect.rubric import Rubric
from judgelab.collect.validation import Name, validated
from judgelab.errors import InputError
from judgelab.frame import DRAWS
from judgelab.reading.text import numbered_lines
from judgelab.reading.texts import item_hash
from judgelab.study import fold, quoted

CARRIED = ("category", "cluster", "gold", "meta")  # repeated in each of an item's judgments

ItemKey = tuple[str, str | None]  # the item's id, and the system whose output is judged


class Item(BaseModel):
    """A line of the items file."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    item: Name
    text: str = Field(min_length=1)
    output: str | None = None
    system: Name | None = None
    answers: dict[Name, str] | None = None
    category: str | None = None
    cluster: str | None = None
    gold: Any = None
    meta: dict[str, Any] | None = None

    @property
    def key(self) -> ItemKey:
        return self.item, self.system

    @property
    def judged_text(self) -> str:
        """Everything of the item's that a judge may see, and so may quote."""
        parts = (self.category, self.text, self.output, *(self.answers or {}).values())
        return "\n".join(filter(None, parts))

    @cached_property
    def hash(self) -> str:
        return item_hash(self.text, self.answers, self.output)

    @cached_property
    def carried(self) -> dict[str, Any]:
        return {name: value for name in CARRIED if (value := getattr(self, name)) is not None}


def load_items(path: Path, rubric: Rubric, *, text_only: bool = False) -> dict[ItemKey, Item]:
    """The file's items, in order. `text_only` leaves out their `output` and `system`."""
    items: dict[ItemKey, Item] = {}
    namesakes: dict[str, Item] = {}
    spellings: dict[str, str] = {}
    left_out = False
    for number, line in numbered_lines(path):
        place = f"{path}, line {number}"
        fields = _object(line, place)
        if text_only and fields.keys() & {"output", "system"}:
            fields, left_out = fields | {"output": None, "system": None}, True
        item = validated(Item, fields, place)
        if items.setdefault(item.key, item) != item:
            raise InputError(
                f"{place}: an earlier, different item is also called {item.item!r}. "
                "If these are two systems' outputs, name each in `system`."
            )
        first, namesake = next(iter(items.values())), namesakes.setdefault(item.item, item)
        if problem := _rubric_misfit(item, rubric) or _file_misfit(item, first, namesake):
            raise InputError(f"{place}: {problem}.")
        if item.system and spellings.setdefault(fold(item.system), item.system) != item.system:
            raise InputError(f"{place}: system {item.system!r} is spelt another way further up.")
    if not items:
        raise InputError(f"{path}: no items.")
    if left_out:
        print(
            f"Judges do not see `output` or `system` in {path}, since judgelab 0.1.0 began this "
            "study without them. To have outputs judged, collect into another --out.",
            file=sys.stderr,
        )
    return items


def _object(line: str, place: str) -> dict[str, Any]:
    try:
        fields = json.loads(line, parse_constant=lambda _: None)
        # Half an emoji or an infinite number would only fail later, with calls under way.
        json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
        if not isinstance(fields, dict):
            raise ValueError("not an object")
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{place}: each line must be like {{"item": "q1", "text": "…"}} ({error}).'
        ) from None
    return fields


def _file_misfit(item: Item, first: Item, namesake: Item) -> str | None:
    """How the item clashes with the file's first item, or with the first that has its id."""
    for name in ("output", "system"):
        if (getattr(item, name) is None) != (getattr(first, name) is None):
            return f"either every item has `{name}` or none does, and this one is unlike the first"
    for name in ("category", "cluster"):
        if getattr(item, name) != getattr(namesake, name):
            return f"item {item.item!r} has another {name} for system {namesake.system!r}"
    return None


def _rubric_misfit(item: Item, rubric: Rubric) -> str | None:
    systems = list(item.answers or {})
    if rubric.verdicts and not len(systems) == len(set(map(fold, systems)) - set(DRAWS)) == 2:
        return 'a pair needs two systems, as in "answers": {"local": "…", "cloud": "…"}'
    if rubric.verdicts and (item.output is not None or item.system):
        return "a pair has its systems and their outputs in `answers`, not `system` or `output`"
    if systems and not rubric.verdicts:
        return "this rubric judges `text` and any `output`, so judges would never see `answers`"
    if rubric.show_category and not item.category:
        return "this rubric shows judges the item's category, and the item has none"
    if item.gold is None or item.gold == "":
        return None
    if rubric.axes:
        low, high = rubric.scale
        fits = isinstance(item.gold, dict) and all(
            score is None or (isinstance(score, int | float) and low <= score <= high)
            for score in item.gold.values()
        )
        return None if fits else f"gold must give a score from {low:g} to {high:g} for each axis"
    allowed = list(rubric.labels) or [*systems, *DRAWS]
    fits = fold(str(item.gold)) in map(fold, allowed)
    return None if fits else f"gold must be one of {quoted(allowed)}"
