"""Run the notebooks that fit a frame: what a report and a paper are both made from."""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from nbformat import NotebookNode
from tqdm import tqdm

from judgelab import runner
from judgelab.analyses import ANALYSES, Analysis
from judgelab.errors import InputError
from judgelab.frame import source_of, study_of
from judgelab.publish.parameters import FRAME_FILE
from judgelab.publish.spreadsheet import as_csv
from judgelab.publish.summary import Summary, summarise

PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package; a checkout has them at its top.
NOTEBOOKS = (PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1]) / "notebooks"
ROWS_FOR_TWO_KERNELS = 100_000  # below this, a second one takes about as long to start as it saves


def run_notebooks(
    frame: pd.DataFrame, staged: Path, out: Path, in_report: bool = False
) -> tuple[Summary, dict[str, NotebookNode]]:
    """Fill `staged`/figures and `staged`/notebooks, which the caller then moves to `out`.

    The notebooks run on the frame as it is, so that the input is read once. They are saved with
    its files and settings, to run again from `out`, and returned by the name of their analysis.
    With `in_report`, those that are returned also hold each figure's drawing for a phone.
    """
    figures, defaults = staged.resolve() / "figures", _defaults(frame, out / "notebooks")
    parameters = {"data": FRAME_FILE, "out": str(figures), "in_report": in_report}
    kernels = 2 if len(frame) >= ROWS_FOR_TWO_KERNELS else 1

    def run(analysis: Analysis) -> NotebookNode:
        name = f"{analysis.notebook}.ipynb"
        notebook = runner.read_notebook(NOTEBOOKS / name)
        runner.reset_parameters(notebook)
        executed = execute(notebook, parameters, name)
        _refuse_other_results(analysis, summary, figures)
        runner.set_defaults(executed, defaults)
        runner.write_notebook(_without_narrow(executed), staged / "notebooks" / name)
        return executed

    with (
        TemporaryDirectory() as scratch,
        runner.start_kernels(Path(scratch), kernels) as execute,
        ThreadPoolExecutor(kernels) as threads,
    ):
        summary = summarise(frame)  # while the kernels start
        frame.to_pickle(Path(scratch, FRAME_FILE))
        fitting = [a for a in ANALYSES if any(t.__name__ in summary.tables for t in a.tables)]
        finished = threads.map(run, fitting)
        progress = tqdm(finished, "Running notebooks", len(fitting), leave=False, disable=None)
        return summary, {one.name: done for one, done in zip(fitting, progress, strict=True)}


def _refuse_other_results(analysis: Analysis, summary: Summary, figures: Path) -> None:
    """In a checkout, someone may have saved a notebook with a cell that changes the frame."""
    for name in {analysis.name, *(table.__name__ for table in analysis.tables)}:
        if name not in summary.tables or not (figures / f"{name}.csv").exists():
            continue
        saved = pd.read_csv(figures / f"{name}.csv", low_memory=False)
        expected = pd.read_csv(io.StringIO(as_csv(summary.tables[name])), low_memory=False)
        try:
            pd.testing.assert_frame_equal(saved.filter(list(expected)), expected, check_dtype=False)
        except AssertionError:
            raise InputError(
                f"{NOTEBOOKS / analysis.notebook}.ipynb has been edited, and no longer gives the "
                f"{name} table of your data. Save your version under another name, and restore it."
            ) from None


def _without_narrow(notebook: NotebookNode) -> NotebookNode:
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("metadata", {}).pop("narrow", None)
    return notebook


def _defaults(frame: pd.DataFrame, home: Path) -> dict[str, Any]:
    """The parameters that read the same data again, from the folder `home`."""
    settings = study_of(frame).stated()
    if "gold" in settings:
        settings["gold"] = [_path_from(home, path) for path in settings["gold"]]
    if "items" in settings:
        settings["items"] = _path_from(home, settings["items"])
    files = [_path_from(home, path) for path in source_of(frame).files]
    return {"data": files, "settings": settings}


def _path_from(home: Path, path: str) -> str:
    try:
        return Path(os.path.relpath(Path(path).resolve(), home.resolve())).as_posix()
    except ValueError:  # Windows has no relative path to another drive
        return str(Path(path).resolve())
