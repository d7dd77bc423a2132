"""Which files to read, and the settings that hold for each."""

import os
from dataclasses import fields, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import pandas as pd

from judgelab.errors import InputError, file_error
from judgelab.frame import study_of
from judgelab.reading.gold import is_queue
from judgelab.reading.text import suffix_of
from judgelab.study import Settings, Study, load_study

Location = str | os.PathLike[str]
SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet", ".eval")
MAY_DIFFER_BY_FILE = (
    *("sheet", "rows", "stack", "columns", "axes", "judges", "humans", "systems"),
    *("values", "missing", "skip_bad_lines"),
)


def judgment_files(
    locations: list[Location], study: Location | Study | None, settings: Settings
) -> dict[Path, Study]:
    """The files and their settings, without those that hold the gold or the items."""
    files = {path: own.updated(**settings) for path, own in find_files(locations, study).items()}
    others = {x for own in files.values() for x in (*own.gold, own.items) if x}
    aside = {Path(name).expanduser().resolve() for name in others}
    files = {path: own for path, own in files.items() if path.resolve() not in aside}
    if queues := [str(path) for path in locations if Path(path) in files and is_queue(Path(path))]:
        raise InputError(
            f"{queues[0]}: this holds gold and no judgments. Give it after --gold.",
            {"gold": [*files[Path(queues[0])].gold, *queues]} if len(queues) < len(files) else None,
        )
    return files


def find_files(locations: list[Location], study: Location | Study | None) -> dict[Path, Study]:
    paths: dict[Path, Path] = {}
    for location in locations:
        if not isinstance(location, str | os.PathLike):
            raise InputError(f"Give a path or a DataFrame, not {type(location).__name__}.")
        if not (found := files_at(Path(location).expanduser())):
            raise InputError(
                f"{location}: this folder holds no judgments ({', '.join(SUFFIXES)}). "
                "Folders inside it are not searched: name the files."
            )
        paths |= {path.resolve(): path for path in found}
    if isinstance(study, Study):
        return dict.fromkeys(paths.values(), study)

    load = cache(load_study)
    files = {}
    for path in paths.values():
        study_file = Path(study) if study else path.with_name("study.toml")
        shared, by_name = load(study_file) if study or study_file.exists() else (Study(), {})
        own = by_name.get(path.name) or by_name.get(path.name.removesuffix(".gz"))
        if not own:
            _refuse_misspelt_name(path, list(by_name), study_file)
        files[path] = own or shared
    return files


def stated_study(study: Location | Study | None, frame: pd.DataFrame) -> Study:
    """The settings for a DataFrame, which keeps its own if `read` made it.

    Those that have done their work, such as renaming answers, are not applied a second time.
    """
    if study is None:
        own = study_of(frame) if "settings" in frame else Study()
        done = {name: getattr(Study(), name) for name in (*MAY_DIFFER_BY_FILE, "gold")}
        return replace(own, **done)
    return study if isinstance(study, Study) else load_study(Path(study))[0]


def shared_study(studies: list[Study]) -> Study:
    """The one study that files read together share."""
    if not studies:
        raise InputError("There is nothing to read. Give a file, a folder or a DataFrame.")
    study, default = studies[0], Study()
    for name in (field.name for field in fields(Study) if field.name not in MAY_DIFFER_BY_FILE):
        values = {repr(getattr(each, name)): getattr(each, name) for each in studies}.values()
        stated = [value for value in values if value != getattr(default, name)]
        if name == "provenance":
            study = replace(study, provenance="; ".join(stated) or None)
        elif len(stated) > 1:
            raise InputError(
                f"The files' settings disagree: {name} is both {stated[0]!r} and {stated[1]!r}. "
                f"Read the files one at a time, or give --{name.replace('_', '-')}."
            )
        elif stated:
            study = replace(study, **{name: stated[0]})
    return study


def files_at(path: Path) -> list[Path]:
    """A file itself, or the files of judgments in a folder."""
    try:
        if path.is_file():
            return [path]
        if not path.is_dir():
            cause = "not a regular file. Save it first" if path.exists() else "no such file"
            raise InputError(f"{path}: {cause}.")
        inside = sorted(path.iterdir())
    except OSError as error:
        raise file_error(path, error) from None
    return [
        file
        for file in inside
        if suffix_of(file) in SUFFIXES
        and not file.name.startswith((".", "~$"))
        and file.is_file()
        and not is_queue(file)
    ]


def _refuse_misspelt_name(path: Path, named: list[str], study_file: Path) -> None:
    """A typo in a heading would silently drop that file's settings."""
    for name in get_close_matches(path.name, named, cutoff=0.9):
        if not (path.parent / name).exists() and not (study_file.parent / name).exists():
            raise InputError(
                f'{study_file}: [files."{name}"] names no file. Did you mean {path.name!r}?'
            )
