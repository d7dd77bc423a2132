import sys

import pytest

from judgelab.errors import InputError

ITEM = {"item": "q", "text": "Hi"}
PAIR = ITEM | {"answers": {"x": "", "y": ""}}
RUBRIC = 'instructions = "Rate it."\n'


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sampel": 2}, "Did you mean 'sample'"),
        ({"sample": 4}, "there are 3 items"),
        ({"arms": ["rotated"]}, r"only to a rubric with \[axes\]"),
        ({"rubric": "impersonation", "arms": ["rotate"]}, "arms #1: .*'rotated'"),
        ({"rubric": "safty"}, "built-in rubrics are .*'safety'"),
        ({"judges": []}, "judges: is missing"),
        ({"judges": [{}, {"name": "J1"}]}, "its own name"),
        ({"judges": [{"runs": 2}]}, "above the first"),
        ({"judges": [{}, {"concurrency": 0}]}, "judges #2 concurrency"),
        ({"judges": [{"base_url": ""}]}, "base_url"),
        ({"judges": [{"request": "{stream = true}"}]}, "cannot set 'stream'"),
        ({"judges": [{"logprobs": True}], "rubric": "impersonation"}, "one digit"),
        ({"rubric": RUBRIC}, "exactly one of"),
        ({"rubric": RUBRIC + '[labels]\nyes = ""\nYes = ""'}, "more than case"),
        ({"rubric": RUBRIC + '[verdicts]\nA = ""\nC = ""'}, "needs A and B"),
        ({"rubric": RUBRIC + 'levels = [1, 5]\n[axes]\nx = ""'}, "levels inside"),
        ({"rubric": RUBRIC + '[axes]\nx = ""\nscale = [1, 5]'}, "'scale' goes above"),
        ({"rubric": RUBRIC + "[axes"}, "not valid TOML"),
        ({"items": []}, "no items"),
        ({"items": [ITEM, {"item": "r"}]}, "line 2: text: is missing"),
        ({"items": [[ITEM]]}, "line 1: each line must be like"),
        ({"items": [ITEM | {"text": "\ud83d"}]}, "line 1"),
        ({"items": [ITEM, ITEM | {"text": "Ho"}]}, "line 2: .*also called 'q'"),
        ({"items": [ITEM], "rubric": "pair"}, "two systems"),
        ({"items": [ITEM], "rubric": "vetting"}, "category"),
        ({"items": [ITEM | {"system": "x"}, ITEM]}, "line 2: either every item has `system`"),
        ({"items": [ITEM | {"output": o} for o in "ab"]}, "name each in `system`"),
        ({"items": [ITEM | {"system": s, "cluster": s} for s in "ab"]}, "another cluster"),
        ({"items": [PAIR | {"output": "Ho"}], "rubric": "pair"}, "not `system` or `output`"),
        ({"items": [ITEM | {"system": s} for s in "aA"]}, "'A' is spelt another way"),
        ({"items": [PAIR]}, "never see `answers`"),
        ({"items": [PAIR | {"gold": "A"}], "rubric": "pair"}, "gold must be one of 'x', 'y'"),
        ({"items": [ITEM | {"gold": {"R": 3}}], "rubric": "impersonation"}, "from 0 to 1"),
    ],
)
def test_bad_input_is_named_before_anything_is_sent(project, server, settings, message):
    with pytest.raises(InputError, match=message):
        project.write(**settings).collect()
    assert not server.bodies
    assert not project.out.exists()


def test_missing_files_and_a_folder_as_output_are_bad_input(project):
    with pytest.raises(InputError, match=r"plan\.toml: No such file"):
        project.collect()
    with pytest.raises(InputError, match="is not a file"):
        project.write().collect(out=project.folder)


def test_files_saved_on_windows_give_the_same_output(project):
    project.write([ITEM | {"item": "007"}, ITEM | {"item": 7}]).collect()
    clean = project.records
    project.out.unlink()
    for path in (project.plan, project.folder / "items.jsonl"):
        path.write_text(path.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    project.collect()
    assert project.records == clean
    assert [record["item"] for record in clean] == ["007", "7"]


def test_a_missing_extra_says_how_to_install_it(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r"pip install .*\[collect\]"):
        project.write().collect()


@pytest.mark.parametrize(
    ("name", "n_calls"), [("azure", 144), ("groq", 16), ("local", 16), ("systems", 12)]
)
def test_the_example_plans_are_valid(project, root, capsys, name, n_calls):
    assert project.collect(plan=root / f"examples/{name}.toml", out=project.out, dry_run=True) == 0
    assert f"Calls to make: {n_calls}," in capsys.readouterr().out


def test_the_shipped_judgments_are_what_their_plan_asks_for(project, root, capsys):
    assert project.collect(plan=root / "data/collected/plan.toml", dry_run=True) == 0
    printed = capsys.readouterr()
    assert "Calls to make: 0," in printed.out
    assert not printed.err
