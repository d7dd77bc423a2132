"""Settings written into a study file, whose other settings and comments stay."""

import os
from pathlib import Path
from typing import Any

import tomlkit

from judgelab.reading.sources import files_at
from judgelab.study import Settings, Study

_HEADING = "# How judgelab reads the data in this folder. Options override it.\n"


def with_settings(old: str | None, settings: Settings, path: Path, files: list[Path]) -> str:
    """The text of the study file at `path`, once it holds these settings for these files.

    Where the folder has other judgments, which may be laid out otherwise, each file gets a table.
    """
    document = tomlkit.parse(_HEADING if old is None else old)
    checked = Study().updated(**settings)
    values = {name: _as_toml(name, getattr(checked, name), path.parent) for name in settings}
    known = {Path(x).resolve() for x in (*files, *checked.gold, checked.items) if x}
    beside = {x.resolve() for folder in {x.parent for x in files} for x in files_at(folder)}
    tables: list[Any] = [document]
    if values and (beside - known or "files" in document):
        by_file = document.setdefault("files", tomlkit.table(is_super_table=True))
        tables = [by_file.setdefault(file.name, tomlkit.table()) for file in files]
    for table in tables:
        for name, value in values.items():
            is_merged = name in ("columns", "values")
            table[name] = dict(table.get(name, {})) | value if is_merged else value
    return tomlkit.dumps(document)


def _as_toml(name: str, value: Any, folder: Path) -> Any:
    if isinstance(value, tuple):
        return [_as_toml(name, each, folder) for each in value]
    if isinstance(value, dict):
        return {key: _as_toml(name, each, folder) for key, each in value.items()}
    if name in ("gold", "items"):
        return Path(os.path.relpath(Path(value).expanduser(), folder)).as_posix()
    return int(value) if isinstance(value, float) and value.is_integer() else value
