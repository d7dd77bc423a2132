"""What the report and the summary open with, for a reader who knows no statistics."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from judgelab.conclusions import systems
from judgelab.conclusions.answer import Answer, answer_of
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.lineup import Lineup, Tables, lineup_of
from judgelab.conclusions.words import A_FEW, listed
from judgelab.frame import Source, source_of


@dataclass(frozen=True)
class Opening:
    name: str  # of the data
    answer: Answer
    systems: str  # how they stand, and what would settle the rest; empty without systems
    roles: str
    lineup: Lineup | None
    findings: pd.DataFrame  # those that the opening has not already said
    lacks: str = ""  # what to add to the data, and what that would answer

    @property
    def headline(self) -> str:
        return self.systems or self.answer.sentence

    @property
    def details(self) -> list[str]:
        on_judges = self.answer.sentence if self.systems else ""
        return list(filter(None, [on_judges, self.answer.problem]))

    @property
    def next_step(self) -> str:
        return self.answer.next_step


def opening_of(tables: Tables, evidence: Evidence) -> Opening:
    source, lineup = source_of(evidence.frame), lineup_of(tables)
    standing = " ".join(systems.decision(evidence) or ()).strip()
    answer = answer_of(tables, evidence, lineup)
    return Opening(_name(source), answer, standing, _roles(source), lineup, tables["findings"])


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
