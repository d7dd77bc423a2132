"""Files that look like something else: each stops, and an offer reads it rightly."""

import json

import pandas as pd
import pytest

from judgelab import read

ITEMS = range(40)


def csv(rows):
    return pd.DataFrame(rows).to_csv(index=False)


def test_failed_calls_beside_several_axes(file, pasted):
    rows = [
        {"id": n, "judge": "j", "accuracy": 0.9, "fluency": n / 40, "error": ""} for n in ITEMS[8:]
    ]
    rows += [{"id": n, "judge": "j", "accuracy": 0, "fluency": 0, "error": "429"} for n in range(8)]
    file("a.csv", csv(rows))
    assert pasted("a.csv", "failed=error")[0]["score.accuracy"].mean() == pytest.approx(0.9)


def test_an_error_beside_a_blank_answer_is_no_doubt(file):
    rows = [{"id": n, "judge_1": "ab"[n % 2], "judge_2": "a", "error": ""} for n in ITEMS]
    rows[0] |= {"judge_1": "", "error": "timeout"}
    assert read(file("a.csv", csv(rows)))["label"].count() == 79


def test_an_error_inside_meta(jsonl, pasted):
    rows = [{"item": n, "judge": "j", "score": 0.5, "meta": {"error": None}} for n in ITEMS]
    rows[0] |= {"score": 0, "meta": {"error": "timeout"}}
    assert pasted(f"{jsonl(rows)}", "failed=meta.error")[0]["score.score"].min() == 0.5


def test_an_id_that_numbers_each_files_rows(file, pasted):
    for name, order in (("a.csv", ITEMS), ("b.csv", ITEMS[::-1])):
        rows = [{"question": f"What is {n} squared?", "grade": "xy"[n % 2]} for n in order]
        file(name, pd.DataFrame(rows).to_csv(index_label="index"))
    frame = pasted("a.csv b.csv", "item=question")[0]
    assert frame.groupby("item")["label"].nunique().tolist() == [1] * 40


@pytest.mark.parametrize(("column", "field"), [("metric", "axis"), ("model", "system")])
def test_files_that_a_column_says_are_no_judges(file, pasted, column, field):
    for step, name in enumerate("ab", 1):
        rows = [{"id": n, column: name, "grade": "xy"[n // step % 2]} for n in ITEMS]
        file(f"{name}.csv", csv(rows))
    assert set(pasted("a.csv b.csv", f"{field}={column}")[0][field]) == {"a", "b"}


def votes(**more):
    return [
        {"id": n, "model_a": "old", "model_b": "new", "winner": "AB"[n % 2]} | more for n in ITEMS
    ]


def test_votes_with_columns_that_arena_never_writes_are_somebodys_own(file, pasted):
    frame = read(file("a.csv", csv(votes(judge_model="j") + votes(judge_model="k"))))
    assert set(frame["judge"]) == {"j", "k"}
    rows = votes(error="")
    rows[0] |= {"winner": "tie", "error": "timeout"}
    file("b.csv", csv(rows))
    assert pasted("b.csv", "failed=error")[0]["verdict"].count() == 39


def test_a_flag_for_swapped_pairs_is_passed_over_only_if_the_slots_move(file, refusal):
    rows = [row | {"swapped": row["id"] % 3 == 0} for row in votes(judge="j")]
    assert "were swapped" in refusal(file("a.csv", csv(rows)))
    rows = [x | {"model_a": "new", "model_b": "old"} if x["swapped"] else x for x in rows]
    assert (read(file("b.csv", csv(rows)))["slot_a"] == "new").sum() == 14


def test_a_shared_label_that_the_replies_contradict_is_the_gold(file, refusal):
    def rows(step):
        labels = ["pass", "fail"]
        return csv(
            {"id": n, "judge": judge, "label": labels[n % 2]}
            | {"reasoning": f"As {judge}, I say {labels[n // step[judge] % 2]}"}
            for n in ITEMS
            for judge in "ab"
        )

    assert "as gold is" in refusal(file("a.csv", rows({"a": 1, "b": 2})))
    assert len(read(file("b.csv", rows({"a": 1, "b": 1})))) == 80


@pytest.mark.parametrize("orient", ["split", "columns", "index"])
def test_a_pandas_index_of_two_levels(file, pasted, orient):
    index = pd.MultiIndex.from_product([[f"q{n}" for n in ITEMS], ["j", "k"]])
    file("a.json", pd.DataFrame({"label": list("xy") * 40}, index).to_json(orient=orient))
    frame = pasted("a.json", "judge=@2")[0]
    assert (frame["item"].nunique(), set(frame["judge"])) == (40, {"j", "k"})


def test_names_with_underscores_on_both_sides(file, pasted):
    names = [f"{x}_{y}" for x in ("gpt_4", "claude", "human") for y in ("tone", "word_choice")]
    file("a.csv", csv({"id": n} | dict.fromkeys(names, n / 40) for n in ITEMS))
    frame = pasted("a.csv", "{judge}_{axis}")[0]
    assert set(frame["judge"][~frame["human"]]) == {"gpt_4", "claude"}
    assert list(frame.filter(like="score.")) == ["score.tone", "score.word_choice"]


def test_lists_that_are_alike_are_offered_together(file, pasted):
    rows = [{"id": n, "judge": "j", "grade": "xy"[n % 2]} for n in ITEMS]
    file("a.json", json.dumps({"train": rows[:30], "test": rows[30:]}, indent=1))
    assert len(pasted("a.json")[0]) == 40


def test_ids_that_restart_in_each_data_set(file, pasted):
    rows = [{"dataset": x, "idx": n, "judge": "j", "grade": x} for x in "xy" for n in ITEMS]
    file("a.csv", csv(rows))
    assert pasted("a.csv")[0]["item"].nunique() == 80


def test_a_gold_file_of_two_words_beside_scores(file, refusal):
    scores = file("a.csv", csv({"item": n, "judge": "j", "score": n / 40} for n in ITEMS))
    words = csv({"item": n, "gold": ["fail", "pass"][n >= 10]} for n in ITEMS)
    gold = read(scores, gold=file("g.csv", words))["gold.score"]
    assert gold.value_counts().to_dict() == {"pass": 30, "fail": 10}
    assert "--values" in refusal(scores, gold=[file("g.csv", words), file("h.csv", words)])
