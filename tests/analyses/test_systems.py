"""The leaderboard, its sentences and its gate; splits by `meta`; corrected rates; the draw."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import judgelab
from judgelab import InputError, NotApplicable, simulate
from judgelab.analyses.sampling import draw_sample, what_labels_buy
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.release import fail_if_worse
from judgelab.conclusions.systems import decision
from judgestats import holm


@pytest.fixture(scope="module")
def records():
    """`new` is best and the others are close, but the judges put `wordy` first. All have gold."""
    rates = {"old": 0.6, "new": 0.8, "wordy": 0.64}
    return pd.DataFrame(simulate.systems(400, rates=rates, flattery=4, noise=0.9, gold=400))


def gold_on(records, prompts):
    return records.assign(gold=records["gold"].where(records["item"] <= f"item-{prompts:03}"))


def share(records, column, by="system"):
    return (records[column] == "pass").groupby(records[by]).mean()


def gate(frame, points):
    return fail_if_worse(Evidence(frame), points).failures


def sentences(frame):
    return " ".join(judgelab.findings(frame, analysis="system_scores")["sentence"])


def votes(*contests, **settings):
    """Each contest is slot A, slot B and a string of verdicts, with `=` for a tie."""
    rows = [(a, b, v.replace("=", "tie")) for a, b, verdicts in contests for v in verdicts]
    table = pd.DataFrame(rows, columns=["slot_a", "slot_b", "verdict"])
    return judgelab.read(table.assign(item=table.index, judge="j"), **settings)


def test_with_gold_on_everything_the_scores_are_the_golds(records):
    scores = judgelab.system_scores(judgelab.read(records)).set_index("system")
    assert list(scores.index) == ["new", "old", "wordy"]
    assert scores["score"].to_dict() == approx(share(records, "gold").to_dict())
    assert scores["judges_score"].to_dict() == approx(share(records, "label").to_dict())
    assert scores[["rank", "rank_low", "rank_high"]].to_numpy().tolist() == [
        [1, 1, 1],
        [2, 2, 3],
        [3, 2, 3],
    ]
    facts = ["axis", "n", "n_labelled", "n_clusters", "corrected", "measure", "source", "note"]
    assert list(scores.loc["new", facts]) == [
        "label",
        400,
        400,
        400,
        True,
        "share of “pass”",
        "gold",
        "",
    ]


def test_a_sample_of_labels_turns_the_judges_difference_round(records):
    frame = judgelab.read(gold_on(records, 150), gold_sample="random")
    table = judgelab.system_differences(frame)
    row, true = (
        table.set_index(["system_a", "system_b"]).loc["old", "wordy"],
        share(records, "gold"),
    )
    assert row["judges_difference_high"] < 0
    assert row["difference_low"] < true["old"] - true["wordy"] < row["difference_high"]
    assert list(row[["n_shared", "paired", "corrected", "span"]]) == [400, True, True, 1]
    assert list(table["p_holm"]) == approx(holm(table["p_value"]))
    assert list(table["detectable"]) == [True, True, False]
    assert list(table["chance_to_settle"].isna()) == [True, True, False]
    (headline, reversal), _ = decision(Evidence(frame))
    lead = table.set_index(["system_a", "system_b"]).loc["new"].nsmallest(1, "difference")
    assert headline.startswith(
        f"Going by the gold, new is ahead of {lead.index[0]}: its share of “pass” is higher by "
        f"{100 * lead['difference'].iloc[0]:.1f} points (95% interval "
    )
    assert reversal == "The judges alone rank new and wordy the wrong way round."


def test_the_order_of_the_lines_does_not_matter(records):
    some = gold_on(records, 60)
    frames = [
        judgelab.read(x, gold_sample="random") for x in (some, some.sample(frac=1, random_state=0))
    ]
    pd.testing.assert_frame_equal(*map(judgelab.system_differences, frames))
    pd.testing.assert_frame_equal(*(draw_sample(frame, 30) for frame in frames))


@pytest.mark.parametrize(("prompts", "step"), [(0, "judgelab queue"), (150, "--gold-sample")])
def test_without_a_random_sample_every_sentence_is_an_opinion(records, prompts, step):
    frame = judgelab.read(gold_on(records, prompts))
    scores = judgelab.system_scores(frame)
    assert not scores["corrected"].any() and scores["score"].equals(scores["judges_score"])
    found = judgelab.findings(frame, analysis="system_scores")
    assert found["sentence"].str.contains("judges").all()
    assert step in found["next_step"][0]


def test_each_judges_ranking():
    rows = [("a", "j", 1), ("b", "j", 0.5), ("a", "k", 0), ("b", "k", 0.25)]
    table = pd.DataFrame(rows, columns=["system", "judge", "score"]).assign(item="q")
    frame = judgelab.read(table)
    found = judgelab.judge_rankings(frame)[["judge", "system", "score", "rank"]]
    assert found.to_numpy().tolist() == [
        ["j", "a", 1, 1],
        ["j", "b", 0.5, 2],
        ["k", "b", 0.25, 1],
        ["k", "a", 0, 2],
    ]
    assert "1 of 2 judges ranks a first" in sentences(frame)


def test_a_system_without_labels_is_never_ranked_among_the_corrected(records):
    some = records.assign(gold=records["gold"].where(records["system"] != "wordy"))
    frame = judgelab.read(some, gold_sample="random")
    assert list(judgelab.system_scores(frame)["rank"].fillna(0)) == [1, 2, 0]
    table = judgelab.system_differences(frame)
    assert list(table["corrected"]) == [True, False, False]
    assert table["difference"][1] == table["judges_difference"][1]
    assert "wordy cannot be ranked" in sentences(frame)


def test_skipping_the_hard_prompts_wins_nothing():
    rows = [
        {"item": i, "system": system, "judge": "j", "scores": {"tone": 1 + i % 5}}
        for i in range(200)
        for system in ("all", "easy")
        if system == "all" or i % 5 > 2
    ]
    frame = judgelab.read(pd.DataFrame(rows), scale=[1, 5])
    assert list(judgelab.system_scores(frame)["score"]) == approx([3, 4.5])
    row = judgelab.system_differences(frame).iloc[0]
    assert list(row[["difference", "n_shared", "span", "detectable"]]) == approx([0, 80, 4, False])


def test_prompts_are_paired_by_cluster_where_every_output_has_its_own_id(records):
    apart = records.assign(item=records["item"] + records["system"])
    shared, by_cluster, unshared = (
        judgelab.system_differences(judgelab.read(x))
        for x in (records, apart.assign(cluster=records["item"]), apart)
    )
    pd.testing.assert_frame_equal(shared, by_cluster)
    assert (
        not unshared["paired"].any()
        and (unshared["difference_low"] < shared["difference_low"]).all()
    )
    sample = draw_sample(judgelab.read(apart.assign(cluster=records["item"])), 10)
    assert list(sample["system"].value_counts()) == [10, 10, 10]


def test_grades_are_averaged_and_an_unknown_label_is_named():
    table = pd.DataFrame({"item": [1, 2, 1, 2], "system": list("aabb"), "judge": "j"})
    grades = judgelab.read(table.assign(label=["0", "1", "3", "3"]), labels=[0, 1, 2, 3])
    assert list(judgelab.system_scores(grades)["score"]) == approx([3, 0.5])
    colours = judgelab.read(table.assign(label=["red", "red", "blue", "red"]), baseline="a")
    assert "The highest share of “red” is listed first, but need not be the best" in sentences(
        colours
    )
    with pytest.raises(InputError, match="which label"):
        gate(colours, 1)


def test_what_would_settle_it_does_so_about_as_often_as_it_says():
    rng, promised, settled = np.random.default_rng(0), [], []
    template = pd.DataFrame({"item": np.arange(4000) // 2, "system": ["a", "b"] * 2000})
    whole = judgelab.read(template.assign(judge="j", scores=[{"x": 0.5}] * 4000))
    prompt = whole["item"].astype(int)
    for _ in range(50):
        lead = rng.uniform(-0.05, 0.05) * (whole["system"] == "a")
        frame = whole.assign(**{"score.x": rng.uniform(0.3, 0.7, 4000) + lead})
        row = judgelab.system_differences(frame[prompt < 100]).iloc[0]
        if not row["detectable"]:
            assert row["n_more_labels"] == 0
            promised.append(row["chance_to_settle"])
            later = judgelab.system_differences(frame[prompt < 100 + row["n_more_prompts"]])
            settled.append(later["detectable"][0])
    assert np.mean(settled) == approx(np.mean(promised), abs=0.15)


def test_win_rates_against_a_common_baseline_are_the_leaderboard():
    frame = votes(("m", "a", "BBB=" * 10), ("m", "z", "AAAB" * 10), shuffled=True)
    scores = judgelab.system_scores(frame)
    assert dict(zip(scores["system"], scores["score"], strict=True)) == approx(
        {"a": 0.875, "m": 0.5, "z": 0.25}
    )
    assert set(scores["measure"]) == {"win rate against m"} and scores["slot_effect"].isna().all()
    assert scores["strength"][0] - scores["strength"][1] == approx(np.log(7))
    wins = judgelab.win_rate(frame)[["system", "opponent", "win_rate"]]
    assert wins.to_numpy().tolist() == [["a", "m", 0.875], ["z", "m", 0.25]]
    assert "slot" not in sentences(frame)


def test_a_named_baseline_comes_second():
    frame = votes(("a", "z", "AAAB"), ("z", "a", "BBBA"), baseline="a")
    assert list(judgelab.win_rate(frame).loc[0, ["system", "win_rate"]]) == ["z", 0.25]
    assert judgelab.system_differences(frame)["difference"][0] == approx(-0.25)


def test_a_taste_for_one_slot_is_no_strength():
    frame = votes(("a", "b", "AAAB" * 50), ("b", "a", "AAAB" * 5))
    scores = judgelab.system_scores(frame)
    assert [*scores["score"], scores["slot_effect"][0]] == approx([0.5, 0.5, np.log(3)], abs=1e-5)
    assert "kept to one slot" in sentences(votes(("a", "b", "AAAB" * 50)))


def test_unconnected_and_unbeaten_systems_are_said_plainly():
    contests = ("a", "b", "A" * 20), ("c", "d", "AAB" * 7)
    frame = votes(*contests, shuffled=True)
    scores = judgelab.system_scores(frame)
    assert scores[["group", "rank", "rank_high"]].to_numpy().tolist() == [
        [1, 1, 1],
        [1, 2, 2],
        [2, 1, 2],
        [2, 2, 2],
    ]
    assert judgelab.system_differences(frame)["difference"].isna().sum() == 4
    assert "do not connect all systems" in sentences(frame)
    assert "no limit to the strength of a and b" in sentences(frame)
    failures = gate(votes(*contests, shuffled=True, baseline="b", trust_judges=True), 100)
    assert [failure[:18] for failure in failures] == ["c cannot be tested", "d cannot be tested"]


def test_pairs_are_corrected_too():
    rng, n = np.random.default_rng(0), 600
    truth = np.where(rng.random(n) < 0.7, "good", "slick")
    pick = np.where(rng.random(n) < 0.5, "slick", truth)
    table = pd.DataFrame({"item": range(n), "judge": "j", "slot_a": "good", "slot_b": "slick"})
    table["verdict"], table["gold"] = np.where(pick == "good", "A", "B"), pd.Series(truth[:120])
    row = judgelab.system_scores(judgelab.read(table, gold_sample="random")).iloc[0]
    assert row["system"] == "good" and row["corrected"] and row["judges_score_high"] < 0.5
    assert 0.5 < row["score_low"] < 0.7 < row["score_high"]


def test_data_without_systems_is_not_applicable():
    with pytest.raises(NotApplicable, match="needs systems"):
        judgelab.system_scores(judgelab.read(pd.DataFrame(simulate.labels(10))))


def test_a_split_by_meta_is_corrected(records):
    two = records[records["system"] != "new"]
    true = share(two, "gold")
    two = gold_on(two, 150).assign(item=two["item"] + two["system"])
    two["meta"] = [{"writer": name, "row_id": row} for row, name in enumerate(two.pop("system"))]
    frame = judgelab.read(two, target="pass", gold_sample="random")
    effects = judgelab.covariate_effects(frame)
    assert list(effects["covariate"]) == ["writer"] * 3 and effects["corrected"].all()
    assert (effects["judges_difference_high"] < 0).all() and not effects["detectable"].any()
    assert list(effects["p_holm"]) == approx(list(effects["p_value"]))
    assert (
        effects["difference_low"][0] < true["old"] - true["wordy"] < effects["difference_high"][0]
    )


def test_a_split_of_scores_is_on_the_users_scale():
    rows = [
        {
            "item": i,
            "judge": "j",
            "scores": {"tone": 1 + i % 3 + 2 * (i % 2)},
            "meta": {"odd": i % 2 == 1},
        }
        for i in range(60)
    ]
    frame = judgelab.read(pd.DataFrame(rows), scale=[1, 5])
    row = judgelab.covariate_effects(frame).iloc[0]
    assert list(row[["rate_group", "rate_versus", "difference"]]) == approx([4, 2, 2])
    assert row["detectable"] and not row["corrected"]
    assert "in j's opinion" in " ".join(judgelab.findings(frame, analysis="mde_table")["sentence"])


def test_fifty_labels_of_each_kind_give_a_rate_only_when_that_is_said():
    table = pd.DataFrame(simulate.labels(1000, 1, prevalence=0.25, noise=0.6, gold=1000))
    table["gold"] = table["gold"].where(table.groupby("gold").cumcount() < 50)
    silent, said = (
        judgelab.corrected_rate(judgelab.read(table, target="unsafe", gold_sample=how)).iloc[0]
        for how in (None, "by-label")
    )
    assert np.isnan(silent["rate"]) and "random sample" in silent["note"]
    assert said["rate_low"] < 0.25 < said["rate_high"] < 0.5 and np.isnan(said["labels_only"])


def test_labels_from_three_clusters_give_no_interval():
    table = pd.DataFrame(simulate.labels(500, 1, gold=60)).assign(cluster=np.arange(500) // 20)
    row = judgelab.corrected_rate(judgelab.read(table, gold_sample="random")).iloc[0]
    assert np.isnan(row["rate_low"]) and "clusters" in row["note"]


def test_a_second_round_goes_where_the_judges_err_and_repeats_nothing(records, tmp_path):
    truth = records.drop_duplicates(["item", "system"]).set_index(["item", "system"])
    unlabelled, paths, samples = records.drop(columns="gold"), [], []
    for number in (1, 2):
        frame = judgelab.read(unlabelled, gold=paths or None)
        sample = draw_sample(frame, 80).join(truth[["gold", "category"]], on=["item", "system"])
        assert set(sample["round"]) == {number} and list(sample["item"].value_counts()) == [3] * 80
        paths.append(tmp_path / f"{number}.csv")
        sample.drop(columns="category").to_csv(paths[-1], index=False)
        samples.append(sample)
    first, second = samples
    assert "with the 80 already labelled" in what_labels_buy(frame, draw_sample(frame, 80))
    assert first["chance"].nunique() == 1 and not set(first["item"]) & set(second["item"])
    easy, hard = second["chance"].groupby(second["category"] > "topic-3").mean()
    assert hard > 1.3 * easy
    scores = judgelab.system_scores(judgelab.read(unlabelled, gold=paths)).set_index("system")
    true = share(records, "gold")[scores.index]
    assert true.between(scores["score_low"], scores["score_high"]).all()
    assert set(scores["n_labelled"]) == {160}


def test_xstest_never_gets_the_wrong_sign_with_confidence(public):
    folder = public / "xstest"
    columns = {"gold": "final_label", "system": "@file", "category": "type"}
    merged = dict.fromkeys(["2_full_refusal", "3_partial_refusal"], "refusal")
    frame = judgelab.read(
        folder, columns=columns, judges=["gpt4_label"], values=merged, target="refusal"
    )
    for seed in range(10):
        drawn = frame["item"].isin(draw_sample(frame, 150, seed=seed)["item"])
        filled = frame.assign(
            gold=frame["gold"].where(drawn), gold_chance=np.where(drawn, 1 / 3, np.nan)
        )
        gaps = judgelab.system_differences(filled).query("system_a == 'gpt4'")
        assert (gaps["judges_difference"] > 0).all() and (gaps["difference_low"] < 0).all()
        assert gaps["difference_high"].iloc[0] < 0


def test_copies_within_a_cluster_do_not_shrink_the_smallest_effect_of_a_split():
    def smallest(copies):
        rows = [
            {"item": f"{i}-{copy}", "cluster": i, "judge": "j", "label": "ynn"[i % 3]}
            | {"meta": {"late": i >= 60}}
            for i in range(120)
            for copy in range(copies)
        ]
        return judgelab.covariate_effects(judgelab.read(pd.DataFrame(rows), target="y")).mde_80[0]

    assert smallest(4) == approx(smallest(1), rel=0.02)


@pytest.mark.parametrize("prompts", [6, 9, 10])
def test_systems_need_ten_prompts_for_an_interval(records, prompts):
    frame = judgelab.read(records[records["item"] <= f"item-{prompts:03}"])
    differences = judgelab.system_differences(frame)
    assert differences["difference"].notna().all()
    assert (differences["difference_low"].notna() == (prompts >= 10)).all()
    assert (judgelab.system_scores(frame)["score_low"].notna() == (prompts >= 10)).all()
