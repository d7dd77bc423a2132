"""Designs in which a judge could be graded too kindly: the value that each should give."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import judgelab
from judgelab.analyses.core import absent

ITEMS = np.arange(600)
TRUTH = ITEMS % 2 == 0


def said(judge, answers, **columns):
    field = "label" if answers.dtype == bool else "score"
    given = np.where(answers, "yes", "no") if answers.dtype == bool else answers
    if "gold" in columns:
        columns["gold"] = pd.Series(columns["gold"]).map({True: "yes", False: "no"})
    return pd.DataFrame({"item": range(len(answers)), "judge": judge, field: given} | columns)


def read(*parts, **settings):
    return judgelab.read(pd.concat(parts, ignore_index=True), **settings)


def graded(*parts, **settings):
    return judgelab.judge_accuracy(read(*parts, **settings)).set_index("judge")


def test_the_public_rows_give_the_table():
    frame = read(said("j", TRUTH ^ (ITEMS < 60), gold=TRUTH, length=ITEMS))
    rows = judgelab.graded(frame)
    assert (rows.right == (rows.answer == rows.reference)).all() and rows.longer.sum() == 300
    assert np.average(rows.right, weights=rows.weight) == approx(0.9)


def test_an_absent_row_is_a_null_and_at_worst_is_wrong():
    frame = read(said("j", TRUTH, gold=TRUTH)[120:], said("k", TRUTH, gold=TRUTH))
    row = judgelab.judge_accuracy(frame).iloc[0]
    assert (row.n, row.n_asked, row.n_missing, row.n_absent) == (480, 600, 120, 120)
    assert (row.agreement_answered, row.agreement, row.agreement_worst) == approx((1, 2 / 3, 0.6))
    gaps = judgelab.missing_answers(frame).iloc[0]
    assert (gaps.n_absent, gaps.share, gaps.reasons) == (120, 0.2, "no row (120)")


def test_an_absent_order_is_a_null_but_having_fewer_runs_is_not():
    pair = {"item": ITEMS, "gold": np.where(TRUTH, "x", "y")}
    calls = [
        pd.DataFrame(pair | {"judge": judge, "run": run, "slot_a": a, "slot_b": b})
        for judge, run in (("j", 1), ("k", 1), ("k", 2))
        for a, b in ("xy", "yx")
    ]
    calls = [x.assign(verdict=np.where(x.gold == x.slot_a, "A", "B")) for x in calls]
    assert graded(*calls).n_missing.sum() == 0
    row = graded(calls[0], calls[1][120:], *calls[2:]).loc["j"]
    assert (row.n_absent, row.agreement_worst) == (120, approx(0.8))


def test_in_a_crowd_a_sample_of_the_nulls_stands_for_them_all(monkeypatch):
    truth = np.random.default_rng(0).random(600) < 0.5
    crowd = [said(f"j{n}", truth, gold=truth)[(ITEMS - n) % 10 < 2] for n in range(10)]
    whole = graded(*crowd)
    monkeypatch.setattr(absent, "MOST_NULLS", 100)
    sampled = graded(*crowd)
    assert set(sampled.n_absent) == set(whole.n_absent) == {480}
    assert list(sampled.agreement) == approx(list(whole.agreement), abs=0.005)


@pytest.mark.parametrize("scores", [False, True])
def test_the_interval_for_gold_drawn_by_label_holds_the_files_own_kappa(scores):
    """The label is 10% of the file, and the judge errs on 5%: κ = 1 − 0.05 / 0.212."""
    rows = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        truth = rng.random(2000) < 0.1
        answers = truth ^ (rng.random(2000) < 0.05)
        is_drawn = pd.Series(truth).groupby(truth).cumcount() < 100
        calls = said("j", 0.6 * answers + 0.3 * rng.random(2000) if scores else answers)
        gold = pd.Series(1 * truth if scores else np.where(truth, "yes", "no")).where(is_drawn)
        rows.append(graded(calls.assign(gold=gold), gold_sample="by-label"))
    rows, kappa = pd.concat(rows), 1 - 0.05 / 0.212
    assert rows.agreement.median() == approx(kappa, abs=0.05)
    assert ((rows.agreement_low < kappa) & (kappa < rows.agreement_high)).mean() >= 0.9
    assert rows.baseline.mean() == approx(0.9, abs=0.02)


@pytest.mark.parametrize("column", ["category", "system"])
@pytest.mark.parametrize(
    ("has_gold", "sampling"), [(ITEMS < 180, "selected"), (ITEMS % 5 == 0, "unknown")]
)
def test_gold_that_gathers_in_some_kinds_of_item_is_a_selection(column, has_gold, sampling):
    kinds = {column: [f"kind {n}" for n in ITEMS // 20]}
    calls = said("j", TRUTH, gold=pd.Series(TRUTH).where(has_gold), **kinds)
    assert graded(calls).sampling.item() == sampling


def test_runs_of_different_items_are_compared_unpaired():
    wrong = (ITEMS < 30) | (ITEMS >= 510)
    row = judgelab.drift(read(said("j", TRUTH ^ wrong, gold=TRUTH, run=ITEMS // 300))).iloc[0]
    assert (row.paired, row.n, row.n_labelled) == (False, 0, 600)
    assert (row.accuracy_a, row.accuracy_b, row.difference) == approx((0.9, 0.7, -0.2))
    margin = 1.96 * np.sqrt((0.9 * 0.1 + 0.7 * 0.3) / 300)
    assert row.difference_high - row.difference_low == approx(2 * margin, rel=0.03)


def test_a_judge_and_a_person_on_the_target_alone():
    people = [said(x, TRUTH, judge_kind="human") for x in "pq"]
    frame = read(*people, said("j", TRUTH ^ (ITEMS < 60), judge_kind="model"), target="yes")
    assert judgelab.judge_against_person(frame).target_difference.item() == approx(-0.2)


def test_a_cut_that_only_fits_its_own_items_earns_nothing():
    rng = np.random.default_rng(0)
    noise = [said(f"j{n}", rng.random(40)).assign(gold=ITEMS[:40] % 3 // 2) for n in range(30)]
    assert judgelab.cut_off(read(*noise)).accuracy.mean() < 27 / 40


def favour(extra, systems, **more):
    """Scores of 120 outputs, to which each judge adds so much per system."""
    quality, system = np.random.default_rng(0).random(120) / 2, np.resize(systems, 120)
    parts = [said(x, quality + np.resize(extra[x], 120), system=system) for x in extra]
    parts = [x.assign(gold=quality) if more.get("gold") else x for x in parts]
    return judgelab.self_preference(read(*parts)).set_index("judge")


def test_a_judges_favour_for_its_family_is_not_blamed_on_the_others():
    extra = {"gpt-4o": [0.25, 0, 0], "claude-3-opus": [0.1] * 3, "gemini-pro": [0] * 3}
    found = favour(extra, ["gpt-4o-mini", "claude-3-haiku", "llama-3"])
    assert found.effect.to_dict() == approx({"gpt-4o": 0.25, "claude-3-opus": 0}, abs=1e-6)
    assert set(found.relation) == {"family"} and found.system["gpt-4o"] == "gpt-4o-mini"


def test_between_two_rivals_only_the_gold_says_whose_favour_it_is():
    extra = {"alder": [0.3, 0], "birch": [0, 0]}
    blind, found = (favour(extra, ["alder", "birch"], gold=gold) for gold in (False, True))
    assert list(blind.effect) == approx([0.3, 0.3]) and (blind.note != "").all()
    assert list(found.effect) == approx([0.3, 0], abs=1e-6) and found.against["birch"] == "gold"


@pytest.mark.parametrize("own", ["a", "z"])
def test_a_lone_judge_of_pairs_is_set_against_the_gold(own):
    """It is always right where its own is better, and right on 60% where the other is."""
    gold, verdict = np.where(TRUTH, own, "m"), np.where(TRUTH | (ITEMS < 240), "A", "B")
    calls = {"item": ITEMS, "judge": own, "slot_a": own, "slot_b": "m"}
    frame = read(pd.DataFrame(calls | {"gold": gold, "verdict": verdict}))
    row = judgelab.self_preference(frame).iloc[0]
    assert (row.effect, row.against) == (approx(0.4), "gold")
