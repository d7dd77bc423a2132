"""`groupby` for the long frames here: on integer codes, which is several times quicker."""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgestats import Array
from judgestats.arrays import first_rows


def codes(column: "pd.Series[Any]") -> Array:
    """Each value's place among the column's categories, or −1 where it is empty."""
    return np.asarray(column.array.codes)


def numbered(*keys: Any) -> Array:
    """`judgestats.numbered`, whose keys may be categorical columns."""
    return judgestats.numbered(*map(_integers, keys))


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


def sum_by(group: Any, values: Any, n_groups: int = 0) -> Array:
    """Each group's sum. That of booleans is a count."""
    values = np.asarray(values)
    sums = judgestats.Sets(_integers(group), n_groups).total(values)
    return sums.astype(int) if values.dtype.kind in "biu" else sums


def mean_by(group: Any, values: Any, weight: Any = None, n_groups: int = 0) -> Array:
    """`judgestats.mean_by`, for columns."""
    weight = None if weight is None else np.broadcast_to(weight, len(values))
    return judgestats.mean_by(_integers(group), np.asarray(values, float), weight, n_groups)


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
