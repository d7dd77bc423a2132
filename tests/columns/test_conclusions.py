"""The verdict and the findings say what the tables, which the other tests check, give."""

import pytest

import judgelab

from .compare import That, check, on, saying, table_of
from .records import read
from .textbook import Interval

WORDS = {"reference": ("good enough", "not good enough"), "else": ("consistent", "inconsistent")}
WORST_FIRST = ["not good enough", "too few items to tell", "good enough"]


def interval(row, name):
    return Interval(row[name], row[f"{name}_low"], row[f"{name}_high"], exact=True)


def decided(scope, name, axis, statistic, n, found, bar, in_percent=False):
    passes, fails = WORDS.get(scope, WORDS["else"])
    verdict = passes if found.low >= bar else fails if found.high < bar else "too few items to tell"
    shown = [f"{found.value:.1%}"] if in_percent else [f"{found.value:.{x}f}" for x in (2, 3)]
    steps = {
        "good enough": "Use it",
        "consistent": "not yet accurate",
        "too few items to tell": "items",
    }
    return {
        "scope": scope,
        "name": name,
        "axis": axis,
        "verdict": verdict,
        "statistic": saying(statistic),
        "n_items": n,
        "value": found,
        "threshold": bar,
        "cause": "",
        "lacks": That("empty only for a pass", lambda lacks: (lacks == "") == (verdict == passes)),
        "reason": That(
            f"one of {shown}", lambda text: any(f"is {x} " in text.replace("−", "-") for x in shown)
        ),
        "next_step": saying(steps.get(verdict, ".")),
    }


def expected_verdicts(data, bar):
    def rows(name):
        return table_of(name, data).to_dict("records")

    def axis(row):
        return row["axis"] if data.is_scores else None

    for row in rows("judge_accuracy"):
        n, found = row["n_asked"], interval(row, "agreement")
        tests = [decided("reference", row["judge"], axis(row), "κ with the gold", n, found, bar)]
        if "target_kappa" in row:
            found = interval(row, "target_kappa")
            tests.append(decided("reference", row["judge"], axis(row), "the rest", n, found, bar))
        yield min(tests, key=lambda test: WORST_FIRST.index(test["verdict"]))
    for row in rows("axis_kappa"):
        found = interval(row, "alpha")
        yield decided("axis", row["axis"], axis(row), "α between", row["n_items"], found, bar)
    for row in [] if data.is_scores else rows("category_disagreement"):
        apart, n = interval(row, "pairwise_rate"), row["n_paired"]
        found = Interval(1 - apart.value, 1 - apart.high, 1 - apart.low, exact=True)
        needed = 1 - (1 - bar) * row["overall_chance"]
        yield decided("category", row["category"], None, "pairwise", n, found, needed, True)


def first_run_only(data):
    return data.frame[data.frame["run"] == 1]


@on("labels")
@pytest.mark.parametrize("bar", [0.2, 0.45, 0.667])
def test_verdict(data, bar):
    table = judgelab.verdict(data.frame, min_alpha=bar)
    check(table, expected_verdicts(data, bar), "scope", "name")
    assert list(table["scope"].unique()) == ["reference", "axis", "category"]
    assert table["verdict"][:3].map(WORST_FIRST.index).is_monotonic_increasing


@on("scores")
def test_the_verdict_on_scores_goes_axis_by_axis_and_compares_runs(data):
    rows = list(expected_verdicts(data, 0.667))
    for row in table_of("judge_profile", data).to_dict("records"):
        n, found = row["n_repeated"], interval(row, "self_alpha")
        rows.append(decided("judge", row["judge"], row["axis"], "its runs", n, found, 0.667))
    table = judgelab.verdict(data.frame)
    # Where a judge's accuracy moved between runs, its last run decides.
    moved = table_of("drift", data).query("p_holm < 0.05 / 3")
    for run in moved.to_dict("records"):
        judge, axis, found = run["judge"], run["axis"], interval(run, "agreement_b")
        place = [(x["scope"], x["name"], x["axis"]) for x in rows].index(("reference", judge, axis))
        rows[place] = decided("reference", judge, axis, "last run", run["n_labelled"], found, 0.667)
    check(table, rows, "scope", "name", "axis")


@on("both orders")
def test_the_verdict_on_a_judge_in_both_orders_is_its_swap_consistency(data):
    table = judgelab.verdict(first_run_only(data)).query("scope == 'judge'")
    rows = []
    for row in table_of("position_split", data).to_dict("records"):
        n, found = row["n_decisive"], interval(row, "decisive_consistency")
        rows.append(decided("judge", row["judge"], None, "swap", n, found, 1.667 / 2, True))
    check(table, rows, "name")


@on("digits by people")
def test_a_judge_below_the_bar_is_good_enough_if_it_is_as_good_as_a_person(data):
    table = judgelab.verdict(data.frame, min_alpha=0.9).query("scope == 'reference'")
    against = table_of("judge_against_person", data).set_index("judge")
    assert against["difference_low"]["bee"] > -0.1
    assert against["difference_high"]["ant"] < 0
    assert (table["value_low"] < 0.9).all()
    verdicts = table.set_index("name")["verdict"]
    assert (verdicts["bee"], verdicts["ant"]) == ("good enough", "not good enough")


def test_findings():
    """Two judges answer backwards, on 90 and 80 of 100 items, and a third is right on 95."""
    records = [
        {"item": item, "judge": judge, "gold": "yes" if item % 5 < 2 else "no"}
        | {"label": "yes" if (item % 5 < 2) == (item < right) else "no"}
        for judge, right in {"ant": 20, "bee": 95, "cat": 10}.items()
        for item in range(100)
    ]
    frame = read(records)
    table = judgelab.findings(frame)
    rows = [
        {
            "analysis": "judge_accuracy",
            "kind": "worse than chance",
            "subject": "cat",
            "sentence": saying("cat is worse", "on 10.0%", "“no” is right on 60.0%", "ant (20.0%"),
            "next_step": saying("Do not rely on it"),
            "alarm": True,
            "also": "ant",
        },
        {
            "analysis": "judge_accuracy",
            "kind": "accuracy",
            "subject": "bee",
            "sentence": saying("bee is right on 95.0%", "100 items"),
            "next_step": "",
            "alarm": False,
            "also": "",
        },
        {
            "analysis": "judge_differences",
            "kind": "worse judge",
            "subject": "cat",
            "sentence": saying(
                "cat is worse than bee", "85.0 points", "ant (75.0 points below bee"
            ),
            "next_step": "",
            "alarm": False,
            "also": "ant",
        },
    ]
    check(table[table["kind"].isin([row["kind"] for row in rows])], rows, "kind")
    assert table["kind"][0] == "worse than chance"
    assert table["alarm"].is_monotonic_decreasing
    assert list(table["subject"][table["kind"] == "best judge"]) == ["bee"]
