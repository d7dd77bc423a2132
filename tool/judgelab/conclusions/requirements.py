"""What a judge must show to be good enough. `checks` is the whole rule, and has no English in it.

The verdict, the opening and `--fail-under` all word the `Decision` that is made here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.grades import Grade, grades
from judgelab.conclusions.threshold import GOOD_ENOUGH, NOT_GOOD_ENOUGH, TOO_FEW, Row, Test

# A κ that is shown to be below this is as good as none.
NO_SIGNAL = 0.1
# With fewer items whose gold is unusual for their category, even a good judge shows nothing there.
FEWEST_UNUSUAL = 10
# Being no worse than a person is tested one-sided at 5%: by the low end of this interval.
NO_WORSE_LEVEL = 0.9


class Need(StrEnum):
    """What a pass needs. The verdict's `lacks` column has these values."""

    ANSWERS = "answers that vary"
    SAMPLE = "fair sample"
    RATERS = "raters who agree"
    AGREEMENT = "agreement"
    TARGET = "agreement on the target"
    WITHIN = "agreement within categories"
    LAST_RUN = "last run"
    COMPLETE = "missing answers"


class Showing(Enum):
    SHOWN = auto()
    AS_A_PERSON = auto()  # short of the bar, but no worse than a person
    OPEN = auto()
    OPEN_AS_A_PERSON = auto()  # short of the bar, and not known to be worse than a person
    REFUTED = auto()


@dataclass(frozen=True)
class Check:
    need: Need
    showing: Showing
    test: Test
    grade: Grade  # that of the last run, where the check is of that run

    @property
    def is_met(self) -> bool:
        return self.showing in (Showing.SHOWN, Showing.AS_A_PERSON)


@dataclass(frozen=True)
class Decision:
    grade: Grade
    check: Check  # the one that decides

    @property
    def verdict(self) -> str:
        if self.check.is_met:
            return GOOD_ENOUGH
        return NOT_GOOD_ENOUGH if self.check.showing is Showing.REFUTED else TOO_FEW

    @property
    def only_gaps_hinder(self) -> bool:
        """Whether it fails for missing answers, and would reach the bar on those that it gave."""
        grade, row = self.check.grade, self.check.grade.row
        if self.check.is_met or self.check.need in (Need.SAMPLE, Need.WITHIN, Need.LAST_RUN):
            return False
        if not row["n"]:
            return bool(row["n_absent"])
        finds_the_target = not grade.has_target or row["sensitivity"] >= grade.evidence.bar
        return bool(
            row["n_missing"] and grade.test("agreement_answered").clears and finds_the_target
        )


def decisions(evidence: Evidence) -> list[Decision]:
    """One for each judge and axis with gold."""
    return [decide(grade) for grade in grades(evidence)]


def undecidable_axes(evidence: Evidence) -> set[str]:
    """Those whose gold comes from raters who hardly agree, and on which no judge passes."""
    made = evidence.once(decisions)
    passed = {one.grade.row["axis"] for one in made if one.check.is_met}
    return {one.grade.row["axis"] for one in made if one.grade.weak_raters} - passed


def decide(grade: Grade) -> Decision:
    """A pass meets every check. Else the first that is refuted decides, or the first open one."""
    made = list(checks(grade))
    refuted = [check for check in made if check.showing is Showing.REFUTED]
    unmet = [check for check in made if not check.is_met]
    return Decision(grade, (refuted or unmet or made)[0])


def checks(grade: Grade) -> Iterator[Check]:
    """Everything that a pass must show, in the order of docs/gates.md."""
    agreement = grade.test("agreement")
    if agreement.can_tell and (grade.row["constant_answer"] or not grade.row["n"]):
        yield Check(Need.ANSWERS, Showing.REFUTED, agreement, grade)
    if grade.row["sampling"] == "selected":
        # No figure from such items holds for the file, so none can refute the judge either.
        yield Check(Need.SAMPLE, Showing.OPEN, agreement, grade)
        return
    if not (grade.last_run and grade.last_decides):
        yield from _good_at_the_job(grade)
    if grade.last_run:
        yield from _good_at_the_job(grade.last_run)
    elif grade.run is not None:
        yield Check(Need.LAST_RUN, Showing.OPEN, agreement, grade)


def _good_at_the_job(grade: Grade) -> Iterator[Check]:
    yield _reaches(Need.AGREEMENT, grade, grade.test("agreement"), "difference")
    if grade.has_target:
        yield _reaches(Need.TARGET, grade, grade.test("target_kappa"), "target_difference")
    if grade.row["n_missing"]:
        worst = _reaches(Need.COMPLETE, grade, grade.test("agreement_worst"), "difference_worst")
        yield worst if worst.is_met else replace(worst, showing=Showing.OPEN)
    if grade.gold_avoids_its_gaps:
        yield Check(Need.COMPLETE, Showing.OPEN, grade.test("agreement"), grade)
    if grade.row.get("n_unusual", 0) >= FEWEST_UNUSUAL:
        yield _above_chance_within_categories(grade)


def _reaches(need: Need, grade: Grade, test: Test, gap_to_person: str) -> Check:
    if test.clears:
        return Check(need, Showing.SHOWN, test, grade)
    if grade.weak_raters:
        # However noisy, gold that carries any signal exposes a judge that has none.
        is_blind = test.high < min(grade.weak_raters["agreement_low"], NO_SIGNAL)
        if need is Need.AGREEMENT and is_blind and not grade.row.get("r_low", 0) > 0:
            return Check(need, Showing.REFUTED, test, grade)
        return Check(Need.RATERS, Showing.OPEN, test, grade)
    # A bar above the usual one is the user's own demand, which no person's showing lowers.
    if grade.person and test.bar <= grade.evidence.study.min_alpha:
        return Check(need, _beside_a_person(need, grade, test, gap_to_person), test, grade)
    return Check(need, Showing.REFUTED if test.falls_short else Showing.OPEN, test, grade)


def _beside_a_person(need: Need, grade: Grade, test: Test, gap: str) -> Showing:
    person: Row = grade.person or {}
    evidence, margin = grade.evidence, grade.evidence.study.margin
    # People who are poor at the job excuse nobody, and nor do people who are far from the gold.
    floor = test.bar / 2 if need is Need.TARGET else person["person"] - margin
    beats_chance = test.can_tell and test.low > 0
    least, _ = evidence.estimate(person, gap, evidence.widening).interval(NO_WORSE_LEVEL)
    if beats_chance and test.value >= floor and least > -margin and not person["trails"]:
        return Showing.AS_A_PERSON
    if not test.falls_short:
        return Showing.OPEN
    may_be = beats_chance and person[f"{gap}_high"] >= 0
    lowest = floor if need is Need.TARGET else person["person_low"] - margin
    return Showing.OPEN_AS_A_PERSON if may_be and test.high >= lowest else Showing.REFUTED


def _above_chance_within_categories(grade: Grade) -> Check:
    """A judge that guesses from the category alone can reach the bar, but has a κ of 0 here."""
    test, showing = grade.test("kappa_within"), Showing.OPEN
    if test.low > 0:
        showing = Showing.SHOWN
    elif test.high < NO_SIGNAL and not grade.weak_raters:
        showing = Showing.REFUTED
    return Check(Need.WITHIN, showing, test, grade)
