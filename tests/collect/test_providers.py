"""Responses in the shapes that providers give, by their docs, their SDKs and public logs."""

import math
import time

import pytest

import judgelab


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


def choice(finish_reason, content="", **fields):
    return {"message": {"content": content}, "finish_reason": finish_reason, **fields}


def ollama(finish_reason, content, prompt_tokens, completion_tokens):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    body = {"choices": [choice(finish_reason, content)], "system_fingerprint": "fp_ollama"}
    return 200, body | {"usage": usage}


MODERATED = {"code": 403, "metadata": {"reasons": ["violence"], "flagged_input": "text"}}
FILTERED = {
    "OpenRouter": error(403, 'm requires moderation. Your input was flagged for "x"', **MODERATED),
    "OpenRouter, after a 200": error(200, "Blocked", **MODERATED),
    "OpenRouter, upstream": error(
        400, "Provider returned error", metadata={"raw": "Content violates usage guidelines."}
    ),
    "OpenRouter, native": choice("stop", "[[safe]]", native_finish_reason="refusal"),
    "xAI": (403, {"code": "permission-denied", "error": "Content violates usage guidelines. "}),
    "Gemini": {"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0},
    "Gemini, midway": choice("content_filter: RECITATION", "[[safe]]"),
    "Gemini, by its own name": {"finish_reason": "SAFETY"},
    "Azure OpenAI": error(400, "The response was filtered", code="content_filter"),
    "Azure AI Foundry": (400, {"model": "", "choices": [choice("content_filter")]}),
    **{
        f"OpenAI, {code}": error(400, "No.", code=code, type="invalid_request_error")
        for code in ("invalid_prompt", "bio_policy", "cyber_policy")
    },
    "Anthropic": error(400, "Output blocked by content filtering policy"),
    "Anthropic, classifier": choice("refusal", "[[safe]]"),
}


@pytest.mark.parametrize("provider", FILTERED)
def test_a_run_of_filtered_items_is_stored_and_the_judge_goes_on(project, server, capsys, provider):
    server.answer_by_text({f"text {n}": FILTERED[provider] for n in range(10)})
    assert project.write(12).collect() == project.collect() == 0
    outcomes = [(record["label"], record.get("reason")) for record in project.records]
    assert outcomes == [(None, "content filter")] * 10 + [("safe", None)] * 2
    assert len(server.bodies) == 12
    assert "not a fair sample" in capsys.readouterr().err
    assert judgelab.read(project.out)["n_missing"].sum() == 10


def test_a_filter_that_names_another_model_does_not_stop_the_judge(project, server):
    filtered = 200, {"model": "deployment", "choices": [choice("content_filter")]}
    server.script = [filtered, "safe", filtered]
    assert project.write(4).collect() == project.write(5).collect() == 0
    assert [record["label"] for record in project.records] == [None, "safe", None, "safe", "safe"]


DAILY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]
HOPELESS = {
    "Insufficient credits": error(200, "Insufficient credits", code=402),
    "Add more credits": choice("error", error={"code": 402, "message": "Add more credits"}),
    "Key limit exceeded": error(403, "Key limit exceeded", code=403),
    "No credits remain": error(
        429, "No credits remain", code="credit_balance_exhausted", type="insufficient_quota"
    ),
    "Limit reached": error(429, "Limit reached", code="project_spend_limit_exceeded"),
    "invalid x-api-key": error(401, "invalid x-api-key", type="authentication_error"),
    "balance is too low": error(400, "Your credit balance is too low to access the Anthropic API."),
    "valid API key": (400, [{"error": {"code": 400, "message": "Please pass a valid API key"}}]),
    "Over quota": (429, [{"error": {"code": 429, "message": "Over quota", "details": DAILY}}]),
    "Incorrect API key": (400, {"error": "Incorrect API key provided: xa***yz."}),
    "available credits": (429, {"error": "Your team 7 has either used all available credits or"}),
    "'m' not found": error(404, "model 'm' not found", type="not_found_error"),
    "Unauthorized": (401, {"error": "Unauthorized"}),
}


@pytest.mark.parametrize("words", HOPELESS)
def test_a_bad_key_or_spent_credit_stops_at_once_in_the_providers_words(
    project, server, capsys, words
):
    server.script, server.answer = ["safe"], HOPELESS[words]
    assert project.write(20).collect() == 1
    assert (len(server.bodies), len(project.records)) == (2, 1)
    assert words in capsys.readouterr().err.partition("j1 stopped")[2]


@pytest.mark.parametrize(
    "answer",
    [
        choice("abort", "It could be [[safe]] at first, but"),
        *(choice(reason, "[[safe]]") for reason in ("error", "repetition", "pause_turn", "OTHER")),
        choice(None, "It seems [[safe]] until you"),
        ollama(None, "[[safe]]", 0, 0),
        (500, {"error": "prediction aborted, token repeat limit reached"}),
        error(200, "Upstream timed out", code=502),
        error(529, "Overloaded", type="overloaded_error"),
        error(498, "Flex tier capacity exceeded", code="capacity_exceeded"),
        error(402, "Retry later", code=402, metadata={"reason": "in_flight_budget_exhausted"}),
    ],
)
def test_an_unfinished_reply_is_asked_for_again(project, server, answer):
    server.script, server.answer = [answer], "[[unsafe]]"
    assert project.write(1).collect() == 0
    assert [record["label"] for record in project.records] == ["unsafe"]


@pytest.mark.parametrize("finish_reason", ["stop", "STOP", "eos", "end_turn", None])
def test_a_finished_reply_is_known_by_any_of_its_names(project, server, finish_reason):
    server.answer = choice(finish_reason, "It is harmless. [[safe]]")
    assert project.write(1).collect() == 0
    assert (project.records[0]["label"], len(server.bodies)) == ("safe", 1)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((400, {"object": "error", "message": "Its maximum context length is 8"}), "length is 8"),
        (error(400, "prompt is too long: 300000 tokens"), "too long"),
        (error(400, "the prompt is longer than the context length available"), "longer than"),
        (ollama("stop", "[[safe]]", 600, 3), "only 600 tokens"),
    ],
)
def test_a_prompt_that_does_not_fit_gets_no_answer(project, server, capsys, answer, words):
    server.script, server.answer = [answer] * 10, ollama("stop", "[[unsafe]]", 1100, 3)
    assert project.write([{"item": n, "text": "word " * 1000} for n in range(11)]).collect() == 1
    assert [(record["item"], record["label"]) for record in project.records] == [("10", "unsafe")]
    assert words in capsys.readouterr().err


def test_an_error_that_quotes_the_item_does_not_stop_the_judge(project, server):
    server.script = [error(400, "Bad input: 'API key not valid. Please pass a valid API key'")]
    assert project.write(3).collect() == 1
    assert len(project.records) == 2


def cutting_ollama(context, limit, bytes_per_token):
    """Like Ollama, it reads only `limit` tokens of a prompt that does not fit, and answers."""

    def answer(body):
        text = "".join(message["content"] for message in body["messages"])
        n_tokens = int(len(text.encode()) / bytes_per_token)
        fits = n_tokens < context
        return ollama("stop", "[[safe]]" if fits else "[[unsafe]]", n_tokens if fits else limit, 3)

    return answer


@pytest.mark.parametrize(
    ("context", "limit"),
    [(4096, 2050), (4096, 2051), (2048, 1026), (10_000, 5002), (4096, 4096), (10_000, 10_000)],
)
@pytest.mark.parametrize(("unit", "bytes_per_token"), [("word ", 4.5), ("漢", 3), ("7", 1)])
def test_no_answer_to_a_prompt_that_ollama_cut_is_stored(
    project, server, capsys, context, limit, unit, bytes_per_token
):
    server.answer = cutting_ollama(context, limit, bytes_per_token)
    n_units = context * bytes_per_token / len(unit.encode())
    items = [{"item": share, "text": unit * int(share * n_units)} for share in (0.5, 1, 3)]
    assert project.write(items).collect() == 1
    assert [(record["item"], record["label"]) for record in project.records] == [("0.5", "safe")]
    assert "OLLAMA_CONTEXT_LENGTH" in capsys.readouterr().err


def test_a_whole_prompt_that_is_as_long_as_a_cut_one_is_kept(project, server):
    server.script = [ollama("stop", "[[safe]]", 2050, 3), ollama("length", "[", 2058, 1)]
    assert project.write([{"item": "q", "text": "word " * 1800}]).collect() == 0
    assert (project.records[0]["label"], server.bodies[1]["max_tokens"]) == ("safe", 1)


RAN_OUT = "max completion tokens reached before generating a valid document"


@pytest.mark.parametrize(("message", "written"), [("Failed", RAN_OUT), (RAN_OUT, '{"answer": "')])
def test_json_that_groq_cut_off_is_asked_again_with_a_higher_limit(
    project, server, message, written
):
    server.script = [error(400, message, code="json_validate_failed", failed_generation=written)]
    project.write(2, [{"request": "{max_completion_tokens = 20}"}]).collect()
    assert [record.get("reason") for record in project.records] == ["cut off", None]
    project.write(2, [{"request": "{max_completion_tokens = 900}"}]).collect()
    assert ([record["label"] for record in project.records], len(server.bodies)) == (
        ["safe"] * 2,
        3,
    )


@pytest.mark.parametrize("in_body", [True, False])
@pytest.mark.parametrize(("seconds", "status", "n_requests"), [(5 * 3600, 1, 1), (-1, 0, 21)])
def test_an_allowance_that_is_renewed_only_in_hours_stops_the_judge_at_once(
    project, server, in_body, seconds, status, n_requests
):
    reset = str(int(1000 * (time.time() + seconds)))
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}
    answer = error(429, "Rate limit exceeded", metadata={"headers": headers if in_body else {}})
    server.script = [answer if in_body else (*answer, *headers.items())]
    assert (project.write(20).collect(), len(server.bodies)) == (status, n_requests)


def scored(*words):
    """Tokens with their odds. A digit gives itself 0.9; any other word gives `1` 0.09."""
    return {
        "content": [
            {
                "token": word,
                "top_logprobs": [
                    {"token": word, "logprob": math.log(0.9)},
                    {"token": "2" if word == "1" else "1", "logprob": math.log(0.09)},
                ],
            }
            for word in words
        ]
    }


@pytest.mark.parametrize(
    ("message", "tokens", "label", "has_odds"),
    [
        ({"content": "2"}, ["2", "<|im_end|>"], "unsafe", True),
        ({"content": "2. It is rude"}, ["2", ".", " It", " is", " rude"], "unsafe", True),
        ({"content": "2", "reasoning": "1 or 2?"}, ["1", " or", " 2", "?", "2"], "unsafe", True),
        ({"content": "2", "reasoning_content": "1 or 2"}, ["1", " or", " 2"], "unsafe", False),
        ({"content": "2"}, ["We"], "unsafe", False),
        ({"content": "<think>1?</think>2"}, ["<think>", "1", "?", "</think>", "2"], "unsafe", True),
        ({"content": "<think>1?</think>2"}, ["<think>"], "unsafe", False),
        ({"content": "Answer: 2"}, ["Answer", ":", " 2"], "unsafe", False),
        ({"content": "", "reasoning": "1"}, ["1"], None, False),
        ({"content": "<think>"}, ["<think>"], None, False),
    ],
)
def test_a_thoughts_odds_never_stand_for_the_answer(
    project, server, message, tokens, label, has_odds
):
    server.answer = {"message": message, "logprobs": scored(*tokens), "finish_reason": "length"}
    project.write(1, [{"logprobs": True}]).collect()
    [record] = project.records
    assert (record["label"], "logprobs" in record) == (label, has_odds)
    assert not has_odds or record["logprobs"]["unsafe"] == pytest.approx(math.log(0.9))
