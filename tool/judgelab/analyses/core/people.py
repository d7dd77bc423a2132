"""The human raters: whose answers count, and what the others said on each one's items."""

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.calls import human_calls, settled
from judgelab.analyses.core.groups import codes, grouped, mean_by, numbered, sum_by
from judgelab.analyses.core.notes import LEVEL
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import TIE, Task, task_of
from judgestats import Array, Sample, ratio

# A rater is careless whose α with the others is this far below theirs with each other.
CARELESS = 0.15


@shared
def all_ratings(frame: pd.DataFrame) -> pd.DataFrame:
    """One row per rater and unit that they answered, and whether they are `careless` on its axis.

    Careless raters hide each other, so the rest are looked at again until none is left.
    """
    ratings = settled(human_calls(frame)).dropna(subset="answer", ignore_index=True)
    careless = np.zeros(len(ratings), bool)
    while (found := _are_careless(task_of(frame), ratings[~careless])).any():
        careless[~careless] = found
    return ratings.assign(careless=careless)


def careful_ratings(frame: pd.DataFrame, one_draw: bool = False) -> pd.DataFrame:
    """The ratings that count. With `one_draw`, `both` and `neither` are a `tie`."""
    ratings = all_ratings(frame)
    ratings = ratings[~ratings["careless"]].reset_index(drop=True)
    return ratings.assign(answer=as_one_draw(ratings["answer"])) if one_draw else ratings


def as_one_draw(answers: "pd.Series[float]") -> "pd.Series[float]":
    return answers.clip(upper=TIE)


def consensus(task: Task, ratings: pd.DataFrame) -> pd.DataFrame:
    """Per `unit`, the mean score or the most common answer as its `reference`.

    Where k answers are level, each has a row whose `part` is 1 / k.
    """
    if task.shape == "scores":
        return (
            ratings.groupby("unit")["answer"].mean().reset_index(name="reference").assign(part=1.0)
        )
    return leading(_votes(ratings), "unit")


def consensus_of_others(task: Task, ratings: pd.DataFrame) -> pd.DataFrame:
    """As `consensus`, for each `rating` (a position) from the others on its unit."""
    unit, own = ratings["unit"].to_numpy(), ratings["answer"].to_numpy()
    if task.shape == "scores":
        known, score = ~np.isnan(own), np.nan_to_num(own)
        mean = ratio(sum_by(unit, score)[unit] - score, sum_by(unit, known)[unit] - known)
        return pd.DataFrame({"reference": mean, "part": 1.0}).dropna().reset_index(names="rating")
    votes = pd.DataFrame({"unit": unit, "own": own}).reset_index(names="rating")
    votes = votes.merge(_votes(ratings))
    votes["count"] -= votes["reference"] == votes["own"]
    return leading(votes[votes["count"] > 0], "rating")


def leading(votes: pd.DataFrame, by: str) -> pd.DataFrame:
    """The `reference` answers with the highest `count`, which share a `part` of 1."""
    most = votes.groupby(by)["count"].transform("max")
    top = votes.loc[np.isclose(votes["count"], most), [by, "reference"]]
    return top.assign(part=1 / np.bincount(top[by])[top[by]])


def _votes(ratings: pd.DataFrame) -> pd.DataFrame:
    cast = ratings[ratings["answer"] >= 0].rename(columns={"answer": "reference"})
    return cast.groupby(["unit", "reference"]).size().reset_index(name="count")


def _are_careless(task: Task, ratings: pd.DataFrame) -> Array:
    """Per rating, whether its rater differs from the others far more than they from each other.

    The others are taken on the same unit where two of them rated it, so that someone who settles
    the hard items is not blamed for them. Elsewhere they are taken on the whole axis.
    """
    if ratings["judge"].nunique() < 3:
        return np.zeros(len(ratings), bool)
    unit, axis = ratings["unit"].to_numpy(), codes(ratings["axis"])
    _, rater = grouped(ratings, "axis", "judge")
    own, partners = _distance_to_others(task, ratings, unit)
    by_chance = mean_by(axis, ratio(*_distance_to_others(task, ratings, axis)))[axis]

    def without_rater(per_rating: Array) -> Array:
        return sum_by(axis, per_rating)[axis] - 2 * sum_by(rater, per_rating)[rater]

    on_the_unit = ratio(sum_by(unit, own)[unit] - 2 * own, partners * (partners - 1))
    on_the_axis = ratio(without_rater(own), without_rater(partners))
    others = np.where(partners > 1, on_the_unit, on_the_axis)
    excess = ratio(ratio(own, partners) - others, by_chance)
    gap = judgestats.mean(excess, Sample(ratings["cluster"], rater), ends=(-1, 1))
    return np.asarray((gap.value > CARELESS) & (judgestats.holm(gap.p_value()) < LEVEL))[rater]


def _distance_to_others(task: Task, ratings: pd.DataFrame, group: Array) -> tuple[Array, Array]:
    """Per rating: its summed distance, as α takes it, to its group's others; and their number."""
    n = np.bincount(group)[group]
    if task.level == "nominal":
        answer = as_one_draw(ratings["answer"]) if task.shape == "verdicts" else ratings["answer"]
        alike = numbered(group, answer.to_numpy(int) + 1)
        return n - np.bincount(alike)[alike], n - 1
    values = task.values(ratings["answer"])
    squares = (values - mean_by(group, values)[group]) ** 2
    return n * squares + sum_by(group, squares)[group], n - 1
