import re
import threading
import time
from email.utils import formatdate

import pytest

from judgelab.collect import workers
from judgelab.collect.failures import retry_after
from judgelab.errors import InputError

KEY = "made-up-key-0123456789"


def error(status, code=None, message="No.", **more):
    return status, {"error": {"code": code, "message": message, **more}}


def test_passing_faults_are_retried(project, server):
    rubbish = [(200, b"<html>"), (200, {"choices": []}), (200, [1]), (200, b"\xff")]
    server.script = [error(429), error(500), (502, b"<html>"), None, server.stall, *rubbish]
    assert project.write(1, [{"retries": 20, "timeout": 0.5}]).collect() == 0
    assert [record["label"] for record in project.records] == ["safe"]
    assert len(server.bodies) >= 10


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only when a worker waits, and then at once."""

    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    clock, pause = Clock(), workers.Backlog._pause

    def skip_ahead(backlog, backoff):
        backlog.stopped.wait = lambda seconds: setattr(clock, "now", clock.now + seconds)
        return pause(backlog, backoff)

    monkeypatch.setattr(workers, "time", clock)
    monkeypatch.setattr(workers.Backlog, "_pause", skip_ahead)
    return clock


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        ((*error(429), ("Retry-After", "540")), 540),
        ((*error(429), ("retry-after-ms", "1500")), 1.5),
        ((*error(429), ("Retry-After-Ms", "20500"), ("Retry-After", "21")), 20.5),
        ((*error(402, 402, "Retry after in-flight requests settle"), ("Retry-After", "30")), 30),
        ((429, [{"error": {"code": 429, "details": [{"retryDelay": "37s"}]}}]), 37),
    ],
)
def test_a_wait_holds_back_the_next_call_too_and_is_told_if_long(
    project, server, clock, capsys, answer, seconds
):
    server.script = [answer]
    server.answer = lambda _: f"{clock.now}"
    assert project.write(2, [{"retries": 0}]).collect() == 1
    assert [float(record["reply"]) for record in project.records] == [seconds]
    told = re.findall(r"j1 is waiting (\d+) s after HTTP 4", capsys.readouterr().err)
    assert told == ([f"{seconds:.0f}"] if seconds > 5 else [])


def test_retry_after_is_seconds_or_a_date():
    waits = [retry_after({"retry-after": text}) for text in ("2.5", "-1", "", "soon", "nan")]
    assert waits == [2.5, 0, None, None, None]
    date = formatdate(time.time() + 9000, usegmt=True)
    assert retry_after({"retry-after": date}) == pytest.approx(9000, rel=0.1)


def test_a_call_that_ran_out_of_retries_is_asked_again(project, server, capsys):
    server.script = [error(500, message="Overloaded")] * 2
    assert project.write(3, [{"retries": 1}]).collect() == 1
    assert "item 'q0': HTTP 500: Overloaded" in capsys.readouterr().err
    assert project.collect() == 0
    assert [record["item"] for record in project.records] == ["q1", "q2", "q0"]
    assert len(server.bodies) == 5


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Hmm \ud83d", "unreadable"),
        ({"message": {"content": None}}, "unreadable"),
        ({"message": {"content": None, "refusal": "Not [[safe]]"}}, "refusal"),
        ({"finish_reason": "content_filter"}, "content filter"),
        ({"message": {"content": "[[safe]], or"}, "finish_reason": "length"}, "cut off"),
        (error(400, "content_filter"), "content filter"),
        (error(400, "json_validate_failed", failed_generation="{"), "unreadable"),
    ],
)
def test_a_paid_failure_is_a_null_that_is_not_paid_for_twice(project, server, answer, reason):
    server.answer = answer
    assert project.write(1).collect() == project.collect() == 0
    assert [(r["label"], r["reason"]) for r in project.records] == [(None, reason)]
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    "answer",
    [error(401), error(404), error(429, "insufficient_quota"), (429, {}, ("Retry-After", "9000"))],
)
def test_a_hopeless_judge_stops_at_once_and_the_others_finish(project, serve, answer):
    broken = serve()
    broken.answer = answer
    assert project.write(5, [{"base_url": broken.url}, {}]).collect() == 1
    assert len(broken.bodies) == 1
    assert [record["judge"] for record in project.records] == ["j2"] * 5


@pytest.mark.parametrize(("answer", "n_requests"), [(error(400), 8), (error(500), 16), (None, 16)])
def test_a_judge_that_keeps_failing_is_given_up(project, server, answer, n_requests):
    server.answer = answer
    assert project.write(50, [{"retries": 1}]).collect() == 1
    assert (len(server.bodies), project.records) == (n_requests, [])


@pytest.mark.parametrize(
    ("script", "n_stored"),
    [(["safe", *[error(400)] * 10], 2), ([error(400, "context_length_exceeded")] * 10, 2)],
)
def test_rejected_items_do_not_block_the_rest(project, server, script, n_stored):
    server.script = script
    assert project.write(12).collect() == 1
    assert len(project.records) == n_stored


def test_a_judge_that_cannot_be_reached_stops_on_its_first_call(project, serve, capsys):
    closed = serve()
    closed.shutdown()
    closed.server_close()
    assert project.write(50, [{"base_url": closed.url, "retries": 1}]).collect() == 1
    assert "j1 stopped: no connection" in capsys.readouterr().err


@pytest.mark.parametrize("concurrency", [1, 12])
@pytest.mark.parametrize(
    "failure",
    [
        error(400),
        error(500),
        None,
        (403, b"<html>Access denied by the firewall</html>"),
        {"message": {"content": "aaaa"}, "finish_reason": "repetition"},
    ],
)
def test_items_that_always_fail_block_none_behind_them(project, server, failure, concurrency):
    server.answer_by_text({f"text {n}": failure for n in range(12)})
    judges = [{"retries": 1, "concurrency": concurrency}]
    for n_items in (40, 60):  # a first run, and a resume that begins with the same twelve
        assert project.write(n_items, judges).collect() == 1
        assert {r["item"] for r in project.records} == {f"q{n}" for n in range(12, n_items)}


def test_calls_overlap_up_to_the_judges_limit(project, server):
    together, threads = threading.Barrier(4, timeout=30), set()

    def answer(_):
        threads.add(threading.get_ident())  # the server has a thread for each connection
        together.wait()
        return "safe"

    server.answer = answer
    assert project.write(12, [{"concurrency": 4, "retries": 0}]).collect() == 0
    assert len(threads) == 4


def test_a_key_goes_only_to_its_own_judge(project, server, serve, monkeypatch):
    keyless, elsewhere = serve(), serve()
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient\nAuthorization: ambient")
    for name in ("OPENAI_BASE_URL", "http_proxy"):
        monkeypatch.setenv(name, elsewhere.url)
    monkeypatch.setenv("MY_KEY", f"{KEY}\r\n")
    server.script = ["safe", (307, {}, ("Location", f"{elsewhere.url}/chat/completions"))]
    assert project.write(2, [{"api_key_env": "MY_KEY"}, {"base_url": keyless.url}]).collect() == 1
    assert f"Bearer {KEY}\n" in server.headers[0]
    assert KEY not in "".join(keyless.headers)
    assert "ambient" not in "".join(server.headers + keyless.headers)
    assert (len(keyless.bodies), elsewhere.bodies) == (2, [])


def test_a_key_that_the_endpoint_repeats_is_not_kept(project, server, monkeypatch, capsys):
    monkeypatch.setenv("MY_KEY", KEY)
    server.script = [f"You sent {KEY}", error(403, message=f"Bad key {KEY}")]
    project.write(2, [{"api_key_env": "MY_KEY"}]).collect()
    written = project.out.read_text() + "".join(capsys.readouterr())
    assert (written.count("[key]"), written.count(KEY)) == (2, 0)


def test_a_refused_key_is_not_shown_even_in_part(project, server, monkeypatch, capsys):
    monkeypatch.setenv("MY_KEY", KEY)
    server.answer = error(401, message=f"Incorrect API key provided: {KEY[:8]}***{KEY[-4:]}. See")
    project.write(2, [{"api_key_env": "MY_KEY"}]).collect()
    assert "Incorrect API key provided: [key] See" in capsys.readouterr().err


def test_a_missing_key_is_found_before_any_call(project, server):
    with pytest.raises(InputError, match="JUDGELAB_UNSET is not set"):
        project.write(2, [{}, {"api_key_env": "JUDGELAB_UNSET"}]).collect()
    assert not server.bodies


@pytest.mark.parametrize(
    "judge",
    [{"api_key": KEY}, {"api_key_env": KEY}, {"base_url": f"http://me:{KEY}@127.0.0.1/v1"}],
)
def test_a_key_pasted_into_the_plan_is_refused_and_not_shown(project, judge):
    with pytest.raises(InputError, match="api_key_env") as refusal:
        project.write(1, [judge]).collect(dry_run="base_url" in judge)
    assert KEY not in str(refusal.value)
