"""Every two judges' cross table, by sparse products: items are never listed pair by pair."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from judgelab.analyses.core.groups import grouped, numbered
from judgelab.errors import NotApplicable
from judgestats import Array, Sample
from judgestats.arrays import first_rows

# All pairs of 63 judges. Beyond that, a table would grow with the square of the panel.
MOST_PAIRS = 2000
DENSE = 0.25  # from this share of filled cells, a plain product is quicker


def cross_tables(
    rows: pd.DataFrame, said: list[str], apart: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per axis and pair of judges; and per `pair`, a `count` of units for each two answers.

    `rows` has a row per `unit` and `judge`, and may have a `count`. The columns that are `said`
    come back with `_a` and `_b`. Units that differ in a column of `apart` are counted apart.
    """
    (judges, judge), unit = grouped(rows, "axis", "judge"), numbered(rows["unit"])
    ones = np.ones(len(rows))

    def together(left: Array, right: Array, among: Any = True) -> Any:
        a = scipy.sparse.csr_array((ones * rows.get("count", 1) * among, (unit, left)))
        b = scipy.sparse.csr_array((ones, (unit, right)))
        a.eliminate_zeros()
        if min(x.nnz / np.prod(x.shape) for x in (a, b)) > DENSE:
            a, b = a.toarray(), b.toarray()
        return scipy.sparse.coo_array(a.T @ b)

    if unit.max(initial=-1) + 1 == len(rows):
        raise NotApplicable("needs two judges who answered the same item")
    shared = scipy.sparse.triu(together(judge, judge), k=1)
    pairs = pd.DataFrame({"a": shared.row, "b": shared.col, "n": shared.data})
    pairs = pairs.join(judges["axis"], on="a").sort_values(
        ["n", "a", "b"], ascending=[False, True, True]
    )
    pairs = pairs.groupby("axis").head(MOST_PAIRS).sort_values(["a", "b"], ignore_index=True)

    right = rows.groupby([judge, *said], dropna=False).ngroup().to_numpy()
    left = rows.groupby([right, *apart], dropna=False).ngroup().to_numpy()
    counts = together(left, right, np.isin(judge, pairs["a"]))
    a, b = first_rows(left)[counts.row], first_rows(right)[counts.col]
    cells = pd.DataFrame(
        {"a": judge[a], "b": judge[b], "count": counts.data.astype(int), "of_a": a, "of_b": b}
    )
    cells = cells.merge(pairs[["a", "b"]].reset_index(names="pair"))
    sides = [rows[said].take(cells[f"of_{x}"].to_numpy()).add_suffix(f"_{x}") for x in "ab"]
    parts = [cells[["pair", "count"]], rows[apart].take(cells["of_a"].to_numpy()), *sides]
    names = {f"judge_{x}": judges["judge"].array.take(pairs[x]) for x in "ab"}
    return pairs[["axis"]].assign(**names), pd.concat(
        [x.reset_index(drop=True) for x in parts], axis=1
    )


def sample_of_cells(cells: pd.DataFrame, group: "pd.Series[int]", n_groups: int) -> Sample:
    """The units that the cells count; in clusters, if `cluster` was kept apart."""
    cluster = cells["cluster"].to_numpy() if "cluster" in cells else None
    return Sample.counted(cells["count"].to_numpy(), group.to_numpy(), n_groups, cluster)
