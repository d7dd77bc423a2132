"""Does a judge answer by the content, or by the slot?"""

from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgestats import Array, Sample, ratio

CONFOUNDED = (
    "each pair of systems was shown in one order only, so slot and system cannot be told apart"
)


def position_split(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per judge: picks of each slot in the first run, and a test of slot preference.

    `balanced_a_share` weighs both orders of each pair of systems alike, so 0.5 means no preference;
    `p_value` tests that, Holm-adjusted over judges. With a target: its failure rate in each slot
    and the `gap`, B minus A. With both orders: `swap_consistency` over the `n_pairs` readable in
    both, `decisive_consistency` over those that name a winner, and the `n_unpaired` left out.
    """
    frame = core.with_settings(frame, target=target, **settings)
    task = core.task_of(frame)
    task.need("verdicts")
    if task.study.shuffled:
        raise NotApplicable("needs the order in which the answers were shown, which was not kept")
    answers, (table, sample) = core.answers_of(frame), core.by_judge(frame)

    # Each of these has a row per order. In reverse, slot A holds the second system.
    by_order = answers[["in_order", "in_reverse"]].to_numpy().T
    readable = ~np.isnan(by_order)
    picks_a, picks_b = (
        by_order == [[core.FIRST], [core.SECOND]],
        by_order == [[core.SECOND], [core.FIRST]],
    )
    contest = core.numbered(sample.group, answers["first"], answers["second"])
    balance = _balance(contest, readable)
    a, b = picks_a.sum(axis=0), picks_b.sum(axis=0)
    fair_a, fair_b = (balance * picks_a).sum(axis=0), (balance * picks_b).sum(axis=0)

    table = table.assign(
        n_readable=_count(sample, readable.any(axis=0)),
        n_a=_count(sample, a),
        n_b=_count(sample, b),
        **judgestats.rate(a, a + b, sample).columns("a_share"),
        **judgestats.rate(fair_a, fair_a + fair_b, sample).columns("balanced_a_share"),
        p_value=judgestats.sign_flip_p(fair_a - fair_b, sample),
    )
    tested = table["p_value"].where(table["balanced_a_share_low"].notna())
    table["p_value"] = tested.groupby(table["axis"]).transform(judgestats.holm)
    asked = answers["asked_twice"].to_numpy() | (answers["swapped"].to_numpy() == [[False], [True]])
    has_both = np.all([core.sum_by(contest, in_this_order) > 0 for in_this_order in asked], axis=0)
    table["confounded"] = sample.total(has_both[contest]) == 0
    if task.target:
        table = table.assign(**_failures_by_slot(task, task.target, answers, sample))
    if answers["asked_twice"].any():
        table = table.assign(**_swap_consistency(answers, sample))
    notes = {
        "no verdict names a slot": table["n_a"] + table["n_b"] == 0,
        CONFOUNDED: table["confounded"],
        "one order has no readable verdict": table["balanced_a_share"].isna(),
        core.TOO_FEW_CLUSTERS: table["balanced_a_share_low"].isna(),
    }
    return task.without_lone_axis(table.assign(note=core.first_that_holds(notes)))


def _balance(contest: Array, readable: Array) -> Array:
    """Orders × answers: weights that even out the two orders of a contest, which is one judge's
    calls on one pair of systems. They are 0 where it has only one order."""
    sizes = np.array([core.sum_by(contest, in_this_order) for in_this_order in readable])
    return ratio(np.where(sizes.all(axis=0), sizes.mean(axis=0), 0), sizes, 0)[:, contest]


def _failures_by_slot(
    task: core.Task, target: str, answers: pd.DataFrame, sample: Sample
) -> dict[str, Any]:
    by_order = np.array([task.flagged(answers, x, target) for x in ("in_order", "in_reverse")])
    by_slot = np.where(answers["first"] == target, by_order, by_order[::-1])
    failed, shown = by_slot == 1, ~np.isnan(by_slot)
    columns: dict[str, Any] = {}
    for slot, name in enumerate("ab"):
        columns[f"n_in_{name}"] = _count(sample, shown[slot])
        columns |= judgestats.rate(failed[slot], shown[slot], sample).columns(f"fail_in_{name}")
    gap = judgestats.mean_difference(failed[1], shown[1], failed[0], shown[0], sample)
    return columns | gap.columns("gap")


def _swap_consistency(answers: pd.DataFrame, sample: Sample) -> dict[str, Any]:
    in_order, in_reverse = answers["in_order"], answers["in_reverse"]
    readable, same = (in_order + in_reverse).notna(), in_order == in_reverse
    decisive = readable & (np.minimum(in_order, in_reverse) <= core.SECOND)
    return {
        "n_pairs": _count(sample, readable),
        **judgestats.rate(same, readable, sample).columns("swap_consistency"),
        "n_decisive": _count(sample, decisive),
        **judgestats.rate(same & decisive, decisive, sample).columns("decisive_consistency"),
        "n_unpaired": _count(sample, (answers["asked_twice"] | answers["both_orders"]) & ~readable),
    }


def _count(sample: Sample, per_answer: Any) -> Array:
    return sample.total(per_answer).astype(int)
