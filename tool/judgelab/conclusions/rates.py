"""Sentences on splits by `meta`, and on corrected rates."""

from collections.abc import Iterator
from typing import Any

from judgelab.analyses.corrected_rate import BY_LABEL
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.steps import GET_LABELS, SAY_IF_RANDOM
from judgelab.conclusions.words import (
    MOST_NAMED,
    Finding,
    counted,
    decimal,
    percent,
    points,
    with_interval,
)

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
            by = f"the {evidence.source}" if row["corrected"] else row["judge"]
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


def on_corrected_rates(evidence: Evidence) -> Iterator[Finding]:
    task, rates = evidence.task, evidence["corrected_rate"].dropna(subset="rate")
    what = {"labels": "share of", "verdicts": "failure rate of", "scores": "mean score on"}

    def shown(rate: float) -> str:
        on_scale = decimal(task.low[0] + rate * task.span[0])
        return on_scale if task.shape == "scores" else percent(rate)

    # With two labels or two systems, the second rate only mirrors the first.
    mirrored = task.shape != "scores" and len(rates) == 2
    for row in (rates.tail(1) if mirrored else rates.head(MOST_NAMED)).to_dict("records"):
        yield Finding(
            "corrected rate",
            row["quantity"],
            f"Going by the {evidence.source} on {row['n_labelled']:,} of {row['n_items']:,} items, "
            f"the {what[task.shape]} “{row['quantity']}” is {with_interval(row, 'rate', shown)}. "
            f"The judges alone say {shown(row['judges_rate'])}.",
            ROUGH if row["note"] == BY_LABEL else "",
            brief=f"“{row['quantity']}” ({shown(row['rate'])})",
        )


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
    return f"going by the {evidence.source}, {claim}, where {row['judge']} alone says {own}"
