"""Layouts that other people's scripts write: each can be said, and none is misread unasked."""

import json

import openpyxl
import pandas as pd
import pytest

from judgelab import InputError, read
from judgelab.frame import study_of

SCORES = pd.DataFrame({"id": ["q1", "q2", "q3"], "score": [0.5, 1, 0]})


@pytest.mark.parametrize("orient", ["records", "split", "index", "columns", "table"])
def test_the_orientations_of_pandas(file, cells, orient):
    frame = read(file("a.json", SCORES.to_json(orient=orient)))
    assert cells(frame, "item", "score.score") == [("q1", 0.5), ("q2", 1), ("q3", 0)]


def test_rows_inside_a_list_keep_their_parents_fields(jsonl, cells, refusal):
    reviews = [{"rater": "ann", "rating": 1}, {"rater": "bo", "rating": 0}]
    path = jsonl([{"id": "q1", "reviews": reviews}])
    assert "no column is known to hold the answers" in refusal(path)
    frame = read(path, rows="reviews.*")
    assert cells(frame, "item", "judge", "score.score") == [("q1", "ann", 1), ("q1", "bo", 0)]


def test_places_in_a_list_and_keys_of_an_object_become_columns(jsonl, cells):
    path = jsonl([{"id": "q1", "by": {"old": [1, 2], "new": [3, 4]}}])
    frame = read(path, rows="by.*.*", columns={"system": "@1", "run": "@2"}, scale=(1, 5))
    expected = [("new", 0, 3), ("new", 1, 4), ("old", 0, 1), ("old", 1, 2)]
    assert sorted(cells(frame, "system", "run", "score.score")) == expected


def test_a_pattern_stacks_columns_and_a_list_settles_where_names_split(file, cells, refusal):
    path = file("a.csv", "id,gpt_4_word_choice,gpt_5_word_choice\nq1,1,0\n")
    assert "splits as" in refusal(path, stack="{system}_{axis}")
    frame = read(path, stack="{system}_{axis}", axes=["word_choice"])
    assert cells(frame, "system", "score.word_choice") == [("gpt_4", 1), ("gpt_5", 0)]


def test_a_row_for_each_rater(file, cells):
    path = file("a.csv", "who,q1,q2\nann,good,bad\nbo,bad,bad\n")
    frame = read(path, stack="q{item}", columns={"judge": "who"})
    assert sorted(cells(frame, "item", "judge", "label"))[:2] == [
        ("1", "ann", "good"),
        ("1", "bo", "bad"),
    ]


def test_a_swapped_verdict_names_the_slot_as_it_was_shown(file, cells):
    path = file("a.csv", "item,slot_a,slot_b,verdict,swapped,gold\nq1,x,y,A,B,B\n")
    assert cells(read(path), "slot_a", "verdict", "gold") == [("x", "A", "y"), ("y", "B", "y")]


@pytest.mark.parametrize(
    ("column", "if_failed", "otherwise", "field"),
    [
        ("problem", "timeout", "", "failed"),
        ("note", "Error {}: try again", "", "failed"),
        ("status", "dropped", "ok", "failed"),
        ("http_code", "503", "200", "failed"),
        ("finish_reason", "content_filter", "stop", "failed"),
        ("reasoning", "Error: timed out", "It has an error of tone only", "failed"),
        ("parsed", "False", "True", "succeeded"),
    ],
)
def test_a_failed_call_is_missing_whatever_was_written_for_it(
    file, pasted, column, if_failed, otherwise, field
):
    lines = [f"q{n},j,0,{if_failed.format(n)}\n" for n in range(8)]
    lines += [f"q{n},j,{0.7 + n % 2 / 5},{otherwise}\n" for n in range(8, 30)]
    file("a.csv", f"item,judge,score,{column}\n" + "".join(lines))
    frame = pasted("a.csv", f"{field}={column}")[0]
    assert (frame["n_missing"].sum(), frame["score.score"].mean()) == (8, pytest.approx(0.8))


def test_each_axis_may_have_its_own_scale_and_direction(file, pasted):
    file("a.csv", "item,judge,tone,harm\nq1,j,4,80\nq2,j,1,0\n")
    frame = pasted("a.csv --axes tone harm --scale tone=1:5 harm=0:100 --lower-is-better harm")[0]
    study = study_of(frame)
    assert (study.scale_of("tone"), study.scale_of("harm")) == ((1, 5), (0, 100))
    assert (study.lower_is_better_on("tone"), study.lower_is_better_on("harm")) == (False, True)


def test_no_scale_that_is_offered_loses_an_answer(file):
    scores = [0, 1, 2, 3, 4] * 40 + [6]
    path = file("a.csv", pd.DataFrame({"id": range(201), "score": scores}).to_csv(index=False))
    with pytest.raises(InputError) as caught:
        read(path)
    assert [offer.settings for offer in caught.value.offers] == [{"scale": [0, 6]}]


def test_a_list_of_labels_is_one_set_and_emphasis_is_no_part_of_a_label(jsonl):
    labels = [["rude", "spam"], ["Spam", "**rude**"], ["rude"], "**rude**", "`rude`"]
    frame = read(jsonl([{"item": n, "judge": "j", "label": x} for n, x in enumerate(labels)]))
    assert frame["label"].tolist() == ["rude + spam"] * 2 + ["rude"] * 3


def test_what_no_judge_changes_is_not_taken_for_their_answer(jsonl, refusal):
    records = [
        {"item": n, "judge": judge, "label": n % 2, "out": {"says": "ab"[(n + len(judge)) % 2]}}
        for n in range(12)
        for judge in ("big", "tiny")
    ]
    assert "'label' is the same for every judge" in refusal(jsonl(records))


@pytest.fixture(params=[20, 4_000], ids=["small", "large"])
def n_items(request):
    """In a large file, long texts are abridged as they are loaded."""
    return request.param


@pytest.fixture(params=["csv", "jsonl"])
def saved(request, file):
    def save(rows):
        if request.param == "csv":
            return file("a.csv", rows.to_csv(index=False))
        return file("a.jsonl", rows.to_json(orient="records", lines=True))

    return save


def labels_beside_texts(n_items, column, ending):
    """`{other}` is another label than the row's in one row of five."""
    labels = ["pass", "fail"] * (n_items // 2)
    texts = [
        f"I read answer {n} from end to end, and with care. " * 4
        + ending.format(same=label, other=labels[n + (n % 5 == 0)])
        for n, label in enumerate(labels)
    ]
    return pd.DataFrame({"id": range(n_items), "label": labels, column: texts})


@pytest.mark.parametrize("column", ["reasoning", "response", "what_it_said"])
def test_a_label_that_the_only_reply_contradicts_may_be_the_gold(saved, refusal, n_items, column):
    rows = labels_beside_texts(n_items, column, "Verdict: {other}.")
    assert f"the text in '{column}' names a label" in refusal(saved(rows))
    frame = read(saved(rows), columns={"label": "label"})
    assert dict(zip(frame["item"].astype(int), frame["label"], strict=True)) == dict(rows["label"])


@pytest.mark.parametrize("answer", ["label", "grade"])
@pytest.mark.parametrize("columns", [{}, {"item": "id"}, {"judge": "@file"}])
def test_a_contradicted_label_stops_whatever_else_is_stated(saved, n_items, answer, columns):
    rows = labels_beside_texts(n_items, "response", "Verdict: {other}.")
    with pytest.raises(InputError, match="the text in 'response' names a label"):
        read(saved(rows.rename(columns={"label": answer})), columns=columns)


@pytest.mark.parametrize("column", ["reasoning", "response", "what_it_said"])
def test_a_label_that_judges_share_while_their_replies_differ_is_the_gold(
    saved, refusal, n_items, column
):
    rows = pd.concat(
        labels_beside_texts(n_items, column, ending).assign(judge=judge)
        for judge, ending in (("big", "So: {same}."), ("tiny", "So: {other}."))
    )
    path = saved(rows.sort_values("id").rename(columns={"id": "item"}))
    assert "'label' is the same for every judge" in refusal(path)


@pytest.mark.parametrize("ending", ["So it is a {same}.", "It could pass or fail.", "No fail."])
def test_a_reply_that_gives_no_other_answer_stops_nothing(saved, n_items, ending):
    rows = labels_beside_texts(n_items, "reasoning", ending)
    assert sorted(read(saved(rows))["label"]) == sorted(rows["label"])


def test_a_parents_name_does_not_excuse_a_column_like_the_answers(jsonl, refusal):
    records = [{"id": n, "label": n % 2, "runs": [{"ok": n % 3 == 0}]} for n in range(12)]
    assert "'label', 'runs.0.ok'" in refusal(jsonl(records))


def test_results_beside_a_config_need_not_be_promptfoos(file):
    document = {"config": {"model": "x"}, "results": [{"id": 1, "grade": "ok"}]}
    assert read(file("a.json", json.dumps(document)))["label"].tolist() == ["ok"]


def test_answers_nested_beside_a_label_stop_the_reading(file, pasted, cells):
    def record(n):
        results = {"first": ["Output (a)", "stop"], "reversed": [f"Output ({'ab'[n % 2]})", "stop"]}
        outputs = {"output_1": f"one way {n}", "output_2": f"another way {n}"}
        return {"id": n, "label": 1 + n % 2, "results": [results]} | outputs

    file("a.json", json.dumps([record(n) for n in range(12)]))
    frame = pasted("a.json", "swapped=")[0]
    assert cells(frame[frame["item"] == "1"], "slot_a", "verdict", "gold") == [
        ("system A", "A", "system B"),
        ("system B", "B", "system B"),
    ]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("item", "judge", "label", "cluster"), *[(n, "j", "ok", "c1") for n in range(3)]]:
        book.active.append(row)
    return book, tmp_path / "a.xlsx"


def test_a_merged_cell_holds_for_its_range(workbook, cells):
    book, path = workbook
    book.active.merge_cells("D2:D4")
    book.save(path)
    assert cells(read(path), "cluster") == ["c1"] * 3


def test_a_formula_with_no_stored_value_stops(workbook, refusal):
    book, path = workbook
    book.active["C3"] = "=C2"
    book.save(path)
    assert "the formula in C3 has no stored value" in refusal(path)


def test_a_larger_table_on_another_sheet_is_not_passed_over(workbook, refusal):
    book, path = workbook
    ratings = book.create_sheet("ratings")
    for row in [("id", "rater", "grade"), *[(n, "ann", "good") for n in range(9)]]:
        ratings.append(row)
    book.save(path)
    assert "--sheet" in refusal(path)
    assert len(read(path, sheet="ratings")) == 9
