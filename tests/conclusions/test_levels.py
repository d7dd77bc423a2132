"""Every level and every word of direction, tried on each side of it.

Each case edits a few figures in the real tables of a small study, and names what must follow.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import judgelab
from judgelab import simulate
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.findings import findings_of
from judgelab.conclusions.verdict import verdict_of

GOOD, BAD, OPEN = "good enough", "not good enough", "too few items to tell"


def records(shape, judges, people):
    """Judges and people who are nearly always right on 600 items; in two runs or orders."""
    rng, item = np.random.default_rng(0), np.arange(600)
    quality, length = rng.normal(size=600), rng.integers(100, 900, 600)

    def answers(noise, turn):
        seen = quality + rng.normal(0, noise, 600)
        if shape == "labels":
            return {"label": np.where(seen > 0, "pass", "fail"), "run": turn, "length": length}
        if shape == "scores":
            return {"score": (0.5 + seen / 6).clip(0, 1), "length": length, "run": turn}
        slots = {"slot_a": "xy"[turn], "slot_b": "yx"[turn]}
        lengths = {f"length_{'ab'[turn]}": length, f"length_{'ba'[turn]}": 500}
        return slots | lengths | {"verdict": np.where((seen > 0) != turn, "A", "B")}

    gold = np.where(quality > 0, "x", "y") if shape == "pairs" else answers(0, 0)[shape[:-1]]
    known = {"item": item, "category": item % 3} | ({} if people else {"gold": gold})
    asked = [(x, "model", turn) for x in judges for turn in (0, 1)]
    asked += [(x, "human", 0) for x in people]
    return pd.concat(
        pd.DataFrame(known | {"judge": name, "judge_kind": kind} | answers(0.15, turn))
        for name, kind, turn in asked
    )


@cache
def study(name):
    if name == "arms":
        arms = ["combined", "isolated", "rotated"]
        return Evidence(judgelab.read(pd.DataFrame(simulate.scores(60, arms=arms))))
    if name == "family":
        rows = records("scores", ["gpt-4o", "b"], "").drop(columns="gold")
        return Evidence(
            judgelab.read(rows.assign(system=np.where(rows["item"] % 2, "gpt-4o", "z")))
        )
    if name == "gaps":
        rows = records("labels", "a", "")
        return Evidence(judgelab.read(rows.assign(label=rows["label"].mask(rows["item"] < 9))))
    if name == "no gold":
        return Evidence(judgelab.read(records("labels", "ab", "").drop(columns="gold")))
    shape = name if name in ("scores", "pairs") else "labels"
    judges = {"panel": "abc", "two": "ab"}.get(name, "a")
    settings = {"target": {"target": "fail", "effect": 5}, "margin": {"margin": 0.2}}.get(name, {})
    people = "pqr" if name in ("people", "margin", "target") else ""
    return Evidence(judgelab.read(records(shape, judges, people), **settings))


class Edited(Evidence):
    def __init__(self, name, edits, bar=None):
        super().__init__(study(name).frame, bar)
        self.real, self.edits = study(name), edits

    def __getitem__(self, name):
        return self.real[name].assign(**self.edits.get(name, {}))


def span(column, low, high, value=None):
    value = (low + high) / 2 if value is None else value
    return {column: value, f"{column}_low": low, f"{column}_high": high}


def at_p(column, value, p, null=0):
    """An interval around the value that has this two-sided p-value."""
    reach = abs(value - null) * norm.isf(0.025) / norm.isf(p / 2)
    return span(column, value - reach, value + reach)


def kappa(low, high, **more):
    return {"judge_accuracy": span("agreement", low, high) | more}


def person(p, gap=-0.02, level=0.6, margin=0.1, **more):
    """The judge is short of the bar, and `p` is one-sided for its being worse than the margin."""
    beside = at_p("difference", gap, 2 * p, -margin) | span("person", level - 0.02, level + 0.02)
    return kappa(0.5, 0.62) | {"judge_against_person": beside | more}


def raters(alpha, high, low_kappa=0.4, high_kappa=0.5):
    ceiling = {"alpha": alpha, "alpha_high": high, "agreement_low": 0.2}
    others = {"judge_against_person": {"n": 0}, "human_ceiling": ceiling}
    return kappa(low_kappa, high_kappa) | others


def within(n_unusual, low, high):
    return {"judge_accuracy": span("kappa_within", low, high) | {"n_unusual": n_unusual}}


def target(low, high, p):
    beside = at_p("target_difference", -0.02, 2 * p, -0.1)
    return {"judge_accuracy": span("target_kappa", low, high), "judge_against_person": beside}


def drift(p, low, high, **more):
    return kappa(0.4, 0.5, **more) | {"drift": span("difference", low, high) | {"p_holm": p}}


VERDICTS = [
    ("labels", kappa(0.667, 0.8), GOOD),
    ("labels", kappa(0.666, 0.8), OPEN),
    ("labels", kappa(0.5, 0.667), OPEN),
    ("labels", kappa(0.5, 0.666), BAD),
    ("labels", kappa(0.8, 0.9, n_asked=10), GOOD),
    ("labels", kappa(0.8, 0.9, n_asked=9), OPEN),
    ("labels", kappa(0.8, 0.9, n_missing=1, **span("agreement_worst", 0.667, 0.9)), GOOD),
    ("labels", kappa(0.8, 0.9, n_missing=1, **span("agreement_worst", 0.5, 0.6)), OPEN),
    ("people", person(0.045), GOOD),
    ("people", person(0.055), OPEN),
    ("people", person(0.045, n=30), GOOD),
    ("people", person(0.045, n=29), BAD),
    ("people", person(0.045, level=0.65), GOOD),
    ("people", person(0.045, level=0.67), OPEN),
    ("people", person(0.045, level=0.73), OPEN),
    ("people", person(0.045, level=0.75), BAD),
    ("people", person(0.001, gap=-0.15), BAD),
    ("people", person(0.045) | kappa(-0.01, 0.62, agreement=0.56), BAD),
    ("people", person(0.045, gap=-0.12, margin=0.2), BAD),
    ("margin", person(0.045, gap=-0.12, margin=0.2), GOOD),
    ("people", raters(0.33, 0.66), OPEN),
    ("people", raters(0.34, 0.66), BAD),
    ("people", raters(0.33, 0.67), BAD),
    ("people", raters(0.2, 0.3, 0, 0.099), BAD),
    ("people", raters(0.2, 0.3, 0, 0.101), OPEN),
    ("labels", within(10, 0.001, 0.5), GOOD),
    ("labels", within(10, -0.001, 0.101), OPEN),
    ("labels", within(10, -0.001, 0.099), BAD),
    ("labels", within(9, -0.001, 0.099), GOOD),
    ("target", target(0.667, 0.9, 0.4), GOOD),
    ("target", target(0.3, 0.38, 0.045), GOOD),
    ("target", target(0.3, 0.38, 0.055), OPEN),
    ("target", target(0.28, 0.33, 0.045), BAD),
    ("labels", drift(0.016, 0.1, 0.2), GOOD),
    ("labels", drift(0.017, 0.1, 0.2), BAD),
    ("labels", drift(0.016, 0.1, 0.2, n_missing=59), GOOD),
    ("labels", drift(0.016, 0.1, 0.2, n_missing=61), BAD),
]


@pytest.mark.parametrize(("name", "edits", "expected"), VERDICTS)
def test_the_verdict(name, edits, expected):
    assert verdict_of(Edited(name, edits)).verdict[0] == expected


def test_a_person_excuses_no_judge_from_a_raised_bar():
    assert verdict_of(Edited("people", person(0.001), bar=0.668)).verdict[0] == BAD


def alpha(low, high, worst=None):
    return {"panel_agreement": span("alpha", low, high) | span("alpha_worst", worst or low, high)}


def swaps(low, high):
    return {"position_split": span("decisive_consistency", low, high)}


def apart(low, high):
    return {"category_disagreement": span("pairwise_rate", low, high) | {"overall_chance": 0.5}}


@pytest.mark.parametrize(
    ("name", "scope", "edits", "expected"),
    [
        ("no gold", "axis", alpha(0.667, 0.8), "consistent"),
        ("no gold", "axis", alpha(0.666, 0.8), OPEN),
        ("no gold", "axis", alpha(0.5, 0.666), "inconsistent"),
        ("no gold", "axis", alpha(0.7, 0.8, worst=0.666), OPEN),
        ("no gold", "category", apart(0.1, 0.166), "consistent"),
        ("no gold", "category", apart(0.1, 0.167), OPEN),
        ("no gold", "category", apart(0.167, 0.3), "inconsistent"),
        ("pairs", "judge", swaps(0.834, 0.9), "consistent"),
        ("pairs", "judge", swaps(0.833, 0.9), OPEN),
        ("pairs", "judge", swaps(0.7, 0.833), "inconsistent"),
    ],
)
def test_consistency(name, scope, edits, expected):
    assert verdict_of(Edited(name, edits)).query("scope == @scope").verdict.iloc[0] == expected


def effect(table, size, p):
    return {table: span("effect", size - 0.01, size + 0.01) | {"p_holm": p, "in_reference": 0}}


def slots(share, p):
    return {"position_split": {"balanced_a_share": share, "p_value": p, "n_a": 7, "n_b": 3}}


def moved(change, p):
    return {"drift": span("difference", change - 0.01, change + 0.01) | {"p_holm": p}}


def offset(size, p):
    leniency = at_p("leniency", np.array([size, 0.001, -0.001]), np.array([p / 3, 0.9, 0.9]))
    return {"judge_profile": leniency | {"off_reference": [size, 0, 0]}}


def outlier(agreement, p, usual=0.8):
    others = np.array([agreement, usual, usual + 0.01])
    found = at_p("with_panel", others - 1e-9, np.array([p / 3, 0.9, 0.9]), usual + 1e-6)
    return {"judge_profile": found | {"self_alpha_low": 0}, "judge_accuracy": {"agreement": others}}


def weak_category(accuracy, p):
    rows = at_p("accuracy", np.array([accuracy, 0.91, 0.92]), np.array([p / 3, 0.9, 0.9]), 0.9)
    return {"category_accuracy": rows, "judge_accuracy": {"accuracy": 0.9}}


def useless(value, p):
    return kappa(value - 0.01, value + 0.01, accuracy=0.6, baseline=0.5, **at_p("kappa", value, p))


def ranks(low, high, bias=0.0):
    return kappa(0.3, 0.4, **span("r", low, high), **span("bias", bias - 0.01, bias + 0.01))


def differ(gap, p):
    rows = span("difference", gap - 0.01, gap + 0.01) | {"p_holm": p}
    return {"judge_differences": rows, "judge_accuracy": {"agreement": 0.9}}


def beats(gap, p):
    return {"judge_against_person": at_p("difference", gap, p)}


def alt(judge, control):
    return {"alt_test": {"passes": [judge, control, False]}}


def gaps(share, p, difference=0.06, n_filtered=0):
    known = {"share": share, "p_holm": p, "difference": difference, "n_filtered": n_filtered}
    return {"missing_answers": known | {"n_asked": 1000}}


def with_raters(in_reference):
    return {
        "length_bias": effect("length_bias", 0.1, 0.001)["length_bias"]
        | {"in_reference": in_reference}
    }


def categories(*rates):
    return {"category_disagreement": {"pairwise_rate": rates}}


def halo(p):
    return {"ablation": {"detectable": True, "p_holm": p}}


# The words that must be said on the first edit, and must not on the second. "!" is an alarm.
FINDINGS = [
    (
        "pairs",
        "! a favours longer",
        effect("length_bias", 0.06, 0.016),
        effect("length_bias", -0.06, 0.016),
    ),
    (
        "pairs",
        "! a favours shorter",
        effect("length_bias", -0.06, 0.016),
        effect("length_bias", -0.06, 0.017),
    ),
    (
        "pairs",
        "! a favours",
        effect("length_bias", 0.051, 0.001),
        effect("length_bias", 0.049, 0.001),
    ),
    (
        "labels",
        "is higher on longer",
        effect("length_bias", 0.1, 0.001),
        effect("length_bias", -0.1, 0.001),
    ),
    (
        "labels",
        "is lower on longer",
        effect("length_bias", -0.1, 0.001),
        effect("length_bias", 0.1, 0.001),
    ),
    (
        "labels",
        "No judge is shown to be swayed by length",
        effect("length_bias", 0.009, 0.1),
        effect("length_bias", 0.011, 0.1),
    ),
    (
        "pairs",
        "! a favours whichever answer is shown first: it picks slot A in 7",
        slots(0.551, 0.016),
        slots(0.551, 0.017),
    ),
    ("pairs", "shown second", slots(0.449, 0.016), slots(0.451, 0.016)),
    (
        "pairs",
        "No judge is shown to be swayed by the order",
        slots(0.52, 0.051),
        slots(0.52, 0.049),
    ),
    ("labels", "! a's accuracy fell", moved(-0.1, 0.016), moved(-0.1, 0.017)),
    ("labels", "- a's accuracy rose", moved(0.1, 0.016), moved(-0.1, 0.016)),
    ("panel", "! a has a steady offset", offset(0.1, 0.015), offset(0.1, 0.018)),
    ("panel", "! a has a steady offset", offset(-0.052, 0.001), offset(-0.049, 0.001)),
    ("panel", "! a is an outlier", outlier(0.39, 0.016), outlier(0.39, 0.018)),
    ("panel", "! a is an outlier", outlier(0.39, 0.001), outlier(0.41, 0.001)),
    ("panel", "! a is an outlier", outlier(0, 0.001, 0.16), outlier(0, 0.001, 0.14)),
    ("labels", "at its worst", weak_category(0.849, 0.016), weak_category(0.849, 0.018)),
    ("labels", "at its worst", weak_category(0.849, 0.001), weak_category(0.851, 0.001)),
    ("labels", "! a is worse than chance", useless(-0.051, 0.016), useless(-0.051, 0.018)),
    ("labels", "! a is worse than chance", useless(-0.051, 0.001), useless(-0.049, 0.001)),
    ("labels", "! a is not shown to beat chance", useless(0.33, 0.051), useless(0.33, 0.049)),
    ("labels", "! a is not shown to beat chance", useless(0.33, 0.051), useless(0.34, 0.051)),
    (
        "labels",
        "! a does no better",
        kappa(0.1, 0.2, accuracy=0.5, baseline=0.5),
        kappa(0.1, 0.2, accuracy=0.51, baseline=0.5),
    ),
    (
        "labels",
        "a finds",
        {"label_accuracy": {"recall": 0.74}},
        {"label_accuracy": {"recall": 0.76}},
    ),
    ("scores", "backwards", ranks(-0.2, -0.051), ranks(-0.2, -0.049)),
    ("scores", "is not shown to rank", ranks(-0.001, 0.2), ranks(0.001, 0.2)),
    ("scores", "only loosely", ranks(0.1, 0.666), ranks(0.1, 0.668)),
    ("scores", "the items well", ranks(0.668, 0.9), ranks(0.666, 0.9)),
    ("scores", "0.20 above the gold", ranks(0.8, 0.9, 0.2), ranks(0.8, 0.9, -0.2)),
    ("scores", "0.20 below the gold", ranks(0.8, 0.9, -0.2), ranks(0.8, 0.9, 0.2)),
    ("scores", "has an offset", ranks(0.8, 0.9, 0.051), ranks(0.8, 0.9, 0.049)),
    ("two", "b is worse than a", differ(0.1, 0.049), differ(0.1, 0.051)),
    ("two", "it is right less often", differ(0.1, 0.049), differ(0.1, 0.051)),
    (
        "two",
        "b is the most accurate judge",
        differ(-0.1, 0.01),
        differ(0.1, 0.01),
    ),
    ("people", "a beats a person", beats(0.1, 0.049), beats(0.1, 0.051)),
    ("people", "a beats a person", beats(0.1, 0.001), beats(-0.1, 0.001)),
    (
        "target",
        "With low power",
        {"power": {"power_with_error": 0.79}},
        {"power": {"power_with_error": 0.81}},
    ),
    (
        "pairs",
        "more often where the better answer is the longer",
        effect("length_bias", 0.1, 0.001),
        effect("length_bias", -0.1, 0.001),
    ),
    ("people", "! a is swayed", with_raters(0.099), with_raters(0.101)),
    (
        "family",
        "its score is higher on them",
        effect("self_preference", 0.1, 0.016),
        effect("self_preference", 0.1, 0.017),
    ),
    (
        "family",
        "is lower on them, by 10.0 points of the scale (95% interval 9.0 to 11.0)",
        effect("self_preference", -0.1, 0.001),
        effect("self_preference", 0.1, 0.001),
    ),
    ("gaps", "! a gave no usable", gaps(0.01, 0.016), gaps(0.01, 0.017)),
    ("gaps", "! a gave no usable", gaps(0.01, 0.001, 0.051), gaps(0.01, 0.001, 0.049)),
    ("gaps", "- a gave no usable", gaps(0.051, 0.5), gaps(0.049, 0.5)),
    ("gaps", "! A content filter", gaps(0.01, 0.5, n_filtered=26), gaps(0.01, 0.5, n_filtered=25)),
    ("people", "margin of 0.1, passes a. The verdict agrees", alt(True, False), alt(False, False)),
    (
        "margin",
        "0.2, passes no judge. The verdict differs for a: it is good",
        alt(False, False),
        alt(True, False),
    ),
    (
        "people",
        "never reads the items",
        alt(True, True) | person(0.001, -0.15),
        alt(True, False) | person(0.001, -0.15),
    ),
    (
        "people",
        "no allowance for chance",
        alt(True, False) | person(0.001, -0.15),
        alt(True, False),
    ),
    (
        "people",
        "does not look within",
        alt(True, False) | within(10, -0.1, 0.05),
        alt(False, False) | within(10, -0.1, 0.05),
    ),
    ("arms", "! Scoring the axes in one call", halo(0.016), halo(0.017)),
]


def said(name, edits):
    found = findings_of(Edited(name, edits)).itertuples()
    return "\n".join(f"{'!' if x.alarm else '-'} {x.sentence} {x.next_step}" for x in found)


@pytest.mark.parametrize(("name", "words", "where", "where_not"), FINDINGS)
def test_a_finding(name, words, where, where_not):
    assert words in said(name, where)
    assert words not in said(name, where_not)


def test_the_most_and_the_least_disputed_category():
    found = findings_of(Edited("panel", categories(0.2, 0.3, 0.1))).query("kind == 'split rate'")
    assert dict(zip(found.sentence.str[:5], found.subject, strict=True)) == {
        "Most ": "1",
        "Least": "2",
    }


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [(0.7, 0.8, "clear of 0.667"), (0.5, 0.6, "short of 0.667"), (0.6, 0.7, "which spans 0.667")],
)
def test_the_reason_says_on_which_side_of_the_bar(low, high, words):
    assert words in verdict_of(Edited("labels", kappa(low, high))).reason[0]


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        (person(0.045), "But it is as good as a person, given a margin of 0.1"),
        (person(0.055), "It may yet be as good as a person, given a margin of 0.1"),
        (person(0.001, gap=-0.15), "It does worse than a person"),
    ],
)
def test_the_reason_says_on_which_side_of_a_person(edits, words):
    assert words in verdict_of(Edited("people", edits)).reason[0]
