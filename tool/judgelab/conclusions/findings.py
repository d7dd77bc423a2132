"""What the tables show, as sentences: merged where they differ only in a name, and worst first."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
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
        accuracy.on_the_reference,
        accuracy.on_unused_ratings,
        accuracy.on_accuracy,
        accuracy.on_the_people,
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
    *("content filter", "weak reference", "selective gaps", "biased labels", "drift"),
    *("worse than chance", "no better than a constant", "no better than chance", "constant judge"),
    *("outlier", "slot bias", "length bias", "self preference", "unused option", "confounded"),
    *("halo", "list position", "leniency"),
)
COLUMNS = ["analysis", "kind", "subject", "sentence", "next_step", "alarm", "also"]


def findings(frame: pd.DataFrame, *, analysis: str | None = None, **settings: Any) -> pd.DataFrame:
    """What the tables show, as computed sentences, each with its `analysis` and `next_step`.

    An `alarm` is a fault in a judge or in the design that is beyond chance; alarms come first. A
    finding that holds for several judges or axes is given once: `subject` is the worst of them,
    and `also` names the others.
    """
    return findings_of(Evidence(frame, **settings), analysis)


def findings_of(evidence: Evidence, analysis: str | None = None) -> pd.DataFrame:
    names = [find(analysis, SENTENCES, "The analysis")] if analysis else list(SENTENCES)
    rows = []
    for question in evidence.questions:
        for name in names:
            for finding, also in _merged(_sentences(question, name)):
                sentence = question.prefix + finding.sentence
                rows.append(vars(finding) | {"analysis": name, "sentence": sentence, "also": also})
    places = {kind: place for place, kind in enumerate(WORST_FIRST)}
    rows.sort(key=lambda row: places.get(row["kind"], len(places)) if row["alarm"] else inf)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"alarm": bool})


def _sentences(evidence: Evidence, analysis: str) -> list[Finding]:
    found: list[Finding] = []
    for word in SENTENCES[analysis]:
        with suppress(NotApplicable):
            found += word(evidence)
    return found


def _merged(found: list[Finding]) -> Iterable[tuple[Finding, str]]:
    """Each finding with the other subjects that it stands for. Alarms must share their advice."""
    worst_of: dict[Any, Finding] = {}
    for number, finding in enumerate(found):
        key = number if finding.severity is None else (finding.kind, finding.subject)
        worst_of[key] = max(worst_of.get(key, finding), finding, key=_severity)
    groups: dict[Any, list[Finding]] = {}
    for key, finding in worst_of.items():
        advice = finding.next_step if finding.alarm else None
        groups.setdefault((finding.kind, advice) if finding.brief else key, []).append(finding)
    for group in groups.values():
        worst, *others = sorted(group, key=_severity, reverse=True)
        if others:
            lead = "Others with this fault" if worst.alarm else "Others"
            sentence = f"{worst.sentence} {lead}: {listed(other.brief for other in others)}."
            worst = replace(worst, sentence=sentence)
        yield worst, ", ".join(other.subject for other in others)


def _severity(finding: Finding) -> float:
    return finding.severity or 0
