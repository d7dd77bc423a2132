"""Gold that was stored with judgelab 0.1.0, for another tool's output.

Its ids held the system or the question too, which now have columns of their own.
"""

import re
from collections import defaultdict
from pathlib import Path

import pandas as pd

from judgelab.frame import source_of
from judgelab.reading import text
from judgelab.reading.gold.cells import Cell
from judgelab.reading.importers.fields import groups
from judgelab.reading.importers.promptfoo import PROMPTFOO
from judgelab.reading.load.files import recognised
from judgelab.study import Study

Subject = tuple[str, str, str]  # item, system and axis; blank where the id does not say


def update_ids(cells: list[Cell], frame: pd.DataFrame, study: Study) -> None:
    """Put `item`, `system` and `axis` in the place of each id of that kind."""
    ids = {cell.item for cell in cells}
    if not ids or "verdict" in frame:
        return
    if any(re.fullmatch(r"test \d+, prompt \d+, rubric \d+", x) for x in ids):
        subjects = _promptfoo_subjects(frame, study)
    else:
        subjects = _bracketed_subjects(ids, frame)
    for cell in cells:
        if cell.item in subjects and subjects[cell.item][0] in frame["item"].cat.categories:
            cell.item, cell.system, cell.axis = subjects[cell.item]
            cell.key = ""


def _bracketed_subjects(ids: set[str], frame: pd.DataFrame) -> dict[str, Subject]:
    """`item (system)` from Inspect and MT-Bench, and `item (question)` from Label Studio."""
    endings = {f" ({name})": (name, "") for name in frame.get("system", pd.Series()).unique()}
    endings |= {f" ({name})": ("", name) for name in frame.get("axis", pd.Series()).unique()}
    # The frame does not name a question that is its only one.
    if not endings and len({x.rpartition(" (")[2] for x in ids}) == 1:
        return {x: (x.rpartition(" (")[0], "", "") for x in ids}
    return {
        x: (x.removesuffix(ending), system, axis)
        for ending, (system, axis) in endings.items()
        for x in ids
        if x.endswith(ending)
    }


def _promptfoo_subjects(frame: pd.DataFrame, study: Study) -> dict[str, Subject]:
    """These ids gave a result's place in its file, so the files are read once more."""
    files = [x for path in source_of(frame).files for x in recognised(Path(path), "", study)]
    objects = {x.path: x.records(text.pass_over) for x in files if x.importer is PROMPTFOO}
    if not objects:
        return {}
    records = PROMPTFOO.read(objects, Study(), text.pass_over).records
    meanings = defaultdict(set)
    for result in groups(records, lambda x: (x["file"], x["position"], x["column"])):
        rubrics: dict[tuple[str, str], int] = {}
        for x in result:
            nth = rubrics.setdefault((x["kind"], x["value"]), len(rubrics) + 1)
            former = f"test {x['position']}, prompt {x['column']}, rubric {nth}"
            meanings[former].add((x["item"], x["system"], x["axis"]))
    # Unrelated files share their places, and then a label could be about either.
    return {former: subjects.pop() for former, subjects in meanings.items() if len(subjects) == 1}
