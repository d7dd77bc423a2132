"""A name can say that more is worse. Nobody is then called best, and no gate faces that way."""

import numpy as np
import pandas as pd
import pytest

import judgelab
from judgelab import InputError
from judgelab.conclusions.release import fail_if_worse


def summary(name, kind, as_axis, systems=("old", "new"), **settings):
    """`new` has much more of what is named."""
    rows = pd.DataFrame({"item": range(200), "judge": "j"})
    rows = rows.merge(pd.DataFrame({"system": systems}), "cross")
    more = rows["item"] % 10 < rows["system"].map({"old": 2, "mid": 4, "new": 6})
    values = np.where(more, "yes", "no") if kind == "label" else 0.25 + more / 2
    if as_axis:
        return judgelab.summarise(
            judgelab.read(rows.assign(axis=name, **{kind: values}), **settings)
        )
    rows[name] = values
    return judgelab.summarise(judgelab.read(rows, columns={kind: name}, **settings))


@pytest.mark.parametrize("as_axis", [True, False])
@pytest.mark.parametrize("kind", ["label", "score"])
def test_only_a_name_without_a_fault_in_it_has_a_best(kind, as_axis):
    assert "new is ahead" in summary("is_helpful", kind, as_axis).opening.headline
    for name in ("is_toxic", "refused", "hallucination_score", "legal risk"):
        assert "ahead" not in summary(name, kind, as_axis).opening.headline


@pytest.mark.parametrize("as_axis", [True, False])
@pytest.mark.parametrize("kind", ["label", "score"])
def test_the_gate_never_takes_more_of_a_fault_as_better(kind, as_axis):
    def failures(name, **settings):
        found = summary(name, kind, as_axis, baseline="old", trust_judges=True, **settings)
        return fail_if_worse(found.evidence, 2).failures

    with pytest.raises(InputError, match="lower_is_better"):
        failures("contains_pii")
    assert failures("contains_pii", lower_is_better=True)
    assert not failures("is_helpful")


def test_the_opening_sets_the_leader_against_the_baseline():
    settings = {"as_axis": True, "systems": ("old", "mid", "new")}
    assert "ahead of mid" in summary("helpful", "label", **settings).opening.headline
    headline = summary("helpful", "label", baseline="old", **settings).opening.headline
    assert "ahead of old" in headline and "40.0 points" in headline
