"""Each notebook's worked derivation holds on any data of its shape, and can fail."""

import ast
import random
import warnings
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import judgelab
from judgelab.analyses import ANALYSES, TABLES

NAMES = ["$a_b_c$", "<b>", "=1+1", "007", "网络 钓鱼", "item", "judge", "a.b", "index", "count"]


def code_of(notebook):
    cells = nbformat.read(Path(__file__).parents[2] / f"notebooks/{notebook}.ipynb", 4).cells
    return [cell for cell in cells if cell.cell_type == "code"]


@cache
def steps(notebook):
    """The code of a notebook's imports and functions, and of all that follows its records."""
    cells = code_of(notebook)
    (start,) = (at for at, cell in enumerate(cells) if "records" in str(cell.metadata))
    before = ast.parse("\n".join(cell.source for cell in cells[:start])).body
    kept = [x for x in before if isinstance(x, ast.Import | ast.ImportFrom | ast.FunctionDef)]
    code = [*map(ast.unparse, kept), *(cell.source for cell in cells[start + 1 :])]
    return compile("\n".join(code), notebook, "exec")


def run(notebook, frame):
    exec(steps(notebook), {"frame": frame, "study": judgelab.study_of(frame), "out": None})


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    """They take most of the time, and tests/plots draws them on awkward data."""
    monkeypatch.setattr(judgelab.plots, "figure_of", lambda *_: None)


def made_up(seed):
    """A small study with a random mix of what real data has."""
    rng = random.Random(seed)
    shape = ("labels", "scores", "verdicts")[seed % 3]

    def some(values, chance):
        return values if rng.random() < chance else [None]

    judges = rng.sample(NAMES, rng.choice([1, 2, 2, 3, 5]))
    humans = ["person 1", "person 2", "person 3"][: rng.choice([0, 0, 0, 1, 3])]
    labels, axes = rng.sample(NAMES, rng.choice([1, 2, 2, 4])), rng.sample(NAMES, rng.randint(1, 3))
    runs, arms = some([1, 2], 0.3), some(["isolated", "combined"], 0.3)
    questions = some(["tone", "truth"], 0.2 * (shape != "scores"))
    systems = some([*judges[:1], "old", "new"], 0.3 * (shape != "verdicts"))
    pairs = (
        [("old", "new"), ("new", "big")][: rng.choice([1, 1, 2])] if shape == "verdicts" else [0]
    )
    both_orders, digits = rng.random() < 0.5, rng.choice([0, 0, 3])
    gaps, gold, extras = rng.choice([0, 0, 0.1, 0.5]), rng.choice([0, 0.5, 1]), rng.random() < 0.5

    def answer(pair):
        if shape == "scores":
            return {axis: round(rng.uniform(1, 5), digits) for axis in axes}
        return rng.choice([*pair, "tie"] if pair else labels)

    records = []
    outputs = pd.MultiIndex.from_product([range(rng.choice([1, 3, 25, 60])), systems, questions])
    for item, system, question in outputs:
        for pair in pairs:
            facts = {"item": item, "system": system, "axis": question}
            if extras:
                facts |= {"category": [*NAMES[:2], None][item % 3], "cluster": item // 2}
            facts["gold"] = answer(pair) if rng.random() < gold and len(pairs) == 1 else None
            lengths = {name: rng.randint(1, 99) for name in (*(pair or ()), "length")}
            calls = [(judge, run, arm) for judge in judges for run in runs for arm in arms]
            for judge, run, arm in calls + [(human, None, None) for human in humans]:
                record = facts | {"judge": judge, "run": run, "arm": arm}
                record = {name: value for name, value in record.items() if pd.notna(value)}
                if judge in humans:
                    record["judge_kind"] = "human"
                for a, b in rng.sample([pair, pair[::-1]], 1 + both_orders) if pair else [(0, 0)]:
                    given = None if rng.random() < gaps / 2 else answer(pair)
                    if pair:
                        verdict = {a: "A", b: "B", "tie": rng.choice(["tie", "neither"])}.get(given)
                        own = {"verdict": verdict, "slot_a": a, "slot_b": b}
                        own |= {"length_a": lengths[a], "length_b": lengths[b]}
                        if seed % 4 == 0:
                            own["p_a"] = {"A": 0.9, "B": 0.2}.get(verdict, verdict and 0.5)
                    else:
                        own = {"scores" if shape == "scores" else "label": given}
                        own["length"] = lengths["length"]
                    if seed % 2:
                        own["meta"] = {
                            name: own.pop(name) for name in list(own) if "length" in name
                        }
                    if rng.random() > gaps / 2:
                        records.append(record | own)
    settings = {"scale": [1, 5]} if shape == "scores" else {}
    if shape == "labels":
        settings = {"labels": labels, "ordered": rng.random() < 0.3}
    if shape != "scores" and rng.random() < 0.5:
        settings["target"] = "OLD" if shape == "verdicts" else labels[0].upper()
    if shape == "verdicts" and not both_orders:
        settings["shuffled"] = rng.random() < 0.3
    return judgelab.read(pd.DataFrame(records), effect=5, spend=500, **settings)


def with_a_target_that_no_judge_gives():
    rows = [
        {"item": item, "judge": judge, "label": "ab"[item % judge % 2], "gold": "abc"[item % 3]}
        for item in range(30)
        for judge in (2, 3)
    ]
    return judgelab.read(pd.DataFrame(rows), target="c")


@pytest.mark.parametrize("seed", [*range(9), None])
def test_every_notebook_that_fits_runs_to_its_end_on_awkward_data(seed):
    frame = with_a_target_that_no_judge_gives() if seed is None else made_up(seed)
    tables = judgelab.summarise(frame).tables
    for analysis in ANALYSES:
        # Where the notebook does not fit, it may stop, but only with a message.
        fits = any(table.__name__ in tables for table in analysis.tables)
        with warnings.catch_warnings(), suppress(*[] if fits else [judgelab.NotApplicable]):
            warnings.simplefilter("error", RuntimeWarning)
            run(analysis.notebook, frame)


@pytest.mark.parametrize("analysis", ANALYSES, ids=lambda one: one.name)
def test_a_derivation_notices_a_package_that_is_slightly_wrong(analysis, root, monkeypatch):
    parameters = {}
    exec(code_of(analysis.notebook)[0].source, parameters)
    frame = judgelab.read(root / parameters["data"], spend=parameters.get("spend"))
    run(analysis.notebook, frame)

    def spoilt(compute):
        @wraps(compute)
        def table(*arguments, **settings):
            right = compute(*arguments, **settings)
            return right.assign(**right.select_dtypes(float) + 0.001)

        return table

    for name, compute in TABLES.items():
        monkeypatch.setattr(judgelab, name, spoilt(compute))
    with pytest.raises(AssertionError, match="The tables do not use your steps"):
        run(analysis.notebook, frame)


def test_values_are_matched_by_name_and_a_mismatch_shows_both():
    table = pd.DataFrame({"judge": list("abc"), "r": [0.25, 0.5, None]})

    def check(**by_hand):
        judgelab.assert_agrees(pd.Series(by_hand).rename_axis("judge"), table, "r", axis="only")

    check(b=0.5, a=0.25, c=1)
    with pytest.raises(AssertionError, match=r"a +0\.75\d* +0\.25"):
        check(a=0.75, b=0.5)
    with pytest.raises(AssertionError):
        check(a=float("nan"))


def test_agreement_is_not_claimed_where_nothing_was_compared(capsys):
    judgelab.assert_agrees(1, pd.DataFrame({"judge": ["a"], "r": [0.5]}), "r", judge="b")
    assert capsys.readouterr().out == "No r to compare with.\n"


def test_strengths_are_derived_from_the_reader_s_own_votes(capsys):
    # `new` wins 3 of 4 in either slot, so it leads by log 3 and the slot adds nothing.
    rows = [
        {"item": item, "judge": "j", "verdict": verdict, "slot_a": a, "slot_b": b}
        for a, b, verdicts in (("new", "old", "AAAB"), ("old", "new", "BBAB"))
        for item, verdict in enumerate(verdicts)
    ]
    run("13_system_scores", judgelab.read(pd.DataFrame(rows)))
    shown = capsys.readouterr().out
    assert "new leads old by 1.10" in shown and "gives the same lead" in shown
