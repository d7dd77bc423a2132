"""The folder of a report or a paper, in which judgelab replaces only what it wrote itself."""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from judgelab.errors import InputError

# Maps each file that judgelab wrote to the hashes that it may have.
MANIFEST = ".judgelab-report.json"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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


def publish(staged: Path, out: Path, manifest: str = MANIFEST) -> None:
    """Move the staged files into place, and remove what is left of the last run."""
    files = sorted(filter(Path.is_file, staged.rglob("*")))  # report.html comes last
    new = {path.relative_to(staged).as_posix(): [_fingerprint(path)] for path in files}
    refuse_to_replace(out, new, manifest)
    old = _read_manifest(out / manifest)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".partial-") as folder:
        # On the same disk, each move is all or nothing and needs no more room.
        near = Path(folder)
        copies = [shutil.copyfile(file, near / str(number)) for number, file in enumerate(files)]
        either = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        _write_manifest(either, near, out / manifest)
        for name, copy in zip(new, copies, strict=True):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            copy.replace(out / name)
        for name in old.keys() - new.keys():
            path = out / name
            if path.resolve().is_relative_to(out.resolve()) and _untouched(path, old[name]):
                path.unlink()
        _write_manifest(new, near, out / manifest)


def _untouched(path: Path, hashes: list[str]) -> bool:
    return (
        bool(hashes) and path.is_file() and not path.is_symlink() and _fingerprint(path) in hashes
    )


def _fingerprint(path: Path) -> str:
    """Jupyter saves a notebook that was only opened or rerun. An edit is a change to its cells."""
    if path.suffix == ".ipynb":
        with suppress(ValueError, LookupError, TypeError):
            cells = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
            return hashlib.sha256(json.dumps(list(filter(None, cells))).encode()).hexdigest()
    return sha256(path)


def _read_manifest(manifest: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads(manifest.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _write_manifest(hashes: dict[str, list[str]], near: Path, manifest: Path) -> None:
    (near / manifest.name).write_text(json.dumps(hashes, indent=1), encoding="utf-8")
    (near / manifest.name).replace(manifest)
