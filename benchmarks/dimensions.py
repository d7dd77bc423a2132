"""Studies that are large in one dimension at a time, through every interface, at two sizes."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from harness import JUDGELAB, Run, run, scores, seen, target, uniform, write

ANSWERS = 600_000  # at the larger size, in every shape
LABEL = f"['no', 'yes'][1 + ({seen()} > 0.5)::INT] AS label"
TRUTH = f"['no', 'yes'][1 + ({uniform('i')} > 0.5)::INT]"
IN_PYTHON = "import judgelab, sys; judgelab.summarise(judgelab.read(sys.argv[1]))"


@dataclass(frozen=True)
class Shape:
    name: str
    count: int  # of the dimension, at the larger size
    write: Callable[[Path, int, int], Path]  # from a path, that count and the number of answers
    has_target: bool = False  # five times the plain file's time


def labels(path: Path, _: int, answers: int) -> Path:
    return write(path, answers, LABEL)


def systems(path: Path, n: int, answers: int) -> Path:
    """Each system has its own nine tenths of the prompts."""
    fields = f"{LABEL}, 's' || i % {n} AS system"
    return write(
        path, answers * 10 // 9, fields, item=f"i // {n}", where=f"{uniform('i', 3)} < 0.9"
    )


def systems_with_gold(path: Path, n: int, answers: int) -> Path:
    gold = f"if({uniform(f'i // {n}', 4)} < 0.2, {TRUTH}, NULL) AS gold"
    (path.parent / "study.toml").write_text('gold_sample = "random"\ntarget = "yes"\n')
    fields = f"{LABEL}, {gold}, 's' || i % {n} AS system"
    return write(
        path, answers * 10 // 9, fields, item=f"i // {n}", where=f"{uniform('i', 3)} < 0.9"
    )


def questions(path: Path, n: int, answers: int) -> Path:
    fields = f"{LABEL}, {TRUTH} AS gold, 'q' || i % {n} AS axis"
    return write(path, answers, fields, item=f"i // {n}")


def axes(path: Path, n: int, answers: int) -> Path:
    return write(path, answers // n, scores([f"axis {k}" for k in range(n)], levels=5))


def judges(path: Path, n: int, answers: int) -> Path:
    return write(path, answers, f"{LABEL}, {TRUTH} AS gold", judges=n)


def raters(path: Path, n: int, answers: int) -> Path:
    """One model and three people on each item, out of n."""
    who = f"if(j = 0, 0, 1 + (hash(i) % {n} + j * (1 + hash(i, 1) % ({n} // 4))) % {n})"
    kind = "if(j = 0, 'model', 'human') AS judge_kind"
    return write(path, answers, f"{LABEL}, {kind}", judges=4, judge=who)


def categories(path: Path, n: int, answers: int) -> Path:
    return write(path, answers, f"{LABEL}, {TRUTH} AS gold, 'c' || i % {n} AS category")


def runs(path: Path, n: int, answers: int) -> Path:
    fields = f"{LABEL}, {TRUTH} AS gold, j % {n} AS run"
    return write(path, answers, fields, judges=3 * n, judge=f"j // {n}")


def covariates(path: Path, n: int, answers: int) -> Path:
    meta = ", ".join(f"'m{k}': hash(i, {k}) % 3" for k in range(n))
    (path.parent / "study.toml").write_text('target = "yes"\n')
    return write(path, answers // 10, f"{LABEL}, {{{meta}}} AS meta")


def wide_workbook(path: Path, n: int, answers: int) -> Path:
    """A column per judge, and a tenth of the answers."""
    long = pd.read_json(write(path, answers // 10, LABEL, judges=n), lines=True)
    wide = long.pivot(index="item", columns="judge", values="label")
    wide.to_excel(path.with_suffix(".xlsx"))
    (path.parent / "study.toml").write_text(f"judges = {list(wide.columns)}\n")
    return path.with_suffix(".xlsx")


SHAPES = (
    Shape("plain", 0, labels),
    Shape("systems", 250, systems, has_target=True),
    Shape("systems with gold", 250, systems_with_gold, has_target=True),
    Shape("questions", 200, questions, has_target=True),
    Shape("axes", 200, axes, has_target=True),
    Shape("judges", 300, judges),
    Shape("raters", 500, raters),
    Shape("categories", 5000, categories),
    Shape("runs", 100, runs),
    Shape("covariates", 100, covariates),
    Shape("workbook columns", 200, wide_workbook),
)


def timed(path: Path, interface: str) -> Run:
    if interface == "Python":
        return run(sys.executable, "-c", IN_PYTHON, path)
    more = {
        "summary": [],
        "queue": ["--budget", 1000, "--out", path.parent / "queue.csv"],
    }.get(interface, ["--out", path.parent / interface])
    return run(JUDGELAB, interface, path, *more)


def dimensions(
    folder: Path,
    shapes: tuple[Shape, ...] = SHAPES,
    interfaces: tuple[str, ...] = ("summary", "Python", "report", "queue", "paper"),
) -> None:
    print("| seconds, at a tenth and at full size | " + " | ".join(interfaces) + " | GB |")
    print("|---" * (len(interfaces) + 2) + "|")
    summaries = {}
    for shape in shapes:
        sizes = []
        for divisor in (10, 1):
            (own := folder / f"{shape.name} {divisor}").mkdir()
            path = shape.write(own / "study.jsonl", shape.count // divisor, ANSWERS // divisor)
            sizes.append([timed(path, interface) for interface in interfaces])
        cells = [f"{a.seconds:.1f}, {b.seconds:.1f}" for a, b in zip(*sizes, strict=True)]
        name = f"{shape.count:,} {shape.name}" if shape.count else shape.name
        memory = max(one.gigabytes for one in sizes[1])
        print(f"| {name} | {' | '.join(cells)} | {memory:.1f} |", flush=True)
        summaries[shape] = sizes[1][0].seconds
    for shape in (shape for shape in shapes if shape.has_target):
        ratio = summaries[shape] / summaries[shapes[0]]
        target(f"{shape.name}, times the plain summary", ratio, "5 or less", ratio <= 5)


def xlsx_queue(folder: Path) -> None:
    text = "repeat(md5(i::TEXT), 9)"
    path = write(folder / "texts.jsonl", ANSWERS, f"{LABEL}, {text} AS text, {text} AS output")
    seconds = {}
    for budget, ending in ((20_000, "csv"), (2_000, "xlsx"), (20_000, "xlsx")):
        out = folder / f"queue-{budget}.{ending}"
        done = run(JUDGELAB, "queue", path, "--budget", budget, "--out", out)
        print(f"  {budget:,} rows of {ending}: {done}")
        seconds[budget, ending] = done.seconds
    ratio = seconds[20_000, "xlsx"] / seconds[20_000, "csv"]
    target("times the CSV queue", ratio, "5 or less", ratio <= 5)
