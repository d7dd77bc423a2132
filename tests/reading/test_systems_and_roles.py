"""Systems, people and nested fields are not mistaken for judges, or passed over."""

import json

import pandas as pd
import pytest

import judgelab
from judgelab.frame import source_of
from judgelab.reading.texts import load_texts

IDS = [f"q{n}" for n in range(12)]
OLD, NEW = ["pass", "fail"] * 6, ["pass", "pass", "fail"] * 4
BY_SYSTEM = {*zip(IDS, ["old"] * 12, OLD, strict=True), *zip(IDS, ["new"] * 12, NEW, strict=True)}


def prose(author):
    """Texts that are all of one length."""
    return [
        f"What {author} wrote about {n:02}, at such length that it is surely no label, is this."
        for n in range(12)
    ]


def csv(**columns):
    return pd.DataFrame({"id": IDS} | columns).to_csv(index=False)


def jsonl(record):
    """A line for each of two judges on each item."""
    judged = [("gpt", OLD), ("haiku", NEW)]
    lines = [record(IDS[n], judge, labels[n]) for judge, labels in judged for n in range(12)]
    return "".join(json.dumps(line) + "\n" for line in lines)


def notes(frame):
    return " ".join(source_of(frame).notes)


@pytest.mark.parametrize("output", ["answer", "output", "Model response"])
@pytest.mark.parametrize("options", ["", "--column system=@file", "--baseline old"])
def test_a_file_for_each_system(file, pasted, cells, output, options):
    file("old.csv", csv(grade=OLD, **{output: prose("old")}))
    file("new.csv", csv(**{output: prose("new")}, grade=NEW))
    frame, message = pasted(f"old.csv new.csv {options}")
    assert {*cells(frame, "item", "system", "label")} == BY_SYSTEM
    assert frame["judge"].nunique() == 1
    assert bool(message) == (not options)


def test_files_that_each_name_their_system_share_a_judge(file):
    paths = [file(f"{x}.csv", csv(system=x, grade=OLD)) for x in ("old", "new")]
    assert judgelab.read(paths)["judge"].nunique() == 1


def test_files_with_the_same_outputs_are_judges(file):
    first = file("strict.csv", csv(answer=prose("it"), grade=OLD))
    records = pd.DataFrame({"id": IDS, "answer": prose("it"), "grade": NEW})
    second = file("kind.jsonl", records.to_json(orient="records", lines=True))
    assert {*judgelab.read(first, second)["judge"]} == {"strict", "kind"}


def test_texts_that_differ_between_files_may_be_replies(file, pasted):
    for name, labels in {"one": OLD, "two": NEW}.items():
        file(f"{name}.csv", csv(response=prose(name), label=labels, gold=NEW))
    frame = pasted("one.csv two.csv", "reply=response")[0]
    assert load_texts(frame[frame["judge"] == "two"])["reply"].tolist() == prose("two")


@pytest.mark.parametrize(
    "headers",
    [
        ("old_answer", "new_answer", "old_grade", "new_grade"),
        ("old", "new", "Grade (old)", "Grade (new)"),
        ("response_old", "response_new", "result_old", "result_new"),
    ],
)
def test_a_column_for_each_system(file, pasted, cells, headers):
    outputs = [prose("old"), prose("the new one")]
    file("a.csv", csv(**dict(zip(headers, [*outputs, OLD, NEW], strict=True))))
    frame, message = pasted("a.csv")
    assert "--systems" in message
    assert {*cells(frame, "item", "system", "label")} == BY_SYSTEM
    new = frame[frame["system"] == "new"]
    assert load_texts(new)["output"].tolist() == outputs[1]
    assert {*new["length"]} == {len(outputs[1][0])}


def test_a_misspelt_system(file, refusal):
    path = file("a.csv", csv(old=OLD, new=NEW))
    assert "Did you mean 'new'" in refusal(path, systems=["old", "neww"])


RECORDS = {
    "an id for each call": lambda item, judge, label: {
        "trace_id": judge + item,
        "example": {"id": item, "input": prose(item)[0]},
        "evaluation": {"model": judge, "result": {"label": label}, "why": prose(judge)[0]},
    },
    "objects under our names": lambda item, judge, label: {
        "item": {"id": item},
        "judge": {"name": judge},
        "output": {"grade": label, "reasoning": prose(judge)[0]},
    },
    "a model in a request": lambda item, judge, label: {
        "id": item,
        "request": {"model": judge, "prompt": prose(item)[0]},
        "label": label,
    },
    "a model among the facts": lambda item, judge, label: {
        "id": item,
        "meta": {"model": judge},
        "label": label,
    },
}
BY_JUDGE = {(item, {"old": "gpt", "new": "haiku"}[x], label) for item, x, label in BY_SYSTEM}


@pytest.mark.parametrize("kind", RECORDS)
def test_usual_names_inside_objects(file, pasted, cells, kind):
    file("a.jsonl", jsonl(RECORDS[kind]))
    assert {*cells(pasted("a.jsonl")[0], "item", "judge", "label")} == BY_JUDGE


@pytest.mark.parametrize(
    ("name", "value", "stops"),
    [
        ("score", lambda judge: 0.9, False),
        ("model", lambda judge: f"{judge}-2025", False),
        ("system", lambda judge: f"You are {judge}.", False),
        ("system", lambda judge: {"os": "linux"}, False),
        ("output", lambda judge: prose(judge)[0], True),
        ("system", lambda judge: f"{judge}-server", True),
        ("cluster", lambda judge: f"{judge}-server", True),
    ],
)
def test_a_further_field_in_our_records(file, pasted, cells, name, value, stops):
    file("a.jsonl", jsonl(lambda x, y, z: {"item": x, "judge": y, "label": z, name: value(y)}))
    frame, message = pasted("a.jsonl")
    assert {*cells(frame, "item", "judge", "label")} == BY_JUDGE
    assert {"system", "cluster", "length"}.isdisjoint(frame)
    assert bool(message) == stops


def test_an_overall_score_beside_the_scores_is_no_axis(file):
    line = {"item": "q", "judge": "gpt", "scores": {"tone": 1}, "score": 7}
    frame = judgelab.read(file("a.jsonl", json.dumps(line)))
    assert list(frame.filter(like="score")) == ["score.tone"]
    assert "--column score=score" in notes(frame)


@pytest.mark.parametrize(
    ("models", "people"),
    [
        (["toxic_gpt", "toxic_claude"], ["reviewer"]),
        (["kimi", "yi-34b"], ["rater_1", "Expert"]),
        (["is_correct"], ["human_correct"]),
        (["kimi", "phi", "yi"], []),
    ],
)
def test_only_a_name_that_says_so_is_offered_as_a_person(file, pasted, models, people):
    answers = [label == "pass" for label in OLD]
    file("a.csv", csv(**dict.fromkeys(models + people, answers)))
    frame, message = pasted("a.csv")
    assert ("--humans" in message) == bool(people)
    assert {*frame["judge"][frame.get("human", frame["judge"] == "")]} == {*people}
    assert frame["judge"].nunique() == len(models + people)


def test_an_output_and_a_category_by_their_usual_names(file):
    named = {"Ticket type": ["bill", "ship"] * 6, "Bot answer": prose("it")}
    frame = judgelab.read(
        file("a.csv", csv(**named, gpt=OLD, claude=NEW)), judges=["gpt", "claude"]
    )
    own = frame[frame["judge"] == "gpt"]
    assert own["category"].tolist() == named["Ticket type"]
    assert load_texts(own)["output"].tolist() == prose("it")
    assert not notes(frame)


def test_a_note_gives_the_option_for_other_names(file, pasted):
    file("a.csv", csv(area=["bill", "ship"] * 6, **{"We sent": prose("it")}, gpt=OLD, claude=NEW))
    said = notes(pasted("a.csv")[0])
    options = ['--column output="We sent"', "--column category=area"]
    assert all(option in said for option in options)
    frame = pasted(f"a.csv {' '.join(options)}")[0]
    assert {"category", "length"} <= {*frame} and not notes(frame)


@pytest.mark.parametrize(
    "more", [lambda system: {}, lambda system: {"answer": [f"{system}-{n % 3}" for n in range(12)]}]
)
def test_files_of_systems_with_short_outputs_or_none(file, pasted, cells, more):
    file("old.csv", csv(grade=OLD, **more("old")))
    file("new.csv", csv(grade=NEW, **more("new")))
    assert {*cells(pasted("old.csv new.csv")[0], "item", "system", "label")} == BY_SYSTEM


@pytest.mark.parametrize("column", ["version", "bot", "prompt_version"])
def test_what_tells_two_outputs_apart_is_the_system(file, pasted, cells, column):
    answers = {"answer": prose("old") + prose("new"), "grade": OLD + NEW}
    file("a.csv", csv(id=IDS * 2, **{column: ["old"] * 12 + ["new"] * 12}, **answers))
    assert {*cells(pasted("a.csv")[0], "item", "system", "label")} == BY_SYSTEM


def test_a_file_called_human(file, pasted):
    file("gpt.csv", csv(grade=OLD))
    file("human.csv", csv(grade=NEW))
    frame = pasted("gpt.csv human.csv")[0]
    assert {*frame["judge"][frame["human"]]} == {"human"}


def test_a_reviewer_s_name_is_not_the_judge_of_a_model_s_column(file, pasted, cells):
    file("a.csv", csv(reviewer=["ann", "bob"] * 6, human_label=OLD, gpt_label=NEW))
    found = {*cells(pasted("a.csv")[0], "judge", "human")}
    assert found == {("gpt_label", False), ("human_label", True)}


def test_axes_named_like_models_or_people(file, pasted):
    scores = {"ai_risk": 0.5, "teacher_voice": [0] * 12 + [1] * 12, "depth": 1}
    file("a.csv", csv(id=IDS * 2, judge=["a"] * 12 + ["b"] * 12, **scores))
    frame = pasted("a.csv", "--axes")[0]
    assert list(frame.filter(like="score.")) == [f"score.{axis}" for axis in scores]


def test_one_and_two_beside_two_outputs_are_verdicts(file):
    path = file("a.csv", csv(output_1=prose("one"), output_2=prose("two"), gpt=1, claude=2))
    verdicts = judgelab.read(path, judges=["gpt", "claude"]).groupby("judge")["verdict"].first()
    assert verdicts.to_dict() == {"gpt": "A", "claude": "B"}
