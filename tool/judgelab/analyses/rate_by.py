"""A rate per group with its interval, for an analysis that is written in plain pandas."""

import pandas as pd

import judgestats
from judgelab.analyses import core


def rate_by(rows: pd.DataFrame, column: str, by: str | list[str]) -> pd.DataFrame:
    """The mean of a column of values from 0 to 1, per group of a frame's rows.

    It gives `n` and the mean with its 95% interval, which takes rows of one item or cluster
    together. Rows in which the column is empty are left out.
    """
    groups = rows.groupby(by, observed=True, dropna=False)
    values = rows[column].astype(float)
    sample = judgestats.Sample(core.clusters_of(rows), groups.ngroup())
    found = judgestats.rate(values.fillna(0), values.notna(), sample)
    return groups[column].count().rename("n").reset_index().assign(**found.columns(column))
