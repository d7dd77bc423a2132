"""MT-Bench's judgments, as FastChat and its forks write them: pairs, or scores from 1 to 10."""

import re
from collections.abc import Iterator

from judgelab.reading.importers.fields import (
    by_system,
    name_of,
    optional_name,
    sections,
    text_of,
    varying,
)
from judgelab.reading.importers.importer import Imported, Importer
from judgelab.reading.text import Record

_HEADING = re.compile(
    r"^(\[(?:User )?Question\]|(?:\[|<\|)The (?:Start|End) of .*(?:\]|\|>)"
    r"|### (?:User|Assistant [AB]|Reference answer):)$",
    re.MULTILINE,
)


def _call(line: Record) -> Record:
    """The two turns of a question share its cluster."""
    judge, prompt = line.get("judge_model") or line["judge"], line.get("judge_prompt")
    if isinstance(judge, list):
        judge, prompt = judge
    question = name_of(line["question_id"])
    return {
        "item": f"{question}, turn {name_of(line['turn'])}" if "turn" in line else question,
        "cluster": question,
        "judge": name_of(judge),
        "prompt": optional_name(prompt),
        "stamp": text_of(line.get("tstamp")),
    }


def _texts(prompt: object) -> tuple[str | None, dict[str, str]]:
    """What the user asked and each slot's last answer, which only the judge's prompt holds."""
    asked: dict[str, None] = {}
    answers = {}
    for heading, body in sections(prompt, _HEADING):
        if heading.endswith(("Question]", "User:")):
            asked[body] = None
        elif heading.startswith(("[The Start of Assistant", "### Assistant")):
            answers["B" if "Assistant B" in heading else "A"] = body
    return "\n\n".join(asked) or None, answers


def _parse_pair(line: Record, _: Record) -> Iterator[Record]:
    """A winner names a model, not a slot, and the second game swaps the slots."""
    models = {key: name_of(line[key]) for key in ("model_1", "model_2")}
    text, shown = _texts(line.get("g1_user_prompt"))
    call = _call(line)
    call["text"] = text_of(line.get("question", text))
    answers = line.get("answer_1", shown.get("A")), line.get("answer_2", shown.get("B"))
    call["answers"] = by_system(models.values(), answers)
    for game, a, b in (("g1", "model_1", "model_2"), ("g2", "model_2", "model_1")):
        winner = optional_name(line[f"{game}_winner"])
        verdicts: dict[str | None, str | None] = {a: "A", b: "B", "error": None}
        yield call | {
            "verdict": verdicts.get(winner, winner),
            "slot_a": models[a],
            "slot_b": models[b],
            "reply": text_of(line.get(f"{game}_judgment")),
        }


def _parse_score(line: Record, _: Record) -> Iterator[Record]:
    text, shown = _texts(line.get("user_prompt"))
    yield _call(line) | {
        "system": name_of(line["model"]),
        "scores": {"score": None if line["score"] in (-1, None) else float(line["score"])},
        "text": text_of(line.get("question", text)),
        "output": text_of(line.get("answer", shown.get("A"))),
        "reply": text_of(line["judgment"]),
    }


def _finish(imported: Imported) -> None:
    """Each kind of question has its own prompt. Two prompts for one question are two judges."""
    if "scores" in imported.records[0]:
        imported.imply(scale=(1, 10))
    varied = {judge for judge, _ in varying(imported.records, "prompt", within=["judge", "item"])}
    for record in imported.records:
        if record["judge"] in varied:
            record["judge"] += f" ({record['prompt']})"


MT_BENCH_PAIRS = Importer(
    "MT-Bench",
    recognises=lambda keys: {"question_id", "g1_winner", "g2_winner"} <= keys,
    parse=_parse_pair,
    finish=_finish,
)
MT_BENCH_SCORES = Importer(
    "MT-Bench",
    recognises=lambda keys: {"question_id", "model", "judgment", "score", "tstamp"} <= keys,
    parse=_parse_score,
    finish=_finish,
)
