"""Time judgelab beside other tools on simulated data, and check that the answers agree."""

import argparse
import json
import os
import platform
import shutil
import sys
import timeit
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import dimensions
import numpy as np
import shapes
from harness import JUDGELAB, Run, run, scores, side_by_side, target, uniform, write

HERE = Path(__file__).parent
AXES = list("ACDR")
RATIONALE = "repeat(md5(n::TEXT), 7)[:200] AS rationale"


def study_file(folder: Path, lines: int) -> Path:
    path = folder / f"{lines}.jsonl"
    return path if path.exists() else write(path, lines, f"{scores(AXES)}, {RATIONALE}")


def check_agreement(ours: Run, theirs: Run) -> None:
    tables = json.loads(ours.output)
    rows = tables["axis_kappa"] + tables["axis_correlations"] + tables["iai_distribution"][-1:]
    rows += tables.get("system_scores", [])
    for name, expected in json.loads(theirs.output).items():
        if name != "intervals":
            found = [row[name] for row in rows if name in row]
            np.testing.assert_allclose(found, expected, atol=1e-9, err_msg=name)


def summary(folder: Path) -> None:
    for lines in (120, 1_000_000):
        path = study_file(folder, lines)
        commands = {"judgelab": [JUDGELAB, "summary", path, "--json"]}
        commands |= {
            name: [sys.executable, HERE / f"peers/{name}.py", path]
            for name in ("best_stack", "floor")
        }
        runs = side_by_side(commands, rounds=9)
        runs["usual_script"] = run(sys.executable, HERE / "peers/usual_script.py", path)
        print(f"  {lines:,} lines: " + "; ".join(f"{name} {one}" for name, one in runs.items()))
        for name in ("best_stack", "usual_script"):
            check_agreement(runs["judgelab"], runs[name])
        ratio = runs["best_stack"].seconds / runs["judgelab"].seconds
        least = 3 if lines > 120 else 1 / 1.5
        target("times as fast as the best stack", ratio, f"{least:.2f} or more", ratio >= least)


def clustered(folder: Path) -> None:
    """Five systems on each item, four items in a cluster, and continuous scores."""
    fields = f"'system-' || i % 5 AS system, 'prompt-' || i // 20 AS cluster, {scores(AXES, 10**6)}"
    path = write(folder / "clustered.jsonl", 1_000_000, f"{fields}, {RATIONALE}", item="i // 5")
    commands = {
        "judgelab": [JUDGELAB, "summary", path, "--json"],
        "best_stack": [sys.executable, HERE / "peers/best_stack_systems.py", path],
    }
    ours, theirs = side_by_side(commands, rounds=7).values()
    check_agreement(ours, theirs)
    print(f"  judgelab {ours}; best stack {theirs}")
    ratio = theirs.seconds / ours.seconds
    target("times as fast as the best stack", ratio, "2 or more", ratio >= 2)


def bad_line(folder: Path) -> None:
    clean, damaged = study_file(folder, 1_000_000), folder / "damaged.jsonl"
    # Line by line, since a command's peak memory starts from that of this process.
    with clean.open("rb") as lines, damaged.open("wb") as copy:
        copy.writelines(islice(lines, 700_000))
        copy.write(b'{"item":"item-0","judge":"judge-0","scores":{"R"\n')
        copy.writelines(lines)
    commands = {
        "clean": [JUDGELAB, "summary", clean, "--json"],
        "damaged": [JUDGELAB, "summary", damaged, "--json", "--skip-bad-lines"],
    }
    whole, skipping = side_by_side(commands, rounds=5).values()
    assert json.loads(whole.output)["axis_kappa"] == json.loads(skipping.output)["axis_kappa"]
    print(f"  clean {whole}; with one bad line {skipping}")
    ratio = skipping.seconds / whole.seconds
    target("times the time", ratio, "2 or less", ratio <= 2)


def many_labels(folder: Path) -> None:
    def file(labels: int, lines: int) -> Path:
        seen = f"if({uniform('n', 5)} < 0.7, {uniform('i')}, {uniform('n', 7)})"
        label = f"'label-' || floor({labels} * {seen})::INT AS label"
        return write(folder / f"labels-{labels}.jsonl", lines, label)

    commands = {n: [JUDGELAB, "summary", file(n, 900_000), "--json"] for n in (3, 300)}
    few, many = side_by_side(commands, rounds=5).values()
    print(f"  900,000 lines: 3 labels {few}; 300 labels {many}")
    ratio = many.seconds / few.seconds
    target("times the time", ratio, "2 or less", ratio <= 2)
    target("gigabytes", many.gigabytes, "under 1", many.gigabytes < 1)
    print(f"  300 labels on 700,000 items: {run(JUDGELAB, 'summary', file(300, 2_100_000))}")


def many_judges(folder: Path) -> None:
    for judges in (200, 2000):
        path = write(folder / "judges.jsonl", 100 * judges, f"{shapes.LABEL} AS label", judges)
        done = run(JUDGELAB, "summary", path, "--json")
        sizes = f"{path.stat().st_size / 1e6:.1f} MB in, {len(done.output) / 1e6:.1f} MB out"
        print(f"  {judges:,} judges on 100 items: {done}; {sizes}")
    ratio = len(done.output) / path.stat().st_size
    target("output over input", ratio, "1 or less", ratio <= 1)


def systems(_: Path) -> None:
    print(run(sys.executable, HERE / "systems_speed.py").output, end="")


def scale(folder: Path) -> None:
    files = {lines: study_file(folder, lines) for lines in (1_000_000, 10_000_000)}
    small, large = side_by_side(
        {n: [JUDGELAB, "summary", path, "--json"] for n, path in files.items()}, 3
    ).values()
    files[10_000_000].unlink()
    print(f"  1,000,000 lines: {small}; 10,000,000 lines: {large}")
    target(
        "times the time",
        large.seconds / small.seconds,
        "11 or less",
        large.seconds <= 11 * small.seconds,
    )
    target("gigabytes", large.gigabytes, "under 3", large.gigabytes < 3)


def intervals(_: Path) -> None:
    import pandas as pd
    from irrCAC.raw import CAC
    from scipy.stats import bootstrap
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    import judgestats

    rng = np.random.default_rng(0)
    table = np.digitize(rng.normal(size=(100_000, 1)) + rng.normal(size=(100_000, 3)), [-0.6, 0.6])

    def resampled() -> object:
        counts, items = aggregate_raters(table)[0], np.arange(len(table))
        return bootstrap(
            [items],
            lambda i: fleiss_kappa(counts[i]),
            n_resamples=1000,
            batch=20,
            method="percentile",
            rng=0,
        )

    def seconds(function, repeat: int = 7) -> float:
        return min(timeit.repeat(function, number=1, repeat=repeat))

    for name, metric, peer in (
        ("κ", judgestats.fleiss_kappa, CAC.fleiss),
        ("α", judgestats.nominal_alpha, CAC.krippendorff),
    ):
        calls = (
            lambda metric=metric: metric(table).value,
            lambda peer=peer: peer(CAC(pd.DataFrame(table), digits=12))["est"]["coefficient_value"],
        )
        np.testing.assert_allclose(calls[0](), calls[1](), atol=1e-9)
        ours, theirs = map(seconds, calls)
        print(f"  {name}, 100,000 items: ours {ours * 1000:.0f} ms; irrCAC {theirs * 1000:.0f} ms")
        target("times as fast as irrCAC", theirs / ours, "2 or more", theirs >= 2 * ours)
        if name == "κ":
            ratio = seconds(resampled, 1) / ours
            target("times as fast as 1,000 resamples", ratio, "100 or more", ratio >= 100)


def report(folder: Path) -> None:
    def continuous(folder: Path, lines: int) -> Path:
        return write(folder / f"continuous-{lines}.jsonl", lines, scores(AXES, 10**6))

    for name, file in (("three levels", study_file), ("continuous", continuous)):
        seconds = []
        for lines in (120, 1_000_000):
            path = file(folder, lines)
            commands = {
                "summary": [JUDGELAB, "summary", path],
                "report": [JUDGELAB, "report", path, "--out", folder / "report"],
            }
            brief, whole = side_by_side(commands, rounds=3).values()
            print(f"  {name}, {lines:,} lines: summary {brief}; report {whole}")
            ratio = whole.seconds / brief.seconds
            target("times the summary's time", ratio, "7 or less", ratio <= 7)
            seconds.append(whole.seconds)
        growth = seconds[1] / seconds[0]
        target("times the small report's time", growth, "2 or less", growth <= 2)
        size = (folder / "report/report.html").stat().st_size / 1e6
        target("megabytes of page", size, "under 5", size < 5)


def make(folder: Path) -> None:
    import nbformat

    copy, unwanted = folder / "checkout", shutil.ignore_patterns(".*", "build", "report.html")
    shutil.copytree(HERE.parent, copy, ignore=unwanted)
    command = ["make", f"BIN={JUDGELAB.parent}", "READY="]
    full, idle = (run(*command, folder=copy) for _ in range(2))
    cell = nbformat.v4.new_code_cell(
        "import pandas, seaborn\nseaborn.barplot(pandas.Series([1, 2]))"
    )
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "bare.ipynb")
    papermill = [
        JUDGELAB.with_name("papermill"),
        folder / "bare.ipynb",
        folder / "ran.ipynb",
        "-k",
        "python3",
        "-l",
        "python",
    ]
    notebooks = len(list(copy.glob("notebooks/*.ipynb")))
    bare = sum(run(*papermill).seconds for _ in range(notebooks))
    print(f"  make {full.seconds:.1f} s; again {idle.seconds:.2f} s; {notebooks} bare {bare:.1f} s")
    target(
        "times the bare runs",
        full.seconds / bare,
        "1 or less, aiming for 0.5",
        full.seconds <= bare,
    )


def main() -> None:
    tasks = summary, clustered, bad_line, many_labels, many_judges, scale, report, systems
    of_shapes = dimensions.dimensions, dimensions.xlsx_queue, shapes.wide
    parts = {part.__name__: part for part in (*tasks, intervals, make, *of_shapes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {' '.join(parts)}")
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"unknown part {unknown.pop()}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with TemporaryDirectory() as folder:
        for name in names:
            print(name, flush=True)
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
