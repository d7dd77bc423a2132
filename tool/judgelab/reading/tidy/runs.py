"""Runs' names as numbers, in order of time where the names tell it."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from judgelab.reading.values import looked_up
from judgelab.study import fold

_NUMBER = re.compile(r"(\d+)")
_MONTHS = {"%b %Y", "%B %Y"}  # which pandas does not guess
_MOST_GUESSES = 40  # names from which a date's format is guessed


def numbered_runs(runs: pd.Categorical) -> np.ndarray:
    """Whole numbers as they are, and names by their rank. A line with none is the first run."""
    names = runs.categories.tolist()
    if all(name.isdecimal() and len(name) < 19 for name in names):
        numbers = [int(name) for name in names]
        return looked_up(runs, numbers, min([1, *numbers]))
    first = 2 if runs.isna().any() else 1
    in_order = in_time_order(names) or sorted(names, key=_natural)
    ranks = {name: n for n, name in enumerate(in_order, first)}
    return looked_up(runs, [ranks[name] for name in names], 1)


def in_time_order(names: list[str]) -> list[str] | None:
    """By date, or by the one number that changes. None if the names do not say which came last.

    >>> in_time_order(["1/4/2027", "12/28/2026"]), in_time_order(["week 10", "week 9"])
    (['12/28/2026', '1/4/2027'], ['week 9', 'week 10'])
    >>> in_time_order(["1/4/2027", "2/3/2027"]), in_time_order(["9f3c", "41ab"])
    (None, None)
    """
    if orders := _orders_by_date(names):
        return list(orders.pop()) if len(orders) == 1 else None
    parts = [_NUMBER.split(fold(name)) for name in names]
    if len({tuple(each[::2]) for each in parts}) > 1:
        return None
    numbers = list(zip(*(each[1::2] for each in parts), strict=True))
    has_one_counter = sum(len({*each}) > 1 for each in numbers) < 2
    if has_one_counter or all(len(year) == 4 for year in numbers[0]):
        return sorted(names, key=_natural)
    return None


def _orders_by_date(names: list[str]) -> set[tuple[str, ...]]:
    """An order for each format, day first or month first, that reads every name as a date."""
    texts = [fold(name).title() for name in names]
    with warnings.catch_warnings(action="ignore"):  # about the day being first after all
        formats = {
            guess_datetime_format(text, dayfirst=day_first and not text[:4].isdecimal())
            for text in texts[:_MOST_GUESSES]
            for day_first in (False, True)
        }
    orders = set()
    for one in (x for x in formats | _MONTHS if x and "%Y" in x):
        dates = pd.to_datetime(texts, format=one, errors="coerce", utc=True)
        if not dates.hasnans:
            orders.add(tuple(names[n] for n in dates.argsort()))
    return orders


def _natural(name: str) -> list[str | int]:
    """A sort key that puts `run2` before `run10`."""
    return [int(part) if n % 2 else part for n, part in enumerate(_NUMBER.split(fold(name)))]
