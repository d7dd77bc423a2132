"""What a release must show to be no worse. `lacking` is the whole rule, and has no English in it.

The verdict, the opening and `--fail-if-worse` all word the `Decision` that is made here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from math import ceil
from typing import Any

import numpy as np

import judgestats
from judgelab.analyses import core
from judgelab.analyses.losses import losses_against
from judgelab.analyses.quantities import panel_name
from judgelab.analyses.standings import has_rivals, systems_of
from judgelab.conclusions.direction import counts_a_fault, knows_better, measure_on, what_is_counted
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.leaderboard import basis, styles
from judgelab.conclusions.notices import left_out
from judgelab.conclusions.threshold import NO_WORSE, TOO_FEW, WORSE, Gate, Row
from judgelab.conclusions.words import A_FEW, about, counted, listed
from judgelab.errors import InputError
from judgestats import FEWEST_CLUSTERS, RULE_OF_THREE, Estimate, ratio
from judgestats.arrays import ROUNDING

# The one-sided level at which gold shows that the judges flatter a system.
CONTRADICTS = 0.05


class Need(StrEnum):
    """What a pass needs. The verdict's `lacks` column has these values."""

    COMPARISON = "a comparison"
    UNCONTRADICTED = "gold that agrees"
    OUTPUTS = "absent outputs"
    ANSWERS = "missing answers"
    GOLD = "gold"
    MARGIN = "a loss within the margin"


@dataclass(frozen=True)
class Decision:
    row: Row  # of `losses_against`
    margin: float  # as a share of the scale
    by_gold: bool  # whether the gold's figures decide, or else the panel's
    lacks: list[Need]  # none is a pass

    def __getitem__(self, column: str) -> float:
        return float(self.row[column if self.by_gold else f"judges_{column}"])

    def gaps(self, need: Need) -> dict[str, int]:
        """For the system and the baseline: how many outputs or calls took the worst value."""
        row, of_calls = self.row, "uncovered" if self.by_gold else "missing"
        what = "absent" if need is Need.OUTPUTS else of_calls
        return {row["system"]: row[f"n_{what}"], row["baseline"]: row[f"n_baseline_{what}"]}

    @property
    def is_plainly_worse(self) -> bool:
        """Whether it would be beyond the margin even if every gap were filled in its favour."""
        n_gaps = sum(sum(self.gaps(need).values()) for need in (Need.OUTPUTS, Need.ANSWERS))
        return bool(self["loss_low"] - ratio(n_gaps, self.row["n_prompts"]) > self.margin)


def decisions(evidence: Evidence, points: float) -> list[Decision]:
    """One for each axis and system but the baseline. Those that fail come first."""
    trusted = evidence.study.trust_judges or panel_name(evidence.frame) == "raters"
    found = []
    rows: Any = losses_against(evidence.frame, _baseline(evidence)).to_dict("records")
    for row in rows:
        bases = [True] * row["corrected"] + [False] * (trusted or not row["corrected"])
        tried = [Decision(row, points / 100, by_gold, []) for by_gold in bases]
        for one in tried:
            one.lacks.extend(lacking(one, trusted))
        found.append(min(tried, key=lambda one: bool(one.lacks)))
    return sorted(found, key=lambda one: (not one.lacks, -one["limit"]))


def lacking(one: Decision, trusted: bool) -> Iterator[Need]:
    """Everything that a pass must show and this one does not, in the order of docs/gates.md."""
    row = one.row
    n_shared = row["n_prompts"] - sum(one.gaps(Need.OUTPUTS).values())
    if not n_shared or not (one.by_gold or row["same_judges"]):
        yield Need.COMPARISON
        return
    is_telling = row["flattery_p"] < CONTRADICTS or row["n_labelled"] == row["n_prompts"]
    if not one.by_gold and is_telling and row["judges_loss"] + row["flattery"] > one.margin:
        yield Need.UNCONTRADICTED
    # The limit takes the worst value for all that is missing, and allows for unseen errors.
    is_within = one["limit"] <= one.margin + ROUNDING and one["n_clusters"] >= FEWEST_CLUSTERS
    if not is_within and not one.is_plainly_worse:
        yield from (need for need in (Need.OUTPUTS, Need.ANSWERS) if any(one.gaps(need).values()))
    if not (one.by_gold or trusted):
        yield Need.GOLD
    if not is_within:
        yield Need.MARGIN


def fail_if_worse(evidence: Evidence, points: float) -> Gate:
    """Each system must be shown to lose no more than so many percentage points (for scores, of the
    scale) against the baseline."""
    made = decisions(evidence, points)
    worded = (_in_words(evidence, one) for one in made if one.lacks)
    failures = _untested(evidence) + [" ".join([*sentences, step]) for sentences, step in worded]
    ends = {True: "lower", False: "higher"}
    better = dict.fromkeys(
        f"a {ends[evidence.study.lower_is_better_on(one.row['axis'])]} {one.row['measure']}"
        for one in made
    )
    passed = f"Passed --fail-if-worse {points:g}{_on_opinion(evidence, made)}"
    return Gate(failures, f"{passed}, taking {listed(better, joint='or')} as better.")


def verdict_rows(evidence: Evidence) -> list[Row]:
    """A row of the verdict for each decision, if the study has a margin for a release."""
    points, rows = evidence.study.fail_if_worse, []
    for one in [] if points is None else decisions(evidence, points):
        sentences, step = _in_words(evidence, one)
        verdict = WORSE if _is_refuted(one) else TOO_FEW if one.lacks else NO_WORSE
        lacks, span = one.lacks[0].value if one.lacks else "", one.row["span"]
        rows.append(
            {"scope": "release", "name": one.row["system"], "axis": one.row["axis"]}
            | {"verdict": verdict, "statistic": "lead over the baseline"}
            | {"n_items": one.row["n_prompts"], "threshold": -one.margin * span}
            | {"value": -one["loss"] * span, "value_low": -one["limit"] * span}
            | {"value_high": -one["loss_low"] * span, "lacks": lacks}
            | {"cause": CAUSES.get(lacks, "") if verdict == TOO_FEW else ""}
            | {"reason": " ".join(sentences), "next_step": step}
        )
    return rows


def outcome(evidence: Evidence) -> tuple[list[str], str]:
    """For the opening: whether the release passes, and what to do if it does not."""
    if (points := evidence.study.fail_if_worse) is None:
        return [], ""
    worst, *others = decisions(evidence, points)
    (claim, *reasons), step = _in_words(evidence, worst)
    reasons = [] if _is_refuted(worst) else reasons  # the leaderboard gives the gap
    also = {one.row["system"] for one in others if one.lacks} - {worst.row["system"]}
    reasons += [f"It fails for {listed(sorted(also), A_FEW)} too."] * bool(also)
    untested = _untested(evidence)
    if not worst.lacks and untested:
        claim, reasons = "not everything was tested.", untested
    elif not worst.lacks and others:
        claim = f"no system is more than {points:g} points worse than {worst.row['baseline']}."
        reasons = []
    if not worst.by_gold and _has_repeats(evidence):
        reasons.append("The gate counts every run, and the scores only the first.")
    result = "fails" if worst.lacks or untested else "passes"
    opinion = result == "passes" and _on_opinion(evidence, [worst, *others])
    return [
        f"The release gate {result}{opinion or ''}: {claim}",
        *filter(None, [" ".join(reasons)]),
    ], step


def _untested(evidence: Evidence) -> list[str]:
    """Judges that were not read, and systems that are in the file but in no table."""
    in_file = evidence.frame.filter(["system", "slot_a", "slot_b"])
    names = {name for _, column in in_file.items() for name in column.dropna().unique()}
    units = core.units_of(evidence.frame).filter(["system", "first", "second"])
    others = sorted(names.difference(*(column.unique() for _, column in units.items())))
    where = f" in the arm {arm}" if (arm := core.arm_of(evidence.frame)) else ""
    unjudged = f"Not tested, with no judge's answer{where}: {listed(others)}."
    return left_out(evidence) + [unjudged] * bool(others)


def _has_repeats(evidence: Evidence) -> bool:
    return not core.calls_of(evidence.frame)["first_run"].all()


def _on_opinion(evidence: Evidence, made: list[Decision]) -> str:
    is_trusted = all(one.by_gold for one in made) or panel_name(evidence.frame) == "raters"
    return "" if is_trusted else " in the judges' opinion alone"


CAUSES: dict[str, str] = {
    Need.COMPARISON: "they were not compared",
    Need.OUTPUTS: "outputs are absent",
    Need.ANSWERS: "answers are missing",
    Need.GOLD: "there is no random sample of gold",
}


def _is_refuted(one: Decision) -> bool:
    is_plain = one.lacks == [Need.MARGIN] and one.is_plainly_worse
    return is_plain or (Need.UNCONTRADICTED in one.lacks and one.row["n_labelled"] > 0)


def _in_words(evidence: Evidence, one: Decision) -> tuple[list[str], str]:
    """Sentences on the outcome and its reasons, and the next step."""
    row, lacks, style = one.row, one.lacks, styles(evidence, one.row["axis"])[1]
    system, against = row["system"], row["baseline"] + evidence.on(row["axis"])
    if Need.COMPARISON in lacks:
        why = "they share no prompt" if row["same_judges"] else "no judge graded both"
        step = "Have the same judges grade both on the same prompts, under one `item` or `cluster`."
        return [f"{system} cannot be tested against {against}, since {why}."], step

    loss, limit = (style(abs(one[x]) * row["span"]) for x in ("loss", "limit"))
    # The user's own number is never rounded.
    is_mean = row["kind"] == "mean"
    margin = f"{one.margin * row['span']:g}" if is_mean else f"{one.margin * 100:g} points"
    claim = f"{'is not shown to be' if lacks else 'is'} at most {margin} worse than {against}"
    reach = f"it is at least {limit} better" if one["limit"] < 0 else f"it could be {limit} worse"
    if Need.UNCONTRADICTED in lacks and not row["n_labelled"]:
        why = "The gold, which only one of them has, contradicts the judges."
        return [f"{system} {claim}.", why], _on_need(one, Need.GOLD)[1]
    if Need.UNCONTRADICTED in lacks:
        loss = style((row["judges_loss"] + row["flattery"]) * row["span"])
        claim = f"is {loss} worse than {against} by the gold, which contradicts the judges"
    elif _is_refuted(one):
        claim, reach = f"is more than {margin} worse than {against}", f"it is {loss} worse"

    said = [_on_need(one, need) for need in lacks if need in CAUSES]
    sentences, steps = [f"{system} {claim}.", *(x for x, _ in said)], [x for _, x in said]
    if one["n_clusters"] < FEWEST_CLUSTERS:
        sentences.append(f"It takes {FEWEST_CLUSTERS} prompts or clusters to tell.")
    elif Need.MARGIN in lacks or not lacks:
        worst = " if all that is missing is at its worst" * bool(
            {Need.OUTPUTS, Need.ANSWERS} & {*lacks}
        )
        sentences.append(f"{basis(one.by_gold, panel_name(evidence.frame))}, {reach}{worst}.")
    is_undermined = bool({Need.GOLD, Need.UNCONTRADICTED} & {*lacks})
    if Need.MARGIN in lacks and not is_undermined and one["loss"] < one.margin:
        steps.append(_how_many_more(one))
    return sentences, " ".join(steps) or f"Keep {row['baseline']}." * bool(lacks)


def _on_need(one: Decision, need: Need) -> tuple[str, str]:
    """What is lacking, and how to get it."""
    row, gaps = one.row, {name: n for name, n in one.gaps(need).items() if n}
    if need is Need.OUTPUTS:
        whose = listed(f"{name} has no output for {n:,}" for name, n in gaps.items())
        step = f"Produce and judge the {counted(sum(gaps.values()), 'absent output')}."
        return f"Of {counted(row['n_prompts'], 'prompt')}, {whose}.", step
    if need is Need.ANSWERS:
        whose = listed(f"{counted(n, 'call')} on {name}" for name, n in gaps.items())
        return (
            f"Answers are missing from {whose}.",
            f"Repeat {counted(sum(gaps.values()), 'call')}.",
        )
    n = max(ceil(round(ratio(RULE_OF_THREE, one.margin, 0), 6)), 100)
    step = f"Label {n:,} prompts or more from `judgelab queue`"
    if Need.UNCONTRADICTED not in one.lacks:
        step += ", or rest on the judges' opinion with --trust-judges"
    if row["sampling"] == "unknown":
        step = f"If the gold was drawn at random, add --gold-sample random. Otherwise: {step}"
    return "There is no random sample of gold, and judges can share a bias.", f"{step}."


def _how_many_more(one: Decision) -> str:
    """If the loss stays as it is. Unseen errors fall as 1 / n, and noise as 1 / √n."""
    row, room, n = one.row, one.margin - one["loss"], one["n_clusters"]
    looks = judgestats.looks_paid(row["round"] + 1) if one.by_gold else 1
    noise, reach = Estimate(0, 0, one["seen"], looks=looks).high, one["limit"] - one["loss"]
    growth = np.nanmax([reach / room, (noise / room) ** 2, ratio(FEWEST_CLUSTERS, n), 1])
    have = row["n_labelled" if one.by_gold else "n_prompts"]
    more = about(max(have * (growth - 1), 1))
    has = counted(have, "prompt")
    if n < have / 2:
        has += f", which count as {counted(n, 'cluster')}"
    if not one.by_gold:
        return f"It has {has}: judge {more} more."
    new = "" if have * growth <= row["n_prompts"] else ", judging new prompts as needed"
    return f"It has gold on {has}: label {more} more{new}."


def _baseline(evidence: Evidence) -> int:
    """Its number. A gate that faces the wrong way would pass the release that it should stop."""
    study = evidence.study
    if study.baseline is None:
        raise InputError("--fail-if-worse needs --baseline SYSTEM, to compare the others with.")
    if not has_rivals(evidence.frame):
        raise InputError("--fail-if-worse needs two systems or more, and this data has fewer.")
    for axis in (axis for axis in evidence.task.axes if not knows_better(evidence, axis)):
        label = measure_on(evidence, axis)["label"]
        if label and label != evidence.task.target:
            raise InputError(
                "--fail-if-worse must know which label to count. Name it with --target LABEL, and "
                "add --lower-is-better if it is a fault."
            )
        if counts_a_fault(evidence, axis):
            option = (
                f"--lower-is-better {axis}" if len(evidence.task.axes) > 1 else "--lower-is-better"
            )
            fault = what_is_counted(evidence, axis)
            raise InputError(
                f"--fail-if-worse would take more “{fault}” to be better. Add {option}."
            )
    names = systems_of(evidence.frame)
    return list(names).index(core.find(study.baseline, names, "--baseline"))
