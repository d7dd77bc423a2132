"""`groupby` for the long frames here: on integer codes, which is several times quicker."""

from typing import Any

import numpy as np
import pandas as pd

from judgestats import Array, ratio


def codes(column: "pd.Series[Any]") -> Array:
    """Each value's place among the column's categories, or −1 where it is empty."""
    return np.asarray(column.array.codes)  # type: ignore[attr-defined]


def numbered(*keys: Any) -> Array:
    """A number from 0 for each combination of keys that occurs, in their sorted order.

    A key is a categorical column, or integers from 0.

    >>> numbered([70, 3, 70], [1, 0, 0]).tolist()
    [2, 0, 1]
    """
    number = _integers(keys[0]).astype(np.int64, copy=False)
    for key in map(_integers, keys[1:]):
        size = int(key.max(initial=0)) + 1
        if int(number.max(initial=0)) * size > 2**62:
            number = numbered(number)
        number = number * size
        number += key
    largest = number.max(initial=-1)
    if largest > 8 * len(number):
        return np.unique(number, return_inverse=True)[1]
    used = np.zeros(largest + 1, bool)
    used[number] = True
    return number if used.all() else (used.cumsum() - 1)[number]


def grouped(rows: pd.DataFrame, *by: str) -> tuple[pd.DataFrame, Array]:
    """A table with a row per group, which holds its keys; and each row's place in that table."""
    group = numbered(*(rows[name] for name in by))
    return as_text(rows[list(by)].take(first_rows(group))), group


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table numbered from 0, with plain text in place of categories."""
    names = table.select_dtypes("category").columns
    return table.astype(dict.fromkeys(names, "str")).reset_index(drop=True)


def with_columns(rows: pd.DataFrame, **columns: object) -> pd.DataFrame:
    """As `assign`, which would copy each array."""
    return pd.concat([rows, pd.DataFrame(columns, rows.index, copy=False)], axis=1)


def first_rows(group: Array) -> Array:
    """For each group in turn, the position of its first row."""
    position = np.empty(int(group.max(initial=-1)) + 1, int)
    position[group[::-1]] = np.arange(len(group))[::-1]
    return position


def sum_by(group: Any, values: Any, n_groups: int = 0) -> Array:
    """Each group's sum. That of booleans is a count."""
    values = np.asarray(values)
    sums = np.bincount(_integers(group), values, n_groups)
    return sums.astype(int) if values.dtype.kind in "biu" else sums


def mean_by(group: Any, values: Any, weight: Any = 1.0, n_groups: int = 0) -> Array:
    """Each group's mean, leaving out NaN. It is NaN where nothing is known.

    >>> mean_by([0, 0, 0, 1], [1, 2, np.nan, np.nan]).tolist()
    [1.5, nan]
    """
    values = np.asarray(values, float)
    known = ~np.isnan(values)
    if known.all() and np.ndim(weight) == 0:
        total = sum_by(group, values, n_groups)
        return ratio(total, np.bincount(_integers(group), minlength=n_groups))
    weight, values = np.where(known, weight, 0.0), np.where(known, values, 0.0)
    return ratio(sum_by(group, weight * values, n_groups), sum_by(group, weight, n_groups))


def commonest(group: Any, values: Any, n_groups: int, most: int, weight: Any = 1.0) -> Array:
    """Ranks × groups: each group's commonest value, its next, and so on; then NaN.

    >>> commonest([0, 0, 0, 1], [5, 7, 7, 5], 2, 2).tolist()
    [[7.0, 5.0], [5.0, nan]]
    """
    value, names = pd.factorize(np.asarray(values), sort=True)
    cell = numbered(group, value + 1)
    first, n = first_rows(cell), sum_by(cell, np.broadcast_to(weight, len(cell)))
    counts = pd.DataFrame({"group": np.asarray(group)[first], "value": value[first], "n": n})
    counts = counts[counts["value"] >= 0]
    top = counts.sort_values("n", ascending=False, kind="stable").groupby("group").head(most)
    rank = top.groupby("group").cumcount().to_numpy()
    ranked = np.full((rank.max(initial=0) + 1, n_groups), np.nan)
    ranked[rank, top["group"]] = names[top["value"]]
    return ranked


def _integers(key: Any) -> Array:
    if isinstance(getattr(key, "dtype", None), pd.CategoricalDtype):
        numbers = codes(key)
        if numbers.min(initial=0) < 0:  # empty values form a last group
            return np.where(numbers < 0, len(key.dtype.categories), numbers.astype(int))
        return numbers
    return np.asarray(key)
