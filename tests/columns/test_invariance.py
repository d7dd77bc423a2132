"""What must change no table: the order of the rows, and the shortcuts that large files take."""

import random
from functools import cache

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import judgelab
from judgelab.analyses import TABLES, axis_correlations
from judgelab.analyses.core import ratings
from judgelab.analyses.core.shared import with_settings

from .records import DESIGNS, GRADES, HIGH, LOW, read, study


def records_of(name):
    """The first 14 clusters, or 40 items."""
    records = study(name).records
    last = 14 if DESIGNS[name].clustered else 40
    kept = [one for one in records if int(one["item"][1:].partition("-")[0]) < last]
    return [{field: one[field] for field in one if field != "chance"} for one in kept]


def tables_of(name, records, names=TABLES):
    design = DESIGNS[name]
    stated = {"scale": (LOW, HIGH)} if design.shape == "scores" else {"target": design.target}
    stated |= {"labels": GRADES, "ordered": True} if design.ordered else {}
    frame = with_settings(read(records, effect=10, spend=5000, label_cost=5, **stated))
    tables = {}
    for table in names:
        try:
            tables[table] = TABLES[table](frame)
        except judgelab.NotApplicable:
            continue
    return tables


@cache
def in_order(name):
    return tables_of(name, records_of(name))


@pytest.mark.parametrize("name", DESIGNS)
@settings(max_examples=1, deadline=None, derandomize=True)
@given(seed=st.integers(0))
def test_the_order_of_rows_and_axes_decides_nothing(name, seed):
    rng, records = random.Random(seed), records_of(name)
    rng.shuffle(records)
    for record in records:
        if "scores" in record:
            record["scores"] = dict(rng.sample(list(record["scores"].items()), 3))
    shuffled = tables_of(name, records)
    assert shuffled.keys() == in_order(name).keys()
    for table in shuffled.keys() - {"column_roles"}:  # which describes the file
        pd.testing.assert_frame_equal(shuffled[table], in_order(name)[table], obj=table)


def test_an_axis_taken_by_itself_gives_the_same_tables(monkeypatch):
    monkeypatch.setattr(ratings, "LARGE_AXIS", 1)
    monkeypatch.setattr(ratings, "MOST_LEVELS_MERGED", 0)
    for table, found in tables_of("scores", records_of("scores")).items():
        pd.testing.assert_frame_equal(found, in_order("scores")[table], obj=table)


@pytest.mark.parametrize(("name", "slack"), [("arms", 1e-9), ("scores", 0.03)])
def test_correlations_by_matrix_products_are_the_same(monkeypatch, name, slack):
    """With gaps, the halo screen then standardises a judge's scores over all of its calls."""
    names = ["axis_correlations", "halo_screen"]
    plain = tables_of(name, study(name).records, names)
    monkeypatch.setattr(axis_correlations, "MOST_ROWS", 0)
    for table, found in tables_of(name, study(name).records, names).items():
        ends = found.filter(regex="_(low|high)$").columns
        pd.testing.assert_frame_equal(found[ends], plain[table][ends], atol=0.04)
        points = (x.drop(columns=ends) for x in (found, plain[table]))
        pd.testing.assert_frame_equal(*points, atol=slack)
