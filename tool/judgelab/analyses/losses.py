"""How much worse than the baseline could each system be, if all that is missing went against it?

A *contest* is one system against the baseline, on one axis. It has two rows for each prompt that
either answered: side 0 is the system's, and side 1 the baseline's. Higher values are better here,
so a side's number is also the value that is worst for the system.
"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

import judgestats
from judgelab.analyses import core
from judgelab.analyses.quantities import (
    first_wins,
    measures_of,
    panel_name,
    two_sides,
    values,
)
from judgelab.analyses.standings import rivals_of, system_outputs, systems_of
from judgestats import Array, Sample, ratio

# Gold that falls on the unanswered outputs less often than this chance allows has avoided them.
AVOIDED = 0.01


@core.shared
def losses_against(frame: pd.DataFrame, baseline: int) -> pd.DataFrame:
    """A row per axis and other system. The `loss` by the gold and its `limit` are shares of the
    scale, as are `judges_loss` and `judges_limit`. `flattery` is how much kinder to the system the
    judges are than any gold in the file."""
    names, measures = systems_of(frame), measures_of(frame)
    rows, n = _side_by_side(frame, baseline), len(measures) * len(names)
    table = measures.iloc[np.arange(n) // len(names)].reset_index(drop=True)
    table["system"] = np.tile(names, len(measures))
    side, answered, absent = rows["side"], rows["answered"], rows["absent"]
    cell, has_gold = 2 * rows["contest"] + side, rows["gold"].notna()
    # A direct comparison is on both sides, where its loss and its calls would count twice.
    sides = 1 + (core.sum_by(rows["contest"], rows["opponent"] == baseline, n) > 0)

    def count(marked: pd.Series) -> Array:
        return core.sum_by(cell, marked, 2 * n).reshape(n, 2)

    def filled(column: str, value: pd.Series) -> pd.Series:
        return answered * rows[column].fillna(0) + (1 - answered) * value

    # The judges' opinion, with the worst value for each absent output and missing answer.
    by_judges = rows.assign(
        gold=filled("judges", side), prediction=0.0, weight=_order_balance(rows)
    )

    # The gold speaks for unanswered outputs only if its sample has fallen on them too.
    unanswered = (answered < 1) & ~absent
    found = count(unanswered & has_gold)
    due = count(unanswered) * ratio(count(has_gold), count(~absent), 0)
    is_fair = (found > 0) & (scipy.special.pdtr(found, due) > AVOIDED)
    covered = has_gold | (unanswered & is_fair.ravel()[cell])
    guess = rows["prediction"].where(covered, filled("prediction", side))
    # An absent output on a labelled prompt counts as the judges' error, or hiding one would pay.
    hidden = absent & rows["is_drawn"]
    gold = rows["gold"].mask(hidden, side)
    by_gold = rows.assign(gold=gold, prediction=guess.mask(hidden, 1 - side))

    table = table.join(_limits(by_gold, n, table["looks"].to_numpy(), sides))
    table = table.join(_limits(by_judges, n, 1, sides).add_prefix("judges_"))
    table = table.join(_flattery(rows, gold - filled("judges", 1 - side), n))
    table["flattery"] /= sides
    calls = rows["n_missing"].fillna(0).astype(int)
    table[["n_absent", "n_baseline_absent"]] = count(absent)
    table[["n_uncovered", "n_baseline_uncovered"]] = count(calls * ~covered)
    table[["n_missing", "n_baseline_missing"]] = count(calls)
    table.loc[sides == 2, list(table.filter(like="n_baseline"))] = 0
    table = table.assign(
        corrected=table["is_random"] & (count(has_gold).min(axis=1) >= 2),
        n_prompts=count(side == 0)[:, 0],
        n_labelled=count(has_gold).min(axis=1),
    )
    pairs = rivals_of(frame)
    rivals = pairs[pairs["system_b"] == names[baseline]].set_index("a")
    table["same_judges"] = rivals["same_judges"].reindex(table.index, fill_value=True)
    table["baseline"] = names[baseline]
    return table[table["system"] != names[baseline]].reset_index(drop=True)


def _limits(rows: pd.DataFrame, n: int, looks: Array | int, sides: Array) -> pd.DataFrame:
    """Per contest, by the `gold` of these rows: the `loss` with its interval and `limit`, the
    standard error that was `seen`, and how many equal clusters have gold."""
    means, loss = two_sides(rows, "gold", rows["contest"], rows["side"], n, looks)
    weight = rows["weight"].where(rows["gold"].notna(), 0).to_numpy()
    sample = Sample(rows["cluster"], 2 * rows["contest"] + rows["side"], 2 * n)
    squares = sample.total_over_clusters(sample.by_cluster(weight) ** 2)
    n_clusters = ratio(sample.total(weight) ** 2, squares, 0).reshape(n, 2).min(axis=1)
    assert means.influence is not None
    steps = means.influence()[1::2] - means.influence()[::2]
    limit = judgestats.upper_limit(loss, steps.max(axis=1).toarray().ravel(), n_clusters, sides)
    columns = loss.columns("loss") | {"limit": limit, "seen": np.sqrt(steps.power(2).sum(axis=1))}
    table = pd.DataFrame(columns).div(sides, axis="index")
    # Against a third system, wins become the chance of beating the baseline, by Bradley and Terry.
    is_indirect = (core.sum_by(rows["contest"], rows["opponent"] >= 0, n) > 0) & (sides == 1)
    theirs = means.centre[1::2, None]
    own = (theirs - table).clip(0, 1)
    implied = 0.5 - own * (1 - theirs) / (own * (1 - theirs) + theirs * (1 - own))
    return table.mask(pd.Series(is_indirect), implied, axis="index").assign(n_clusters=n_clusters)


def _flattery(rows: pd.DataFrame, error: pd.Series, n: int) -> pd.DataFrame:
    """The judges' mean error on the baseline less that on the system, and its one-sided p-value."""
    contest, side, weight = rows["contest"], rows["side"], rows["weight"].fillna(1) * error.notna()
    part = ratio(weight, weight.groupby([contest, side]).transform("sum"), 0)
    part, cluster = part * error.fillna(0) * (2 * side - 1), core.numbered(contest, rows["cluster"])
    flattery, squares = (
        core.sum_by(contest, part * x, n) for x in (1, core.sum_by(cluster, part)[cluster])
    )
    p_value = scipy.special.ndtr(-ratio(flattery, np.sqrt(squares.clip(0)), 0))
    return pd.DataFrame({"flattery": flattery, "flattery_p": p_value})


def _side_by_side(frame: pd.DataFrame, baseline: int) -> pd.DataFrame:
    """The two rows of each contest and prompt. That of an `absent` output has no values."""
    outputs, n_systems = _with_gaps(frame), len(systems_of(frame))
    if "first" in outputs:
        if not outputs.duplicated(["axis", "cluster", "first", "second"]).any():
            outputs["prompt"] = outputs["cluster"]  # each comparison may have an id of its own
        own, theirs, due = _comparisons(outputs, baseline)
    else:
        outputs = outputs.assign(opponent=-1)
        own, theirs = (outputs[(outputs["system"] == baseline) == x] for x in (False, True))
        others = pd.DataFrame({"system": np.delete(np.arange(n_systems), baseline)})
        due = theirs = theirs.drop(columns="system").merge(others, "cross")

    prompts = pd.concat([x[["axis", "system", "prompt", "opponent"]] for x in (own, theirs, due)])
    prompts = prompts.drop_duplicates()
    rows = pd.concat([prompts.merge(x, "left") for x in (own, theirs)], keys=[0, 1], names=["side"])
    rows = rows.reset_index("side").reset_index(names="pair")
    by_pair, of_prompt = rows.groupby("pair"), outputs.groupby("prompt")["cluster"].first()
    return rows.assign(
        contest=rows["axis"] * n_systems + rows["system"],
        cluster=rows["prompt"].map(of_prompt),
        absent=rows["answered"].isna(),
        answered=rows["answered"].fillna(0),
        is_drawn=by_pair["gold"].transform("count") > 0,
        weight=rows["weight"].fillna(by_pair["weight"].transform("max")).fillna(1),
    )


def _comparisons(pairs: pd.DataFrame, baseline: int) -> tuple[pd.DataFrame, ...]:
    """For verdicts: the systems' rows, the baseline's, and the prompts that are due. A system that
    never met the baseline is set beside it against the opponents that both met."""
    first = pairs.assign(system=pairs["first"], opponent=pairs["second"])
    second = pairs.assign(system=pairs["second"], opponent=pairs["first"])
    sides = pd.concat([first, _turned(second, True)], ignore_index=True)
    direct, of_baseline = (sides[sides[x] == baseline] for x in ("opponent", "system"))
    has_met = (sides["opponent"] == baseline).groupby([sides["axis"], sides["system"]])
    rest = sides[~has_met.transform("any") & (sides["system"] != baseline)]
    rest = rest.merge(of_baseline[["axis", "opponent"]].drop_duplicates())
    met = rest[["axis", "system", "opponent"]].drop_duplicates()
    theirs = pd.concat([_turned(direct, True), of_baseline.drop(columns="system").merge(met)])

    # As with judges, a contest that shares no prompt with another is not held to their prompts.
    shares = direct.duplicated(["axis", "prompt"], keep=False)
    held = direct[shares.groupby([direct["axis"], direct["system"]]).transform("any")]
    prompts, systems = (
        held[["axis", "opponent", x]].drop_duplicates() for x in ("prompt", "system")
    )
    return pd.concat([direct, rest]), theirs, prompts.merge(systems)


def _order_balance(rows: pd.DataFrame) -> Array:
    """Weights by which a contest's two slot orders count alike, if it has both."""
    swapped, contest = rows["swapped"].fillna(0.5).to_numpy(), 2 * rows["contest"] + rows["side"]
    share = core.mean_by(contest, rows["swapped"])[contest]
    weight = ratio(swapped, share) + ratio(1 - swapped, 1 - share)
    return np.nan_to_num(weight / 2, nan=1)


def _with_gaps(frame: pd.DataFrame) -> pd.DataFrame:
    """The outputs with higher as better, the share of their calls that were `answered`, and the
    `n_missing`. Every run counts. A judge's absent row is a missing answer, but a person's not."""
    task, answers, calls = core.task_of(frame), core.answers_of(frame), core.calls_of(frame)
    outputs, rating, unit = system_outputs(frame), calls["rating"], answers["unit"]
    orders, swapped = np.ones(len(answers)), np.zeros(len(core.units_of(frame)))
    if task.shape == "verdicts":
        orders += answers["both_orders"] | answers["asked_twice"]
        swapped = core.mean_by(unit, np.where(orders == 2, 0.5, answers["swapped"]))
    value = first_wins(frame) if task.shape == "verdicts" else values(frame, calls)
    is_read, runs = ~np.isnan(value), _runs_due(calls, outputs)
    part = is_read / (runs * orders[rating])  # of its judge's answer on that output
    n_judges = core.judges_due(frame) if panel_name(frame) == "judges" else np.bincount(unit)
    n_due = np.round(n_judges * core.mean_by(unit, orders * core.mean_by(rating, runs)))
    gaps = {
        "judges": core.mean_by(calls["unit"], value, part),
        "answered": (core.sum_by(calls["unit"], part) / n_judges).round(12),
        "n_missing": n_due - core.sum_by(calls["unit"], is_read),
        "swapped": swapped,
    }
    outputs = (
        outputs.filter(
            ["prompt", "cluster", "system", "first", "second", "gold", "weight", "prediction"]
        )
        .join(pd.DataFrame(gaps))
        .assign(axis=core.codes(outputs["axis"]).astype(int))
    )
    turned = np.array([task.study.lower_is_better_on(axis) for axis in task.axes])
    return _turned(outputs, turned[outputs["axis"]])


def _runs_due(calls: pd.DataFrame, outputs: pd.DataFrame) -> Array:
    """Per call: the most calls that its judge made in that order on any output for its prompt."""
    order = calls["swapped"] if "swapped" in calls else np.zeros(len(calls), int)
    own = core.numbered(calls["rating"], order)
    prompt = outputs["prompt"].reindex(calls["unit"], fill_value=-1).to_numpy() + 1
    made = pd.Series(np.bincount(own)[own])
    return made.groupby(core.numbered(prompt, calls["judge"], order)).transform("max").to_numpy()


def _turned(rows: pd.DataFrame, where: Any) -> pd.DataFrame:
    columns = ("judges", "gold", "prediction")
    return rows.assign(**{x: np.where(where, 1 - rows[x], rows[x]) for x in columns})
