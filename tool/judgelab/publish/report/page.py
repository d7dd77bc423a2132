"""report.html: the opening and the main findings, then everything else, folded."""

import hashlib
import platform
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from judgelab.conclusions.threshold import TONES
from judgelab.conclusions.verdict import heading, legend, outcome
from judgelab.conclusions.words import counted, listed
from judgelab.publish.catalogue import Part, entry_of, laid_out, parts_of
from judgelab.publish.printed import RIGHT_TO_LEFT, PrintedTable
from judgelab.publish.report.charts import category_charts, judges_chart, systems_charts
from judgelab.publish.report.viewer import Viewer
from judgelab.publish.summary import Summary
from judgelab.publish.templates import templates_of

LIBRARIES = ("judgelab", "duckdb", "numpy", "pandas", "scipy", "seaborn")
# Mail systems refuse much more. The cases get what the rest of the page leaves of it.
MOST_BYTES = 4_500_000
MOST_CHARACTERS = 1000  # in one sentence or cell
UNFOLDED_FINDINGS, UNFOLDED_WARNINGS = 4, 8


@dataclass(frozen=True)
class Picture:
    wide: str  # an SVG
    narrow: str  # the same for a phone, if one was drawn
    alt_text: str


Section = tuple[Part, list[tuple[Picture | None, PrintedTable | None]]]


def render(
    summary: Summary, viewer: Viewer, pictures: Mapping[str, Picture], *, texts: bool = True
) -> str:
    environment = templates_of("judgelab.publish.report")
    environment.filters |= {"text": as_html, "count": "{:,}".format, "url": _as_url}
    for function in (counted, heading, legend, listed, outcome):
        environment.globals[function.__name__] = function
    script = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
    opening, sections = summary.opening, dict(_sections(summary, pictures))
    n_warnings = min(opening.findings["alarm"].sum(), UNFOLDED_WARNINGS)
    contents = {
        "summary": summary,
        "opening": opening,
        "systems_charts": list(systems_charts(summary.evidence)),
        "category_charts": list(category_charts(summary.evidence)),
        "judges_chart": judges_chart(opening.lineup) if opening.lineup else None,
        "findings": list(opening.findings.itertuples()),
        "n_unfolded": max(UNFOLDED_FINDINGS, n_warnings),
        "verdicts": _by_scope_and_outcome(summary.tables.get("verdict")),
        "verdict_picture": pictures.get("verdict"),
        "sections": sections,
        "intake": laid_out("intake", summary, more=True),
        "script": Markup(script),
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "tones": TONES,
    } | _made_from(summary)

    page = environment.get_template("page.html").render(contents, has_texts=viewer.has_texts)
    case, room = environment.get_template("case.html"), MOST_BYTES - len(page.encode())
    fitted = viewer.within(room, lambda one: len(case.render(one=one).encode()))
    cases = environment.get_template("cases.html").render(viewer=fitted, texts=texts)
    return page.replace("<!-- cases -->", cases)


def as_html(value: object) -> Markup:
    """Escaped text, in which a right-to-left name cannot pull the next number to its other side.

    Commands and options are set as code, so that no line breaks after their dashes.
    """
    text = str(value)
    text = text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
    html = RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", escape(text))
    return Markup(re.sub(r"`([^`]+)`|(?<= )(--[a-z][a-z-]*)", r"<code>\1\2</code>", html))


def _as_url(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _by_scope_and_outcome(verdicts: pd.DataFrame | None) -> list[list[Any]]:
    groups: dict[tuple[object, ...], list[Any]] = {}
    for row in [] if verdicts is None else verdicts.itertuples():
        groups.setdefault((row.scope, row.verdict, row.cause), []).append(row)
    return list(groups.values())


def _sections(summary: Summary, pictures: Mapping[str, Picture]) -> Iterator[tuple[str, Section]]:
    """Each analysis that has something to show. The verdict has a place of its own."""
    for part in parts_of(summary):
        shown = []
        for name in part.tables:
            text = (
                laid_out(name, summary, more=True) if entry_of(name, summary).is_printed else None
            )
            if text or name in pictures:
                shown.append((pictures.get(name), text))
        if shown and part.name != "verdict":
            yield part.name, (part, shown)


def _made_from(summary: Summary) -> dict[str, Any]:
    """The inputs, settings and versions. Files go by their names, since a path may be private."""
    study, settings = summary.study, summary.study.stated()
    beside = {"gold": study.gold, "items": [study.items] if study.items else []}
    for name in settings.keys() & beside.keys():
        settings[name] = [Path(file).name for file in beside[name]]
    paths = map(Path, (*summary.source.files, *beside["gold"], *beside["items"]))
    return {
        "inputs": [(path.name, _sha256(path)) for path in paths if path.is_file()],
        "settings": {name.replace("_", " "): _in_words(value) for name, value in settings.items()},
        "versions": {"Python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
    }


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _in_words(setting: object) -> str:
    """
    >>> _in_words({"scale": (1.0, 5.0), "ordered": True})
    'scale: 1 and 5; ordered: yes'
    """
    if isinstance(setting, dict):
        return "; ".join(f"{name}: {_in_words(value) or 'none'}" for name, value in setting.items())
    if isinstance(setting, list | tuple):
        return listed(map(_in_words, setting), 40)
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return f"{setting:g}" if isinstance(setting, float) else str(setting)
