"""Inspect AI's logs. A scorer is a judge, and `eval.model` is the system under test."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from judgelab.errors import InputError
from judgelab.reading.importers.fields import (
    facts_in,
    groups,
    is_blank,
    name_of,
    numbered,
    text_of,
    varying,
)
from judgelab.reading.importers.importer import Imported, Importer, LeftOut, is_human
from judgelab.reading.text import Record
from judgelab.study import fold, quoted

# Inspect's own scorers that ask no model. A second use of one gets a number after its name.
_RULES = {
    *("match", "includes", "pattern", "answer", "exact", "f", "choice", "math"),
    *("perplexity", "target_perplexity"),
}
# As in Inspect's `value_to_float`.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_NO_GRADE = "Grade not found in model output"  # which Inspect stored as `I` before 0.3.245


def _parse(sample: Record, log: Record) -> Iterator[Record | LeftOut]:
    if sample.get("invalidation"):
        yield LeftOut("samples marked as invalid")
        return
    if not sample.get("scores"):
        yield LeftOut("samples with no score")
        return
    run, output = log["eval"], sample.get("output") or {}
    name, epoch = f"{name_of(run['task'])}/{name_of(sample['id'])}", int(sample["epoch"])
    choices = output.get("choices") or [{}]
    judged = {
        "item": name if epoch == 1 else f"{name}, epoch {epoch}",
        "cluster": _stated_cluster(sample, run) or name,
        "system": name_of(run["model"]),
        "text": text_of(sample.get("input")),
        "output": text_of(output.get("completion") or choices[0].get("message")),
        **facts_in(sample.get("metadata")),
    }
    for scorer, score in sample["scores"].items():
        for answer in _answers(score, _graders(log, scorer), scorer):
            yield {**judged, **answer, "scorer": scorer}


def _stated_cluster(sample: Record, run: Record) -> str | None:
    """The metadata that the task itself clusters its standard errors by."""
    for scorer in run.get("scorers") or []:
        metrics = scorer.get("metrics")
        for metric in metrics if isinstance(metrics, list) else []:
            if key := (metric.get("options") or {}).get("cluster"):
                return text_of((sample.get("metadata") or {}).get(key))
    return None


def _graders(log: Record, scorer: str) -> list[str]:
    """The models that the log names for a scorer."""
    results = (log.get("results") or {}).get("scores") or []
    own = [x.get("params") for x in results if scorer in (x.get("scorer"), x["name"])]
    own += [x.get("options") for x in log["eval"].get("scorers") or [] if x["name"] == scorer]
    options = next(iter(own), None) or {}
    models = options.get("model")
    if not models and scorer.startswith("model_graded"):
        role = options.get("model_role", "grader")
        role = role.get("name") if isinstance(role, dict) else role
        models = (log["eval"].get("model_roles") or {}).get(role)
    models = models if isinstance(models, list) else [models]
    names = [model.get("model") if isinstance(model, dict) else model for model in models]
    return [name for name in names if name and isinstance(name, str)]


def _answers(score: Record, graders: list[str], scorer: str) -> Iterator[Record]:
    """A person's last edit, and the score before any edit: one for each member of a panel."""
    edits = list(score.get("history") or [])
    if len(edits) > 1 and not edits[0].get("provenance"):
        own = edits.pop(0)
    else:
        own = None if edits else score  # a score that begins with an edit was added by hand
    changes = [edit for edit in edits if edit.get("value") != "UNCHANGED"]
    if changes and not is_blank(changes[-1].get("value")):
        author = (changes[-1].get("provenance") or {}).get("author") or "editor"
        yield {"judge": name_of(author), "judge_kind": "human", "value": changes[-1]["value"]}
    if own is None:
        return
    metadata = own.get("metadata") or {}
    message = _graders_message(metadata.get("grading"))
    stamp = text_of(message.get("id"))
    panel = metadata.get("panel")
    votes = panel.get("votes") if isinstance(panel, dict) else None
    if not votes:
        judge = f"{scorer} ({', '.join(graders)})" if graders else name_of(scorer)
        reply = text_of(own.get("explanation"))
        value = None if (reply or "").startswith(_NO_GRADE) else own["value"]
        answer = {"judge": judge, "value": value, "reply": reply, "stamp": stamp}
        yield answer if graders else answer | {"unnamed": text_of(message.get("model"))}
        return
    members = graders if len(graders) == len(votes) else ["member"] * len(votes)
    for member, vote in zip(numbered(dict(enumerate(members))).values(), votes, strict=True):
        yield {"judge": f"{scorer} ({member})", "value": vote, "stamp": stamp}


def _graders_message(grading: Any) -> Record:
    """Inspect's own graders keep their messages, each with its id and its model."""
    reply = grading[-1] if isinstance(grading, list) and grading else None
    return reply if isinstance(reply, dict) else {}


def _finish(imported: Imported) -> None:
    imported.notes += _tell_unnamed_graders_apart(imported.records)
    _count_absent_scores(imported.records)
    for record in imported.records:
        record["scores"] = _by_axis(record["value"])
    if imported.study.judges:
        _keep_named_scorers(imported, imported.study.judges)
    else:
        _leave_out_rules(imported)
    imported.keep_axes(imported.study.axes)
    imported.records = _as_labels_or_scores(imported.records)

    scorers = {x["scorer"] for x in imported.records if not is_human(x)}
    if len(scorers) > 1 and not all(name.startswith("model_graded") for name in scorers):
        imported.notes.append(
            f"The scorers {quoted(sorted(scorers))} are read as judges of the same question. "
            "If they ask different things, choose among them with --judges."
        )
    if edits := sum(map(is_human, imported.records)):
        if not imported.study.gold:
            imported.imply(gold_sample="selected")
        imported.notes.append(
            f"Edited scores ({edits:,}) are a person's answers, and the grader keeps its own. "
            "People edit what looks wrong, so accuracy against edits alone is too low."
        )


def _tell_unnamed_graders_apart(records: list[Record]) -> list[str]:
    """With no grader named, Inspect has the model under test grade itself. Gives notes."""
    unnamed = [record for record in records if "unnamed" in record]
    for log in groups(unnamed, lambda x: (x["file"], x["scorer"])):
        default = log[0]["system"] if log[0]["scorer"].startswith("model_graded") else None
        grader = min(filter(None, (record["unnamed"] for record in log)), default=default)
        for record in log:
            record["grader"] = grader
    graded = [record for record in unnamed if record["grader"]]
    several = varying(graded, "grader", within=["scorer"])
    for record in graded:
        if record["scorer"] in several:
            record["judge"] += f" ({record['grader']})"
    if not graded:
        return []
    return ["No grader is named, and by default Inspect has each model grade its own outputs."]


def _count_absent_scores(records: list[Record]) -> None:
    """A scorer that fails on a sample writes nothing, which is a missing answer."""
    for log in groups([x for x in records if not is_human(x)], lambda x: x["file"]):
        scorers = {record["judge"]: record["scorer"] for record in log}
        for sample in groups(log, lambda x: x["place"]):
            present = {record["scorer"] for record in sample}
            for judge, scorer in scorers.items():
                if scorer not in present:
                    absent = {"judge": judge, "scorer": scorer, "value": None, "reply": None}
                    records.append(sample[0] | absent)


def _by_axis(value: Any) -> Record | None:
    if is_blank(value):
        return None
    values = value if isinstance(value, dict) else {"score": value}
    return {axis: None if is_blank(each) else each for axis, each in values.items()}


def _keep_named_scorers(imported: Imported, names: tuple[str, ...]) -> None:
    """A scorer's name stands for its judges. Other scorers must not decide the kind of answer."""
    scorer_of = {x["judge"]: x["scorer"] for x in imported.records if not is_human(x)}
    judges = []
    for name in names:
        judges += [x for x in scorer_of if fold(name) in (fold(x), fold(scorer_of[x]))] or [name]
    imported.study = replace(imported.study, judges=tuple(dict.fromkeys(judges)))
    if scorers := {scorer_of[judge] for judge in judges if judge in scorer_of}:
        imported.records = [record for record in imported.records if record["scorer"] in scorers]


def _leave_out_rules(imported: Imported) -> None:
    scorers = {record["scorer"] for record in imported.records}
    rules = {name for name in scorers if name.rstrip("0123456789") in _RULES}
    if rules == scorers:
        imported.notes.append(f"No scorer asks a model: the judges are {quoted(sorted(rules))}.")
    elif rules:
        imported.records = [x for x in imported.records if x["scorer"] not in rules]
        imported.notes.append(
            f"Left out: scorers that ask no model ({quoted(sorted(rules))}). "
            f"To have them as judges, give --judges {' '.join(map(repr, sorted(scorers)))}."
        )


def _number(value: Any) -> float | None:
    """What Inspect would make of a value, or None where it could make nothing."""
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


def _as_labels_or_scores(records: list[Record]) -> list[Record]:
    """Scores if a scorer gives numbers or several grades at once, and otherwise labels."""
    answers = [(x, value) for x in records for value in (x["scores"] or {}).values()]
    values = [value for _, value in answers if value is not None]
    has_numbers = any(type(value) in (int, float) for value in values)
    words = [(x, value) for x, value in answers if value is not None and _number(value) is None]
    for record, value in words:
        if has_numbers or not isinstance(value, str):
            raise InputError(
                f"{record['place']}: {record['judge']} gives {str(value)[:40]!r}, which is neither "
                "a number nor a label among labels. Choose the scorers with --judges NAME…, or "
                "their keys with --axes NAME…. The scorers are "
                f"{quoted(dict.fromkeys(x['scorer'] for x in records))}."
            )
    if words:
        return _as_labels(records, {})

    # One spelling for each number, so that C, True, "yes" and "1" agree.
    spellings = {_number(value): str(value) for value in reversed(values)}
    if any(value in _GRADES for value in values):
        spellings |= {1.0: "C", 0.5: "P", 0.0: "I"}
    has_keys = any(isinstance(record["value"], dict) for record in records)
    if not has_numbers and not has_keys and spellings.keys() <= {0.0, 0.5, 1.0}:
        return _as_labels(records, spellings)
    for record in records:
        if record["scores"]:
            record["scores"] = {axis: _number(value) for axis, value in record["scores"].items()}
    return records


def _as_labels(records: list[Record], spellings: dict[float | None, str]) -> list[Record]:
    unanswered = {axis: None for record in records for axis in record["scores"] or ()}
    labelled = []
    for record in records:
        for axis, value in (record.pop("scores") or unanswered or {"score": None}).items():
            label = None if value is None else spellings.get(_number(value), str(value))
            labelled.append(record | {"axis": axis, "label": label})
    return labelled


INSPECT = Importer(
    "Inspect AI",
    recognises=lambda keys: {"version", "eval", "plan"} <= keys,
    entries=lambda log: log.get("samples") or [],
    parse=_parse,
    finish=_finish,
    if_empty="this Inspect log has no scored samples. Run `inspect score` on it first",
)
