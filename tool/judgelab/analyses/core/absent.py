"""The calls that a judge lacks though another judge has them. To a verdict they are nulls."""

import numpy as np
import pandas as pd
import scipy

from judgelab.analyses.core.answers import answers_of, by_judge, judges_per_axis
from judgelab.analyses.core.calls import calls_of, units_of
from judgelab.analyses.core.groups import sum_by, with_columns
from judgelab.analyses.core.ratings import units_by_axis
from judgelab.analyses.core.shared import shared
from judgestats import Array
from judgestats.arrays import first_rows

# In a crowd each judge lacks nearly everything. Beyond this many nulls, a sample stands for them.
MOST_NULLS = 200_000


def n_due_from_all(frame: pd.DataFrame) -> int:
    """How many answers there would be, if every judge had every unit."""
    return int(
        units_by_axis(frame).total(np.ones(len(units_of(frame)), bool)) @ judges_per_axis(frame)
    )


@shared
def may_lack_calls(frame: pd.DataFrame) -> bool:
    """False if every judge has every unit, equally often."""
    calls, n_answers = calls_of(frame), len(answers_of(frame))
    is_uneven = len(calls) > n_answers and np.ptp(np.bincount(calls["rating"])) > 0
    return n_answers < n_due_from_all(frame) or bool(is_uneven)


def with_absent_calls(frame: pd.DataFrame, calls: pd.DataFrame) -> pd.DataFrame:
    """All the calls on some units, and a null, marked `absent`, for each that is due and lacking.

    A judge is due the units of the judges that it is linked to by shared units. On each, it is due
    as many runs and orders as it has anywhere, or as any judge has there if that is fewer.
    `count` is how many calls a row stands for, and `rating` is still one judge's on one unit.
    """
    units, answers = units_of(frame), answers_of(frame)
    calls = calls.drop(columns=["verdict", "first_run"], errors="ignore")
    made = with_columns(calls, absent=False, count=1.0)
    if not may_lack_calls(frame):
        return made
    n_calls = np.bincount(calls_of(frame)["rating"])
    judge, unit = by_judge(frame)[1].group, answers["unit"].to_numpy()
    is_wanted = np.bincount(calls["unit"], minlength=len(units)) > 0
    due = _units_due(judge, unit, is_wanted)
    ratings = scipy.sparse.csr_array((np.arange(len(unit)) + 1, (unit, judge)))
    rating = ratings[due["unit"].to_numpy(), due["judge"].to_numpy()] - 1  # −1 where there is none
    its_most = pd.Series(n_calls).groupby(judge).max().to_numpy()
    most = pd.Series(n_calls).groupby(unit).max().to_numpy()
    is_new = rating < 0
    has = np.where(is_new, 0, n_calls[rating])
    lacking = (np.minimum(its_most[due["judge"]], most[due["unit"]]) - has).clip(0)

    count = due["n_lacked"] / sum_by(due["judge"], is_new)[due["judge"]].clip(1)
    nulls = answers.take(np.where(is_new, first_rows(unit)[due["unit"]], rating)).assign(
        judge=answers["judge"].array.take(first_rows(judge)[due["judge"]]),
        rating=np.where(is_new, len(answers) + np.arange(len(due)), rating),
        count=np.where(is_new, count, 1),
        answer=np.nan,
        run=-1,
        variant=0,
        absent=True,
    )
    nulls = nulls.take(np.arange(len(due)).repeat(lacking))
    if "swapped" in nulls:  # the orders take turns
        turn = has.repeat(lacking) + nulls.groupby("rating").cumcount().to_numpy()
        nulls["swapped"] ^= turn % 2 == 1
    return pd.concat([made, nulls[list(made)]], ignore_index=True)


def judges_due(frame: pd.DataFrame) -> Array:
    """Per unit, the number of judges that it is due from, whether they answered or not."""
    judge, unit = by_judge(frame)[1].group, answers_of(frame)["unit"].to_numpy()
    team = teams(judge, unit)
    return np.bincount(team)[team[judge[first_rows(unit)]]]


def teams(judge: Array, unit: Array) -> Array:
    """Per judge, a number that it shares with those to whom shared units link it."""
    links = np.ones(len(unit)), (judge, judge[first_rows(unit)][unit])
    graph = scipy.sparse.coo_array(links, [judge.max() + 1] * 2)
    return np.asarray(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])


def _units_due(judge: Array, unit: Array, is_wanted: Array) -> pd.DataFrame:
    """A row per `judge` and `unit` of its team, or evenly spaced ones; and `n_lacked` in all."""
    n_judges, first_judge, team = judge.max() + 1, judge[first_rows(unit)], teams(judge, unit)
    among = np.flatnonzero(is_wanted)
    by_team = among[np.argsort(team[first_judge[among]], kind="stable")]
    sizes = np.bincount(team[first_judge[among]], minlength=n_judges)
    n_due, start = sizes[team], (sizes.cumsum() - sizes)[team]
    n_own = sum_by(judge, is_wanted[unit])
    n_kept = np.minimum(n_due, np.maximum(2 * n_own, MOST_NULLS // n_judges + 1))
    who = np.arange(n_judges).repeat(n_kept)
    step = np.arange(len(who)) - (n_kept.cumsum() - n_kept)[who]
    place = start[who] + step * n_due[who] // n_kept[who]
    return pd.DataFrame({"judge": who, "unit": by_team[place], "n_lacked": (n_due - n_own)[who]})
