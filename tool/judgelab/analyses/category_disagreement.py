"""In which categories do the judges split, and which items would a consensus rule keep?"""

from collections.abc import Sequence
from itertools import combinations
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.rows import find
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, Ratings, ratio

MOST_COMPARED = 30


@per_question
def category_disagreement(
    frame: pd.DataFrame, *, consensus: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per category: how often the judges split, and how often their base rates would by chance.

    `rate` is `n_split` of the `n_items` that every judge answered, under the `consensus` rule.
    `pairwise_rate` is the share of judge pairs that differ, over the `n_paired` items with two
    answers. `chance_rate` and `chance_pairwise_rate` are the same for judges who keep their own
    label shares in the category but ignore the item. Ordered labels also get the `distance`: the
    mean squared difference in rank between two judges, as a share of the largest possible.
    `overall_chance` is the `distance`, or else the `pairwise_rate`, of two answers drawn at random
    from all categories.
    """
    panel = Panel.of(frame, consensus=consensus, **settings)
    ratings, category, names = _by_category(panel)
    complete, split = _complete_and_split(panel, ratings)

    def count(items: Array) -> Array:
        return np.bincount(category, ratings.sample.weight * items).astype(int)

    def rate(hits: Array, trials: Array) -> metrics.Estimate:
        return metrics.rate(hits, trials, sample=ratings.sample, group=category)

    pairwise, needed = rate(ratings.disagreement, ratings.paired), _votes_needed(panel)
    columns = {
        "category": names,
        "n_items": count(complete),
        "n_split": count(split),
        **rate(split, complete).columns("rate"),
        "chance_rate": _split_by_chance(ratings.where(complete[ratings.item]), category, needed),
        "n_paired": count(ratings.paired),
        **pairwise.columns("pairwise_rate"),
        "chance_pairwise_rate": _differ_by_chance(ratings.only_paired, category),
        "n_incomplete": count(~complete),
        "overall_chance": _overall_chance(ratings.only_paired),
    }
    if panel.level == "ordinal" and ratings.only_paired.has_levels(2):
        distance, columns["overall_chance"] = _rank_distance(ratings.only_paired)
        columns |= rate(distance, ratings.paired).columns("distance")
    columns["note"] = np.select(
        [count(ratings.paired) == 0, count(complete) == 0, np.isnan(pairwise.low)],
        [
            "no item has two answers",
            "no item was answered by every judge",
            metrics.TOO_FEW_CLUSTERS,
        ],
        "",
    )
    return pd.DataFrame(columns)


@per_question
def category_differences(
    frame: pd.DataFrame,
    *,
    between: Sequence[str] = (),
    consensus: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Per pair of categories: `difference` in split rate and `pairwise_difference`, a minus b.

    It compares the 30 largest categories, or those named in `between`.
    """
    panel = Panel.of(frame, consensus=consensus, **settings)
    ratings, category, names = _by_category(panel)
    sizes = pd.Series(np.bincount(category, ratings.sample.weight * ratings.paired), names)
    chosen = [find(name, names, "The category") for name in between]
    chosen = chosen or sorted(sizes.nlargest(MOST_COMPARED).index)
    if len(chosen) < 2:
        raise NotApplicable("needs at least two categories")
    complete, split = _complete_and_split(panel, ratings)

    def rates(hits: Array, trials: Array) -> dict[str, metrics.Estimate]:
        inside = {name: category == names.get_loc(name) for name in chosen}
        return {
            name: metrics.rate(hits * own, trials * own, sample=ratings.sample)
            for name, own in inside.items()
        }

    splits, pairwise = rates(split, complete), rates(ratings.disagreement, ratings.paired)
    return pd.DataFrame(
        {"category_a": a, "category_b": b}
        | metrics.difference(splits[a], splits[b]).columns("difference")
        | metrics.difference(pairwise[a], pairwise[b]).columns("pairwise_difference")
        for a, b in combinations(chosen, 2)
    )


@per_question
def consensus_items(
    frame: pd.DataFrame, *, consensus: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per item: its `status` (kept, rejected or incomplete) and, if kept, its consensus `label`."""
    panel = Panel.of(frame, consensus=consensus, **settings)
    panel.need("labels", judges=2)
    ratings = panel.ratings(panel.axis)
    complete, split = _complete_and_split(panel, ratings)
    winning = ratings.where(
        (complete & ~split)[ratings.item] & (ratings.votes * 2 > len(panel.judges))
    )
    label = np.full(len(ratings.n), -1)
    label[winning.item] = winning.value
    status = np.select([~complete, split], [2, 1], 0)
    named, each = pd.Categorical.from_codes, ratings.sample.for_each_item
    return panel.items.assign(
        category=named(*panel.categories),
        status=named(each(status), pd.Index(["kept", "rejected", "incomplete"])),
        label=named(each(label), panel.labels),
        n_votes=each(ratings.most_votes),
        n_answers=each(ratings.n),
    )


def _by_category(panel: Panel) -> tuple[Ratings, Array, pd.Index]:
    """The labels, each item's category, and the categories' names."""
    panel.need("labels", judges=2)
    category, names = panel.categories
    ratings = panel.ratings_of(panel.answers[panel.axis], by=category).as_labels()
    return ratings, ratings.sample.for_each_row(category), names


def _votes_needed(panel: Panel) -> int:
    """How many judges must agree. Half a percent of slack lets 0.67 mean two of three."""
    judges, share = len(panel.judges), panel.study.consensus
    return judges if share == 1 else max(ceil((share - 0.005) * judges), judges // 2 + 1)


def _complete_and_split(panel: Panel, ratings: Ratings) -> tuple[Array, Array]:
    complete = ratings.n == len(panel.judges)
    return complete, complete & (ratings.most_votes < _votes_needed(panel))


def _overall_chance(paired: Ratings) -> float:
    if not paired.has_levels(2):
        return np.nan
    counts = np.bincount(paired.codes, paired.answer_weight)
    return 1 - counts @ counts / counts.sum() ** 2


def _rank_distance(paired: Ratings) -> tuple[Array, float]:
    """The mean squared distance between two answers to each item, and between any two answers."""
    ranks = metrics.mid_ranks(paired)
    ranks = ranks.with_values(ranks.value / np.ptp(ranks.value))
    overall = np.cov(ranks.value, aweights=ranks.answer_weight, ddof=0)
    return ratio(2 * ranks.variance * ranks.n, ranks.n - 1, 0), 2 * float(overall)


def _label_counts(ratings: Ratings, category: Array) -> "pd.Series[float]":
    """How often each judge gives each label in each category."""
    keys = {"category": category[ratings.item], "label": ratings.value, "judge": ratings.judge}
    return pd.DataFrame(keys | {"n": ratings.answer_weight}).groupby(list(keys))["n"].sum()


def _differ_by_chance(paired: Ratings, category: Array) -> Array:
    """Per category, the chance that an answer differs from another judge's answer to any item."""

    def pairs(counts: "pd.Series[float]", by: list[str]) -> "pd.Series[float]":
        between_judges = counts.groupby(by).sum() ** 2 - (counts**2).groupby(by).sum()
        return between_judges.groupby("category").sum()

    counts = _label_counts(paired, category)
    everything = pairs(counts.groupby(["category", "judge"]).sum(), ["category"])
    differing = 1 - pairs(counts, ["category", "label"]) / everything
    return differing.reindex(range(category.max() + 1)).to_numpy()


def _split_by_chance(complete: Ratings, category: Array, needed: int) -> Array:
    """Per category, the chance that no label gets the votes, adding one judge at a time."""
    counts = _label_counts(complete, category)
    shares = (counts / counts.groupby(["category", "judge"]).transform("sum")).unstack(fill_value=0)
    # dissent[k] is, for each category and label, the chance that k judges so far gave another.
    dissent = np.zeros((max(shares.shape[1] - needed, 0) + 1, len(shares)))
    dissent[0] = 1
    for share in shares.to_numpy().T:
        dissent[1:] = dissent[1:] * share + dissent[:-1] * (1 - share)
        dissent[0] *= share
    kept = pd.Series(dissent.sum(axis=0), shares.index).groupby("category").sum()
    return (1 - kept).clip(lower=0).reindex(range(category.max() + 1)).to_numpy()
