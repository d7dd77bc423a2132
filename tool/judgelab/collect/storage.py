"""The output file on disk. It holds one line per call at every moment, and no line is ever lost.

Beside it, with its name and a further ending:
    .replaced      lines that gave way to a new reply, or to a new reading of the same one
    .other-model   replies from another model than the judge's usual one
    .pending       new replies to calls that have a line already, until they take its place
"""

import json
import os
import shutil
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from judgelab.collect.design import Call
from judgelab.errors import InputError, file_error
from judgelab.reading.text import Record

OPENING = b'{"item": '  # how each of our lines starts
HASHED = {"rubric", "judge", "item", "prompt"}


class Line(NamedTuple):
    number: int
    raw: bytes
    record: Record
    judge: str
    call: Call


class Storage:
    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. Give --out a name like judgments.jsonl.")
        self.path = path
        self.replaced, self.other_model, self.pending = (
            path.with_name(f"{path.name}.{ending}")
            for ending in ("replaced", "other-model", "pending")
        )
        self.writing = threading.RLock()

    def lines(self) -> Iterator[Line]:
        return _read_lines(self.path)

    def rubric_hash(self) -> str | None:
        """Of the rubric that the first stored line answered."""
        return next((line.record["hashes"]["rubric"] for line in self.lines()), None)

    def predates_outputs(self) -> bool:
        """Whether 0.1.0 wrote any line. It ignored an item's `output` and `system`."""
        if not self.path.exists():
            return False
        with self.path.open("rb") as file:
            whole = (raw for raw in file if raw.endswith(b"\n") and b'"hashes"' in raw)
            return any(b'"items_file"' not in raw for raw in whole)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. Pending lines take their places at the end, or after a crash."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._hidden("lock")).acquire(blocking=False):
                self._settle_pending()
                try:
                    yield
                finally:
                    self._settle_pending()
        except Timeout:
            raise InputError(f"Another judgelab collect is writing to {self.path}.") from None
        except OSError as error:
            raise file_error(error.filename or self.path, error) from None

    def append(self, path: Path, raw: bytes) -> None:
        """Add lines to the output or a file beside it, after any line that was torn."""
        with self.writing:
            if not path.exists() and self.path.exists():
                path.touch(self.path.stat().st_mode)  # as private as the output
            with path.open("a+b") as file:
                _mend_last_line(file)
                file.write(raw)
                if path == self.replaced:
                    file.flush()
                    os.fsync(file.fileno())

    def replace(self, new_lines: dict[tuple[str, Call], bytes]) -> None:
        """Put each new line in the place of its judge's and call's line, all in one step."""
        draft, unplaced, old_lines = self._hidden("tmp"), dict(new_lines), []
        try:
            with draft.open("wb") as file:
                shutil.copymode(self.path, draft)
                for line in self.lines():
                    key = line.judge, line.call
                    if key not in new_lines:
                        file.write(line.raw)
                        continue
                    file.write(unplaced.pop(key, b""))
                    if line.raw != new_lines[key]:
                        old_lines.append(line.raw)
                file.flush()
                os.fsync(file.fileno())
            self.append(self.replaced, b"".join([*old_lines, *unplaced.values()]))
            draft.replace(self.path.resolve())
        finally:
            draft.unlink(missing_ok=True)

    def _settle_pending(self) -> None:
        with self.writing:
            if self.pending.exists():
                self.path.touch()
                lines = _read_lines(self.pending)
                self.replace({(line.judge, line.call): line.raw for line in lines})
                self.pending.unlink()

    def _hidden(self, ending: str) -> Path:
        real = self.path.resolve()
        return real.with_name(f".{real.name}.{ending}")


def encoded(record: Record) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n"


def _read_lines(path: Path) -> Iterator[Line]:
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, raw in enumerate(file, 1):
            if not raw.strip() or _is_torn(raw):
                continue
            try:
                record = json.loads(raw)
                key = record["judge"], Call.of(record)
                hash(key)  # fails on a list where a name belongs
                if not record["hashes"].keys() >= HASHED:
                    raise ValueError("hashes are missing")
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise InputError(
                    f"{path}, line {number}: not a line that judgelab collect wrote. "
                    "Choose another --out, or remove the line if it is damaged."
                ) from None
            yield Line(number, raw.removesuffix(b"\n") + b"\n", record, *key)


def _mend_last_line(file: BinaryIO) -> None:
    """Drop a last line that is half written, and end one that lacks only its line break."""
    size = file.tell()
    file.seek(max(size - 1, 0))
    if file.read() in (b"", b"\n"):
        return
    file.seek(0)
    [last] = deque(file, maxlen=1)
    if _is_torn(last):
        file.truncate(size - len(last))
    else:
        file.write(b"\n")


def _is_torn(raw: bytes) -> bool:
    """Whether this is the start of one of our lines and no more."""
    if raw.endswith(b"\n") or not OPENING.startswith(raw[: len(OPENING)]):
        return False
    try:
        json.loads(raw)
    except ValueError:
        return True
    return False
