"""The notebooks that are saved beside a report: ready to run, or run."""

import json
import os
import shutil
import tempfile

import nbformat
import pytest

import judgelab
from judgelab import runner, simulate
from judgelab.publish import fitting
from judgelab.publish.fitting import notebooks_for


@pytest.fixture
def summary(jsonl):
    answers = {"a": "yynn", "b": "yyny", "c": "ynnn"}
    records = [
        {"item": item, "judge": judge, "label": label, "text": "a private prompt"}
        for judge, labels in answers.items()
        for item, label in enumerate(labels)
    ]
    return judgelab.summarise(judgelab.read(jsonl(records), consensus=0.6))


@pytest.fixture
def only_02(tmp_path, root, monkeypatch):
    monkeypatch.setattr(fitting, "NOTEBOOKS", tmp_path)
    analyses = [one for one in fitting.ANALYSES if one.name == "axis_kappa"]
    monkeypatch.setattr(fitting, "ANALYSES", analyses)
    shutil.copy(root / "notebooks/02_axis_kappa.ipynb", tmp_path)
    return tmp_path / "02_axis_kappa.ipynb"


def outputs(text):
    return [output for cell in json.loads(text)["cells"] for output in cell.get("outputs", [])]


def test_a_notebook_is_saved_with_the_user_s_parameters_alone(summary, only_02, tmp_path):
    notebook = runner.read_notebook(only_02)
    runner.set_defaults(notebook, {"data": "other.csv", "arm": "isolated"})
    runner.write_notebook(notebook, only_02)
    (text,) = notebooks_for(summary, tmp_path / "out/notebooks", execute=False).values()
    saved = nbformat.reads(text, 4)
    nbformat.validate(saved)
    (cell,) = runner.tagged(saved, "parameters")
    assert "data = ['../../judgments.jsonl']" in cell.source and "'consensus': 0.6" in cell.source
    assert "isolated" not in cell.source and outputs(text) == []


def test_data_on_another_drive_is_named_by_its_whole_path(summary, only_02, tmp_path, monkeypatch):
    def on_windows(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", on_windows)
    (text,) = notebooks_for(summary, tmp_path / "out", execute=False).values()
    assert f"data = {[str(tmp_path / 'judgments.jsonl')]!r}" in text


def test_they_run_under_a_temporary_folder_too_long_for_a_socket(
    summary, only_02, tmp_path, monkeypatch
):
    (tmp_path / ("x" * 99)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / ("x" * 99)))
    (text,) = notebooks_for(summary, tmp_path, execute=True).values()
    assert outputs(text) and "a private prompt" not in text


@pytest.mark.parametrize(
    ("records", "settings", "among"),
    [
        (simulate.scores(12, 1, arms=["combined", "isolated"]), {"effect": 5}, "03 07 10 11"),
        (simulate.verdicts(12, 3), {"target": "x"}, "05 06 07 08 11 13"),
        (
            [
                {"item": i, "judge": j, "scores": {"a": 1, "b": 1}, "gold": {"a": 1}}
                for i in "123"
                for j in "pq"
            ],
            {},
            "02 03 04 08 09 11 14 15",
        ),
    ],
    ids=["one judge", "both orders", "no variation"],
)
def test_they_run_cleanly_on_data_unlike_their_own(records, settings, among, jsonl, tmp_path):
    path = jsonl(records)
    summary = judgelab.summarise(judgelab.read(path, **settings))
    path.unlink()  # so no notebook can read it a second time
    notebooks = notebooks_for(summary, tmp_path, execute=True)
    assert set(among.split()) <= {name[:2] for name in notebooks}
    shown = [output for text in notebooks.values() for output in outputs(text)]
    assert shown and [one for one in shown if one.get("name") == "stderr" or "ename" in one] == []
