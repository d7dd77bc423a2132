"""The examples on the page about bringing your data."""

import re
from pathlib import Path

import pytest

from judgelab.reading import read
from judgelab.reading.limits import MOST
from judgelab.study import load_study


@pytest.fixture(scope="module")
def page(root):
    return (root / "docs" / "data.md").read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_tables(page, file, cells):
    labels, *tables = blocks(page, "csv")
    assert len(read(file("a.csv", labels))) == 4
    assert len(tables) == 3
    options = [{}, {"axes": ["tone", "facts"]}, {"judges": ["gpt-4o", "claude"]}]
    for table, settings in zip(tables, options, strict=True):
        frame = read(file("a.csv", table), **settings)
        assert ("gpt-4o", 1, 0.5) in cells(frame, "judge", "score.tone", "score.facts")


def test_records_and_mapping(page, file, cells):
    ours, theirs = blocks(page, "json")
    for line, answer in zip(ours.splitlines(), ["label", "score.R", "verdict"], strict=True):
        assert read(file("a.jsonl", line))[answer].notna().all()
    columns = dict(re.findall(r"--column (\S+)=(\S+)", blocks(page, "sh")[1]))
    frame = read(file("run.jsonl", theirs), columns=columns)
    assert cells(frame, *columns) == [("17", "gpt-4o", "pass", 412)]


def test_study_file(page, file):
    router = load_study(file("study.toml", blocks(page, "toml")[0]))[1]["router.jsonl"]
    assert [Path(path).name for path in (router.items, *router.gold)] == [
        *("items.jsonl", "ann.csv", "bob.csv")
    ]
    assert (router.scale, router.target, router.columns["item"]) == ((1, 5), "local", "id")


def test_limits(page):
    stated = re.findall(r"\| ([\d,]+) \|", page.partition("## Limits")[2])
    assert stated == [f"{most:,}" for most in MOST.values()]
