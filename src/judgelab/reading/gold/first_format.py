"""Gold that was stored with judgelab 0.1.0, for another tool's output.

Its ids held the system or the question too, which now have columns of their own.
"""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from judgelab.frame import source_of
from judgelab.reading import text
from judgelab.reading.files import recognised
from judgelab.reading.importers.fields import groups
from judgelab.reading.importers.promptfoo import PROMPTFOO
from judgelab.study import Study

Subject = tuple[str, str, str]  # item, system and axis; blank where the id does not say


def with_present_ids(cells: pd.DataFrame, frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The cells, with `item`, `system` and `axis` in place of each id of that kind."""
    is_unknown = ~cells["item"].isin(frame["item"].cat.categories)
    ids = cells["item"][is_unknown & ~cells["key"].str.contains(".", regex=False)]
    if ids.empty or "verdict" in frame:
        return cells
    if ids.str.fullmatch(r"test \d+, prompt \d+, rubric \d+").any():
        subjects = _promptfoo_subjects(frame, study)
    else:
        subjects = _bracketed_subjects(set(ids), frame)
    known = ids[ids.isin(subjects)]
    present = pd.DataFrame([subjects[x] for x in known], known.index, ["item", "system", "axis"])
    cells = cells.copy()
    cells.update(present.assign(key=""))
    return cells


def _bracketed_subjects(ids: set[str], frame: pd.DataFrame) -> dict[str, Subject]:
    """`item (system)` from Inspect and MT-Bench, and `item (question)` from Label Studio."""
    subjects: dict[str, Subject] = {}
    for column in frame.filter(["system", "axis"]).columns:
        for name in frame[column].cat.categories:
            system, axis = (name, "") if column == "system" else ("", name)
            ending = f" ({name})"
            subjects |= {
                x: (x.removesuffix(ending), system, axis) for x in ids if x.endswith(ending)
            }
    # The frame does not name a question that is its only one.
    endings = {x.rpartition(" (")[2] for x in ids}
    if "system" not in frame and "axis" not in frame and len(endings) == 1:
        subjects = {x: (x.rpartition(" (")[0], "", "") for x in ids}
    return {
        x: subject for x, subject in subjects.items() if subject[0] in frame["item"].cat.categories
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
