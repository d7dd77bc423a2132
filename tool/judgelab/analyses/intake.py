"""What became of every column and every line that was read?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses.core.rows import checked, is_reference, study_with, used_codes
from judgelab.frame import source_of


def column_roles(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per column of the input: the `role` that it was read in, which may be `ignored`."""
    study_with(frame, **settings)
    return pd.DataFrame(source_of(frame).roles, columns=["file", "column", "role"])


def intake(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge, over all arms and runs: calls, and the answers that were used or set aside.

    `n_judgments` counts calls, nulls too, and `n_duplicates` the lines that repeated one.
    `n_used`, `n_missing` and `n_out_of_scale` count single answers or scores, and do not overlap.
    """
    study_with(frame, **settings)
    judge, names = used_codes(checked(frame)["judge"])
    answers = frame.filter(regex=r"^(label$|verdict$|score\.)")

    def total(values: Any) -> np.ndarray:
        return np.bincount(judge, values).astype(int) if values.any() else np.zeros(len(names), int)

    return pd.DataFrame(
        {
            "judge": names,
            "role": np.where(total(is_reference(frame)) > 0, "reference", "panel"),
            "n_judgments": total(frame["n_judgments"]),
            "n_used": total(sum(answers[name].notna().to_numpy(np.uint8) for name in answers)),
            "n_missing": total(frame["n_missing"]),
            "n_out_of_scale": total(frame["n_out_of_scale"]),
            "n_duplicates": total(frame["n_duplicates"]),
        }
    )
