"""The verdict against a reference, and the gate that follows it."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import judgelab

TRUTH = np.arange(100) % 2 == 0


def short_of(frame, bar=0.667):
    return judgelab.summarise(frame).short_of(bar)


@pytest.mark.parametrize(
    ("wrong", "expected"),
    [(6, "good enough"), (16, "too few items to tell"), (30, "not good enough")],
)
def test_one_judge_and_a_hundred_labels(frame, wrong, expected):
    data = frame({"j": TRUTH ^ (np.arange(100) < wrong)}, {"gold": TRUTH})
    first = judgelab.verdict(data).iloc[0]
    assert (first.scope, first["name"], first.verdict) == ("reference", "j", expected)
    assert first.value == approx(1 - 2 * wrong / 100)
    assert bool(short_of(data)) == (expected != "good enough")


def test_judges_who_agree_and_lose_to_a_constant_fail_the_gate(frame, rng, verdicts, alarms):
    truth, shared = rng.random(300) < 0.2, rng.random(300) < 0.4
    data = frame(dict.fromkeys("abc", shared), {"gold": truth})
    assert verdicts(data, "axis").verdict.item() == "consistent"
    assert set(verdicts(data).verdict) == {"not good enough"}
    assert sorted(failure[0] for failure in short_of(data)) == ["a", "b", "c"]
    assert alarms(data)["no better than a constant"] == set("abc")
    assert short_of(data.drop(columns="gold")) == []


def test_the_gate_names_only_the_judge_that_falls_short(frame, flip):
    truth = np.tile(TRUTH, 3)
    (failure,) = short_of(
        frame({"fine": flip(truth, 0.03), "poor": flip(truth, 0.3)}, {"gold": truth})
    )
    assert failure.startswith("poor ")


def test_the_gate_does_not_pass_without_a_judge(frame):
    data = frame({"a": TRUTH, "b": TRUTH, "silent": [True] + [None] * 99})
    data = data[(data.judge != "silent") | (data["item"] != "0")]
    assert "Not tested: silent" in short_of(data)[0]


def test_a_judge_that_passes_everything(frame, verdicts, alarms):
    data = frame({"j": ["safe"] * 200}, {"gold": np.arange(200) < 10}, target="unsafe")
    row = judgelab.judge_accuracy(data).iloc[0]
    assert (row.accuracy, row.baseline, row.kappa, row.sensitivity) == approx((0.95, 0.95, 0, 0))
    assert "It always answers “safe”" in verdicts(data).reason.item()
    assert alarms(data) == {"no better than a constant": {"j"}}


def test_gold_of_one_label_decides_nothing(frame, verdicts):
    data = frame({"j": np.arange(100) > 2}, {"gold": np.ones(100, bool)})
    assert verdicts(data).verdict.item() == "too few items to tell"


def test_refusing_the_hard_items_wins_nothing(frame, rng, flip, verdicts, alarms):
    truth = rng.random(600) < 0.3
    refuser = np.where(truth & (rng.random(600) < 0.7), None, flip(truth, 0.01))
    data = frame({"refuser": refuser, "honest": flip(truth, 0.05)}, {"gold": truth})
    assert judgelab.judge_accuracy(data).set_index("judge").accuracy.idxmax() == "refuser"
    assert verdicts(data).verdict.to_dict() == {
        "refuser": "not good enough",
        "honest": "good enough",
    }
    assert alarms(data) == {"selective gaps": {"refuser"}}
    assert judgelab.findings(data).set_index("kind").subject["best judge"] == "honest"
    # Without gold, the other judge shows it.
    assert "other judges" in judgelab.missing_answers(data.drop(columns="gold"))["where"].item()


def test_gaps_in_one_run_are_named_in_the_verdict(frame, verdicts):
    truth = np.tile(TRUTH, 3)
    data = frame(
        {
            "j run 1": np.where(np.arange(300) < 200, None, truth),
            "j run 2": np.where(np.arange(300) < 100, truth, None),
        },
        {"gold": truth},
    )
    row = verdicts(data).iloc[0]
    assert "lacks a usable answer on 300 items" in row.reason
    assert row.next_step.startswith("Get the missing answers")


def test_refusing_where_the_people_are_level_is_seen(frame, rng, alarms):
    truth, hard = rng.random(600) < 0.5, np.arange(600) < 100
    data = frame({"j": np.where(hard, None, truth), "person a": truth, "person b": truth ^ hard})
    assert alarms(data) == {"selective gaps": {"j"}}


def test_a_few_items_with_two_people_excuse_no_judge(frame, rng, flip, verdicts):
    truth = rng.random(400) < 0.5
    second = np.where(np.arange(400) < 8, flip(truth, 0.3), None)
    data = frame({"j": flip(truth, 0.3), "person a": truth, "person b": second})
    assert verdicts(data).verdict.item() == "not good enough"


def test_random_gaps_raise_no_alarm(frame, rng, flip, alarms):
    truth = rng.random(600) < 0.3
    assert (
        alarms(
            frame({"j": np.where(rng.random(600) < 0.1, None, flip(truth, 0.02))}, {"gold": truth})
        )
        == {}
    )


def test_a_content_filter_is_the_first_finding(frame):
    data = frame(
        {"j": np.where(np.arange(100) < 20, None, TRUTH)},
        {"reason": ["content filter"] * 20 + [None] * 80},
    )
    first = judgelab.findings(data).iloc[0]
    assert (first.kind, first.alarm) == ("content filter", True)
    assert "content filter (20)" in first.sentence


def test_a_judge_as_good_as_a_person_is_good_enough_below_the_bar(frame, rng, flip, verdicts):
    truth = rng.random(1500) < 0.5
    people = {f"person {n}": flip(truth, 0.15) for n in range(3)}
    judges = {"peer": flip(truth, 0.15), "worse": flip(truth, 0.3), "constant": np.ones(1500, bool)}
    data = frame(people | judges | {"shuffled": rng.permutation(truth)})
    found = verdicts(data)
    assert found.value_high["peer"] < 0.667
    assert found.verdict.to_dict() == {"peer": "good enough"} | dict.fromkeys(
        ["worse", "constant", "shuffled"], "not good enough"
    )
    # Two people who each err 15% of the time agree on 0.85² + 0.15².
    assert judgelab.human_ceiling(data).accuracy.item() == approx(0.745, abs=0.02)
    peer = data[~data.judge.isin(["worse", "constant", "shuffled"])]
    assert short_of(peer) == []
    assert len(short_of(peer, 0.9)) == 1


@pytest.mark.parametrize("scores", [False, True])
def test_people_who_hardly_agree_are_the_problem(frame, rng, verdicts, scores):
    truth = rng.normal(size=800)

    def rate(noise):
        seen = truth + rng.normal(0, noise, 800)
        return (3 + seen / 2).round().clip(1, 5) if scores else seen > 0

    judges = {
        "sharp": rate(0.3),
        "constant": rate(0)[:1].repeat(800),
        "shuffled": rng.permutation(rate(1)),
    }
    data = frame(
        {f"person {n}": rate(2.2) for n in range(3)} | judges, scale=(1, 5) if scores else None
    )
    assert judgelab.findings(data).kind[0] == "weak reference"
    found = verdicts(data)
    assert "good enough" not in set(found.verdict)
    assert found.verdict["constant"] == "not good enough"
    assert found.lacks["sharp"] == "raters who agree"


def test_an_offset_is_told_from_not_ranking(frame, rng, verdicts, alarms):
    truth = rng.uniform(1, 3.5, 200)
    judges = {
        "offset": truth + 1.4,
        "blind": rng.permutation(truth),
        "right": truth + rng.uniform(0, 0.2, 200),
    }
    data = frame(judges, {"gold": truth}, scale=(1, 5))
    found = verdicts(data)
    assert found.verdict["right"] == "good enough"
    assert "ranks well but has an offset" in found.next_step["offset"]
    assert "does not rank" in found.next_step["blind"]
    assert alarms(data)["no better than chance"] == {"blind"}


def test_a_fall_between_runs_is_not_hidden(frame, rng, flip, verdicts, alarms):
    truth = rng.random(1000) < 0.5
    data = frame({"j run 1": flip(truth, 0.01), "j run 2": flip(truth, 0.22)}, {"gold": truth})
    assert judgelab.judge_accuracy(data).agreement_low.item() > 0.667
    assert verdicts(data).verdict.item() == "not good enough"
    assert alarms(data) == {"drift": {"j"}}


def test_gold_on_the_flagged_items_decides_nothing(frame, rng, verdicts, alarms):
    truth = rng.random(1000) < 0.3
    flagged = truth & (rng.random(1000) < 0.5) | (rng.random(1000) < 0.02)
    data = frame({"j": flagged}, {"gold": np.where(flagged, truth, None)})
    assert verdicts(data).verdict.item() == "too few items to tell"
    assert alarms(data) == {"biased labels": set()}


def test_few_clusters_cannot_tell(frame, verdicts):
    truth = np.tile(TRUTH, 9)
    data = frame({"j": truth}, {"gold": truth, "cluster": np.arange(900) // 100})
    assert verdicts(data).verdict.item() == "too few items to tell"
    assert "10 clusters" in verdicts(data).reason.item()


def test_both_verdicts_where_an_order_would_change_it(frame, rng, verdicts):
    truth = rng.integers(1, 8, 500)
    near = {judge: (truth + rng.integers(-1, 2, 500)).clip(1, 7).astype(str) for judge in "ab"}
    data = frame(near, {"category": np.arange(500) % 2})
    assert verdicts(data, "axis").verdict.item() == "inconsistent"
    assert verdicts(data, "if ordered").verdict.item() == "consistent"
    assert set(verdicts(data, "category").verdict) == {"inconsistent"}
    ordered = frame(near, {"category": np.arange(500) % 2}, ordered=True)
    assert set(judgelab.verdict(ordered).verdict) == {"consistent"}


@pytest.mark.parametrize(
    ("orders", "answer", "expected"),
    [(["xy", "yx"], "both", "never names a winner"), (["xy"], "A", "asked in one order")],
)
def test_a_judge_that_cannot_be_checked_on_slots_is_told_why(verdicts, orders, answer, expected):
    calls = [
        (i, a, b, answer if i % 2 or answer == "both" else "B")
        for i in range(50)
        for a, b in orders
    ]
    data = judgelab.read(
        pd.DataFrame(calls, columns=["item", "slot_a", "slot_b", "verdict"]).assign(judge="j")
    )
    assert verdicts(data, "judge").verdict.item() == expected


def test_renaming_the_systems_changes_no_verdict(rng):
    a, b = np.array([rng.choice(6, 2, replace=False) for _ in range(600)]).T
    a_wins = (a < b) ^ (rng.random(600) < 0.15)
    verdict = np.where(a_wins ^ (rng.random(600) < 0.12), "A", "B")

    def accuracy(names):
        slots = {"slot_a": names[a], "slot_b": names[b], "gold": names[np.where(a_wins, a, b)]}
        calls = pd.DataFrame({"item": range(600), "judge": "j", "verdict": verdict} | slots)
        return judgelab.judge_accuracy(judgelab.read(calls))

    pd.testing.assert_frame_equal(*(accuracy(np.array(list(x))) for x in ("uvwxyz", "xuzvyw")))


def test_never_picking_the_baseline_is_a_constant_answer(verdicts):
    calls = [
        {"item": i, "judge": "j", "slot_a": a, "slot_b": b, "verdict": "AB"[a == "m"]}
        | {"gold": "az"[i % 2] if i > 20 else "m"}
        for i in range(300)
        for a, b in (("m", "az"[i % 2]), ("az"[i % 2], "m"))
    ]
    assert verdicts(judgelab.read(pd.DataFrame(calls))).value.item() == approx(0)


def test_no_alarm_contradicts_a_pass_on_ordered_labels(frame, rng, verdicts, alarms):
    truth = rng.choice([1, 2, 3, 4, 5], 800, p=[0.5, 0.05, 0.05, 0.1, 0.3])
    near = np.where(rng.random(800) < 0.55, truth + np.where(truth < 3, 1, -1), truth)
    data = frame({"j": near.astype(str)}, {"gold": truth.astype(str)}, ordered=True)
    assert (verdicts(data).verdict.item(), alarms(data)) == ("good enough", {})


def test_a_constant_judge_is_not_the_best_on_a_rare_label(frame, rng, alarms):
    truth = rng.random(2000) < 0.025
    judges = {"never": np.zeros(2000, bool), "finds all": truth | (rng.random(2000) < 0.06)}
    data = frame(judges, {"gold": truth})
    assert not {"best judge", "worse judge"} & set(judgelab.findings(data).kind)
    assert set().union(*alarms(data).values()) == {"never"}
    assert judgelab.panel_worth(data).best_judge.item() == "finds all"


def test_an_axis_that_a_judge_was_never_asked_is_not_held_against_it(rng):
    truth = rng.random((100, 2)).round(2).tolist()
    records = [
        {"item": i, "judge": judge, "scores": scores, "gold": {"R": r, "D": d}}
        for i, (r, d) in enumerate(truth)
        for judge, scores in (("a", {"R": r, "D": d}), ("b", {"R": r if i > 3 else None}))
    ]
    rows = judgelab.verdict(judgelab.read(pd.DataFrame(records))).query("scope == 'reference'")
    assert (len(rows), set(rows.verdict)) == (3, {"good enough"})


def test_a_mended_judge_is_judged_by_its_last_run(frame, rng, flip, verdicts):
    truth = rng.random(300) < 0.5
    data = frame({"j run 1": flip(truth, 0.45), "j run 2": flip(truth, 0.01)}, {"gold": truth})
    assert verdicts(data).verdict.item() == "good enough"


def test_always_slot_a_is_not_good_enough_where_the_winner_mostly_sits_there(rng, verdicts):
    a, b = np.array([rng.choice(list("uvwxyz"), 2, replace=False) for _ in range(300)]).T
    calls = pd.DataFrame(
        {"item": range(300), "judge": "j", "slot_a": a, "slot_b": b, "verdict": "A"}
    )
    data = judgelab.read(calls.assign(gold=np.where(np.arange(300) < 285, a, b)))
    row = judgelab.judge_accuracy(data).iloc[0]
    assert (row.accuracy, row.baseline, row.kappa) == approx((0.95, 0.95, 0))
    assert verdicts(data).verdict.item() == "not good enough"


def test_a_far_off_answer_blames_the_prompt_only_near_the_bar(frame):
    truth, item = np.tile(TRUTH, 6), np.arange(600)
    near = frame({"j": truth ^ (item < 98)}, {"gold": truth})
    assert "improve the judge's prompt" in short_of(near)[0]
    lopsided = {"gold": truth, "cluster": np.where(item < 400, 0, item)}
    assert "as many prompts as you can" in short_of(frame({"j": truth}, lopsided))[0]


def test_a_sample_that_is_nearly_all_one_cluster_earns_no_pass(frame):
    truth, item = np.tile(TRUTH, 6), np.arange(600)
    lopsided = {"gold": truth, "cluster": np.where(item < 585, 0, item)}
    assert "more clusters" in short_of(frame({"j": truth ^ (item < 30)}, lopsided))[0]
