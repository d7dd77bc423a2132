"""What `make` decides to run, with a shell script standing in for Python."""

import os
import shlex
import shutil
import subprocess

import pytest

PYTHON = """\
echo "$@" >> log
[ -e broken ] && exit 1
case $1 in
    notebooks/build.py) [ -e figures/a.svg ] || touch figures/a.svg ;;
    *claims.py) touch figures/claims.csv ;;
    *build.py) touch paper/paper.pdf ;;
esac
"""
FILES = {
    "python.sh": PYTHON,
    "notebooks/01_a.ipynb": "",
    "notebooks/02_b.ipynb": "",
    "notebooks/02_b copy.ipynb": "",
}
EMPTY = """data/reconstructed/pilot2.jsonl data/simulated/second.jsonl data/simulated/study.toml
src/judgestats/a.py tool/judgelab/frame.py tool/judgelab/cli/report.py paper/paper.typ
figures/a.svg log"""


@pytest.fixture
def make(root, tmp_path, monkeypatch):
    """A function that runs make, and gives the names of the notebooks and scripts that ran."""
    shutil.copy(root / "Makefile", tmp_path)
    for name, text in (dict.fromkeys(EMPTY.split(), "") | FILES).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.delenv("MAKEFLAGS", raising=False)

    def run(status=0):
        (tmp_path / "log").write_text("")
        command = ["make", "-j4", "RUN=sh python.sh", "READY="]
        assert subprocess.run(command, cwd=tmp_path, check=False).returncode == status
        words = (tmp_path / "log").read_text().split()
        # An hour passes, so that the next change is newer whatever the disk's clock resolves.
        for path in tmp_path.rglob("*"):
            os.utime(path, ns=(path.stat().st_mtime_ns - 3600 * 10**9,) * 2)
        ran = [word for word in words if "/" in word and word != "notebooks/build.py"]
        return {word.split("/")[1].split(".")[0].lstrip("012_") for word in ran}

    assert run() == {"a", "b", "check_claims", "build"}
    return run


@pytest.mark.parametrize(
    ("changed", "rerun"),
    [
        ("tool/judgelab/cli/report.py", ""),
        ("paper/paper.typ", "build"),
        ("notebooks/01_a.ipynb", "a build"),
        ("data/simulated/study.toml", "a b check_claims build"),
        ("data/reconstructed/pilot2.jsonl", "a b check_claims build"),
        ("tool/judgelab/frame.py", "a b check_claims build"),
    ],
)
def test_only_what_is_stale_is_rebuilt(changed, rerun, make, tmp_path):
    (tmp_path / changed).touch()
    assert make() == set(rerun.split())
    assert make() == set()


@pytest.mark.parametrize("name", ["figures/a.svg", "figures/claims.csv", "paper/paper.pdf"])
def test_a_deleted_output_comes_back(name, make, tmp_path):
    (tmp_path / name).unlink()
    make()
    assert (tmp_path / name).exists()
    assert make() == set()


def test_a_failed_notebook_stops_the_build_and_is_tried_again(make, tmp_path):
    (tmp_path / "notebooks/02_b.ipynb").touch()
    (tmp_path / "broken").touch()
    assert make(status=2) == {"b"}
    (tmp_path / "broken").unlink()
    assert make() == {"b", "build"}


@pytest.mark.parametrize(
    ("command", "out"), [("report", "report --execute"), ("paper", "build/paper")]
)
def test_your_own_data_goes_to_a_folder_of_its_own(command, out, root, tmp_path):
    shutil.copy(root / "Makefile", tmp_path)
    (tmp_path / "paper").mkdir()
    (tmp_path / "my run.csv").touch()
    dry_run = ["make", "-ns", command, "READY=", "DATA=my run.csv", "ARGS=--scale 1 5"]
    printed = subprocess.run(dry_run, cwd=tmp_path, capture_output=True, text=True, check=True)
    expected = f"{command} 'my run.csv' --out {out} --scale 1 5"
    assert shlex.split(printed.stdout)[1:] == shlex.split(expected)
