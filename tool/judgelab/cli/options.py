"""The options that every command on judgments shares, and reading the data by them."""

import argparse
import re
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import read
from judgelab.reading.gold import is_queue
from judgelab.study import OTHER_AXES, Settings, Study

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"


def read_data(options: argparse.Namespace) -> pd.DataFrame:
    Thread(target=import_module, args=["scipy.special"]).start()  # it loads while DuckDB reads
    return read(options.files, study=options.study, **settings_in(options))


def settings_in(options: argparse.Namespace) -> Settings:
    settings = {field.name: getattr(options, field.name, None) for field in fields(Study)}
    for name in ("columns", "values"):
        settings[name] = dict(settings[name] or ())
    return {name: value for name, value in settings.items() if value not in (None, {})}


def settle_files(options: argparse.Namespace) -> None:
    """In `--gold queue.csv run.jsonl`, argparse takes the judgments for more gold."""
    options.files = [*options.files, *options.later_files]
    if not options.files and options.gold:
        first, *later = map(Path, options.gold)
        queues = [path for path in later if path.is_file() and is_queue(path)]
        options.gold, options.files = [first, *queues], [x for x in later if x not in queues]
    if not options.files:
        raise InputError("Name a file of judgments, before any option that takes a list.")


def add_data_options(shared: argparse.ArgumentParser) -> None:
    default = Study()
    shared.set_defaults(settle=settle_files, later_files=())
    shared.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="files or folders of judgments"
    )

    add = shared.add_argument_group("how to read the files").add_argument
    switch: dict[str, Any] = {"action": "store_true", "default": None}
    several: dict[str, Any] = {"action": "extend", "nargs": "+"}
    add("--study", type=Path, metavar="FILE", help="settings (default: study.toml beside the data)")
    add("--sheet", **several, metavar="NAME", help="the sheets to read; each counts as a file")
    add("--rows", metavar="PATH", help="make a row of each value at a path, as in 'reviews.*'")
    add("--stack", metavar="PATTERN", help="turn columns into rows, as in '{system}_{axis}'")
    add(
        "--scale",
        nargs="+",
        action=_Scale,
        metavar=("LOW HIGH", "AXIS=LOW:HIGH"),
        help="range of scores (default: 0 1), for all axes or for each",
    )
    add("--labels", **several, metavar="LABEL", help="the allowed labels, in order")
    add("--ordered", **switch, help="the labels have an order, so use ordinal α")
    add(
        "--column",
        "--columns",
        dest="columns",
        **several,
        type=_mapping,
        metavar="FIELD=COLUMN",
        help="your name for a field, as in item=id, item=query+passage or system=@file",
    )
    add("--axes", **several, metavar="NAME", help="the axes to read, or their columns")
    add("--judges", **several, metavar="NAME", help="the judges to read, or their columns")
    add("--humans", **several, metavar="NAME", help="the judges, columns or files that are people")
    add("--systems", **several, metavar="COLUMN", help="the columns that each grade one system")
    add(
        "--values",
        **several,
        type=_renaming,
        metavar="OLD=NEW",
        help="rename or merge answers, in gold too",
    )
    add("--missing", **several, metavar="WORD", help="words or numbers that mean no answer")
    add("--shuffled", **switch, help="the slots are only sides: the order shown was not kept")
    add("--skip-bad-lines", **switch, help="count malformed lines instead of stopping")
    add("--gold", **several, metavar="FILE", help="filled queues, or any tables of item and gold")
    add("--items", metavar="FILE", help="a file with the items' texts")
    add("--provenance", metavar="TEXT", help="a label for every output, such as “Simulated data”")

    add = shared.add_argument_group("what to ask").add_argument
    add("--target", metavar="NAME", help="the system whose failures, or the label, to count")
    add("--gold-sample", choices=["random", "by-label"], help="how partial gold was drawn")
    add("--baseline", metavar="SYSTEM", help="the system that the others are compared with")
    add(
        "--lower-is-better",
        nargs="*",
        action=_Direction,
        metavar="AXIS",
        help="the best system has the lowest score or share, on these axes or on all",
    )
    add("--trust-judges", **switch, help="let the release gate rest on the judges' opinion")
    add("--arm", metavar="NAME", help="the arm to analyse (default: combined)")
    add(
        "--bins", type=int, metavar="N", help=f"bins for κ on fine scores (default: {default.bins})"
    )
    for name, metavar, text in (
        ("effect", "POINTS", "the difference to look for, in percentage points"),
        ("discordance", "SHARE", "how often the two halves of a pair differ, for paired power"),
        ("consensus", "SHARE", "the share of judges that must agree to keep a label"),
        ("min_alpha", "ALPHA", "the α that counts as consistent"),
        ("correlation_flag", "R", "flag axis pairs above this |r|"),
        ("iai_gate", "IAI", "an item above this is ambiguous"),
        ("tolerance", "SHARE", "a score within this share of the scale is right"),
        ("margin", "M", "how far behind a person a judge may be"),
        ("spend", "N", "the budget to plan a study for"),
        ("call_cost", "COST", "what one call of a judge costs"),
        ("label_cost", "COST", "what one label from a person costs"),
    ):
        usual = f" (default: {value:g})" if (value := getattr(default, name)) else ""
        add(f"--{name.replace('_', '-')}", type=float, metavar=metavar, help=text + usual)


class _Scale(argparse.Action):
    """`1 5`, `harm=0:1` or both. Any words after them are files."""

    def __call__(self, parser: Any, options: Any, words: Any, option: Any = None) -> None:
        earlier, words = options.scale or {}, list(words)
        scales = earlier if isinstance(earlier, dict) else {OTHER_AXES: earlier}
        n_words = len(words)
        while words:
            if match := re.fullmatch(rf"(.+)=({_NUMBER})[:,]({_NUMBER})", words[0]):
                scales[match[1]], words = [float(match[2]), float(match[3])], words[1:]
            elif re.fullmatch(f"{_NUMBER} {_NUMBER}", " ".join(words[:2])):
                scales[OTHER_AXES], words = [float(word) for word in words[:2]], words[2:]
            else:
                break
        if len(words) == n_words:
            raise argparse.ArgumentError(self, "write LOW HIGH, as in 1 5, or AXIS=LOW:HIGH")
        options.scale = scales[OTHER_AXES] if list(scales) == [OTHER_AXES] else scales
        options.later_files = [*options.later_files, *map(Path, words)]


class _Direction(argparse.Action):
    """Axes, or none for all of them. Files may follow."""

    def __call__(self, parser: Any, options: Any, words: Any, option: Any = None) -> None:
        is_alone = not options.files
        files = [x for x in words if (is_alone or Path(x).suffix) and Path(x).exists()]
        earlier = options.lower_is_better if isinstance(options.lower_is_better, list) else []
        options.lower_is_better = [*earlier, *(x for x in words if x not in files)] or True
        options.later_files = [*options.later_files, *map(Path, files)]


def _mapping(text: str) -> tuple[str, str]:
    field, sign, column = text.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"write FIELD=COLUMN, as in item=id, not {text!r}")
    return field.strip(), column


def _renaming(text: str) -> tuple[str, str]:
    old, sign, new = text.rpartition("=")  # the old answer may be `A=B`
    if not sign:
        raise argparse.ArgumentTypeError(f"write OLD=NEW, as in partial=refusal, not {text!r}")
    return old, new
