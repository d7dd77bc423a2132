"""Categories, equal length, one system's score and the judges' worth, each worked out apart."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

import judgelab
from judgelab import NotApplicable
from judgelab.conclusions import rates, systems
from judgelab.conclusions.evidence import Evidence


def said(frame, kind):
    return " ".join(judgelab.findings(frame).query("kind == @kind")["sentence"])


def opening(frame):
    return " ".join(systems.decision(Evidence(frame))[0])


@pytest.fixture(scope="module")
def scored():
    """`new` gains 1 in code, loses 0.4 in maths and is level in chat."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"item": np.arange(600) // 2, "system": ["old", "new"] * 300, "judge": "j"})
    rows["category"] = np.array(["chat", "code", "maths"])[rows["item"] % 3]
    gain = rows["category"].map({"chat": 0, "code": 1, "maths": -0.4}) * (rows["system"] == "new")
    return rows.assign(score=rng.uniform(2, 4, 600) + gain)


def test_category_scores(scored):
    """Each category has its mean, and a paired t-test."""
    table = judgelab.category_scores(judgelab.read(scored, scale=(1, 5), baseline="old"))
    by_cell = scored.groupby(["category", "system"])["score"]
    assert list(table["score"]) == approx(list(by_cell.mean()))
    assert list(table["score_high"] - table["score_low"]) == approx(
        list(4 * by_cell.sem()), rel=0.2
    )
    assert set(
        zip(*(table[x] for x in ("n", "versus", "corrected", "measure", "kind")), strict=True)
    ) == {(100, "old", False, "mean score", "mean")}
    wide = scored.pivot(index=["category", "item"], columns="system", values="score")
    tests = [stats.ttest_rel(x["new"], x["old"]) for _, x in wide.groupby("category")]
    new = table.query("system == 'new'")
    ends = np.array([test.confidence_interval() for test in tests])
    assert new[["difference_low", "difference_high"]].to_numpy() == approx(ends, abs=2e-3)
    assert list(new["difference"]) == approx(ends.mean(axis=1))
    adjusted = multipletests([test.pvalue for test in tests], method="holm")[1]
    assert list(np.log(new["p_holm"])) == approx(np.log(adjusted), rel=0.02)
    assert list(new["detectable"]) == [False, True, True]
    assert table.query("system == 'old'")["difference"].isna().all()


@pytest.mark.parametrize(
    ("stated", "maths", "code", "lead"),
    [
        ({}, "behind", "ahead of", "new is ahead of old: its mean score is higher"),
        (
            {"lower_is_better": True},
            "ahead of",
            "behind",
            "old is ahead of new: its mean score is lower",
        ),
        ({"axis": "harm"}, "below", "above", "new's mean score is higher than old's"),
    ],
)
def test_words_of_direction(scored, stated, maths, code, lead):
    axis = stated.pop("axis", "help")
    rows = scored.drop(columns="score").assign(scores=[{axis: x} for x in scored["score"]])
    frame = judgelab.read(rows, scale=(1, 5), baseline="old", **stated)
    sentence = said(frame, "system by category")
    assert f"new is {maths} old in maths" in sentence and f"but {code} old in code" in sentence
    assert lead in opening(frame) and ("need not be the best" in opening(frame)) == (axis == "harm")


def test_categories_go_by_the_gold_only_where_each_has_enough(scored):
    rows = scored.assign(gold=6 - scored["score"])
    whole = judgelab.category_scores(judgelab.read(rows, scale=(1, 5)))
    assert list(whole["score"]) == approx(list(rows.groupby(["category", "system"])["gold"].mean()))
    assert whole["corrected"].all() and set(whole["versus"]) == {"old"}
    thin = judgelab.read(rows.assign(gold=rows["gold"][:40]), scale=(1, 5), gold_sample="random")
    assert not judgelab.category_scores(thin)["corrected"].any()
    assert "too thin" in said(thin, "system by category")


def test_a_router_learns_where_its_model_fails():
    rows = pd.DataFrame({"item": range(200), "judge": "j", "slot_a": "local", "slot_b": "cloud"})
    rows["category"] = ["easy"] * 100 + ["hard"] * 100
    rows["verdict"] = ["both"] * 90 + ["B"] * 70 + ["neither"] * 10 + ["A"] * 30
    frame = judgelab.read(rows, target="local", shuffled=True)
    local = judgelab.category_scores(frame).query("system == 'local'")
    assert local[["score", "difference", "failure_rate"]].to_numpy() == approx(
        np.array([[0.45, -0.05, 0.1], [0.35, -0.15, 0.7]])
    )
    assert "fails most often in hard, on 70.0%" in said(frame, "system by category")
    assert "cloud wins 60.0%" in opening(frame) and "with local" in opening(frame)


def test_gaps_on_partly_shared_prompts_are_paired_t_intervals():
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.uniform(0.2, 0.8, (300, 4)), columns=list("abcd"))
    wide = wide.mask(rng.random(wide.shape) < 0.3)
    rows = (
        wide.rename_axis("item").reset_index().melt("item", var_name="system", value_name="score")
    )
    frame = judgelab.read(rows.dropna().assign(judge="j"))
    for gap in judgelab.system_differences(frame).itertuples():
        both = wide[[gap.system_a, gap.system_b]].dropna()
        theirs = stats.ttest_rel(*both.to_numpy().T).confidence_interval()
        assert (gap.difference_low, gap.difference_high) == approx(theirs, abs=2e-4)
        assert gap.n_shared == len(both)
    absent = judgelab.system_scores(frame).set_index("system")["n_absent"]
    assert absent.to_dict() == wide.dropna(how="all").isna().sum().to_dict()
    assert f"{absent.idxmax()} has no output for {absent.max()} prompts" in opening(frame)


def test_systems_with_a_judge_each_are_not_ranked(scored):
    frame = judgelab.read(
        scored.assign(judge=scored["system"]), scale=(1, 5), columns={"system": "system"}
    )
    gap = judgelab.system_differences(frame).iloc[0]
    assert np.isnan(gap["difference"]) and not gap["same_judges"]
    assert judgelab.system_scores(frame)["rank"].isna().all()
    assert "different judges graded them" in opening(frame)


def by_length(merit, taste):
    rng = np.random.default_rng(0)
    wordy, terse, first = (
        rng.integers(300, 1200, 600),
        rng.integers(200, 700, 600),
        rng.random(600) < 0.5,
    )
    longer = (wordy - terse) / (wordy + terse)
    won = rng.random(600) < expit(merit + taste * longer)
    rows = pd.DataFrame(
        {"item": range(600), "judge": "j", "verdict": np.where(won == first, "A", "B")}
    )
    rows[["slot_a", "slot_b"]] = np.where(first[:, None], ["wordy", "terse"], ["terse", "wordy"])
    rows[["length_a", "length_b"]] = np.where(first, [wordy, terse], [terse, wordy]).T
    fit = sm.Logit(won, sm.add_constant(longer)).fit(disp=False)
    return judgelab.read(rows, shuffled=True), expit([fit.params[0], *fit.conf_int()[0]])


@pytest.mark.parametrize(
    ("merit", "taste", "decides"), [(0, 6, True), (1, 6, False), (1, 0, False)]
)
def test_the_score_at_equal_length_is_a_logistic_regressions(merit, taste, decides):
    frame, theirs = by_length(merit, taste)
    row = judgelab.system_scores(frame).set_index("system").loc["wordy"]
    assert row["at_equal_length"] == approx(theirs[0], abs=1e-6)
    assert list(row[["at_equal_length_low", "at_equal_length_high"]]) == approx(
        theirs[1:], abs=0.01
    )
    assert ("Length alone puts wordy ahead of terse" in opening(frame)) == decides


def test_a_gap_that_length_hides_is_said_with_the_tables_own_interval():
    frame, theirs = by_length(-1.5, 6)
    leader = judgelab.system_scores(frame).iloc[0]
    assert leader["score_low"] < 0.5 and theirs[2] < 0.3
    assert "Length hides how" in opening(frame)
    for column in ("score", "at_equal_length"):
        assert f"{leader[column + '_low']:.1%} to {leader[column + '_high']:.1%}" in opening(frame)


def test_a_leading_baseline_is_never_set_against_itself():
    rows = pd.DataFrame({"item": range(200), "judge": "j", "slot_a": "base"})
    rows = rows.assign(
        slot_b=["x"] * 100 + ["y"] * 100, verdict=list("AAAB" * 25 + "A" * 90 + "B" * 10)
    )
    headline = systems.decision(Evidence(judgelab.read(rows, shuffled=True)))[0][0]
    assert "base wins 75.0%" in headline and headline.endswith("with x.")


def test_overall(scored):
    rows = scored.query("system == 'old'").drop(columns="system")
    frame = judgelab.read(rows, scale=(1, 5))
    row, theirs = judgelab.overall(frame).iloc[0], stats.ttest_1samp(rows["score"], 0)
    assert list(row[["score_low", "score_high"]]) == approx(theirs.confidence_interval(), abs=0.005)
    assert row["score"] == row["judges_score"] == approx(rows["score"].mean())
    assert list(row[["n", "n_labelled", "corrected", "kind"]]) == [300, 0, False, "mean"]
    assert row["note"] == "the judges' opinion: no item has gold"
    assert rates.headline(Evidence(frame)).startswith(
        f"In the judges' opinion, the mean score is {row['score']:.2f}"
    )

    lenient = rows.assign(gold=rows["score"][:120] - 1)
    row = judgelab.overall(judgelab.read(lenient, scale=(1, 5), gold_sample="random")).iloc[0]
    assert row["score"] == approx(rows["score"].mean() - 1, abs=0.01) and row["corrected"]
    assert row["judges_score_low"] < rows["score"].mean() < row["judges_score_high"]
    with pytest.raises(NotApplicable, match="one system"):
        judgelab.overall(judgelab.read(scored, scale=(1, 5)))


def with_a_sample(r, systems, **stated):
    """400 of 4,000 prompts have gold, with which the judge correlates at r."""
    rng, n = np.random.default_rng(0), 4000 * len(systems)
    gold, noise = rng.normal(size=(2, n))
    rows = pd.DataFrame(
        {"item": np.arange(n) // len(systems), "system": systems * 4000, "judge": "j"}
    )
    rows["score"] = r * gold + np.sqrt(1 - r**2) * noise
    rows["gold"] = np.where(rows["item"] < 400, gold, np.nan)
    return judgelab.read(rows, scale=(-6, 6), gold_sample="random", **stated)


@pytest.mark.parametrize("systems", [["a"], ["a", "b"]])
def test_labels_saved(systems):
    """The judges are worth what their correlation with the gold implies."""
    row, k = judgelab.labels_saved(with_a_sample(0.8, systems)).iloc[0], len(systems)
    worth = 400 / (1 - 0.8**2 * (1 - 400 / 4000))
    assert row["explained"] == approx(0.64, abs=0.05)
    assert row["labels_saved"] == approx(k * (worth - 400), rel=0.2)
    assert list(row[["n_labelled", "n_calls", "note"]]) == [400 * k, 4000 * k, ""]
    assert row["calls_per_label"] == approx(4000 * k / row["labels_saved"])


@pytest.mark.parametrize(
    ("r", "cost", "words"),
    [
        (0, 50, "labels alone would be cheaper"),
        (0.8, 3, "labels alone would be cheaper"),
        (0.8, 50, "pay their way"),
    ],
)
def test_it_says_where_labels_alone_are_cheaper(r, cost, words):
    assert words in said(with_a_sample(r, ["a", "b"], label_cost=cost), "labels saved")


def test_beside_pass_or_fail_gold_a_score_is_the_share_that_passes():
    rng = np.random.default_rng(0)
    passes = rng.random(400) < np.tile([0.5, 0.8], 200)
    rows = pd.DataFrame({"item": np.arange(400) // 2, "system": ["old", "new"] * 200, "judge": "j"})
    rows["score"] = np.where(passes, rng.uniform(4.5, 5, 400), rng.uniform(3, 4, 400))
    rows["gold"] = np.where(passes, "pass", "fail")
    table = judgelab.system_scores(judgelab.read(rows, scale=(1, 5))).set_index("system")
    shares = [passes[::2].mean(), passes[1::2].mean()]
    assert set(table["measure"]) == {"share of “pass”"}
    assert list(table["score"][["old", "new"]]) == approx(shares)
    assert list(table["judges_score"][["old", "new"]]) == approx(shares)


def test_a_judge_that_no_cut_helps_has_none():
    rows = pd.DataFrame({"item": range(40), "judge": "j", "score": 3, "gold": ["yes", "no"] * 20})
    summary = judgelab.summarise(judgelab.read(rows, scale=(1, 5)))
    assert json.loads(summary.to_json())["judge_accuracy"][0]["cut"] is None


@pytest.mark.parametrize("n_systems", [2, 12])
def test_categories_that_each_hold_one_system_give_a_reason(n_systems):
    item, system = np.indices((20, n_systems)).reshape(2, -1)
    names = [f"s{number}" for number in system]
    rows = {"item": item, "system": names, "category": names, "judge": "j", "score": item / 20}
    skipped = judgelab.summarise(judgelab.read(pd.DataFrame(rows))).skipped
    assert skipped["category_scores"] == "needs a category that holds two systems"
