"""The folder of a report or a paper, in which judgelab replaces only what it wrote itself."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from judgelab.errors import InputError

# Maps each file that judgelab wrote to the hashes that it may have.
MANIFEST = ".judgelab-report.json"
PARTIAL = ".partial-"


def not_ours(out: Path, names: Iterable[str], manifest: str) -> list[str]:
    """Those of the files that someone else has written or edited."""
    written = _read_manifest(out / manifest)
    present = [name for name in names if os.path.lexists(out / name)]
    return [name for name in present if not _untouched(out / name, written.get(name, []))]


def refuse_to_replace(out: Path, names: Collection[str], manifest: str = MANIFEST) -> None:
    for folder in {(out / name).parent for name in names}:
        if folder.is_file():
            raise InputError(f"{folder} is a file. Choose another folder with --out.")
    for name in not_ours(out, names, manifest):
        is_listed = name in _read_manifest(out / manifest)
        why = "has changed since judgelab wrote it" if is_listed else "is not judgelab's"
        raise InputError(
            f"{out / name} {why}, so it will not be replaced. "
            "Move it, or choose another folder with --out."
        )


def adopt(out: Path, name: str, manifest: str) -> None:
    """List a file as judgelab's own, as it is now."""
    hashes = _read_manifest(out / manifest) | {
        name: [_fingerprint(name, (out / name).read_bytes())]
    }
    with TemporaryDirectory(dir=out, prefix=PARTIAL) as near:
        _write_manifest(hashes, Path(near), out / manifest)


def publish(
    files: Mapping[str, str | bytes], out: Path, manifest: str = MANIFEST, keep: Iterable[str] = ()
) -> None:
    """Write the files by their paths in `out`, and remove what else the last run wrote.

    Those named in `keep` stay as they are.
    """
    contents = {name: _as_bytes(files[name]) for name in sorted(files)}  # report.html comes last
    refuse_to_replace(out, contents, manifest)
    old = _read_manifest(out / manifest)
    new = {name: old[name] for name in keep if name in old}
    new |= {name: [_fingerprint(name, content)] for name, content in contents.items()}
    out.mkdir(parents=True, exist_ok=True)
    for left in out.glob(f"{PARTIAL}*/"):  # by a run that was killed, with its texts
        if all(re.fullmatch(r"\d+|\.judgelab-.*", file.name) for file in left.iterdir()):
            shutil.rmtree(left)
    with TemporaryDirectory(dir=out, prefix=PARTIAL) as folder:
        # On the same disk, each move is all or nothing and needs no more room.
        near = Path(folder)
        for number, content in enumerate(contents.values()):
            (near / str(number)).write_bytes(content)
        either = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        _write_manifest(either, near, out / manifest)
        for number, name in enumerate(contents):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (near / str(number)).replace(out / name)
        for name in old.keys() - new.keys():
            path = out / name
            if path.resolve().is_relative_to(out.resolve()) and _untouched(path, old[name]):
                path.unlink()
        _write_manifest(new, near, out / manifest)


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _untouched(path: Path, hashes: list[str]) -> bool:
    is_plain = path.is_file() and not path.is_symlink()
    return bool(hashes) and is_plain and _fingerprint(path.name, path.read_bytes()) in hashes


def _fingerprint(name: str, content: bytes) -> str:
    """Jupyter saves a notebook that was only opened or rerun. An edit is a change to its cells."""
    if name.endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError):
            cells = ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
            content = json.dumps(list(filter(None, cells))).encode()
    return hashlib.sha256(content).hexdigest()


def _read_manifest(manifest: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads(manifest.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _write_manifest(hashes: dict[str, list[str]], near: Path, manifest: Path) -> None:
    (near / manifest.name).write_text(json.dumps(hashes, indent=1), encoding="utf-8")
    (near / manifest.name).replace(manifest)
