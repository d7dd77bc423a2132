"""Can the judging be trusted? One plain answer, the judge that is the problem, and one next step.

All three restate the verdict and the findings, and test nothing anew.
"""

from dataclasses import dataclass, replace

import pandas as pd

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.lineup import Lineup, Place, Tables, reference_name
from judgelab.conclusions.problem import judge_that_stands_out, weakest_judge
from judgelab.conclusions.steps import CHANGE_THE_JUDGE, LABEL_A_SAMPLE
from judgelab.conclusions.threshold import (
    ADD_ORDERED,
    CONSISTENT,
    GOOD_ENOUGH,
    INCONSISTENT,
    NOT_GOOD_ENOUGH,
    TOO_FEW,
)
from judgelab.conclusions.words import A_FEW, listed

ENOUGH_TO_SAMPLE = 100  # items; with fewer, judging more comes before labelling some


@dataclass(frozen=True)
class Answer:
    sentence: str
    next_step: str
    tone: str = "unsure"  # or good, or bad
    problem: str = ""


def answer_of(tables: Tables, evidence: Evidence, lineup: Lineup | None) -> Answer:
    filtered = tables["findings"].query("kind == 'content filter'")
    if not filtered.empty:
        return Answer(
            "Not as it stands: a content filter blocked some of the items.",
            filtered["next_step"].iloc[0],
            "bad",
            f"It hit {filtered['subject'].iloc[0]} hardest. A filter goes by what an item says, so "
            "the answers that are left are a biased sample.",
        )
    columns = ["scope", "name", "verdict", "n_items", "cause", "next_step"]
    verdicts = tables.get("verdict", pd.DataFrame(columns=columns))
    deciding = verdicts.query("scope == 'reference'")
    if lineup and not deciding.empty:
        answer = _with_a_reference(deciding, lineup.places, tables, evidence)
        answer = replace(answer, problem=weakest_judge(lineup.places, tables, evidence))
    else:
        deciding = verdicts.query("scope in ('axis', 'panel') and n_items > 1")
        answer = _without_a_reference(deciding, verdicts, tables)
    if verdicts.query("scope == 'if ordered'")["name"].isin(deciding["name"]).any():
        step = answer.next_step.replace(f"{ADD_ORDERED} If not: ", "")
        return replace(answer, next_step=f"{ADD_ORDERED} That changes the verdict. If not: {step}")
    return answer


def _with_a_reference(
    rows: pd.DataFrame, places: list[Place], tables: Tables, evidence: Evidence
) -> Answer:
    good, unsure, bad = (
        [place.judge for place in places if place.tone == tone]
        for tone in ("good", "unsure", "bad")
    )
    unchecked = evidence.axes_without_reference
    if good and not unchecked:
        return _on_good_judges(good, unsure, bad, tables)
    if (rows["verdict"] == GOOD_ENOUGH).any():
        return _on_some_axes(rows, unchecked)
    if unsure:
        return _on_open_verdicts(rows, unsure, bad)
    if len(bad) == 1:
        return Answer(f"No: {bad[0]} is not good enough.", _step_for(bad[0], rows), "bad")
    none = "neither judge" if len(bad) == 2 else f"none of the {len(bad):,} judges"
    step = _step_for(bad[-1], rows)
    if CHANGE_THE_JUDGE in step:
        step = "Do not rely on them. Read the cases they got wrong, then change prompt or model."
    else:
        step = f"Do not rely on them as they are. {step}"
    return Answer(f"No: {none} is good enough.", step, "bad")


def _on_good_judges(good: list[str], unsure: list[str], bad: list[str], tables: Tables) -> Answer:
    """Each list runs from the worst judge to the best."""
    step = f"Use {listed(good[::-1], joint='or')} on items like these"
    step += f", and do not rely on {listed(bad, joint='or')}." if bad else "."
    # A judge that is good enough item by item can still tilt a comparison of systems.
    if "system_scores" in tables:
        scores = tables["system_scores"].query("corrected")
        if not scores.query("judges_score < score_low or judges_score > score_high").empty:
            step += f" To compare systems, go by {reference_name(tables)}, not by judges alone."
    who = f"{_some(good)} {_are(good)}"
    if unsure:
        return Answer(f"Only {who} shown to be good enough.", step)
    if bad:
        return Answer(f"Only {who} good enough.", step)
    everyone = who if len(good) <= A_FEW else f"all {who}"
    return Answer(f"Yes: {everyone} good enough.", step, "good")


def _on_some_axes(rows: pd.DataFrame, unchecked: list[str]) -> Answer:
    """No judge is good enough on everything that it was asked, but one is on something."""
    passed = rows[rows["verdict"] == GOOD_ENOUGH][::-1]  # best first
    judge = passed["name"].value_counts(sort=False).idxmax()
    axes = listed(passed.loc[passed["name"] == judge, "axis"], A_FEW)
    rest = rows[(rows["name"] == judge) & (rows["verdict"] != GOOD_ENOUGH)]
    has_failed = not unchecked and (rest["verdict"] == NOT_GOOD_ENOUGH).all()
    is_not = "not" if has_failed else "not shown to be"
    others = listed([*rest["axis"], *unchecked], A_FEW, "or")
    sentence = f"In part: {judge} is good enough on {axes}, but {is_not} on {others}."
    return Answer(sentence, f"Use {judge} for {axes} only.")


def _on_open_verdicts(rows: pd.DataFrame, unsure: list[str], bad: list[str]) -> Answer:
    """No judge has passed, and some have not failed."""
    still_open = rows[rows["verdict"] == TOO_FEW]
    stop = f"Stop relying on {listed(bad)}. " if bad else ""
    if cause := _shared_cause(still_open):
        held_up = still_open[still_open["cause"] == cause]
        axes = held_up["axis"].unique()
        where = f" on {listed(axes, A_FEW)}" if len(axes) < rows["axis"].nunique() else ""
        return Answer(f"Cannot tell{where}: {cause}.", stop + held_up["next_step"].iloc[0])
    if bad:
        others = _some(bad) if len(bad) <= A_FEW else f"the other {len(bad):,}"
        sentence = f"Not yet: {_some(unsure)} may be good enough, but {others} {_are(bad)} not."
        keep = (
            f"Keep {listed(unsure[::-1])}, with people checking the answers until more labels "
            "settle it."
        )
        return Answer(sentence, stop + keep)
    sentence = f"Cannot tell yet whether {_some(unsure)} {_are(unsure)} good enough."
    step = f"For now, have people check the answers. {_step_for(unsure[-1], rows)}"
    return Answer(sentence, step)


def _shared_cause(rows: pd.DataFrame) -> str:
    """What keeps most of these verdicts open; empty if it is the number of items."""
    return str(rows["cause"].mode().iloc[0])


def _step_for(judge: str, rows: pd.DataFrame) -> str:
    """The step for a judge's worst verdict, under its name unless it holds for all."""
    step = str(rows.loc[rows["name"] == judge, "next_step"].iloc[0])
    holds_for_all = rows["name"].nunique() == 1 or rows["next_step"].nunique() == 1
    return step if holds_for_all else f"For {judge}: {step}"


def _without_a_reference(between: pd.DataFrame, verdicts: pd.DataFrame, tables: Tables) -> Answer:
    judges = tables["intake"].query("role == 'panel'")["judge"].unique().tolist()
    failed = verdicts[verdicts["verdict"] == INCONSISTENT]
    unsteady, disputed = (failed[failed["scope"] == scope] for scope in ("judge", "category"))
    if between.empty and not unsteady.empty:
        row = unsteady.iloc[0]
        problem = "Its answer depends on the order of a pair, or changes when it is asked again."
        return Answer(f"No: {row['name']} is not consistent.", row["next_step"], "bad", problem)

    suspect = judge_that_stands_out(judges, tables)
    if between.empty:
        sentence = f"Cannot tell: there is nothing to check {_some(judges)} against."
        problem = f"No item has a trusted answer, or a second judge's. {suspect}"
        return Answer(sentence, LABEL_A_SAMPLE, problem=problem.strip())
    if not suspect and not unsteady.empty:
        suspect = f"Of the judges, {unsteady['name'].iloc[0]} often contradicts itself."
    problem = suspect or "No one judge stands out."
    if not disputed.empty:
        problem += f" The judges disagree most in “{disputed['name'].iloc[0]}”."
    problem += " There are no trusted answers to say who is right."

    apart, agreed = (between[between["verdict"] == word] for word in (INCONSISTENT, CONSISTENT))
    everyone = f"the {len(judges):,} judges"
    if len(agreed) == len(between):
        sentence = f"Not known yet: {everyone} agree, but they could be wrong together."
        return Answer(sentence, LABEL_A_SAMPLE, problem=problem)
    if apart.empty:
        still_open = between.drop(agreed.index)
        cause, where = _shared_cause(still_open), _on_axes(still_open, between)
        sentence = f"Cannot tell yet whether {everyone} agree well enough{where}"
        sentence += f": {cause}." if cause else "."
        step = LABEL_A_SAMPLE
        if cause or between["n_items"].min() < ENOUGH_TO_SAMPLE:
            step = f"{still_open['next_step'].iloc[0]} {step}"
        return Answer(sentence, step, problem=problem)
    sentence = f"No: {everyone} disagree too much{_on_axes(apart, between)} to be trusted together."
    step = LABEL_A_SAMPLE if suspect else apart["next_step"].iloc[0]
    return Answer(sentence, step, "bad", problem)


def _on_axes(rows: pd.DataFrame, of: pd.DataFrame) -> str:
    return f" on {listed(rows['name'], A_FEW)}" if len(rows) < len(of) else ""


def _some(judges: list[str]) -> str:
    return listed(sorted(judges)) if len(judges) <= A_FEW else f"{len(judges):,} judges"


def _are(judges: list[str]) -> str:
    return "is" if len(judges) == 1 else "are"
