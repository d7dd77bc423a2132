import json
import re
import runpy
import shutil

import pandas as pd
import pytest

import judgestats


@pytest.fixture
def data(root, tmp_path):
    return shutil.copytree(root / "data/reconstructed", tmp_path / "data")


@pytest.fixture
def check(root, data, tmp_path, capsys):
    """The exit status, and the claims that the check names as differing or not given."""
    main = runpy.run_path(str(root / "paper/check_claims.py"))["main"]

    def run():
        status = main(["--data", str(data), "--out", str(tmp_path / "claims.csv")])
        run.out, run.err = capsys.readouterr()
        return status, set(re.findall(r"\b(?:categories|pilot|router)\.(?!jsonl)\w+", run.err))

    return run


def rewrite(path, change):
    records = [json.loads(line) for line in path.read_text().splitlines()]
    change(records)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_every_checkable_figure_matches(root, check, tmp_path):
    assert check() == (0, set())
    written = pd.read_csv(tmp_path / "claims.csv", index_col="claim")
    published = pd.read_csv(root / "data/published/claims.csv", index_col="claim")
    checkable = published.checkable == "yes"
    assert (written.status == "match").equals(checkable)
    assert f"{checkable.sum()} match, 0 do not" in check.out
    assert "Reconstruction" in check.out
    assert written.status["pilot.pool"] == "not checkable"
    assert written.computed["router.floor"] == pytest.approx(100 * 169 / 961)


def test_one_altered_score_fails_the_check(data, check):
    def alter(records):
        scores = records[0]["scores"]
        scores["D"] = 0 if scores["D"] else 1

    rewrite(data / "pilot.jsonl", alter)
    status, named = check()
    assert status == 1
    assert "pilot.kappa_D" in named
    assert not {"pilot.kappa_R", "pilot.r_RC", "router.kappa"} & named


def test_sample_variance_fails_the_check(check, monkeypatch):
    population = judgestats.iai
    monkeypatch.setattr(judgestats, "iai", lambda *x, **y: population(*x, **y) * 3 / 2)
    status, named = check()
    assert status == 1
    assert named == {
        f"pilot.iai_{name}" for name in ("mean", "median", "max", "above", "share_above")
    }


def test_a_figure_that_cannot_be_computed_fails_the_check(data, check):
    rewrite(data / "pilot.jsonl", lambda records: [r["scores"].update(C=1) for r in records])
    status, named = check()
    assert status == 1
    assert {"pilot.kappa_C", "pilot.r_DC"} <= named


def test_a_malformed_line_is_named(data, check):
    with (data / "pilot.jsonl").open("a") as file:
        file.write('{"item": "pilot-41", "jud')
    assert check()[0] == 2
    assert re.search(r"pilot\.jsonl.*121", check.err)
