"""The manual's commands and examples run, its links lead somewhere, and its lists are whole."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import judgelab
from judgelab.analyses import ANALYSES, TABLES, Analysis
from judgelab.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("data/*/README.md")]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"^( *)```{language}\n(.*?)```", text, re.DOTALL | re.MULTILINE)
    return [re.sub(rf"(?m)^{indent}", "", block) for indent, block in found]


@pytest.mark.parametrize("page", ["README.md", "docs/reference.md"])
def test_examples_run(page, tmp_path):
    for folder in ("data", "notebooks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "judgments.csv").write_text(blocks("README.md", "csv")[0])
    commands = [["sh", "-ec", block] for block in blocks(page, "sh")]
    commands += [[sys.executable, "-c", block] for block in blocks(page, "python")]
    assert commands
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands:
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_the_readme_shows_real_output(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    shown = re.findall(r"```sh\njudgelab ([^\n]*)\n```\n\n```text\n(.*?)```", readme, re.DOTALL)
    assert len(shown) == 2
    for command, output in shown:
        assert main(command.split()) == 0
        assert output in capsys.readouterr().out


def test_the_guide_leads_from_a_file_to_a_gate_that_can_pass_and_fail(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, header = np.random.default_rng(0), blocks("docs/guide.md", "csv")[0].splitlines()[0]
    runs, truth = pd.DataFrame({"id": [f"q{n}" for n in range(1000)]}), {}
    runs["question"] = "What about " + runs["id"] + "?"
    for number, (system, rate) in enumerate({"old": 0.6, "new": 0.75}.items()):
        runs[f"{system}_answer"] = f"Answer {number} to " + runs["id"]
        passes = rng.random(1000) < rate
        truth |= zip(runs[f"{system}_answer"], np.where(passes, "pass", "fail"), strict=True)
        runs[f"{system}_grade"] = np.where(passes ^ (rng.random(1000) < 0.03), "pass", "fail")
    runs[header.split(",")].to_csv("runs.csv", index=False)

    *steps, gate = (x.split()[1:] for x in "".join(blocks("docs/guide.md", "sh")).splitlines())
    for step in steps:
        assert main(step) == 0
        if step[0] == "queue":
            assert main(gate) == 1
            queue = pd.read_csv("queue.csv", dtype=str)
            queue.assign(gold=queue["output"].map(truth)).to_csv("queue.csv", index=False)
    assert main(gate) == 0
    assert main([*gate, "--baseline", "new"]) == 1


def test_the_analysis_on_the_architecture_page_works(monkeypatch):
    module = {}
    exec(blocks("docs/architecture.md", "python")[0], module)
    analysis = Analysis("18_usual_label", "The usual label", (module["usual_label"],))
    monkeypatch.setitem(TABLES, "usual_label", module["usual_label"])
    monkeypatch.setattr("judgelab.publish.summary.ANALYSES", (*ANALYSES, analysis))
    records = {"item": [1, 2, 1, 2], "judge": list("aabb"), "label": ["x", "x", "x", "y"]}
    table = judgelab.summarise(judgelab.read(pd.DataFrame(records))).tables["usual_label"]
    assert table[["judge", "n", "share"]].values.tolist() == [["a", 2, 1], ["b", 2, 0.5]]
    assert (table.share_low < table.share).all()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_names_every_table_and_setting():
    page = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    names = [*TABLES, *(field.name for field in fields(judgelab.Study))]
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_readme_gives_the_claims_tally():
    matched = pd.read_csv(ROOT / "figures/claims.csv").status.eq("match").sum()
    assert f"All {matched} that records can give" in (ROOT / "README.md").read_text(
        encoding="utf-8"
    )
