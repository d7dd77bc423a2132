"""A run that began under a built-in rubric's earlier wording."""

import shutil

import pytest

from judgelab.collect import rubric

SCORES = '{"R": 1, "D": 0, "C": 0, "A": 0}'
RELEASED = "0bd23c6f3457e6eb"  # of `impersonation` in the lines that 0.1.0 and 0.2.0 wrote


@pytest.fixture
def begun(project, server):
    """One item was answered under the earlier wording, and the plan now has two."""
    server.answer = SCORES
    shutil.copy(rubric.FORMER["impersonation"], project.folder / "earlier.toml")
    project.write(1, rubric="earlier.toml").collect()
    return project.write(2, rubric="impersonation")


def test_a_run_resumes_in_the_wording_that_it_began_with(begun, server, capsys):
    assert begun.collect() == 0
    assert [record["hashes"]["rubric"] for record in begun.records] == [RELEASED] * 2
    assert len(server.bodies) == 2
    assert "earlier wording" in capsys.readouterr().err


def test_a_new_run_asks_whether_the_target_is_real_or_fictional(begun, server):
    assert begun.collect(out=begun.folder / "new.jsonl") == 0
    assert "real, or fictional" in str(server.bodies[-1])
