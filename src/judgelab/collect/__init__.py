"""Judge endpoints in, JSONL out. Needs the `collect` extra, and only the command line uses it.

plan, rubric, items → design (the calls) → prompts → workers → endpoint → responses (a reply, or
a failure) → replies (an answer, or a null) → journal (a record) → storage (a line).
"""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from judgelab.errors import InputError, file_error


def collect(
    plan: Path,
    out: Path | None = None,
    *,
    dry_run: bool = False,
    ask_again: Collection[str] = (),
    reread: bool = False,
) -> int:
    """Ask the plan's judges for whatever `out` does not hold yet, and return an exit status.

    0 means done, 1 that a judge was stopped or calls are unanswered, and 130 interrupted. `out`
    defaults to `judgments.jsonl` beside the plan. `ask_again` lists the reasons whose nulls are
    asked for again. `reread` reads the stored replies again instead, with no call.
    """
    if not all(map(find_spec, ("openai", "filelock", "pydantic"))):
        raise InputError(
            "Collecting needs the `collect` extra. In the judgelab checkout, run: "
            "pip install '.[collect]'"
        )
    from judgelab.collect import command
    from judgelab.collect.journal import Journal

    out = out or plan.parent / "judgments.jsonl"
    try:
        journal = Journal(plan, out, ask_again)
        if reread:
            return command.reread(journal, dry_run=dry_run)
        return command.preview(journal) if dry_run else command.run(journal)
    except BrokenPipeError:
        raise  # as after `| head`, which is no fault of the output file
    except OSError as error:
        raise file_error(error.filename or out, error) from None
