"""Run the judges of a plan, or resume doing so."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from judgelab.errors import InputError


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("plan", type=Path, metavar="PLAN.toml")
    add("--out", type=Path, metavar="FILE", help="the JSONL to append to")
    add("--dry-run", action="store_true", help="show the prompts, and count calls and tokens")
    mending = parser.add_mutually_exclusive_group()
    mending.add_argument(
        "--ask-again",
        action="extend",
        nargs="+",
        default=[],
        type=lambda reason: reason.replace("-", " ").replace("_", " "),
        metavar="REASON",
        help="also ask again for the nulls with these reasons, such as cut-off or content-filter",
    )
    mending.add_argument(
        "--reread", action="store_true", help="read the stored replies again, and make no call"
    )


def run(options: argparse.Namespace) -> int:
    if not all(map(find_spec, ("openai", "filelock", "pydantic"))):
        raise InputError(
            "Collecting needs the `collect` extra. In the judgelab checkout, run: "
            "pip install '.[collect]'"
        )
    from judgelab.collect import command
    from judgelab.collect.journal import Journal

    out = options.out or options.plan.parent / "judgments.jsonl"
    journal = Journal(options.plan, out, options.ask_again)
    if options.reread:
        return command.reread(journal, dry_run=options.dry_run)
    return command.preview(journal) if options.dry_run else command.run(journal)
