"""Inspect AI's `.eval` log: a zip archive with a header and a JSON file for each sample."""

import json
import sys
import zlib
from pathlib import Path

from judgelab.errors import InputError, file_error
from judgelab.reading.text import OnBadLine, Record, Records

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

# Bytes, unpacked. Inspect splits a larger sample into frames, of which zipfile reads only one.
SAMPLE_SIZE = 200 * 2**20
_KEPT = ("id", "epoch", "input", "output", "scores", "metadata", "invalidation")
_DAMAGED = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError, ValueError)


def inspect_archive(path: Path, on_bad_line: OnBadLine) -> Records:
    """The object that the log would hold as JSON, without the transcripts."""
    try:
        with zipfile.ZipFile(path) as archive:
            # A retried sample is written again under its name, which then gives the last try.
            names = dict.fromkeys(archive.namelist())
            header = "header.json" if "header.json" in names else "_journal/start.json"
            if header not in names:
                raise ValueError("it has no header.json")
            log = _object(archive, header)
            files = [x for x in names if x.startswith("samples/") and not x.endswith("/")]
            samples = (_object(archive, name) for name in files)
            log["samples"] = [{key: x[key] for key in _KEPT if key in x} for x in samples]
    except _DAMAGED as error:
        raise InputError(
            f"{path}: cannot open this Inspect log ({error}). Copy it again, or convert it with "
            "`inspect log convert --to json --output-dir DIR`."
        ) from None
    except OSError as error:
        raise file_error(path, error) from None
    yield 1, log


def _object(archive: zipfile.ZipFile, name: str) -> Record:
    if archive.getinfo(name).file_size > SAMPLE_SIZE:
        raise ValueError(f"{name} is over the limit of {SAMPLE_SIZE >> 20} MB")
    try:
        value = json.loads(archive.read(name))
    except ValueError:
        raise ValueError(f"{name} is not valid JSON") from None
    if not isinstance(value, dict):
        raise ValueError(f"{name} is not a JSON object")
    return value
