"""What an HTTP response means: a reply to store, or a failure."""

import json
import re
from collections.abc import Mapping
from typing import Any

from judgelab.collect.failures import Fatal, Transient, read_error
from judgelab.collect.replies import Reason, Reply, after_thinking

NOT_RETURNED = -9999  # the logprob that the API gives to a token that it did not score

# Values of finish_reason, in lower case. Any other, such as vLLM's `abort`, is unfinished.
FINISHED = {"stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"}
AT_TOKEN_LIMIT = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
FILTERED = {
    *("content_filter", "content_policy_violation"),
    "refusal",  # Anthropic's classifiers
    *("safety", "prohibited_content", "blocklist", "spii", "recitation"),  # Gemini
}


def read_response(
    request: dict[str, Any], status: int, headers: Mapping[str, str], text: str
) -> Reply:
    """The reply in the response to a request, or else raises `Unanswered`."""
    if 300 <= status < 400:
        raise Fatal(f"HTTP {status}: redirects are not followed. Check base_url")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = {}
    try:
        if isinstance(body, list) and body:  # Gemini wraps its errors in a list
            body = body[0]
        if not isinstance(body, dict):
            body = {}
        choice = (body.get("choices") or [{}])[0]
        error = body.get("error") or choice.get("error")
        if _finish_reasons(choice) & FILTERED or (status < 300 and not error):
            return _completion(body, choice, digit="logprobs" in request)
        return read_error(status, headers, text, error or body)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Transient(f"HTTP {status}: the response was not a chat completion") from None


def _finish_reasons(choice: dict[str, Any]) -> set[str]:
    """OpenRouter adds the model's own. Gemini's read like `content_filter: RECITATION`."""
    given = (choice.get("finish_reason"), choice.get("native_finish_reason"))
    return {str(reason).partition(":")[0].lower() for reason in given if reason}


def _completion(body: dict[str, Any], choice: dict[str, Any], *, digit: bool) -> Reply:
    message, finishes = choice.get("message") or {}, _finish_reasons(choice)
    text = message.get("refusal") or message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    usage = {name: n for name, n in (body.get("usage") or {}).items() if isinstance(n, int)}
    tokens = (choice.get("logprobs") or {}).get("content") or [{}]
    thought = str(message.get("reasoning_content") or message.get("reasoning") or "")
    first_token = [
        (str(candidate["token"]), float(candidate["logprob"]))
        for candidate in _answers_token(tokens, str(text), thought).get("top_logprobs") or ()
        if candidate["logprob"] is not None and candidate["logprob"] > NOT_RETURNED
    ]

    withheld = None
    if finishes & FILTERED:
        withheld = Reason.CONTENT_FILTER
    elif message.get("refusal"):
        withheld = Reason.REFUSAL
    elif finishes & AT_TOKEN_LIMIT:
        # A digit is cut off by design. Any other reply may have been about to change its mind.
        if not (digit and (after_thinking(str(text)).strip() or first_token)):
            withheld = Reason.CUT_OFF
    elif not message:
        raise ValueError("no message")
    elif not _is_finished(choice, str(text), usage):
        raise Transient(f"the reply was unfinished (finish_reason {choice['finish_reason']})")
    model, fingerprint = str(body.get("model") or "") or None, body.get("system_fingerprint")
    return Reply(str(text), withheld, first_token, model, usage, fingerprint)


def _answers_token(tokens: list[dict[str, Any]], text: str, thought: str) -> dict[str, Any]:
    """The token that is the answer, if it is surely among these. A thought's is not it."""
    words = [token.get("token", text).strip() for token in tokens]
    # The end of the turn may be listed too, as in `<|im_end|>`.
    written = [n for n, word in enumerate(words) if re.sub(r"^<.*>$", "", word)] or [0]
    first, last = written[0], written[-1]
    spelt, answer = "".join(words[n] for n in written), "".join(after_thinking(text).split())
    if spelt and "".join(thought.split()).startswith(spelt):
        return {}
    if words[last] == answer:
        return tokens[last]
    opens_with_digit = words[first].isdigit() and answer.startswith(spelt) and not thought
    return tokens[first] if opens_with_digit and after_thinking(text) == text else {}


def _is_finished(choice: dict[str, Any], text: str, usage: dict[str, int]) -> bool:
    if finish := choice.get("finish_reason", "stop"):
        return str(finish).lower() in FINISHED
    # Null: Ollama gave up, and counts no tokens; or a gateway never fills the field in.
    ends_with_answer = text.rstrip(" \n.*`").endswith(("]]", "}")) or len(text.split()) == 1
    return ends_with_answer and usage.get("completion_tokens") != 0
