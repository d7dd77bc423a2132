"""How well do people agree, and does a judge do as well as one of them?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.axis_kappa import why_undefined
from judgelab.analyses.core.against_gold import agreement, share_of, target_kappa
from judgelab.analyses.core.gold_sample import weights_of
from judgelab.analyses.core.graded import (
    against,
    asked_of,
    count_items,
    draws_are_one,
    is_right,
    sample_of,
)
from judgelab.analyses.core.groups import codes, grouped
from judgelab.analyses.core.notes import first_that_holds
from judgelab.analyses.core.people import all_ratings, consensus_of_others, ratings_of
from judgelab.analyses.core.ratings import units_by_axis
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import INCONSISTENT, task_of
from judgelab.errors import NotApplicable


def human_ceiling(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis: the people's own `alpha`, and how a person does who is held out and graded.

    Each person in turn is graded as a judge would be, against the other people's mean score or most
    common answer; level answers count in equal parts. That gives the `accuracy`, the `agreement`
    beyond chance, and for ordered answers `r`. The `careless` raters are named, and left out.
    Labels that only look ordered also get the `alpha_if_ordered`.
    """
    frame = with_settings(frame, tolerance=tolerance, **settings)
    _need_several_people(frame)
    task, ratings, units = (
        task_of(frame),
        ratings_of(frame, draws_are_one(frame)),
        units_by_axis(frame),
    )
    unit, answer = ratings["unit"].to_numpy(), ratings["answer"].to_numpy()
    table = pd.DataFrame({"axis": task.axes})
    table["n_people"] = ratings.groupby("axis", observed=False)["judge"].nunique().to_numpy()
    table["n_items"] = units.total(np.bincount(unit, minlength=len(units)) > 1).astype(int)
    if task.level == "nominal":
        alpha = judgestats.nominal_alpha(answer, unit, units, unmatched=INCONSISTENT)
    elif task.level == "ordinal":
        alpha = judgestats.ordinal_alpha(task.values(answer), unit, units)
    else:
        alpha = judgestats.interval_alpha(answer, unit, units)
    table = table.assign(**alpha.columns("alpha"))

    held_out = _held_out(frame, draws_are_one(frame))
    weight = held_out["part"] * weights_of(frame)[0, held_out["unit"]]
    held_out = held_out.assign(group=codes(held_out["axis"]), weight=weight)
    sample = sample_of(frame, held_out, table)
    table = table.assign(
        **share_of(is_right(frame, held_out), weight, sample).columns("accuracy"),
        **agreement(frame, held_out, sample).columns("agreement"),
    )
    if task.level != "nominal":
        own, others = task.values(held_out["answer"]), task.values(held_out["reference"])
        table = table.assign(**judgestats.pearson(own, others, sample, weight).columns("r"))
    if task.looks_ordered.any():
        if_ordered = judgestats.ordinal_alpha(task.values(answer), unit, units).value
        table["alpha_if_ordered"] = np.where(task.looks_ordered, if_ordered, np.nan)

    careless = grouped(all_ratings(frame).query("careless"), "axis", "judge")[0]
    table["careless"] = table["axis"].map(careless.groupby("axis")["judge"].agg(", ".join))
    table["careless"] = table["careless"].astype("str").fillna("")
    table["note"] = first_that_holds(why_undefined(table))
    return table[table["n_items"] > 0].reset_index(drop=True)


def judge_against_person(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and axis: its `agreement` with all people but one, and the held-out `person`'s.

    Both are graded on the same items against the same answers, with each person held out in turn.
    `difference` is the judge's minus the person's. Missing answers count against the judge, and in
    `difference_worst` as the worst there are. A target adds `target_difference`, on it alone.
    Each item counts once here, and each rating once in `human_ceiling`.
    """
    frame = with_settings(frame, **settings)
    _need_several_people(frame)

    def people(one_draw: bool) -> pd.DataFrame:
        rows = _held_out(frame, one_draw).rename(columns={"answer": "person"})
        return rows.groupby(["unit", "person", "reference"], as_index=False)[["part"]].sum()

    judges = against(frame, asked_of(frame), people)
    table, group = grouped(judges, "axis", "judge")
    judges = judges.assign(group=group)
    persons, sample = judges.assign(answer=judges["person"]), sample_of(frame, judges, table)
    of_judge, of_person = agreement(frame, judges, sample), agreement(frame, persons, sample)
    at_worst = (
        agreement(frame, judges, sample, worst=True) if judges["answer"].hasnans else of_judge
    )
    table = table[["judge", "axis"]].assign(
        n=count_items(judges, table),
        **of_judge.columns("agreement"),
        **of_person.columns("person"),
        **(of_judge - of_person).columns("difference"),
        **(at_worst - of_person).columns("difference_worst"),
    )
    if task_of(frame).target:
        gap = target_kappa(frame, judges, sample) - target_kappa(frame, persons, sample)
        table = table.assign(**gap.columns("target_difference"))
    return table


def _need_several_people(frame: pd.DataFrame) -> None:
    if ratings_of(frame).empty or _held_out(frame, False).empty:
        raise NotApplicable("needs items that two or more people rated, beside the models")


@shared
def _held_out(frame: pd.DataFrame, one_draw: bool) -> pd.DataFrame:
    """Each person's answers, with the other people's as the `reference`."""
    ratings = ratings_of(frame, one_draw)
    others = consensus_of_others(task_of(frame), ratings)
    rows = others.join(ratings, on="rating")
    return rows[~np.isnan(weights_of(frame)[0, rows["unit"]])]
