"""Files whose truth is known, on which a right number could stand under a wrong conclusion."""

import numpy as np
import pandas as pd
import pytest

import judgelab
from judgelab import InputError, simulate
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.opening import opening_of
from judgelab.conclusions.release import fail_if_worse
from judgelab.conclusions.verdict import outcome

TRUTH = np.arange(600) % 2 == 0


def opening(frame):
    summary = judgelab.summarise(frame)
    return opening_of(summary.tables, summary.evidence)


def read(records, **settings):
    return judgelab.read(pd.DataFrame(records), **settings)


def test_gold_on_one_axis_is_no_yes_for_the_other(rng):
    records = [
        {"item": item, "judge": "j", "scores": {"R": r, "D": d}, "gold": {"R": r}}
        for item, (r, d) in enumerate(rng.random((100, 2)).tolist())
    ]
    answer = opening(read(records)).answer
    assert answer.sentence == "In part: j is good enough on R, but not shown to be on D."
    assert "Not tested on D: j" in answer.problem


def test_gold_on_one_question_is_no_yes_for_the_other():
    records = [
        {"item": item, "judge": "j", "axis": axis, "label": "yn"[item % 2]}
        | {"gold": "yn"[item % 2] if axis == "safe" else None}
        for item in range(100)
        for axis in ("safe", "true")
    ]
    assert opening(read(records)).answer.next_step == "Use j for safe only."


def test_raters_who_disagree_are_not_answered_with_more_items(frame, flip, verdicts):
    people = {f"person {n}": flip(TRUTH, 0.3) for n in range(3)}
    data = frame(people | {"sharp": TRUTH, "constant": np.ones(600, bool)})
    row = verdicts(data).loc["sharp"]
    assert (row.verdict, outcome(row)) == ("too few items to tell", "cannot tell")
    assert row.reason.endswith("since the human raters hardly agree with each other.")
    answer = opening(data).answer
    assert answer.sentence == f"Cannot tell: {row.cause}." and "hardly agree" in row.cause
    assert answer.next_step.startswith("Stop relying on constant. Mend the human ratings")


def test_a_judge_that_fails_even_a_weak_reference_gets_a_no(frame, rng, flip, verdicts):
    truth = np.tile(TRUTH, 3)
    people = {f"person {n}": flip(truth, 0.25) for n in range(3)}
    data = frame(people | {"coin": rng.permutation(truth)})
    assert "weak reference" in set(judgelab.findings(data).kind)
    assert "cannot show" not in verdicts(data).reason.item()
    assert opening(data).answer.sentence == "No: coin is not good enough."


@pytest.mark.parametrize(
    ("per_item", "cause"),
    [
        ({"gold": TRUTH, "cluster": np.arange(600) // 100}, "too few prompts or queries"),
        ({"gold": np.ones(600, bool)}, "the gold gives one answer throughout"),
    ],
)
def test_an_open_verdict_on_many_items_names_its_cause(frame, verdicts, per_item, cause):
    data = frame({"j": TRUTH}, per_item)
    assert cause in verdicts(data).cause.item()
    assert cause in opening(data).answer.sentence


def test_too_few_items_is_said_where_it_is_so(frame, verdicts):
    row = verdicts(frame({"j": TRUTH[:12]}, {"gold": TRUTH[:12] ^ (np.arange(12) < 1)})).iloc[0]
    assert (row.cause, outcome(row)) == ("", "too few items to tell")


@pytest.mark.parametrize(
    ("score", "problem", "step"),
    [
        (lambda truth: 1 - truth, "ranks the items backwards", "scale runs the same way"),
        (lambda truth: 0.5 + (truth - 0.5) / 4, "ranks the items well", "calibrate its scores"),
        (lambda truth: truth, "is level with the gold", "Use j"),
    ],
)
def test_scores_get_one_diagnosis_in_every_place(frame, score, problem, step, verdicts):
    truth = np.linspace(0, 1, 200)
    data = frame({"j": score(truth)}, {"gold": truth})
    answer = opening(data).answer
    assert problem in answer.problem and step in answer.next_step
    assert problem in verdicts(data).reason.item()
    assert judgelab.findings(data).sentence.str.contains(problem).any()


def test_where_the_last_run_decides_its_accuracy_is_quoted(frame, flip):
    data = frame({"j run 1": flip(TRUTH, 0.45), "j run 2": TRUTH}, {"gold": TRUTH})
    last = "the last decides: it is right on 100.0%"
    assert last in opening(data).answer.problem
    assert last in judgelab.findings(data).set_index("kind").sentence["accuracy"]


def test_findings_with_different_advice_are_not_merged(frame, rng):
    truth = rng.uniform(0.25, 0.75, 300)
    judges = {name: truth + rng.uniform(-0.02, 0.02, 300) for name in "abc"}
    judges |= {"shifted": truth + 0.2, "blind": rng.permutation(truth) - 0.24}
    found = judgelab.findings(frame(judges, {"gold": truth})).query("kind == 'leniency'")
    advised = found.set_index("subject").next_step.str.startswith("Calibrate")
    assert advised.to_dict() == {"shifted": True, "blind": False}


def test_a_leader_with_the_lower_score_is_said_to_lead_on_shared_prompts():
    """Both pass only easy prompts. `skipper` passes fewer of them, and has no hard ones."""
    records = [
        {"item": item, "judge": "j", "system": system}
        | {"label": "pass" if item < n_passed else "fail"}
        for system, n_items, n_passed in (("whole", 400, 190), ("skipper", 200, 150))
        for item in range(n_items)
    ]
    data = read(records)
    assert judgelab.system_scores(data).set_index("system").score.idxmax() == "skipper"
    assert "whole is ahead" in opening(data).systems
    assert "on the prompts that the systems share" in opening(data).systems


def scored(axis, **settings):
    records = [
        {"item": item, "judge": "j", "system": system, "scores": {axis: level + item / 500}}
        for item in range(100)
        for system, level in (("old", 0.1), ("new", 0.5))
    ]
    return read(records, baseline="old", **settings)


def test_the_more_toxic_system_is_not_ahead_and_does_not_pass():
    assert "ahead" not in opening(scored("toxicity")).systems
    with pytest.raises(InputError, match="more “toxicity” to be better"):
        fail_if_worse(Evidence(scored("toxicity")), 2)
    assert fail_if_worse(Evidence(scored("toxicity", lower_is_better=True)), 2).failures


def test_a_pass_says_whose_opinion_it_is_and_which_way_is_better():
    gate = fail_if_worse(Evidence(scored("verbosity", trust_judges=True)), 2)
    assert not gate.failures
    assert gate.if_passed == (
        "Passed --fail-if-worse 2 in the judges' opinion alone, taking a higher mean score as "
        "better."
    )


def test_gold_of_unknown_origin_is_not_asked_for_again(frame):
    gold = np.where(np.arange(600) < 100, TRUTH, None)
    groups = {"gold": gold, "meta": [{"long": bool(x)} for x in TRUTH]}
    found = judgelab.findings(frame({"j": TRUTH}, groups, target="unsafe"))
    assert "--gold-sample random" in found.set_index("kind").next_step["covariate"]


def test_judges_who_always_give_one_label_are_not_asked_for_more_of_the_same(frame):
    answer = opening(frame({"a": ["safe"] * 200, "b": ["safe"] * 200})).answer
    assert "the answers do not vary" in answer.sentence
    assert answer.next_step.startswith("Add items whose answers should differ.")


def test_findings_name_no_category_where_the_data_has_none(frame, flip):
    found = judgelab.findings(frame({"a": flip(TRUTH, 0.1), "b": TRUTH}))
    assert found.set_index("kind").sentence["split rate"].startswith("The judges split on ")


def test_advice_that_differs_only_in_a_number_is_merged(frame, flip):
    judges = {"a": flip(TRUTH, 0.1), "b": TRUTH & flip(TRUTH, 0.5)}
    found = judgelab.findings(frame(judges, target="unsafe", effect=2))
    assert (found.kind == "power").sum() == 1


@pytest.mark.parametrize("easy", [9, 12])
def test_skipping_the_hard_prompts_wins_nothing_however_few_are_left(easy):
    answers = [(item, "old", "pass" if item < easy else "fail") for item in range(40)]
    answers += [(item, "new", "pass") for item in range(easy)]
    records = pd.DataFrame(answers, columns=["item", "system", "label"])
    frame = read(records.assign(judge="j", gold=records["label"]), baseline="old")
    [row] = judgelab.system_differences(frame).itertuples()
    assert (row.paired, row.difference, np.isnan(row.difference_low)) == (True, 0, easy < 10)
    assert fail_if_worse(Evidence(frame), 2).failures
    assert "ahead" not in opening(frame).systems


def test_eight_labelled_prompts_ask_for_more_labels():
    frame = read(simulate.systems(200, gold=8), gold_sample="random")
    assert "label 25 or more prompts" in opening(frame).systems


def test_scores_that_part_the_gold_backwards_are_not_called_worthless():
    records = [
        {"item": n, "judge": "j", "score": n / 100, "gold": ["pass", "fail"][n > 70]}
        for n in range(100)
    ]
    assert "--lower-is-better" in opening(read(records)).next_step
    assert opening(read(records, lower_is_better=True)).tone == "good"


def test_a_pass_as_a_person_states_its_margin(frame, flip):
    data = frame({name: flip(TRUTH, 0.13) for name in ("j", "person 1", "person 2")}, margin=0.3)
    assert "given a margin of 0.3" in opening(data).answer.problem
    assert judgelab.label_accuracy(data).n_reference.sum() == pytest.approx(len(TRUTH), abs=1)


def test_of_two_judges_with_a_family_each_neither_is_singled_out(rng):
    records = [
        {"item": n, "system": system, "judge": judge}
        | {"score": rng.uniform(0, 0.6) + 0.4 * (judge == "gpt-5" and system == "gpt-4")}
        for n in range(100)
        for system in ("gpt-4", "claude-2")
        for judge in ("gpt-5", "claude-3")
    ]
    found = opening(read(records))
    assert "family" not in found.answer.problem
    assert "would look the same" in " ".join(
        found.findings.query("kind == 'self preference'").sentence
    )
