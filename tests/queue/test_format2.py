"""Queues and downloads from judgelab 0.2.0 (commit cb6eec4)."""

import shutil

import openpyxl
import pandas as pd
import pytest

import judgelab

# The download, its gold, and a first row as typed and as read.
KINDS = {
    "labels": ("labels-labels.csv", {"q2": "unsafe", "=1+1": "safe"}, "safe", "safe"),
    "pairs": ("pairs-labels.csv", {"q2": "cloud", "q3": "local", "=1+1": "both"}, "B", "local"),
    "scores": ("scores-rater 1.csv", {"q2": 4, "q3": 5}, "2.5", 2.5),
}


@pytest.fixture
def folder(root):
    return root / "tests/format2/queues"


def read(folder, kind, **settings):
    scale = {"scale": (1, 5)} if kind == "scores" else {}
    return judgelab.read(folder / f"{kind}.jsonl", **scale, **settings)


def gold_of(frame):
    return frame.set_index("item").filter(regex="^gold(.facts)?$").iloc[:, 0].dropna().to_dict()


@pytest.mark.parametrize("kind", KINDS)
def test_a_download_reads(folder, kind):
    name, gold, *_ = KINDS[kind]
    assert gold_of(read(folder, kind, gold=folder / name)) == gold


@pytest.mark.parametrize("kind", KINDS)
def test_a_sheet_reads_once_filled(folder, kind, tmp_path):
    *_, typed, gold = KINDS[kind]
    table = pd.read_csv(folder / f"{kind}.csv", dtype=str)
    column = table.filter(like="gold").columns[0]
    table.loc[0, column] = typed
    table.to_csv(tmp_path / "queue.csv", index=False)
    book = openpyxl.load_workbook(folder / f"{kind}.xlsx")
    book["queue"].cell(2, table.columns.get_loc(column) + 1, typed)
    book.save(tmp_path / "queue.xlsx")
    for name in ("queue.csv", "queue.xlsx"):
        assert gold_of(read(folder, kind, gold=tmp_path / name)) == {"q2": gold}


@pytest.mark.parametrize("kind", KINDS)
def test_its_page_is_never_replaced(folder, kind, tmp_path):
    page = shutil.copy(folder / f"{kind}.html", tmp_path)
    with pytest.raises(judgelab.InputError, match="may hold labels"):
        judgelab.queue(read(folder, kind), 4, out=page)
