"""ragas and deepeval."""

import pytest

import judgelab
from judgelab.frame import study_of
from judgelab.reading import read

HEADER = ",user_input,retrieved_contexts,response,faithfulness,noise_sensitivity(mode=relevant)\n"


def axes(frame):
    return [name.removeprefix("score.") for name in frame if name.startswith("score.")]


def test_a_ragas_file_is_one_judge_with_an_axis_for_each_metric(file, cells, texts):
    frame = read(file("mini.csv", HEADER + "0,q1,['c'],r1,1.0,0.25\n1,q2,['c'],r2,,0.5\n"))
    assert axes(frame) == ["faithfulness", "noise_sensitivity(mode=relevant)"]
    assert cells(frame, "item", "judge", "score.faithfulness") == [
        ("q1", "mini", 1),
        ("q2", "mini", None),
    ]
    assert texts(frame) == {"text": "q1", "output": "r1"}


def test_ragas_files_are_judges_of_the_same_outputs_or_else_systems(file, cells):
    first = file("a.csv", HEADER + "0,q1,[],r1,1,0\n1,q2,[],r2,1,0\n")
    same = file("b.csv", HEADER + "0,q2,[],r2,0,0\n1,q1,[],r1,1,0\n")
    assert set(cells(read(first, same), "item", "judge")) == {
        (item, judge) for item in ("q1", "q2") for judge in "ab"
    }
    for name, row in (("c", "1,q2,[],new,1,0\n"), ("d", "1,q2,['new'],r2,1,0\n")):
        other = file(f"{name}.csv", HEADER + "0,q1,[],r1,1,0\n" + row)
        assert set(cells(read(first, other), "system", "judge")) == {
            ("a", "ragas"),
            (name, "ragas"),
        }


def test_a_ragas_file_may_have_been_through_a_spreadsheet(file, cells):
    first = file("a.csv", "user_input,response,answer_relevancy\nWhy not?,r,1\n")
    respelt = file("b.csv", "User Input,RESPONSE,Answer Relevancy\nWhy\xa0not? ,r ,0\n")
    assert cells(read(first, respelt), "item", "judge", "score.answer_relevancy") == [
        ("Why not?", "a", 1),
        ("Why not?", "b", 0),
    ]


def test_other_numbers_in_a_ragas_file_are_not_guessed_at(jsonl, remedied):
    row = {"question": "q", "contexts": ["c"], "answer": "r", "ground_truth": "t", "id": 4}
    path = jsonl([row | {"answer_relevancy": 0.9, "polite": 1, "seconds": 12.5}])
    assert axes(remedied(path)) == ["answer_relevancy", "polite"]


def test_ragas_rubrics_run_from_1_to_5(jsonl):
    row = {"user_input": "q", "response": "r", "domain_specific_rubrics": 4}
    assert study_of(read(jsonl([row]))).scale == (1, 5)
    study = study_of(read(jsonl([row | {"faithfulness": 1}])))
    assert [*map(study.scale_of, ("domain_specific_rubrics", "faithfulness"))] == [(1, 5), (0, 1)]


def case(output="r", seconds=1.5, **fields):
    metrics = [
        {"name": "Faithfulness", "score": 0.5, "evaluationModel": "j", "reason": "half"},
        {"name": "Tone [GEval]", "score": 0, "evaluationModel": "j", "error": "timed out"},
    ]
    texts = {"name": "test_case_0", "input": "q", "actualOutput": output}
    return texts | {"metricsData": metrics, "runDuration": seconds} | fields


@pytest.mark.parametrize(
    "run",
    [
        {"testCases": [case()], "conversationalTestCases": []},
        {"testRunData": {"testCases": [case()]}},
        {"test_results": [case(actual_output="r")]},
        {
            "conversationalTestCases": [
                case(
                    turns=[{"role": "user", "content": "q"}, {"role": "assistant", "content": "r"}]
                )
            ]
        },
    ],
)
def test_deepeval_metrics_are_axes_and_an_error_is_missing(saved, cells, texts, run):
    frame = read(saved(run))
    assert cells(frame, "item", "judge", "score.Faithfulness", "score.Tone [GEval]") == [
        ("q", "j", 0.5, None)
    ]
    assert texts(frame).items() >= {"text": "q", "output": "r"}.items()


def test_a_further_deepeval_run_is_a_copy_a_repeat_or_another_system(saved, cells):
    before = saved({"testCases": [case()]}, "before.json")
    assert len(read(before, saved({"testCases": [case()]}))) == 1
    repeat = saved({"testCases": [case(seconds=2)]})
    assert cells(read(before, repeat, axes=["Faithfulness"]), "run") == [1, 2]
    after = saved({"testCases": [case("new")]}, "after.json")
    assert cells(read(before, after), "system") == ["before", "after"]


def test_two_deepeval_metrics_of_one_name_are_two_axes(saved, cells):
    metrics = [
        {"name": "Alignment", "score": score, "evaluationModel": judge}
        for judge, score in (("j", 1), ("k", 0.75), ("j", 0), ("k", 0.25))
    ]
    frame = read(saved({"testCases": [case(metricsData=metrics)]}))
    rows = cells(frame, "judge", "score.Alignment", "score.Alignment #2")
    assert (rows, "run" in frame) == ([("j", 1, 0), ("k", 0.75, 0.25)], False)


def test_the_output_names_the_tool_and_what_was_taken(saved, file, notes):
    def roles(frame):
        return judgelab.column_roles(frame).set_index("column")["role"].to_dict()

    run = read(saved({"testCases": [case()]}))
    assert "Read as deepeval" in notes(run)
    assert roles(run).items() >= {"judge": "judge", "other fields": "ignored"}.items()
    assert "gold" not in roles(run)
    table = read(file("a.csv", "User Input,response,faithfulness,note\nq,r,1,fine\n"))
    assert roles(table).items() >= {"User Input": "item", "note": "ignored"}.items()
