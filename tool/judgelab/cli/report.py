"""Run the notebooks that fit the data, and write report.html."""

import argparse
from pathlib import Path

from judgelab.cli.options import add_data_options, read_data


def add_options(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add = parser.add_argument
    add("--out", type=Path, default=Path("report"), metavar="DIR", help="default: report")
    add("--no-texts", action="store_true", help="leave the inputs, outputs and reasoning out")


def run(options: argparse.Namespace) -> int:
    from judgelab.publish.report import write_report

    print(write_report(read_data(options), options.out, texts=not options.no_texts))
    return 0
