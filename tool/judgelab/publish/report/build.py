"""Run the notebooks that fit a frame, and put their results in the report's folder."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from judgelab.analyses import ANALYSES
from judgelab.errors import InputError
from judgelab.publish.fitting import run_notebooks
from judgelab.publish.folder import publish, refuse_to_replace
from judgelab.publish.report.page import render
from judgelab.publish.report.privacy import without_texts
from judgelab.publish.report.viewer import viewer_of


def write_report(frame: pd.DataFrame, out: str | Path, *, texts: bool = True) -> Path:
    """Write `out`/report.html, figures/ and notebooks/, and return the page's path.

    Only the page holds the items' texts, and it leaves them out if `texts` is false. Nothing in
    `out` changes until every notebook has run.
    """
    out = Path(out)
    if not texts:
        frame = without_texts(frame)
    notebooks = [f"notebooks/{analysis.notebook}.ipynb" for analysis in ANALYSES]
    try:
        refuse_to_replace(out, ["report.html", *notebooks])
        with TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
            staged = Path(folder)
            viewer = pool.submit(viewer_of, frame, texts=texts)  # while the notebooks run
            summary, executed = run_notebooks(frame, staged, out, in_report=True)
            tables = {path.stem for path in staged.glob("figures/*.csv")}
            page = render(viewer.result(), summary, executed, tables, texts=texts)
            (staged / "report.html").write_text(page, encoding="utf-8")
            publish(staged, out)
    except OSError as error:
        raise InputError(f"Cannot write the report in {out}: {error}.") from error
    return out / "report.html"
