"""Running the notebooks for a report: where they are saved, and what can go wrong."""

import errno
import os
import shutil

import pytest
from nbformat.v4 import new_code_cell

import judgelab
from judgelab import runner
from judgelab.publish import fitting
from judgelab.publish.report import write_report


@pytest.fixture
def frame(jsonl):
    answers = {"a": "yynn", "b": "yyny", "c": "ynnn"}
    return judgelab.read(
        jsonl(
            {"item": item, "judge": judge, "label": label, "text": "a private prompt"}
            for judge, labels in answers.items()
            for item, label in enumerate(labels)
        )
    )


@pytest.fixture
def only_02(checkout, root, monkeypatch):
    shutil.copy(root / "notebooks/02_axis_kappa.ipynb", checkout / "notebooks")
    monkeypatch.setattr(fitting, "NOTEBOOKS", checkout / "notebooks")
    monkeypatch.setattr(
        fitting, "ANALYSES", [a for a in fitting.ANALYSES if a.name == "axis_kappa"]
    )
    return checkout / "notebooks/02_axis_kappa.ipynb"


def test_data_on_another_drive_is_named_by_its_whole_path(frame, only_02, tmp_path, monkeypatch):
    def on_windows(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", on_windows)
    _, notebooks = fitting.run_notebooks(frame, tmp_path / "staged", tmp_path / "out")
    (parameters,) = runner.tagged(notebooks["axis_kappa"], "parameters")
    assert f"data = {[str(tmp_path / 'judgments.jsonl')]!r}" in parameters.source


def test_no_text_is_saved_and_a_saved_setting_is_not_used(frame, only_02, tmp_path):
    notebook = runner.read_notebook(only_02)
    runner.set_defaults(notebook, {"data": "other.csv", "bins": 3, "arm": "isolated"})
    runner.write_notebook(notebook, only_02)
    fitting.run_notebooks(frame, tmp_path / "staged", tmp_path / "out")
    saved = "".join(path.read_text("utf-8") for path in tmp_path.glob("staged/*/*"))
    assert "bins = None" in saved and "isolated" not in saved
    assert "a private prompt" not in saved


def test_a_notebook_that_was_saved_with_a_filter_stops_the_report(frame, only_02, tmp_path):
    notebook = runner.read_notebook(only_02)
    after = notebook.cells.index(*runner.tagged(notebook, "records")) + 1
    notebook.cells.insert(after, new_code_cell('frame = frame[frame.judge != "a"]'))
    runner.write_notebook(notebook, only_02)
    with pytest.raises(judgelab.InputError, match=r"02_axis_kappa\.ipynb has been edited"):
        write_report(frame, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_full_disk_is_named(frame, only_02, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(judgelab.InputError, match="No space left on device"):
        write_report(frame, tmp_path / "out")
