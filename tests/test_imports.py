"""Imports point one way, and a summary loads only what it uses."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

LAYERS = ["judgestats", "reading", "analyses", "conclusions", "plots", "publish", "cli"]


@pytest.fixture(scope="module")
def imports(root):
    """For each of our modules, those of ours that it imports anywhere in its source."""
    sources = {
        ".".join(path.relative_to(root / top).with_suffix("").parts).removesuffix(".__init__"): path
        for top in ("src", "tool")
        for path in (root / top).rglob("*.py")
    }

    def imported(path):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                yield from (name if name in sources else node.module for name in inner)

    return {name: set(imported(path)) & set(sources) for name, path in sources.items()}


def test_no_import_goes_round_in_a_circle(imports):
    assert "judgelab.publish.terminal" in imports["judgelab.publish.summary"]
    TopologicalSorter(imports).prepare()


def test_no_layer_imports_one_above_it(imports):
    def layer(module):
        part = module.removeprefix("judgelab.").partition(".")[0]
        return LAYERS.index(part) if part in LAYERS else None

    pairs = [(one, other) for one, others in imports.items() for other in others]
    ranked = [pair for pair in pairs if None not in map(layer, pair)]
    assert [(one, other) for one, other in ranked if layer(one) < layer(other)] == []


def test_a_summary_loads_nothing_that_only_pages_and_notebooks_use(root):
    code = "import sys, judgelab.cli; judgelab.cli.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "summary", root / "data/simulated/graded.jsonl"]
    loaded = set(subprocess.check_output(command, encoding="utf-8").splitlines()[-1].split())
    others = {"matplotlib", "seaborn", "statsmodels", "scipy.stats", "jinja2", "openpyxl", "typst"}
    ours = {"notebook", "runner", "collect", "publish.cases", "publish.queue", "publish.catalogue"}
    assert "judgelab.publish.summary" in loaded
    assert loaded & (others | {f"judgelab.{name}" for name in ours}) == set()


def test_judgestats_stands_alone():
    code = "import sys, judgestats; judgestats.rate([0, 1]).low; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert {"judgestats", "pandas", "duckdb", "matplotlib", "judgelab"} & {*loaded} == {
        "judgestats"
    }
