"""The notebooks that fit a frame, pointed at its data: ready to run, or run by papermill."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from judgelab.analyses import ANALYSES
from judgelab.frame import TEXTS, source_of, study_of
from judgelab.publish.parameters import FRAME_FILE, SETTINGS, assignments, with_values
from judgelab.publish.summary import Summary

Notebook = dict[str, Any]  # as JSON; nbformat takes longer to import than these take to save

PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package; a checkout has them at its top.
NOTEBOOKS = (PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1]) / "notebooks"
ROWS_FOR_TWO_KERNELS = 100_000  # below this, a second one takes about as long to start as it saves


def notebooks_for(summary: Summary, home: Path, *, execute: bool) -> dict[str, str]:
    """The text of each notebook by file name, with parameters that hold in the folder `home`."""
    frame, notebooks = summary.evidence.frame, {}
    for analysis in ANALYSES:
        if any(table.__name__ in summary.tables for table in analysis.tables):
            name = f"{analysis.notebook}.ipynb"
            notebooks[name] = _blank(json.loads((NOTEBOOKS / name).read_bytes()))
    if execute:
        notebooks = _executed(notebooks, frame)
    parameters = _parameters(frame, home)
    for notebook in notebooks.values():
        for cell in _parameter_cells(notebook):
            cell["source"] = with_values(cell["source"], parameters)
    return {name: json.dumps(one, ensure_ascii=False, indent=1) for name, one in notebooks.items()}


def _parameter_cells(notebook: Notebook) -> list[dict[str, Any]]:
    return [cell for cell in notebook["cells"] if "parameters" in cell["metadata"].get("tags", [])]


def _blank(notebook: Notebook) -> Notebook:
    """Without its outputs, which are of other data, or the settings that someone typed into it."""
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    for cell in _parameter_cells(notebook):
        typed = assignments(cell["source"]).keys() & {"out", *SETTINGS}
        cell["source"] = with_values(cell["source"], dict.fromkeys(typed) | {"settings": {}})
    return notebook


def _executed(notebooks: dict[str, Notebook], frame: pd.DataFrame) -> dict[str, Notebook]:
    """They run on the frame as it is, so that the input is read once."""
    from nbformat import from_dict
    from tqdm import tqdm

    from judgelab.runner import start_kernels

    def run(name: str) -> Notebook:
        return execute(from_dict(notebooks[name]), {"data": FRAME_FILE}, name)

    kernels = 2 if len(frame) >= ROWS_FOR_TWO_KERNELS else 1
    with (
        TemporaryDirectory() as scratch,
        start_kernels(Path(scratch), kernels) as execute,
        ThreadPoolExecutor(kernels) as threads,
    ):
        without_texts = pd.DataFrame(frame).drop(columns=list(TEXTS), errors="ignore")
        without_texts.to_pickle(Path(scratch, FRAME_FILE))
        finished = threads.map(run, notebooks)
        progress = tqdm(finished, "Running notebooks", len(notebooks), leave=False, disable=None)
        return dict(zip(notebooks, progress, strict=True))


def _parameters(frame: pd.DataFrame, home: Path) -> dict[str, Any]:
    """Those that read the same data again, from the folder `home`."""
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
