"""What an HTTP response means: a reply to store, or a failure and what to do about it.

Providers disagree on the status of a filtered item, a bad key and a spent account, so the body
decides before the status does.
"""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from judgelab.collect.replies import Reason, Reply

NOT_RETURNED = -9999  # the logprob that the API gives to a token that it did not score

# Values of finish_reason, in lower case. Any other, such as vLLM's `abort`, is unfinished.
FINISHED = {"stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"}
AT_TOKEN_LIMIT = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
FILTERED = {
    *("content_filter", "content_policy_violation"),
    "refusal",  # Anthropic's classifiers
    *("safety", "prohibited_content", "blocklist", "spii", "recitation"),  # Gemini
}

# An error's code or type, and for providers that send none, its words.
FILTER_CODES = {
    *("content_filter", "content_policy_violation"),
    *("invalid_prompt", "bio_policy", "cyber_policy", "misalignment_policy_violation"),  # OpenAI
}
FILTER_WORDS = re.compile(
    "content violates usage guidelines"  # xAI
    "|blocked by content filtering policy"  # Anthropic
    "|content management policy"  # Azure
    "|your (input|prompt) was flagged",  # OpenRouter, OpenAI
    re.I,
)
ACCOUNT_CODES = re.compile(
    "insufficient_quota|credit_balance_exhausted|invalid_api_key|billing_.*"
    "|.*(spend|usage)_limit_exceeded"
)
ACCOUNT_WORDS = re.compile(  # matched at the start, since an error may go on to quote the item
    "api key (not valid|expired)|please pass a valid api key"  # Gemini
    "|incorrect api key|your team .* used all available credits"  # xAI
    "|your credit balance is too low|you have reached your specified .*usage limits",  # Anthropic
    re.I,
)
# A 403 without these may come from a firewall that dislikes one item's text.
FORBIDDEN_WORDS = re.compile(
    "key|token|auth|permission|access|forbidden|account|region|country|credit|billing|quota", re.I
)
TOO_LONG_CODES = {"context_length_exceeded", "exceed_context_size_error"}
TOO_LONG_WORDS = re.compile("maximum context length|prompt is too long|request too large", re.I)
OLLAMA_CONTEXTS = {4096, 32_768, 262_144}  # its defaults, which depend on the GPU's memory
SMALLEST_CONTEXT = 512


class Unanswered(Exception):
    """The judge gave no reply, so nothing is stored and the next run asks again."""


class Rejected(Unanswered):
    """The request is at fault: either the judge's settings or this one item."""


class TooLong(Unanswered):
    """The prompt does not fit the model, which says nothing about other items."""


class Transient(Unanswered):
    """Worth another try, after `wait` seconds if the endpoint said how long."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Unreachable(Transient):
    """No connection could be made."""


class Fatal(Unanswered):
    """No call to this judge can succeed."""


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
            if body.get("system_fingerprint") == "fp_ollama":
                _refuse_cut_prompt(request, (body.get("usage") or {}).get("prompt_tokens", 0))
            return _completion(body, choice, digit="logprobs" in request)
        return _error(status, headers, text, error or body)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Transient(f"HTTP {status}: the response was not a chat completion") from None


def retry_after(headers: Mapping[str, str], text: str = "") -> float | None:
    """Seconds to wait: from `retry-after-ms`, `Retry-After` (RFC 9110) or Gemini's body."""
    in_body = re.search(r'"retryDelay":\s*"([\d.]+)s"', text)
    for value, unit in (
        (headers.get("retry-after-ms", ""), 0.001),
        (headers.get("retry-after", ""), 1),
        (in_body[1] if in_body else "", 1),
    ):
        try:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date else float(value) * unit
        except (ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None


def _finish_reasons(choice: dict[str, Any]) -> set[str]:
    """OpenRouter adds the model's own. Gemini's read like `content_filter: RECITATION`."""
    given = (choice.get("finish_reason"), choice.get("native_finish_reason"))
    return {str(reason).partition(":")[0].lower() for reason in given if reason}


def _refuse_cut_prompt(request: dict[str, Any], tokens_read: int) -> None:
    """Ollama cuts a prompt to fit its context and answers anyway. Only the token count shows it."""
    n_words = sum(len(message["content"].split()) for message in request["messages"])
    if tokens_read in OLLAMA_CONTEXTS or SMALLEST_CONTEXT <= tokens_read < n_words:
        raise TooLong(
            f"Ollama read only {tokens_read:,} tokens of the prompt. "
            "Restart it with a larger OLLAMA_CONTEXT_LENGTH"
        )


def _completion(body: dict[str, Any], choice: dict[str, Any], *, digit: bool) -> Reply:
    message, finishes = choice.get("message") or {}, _finish_reasons(choice)
    text = message.get("refusal") or message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    usage = {name: n for name, n in (body.get("usage") or {}).items() if isinstance(n, int)}
    tokens = (choice.get("logprobs") or {}).get("content") or [{}]
    first_token = [
        (str(candidate["token"]), float(candidate["logprob"]))
        for candidate in tokens[0].get("top_logprobs") or ()
        if candidate["logprob"] is not None and candidate["logprob"] > NOT_RETURNED
    ]

    withheld = None
    if finishes & FILTERED:
        withheld = Reason.CONTENT_FILTER
    elif message.get("refusal"):
        withheld = Reason.REFUSAL
    elif finishes & AT_TOKEN_LIMIT:
        # A digit is cut off by design. Any other reply may have been about to change its mind.
        if not (digit and (text or first_token)):
            withheld = Reason.CUT_OFF
    elif not message:
        raise ValueError("no message")
    elif not _is_finished(choice, str(text), usage):
        raise Transient(f"the reply was unfinished (finish_reason {choice['finish_reason']})")
    return Reply(str(text), withheld, first_token, str(body.get("model") or "") or None, usage)


def _is_finished(choice: dict[str, Any], text: str, usage: dict[str, int]) -> bool:
    if finish := choice.get("finish_reason", "stop"):
        return str(finish).lower() in FINISHED
    # Null: Ollama gave up, and counts no tokens; or a gateway never fills the field in.
    ends_with_answer = text.rstrip(" \n.*`").endswith(("]]", "}")) or len(text.split()) == 1
    return ends_with_answer and usage.get("completion_tokens") != 0


def _error(status: int, headers: Mapping[str, str], text: str, error: Any) -> Reply:
    """Some errors are the judge's answer. The rest are raised, in the provider's own words."""
    if not isinstance(error, dict):
        error = {"message": error}
    metadata = error.get("metadata") or {}  # OpenRouter's, with the upstream error as `raw`
    stated = " ".join(str(part) for part in (error.get("message"), metadata.get("raw")) if part)
    said = stated or text.strip() or "no message"
    codes = {str(error.get("code")), str(error.get("type"))}
    if status < 300:  # an error that arose after the status was sent
        status = int(error["code"]) if str(error.get("code")).isdecimal() else 500

    if codes & FILTER_CODES or metadata.get("reasons") or FILTER_WORDS.search(said[:300]):
        return Reply(said, Reason.CONTENT_FILTER)
    if "json_validate_failed" in codes:  # Groq: a paid reply that is not the JSON asked for
        return Reply(str(error.get("failed_generation", "")), Reason.UNREADABLE)

    message = f"HTTP {status}: {said}"
    if status == 401:
        raise Fatal(f"the key was refused, so check api_key_env and its variable. {message}")
    if status in (402, 404, 405) or (status == 403 and FORBIDDEN_WORDS.search(stated)):
        raise Fatal(message)
    daily_quota = status == 429 and re.search(r'"quotaId":\s*"\w*PerDay', text)  # Gemini
    if daily_quota or ACCOUNT_WORDS.match(said) or any(map(ACCOUNT_CODES.fullmatch, codes)):
        raise Fatal(message)
    if status == 413 or codes & TOO_LONG_CODES or TOO_LONG_WORDS.search(said):
        raise TooLong(message)
    if status in (408, 409, 429) or status >= 500:
        raise Transient(message, retry_after(headers, text))
    if status == 403:
        raise Unanswered(message)
    raise Rejected(message)
