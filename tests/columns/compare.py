"""Setting a table against the rows that were expected of it, cell by cell."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pytest

import judgelab

from .textbook import Interval

# judgelab adds two pseudo-items, which move its ends a little from those of a plain jackknife.
# As shares of the expected width. In these studies, ignoring the clusters takes off about half.
SHIFT, NARROWER, WIDER = 0.25, 0.85, 1.3
CLOSE = 0.015  # for an interval that has a closed form, which the jackknife all but gives


def on(*names):
    """Run a test on each of these studies."""
    return pytest.mark.parametrize("data", names, indirect=True)


@cache
def table_of(name, data):
    return getattr(judgelab, name)(data.frame)


@dataclass(frozen=True)
class That:
    """A cell that is known by a condition, and not to the last digit."""

    description: str
    holds: Callable


def near(value, within):
    return That(f"{value} ± {within}", lambda cell: abs(cell - value) <= within)


def p_near(p, slack=0.1):
    """The degrees of freedom are only about the same, which matters more the smaller p is."""
    return That(f"about {p}", lambda cell: abs(np.log(cell / p)) <= 0.03 + slack * abs(np.log(p)))


def saying(*parts):
    return That(f"text with {parts}", lambda cell: all(part in cell for part in parts))


def check(table, expected, *keys):
    """`expected` has a dict for each row, found by `keys`. It must cover every column.

    An Interval under `x` stands for `x`, `x_low` and `x_high`. A cell that one row leaves out,
    and another has, must be empty.
    """
    expected, faults = [_cells(row) for row in expected], []
    columns = {name for row in expected for name in row}
    assert set(table.columns) - columns == set(), "no test checks these columns"
    assert columns - set(table.columns) == set(), "the table lacks these columns"
    found = {tuple(row[key] for key in keys): row for row in table.to_dict("records")}
    assert set(found) == {tuple(row[key] for key in keys) for row in expected}
    assert len(table) == len(expected)
    for row in expected:
        key = tuple(row[key] for key in keys)
        for name in table.columns:
            if not _matches(found[key], name, row.get(name)):
                cells = [found[key].get(name + end) for end in ("", "_low", "_high")]
                faults.append(f"{key}: {name} is {cells}, and should be {row.get(name)}")
    assert not faults, "\n".join(faults)


def _cells(row):
    """The ends of an interval are checked along with its value."""
    checked = That("checked with its value", lambda _: True)
    intervals = [name for name, value in row.items() if isinstance(value, Interval)]
    return row | {name + end: checked for name in intervals for end in ("_low", "_high")}


def _matches(row, name, wanted):
    if isinstance(wanted, That):
        return wanted.holds(row[name])
    if not isinstance(wanted, Interval):
        return _equal(row[name], wanted)
    value, low, high = (row[name + end] for end in ("", "_low", "_high"))
    width = wanted.high - wanted.low
    if wanted.exact:
        off = np.abs([low - wanted.low, high - wanted.high])
        undefined = np.isnan([low, high, width]).all()
        return _equal(value, wanted.value) and (undefined or (off <= CLOSE * width).all())
    return (
        _equal(value, wanted.value)
        and NARROWER * width <= high - low <= WIDER * width + 0.03
        and abs((low + high) - (wanted.low + wanted.high)) / 2 <= SHIFT * width
    )


def _equal(cell, wanted):
    if pd.isna(cell) or pd.isna(wanted):
        return pd.isna(cell) and pd.isna(wanted)
    return cell == wanted if isinstance(wanted, str) else abs(float(cell) - wanted) < 1e-7
