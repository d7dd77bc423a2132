"""Ids are exact text. These are the cases in which two spellings are surely, or likely, one id."""

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.reading.tidy.lines import Lines
from judgelab.reading.values import grouped, n_distinct, recoded
from judgelab.study import fold, quoted


def refuse_respelt_judges(lines: Lines) -> None:
    """`gpt` and `GPT` that share no question look like one judge, mistyped."""
    items, judges = lines.columns["item"], lines.columns["judge"]
    first: dict[str, str] = {}
    for judge in judges.categories:
        other = first.setdefault(fold(judge), judge)
        if other == judge:
            continue
        own, others = (np.flatnonzero(judges == name) for name in (judge, other))
        asked = grouped([items.codes, lines.columns.get("axis", items).codes])[0]
        if not np.isin(asked[own], asked[others]).any():
            raise InputError(
                f"{lines.place(own[0])}: judge {judge!r} is spelt {other!r} at "
                f"{lines.place(others[0])}. Use one spelling, or names that clearly differ."
            )


def match_respelt_items(lines: Lines) -> None:
    """pandas makes the id 7 into `7.0`, and a spreadsheet makes `007` into 7.

    The first is undone. The second may be two items, and is an error only if it isolates a judge.
    """
    items, judges = lines.columns["item"], lines.columns["judge"]
    alike = _alike_ids(items, judges)
    if whole := {x: x[:-2] for ids in alike for x in ids if x.endswith(".0") and x[:-2] in ids}:
        items = lines.columns["item"] = recoded(items, lambda name: whole.get(name, name))
    alike = [ids for ids in alike if len({whole.get(x, x) for x in ids}) > 1]
    if not alike:
        return
    n_judges = np.bincount(items.codes[grouped([items.codes, judges.codes])[1]])
    has_company = np.bincount(judges.codes, n_judges[items.codes] > 1) > 0
    lines.refuse(
        items.isin([name for ids in alike for name in ids]) & ~has_company[judges.codes],
        lambda line: (
            f"judge {judges[line]!r} shares no item with the others, who spell ids such as "
            f"{items[line]!r} with other capitals or zeros. Use one spelling."
        ),
    )
    lines.notes.append(f"Ids such as {quoted(alike[0])} are read as different items.")


def _alike_ids(items: pd.Categorical, judges: pd.Categorical) -> list[list[str]]:
    """Groups of ids that differ only in capitals and zeros, of which no judge answered two."""
    n_calls = len(items.categories) * len(judges.categories)
    if n_calls <= len(items) and n_distinct(items, judges) == n_calls:
        return []
    loose = [name.lower().removesuffix(".0").lstrip("0") for name in items.categories.tolist()]
    if len(set(loose)) == len(loose):
        return []
    ids = pd.DataFrame({"item": items.categories, "loose": loose})
    ids = ids[ids.duplicated("loose", keep=False)]
    calls = pd.DataFrame({"item": items, "judge": judges}).drop_duplicates().merge(ids)
    different = calls["loose"][calls.duplicated(["loose", "judge"])]
    return (
        ids[~ids["loose"].isin(different)].groupby("loose", sort=False)["item"].agg(list).tolist()
    )
