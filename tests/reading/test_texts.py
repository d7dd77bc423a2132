"""Systems, clusters, lengths and texts."""

import pandas as pd
import pytest

from judgelab.frame import TEXTS
from judgelab.reading import read
from judgelab.reading.texts import load_texts

LONG = "é and more words, " * 9
OUTPUTS = [
    {"item": 1, "judge": "a", "system": "old", "label": "y", "text": "Why?", "output": LONG},
    {"item": 1, "judge": "b", "system": "old", "label": "n", "reply": "No."},
    {"item": 1, "judge": "a", "system": "new", "label": "n", "output": "So.", "reply": LONG},
]
OUTPUT_TEXTS = [("Why?", LONG, None), ("Why?", LONG, "No."), ("Why?", "So.", LONG)]
ANSWERS = {"x": "one", "y": LONG, "z": "three"}
PAIRS = [
    {"item": "q", "judge": "j", "verdict": "A", "slot_a": a, "slot_b": b}
    for a, b in ("xy", "yx", "zx")
]


def test_gold_and_category_belong_to_an_item_and_a_system(jsonl, cells):
    facts = [{"gold": "y", "category": "c"}, {}, {"gold": "n", "category": "d"}]
    frame = read(jsonl([line | more for line, more in zip(OUTPUTS, facts, strict=True)]))
    assert cells(frame, "system", "gold", "category") == [("old", "y", "c")] * 2 + [
        ("new", "n", "d")
    ]


def test_a_line_without_the_system_must_be_unambiguous(jsonl, cells, refusal):
    unnamed = {"item": 1, "judge": "c", "label": "y"}
    assert cells(read(jsonl([*OUTPUTS[:2], unnamed])), "system") == ["old"] * 3
    assert "line 4: there is no system" in refusal(jsonl([*OUTPUTS, unnamed]))


@pytest.mark.parametrize(
    ("field", "n_clusters"),
    [
        (lambda item, judge: {"cluster": item // 2}, 6),
        (lambda item, judge: {"cluster": "c"} if item < 3 and judge else {}, 10),
        (lambda item, judge: {"meta": {"prompt_id": item // 4}}, 3),
        (lambda item, judge: {"prompt": f"{LONG}{item // 2}"}, 6),
        (lambda item, judge: {"question_id": item}, None),
        (lambda item, judge: {"prompt_id": judge}, None),
        (lambda item, judge: {"question": "Is it safe?"}, None),
        (lambda item, judge: {"category": item // 2}, None),
    ],
)
def test_clusters(jsonl, field, n_clusters):
    calls = [(item, judge) for item in range(12) for judge in range(2)]
    frame = read(jsonl([{"item": i, "judge": j, "label": "y"} | field(i, j) for i, j in calls]))
    assert (frame["cluster"].nunique() if "cluster" in frame else None) == n_clusters


def test_a_prompt_is_one_cluster_in_files_of_different_kinds(jsonl, file):
    prompts = [f"é{'x' * (55 + n // 2)}" for n in range(16)]
    lines = [{"item": n, "judge": "a", "label": "y", "prompt": x} for n, x in enumerate(prompts)]
    sheet = file("b.csv", pd.DataFrame(lines).assign(judge="b").to_csv(index=False))
    assert read(jsonl(lines), sheet)["cluster"].nunique() == 8


def test_texts_stay_in_the_file_until_asked_for(jsonl, cells):
    frame = read(jsonl(OUTPUTS))
    assert not frame.columns.isin(TEXTS).any()
    assert cells(frame, "length") == [len(LONG), len(LONG), 3]
    texts = load_texts(frame[::-1])
    assert (list(texts.index), tuple(texts)) == ([2, 1, 0], TEXTS)
    assert cells(texts, "text", "output", "reply") == OUTPUT_TEXTS[::-1]


def test_a_data_frames_own_texts_and_merged_ones(cells):
    frame = read(pd.DataFrame(OUTPUTS))
    assert cells(load_texts(frame), "text", "output", "reply") == OUTPUT_TEXTS
    merged = frame.drop(columns="text").merge(pd.DataFrame({"item": ["1"], "text": ["How?"]}))
    assert cells(load_texts(merged), "text") == ["How?"] * 3


@pytest.mark.parametrize("apart", [False, True])
def test_a_pairs_answers_follow_its_slots(jsonl, cells, apart):
    item = {"item": "q", "text": "Why?", "answers": ANSWERS}
    items = jsonl([item], "items.jsonl") if apart else None
    frame = read(jsonl([line if apart else line | item for line in PAIRS]), items=items)
    assert cells(frame, "cluster", "length_a") == [("q", 3), ("q", len(LONG)), ("q", 5)]
    assert cells(load_texts(frame), "text", "answer_a", "answer_b") == [
        ("Why?", ANSWERS[line["slot_a"]], ANSWERS[line["slot_b"]]) for line in PAIRS
    ]


def test_items_in_a_study_file_are_beside_it(file, jsonl, cells, tmp_path):
    jsonl([{key: line[key] for key in ("item", "judge", "system", "label")} for line in OUTPUTS])
    file("texts.csv", "id,model,prompt,response\n1,old,Why?,Because.\n1,new,Why?,So.\n")
    file("study.toml", 'items = "texts.csv"')
    frame = read(tmp_path)
    assert cells(frame, "length") == [8, 8, 3]
    assert cells(load_texts(frame), "output") == ["Because.", "Because.", "So."]


def test_items_that_do_not_fit(file, jsonl, refusal):
    path = jsonl(OUTPUTS)
    assert "no such file" in refusal(path, items="absent.csv")
    assert "none of its items" in refusal(path, items=file("a.csv", "item,text\n9,Why?\n"))
    assert "needs the columns" in refusal(path, items=file("a.csv", "item,day\n1,2\n"))


def test_a_file_that_has_gone_has_no_texts(jsonl):
    frame = read(path := jsonl(OUTPUTS))
    path.unlink()
    assert load_texts(frame).isna().all(axis=None)


def test_a_collected_file_opens_with_its_scale_however_few_its_answers(jsonl, cells):
    stored = {"judge": "j", "model": "m", "hashes": {}, "scale": [1, 10]}
    failed = [stored | {"item": n, "scores": None, "reason": "refusal"} for n in range(8)]
    frame = read(jsonl([*failed, stored | {"item": 0, "scores": {"tone": 7}}]))
    assert cells(frame, "score.tone", "reason")[:2] == [(7, None), (None, "refusal")]


@pytest.mark.parametrize(
    "lines",
    [
        OUTPUTS + OUTPUTS[:1] + [{"item": 2, "judge": "a", "system": "old", "label": "odd"}],
        [line | {"answers": ANSWERS, "axis": axis, "gold": "x"} for line in PAIRS for axis in "st"],
        [
            {"item": 1, "judge": "a", "scores": {"R": 1}},
            {"item": 2, "judge": "a", "scores": {"D": None}},
        ],
    ],
)
def test_the_frame_reads_as_itself(jsonl, lines):
    frame = read(jsonl(lines), labels=["y", "n"] if "label" in lines[0] else None)
    pd.testing.assert_frame_equal(read(frame), frame)
