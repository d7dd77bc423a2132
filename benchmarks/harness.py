"""Simulated files of any size, and the time and memory of a whole process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import duckdb

JUDGELAB = Path(sys.executable).with_name("judgelab")


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def run(*command: object, folder: Path | None = None) -> Run:
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=errors, cwd=folder
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            raise SystemExit(f"{command} failed:\n{errors.read()}")
        return Run(
            seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), output.read()
        )


def side_by_side(commands: dict[str, list], rounds: int) -> dict[str, Run]:
    """Each command's median run. They take turns, so that a busy moment hits all alike."""
    runs = [{name: run(*command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: sorted(one[name] for one in runs)[rounds // 2] for name in commands}


def target(name: str, value: float, goal: str, met: bool) -> None:
    print(f"  {name}: {value:.2f} (target: {goal}; {'met' if met else 'MISSED'})", flush=True)


def uniform(*parts: object) -> str:
    """SQL for a number in [0, 1) that depends on its parts alone."""
    return f"(hash(concat_ws('/', {', '.join(map(str, parts))})) % 1000003 / 1000003)"


def seen(axis: int = 0) -> str:
    """SQL for what judge j makes of item i: partly the item, partly the axis, partly noise."""
    return f"(0.4 * {uniform('i')} + 0.35 * {uniform('i', axis)} + 0.25 * {uniform('n', axis, 0)})"


def scores(axes: list[str], levels: int = 3) -> str:
    score = "round(least(greatest(2 * {} - 0.5, 0), 1) * {steps}) / {steps}"
    fields = (f"'{a}': {score.format(seen(k), steps=levels - 1)}" for k, a in enumerate(axes))
    return f"{{{', '.join(fields)}}} AS scores"


def write(
    path: Path,
    lines: int,
    fields: str,
    judges: int = 3,
    judge: str = "j",
    item: str = "i",
    where: str = "true",
) -> Path:
    """Line n is judge j's answer on item i. The path's ending gives the format."""
    kind = "json" if path.suffix == ".jsonl" else path.suffix[1:]
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        numbers = f"range({lines - lines % judges}) t(n)"
        connection.execute(
            f"""COPY (SELECT 'item-' || ({item}) AS item, 'judge-' || ({judge}) AS judge, {fields}
            FROM (SELECT n, n // {judges} AS i, n % {judges} AS j FROM {numbers}) WHERE {where})
            TO ? (FORMAT {kind})""",
            [str(path)],
        )
    return path
