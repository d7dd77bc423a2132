"""Write report.html, with its tables, figures and notebooks."""

import argparse
from pathlib import Path

from judgelab.cli.options import add_data_options, read_data


def add_options(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add = parser.add_argument
    add("--out", type=Path, default=Path("report"), metavar="DIR", help="default: report")
    add("--no-texts", action="store_true", help="leave the inputs, outputs and reasoning out")
    add("--execute", action="store_true", help="also run the notebooks, with papermill")


def run(options: argparse.Namespace) -> int:
    from judgelab.publish.report import write_report

    frame = read_data(options)
    print(write_report(frame, options.out, texts=not options.no_texts, execute=options.execute))
    return 0
