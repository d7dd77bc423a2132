import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

import judgelab
from judgelab.analyses import ANALYSES, TABLES
from judgelab.runner import main

SKELETON = ["A toy case", "The records", "By hand", "The table", "The figure", "What to do"]
TAGS = ["parameters", "imports", "records"]
SAVED = [name for name in TABLES if name not in ("cut_off", "overall")]  # only toys suit these


@pytest.fixture(scope="module")
def fresh(root, tmp_path_factory):
    out = tmp_path_factory.mktemp("fresh")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        assert (
            main([*(f"notebooks/{one.notebook}.ipynb" for one in ANALYSES), "--out", str(out)]) == 0
        )
    return out / "figures"


def test_figures_holds_what_the_notebooks_write_and_nothing_else(root, fresh):
    written = {path.name for path in fresh.iterdir()}
    assert written >= {f"{name}.csv" for name in SAVED} | {f"{one.name}.svg" for one in ANALYSES}
    assert {path.name for path in root.glob("figures/[!.]*")} == written | {"claims.csv"}


@pytest.mark.parametrize("name", SAVED)
def test_a_committed_table_and_its_figure_are_what_the_data_gives(name, root, fresh):
    committed, now = (pd.read_csv(folder / f"{name}.csv") for folder in (root / "figures", fresh))
    pd.testing.assert_frame_equal(committed, now, rtol=1e-9, atol=1e-12)
    if (svg := fresh / f"{name}.svg").exists():
        assert (root / "figures" / svg.name).read_bytes() == svg.read_bytes(), "run `make`"
        assert now.provenance[0] in svg.read_text(encoding="utf-8")


@pytest.mark.parametrize("analysis", ANALYSES, ids=lambda one: one.name)
def test_a_notebook_follows_the_skeleton(analysis, root):
    cells = nbformat.read(root / f"notebooks/{analysis.notebook}.ipynb", 4).cells
    lines = [line for c in cells if c.cell_type == "markdown" for line in c.source.splitlines()]
    assert [line[3:] for line in lines if line.startswith("## ")] == SKELETON
    assert [tag for cell in cells for tag in cell.metadata.get("tags", [])] == TAGS


def test_notebooks_use_only_public_names(root):
    for path in root.glob("notebooks/*.ipynb"):
        code = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")
        assert set(re.findall(r"judgelab\.(\w+)", code)) <= {*judgelab.__all__, "plots"}, path.name
        assert set(re.findall(r"\bplots\.(\w+)", code)) <= set(judgelab.plots.__all__), path.name


def test_the_papermill_command_sets_a_parameter_and_stops_at_a_misspelt_one(root, tmp_path):
    def papermill(name):
        command = [sys.executable, "-m", "papermill", "notebooks/01_category_disagreement.ipynb"]
        command += [tmp_path / "run.ipynb", "-p", name, "0.67", "-p", "out", tmp_path]
        return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)

    assert "has no parameter 'consenssus'" in papermill("consenssus").stderr
    assert not list(tmp_path.glob("*.csv"))
    assert papermill("consensus").returncode == 0
    # With two labels, two of three judges always agree.
    assert pd.read_csv(tmp_path / "category_disagreement.csv").n_split.sum() == 0


def test_every_notebook_is_committed_with_outputs_for_nbval_to_compare(root):
    for path in root.glob("notebooks/*.ipynb"):
        code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1)), path.name
        assert "stderr" not in [output.get("name") for cell in code for output in cell.outputs]
