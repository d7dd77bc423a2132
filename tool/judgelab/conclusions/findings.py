"""What the tables show, as sentences: merged where they differ only in a name, and worst first."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse
from typing import Any

import pandas as pd

from judgelab.analyses.core.task import find
from judgelab.conclusions import (
    accuracy,
    agreement,
    axes,
    biases,
    gaps,
    judge_faults,
    people,
    rates,
    sample_size,
    slots,
    systems,
    versions,
)
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.threshold import Row
from judgelab.conclusions.words import Finding, listed
from judgelab.errors import NotApplicable

# By analysis, the functions that word its results. Those that matter most come first.
SENTENCES: dict[str, list[Callable[[Evidence], Iterable[Finding]]]] = {
    "system_scores": [
        systems.on_the_leaderboard,
        systems.on_categories,
        systems.on_differences,
        systems.on_rankings,
        rates.on_labels_saved,
    ],
    "judge_accuracy": [
        people.on_the_sample,
        accuracy.on_accuracy,
        accuracy.on_cut_offs,
        people.on_their_agreement,
        people.on_careless_raters,
        people.on_judges_that_beat_them,
        people.on_the_alt_test,
        accuracy.on_labels_missed,
        accuracy.on_systems,
        accuracy.on_category_accuracy,
        gaps.on_missing_answers,
        rates.on_corrected_rates,
    ],
    "judge_differences": [versions.on_judge_differences, versions.on_drift],
    "axis_kappa": [agreement.on_kappa],
    "category_disagreement": [agreement.on_categories],
    "noise_floor": [agreement.on_the_noise_floor],
    "judge_profile": [judge_faults.explain],
    "position_split": [slots.on_slots, slots.on_options],
    "length_bias": [biases.on_length, biases.on_self_preference, biases.on_panel_worth],
    "axis_correlations": [axes.on_correlations],
    "iai_distribution": [axes.on_ambiguity],
    "ablation": [axes.on_the_ablation],
    "mde_table": [sample_size.on_the_smallest_effect, sample_size.on_power, rates.on_covariates],
    "designs": [sample_size.on_the_plan],
    "verdict": [gaps.on_intake],
}
# Alarms by kind. What undermines every figure comes before what is wrong with one judge.
WORST_FIRST = (
    *("content filter", "weak reference", "careless rater", "selective gaps", "biased labels"),
    *("drift", "worse than chance", "no better than a constant", "no better than chance"),
    *("constant judge", "outlier", "slot bias", "length bias", "self preference"),
    *("unused option", "confounded", "halo", "list position", "leniency"),
)
COLUMNS = ["analysis", "kind", "subject", "sentence", "next_step", "alarm", "also"]


def findings(frame: pd.DataFrame, *, analysis: str | None = None, **settings: Any) -> pd.DataFrame:
    """What the tables show, as computed sentences, each with its `analysis` and `next_step`.

    An `alarm` is a fault in a judge or in the design that is beyond chance; alarms come first. A
    finding that holds for several judges or axes is given once: `subject` is the worst of them,
    and `also` names the others.
    """
    return findings_of(Evidence(frame, **settings), analysis)


def findings_of(
    evidence: Evidence,
    analysis: str | None = None,
    is_said: Callable[[Finding], bool] = lambda _: False,
) -> pd.DataFrame:
    rows: list[Row] = []
    for name in [find(analysis, SENTENCES, "The analysis")] if analysis else SENTENCES:
        rows += _merged(name, filterfalse(is_said, evidence.once(_of, name)))
    rows.sort(key=lambda row: (not row["alarm"], row["alarm"] and _rank(row["kind"])))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"alarm": bool})


def alarms(evidence: Evidence) -> list[Finding]:
    """Each alarm by itself, the worst first."""
    found = [one for name in SENTENCES for one in evidence.once(_of, name) if one.alarm]
    return sorted(found, key=lambda one: (_rank(one.kind), -_severity(one)))


def _of(evidence: Evidence, analysis: str) -> list[Finding]:
    found: list[Finding] = []
    for word in SENTENCES[analysis]:
        with suppress(NotApplicable):
            found += word(evidence)
    return found


def _merged(analysis: str, found: Iterable[Finding]) -> Iterator[Row]:
    """The worst finding of each kind stands for the others. Alarms must share their advice too."""
    groups: dict[Any, list[Finding]] = {}
    for number, one in enumerate(found):
        key = (one.kind, one.alarm and one.next_step) if one.brief else number
        groups.setdefault(key, []).append(one)
    for group in groups.values():
        worst_of: dict[Any, Finding] = {}
        for one in sorted(group, key=_severity, reverse=True):
            worst_of.setdefault(one.brief if one.severity is None else one.subject, one)
        worst, *others = worst_of.values()
        sentence, also = worst.sentence, ", ".join(other.subject for other in others)
        if others:
            lead = "Others with this fault" if worst.alarm else "Others"
            sentence += f" {lead}: {listed(other.brief for other in others)}."
        yield vars(worst) | {"analysis": analysis, "sentence": sentence, "also": also}


def _rank(kind: str) -> int:
    return (*WORST_FIRST, kind).index(kind)


def _severity(finding: Finding) -> float:
    return finding.severity or 0
