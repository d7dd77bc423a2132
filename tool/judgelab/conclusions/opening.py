"""What the report and the summary open with, for a reader who knows no statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from judgelab.conclusions import rates, systems
from judgelab.conclusions.answer import Answer, answer_of
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.findings import findings_of
from judgelab.conclusions.lineup import Lineup, Tables, lineup_of
from judgelab.conclusions.steps import ASK_BOTH_ORDERS, LABEL_A_SAMPLE
from judgelab.conclusions.threshold import TONES
from judgelab.conclusions.verdict import verdict_rows
from judgelab.conclusions.words import A_FEW, Finding, listed
from judgelab.frame import Source, source_of


@dataclass(frozen=True)
class Opening:
    name: str  # of the data
    headline: str  # the answer to the user's question: on the systems if any, else on the judges
    tone: str  # of the headline: good, unsure or bad; empty where it passes no judgment
    details: list[str]
    next_step: str
    lacks: str  # what to add to the data, and what that would answer
    answer: Answer  # on the judges
    systems: str  # how they stand, and what would settle the rest; empty without systems
    roles: str
    lineup: Lineup | None
    findings: pd.DataFrame  # those that the opening has not already said


def opening_of(tables: Tables, evidence: Evidence) -> Opening:
    source, lineup = source_of(evidence.frame), lineup_of(evidence)
    answer, overall = answer_of(evidence, lineup), rates.headline(evidence)
    if evidence.accuracy and not all(row["corrected"] for row in evidence.rows("overall")):
        overall = ""  # the judges' opinion is no headline beside gold that may contradict it
    standing, to_settle = systems.decision(evidence) or ([], "")
    release = [row for row in evidence.once(verdict_rows) if row["scope"] == "release"]
    result, tone = standing or [overall], TONES[release[0]["verdict"]] if release else ""
    # A gate's question comes first; else that of the systems, or the score that one judge gives.
    if release or (not evidence.is_gated and (standing or (overall and not lineup))):
        asked = f"Can the {'judges' if evidence.judges[1:] else 'judge'} be trusted?"
        sentences = [*result, f"{asked} {answer.sentence}", answer.problem]
        step = to_settle or answer.next_step
    else:
        sentences = [answer.sentence, answer.problem, *result]
        step, tone = answer.next_step, answer.tone
    said = {"no gold", "plan", *([*systems.SAID_IN_OPENING, "smallest effect"] if standing else [])}
    if overall and evidence.accuracy and not evidence.names_axes:
        said.add("corrected rate")

    def is_said(one: Finding) -> bool:
        return one.kind in said or (
            one.kind in answer.restates and answer.judge in ("", one.subject)
        )

    findings = findings_of(evidence, is_said=is_said)
    headline, *details = filter(None, sentences)
    asked_for = {LABEL_A_SAMPLE if standing else step, *findings["next_step"]}
    plan = list(tables["findings"].query("kind == 'plan'")["sentence"])
    if plan and evidence.accuracy and step == answer.next_step:
        step = f"As for the {'judges' if evidence.judges[1:] else 'judge'}: {step}"
    return Opening(
        _name(source),
        headline,
        tone,
        details,
        " ".join([*plan, step]),
        next((line for line, asks in _lacks(evidence) if asks not in asked_for), ""),
        answer,
        " ".join([*standing, to_settle]).strip(),
        _roles(source),
        lineup,
        findings,
    )


def _lacks(evidence: Evidence) -> Iterator[tuple[str, str | None]]:
    """What the data lacks, the most telling first; each with the step that asks for the same."""
    has_gold, axes = bool(evidence.accuracy), evidence.axes_without_gold
    if axes:
        where = evidence.on(*axes) if has_gold else ""
        yield f"Gold{where} on a random sample would show which judge is right.", LABEL_A_SAMPLE
    if evidence.shape == "verdicts" and not (evidence.both_orders or evidence.study.shuffled):
        yield (
            "Asking each pair in both orders would show whether the order decides.",
            ASK_BOTH_ORDERS,
        )
    if has_gold and evidence.get("human_ceiling") is None:
        yield "Two people's ratings of the same 30 items would show how well a person does.", None
    if has_gold and evidence.get("length_bias") is None:
        yield "Adding the outputs, or their lengths, would show whether length sways a judge.", None
    if "run" not in evidence.frame:
        yield "A second run on the same items would show whether a judge repeats its answers.", None


def _name(source: Source) -> str:
    """The files under their folder's name, since many are called judgments.jsonl."""
    paths = [Path(file).absolute() for file in dict.fromkeys(source.files)]
    if not paths:
        return "Judgments from a DataFrame"
    folders = {path.parent.resolve() for path in paths}
    if len(folders) > 1:
        return listed([f"{path.parent.name}/{path.name}" for path in paths], A_FEW)
    folder = folders.pop().name
    files = listed(path.name for path in paths)
    if len(paths) > A_FEW:
        files = f"{len(paths):,} files"
    return f"{folder}: {files}" if folder else files


def _roles(source: Source) -> str:
    columns: dict[str, list[str]] = {}
    for role, column in dict.fromkeys((row["role"], row["column"]) for row in source.roles):
        columns.setdefault(role, []).append(column)
    ignored = columns.pop("ignored", [])
    parts = [
        role if names == [role] else f"{role} = {listed(names)}" for role, names in columns.items()
    ]
    return f"Columns: {'; '.join(parts)}. Ignored: {listed(ignored) or 'none'}." if parts else ""
