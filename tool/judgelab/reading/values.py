"""Operations on whole columns that touch each distinct value once."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from judgelab.study import Study, fold

YES, NO = ("yes", "true", "y", "t", "1"), ("no", "false", "n", "f", "0")
BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
NULL_WORDS = {"", "null", "nan", "#n/a", "<na>"}
_NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", "-", "–", "—"}
_NUMBER = r"[-+]?\d*\.?\d+(?:e[-+]?\d+)?"
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_WHICH = r"(?:(?:model|system|assistant|response|answer|output|option|slot) ?)?"
_VERDICTS = {
    "A": rf"{_WHICH}\(?(a|1|left|first)\)?( (is )?(better|wins))?|a ?>+ ?b|b ?<+ ?a",
    "B": rf"{_WHICH}\(?(b|2|right|second)\)?( (is )?(better|wins))?|b ?>+ ?a|a ?<+ ?b",
    "tie": r"tied?|draw|equal|same|[ab] ?=+ ?[ab]|tie \(inconsistent\)|no preference",
    "both": r"both( ?(good|ok))?|tie \(both ?good\)",
    "neither": r"neither|both ?bad|tie \(both ?bad\)",
}
_SUCCESS = {"200", "ok", "stop", "end_turn", "done", "finished", "valid", "graded", "scored"}
_SUCCESS |= {"success", "successful", "succeeded", "complete", "completed"}
_NO_FAILURE = {*_SUCCESS, *NO, *_NO_NUMBER, "[]", "{}"}
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,3}|`)([^*_`\s](?:.*[^*_`\s])?)\1\.?")


class Spellings(dict[str, str]):
    """Gives each name its first spelling, whatever its case and spaces."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        super().__init__((fold(name), name) for name in names)

    def __call__(self, name: str) -> str | None:
        if not (key := fold(name)):
            return None
        return self.setdefault(key, key if re.fullmatch(r"-?\d+", key) else name.strip())


def label_spellings(
    labels: Sequence[str], seen: Iterable[str] = (), target: str | None = None
) -> Spellings:
    """Spellings under which `yes`, `true`, `y` and `1` are one label, unless `labels` has two.

    It is spelt as in `labels`, else as the target, else as first seen. Beside a `2` or an `m`,
    `1` and `n` stand for themselves.
    """
    stated, spelling = Spellings(labels), Spellings(labels)
    for name in seen:
        spelling(name)
    has_codes = any(len(key) == 1 and key not in YES + NO for key in spelling)
    for words in (YES[:2], NO[:2]) if has_codes else (YES, NO):
        present = [name for key, name in spelling.items() if key in words]
        if len(present) > 1 and not labels and target and fold(target) in words:
            present.insert(0, target)
        spelling |= {word: stated.get(word, present[0]) for word in words if present}
    return spelling


def categorical(codes: np.ndarray, names: Iterable[str]) -> pd.Categorical:
    categories: pd.Index = names if isinstance(names, pd.Index) else pd.Index(names, dtype=str)
    return pd.Categorical.from_codes(codes, categories, validate=False)


def constant(name: str | None, size: int) -> pd.Categorical:
    return categorical(np.full(size, 0 if name else -1, np.int8), [name] if name else [])


def looked_up(values: pd.Categorical, table: Sequence[Any], missing: Any) -> np.ndarray:
    """For each value its category's entry in `table`."""
    return np.array([*table, missing])[values.codes]


def recoded(
    values: pd.Categorical,
    rename: Callable[[str], str | None],
    categories: Sequence[str] | None = None,
) -> pd.Categorical:
    """Rename categories, merging those that end up alike. None makes a value missing."""
    names = [rename(name) for name in values.categories.tolist()]
    if categories is None:
        categories = [name for name in dict.fromkeys(names) if name is not None]
    code: dict[str | None, int] = {name: n for n, name in enumerate(categories)}
    return categorical(looked_up(values, [code.get(name, -1) for name in names], -1), categories)


def plain(cell: str) -> str:
    """A label without the Markdown emphasis around it."""
    match = _EMPHASIS.fullmatch(cell)
    return match[2] if match else cell


def answers(cells: pd.Categorical, study: Study, null_words: bool = True) -> pd.Categorical:
    """Answers renamed by `values`, without those that `missing` lists.

    What programs write for an empty cell, such as `null`, is missing too, unless `labels` lists it.
    """
    missing = {*map(fold, study.missing)}
    if null_words:
        missing |= NULL_WORDS - {*map(fold, study.labels or ())}
    renamed = {fold(old): new for old, new in study.values.items()}

    def answer(cell: str) -> str | None:
        name = renamed.get(fold(cell)) or renamed.get(fold(plain(cell)), plain(cell))
        return None if fold(name) in missing else name

    return recoded(cells, answer)


def bare_verdict(cell: str) -> str:
    return fold(cell).strip("[]*\"' ").replace("_", " ")


def slot_named(cell: str) -> str | None:
    """`[[A]]`, `model_a`, `left`, `1` and `A>B` are all `A`."""
    text = bare_verdict(cell)
    return next((x for x, pattern in _VERDICTS.items() if re.fullmatch(pattern, text)), None)


def says_success(cell: str) -> bool:
    return fold(cell) in _SUCCESS


def as_failures(cells: pd.Categorical) -> np.ndarray:
    """The rows that are true or hold an error: all but blanks, `false`, `ok` and the like."""
    return looked_up(cells, [fold(x) not in _NO_FAILURE for x in cells.categories.tolist()], False)


def as_false(cells: pd.Categorical) -> np.ndarray:
    return looked_up(cells, [fold(x) in NO for x in cells.categories.tolist()], False)


def counts(values: pd.Categorical) -> dict[str, int]:
    """How often each value occurs, the most usual first."""
    times = np.bincount(values.codes.astype(int) + 1, minlength=len(values.categories) + 1)[1:]
    order = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    return dict(zip(np.asarray(values.categories)[order], times[order].tolist(), strict=True))


def used(values: pd.Categorical) -> pd.Categorical:
    """Without the categories that do not occur."""
    occurs = np.zeros(len(values.categories) + 1, bool)
    occurs[values.codes] = True
    if occurs[:-1].all():
        return values
    codes = np.append(np.cumsum(occurs[:-1]) - 1, -1)
    return categorical(codes[values.codes], values.categories[occurs[:-1]])


def in_order(values: pd.Categorical) -> pd.Categorical:
    values = used(values)
    if values.categories.is_monotonic_increasing:
        return values
    return values.reorder_categories(values.categories.sort_values())


def under(named: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The entries such as `score.tone`, by what follows the dot."""
    start = f"{prefix}."
    return {name.removeprefix(start): x for name, x in named.items() if name.startswith(start)}


def shown(value: str | float) -> str:
    """A cell as a message quotes it."""
    if not isinstance(value, str):
        return str(value)
    return repr(value if len(value) <= 60 else value[:60] + "…")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] != value:
                raise ValueError(f"the key {key!r} comes twice")
    return record


DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def decoded(cell: str) -> Any:
    """The JSON object or list in a cell, or the list of words that pandas wrote there, or None."""
    try:
        if (cell := cell.lstrip()).startswith("['") and '"' not in cell:
            cell = cell.replace("'", '"')
        return DECODER.decode(cell) if cell.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def as_object(cell: object) -> dict[str, Any]:
    """The JSON object in a cell, or else an empty one."""
    value = decoded(cell) if isinstance(cell, str) else None
    return value if isinstance(value, dict) else {}


def as_number(text: str) -> float | None:
    return float(text) if re.fullmatch(_NUMBER, text) else None


def typed_numbers(
    cells: "pd.Categorical[Any]", decimal_comma: bool, in_points: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Numbers as people type them, such as `0,5` or `NA`; and which cells are not numbers.

    `80%` is 0.8, or 80 where the scale is `in_points`.
    """
    texts = [fold(cell).replace("−", "-") for cell in cells.categories.tolist()]
    decimal_comma |= any("," in text and not _MAYBE_THOUSANDS.fullmatch(text) for text in texts)

    def number(text: str) -> float | None:
        if text in _NO_NUMBER:
            return np.nan
        if text in BOOLEANS:
            return float(BOOLEANS[text])
        text = re.sub(r"(?<=\d) (?=\d{3}\b)", "", text)
        text = text.replace(",", ".") if decimal_comma else text
        match = re.fullmatch(rf"({_NUMBER})( ?%)?", text)
        return float(match[1]) / (100 if match[2] and not in_points else 1) if match else None

    numbers = [number(text) for text in texts]
    values = looked_up(cells, [np.nan if each is None else each for each in numbers], np.nan)
    return values, looked_up(cells, [each is None for each in numbers], False)


def numbers_in(
    plain: np.ndarray, words: pd.Categorical, decimal_comma: bool, study: Study | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The number in each of a column's cells or NaN, and the rows that hold something else.

    With a study the cells are answers, which its `values` and `missing` apply to.
    """
    for word in (*study.values, *study.missing) if study else ():
        if as_number(word) is not None:
            words = words.set_categories(words.categories.union([word])).copy()
            words[plain == float(word)] = word
    if words.categories.empty:
        return plain, np.zeros(len(plain), bool)
    scales = study.scale.values() if study and isinstance(study.scale, dict) else ()
    in_points = study is not None and max(x[1] for x in (*scales, study.scale_of(""))) > 1
    typed, wrong = typed_numbers(
        answers(words, study) if study else words, decimal_comma, in_points
    )
    return np.where(words.isna(), plain, typed), wrong


def grouped(keys: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct combinations of codes as they appear; also give where each first does."""
    joint, span = _joint(keys)
    if span < 64 * len(joint) and _n_different(joint, span) == len(joint):
        return np.arange(len(joint)), np.arange(len(joint))
    group = pd.factorize(joint)[0]
    return group, np.flatnonzero(np.diff(np.maximum.accumulate(group), prepend=-1))


def _joint(keys: Iterable[np.ndarray]) -> tuple[np.ndarray, int]:
    """One number for each combination of codes, and a bound on these numbers."""
    joint, span = np.zeros(1, np.int64), 1
    for key in keys:
        if (width := int(key.max(initial=0)) + 2) * span >= 2**62:
            joint, seen = pd.factorize(joint)
            span = len(seen)
        joint = joint * width + key
        joint += 1
        span *= width
    return joint, span


def _n_different(joint: np.ndarray, span: int) -> int:
    if span >= 64 * len(joint):
        return len(pd.unique(joint))
    occurs = np.zeros(span, bool)
    occurs[joint] = True
    return int(np.count_nonzero(occurs))


def n_distinct(*columns: pd.Categorical) -> int:
    """How many combinations of these columns' values occur."""
    return _n_different(*_joint(column.codes for column in columns))


def varies(values: pd.Categorical, *within: pd.Categorical) -> bool:
    """Whether rows that are alike in the other columns have different values, blanks aside."""
    given = ~values.isna()
    keys = [key[given] for key in within]
    return n_distinct(*keys, values[given]) > n_distinct(*keys)


def one_per_group(
    values: Any, given: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, tuple[int, int] | None]:
    """Each group's first row that is given, or -1; and two such rows whose values differ."""
    values = np.asarray(getattr(values, "codes", values))
    rows = np.flatnonzero(given)
    first = np.full(int(group.max()) + 1, len(values))
    np.minimum.at(first, group[rows], rows)
    clashes = rows[values[rows] != values[first[group[rows]]]]
    first[first == len(values)] = -1
    return first, (first[group[clashes[0]]], clashes[0]) if len(clashes) else None
