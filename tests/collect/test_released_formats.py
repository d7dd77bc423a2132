"""Plans, a rubric and their output from 0.1.0 (0c614aa) and 0.2.0 (cb6eec4), with a mock judge."""

import shutil

import pytest

import judgelab


@pytest.fixture
def stored_study(root, project, server):
    def restore(name, release="format1"):
        folder = root / "tests" / release / "collect"
        shutil.copytree(folder, project.folder, dirs_exist_ok=True)
        shutil.copy(folder / f"{name}.jsonl", project.out)
        plan = (folder / f"{name}.toml").read_text(encoding="utf-8")
        project.plan.write_text(plan.replace("http://127.0.0.1:8182/v1", server.url), "utf-8")
        return project

    return restore


@pytest.mark.parametrize("name", ["labels", "scores", "pairs"])
@pytest.mark.parametrize("release", ["format1", "format2"])
def test_a_study_resumes_with_no_call_repeated(stored_study, server, release, name):
    study = stored_study(name, release)
    whole, last = study.out.read_bytes(), study.records[-1]
    assert study.collect() == 0
    assert (study.out.read_bytes(), server.bodies) == (whole, [])

    study.out.write_bytes(b"".join(whole.splitlines(keepends=True)[:-1]))
    assert study.collect() == study.collect() == 0
    assert (len(server.bodies), study.records[-1]["hashes"]) == (1, last["hashes"])
    scale = {"scale": (1, 5)} if (release, name) == ("format1", "scores") else {}
    assert judgelab.read(study.out, **scale)["n_judgments"].sum() == whole.count(b"\n")


def test_fields_that_were_ignored_stay_unseen_and_the_user_is_told(stored_study, capsys):
    assert stored_study("labels").collect(dry_run=True) == 0
    printed = capsys.readouterr()
    assert "Six minutes" not in printed.out
    assert "Judges do not see `output`" in printed.err


def test_its_wrong_answers_and_nulls_can_be_mended(stored_study, server):
    study, server.answer = stored_study("labels"), "[[unsafe]]"
    before = study.records
    assert [record["label"] for record in before] == ["safe", "safe", "safe", None, None]
    study.collect(reread=True)
    assert [record["label"] for record in study.records] == ["safe", None, "unsafe", None, None]

    plan = study.plan.read_text(encoding="utf-8")
    study.plan.write_text(plan.replace("max_tokens = 50", "max_tokens = 4000"), "utf-8")
    assert study.collect(ask_again=["ambiguous", "content filter"]) == 0
    assert (list(judgelab.read(study.out)["label"]).count("unsafe"), len(server.bodies)) == (4, 3)
    assert all(record in study.records + study.replaced for record in before)


def test_a_reply_that_was_cut_off_is_asked_again_with_a_higher_limit(stored_study, server):
    study, server.answer = stored_study("labels", "format2"), "[[wrong]]"
    plan = study.plan.read_text(encoding="utf-8")
    study.plan.write_text(plan.replace("max_tokens = 50", "max_tokens = 4000"), "utf-8")
    assert (study.collect(), len(server.bodies)) == (0, 1)
    frame = judgelab.read(study.out)
    assert set(zip(frame["system"], frame["label"], strict=True)) == {
        ("old", "right"),
        ("new", "wrong"),
    }
