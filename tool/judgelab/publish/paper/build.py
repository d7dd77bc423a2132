"""Put the paper on each data set, and the parts that it is made from, in a folder."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import typst

from judgelab.errors import InputError
from judgelab.publish.fitting import notebooks_for
from judgelab.publish.folder import adopt, not_ours, publish, refuse_to_replace
from judgelab.publish.paper import latex, prose
from judgelab.publish.paper.check import Check
from judgelab.publish.paper.contents import claims_section, sections_of
from judgelab.publish.paper.numbers import numbers_of
from judgelab.publish.paper.source import paper_source, section_source
from judgelab.publish.paper.typeset import HERE, figure_as_pdf, results_files, typeset
from judgelab.publish.spreadsheet import as_csv
from judgelab.publish.summary import summarise

MANIFEST = ".judgelab-paper.json"
# These are the author's. Once edited, they are never replaced.
EDITABLE = ("paper.typ", "references.bib", "preamble.tex")


def write_paper(
    frames: Mapping[str, pd.DataFrame],
    out: Path,
    checked: Check | None = None,
    *,
    execute: bool = False,
) -> Path:
    """Write `out`/paper.pdf with all that it is made from, and return its path.

    `frames` are by shape. Nothing in `out` changes until all but the PDF is ready.
    """
    try:
        if not (out / MANIFEST).exists():
            refuse_to_replace(out, ["paper.pdf", *EDITABLE], MANIFEST)
        if not_ours(out, ["paper.pdf"], MANIFEST) and _is_as_typeset(out):
            adopt(out, "paper.pdf", MANIFEST)
        refuse_to_replace(out, ["paper.pdf"], MANIFEST)
        files = _files(frames, checked, out, execute)
        for name in not_ours(out, EDITABLE, MANIFEST):
            del files[name]
        publish(files, out, MANIFEST, keep=["paper.pdf"])
        # The author's source may use files of their own, so it is typeset where it lies.
        publish({"paper.pdf": typeset(out / "paper.typ")}, out, MANIFEST, keep=files)
    except OSError as error:
        raise InputError(f"Cannot write the paper in {out}: {error}.") from error
    except typst.TypstError as error:
        raise InputError(
            f"The tables, figures and numbers in {out} are refreshed, but paper.pdf is not, "
            f"because Typst stops on paper.typ:\n{error.diagnostic.rstrip()}"
        ) from None
    return out / "paper.pdf"


def _is_as_typeset(out: Path) -> bool:
    """A PDF that is just what its source gives holds nobody's notes."""
    with suppress(typst.TypstError, OSError):
        return typeset(out / "paper.typ") == (out / "paper.pdf").read_bytes()
    return False


def _files(
    frames: Mapping[str, pd.DataFrame], checked: Check | None, out: Path, execute: bool
) -> dict[str, str | bytes]:
    summaries, sections = {shape: summarise(frame) for shape, frame in frames.items()}, []
    files: dict[str, str | bytes] = {}
    numbers: dict[str, str] = {}
    if checked:
        sections.append(claims_section(checked))
        files["tables/claims.csv"] = as_csv(checked.table)
    for shape, summary in summaries.items():
        prefix = f"{shape}-" if len(frames) > 1 else ""
        sections += sections_of(summary, prefix)
        for name in summary.tables:
            numbers |= numbers_of(name, summary, prefix)
        for name, table in summary.with_item_tables().items():
            files[f"tables/{prefix}{name}.csv"] = as_csv(table, summary.study.provenance)
        for name, text in notebooks_for(summary, out / "notebooks", execute=execute).items():
            files[f"notebooks/{prefix}{name}"] = text

    tables = {name: table for section in sections for name, table in section.tables.items()}
    figures = {name: figure for section in sections for name, figure in section.figures.items()}
    provenance = prose.provenance(summaries)
    results = {
        "provenance": provenance,
        "text": {
            "abstract": prose.abstract(summaries, checked),
            "data": prose.data(summaries),
            "limits": prose.limits(summaries),
            **{section.name: section.paragraphs for section in sections},
        },
        "shown": {section.name: section.labels for section in sections},
        "sections": {section.name: section_source(section, alone=True) for section in sections},
        "tables": {name: asdict(table) for name, table in tables.items()},
        "figures": {name: [figure.caption, figure.alt_text] for name, figure in figures.items()},
        "numbers": numbers,
    }
    files |= results_files(results) | {
        "paper.typ": paper_source(sections),
        "numbers.tex": latex.macros(numbers),
        "example.tex": latex.example(tables, figures),
    }
    for name, printed in tables.items():
        files[f"tables/{name}.tex"] = latex.table(name, printed, provenance)
    for name, figure in figures.items():
        files[f"figures/{name}.svg"] = figure.for_page
        files[f"figures/{name}.pdf"] = figure_as_pdf(figure.for_column)
    return files | {name: (HERE / name).read_bytes() for name in ("references.bib", "preamble.tex")}
