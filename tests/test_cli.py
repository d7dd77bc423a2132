import json
import os
import shlex
import subprocess
import sys

import pytest

import judgelab
from judgelab import simulate
from judgelab.cli import main
from judgelab.cli.remedy import command_with


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def labels(jsonl):
    return jsonl(simulate.labels(200, noise=0.1))


def test_json_is_unrounded_and_led_by_the_verdict(run, root):
    path = root / "data/reconstructed/pilot.jsonl"
    status, out, _ = run("summary", path, "--json")
    tables = json.loads(out)
    assert (status, next(iter(tables))) == (0, "verdict")
    assert "iai" not in tables
    assert [row["kappa"] for row in tables["axis_kappa"]] == list(
        judgelab.axis_kappa(judgelab.read(path)).kappa
    )
    assert tables["iai_distribution"][-1]["offset_part"] is None
    assert "Reconstruction" in tables["notices"][0]["notice"]


@pytest.mark.parametrize(("alpha", "expected"), [(0.667, 0), (0.95, 1)])
def test_fail_under(run, labels, alpha, expected):
    status, _, error = run("summary", labels, "--fail-under", alpha)
    assert (status, "not shown to reach" in error) == (expected, bool(expected))


def test_fail_under_does_not_pass_what_it_cannot_measure(run, jsonl):
    assert run("summary", jsonl(simulate.labels(50, 1)), "--fail-under", 0.1)[0] == 1


def test_one_judge_gets_the_tables_that_need_no_panel(run, jsonl):
    tables = json.loads(run("summary", jsonl(simulate.labels(50, 1)), "--json")[1])
    assert {"option_usage", "mde_table", "intake"} <= tables.keys()
    assert {
        "table": "axis_kappa",
        "reason": "needs a panel of at least two judges, and this data has one",
    } in tables["skipped"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "unsfe"], "Did you mean 'unsafe'?"),
        (["--arm", "x"], "no arms"),
        (["--effect", "0"], "effect"),
    ],
)
def test_a_bad_setting_exits_2(run, labels, options, message):
    status, out, error = run("summary", labels, *options)
    assert (status, out) == (2, "")
    assert message in error


def test_a_malformed_line_is_named_without_a_traceback(labels):
    labels.write_text(labels.read_text() + '{"item": "cut')
    done = subprocess.run(
        [sys.executable, "-m", "judgelab", "summary", labels], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert f"{labels}, line 801" in done.stderr
    assert "Traceback" not in done.stderr


def test_names_cannot_steer_the_terminal(run, jsonl):
    out = run("summary", jsonl([{"item": "1", "judge": "a\x1b[2J", "label": "y"}]))[1]
    assert "[2J" in out and "\x1b" not in out


@pytest.mark.parametrize(
    "line",
    ["DATA --gold A B", "DATA --gold A --gold B", "--gold A B DATA", "--gold A --gold B DATA"],
)
def test_several_gold_files(run, jsonl, tmp_path, line):
    paths = {"DATA": jsonl([{"item": n, "judge": "j", "label": "y"} for n in range(3)])}
    for item, name in enumerate("AB"):
        paths[name] = tmp_path / f"{name}.csv"
        paths[name].write_text(f"item,gold\n{item},y\n", encoding="utf-8")
    out = run("summary", "--json", *(paths.get(word, word) for word in line.split()))[1]
    assert json.loads(out)["judge_accuracy"][0]["n"] == 2


def test_a_crash_has_a_status_of_its_own(run, labels, monkeypatch):
    monkeypatch.setattr("judgelab.cli.summary.summarise", lambda frame, bar: 1 / 0)
    status, _, error = run("summary", labels, "--fail-under", 0.5)
    assert status == 70 and "ZeroDivisionError" in error


def test_an_error_cannot_steer_the_terminal(run, jsonl):
    line = {"item": "1", "judge": "a", "scores": {"\x1b[2J\x9b": "odd"}}
    status, _, error = run("summary", jsonl([line]))
    assert status == 2 and "[2J" in error and error.replace("\n", "").isprintable()


@pytest.mark.parametrize("option", ["--help", "--all"])
def test_output_redirected_in_a_windows_code_page(labels, option):
    done = subprocess.run(
        [sys.executable, "-m", "judgelab", "summary", labels, option],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert done.returncode == 0 and "α" in done.stdout.decode()


def test_a_remedy_survives_the_shell_and_argparse():
    remedy = {"missing": ["-", "-x"], "columns": {"label": "it's $x"}, "skip_bad_lines": True}
    command = command_with(["summary", "a b.csv", "--missing", "?", "--json"], remedy)
    assert shlex.split(command)[1:] == [
        *("summary", "a b.csv", "--json", "--missing=-", "--missing=-x"),
        *("--column", "label=it's $x", "--skip-bad-lines"),
    ]
