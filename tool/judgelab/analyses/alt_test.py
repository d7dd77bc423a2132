"""The alternative annotator test of Calderon, Reichart and Dror (2025), with two controls."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgestats import Array

FEWEST_PEOPLE, FEWEST_ITEMS, FALSE_DISCOVERIES = 3, 30, 0.05
CONTROLS = ["constant (control)", "shuffled (control)"]


def alt_test(frame: pd.DataFrame, *, margin: float | None = None, **settings: Any) -> pd.DataFrame:
    """Per judge, and axis: the share of `n_people` that it could replace, as its `winning_rate`.

    Each person with 30 items is held out. On each item the judge and that person are set against
    the other people, and each wins if it does at least as well. The judge could replace a person
    whose lead in wins is shown to be under the `margin`, and it `passes` if it could replace half.
    `advantage` is its share of wins, averaged over people. A missing answer loses.

    Two `control` rows answer without reading: one gives the people's usual answer throughout, and
    one gives their answers to other items. Where a control passes, a pass shows little.
    """
    frame = core.with_settings(frame, margin=margin, **settings)
    task, people = core.task_of(frame), core.all_ratings(frame)[["axis", "unit", "judge", "answer"]]
    people = people[people.groupby("unit")["unit"].transform("size") > 1]
    people = people[people.groupby("axis")["judge"].transform("nunique") >= FEWEST_PEOPLE]
    if people.empty:
        raise NotApplicable("needs three people who rated the same items, beside the models")
    if core.draws_are_one(frame):
        people["answer"] = core.as_one_draw(people["answer"])
    judges = core.answers_of(frame).loc[lambda rows: rows["unit"].isin(people["unit"])]
    judges = core.with_scores_cut(frame, judges)[["unit", "judge", "answer"]].assign(control=False)
    judges = pd.concat([judges, _controls(task, people)]).astype({"judge": "category"})

    duels = people.rename(columns={"judge": "person", "answer": "own"}).merge(judges)
    of_judge, of_person = (_fit(task, people, duels, column) for column in ("answer", "own"))
    duels["wins"] = of_judge >= of_person - 1e-9
    duels["lead"] = 1.0 * ~(of_judge > of_person + 1e-9) - duels["wins"]

    by = ["axis", "control", "judge"]
    held_out = duels.groupby([*by, "person"]).agg(
        n=("lead", "size"), lead=("lead", "mean"), error=("lead", "sem"), wins=("wins", "mean")
    )
    held_out = held_out[held_out["n"] >= FEWEST_ITEMS]
    if held_out.query("~control").empty:
        raise NotApplicable(f"needs people with {FEWEST_ITEMS} items that another person rated too")
    t = (held_out["lead"] - task.study.margin) / held_out["error"]
    p_values = pd.Series(scipy.special.stdtr(held_out["n"] - 1, t)).fillna(1)
    held_out["replaced"] = _benjamini_yekutieli(p_values, by)
    table = held_out.groupby(by, as_index=False).agg(
        n_people=("n", "size"), winning_rate=("replaced", "mean"), advantage=("wins", "mean")
    )
    table = table.assign(passes=table["winning_rate"] >= 0.5, margin=task.study.margin)
    table = table.assign(control=table.pop("control"))
    return task.without_lone_axis(core.as_text(table[["judge", *table.columns.drop("judge")]]))


def _fit(task: core.Task, people: pd.DataFrame, duels: pd.DataFrame, column: str) -> Array:
    """How well an answer fits the people other than the held-out one. Only the order matters.

    For labels it is the number who gave the same. For amounts the paper takes minus the root mean
    squared distance, which falls just as the distance to their mean grows.
    """
    answer, unit = duels[column], duels["unit"].to_numpy()
    if task.level == "nominal":
        votes = people[people["answer"] >= 0].value_counts(["unit", "answer"])
        same = votes.reindex(pd.MultiIndex.from_arrays([unit, answer]), fill_value=0).to_numpy()
        return np.where(answer.isna(), np.nan, same - ((answer == duels["own"]) & (answer >= 0)))
    total, n = (
        core.sum_by(people["unit"], task.values(people["answer"])),
        np.bincount(people["unit"]),
    )
    mean = (total[unit] - task.values(duels["own"])) / (n[unit] - 1)
    return -np.abs(task.values(answer) - mean)


def _controls(task: core.Task, people: pd.DataFrame) -> pd.DataFrame:
    axis, answers = core.codes(people["axis"]), people["answer"]
    usual = core.commonest(axis, answers, len(task.axes), 1)[0][axis]
    if task.level != "nominal":
        usual = answers.groupby(axis).transform("quantile", 0.5, interpolation="lower").to_numpy()
    shuffled = answers.to_numpy()[np.lexsort((np.random.default_rng(0).random(len(axis)), axis))]
    controls = [
        people[["unit"]].assign(judge=name, answer=given, control=True).drop_duplicates("unit")
        for name, given in zip(CONTROLS, (usual, shuffled), strict=True)
    ]
    return pd.concat(controls)


def _benjamini_yekutieli(p_values: "pd.Series[float]", by: list[str]) -> "pd.Series[bool]":
    """Per group of m tests: reject up to the last rank i with p ≤ i / m × 5% / (1 + … + 1 / m)."""
    rank, m = p_values.groupby(by).rank(method="first"), p_values.groupby(by).transform("size")
    limit = rank / m * FALSE_DISCOVERIES / (1 / rank).groupby(by).transform("sum")
    return rank <= rank.where(p_values <= limit).groupby(by).transform("max")
