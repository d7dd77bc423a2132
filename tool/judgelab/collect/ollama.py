"""Ollama cuts a prompt that exceeds its context, and answers what is left without saying so.

Every cut prompt has the same number of tokens, so a prompt is whole if a longer one counts more.
"""

from collections.abc import Callable
from typing import Any

from judgelab.collect.failures import TooLong
from judgelab.collect.plan import TOKEN_LIMITS
from judgelab.collect.replies import Reply

SMALLEST_CUT = 256  # tokens
MOST_BYTES_PER_TOKEN = 6  # prose has about four, and a cut at least doubles that
PADDING = " x" * 8


def refuse_cut_prompt(
    request: dict[str, Any], reply: Reply, send: Callable[[dict[str, Any]], Reply]
) -> None:
    """Raise `TooLong` unless the prompt was read whole. A doubt costs one call for one token."""
    n_read = reply.usage.get("prompt_tokens", 0)
    if reply.fingerprint != "fp_ollama" or n_read < SMALLEST_CUT:
        return
    text = "\n".join(message["content"] for message in request["messages"])
    if n_read >= len(text.split()):
        if len(text.encode()) <= MOST_BYTES_PER_TOKEN * n_read and not _is_usual_cut(n_read):
            return
        n_more = send(_padded(request)).usage.get("prompt_tokens", 0) - n_read
        if 0 < n_more <= len(PADDING):
            return
    raise TooLong(
        f"Ollama read only {n_read:,} tokens of the prompt. "
        "Restart it with a larger OLLAMA_CONTEXT_LENGTH"
    )


def _is_usual_cut(n_tokens: int) -> bool:
    """Whether Ollama could cut a prompt to this length, with a context of a round size.

    It used to leave the context, or one token less. From 0.30.11 it leaves half of it, and half
    of the 4 or 24 tokens that a model keeps at the start (`contextShiftPromptLimit`).

    >>> [n for n in range(2040, 2070) if _is_usual_cut(n)]
    [2047, 2048, 2050, 2051, 2060, 2061]
    """
    is_half = any(n_tokens % step in (2, 3, 12, 13) for step in (500, 512))
    return is_half or (n_tokens > 2000 and any((n_tokens + 1) % step <= 1 for step in (1000, 1024)))


def _padded(request: dict[str, Any]) -> dict[str, Any]:
    *earlier, last = request["messages"]
    messages = [*earlier, last | {"content": last["content"] + PADDING}]
    others = {key: value for key, value in request.items() if key not in TOKEN_LIMITS}
    return others | {"messages": messages, "max_tokens": 1}
