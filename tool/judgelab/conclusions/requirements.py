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
# Being no worse than a person is tested one-sided at 5%, which is two-sided at this level.
NO_WORSE_LEVEL = 0.1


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


def decisions(evidence: Evidence) -> list[Decision]:
    """One for each judge and axis with gold."""
    return [decide(grade, evidence.bar) for grade in evidence.once(grades)]


def decide(grade: Grade, bar: float) -> Decision:
    """A pass meets every check. Else the first that is refuted decides, or the first open one."""
    made = list(checks(grade, bar))
    refuted = [check for check in made if check.showing is Showing.REFUTED]
    unmet = [check for check in made if not check.is_met]
    return Decision(grade, (refuted or unmet or made)[0])


def checks(grade: Grade, bar: float) -> Iterator[Check]:
    """Everything that a pass must show, in the order of docs/gates.md."""
    agreement = grade.test("agreement", bar)
    if agreement.can_tell and grade.says_nothing:
        yield Check(Need.ANSWERS, Showing.REFUTED, agreement, grade)
    if grade.row["sampling"] == "selected":
        # No figure from such items holds for the file, so none can refute the judge either.
        yield Check(Need.SAMPLE, Showing.OPEN, agreement, grade)
        return

    current = grade.last_run if grade.last_run and grade.last_decides else grade
    yield from _at_the_bar(current, bar)
    if current.row.get("n_unusual", 0) >= FEWEST_UNUSUAL:
        yield _above_chance_within_categories(current)
    if grade.last_run and not grade.last_decides:
        yield from _at_the_bar(grade.last_run, bar)
    elif grade.run is not None and not grade.last_run:
        yield Check(Need.LAST_RUN, Showing.OPEN, agreement, grade)


def _at_the_bar(grade: Grade, bar: float) -> Iterator[Check]:
    """κ reaches the bar: overall, on the target, and if every missing answer were the worst."""
    yield _reaches(Need.AGREEMENT, grade, grade.test("agreement", bar), "difference")
    if grade.has_target:
        yield _reaches(Need.TARGET, grade, grade.test("target_kappa", bar), "target_difference")
    if grade.row["n_missing"]:
        test = grade.test("agreement_worst", bar)
        worst = _reaches(Need.COMPLETE, grade, test, "difference_worst")
        yield worst if worst.is_met else replace(worst, showing=Showing.OPEN)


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
    p_value = evidence.p_value(person, gap, -margin, evidence.widening)
    if beats_chance and test.value >= floor and person[gap] > -margin and p_value < NO_WORSE_LEVEL:
        return Showing.AS_A_PERSON
    if not test.falls_short:
        return Showing.OPEN
    may_be = beats_chance and person[f"{gap}_high"] >= 0
    lowest = floor if need is Need.TARGET else person["person_low"] - margin
    return Showing.OPEN_AS_A_PERSON if may_be and test.high >= lowest else Showing.REFUTED


def _above_chance_within_categories(grade: Grade) -> Check:
    """A judge that guesses from the category alone can reach the bar, but has a κ of 0 here."""
    test, showing = grade.test("kappa_within", 0), Showing.OPEN
    if test.low > 0:
        showing = Showing.SHOWN
    elif test.high < NO_SIGNAL and not grade.weak_raters:
        showing = Showing.REFUTED
    return Check(Need.WITHIN, showing, test, grade)
