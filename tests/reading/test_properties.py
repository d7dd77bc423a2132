"""One odd cell, one more column or another order of rows never silently changes the result."""

import csv
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from judgelab.errors import InputError
from judgelab.reading import read

JUDGES = ["gpt", "claude", "gemini"]
LABELS = [[["pass", "fail"][(n * n + n * j) % 5 < 2] for j in range(3)] for n in range(24)]
TABLES = {
    "wide": [
        ["id", "judge_a", "judge_b", "judge_c"],
        *([f"q{n}", *row] for n, row in enumerate(LABELS)),
    ],
    "long": [
        ["item", "judge", "label"],
        *([f"q{n}", JUDGES[j], row[j]] for n, row in enumerate(LABELS) for j in range(3)),
    ],
    "axes": [
        ["item", "judge", "tone", "facts"],
        *(
            [f"q{n}", JUDGES[j], f"0.{n * j % 9}", f"0.{n % 7}"]
            for n in range(24)
            for j in range(3)
        ),
    ],
}
ODD_CELLS = ["", " ", "N/A", "null", "7", "0.5", "-1", "{}", "[1]", '"', "a,b", "x\ny", "No. " * 30]
EXTRA_NAMES = ["truth", "majority", "human", "notes", "cost", "confidence", "model", "correct"]
tables = st.sampled_from(list(TABLES))
few = settings(max_examples=25)


def answers(rows, ending=""):
    """Each judge's answer on each item and axis, or None if the file is refused."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "a.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
            file.write(ending)
        try:
            frame = read(path)
        except InputError:
            return None
    given = frame.set_index(["item", "judge"]).filter(regex=r"^(label|score\.)").astype(object)
    return given.stack().fillna("missing").to_dict()


@cache
def clean(name):
    found = answers(TABLES[name])
    assert len(found) == (144 if name == "axes" else 72)
    return found


@few
@given(tables, st.integers(1, 24), st.sampled_from(ODD_CELLS))
def test_an_odd_cell_changes_at_most_itself(name, row, cell):
    rows = [list(cells) for cells in TABLES[name]]
    rows[row][-1] = cell
    if found := answers(rows):
        assert found.keys() == clean(name).keys()
        assert sum(found[key] != clean(name)[key] for key in found) <= 1


@few
@given(
    tables,
    st.sampled_from(EXTRA_NAMES),
    st.sampled_from(["copy", "number", "word"]),
    st.integers(0, 3),
)
def test_an_extra_column_changes_nothing(name, header, kind, place):
    head, *body = TABLES[name]
    fill = {"copy": lambda row: row[-1], "number": lambda _: "0.25", "word": lambda _: "fine"}[kind]
    rows = [[*head[:place], header, *head[place:]]]
    rows += [[*row[:place], fill(row), *row[place:]] for row in body]
    assert answers(rows) in (None, clean(name))


@few
@given(tables, st.randoms())
def test_the_order_of_rows_changes_nothing(name, random):
    head, *body = TABLES[name]
    assert answers([head, *random.sample(body, len(body))]) == clean(name)


@few
@given(st.text(' ",ab\r\n', max_size=6))
def test_an_empty_row_which_takes_the_careful_parser_changes_nothing(cell):
    rows, last = TABLES["long"], f"q99,gpt,{cell}\r\n"
    assert answers(rows, last) == answers([*rows, ["", "", ""]], last)
