"""What can go wrong without judgelab being at fault, spelt for Python or for the command line.

Messages are written with the command line's options, and `in_python` respells them.
"""

import json
import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

_SWITCHES = "ordered|shuffled|skip-bad-lines|lower-is-better|favour-disagreements"
_LISTS = ("sheet", "scale", "labels", "axes", "judges", "humans", "systems", "missing")
_TABLES = {"column": "columns", "columns": "columns", "values": "values"}
# An option's argument is quoted, a placeholder in capitals, a number or a pair. A plain word is
# the rest of the sentence.
_ARGUMENT = r"""'[^']*'|"[^"]*"|[\w.]+=(?:"[^"]*"|[\w.+@]*\w)?…?|[A-Z]{2,}\b…?|-?\d+(?:\.\d+)?\b"""
_OPTION = re.compile(
    rf"`[^`]*`|(?<![\w'\"-])--(?:({_SWITCHES})\b"
    rf"|([a-z]+(?:-[a-z]+)*)((?: (?:{_ARGUMENT}|(?<=--gold-sample )(?:random|by-label)))*))"
)


class Offer(NamedTuple):
    """A reading that has been tried."""

    description: str  # in the user's terms
    settings: dict[str, Any]  # the keywords to add
    call: str  # the whole Python call


class InputError(ValueError):
    """A file or a setting cannot be used. The message gives the place, the cause and what to do.

    `message` names options as the command line does, and `str(error)` as Python does. `remedies`
    are settings that may mend it. `read` tries them, and gives those that work as `offers`.
    """

    def __init__(self, message: str, *remedies: dict[str, Any] | None) -> None:
        super().__init__(message)
        self.message = message
        self.remedies = [remedy for remedy in remedies if remedy]
        self.columns = ""  # the file's, with a few values each
        self.offers: list[Offer] = []

    @property
    def remedy(self) -> dict[str, Any]:
        """The keywords of the first reading that is offered."""
        return self.offers[0].settings if self.offers else {}

    def details(self, commands: Iterable[str]) -> str:
        """What follows the message: the columns, and each reading above its command."""
        pairs = zip(self.offers, commands, strict=True)
        readings = [f"{offer.description}:\n    {command}" for offer, command in pairs]
        heading = "It can be read like this. Check that it says what you mean."
        if len(readings) > 1:
            heading = "It can be read in these ways. Choose the one that says what you mean."
        parts = [self.columns, heading if readings else "", *readings]
        return "".join(f"\n\n{part}" for part in parts if part)

    def __str__(self) -> str:
        return printable(in_python(self.message) + self.details(x.call for x in self.offers))

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class NotApplicable(InputError):
    """An analysis does not fit this data. The message says what it needs."""


def file_error(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(f"{path}: {error.strerror or error}.")


def printable(text: str) -> str:
    r"""Text with its control characters written out, so that it cannot steer a terminal.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    controls = "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    return re.sub(controls, lambda match: ascii(match[0])[1:-1], text)


def in_python(text: str) -> str:
    """A sentence with its options as Python's keywords. Commands in backticks stay as they are.

    >>> in_python("Give --scale LOW HIGH, --column item=NAME or --ordered.")
    'Give scale=[LOW, HIGH], columns={"item": NAME} or ordered=True.'
    """
    return _OPTION.sub(_as_keyword, text)


def as_keywords(settings: dict[str, Any]) -> str:
    def literal(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(literal, value))
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    given = {name: value for name, value in settings.items() if value is not None}
    return ", ".join(f"{name}={literal(value)!r}" for name, value in given.items())


def _as_keyword(match: re.Match[str]) -> str:
    switch, option, rest = match.groups()
    if switch:
        return f"{switch.replace('-', '_')}=True"
    if not option:
        return match[0]
    name = _TABLES.get(option, option.replace("-", "_"))
    arguments = re.findall(rf"{_ARGUMENT}|\S+", rest)
    if not arguments:
        return f"{name}=…"
    if option in _TABLES:
        pairs = (argument.replace('"', "").partition("=") for argument in arguments)
        entries = ", ".join(f"{_literal(key)}: {_literal(value)}" for key, _, value in pairs)
        return f"{name}={{{entries}}}"
    values = ", ".join(map(_literal, arguments))
    return f"{name}=[{values}]" if name in _LISTS else f"{name}={values}"


def _literal(argument: str) -> str:
    if re.fullmatch(r"[A-Z]{2,}…?|-?[\d.]+|['\"].*", argument):
        return argument
    return json.dumps(argument, ensure_ascii=False)
