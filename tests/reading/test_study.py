"""Settings, and where they come from."""

from dataclasses import fields

import pytest

from judgelab.errors import InputError
from judgelab.frame import study_of
from judgelab.reading import read
from judgelab.study import Study

LINE = '{"item": 1, "judge": "a", "scores": {"R": 3}}'


def test_settings_are_coerced_and_none_is_not_given():
    study = Study(effect=2).updated(scale=[1, 5], labels=[0, 1], target=1, effect=None, bins=3.0)
    assert study == Study(scale=(1, 5), labels=("0", "1"), target="1", effect=2, bins=3)


def test_every_field_is_a_setting():
    assert Study().updated(**{x.name: getattr(Study(), x.name) for x in fields(Study)}) == Study()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("scale", [(5, 1), (1, 1), 5, "15", (0, float("inf")), (0, 1, 2)]),
        ("labels", ["ab", [], ["y", "Y"], ["y", ""], [None]]),
        ("effect", [0, 100, "5", True, float("nan")]),
        ("consensus", [0.5, 2]),
        ("bins", [1, 2.5]),
        ("min_alpha", [-0.1, 67]),
        ("ordered", ["no"]),
        ("columns", [["item"], {"id": "item"}]),
        ("gold", [1]),
    ],
)
def test_bad_values_name_the_setting(name, values):
    for value in values:
        with pytest.raises(InputError, match=name):
            Study().updated(**{name: value})


def test_keywords_override_a_files_table_which_overrides_the_rest(file):
    file("study.toml", 'scale = [1, 5]\neffect = 1\nbins = 2\n[files."a.jsonl"]\neffect = 2\n')
    study = study_of(read(file("a.jsonl", LINE), bins=4, scale=None))
    assert (study.scale, study.effect, study.bins) == ((1, 5), 2, 4)
    assert study_of(read(file("b.jsonl", LINE))).effect == 1


def test_a_stated_study_replaces_the_one_beside_the_data(file):
    file("study.toml", "effect = 1")
    data, other = file("a.jsonl", LINE), file("x/other.toml", "\ufeffscale = [1, 3]\r\n")
    assert study_of(read(data, study=other)) == Study(scale=(1, 3))
    assert study_of(read(data, study=Study(scale=(0, 9)))) == Study(scale=(0, 9))


def test_each_file_has_its_own_columns_and_any_provenance_shows(file, cells):
    file("study.toml", '[files."b.csv"]\nprovenance = "Simulated data"\ncolumns.item = "id"\n')
    paths = file("a.csv", "item,answer\n1,y\n"), file("b.csv", "id,answer\n1,n\n")
    frame = read(paths, columns={"label": "answer"})
    assert cells(frame, "item", "label") == [("1", "y"), ("1", "n")]
    assert study_of(frame).provenance == "Simulated data"


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("scael = [1, 5]", "Did you mean 'scale'"),
        ('[files."other.jsonl"]\nefect = 1', "Did you mean 'effect'"),
        ("scale = 1 5", "line 1"),
        ("effect = 200", "percentage points"),
        ('files = ["a"]', "heading"),
        ('[files."judgements.jsonl"]\nscale = [1, 5]', "Did you mean 'judgments.jsonl'"),
    ],
)
def test_a_faulty_study_file(file, refusal, toml, cause):
    study = file("study.toml", toml)
    message = refusal(file("judgments.jsonl", LINE))
    assert message.startswith(str(study))
    assert cause in message


def test_files_read_together_must_agree(file, refusal):
    file("study.toml", '[files."a.jsonl"]\nscale = [1, 5]\n[files."b.jsonl"]\nscale = [0, 9]\n')
    assert "--scale" in refusal(file("a.jsonl", LINE), file("b.jsonl", LINE))


def test_judges_for_one_file_leave_the_other_whole(file, tmp_path, cells):
    for name, judges in (("a", "xy"), ("b", "zw")):
        file(f"{name}.csv", "item,judge,label\n" + "".join(f"1,{x},ok\n" for x in judges))
    file("study.toml", '[files."a.csv"]\njudges = ["x"]')
    assert cells(read(tmp_path), "judge") == ["x", "z", "w"]


def test_people_stay_unless_judges_names_one(file, cells):
    path = file("a.csv", "item,judge,label\n1,x,ok\n1,y,ok\n1,ann,ok\n1,bob,ok\n")
    people = ["ann", "bob"]
    assert cells(read(path, humans=people, judges=["x"]), "judge") == ["x", *people]
    assert cells(read(path, humans=people, judges=["x", "ann"]), "judge") == ["x", "ann"]
