"""Write a paper, with tables and figures for LaTeX."""

import argparse
import sys
from functools import partial
from pathlib import Path

import pandas as pd

from judgelab.cli.options import add_data_options, read_data
from judgelab.errors import InputError, printable
from judgelab.reading.sources import find_files


def add_options(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add = parser.add_argument
    add("--out", type=Path, default=Path("preprint"), metavar="DIR", help="default: preprint")
    add("--execute", action="store_true", help="also run the notebooks, with papermill")
    add(
        "--claims",
        type=Path,
        metavar="FILE",
        help="printed figures to check; exit 1 unless all match",
    )
    add(
        "--names",
        nargs="+",
        action="extend",
        default=[],
        metavar="PRINTED=YOURS",
        help="what your records call a judge, axis or category that the claims name",
    )


def run(options: argparse.Namespace) -> int:
    from judgelab.publish.paper.build import write_paper
    from judgelab.publish.paper.check import check, failures, tally
    from judgelab.publish.paper.claims import read_claims
    from judgelab.publish.paper.records import read_by_shape, with_target

    if options.names and not options.claims:
        raise InputError(
            "--names says what the names in a claims file mean. Give --claims FILE too."
        )
    if wrong := [pair for pair in options.names if "=" not in pair]:
        raise InputError(f"Write --names PRINTED=YOURS, as in R=realism, not {wrong[0]!r}.")
    claims = read_claims(options.claims) if options.claims else None
    frames = read_by_shape(_files(options), options.target, partial(_read, options))
    if claims is None:
        print(write_paper(frames, options.out, execute=options.execute))
        return 0

    checked = check(claims, frames, dict(pair.split("=", 1) for pair in options.names))
    # The paper's own tables then count the same target as the figures beside them.
    frames |= {shape: with_target(frames[shape], name) for shape, name in checked.targets.items()}
    print(write_paper(frames, options.out, checked, execute=options.execute))
    for line in [*checked.assumed, *failures(checked), tally(checked)]:
        print(printable(line), file=sys.stderr)
    return 1 if len(checked.failed) else 0


def _files(options: argparse.Namespace) -> list[Path]:
    """The claims may lie in the folder with the records."""
    claims = options.claims.resolve() if options.claims else None
    return [file for file in find_files(options.files, options.study) if file.resolve() != claims]


def _read(options: argparse.Namespace, files: list[Path], target: str | None) -> pd.DataFrame:
    return read_data(argparse.Namespace(**vars(options) | {"files": files, "target": target}))
