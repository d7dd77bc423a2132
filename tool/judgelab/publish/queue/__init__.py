"""A blind sample for people to label, which `--gold` reads back.

sheet     the rows: what a person sees, and the choices
seal      whether anything was typed in a queue
workbook  the sheet as XLSX
page      the sheet as one offline HTML page
markdown  the texts as that page shows them
writing   any of them into a file, without losing anyone's work
"""

import os
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from judgelab.analyses.sampling import draw_sample
from judgelab.errors import in_python
from judgelab.publish.queue.sheet import blind_sheet
from judgelab.publish.queue.writing import write_queue


def queue(
    frame: pd.DataFrame,
    budget: int,
    *,
    favour_disagreements: bool = False,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """A random sample of `budget` items to label: their texts, and none of the judges' answers.

    Fill in `gold` from the top: any first part of the queue is a random sample too. With `out`,
    it is also written to that `.csv`, `.xlsx` or `.html` file.
    """
    sample = draw_sample(
        frame, budget, favour_disagreements=favour_disagreements, seed=seed, **settings
    )
    sheet = blind_sheet(frame, sample, seed)
    if sheet.n_named:
        warnings.warn(in_python(sheet.not_blind), stacklevel=2)
    if out is not None:
        write_queue(sheet, Path(out))
    return sheet.table
