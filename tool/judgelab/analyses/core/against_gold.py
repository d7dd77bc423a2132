"""What graded rows show, per group of their sample: accuracy, κ, and the best constant answer."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses.core.calls import units_of
from judgelab.analyses.core.gold import two_valued
from judgelab.analyses.core.graded import is_cut, tolerance_of
from judgelab.analyses.core.groups import codes, commonest, mean_by, numbered, sum_by
from judgelab.analyses.core.shared import shared
from judgelab.analyses.core.task import SECOND, swap, task_of
from judgestats import Array, Estimate, Sample


def share_of(
    hits: "pd.Series[bool] | Array", weight: "pd.Series[float]", sample: Sample
) -> Estimate:
    return judgestats.rate(hits * weight, weight, sample)


def agreement(
    frame: pd.DataFrame,
    rows: pd.DataFrame,
    sample: Sample,
    *,
    worst: bool = False,
    within: Array | int = 0,
) -> Estimate:
    """κ with the gold: Cohen's, or with credit for near misses on scores and ordered labels.

    A missing label agrees with nothing, and a missing score is a guess; or each is the `worst`
    that it could have been. Chance is taken `within` these strata, and for pairs within each order.
    """
    task = task_of(frame)
    if task.level == "nominal":
        answer, gold, order = coded(frame, rows)
        strata = 2 * within + order
        if worst:
            answer = np.where(np.isnan(answer), _commonest_wrong(rows, gold, strata), answer)
        return cohen_kappa(answer, gold, rows, sample, strata)
    answer, gold = task.values(rows["answer"]), task.values(rows["reference"])
    if worst:
        low, high = _ends(frame)[:, codes(rows["axis"])]
        answer = np.where(np.isnan(answer), np.where(2 * gold > low + high, low, high), answer)
    if np.ndim(within):  # measured from each stratum's mean gold, only what varies there counts
        stratum = numbered(rows["group"], within)
        level = mean_by(stratum, gold, rows["weight"].to_numpy())[stratum]
        answer, gold = answer - level, gold - level
    return judgestats.weighted_kappa(answer, gold, sample, rows["weight"])


def target_kappa(frame: pd.DataFrame, rows: pd.DataFrame, sample: Sample) -> Estimate:
    """κ on the target against the rest, where a missing answer is on the wrong side."""
    task, target = task_of(frame), str(task_of(frame).target)
    said, truly = (task.flagged(rows, column, target) for column in ("answer", "reference"))
    slot = rows["swapped"] ^ (rows["first"] != target) if task.shape == "verdicts" else 0
    shown = rows.assign(weight=rows["weight"].where(~np.isnan(truly), 0))
    return cohen_kappa(np.where(np.isnan(said), 1 - truly, said), truly, shown, sample, slot)


def cohen_kappa(
    answer: Array, gold: Array, rows: pd.DataFrame, sample: Sample, strata: Any = 0
) -> Estimate:
    """Undefined where the gold has one answer only: κ is then 0 whatever the judge does."""
    columns = answer, gold, rows["weight"].to_numpy(), np.broadcast_to(strata, len(rows))
    kept, sample = sample.merged(numbered(*(pd.factorize(x)[0] + 1 for x in columns)))  # for speed
    answer, gold, weight, strata = (column[kept] for column in columns)
    found = judgestats.paired_kappa(answer, gold, sample, weight, strata)
    return replace(found, value=np.where(varies(gold, sample), found.value, np.nan))


def varies(values: Array, sample: Sample) -> Array:
    mean = mean_by(sample.group, values, n_groups=sample.n_groups)
    return sample.total(np.abs(values - mean[sample.group]) > 1e-9) > 0


def coded(frame: pd.DataFrame, rows: pd.DataFrame) -> tuple[Array, Array, Array]:
    """The answers and the gold as places in `coded_labels`, and 1 where the first sat in slot B.

    Which of many systems comes first by name means nothing. So such pairs are coded against the
    system that they all share, or else by slot.
    """
    answer, gold = rows["answer"].to_numpy(), rows["reference"].to_numpy()
    if "swapped" not in rows:
        return answer, gold, np.zeros(len(rows), int)
    swapped, flip = rows["swapped"].to_numpy(), np.zeros(len(rows), bool)
    if len(task_of(frame).systems) > 2:
        common = _common_system(frame)
        flip = swapped if common is None else (rows["first"] == common).to_numpy()
    return swap(answer, flip), swap(gold, flip), (swapped ^ flip).astype(int)


def coded_labels(frame: pd.DataFrame) -> pd.Index:
    task = task_of(frame)
    if len(task.systems) <= 2:
        return task.labels
    common = _common_system(frame)
    sides = ["slot A", "slot B"] if common is None else ["the other system", common]
    return pd.Index([*sides, *task.labels[2:]])


def best_constant(frame: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """By `group`: the accuracy of the best single answer, as `baseline` and `baseline_answer`."""
    task, names = task_of(frame), coded_labels(frame)
    gold = rows[["group", "weight"]].assign(axis=codes(rows["axis"]), value=coded(frame, rows)[1])
    total = sum_by(gold["group"], gold["weight"])
    if task.shape == "verdicts" and not task.study.shuffled:
        slot = swap(rows["reference"].to_numpy(), rows["swapped"].to_numpy())
        gold = pd.concat([gold, gold.assign(value=len(names) + slot)[slot <= SECOND]])
        names = names.append(pd.Index(["slot A", "slot B"]))
    counts = gold.groupby(["group", "axis", "value"], as_index=False)["weight"].sum()

    # A score is right on all the gold within two tolerances. Complex keys sort by group first.
    key, below = (counts["group"] + 1j * counts["value"]).to_numpy(), counts["weight"].cumsum()
    last = np.searchsorted(key, key + 2j * tolerance_of(frame)[counts["axis"]], side="right") - 1
    counts["baseline"] = (below.to_numpy()[last] - below + counts["weight"]) / total[
        counts["group"]
    ]
    counts["value"] = (counts["value"] + counts["value"].to_numpy()[last]) / 2
    best = counts.loc[counts["baseline"].round(9).groupby(counts["group"]).idxmax()]
    if task.shape == "scores":
        ends = two_valued(frame).query("is_pass_fail").reindex(best["axis"]).set_axis(best.index)
        word = ends["low_name"].where(best["value"] < ends["high"], ends["high_name"])
        best["baseline_answer"] = word.where(word.notna(), best["value"].map("{:.3g}".format))
    else:
        best["baseline_answer"] = names[best["value"].astype(int)]
    return best.set_index("group")[["baseline", "baseline_answer"]]


def _commonest_wrong(rows: pd.DataFrame, gold: Array, strata: Array) -> Array:
    """Per row, the commonest other gold in its stratum, which adds the most to chance agreement."""
    stratum = numbered(rows["group"], strata)
    ranked = commonest(stratum, gold, stratum.max(initial=-1) + 1, 2, rows["weight"].to_numpy())
    first, second = ranked[0, stratum], ranked[1, stratum] if len(ranked) > 1 else np.nan
    return np.where(gold == first, second, first)


def _ends(frame: pd.DataFrame) -> Array:
    """The lowest and the highest answer there can be, per axis."""
    task = task_of(frame)
    of_gold = two_valued(frame)[["low", "high"]].reindex(range(len(task.axes))).to_numpy(float).T
    return np.where(is_cut(frame), of_gold, [task.low, task.high])


@shared
def _common_system(frame: pd.DataFrame) -> str | None:
    """A system that is in every pair, as a baseline is."""
    units = units_of(frame)
    counts = pd.concat([units["first"], units["second"]]).value_counts()
    return str(counts.idxmax()) if counts.max() == len(units) else None
