"""What became of every column and every line that was read?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses import core
from judgelab.frame import source_of


def column_roles(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per column of the input: the `role` that it was read in, which may be `ignored`."""
    frame = core.with_settings(frame, **settings)
    return pd.DataFrame(source_of(frame).roles, columns=["file", "column", "role"])


def intake(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge, over all arms and runs: calls, and the answers that were used or set aside.

    `n_judgments` counts calls, nulls too, and `n_duplicates` the lines that repeated one.
    `n_used`, `n_missing` and `n_out_of_scale` count single answers or scores, and do not overlap.
    """
    frame = core.with_settings(frame, **settings)
    table, judge = core.grouped(frame, "judge")
    answers = frame.filter(regex=r"^(label$|verdict$|score\.)")
    counts = {
        "role": core.is_reference(frame),
        "n_judgments": frame["n_judgments"],
        "n_used": sum(answers[name].notna().to_numpy(np.uint16) for name in answers),
        **{name: frame[name] for name in ("n_missing", "n_out_of_scale", "n_duplicates")},
    }
    for name, values in counts.items():
        table[name] = core.sum_by(judge, values) if np.any(values) else 0
    return table.assign(role=np.where(table["role"] > 0, "reference", "panel"))
