"""Run the notebooks on each data set, and put the paper and its parts in a folder."""

import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import typst

from judgelab.errors import InputError
from judgelab.publish.fitting import run_notebooks
from judgelab.publish.folder import not_ours, publish, refuse_to_replace
from judgelab.publish.paper import latex, prose
from judgelab.publish.paper.check import Check
from judgelab.publish.paper.contents import claims_section, sections_of
from judgelab.publish.paper.source import paper_source, section_source
from judgelab.publish.paper.tables import numbers_of
from judgelab.publish.paper.typeset import HERE, figure_as_pdf, typeset, write_results
from judgelab.publish.spreadsheet import write_csv
from judgelab.publish.summary import Summary

MANIFEST = ".judgelab-paper.json"
# These are the author's. Once edited, they are never replaced.
EDITABLE = ("paper.typ", "references.bib", "preamble.tex")


def write_paper(
    frames: Mapping[str, pd.DataFrame], out: Path, checked: Check | None = None
) -> Path:
    """Write `out`/paper.pdf with all that it is made from, and return its path.

    `frames` are by shape. Nothing in `out` changes until every notebook has run.
    """
    try:
        if not (out / MANIFEST).exists():
            refuse_to_replace(out, ["paper.pdf", *EDITABLE], MANIFEST)
        with TemporaryDirectory() as folder:
            staged = Path(folder)
            _stage(frames, checked, staged, out)
            for name in not_ours(out, EDITABLE, MANIFEST):
                (staged / name).unlink()
            publish(staged, out, MANIFEST)
        # The author's source may use files of their own, so it is typeset where it lies.
        partial = out / ".paper.pdf.partial"
        partial.write_bytes(typeset(out / "paper.typ"))
        return partial.replace(out / "paper.pdf")
    except OSError as error:
        raise InputError(f"Cannot write the paper in {out}: {error}.") from error
    except typst.TypstError as error:
        raise InputError(
            f"The tables, figures and numbers in {out} are refreshed, but paper.pdf is not, "
            f"because Typst stops on paper.typ:\n{error.diagnostic.rstrip()}"
        ) from None


def _stage(
    frames: Mapping[str, pd.DataFrame], checked: Check | None, staged: Path, out: Path
) -> None:
    for folder in ("tables", "figures", "notebooks"):
        (staged / folder).mkdir()
    summaries, sections = {}, []
    numbers: dict[str, str] = {}
    if checked:
        sections.append(claims_section(checked))
        write_csv(checked.table, staged / "tables/claims.csv")
    for shape, frame in frames.items():
        prefix = f"{shape}-" if len(frames) > 1 else ""
        summaries[shape] = summary = _run_notebooks(frame, prefix, staged, out)
        sections += sections_of(summary, prefix)
        for name, table in summary.tables.items():
            numbers |= {prefix + key: cell for key, cell in numbers_of(name, table).items()}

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
    write_results(staged, results)

    files = {
        "paper.typ": paper_source(sections),
        "numbers.tex": latex.macros(numbers),
        "example.tex": latex.example(tables, figures),
    }
    for name, printed in tables.items():
        files[f"tables/{name}.tex"] = latex.table(name, printed, provenance)
    for name, figure in figures.items():
        files[f"figures/{name}.svg"] = figure.for_page
        (staged / f"figures/{name}.pdf").write_bytes(figure_as_pdf(figure.for_column))
    for name, content in files.items():
        (staged / name).write_text(content, encoding="utf-8", newline="\n")
    for name in ("references.bib", "preamble.tex"):
        shutil.copyfile(HERE / name, staged / name)


def _run_notebooks(frame: pd.DataFrame, prefix: str, staged: Path, out: Path) -> Summary:
    """Keep the notebooks and their tables. A paper draws its figures anew, at its own sizes."""
    with TemporaryDirectory(dir=staged) as folder:
        summary, _ = run_notebooks(frame, Path(folder), out)
        for pattern, place in (("figures/*.csv", "tables"), ("notebooks/*", "notebooks")):
            for file in Path(folder).glob(pattern):
                file.replace(staged / place / f"{prefix}{file.name}")
    return summary
