"""What the tables show, as sentences: merged where they differ only in a name, and worst first."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Any

import pandas as pd

from judgelab.analyses.core.rows import find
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
from judgelab.conclusions.words import Finding, listed
from judgelab.errors import NotApplicable

# By analysis, the functions that word its results. Those that matter most come first.
SENTENCES: dict[str, list[Callable[[Evidence], Iterable[Finding]]]] = {
    "system_scores": [systems.on_the_leaderboard, systems.on_differences, systems.on_rankings],
    "judge_accuracy": [
        people.on_the_sample,
        accuracy.on_accuracy,
        people.on_their_agreement,
        people.on_careless_raters,
        people.on_judges_that_beat_them,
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


@dataclass(frozen=True)
class Merged:
    """The worst finding of a kind, which stands for the others."""

    analysis: str
    worst: Finding
    others: list[Finding]

    def row(self) -> dict[str, Any]:
        sentence = self.worst.sentence
        if self.others:
            lead = "Others with this fault" if self.worst.alarm else "Others"
            sentence += f" {lead}: {listed(other.brief for other in self.others)}."
        also = ", ".join(other.subject for other in self.others)
        return vars(self.worst) | {"analysis": self.analysis, "sentence": sentence, "also": also}


def findings(frame: pd.DataFrame, *, analysis: str | None = None, **settings: Any) -> pd.DataFrame:
    """What the tables show, as computed sentences, each with its `analysis` and `next_step`.

    An `alarm` is a fault in a judge or in the design that is beyond chance; alarms come first. A
    finding that holds for several judges or axes is given once: `subject` is the worst of them,
    and `also` names the others.
    """
    return findings_of(Evidence(frame, **settings), analysis)


def findings_of(evidence: Evidence, analysis: str | None = None) -> pd.DataFrame:
    if analysis:
        found = _worst_first(_of_analysis(evidence, find(analysis, SENTENCES, "The analysis")))
    else:
        found = evidence.once(merged_findings)
    return pd.DataFrame([one.row() for one in found], columns=COLUMNS).astype({"alarm": bool})


def merged_findings(evidence: Evidence) -> list[Merged]:
    return _worst_first(one for name in SENTENCES for one in _of_analysis(evidence, name))


def _worst_first(found: Iterable[Merged]) -> list[Merged]:
    def place(one: Merged) -> float:
        kind, is_alarm = one.worst.kind, one.worst.alarm
        return (*WORST_FIRST, kind).index(kind) if is_alarm else inf

    return sorted(found, key=place)


def _of_analysis(evidence: Evidence, analysis: str) -> Iterator[Merged]:
    found: list[Finding] = []
    for word in SENTENCES[analysis]:
        with suppress(NotApplicable):
            found += word(evidence)
    worst_of: dict[Any, Finding] = {}
    for number, finding in enumerate(found):
        key = number if finding.severity is None else (finding.kind, finding.subject)
        worst_of[key] = max(worst_of.get(key, finding), finding, key=_severity)
    groups: dict[Any, list[Finding]] = {}
    for key, finding in worst_of.items():
        advice = finding.next_step if finding.alarm else None  # alarms must share theirs
        groups.setdefault((finding.kind, advice) if finding.brief else key, []).append(finding)
    for group in groups.values():
        worst, *others = sorted(group, key=_severity, reverse=True)
        yield Merged(analysis, worst, others)


def _severity(finding: Finding) -> float:
    return finding.severity or 0
