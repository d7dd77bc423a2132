"""Does a judge answer by the content, or by the slot?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.contests import Contests, first_run_totals
from judgelab.analyses.core.pairs import SECOND, fails
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.errors import NotApplicable
from judgelab.metrics import Estimate

CONFOUNDED = (
    "each pair of systems was shown in one order only, so slot and system cannot be told apart"
)


@per_question
def position_split(
    frame: pd.DataFrame, *, target: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Per judge: picks of each slot in the first run, and a test of slot preference.

    `balanced_a_share` weighs both orders of each pair of systems alike, so 0.5 means no preference;
    `p_value` tests that, Holm-adjusted over judges. With a target: its failure rate in each slot
    and the `gap`, B minus A. With both orders: `swap_consistency` over the `n_pairs` readable in
    both, `decisive_consistency` over those that name a winner, and the `n_unpaired` left out.
    """
    panel = Panel.of(frame, target=target, **settings)
    panel.need("verdicts")
    if panel.study.shuffled:
        raise NotApplicable("needs the order in which the answers were shown, which was not kept")
    verdict, contests = panel.pairs.verdict, Contests.of(panel)
    a, b = (first_run_totals(panel, verdict == slot) for slot in (0, 1))
    fair_a, fair_b = (
        first_run_totals(panel, contests.balance * (verdict == slot)) for slot in (0, 1)
    )
    balanced = panel.judge_rates(fair_a, fair_a + fair_b)
    p_values = metrics.sign_flip_p(fair_a - fair_b, panel.rating_judge, panel.rating_sample)
    n_a, n_b = panel.judge_totals(a), panel.judge_totals(b)
    plain, swapped = (np.bincount(contests.of_rating, asked) for asked in panel.pairs.asked.T)
    confounded = np.bincount(contests.judge, np.minimum(plain, swapped)) == 0
    columns = {
        "judge": panel.judges,
        "n_readable": panel.judge_totals(first_run_totals(panel, ~np.isnan(verdict)) > 0),
        "n_a": n_a,
        "n_b": n_b,
        **panel.judge_rates(a, a + b).columns("a_share"),
        **balanced.columns("balanced_a_share"),
        "p_value": metrics.holm(np.where(np.isnan(balanced.low), np.nan, p_values)),
        "confounded": confounded,
    }
    if panel.target:
        columns |= _failures_by_slot(panel, panel.target)
    if panel.pairs.asked.all(axis=1).any():
        columns |= _swap_consistency(panel)
    notes = {
        "no verdict names a slot": n_a + n_b == 0,
        CONFOUNDED: confounded,
        "one order has no readable verdict": np.isnan(balanced.value),
        metrics.TOO_FEW_CLUSTERS: np.isnan(balanced.low),
    }
    return pd.DataFrame(columns | {"note": np.select(list(notes.values()), list(notes), "")})


def _failures_by_slot(panel: Panel, target: str) -> dict[str, Any]:
    pairs, system = panel.pairs, list(panel.pairs.systems).index(target)
    failed = fails(pairs.verdict, pairs.slots, system)
    columns: dict[str, Any] = {}
    sums = []
    for name, slot in zip("ab", pairs.slots, strict=True):
        here = (slot == system) & ~np.isnan(failed)
        hits, trials = first_run_totals(panel, here & (failed == 1)), first_run_totals(panel, here)
        columns[f"n_in_{name}"] = panel.judge_totals(trials > 0)
        columns |= panel.judge_rates(hits, trials).columns(f"fail_in_{name}")
        sums.append((hits, trials))
    (a, n_a), (b, n_b) = sums
    gaps = [
        metrics.mean_difference(b[own], n_b[own], a[own], n_a[own], panel.rating_sample.take(own))
        for own in panel.judges_ratings
    ]
    return columns | Estimate.stack(gaps).columns("gap")


def _swap_consistency(panel: Panel) -> dict[str, Any]:
    plain, mirrored = panel.pairs.by_order.T
    readable, same = ~np.isnan(plain + mirrored), plain == mirrored
    decisive = readable & (np.minimum(plain, mirrored) <= SECOND)
    meant_twice = panel.pairs.asked.all(axis=1) | panel.pairs.in_both_orders
    return {
        "n_pairs": panel.judge_totals(readable),
        **panel.judge_rates(same, readable).columns("swap_consistency"),
        "n_decisive": panel.judge_totals(decisive),
        **panel.judge_rates(same & decisive, decisive).columns("decisive_consistency"),
        "n_unpaired": panel.judge_totals(meant_twice & ~readable),
    }
