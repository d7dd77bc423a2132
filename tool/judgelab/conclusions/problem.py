"""Which judge is the problem, and why, in words that need no statistics."""

from math import isnan

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.findings import Merged, merged_findings
from judgelab.conclusions.performance import gives_scores, performance
from judgelab.conclusions.requirements import Decision, Need, decisions
from judgelab.conclusions.threshold import GOOD_ENOUGH
from judgelab.conclusions.words import A_FEW, listed, percent


def weakest_judge(evidence: Evidence, worst_first: list[str], good: list[str]) -> str:
    """How the worst judge fares at its worst, and what else to beware of."""
    judge, best = worst_first[0], worst_first[-1]
    own = [one for one in evidence.once(decisions) if one.grade.row["judge"] == judge]
    decision = min(own, key=lambda one: (one.verdict == GOOD_ENOUGH, _kappa(one)))
    grade = decision.grade
    facts = performance(grade, evidence.on(grade.row["axis"])) + _what_accuracy_hides(decision)
    if fault := _worst_fault(evidence, judge):
        facts += f". It {fault}"
    # Where its accuracy is quoted, that must be the lowest too.
    quoted = ["agreement"] if gives_scores(grade) else ["agreement", "accuracy"]
    means = evidence["judge_accuracy"].groupby("judge", observed=True)[quoted].mean().fillna(-1)
    problem = f"{judge} {facts}."
    if len(means) > 1 and (means.drop(judge) > means.loc[judge]).all(axis=None):
        problem = f"Of the judges, {judge} matches the gold least. It {facts}."
    if best != judge and best in good and (fault := _worst_fault(evidence, best)):
        problem += f" {best} passes, though it {fault}."
    if unchecked := evidence.axes_without_gold:
        problem += f" No item has gold on {listed(unchecked, A_FEW, 'or')}."
    return problem


def judge_that_stands_out(evidence: Evidence) -> str:
    """The judge of the worst alarm. Being outvoted is not being wrong, so it only stands out."""
    for found in _alarms(evidence):
        if found.worst.plainly:
            return f"Of the judges, {found.worst.subject} stands out: it {found.worst.plainly}."
    return ""


def _kappa(decision: Decision) -> float:
    kappa = decision.grade.row["agreement"]
    return -1 if isnan(kappa) else float(kappa)


def _what_accuracy_hides(decision: Decision) -> str:
    row, need = decision.grade.row, decision.check.need
    if need is Need.TARGET:
        target, found = decision.grade.evidence.task.target, percent(row["sensitivity"])
        return f". On “{target}” it is not shown to be good enough: it finds {found} of those items"
    if need is Need.WITHIN:
        return ". But the category alone could explain that: within one, it may be guessing"
    return ""


def _worst_fault(evidence: Evidence, judge: str) -> str:
    """The worst of a judge's own faults, as words to follow “it”. To differ from others is none."""
    for found in _alarms(evidence):
        for finding in (found.worst, *found.others):
            is_own = finding.subject == judge and finding.kind not in ("outlier", "leniency")
            if is_own and finding.plainly:
                return finding.plainly
    return ""


def _alarms(evidence: Evidence) -> list[Merged]:
    return [found for found in evidence.once(merged_findings) if found.worst.alarm]
