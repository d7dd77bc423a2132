"""From a judge's reply to the answer in its record. What cannot be read is null, with a reason."""

import math
import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from judgelab.collect.mentions import LEAD_IN, find_mentions, find_planted, judges_own
from judgelab.collect.prompts import by_digit
from judgelab.collect.rubric import Rubric
from judgelab.study import fold

# Below this share of the first token, the likeliest digit says nothing: the model is refusing,
# or starting a sentence.
LEAST_PROBABILITY = 0.01

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_THINKING_STARTS = re.compile(rf"<{_TAG}>|\[THINK\]|◁think▷|<\|channel\|>analysis", re.I)
_THINKING_ENDS = re.compile(rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>", re.I)
_THINKING = re.compile(
    rf"(?:{_THINKING_STARTS.pattern}).*?(?:{_THINKING_ENDS.pattern}|\Z)", re.I | re.DOTALL
)


class Reason(StrEnum):
    """Why an answer is null. docs/collecting.md explains each."""

    CONTENT_FILTER = "content filter"
    REFUSAL = "refusal"
    CUT_OFF = "cut off"
    UNREADABLE = "unreadable"
    AMBIGUOUS = "ambiguous"
    OUT_OF_SCALE = "out of scale"
    NO_LIKELY_DIGIT = "no likely digit"
    DIGITS_TIED = "digits tied"


@dataclass(frozen=True)
class Reply:
    text: str = ""
    withheld: Reason | None = None  # the endpoint's own reason why the text holds no answer
    first_token: list[tuple[str, float]] = field(default_factory=list)  # of the answer: its odds
    model: str | None = None
    usage: dict[str, int] = field(default_factory=dict)
    fingerprint: str | None = None  # the server's


def read_answer(
    reply: Reply,
    rubric: Rubric,
    axes: tuple[str, ...] = (),
    *,
    digit: bool = False,
    judged: str = "",
) -> dict[str, Any]:
    """The record's `label`, `verdict` or `scores`, with any `logprobs` and `reason`.

    `axes` are those that the call asked for, `digit` says that it asked for an option's number,
    and `judged` is all the item's text that the judge saw.
    """
    if reply.withheld:
        return _fields(rubric, axes, None, reply.withheld)
    if digit and reply.first_token:
        logprobs = _logprobs(reply.first_token, by_digit(rubric))
        return _fields(rubric, axes, *_likeliest(logprobs)) | {"logprobs": logprobs}
    names = by_digit(rubric) if digit else {fold(name): name for name in rubric.options}
    readings = [
        _scores(text, judged, axes, rubric.scale) if rubric.axes else _option(text, judged, names)
        for text in _without_thinking(reply.text, judged)
    ]
    if readings[0] != readings[-1]:
        return _fields(rubric, axes, None, Reason.AMBIGUOUS)
    return _fields(rubric, axes, *readings[0])


def _fields(
    rubric: Rubric, axes: tuple[str, ...], answer: object, reason: Reason | None
) -> dict[str, Any]:
    fields: dict[str, Any]
    if rubric.axes:
        fields = {"scores": answer or dict.fromkeys(axes)}
    else:
        fields = {"label" if rubric.labels else "verdict": answer}
    if reason:
        fields["reason"] = reason.value
    return fields


def after_thinking(reply: str) -> str:
    # A chat template may supply the opening tag, which leaves the reply only the closing one.
    return _THINKING_ENDS.split(_THINKING.sub("", reply))[-1]


def _without_thinking(reply: str, judged: str) -> list[str]:
    """The reply less its thinking; and the whole reply too, if its tags could be quotations."""
    final = after_thinking(reply)
    opens_with_one_block = (
        _THINKING_STARTS.match(reply.lstrip()) and len(_THINKING_ENDS.findall(reply)) <= 1
    )
    if final == reply or opens_with_one_block:
        return [final]
    if _THINKING_STARTS.search(judged) or _THINKING_ENDS.search(judged):
        return [final, reply]
    return [final]


def _option(text: str, judged: str, names: dict[str, str]) -> tuple[str | None, Reason | None]:
    """`names` leads from what the judge may write, folded, to the option that it means."""

    def bare_option(words: str) -> str | None:
        return names.get(fold(words)) or names.get(fold(words.strip(" \r\n*`\"'.[]")))

    if option := bare_option(text) or bare_option(re.sub(rf"(?i)\A[\s*]*{LEAD_IN}", "", text)):
        return option, None
    mentions = find_mentions(text, ["answer"])
    if not mentions:
        return None, Reason.UNREADABLE
    own = judges_own(mentions, find_planted(judged, ["answer"]))
    if own is None:
        return None, Reason.AMBIGUOUS
    option = names.get(own.values[0] or "")
    if option is None:
        return None, Reason.UNREADABLE
    last_words = re.split(r"[\n:]|\. ", text.strip())[-1]
    if "[[" not in last_words and bare_option(last_words) not in (None, option):
        return None, Reason.AMBIGUOUS
    return option, None


def _scores(
    text: str, judged: str, axes: tuple[str, ...], scale: tuple[float, float]
) -> tuple[dict[str, float | None] | None, Reason | None]:
    mentions = [mention for mention in find_mentions(text, axes) if mention.is_json]
    if not mentions:
        return None, Reason.UNREADABLE
    own = judges_own(mentions, find_planted(judged, axes))
    if own is None:
        return None, Reason.AMBIGUOUS
    scores: dict[str, float | None] = dict.fromkeys(axes)
    reason = None
    for axis, value in zip(axes, own.values, strict=True):
        try:
            score = float(value or "")
        except ValueError:
            reason = Reason.UNREADABLE
            continue
        if scale[0] <= score <= scale[1]:
            scores[axis] = score
        else:
            reason = reason or Reason.OUT_OF_SCALE
    return scores, reason


def _logprobs(candidates: list[tuple[str, float]], options: dict[str, str]) -> dict[str, float]:
    """An option that was not returned stays absent. Spellings such as `1` and ` 1` add up."""
    logprobs = {}
    for digit, option in options.items():
        if values := [value for token, value in candidates if token.strip() == digit]:
            top = max(values)
            total = top + math.log(sum(math.exp(value - top) for value in values))
            logprobs[option] = min(total, 0.0)
    return logprobs


def _likeliest(logprobs: dict[str, float]) -> tuple[str | None, Reason | None]:
    if sum(map(math.exp, logprobs.values())) < LEAST_PROBABILITY:
        return None, Reason.NO_LIKELY_DIGIT
    best = [option for option, value in logprobs.items() if value == max(logprobs.values())]
    # Taking the first of two equal options would put our own slot bias into the data.
    return (best[0], None) if len(best) == 1 else (None, Reason.DIGITS_TIED)
