"""Sentences on the gold itself: how its items were picked, and the people who gave it."""

from collections.abc import Iterator
from math import isnan

from judgelab.conclusions import steps
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.grades import FEWEST_SHARED, key_of, weak_axes
from judgelab.conclusions.requirements import Need, decisions, undecidable_axes
from judgelab.conclusions.words import (
    A_FEW,
    Finding,
    decimal,
    from_to,
    listed,
    percent,
    with_interval,
)
from judgestats import holm

ON_NOISY_GOLD = (
    "Their gold cannot show whether a judge is right on one item, though its mean over many items "
    "can still compare groups."
)
# Why the alternative annotator test and the verdict differ.
TOO_EASY = "that test also passes a judge that never reads the items, so its pass shows little"
BY_CHANCE = "that test counts a draw with a person as a win, and makes no allowance for chance"
ONLY_OURS = "it is good enough against the gold, but not shown to match half the people one by one"
ALSO_ASKED = {
    Need.SAMPLE: "that test does not ask how the items were picked",
    Need.RATERS: "that test does not ask whether the people agree",
    Need.TARGET: "that test does not look at the target by itself",
    Need.WITHIN: "that test does not look within categories",
    Need.LAST_RUN: "that test goes by each item's first run",
    Need.COMPLETE: "the verdict takes each missing answer at its worst",
}
# What to know about the gold, by how its items were picked; None is no gold.
ON_SAMPLING = {
    None: Finding(
        "no gold",
        "",
        "Accuracy is unknown, because there is no gold. Judges can agree and be wrong together, "
        "and an outvoted judge can be the one that is right.",
        steps.LABEL_A_SAMPLE,
    ),
    "selected": Finding(
        "biased labels",
        "",
        "The items with gold are not a random sample, so accuracy holds for them only, and no true "
        "rate is given.",
        steps.SAY_IF_BY_LABEL,
        alarm=True,
    ),
    "unknown": Finding(
        "gold sample",
        "",
        "Only some items have gold, and nothing says how they were picked. Accuracy holds for "
        "those items, and no true rate is given.",
        "Add --gold-sample random if they were drawn at random, or --gold-sample by-label if you "
        "took so many of each true label.",
    ),
}


def on_the_sample(evidence: Evidence) -> Iterator[Finding]:
    samplings = dict.fromkeys(row["sampling"] for row in evidence.accuracy.values()) or [None]
    return (ON_SAMPLING[sampling] for sampling in samplings if sampling in ON_SAMPLING)


def on_their_agreement(evidence: Evidence) -> Iterator[Finding]:
    weak, undecidable = weak_axes(evidence), undecidable_axes(evidence)
    blocked = {axis: row["alpha"] for axis, row in weak.items() if axis in undecidable}
    if blocked:
        sentence = (
            f"The human raters themselves hardly agree{evidence.on(*blocked)}: α between them is "
            f"{from_to(blocked.values())}. {ON_NOISY_GOLD}"
        )
        yield Finding("weak reference", listed(blocked), sentence, steps.MEND_THE_RATINGS, True)
    for row in evidence.rows("human_ceiling"):
        if row["axis"] in blocked or isnan(row["alpha"]):
            continue
        agree = "hardly agree" if row["axis"] in weak else "agree"
        sentence = (
            f"The people {agree} with each other{evidence.on(row['axis'])}, at α = "
            f"{with_interval(row, 'alpha')}. Graded like a judge against the others, a person is "
            f"right {percent(row['accuracy'])} of the time, with κ = {decimal(row['agreement'])}."
        )
        brief = f"{row['axis']} (α = {decimal(row['alpha'])})"
        yield Finding("human ceiling", row["axis"], sentence, brief=brief, severity=-row["alpha"])


def on_careless_raters(evidence: Evidence) -> Iterator[Finding]:
    step = "Have those items rated again, or check that the instructions were understood."
    for row in evidence.rows("human_ceiling"):
        if names := row["careless"]:
            sentence = (
                f"The ratings of {names}{evidence.on(row['axis'])} agree with the others' far "
                "less than those do with each other. They are left out of the gold, and of what a "
                "judge must match."
            )
            yield Finding("careless rater", names, sentence, step, True, names, 0)


def on_judges_that_beat_them(evidence: Evidence) -> Iterator[Finding]:
    rows = evidence.with_axis("judge_against_person").query(f"n >= {FEWEST_SHARED}")
    p_values = holm(evidence.estimate(rows, "difference", evidence.widening).p_value())
    ahead = rows[(p_values < 0.05) & (rows["difference"] > 0)]
    for top in ahead.nlargest(1, "difference").to_dict("records"):
        sentence = (
            f"{top['judge']} beats a person{evidence.on(top['axis'])}: against the other people "
            f"its κ is {decimal(top['agreement'])}, and a person's is {decimal(top['person'])}."
        )
        if len(ahead) > 1:
            sentence += f" A judge beats a person in {len(ahead):,} of {len(rows):,} comparisons."
        if top["axis"] in weak_axes(evidence):
            sentence += " That is a low bar while the people hardly agree."
        yield Finding("beats a person", top["judge"], sentence)


def on_the_alt_test(evidence: Evidence) -> Iterator[Finding]:
    """The alternative annotator test beside the verdict, and why they differ where they do."""
    rows, made = evidence.rows("alt_test"), evidence.once(decisions)
    ours = {key_of(one.grade.row): one.check for one in made}
    judged = [row for row in rows if not row["control"] and key_of(row) in ours]
    too_easy = {row["axis"] for row in rows if row["control"] and row["passes"]}
    differing: dict[str, list[str]] = {}
    for row in (row for row in judged if row["passes"] != ours[key_of(row)].is_met):
        check = ours[key_of(row)]
        why = ALSO_ASKED.get(Need.LAST_RUN if check.grade.only_run else check.need, BY_CHANCE)
        why = ONLY_OURS if check.is_met else TOO_EASY if row["axis"] in too_easy else why
        differing.setdefault(why, []).append(row["judge"] + evidence.on(row["axis"]))
    if not judged:
        return
    passing = [row["judge"] + evidence.on(row["axis"]) for row in judged if row["passes"]]
    sentence = (
        f"The alternative annotator test, with a margin of {evidence.study.margin:g}, passes "
        f"{listed(passing, A_FEW) or 'no judge'}."
    )
    for why, names in differing.items():
        who = "those" if names == passing and names[1:] else listed(names, A_FEW)
        sentence += f" The verdict differs for {who}: {why}."
    yield Finding("alt test", "", sentence if differing else f"{sentence} The verdict agrees.")
