"""Sentences on splits by `meta`, and on corrected rates."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from judgelab.analyses.quantities import panel_name
from judgelab.conclusions.direction import measure_on
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.leaderboard import basis, leaderboards, styles
from judgelab.conclusions.steps import GET_LABELS, SAY_IF_RANDOM
from judgelab.conclusions.words import (
    A_FEW,
    MOST_NAMED,
    Finding,
    about,
    counted,
    decimal,
    listed,
    percent,
    points,
    with_interval,
)

RATES = ("rate", "rate_low", "rate_high", "judges_rate")
ROUGH = "Items picked by label give only a rough rate. `judgelab queue` would give a closer one."


def on_covariates(evidence: Evidence) -> Iterator[Finding]:
    effects = evidence["covariate_effects"].dropna(subset="difference")
    # A corrected row is alike for every judge: keep that of the judge who strays furthest from it.
    strays = (effects["judges_difference"] - effects["difference"]).abs()
    effects = effects.loc[strays.sort_values(ascending=False, kind="stable").index]
    repeated = effects.filter(["axis", "covariate", "group"]).duplicated()
    effects = effects[~(repeated & effects["corrected"])]
    seen, unseen = effects.query("detectable"), effects.query("not detectable")
    may_be_random = evidence.sampling == "unknown"
    for row in seen.nsmallest(MOST_NAMED, "p_holm").to_dict("records"):
        sentence, next_step = f"Beyond chance: {_describe(evidence, row)}.", ""
        if not row["corrected"]:
            sentence += " The judge's errors may differ between the groups too."
            next_step = SAY_IF_RANDOM if may_be_random else GET_LABELS
        brief = ""
        if evidence.shape == "scores":
            by = "the gold" if row["corrected"] else row["judge"]
            brief = f"{row['axis']} by {row['covariate']} ({decimal(row['difference'])}, by {by})"
        yield Finding("covariate", row["covariate"], sentence, next_step, brief=brief)
    if len(unseen):
        largest = unseen.iloc[unseen["difference"].abs().argmax()]
        yield Finding(
            "covariate",
            largest["covariate"],
            f"The sample is too small to tell {len(unseen)} of "
            f"{counted(len(effects), 'difference')} by covariate from chance, which does not show "
            f"that there is none. The largest: {_describe(evidence, largest)}.",
        )


def headline(evidence: Evidence) -> str:
    """For the opening: the one system's score. Empty where there are several systems, or pairs."""
    rows = [row for row in evidence.rows("overall") if not isnan(row["score"])]
    if not rows or len(rows) > A_FEW:
        return ""
    figures = [
        f"the {row['measure']}{evidence.on(row['axis'])} is "
        + with_interval(row, "score", styles(evidence, row["axis"])[0])
        for row in rows
    ]
    whose = basis(all(row["corrected"] for row in rows), panel_name(evidence.frame))
    return f"{whose}, {listed(figures)}."


def on_corrected_rates(evidence: Evidence) -> Iterator[Finding]:
    task, rates = evidence.task, evidence["corrected_rate"].dropna(subset="rate")
    if task.shape == "verdicts" and not task.target:  # the leaderboard says it, as wins
        return
    # With two labels, the second rate only mirrors the first.
    mirrored = task.shape == "labels" and len(rates) == 2 and "axis" not in rates
    for row in (rates.tail(1) if mirrored else rates.head(MOST_NAMED)).to_dict("records"):
        what, style = row["measure"] + evidence.on(row.get("axis", row["quantity"])), percent
        if row["kind"] == "mean":
            axis, style = task.axes.get_loc(row["quantity"]), decimal
            row |= {x: task.low[axis] + row[x] * task.span[axis] for x in RATES}
        yield Finding(
            "corrected rate",
            row["quantity"],
            f"Going by the gold on {row['n_labelled']:,} of {row['n_items']:,} items, the {what} "
            f"is {with_interval(row, 'rate', style)}. The judges alone say "
            f"{style(row['judges_rate'])}.",
            ROUGH
            if measure_on(evidence, row.get("axis", task.axes[0]))["sampling"] == "by-label"
            else "",
            brief=f"“{row['quantity']}” ({style(row['rate'])})",
        )


def on_labels_saved(evidence: Evidence) -> Iterator[Finding]:
    """For the first two systems, or else the first axis."""
    table, boards = evidence["labels_saved"].dropna(subset="explained"), evidence.once(leaderboards)
    if "system_a" in table:
        top = boards[0].scores["system"][:2].tolist() if boards else []
        table = table[table[["system_a", "system_b"]].isin(top).all(axis=1)]
    for row in table.head(1).to_dict("records"):
        what = (
            f"{row['system_a']} against {row['system_b']}"
            if "system_a" in row
            else "the overall score"
        )
        lead, study = f"For {what}{evidence.on(row['axis'])}, the judges", evidence.study
        sentence = (
            f"{lead}' {counted(row['n_calls'], 'call')} are worth {about(row['labels_saved'])} "
            f"labels beside the {row['n_labelled']:,} at hand."
        )
        if not row["labels_saved"]:
            sentence = f"{lead} are worth no labels: labels alone would be cheaper."
        elif study.label_cost is None:
            price = about(row["calls_per_label"])
            sentence += f" Labels alone would be cheaper if one costs less than {price} calls."
        elif study.label_cost < row["calls_per_label"] * study.call_cost:
            sentence += " At your costs, labels alone would be cheaper."
        else:
            sentence += " At your costs, the judges pay their way."
        yield Finding("labels saved", row["axis"], sentence)


def _describe(evidence: Evidence, row: Any) -> str:
    what, style = "the rate", points
    if evidence.shape == "scores":
        what, style = f"the mean on {row['axis']}", decimal
    claim = (
        f"{what} where {row['covariate']} is {row['group']} differs from {row['versus']} by "
        f"{with_interval(row, 'difference', style)}"
    )
    if not row["corrected"]:
        return f"in {row['judge']}'s opinion, {claim}"
    own = style(row["judges_difference"])
    return f"going by the gold, {claim}, where {row['judge']} alone says {own}"
