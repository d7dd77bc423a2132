"""Draw a random sample of items for people to label, blind."""

import argparse
import shlex
from pathlib import Path

from judgelab.cli.options import add_data_options, read_data
from judgelab.errors import printable
from judgelab.frame import study_of


def add_options(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    add = parser.add_argument
    add(
        "--budget",
        type=int,
        required=True,
        metavar="N",
        help="how many items; each comes with the output of every system",
    )
    add(
        "--out",
        type=Path,
        default=Path("queue.csv"),
        metavar="FILE",
        help="a .csv, .xlsx or .html file (default: queue.csv)",
    )
    add(
        "--favour-disagreements",
        action="store_true",
        help="draw disputed items three times as often",
    )
    add("--seed", type=int, default=0, help="for the draw and the order of pairs (default: 0)")


def run(options: argparse.Namespace) -> int:
    from judgelab.analyses.sampling import draw_sample, what_labels_buy
    from judgelab.publish.queue.sheet import SHOWN_TEXTS, blind_sheet
    from judgelab.publish.queue.writing import check_suffix, write_queue

    check_suffix(options.out)
    frame, favour = read_data(options), options.favour_disagreements
    sample = draw_sample(frame, options.budget, favour_disagreements=favour, seed=options.seed)
    sheet = blind_sheet(frame, sample, options.seed)
    lines = [what_labels_buy(frame, sample)]
    write_queue(sheet, options.out)

    if sheet.n_named:
        lines.append(sheet.not_blind)
    elif not set(SHOWN_TEXTS) & set(sheet.table.columns):
        lines.append(
            "The data has no texts, so the queue has only ids. Add them with --items FILE."
        )
    if sheet.best and options.out.suffix.lower() == ".html" and not study_of(frame).lower_is_better:
        lines.append("The page calls the highest score best. If it is not, add --lower-is-better.")
    lines.append(_next_step(options.out, study_of(frame).gold))
    print(printable("\n".join(lines)))
    return 0


def _next_step(out: Path, earlier: tuple[str, ...]) -> str:
    if out.suffix.lower() == ".html":
        task = f"Open {out} in a browser, give a name, label from the start and press Download"
        filled = f"{out.stem}-NAME.csv"
    else:
        task, filled = f"Fill in {out} from the top", str(out)
    gold = " ".join(f"--gold {shlex.quote(file)}" for file in (*earlier, filled))
    return f"{task}, then pass it back with {gold}."
