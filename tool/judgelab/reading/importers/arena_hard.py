"""Arena-Hard's judgments. The baseline sits in slot A in the first game, and then in B."""

import re
from collections.abc import Iterator

from judgelab.reading.importers.fields import name_of, optional_name, sections, text_of
from judgelab.reading.importers.importer import Importer
from judgelab.reading.text import Record

_HEADING = re.compile(r"^(<\|.*\|>)$", re.MULTILINE)
_VERDICTS = {
    **dict.fromkeys(("A>B", "A>>B", "B<A", "B<<A"), "A"),
    **dict.fromkeys(("B>A", "B>>A", "A<B", "A<<B"), "B"),
    **dict.fromkeys(("A=B", "B=A"), "tie"),
}


def _parse(line: Record, _: Record) -> Iterator[Record]:
    systems = (optional_name(line.get("baseline")) or "baseline", name_of(line["model"]))
    games = [game or {} for game in line["games"]]
    if len(games) > 2:
        raise ValueError("it has more than two games")
    call = {
        "item": name_of(line["uid"] if "uid" in line else line["question_id"]),
        "judge": name_of(line["judge"]),
        "category": optional_name(line.get("category")),
    }
    orders = list(zip(games, (systems, systems[::-1]), strict=False))
    call |= next(filter(None, (_texts(game, slots) for game, slots in orders)), {})
    for game, (a, b) in orders:
        reply = game.get("judgment")
        yield call | {
            "verdict": _VERDICTS.get((game.get("score") or "").strip()),
            "slot_a": a,
            "slot_b": b,
            "reply": text_of(reply.get("answer") if isinstance(reply, dict) else reply),
        }


def _texts(game: Record, slots: tuple[str, str]) -> Record:
    """The prompt has five headings, in any language: the question, and around each answer."""
    prompt = game.get("user_prompt") or (game.get("prompt") or [None])[-1]
    bodies = [body for _, body in sections(prompt, _HEADING)]
    if len(bodies) != 5:
        return {}
    return {"text": bodies[0], "answers": {slots[0]: bodies[1], slots[1]: bodies[3]}}


ARENA_HARD = Importer(
    "Arena-Hard",
    recognises=lambda keys: {"model", "judge", "games"} <= keys,
    parse=_parse,
)
