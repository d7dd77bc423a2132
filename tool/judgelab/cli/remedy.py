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
        if name == "scale" and isinstance(value, Mapping):
            arguments = [f"{axis}={low}:{high}" for axis, (low, high) in value.items()]
            typed = _without(typed, option)
        elif isinstance(value, Mapping):
            arguments = [f"{key}={each}" for key, each in value.items()]
        elif isinstance(value, list | tuple):
            typed, arguments = _without(typed, option), list(map(str, value))
        else:
            arguments = [] if value is True else [str(value)]
        # A name matches whatever its spaces, and a command stays on one line.
        arguments = [re.sub(r"\s*[\n\r\t]\s*", " ", argument) for argument in arguments]
        if any(map(_LIKE_AN_OPTION.fullmatch, arguments)):
            added += [f"{option}={argument}" for argument in arguments]
        else:
            added += [option, *arguments]
    return " ".join(map(_quoted, ["judgelab", *typed, *added, *words[end:]]))


def _without(words: list[str], option: str) -> list[str]:
    kept, is_dropped = [], False
    for word in words:
        is_file = option == "--scale" and not re.fullmatch(r"(.+=.+[:,])?[-+.\de]+", word)
        is_dropped = word == option or (
            is_dropped and not (_LIKE_AN_OPTION.fullmatch(word) or is_file)
        )
        if not is_dropped and not word.startswith(f"{option}="):
            kept.append(word)
    return kept


def _quoted(word: str) -> str:
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w=+:./\\-]+", word) else '"' + word.replace('"', '""') + '"'
