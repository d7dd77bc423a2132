"""Input that cannot be used is refused with its place, its cause and a remedy."""

import gzip
import json

import pandas as pd
import pytest

from judgelab.frame import source_of
from judgelab.reading import read
from judgelab.reading.limits import LINE_LENGTH, MOST


def lines(size, answer='"scores": {"R": 1}'):
    return "".join(f'{{"item": {n}, "judge": "a", {answer}}}\n' for n in range(size))


SCORES, LABELS = '"scores": {"R": 1}', '"label": "y"'
PAIRS = '"verdict": "A", "slot_a": "x", "slot_b": "y"'
CALL = '{"item": "q", "judge": "a", '
BAD_LINES = [
    (SCORES, CALL + '"sco', "cut off"),
    (SCORES, CALL + '"scores": {"R": 1}', "cut off"),
    (SCORES, "Traceback (most recent call last):", "not valid JSON"),
    (SCORES, "[1, 2]", "not a JSON object"),
    (SCORES, "null", "no item"),
    (SCORES, '{"judge": "a", "scores": {"R": 1}}', "no item"),
    (SCORES, '{"item": "q", "judge": " ", "scores": {"R": 1}}', "no judge"),
    (SCORES, CALL + '"scores": {"R": "high"}}', "scores.R is 'high', not a number"),
    (SCORES, CALL + '"scores": {"R": "0_1"}}', "not a number"),
    (SCORES, CALL + '"scores": {"R": "1,000"}}', "not a number"),
    (SCORES, CALL + '"scores": {"R": Infinity}}', "not a number"),
    (SCORES, CALL + '"scores": {"R": [1]}}', "not a number"),
    (SCORES, CALL + '"scores": [1]}', "not a JSON object"),
    (SCORES, CALL + '"scores": "{1"}', "not a JSON object"),
    (SCORES, CALL + '"scores": {"R": 1, "r": 0}}', "twice"),
    (SCORES, CALL + '"scores": {"R": 1, "R": 0}}', "each key once"),
    (LABELS, CALL + '"label": "y", "label": "n"}', "twice"),
    (LABELS, CALL + '"label": ["y", "y"]}', "not one value"),
    (PAIRS, CALL + PAIRS.replace('"A"', '"z"') + "}", "the verdict is 'z'"),
    (PAIRS, CALL + '"verdict": "A", "slot_a": "x"}', "no slot_b"),
    (PAIRS, CALL + PAIRS.replace('"y"', '"x"') + "}", "both slots"),
    (PAIRS, CALL + PAIRS + ', "logprobs": {"A": 0.9}}', "above 0"),
    (PAIRS, CALL + PAIRS + ', "logprobs": {"1": -1}}', "names no verdict"),
]


@pytest.mark.parametrize(("answer", "bad", "cause"), BAD_LINES)
def test_a_bad_line_is_named_or_skipped(file, refusal, intake, answer, bad, cause):
    path = file("a.jsonl", lines(3, answer) + f"\n{bad}\n" + lines(1, answer))
    message = refusal(path)
    assert message.startswith(f"{path}, line 5: ")
    assert cause in message
    assert "--skip-bad-lines" in message
    frame = read(path, skip_bad_lines=True)
    assert (intake(frame), source_of(frame).n_skipped) == ((3, 0, 0, 1), 1)
    assert list(frame["item"].cat.categories) == ["0", "1", "2"]


@pytest.mark.parametrize("bad", ['{"item": "q", "ju', CALL + '"scores": {"R": "?"}}'])
def test_the_place_is_right_far_into_the_second_file(file, refusal, bad):
    paths = file("a.jsonl", lines(3)), file("b.jsonl", "\n" + lines(30_000) + bad)
    assert f"{paths[1]}, line 30002: " in refusal(*paths)


HEADER = "item,judge,score\n"
UNUSABLE = [
    ("a.jsonl", "", "empty"),
    ("a.jsonl", "\n \n", "empty"),
    ("a.json", "[]", "empty"),
    ("a.csv", "", "empty"),
    ("a.csv", HEADER, "no judgments"),
    ("a.json", '[\n{"item": 1, "judge": "a", "label": "y"},\n{"item": 2, "ju', "line 3"),
    ("a.json", '[\n{"item": 1, "judge": "a", "label": "y"},\n', "cut off"),
    ("a.json", '[\n{"item": 1, "judge": "a", "label": "y"},\n\n{"item": 2}]', "line 4"),
    ("a.csv", HEADER + "1,a,1\n2,a", "line 3: the header has 3 cells and this row 2"),
    ("a.csv", HEADER + "1,a,1\n2,a,0,5\n", "line 3: the header has 3 cells and this row 4"),
    ("a.csv", HEADER + '1,a,1\n2,a,"0\n3,a,1\n', "line 3: a quote"),
    ("a.csv", HEADER + '"1\n1",a,1\n\n2,a,x\n', "line 5: score is 'x'"),
    ("a.csv", "item,judge,score,Score\n1,a,1,0\n", "2 columns are called"),
    ("a.csv", HEADER + "1,gpt,1\n2,GPT ,1\n", "line 2: judge 'gpt' is spelt 'GPT'"),
    ("a.csv", "item;judge;label;meta.n\n1;a;y;950\n2;a;y;1.200\n", "line 3: meta.n is '1.200'"),
    ("a.csv", "item,judge,axis,score\n1,gpt,R,1\n1,GPT,D,1\n", "is spelt 'GPT'"),
    ("a.csv", "item,judge\n1,a\n", "--column label="),
    ("a.csv", (HEADER + "1,a,1\ncafé,a,1\n").encode("cp1252"), "line 3: not UTF-8"),
    ("a.jsonl", lines(2).encode("utf-16"), "not UTF-8"),
    ("a.jsonl.gz", gzip.compress(lines(9000).encode())[:-2000], "cut off"),
    ("a.jsonl.gz", gzip.compress(lines(9000).encode())[:-8], "cut off"),
    ("a.jsonl.gz", gzip.compress(lines(9000).encode(), 0)[:99_999].rpartition(b"\n")[0], "cut off"),
    ("a.jsonl.gz", lines(1), "not gzip"),
    ("a.parquet", "PAR1", "not Parquet"),
    ("a.xlsx", "PK", "CSV UTF-8"),
    ("a.eval", "PK", "inspect log convert"),
    ("a.jsonl", lines(1) + lines(1, LABELS), "line 2 has 'label'"),
    ("a.jsonl", lines(1, SCORES + ', "gold": {"R": 3}'), "outside 0 to 1"),
    ("a.jsonl", lines(1, SCORES + ', "gold": {"D": 1}'), "no judge scored"),
]


@pytest.mark.parametrize(("name", "content", "cause"), UNUSABLE, ids=range(len(UNUSABLE)))
def test_unusable_files(file, refusal, name, content, cause):
    path = file(name, content)
    assert str(path) in refusal(path)
    assert cause in refusal(path).replace(str(path.parent), "")


def test_nothing_to_read(tmp_path, file, refusal):
    assert "no such file" in refusal(tmp_path / "absent.jsonl")
    assert "no judgments" in refusal(tmp_path)
    assert "nothing to read" in refusal([])
    assert "empty" in refusal(pd.DataFrame())
    assert "every line is bad" in refusal(file("a.csv", HEADER + "1,a,x\n"), skip_bad_lines=True)


def test_what_is_no_source_or_no_column(file, refusal):
    path = file("a.csv", "item,judge,label\n1,a,y\n")
    assert "not NoneType" in refusal(None)
    assert "label needs one column" in refusal(path, columns={"label": "@file"})
    assert "meta.x needs one column" in refusal(path, columns={"meta.x": "item+judge"})
    assert "none of its items" in refusal(path, items=file("b.csv", "item,text\n,Why?\n"))


def test_a_misspelt_column_gets_a_hint(file, refusal):
    path = file("a.jsonl", '{"item": 1, "model": "a", "out": {"grade": "y"}}')
    assert "Did you mean 'model'" in refusal(path, columns={"judge": "modle"})
    assert "Did you mean 'out.grade'" in refusal(path, columns={"label": "out.grad"})


def test_a_data_frame_row_is_named_by_its_index(refusal):
    frame = pd.DataFrame({"item": [1, None], "judge": "a", "label": "y"}, index=[10, 20])
    assert refusal(frame).startswith("DataFrame row 20: there is no item")


@pytest.mark.parametrize(
    ("what", "record"),
    [
        ("judges", lambda n: {"judge": n, "label": "y"}),
        ("labels", lambda n: {"judge": "a", "label": n}),
        ("axes", lambda n: {"judge": "a", "scores": {n: 1}}),
        ("axes", lambda n: {"judge": "a", "axis": n, "score": 1}),
        ("columns", lambda n: {"judge": "a", "label": "y", f"x{n}": 1}),
        ("keys", lambda n: {"judge": "a", "label": "y", "meta": {n: 1}}),
    ],
)
def test_limits(jsonl, refusal, what, record):
    path = jsonl([{"item": n} | record(n) for n in range(MOST[what] + 1)])
    assert f"{what}, and the limit is {MOST[what]:,}" in refusal(path)


def test_the_limit_on_a_line(file, refusal):
    long = json.dumps({"item": 1, "judge": "a", "label": "y", "why": "x" * LINE_LENGTH})
    assert "line 1: longer than the limit" in refusal(file("a.jsonl", long))
