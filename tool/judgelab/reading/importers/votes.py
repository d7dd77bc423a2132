"""Votes in the style of Chatbot Arena: a row for each vote between two systems."""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache

from judgelab.reading import names
from judgelab.reading.importers.fields import (
    by_system,
    groups,
    has_more_to_read,
    name_of,
    named_after,
    optional_name,
    text_digest,
    text_of,
)
from judgelab.reading.importers.importer import Imported, Importer
from judgelab.reading.limits import MOST
from judgelab.reading.text import Record

# The columns that may hold each field. The first that a row has is read.
_COLUMNS = {
    "item": ("question_id", "id"),
    "cluster": ("prompt_id", "prompt", "question"),
    "judge": ("worker", "judge", "annotator", "voter", "rater", "user_id", "user"),
    "slot_a": ("model_a", "left"),
    "slot_b": ("model_b", "right"),
    "axis": ("criterion", "aspect", "dimension"),
    "category": ("category", "language"),
    "text": ("prompt", "question"),
}
_ONE_HOT = {"winner_model_a": "A", "winner_model_b": "B", "winner_tie": "tie"}
_READ = {column for columns in _COLUMNS.values() for column in columns}
_NOT_ARENAS = names.JUDGE | names.PERSON | names.SWAPPED | names.FAILURE
_PERSON = re.compile(r"(arena_user|expert|author)_\w+")


def _recognises(keys: set[str]) -> bool:
    has_slots = {"model_a", "model_b"} <= keys or {"left", "right"} <= keys
    has_winner = "winner" in keys or _ONE_HOT.keys() <= keys
    # Arena's own battles may have no id, and each is then a question of its own.
    has_items = bool(keys & {*_COLUMNS["item"], *_COLUMNS["cluster"], "tstamp"})
    others = keys - {"winner", *_ONE_HOT}
    is_somebodys_own = has_more_to_read(others) or any(x in _NOT_ARENAS for x in others - _READ)
    return has_slots and has_winner and has_items and not is_somebodys_own


@lru_cache
def _columns(keys: tuple[str, ...]) -> dict[str, str]:
    """The column that holds each field."""
    return {ours: x for ours, usual in _COLUMNS.items() for x in reversed(usual) if x in keys}


def _parse(row: Record, _: Record) -> Iterator[Record]:
    found = {ours: row[column] for ours, column in _columns(tuple(row)).items()}
    a, b = name_of(found["slot_a"]), name_of(found["slot_b"])
    judge = None
    if "judge" in found:
        judge = name_of(found["judge"][0] if isinstance(found["judge"], list) else found["judge"])
    is_person = "worker" in row or _PERSON.fullmatch(judge or "")
    prompt, turn = text_of(found.get("cluster")), optional_name(row.get("turn"))
    text, answer_a = _conversation(row.get("conversation_a"), turn)
    answer_b = _conversation(row.get("conversation_b"), turn)[1]
    answers = row.get("response_a", answer_a), row.get("response_b", answer_b)
    yield {
        "id": optional_name(found.get("item")),
        "turn": turn,
        "cluster": named_after(prompt) if prompt else None,
        "judge": judge,
        "judge_kind": "human" if is_person else None,
        "verdict": _verdict(row, a, b),
        "slot_a": a,
        "slot_b": b,
        "axis": optional_name(found.get("axis")),
        "category": optional_name(found.get("category")),
        "text": text or _words(found.get("text")),
        "answers": by_system((a, b), answers),
        "stamp": text_of(row.get("tstamp")),
    }


def _words(prompt: object) -> str | None:
    """A prompt's text, unless the column holds its number."""
    text = text_of(prompt)
    return None if not text or text.isdigit() else text


def _conversation(messages: object, turn: str | None) -> tuple[str | None, str | None]:
    """What the user asked up to the turn that was judged, and the answer to that turn."""
    if not isinstance(messages, list) or not messages:
        return None, None
    shown = messages[: 2 * int(turn)] if turn else messages
    return text_of(shown[::2]), text_of(shown[-1])


def _verdict(row: Record, a: str, b: str) -> str | None:
    if "winner" not in row:
        (verdict,) = (verdict for column, verdict in _ONE_HOT.items() if float(row[column]))
        return verdict
    # Any other spelling, such as `model_a` or `tie (bothbad)`, is read as in an ordinary table.
    winner = optional_name(row["winner"])
    return winner and {a: "A", b: "B"}.get(winner, winner)


def _finish(imported: Imported) -> None:
    records = imported.records
    # An id that no two votes share numbers the votes, and would keep voters on one pair apart.
    votes = {
        (x["id"], x["turn"], x["slot_a"], x["slot_b"], x["judge"] or row)
        for row, x in enumerate(records)
    }
    numbers_votes = len({record["id"] for record in records}) == len(votes)
    for number, record in enumerate(records, 1):
        name = record["cluster"] if numbers_votes or not record["id"] else None
        name = name or record["id"] or f"vote {number}"
        record["cluster"] = record["cluster"] or name
        if numbers_votes and record["answers"]:  # a system answers anew each time it is asked
            name += f" ({text_digest(repr(sorted(record['answers'].items())))})"
        record["item"] = f"{name}, turn {record['turn']}" if record["turn"] else name

    voters = {record["judge"] for record in records}
    if None in voters or len(voters) > MOST["judges"]:
        _number_voters(records)
        imported.notes.append(
            "The voters are unnamed, or too many to compare one by one: 'voter 1' is whoever "
            "voted first on a pair, 'voter 2' whoever came next."
        )
    for ours, column in _columns(tuple(imported.roles)).items():
        if imported.roles[column] == "ignored":
            imported.roles[column] = ours


def _number_voters(records: list[Record]) -> None:
    def pair(x: Record) -> Hashable:
        return x["item"], frozenset((x["slot_a"], x["slot_b"])), x["axis"]

    for votes in groups(records, pair):
        numbers: dict[object, int] = {}
        for row, x in enumerate(votes):
            x["judge"] = f"voter {numbers.setdefault(x['judge'] or row, len(numbers) + 1)}"


VOTES = Importer(
    "Chatbot Arena",
    recognises=_recognises,
    parse=_parse,
    finish=_finish,
    roles={"turn": "item"}
    | dict.fromkeys(("winner", *_ONE_HOT), "verdict")
    | dict.fromkeys(("conversation_a", "conversation_b", "response_a", "response_b"), "answers"),
)
