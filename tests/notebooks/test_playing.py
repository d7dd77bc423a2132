"""A reader edits a notebook, with the kernel in notebooks/ as JupyterLab has it."""

import re

import pandas as pd
import pytest
from nbformat.v4 import new_code_cell

from judgelab import InputError, runner


@pytest.fixture(scope="module")
def play(checkout):
    """Run a notebook with lines added to its parameters, or a cell added after its records."""
    with runner.start_kernels(checkout / "notebooks") as execute:

        def run(number, typed="", cell="", start=None):
            (path,) = checkout.glob(f"notebooks/{number}_*.ipynb")
            notebook = runner.read_notebook(path)
            (parameters,) = runner.tagged(notebook, "parameters")
            parameters.source += f"\n{typed}"
            if cell:
                (records,) = runner.tagged(notebook, "records")
                notebook.cells.insert(notebook.cells.index(records) + 1, new_code_cell(cell))
            if start:
                notebook.cells = notebook.cells[notebook.cells.index(parameters) :]
            cells = execute(notebook, {}, path.name).cells
            outputs = [output for cell in cells for output in cell.get("outputs", [])]
            return "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)

        yield run


def test_dropping_a_judge_in_one_cell_changes_every_result_below(play):
    shown = play("02", cell='frame = frame[frame.judge != "judge-1"]')
    assert "and so κ = 0.397" in shown  # by hand
    assert re.search(r"R +40 +\S+ +0\.397", shown)  # the table
    assert "κ = 0.40" in shown  # the findings
    assert "0.312" not in shown


def test_the_file_and_the_roles_of_its_columns_are_named(play, checkout):
    (checkout / "mine.csv").write_text("id,rater,label\n1,a,y\n1,b,y\n2,a,n\n2,b,y\n")
    shown = play("02", 'data = "mine.csv"\ncolumns = {"item": "id", "judge": "rater"}')
    assert "Read mine.csv." in shown
    assert "id → item" in shown and "rater → judge" in shown


@pytest.mark.parametrize(
    "typed", ["min_alfa = 0.9", "Min_Alpha = 0.9", "settings = {'min_alfa': 1}"]
)
def test_a_misspelt_setting_stops_the_notebook(play, typed):
    with pytest.raises(InputError, match="Did you mean 'min_alpha'"):
        play("11", typed)


def test_a_setting_that_the_cell_did_not_declare_is_used_and_any_other_name_is_remarked(play):
    shown = play("02", "data = 'data/simulated/ablation.jsonl'\narm = 'isolated'\ncolour = 'red'")
    assert "arm='isolated'" in shown
    assert "“colour” is not a setting" in shown


def test_a_stop_gives_the_line_for_the_parameters_cell(play, checkout):
    (checkout / "five.csv").write_text("item,judge,score\n1,a,5\n1,b,4\n")
    with pytest.raises(InputError, match=r"parameters cell.*\s+scale = \[") as caught:
        play("02", 'data = "five.csv"')
    assert "--scale" not in str(caught.value) and "read(" not in str(caught.value)


@pytest.mark.parametrize(
    ("typed", "form"),
    [
        ("settings = 'target=unsafe'", 'settings = {"target": "unsafe"}'),
        ("out = True", 'out = "results"'),
        ("data = None", 'data = "judgments.jsonl"'),
    ],
)
def test_a_parameter_in_the_wrong_form_is_shown_the_right_one(play, typed, form):
    with pytest.raises(InputError, match=re.escape(form)):
        play("00", typed, start="parameters")


@pytest.mark.parametrize("folder", [".", "notebooks"])
def test_data_gold_and_out_start_from_one_folder(play, checkout, folder):
    home, name = checkout / folder, f"run-{len(folder)}"
    rows = [{"item": i, "judge": "a", "label": "yn"[i % 2]} for i in range(8)]
    pd.DataFrame(rows).to_csv(home / f"{name}.csv", index=False)
    (home / f"{name}-gold.csv").write_text("item,gold\n0,y\n1,n\n2,y\n3,y\n")
    play("09", f"data = '{name}.csv'\ngold = '{name}-gold.csv'\nout = '{name}'")
    assert pd.read_csv(home / name / "judge_accuracy.csv").accuracy.tolist() == [0.75]


def test_a_notebook_that_does_not_fit_says_so(play):
    with pytest.raises(InputError, match="needs labels or scores"):
        play("02", "data = 'data/reconstructed/router.jsonl'")
    shown = play("10", "data = 'data/reconstructed/pilot.jsonl'")
    assert "No ablation table: it needs" in shown


def test_the_walkthrough_s_last_section_runs_alone_on_one_judge(play, checkout):
    (checkout / "alone.csv").write_text("item,judge,label\n1,a,y\n2,a,n\n")
    assert "Read alone.csv." in play("00", 'data = "alone.csv"', start="parameters")
