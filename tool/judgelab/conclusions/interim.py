"""Columns that the tables are about to supply. This file goes when they do."""

import pandas as pd

from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import questions_of
from judgelab.analyses.core.reference import reference_if_any

ENDS = ("", "_low", "_high")


def completed(frame: pd.DataFrame, name: str, table: pd.DataFrame) -> pd.DataFrame:
    def copy(new: str, old: str) -> dict[str, pd.Series]:
        return {new + end: table[old + end] for end in ENDS}

    more: dict[str, object] = {}
    if name == "judge_accuracy" and "sampling" not in table:
        table = table[table["n_asked"] > 0]
        found = (reference_if_any(Panel.of(x)) for x in questions_of(frame).values() or [frame])
        more = {"sampling": next(filter(None, found)).sampling, "n_absent": 0}
        more |= copy("agreement_worst", "agreement") | copy("agreement_answered", "kappa")
    elif name == "judge_against_person":
        more = {**copy("difference_worst", "difference")}
    else:
        more = {
            "human_ceiling": {"careless": ""},
            "drift": {"paired": True},
            "self_preference": {"against": "gold", "relation": "own"},
        }.get(name, {})  # type: ignore[assignment]
    return table.assign(**{column: x for column, x in more.items() if column not in table})
