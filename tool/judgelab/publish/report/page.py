"""report.html: the opening, verdict, findings and cases, then the notebooks' tagged cells."""

import hashlib
import platform
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import markdown2html_mistune

from judgelab.analyses import ANALYSES
from judgelab.conclusions.opening import opening_of
from judgelab.conclusions.threshold import TONES
from judgelab.conclusions.verdict import heading, legend, outcome
from judgelab.conclusions.words import counted, listed
from judgelab.publish.display import as_html, grid
from judgelab.publish.folder import sha256
from judgelab.publish.report.viewer import Viewer
from judgelab.publish.summary import Summary
from judgelab.publish.templates import templates_of

LIBRARIES = ("judgelab", "duckdb", "numpy", "pandas", "scipy", "seaborn", "papermill")
# Mail systems refuse much more. The cases get what the rest of the page leaves of it.
MOST_BYTES = 4_500_000
PICTURE = Markup(
    '<picture><source media="screen and (max-width: 46rem)" srcset="{}">'
    '<img alt="{}" src="{}"></picture>'
)


def render(
    viewer: Viewer,
    summary: Summary,
    notebooks: Mapping[str, Any],
    tables: set[str],
    *,
    texts: bool = True,
) -> str:
    """`notebooks` are the executed ones by analysis, and `tables` names the CSVs they wrote."""
    environment = templates_of("judgelab.publish.report")
    environment.filters["text"] = _as_text
    environment.filters["count"] = "{:,}".format
    for function in (counted, heading, legend, listed, outcome):
        environment.globals[function.__name__] = function
    template = environment.get_template("page.html")
    script = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
    skipped = pd.Series(summary.skipped, dtype=str)
    contents = {
        "summary": summary,
        "opening": opening_of(summary.tables, summary.evidence),
        "verdicts": _by_scope_and_verdict(summary.tables.get("verdict")),
        "findings": list(summary.tables["findings"].itertuples()),
        "sections": _sections(notebooks, tables, summary.tables["findings"]),
        "analyses": {one.name: one for one in ANALYSES},
        "intake": Markup(grid(summary.tables["intake"], "", "intake.csv has them all.").html),
        "skipped": skipped.groupby(skipped, sort=False).groups,
        "script": Markup(script),
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "texts": texts,
        "tones": TONES,
    } | _made_from(summary)

    case = environment.get_template("case.html")
    room = MOST_BYTES - len(template.render(contents, viewer=None).encode())
    fitted = viewer.within(room, lambda one: len(case.render(one=one).encode()))
    return template.render(contents, viewer=fitted)


def _as_text(value: object) -> Markup:
    """Escaped, with each option set as code, so that no line breaks after its dashes."""
    return Markup(re.sub(r"(?<= )--[a-z][a-z-]*", r"<code>\g<0></code>", as_html(str(value))))


def _by_scope_and_verdict(verdicts: pd.DataFrame | None) -> list[list[Any]]:
    if verdicts is None:
        return []
    groups = verdicts.groupby(["scope", "verdict", "cause"], sort=False)
    return [list(rows.itertuples()) for _, rows in groups]


def _sections(
    notebooks: Mapping[str, Any], tables: set[str], findings: pd.DataFrame
) -> dict[str, list[Markup]]:
    """Each analysis that has something to show, in the order of its worst finding.

    The two on which the opening rests lead, and the verdict's method comes last.
    """
    names = dict.fromkeys(["judge_accuracy", "system_scores", *findings["analysis"], *notebooks])
    order = sorted((name for name in names if name in notebooks), key="verdict".__eq__)
    return {name: parts for name in order if (parts := list(_parts(notebooks[name], tables)))}


def _parts(notebook: Any, tables: set[str]) -> Iterator[Markup]:
    """A cell tagged `report:axis_kappa` goes in the page if that table fits the data."""
    wanted = {f"report:{name}" for name in tables}
    for cell in notebook.cells:
        if wanted.isdisjoint(cell.metadata.get("tags", [])):
            continue
        if cell.cell_type == "markdown":
            html = markdown2html_mistune(re.sub(r"^##? .*", "", cell.source, flags=re.M))
            yield Markup(re.sub(r' id="[^"]*"|<a class="anchor-link".*?</a>', "", html))
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if svg := data.get("image/svg+xml"):
                narrow = output["metadata"].get("narrow", svg)
                yield PICTURE.format(_as_url(narrow), data["text/plain"], _as_url(svg))
            elif "text/html" in data:
                yield Markup(data["text/html"])


def _as_url(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _made_from(summary: Summary) -> dict[str, Any]:
    """The inputs, settings and versions. Files go by their names, since a path may be private."""
    study, settings = summary.study, summary.study.stated()
    beside = {"gold": study.gold, "items": [study.items] if study.items else []}
    for name in settings.keys() & beside.keys():
        settings[name] = [Path(file).name for file in beside[name]]
    paths = map(Path, (*summary.source.files, *beside["gold"], *beside["items"]))
    return {
        "inputs": [(path.name, sha256(path)) for path in paths if path.is_file()],
        "settings": settings,
        "versions": {"Python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
    }
