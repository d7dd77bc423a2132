import re
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail


@pytest.fixture
def figures(root, tmp_path):
    return shutil.copytree(root / "figures", tmp_path / "figures")


@pytest.fixture
def paper(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "paper")
    return runpy.run_path(str(root / "paper/build.py"))


@pytest.fixture
def notes(paper, figures):
    return paper["values"](paper["Results"](figures))["notes"]


@pytest.fixture
def build(root, figures, tmp_path):
    """In a process of its own: what the build said, and the PDF if there is one."""

    def run():
        out = tmp_path / "paper.pdf"
        command = [sys.executable, root / "paper/build.py", "--figures", figures, "--out", out]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode == 0) == out.exists()
        return done.stderr, out.read_bytes() if out.exists() else None

    return run


def replace(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_the_same_results_give_the_same_bytes_and_others_do_not(paper, figures, build):
    _, pdf = build()
    assert pdf == paper["build"](paper["Results"](figures))
    replace(figures / "noise_floor.csv", ",22.41", ",23.41")
    assert pdf != paper["build"](paper["Results"](figures))


def test_a_mismatch_stops_the_build(figures, build):
    replace(figures / "claims.csv", ",match,", ",mismatch,")
    said, pdf = build()
    assert pdf is None
    assert "categories.judges" in said


def test_a_missing_figure_stops_the_build(figures, build):
    (figures / "axis_kappa.svg").unlink()
    said, pdf = build()
    assert pdf is None
    assert "axis_kappa" in said
    assert "Traceback" not in said


def test_no_result_is_typed(root):
    text = (root / "paper/paper.typ").read_text("utf-8")
    # A model's name, and the conventional levels of a test, an interval and power.
    allowed = {"3.3", "5%", "95%", "80%"}
    numbers = re.findall(r"\b(?:\d+\.\d+|\d{2,}|\d(?=%))\b%?", text)
    assert set(numbers) == allowed


def test_notes_agree_with_values_worked_out_from_the_printed_figures(notes):
    assert notes["lift"]["of_rates"] == "3.13×"
    assert (notes["lift"]["expected_within"], notes["lift"]["within"]) == ("22.4", "2.10×")
    assert notes["power"]["mde_80"] == "12.1, 7.9 and 5.6"
    assert notes["power"]["needed"] == "14,900"
    assert notes["flag"]["clear"] == "R–D (0.667 to 0.896)"
    assert (notes["panel"]["weakest"], notes["flag"]["below"]) == ("R and A", "R–C")
    assert notes["panel"]["most_splits"] == "75%"


def test_the_recurrence_table_follows_its_committed_figures(paper, figures, tmp_path):
    (tmp_path / "found.csv").write_text(
        "finding,cases,n_shown,n_cases,statistic,least,most\n"
        "agreement is mostly chance,x: models,1,2,κ,-0.10,0.20\n"
        "agreement is mostly chance,y: models,3,4,κ,0.10,0.20\n"
        "agreement is mostly chance,y: people,5,5,κ,0.10,0.20\n"
        "slot bias,x,0,1,share of A,0.50,0.50\n"
        "an option is never chosen,x,0,1,count,9,9\n"
        "axes correlate above 0.6,y,1,1,r,0.90,0.90\n",
        "utf-8",
    )
    values = paper["values"](paper["Results"](figures, tmp_path / "found.csv"))
    assert values["tables"]["recurrence"][2] == ["x: models", "1 of 2", "κ −0.10 to 0.20"]
    assert values["notes"]["recurring"]["chance"] == "4 of 6"


def number(text):
    return float(text.replace(",", "").removesuffix("%")) / (100 if "%" in text else 1)


def test_the_noise_example_agrees_with_statsmodels(notes):
    flip = number(notes["noise"]["flip"])
    assert 2 * flip * (1 - flip) == pytest.approx(169 / 961, abs=0.001)
    low, high = (p * (1 - flip) + (1 - p) * flip for p in (0.095, 0.105))
    needed = samplesize_proportions_2indep_onetail(high - low, low, 0.8)
    assert number(notes["noise"]["needed"]) == pytest.approx(needed, rel=0.01)


def test_the_labelling_example_agrees_with_a_simulation(notes):
    stated = {name: number(text) for name, text in notes["labelling"].items()}
    truth, blind, *slips = np.random.default_rng(0).random((4, 1_000_000))
    truth = truth < stated["true_rate"]
    blind = truth & (blind < stated["blind_spot"])
    a, b = ((truth ^ (slip < stated["slip"])) & ~blind for slip in slips)
    assert np.mean(a != b) == pytest.approx(stated["disagree"], abs=0.0015)
    assert np.where(a != b, truth, a).mean() == pytest.approx(stated["estimate"], abs=0.0015)
