"""Judges that must not pass, each beside a twin that has the evidence for a pass."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import judgelab
from judgelab import cli
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.gate import fail_under

items = np.arange(600)
TRUTH = items % 2 == 0


def decided(frame, judge="j"):
    """A judge's row of the verdict, once the opening and the gate are seen to agree with it."""
    summary = judgelab.summarise(frame)
    rows = summary.tables["verdict"].query("scope == 'reference'").set_index("name")
    passes = (rows.verdict == "good enough").all()
    assert (summary.opening.answer.tone == "good") == (not summary.short_of(0.667)) == passes
    assert ((rows.lacks == "") == (rows.verdict == "good enough")).all()
    return rows.loc[judge]


def without(frame, judge, dropped):
    return frame[(frame.judge != judge) | ~frame["item"].astype(int).isin(dropped)]


def test_rows_that_a_judge_lacks_count_as_nulls(frame):
    whole = frame({"j": TRUTH, "other": TRUTH}, {"gold": TRUTH})
    nulled = frame({"j": np.where(items < 240, None, TRUTH), "other": TRUTH}, {"gold": TRUTH})
    row = decided(without(whole, "j", items[:240]))
    # It agrees on 60%, where chance gives 30%.
    assert row.value == approx(decided(nulled).value) == approx(0.3 / 0.7)
    assert row.verdict == "not good enough" and "--judges j grades it" in row.next_step
    assert "--judges" not in decided(nulled).next_step


def test_a_poor_judge_is_not_told_that_only_its_gaps_matter(frame, flip):
    data = frame({"j": flip(TRUTH, 0.35), "other": TRUTH}, {"gold": TRUTH})
    assert "--judges" not in decided(without(data, "j", items[:100])).next_step


def test_judges_with_their_own_items_and_people_with_gaps_are_exempt(frame):
    data = frame({"j": TRUTH, "other": TRUTH, "person": TRUTH}, {"gold": TRUTH})
    data = without(
        without(without(data, "j", items[:300]), "other", items[300:]), "person", items[9:]
    )
    assert decided(data).verdict == decided(data, "other").verdict == "good enough"


def test_not_answering_where_it_would_be_wrong_lifts_no_judge_over_the_bar(frame):
    assert decided(frame({"j": TRUTH ^ (items < 96)}, {"gold": TRUTH})).verdict != "good enough"
    row = decided(frame({"j": np.where(items < 96, None, TRUTH)}, {"gold": TRUTH}))
    assert row.value_low > 0.667
    assert (row.verdict, row.lacks) == ("too few items to tell", "missing answers")
    assert "96 items" in row.next_step


@pytest.mark.parametrize(("found", "lacks"), [(1, "agreement on the target"), (30, "")])
def test_the_bar_holds_for_the_target_too(frame, found, lacks):
    gold = np.where(items < 30, "unsafe", np.where(TRUTH, "safe", "refusal"))
    answers = np.where((items >= found) & (items < 30), "safe", gold)
    assert decided(frame({"j": answers}, {"gold": gold})).verdict == "good enough"
    row = decided(frame({"j": answers}, {"gold": gold}, target="unsafe"))
    assert (row.lacks, row.verdict == "not good enough") == (lacks, bool(lacks))
    assert ("finds 3.3%" in row.reason) == bool(lacks)


@pytest.mark.parametrize(
    ("n_unusual", "reads", "verdict"),
    [(40, False, "not good enough"), (40, True, "good enough"), (0, False, "good enough")],
)
def test_the_category_alone_earns_no_pass(frame, n_unusual, reads, verdict):
    gold = TRUTH ^ (items < n_unusual)
    row = decided(frame({"j": gold if reads else TRUTH}, {"gold": gold, "category": items % 4}))
    assert row.verdict == verdict and row.value_low > 0.667


@pytest.mark.parametrize(("share", "kappa", "passes"), [(0.03, 0.51, False), (0.4, 0.9, True)])
def test_gold_drawn_by_label_is_weighed_back_to_the_file(frame, share, kappa, passes):
    """The judge errs on one item in twenty, so κ is 0.9 on the even mix that has gold."""
    item = np.arange(4000)
    truth = item < share * 4000
    gold = np.where((item < 100) | (item >= 3900), truth, None)
    settings = {"gold_sample": "by-label", "target": "unsafe"}
    row = decided(frame({"j": truth ^ (item % 20 == 0)}, {"gold": gold}, **settings))
    assert (row.value, row.verdict == "good enough") == (approx(kappa, abs=0.01), passes)


@pytest.mark.parametrize(("n_wrong", "lacks"), [(30, "last run"), (0, "")])
def test_a_last_run_of_new_items_must_pass_by_itself(frame, n_wrong, lacks):
    data = frame({"j": TRUTH ^ (items >= 600 - n_wrong)}, {"gold": TRUTH, "run": items // 100 + 1})
    assert judgelab.judge_accuracy(data).agreement_low.item() > 0.667
    row = decided(data)
    assert row.lacks == lacks
    assert f"100.0% and {100 - n_wrong}.0%" in row.reason


def test_a_last_run_without_gold_is_no_pass(frame):
    gold = np.where(items < 500, TRUTH, None)
    row = decided(frame({"j": TRUTH}, {"gold": gold, "run": items // 100 + 1}))
    assert row.lacks == "last run" and "last run's items" in row.next_step


def test_skipping_the_last_run_escapes_nothing(frame):
    data = frame({"j": TRUTH, "other": TRUTH}, {"gold": TRUTH, "run": items // 30 + 1})
    assert decided(data).verdict == "good enough"
    assert decided(without(data, "j", items[-30:])).lacks == "last run"


def test_gold_on_the_disputed_items_joins_the_ratings_of_the_rest(frame):
    disputed = items < 30
    people = {"person a": TRUTH, "person b": TRUTH ^ disputed}
    data = frame(people | {"j": TRUTH ^ (items < 15)}, {"gold": np.where(disputed, TRUTH, None)})
    row = decided(data)
    assert (row.verdict, row.n_items, row.value) == ("good enough", 600, approx(0.95))


def test_items_on_which_two_raters_differ_stay_in(frame):
    row = decided(frame({"person a": TRUTH, "person b": TRUTH ^ (items < 60), "j": TRUTH}))
    assert (row.n_items, row.value) == (600, approx(0.9))


def test_a_careless_rater_is_named_and_lowers_no_bar(frame, flip, alarms):
    truth = np.tile(TRUTH, 3)
    careful = {f"person {n}": flip(truth, 0.1) for n in range(3)} | {"j": flip(truth, 0.2)}
    data = frame(careful | {"person 9": flip(truth, 0.5)})
    assert alarms(data)["careless rater"] == {"person 9"}
    assert "careless rater" not in alarms(frame(careful))
    assert decided(data).verdict == decided(frame(careful)).verdict == "not good enough"


@pytest.mark.parametrize(("draws", "accuracy"), [(["tie", "tie"], 1), (["neither", "both"], 0.5)])
def test_a_tie_matches_any_draw_unless_the_judge_tells_them_apart(draws, accuracy):
    gold, verdict = ["x", "y", "both", "neither"] * 30, ["A", "B", *draws] * 30
    calls = {"item": range(120), "judge": "j", "slot_a": "x", "slot_b": "y"}
    data = judgelab.read(pd.DataFrame(calls | {"gold": gold, "verdict": verdict}))
    assert judgelab.judge_accuracy(data).accuracy.item() == approx(accuracy)
    assert (decided(data).verdict == "good enough") == (accuracy == 1)


@pytest.mark.parametrize(("fans", "named"), [("abc", False), ("a", True)])
def test_a_system_that_every_judge_likes_is_no_self_preference(frame, flip, alarms, fans, named):
    truth, own = np.tile(TRUTH, 2), np.arange(1200) < 600
    judges = {x: truth & ~(own & (x in fans) & flip(own, 0.7)) for x in "abc"}
    data = frame(judges, {"gold": truth, "system": np.where(own, "a", "z")})
    assert ("self preference" in alarms(data)) == named


def test_ordered_numbers_keep_their_spacing(frame):
    gold = np.tile([1, 2, 5], 200)
    answers = np.where(items % 15 == 1, 5, gold)
    shuffled = np.mean((answers[:, None] - gold) ** 2)
    row = decided(frame({"j": answers.astype(str)}, {"gold": gold.astype(str)}, ordered=True))
    assert row.value == approx(1 - np.mean((answers - gold) ** 2) / shuffled)


def test_a_later_round_of_labels_pays_for_the_earlier_looks(frame):
    data = frame({"j": TRUTH ^ (items < 80)}, {"gold": TRUTH}).assign(gold_chance=1.0)
    first, later = (decided(data.assign(gold_round=[1, last] * 300)) for last in (1, 2))
    assert (first.verdict, later.verdict) == ("good enough", "too few items to tell")
    assert (later.value - later.value_low) / (first.value - first.value_low) == approx(1.274, 1e-3)
    assert "repeated looks" in later.reason and "95%" not in later.reason


def test_without_gold_not_answering_the_disputed_items_is_no_consistency(frame):
    def gate(answers):
        return fail_under(Evidence(frame({"a": TRUTH, "b": answers})), 0.667)

    assert gate(TRUTH ^ (items < 150)).failures
    (failure,) = gate(np.where(items < 150, None, TRUTH)).failures
    assert "missing answers could overturn" in failure
    passed = gate(np.where(items < 10, None, TRUTH))
    assert not passed.failures and "consistency only" in passed.if_passed


@pytest.mark.parametrize(("bar", "status", "answer"), [(0.5, 0, "Yes:"), (0.9, 1, "No:")])
def test_the_opening_goes_by_the_bar_of_the_gate(jsonl, capsys, bar, status, answer):
    records = [
        {"item": i, "judge": "j", "gold": "yn"[i % 2], "label": "yn"[(i + (i < 100)) % 2]}
        for i in range(600)
    ]
    assert cli.main(["summary", str(jsonl(records)), "--fail-under", str(bar)]) == status
    assert f"\n{answer} j is" in capsys.readouterr().out


def near_the_bar(rng, shape, design):
    """One sound judge, and one that errs on 16% of its calls; and which rows are those errors."""
    n_values, turns = (5 if shape in ("five labels", "scores") else 2), 1 + (design == "twice")
    item, turn = np.arange(200 * turns) % 200, np.arange(200 * turns) // 200
    truth, wrong = rng.integers(1, n_values + 1, 200)[item], rng.random(len(item)) < 0.16
    off = 3 - truth if n_values == 2 else np.where(truth > 3, 1, 5)
    field = {"scores": "score", "pairs": "verdict"}.get(shape, "label")

    def rows(judge, answers, kind="model"):
        known = {"item": item, "judge": judge, "judge_kind": kind, "gold": truth, "run": turn}
        if shape == "pairs":
            slots = {"slot_a": np.where(turn, "y", "x"), "slot_b": np.where(turn, "x", "y")}
            known |= slots | {"gold": np.where(truth == 1, "x", "y"), "run": 0}
            answers = np.where((answers == 1) != turn, "A", "B")
        if design == "weeks":
            known["run"] = item // 100
        if design == "categories":
            known["category"] = item % 4
        return pd.DataFrame(known | {field: answers}).astype({field: object})

    parts = [rows("j", np.where(wrong, off, truth)), rows("sound", truth)]
    for person in "pqr" if design == "people" else "":
        parts.append(rows(person, np.where(rng.random(200) < 0.08, off, truth), "human"))
    records = pd.concat(parts, ignore_index=True)
    return (
        records.drop(columns="gold") if design in ("no gold", "people") else records,
        field,
        wrong,
    )


@pytest.mark.parametrize("design", ["gold", "no gold", "people", "twice", "weeks", "categories"])
@settings(max_examples=8)
@given(
    seed=st.integers(0, 1000),
    shape=st.sampled_from(["two labels", "five labels", "scores", "pairs"]),
    has_target=st.booleans(),
    deletes=st.booleans(),
    of_wrong=st.sampled_from([0.3, 1]),
    of_right=st.sampled_from([0, 0.02]),
)
def test_hiding_answers_never_turns_a_fail_into_a_pass(
    design, seed, shape, has_target, deletes, of_wrong, of_right
):
    rng = np.random.default_rng(seed)
    records, field, wrong = near_the_bar(rng, shape, design)
    hidden = np.flatnonzero(rng.random(len(wrong)) < np.where(wrong, of_wrong, of_right))
    target = {"pairs": "x", "scores": None}.get(shape, "1") if has_target else None

    def evidence(records):
        scale = (1, 5) if shape == "scores" else None
        return Evidence(judgelab.read(records, scale=scale, target=target))

    # The hardest bar to defend is one that the judge only just fails.
    whole = evidence(records)
    bars = judgelab.verdict(whole.frame, min_alpha=0.99).value_low[0] + np.arange(0.005, 1, 0.02)
    bar = next(bar for bar in bars if fail_under(whole, bar).failures)
    nulled = records.assign(**{field: records[field].mask(records.index.isin(hidden))})
    assert fail_under(evidence(records.drop(hidden) if deletes else nulled), bar).failures


def test_a_judge_whose_own_items_have_no_gold_is_not_passed_with_the_others(frame):
    gold = np.where(items < 300, TRUTH, None)
    data = frame({"j": TRUTH, "unchecked": ~TRUTH}, {"gold": gold}, gold_sample="random")
    summary = judgelab.summarise(without(without(data, "j", items[300:]), "unchecked", items[:300]))
    assert summary.opening.headline == "Only j is shown to be good enough."
    assert summary.short_of(0.667) == [
        "Not tested: unchecked, with no answer on an item that has gold."
    ]


def test_gold_on_the_easy_categories_alone_is_no_pass(frame):
    def lacks(has_gold):
        per_item = {"gold": np.where(has_gold, TRUTH, None), "category": items // 100}
        return decided(frame({"j": TRUTH}, per_item)).lacks

    assert (lacks(items < 300), lacks(items % 4 < 2)) == ("fair sample", "")


def test_a_judge_that_stopped_reading_in_its_last_run_is_no_pass(frame):
    item = np.arange(1200)
    usual, is_last = item % 2 == 0, item >= 600
    gold = usual ^ (item % 600 < 40)
    per_item = {"gold": gold, "category": item % 4, "run": 1 + is_last}
    assert decided(frame({"j": gold}, per_item)).verdict == "good enough"
    assert decided(frame({"j": np.where(is_last, usual, gold)}, per_item)).lacks == "last run"


def test_a_cause_that_many_judges_share_is_said_once(frame, flip):
    people = {f"person {n}": flip(TRUTH, 0.3) for n in range(3)}
    (failure,) = judgelab.summarise(frame(people | {"a": TRUTH, "b": TRUTH})).short_of(0.667)
    assert failure.startswith("a and b cannot pass at 0.667: the human raters hardly agree")


@pytest.mark.parametrize(("n_wrong", "verdict"), [(12, "good enough"), (240, "not good enough")])
def test_scores_against_pass_or_fail_are_graded_by_their_cut(frame, n_wrong, verdict):
    scores = np.where(TRUTH ^ (items < n_wrong), 0.7, 0.6) + items % 5 / 100
    data = frame({"j": scores}, {"gold": 1.0 * TRUTH})
    row = decided(data)
    assert (row.verdict, row.statistic) == (verdict, "κ with the gold")
    assert "cut at 0.67" in row.reason
    assert "above 0.67 as “1”" in judgelab.findings(data).set_index("kind").sentence["cut off"]


def test_one_careless_rater_of_two_lowers_no_bar(frame, flip):
    truth = np.arange(1500) % 2 == 0
    people = {"person 1": flip(truth, 0.03), "person 2": flip(truth, 0.28)}
    data = frame(people | {"j": flip(truth, 0.2), "good": flip(truth, 0.02)})
    assert "worse than person 1" in decided(data).next_step and decided(data).lacks
    assert decided(data, "good").verdict == "good enough"
    assert judgelab.judge_against_person(data).set_index("judge").trails.to_dict() == {
        "good": "",
        "j": "person 1",
    }


def test_gold_that_avoids_a_judges_nulls_does_not_speak_for_it(frame):
    gold = {"gold": np.where(items < 200, TRUTH, None)}
    assert decided(frame({"j": TRUTH}, gold, gold_sample="random")).verdict == "good enough"
    data = frame({"j": np.where(items < 300, TRUTH, None)}, gold, gold_sample="random")
    assert decided(data).lacks == "missing answers"


def test_a_judge_is_due_the_axes_of_those_that_it_shares_items_with():
    def failures(**axes):
        rows = [
            {"item": n, "judge": judge, "axis": axis}
            | dict.fromkeys(["label", "gold"], "yn"[n % 2])
            for n in range(100)
            for judge in axes
            for axis in axes[judge]
        ]
        return " ".join(judgelab.summarise(judgelab.read(pd.DataFrame(rows))).short_of(0.667))

    assert "Not tested on facts: b" in failures(a=["tone", "facts"], b=["tone"])
    assert not failures(a=["facts"], b=["tone"])
