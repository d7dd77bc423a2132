"""The first lines of the report and the summary, on simulated judges whose quality is known."""

import random

import pandas as pd
import pytest

import judgelab
from judgelab import cli
from judgelab.conclusions.opening import opening_of


def judged(accuracies, n=400, gold=True, **more):
    """Judges who give the true one of two labels with these chances."""
    rng, records = random.Random(0), []
    for item in range(n):
        truth = "yn"[item % 2]
        for judge, accuracy in accuracies.items():
            label = truth if rng.random() < accuracy else "ny"[item % 2]
            record = {"item": f"q{item}", "judge": judge, "label": label, **more}
            records.append(record | {"gold": truth} if gold else record)
    return records


def summary_of(records, **settings):
    return judgelab.summarise(judgelab.read(pd.DataFrame(records), **settings))


def opening(records, **settings):
    summary = summary_of(records, **settings)
    return opening_of(summary.tables, summary.evidence)


@pytest.mark.parametrize(
    ("accuracies", "n", "sentence", "step"),
    [
        ({"a": 0.97}, 400, "Yes: a is good enough.", "Use a on"),
        ({"a": 0.6}, 400, "No: a is not good enough.", "Do not rely on it"),
        ({"a": 0.85}, 30, "Cannot tell yet whether a is good enough.", "have people check"),
        ({"a": 0.97, "b": 0.6}, 400, "Only a is good enough.", "do not rely on b"),
        ({"a": 0.6, "b": 0.55}, 400, "No: neither judge is good enough.", "Do not rely on them"),
        ({"a": 0.84, "b": 0.5}, 200, "Not yet: a may be good enough, but b is not.", "Keep a"),
        (dict.fromkeys("abcde", 0.98), 400, "Yes: all 5 judges are good enough.", " or "),
    ],
)
def test_with_gold_the_answer_follows_the_judges_verdicts(accuracies, n, sentence, step):
    answer = opening(judged(accuracies, n)).answer
    assert answer.sentence == sentence
    assert step in answer.next_step


def test_the_weakest_judge_is_named_with_its_accuracy_and_leads_the_figure():
    records = judged({"fine": 0.97, "poor": 0.3, "fair": 0.7})
    right = pd.DataFrame(records).query("judge == 'poor'").eval("label == gold").mean()
    found = opening(records)
    assert found.answer.problem.startswith("Of the judges, poor matches the gold least.")
    assert f"right on {right:.1%}" in found.answer.problem
    assert [place.judge for place in found.lineup.places] == ["poor", "fair", "fine"]


def test_judges_who_agree_and_are_wrong_are_not_trusted():
    records = [one | {"judge": judge} for one in judged({"a": 0.5}) for judge in "abc"]
    assert opening(records).answer.sentence == "No: none of the 3 judges is good enough."


def test_without_gold_agreement_is_never_a_yes():
    answer = opening(judged(dict.fromkeys("abc", 0.99), gold=False)).answer
    assert "could be wrong together" in answer.sentence and "judgelab queue" in answer.next_step


def test_without_gold_an_outlier_is_named_and_kept_in_the_figure_but_not_dropped():
    found = opening(judged({f"j{n}": 0.85 for n in range(30)} | {"odd": 0.5}, gold=False))
    assert found.answer.problem.startswith("Of the judges, odd stands out")
    assert "label a random sample" in found.answer.next_step
    worst, left_out, best = found.lineup.worst_and_best(12)
    assert (worst[0].judge, worst[0].status) == ("odd", "outlier")
    assert len(worst) + left_out + len(best) == 31


def test_one_judge_without_gold_is_told_to_label():
    found = opening(judged({"a": 0.9}, gold=False))
    assert found.answer.sentence.startswith("Cannot tell") and found.lineup is None
    assert "judgelab queue" in found.answer.next_step


def test_raters_who_hardly_agree_are_the_problem():
    people = judged(dict.fromkeys(["p", "q", "r"], 0.6), gold=False, judge_kind="human")
    answer = opening(people + judged({"a": 0.99}, gold=False)).answer
    assert "raters hardly agree" in answer.sentence
    assert "clearer instructions" in answer.next_step


def test_a_judge_below_the_bar_that_is_as_good_as_a_person_says_so_in_the_figure():
    people = judged(dict.fromkeys("pqr", 0.86), 900, gold=False, judge_kind="human")
    model = [one for one in judged({"x": 0, "a": 0.86}, 900, gold=False) if one["judge"] == "a"]
    (place,) = opening(people + model).lineup.places
    assert place.marks[0].low < 0.667 and place.status == "as good as a person"


def test_a_judge_that_is_good_on_one_question_is_kept_to_it():
    records = judged({"a": 0.98}, axis="safe") + judged({"a": 0.55}, axis="true")
    found = opening(records)
    assert found.answer.sentence == "In part: a is good enough on safe, but not on true."
    assert found.lineup.places[0].status == "good enough on 1 of 2"


def test_a_judge_that_wins_by_not_answering_is_not_called_right():
    records = [
        one | {"label": None} if one["gold"] == "n" and number % 10 > 2 else one
        for number, one in enumerate(judged({"a": 1.0}))
    ]
    answer = opening(records).answer
    assert answer.sentence == "No: a is not good enough."
    assert answer.problem.startswith("a lacks a usable answer on 160 items")
    assert "Where it answers, it is right on 100.0% of 240 items" in answer.problem


def test_a_judge_that_passes_but_never_gives_a_label_is_told_on():
    records = judged({"fine": 1.0, "blind": 1.0}, 600)
    for one in records[:60]:
        one |= {"gold": "partly", "label": "partly" if one["judge"] == "fine" else "y"}
    answer = opening(records).answer
    assert answer.tone == "good" and "It never answers “partly”." in answer.problem


def test_a_content_filter_comes_before_everything_else():
    blocked = {"label": None, "reason": "content filter"}
    records = [one | blocked if one["gold"] == "n" else one for one in judged({"a": 1, "b": 1})]
    answer = opening(records).answer
    assert "content filter" in answer.sentence and "filter off" in answer.next_step


def test_of_judges_that_tie_none_is_called_the_worst():
    records = [one | {"judge": judge} for one in judged({"a": 0.6}) for judge in "ab"]
    assert "least" not in opening(records).answer.problem


def test_a_judge_is_not_called_the_worst_beside_an_accuracy_that_beats_another_s():
    records = [
        one for one in judged({"lazy": 1, "noisy": 0.7}, 1000) if one["item"][-1] in "024681"
    ]
    records = [one | {"label": "y"} if one["judge"] == "lazy" else one for one in records]
    assert opening(records).answer.problem.startswith("lazy is right on 83.3%")


def test_judges_with_no_item_in_common_are_not_asked_for_more_items():
    records = [one | {"judge": one["item"][-1]} for one in judged({"a": 0.9}, gold=False)]
    assert opening(records).answer.sentence.startswith("Cannot tell: there is nothing to check")


def two_systems():
    """`new` is unsafe on 40% of the items and `old` on 10%; the judge is always right."""
    return [
        {"item": item, "system": system, "judge": "j"}
        | dict.fromkeys(["label", "gold"], "unsafe" if item % 10 < tenths else "safe")
        for item in range(200)
        for system, tenths in (("old", 1), ("new", 4))
    ]


def test_with_systems_the_opening_says_which_is_ahead():
    found = opening(two_systems(), target="unsafe", lower_is_better=True)
    assert "old is ahead" in found.systems
    assert "To compare systems" not in found.answer.next_step


def test_the_opening_says_where_the_judges_alone_have_the_systems_the_wrong_way_round():
    settings = {"target": "unsafe", "lower_is_better": True}
    assert "wrong way" not in opening(two_systems(), **settings).systems
    blind = [one | {"label": "safe"} if one["system"] == "new" else one for one in two_systems()]
    systems = opening(blind, **settings).systems
    assert "old is ahead" in systems
    assert "The judges alone rank new and old the wrong way round." in systems


def test_a_judge_that_passes_but_flatters_a_system_is_not_advised_for_comparing_them():
    records = [
        one | {"label": "safe"} if (one["system"], one["item"] % 10) == ("new", 0) else one
        for one in two_systems()
    ]
    answer = opening(records, target="unsafe").answer
    assert answer.tone == "good"
    assert "To compare systems, go by the gold" in answer.next_step


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        ("--baseline old --fail-if-worse 5", 1),
        ("--baseline old --fail-if-worse 45", 0),
        ("--baseline new --fail-if-worse 0", 0),
        ("--baseline new --fail-if-worse 0 --fail-under 1", 1),
        ("--fail-if-worse 5", 2),
    ],
)
def test_the_gate_on_systems(gate, status, jsonl, capsys):
    options = ["--target", "unsafe", "--lower-is-better", *gate.split()]
    assert cli.main(["summary", str(jsonl(two_systems())), *options]) == status
    (line,) = capsys.readouterr().err.splitlines()[:1]
    assert line.startswith("judgelab: Passed --fail-if-worse") == (status == 0)


@pytest.mark.parametrize("gold", [False, True])
def test_a_gate_on_agreement_alone_says_so(gold, jsonl, capsys):
    path = jsonl(judged({"a": 0.98, "b": 0.98}, gold=gold))
    assert cli.main(["summary", str(path), "--fail-under", "0.6"]) == 0
    outcome, *warnings = capsys.readouterr().err.splitlines()
    caveat = "" if gold else ", which shows consistency only: there is no gold"
    assert outcome == f"judgelab: Passed --fail-under 0.6{caveat}."
    assert ["wrong together" in line for line in warnings] == ([] if gold else [True])


def test_control_characters_stay_text_in_a_gate_s_message(jsonl, capsys):
    assert cli.main(["summary", str(jsonl(judged({"a\x1b[2J": 0.5}))), "--fail-under", "0.6"]) == 1
    assert capsys.readouterr().err.startswith("judgelab: a\\x1b[2J is not shown to reach 0.6")


def test_the_opening_names_the_data_and_each_column_s_role(tmp_path):
    path = tmp_path / "pilot" / "run.csv"
    path.parent.mkdir()
    path.write_text("id,judge,label,seconds\n1,a,y,0.31\n2,a,n,0.52\n", encoding="utf-8")
    text = " ".join(str(judgelab.summarise(judgelab.read(path))).split())
    assert text.startswith("pilot: run.csv")
    assert "item = id" in text and "Ignored: seconds." in text


def test_with_a_judge_gate_its_answer_leads_even_with_systems():
    frame = judgelab.read(pd.DataFrame(two_systems()), target="unsafe", lower_is_better=True)
    assert "old is ahead" in judgelab.summarise(frame).opening.headline
    found = judgelab.summarise(frame, bar=0.667).opening
    assert (found.headline, found.tone) == ("Yes: j is good enough.", "good")
    assert any("old is ahead" in sentence for sentence in found.details)


def test_one_judge_without_gold_leads_with_its_score():
    found = opening(judged({"a": 1.0}, gold=False), target="y")
    assert "the share of “y” is 50.0% (95% interval" in found.headline and not found.tone
    assert found.details[0].startswith("Can the judge be trusted? Cannot tell")
    assert "old" not in found.lacks  # the next step asks for gold already


def test_with_a_budget_the_next_step_is_the_best_design():
    summary = summary_of(judged({"a": 0.9, "b": 0.9}, gold=False), target="y", spend=2000)
    best = summary.tables["designs"].iloc[0]
    step = summary.opening.next_step
    assert step.startswith(f"With 2,000 to spend, judge {best.n_items:,} new items")
    assert f"to within {50 * best.width:.1f} points" in step


def test_what_the_opening_says_of_the_weakest_judge_is_not_said_again():
    found = opening(judged({"fine": 0.97, "poor": 0.3, "worse": 0.1}))
    assert "It is worse than chance." in found.answer.problem
    assert found.findings.set_index("kind").subject["worse than chance"] == "poor"
