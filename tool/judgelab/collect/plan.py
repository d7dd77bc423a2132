"""The plan: which judges answer which rubric on which items."""

from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, HttpUrl, JsonValue, field_validator, model_validator

from judgelab.collect.rubric import Rubric
from judgelab.collect.validation import Name, TomlTable
from judgelab.reading.digests import digest
from judgelab.study import fold, quoted

RESERVED = {"model", "messages", "temperature", "logprobs", "response_format", "stream", "n"}
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
MOST_TOKENS = 2**16  # the highest former token limit that is recognised


class Judge(TomlTable):
    name: Name
    model: Name
    base_url: HttpUrl
    api_key_env: Name | None = None

    # These shape the answers, so they are fixed once the judge has answered.
    logprobs: bool = False
    response_format: Literal["text", "json_object", "json_schema"] = "text"
    temperature: float | Literal["default"] = 0.0
    request: dict[str, JsonValue] = Field(default_factory=dict)

    concurrency: int = Field(4, ge=1, le=256)
    timeout: float = Field(120, gt=0, le=86_400)
    retries: int = Field(5, ge=0, le=100)
    mixed_models: bool = False

    @classmethod
    def _hint(cls, key: str) -> str:
        if key in Plan.model_fields:
            return "It goes above the first [[judges]]."
        if key == "api_key":
            return "Put the key in an environment variable, and its name in api_key_env."
        return f"{super()._hint(key)} Other fields for the endpoint go in request = {{…}}."

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_root(cls, url: HttpUrl) -> HttpUrl:
        if url.username or url.password or url.query or url.fragment:
            raise ValueError("must hold no login, ? or #. A key goes through api_key_env")
        if str(url).rstrip("/").endswith("/chat/completions"):
            raise ValueError("must stop before /chat/completions")
        return url

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        if self.logprobs and self.response_format != "text":
            raise ValueError("logprobs reads one digit, so it cannot go with a JSON format")
        if reserved := sorted(RESERVED & self.request.keys()):
            raise ValueError(f"request cannot set {quoted(reserved)}")
        return self

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """What each of this judge's requests holds, besides the prompt."""
        fields: dict[str, Any] = {"model": self.model}
        if self.temperature != "default":
            fields["temperature"] = self.temperature
        if self.logprobs:
            limit = "max_completion_tokens"
            limit = limit if limit in self.request else "max_tokens"
            fields |= {"logprobs": True, "top_logprobs": 20, limit: 1}
        return fields | self.request

    @cached_property
    def hash(self) -> str:
        return self._hash_of(self.parameters)

    def had_lower_token_limit(self, stored_hash: str) -> bool:
        """Whether a stored hash is this judge's from before its token limit was raised.

        A line keeps the hash and not the settings, so this tries each lower limit, and none.
        """
        others = {key: value for key, value in self.parameters.items() if key not in TOKEN_LIMITS}
        limits = [self.parameters.get(key) for key in TOKEN_LIMITS]
        highest = min([limit for limit in limits if isinstance(limit, int)] + [MOST_TOKENS])
        return self._hash_of(others) == stored_hash or any(
            self._hash_of(others | {key: limit}) == stored_hash
            for limit in range(1, highest + 1)
            for key in TOKEN_LIMITS
        )

    def _hash_of(self, parameters: dict[str, Any]) -> str:
        return digest(sorted(parameters.items()), self.response_format)


class Plan(TomlTable):
    items: Name
    rubric: Name
    judges: list[Judge] = Field(min_length=1)
    arms: list[Literal["combined", "isolated", "rotated"]] = Field(["combined"], min_length=1)
    orders: Literal["both", "seeded"] = "both"
    runs: int = Field(1, ge=1, le=100)
    sample: int | None = Field(None, ge=1)
    seed: int = 42

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({fold(judge.name) for judge in self.judges}) < len(self.judges):
            raise ValueError("each judge needs its own name")
        return self

    def misfit(self, rubric: Rubric, n_items: int) -> str | None:
        """How the plan clashes with its rubric or its items."""
        if "arms" in self.model_fields_set and not rubric.axes:
            return "arms apply only to a rubric with [axes]"
        if "orders" in self.model_fields_set and not rubric.verdicts:
            return "orders applies only to a rubric with [verdicts]"
        if any(judge.logprobs for judge in self.judges) and not 0 < len(rubric.options) < 10:
            return "logprobs reads one digit: verdicts, or at most nine labels"
        if self.sample and self.sample > n_items:
            return f"sample is {self.sample:,}, but there are {n_items:,} items"
        return None
