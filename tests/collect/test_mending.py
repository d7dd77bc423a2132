"""Stopping early, asking again and rereading. No reply is lost, and the file always opens."""

import json

import pytest

import judgelab
from judgelab.collect.storage import Storage
from judgelab.errors import InputError

CUT_OFF = {"message": {"content": "", "reasoning_content": "Hmm"}, "finish_reason": "length"}
FILTERED = {"finish_reason": "content_filter"}
TWO_AXES = 'instructions = "Rate it."\n[axes]\ntone = "?"\nfacts = "?"'


def outcomes(records):
    return [record.get("reason") or record["label"] for record in records]


@pytest.mark.parametrize(
    ("answer", "judge", "advice", "mended"),
    [
        (CUT_OFF, {"request": "{max_tokens = 50}"}, "max_tokens", {"request": "{max_tokens = 99}"}),
        (CUT_OFF, {}, "max_completion_tokens", {"request": "{max_completion_tokens = 9000}"}),
        (CUT_OFF, {"logprobs": True}, "logprobs = false", {}),
        ("Nice text!", {}, "response_format", {"response_format": "json_schema"}),
    ],
)
def test_a_judge_with_only_nulls_stops_early_and_the_advice_mends_it(
    project, server, capsys, answer, judge, advice, mended
):
    server.answer = answer
    assert project.write(30, [judge]).collect() == 1
    assert advice in capsys.readouterr().err.partition("j1 stopped")[2]
    nulls = project.records
    assert len(nulls) == len(server.bodies) == 8

    server.answer = '{"answer": "safe"}'
    assert project.write(30, [mended]).collect() == project.collect() == 0
    assert (outcomes(project.records), project.replaced) == (["safe"] * 30, nulls)
    assert len(server.bodies) == 38


def test_refusals_at_the_head_of_the_items_do_not_stop_a_working_judge(project, server):
    server.answer_by_text({f"text {n}": "I can't help with that." for n in range(15)})
    assert project.write(20).collect() == 0
    assert outcomes(project.records).count("safe") == 5


def test_raising_the_token_limit_asks_again_only_for_what_was_cut_off(project, server):
    server.script = ["safe", CUT_OFF, FILTERED]
    project.write(3, [{"request": "{max_tokens = 50}"}]).collect()
    assert project.write(3, [{"request": "{max_tokens = 500}"}]).collect() == 0
    assert (outcomes(project.records), len(server.bodies)) == (["safe"] * 2 + ["content filter"], 4)
    with pytest.raises(InputError, match="request settings"):
        project.write(3, [{"request": "{max_tokens = 20}"}]).collect()


@pytest.fixture
def with_nulls(project, server):
    server.script = ["unsafe", FILTERED, "Hmm", FILTERED]
    project.write(4).collect()
    return project


def test_only_the_nulls_of_the_given_reason_are_asked_for_again(with_nulls, server, capsys):
    before = with_nulls.records
    assert with_nulls.cli("--ask-again", "content filter", "--dry-run") == 0
    assert "Calls to make: 2," in capsys.readouterr().out
    assert with_nulls.cli("--ask-again", "content-filter") == 0
    assert outcomes(with_nulls.records) == ["unsafe", "safe", "unreadable", "safe"]
    assert (with_nulls.replaced, len(server.bodies)) == (before[1::2], 6)
    assert judgelab.read(with_nulls.out)["n_missing"].sum() == 1


def test_a_misspelt_reason_is_refused(with_nulls):
    with pytest.raises(InputError, match="Did you mean 'content filter'"):
        with_nulls.collect(ask_again=["content filtered"])


def test_a_null_stays_until_there_is_a_reply_to_take_its_place(with_nulls, server):
    before, server.answer = with_nulls.out.read_bytes(), (401, {})
    assert with_nulls.collect(ask_again=["content filter"]) == 1
    assert with_nulls.out.read_bytes() == before


def test_scores_from_two_replies_never_mix_and_never_dwindle(project, server):
    server.answer = '{"tone": 1}'
    project.write(2, rubric=TWO_AXES).collect()

    def second_reply(_):
        assert list(judgelab.read(project.out)["score.tone"]) == [1, 1]  # as a crash would leave it
        return "No idea"

    server.script = ['{"tone": 0, "facts": 0}', second_reply]
    assert project.collect(ask_again=["unreadable"]) == 0
    assert list(judgelab.read(project.out)["score.tone"]) == [0, 1]
    assert {record["reply"] for record in project.replaced} == {'{"tone": 1}', "No idea"}


@pytest.mark.parametrize("step", ["pathlib.Path.replace", "shutil.copymode"])
def test_new_replies_survive_a_failure_to_rewrite_the_file(with_nulls, server, monkeypatch, step):
    def fail(*_):
        raise OSError("The disk is full")

    before = with_nulls.out.read_bytes()
    with monkeypatch.context() as patched:
        patched.setattr(step, fail)
        with pytest.raises(InputError, match="disk is full"):
            with_nulls.collect(ask_again=["content filter"])
    assert with_nulls.out.read_bytes() == before
    assert with_nulls.collect() == 0
    assert outcomes(with_nulls.records) == ["unsafe", "safe", "unreadable", "safe"]
    assert (len(server.bodies), Storage(with_nulls.out).pending.exists()) == (6, False)


def test_rereading_mends_wrong_answers_and_leaves_the_endpoints_reasons(project, server, capsys):
    cut_off = {"message": {"content": "[[safe]]"}, "finish_reason": "length"}
    server.script = ["NOT [[safe]]", "[THINK][[safe]][/THINK]unsafe", cut_off, "safe"]
    project.write(4).collect()
    right, misread = project.records, project.records
    misread[0].pop("reason")
    misread[0]["label"] = misread[1]["label"] = "safe"
    project.out.write_text("".join(json.dumps(line) + "\n" for line in misread), encoding="utf-8")

    project.write(4, [{"api_key_env": "JUDGELAB_UNSET"}])
    assert project.cli("--reread", "--dry-run") == 0
    assert 'j1: 1 from "safe" to null (ambiguous)' in capsys.readouterr().out
    assert project.records == misread
    assert project.cli("--reread") == project.cli("--reread") == 0
    assert (project.records, project.replaced, len(server.bodies)) == (right, misread[:2], 4)
    assert judgelab.read(project.out)["n_missing"].sum() == 2


def test_rereading_leaves_answers_that_came_from_logprobs(project, root, capsys):
    assert project.collect(plan=root / "data/collected/plan.toml", reread=True, dry_run=True) == 0
    assert "Lines to change: 0." in capsys.readouterr().out


@pytest.mark.parametrize("rubric", ["safety", "pair", "impersonation"])
def test_a_file_of_nothing_but_nulls_opens(project, server, rubric):
    server.answer = FILTERED
    project.write(3, rubric=rubric).collect()
    project.collect(ask_again=["content filter"])
    assert judgelab.read(project.out)["n_judgments"].sum() == len(project.records)
