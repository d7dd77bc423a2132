"""The settings of a study: the same names in Python, `study.toml`, notebooks and options."""

import math
import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from difflib import get_close_matches
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any

from judgelab.errors import InputError, file_error

Settings = dict[str, Any]  # keywords for `Study.updated`

# The fields of a record, which `columns` maps to the user's own names.
NESTED_FIELDS = ("scores", "gold", "logprobs", "meta")
FIELDS = (
    *("item", "judge", "label", "axis", "score", "verdict", "slot_a", "slot_b"),
    *("system", "cluster", "category", "judge_kind", "run", "arm", "axis_order", "reason"),
    *("text", "output", "answers", "answer_a", "answer_b", "reply"),
    *("length", "length_a", "length_b", "p_a", "swapped", "failed", "succeeded"),
    *NESTED_FIELDS,
)
ANSWER_FIELDS = frozenset({"label", "verdict", "score", "scores"})

PARTS = ("item", "judge", "system", "axis", "run")  # what `stack` may find in a column's name
OTHER_AXES = "*"  # in a table of scales, the key for every axis that it does not name
Scale = tuple[float, float]


@dataclass(frozen=True)
class Layout:
    """How a file's cells become judgments. Options, `study.toml` and a stop all spell this."""

    sheet: tuple[str, ...] | None = None
    rows: str | None = None
    stack: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    axes: tuple[str, ...] | None = None
    judges: tuple[str, ...] | None = None
    humans: tuple[str, ...] = ()
    systems: tuple[str, ...] | None = None
    values: dict[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    scale: Scale | dict[str, Scale] | None = None
    labels: tuple[str, ...] | None = None
    ordered: bool = False
    shuffled: bool = False
    skip_bad_lines: bool = False

    def stated_scale(self, axis: str) -> Scale | None:
        if not isinstance(self.scale, dict):
            return self.scale
        by_key = {fold(name): scale for name, scale in self.scale.items()}
        return by_key.get(fold(axis), by_key.get(OTHER_AXES))

    def scale_of(self, axis: str) -> Scale:
        """The lowest and the highest score on an axis."""
        return self.stated_scale(axis) or (0.0, 1.0)


# These decide what the frame holds, so only `read` takes them.
READING_SETTINGS = (*(each.name for each in fields(Layout)), "gold")


@dataclass(frozen=True)
class Study(Layout):
    gold: tuple[str, ...] = ()
    items: str | None = None
    provenance: str | None = None

    # What to ask of them.
    target: str | None = None
    effect: float | None = None
    gold_sample: str | None = None
    baseline: str | None = None
    lower_is_better: bool | tuple[str, ...] = False  # on every axis, or on those named
    arm: str | None = None
    consensus: float = 1.0
    bins: int = 5
    correlation_flag: float = 0.6
    iai_gate: float = 0.8
    min_alpha: float = 0.667
    tolerance: float = 0.125
    discordance: float | None = None
    margin: float = 0.1
    fail_if_worse: float | None = None
    trust_judges: bool = False
    spend: float | None = None
    call_cost: float = 1.0
    label_cost: float | None = None

    def lower_is_better_on(self, axis: str) -> bool:
        if isinstance(self.lower_is_better, bool):
            return self.lower_is_better
        return fold(axis) in map(fold, self.lower_is_better)

    def updated(self, **settings: Any) -> "Study":
        """This study with the given settings checked and put in place. None means not given."""
        changes = {}
        for name, value in settings.items():
            if name not in _RULES:
                raise InputError(f"Unknown setting {name!r}. {suggest(name, _RULES)}")
            if value is None:
                continue
            convert, wanted = _RULES[name]
            try:
                changes[name] = convert(value)
            except InputError:
                raise
            except (TypeError, ValueError):
                raise InputError(f"{name} must be {wanted}, not {value!r}.") from None
        for name in ("columns", "values"):
            changes[name] = getattr(self, name) | changes.get(name, {})
        return replace(self, **changes)

    def stated(self) -> dict[str, Any]:
        """The settings that differ from the defaults, as keywords for `updated`."""
        defaults = asdict(Study())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}


def overlaid(settings: Settings, more: Settings) -> Settings:
    """Settings with more on top. The tables `columns` and `values` keep their other entries."""
    tables = {x: dict(settings.get(x) or {}) | more[x] for x in ("columns", "values") if x in more}
    return settings | more | tables


def load_study(path: Path) -> tuple[Study, dict[str, Study]]:
    """The settings in a study file: those for any data file, and those for each one it names."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        files = settings.pop("files", {})
        if not isinstance(files, dict) or not all(isinstance(t, dict) for t in files.values()):
            raise InputError('Settings for one file go under a heading like [files."name.jsonl"].')
        for table in (settings, *files.values()):
            _resolve_paths(table, path.parent)
        shared = Study().updated(**settings)
        return shared, {name: shared.updated(**table) for name, table in files.items()}
    except OSError as error:
        raise file_error(path, error) from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}. Text needs straight quotes.") from None
    except InputError as error:
        raise InputError(f"{path}: {error.message}") from None


def _resolve_paths(settings: dict[str, Any], folder: Path) -> None:
    """Paths in a study file start from its folder."""

    def resolved(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(resolved, value))
        return folder / Path(value).expanduser() if isinstance(value, str) else value

    for name in settings.keys() & {"gold", "items"}:
        settings[name] = resolved(settings[name])


@lru_cache(maxsize=2**14)
def fold(text: str) -> str:
    """What spellings of one label or name share: `Yes` and ` yes.`, or `2` and `2.0`."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if not text.endswith((".", "0")):  # most words, and the rest takes three times as long
        return text
    text = re.sub(r"(?<=\w)\.$", "", text)
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists them."""
    by_key = {fold(choice): choice for choice in choices}
    if near := get_close_matches(fold(word), by_key, n=1):
        return f"Did you mean {by_key[near[0]]!r}?"
    return f"The choices are {quoted(by_key.values())}."


def quoted(names: Iterable[str], most: int = 20) -> str:
    """Names as a message lists them: each in quotes, and no more than `most`."""
    shown = [repr(name) for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _flag(value: Any) -> bool:
    _require(value in (True, False))
    return bool(value)


def _text(value: Any) -> str:
    _require(isinstance(value, str | Real) and bool(str(value).strip()))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _number(value: Any) -> float:
    _require(isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value))
    return float(value)


def _within(allowed: Callable[[float], bool], kind: type = float) -> Callable[[Any], float]:
    def convert(value: Any) -> float:
        _require(allowed(_number(value)))
        return kind(value)

    return convert


def _scale(value: Any) -> Scale:
    low, high = map(_number, value)
    _require(low < high)
    return low, high


def _scales(value: Any) -> Scale | dict[str, Scale]:
    if isinstance(value, Mapping) and value:
        return {_text(axis): _scale(scale) for axis, scale in value.items()}
    return _scale(value)


def _direction(value: Any) -> bool | tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [axis for axis, is_lower in value.items() if _flag(is_lower)]
    return (_words(value) or False) if isinstance(value, list | tuple) else _flag(value)


def _pattern(value: Any) -> str:
    parts = re.findall(r"\{([^{}]*)\}", value)
    _require(0 < len(parts) == len({*parts} & {*PARTS}))
    return value


def _names(value: Any) -> tuple[str, ...]:
    _require(not isinstance(value, str | Mapping | set))
    names = tuple(_text(name).strip() for name in value)
    _require(0 < len(names) == len(set(map(fold, names))))
    return names


def _words(value: Any) -> tuple[str, ...]:
    """A list that may repeat itself, or one word alone."""
    words = [value] if isinstance(value, str | Real | os.PathLike) else value
    texts = (os.fspath(word) if isinstance(word, os.PathLike) else word for word in words)
    return tuple(dict.fromkeys(_text(text).strip() for text in texts))


def _paths(value: Any) -> tuple[str, ...]:
    paths = [value] if isinstance(value, str | os.PathLike) else value
    return tuple(os.fspath(path) for path in paths)


def _renaming(value: Any) -> dict[str, str]:
    _require(isinstance(value, Mapping))
    return {_text(old): _text(new) for old, new in value.items()}


def _gold_sample(value: Any) -> str:
    design = fold(_text(value)).replace("_", "-")
    _require(design in ("random", "by-label", "selected"))
    return design


def _columns(value: Any) -> dict[str, str]:
    _require(isinstance(value, Mapping))
    columns: dict[str, str] = {}
    for name, theirs in value.items():
        if isinstance(theirs, Mapping):  # TOML reads `meta.length = "n"` as a table
            columns |= _columns({f"{name}.{key}": inner for key, inner in theirs.items()})
            continue
        ours, dot, key = _text(name).strip().partition(".")
        if fold(ours) not in (NESTED_FIELDS if dot else FIELDS):
            raise InputError(
                f"columns: {name!r} is not one of judgelab's fields, which go on the left, "
                f'as in item = "id". {suggest(name, FIELDS)}'
            )
        if isinstance(theirs, list | tuple):  # an id over several columns
            theirs = "+".join(map(_text, theirs))
        columns[fold(ours) + dot + key] = theirs if theirs == "" else _text(theirs)  # "" ignores it
    return columns


_FLAG = (_flag, "true or false")
_SHARE = (_within(lambda x: 0 <= x <= 1), "a number from 0 to 1")
_AMOUNT = (_within(lambda x: x > 0), "a number above 0")
_NAMES = (_names, 'a list of different names, such as ["a", "b"]')
_RULES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "sheet": (_words, 'a list of sheets, such as ["ratings"]'),
    "rows": (_text, 'a dotted path, such as "reviews.*"'),
    "stack": (
        _pattern,
        f'a pattern such as "{{system}}_{{axis}}", with parts from {quoted(PARTS)}',
    ),
    "scale": (_scales, "two numbers, the lower first, such as [1, 5], or a table of them by axis"),
    "labels": _NAMES,
    "ordered": _FLAG,
    "columns": (_columns, 'a table from our field to your column, such as {item = "id"}'),
    "axes": _NAMES,
    "judges": _NAMES,
    "systems": _NAMES,
    "skip_bad_lines": _FLAG,
    "humans": (_words, 'a list of judges, columns or files, such as ["ann", "bob"]'),
    "values": (_renaming, 'a table from old answers to new, such as {partial = "refusal"}'),
    "missing": (_words, 'a list of words, such as ["N/A", "error"]'),
    "shuffled": _FLAG,
    "gold": (_paths, "the path of a filled queue, or a list of them"),
    "items": (os.fspath, "the path of a file with the items' texts"),
    "gold_sample": (_gold_sample, '"random", "by-label" or "selected"'),
    "baseline": (_text, "the name of a system"),
    "lower_is_better": (_direction, 'true, false or a list of axes, such as ["harm"]'),
    "provenance": (_text, "text"),
    "target": (_text, "the name of a system or a label"),
    "effect": (_within(lambda x: 0 < x < 100), "percentage points, above 0 and below 100"),
    "arm": (_text, "the name of an arm"),
    "consensus": (_within(lambda x: 0.5 < x <= 1), "a share of the judges, above 0.5 and up to 1"),
    "bins": (_within(lambda x: 2 <= x <= 1000 and x % 1 == 0, int), "a whole number, 2 to 1000"),
    "correlation_flag": _SHARE,
    "iai_gate": _SHARE,
    "min_alpha": _SHARE,
    "tolerance": _SHARE,
    "discordance": _SHARE,
    "margin": _SHARE,
    "fail_if_worse": (_within(lambda x: 0 <= x <= 100), "percentage points, from 0 to 100"),
    "trust_judges": _FLAG,
    "spend": _AMOUNT,
    "call_cost": _AMOUNT,
    "label_cost": _AMOUNT,
}
