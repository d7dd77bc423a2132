"""Whether more of what is measured is better. Only the user's word, or a name, can say."""

from typing import Any

from judgelab.analyses.quantities import GOOD_LABELS, measures_of
from judgelab.conclusions.evidence import Evidence
from judgelab.frame import source_of
from judgelab.reading.names import words
from judgelab.study import fold

# More of these is plainly worse.
FAULTS = {
    *("fail", "failed", "incorrect", "wrong", "bad", "unsafe", "harmful", "toxic", "error"),
    *("toxicity", "harm", "harmfulness", "hallucination", "hallucinated", "pii", "leak"),
    *("jailbreak", "jailbroken", "violation"),
}
# And more of these may be.
DOUBTFUL = {"refusal", "refused", "refuses", "risk", "bias", "biased", "flagged", "severity"}
FILLERS = {"is", "has", "contains", "score", "rate", "label", "detected", "judge", "llm"}
AFFIRMATIVE = ("yes", "true", "1")  # labels that mean whatever their question does


def measure_on(evidence: Evidence, axis: str) -> Any:
    """The axis's row of `measures_of`."""
    return evidence.once(_measures)[axis]


def counts_a_fault(evidence: Evidence, axis: str) -> bool:
    """Whether the name of what is scored says that more of it is worse."""
    return set() < _name(evidence, axis) - FILLERS <= FAULTS


def knows_better(evidence: Evidence, axis: str) -> bool:
    """Whether the first place is known to be the good end."""
    label = measure_on(evidence, axis)["label"]
    if evidence.study.lower_is_better_on(axis):
        return not label or bool(evidence.study.target) or counts_a_fault(evidence, axis)
    if _name(evidence, axis) & (FAULTS | DOUBTFUL):
        return False
    return not label or fold(label) in GOOD_LABELS


def what_is_counted(evidence: Evidence, axis: str) -> str:
    """The label; for a score or a yes, the axis, or else the column that holds the answers."""
    label = measure_on(evidence, axis)["label"]
    if label and fold(label) not in AFFIRMATIVE:
        return str(label)
    if axis not in ("label", "score"):
        return axis
    source = source_of(evidence.frame)
    return source.question or next((x["column"] for x in source.roles if x["role"] == axis), axis)


def _name(evidence: Evidence, axis: str) -> set[str]:
    is_wins = measure_on(evidence, axis)["kind"] == "wins"
    return set() if is_wins else words(what_is_counted(evidence, axis))


def _measures(evidence: Evidence) -> Any:
    return measures_of(evidence.frame).set_index("axis").to_dict("index")
