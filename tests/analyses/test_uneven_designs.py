"""Runs that are not tidy: stray orders, uneven repeats, sparse panels and gold on chosen items."""

import numpy as np
import pytest
from pytest import approx

import judgelab
from judgestats import corrected_mean, predict


def record(item, judge, **fields):
    return {"item": item, "judge": judge, **fields}


@pytest.mark.parametrize(
    "stray",
    [
        [],
        [("s", "j", "xy", "A"), ("s", "k", "yx", "A")],
        [("0", "third", "xy", "A"), ("0", "third", "yx", "B")],
    ],
)
def test_a_stray_order_does_not_turn_a_shared_slot_bias_into_agreement(pairs, stray):
    rng = np.random.default_rng(0)
    calls = [
        (str(i), judge, "xy" if i % 2 else "yx", "A" if rng.random() < 0.95 else "B")
        for i in range(400)
        for judge in "jk"
    ]
    frame = pairs(calls + stray)
    pair = judgelab.noise_floor(frame).iloc[0]
    assert (pair.kappa, pair.kappa_within_slot) == approx((0, 0), abs=0.1)
    assert judgelab.verdict(frame).verdict[0] == "inconsistent"


def test_one_swapped_pair_does_not_hide_a_slot_bias(pairs):
    calls = [(str(i), "j", "xy" if i % 2 else "yx", "A") for i in range(300)]
    assert judgelab.verdict(pairs([*calls, ("1", "j", "yx", "B")])).verdict[0] == "inconsistent"


def test_judges_who_always_contradict_themselves_are_an_inconsistent_panel(pairs):
    calls = [(str(i), j, order, "A") for i in range(50) for j in "jk" for order in ("xy", "yx")]
    assert set(judgelab.verdict(pairs(calls)).verdict) == {"inconsistent"}


def test_a_repeated_item_weighs_no_more(frame_of):
    records = [
        record(i, "j", run=run, slot_a=a, slot_b=b, verdict="A" if (a == "x") == (i < 20) else "B")
        for i in range(100)
        for run in range(10 if i < 20 else 1)
        for a, b in ("xy", "yx")
    ]
    frame = frame_of(records, target="x")
    assert judgelab.win_rate(frame).win_rate[0] == approx(0.2)
    assert judgelab.position_split(frame).fail_in_a[0] == approx(0.8)


def test_a_win_rate_that_half_rests_on_one_item_is_wide(pairs):
    calls = [(str(i), "j", "xy", "A" if i % 10 else "B") for i in range(200)]
    assert judgelab.win_rate(pairs([*calls, ("s", "j", "yx", "B")])).win_rate_low[0] < 0.5


def test_gold_on_the_flagged_items_alone_gives_no_rate(frame_of):
    bad = {"label": "bad", "gold": "bad"}
    records = [
        record(i, j, **(bad if i < 50 else {"label": "ok"})) for i in range(500) for j in "jk"
    ]
    frame = frame_of(records, target="bad")
    assert np.isnan(judgelab.corrected_rate(frame).rate[0])
    assert "biased labels" in set(judgelab.findings(frame).kind)


def test_the_corrected_mean_covers_on_skewed_scores():
    rng, held = np.random.default_rng(0), []
    for _ in range(400):
        truth = (rng.random(500) < 0.1) * rng.integers(1, 5, 500) / 4
        judged = np.where(rng.random((500, 3)) < 0.15, rng.random((500, 3)), truth[:, None])
        truth[rng.choice([20, 50]) :] = np.nan
        ones, group, item = np.ones(500), np.zeros(500, int), np.arange(500)
        guess = predict(truth, ones, judged, group - 1, group, item)
        found = corrected_mean(truth, guess)
        held.append(found.low <= 0.1 * 2.5 / 4 <= found.high)
    assert np.mean(held) >= 0.93


def test_human_ties_count_as_half_and_are_reported(frame_of):
    records = [record(i, "model", label="bad") for i in range(40)]
    for i in range(40):
        records.append(record(i, "one", label="bad", judge_kind="human"))
        records.append(record(i, "two", label="ok" if i < 10 else "bad", judge_kind="human"))
    frame = frame_of(records, target="bad")
    assert judgelab.corrected_rate(frame).rate[0] == approx(35 / 40)
    row = judgelab.judge_accuracy(frame).iloc[0]
    assert row.accuracy == approx(35 / 40) and "level on 10 items" in row.note


@pytest.mark.parametrize("step", [1, -1])
def test_humans_are_read_in_the_panels_arm(frame_of, step):
    records = [
        record(1, "model", label="a", arm="combined"),
        record(1, "rater", label="a", arm="combined", judge_kind="human"),
        record(1, "rater", label="b", arm="isolated", judge_kind="human"),
    ]
    assert judgelab.judge_accuracy(frame_of(records[::step])).accuracy[0] == 1


def test_a_clean_sparse_panel_is_not_told_to_calibrate(frame_of):
    rng = np.random.default_rng(0)
    records = [
        record(i, judge, scores={"x": rng.random()})
        for i in range(200)
        for judge in rng.choice(150, 2, replace=False)
    ]
    frame = frame_of(records)
    assert "offsets" not in set(judgelab.findings(frame).kind)
    assert "Calibrate" not in judgelab.verdict(frame).next_step[0]


def test_an_option_is_not_missed_where_it_never_came_up(frame_of):
    records = [record(i, "j", label="ok") for i in range(500)]
    records += [record(i + 500, "k", label="bad" if i % 2 else "ok") for i in range(50)]
    assert not judgelab.findings(frame_of(records)).alarm.any()


def test_equals_are_not_ranked(frame_of):
    records = [
        record(i, j, label="a", gold="a", category=f"c{i % 2}") for i in range(6) for j in "jk"
    ]
    sentences = judgelab.findings(frame_of(records)).sentence
    assert not sentences.str.contains("highest|lowest|Most|Least").any()


def test_letter_case_does_not_decide_which_system_comes_first(pairs):
    assert judgelab.win_rate(pairs([("1", "j", ("OLD", "new"), "A")])).system[0] == "new"
