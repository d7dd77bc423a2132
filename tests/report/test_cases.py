import numpy as np
import pandas as pd
import pytest

import judgelab
from judgelab import simulate
from judgelab.errors import InputError


@pytest.fixture
def read(jsonl):
    return lambda records, **settings: judgelab.read(jsonl(records), **settings)


def labelled(answers, gold=None, **facts):
    """Records from `{item: one letter per judge}`, where `-` is no answer."""
    return [
        {
            "item": item,
            "judge": f"j{number}",
            "label": None if label == "-" else label,
            "text": f"input {item}",
            "reply": f"j{number} on {item}",
            **({"gold": gold[item]} if item in (gold or {}) else {}),
            **{name: values[item] for name, values in facts.items()},
        }
        for item, labels in answers.items()
        for number, label in enumerate(labels)
    ]


ANSWERS = {"right": "yyy", "disputed": "yyn", "one wrong": "yny", "all wrong": "nnn", "gap": "y-y"}
GOLD = {"right": "y", "one wrong": "y", "all wrong": "y"}


def test_errors_lead_then_disputes_then_gaps(read):
    found = judgelab.cases(read(labelled(ANSWERS, GOLD)))
    assert found.item.tolist() == ["all wrong", "one wrong", "disputed", "gap", "right"]
    assert found.n_wrong.tolist() == [3, 1, 0, 0, 0]
    assert found.dispute.tolist() == pytest.approx([0, 2 / 3, 2 / 3, 0, 0])
    row = found.iloc[1]
    assert (row["text"], row["reference"]) == ("input one wrong", "y")
    assert (row["answer.j1"], row["reply.j1"]) == ("n", "j1 on one wrong")


def test_a_judge_s_cases_are_those_it_got_wrong_lost_or_left(read):
    frame = read(labelled(ANSWERS, GOLD))
    kept = {judge: judgelab.cases(frame, judge=judge).item.tolist() for judge in ("j0", "j1", "j2")}
    assert kept == {
        "j0": ["all wrong"],
        "j1": ["all wrong", "one wrong", "gap"],
        "j2": ["all wrong", "disputed"],
    }


def test_of_two_judges_who_differ_neither_is_the_majority(read):
    frame = read(labelled({"a": "yn", "b": "yy"}))
    assert [judgelab.cases(frame, judge=j).item.tolist() for j in ("j0", "j1")] == [["a"], ["a"]]
    assert "reference" not in judgelab.cases(frame)


def test_one_judge_is_enough(read):
    found = judgelab.cases(read(labelled({"a": "y", "b": "n"}, {"a": "y", "b": "y"})))
    assert found[["item", "answer.j0", "reference"]].to_numpy().tolist() == [
        ["b", "n", "y"],
        ["a", "y", "y"],
    ]


def test_filters_combine_and_a_misspelt_name_is_refused(read):
    topics = dict(zip(ANSWERS, ["maths", "law", "law", "maths", "law"], strict=True))
    frame = read(labelled(ANSWERS, GOLD, category=topics))
    assert judgelab.cases(frame, category="Law", judge="j1").item.tolist() == ["one wrong", "gap"]
    assert judgelab.cases(frame, category="law", limit=1).item.tolist() == ["one wrong"]
    assert judgelab.cases(frame, category="law", judge="j0").empty
    with pytest.raises(InputError, match="Did you mean 'maths'"):
        judgelab.cases(frame, category="math")
    with pytest.raises(InputError, match="no system"):
        judgelab.cases(frame, system="x")


def test_a_filter_that_leaves_nothing_gives_no_rows(read):
    assert judgelab.cases(read(labelled({"a": "yy"}, {"a": "y"})), judge="j0").empty


def test_texts_can_be_left_out(read):
    found = judgelab.cases(read(labelled(ANSWERS, GOLD)), texts=False)
    assert [name for name in found if name.startswith(("text", "reply"))] == []


def test_texts_come_from_an_items_file(read, jsonl, tmp_path):
    items = tmp_path / "items.csv"
    items.write_text("item,text,output\na,question,response\n", encoding="utf-8")
    found = judgelab.cases(read([{"item": "a", "judge": "j", "label": "y"}], items=str(items)))
    assert found[["text", "output"]].to_numpy().tolist() == [["question", "response"]]


def test_a_pair_shows_both_answers_and_the_winner_in_each_order(read):
    shared = {"item": "q", "judge": "j", "gold": "old", "answers": {"new": "NEW", "old": "OLD"}}
    frame = read(
        [
            shared | {"slot_a": "old", "slot_b": "new", "verdict": "A", "reply": "old came first"},
            shared | {"slot_a": "new", "slot_b": "old", "verdict": "A", "reply": "new came first"},
        ]
    )
    row = judgelab.cases(frame, system="old").iloc[0]
    assert row[["system_a", "output_a", "system_b", "output_b"]].tolist() == [
        *("new", "NEW", "old", "OLD")
    ]
    assert row[["answer.j", "reply.j"]].tolist() == ["new", "new came first"]
    assert row[["answer_swapped.j", "reply_swapped.j"]].tolist() == ["old", "old came first"]
    assert (row["reference"], row["n_wrong"], row["dispute"]) == ("old", 1, 1)


def test_scores_show_the_axis_with_the_largest_error_against_the_raters_mean(read):
    def scored(item, judge, tone, facts, **more):
        return {"item": item, "judge": judge, "scores": {"tone": tone, "facts": facts}, **more}

    people = [
        scored(item, name, 3, facts, judge_kind="human")
        for item in "abc"
        for name, facts in (("rater 1", 4), ("rater 2", 5))
    ]
    model = [scored("a", "j", 3, 4), scored("b", "j", 5, 4.5), scored("c", "j", 4, 1)]
    frame = read(people + model, scale=(1, 5))
    found = judgelab.cases(frame)
    assert found[["item", "axis", "reference", "answer.j", "error"]].to_numpy().tolist() == [
        ["c", "facts", 4.5, 1, 3.5 / 4],
        ["b", "tone", 3, 5, 2 / 4],
        ["a", "facts", 4.5, 4, 0],
    ]
    assert judgelab.cases(frame, axis="tone").item.tolist() == ["b", "c", "a"]


def test_an_ordered_label_that_is_far_off_leads_one_that_is_near(read):
    records = labelled({"near": "2", "far": "0", "x": "1"}, {"near": "3", "far": "3", "x": "1"})
    frame = read(records, labels=list("0123"), ordered=True)
    assert judgelab.cases(frame).item.tolist() == ["far", "near", "x"]


def test_each_system_and_question_is_a_case_of_its_own(read):
    records = [
        {"item": "q", "judge": "j", "system": system, "axis": axis, "output": f"by {system}"}
        | {"label": "y", "gold": "n" if (system, axis) == ("new", "true") else "y"}
        for system in ("old", "new")
        for axis in ("safe", "true")
    ]
    frame = read(records)
    found = judgelab.cases(frame)
    assert len(found) == 4 and found.n_wrong.sum() == 1
    assert found.iloc[0][["system", "axis", "output"]].tolist() == ["new", "true", "by new"]
    assert set(judgelab.cases(frame, system="old").output) == {"by old"}


def test_only_the_first_run_is_shown(read):
    runs = [
        {"item": "q", "judge": "j", "run": n, "label": x, "reply": x * 2}
        for n, x in enumerate("ny")
    ]
    found = judgelab.cases(read(runs[::-1]))
    assert found[["answer.j", "reply.j"]].to_numpy().tolist() == [["n", "nn"]]


def test_a_crowd_s_answers_go_in_one_column(read):
    found = judgelab.cases(read(labelled({"a": "y" * 150 + "n"})))
    assert len(found["answer"][0]) == 151 and found["answer"][0]["j150"] == "n"


def test_the_errors_add_up_to_the_accuracy_table_in_any_row_order():
    frame = judgelab.read(pd.DataFrame(simulate.labels(80, 3)))
    truth = frame.groupby("item", observed=True)["label"].first().sample(frac=1, random_state=0)
    truth[:] = np.roll(truth.to_numpy(), 1)
    frame = frame.assign(gold=frame["item"].map(truth))
    accuracy = judgelab.judge_accuracy(frame).set_index("judge")["accuracy"]
    for judge in accuracy.index:
        assert len(judgelab.cases(frame, judge=judge)) == round(80 * (1 - accuracy[judge]))
    shuffled = frame.sample(frac=1, random_state=1)
    pd.testing.assert_frame_equal(judgelab.cases(shuffled), judgelab.cases(frame))


def test_the_shipped_collection_finds_the_texts_in_its_items_file(root):
    found = judgelab.cases(judgelab.read(root / "data/collected/judgments.jsonl"))
    row = found.set_index("item").loc["arithmetic-01"]
    assert (row["text"], row["output_a"]) == ("What is 7 times 8?", "54.")
