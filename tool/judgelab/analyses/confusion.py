"""Where does a judge go wrong: on which labels, categories and systems?"""

from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses.core.graded import Graded, graded_calls
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import reference_of
from judgelab.analyses.judge_accuracy import best_constant
from judgelab.errors import NotApplicable
from judgelab.metrics import Array, Estimate
from judgelab.metrics.groups import first_positions, positions_of, renumbered

# With more labels than this, the combinations that never occur are left out.
MOST_LABELS_IN_FULL = 12


@per_question
def confusion(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge, `reference` answer and judge's `answer`: the `count` of readable calls.

    Pairs among more than two systems are named by the system that they all share, or else by slot.
    """
    panel = Panel.of(frame, **settings)
    panel.need("labels", "verdicts")
    graded = graded_calls(panel)[panel.axis].answered
    answer, truth, labels, _ = graded.coded
    calls = pd.DataFrame(
        {
            "judge": pd.Categorical.from_codes(graded.judge, panel.judges),
            "reference": pd.Categorical.from_codes(truth.astype(int), labels),
            "answer": pd.Categorical.from_codes(answer.astype(int), labels),
        }
    )
    used = labels[np.union1d(pd.unique(truth), pd.unique(answer)).astype(int)]
    for name in ("reference", "answer"):
        calls[name] = calls[name].cat.set_categories(used)
    counts = calls.groupby(list(calls), observed=len(used) > MOST_LABELS_IN_FULL).size()
    return counts.reset_index(name="count").astype(dict.fromkeys(calls, str))


@per_question
def label_accuracy(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per judge and label: its `recall` and `precision`.

    Recall is the share of the `n_reference` items with that label which the judge finds; an item
    that it left unanswered is not found. Precision is the share of the `n_answered` items given
    that label which have it. Gold that was drawn by label gives recall, but no precision.
    """
    panel = Panel.of(frame, **settings)
    panel.need("labels", "verdicts")
    asked = graded_calls(panel)[panel.axis]
    recall = _share_right(asked, asked.coded.truth, "n_reference", "recall")
    precision = _share_right(asked.answered, asked.answered.coded.answer, "n_answered", "precision")
    table = recall.join(precision, how="outer").reset_index()
    if reference_of(panel).sampling == "by-label":
        table[list(Estimate().columns("precision"))] = np.nan
    counts = dict.fromkeys(["n_reference", "n_answered"], 0)
    return (
        table.fillna(counts)
        .astype(dict.fromkeys(counts, int))
        .assign(judge=panel.judges[table["judge"]], label=asked.coded.labels[table["label"]])
    )


@per_question
def category_accuracy(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """Per judge and category, worst first: `accuracy` on `n` items, beside the `baseline`.

    The baseline is the accuracy of the best constant answer within that category.
    """
    panel = Panel.of(frame, tolerance=tolerance, **settings)
    return _accuracy_by(panel, "category")


@per_question
def system_accuracy(
    frame: pd.DataFrame, *, tolerance: float | None = None, **settings: Any
) -> pd.DataFrame:
    """As `category_accuracy`, per judge and the `system` whose outputs it judged."""
    panel = Panel.of(frame, tolerance=tolerance, **settings)
    if "system" not in panel.calls:
        raise NotApplicable("needs the system that wrote each output")
    return _accuracy_by(panel, "system")


def _accuracy_by(panel: Panel, column: str) -> pd.DataFrame:
    by_axis, parts = graded_calls(panel), []
    group, names = panel.once(Panel.item_groups, column)
    if len(names) < 2:
        raise NotApplicable(f"needs items of more than one {column}")
    for axis, asked in by_axis.items():
        graded = asked.answered
        part = _share_right(graded, group[graded.item], "n", "accuracy").reset_index()
        judge_and_group = renumbered(graded.judge, group[graded.item])
        part["baseline"] = _baselines(graded, judge_and_group)
        part.insert(0, column, names[part.pop("label")])
        part.insert(0, "axis", axis)
        parts.append(part)
    table = pd.concat(parts)
    table.insert(0, "judge", panel.judges[table.pop("judge")])
    table = table.sort_values("accuracy", kind="stable", ignore_index=True)
    return panel.without_lone_axis(table)


def _share_right(graded: Graded, label: Array, count: str, name: str) -> pd.DataFrame:
    """By judge and label, as numbers: the items, and the share of calls that are right."""
    panel, label = graded.panel, label.astype(int)
    group = renumbered(graded.judge, label)
    first = first_positions(group)
    index = pd.MultiIndex.from_arrays([graded.judge[first], label[first]], names=["judge", "label"])
    one_per_item = first_positions(renumbered(graded.rating, label))
    sample = panel.rating_sample.repeated(panel.call_rating[graded.call])
    right = metrics.rate(graded.right * graded.weight, graded.weight, sample=sample, group=group)
    return pd.DataFrame({count: np.bincount(group[one_per_item])} | right.columns(name), index)


def _baselines(graded: Graded, group: Array) -> Any:
    if graded.panel.shape != "labels":
        groups = positions_of(group, int(group.max(initial=-1)) + 1) if len(group) else []
        return [best_constant(graded.take(own))[0] for own in groups]
    weight = pd.Series(graded.weight).groupby([group, graded.truth]).sum().groupby(level=0)
    return (weight.max() / weight.sum()).to_numpy()
