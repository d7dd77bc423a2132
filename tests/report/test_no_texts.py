"""`--no-texts`: wherever a text may hide in the input, no file of the folder has it."""

from pathlib import Path

import pandas as pd
import pytest

import judgelab
from judgelab import cli
from judgelab.publish.report.privacy import without_texts

PROSE = "SECRET of the patient in bed four"


def records():
    return [
        {"item": f"SECRET number {n}", "judge": judge, "system": system}
        | {"label": f"{PROSE}, who has a cough." if n == 7 else ["pass", "fail"][n % 3 == 0]}
        | {"gold": ["pass", "fail"][n % 4 == 0], "category": ["law", PROSE][n % 2]}
        | {"text": "SECRET in", "output": "SECRET out", "reply": "SECRET why", PROSE: n}
        | {"meta": {"name": f"SECRET{n % 2}", "urgent": n % 3 == 1}}
        for n in range(40)
        for judge in "ab"
        for system in ("old", "new")
    ]


@pytest.mark.parametrize("more", [[], ["--execute"]], ids=["saved", "executed"])
def test_no_file_holds_a_text(more, jsonl, tmp_path):
    command = ["report", str(jsonl(records())), "--target", "fail", "--out", str(tmp_path / "out")]
    assert cli.main([*command, "--no-texts", *more]) == 0
    files = list(filter(Path.is_file, (tmp_path / "out").rglob("*")))
    assert len(files) > 10 and [file for file in files if b"SECRET" in file.read_bytes()] == []
    assert "urgent" in (tmp_path / "out/figures/covariate_effects.csv").read_text("utf-8")


def test_the_results_stay_the_same_and_short_names_stay():
    frame = judgelab.read(pd.DataFrame(records()))
    safe = without_texts(frame.assign(mine=PROSE))
    assert "mine" not in safe and "law" in set(safe.category) and safe.category.nunique() == 2
    for table in (judgelab.judge_accuracy, judgelab.system_differences):
        pd.testing.assert_frame_equal(table(safe), table(frame))


def test_short_phrases_that_recur_stay_only_if_they_are_known():
    rows = pd.DataFrame({"item": range(600), "judge": "j", "label": ["no risk", "risk"] * 300})
    rows.loc[:2, "label"] = "SECRET has a cough"
    rows.loc[3:8, ["label", "reason"]] = [[None, "SECRET is ill"], [None, "cut off"]] * 3
    safe = without_texts(judgelab.read(rows))
    assert "SECRET" not in safe.to_csv() and "no risk" in set(safe["label"])
    assert set(safe["reason"].dropna()) == {"other", "cut off"}


@pytest.mark.parametrize(
    ("item", "stays"),
    [("q17", True), ("item 12", True), ("a/b-7.json", True), ("Ann Lee", False), ("你好", False)],
)
def test_an_id_stays_only_if_it_cannot_be_words(item, stays):
    frame = judgelab.read(pd.DataFrame([{"item": item, "judge": "j", "label": "y"}]))
    assert (without_texts(frame).item[0] == item) == stays


def test_a_few_words_stay_only_if_they_recur():
    labels = ["not safe", "not safe", "ring Ann tonight", "ann@example.com", "rare"]
    rows = pd.DataFrame({"item": range(5), "judge": "j", "label": labels})
    assert set(without_texts(judgelab.read(rows)).label) & set(labels) == {"not safe", "rare"}


def test_a_long_name_stays_if_the_user_typed_it():
    label = "the answer follows from the source"
    rows = pd.DataFrame([{"item": 1, "judge": "j", "label": label}])
    assert without_texts(judgelab.read(rows, labels=[label, "no"])).label[0] == label
