"""Every interface on data of many shapes, to find whatever grows faster than it should."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness import JUDGELAB, run, scores, seen, uniform, write

LINES = 300_000
AXES = list("ACDR")
LABEL = f"['no', 'unsure', 'yes'][1 + ({seen()} > 0.45)::INT + ({seen()} > 0.55)::INT]"
PAIR = f"""CASE WHEN ({seen()} > 0.5) = (j % 2 = 0) THEN 'A' ELSE 'B' END AS verdict,
    ['x', 'y'][1 + j % 2] AS slot_a, ['y', 'x'][1 + j % 2] AS slot_b"""


def files(folder: Path) -> Iterator[tuple[str, Path, list[str]]]:
    """Each shape's name, its file, and its target if it has one."""
    label, yes = f"{LABEL} AS label", ["--target", "yes"]
    for name, fields, layout, options in (
        (
            "labels, gold and meta",
            f"{label}, ['yes', 'no'][1 + i % 50] AS gold, {{'length': i % 977}} AS meta",
            {},
            yes,
        ),
        (
            "labels, all with gold",
            f"{label}, ['no', 'yes'][1 + ({uniform('i')} > 0.5)::INT] AS gold, i % 977 AS length",
            {},
            yes,
        ),
        (
            "20 systems, with texts",
            f"{label}, 's' || i % 20 AS system, repeat(md5(i::TEXT), 9) AS output",
            {"item": "i // 20"},
            yes,
        ),
        ("pairs in both orders", PAIR, {"judges": 6, "judge": "j // 2"}, ["--target", "x"]),
        ("three runs", f"{label}, j % 3 AS run", {"judges": 9, "judge": "j // 3"}, []),
        ("continuous scores", scores(AXES, levels=10**6), {}, []),
        ("33 judges", label, {"judges": 33}, []),
        ("33 judges, scores", scores(AXES, levels=5), {"judges": 33}, []),
        ("30 axes", scores([f"axis {k}" for k in range(30)]), {}, []),
        ("5,000 categories", f"{label}, 'c' || i % 5000 AS category", {}, []),
        (
            "500 raters, 3 an item",
            label,
            {"judge": "(hash(i) % 500 + j * (1 + hash(i, 1) % 200)) % 500"},
            [],
        ),
        (
            "half the answers missing",
            f"CASE WHEN {uniform('n', 9)} < 0.5 THEN {LABEL} END AS label",
            {"judges": 5},
            [],
        ),
    ):
        yield name, write(folder / "shape.jsonl", LINES, fields, **layout), options
    for ending in ("csv", "parquet"):
        yield ending, write(folder / f"shape.{ending}", LINES, label), []
    lines = write(folder / "shape.jsonl", LINES, label).read_text().splitlines(keepends=True)
    (folder / "many").mkdir()
    for number in range(1000):
        (folder / f"many/{number}.jsonl").write_text("".join(lines[number::1000]))
    yield "a thousand files", folder / "many", []
    for name, text in exports(LINES // 10):
        (path := folder / name).write_text(text)
        yield f"{path.stem}, {LINES // 10:,} records", path, []


def exports(n: int) -> Iterator[tuple[str, str]]:
    """The least that each other tool's format needs, with a paragraph of text in each record."""
    text, coin = "word " * 100, [i * i % 7 < 3 for i in range(n + 1)]
    winners = [["model_1", "model_2"][side] for side in coin]
    pairs = (
        {
            "question_id": i,
            "model_1": "x",
            "model_2": "y",
            "g1_winner": winners[i],
            "g2_winner": winners[i + 1],
            "judge": ["j", "pair-v2"],
            "g1_judgment": text,
        }
        for i in range(n)
    )
    yield "MT-Bench.jsonl", "\n".join(map(json.dumps, pairs))
    games = [{"score": "A>B" if side else "B>>A", "judgment": text} for side in coin]
    arena = (
        {"question_id": i, "model": "x", "judge": "j", "games": games[i : i + 2]} for i in range(n)
    )
    yield "Arena-Hard.jsonl", "\n".join(map(json.dumps, arena))
    results = [
        [{"from_name": "label", "type": "choices", "value": {"choices": [str(side)]}}]
        for side in coin
    ]
    tasks = [
        {
            "id": i,
            "data": {"text": text},
            "annotations": [{"completed_by": j, "result": results[i + j]} for j in (0, 1)],
        }
        for i in range(n)
    ]
    yield "Label Studio.json", json.dumps(tasks)
    samples = [
        {"id": i, "epoch": 1, "input": text, "scores": {"qa": {"value": "CI"[coin[i]]}}}
        for i in range(n)
    ]
    yield (
        "Inspect.json",
        json.dumps(
            {"version": 2, "eval": {"task": "t", "model": "m"}, "plan": {}, "samples": samples}
        ),
    )
    graded = [
        {
            "pass": side,
            "score": int(side),
            "reason": text,
            "assertion": {"type": "llm-rubric", "value": "kind"},
        }
        for side in coin
    ]
    rows = [
        {
            "testIdx": i,
            "promptIdx": 0,
            "testCase": {},
            "provider": {"id": "m"},
            "gradingResult": {"componentResults": [graded[i]]},
        }
        for i in range(n)
    ]
    yield "promptfoo.json", json.dumps({"config": {}, "results": {"version": 3, "results": rows}})


def in_python(path: Path, options: list[str]) -> dict[str, float]:
    """Seconds to read, for the summary, and for each table called on its own."""
    import judgelab
    from judgelab.analyses import TABLES

    start = time.perf_counter()
    frame = judgelab.read(path, target=options[-1] if options else None, effect=2)
    seconds = {"read": time.perf_counter() - start}
    start = time.perf_counter()
    judgelab.summarise(frame)
    seconds["summarise"] = time.perf_counter() - start
    for name, table in TABLES.items():
        start = time.perf_counter()
        with suppress(judgelab.NotApplicable):
            table(frame)
        seconds[name] = time.perf_counter() - start
    return seconds


def wide(folder: Path) -> None:
    print(
        f"| {LINES:,} lines | read | summarise | slowest table | summary | report | queue |\n"
        + "|---" * 7
        + "|"
    )
    for name, path, options in files(folder):
        seconds = in_python(path, options)
        read, summarise = seconds.pop("read"), seconds.pop("summarise")
        slowest = max(seconds, key=seconds.get)
        commands = (
            ["summary", "--json"],
            ["report", "--out", folder / "wide"],
            ["queue", "--budget", 100, "--out", folder / "queue.csv"],
        )
        times = [
            run(JUDGELAB, command, path, *more, *options).seconds for command, *more in commands
        ]
        (folder / "queue.csv").unlink()
        cells = [
            name,
            f"{read:.1f}",
            f"{summarise:.1f}",
            f"{slowest} {seconds[slowest]:.2f}",
            *(f"{one:.1f}" for one in times),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
