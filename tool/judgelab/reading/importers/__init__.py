"""Other tools' output as our records.

    importer   the steps that every tool's objects go through
    outputs    which records judge the same output, and which repeat a call
    fields     a tool's values as our names and texts, and records in groups

Each other file is one tool. To add a tool, write its `Importer` and list it here.
"""

from judgelab.reading.importers.alpaca_eval import ALPACA_EVAL
from judgelab.reading.importers.arena_hard import ARENA_HARD
from judgelab.reading.importers.deepeval import DEEPEVAL
from judgelab.reading.importers.importer import Imported, Importer
from judgelab.reading.importers.inspect_ai import INSPECT
from judgelab.reading.importers.label_studio import LABEL_STUDIO
from judgelab.reading.importers.mt_bench import MT_BENCH_PAIRS, MT_BENCH_SCORES
from judgelab.reading.importers.promptfoo import PROMPTFOO
from judgelab.reading.importers.ragas import RAGAS
from judgelab.reading.importers.votes import VOTES
from judgelab.reading.text import Record
from judgelab.study import fold

__all__ = ["INSPECT", "Imported", "Importer", "importer_for"]

IMPORTERS = (
    INSPECT,
    PROMPTFOO,
    DEEPEVAL,
    RAGAS,
    LABEL_STUDIO,
    MT_BENCH_PAIRS,
    MT_BENCH_SCORES,
    ARENA_HARD,
    ALPACA_EVAL,
    VOTES,
)


def importer_for(first: Record) -> Importer | None:
    """The tool that wrote a file, by the keys of its first object or row."""
    if "item" in map(fold, first):
        return None
    inner = {f"{key}.{x}" for key, value in first.items() if isinstance(value, dict) for x in value}
    return next((x for x in IMPORTERS if x.recognises({*map(x.key, first), *inner})), None)
