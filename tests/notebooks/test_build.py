"""figures/ follows from the records, whatever was saved in a notebook."""

import runpy

import pandas as pd
import pytest
from nbformat.v4 import new_code_cell

from judgelab import runner

NOTEBOOK = "notebooks/02_axis_kappa.ipynb"


def point_at_another_file(notebook):
    runner.set_defaults(notebook, {"data": "data/simulated/ablation.jsonl"})


def read_another_file_further_down(notebook):
    (cell,) = runner.tagged(notebook, "records")
    cell.source += "\nframe = judgelab.read('data/simulated/panel.jsonl')"


def drop_a_judge(notebook):
    after = notebook.cells.index(*runner.tagged(notebook, "records")) + 1
    notebook.cells.insert(after, new_code_cell('frame = frame[frame.judge != "judge-1"]'))


@pytest.mark.parametrize(
    "edit", [point_at_another_file, read_another_file_further_down, drop_a_judge]
)
def test_an_edited_notebook_is_kept_and_stays_out_of_the_figures(
    edit, root, checkout, monkeypatch, capsys
):
    notebook = runner.read_notebook(root / NOTEBOOK)
    edit(notebook)
    runner.write_notebook(notebook, checkout / NOTEBOOK)
    saved = (checkout / NOTEBOOK).read_bytes()
    (checkout / "figures/axis_kappa.csv").unlink(missing_ok=True)
    monkeypatch.chdir(checkout)

    assert runpy.run_path("notebooks/build.py")["main"]([NOTEBOOK]) == 0
    assert pd.read_csv("figures/axis_kappa.csv").kappa.round(3).tolist()[:2] == [0.312, 0.65]
    assert "Reconstruction" in (checkout / "figures/axis_kappa.svg").read_text(encoding="utf-8")
    assert (checkout / NOTEBOOK).read_bytes() == saved
    assert "It is left as it is" in capsys.readouterr().out
