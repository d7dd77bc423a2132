"""One judge's endpoint: its key, which goes nowhere else, and a single attempt at a call."""

import os
import re
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import openai

from judgelab.collect.failures import Transient, Unanswered, Unreachable
from judgelab.collect.ollama import refuse_cut_prompt
from judgelab.collect.plan import Judge
from judgelab.collect.replies import Reply
from judgelab.collect.responses import read_response
from judgelab.errors import InputError

SHORTEST_KEY = 8  # local servers take placeholders such as "x", which would match ordinary words
LONGEST_MESSAGE = 400


class Endpoint:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._key = _key(judge)
        # A proxy from the environment could read a key sent over plain HTTP.
        http = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=judge.base_url.scheme == "https"
        )
        # The SDK would send OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like to any address.
        others = {k: v for k, v in os.environ.items() if not k.startswith("OPENAI_")}
        with patch.dict(os.environ, others, clear=True):
            self._client = openai.OpenAI(
                base_url=str(judge.base_url),
                api_key=self._key or "none",
                timeout=judge.timeout,
                max_retries=0,  # we retry, so that one Retry-After holds every worker
                http_client=http,
            )

    def close(self) -> None:
        self._client.close()

    def ask(self, prompt: dict[str, Any]) -> Reply:
        """The reply, or else raises `Unanswered`. Neither holds the key."""
        request = self._judge.parameters | prompt
        try:
            reply = self._send(request)
            refuse_cut_prompt(request, reply, self._send)
        except Unanswered as error:
            message = self._without_key_parts(str(error))[:LONGEST_MESSAGE].rstrip(". ")
            error.args = ("".join(c if c.isprintable() else " " for c in message),)
            raise
        return replace(
            reply,
            text=self._without_key(reply.text),
            model=reply.model and self._without_key(reply.model),
        )

    def _send(self, request: dict[str, Any]) -> Reply:
        try:
            content = self._client.post("/chat/completions", body=request, cast_to=bytes)
        except openai.APIStatusError as error:
            response = error.response
            return read_response(request, response.status_code, response.headers, response.text)
        except openai.APITimeoutError:
            raise Transient(f"no reply within {self._judge.timeout:g} s") from None
        except openai.APIConnectionError as error:
            # By name, since the SDK's versions use different HTTP libraries.
            if type(error.__cause__).__name__ == "ConnectError":
                message = f"no connection to {self._judge.base_url} ({error.__cause__})"
                raise Unreachable(message) from None
            raise Transient(f"the connection was lost ({error.__cause__})") from None
        return read_response(request, 200, {}, content.decode(errors="replace"))

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_KEY else text

    def _without_key_parts(self, message: str) -> str:
        """An error may show the key's ends, as in `sk-abc***wxyz`."""
        if len(self._key) < SHORTEST_KEY:
            return message
        ends = self._key[:6], self._key[-4:]
        words = self._without_key(message).split()
        return " ".join("[key]" if any(end in word for end in ends) else word for word in words)


def _key(judge: Judge) -> str:
    variable = judge.api_key_env
    if variable is None:
        return ""
    key = os.environ.get(variable, "").strip()
    # Anything but a conventional name may be the key itself, pasted into the wrong place.
    shown = variable if re.fullmatch(r"[A-Z][A-Z\d]{,15}(_[A-Z\d]{1,15})*", variable) else None
    place = f"Judge {judge.name!r}: the environment variable {shown or 'that api_key_env names'}"
    if not key:
        raise InputError(f"{place} is not set. Export the key under that name.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{place} holds characters that no key has. Copy the key again.")
    return key
