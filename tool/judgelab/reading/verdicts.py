"""Verdicts on pairs: the slot that each names, and an item for each pair of systems."""

import re

import numpy as np
import pandas as pd

from judgelab.frame import UNNAMED_SYSTEMS, VERDICTS
from judgelab.reading import gold
from judgelab.reading.labels import rename_options
from judgelab.reading.lines import Lines, Remedy
from judgelab.reading.values import (
    Spellings,
    answers,
    categorical,
    constant,
    counts,
    grouped,
    recoded,
    shown,
    used,
)
from judgelab.study import fold, quoted

_WHICH = r"(?:(?:model|system|assistant|response|answer|output|option|slot) ?)?"
_SPELLINGS = {
    "A": rf"{_WHICH}\(?(a|1|left|first)\)?( (is )?(better|wins))?|a ?>+ ?b|b ?<+ ?a",
    "B": rf"{_WHICH}\(?(b|2|right|second)\)?( (is )?(better|wins))?|b ?>+ ?a|a ?<+ ?b",
    "tie": r"tied?|draw|equal|same|[ab] ?=+ ?[ab]|tie \(inconsistent\)|no preference",
    "both": r"both( ?(good|ok))?|tie \(both ?good\)",
    "neither": r"neither|both ?bad|tie \(both ?bad\)",
}
_LIKELY = {"c": "tie", "3": "tie", "0": "tie", "0.5": "tie", "none": "neither"}


def _bare(cell: str) -> str:
    return fold(cell).strip("[]*\"' ").replace("_", " ")


def _slot_named(cell: str) -> str | None:
    """`[[A]]`, `model_a`, `left`, `1` and `A>B` are all `A`."""
    text = _bare(cell)
    return next((x for x, pattern in _SPELLINGS.items() if re.fullmatch(pattern, text)), None)


def read_verdicts(lines: Lines, cells: pd.Categorical, header: str) -> None:
    """One table's verdicts. `header` is empty where they come from several columns."""
    given = answers(used(cells), lines.tables[0].study)
    a, b = (lines.columns.get(x, constant(None, len(lines))) for x in ("slot_a", "slot_b"))
    verdicts = recoded(given, _slot_named, VERDICTS)
    # People often write the winner's name, which is clear unless a system is called A or B.
    if {*map(fold, VERDICTS)}.isdisjoint(map(fold, (*a.categories, *b.categories))):
        winner = recoded(given, fold)
        for verdict, slot in zip("AB", (a, b), strict=True):
            inside = recoded(slot, fold).set_categories(winner.categories)
            verdicts[(inside.codes == winner.codes) & ~given.isna()] = verdict

    if (unknown := verdicts.isna() & ~given.isna()).any():
        words = list(counts(given[unknown]))
        if "0" in words:  # so 1 need not be the first
            unknown |= given.isin(["1", "2"])
        lines.reject(
            unknown,
            lambda line: f"the verdict is {shown(str(given[line]))}, not one of {quoted(VERDICTS)}",
            "Say what it means with --values OLD=NEW or --missing WORD. If it names the winner, "
            "give --column slot_a=NAME --column slot_b=NAME. If these are labels, give "
            f"--column label={header or 'NAME'}.",
            _remedy(lines, given, words, unknown.sum() / (~given.isna()).sum(), header),
        )
    if len(a.categories) or len(b.categories):
        lines.reject(a.isna(), lambda _: "there is no slot_a")
        lines.reject(b.isna(), lambda _: "there is no slot_b")
        same = (b.set_categories(a.categories).codes == a.codes) & ~a.isna()
        lines.reject(same, lambda line: f"both slots hold {a[line]!r}")
    lines.columns |= {"verdict": verdicts, "slot_a": a, "slot_b": b}


def _remedy(
    lines: Lines, given: pd.Categorical, words: list[str], share: float, header: str
) -> Remedy:
    if {*given.categories} <= {"0", "1"}:
        return {"values": {"0": "A", "1": "B"}}
    if all(_bare(word) in _LIKELY for word in words):
        return {"values": {word: _LIKELY[_bare(word)] for word in words}}
    if share > 0.5:
        return {"columns": {"label": header}} if header else None
    if len(words) > 5:
        return None
    return {"missing": [*lines.tables[0].study.missing, *words]}


def tidy_verdicts(lines: Lines) -> None:
    columns = lines.columns
    a, b = used(columns["slot_a"]), used(columns["slot_b"])
    if not len(a.categories):
        a, b = (constant(system, len(a)) for system in UNNAMED_SYSTEMS)
    lines.refuse(a.isna(), lambda _: "there is no slot_a or slot_b, as other files have. Add them.")
    systems = sorted({*a.categories, *b.categories})
    a, b = a.set_categories(systems), b.set_categories(systems)
    columns |= {"slot_a": a, "slot_b": b, "verdict": columns["verdict"].set_categories(VERDICTS)}
    if len(systems) > 2:
        ids, columns["item"] = columns["item"], _item_per_pair(columns["item"], a, b)
        if columns["item"] is not ids:
            columns.setdefault("cluster", ids)
    rename_options(columns, Spellings(VERDICTS))
    if "gold" in columns:
        columns["gold"] = gold.as_winners(columns["gold"], a, b, lines.refuse)


def pair_suffix(low: pd.Index, high: pd.Index) -> pd.Index:
    return " (" + low + " vs " + high + ")"


def _item_per_pair(items: pd.Categorical, a: pd.Categorical, b: pd.Categorical) -> pd.Categorical:
    low, high = np.minimum(a.codes, b.codes), np.maximum(a.codes, b.codes)
    group, first = grouped([items.codes, low, high])
    if len(first) == len(items.categories):
        return items
    ids, systems = items.codes[first], a.categories
    names = items.categories[ids]
    with_pair = names + pair_suffix(systems[low[first]], systems[high[first]])
    codes, names = pd.factorize(names.where(np.bincount(ids)[ids] == 1, with_pair), sort=True)
    return categorical(codes[group], names)
