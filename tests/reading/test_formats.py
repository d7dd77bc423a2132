"""The same judgments give the same frame, however they were saved."""

import gzip
import json

import duckdb
import numpy as np
import pandas as pd
import pytest

from judgelab.frame import source_of, study_of
from judgelab.reading import read

RECORDS = [
    {"item": "007", "judge": "a", "scores": {"R": 0.3, "D": 1}},
    {"item": "007", "judge": "b", "scores": {"R": 0.5, "D": None}},
    {"item": "7", "judge": "a", "scores": {"R": 0, "D": 0.25}},
    {"item": "7", "judge": "b", "scores": {"R": 1, "D": 0}},
]
EXPECTED = [("007", "a", 0.3, 1), ("007", "b", 0.5, None), ("7", "a", 0, 0.25), ("7", "b", 1, 0)]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
WIDE = "item,judge,scores.R,scores.D\n007,a,0.3,1\n007,b,0.5,\n7,a,0,0.25\n7,b,1,0\n"
LONG = "item,judge,axis,score\n" + "".join(
    f"{item},{judge},{axis},{'' if score is None else score}\n"
    for item, judge, *scores in EXPECTED
    for axis, score in zip("RD", scores, strict=True)
)
SAVED = {
    "plain.jsonl": JSONL,
    "windows.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "joined.jsonl": JSONL.replace("\n", "\n\ufeff", 1),
    "lines.json": JSONL,
    "no-ending": JSONL.rstrip(),
    "capitals.jsonl": JSONL.replace("item", "Item").replace("judge", " JUDGE ", 1),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "joined.json": json.dumps(RECORDS[:1]) + "\n[]" + json.dumps(RECORDS[1:], indent=2),
    "jq.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "zipped.jsonl.gz": gzip.compress(JSONL.encode()),
    "zipped.csv.gz": gzip.compress(WIDE.encode()),
    "it's [a] *?{b}.jsonl": JSONL,
    "judge=z/hive.jsonl": JSONL,
    "wide.csv": WIDE,
    "long.csv": LONG,
    "dotted.csv": WIDE.replace("scores.D", "Score.D"),
    "tabs.tsv": WIDE.replace(",", "\t"),
    "excel.CSV": "\ufeff" + WIDE.replace("\n", "\r\n").replace("item,judge", "Item , JUDGE"),
    "mac.csv": WIDE.replace("\n", "\r"),
    "german.csv": "sep=;\n" + LONG.replace(",", ";").replace(".", ","),
    "typed.csv": WIDE.replace(",", ", ").replace(" \n", " NA\n"),
    "titled.csv": "Last night, scored\n\n" + WIDE + ",,,\n\n",
    "empty-rows.csv": WIDE.replace("\n7,a", "\n,,,\n\n7,a"),
    "joined.csv": WIDE.replace("\n7,a", "\nitem,judge,scores.R,scores.D\n7,a"),
    "empty-columns.csv": WIDE.replace("\n", ",,\n"),
    "prose.csv": WIDE.replace("\n", ',"so, ""no""\nthen"\n').replace(
        '"so, ""no""\nthen"', "why", 1
    ),
}


@pytest.fixture
def scores(cells):
    return lambda frame: sorted(cells(frame, "item", "judge", "score.R", "score.D"))


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(file, scores, intake, name):
    frame = read(file(name, SAVED[name]))
    assert scores(frame) == EXPECTED
    assert intake(frame)[1:] == (1, 0, 0)


def test_a_name_with_a_star_is_no_pattern(file):
    file("a1.jsonl", '{"item": "other", "judge": "a", "scores": {"R": 1}}')
    assert len(read(file("a*.jsonl", JSONL))) == 4


@pytest.mark.parametrize("columns", ["*", "item, judge, scores.R::FLOAT AS R, scores.D"])
def test_parquet(file, tmp_path, scores, columns):
    path = tmp_path / "scores.parquet"
    duckdb.read_json(str(file("a.jsonl", JSONL))).project(columns).to_parquet(str(path))
    assert scores(read(path, axes=["R", "D"])) == EXPECTED


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(RECORDS),
        pd.json_normalize(RECORDS).set_index(["item", "judge"]),
        pd.json_normalize(RECORDS).astype({"scores.R": np.float32, "item": "category"}),
        pd.DataFrame(EXPECTED, columns=["item", "judge", "R", "D"], index=[5] * 4).convert_dtypes(),
    ],
)
def test_data_frames(scores, frame):
    before = frame.copy()
    assert scores(read(frame, axes=["R", "D"])) == EXPECTED
    pd.testing.assert_frame_equal(frame, before)


def test_whole_numbers_that_pandas_made_floats(cells):
    frame = read(pd.DataFrame({"item": [1.0, 2.0], "judge": "a", "label": [3, None]}))
    assert cells(frame, "item", "label") == [("1", "3"), ("2", None)]


def test_the_frame_can_be_read_again(jsonl):
    extra = {"judge_kind": "human", "gold": {"R": 1}, "meta": {"ok": True}, "run": 2}
    frame = read(jsonl([RECORDS[0] | extra, *RECORDS[1:]]), scale=(0, 5))
    again = read(frame)
    pd.testing.assert_frame_equal(again.drop(columns="source"), frame.drop(columns="source"))
    assert study_of(again).scale == (0, 5)


def test_any_word_is_an_id(file, cells):
    frame = read(file("a.csv", "item,judge,label\nNA,a,None\nNone,a,NA\nnull,a,NaN\n1,a,\n"))
    assert cells(frame, "item") == ["NA", "None", "null", "1"]
    assert cells(frame, "label") == ["None", "NA", None, None]


def test_file_names_stand_in_for_judges(file, tmp_path, cells):
    first = file("gpt-4.1.jsonl", '{"item": 1, "label": "y"}\n{"item": 2, "label": "n"}')
    file("claude.csv.gz", gzip.compress(b"Item,Label\n1,Y\n"))
    file("mini.jsonl", '{"item": 1, "label": "n"}')
    file("study.toml", 'target = "y"')
    file("queue.csv", "item,gold,chance,key,category\n1,,0.5,k1,c\n")
    file("truth.csv", "item,gold\n1,y\n")
    file("report/figures/intake.csv", "judge,n_judgments\na,1\n")
    file(".hidden.jsonl", "x")
    frame = read(tmp_path)
    assert cells(frame, "judge") == ["claude", "gpt-4.1", "gpt-4.1", "mini"]
    assert cells(frame, "label") == ["Y", "Y", "n", "n"]
    assert len(source_of(frame).files) == 3
    assert cells(read(first), "judge") == ["gpt-4.1"] * 2


def test_files_of_one_name_are_different_judges(file):
    paths = [file(f"{judge}/out.jsonl", '{"item": 1, "label": "y"}') for judge in "ab"]
    assert read(paths)["judge"].nunique() == read(*paths)["judge"].nunique() == 2


def test_files_with_different_fields(file, cells):
    one = file("a.jsonl", '{"item": 1, "scores": {"R": 1}, "meta": {"n": 2, "m": 1}}')
    other = file("b.csv", "item,axis,score,category,meta.N\n1,r,0,c,long\n1,D,1,c,long\n")
    assert cells(read(one, other), "score.R", "score.D", "category", "meta.n", "meta.m") == [
        (1, None, "c", "2", 1),
        (0, 1, "c", "long", None),
    ]


def test_columns_are_mapped_through_nesting(jsonl, cells):
    theirs = {"id": 1, "label": "x", "by": {"Model": "a"}, "out": {"final": {"v": "y"}, "n": 3}}
    columns = {"item": "ID", "judge": "by.model", "label": "out.final.v", "meta.size": "out.n"}
    frame = read(jsonl([theirs]), columns=columns)
    assert cells(frame, "item", "judge", "label", "meta.size") == [("1", "a", "y", 3)]


def test_a_mapped_answer_wins_and_a_field_can_be_ignored(jsonl, cells, refusal):
    path = jsonl([{"item": 1, "judge": "a", "verdict": "pass", "meta": "see log"}])
    assert "--column label=verdict" in refusal(path, columns={"meta": ""})
    assert "--column meta=" in refusal(path, columns={"label": "verdict"})
    assert cells(read(path, columns={"label": "verdict", "meta": ""}), "label") == ["pass"]


def test_a_number_that_means_no_answer_matches_however_it_is_written(file, cells):
    frame = read(file("a.csv", "item,judge,score\n1,a,0.50\n2,a,1\n"), missing=["0.5"])
    assert cells(frame, "score.score") == [None, 1]


def test_wrapped_records_stay_exact(file, cells):
    records = [
        {"item": 10**30, "label": True, "meta": {"n": 0.1 + 0.2}, "why": "cut \ud83d"},
        {"Item": 7, "label": float("nan"), "meta": {"é": "\ud83d"}},
    ]
    paths = [file(f"{judge}.json", json.dumps({"results": records})) for judge in "ab"]
    assert cells(read(paths), "item", "judge", "label", "meta.n", "meta.é")[1:3] == [
        ("7", "a", None, None, "?"),
        (str(10**30), "b", "true", 0.1 + 0.2, None),
    ]


def test_axes_can_be_named(file, jsonl):
    path = file("a.csv", "item,judge,R,D,seconds\n1,a,1,0,12\n2,a,0,0,31\n")
    assert list(read(path, axes=["R", "D"]).filter(like="score")) == ["score.R", "score.D"]
    assert list(read(jsonl(RECORDS), axes=["D"]).filter(like="score")) == ["score.D"]


def test_a_confidence_is_not_taken_for_the_answer(file, cells):
    frame = read(file("a.csv", "item,judge,grade,p\n1,a,ok,0.9\n2,a,ok,1\n"))
    assert cells(frame, "label") == ["ok", "ok"]


def test_a_column_per_judge(file, cells, refusal):
    labels = read(file("a.csv", "item,category,a,b\n1,c,y,Y\n2,d,n,\n"), judges=["a", "b"])
    assert cells(labels, "judge", "category", "label") == [
        ("a", "c", "y"),
        ("a", "d", "n"),
        ("b", "c", "y"),
        ("b", "d", None),
    ]
    numbers = file("b.csv", "item,a,b\n1,2,5\n")
    assert "--scale" in refusal(numbers, judges=["a", "b"])
    assert cells(read(numbers, judges=["a", "b"], scale=(1, 5)), "score.score") == [2, 5]
    assert cells(read(numbers, judges=["a", "b"], labels=[2, 5]), "label") == ["2", "5"]
    pairs = read(file("c.csv", "item,Slot A,Slot B,a,b\n1,x,y,A,tie\n"), judges=["a", "b"])
    assert cells(pairs, "verdict", "slot_a") == [("A", "x"), ("tie", "x")]


def test_gold_in_a_long_table(file, cells):
    frame = read(file("a.csv", "item,judge,axis,score,gold\n1,a,R,1,0\n1,a,D,1,1\n1,b,R,0,\n"))
    assert cells(frame, "gold.R", "gold.D") == [(0, 1), (0, 1)]


def test_a_total_of_the_gold_needs_no_axis(file, cells):
    frame = read(file("a.csv", "item,judge,axis,score,gold\n1,a,R,1,0\n1,a,D,1,1\nTotal,,,2,1\n"))
    assert cells(frame, "gold.R", "gold.D") == [(0, 1)]


@pytest.mark.parametrize(
    "rows", ['item,judge,label,meta.n\n1,a,y,"1,200"', "item;judge;label;meta.n\n1;a;y;1\xa0200,0"]
)
def test_thousands_separators_in_meta(file, cells, rows):
    assert cells(read(file("a.csv", rows)), "meta.n") == [1200]


def test_a_long_table_that_lists_its_axes(file, intake):
    rows = 'item,judge,axis_order,axis,score\n1,a,"R,D,C",R,1\n1,a,"R,D,C",D,0\n'
    assert intake(read(file("a.csv", rows))) == (2, 1, 0, 0)


def test_gold_in_words_in_a_long_table(file, cells):
    rows = "item,judge,axis,score,gold\n1,a,R,1,pass\n1,a,D,0.2,fail\n2,a,R,0,fail\n2,a,D,1,\n"
    assert cells(read(file("a.csv", rows)), "gold.R", "gold.D") == [
        ("pass", "fail"),
        ("fail", None),
    ]
