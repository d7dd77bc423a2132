"""Tables are ordinary functions of an ordinary frame."""

import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import judgelab
from judgelab import simulate
from judgelab.analyses import TABLES


@pytest.fixture
def ordinal(panel):
    rng = np.random.default_rng(0)
    ranks = (rng.integers(4, size=(60, 1)) + rng.integers(2, size=(60, 3))).tolist()
    names = ["worst", "bad", "fair", "good", "best"]
    return panel([[names[rank] for rank in row] for row in ranks], labels=names, ordered=True)


@pytest.fixture
def texts():
    return pd.DataFrame({"item": [f"q{i}" for i in range(60)], "text": "…"})


@pytest.mark.parametrize("name", TABLES)
def test_help_shows_the_real_function(name):
    table = vars(judgelab)[name]
    assert next(iter(inspect.signature(table).parameters)) == "frame"
    assert f"def {name}(" in inspect.getsource(table)


def test_settings_survive_ordinary_pandas(ordinal, texts, tmp_path):
    expected = judgelab.axis_kappa(ordinal)
    assert expected.alpha[0] > expected.kappa[0] + 0.3
    ordinal.to_csv(tmp_path / "frame.csv", index=False)
    for changed in (
        ordinal.merge(texts, on="item"),
        texts.merge(ordinal, on="item"),
        pd.concat([ordinal[:50], ordinal[50:].astype({"label": str})]),
        ordinal.sample(frac=1, random_state=0),
        pd.read_csv(tmp_path / "frame.csv"),
    ):
        pd.testing.assert_frame_equal(judgelab.axis_kappa(changed), expected)


def test_what_would_change_a_result_unseen_stops_the_call(ordinal, texts, panel):
    for broken, message in (
        (ordinal.drop(columns="settings"), "settings"),
        (ordinal.merge(pd.concat([texts, texts]), on="item"), "several rows"),
        (ordinal.merge(texts.assign(label="x"), on="item"), "suffixes"),
        (ordinal.merge(texts.assign(item=texts["item"] + "0"), on="item", how="outer"), "judge"),
        (pd.concat([ordinal, panel(["ab"])]), "different settings"),
    ):
        with pytest.raises(judgelab.InputError, match=message):
            judgelab.axis_kappa(broken)


def test_dropping_a_judge_changes_the_result(root):
    pilot = judgelab.read(root / "data/reconstructed/pilot.jsonl")
    assert judgelab.axis_kappa(pilot).kappa[0] == approx(0.312, abs=5e-4)
    assert judgelab.axis_kappa(pilot[pilot.judge != "judge-1"]).kappa[0] == approx(0.397, abs=5e-4)


def test_questions_are_never_pooled(frame_of):
    apart = {
        "safety": simulate.labels(80, gold=80),
        "tone": simulate.labels(80, seed=1, noise=3, gold=80),
    }
    together = frame_of(
        [record | {"axis": axis} for axis, records in apart.items() for record in records]
    )
    tables = judgelab.summarise(together).tables
    for axis, records in apart.items():
        for name, alone in judgelab.summarise(frame_of(records)).tables.items():
            if name in TABLES and name not in ("intake", "column_roles"):
                part = (
                    tables[name][tables[name].axis == axis]
                    .drop(columns="axis")
                    .reset_index(drop=True)
                )
                pd.testing.assert_frame_equal(
                    part, alone.drop(columns="axis", errors="ignore"), obj=name
                )
    verdicts = tables["verdict"].query("scope == 'axis'").set_index("name").verdict
    assert verdicts.to_dict() == {"tone": "inconsistent", "safety": "consistent"}


def test_a_systems_outputs_are_items_in_their_prompts_cluster(frame_of):
    once = simulate.labels(100)
    alone = judgelab.axis_kappa(frame_of(once)).iloc[0]
    row = judgelab.axis_kappa(frame_of([one | {"system": s} for s in "wxyz" for one in once])).iloc[
        0
    ]
    assert (row.n_items, row.n_clusters, row.kappa) == approx((400, 100, alone.kappa))
    assert row.kappa_low == approx(alone.kappa_low, abs=0.005)


def test_clusters_cost_sample_size(frame_of):
    once = simulate.labels(200, 1)
    copies = [
        one | {"item": f"{one['item']}-{n}", "cluster": one["item"]}
        for one in once
        for n in range(5)
    ]
    alone, clustered = (
        judgelab.power(frame_of(x, target="unsafe"), effect=10) for x in (once, copies)
    )
    assert list(clustered.power) == approx(list(alone.power), abs=0.005)
    assert list(clustered.n_needed) == approx(list(5 * alone.n_needed), rel=0.01)


def test_a_summary_equals_its_tables_one_by_one(frame_of):
    frame = frame_of(simulate.labels(200, gold=100, runs=2), gold_sample="random")
    for name, table in judgelab.summarise(frame).tables.items():
        pd.testing.assert_frame_equal(table, getattr(judgelab, name)(frame), obj=name)


def test_a_summary_loads_no_slow_library(root):
    code = (
        "import sys, judgelab; str(judgelab.summarise(judgelab.read(sys.argv[1])));"
        "slow = {'matplotlib', 'statsmodels', 'scipy.stats', 'IPython', 'jinja2'};"
        "print(slow & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, root / "data/reconstructed/pilot.jsonl"]
    assert subprocess.check_output(command, text=True).strip() == "set()"


@pytest.mark.parametrize(
    "records",
    [
        simulate.labels(runs=2, gold=100),
        simulate.scores(arms=("combined", "isolated", "rotated")),
        simulate.verdicts(),
        simulate.systems(gold=100),
    ],
    ids=["labels", "scores", "verdicts", "systems"],
)
def test_threads_change_no_table(records, monkeypatch):
    frame = judgelab.read(pd.DataFrame(records), gold_sample="random", effect=5)
    in_turn = judgelab.summarise(frame)
    monkeypatch.setattr("judgelab.publish.summary.MANY_ROWS", 0)
    side_by_side = judgelab.summarise(frame)
    assert list(side_by_side.tables) == list(in_turn.tables)
    for name, table in in_turn.tables.items():
        pd.testing.assert_frame_equal(side_by_side.tables[name], table, rtol=1e-9, atol=1e-12)
