"""A plan never contradicts what the pilot's gold shows, and a budget always gets an answer."""

import numpy as np
import pytest

import judgelab

ITEMS = np.arange(400)
TRUTH = ITEMS % 2 == 0
GOLD = {"gold": np.where(ITEMS < 100, TRUTH, None)}


def next_step(data, **settings):
    return judgelab.summarise(data, **settings).opening.next_step


def test_coins_beside_a_good_judge_do_not_spoil_its_plan(frame, flip):
    good, costs = flip(TRUTH, 0.03), {"spend": 2000, "label_cost": 20, "gold_sample": "random"}
    panel = frame({"good": good, "x": flip(TRUTH, 0.5), "y": flip(TRUTH, 0.5)}, GOLD, **costs)
    best, alone = (
        judgelab.designs(x).iloc[0] for x in (panel, frame({"good": good}, GOLD, **costs))
    )
    assert (best.without, best.n_judges, best.width) == ("x, y", 1, pytest.approx(alone.width))
    assert "with 1 judge (not x, y)" in next_step(panel)


def test_no_calls_are_advised_from_a_judge_that_the_gold_contradicts(frame):
    fair, biased = (frame({"j": x}, GOLD, gold_sample="random") for x in (TRUTH, ITEMS % 4 < 3))
    assert "judge 2,000 new items" in next_step(fair, spend=2000)
    assert next_step(biased, spend=2000).startswith("With 2,000 to spend, buy labels")


def test_a_budget_that_buys_no_plan_is_told_why(frame):
    assert "no plan: it needs a budget that buys 10" in next_step(frame({"j": TRUTH}), spend=5)


def test_a_coin_gets_no_credit_for_what_the_category_tells(frame, flip):
    data = frame(
        {"coin": flip(TRUTH, 0.5)}, GOLD | {"category": np.where(flip(TRUTH, 0.1), "a", "b")}
    )
    assert judgelab.labels_saved(data, gold_sample="random").labels_saved[0] < 10
