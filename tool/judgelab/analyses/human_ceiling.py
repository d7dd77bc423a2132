"""How well do people agree, and does a judge do as well as one of them?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.analyses.axis_kappa import why_undefined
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
    frame = core.with_settings(frame, tolerance=tolerance, **settings)
    _need_several_people(frame)
    task, ratings, units = (
        core.task_of(frame),
        core.careful_ratings(frame, core.draws_are_one(frame)),
        core.units_by_axis(frame),
    )
    unit, answer = ratings["unit"].to_numpy(), ratings["answer"].to_numpy()
    table = pd.DataFrame({"axis": task.axes})
    table["n_people"] = ratings.groupby("axis", observed=False)["judge"].nunique().to_numpy()
    table["n_items"] = units.total(np.bincount(unit, minlength=len(units)) > 1).astype(int)
    if task.level == "nominal":
        alpha = judgestats.nominal_alpha(answer, unit, units, unmatched=core.INCONSISTENT)
    elif task.level == "ordinal":
        alpha = judgestats.ordinal_alpha(task.values(answer), unit, units)
    else:
        alpha = judgestats.interval_alpha(answer, unit, units)
    table = table.assign(**alpha.columns("alpha"))

    held_out = _held_out(frame, core.draws_are_one(frame))
    weight = held_out["part"] * core.weights_of(frame)[0, held_out["unit"]]
    held_out = held_out.assign(group=core.codes(held_out["axis"]), weight=weight)
    sample = core.sample_of(frame, held_out, table)
    table = table.assign(
        **core.share_of(core.is_right(frame, held_out), weight, sample).columns("accuracy"),
        **core.agreement(frame, held_out, sample).columns("agreement"),
    )
    if task.level != "nominal":
        own, others = task.values(held_out["answer"]), task.values(held_out["reference"])
        table = table.assign(**judgestats.pearson(own, others, sample, weight).columns("r"))
    if task.looks_ordered.any():
        if_ordered = judgestats.ordinal_alpha(task.values(answer), unit, units).value
        table["alpha_if_ordered"] = np.where(task.looks_ordered, if_ordered, np.nan)

    careless = core.grouped(core.all_ratings(frame).query("careless"), "axis", "judge")[0]
    table["careless"] = table["axis"].map(careless.groupby("axis")["judge"].agg(", ".join))
    table["careless"] = table["careless"].astype("str").fillna("")
    table["note"] = core.first_that_holds(why_undefined(table))
    return table[table["n_items"] > 0].reset_index(drop=True)


def judge_against_person(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and axis: its `agreement` with all people but one, and the held-out `person`'s.

    Both are graded on the same items against the same answers, with each person held out in turn.
    `difference` is the judge's minus the person's. Missing answers count against the judge, and in
    `difference_worst` as the worst there are. A target adds `target_difference`, on it alone.
    Of just two raters, it may plainly do worse than one, whom it `trails`.
    Each item counts once here, and each rating once in `human_ceiling`.
    """
    frame = core.with_settings(frame, **settings)
    _need_several_people(frame)

    def people(one_draw: bool) -> pd.DataFrame:
        rows = _held_out(frame, one_draw).rename(columns={"answer": "person"})
        return rows.groupby(["unit", "person", "reference"], as_index=False)[["part"]].sum()

    judges = core.against(frame, core.asked_of(frame), people)
    table, group = core.grouped(judges, "axis", "judge")
    judges = judges.assign(group=group)
    persons, sample = judges.assign(answer=judges["person"]), core.sample_of(frame, judges, table)
    of_judge, of_person = (
        core.agreement(frame, judges, sample),
        core.agreement(frame, persons, sample),
    )
    at_worst = (
        core.agreement(frame, judges, sample, worst=True) if judges["answer"].hasnans else of_judge
    )
    table = table[["judge", "axis"]].assign(
        n=core.count_items(judges, table),
        **of_judge.columns("agreement"),
        **of_person.columns("person"),
        **(of_judge - of_person).columns("difference"),
        **(at_worst - of_person).columns("difference_worst"),
    )
    if core.task_of(frame).target:
        gap = core.target_kappa(frame, judges, sample) - core.target_kappa(frame, persons, sample)
        table = table.assign(**gap.columns("target_difference"))
    return table.assign(trails=_rater_it_trails(frame, table))


def _rater_it_trails(frame: pd.DataFrame, table: pd.DataFrame) -> "pd.Series[str]":
    """Of two raters, nothing shows which is the careless one. But if one is, a judge that is level
    with their mean is plainly behind the other."""
    rows = _held_out(frame, core.draws_are_one(frame))
    rows = rows[rows.groupby("axis")["judge"].transform("nunique") == 2]
    rows = rows[["unit", "answer", "reference", "part"]].assign(rater=rows["judge"])
    rows = rows.rename(columns={"answer": "person"})
    judges = core.against(frame, core.asked_of(frame), lambda _: rows)
    if judges.empty:
        return pd.Series("", table.index)
    pairs, group = core.grouped(judges, "axis", "judge", "rater")
    judges = judges.assign(group=group)
    persons, sample = judges.assign(answer=judges["person"]), core.sample_of(frame, judges, pairs)
    gap = core.agreement(frame, judges, sample) - core.agreement(frame, persons, sample)
    is_behind = (gap.high < 0) & (gap.value < -core.task_of(frame).study.margin)
    behind = pairs[is_behind].drop_duplicates(["axis", "judge"], keep=False)
    return table[["axis", "judge"]].merge(behind, "left")["rater"].fillna("")


def _need_several_people(frame: pd.DataFrame) -> None:
    if core.careful_ratings(frame).empty or _held_out(frame, False).empty:
        raise NotApplicable("needs items that two or more people rated, beside the models")


@core.shared
def _held_out(frame: pd.DataFrame, one_draw: bool) -> pd.DataFrame:
    """Each person's answers, with the other people's as the `reference`."""
    ratings = core.careful_ratings(frame, one_draw)
    others = core.consensus_of_others(core.task_of(frame), ratings)
    rows = others.join(ratings, on="rating")
    return rows[~np.isnan(core.weights_of(frame)[0, rows["unit"]])]
