"""The queue as one HTML page that works offline. `page.js` shows what `_content` gives it."""

from typing import Any

import numpy as np

from judgelab.publish.queue.seal import as_cell
from judgelab.publish.queue.sheet import SHOWN_TEXTS, Sheet
from judgelab.publish.templates import templates_of
from judgelab.reading.digests import digest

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


def render_page(sheet: Sheet) -> str:
    content = _content(sheet)
    template = templates_of("judgelab.publish.queue").get_template("page.html")
    return template.render(content=content | {"id": digest(content)})


def _content(sheet: Sheet) -> dict[str, Any]:
    """The `items` to show, the `questions` about them, and the `rows` of the file to download."""
    download = sheet.table.drop(columns=SHOWN_TEXTS, errors="ignore").map(as_cell)
    gold_columns = sheet.gold_columns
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
        choices = _levels(*sheet.scale) if sheet.scale else sheet.choices[row]
        questions += [
            {
                "item": len(items) - 1,
                "row": row,
                "column": list(download.columns).index(column),
                "prompt": _prompt(axis or column.partition(".")[2], cells, sheet),
                "choices": choices,
                "names": [_MEANINGS.get(x, x) for x in choices] if sheet.has_pairs else choices,
            }
            for column in gold_columns
        ]
    return {
        "items": items,
        "questions": questions,
        "scale": sheet.scale,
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


def _prompt(axis: str, cells: dict[str, str], sheet: Sheet) -> str:
    if sheet.scale:
        prompt = f"Give a score {cells['choices']}."
    else:
        prompt = "Which answer is better?" if sheet.has_pairs else "Which label fits?"
    return f"{axis}: {prompt}" if axis else prompt


def _levels(low: float, high: float) -> list[str]:
    """The scores that get a button: the whole numbers of a short scale, or else five steps."""
    is_short = low % 1 == high % 1 == 0 and 1 < high - low <= 10
    return [f"{x:g}" for x in np.linspace(low, high, int(high - low) + 1 if is_short else 5)]
