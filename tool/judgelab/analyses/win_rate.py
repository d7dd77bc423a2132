"""How often does one system beat another, by each judge?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.contests import Contests, first_run_totals
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.quantities import call_wins
from judgelab.analyses.standings import Systems

ONE_ORDER = "read in one order only, so slot and system cannot be told apart"


@per_question
def win_rate(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and pair: how often `system` beats `opponent`, with both orders weighed alike.

    A tie, `both` and `neither` count as half a win. `raw_win_rate` leaves the orders unbalanced.
    A baseline is always the `opponent`; other pairs are in the order of their names.
    """
    panel = Panel.of(frame, **settings)
    panel.need("verdicts")
    pairs, contests = panel.pairs, Contests.of(panel)
    system, opponent = panel.once(Systems).baseline_second(contests.first, contests.second)
    turned = (system != contests.first)[contests.of_rating[panel.call_rating]]
    first_won = panel.once(call_wins)
    read, won = ~np.isnan(first_won), np.nan_to_num(np.where(turned, 1 - first_won, first_won))

    def rate(weight: Any) -> metrics.Estimate:
        hits, trials = first_run_totals(panel, weight * won), first_run_totals(panel, weight * read)
        return metrics.rate(hits, trials, sample=panel.rating_sample, group=contests.of_rating)

    balanced = rate(1 if panel.study.shuffled else contests.balance)
    n = np.bincount(contests.of_rating, first_run_totals(panel, read) > 0).astype(int)
    notes = np.select([n == 0, np.isnan(balanced.value)], ["no readable verdict", ONE_ORDER], "")
    return pd.DataFrame(
        {
            "judge": panel.judges[contests.judge],
            "system": pairs.systems[system],
            "opponent": pairs.systems[opponent],
            "n": n,
            **balanced.columns("win_rate"),
            **rate(1).columns("raw_win_rate"),
            "note": notes,
        }
    )
