"""Can the judging be trusted? One plain answer, the judge that is the problem, and one next step.

All three restate the deciding rows of the verdict, which the gate goes by, and test nothing anew.
"""

from collections import Counter
from dataclasses import dataclass, replace

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.findings import merged_findings
from judgelab.conclusions.gate import fail_under, untested
from judgelab.conclusions.lineup import Lineup
from judgelab.conclusions.people import ON_NOISY_GOLD
from judgelab.conclusions.problem import judge_that_stands_out, weakest_judge
from judgelab.conclusions.requirements import Need
from judgelab.conclusions.steps import ADD_ORDERED, CHANGE_THE_JUDGE, LABEL_A_SAMPLE
from judgelab.conclusions.threshold import (
    CONSISTENT,
    GOOD_ENOUGH,
    INCONSISTENT,
    TOO_FEW,
    Row,
)
from judgelab.conclusions.verdict import deciding_rows, verdict_rows
from judgelab.conclusions.words import A_FEW, listed

ENOUGH_TO_SAMPLE = 100  # items; with fewer, judging more comes before labelling some


@dataclass(frozen=True)
class Answer:
    sentence: str
    next_step: str
    tone: str = "unsure"  # or good, or bad
    problem: str = ""
    restates: str = ""  # the kind of finding that it says again
    asks_for_gold: bool = False


def answer_of(evidence: Evidence, lineup: Lineup | None) -> Answer:
    for found in evidence.once(merged_findings):
        if found.worst.kind == "content filter" and fail_under(evidence, evidence.bar).failures:
            return Answer(
                "Not as it stands: a content filter blocked some of the items.",
                found.worst.next_step,
                "bad",
                f"It hit {found.worst.subject} hardest. A filter goes by what an item says, so the "
                "answers that are left are a biased sample.",
            )
    rows = deciding_rows(evidence)
    if lineup and evidence.accuracy:
        rows = [row for row in rows if row["scope"] == "reference"]
        answer = _with_gold(evidence, rows, lineup)
    else:
        answer = _without_gold(evidence, [row for row in rows if row["n_items"] > 1])
    if_ordered = {row["name"] for row in _in_scope(evidence, "if ordered")}
    if any(row["name"] in if_ordered for row in rows):
        step = f"{ADD_ORDERED} That changes the verdict. If not: {answer.next_step}"
        return replace(answer, next_step=step)
    return answer


def _with_gold(evidence: Evidence, rows: list[Row], lineup: Lineup) -> Answer:
    """Each list of judges runs from the worst to the best."""
    good, unsure, bad = (
        [place.judge for place in lineup.places if place.tone == tone]
        for tone in ("good", "unsure", "bad")
    )
    problem = weakest_judge(evidence, [place.judge for place in lineup.places], good)
    if good and not evidence.axes_without_gold:
        others = evidence.once(untested)
        answer = _on_good_judges(evidence, good, bool(unsure or others), bad)
        problem = " ".join([problem, *others])
    elif _with(GOOD_ENOUGH, rows):
        answer = _on_some_axes(rows, evidence.axes_without_gold)
    elif unsure:
        answer = _on_open_verdicts(rows, unsure, bad)
    else:
        answer = _on_bad_judges(rows, bad)
    return replace(answer, problem=f"{answer.problem} {problem}".strip())


def _on_good_judges(evidence: Evidence, good: list[str], is_open: bool, bad: list[str]) -> Answer:
    step = f"Use {listed(good[::-1], joint='or')} on items like these"
    step += f", and do not rely on {listed(bad, joint='or')}." if bad else "."
    # A judge that is good enough item by item can still tilt a comparison of systems.
    scores = [row for row in evidence.rows("system_scores") if row["corrected"]]
    if any(
        x["judges_score"] < x["score_low"] or x["judges_score"] > x["score_high"] for x in scores
    ):
        step += " To compare systems, go by the gold, not by judges alone."
    who = f"{_some(good)} {_are(good)}"
    if is_open:
        return Answer(f"Only {who} shown to be good enough.", step)
    if bad:
        return Answer(f"Only {who} good enough.", step)
    everyone = who if len(good) <= A_FEW else f"all {who}"
    return Answer(f"Yes: {everyone} good enough.", step, "good")


def _on_some_axes(rows: list[Row], unchecked: list[str]) -> Answer:
    """No judge is good enough on everything that it was asked, but one is on something."""
    passed = _with(GOOD_ENOUGH, rows)[::-1]  # best first
    judge = _most_common("name", passed)
    axes = listed((row["axis"] for row in passed if row["name"] == judge), A_FEW)
    rest = [row for row in rows if row["name"] == judge and row["verdict"] != GOOD_ENOUGH]
    has_failed = not unchecked and not _with(TOO_FEW, rest)
    is_not = "not" if has_failed else "not shown to be"
    others = listed([*(row["axis"] for row in rest), *unchecked], A_FEW, "or")
    sentence = f"In part: {judge} is good enough on {axes}, but {is_not} on {others}."
    return Answer(sentence, f"Use {judge} for {axes} only.")


def _on_open_verdicts(rows: list[Row], unsure: list[str], bad: list[str]) -> Answer:
    """No judge has passed, and some have not failed."""
    still_open = _with(TOO_FEW, rows)
    stop = f"Stop relying on {listed(bad)}. " if bad else ""
    if cause := _most_common("cause", still_open):
        held_up = [row for row in still_open if row["cause"] == cause]
        sentence = f"Cannot tell{_on_axes(held_up, rows)}: {cause}."
        step = stop + _step_for(held_up[-1]["name"], held_up)
        if held_up[0]["lacks"] == Need.RATERS:
            return Answer(sentence, step, problem=ON_NOISY_GOLD, restates="weak reference")
        return Answer(sentence, step)
    step = _step_for(unsure[-1], rows)
    if bad:
        others = _some(bad) if len(bad) <= A_FEW else f"the other {len(bad):,}"
        sentence = f"Not yet: {_some(unsure)} may be good enough, but {others} {_are(bad)} not."
        keep = f"Keep {listed(unsure[::-1])}, with people checking the answers for now."
        return Answer(sentence, f"{stop}{keep} {step}")
    sentence = f"Cannot tell yet whether {_some(unsure)} {_are(unsure)} good enough."
    return Answer(sentence, f"For now, have people check the answers. {step}")


def _on_bad_judges(rows: list[Row], bad: list[str]) -> Answer:
    step = _step_for(bad[-1], rows)
    if len(bad) == 1:
        return Answer(f"No: {bad[0]} is not good enough.", step, "bad")
    none = "neither judge" if len(bad) == 2 else f"none of the {len(bad):,} judges"
    best = next(row for row in rows if row["name"] == bad[-1])
    if best["next_step"] is CHANGE_THE_JUDGE:
        step = "Do not rely on them. Read the cases they got wrong, then change prompt or model."
    else:
        step = f"Do not rely on them as they are. {step}"
    return Answer(f"No: {none} is good enough.", step, "bad")


def _without_gold(evidence: Evidence, between: list[Row]) -> Answer:
    unsteady = _with(INCONSISTENT, _in_scope(evidence, "judge"))
    if unsteady and not between:
        row = unsteady[0]
        problem = "Its answer depends on the order of a pair, or changes when it is asked again."
        return Answer(f"No: {row['name']} is not consistent.", row["next_step"], "bad", problem)

    suspect = judge_that_stands_out(evidence)
    label = Answer("", LABEL_A_SAMPLE, problem=suspect, asks_for_gold=True)
    if not between:
        sentence = f"Cannot tell: there is nothing to check {_some(evidence.judges)} against."
        return replace(label, sentence=sentence)
    if unsteady and not suspect:
        suspect = f"Of the judges, {unsteady[0]['name']} often contradicts itself."
    label = replace(label, problem=suspect or "No one judge stands out.")
    everyone = f"the {len(evidence.judges):,} judges"
    if apart := _with(INCONSISTENT, between):
        sentence = (
            f"No: {everyone} disagree too much{_on_axes(apart, between)} to be trusted together."
        )
        if suspect:
            return replace(label, sentence=sentence, tone="bad")
        return Answer(sentence, apart[0]["next_step"], "bad", label.problem)
    if between == _with(CONSISTENT, between):
        sentence = f"Not known yet: {everyone} agree, but they could be wrong together."
        return replace(label, sentence=sentence)
    still_open = _with(TOO_FEW, between)
    cause, where = _most_common("cause", still_open), _on_axes(still_open, between)
    sentence = f"Cannot tell yet whether {everyone} agree well enough{where}"
    sentence += f": {cause}." if cause else "."
    if cause or min(row["n_items"] for row in between) < ENOUGH_TO_SAMPLE:
        step = next(row["next_step"] for row in still_open if row["cause"] == cause)
        return Answer(sentence, step, problem=label.problem)
    return replace(label, sentence=sentence)


def _in_scope(evidence: Evidence, scope: str) -> list[Row]:
    return [row for row in evidence.once(verdict_rows) if row["scope"] == scope]


def _with(verdict: str, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["verdict"] == verdict]


def _most_common(column: str, rows: list[Row]) -> str:
    return str(Counter(row[column] for row in rows).most_common(1)[0][0])


def _step_for(judge: str, rows: list[Row]) -> str:
    """The step for a judge's worst verdict, under its name unless it holds for all."""
    step = next(row["next_step"] for row in rows if row["name"] == judge)
    holds_for_all = all(row["name"] == judge or row["next_step"] == step for row in rows)
    return str(step) if holds_for_all else f"For {judge}: {step}"


def _on_axes(rows: list[Row], of: list[Row]) -> str:
    axes = dict.fromkeys(row["axis"] for row in rows)
    return f" on {listed(axes, A_FEW)}" if len(axes) < len({row["axis"] for row in of}) else ""


def _some(judges: list[str]) -> str:
    return listed(sorted(judges)) if len(judges) <= A_FEW else f"{len(judges):,} judges"


def _are(judges: list[str]) -> str:
    return "is" if len(judges) == 1 else "are"
