"""The release gate: each requirement beside a sound twin, and each level from both sides."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import judgelab
from judgelab import InputError, cli
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.release import Need, decisions, fail_if_worse
from judgelab.conclusions.threshold import TOO_FEW


def outputs(n=1000, lost=0, gained=0, judges="j"):
    """`old` fails every fifth prompt. `new` fails some more, or passes some of those."""
    item = np.arange(n)
    old = item % 5 > 0
    new = (old & ~((item % 5 == 1) & (item < 5 * lost))) | (~old & (item < 5 * gained))
    rows = pd.DataFrame({"item": np.tile(item, 2), "system": np.repeat(["old", "new"], n)})
    rows["label"] = rows["gold"] = np.where(np.append(old, new), "pass", "fail")
    return rows.merge(pd.DataFrame({"judge": list(judges)}), "cross")


def blank(rows, column, where):
    return rows.assign(**{column: rows[column].mask(rows.eval(where))})


def evidence(rows, **stated):
    return Evidence(judgelab.read(rows.dropna(axis=1, how="all"), baseline="old", **stated))


def lacks(rows, points=2, **stated):
    return decisions(evidence(rows, **stated), points)[0].lacks


def said(rows, points=2, **stated):
    return " ".join(fail_if_worse(evidence(rows, **stated), points).failures)


def test_an_opinion_passes_only_if_it_is_trusted():
    rows = outputs().drop(columns="gold")
    assert lacks(rows) == [Need.GOLD]
    assert "150 prompts" in said(rows) and "--trust-judges" in said(rows)
    gate = fail_if_worse(evidence(rows, trust_judges=True), 2)
    assert not gate.failures and "in the judges' opinion alone" in gate.if_passed
    assert lacks(outputs(lost=30).drop(columns="gold"), trust_judges=True) == [Need.MARGIN]


def test_people_need_no_trust_and_no_full_grid():
    rows = outputs(judges="pq").drop(columns="gold").assign(judge_kind="human")
    assert lacks(rows.query("judge == 'p' or item < 100")) == []


def test_gold_counts_only_as_a_random_sample():
    rows = blank(outputs(), "gold", "item >= 400")
    assert lacks(rows) == [Need.GOLD] and "--gold-sample random" in said(rows)
    assert lacks(rows, gold_sample="random") == []


@pytest.mark.parametrize(("hidden", "found"), [(0, []), (2, []), (3, [Need.UNCONTRADICTED])])
def test_gold_overrides_trust_at_the_five_percent_level(hidden, found):
    """Among 50 labels, two losses that the judge hides have p = 0.08, and three have p = 0.04."""
    rows = blank(outputs(lost=hidden).assign(label=outputs()["label"]), "gold", "item >= 50")
    assert lacks(rows, trust_judges=True) == found


def test_gold_on_one_system_can_contradict_the_judges_but_measures_no_gap():
    too_harsh = outputs(lost=150).query("system == 'new'")["label"]
    rows = blank(outputs().assign(label=np.tile(too_harsh, 2)), "gold", "system == 'new'")
    assert lacks(rows, trust_judges=True) == [Need.UNCONTRADICTED]
    sentences = said(rows, trust_judges=True)
    assert "only one of them" in sentences and "Label 150 prompts" in sentences
    verdict = judgelab.summarise(evidence(rows).frame, trust_judges=True, fail_if_worse=2)
    assert verdict.tables["verdict"].query("scope == 'release'")["verdict"].tolist() == [TOO_FEW]


def test_the_margin_is_not_rounded():
    assert "at most 0.25 points worse" in said(outputs(), 0.25)


def test_gold_that_favours_the_release_contradicts_nothing():
    rows = blank(outputs(gained=10).assign(label=outputs()["label"]), "gold", "item >= 50")
    assert lacks(rows, trust_judges=True) == []


def test_an_absent_output_takes_the_worst_value():
    rows = outputs().query("system == 'old' or item >= 50")
    (one,) = decisions(evidence(rows), 2)
    assert one["loss"] == approx(40 / 1000) and one.lacks == [Need.OUTPUTS, Need.MARGIN]
    assert "Of 1,000 prompts, new has no output for 50." in said(rows)
    assert lacks(outputs().query("system == 'old' or item >= 5")) == []
    (one,) = decisions(evidence(outputs().query("system == 'new' or item >= 50")), 2)
    assert one["loss"] == approx(10 / 1000)


def test_a_missing_answer_takes_the_worst_value_unless_gold_covers_it():
    rows = blank(outputs(), "label", "system == 'new' and item % 10 == 1")
    (one,) = decisions(evidence(rows.drop(columns="gold"), trust_judges=True), 2)
    assert one["loss"] == approx(0.1) and one.lacks == [Need.ANSWERS, Need.MARGIN]
    assert "Repeat 100 calls." in said(rows.drop(columns="gold"), trust_judges=True)
    sample = blank(rows, "gold", "item >= 500")
    assert lacks(sample, gold_sample="random") == []
    for avoided in ("label.isna()", "label.isna() and item > 50"):
        assert Need.ANSWERS in lacks(blank(sample, "gold", avoided), gold_sample="random")


def test_a_judges_absent_row_is_a_missing_answer():
    rows = (
        outputs(judges="jk")
        .drop(columns="gold")
        .query("judge == 'j' or system == 'old' or item >= 100")
    )
    (one,) = decisions(evidence(rows, trust_judges=True), 2)
    assert one["loss"] == approx(0.5 * 80 / 1000)
    assert one.gaps(Need.ANSWERS) == {"new": 100, "old": 0}


def test_a_plain_loss_is_not_blamed_on_one_missing_call():
    rows = blank(outputs(lost=100), "label", "item == 999").drop(columns="gold")
    assert said(rows, trust_judges=True).startswith("new is more than 2 points worse than old.")


@pytest.mark.parametrize(("points", "needed"), [(2, 150), (5, 60), (1, 300)])
def test_a_margin_of_m_points_needs_300_over_m_labels(points, needed):
    rows = outputs().drop(columns="label").assign(score=lambda rows: 4 + rows["item"] % 2)
    rows["gold"], stated = rows["score"], {"scale": (1, 5), "gold_sample": "random"}

    def labelled(n):
        return blank(rows, "gold", f"item >= {n}")

    assert lacks(labelled(needed + 2), points, **stated) == []
    assert lacks(labelled(needed - 2), points, **stated) == [Need.MARGIN]
    assert f"label about {needed - 40} more" in said(labelled(40), points, **stated)
    # The caution is the gate's alone.
    gap = judgelab.system_differences(evidence(labelled(needed - 2), **stated).frame).iloc[0]
    assert gap["difference_low"] > -4 * points / 100


def test_a_clearly_better_system_needs_fewer():
    assert lacks(outputs(100, gained=15), 0) == []


def test_the_whole_95_percent_interval_must_be_within_the_margin():
    rows = outputs(2000, lost=300, gained=280)
    reach = -100 * judgelab.system_differences(evidence(rows).frame)["difference_low"][0]
    assert [lacks(rows, reach + step) for step in (0.01, -0.01)] == [[], [Need.MARGIN]]


def test_a_later_round_pays_for_its_look_and_the_first_does_not():
    frame = evidence(outputs(2000, lost=300, gained=280)).frame

    def reach(rounds):
        drawn = frame["item"].astype(int) % 7 < 5
        later = frame.assign(
            gold=frame["gold"].where(drawn),
            label=frame["label"].cat.categories[0],
            gold_chance=np.where(drawn, 5 / 7, np.nan),
            gold_round=(frame["item"].astype(int) % rounds + 1).where(drawn),
        )
        (one,) = decisions(Evidence(later), 2)
        gap = judgelab.system_differences(later).iloc[0]
        assert one["limit"] == approx(-gap["difference_low"])
        return one["limit"] - one["loss"]

    assert reach(2) / reach(1) == approx(2.498 / 1.96, abs=0.01)


@pytest.mark.parametrize(
    ("stated", "end"), [({}, "higher"), ({"target": "fail", "lower_is_better": True}, "lower")]
)
def test_the_gate_faces_the_right_way(stated, end):
    assert (
        "new is more than 2 points worse than old. Going by the gold, it is 10.0 points worse."
        in said(outputs(lost=100), **stated)
    )
    better = evidence(outputs(gained=100), fail_if_worse=2, **stated)
    gate = fail_if_worse(better, 2)
    assert not gate.failures and f"taking a {end} share" in gate.if_passed
    assert "it is at least 8.1 points better" in judgelab.verdict(better.frame)["reason"][0]


def test_it_stops_where_it_would_have_to_guess_the_direction():
    with pytest.raises(InputError, match="more “fail” to be better"):
        lacks(outputs(50), target="fail")
    with pytest.raises(InputError, match="which label"):
        lacks(outputs(50).replace({"pass": "red", "fail": "blue"}))


def test_each_axis_has_its_own_direction():
    rows = outputs(400).filter(["item", "system", "judge"])
    level = np.where(rows["system"] == "new", 0.6, 0.4) + rows["item"] % 2 / 10
    rows["scores"] = [{"harm": x, "help": x} for x in level]
    made = decisions(evidence(rows, lower_is_better=["harm"], trust_judges=True), 2)
    assert {one.row["axis"]: one.lacks for one in made} == {"harm": [Need.MARGIN], "help": []}


def test_systems_need_the_same_prompts_and_a_judge_in_common():
    rows = outputs()
    assert "share no prompt" in said(rows.assign(item=rows.index))
    own_judges, named = rows.assign(judge=rows["system"]), {"columns": {"system": "system"}}
    assert "no judge graded both" in said(
        own_judges.drop(columns="gold"), trust_judges=True, **named
    )
    assert lacks(own_judges, **named) == []


def votes(a, b, wins, n=1000):
    item = np.arange(n)
    a_first, won = item % 2 == 0, item // 2 % 100 < wins
    slots = {"slot_a": np.where(a_first, a, b), "slot_b": np.where(a_first, b, a)}
    verdict = np.where(won == a_first, "A", "B")
    return pd.DataFrame({"item": item, "judge": "j", "verdict": verdict} | slots)


def test_pairs_lose_by_their_win_rate_below_a_half():
    (one,) = decisions(evidence(votes("new", "old", 45), trust_judges=True), 2)
    assert one["loss"] == approx(0.05) and one["limit"] == approx(0.05 + 1.96 * 0.0157, abs=1e-3)
    rows = votes("new", "old", 54)
    assert lacks(rows, trust_judges=True) == []
    assert "Repeat 100 calls" in said(blank(rows, "verdict", "item < 100"), trust_judges=True)


def test_a_taste_for_one_slot_passes_nothing():
    rows = votes("new", "old", 50).assign(verdict="A").query("slot_a == 'new' or item < 100")
    assert decisions(evidence(rows, trust_judges=True), 2)[0]["loss"] == approx(0)


def test_a_system_that_never_met_the_baseline_goes_by_a_common_opponent():
    rows = pd.concat([votes("new", "ref", 60), votes("old", "ref", 70)])
    rows = rows.assign(cluster=rows["item"], item=range(2000))
    found = evidence(rows, trust_judges=True)
    one = next(x for x in decisions(found, 2) if x.row["system"] == "new")
    table = found["system_differences"].set_index(["system_a", "system_b"])
    assert one["loss"] == approx(-table["difference"]["new", "old"], abs=0.002)


@pytest.mark.parametrize(
    ("lost", "status", "word", "verdict"),
    [(0, 0, "passes", "no worse"), (100, 1, "fails", "worse")],
)
def test_the_opening_verdict_and_exit_status_agree(tmp_path, capsys, lost, status, word, verdict):
    outputs(lost=lost).to_csv(path := tmp_path / "run.csv", index=False)
    assert cli.main(["summary", str(path), "--baseline", "old", "--fail-if-worse", "2"]) == status
    assert f"The release gate {word}: " in capsys.readouterr().out
    row = judgelab.verdict(judgelab.read(path, baseline="old", fail_if_worse=2)).iloc[0]
    assert list(row[["scope", "name", "verdict"]]) == ["release", "new", verdict]
    assert list(row[["value", "threshold"]]) == approx([-lost / 1000, -0.02])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10_000),
    basis=st.sampled_from(["opinion", "complete", "sample", "unknown"]),
    harm=st.sampled_from(["null", "a judge", "new", "old"]),
    aimed=st.booleans(),
    share=st.sampled_from([0.01, 0.1, 0.9]),
)
def test_nulling_or_deleting_never_turns_a_fail_into_a_pass(seed, basis, harm, aimed, share):
    """Whatever the margin. Answers that random gold covers are exempt."""
    rng, rows = np.random.default_rng(seed), outputs(150, judges="jk")
    truth = pd.Series(np.repeat(rng.random(300) < 0.7, 2))
    rows["gold"] = truth.map({True: "pass", False: "fail"})
    rows["label"] = (truth ^ (rng.random(600) < 0.15)).map({True: "pass", False: "fail"})
    rows = blank(
        rows, "gold", {"opinion": "item >= 0", "complete": "item < 0"}.get(basis, "item >= 60")
    )
    stated = (
        {"gold_sample": "random"} if basis == "sample" else {"trust_judges": basis != "complete"}
    )

    hit = np.repeat(rng.random(300) < share, 2) & (rows["item"] % 50 > 0)
    if aimed:  # at what tells against the release
        hit &= (rows["system"] == "new") != truth
    if harm == "null":
        harmed = rows.assign(
            label=rows["label"].mask(hit & (rows["gold"].isna() | (basis != "sample")))
        )
    elif harm == "a judge":
        harmed = rows[~(hit & (rows["judge"] == "k") & (rows["gold"].isna() | (basis != "sample")))]
    else:
        harmed = rows[~(hit & (rows["system"] == harm))]
    before, after = evidence(rows, **stated), evidence(harmed, **stated)
    for points in range(0, 24, 2):
        assert decisions(after, points)[0].lacks or not decisions(before, points)[0].lacks


def test_a_system_that_is_only_in_another_arm_does_not_pass():
    rows = outputs().assign(arm="a")
    newer = rows.query("system == 'new' and item < 500").assign(system="newer", arm="b")
    assert not said(rows) and "newer" in said(pd.concat([rows, newer]))
