"""Verdicts on pairs: the slot that each names, and an item for each pair of systems."""

import numpy as np
import pandas as pd

from judgelab.frame import LENGTHS, UNNAMED_SYSTEMS, VERDICTS
from judgelab.reading import gold
from judgelab.reading.tidy.labels import rename_options, without_prose
from judgelab.reading.tidy.lines import Lines, stacked
from judgelab.reading.values import (
    Spellings,
    answers,
    bare_verdict,
    categorical,
    constant,
    counts,
    grouped,
    recoded,
    shown,
    slot_named,
    used,
)
from judgelab.study import Settings, fold, quoted

_DRAWS = {"c": "tie", "3": "tie", "0": "tie", "0.5": "tie", "none": "neither"}  # as some write them


def read_verdicts(
    lines: Lines, cells: pd.Categorical, header: str, swapped: pd.Categorical | None = None
) -> None:
    """One table's verdicts. `header` is empty where they come from several columns."""
    columns = lines.columns
    a, b = (columns.get(x, constant(None, len(lines))) for x in ("slot_a", "slot_b"))
    if len(a.categories) or len(b.categories):
        lines.reject(a.isna(), lambda _: "there is no slot_a")
        lines.reject(b.isna(), lambda _: "there is no slot_b")
        same = (b.set_categories(a.categories).codes == a.codes) & ~a.isna()
        lines.reject(same, lambda line: f"both slots hold {a[line]!r}")
    else:
        a, b = (constant(system, len(lines)) for system in UNNAMED_SYSTEMS)
    columns |= {"slot_a": a, "slot_b": b}
    if "gold" in columns:
        columns["gold"] = gold.with_slots_named(columns["gold"], a, b)
    if swapped is not None:
        cells = stacked([cells, swapped[lines.rows]])
        _add_other_order(lines)

    given = answers(used(cells), lines.tables[0].study)
    if not lines.are_checked and len(a.categories) < 2:  # or a long answer may name a system
        given = without_prose(lines, given)
    verdicts = recoded(given, slot_named, VERDICTS)
    # People often write the winner's name, which is clear unless a system is called A or B.
    if {*map(fold, VERDICTS)}.isdisjoint(map(fold, (*a.categories, *b.categories))):
        winner = recoded(given, fold)
        for verdict, slot in zip("AB", ("slot_a", "slot_b"), strict=True):
            inside = recoded(columns[slot], fold).set_categories(winner.categories)
            verdicts[(inside.codes == winner.codes) & ~given.isna()] = verdict
    columns["verdict"] = verdicts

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
            *_remedies(lines, given, words, unknown.sum() / (~given.isna()).sum(), header),
        )


def _add_other_order(lines: Lines) -> None:
    """Each line again, with the slots exchanged and without the odds of the first order."""
    size, before = len(lines), dict(lines.columns)
    lines.take(np.tile(np.arange(size), 2))
    blank = np.full(size, np.nan)
    for a, b in (("slot_a", "slot_b"), list(LENGTHS)[1:]):
        if a in before or b in before:
            lines.columns[a] = stacked([before.get(a, blank), before.get(b, blank)])
            lines.columns[b] = stacked([before.get(b, blank), before.get(a, blank)])
    for name in before:
        if name.startswith(("p_a", "logprob.")):
            lines.columns[name][size:] = np.nan


def _remedies(
    lines: Lines, given: pd.Categorical, words: list[str], share: float, header: str
) -> list[Settings]:
    if {*given.categories} <= {"0", "1"}:
        return [{"values": {"0": "A", "1": "B"}}, {"values": {"0": "B", "1": "A"}}]
    if all(bare_verdict(word) in _DRAWS for word in words):
        draws = {"values": {word: _DRAWS[bare_verdict(word)] for word in words}}
        return [draws, *[{"values": {"0": "A", "1": "B", "2": "tie"}}] * (words == ["0"])]
    if share > 0.5:
        return [{"columns": {"verdict": "", "label": header}}] if header else []
    return [{"missing": [*lines.tables[0].study.missing, *words]}] if len(words) <= 5 else []


def tidy_verdicts(lines: Lines) -> None:
    columns = lines.columns
    a, b = used(columns["slot_a"]), used(columns["slot_b"])
    if UNNAMED_SYSTEMS[0] in a.categories and not {*a.categories} <= {*UNNAMED_SYSTEMS}:
        is_unnamed = [not roles.has("slot_a") for roles in lines.roles]
        lines.refuse(
            np.repeat(is_unnamed, list(map(len, lines.tables)))[lines.rows],
            lambda _: "there is no slot_a or slot_b, as other files have. Add them.",
        )
    lines.refuse(a.isna(), lambda _: "there is no slot_a or slot_b. Add them.")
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
