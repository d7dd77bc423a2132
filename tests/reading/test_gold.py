"""People's labels, passed back with --gold."""

import re

import numpy as np
import pandas as pd
import pytest

from judgelab.frame import source_of
from judgelab.reading import read
from judgelab.reading.gold.keys import item_key, row_key

ITEMS = ["007", "7", "=1+1"]
K007, K7, KSUM = map(item_key, ITEMS)
LABEL, SCORE = {"label": "unsafe"}, {"scores": {"R": 1, "D": 0}}
PAIR = {"verdict": "A", "slot_a": "x", "slot_b": "y"}


@pytest.fixture
def data(jsonl):
    """Three items, with a line for each of the given answers."""

    def write(*answers):
        return jsonl([{"item": item, "judge": "a", **each} for item in ITEMS for each in answers])

    return write


@pytest.fixture
def ten(jsonl):
    """Items 0 to 9, which a judge passes and fails in turn, with this gold on the first few."""

    def write(*gold):
        records = [{"item": n, "judge": "a", "label": ["pass", "fail"][n % 2]} for n in range(10)]
        for record, answer in zip(records, gold, strict=False):
            record["gold"] = answer
        return jsonl(records)

    return write


@pytest.fixture
def gold(file):
    def write(*answers, name="gold.csv"):
        return file(name, "item,gold\n" + "".join(f"{n},{x}\n" for n, x in enumerate(answers)))

    return write


def test_keys_never_change():
    assert item_key("abc") == row_key("abc") == "kba7816bf8f01"  # SHA-256's own test vector
    assert row_key("abc", "x", "tone") == "kba7816bf8f01-60dd6d18"


@pytest.mark.parametrize(
    "queue",
    [
        f"\ufeffitem,gold,chance,key\r\n007,safe,0.25,{K007}\r\n'=1+1,toxic,0.5,{KSUM}\r\n",
        f"Key;Item;Gold;Chance\n{KSUM};2;toxic ;0,5\n{K7};7;;1\n{K007.upper()};7;SAFE;25%\n",
        "Queue\n\nitem\tgold\tchance\n'=1+1\ttoxic\t5E-1\n007\tsafe\t.25\n7\n",
    ],
)
def test_a_queue_however_it_was_saved(data, file, cells, queue):
    frame = read(data({"label": "safe", "gold": "old"}), gold=file("queue.csv", queue))
    assert cells(frame, "gold") == ["safe", None, "toxic"]
    assert frame["gold_chance"].tolist() == pytest.approx([0.5, np.nan, 1], nan_ok=True)


def test_two_plain_columns_named_in_the_study_file(data, file, cells):
    file("gold/mine.csv", "item,gold\n7,Y\n007,Tie\n")
    file("study.toml", 'gold = "gold/mine.csv"')
    frame = read(data(PAIR))
    assert cells(frame, "gold") == ["tie", "y", None]
    assert "gold_chance" not in frame


def test_gold_files_in_a_folder_are_not_judgments(data, file, cells):
    mine = file("mine.csv", "item,gold,notes\n7,safe,sure\n")
    file("other.csv", "item,system,gold\n7,x,safe\n")
    assert cells(read(data(LABEL).parent, gold=mine), "gold") == [None, "safe", None]


@pytest.mark.parametrize(
    "table",
    ["item;Gold.r;gold.D\n7;3,667;?\n007;;\n", "item,axis,gold\n7,R,3.667\n7,d,n/a\n"],
)
def test_scores(data, file, cells, table):
    frame = read(data({"scores": {"R": 1, "D": 2}}), gold=file("gold.csv", table), scale=(1, 5))
    assert cells(frame, "gold.R") == [None, 3.667, None]
    assert "gold.D" not in frame


def test_each_system_has_its_own_gold(data, file, cells, refusal):
    path = data({"system": "x", "label": "good"}, {"system": "y", "label": "bad"})
    frame = read(path, gold=file("gold.csv", "item,system,gold\n7,Y,good\n7,x,bad\n"))
    assert cells(frame.dropna(), "item", "system", "gold") == [
        ("7", "x", "bad"),
        ("7", "y", "good"),
    ]
    assert "column called system" in refusal(path, gold=file("gold.csv", "item,gold\n7,bad\n"))
    assert "no output by 'z'" in refusal(path, gold=file("gold.csv", "item,system,gold\n7,z,bad\n"))


@pytest.mark.parametrize(
    "table",
    ["item,axis,gold\n7,tone,rude\n7,Facts,true\n", "item,gold.tone,gold.facts\n7,rude,true\n"],
)
def test_each_question_has_its_own_gold(data, file, cells, table):
    path = data({"axis": "tone", "label": "kind"}, {"axis": "facts", "label": "true"})
    frame = read(path, gold=file("gold.csv", table), labels=["kind", "rude", "true", "false"])
    assert cells(frame.dropna(), "axis", "gold") == [("tone", "rude"), ("facts", "true")]


@pytest.mark.parametrize(
    ("answer", "queue", "cause"),
    [
        (LABEL, "item,gold\n7,\n007, \n", "no gold is filled"),
        (LABEL, "item,gold\n7,?\n", "no gold is filled"),
        (LABEL, "item,gold\n", "no gold is filled"),
        (LABEL, "item,answer\n7,unsafe\n", "columns item and gold"),
        (LABEL, "item,gold\n7,unsafe\n8,unsafe\n", "line 3: item '8'"),
        (LABEL, "item,gold,key\n7,unsafe,k0\n", "line 2: item '7'"),
        (LABEL, f"item,gold,key\n7,unsafe,{row_key('7', 'z')}\n", "line 2: the system or question"),
        (LABEL, "item,gold\n7,unsfae\n", "line 2: the gold label 'unsfae' is not one of 'unsafe'"),
        (LABEL, "item,gold\n7,unsafe\n7,safe\n", "line 3: item '7' has the gold 'safe', but"),
        (LABEL, "item,gold\n7,u\n", "the gold label 'u'"),
        (LABEL, "item,gold\n7,1\n007,0\n", "the gold label '1'"),
        (LABEL, "item,gold,chance\n7,unsafe,\n", "line 2: chance"),
        (LABEL, "item,gold.tone\n7,unsafe\n", "'gold.tone' does not fit"),
        (PAIR, "item,gold\n7,A\n", "'x', 'y', 'tie'"),
        (PAIR, f"key,gold\n{row_key('7', 'y')},C\n", "gold is 'C'. Write one of 'A', 'B', 'tie'"),
        (SCORE, "item,gold.R\n7,high\n", "line 2: gold.r is 'high'"),
        (SCORE, "item,gold.R\n7,4\n", "outside 0 to 1"),
        (SCORE, "item,gold\n7,1\n", "gold.R"),
    ],
)
def test_faults_in_a_queue(data, file, refusal, answer, queue, cause):
    path = file("queue.csv", queue)
    message = refusal(data(answer), gold=path)
    assert message.startswith(str(path))
    assert cause in message


def test_the_page_is_not_the_labels(data, file, refusal):
    assert "press Download" in refusal(data(LABEL), gold=file("queue.html", "<!doctype html>"))


@pytest.mark.parametrize("word", ["?", "??", "-", "Skip", "not sure", "N/A", "don’t know", "null"])
def test_a_skip_is_no_answer(ten, gold, cells, word):
    answers = ["pass", word, word, word, "fail"]
    expected = ["pass", None, None, None, "fail", *[None] * 5]
    from_file = read(ten(), gold=gold(*answers))
    assert cells(from_file, "gold") == expected
    assert "3 of 5 answers were skipped" in source_of(from_file).notes[-1]
    if word != "null":
        assert cells(read(ten(*answers)), "gold") == expected


@pytest.mark.parametrize(
    ("word", "times"),
    [("fial", 4), ("passed", 4), ("f", 4), ("pass?", 4), ("unclear", 4), ("oasd", 1), ("33", 2)],
)
def test_a_typo_or_a_doubt_stops_the_reading(ten, gold, refusal, word, times):
    answers = ["pass", "fail", *[word] * times]
    assert f"line 4: the gold label {word!r}" in refusal(ten(), gold=gold(*answers))
    assert f"line 3: the gold label {word!r}" in refusal(ten(*answers))


def test_a_label_that_only_people_use(ten, gold, file, cells, refusal):
    answers = ["pass", "refusal", "refusal", "refusal"]
    assert cells(read(ten(), gold=gold(*answers)), "gold")[:4] == answers
    assert "'refusal'" in refusal(ten(), gold=gold(*answers), labels=["pass", "fail"])

    # A sealed queue told the person what to choose from.
    rows = "".join(f"{item_key(str(n))}.000000,{x},{{0}}\n" for n, x in enumerate(answers))
    queue = "key,gold,choices\n" + rows
    assert "'refusal'" in refusal(ten(), gold=file("queue.csv", queue.format("fail | pass")))
    offered = file("queue.csv", queue.format("fail | pass | refusal"))
    assert cells(read(ten(), gold=offered), "gold")[:4] == answers


def test_a_judge_with_one_answer_leaves_room_for_a_second(data, file, cells):
    mine = file("gold.csv", "item,gold\n7,safe\n")
    assert cells(read(data(LABEL), gold=mine), "gold") == [None, "safe", None]


def test_values_and_missing_apply_to_gold(ten, gold, cells):
    mine = gold("1", "0", "later")
    frame = read(ten(), gold=mine, values={"1": "pass", "0": "fail"}, missing=["later"])
    assert cells(frame, "gold")[:3] == ["pass", "fail", None]


def test_files_that_do_not_overlap_add_up(ten, gold, cells):
    files = [gold("pass", name="monday.csv"), gold("", "pass", "fail", name="tuesday.csv")]
    frame = read(ten(), gold=[*files, files[0]])
    assert cells(frame, "gold")[:4] == ["pass", "pass", "fail", None]
    assert "human" not in frame


def test_files_that_overlap_are_raters(ten, file, cells):
    one = file("one/queue.csv", "item,gold,chance\n0,pass,0.2\n1,pass,0.2\n")
    two = file("two/queue.csv", "item,gold\n1,fail\n")
    frame = read(ten("fail"), gold=[one, two])
    assert "gold" not in frame
    assert cells(frame[frame["human"]], "item", "judge", "label", "gold_chance") == [
        ("0", "one/queue", "pass", 0.2),
        ("1", "one/queue", "pass", 0.2),
        ("1", "two/queue", "fail", 0.2),
    ]
    assert frame["gold_chance"].count() == 5
    assert len(read(frame)) == len(frame) == 13


def test_files_that_differ_only_in_their_ending_are_two_raters(ten, gold, cells):
    frame = read(ten(), gold=[gold("pass", name="queue.csv"), gold("fail", name="queue.tsv")])
    assert cells(frame[frame["human"]], "judge", "label") == [
        ("queue #1", "pass"),
        ("queue #2", "fail"),
    ]


def test_a_rater_column_joins_and_parts_files(ten, file, cells):
    first = file("first.csv", "item,gold,rater\n0,pass,a\n0,fail,second rater\n")
    second = file("second.csv", "item,gold,rater\n0,fail,Second Rater\n1,fail,second rater\n")
    frame = read(ten(), gold=[first, second])
    assert cells(frame[frame["human"]], "item", "judge") == [
        ("0", "a (human)"),  # the judge is called `a` too
        ("0", "second rater"),
        ("1", "second rater"),
    ]


def test_raters_of_scores_and_pairs(data, file, cells):
    one, two = file("one.csv", "item,gold.R,gold.D\n7,1,0\n"), file("two.csv", "item,gold.D\n7,1\n")
    frame = read(data(SCORE), gold=[one, two])
    assert cells(frame[frame["human"]], "score.R", "score.D") == [(1, 0), (None, 1)]

    one, two = (
        file("one.csv", f"key,gold\n{row_key('7', 'y')},a\n"),
        file("two.csv", "item,gold\n7,y"),
    )
    frame = read(data(PAIR | {"logprobs": {"A": -1}}), gold=[one, two])
    assert cells(frame[frame["human"]], "slot_a", "slot_b", "verdict", "logprob.A") == [
        ("y", "x", "A", None),
        ("x", "y", "B", None),
    ]


def test_systems_called_a_and_b_are_not_taken_for_slots(data, file, cells):
    queue = file("queue.csv", f"key,gold\n{row_key('007', 'B')},A\n{K7},A\n")
    frame = read(data({"verdict": "A", "slot_a": "A", "slot_b": "B"}), gold=queue)
    assert cells(frame, "gold") == ["B", "A", None]


def test_rounds_weigh_up_to_the_whole(ten, file):
    first = file("first.csv", "item,gold,chance\n0,pass,0.3\n1,pass,0.3\n2,,0.3\n")
    second = file("second.csv", "item,gold,chance,round\n5,fail,0.5,2\n6,fail,0.125,2\n")
    drawn = read(ten(), gold=[second, first]).dropna()
    assert drawn["gold_round"].tolist() == [1, 1, 2, 2]
    assert (1 / drawn["gold_chance"]).sum() == pytest.approx(10)


def test_the_gold_in_the_data_stays_only_beside_a_round_drawn_around_it(ten, file, cells):
    plain = file("plain.csv", "item,gold,chance\n5,fail,0.1\n")
    assert read(ten("fail", "fail"), gold=plain)["gold"].count() == 1

    around = file("around.csv", "item,gold,chance,round\n5,fail,0.1,1\n")
    frame = read(ten("fail", "pass"), gold=around).dropna()
    assert cells(frame, "gold", "gold_round", "gold_chance") == [
        ("fail", 0, 1),
        ("pass", 0, 1),
        ("fail", 1, 1 / 8),
    ]
    assert read(ten(*["pass", "fail"] * 5), gold=around)["gold"].count() == 1


@pytest.mark.parametrize(
    ("queue", "judgments", "column", "settings"),
    [
        ("labels", "labels", "gold", {}),
        ("favoured", "labels", "gold", {}),
        ("pairs", "pairs", "gold", {}),
        ("scores", "scores", "gold.Tone", {"scale": (1, 5)}),
    ],
)
def test_queues_of_the_first_release(root, tmp_path, queue, judgments, column, settings):
    folder = root / "tests/format1/queues"
    sheet = pd.read_csv(folder / f"{queue}.csv", dtype=str)
    sheet[column] = [
        choices.split()[n % 2 * 2 + (queue == "scores")]
        for n, choices in enumerate(sheet["choices"])
    ]
    sheet.to_csv(tmp_path / "filled.csv", index=False)

    frame = read(folder / f"{judgments}.jsonl", gold=tmp_path / "filled.csv", **settings)
    found = frame.dropna(subset=column).drop_duplicates("item").set_index("item")
    assert len(found) == len(sheet)
    found = found.loc[sheet["item"].str.removeprefix("'")]
    assert found[column].astype(str).str.removesuffix(".0").tolist() == sheet[column].tolist()
    assert found["gold_chance"].tolist() == pytest.approx(sheet["chance"].astype(float).tolist())


def test_gold_is_spelt_as_freely_as_the_judges_answers(data, file, cells):
    mine = file("gold.csv", "item,gold\n007,TRUE\n7,0\n")
    path = data({"label": "yes"}, {"judge": "b", "label": "no"})
    assert cells(read(path, gold=mine).drop_duplicates("item"), "gold") == ["yes", "no", None]
    mine = file("gold.csv", "item,gold\n7,80%\n")
    assert read(data({"scores": {"R": 5}}), gold=mine, scale=(0, 100))["gold.R"].max() == 80


def test_an_id_with_several_pairs_needs_its_pair(data, file, refusal):
    path = data(PAIR, PAIR | {"slot_b": "z"})
    assert "'7 (x vs y)', '7 (x vs z)'" in refusal(path, gold=file("gold.csv", "item,gold\n7,x\n"))


@pytest.mark.parametrize("name", ["promptfoo.json", "label_studio.json", "mt_bench.jsonl"])
def test_first_release_queues_of_other_tools_output(root, tmp_path, name):
    """Each is filled with what the judge said, by a rule that reads only the old id."""
    path = root / "tests/format1/queues" / name
    sheet = pd.read_csv(path.with_suffix(".csv"), dtype=str)
    numbers = [[int(x) for x in re.findall(r"\d", item)] for item in sheet["item"]]
    if name == "promptfoo.json":
        failed = [(test + prompt) % 2 if nth == 1 else test for test, prompt, nth in numbers]
        sheet["gold"] = np.where(failed, "fail", "pass")
    elif name == "label_studio.json":
        is_no = (np.ravel(numbers) + sheet["item"].str.contains("brief")) % 2
        sheet["gold"] = np.where(is_no, "no", "yes")
    else:
        sheet["gold.score"] = [x[0] for x in numbers] + sheet["item"].str.contains("large") + 4
    sheet.to_csv(tmp_path / "filled.csv", index=False)

    frame = read(path, gold=tmp_path / "filled.csv")
    gold, answer = ("gold", "label") if "label" in frame else ("gold.score", "score.score")
    assert frame[gold].tolist() == frame[answer].tolist() and len(frame) == len(sheet)
