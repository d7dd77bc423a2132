"""`judgelab init` asks once, and never changes a study file unasked."""

import sys

import pytest

from judgelab import read
from judgelab.cli import main

WIDE = "id,kimi,phi\n" + "".join(f"q{n},{n % 5 + 1},{n % 3 + 1}\n" for n in range(12))
OPTIONS = ["--judges", "kimi", "phi", "--scale", "1", "5"]


@pytest.fixture
def folder(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file("run.csv", WIDE)
    return tmp_path


@pytest.fixture
def typing(monkeypatch):
    def at_a_terminal(*answers):
        left = iter(answers)
        monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
        monkeypatch.setattr("builtins.input", lambda _: next(left))

    return at_a_terminal


def test_without_a_terminal_it_prints_the_question_and_writes_nothing(folder, capsys):
    assert main(["init", "run.csv"]) == 2
    assert "\n    judgelab init run.csv --judges kimi phi --scale 1 5\n" in capsys.readouterr().err
    assert not (folder / "study.toml").exists()


def test_options_are_previewed_and_kept(folder, capsys):
    assert main(["init", "run.csv", *OPTIONS]) == 0
    assert "2 judges (kimi and phi), 12 items from id, scores of 1 to 5" in capsys.readouterr().out
    assert {*read("run.csv")["judge"]} == {"kimi", "phi"}


def test_a_reading_is_chosen_by_its_number_and_then_corrected(folder, typing, capsys):
    typing("9", "3", "--scale 0 5 --baseline phi", "")
    assert main(["init", "run.csv"]) == 0
    assert "  3. 1 judge (run), 12 items from id, 2 systems" in capsys.readouterr().out
    assert {*read("run.csv")["system"]} == {"kimi", "phi"}
    assert "scale = [0, 5]" in (folder / "study.toml").read_text()


def test_quitting_writes_nothing(folder, typing):
    typing("1", "q")
    assert main(["init", "run.csv"]) == 2
    assert not (folder / "study.toml").exists()


def test_a_study_file_changes_only_when_asked_and_keeps_its_comments(folder, file, typing):
    study = file("study.toml", "# ours\neffect = 3  # points\n")
    assert main(["init", "run.csv", *OPTIONS]) == 2
    typing("", "")
    assert main(["init", "run.csv", *OPTIONS]) == 2
    assert study.read_text() == "# ours\neffect = 3  # points\n"
    typing("", "y")
    assert main(["init", "run.csv", *OPTIONS]) == 0
    assert study.read_text().startswith("# ours\neffect = 3  # points\n")
    assert len(read("run.csv")) == 24


def test_other_files_in_the_folder_keep_their_own_reading(folder, file):
    file("other.csv", "item,judge,label\n1,a,pass\n")
    file("labels/gold.csv", "item,gold\nq1,3\n")
    assert main(["init", "run.csv", *OPTIONS, "--gold", "labels/gold.csv"]) == 0
    assert read("run.csv")["gold.score"].notna().sum() == 2
    assert len(read("other.csv")) == 1
