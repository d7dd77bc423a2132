"""How well do people agree, and does a judge do as well as one of them?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.axis_kappa import why_undefined
from judgelab.analyses.core.graded import Graded, was_asked
from judgelab.analyses.core.notes import first_that_holds
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import People, labelling_chance, others_answers, people_of
from judgelab.errors import NotApplicable
from judgelab.metrics import Array


@per_question
def human_ceiling(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per axis: the people's own `alpha`, and how a person does who is held out and graded.

    Each person in turn is graded as a judge would be, against the other people's mean score or most
    common answer; level answers count in equal parts. That gives the `accuracy`, the `agreement`
    beyond chance, and for ordered answers `r`.
    Labels that only look ordered also get the `alpha_if_ordered`.
    """
    panel = Panel.of(frame, tolerance=tolerance, **settings)
    people, rows = _several_people(panel), []
    for axis in panel.answers:
        ratings = people.panel.ratings(axis)
        alpha = getattr(metrics, f"{panel.level}_alpha")(ratings)
        person = _held_out(people, axis, labelling_chance(panel))
        row = {
            "axis": axis,
            "n_people": len(np.unique(ratings.judge)),
            "n_items": ratings.n_paired,
            **alpha.columns("alpha"),
            **person.rate(person.right).columns("accuracy"),
            **person.agreement.columns("agreement"),
        }
        if panel.level != "nominal":
            row |= person.correlation().columns("r")
        if panel.possible_order is not None:
            ranks = ratings.with_values(panel.possible_order[ratings.value])
            row["alpha_if_ordered"] = metrics.ordinal_alpha(ranks).value
        why = why_undefined(pd.DataFrame([{"n_items": ratings.n_paired} | alpha.columns("alpha")]))
        rows.append(row | {"note": str(first_that_holds(why)[0])})
    return pd.DataFrame(rows)


@per_question
def judge_against_person(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and axis: its `agreement` with all people but one, and the held-out `person`'s.

    Both are graded on the same items against the same answers, with each person held out in turn.
    `difference` is the judge's minus the person's. Unanswered items count against the judge.
    Each item counts once here, and each rating once in `human_ceiling`.
    """
    panel = Panel.of(frame, **settings)
    people, rows = _several_people(panel), []
    for axis in panel.answers:
        held_out = _held_out(people, axis, labelling_chance(panel))
        calls = pd.DataFrame({"item": panel.call_item}).reset_index(names="call")
        entries = pd.DataFrame({"item": people.item[held_out.item]}).reset_index(names="entry")
        both = calls[was_asked(panel, axis)].merge(entries, on="item")
        call = both["call"].to_numpy()
        persons = replace(held_out.take(both["entry"].to_numpy()), panel=panel, call=call)
        judges = replace(persons, answer=panel.call_answers[axis][call])
        for name, judge in judges.by_judge.items():
            of_judge, of_person = judge.agreement, persons.by_judge[name].agreement
            rows.append(
                {"judge": name, "axis": axis, "n": judge.n_items}
                | of_judge.columns("agreement")
                | of_person.columns("person")
                | metrics.difference(of_judge, of_person).columns("difference")
            )
    return pd.DataFrame(rows)


def _several_people(panel: Panel) -> People:
    people = people_of(panel)
    if people is None or not any(people.panel.ratings(axis).n_paired for axis in panel.answers):
        raise NotApplicable("needs items that two or more people rated, beside the models")
    return people


def _held_out(people: People, axis: str, chance: Array) -> Graded:
    """Each person's answers, with the other people's as the truth."""
    raters, others = people.panel, others_answers(people.panel, axis)
    rating = others["rating"].to_numpy()
    answer, chance = raters.answers[axis][rating], chance[people.item[raters.rating_item[rating]]]
    truth, part = others["answer"].to_numpy(), others["part"].to_numpy()
    graded = Graded(raters, axis, raters.rating_call[rating], answer, truth, chance, part)
    return graded.take(~np.isnan(answer + chance))
