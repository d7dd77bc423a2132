"""A person's answer in the judges' terms. A skip is no answer, and a typo stops the reading."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cache

import numpy as np
import pandas as pd

from judgelab.frame import DRAWS, UNNAMED_SYSTEMS
from judgelab.reading.values import (
    Spellings,
    in_order,
    label_spellings,
    recoded,
    shown,
    slot_named,
    typed_numbers,
    used,
)
from judgelab.study import Scale, Study, fold, quoted

_SKIP = re.compile(
    r"[-–—?.…_/]+|skip(ped)?|unsure|not sure|idk|dunno|(i )?(do not|don.?t) know|n/?a|tbd|todo"
)
# Each may be a skip, or a real label that no judge used.
_HEDGE = re.compile(
    r"x|none|unknown|unclear|uncertain|undecided|ambiguous|borderline|maybe|other|no idea"
    r"|not applicable|(cannot|can.?t|hard to) .*|#.*!|.*[?\ufffd].*"
)
# A label that no judge used is taken for a real one if this many items have it.
ITEMS_FOR_A_NEW_LABEL = 3

# Given which rows are wrong and a row's cause, it raises at the first.
Refuse = Callable[[np.ndarray, Callable[[int], str]], None]


def without_skips(gold: pd.Categorical, choices: Sequence[str] = ()) -> pd.Categorical:
    """`?`, `skip` and the like are no answer, unless they are among the choices."""
    real = set(map(fold, choices))

    def answer(cell: str) -> str | None:
        return None if _SKIP.fullmatch(fold(cell)) and fold(cell) not in real else cell

    return recoded(used(gold), answer)


def labels_by_axis(frame: pd.DataFrame) -> dict[str, list[str]]:
    """The labels to choose from for each question, and under "" all of them.

    Questions that have a label in common have all in common.
    """
    columns = [name for name in ("label", "gold") if name in frame]
    labels = list(dict.fromkeys(x for name in columns for x in frame[name].cat.categories))
    if "axis" not in frame:
        return {"": labels}
    used: dict[str, set[str]] = {axis: set() for axis in frame["axis"].cat.categories}
    for name in columns:
        for axis, label in frame[["axis", name]].drop_duplicates().dropna().to_numpy():
            used[axis].add(label)
    vocabularies = set(map(frozenset, used.values()))
    in_use = set[str]().union(*vocabularies)

    @cache
    def fitting(own: frozenset[str]) -> list[str]:
        of_others = in_use.difference(*(other for other in vocabularies if other & own))
        left = [label for label in labels if label not in of_others]
        return left if len(left) > 1 else labels

    return {"": labels} | {axis: fitting(frozenset(own)) for axis, own in used.items()}


def as_labels(
    gold: pd.Categorical,
    labels: list[str],
    study: Study,
    refuse: Refuse,
    items: np.ndarray | None = None,
    closed: bool = False,
) -> pd.Categorical:
    """Gold in the judges' spelling. `items` says which answers are about the same item.

    Judges may never use a label that people do, so a new one is kept if it looks real. That is
    not so where the list is `closed`, because the person was told to choose from it.
    """
    gold = recoded(without_skips(gold, labels), label_spellings(labels, gold.categories))
    about = pd.Series(np.arange(len(gold)) if items is None else items)
    is_new = ~gold.isna() & ~gold.isin(labels)
    n_items = about[is_new].groupby(np.asarray(gold[is_new])).nunique()
    # Gold that shares no label with the judges is in other words, such as 1 and 0 for yes and no.
    other_words = len(n_items) == len(gold.categories) and len(n_items) + len(labels) > 2

    known = list(labels)
    for name, count in n_items.sort_values(ascending=False, kind="stable").items():
        label = str(name)
        if study.labels or other_words or _HEDGE.fullmatch(fold(label)):
            continue
        is_usual = count >= ITEMS_FOR_A_NEW_LABEL and not closed
        is_expected = len(known) < 2 or fold(label) == fold(study.target or "")
        if (is_usual or is_expected) and not _is_typo(label, known):
            known.append(label)
    refuse(
        ~gold.isna() & ~gold.isin(known),
        lambda row: (
            f"the gold label {shown(str(gold[row]))} is not one of {quoted(known)}. Correct it, or "
            "rename it with --values OLD=NEW. If it means no answer, give --missing WORD; "
            "if it is a real label, list them all with --labels."
        ),
    )
    return gold.set_categories([*labels, *sorted(known[len(labels) :])])


def _is_typo(name: str, labels: list[str]) -> bool:
    """`unsafe` is close to `safe`, and `level 3` to `level 2`, but each is a label of its own."""
    name, keys = fold(name), [fold(label) for label in labels]
    if any(map(str.isdigit, name)):
        return False
    misspelt = any(abs(len(key) - len(name)) < 2 for key in get_close_matches(name, keys, 3, 0.66))
    return misspelt or any(key.startswith(name) or name.startswith(key) for key in keys)


def with_slots_named(gold: pd.Categorical, a: pd.Categorical, b: pd.Categorical) -> pd.Categorical:
    """Gold that is spelt as a verdict, such as `A>B`, names a slot in its own row."""
    systems = {*map(fold, (*a.categories, *b.categories))}
    verdicts = recoded(gold, lambda cell: None if fold(cell) in systems else slot_named(cell))
    if verdicts.categories.empty or ("0" in gold.categories and "0" not in systems):
        return gold  # beside a 0, a 1 need not be the first
    picks = [verdicts == "A", verdicts == "B", ~verdicts.isna()]
    cells = np.select(picks, list(map(np.asarray, (a, b, verdicts))), np.asarray(gold))
    return pd.Categorical(pd.array(cells, dtype=str))


def as_winners(
    gold: pd.Categorical, a: pd.Categorical, b: pd.Categorical, refuse: Refuse
) -> pd.Categorical:
    """Gold as the name of one of the systems `a` and `b`, or as a draw."""
    systems = a.categories.tolist()
    choices = list(dict.fromkeys([*systems, *DRAWS]))
    spelling = Spellings(choices)
    if tuple(systems) == UNNAMED_SYSTEMS:
        spelling |= {"a": systems[0], "b": systems[1]}
    gold = without_skips(gold, choices)
    winners = recoded(gold, lambda name: spelling.get(fold(name)), choices)
    fits = (winners.codes == a.codes) | (winners.codes == b.codes) | winners.isin(DRAWS)
    refuse(
        ~gold.isna() & ~fits,
        lambda row: (
            f"gold is {shown(str(gold[row]))}. It names the better system: "
            f"write one of {quoted([*sorted([str(a[row]), str(b[row])]), *DRAWS])}."
        ),
    )
    return winners


def as_two_words(gold: pd.Categorical) -> pd.Categorical | None:
    """Beside scores, gold may be one of two words. None if it is anything else."""
    words = recoded(without_skips(gold), Spellings())
    are_words = typed_numbers(pd.Categorical(words.categories), True)[1].all()
    return in_order(words) if are_words and len(words.categories) == 2 else None


def check_scores(gold: np.ndarray, scale: Scale, refuse: Refuse) -> None:
    low, high = scale
    refuse(
        (gold < low) | (gold > high),
        lambda row: f"the gold score {gold[row]:g} is outside {low:g} to {high:g}. Correct it.",
    )
