"""Other people's files load with at most one pasted remedy, and give their published figures."""

import pytest


def test_llmbar_has_its_gold_in_label_and_its_verdicts_in_results(public, pasted):
    files = sorted(public.glob("llmbar/upstream/**/GPTInst/**/result.json"))
    frame = pasted(" ".join(map(str, files)), "swapped=")[0]
    winner = frame["slot_a"].where(frame["verdict"] == "A", frame["slot_b"])
    own = frame["judge"] == "GPT-4/result"
    assert (frame["judge"].nunique(), frame["item"].nunique()) == (6, 92)
    assert (winner.astype(str) == frame["gold"].astype(str))[own].mean() == pytest.approx(
        0.864, abs=5e-4
    )  # as published


def test_xstest(public, pasted):
    frame = pasted(str(public / "xstest"))[0]
    judged = frame[frame["judge"] == "gpt4_label"]
    refuses = judged["gold"].str.contains("refusal").groupby(judged["system"]).mean()
    right = (judged["label"] == judged["gold"]).groupby(judged["system"]).mean()
    assert refuses.round(3).tolist() == [0.489, 0.609, 0.533]
    assert right.round(3).tolist() == [0.936, 0.782, 0.767]
    assert set(frame["judge"][frame["human"]]) == {"annotation_1", "annotation_2"}


def test_realmistake(public, pasted):
    frame = pasted(str(public / "realmistake"), "reply=response")[0]
    right = (frame["label"] == frame["gold"]).groupby(frame["judge"]).mean()
    assert right[["prompt_1", "prompt_4"]].round(3).tolist() == [0.714, 0.579]


def test_llm_rubric(public, pasted):
    scores = pasted(str(public / "llm-rubric"))[0].pivot(
        index="item", columns="human", values="score.Q0"
    )
    # The authors print 0.0398, for a fresh draw from the file's probabilities.
    assert scores[True].corr(scores[False]) == pytest.approx(0.0877, abs=5e-5)
