"""Can the judging be trusted? One plain answer, the judge that is the problem, and one next step.

All three restate the deciding rows of the verdict, which the gate goes by, and test nothing anew.
"""

from dataclasses import dataclass, replace
from statistics import mode

from judgelab.conclusions import steps
from judgelab.conclusions.accuracy import USELESS
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.findings import alarms
from judgelab.conclusions.gate import fail_under, untested, untested_axes
from judgelab.conclusions.lineup import Lineup
from judgelab.conclusions.people import ON_NOISY_GOLD
from judgelab.conclusions.performance import gives_scores, performance
from judgelab.conclusions.requirements import Need, Showing, decisions
from judgelab.conclusions.threshold import GOOD_ENOUGH, INCONSISTENT, TOO_FEW, Row
from judgelab.conclusions.verdict import deciding_rows, verdict_rows
from judgelab.conclusions.words import A_FEW, listed, named

ENOUGH_TO_SAMPLE = 100  # items; with fewer, judging more comes before labelling some


@dataclass(frozen=True)
class Answer:
    sentence: str
    next_step: str
    tone: str = "unsure"  # or good, or bad
    problem: str = ""
    restates: tuple[str, ...] = ()  # the kinds of finding that it says again
    judge: str = ""  # and of whom, if of one judge


def answer_of(evidence: Evidence, lineup: Lineup | None) -> Answer:
    blocked = [one for one in alarms(evidence) if one.kind == "content filter"]
    if blocked and fail_under(evidence, evidence.bar).failures:
        sentence = "Not as it stands: a content filter blocked some of the items."
        problem = f"It hit {blocked[0].subject} hardest, and the answers left are a biased sample."
        return Answer(sentence, blocked[0].next_step, "bad", problem)
    rows, everything = deciding_rows(evidence), evidence.once(verdict_rows)
    if lineup and evidence.accuracy:
        answer = _with_gold(evidence, _with(rows, scope="reference"), lineup)
    else:
        answer = _without_gold(evidence, [row for row in rows if row["n_items"] > 1])
    if {x["name"] for x in rows} & {x["name"] for x in _with(everything, scope="if ordered")}:
        step = f"{steps.ADD_ORDERED} That changes the verdict. If not: {answer.next_step}"
        return replace(answer, next_step=step)
    return answer


def _with_gold(evidence: Evidence, rows: list[Row], lineup: Lineup) -> Answer:
    """Each list of judges runs from the worst to the best."""
    good, unsure, bad = (
        [place.judge for place in lineup.places if place.tone == tone]
        for tone in ("good", "unsure", "bad")
    )
    if good and not evidence.axes_without_gold:
        answer = _on_good_judges(evidence, good, unsure, bad)
    elif _with(rows, verdict=GOOD_ENOUGH):
        answer = _on_some_axes(rows, evidence.axes_without_gold)
    elif unsure:
        answer = _on_open_verdicts(rows, unsure, bad)
    else:
        answer = _on_bad_judges(rows, bad)
    gaps = _with(rows, lacks=Need.COMPLETE)
    if gaps and not any(row["next_step"] in answer.next_step for row in gaps):
        step = f"{answer.next_step} For {gaps[-1]['name']}: {gaps[-1]['next_step']}"
        answer = replace(answer, next_step=step)
    problem, weakest = answer.problem, lineup.places[0].judge
    if not problem:
        problem = _weakest_judge(evidence, weakest)
        answer = replace(answer, restates=tuple(USELESS), judge=weakest)
    if good and good[-1] != weakest and (fault := _fault(evidence, good[-1])):
        problem += f" {good[-1]} passes, though it {fault}."
    return replace(
        answer, problem=" ".join([problem, *_as_a_person(evidence), *evidence.once(untested)])
    )


def _as_a_person(evidence: Evidence) -> list[str]:
    """A pass that rests on the margin says so."""
    made = evidence.once(decisions)
    judges = [x.grade.row["judge"] for x in made if x.check.showing is Showing.AS_A_PERSON]
    sentence = (
        f"{_are(list(dict.fromkeys(judges)))} not shown to reach the bar, but as good as a "
        f"person, given a margin of {evidence.study.margin:g}."
    )
    return [sentence] if judges else []


def _on_good_judges(
    evidence: Evidence, good: list[str], unsure: list[str], bad: list[str]
) -> Answer:
    step = f"Use {listed(good[::-1], joint='or')} on items like these"
    step += f", and do not rely on {listed(bad, joint='or')}." if bad else "."
    # A judge that is good enough item by item can still tilt a comparison of systems.
    scores = _with(evidence.rows("system_scores"), corrected=True)
    if any(not x["score_low"] <= x["judges_score"] <= x["score_high"] for x in scores):
        step += " To compare systems, go by the gold, not by judges alone."
    if any(untested_axes(evidence)):
        return Answer(f"In part: {_are(good)} good enough, but not everything was tested.", step)
    if unsure or evidence.once(untested):
        return Answer(f"Only {_are(good)} shown to be good enough.", step)
    if bad:
        return Answer(f"Only {_are(good)} good enough.", step)
    return Answer(f"Yes: {'all ' * (len(good) > A_FEW)}{_are(good)} good enough.", step, "good")


def _on_some_axes(rows: list[Row], without_gold: list[str]) -> Answer:
    """No judge is good enough on everything that it was asked, but one is on something."""
    judge = mode(row["name"] for row in reversed(_with(rows, verdict=GOOD_ENOUGH)))
    own = _with(rows, name=judge)
    axes = listed((row["axis"] for row in _with(own, verdict=GOOD_ENOUGH)), A_FEW)
    rest = listed([*(row["axis"] for row in own if row["lacks"]), *without_gold], A_FEW, "or")
    is_not = "not shown to be" if without_gold or _with(own, verdict=TOO_FEW) else "not"
    sentence = f"In part: {judge} is good enough on {axes}, but {is_not} on {rest}."
    return Answer(sentence, f"Use {judge} for {axes} only.")


def _on_open_verdicts(rows: list[Row], unsure: list[str], bad: list[str]) -> Answer:
    """No judge has passed, and some have not failed."""
    still_open = [row for row in rows if row["name"] in unsure and row["lacks"]]
    cause = mode(row["cause"] for row in still_open)
    held_up = _with(still_open, cause=cause)
    step = _step_for(held_up[-1]["name"], held_up)
    stop = f"Stop relying on {listed(bad)}. " if bad else ""
    if cause:
        answer = Answer(f"Cannot tell{_on_axes(held_up, rows)}: {cause}.", stop + step)
        if held_up[0]["lacks"] == Need.RATERS:  # such gold cannot name the weakest judge either
            return replace(answer, problem=ON_NOISY_GOLD, restates=("weak reference",))
        return answer
    if bad:
        others = _are(bad) if len(bad) <= A_FEW else f"the other {len(bad):,} are"
        keep = f"Keep {listed(unsure[::-1])}, with people checking the answers for now."
        sentence = f"Not yet: {_some(unsure)} may be good enough, but {others} not."
        return Answer(sentence, f"{stop}{keep} {step}")
    sentence = f"Cannot tell yet whether {_are(unsure)} good enough."
    return Answer(sentence, f"For now, have people check the answers. {step}")


def _on_bad_judges(rows: list[Row], bad: list[str]) -> Answer:
    step = _step_for(bad[-1], rows)
    if len(bad) == 1:
        return Answer(f"No: {bad[0]} is not good enough.", step, "bad")
    none = "neither judge" if len(bad) == 2 else f"none of the {len(bad):,} judges"
    if step is steps.CHANGE_THE_JUDGE:
        step = "Read the cases they got wrong, then change prompt or model."
    return Answer(f"No: {none} is good enough.", f"Do not rely on them as they are. {step}", "bad")


def _weakest_judge(evidence: Evidence, judge: str) -> str:
    """How the judge fares at its worst."""
    own = [one for one in evidence.once(decisions) if one.grade.row["judge"] == judge]
    worst = min(own, key=lambda one: (one.check.is_met, one.check.test.value))
    facts = performance(worst.grade, evidence.on(worst.grade.row["axis"]), worst.check.need)
    if fault := _fault(evidence, judge):
        facts += f". It {fault}"
    # Where its accuracy is quoted, that must be the lowest too.
    quoted = ["agreement"] if gives_scores(worst.grade) else ["agreement", "accuracy"]
    means = evidence["judge_accuracy"].groupby("judge", observed=True)[quoted].mean().fillna(-1)
    if len(means) > 1 and (means.drop(judge) > means.loc[judge]).all(axis=None):
        return f"Of the judges, {judge} matches the gold least. It {facts}."
    return f"{judge} {facts}."


def _fault(evidence: Evidence, judge: str) -> str:
    """The worst of a judge's own faults, as words to follow “it”. To differ from others is none."""
    own = [one for one in alarms(evidence) if one.subject == judge and one.plainly]
    return next((one.plainly for one in own if one.kind not in ("outlier", "leniency")), "")


def _without_gold(evidence: Evidence, between: list[Row]) -> Answer:
    unsteady = _with(evidence.once(verdict_rows), scope="judge", verdict=INCONSISTENT)
    if unsteady and not between:
        row = unsteady[0]
        problem = "Its answer depends on the order of a pair, or changes when it is asked again."
        return Answer(f"No: {row['name']} is not consistent.", row["next_step"], "bad", problem)
    # Being outvoted is not being wrong, so without gold a judge only stands out.
    faults = [
        f"{named(x.subject)} stands out: it {x.plainly}" for x in alarms(evidence) if x.plainly
    ]
    faults += [f"{named(row['name'])} often contradicts itself" for row in unsteady]
    problem = f"Of the judges, {faults[0]}." if faults else ""
    step, everyone = steps.LABEL_A_SAMPLE, f"the {len(evidence.judges):,} judges"
    if not between:
        sentence = f"Cannot tell: there is nothing to check {_some(evidence.judges)} against."
    elif apart := _with(between, verdict=INCONSISTENT):
        where = _on_axes(apart, between)
        sentence = f"No: {everyone} disagree too much{where} to be trusted together."
        return Answer(sentence, step if faults else apart[0]["next_step"], "bad", problem)
    elif still_open := _with(between, verdict=TOO_FEW):
        cause, where = mode(row["cause"] for row in still_open), _on_axes(still_open, between)
        sentence = f"Cannot tell yet whether {everyone} agree well enough{where}"
        sentence += f": {cause}." if cause else "."
        if cause or min(row["n_items"] for row in between) < ENOUGH_TO_SAMPLE:
            step = _with(still_open, cause=cause)[0]["next_step"]
    else:
        sentence = f"Not known yet: {everyone} agree, but they could be wrong together."
        problem = " ".join([problem, *evidence.once(untested)]).strip()
    return Answer(sentence, step, problem=problem)


def _with(rows: list[Row], **values: object) -> list[Row]:
    return [row for row in rows if all(row[name] == value for name, value in values.items())]


def _step_for(judge: str, rows: list[Row]) -> str:
    """The step for a judge's worst verdict, under its name unless it holds for all."""
    step: str = _with(rows, name=judge)[0]["next_step"]
    holds_for_all = all(row["name"] == judge or row["next_step"] == step for row in rows)
    return step if holds_for_all else f"For {judge}: {step}"


def _on_axes(rows: list[Row], of: list[Row]) -> str:
    axes = dict.fromkeys(row["axis"] for row in rows)
    return f" on {listed(axes, A_FEW)}" if len(axes) < len({row["axis"] for row in of}) else ""


def _some(judges: list[str]) -> str:
    return listed(sorted(judges)) if len(judges) <= A_FEW else f"{len(judges):,} judges"


def _are(judges: list[str]) -> str:
    return f"{_some(judges)} {'is' if len(judges) == 1 else 'are'}"
