"""The queue as one HTML page that works offline. `page.js` shows what `_content` gives it."""

from functools import cache
from typing import Any

import numpy as np

from judgelab.publish.queue.markdown import markdown_tree
from judgelab.publish.queue.seal import as_cells
from judgelab.publish.queue.sheet import SHOWN_TEXTS, Sheet
from judgelab.publish.templates import templates_of
from judgelab.reading.digests import digest
from judgelab.study import fold

_HEADINGS = {
    "item": "Item",
    "system": "System",
    "text": "Input",
    "output": "Output",
    "answer_a": "Answer A",
    "answer_b": "Answer B",
}
_MEANINGS = {
    "A": "A is better",
    "B": "B is better",
    "tie": "Tie",
    "both": "Both are good",
    "neither": "Neither is good",
}
_DRAWS = "If they are level: both are good, neither is, or Tie for anything between."
_SKIPS = ("skip", "skipped", "?", "??")  # `--gold` takes each for a skip, unless it is a label


def render_page(sheet: Sheet) -> str:
    content = _content(sheet)
    tree_of = cache(markdown_tree)
    labels = {fold(label) for choices in set(map(tuple, sheet.choices)) for label in choices}
    shown = {
        "id": digest(content),
        "items": [
            item | {"trees": [tree_of(text) for _, text in item["texts"]]}
            for item in content["items"]
        ],
        "questions": [
            question | _guidance(question, content["columns"][question["column"]], sheet)
            for question in content["questions"]
        ],
        "skip": next(word for word in _SKIPS if word not in labels),
    }
    template = templates_of("judgelab.publish.queue").get_template("page.html")
    return template.render(content=content | shown)


def _content(sheet: Sheet) -> dict[str, Any]:
    """The `items` to show, the `questions` about them, and the `rows` of the file to download.

    Browsers keep people's work under the digest of this, so its form must never change.
    """
    download = as_cells(sheet.table.drop(columns=SHOWN_TEXTS, errors="ignore"))
    gold_columns = sheet.gold_columns
    levels = {column: _levels(*scale) for column, scale in sheet.scales.items()}
    items: list[dict[str, Any]] = []
    questions = []
    asked: set[str] = set()
    for row, record in enumerate(sheet.table.to_dict("records")):
        cells = {str(name): str(value) for name, value in record.items()}
        item, axis = _item(cells), cells.get("axis", "")
        if not items or item != items[-1] or axis in asked:
            items.append(item)
            asked = set()
        asked.add(axis)
        for column in gold_columns:
            choices = levels.get(column) or sheet.choices[row]
            about = axis or column.partition(".")[2]
            questions.append(
                {
                    "item": len(items) - 1,
                    "row": row,
                    "column": download.columns.get_loc(column),
                    "prompt": ": ".join(filter(None, (about, _task(column, sheet)))),
                    "choices": choices,
                    "names": [_MEANINGS.get(x, x) for x in choices] if sheet.has_pairs else choices,
                }
            )
    return {
        "items": items,
        "questions": questions,
        "scale": sheet.scales.get(gold_columns[0]),
        "columns": list(download.columns),
        "rows": download.to_numpy().tolist(),
    }


def _item(cells: dict[str, str]) -> dict[str, Any]:
    has_output = any(cells.get(name) for name in SHOWN_TEXTS[1:])
    # An id can hint at the answer, so it is shown only where a person may have to look it up.
    names = [] if has_output else [name for name in ("item", "system") if cells.get(name)]
    # An empty output is worth seeing, and an empty input is not.
    names += [name for name in SHOWN_TEXTS if cells.get(name) or (name in cells and name != "text")]
    return {"id": cells["item"], "texts": [[_HEADINGS[name], cells[name]] for name in names]}


def _task(column: str, sheet: Sheet) -> str:
    if column in sheet.scales:
        return "Give a score from {:g} to {:g}.".format(*sheet.scales[column])
    return "Which answer is better?" if sheet.has_pairs else "Which label fits?"


def _guidance(question: dict[str, Any], column: str, sheet: Sheet) -> dict[str, Any]:
    task, hint = _task(column, sheet), _DRAWS if sheet.has_pairs else ""
    if scale := sheet.scales.get(column):
        best = sheet.best[column]
        hint = f"{sum(scale) - best:g} is worst and {best:g} is best."
    axis = question["prompt"].removesuffix(task).removesuffix(": ")
    return {"axis": axis, "task": task, "hint": hint, "scale": scale}


def _levels(low: float, high: float) -> list[str]:
    """The scores that get a button: the whole numbers of a short scale, or else five steps."""
    is_short = low % 1 == high % 1 == 0 and 1 < high - low <= 10
    return [f"{x:g}" for x in np.linspace(low, high, int(high - low) + 1 if is_short else 5)]
