"""Judgments and study files of 0.1.0 and 0.2.0 give the frames that those releases wrote."""

import pytest

from judgelab.frame import study_of
from judgelab.reading import read


@pytest.mark.parametrize("name", ["labels", "scores", "pairs", "mapped"])
@pytest.mark.parametrize("release", ["format1", "format2"])
def test_stored_judgments_open_whole(root, release, name):
    path = root / "tests" / release / "judgments" / f"{name}.jsonl"
    frame = read(path)
    then = path.with_suffix(".frame.txt").read_text(encoding="utf-8").splitlines()
    assert frame[then[0].split(",")].to_csv(index=False).splitlines() == then
    assert study_of(frame).provenance == "Simulated data"
