"""Scores against gold with two values: where to cut them, chosen without the item being cut."""

import numpy as np
import pandas as pd

from judgelab.analyses.core.calls import calls_of, units_of
from judgelab.analyses.core.gold import gold_answers, two_valued
from judgelab.analyses.core.gold_sample import weights_of
from judgelab.analyses.core.groups import codes, numbered
from judgelab.analyses.core.shared import shared
from judgestats import Array

FOLDS = 10


@shared
def scores_to_cut(frame: pd.DataFrame) -> pd.DataFrame:
    """The readable calls with such gold: their `fold`, and their weight as `low` or `high`."""
    calls, ends = calls_of(frame).dropna(subset="answer"), two_valued(frame)
    rows = calls[np.isin(codes(calls["axis"]), ends.index)].merge(gold_answers(frame))
    middle = ((ends["low"] + ends["high"]) / 2)[codes(rows["axis"])].to_numpy()
    share = rows["part"] / rows.groupby("rating")["part"].transform("sum")
    weight, is_high = share * weights_of(frame)[0, rows["unit"]], rows["reference"] > middle
    fold = _folds(frame)[rows["unit"]]
    return rows.assign(low=weight * ~is_high, high=weight * is_high, fold=fold)


@shared
def cuts_of(frame: pd.DataFrame) -> pd.DataFrame:
    """Indexed by axis and judge: in column k the best cut without fold k, and under `all`."""
    rows = scores_to_cut(frame)
    rows = rows.groupby(["axis", "judge", "answer", "fold"], as_index=False)[["low", "high"]].sum()
    without = {fold: _best_cuts(rows[rows["fold"] != fold]) for fold in range(FOLDS)}
    return pd.DataFrame(without | {"all": _best_cuts(rows)})


def is_above_the_cut(frame: pd.DataFrame, rows: pd.DataFrame) -> Array:
    """Per row, 1 or 0 by the cut that the other folds chose; NaN without a score or a cut."""
    cuts = cuts_of(frame).reindex(pd.MultiIndex.from_frame(rows[["axis", "judge"]])).to_numpy(float)
    cut, score = cuts[np.arange(len(rows)), _folds(frame)[rows["unit"]]], rows["answer"].to_numpy()
    return np.where(np.isnan(cut) | np.isnan(score), np.nan, score > cut)


def with_scores_cut(frame: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Where the gold is pass or fail, each `answer` becomes the one of the two that it means."""
    ends = two_valued(frame).query("is_pass_fail")
    if ends.empty:
        return rows
    low, high = ends[["low", "high"]].reindex(codes(rows["axis"])).to_numpy().T
    meant = low + is_above_the_cut(frame, rows) * (high - low)
    return rows.assign(answer=np.where(np.isnan(low), rows["answer"], meant))


def _best_cuts(rows: pd.DataFrame) -> "pd.Series[float]":
    """The cut with the highest κ, halfway between two scores.

    If none beats chance it lies beyond them all, so that every answer is the commoner gold.
    """
    by = ["axis", "judge"]
    steps = rows.groupby([*by, "answer"], as_index=False)[["low", "high"]].sum()
    of_judge = steps.groupby(by)
    below, total = of_judge[["low", "high"]].cumsum(), of_judge[["low", "high"]].transform("sum")
    said_low = below.sum(axis=1) / total.sum(axis=1)
    wrong = below["high"] + total["low"] - below["low"]
    by_chance = said_low * total["high"] + (1 - said_low) * total["low"]
    steps["kappa"] = (1 - wrong / by_chance).round(9).fillna(0)
    halfway = (steps["answer"] + of_judge["answer"].shift(-1)) / 2
    beyond = np.where(total["low"] > total["high"], np.inf, -np.inf)
    steps["cut"] = halfway.where((steps["kappa"] > 0) & halfway.notna(), beyond)
    return steps.loc[steps.groupby(by)["kappa"].idxmax()].set_index(by)["cut"]


@shared
def _folds(frame: pd.DataFrame) -> Array:
    """Per unit. The clusters with gold are dealt out in turn."""
    cluster, labelled = units_of(frame)["cluster"].to_numpy(), gold_answers(frame)["unit"]
    fold = np.zeros(cluster.max() + 1, int)
    fold[cluster[labelled]] = numbered(cluster[labelled]) % FOLDS
    return fold[cluster]
