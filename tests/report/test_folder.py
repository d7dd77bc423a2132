import errno
import json
from pathlib import Path

import pytest

import judgelab
from judgelab.errors import InputError
from judgelab.publish.folder import publish
from judgelab.publish.report import build, write_report

FIRST = {"report.html": "1", "figures/a.csv": "1", "figures/b.csv": "1"}
SECOND = {"report.html": "2", "figures/a.csv": "2"}


def contents(folder):
    files = filter(Path.is_file, folder.rglob("[!.]*"))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def out(tmp_path):
    publish(FIRST, tmp_path / "out")
    return tmp_path / "out"


def test_a_new_report_replaces_the_last_and_keeps_the_user_s_files(out, tmp_path):
    fill(out, {"figures/mine.csv": "mine"})
    publish(SECOND, out)
    assert contents(out) == SECOND | {"figures/mine.csv": "mine"}


@pytest.mark.parametrize(
    ("name", "why"), [("figures/a.csv", "has changed"), ("figures/c.csv", "is not judgelab's")]
)
def test_a_file_that_the_user_wrote_or_edited_stops_the_whole_report(name, why, out, tmp_path):
    fill(out, {name: "mine"})
    with pytest.raises(InputError, match=why):
        publish(SECOND | {name: "2"}, out)
    assert contents(out) == FIRST | {name: "mine"}


def test_a_notebook_that_was_only_rerun_is_replaced_but_an_edited_one_is_not(out, tmp_path):
    def notebook(source, count):
        cells = [{"source": [source], "execution_count": count}]
        return {"notebooks/a.ipynb": json.dumps({"cells": cells})}

    staged = notebook("1 + 1", 1)
    publish(staged, out)
    publish(staged, fill(out, notebook("1 + 1", 7)))
    assert contents(out)["notebooks/a.ipynb"] == staged["notebooks/a.ipynb"]
    with pytest.raises(InputError, match="has changed"):
        publish(staged, fill(out, notebook("1 + 2", 1)))


def test_an_interrupted_move_keeps_the_page_and_does_not_block_the_next(out, tmp_path, monkeypatch):
    move, second = Path.replace, SECOND

    def interrupted(path, target):
        if target.name == "report.html":
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        publish(second, out)
    assert contents(out)["report.html"] == "1"
    publish(second, out)
    assert contents(out) == SECOND


def test_an_interrupted_run_leaves_the_last_report_whole(out, jsonl, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(build, "render", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_report(judgelab.read(jsonl([{"item": 1, "judge": "a", "label": "y"}])), out)
    assert contents(out) == FIRST


def test_the_checkout_s_own_notebooks_and_figures_are_refused_as_a_place(tmp_path, jsonl):
    frame = judgelab.read(jsonl([{"item": 1, "judge": "a", "label": "y"}]))
    theirs = {"notebooks/11_verdict.ipynb": "source", "figures/intake.csv": "paper"}
    with pytest.raises(InputError, match="is not judgelab's"):
        write_report(frame, fill(tmp_path / "top", theirs))
    assert contents(tmp_path / "top") == theirs


def test_a_setting_that_does_not_fit_the_data_is_bad_input_and_writes_nothing(tmp_path, jsonl):
    records = [{"item": 1, "judge": "a", "verdict": "A", "slot_a": "x", "slot_b": "y"}]
    with pytest.raises(InputError, match="is not in the data"):
        write_report(judgelab.read(jsonl(records), target="z"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_file_is_refused_as_a_place(tmp_path, crowded):
    with pytest.raises(InputError, match=r"notes\.txt is a file"):
        write_report(crowded, fill(tmp_path, {"notes.txt": "mine"}) / "notes.txt")


def test_leftovers_go_from_any_depth_but_never_from_outside_the_folder(tmp_path):
    out = tmp_path / "out"
    publish({"a/b/old.tex": "1"}, out, "made.json")
    written = json.loads((out / "made.json").read_text())
    fill(tmp_path, {"outside.tex": "1"})
    (out / "made.json").write_text(json.dumps(written | {"../outside.tex": written["a/b/old.tex"]}))
    publish({"new.tex": "2"}, out, "made.json")
    assert set(contents(out)) == {"made.json", "new.tex"}
    assert (tmp_path / "outside.tex").exists()


def test_what_a_killed_run_left_is_removed_but_not_a_folder_of_the_user_s(out):
    fill(out, {".partial-k3x9_a1b/7": "a private prompt", ".partial-mine/notes.txt": "mine"})
    publish(SECOND, out)
    assert [path.name for path in out.glob(".partial-*")] == [".partial-mine"]


def test_a_full_disk_is_named(out, jsonl, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    frame = judgelab.read(jsonl([{"item": 1, "judge": "a", "label": "y"}]))
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(InputError, match="No space left on device"):
        write_report(frame, out)
    assert contents(out) == FIRST
