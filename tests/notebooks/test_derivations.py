"""Each notebook's worked derivation holds on any data of its shape, and can fail."""

import random
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import judgelab
from judgelab.analyses import ANALYSES, TABLES
from judgelab.publish.derivation import MOST_ITEMS, MOST_JUDGES, agrees, excerpt

NAMES = ["$a_b_c$", "<b>", "=1+1", "007", "网络 钓鱼", "item", "judge", "a.b", "index", "count"]


@cache
def derivation(notebook):
    """The code of a notebook's imports, and of its section "By hand"."""
    section, code = "", []
    for cell in nbformat.read(Path(__file__).parents[2] / f"notebooks/{notebook}.ipynb", 4).cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            section = cell.source.splitlines()[0]
        elif cell.cell_type == "code" and (
            section == "## By hand" or "imports" in str(cell.metadata)
        ):
            code.append(cell.source)
    return compile("\n".join(code), notebook, "exec")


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
    return judgelab.read(pd.DataFrame(records), effect=5, **settings)


def with_a_target_that_no_judge_gives():
    rows = [
        {"item": item, "judge": judge, "label": "ab"[item % judge % 2], "gold": "abc"[item % 3]}
        for item in range(30)
        for judge in (2, 3)
    ]
    return judgelab.read(pd.DataFrame(rows), target="c")


@pytest.mark.parametrize("seed", [*range(24), None])
def test_the_derivations_hold_on_awkward_data(seed):
    frame = with_a_target_that_no_judge_gives() if seed is None else made_up(seed)
    tables = judgelab.summarise(frame).tables
    for analysis in ANALYSES:
        # Where the notebook does not fit, it may stop, but only with a message.
        fits = any(table.__name__ in tables for table in analysis.tables)
        with warnings.catch_warnings(), suppress(*[] if fits else [judgelab.NotApplicable]):
            warnings.simplefilter("error", RuntimeWarning)
            exec(derivation(analysis.notebook), {"frame": frame})


@pytest.mark.parametrize("analysis", ANALYSES, ids=lambda one: one.name)
def test_a_derivation_notices_a_package_that_is_slightly_wrong(analysis, root, monkeypatch):
    parameters = {}
    cells = nbformat.read(root / f"notebooks/{analysis.notebook}.ipynb", 4).cells
    exec(next(cell.source for cell in cells if "parameters" in str(cell.metadata)), parameters)
    frame = judgelab.read(root / parameters["data"])
    exec(derivation(analysis.notebook), {"frame": frame})

    def spoilt(compute):
        def table(*arguments, **settings):
            right = compute(*arguments, **settings)
            return right.assign(**right.select_dtypes(float) + 0.001)

        return table

    for name, compute in TABLES.items():
        monkeypatch.setattr(judgelab, name, spoilt(compute))
    with pytest.raises(AssertionError):
        exec(derivation(analysis.notebook), {"frame": frame})


def test_an_excerpt_is_bounded_and_has_one_row_per_item_and_judge():
    calls = pd.MultiIndex.from_product(
        [range(1200), range(12), [2, 1]], names=["item", "judge", "run"]
    )
    rows = calls.to_frame(index=False)
    part = excerpt(judgelab.read(rows.assign(label=rows.run.map({1: "first", 2: "second"}))))
    assert len(part) == MOST_ITEMS * MOST_JUDGES
    assert set(part.label) == {"first"}


def test_values_are_matched_by_name_and_a_missing_one_does_not_agree():
    package = pd.Series({"a": 1.0, "b": 2.0, "c": None})
    assert agrees(pd.Series({"b": 2, "a": 1}), package)
    assert not agrees(pd.Series({"a": 2, "b": 1}), package)
    assert not agrees(pd.Series({"a": 1}), package)


def test_an_excerpt_names_its_question(capsys):
    rows = [
        {"item": item, "judge": "a", "axis": axis, "label": "y"}
        for axis, n in (("tone", 2), ("truth", 3))
        for item in range(n)
    ]
    assert len(excerpt(judgelab.read(pd.DataFrame(rows)))) == 3
    assert "The question is “truth”" in capsys.readouterr().out


def test_systems_are_derived_where_the_excerpt_lacks_the_baseline(capsys):
    rows = [
        {"item": item, "system": system, "judge": judge, "label": "yn"[item % 3 == 0]}
        for item in range(MOST_ITEMS // 2)
        for system, judges in (("new", "ab"), ("newer", "ab"), ("old", "a"))
        for judge in judges
    ]
    frame = judgelab.read(pd.DataFrame(rows), baseline="old")
    exec(derivation("13_system_scores"), {"frame": frame})
    assert capsys.readouterr().out.count("judgelab gives the same") == 2


def test_strengths_are_derived_from_the_reader_s_own_votes(capsys):
    # `new` wins 3 of 4 in either slot, so it leads by log 3 and the slot adds nothing.
    rows = [
        {"item": item, "judge": "j", "verdict": verdict, "slot_a": a, "slot_b": b}
        for a, b, verdicts in (("new", "old", "AAAB"), ("old", "new", "BBAB"))
        for item, verdict in enumerate(verdicts)
    ]
    exec(derivation("13_system_scores"), {"frame": judgelab.read(pd.DataFrame(rows))})
    shown = capsys.readouterr().out
    assert "new minus old is 1.10" in shown and "simulated" not in shown
