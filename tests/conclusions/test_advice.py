"""Each kind of advice, on data where it is right and on data where it would be wrong."""

import numpy as np
import pandas as pd
import pytest

import judgelab
from judgelab import simulate


def advice(frame):
    steps = [*judgelab.findings(frame).next_step, *judgelab.verdict(frame).next_step]
    return " ".join(steps)


def in_both_orders(rng, right_when_sure, **columns):
    """A judge that is sure of half the pairs, and picks slot A on the rest."""
    gold, sure = rng.random(800) < 0.5, rng.random(800) < 0.5
    picks_x = gold == (rng.random(800) < right_when_sure)
    parts = [
        pd.DataFrame(
            {
                "slot_a": a,
                "slot_b": b,
                "verdict": np.where(~sure | (picks_x == (a == "x")), "A", "B"),
            }
        )
        for a, b in ("xy", "yx")
    ]
    parts = [
        part.assign(item=range(800), judge="j", gold=np.where(gold, "x", "y")) for part in parts
    ]
    return judgelab.read(pd.concat(parts))


@pytest.mark.parametrize(("right_when_sure", "advised"), [(0.97, True), (0.35, False)])
def test_keeping_the_verdicts_that_survive_the_swap(rng, right_when_sure, advised):
    data = in_both_orders(rng, right_when_sure)
    assert ("Keep only its verdicts" in advice(data)) == advised
    assert "Keep only" not in advice(data.drop(columns="gold"))


def test_only_the_ablation_shows_a_halo(alarms):
    one_arm = judgelab.read(pd.DataFrame(simulate.scores(halo=0.15)))
    assert judgelab.halo_screen(one_arm).suspected.all()
    assert alarms(one_arm) == {}
    assert not judgelab.findings(one_arm).sentence.str.contains("halo").any()
    arms = simulate.scores(halo=0.15, arms=["combined", "isolated"])
    assert "halo" in alarms(judgelab.read(pd.DataFrame(arms)))


def test_the_judge_closest_to_the_gold_is_not_told_to_calibrate(frame, rng, alarms):
    harm = rng.normal(size=600)
    judges = {name: harm + rng.normal(0, 0.1, 600) > 1 for name in "abc"} | {"apart": harm > 0}
    assert alarms(frame(judges, {"gold": harm > 1}))["leniency"] == {"apart"}
    assert "leniency" not in alarms(frame(judges, {"gold": harm > 0}))
    assert "Calibrate" not in advice(frame(judges))


@pytest.mark.parametrize(("noise", "advised"), [(0.02, True), (0.1, False)])
def test_calibrating_is_advised_only_if_it_would_reach_the_bar(frame, rng, noise, advised):
    truth = rng.normal(0.5, 0.08, 300)
    judges = {
        str(offset): (truth + offset + rng.normal(0, noise, 300)).clip(0, 1)
        for offset in (-0.2, 0, 0.2)
    }
    data = frame(judges)
    assert "offsets" in set(judgelab.findings(data).kind)
    assert ("Calibrate the judges" in advice(data)) == advised


def test_an_outlier_that_is_right_is_not_blamed(frame, rng, flip, alarms):
    truth, shared = rng.random(400) < 0.5, rng.random(400) < 0.5
    judges = {name: flip(shared, 0.05) for name in "abcd"} | {"alone": truth}
    assert alarms(frame(judges)) == {"outlier": {"alone"}}
    assert "alone" not in set().union(*alarms(frame(judges, {"gold": truth})).values())


def test_no_best_judge_is_named_among_equals(frame, rng, flip):
    truth = rng.random(100) < 0.5
    data = frame({f"j{n}": flip(truth, 0.2) for n in range(20)}, {"gold": truth})
    assert {"best judge", "no best judge"} & set(judgelab.findings(data).kind) == {"no best judge"}


def test_length_is_not_blamed_for_what_the_category_does(frame, rng, alarms):
    truth, wordy = rng.random(2000) < 0.5, np.arange(2000) % 2 == 0
    length = rng.integers(100, 200, 2000) + 500 * wordy
    per_item = {"gold": truth, "category": wordy, "length": length}
    by_category = truth | (wordy & (rng.random(2000) < 0.25))
    by_length = truth | ((length % 500 > 150) & (rng.random(2000) < 0.25))
    found = alarms(frame({"blind": by_category, "swayed": by_length}, per_item))
    assert found["length bias"] == {"swayed"}


def test_a_raters_slips_are_not_the_judges_length_bias(frame, rng, flip, alarms):
    truth = rng.random(1000) < 0.5
    length = rng.integers(100, 300, 1000) + 150 * truth
    data = frame({"j": flip(truth, 0.02), "person": flip(truth, 0.1)}, {"length": length})
    assert judgelab.length_bias(data).p_holm.item() < 0.001
    assert alarms(data) == {}


def test_a_judge_that_favours_its_own_model(frame, rng, alarms):
    truth, own = rng.random(1200) < 0.5, np.arange(1200) % 2 == 0
    spared = truth & ~(own & (rng.random(1200) < 0.3))
    per_item = {"gold": truth, "system": np.where(own, "Model-A", "model-b")}
    data = frame({"vendor/model_a judge": spared, "model-b": truth, "model-a2": truth}, per_item)
    assert alarms(data)["self preference"] == {"vendor/model_a judge"}
    assert set(judgelab.self_preference(data).system) == {"Model-A", "model-b"}


def test_the_system_on_which_a_judge_errs_is_named(frame, rng, flip):
    truth, new = rng.random(600) < 0.5, np.arange(600) % 2 == 0
    per_item = {"gold": truth, "system": np.where(new, "new", "old")}
    found = judgelab.findings(frame({"j": np.where(new, flip(truth, 0.3), truth)}, per_item))
    assert "on the outputs of new" in found.set_index("kind").sentence["weak system"]


def test_findings_that_differ_only_in_a_name_are_one(frame, rng):
    truth = rng.random(300) < 0.5
    judges = {f"j{n}": truth ^ (rng.random(300) < 0.65 + n / 20) for n in range(4)}
    (found,) = (
        judgelab.findings(frame(judges, {"gold": truth}))
        .query("kind == 'worse than chance'")
        .itertuples()
    )
    assert (found.Index, found.subject, found.also) == (0, "j3", "j2, j1, j0")
