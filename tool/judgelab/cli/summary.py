"""Print the answer, the next step and the worst findings."""

import argparse
import sys

from judgelab.cli.options import add_data_options, read_data
from judgelab.conclusions.gate import fail_under
from judgelab.conclusions.release import fail_if_worse
from judgelab.errors import printable
from judgelab.publish.summary import summarise


def add_options(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add = parser.add_argument
    add("--all", action="store_true", help="also print every verdict, finding and table")
    add("--json", action="store_true", help="print every table as {table: [row, …]}, unrounded")
    add(
        "--fail-under",
        type=_coefficient,
        metavar="BAR",
        help="exit 1 unless each judge is shown to be good enough at this bar, against the gold; "
        "with no gold, unless α between the judges reaches it",
    )
    add(
        "--fail-if-worse",
        type=_points,
        metavar="POINTS",
        help="exit 1 unless every system is shown to be no more than this many percentage points "
        "(for scores, of the scale) worse than --baseline",
    )


def run(options: argparse.Namespace) -> int:
    summary, gates = summarise(read_data(options), bar=options.fail_under), []
    if options.fail_under is not None:
        gates.append(fail_under(summary.evidence, options.fail_under))
    if summary.study.fail_if_worse is not None:
        gates.append(fail_if_worse(summary.evidence, summary.study.fail_if_worse))

    print(summary.to_json() if options.json else summary.to_text(options.all))
    failures = list(dict.fromkeys(failure for gate in gates for failure in gate.failures))
    outcome = failures or [gate.if_passed for gate in gates]
    for line in outcome + [gate.warning for gate in gates if gate.warning]:
        print(f"judgelab: {printable(line)}", file=sys.stderr)
    return 1 if failures else 0


def _coefficient(text: str) -> float:
    if not -1 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"agreement runs up to 1, so {text} cannot be a bar")
    return float(text)


def _points(text: str) -> float:
    if not 0 <= float(text) <= 100:
        raise argparse.ArgumentTypeError(f"points run from 0 to 100, so {text} cannot be a margin")
    return float(text)
