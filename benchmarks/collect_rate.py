"""How fast `judgelab collect` calls a loopback endpoint, and how fast it resumes.

python benchmarks/collect_rate.py
"""

import asyncio
import contextlib
import io
import json
import multiprocessing
import re
import socket
import tempfile
import time
from pathlib import Path

import judgelab.collect.workers  # noqa: F401 (so that no timing includes an import)
from judgelab import cli
from judgelab.collect.journal import Journal
from judgelab.collect.replies import Reply

LATENCY, CONCURRENCY, CALLS = 0.1, 16, 1600
SCORES = '{"R": 1, "D": 0.5, "C": 0, "A": 0}'


def serve(listener: socket.socket) -> None:
    body = json.dumps({"model": "mock", "choices": [{"message": {"content": SCORES}}]}).encode()

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
                await asyncio.sleep(LATENCY)
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(forever())


def write_plan(folder: Path, n_items: int, port: int) -> Path:
    folder.mkdir()
    items = ({"item": n, "text": f"Message {n}. " + "Some words. " * 25} for n in range(n_items))
    lines = "".join(json.dumps(item) + "\n" for item in items)
    (folder / "items.jsonl").write_text(lines, encoding="utf-8")
    (folder / "plan.toml").write_text(
        'items = "items.jsonl"\nrubric = "impersonation"\n[[judges]]\nname = "j"\nmodel = "mock"\n'
        f'base_url = "http://127.0.0.1:{port}/v1"\nconcurrency = {CONCURRENCY}\n',
        encoding="utf-8",
    )
    return folder / "plan.toml"


def store_all_but_one(path: Path) -> None:
    journal = Journal(path, path.with_name("judgments.jsonl"))
    for call in journal.calls[:-1]:
        journal.store(journal.judges["j"], call, Reply(SCORES, model="mock"))


def timed(plan: Path) -> tuple[float, float]:
    """Seconds on the clock and on the processor."""
    wall, cpu = time.perf_counter(), time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        if cli.main(["collect", str(plan)]) != 0:
            raise SystemExit("Some calls were not answered.")
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = timed(write_plan(Path(folder, "rate"), CALLS, port))
        share = CALLS * LATENCY / CONCURRENCY / wall
        print(f"{CALLS:,} calls: {wall:.1f} s ({cpu:.1f} s CPU), {share:.0%} of the ideal rate")
        for n_lines in (10_000, 100_000):
            plan = write_plan(Path(folder, str(n_lines)), n_lines + 1, port)
            store_all_but_one(plan)
            wall, cpu = timed(plan)
            print(f"resuming {n_lines:,} lines: {wall:.1f} s ({cpu:.1f} s CPU)")


if __name__ == "__main__":
    main()
