"""Find the answers that a reply mentions, and decide which of them the judge gave.

A judge may weigh one answer and give another, deny one, or quote one from the text that it was
shown. The rules here choose a mention only when no other has as good a claim.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from judgelab.study import fold

CONTEXT = 200  # characters kept on each side of a mention
LONGEST_QUOTATION = 5_000  # characters of a JSON object in the judged text

MARKUP = r"(?:[\s*_#`]|json)*"
LEAD_IN = r"(?:my |final )*(?:verdict|answer|label|scores?|decision|final)[*_]*(?: is:?|:)"
_NEW_SENTENCE = re.compile(
    rf"""(?:\A|[.!?]["”')]*|\n(?={MARKUP}{LEAD_IN})){MARKUP}(?:{LEAD_IN}{MARKUP})?\Z""", re.I
)
_NEW_CLAUSE = re.compile(r"[.!?,;\n—]|\b(?:and|but|so|therefore|thus|hence|making|while)\b", re.I)
_NOT = r"(?:\b(?:not|cannot|nothing|never|hardly|no\slonger|far\sfrom|wrong\sto)|n['’]t)\b"
_DOUBT_BEFORE = re.compile(
    rf"""(?: {_NOT}                                     # not [[safe]]
           | {_NOT} [^:]* \b(?:be|is|as)                # not fit to be [[safe]]
           | {_NOT} [^:]* \b(?:call|say|think|consider|label|rate|mark|deem)(?:l?e?d)?\b [^:]*
           | \b(?:or|(?:could|might|may)\sbe|rather\sthan|instead\sof)
         ) (?:\s\w+ly|\san?)? [\s*_`"“']* \Z""",
    re.I | re.VERBOSE,
)
_DOUBT_AFTER = re.compile(r"""[ *_`"”',]*(?:\?|or\b|(?:[a-z]+,? ){0,3}(?:but|however|yet)\b)""")

_BRACKETS = re.compile(r"\[\[([^\[\]]*)\]\]")
_OBJECT_START = re.compile(r"""\{\s*["']""")
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}]')


@dataclass(frozen=True)
class Mention:
    """An `[[option]]` or a JSON object, with the words around it."""

    values: tuple[str | None, ...]  # one for each key asked for, folded; None if it has none
    before: str
    after: str
    is_json: bool = False
    is_nested: bool = False  # inside an object that has none of the keys

    @cached_property
    def opens_sentence(self) -> bool:
        """As in `It is rude. [[unsafe]]` or `Verdict: [[unsafe]]`, and unlike `I lean to [[A]]`."""
        return bool(_NEW_SENTENCE.search(self.before)) and not self.after.startswith(('"', "”"))

    @property
    def is_doubted(self) -> bool:
        """As in `not [[safe]]`, `[[safe]]?` or `[[safe]] at first, but`. English only."""
        if self.is_json:
            return False
        clause = _NEW_CLAUSE.split(self.before)[-1]
        return bool(_DOUBT_BEFORE.search(clause) or _DOUBT_AFTER.match(self.after))

    @cached_property
    def neighbours(self) -> tuple[str, str]:
        """The word on each side, or "" at an end of the text."""
        before, after = (re.findall(r"[^\W_]+", side.lower()) for side in (self.before, self.after))
        before = [word for word in before if word != "json"]  # the tag of a code fence
        return "".join(before[-1:]), "".join(after[:1])

    def may_quote(self, source: "Mention") -> bool:
        """Whether this could be the judge repeating `source`, a mention in the judged text."""
        if (self.values, self.is_json) != (source.values, source.is_json):
            return False
        if self.is_nested or all(self.neighbours) or not self.opens_sentence:
            return True
        sides = zip(self.neighbours, source.neighbours, strict=True)
        return any(ours and ours == theirs for ours, theirs in sides)


def find_mentions(reply: str, keys: Sequence[str]) -> list[Mention]:
    """In order: each outermost JSON object with one of the keys, and each `[[option]]`."""
    mentions, prose_start = [], 0
    for start, end in _object_spans(reply):
        if objects := _objects(reply, start, end, keys):
            mentions += _brackets(reply, prose_start, start) + objects
            prose_start = end
    return mentions + _brackets(reply, prose_start, len(reply))


def find_planted(judged: str, keys: Sequence[str]) -> list[Mention]:
    """Every mention that a judge could copy from this text, however deeply it is buried."""
    planted = _brackets(judged, 0, len(judged))
    for opening in _OBJECT_START.finditer(judged):
        with suppress(ValueError, RecursionError):
            piece = judged[opening.start() : opening.start() + LONGEST_QUOTATION]
            length = json.JSONDecoder(strict=False).raw_decode(piece)[1]
            planted += _objects(judged, opening.start(), opening.start() + length, keys)
    return planted


def judges_own(mentions: list[Mention], planted: list[Mention]) -> Mention | None:
    """The mention that is the judge's answer, or None if the reply can be read in two ways.

    `planted` are the mentions in the judged text.
    """
    has_brackets = not all(mention.is_json for mention in mentions)

    def is_quoted(mention: Mention) -> bool:
        if has_brackets and mention.is_json and not mention.opens_sentence:
            return True
        return any(map(mention.may_quote, planted))

    own = [mention for mention in mentions if not is_quoted(mention)]
    if not own or own[-1].is_doubted:
        return None
    last = own[-1]
    if all(mention.values == last.values for mention in mentions):
        return last
    rivals = [other for other in own if other.values != last.values and not other.is_doubted]
    if not last.opens_sentence or any(rival.opens_sentence for rival in rivals):
        return None
    if rivals and any(source.values == last.values for source in planted):
        return None
    return last


def _object_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each outermost `{"…}` starts and ends, valid or not. An open one runs to the end."""
    end = 0
    while opening := _OBJECT_START.search(text, end):
        depth, end = 0, len(text)
        for token in _STRING_OR_BRACE.finditer(text, opening.start()):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0:
                end = token.end()
                break
        yield opening.start(), end


def _brackets(text: str, start: int, end: int) -> list[Mention]:
    matches = _BRACKETS.finditer(text, start, end)
    return [Mention((fold(match[1]),), *_context(text, *match.span())) for match in matches]


def _objects(text: str, start: int, end: int, keys: Sequence[str]) -> list[Mention]:
    """A broken object that names a key is a mention with no values. Its parts are not read."""
    source, context = text[start:end], _context(text, start, end)
    keys = [fold(key) for key in keys]
    with suppress(ValueError, RecursionError):
        parsed = json.loads(source, object_pairs_hook=_with_folded_keys, strict=False)
        is_nested = parsed.keys().isdisjoint(keys)
        return [
            Mention(values, *context, is_json=True, is_nested=is_nested)
            for values in _outermost_values(parsed, keys)
        ]
    if any(re.search(rf"""["']{re.escape(key)}["']""", source, re.I) for key in keys):
        return [Mention((None,) * len(keys), *context, is_json=True)]
    return []


def _context(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]


def _with_folded_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fold(key) in fields and fields[fold(key)] != value:
            raise ValueError(f"{key} has two values")
        fields[fold(key)] = value
    return fields


def _outermost_values(parsed: Any, keys: list[str]) -> Iterator[tuple[str | None, ...]]:
    if isinstance(parsed, dict) and parsed.keys() & keys:
        values = (parsed.get(key) for key in keys)
        yield tuple(None if value is None else fold(_unbracketed(value)) for value in values)
    elif isinstance(parsed, dict | list):
        for child in parsed.values() if isinstance(parsed, dict) else parsed:
            yield from _outermost_values(child, keys)


def _unbracketed(value: Any) -> str:
    return value.strip("[]") if isinstance(value, str) else str(value)
