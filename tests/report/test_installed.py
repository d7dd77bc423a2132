"""judgelab as a user installs it: in a new environment, with no checkout beside it."""

import shutil
import subprocess
import sys

import pytest


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_judgelab_runs_the_very_same_notebooks(way, root, tmp_path):
    source, venv, uv = tmp_path / "source", tmp_path / "venv", (sys.executable, "-m", "uv", "-q")
    for folder in ("src", "tool", "notebooks"):
        shutil.copytree(
            root / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(root / file, source)
    if way == "wheel":
        run(*uv, "build", "--python", sys.executable, "--out-dir", tmp_path, cwd=source)
        (package,) = tmp_path.glob("*.whl")
    elif shutil.which("git"):
        git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")
        for command in ("init", "add .", "commit --no-gpg-sign --no-verify -m test"):
            run(*git, *command.split(), cwd=source)
        package = f"git+{source.as_uri()}"
    else:
        pytest.skip("git is not installed")
    run(*uv, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    pins = shutil.copy(root / "requirements.txt", tmp_path)
    run(*uv, "pip", "install", "--python", venv, "-c", pins, package, cwd=tmp_path)
    shutil.rmtree(source)

    (tmp_path / "mine.csv").write_text("item,judge,label\n1,a,y\n1,b,y\n2,a,n\n2,b,y\n")
    run(venv / "bin/judgelab", "report", "mine.csv", "--out", "out", "--execute", cwd=tmp_path)

    assert "Can the judges be trusted?" in (tmp_path / "out/report.html").read_text("utf-8")
    assert not list(venv.glob("bin/jupyter-lab")) + list(venv.glob("bin/pytest"))
    shipped = {
        path.name: path.read_bytes() for path in venv.glob("lib/*/*/judgelab/notebooks/*.ipynb")
    }
    assert shipped == {path.name: path.read_bytes() for path in root.glob("notebooks/*.ipynb")}
