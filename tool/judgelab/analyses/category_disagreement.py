"""In which categories do the judges split, and which items would a consensus rule keep?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

import judgestats
from judgelab.analyses import core
from judgelab.errors import NotApplicable
from judgestats import Array, Sample

MOST_COMPARED = 30
STATUSES = pd.Index(["kept", "rejected", "incomplete"])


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
    frame = core.with_settings(frame, consensus=consensus, **settings)
    task = core.need_panel(frame, "labels")
    table, answers, items, sample = _by_category(frame)
    axis = task.places(table)
    paired = answers[items["paired"].to_numpy()[answers["unit"]]]
    complete = answers[items["complete"].to_numpy()[answers["unit"]]]
    table = table.assign(
        n_items=sample.total(items["complete"]).astype(int),
        n_split=sample.total(items["split"]).astype(int),
        **judgestats.rate(items["split"], items["complete"], sample).columns("rate"),
        chance_rate=_split_by_chance(complete, _votes_needed(frame)[axis]),
        n_paired=sample.total(items["paired"]).astype(int),
        **judgestats.rate(items["differing"], items["paired"], sample).columns("pairwise_rate"),
        chance_pairwise_rate=_differ_by_chance(paired).reindex(table.index),
        n_incomplete=sample.total(~items["complete"]).astype(int),
        overall_chance=_overall_chance(paired).to_numpy()[axis],
    )
    if task.level == "ordinal" and table["overall_chance"].notna().any():
        distance, overall = _rank_distance(paired, sample.regrouped(axis[sample.group]))
        table["overall_chance"] = overall.reindex(task.axes).to_numpy()[axis]
        known = items["paired"] & table["overall_chance"].notna().to_numpy()[sample.group]
        table = table.assign(**judgestats.rate(distance, known, sample).columns("distance"))
    notes = {
        "no item has two answers": table["n_paired"] == 0,
        "no item was answered by every judge": table["n_items"] == 0,
        core.TOO_FEW_CLUSTERS: table["pairwise_rate_low"].isna(),
    }
    table["note"] = core.first_that_holds(notes)
    return task.without_lone_axis(core.of_panels(frame, table))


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
    frame = core.with_settings(frame, consensus=consensus, **settings)
    task = core.need_panel(frame, "labels")
    table, _, items, sample = _by_category(frame)
    table = table.assign(size=sample.total(items["paired"])).reset_index(names="group")
    if between:
        names = [core.find(name, table["category"].unique(), "The category") for name in between]
        chosen = pd.DataFrame({"category": names}).merge(table)
    else:
        largest = table.sort_values("size", ascending=False, kind="stable").groupby("axis")
        chosen = largest.head(MOST_COMPARED).sort_index()
    chosen = core.of_panels(frame, chosen).reset_index(names="place")
    pairs = chosen.merge(chosen, on="axis", suffixes=("_a", "_b")).query("place_a < place_b")
    if pairs.empty:
        raise NotApplicable("needs at least two categories")
    groups, (a, b) = chosen["group"].to_numpy(), pairs[["place_a", "place_b"]].to_numpy().T
    splits = judgestats.rate(items["split"], items["complete"], sample)[groups]
    pairwise = judgestats.rate(items["differing"], items["paired"], sample)[groups]
    table = pairs[["axis", "category_a", "category_b"]].assign(
        **splits.between(a, b).columns("difference"),
        **pairwise.between(a, b).columns("pairwise_difference"),
    )
    return task.without_lone_axis(table.reset_index(drop=True))


def consensus_items(
    frame: pd.DataFrame, *, consensus: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per item: its `status` (kept, rejected or incomplete) and, if kept, its consensus `label`."""
    frame = core.with_settings(frame, consensus=consensus, **settings)
    task = core.need_panel(frame, "labels")
    _, answers, items, sample = _by_category(frame)
    leading = answers[answers["votes"] == items["n_votes"].to_numpy()[answers["unit"]]]
    label = np.full(len(items), -1)
    label[leading["unit"]] = leading["answer"]
    status = np.select([~items["complete"], items["split"]], [2, 1], 0)
    named, each = pd.Categorical.from_codes, sample.for_each_item
    table = _with_category(core.units_of(frame)).filter(["axis", "item", "system", "category"])
    table = table.assign(
        status=named(each(status), STATUSES),
        label=named(each(np.where(status == 0, label, -1)), task.labels),
        n_votes=each(items["n_votes"].to_numpy()),
        n_answers=each(items["n_answers"].to_numpy()),
    )
    return task.without_lone_axis(core.of_panels(frame, table))


@core.shared
def _by_category(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, Sample]:
    """A row per axis and category; the answers; a row per unit; and the units by category."""
    units = _with_category(core.units_of(frame))
    table, group = core.grouped(units, "axis", "category")
    answers, sample = core.ratings_from(core.answers_of(frame), Sample(units["cluster"], group))
    unit, label = answers["unit"].to_numpy(), answers["answer"].to_numpy(int)
    same = core.numbered(unit, label)
    answers = answers.assign(
        group=sample.group[unit], count=sample.count[unit], votes=np.bincount(same)[same]
    )
    n, differing = judgestats.disagreement(label, unit, len(sample))
    most = answers.groupby("unit")["votes"].max().reindex(range(len(n)), fill_value=0).to_numpy()
    axis = core.task_of(frame).places(table)[sample.group]
    items = pd.DataFrame({"n_answers": n, "n_votes": most, "differing": differing, "paired": n > 1})
    items["complete"] = n == core.judges_per_axis(frame)[axis]
    items["split"] = items["complete"] & (most < _votes_needed(frame)[axis])
    return table, answers, items, sample


def _with_category(units: pd.DataFrame) -> pd.DataFrame:
    if "category" not in units:
        return units.assign(category=pd.Categorical(["all items"]).repeat(len(units)))
    category = units["category"]
    category = category.cat.set_categories(category.cat.categories.union(["(no category)"]))
    return units.assign(category=category.fillna("(no category)").cat.remove_unused_categories())


def _votes_needed(frame: pd.DataFrame) -> Array:
    """Per axis, how many judges must agree. Half a percent of slack lets 0.67 mean two of three."""
    judges, share = core.judges_per_axis(frame), core.task_of(frame).study.consensus
    return judges if share == 1 else np.maximum(np.ceil((share - 0.005) * judges), judges // 2 + 1)


def _overall_chance(paired: pd.DataFrame) -> "pd.Series[float]":
    """Per axis, the chance that two answers differ; NaN if none do."""
    uses = paired.groupby(["axis", "answer"])["count"].sum()
    same = (uses**2).groupby("axis", observed=False).sum()
    differ = 1 - same / uses.groupby("axis", observed=False).sum() ** 2
    return differ.where(differ > 0)


def _rank_distance(paired: pd.DataFrame, by_axis: Sample) -> tuple[Array, "pd.Series[float]"]:
    """The mean squared distance between two answers to each unit, and per axis between any two."""
    unit, axis, count = paired["unit"].to_numpy(), paired["axis"], paired["count"]
    rank = pd.Series(judgestats.mid_ranks(paired["answer"].to_numpy(), unit, by_axis), paired.index)
    rank /= rank.groupby(axis).transform("max") - rank.groupby(axis).transform("min")
    mean, square = (
        (count * x).groupby(axis).sum(min_count=1) / count.groupby(axis).sum()
        for x in (rank, rank**2)
    )
    within = rank.groupby(unit).var().reindex(range(len(by_axis))).fillna(0)
    return 2 * within.to_numpy(), 2 * (square - mean**2)


def _differ_by_chance(paired: pd.DataFrame) -> "pd.Series[float]":
    """Per category, the chance that an answer differs from another judge's answer to any item."""

    def pairs(counts: "pd.Series[float]", by: list[str]) -> "pd.Series[float]":
        between_judges = counts.groupby(by).sum() ** 2 - (counts**2).groupby(by).sum()
        return between_judges.groupby("group").sum()

    counts = paired.groupby(["group", "answer", "judge"])["count"].sum()
    everything = pairs(counts.groupby(["group", "judge"]).sum(), ["group"])
    return 1 - pairs(counts, ["group", "answer"]) / everything


def _split_by_chance(complete: pd.DataFrame, needed: Array) -> Array:
    """Per category, the chance that no label gets the votes, adding one judge at a time."""
    counts = complete.groupby(["group", "answer", "judge"])["count"].sum()
    shares = (counts / counts.groupby(["group", "judge"]).transform("sum")).unstack(fill_value=0)
    may_dissent = shares.shape[1] - needed[shares.index.get_level_values("group")]
    # dissent[k] is, for each category and label, the chance that k judges so far gave another.
    dissent = np.zeros((int(may_dissent.max(initial=0)) + 1, len(shares)))
    dissent[0] = 1
    for share in shares.to_numpy().T:
        dissent[1:] = dissent[1:] * share + dissent[:-1] * (1 - share)
        dissent[0] *= share
    kept = dissent.sum(axis=0, where=np.arange(len(dissent))[:, None] <= may_dissent)
    split = 1 - pd.Series(kept, shares.index).groupby("group").sum()
    return split.clip(lower=0).reindex(range(len(needed))).to_numpy()
