"""How often does one system beat another, by each judge?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.quantities import first_wins
from judgelab.analyses.standings import baseline_second

ONE_ORDER = "read in one order only, so slot and system cannot be told apart"


def win_rate(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and pair: how often `system` beats `opponent`, with both orders weighed alike.

    A tie, `both` and `neither` count as half a win. `raw_win_rate` leaves the orders unbalanced.
    A baseline is always the `opponent`; other pairs are in the order of their names.
    """
    frame = core.with_settings(frame, **settings)
    task = core.task_of(frame)
    task.need("verdicts")
    answers, calls = core.answers_of(frame), core.calls_of(frame)
    table, contest = core.grouped(answers, "axis", "judge", "first", "second")
    first, second = (
        task.systems.get_indexer(pd.Index(table.pop(side))) for side in ("first", "second")
    )
    system, opponent = baseline_second(frame, first, second)

    # A row for each order and a column for each answer. Only the first run counts.
    won, counts = np.full((2, len(answers)), np.nan), calls["first_run"].to_numpy()
    won[calls["variant"][counts], calls["rating"][counts]] = first_wins(frame)[counts]
    readable = ~np.isnan(won)
    won = np.nan_to_num(np.where((system == first)[contest], won, 1 - won))
    sample = judgestats.Sample(answers["cluster"], contest)

    def rate(weight: Any) -> judgestats.Estimate:
        return judgestats.rate((weight * won).sum(axis=0), (weight * readable).sum(axis=0), sample)

    sizes = np.array([core.sum_by(contest, in_this_order) for in_this_order in readable])
    even = np.where(sizes.all(axis=0), sizes.mean(axis=0), 0)
    raw = rate(1)
    balanced = raw if task.study.shuffled else rate(judgestats.ratio(even, sizes, 0)[:, contest])
    table = table.assign(
        system=task.systems[system],
        opponent=task.systems[opponent],
        n=core.sum_by(contest, readable.any(axis=0)),
        **balanced.columns("win_rate"),
        **raw.columns("raw_win_rate"),
    )
    notes = {"no readable verdict": table["n"] == 0, ONE_ORDER: table["win_rate"].isna()}
    return task.without_lone_axis(table.assign(note=core.first_that_holds(notes)))
