"""What a provider's error means, and how long it asks us to wait.

Providers disagree on the status of a filtered item, a bad key and a spent account, so the body
decides before the status does.
"""

import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from judgelab.collect.replies import Reason, Reply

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
TOO_LONG_WORDS = re.compile(
    "maximum context length|prompt is (too long|longer than)|request too large", re.I
)
TOKEN_LIMIT_WORDS = re.compile(r"max\w*[ _](\w+[ _])?tokens? (limit )?(was )?reached", re.I)
BUSY = {408, 409, 429, 498}  # the last is Groq's, for a full flex tier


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


def read_error(status: int, headers: Mapping[str, str], text: str, error: Any) -> Reply:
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
        written = str(error.get("failed_generation", ""))
        was_cut = TOKEN_LIMIT_WORDS.match(written) or TOKEN_LIMIT_WORDS.search(said)
        return Reply(written, Reason.CUT_OFF if was_cut else Reason.UNREADABLE)

    message = f"HTTP {status}: {said}"
    upstream = {name.lower(): str(value) for name, value in (metadata.get("headers") or {}).items()}
    headers = {**upstream, **headers}
    wait = retry_after(headers, text)
    if status == 429 and (reset := _until_reset(headers)):
        wait = max(wait or 0, reset)
    # OpenRouter's credit is not spent, but held for the calls in flight.
    if status == 402 and (wait is not None or "in_flight" in str(metadata)):
        raise Transient(message, wait)
    if status == 401:
        raise Fatal(f"the key was refused, so check api_key_env and its variable. {message}")
    if status in (402, 404, 405) or (status == 403 and FORBIDDEN_WORDS.search(stated)):
        raise Fatal(message)
    daily_quota = status == 429 and re.search(r'"quotaId":\s*"\w*PerDay', text)  # Gemini
    if daily_quota or ACCOUNT_WORDS.match(said) or any(map(ACCOUNT_CODES.fullmatch, codes)):
        raise Fatal(message)
    if status == 413 or codes & TOO_LONG_CODES or TOO_LONG_WORDS.search(said):
        raise TooLong(message)
    if status in BUSY or status >= 500:
        raise Transient(message, wait)
    if status == 403:
        raise Unanswered(message)
    raise Rejected(message)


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


def _until_reset(headers: Mapping[str, str]) -> float | None:
    """Seconds until a spent allowance is renewed. OpenRouter gives Unix time in milliseconds."""
    reset = re.fullmatch(r"(\d{10})(\d{3})?", headers.get("x-ratelimit-reset", ""))
    if not reset or headers.get("x-ratelimit-remaining", "0") != "0":
        return None
    return max(float(f"{reset[1]}.{reset[2] or 0}") - time.time(), 0.0)
