"""AlpacaEval's annotations. The tool shuffles each pair, and does not keep the order it showed."""

from collections.abc import Iterator

from judgelab.reading.importers.fields import (
    by_system,
    is_blank,
    name_of,
    named_after,
    optional_name,
    text_of,
)
from judgelab.reading.importers.importer import Imported, Importer
from judgelab.reading.text import Record


def _parse(row: Record, _: Record) -> Iterator[Record]:
    a = optional_name(row.get("generator_1")) or "output_1"
    b = optional_name(row.get("generator_2")) or "output_2"
    text = text_of([row["instruction"], row.get("input")]) or ""
    p_a = _chance_of_first(row["preference"])
    if p_a is None:
        verdict = None
    elif p_a == 0.5:
        verdict = "tie"
    else:
        verdict = "A" if p_a > 0.5 else "B"
    reply = row.get("raw_completion")
    yield {
        "item": named_after(text),
        "judge": name_of(row.get("annotator") or "annotator"),
        "category": optional_name(row.get("dataset")),
        "verdict": verdict,
        "p_a": p_a,
        "slot_a": a,
        "slot_b": b,
        "text": text,
        "answers": by_system((a, b), (row["output_1"], row["output_2"])),
        "reply": text_of(reply.get("text", reply) if isinstance(reply, dict) else reply),
    }


def _chance_of_first(preference: str | float | None) -> float | None:
    """`preference` runs from 1 to 2. Early versions wrote 0 for a tie and -1 for no answer."""
    if preference is None or is_blank(preference) or float(preference) == -1:
        return None
    if float(preference) == 0:
        return 0.5
    if not 1 <= float(preference) <= 2:
        raise ValueError(f"the preference {preference} is not between 1 and 2")
    return 2 - float(preference)


def _finish(imported: Imported) -> None:
    imported.imply(shuffled=True)
    if all(record["p_a"] in (0, 0.5, 1, None) for record in imported.records):
        for record in imported.records:
            del record["p_a"]
    else:
        imported.notes.append(
            "The preferences are probabilities. Win rates use them; other tables use the "
            "likelier output as the verdict."
        )


ALPACA_EVAL = Importer(
    "AlpacaEval",
    recognises=lambda keys: {"instruction", "output_1", "output_2", "preference"} <= keys,
    parse=_parse,
    finish=_finish,
)
