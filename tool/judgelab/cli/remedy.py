"""An error's remedy, as the whole command to paste."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

_LIKE_AN_OPTION = re.compile(r"-(?!\d*\.?\d+$).+")


def command_with(words: list[str], remedy: dict[str, Any]) -> str:
    """The command that was typed, with the remedy's settings in place of the ones it changes.

    >>> command_with(["summary", "a.csv", "--scale", "1", "4"], {"scale": [1, 5]})
    'judgelab summary a.csv --scale 1 5'
    """
    end = words.index("--") if "--" in words else len(words)
    typed, added = words[:end], []
    for name, value in remedy.items():
        option = "--column" if name == "columns" else f"--{name.replace('_', '-')}"
        if isinstance(value, Mapping):
            arguments = [f"{key}={each}" for key, each in value.items()]
        elif isinstance(value, list | tuple):
            typed, arguments = _without(typed, option), list(map(str, value))
        else:
            arguments = [] if value is True else [str(value)]
        if any(map(_LIKE_AN_OPTION.fullmatch, arguments)):
            added += [f"{option}={argument}" for argument in arguments]
        else:
            added += [option, *arguments]
    return " ".join(map(_quoted, ["judgelab", *typed, *added, *words[end:]]))


def _without(words: list[str], option: str) -> list[str]:
    kept, n_to_drop = [], 0
    for word in words:
        if _LIKE_AN_OPTION.fullmatch(word):
            n_to_drop = 0
        if word == option:
            n_to_drop = 3 if option == "--scale" else len(words)
        if n_to_drop:
            n_to_drop -= 1
        elif not word.startswith(f"{option}="):
            kept.append(word)
    return kept


def _quoted(word: str) -> str:
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w=+:./\\-]+", word) else '"' + word.replace('"', '""') + '"'
