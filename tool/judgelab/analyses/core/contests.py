"""A contest is one judge's calls on one pair of systems, whose two orders must count alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from judgelab.analyses.core.panel import Panel
from judgelab.metrics import Array, ratio


@dataclass(frozen=True)
class Contests:
    of_rating: Array  # each rating's contest
    judge: Array  # per contest
    first: Array  # per contest, its first system by name
    second: Array
    balance: Array  # per call: a weight that evens out its contest's two orders; 0 with only one

    @classmethod
    def of(cls, panel: Panel) -> Self:
        pairs = panel.pairs
        shape = len(panel.judges), len(pairs.systems), len(pairs.systems)
        key = np.ravel_multi_index((panel.rating_judge, *pairs.rating_systems), shape)
        contest, keys = pd.factorize(key, sort=True)
        order, calls = 2 * contest[panel.call_rating] + pairs.swapped, pairs.first_calls
        readable = ~np.isnan(pairs.verdict[calls])
        sizes = np.bincount(order[calls], readable, 2 * len(keys)).reshape(-1, 2)
        even = np.where(sizes.all(axis=1), sizes.mean(axis=1), 0)
        balance = ratio(even[:, None], sizes, 0).ravel()[order]
        judge, first, second = np.unravel_index(keys, shape)
        return cls(contest, judge, first, second, balance)


def first_run_totals(panel: Panel, per_call: Array) -> Array:
    """Per rating, the sum over its first run, so that a repeated item weighs no more."""
    calls = panel.pairs.first_calls
    return np.bincount(panel.call_rating[calls], per_call[calls])
