"""What judges are compared on, and which pairs of them."""

from collections.abc import Iterator

import numpy as np
import scipy

from judgelab.analyses.core.pairs import INCONSISTENT, swap
from judgelab.analyses.core.panel import Panel
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, Ratings
from judgelab.metrics.groups import positions_of

# All pairs of 63 judges. Beyond that, tables would grow with the square of the panel.
MOST_PAIRS = 2000


def judge_pairs(item: Array, judge: Array, judges: int) -> Iterator[tuple[int, int, Array, Array]]:
    """Each two judges who share an item, and the positions of their entries for those items."""
    if not len(item):
        raise NotApplicable("needs two judges who answered the same item")
    seen = scipy.sparse.csr_array((np.ones(len(item), np.float32), (item, judge)))
    if seen.shape[0] * seen.shape[1] <= 4 * len(item):  # a dense product is then far quicker
        seen = seen.toarray()
    shared = scipy.sparse.triu(scipy.sparse.coo_array(seen.T @ seen), k=1).tocoo()
    if not shared.nnz:
        raise NotApplicable("needs two judges who answered the same item")
    largest = np.lexsort((shared.col, shared.row, -shared.data))[:MOST_PAIRS]
    own = positions_of(judge, judges)
    entry_of_item, filled_for = np.full(item.max() + 1, -1), own[0][:0]
    for a, b in sorted(zip(shared.row[largest], shared.col[largest], strict=True)):
        if filled_for is not own[a]:
            entry_of_item[item[filled_for]] = -1
            filled_for = own[a]
            entry_of_item[item[filled_for]] = filled_for
        of_a = entry_of_item[item[own[b]]]
        yield a, b, of_a[of_a >= 0], own[b][of_a >= 0]


def in_one_order(panel: Panel) -> bool:
    """Whether any judge saw each pair in one order only, and that order is known."""
    if panel.shape != "verdicts" or panel.study.shuffled:
        return False
    return not panel.pairs.in_both_orders.all()


def compared(panel: Panel) -> tuple[Array, Array]:
    """Per rating: the answer that judges are compared on, and its slot (the target's, if any).

    With a target the answer is a flag. The slot is 0 unless the judge saw one known order.
    """
    answers, no_slot = panel.answers[panel.axis], np.zeros(len(panel.rating_item), int)
    if panel.shape == "labels":
        return (panel.flags(panel.target) if panel.target else answers), no_slot
    pairs, slot = panel.pairs, panel.pairs.order
    if panel.target:
        system = list(pairs.systems).index(panel.target)
        flags = panel.flagged(panel.target, answers, panel.rating_item)
        answers = np.where((answers == INCONSISTENT) & ~np.isnan(flags), INCONSISTENT, flags)
        slot = slot ^ (pairs.rating_systems[0] != system)
    return answers, np.where(pairs.in_both_orders | panel.study.shuffled, no_slot, slot)


def compared_ratings(panel: Panel) -> tuple[Ratings, Array]:
    """Verdicts as ratings, and each item's stratum: the slot that its judges share, else 2."""
    answers, slot = compared(panel)
    usual = panel.item_mean(np.where(panel.pairs.in_both_orders, np.nan, slot))
    strata = np.where(usual % 1 == 0, usual, 2).astype(int)
    if not panel.target:
        answers = swap(answers, strata[panel.rating_item] == 1)
        if len(panel.pairs.systems) > 2:  # the two orders then differ in nothing but the alphabet
            strata[strata == 1] = 0
    ratings = panel.ratings_of(answers, by=strata).as_labels()
    return ratings, ratings.sample.for_each_row(strata)
