"""Small inputs that other tools get wrong, each with the right answer."""

import itertools
import json
import random
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import judgelab
import judgestats
from judgelab import simulate
from judgelab.analyses import TABLES


def test_a_failed_call_leaves_kappa_and_alpha_defined(panel):
    frame = panel(["yyy", ["n", "n", None], "yyn", "nnn"])
    row = judgelab.axis_kappa(frame).iloc[0]
    assert (row.kappa, row.alpha) == approx((0.65714, 0.66667), abs=5e-6)
    assert judgelab.intake(frame).n_missing.sum() == 1


def test_null_is_not_a_label(panel):
    assert judgelab.axis_kappa(panel([["y", "y", None], "nnn"])).alpha[0] == 1


def test_a_file_of_nulls_is_counted(panel):
    tables = judgelab.summarise(panel([[None, None]] * 3)).tables
    assert tables["intake"].n_missing.tolist() == [3, 3]
    assert tables["verdict"].verdict.tolist() == ["too few items to tell"]


def test_null_is_not_a_failure(panel):
    frame = panel([["pass"], ["pass"], ["pass"], [None]], target="pass")
    assert judgelab.option_usage(frame)[["count", "share"]].values.tolist() == [[3, 1]]
    assert set(judgelab.mde_table(frame).p) == {1}


@pytest.mark.parametrize(("field", "value"), [("label", "1"), ("scores", 1), ("scores", 0.1)])
def test_no_variation_is_undefined_with_its_reason(panel, field, value):
    frame = panel([[value] * 3] * 10, field)
    row = judgelab.axis_kappa(frame).iloc[0]
    assert np.isnan([row.kappa, row.alpha, row.ac1, row.icc]).all()
    assert row.raw_agreement == 1 > row.raw_agreement_low
    assert "do not vary" in row.note
    assert judgelab.verdict(frame).verdict[0] == "too few items to tell"


def test_a_rare_label_shows_its_base_rate_beside_kappa(panel):
    frame = panel(["001"] + ["000"] * 9)
    found = judgelab.axis_kappa(frame).loc[
        0, ["alpha", "kappa", "raw_agreement", "ac1", "base_rate"]
    ]
    assert list(found) == approx([0, -0.0345, 0.9333, 0.92874, 29 / 30], abs=5e-5)
    assert "AC1" in judgelab.findings(frame, analysis="axis_kappa").sentence[0]


def test_repeated_lines_count_once(jsonl):
    calls = zip("112233", "ababab", "yynynn", strict=True)
    records = [{"item": item, "judge": judge, "label": label} for item, judge, label in calls]
    frame = judgelab.read(jsonl(records + records[:2]))
    assert judgelab.noise_floor(frame).kappa[0] == approx(0.4)
    assert judgelab.intake(frame).n_duplicates.sum() == 2


def test_continuous_scores_are_binned_in_little_memory(panel):
    frame = panel(np.random.default_rng(0).random((150, 3)).tolist(), "scores")
    judgelab.axis_kappa(frame)  # the first call imports parts of SciPy
    tracemalloc.start()
    row = judgelab.axis_kappa(frame).iloc[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert row.bins == 5
    assert peak < 1_000_000


def test_grouping_alike_items_changes_no_number(panel):
    rng = np.random.default_rng(0)
    table = ((rng.random((300, 1)) + rng.random((300, 3))) / 2).round(2)
    table[rng.random(table.shape) < 0.2] = np.nan
    row = judgelab.axis_kappa(panel(np.where(np.isnan(table), None, table).tolist(), "scores"))
    binned = np.minimum(np.floor(table * 5 + 1e-9), 4)
    expected = judgestats.fleiss_kappa(binned).columns("kappa")
    expected |= judgestats.interval_alpha(table).columns("alpha")
    assert row.loc[0, list(expected)].to_dict() == approx(expected, abs=1e-12)


def test_a_score_on_a_cut_goes_into_the_upper_bin(panel):
    by_bins = judgelab.kappa_by_bins(panel([[0.3, 0.35], [0.7, 0.75]], "scores"))
    assert by_bins.query("bins == 10").raw_agreement.item() == 1


def test_ordinal_and_interval_alpha_differ(panel):
    rows = [[1, 1], [1, 2], [2, 2], [10, 3]]
    assert judgelab.axis_kappa(panel(rows, ordered=True)).alpha[0] == approx(0.769737, abs=1e-6)
    as_scores = panel(rows, "scores", scale=(1, 10))
    assert judgelab.axis_kappa(as_scores).alpha[0] == approx(0.311024, abs=1e-6)


def test_a_steady_offset_is_not_agreement(panel):
    frame = panel([[0.1, 0.6], [0.2, 0.7], [0.3, 0.8], [0.4, 0.9]], "scores")
    assert judgelab.axis_kappa(frame).icc[0] == approx(0.1176, abs=5e-5)
    assert list(judgelab.judge_profile(frame).leniency) == approx([-0.5, 0.5])
    spread = judgelab.iai_distribution(frame).iloc[0]
    assert (spread.offset_part, spread.rest_part) == approx((0.25, 0))


def test_leniency_of_several_scale_points_keeps_its_interval(panel):
    row = judgelab.judge_profile(panel([[1, 4], [2, 5], [1, 5]] * 20, "scores", scale=(1, 5))).iloc[
        1
    ]
    assert 2.5 < row.leniency_low < row.leniency < row.leniency_high < 4


def test_a_judge_stuck_on_one_score_is_named(panel):
    alarms = judgelab.findings(panel([[0.5, 0, 0], [0.5, 1, 1]] * 15, "scores")).query("alarm")
    assert alarms[["kind", "subject"]].values.tolist() == [["constant judge", "j0"]]


def test_the_one_score_of_a_stuck_judge_is_given(panel):
    profile = judgelab.judge_profile(panel([[0.5, 0, 0], [0.5, 1, 1]] * 15, "scores"))
    assert profile["constant"].tolist() == approx([0.5, np.nan, np.nan], nan_ok=True)


def test_ordered_numbers_keep_their_spacing_in_leniency(panel):
    frame = panel([[1, 2], [2, 5], [5, 5]] * 10, ordered=True)
    assert judgelab.judge_profile(frame).leniency.tolist() == approx([-4 / 3, 4 / 3])


@pytest.mark.parametrize("hidden_as", [None, "absent"])
def test_hiding_the_answers_that_disagree_does_not_raise_the_worst_alpha(frame_of, hidden_as):
    rows = ["yyy", "nnn", "yyy", "nnn", "yyn", "nny"] * 10
    whole = pd.DataFrame(
        {"item": i, "judge": f"j{j}", "label": label, "hide": row.count(label) == 1}
        for i, row in enumerate(rows)
        for j, label in enumerate(row)
    )
    hide = whole.pop("hide")
    hidden = whole[~hide] if hidden_as else whole.assign(label=whole["label"].mask(hide))
    before, after = (judgelab.panel_agreement(frame_of(x)).iloc[0] for x in (whole, hidden))
    assert (after.alpha, after.n_missing, before.n_missing) == (1, 20, 0)
    assert after.alpha_worst == approx(before.alpha) == before.alpha_worst


def test_agreement_on_a_slot_is_not_agreement_on_the_target(pairs):
    calls = [(str(i), judge, "xy" if i % 2 else "yx", "A") for i in range(40) for judge in "jk"]
    calls[:4] = [(item, judge, order, "B") for item, judge, order, _ in calls[:4:3]] + calls[1:3]
    row = judgelab.panel_agreement(pairs(calls, target="x")).iloc[0]
    assert row.within_slots and row.raw_agreement == 0.95 and row.alpha < 0.1


def test_iai_tells_a_near_miss_from_a_split(panel):
    items = judgelab.iai(panel([[0.4, 0.5, 0.6], [0, 0.5, 1], [1, None, None]], "scores"))
    assert list(items.iai) == approx([0.0267, 0.6667, np.nan], abs=5e-5, nan_ok=True)
    assert items.ambiguous.tolist() == [False, False, pd.NA]


def test_slot_a_twice_is_inconsistent(pairs):
    frame = pairs([("1", "j", "xy", "A"), ("1", "j", "yx", "A")])
    row = judgelab.position_split(frame).iloc[0]
    assert (row.a_share, row.swap_consistency) == (1, 0)
    assert judgelab.win_rate(frame).win_rate[0] == 0.5


def test_an_unreadable_mirror_is_left_out_and_counted(pairs):
    calls = [
        ("1", "j", "xy", "A"),
        ("1", "j", "yx", None),
        ("2", "j", "xy", "A"),
        ("2", "j", "yx", "B"),
    ]
    row = judgelab.position_split(pairs(calls)).iloc[0]
    assert (row.n_pairs, row.n_unpaired, row.swap_consistency) == (1, 1, 1)


def test_one_system_always_in_slot_a_is_confounded_not_biased(pairs):
    frame = pairs([(str(i), "j", "xy", "A") for i in range(326)])
    row = judgelab.position_split(frame).iloc[0]
    assert row.confounded and np.isnan(row.p_value)
    assert row.a_share == 1 > row.a_share_low
    assert np.isnan(judgelab.win_rate(frame).win_rate[0])
    kinds = set(judgelab.findings(frame).kind)
    assert "confounded" in kinds and "slot bias" not in kinds


def test_a_better_system_mostly_in_slot_a_is_no_slot_bias(pairs):
    calls = [(str(i), "j", "xy", "A") if i % 10 else (str(i), "j", "yx", "B") for i in range(300)]
    row = judgelab.position_split(pairs(calls)).iloc[0]
    assert (row.a_share, row.balanced_a_share, row.p_value) == approx((0.9, 0.5, 1))


def test_an_option_not_returned_differs_from_one_that_lost(jsonl):
    record = {
        "item": "1",
        "judge": "j",
        "label": "1",
        "logprobs": {"1": -0.5, "2": -1.0, "4": -4.0},
    }
    usage = judgelab.option_usage(judgelab.read(jsonl([record]), labels=list("1234")))
    assert usage.n_scored.tolist() == [1, 1, 0, 1]
    assert usage.n_second.tolist() == [0, 1, 0, 0]
    assert np.isnan(usage.peak_probability[2])
    assert usage.note[1:3].tolist() == [
        "never chosen: scored, and lost",
        "never chosen: not returned",
    ]


def test_inconsistent_judges_do_not_agree_with_each_other(pairs):
    calls = [(i, judge, order, "A") for i in "123" for judge in "jk" for order in ("xy", "yx")]
    row = judgelab.noise_floor(pairs(calls)).iloc[0]
    assert (row.n, row.floor, row.chance_agreement) == (3, 1, 0)


def test_judges_who_saw_different_slots_are_compared_by_system(pairs):
    calls = [
        ("1", "j", "xy", "A"),
        ("1", "k", "yx", "B"),
        ("2", "j", "xy", "B"),
        ("2", "k", "yx", "A"),
    ]
    assert judgelab.noise_floor(pairs(calls)).raw_agreement[0] == 1


@pytest.mark.parametrize(("consensus", "kept"), [(1, 1), (0.67, 2), (2 / 3, 2), (0.7, 1)])
def test_the_consensus_rule(panel, consensus, kept):
    frame = panel(["yyy", "nny", "ynm", ["y", "y", None]], consensus=consensus)
    row = judgelab.category_disagreement(frame).iloc[0]
    assert (row.n_items, row.n_split, row.n_incomplete) == (3, 3 - kept, 1)
    assert row.pairwise_rate == approx((0 + 2 / 3 + 1 + 0) / 4)
    assert (
        judgelab.consensus_items(frame).query("status == 'kept'").label.tolist()
        == ["y", "n"][:kept]
    )


@pytest.mark.parametrize(("consensus", "expected"), [(1, 1 - 0.5 * 0.25 * 0.75 * 2), (0.6, 0)])
def test_disagreement_by_chance_uses_each_judges_own_rates(panel, consensus, expected):
    row = judgelab.category_disagreement(
        panel(["yyy", "yny", "nny", "nnn"]), consensus=consensus
    ).iloc[0]
    assert row.chance_rate == approx(expected)
    assert row.chance_pairwise_rate == approx((0.5 + 0.5 + 0.625) / 3)


@pytest.mark.parametrize(
    ("simulated", "target"),
    [(simulate.labels, "unsafe"), (simulate.scores, None), (simulate.verdicts, "x")],
)
def test_a_duplicated_run_narrows_no_interval(frame_of, simulated, target):
    once = simulated(40)
    twice = [record | {"run": run} for run in (1, 2) for record in once]
    before, after = (judgelab.summarise(frame_of(x, target=target)).tables for x in (once, twice))
    for name in before.keys() - {"verdict", "column_roles", "findings", "variance_parts"}:
        ends = before[name].filter(regex="_(low|high)$")
        pd.testing.assert_frame_equal(ends, after[name][ends.columns], atol=0.002, obj=name)


def test_an_edited_frame_is_analysed_anew(panel):
    frame = panel(["yy", "nn", "yn"])
    assert judgelab.axis_kappa(frame).raw_agreement[0] == approx(2 / 3)
    frame.loc[(frame["item"] == "q2"), "label"] = "y"
    assert judgelab.axis_kappa(frame).raw_agreement[0] == 1


def tiny_file(rng, field):
    """A few calls with gaps, nulls, repeats, humans and gold in any mix."""
    answers = {
        "label": lambda: rng.choice(["y", "y", "n", "m", None]),
        "scores": lambda: {axis: rng.choice([0, 0.3, 1, 1, None]) for axis in "ab"},
        "verdict": lambda: rng.choice(["A", "A", "B", "tie", "neither", None]),
    }
    calls = list(itertools.product("1234", "jkl", (1, 2), ("xy", "yx")))
    extras = rng.sample(["gold", "category", "meta", "judge_kind"], rng.randint(0, 4))
    for item, judge, run, (a, b) in rng.sample(calls, rng.choice([1, 2, 4, 8, 20, 48])):
        record = {"item": item, "judge": judge, "run": run, field: answers[field]()}
        arm = {"arm": "combined" if a == "x" else "isolated"}
        more = {
            "gold": {"label": "y", "scores": {"a": 1}, "verdict": "x"}[field]
            if item < "3"
            else None,
            "category": "c" if item > "1" else None,
            "meta": {"n": int(item)},
            "judge_kind": "human" if judge == "l" else "model",
        }
        yield (
            record
            | ({"slot_a": a, "slot_b": b} if field == "verdict" else arm)
            | {name: more[name] for name in extras}
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("field", ["label", "scores", "verdict"])
@pytest.mark.parametrize("seed", range(12))
def test_any_tiny_file_gives_every_table_or_a_reason(jsonl, field, seed):
    options = {"label": {"labels": ["y", "n", "m"], "ordered": seed % 3 == 0}}.get(field, {})
    target = {"label": "y", "verdict": "x"}.get(field) if seed % 2 else None
    path = jsonl(tiny_file(random.Random(seed), field))
    frame = judgelab.read(path, effect=5, target=target, **options)
    summary = judgelab.summarise(frame)
    assert json.loads(summary.to_json())["intake"]
    assert not re.search(r"\b(nan|inf)\b|<NA>", str(summary))
    for name, table in TABLES.items():
        try:
            found = table(frame)
        except judgelab.NotApplicable:
            continue
        if name in ("system_scores", "system_differences"):  # these need ten prompts
            assert found.filter(regex="(?<!rank)_low$").isna().all(axis=None)
            assert (found["note"] != "").all()
            continue
        for low in found.filter(regex="(?<!rank)_low$"):
            value = low.removesuffix("_low")
            assert (found[f"{value}_high"] > found[low]).equals(found[value].notna()), (name, value)
