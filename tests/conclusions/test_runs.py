"""Gates on files with several runs: the one that broke cannot hide among the others."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import judgelab
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.release import Need, decisions

ITEMS = np.arange(1500)
TRUTH = ITEMS % 2 == 0


def weeks(frame, names, broken, gold=True):
    """Each run has its own items. In one of them, `j` is wrong on three in ten."""
    run = ITEMS // 300
    answers = {"j": TRUTH ^ ((run == broken) & (ITEMS % 10 < 3))} | ({} if gold else {"k": TRUTH})
    data = frame(answers, {"run": np.array(names)[run]} | ({"gold": TRUTH} if gold else {}))
    return judgelab.summarise(data).short_of(0.667)


@pytest.mark.parametrize("gold", [True, False])
@pytest.mark.parametrize(
    "names",
    [
        pd.date_range("2026-12-07", periods=5, freq="7D").strftime(form)
        for form in ("%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%G-W%V", "nightly-%Y-%m-%d")
    ]
    + [pd.date_range("2026-09", periods=5, freq="MS").strftime("%b %Y")]
    + [[f"run {n}" for n in range(8, 13)]],
)
def test_the_last_run_is_the_last_in_time(frame, names, gold):
    assert weeks(frame, names, broken=4, gold=gold)
    assert not weeks(frame, names, broken=3, gold=gold)


@pytest.mark.parametrize("gold", [True, False])
def test_where_names_give_no_order_any_run_may_be_the_last(frame, gold):
    names = ["9f3c", "41ab", "c0de", "77e1", "b2b2"]
    assert all(weeks(frame, names, broken, gold) for broken in range(5))
    assert not weeks(frame, names, broken=None, gold=gold)


def release(rows):
    evidence = Evidence(judgelab.read(rows, baseline="old", trust_judges=True))
    return decisions(evidence, 2)[0]


def test_every_run_counts_in_the_release_gate():
    rows = pd.MultiIndex.from_product(
        [range(500), ["old", "new"], [1, 2, 3]], names=["item", "system", "run"]
    ).to_frame(index=False)
    rows = rows.assign(judge="j", label=np.where(rows["item"] % 5, "pass", "fail"))
    assert not release(rows).lacks

    later = rows.eval("system == 'new' and run > 1")
    worse = rows.assign(label=rows["label"].mask(later & (rows["item"] % 10 == 1), "fail"))
    assert release(worse)["loss"] == approx(0.1 * 2 / 3) and release(worse).lacks
    assert Need.ANSWERS in release(worse[~later]).lacks
