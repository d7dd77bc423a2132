"""What goes into a paper: each analysis's sentences, tables and figures."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pandas as pd

from judgelab import plots
from judgelab.plots.style import NARROW, Chart, style
from judgelab.publish.catalogue import ENTRIES, entry_of, laid_out, parts_of
from judgelab.publish.paper import prose
from judgelab.publish.paper.check import MISMATCH, Check, in_prose, side_by_side
from judgelab.publish.printed import PrintedTable
from judgelab.publish.summary import Summary
from judgelab.study import Study

# In inches: the width of the paper's text, and the most that panels take of a page or a column.
TEXT_WIDTH, TALLEST_ON_PAGE, TALLEST_IN_COLUMN = 6.3, 2.8, 5.4


@dataclass(frozen=True)
class Drawing:
    caption: str
    alt_text: str
    for_page: str  # an SVG as wide as the paper's text
    for_column: str  # an SVG as wide as a journal's column


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    paragraphs: list[str]
    shape: str = ""  # of its data, where a paper has several
    methods: list[str] = field(default_factory=list)
    tables: dict[str, PrintedTable] = field(default_factory=dict)
    figures: dict[str, Drawing] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        """What Typst knows its tables and figures by."""
        return [f"table-{name}" for name in self.tables] + [f"figure-{n}" for n in self.figures]


def sections_of(summary: Summary, prefix: str) -> Iterator[Section]:
    """A section for each analysis that has a result. Every name starts with the `prefix`."""
    drawn_from = summary.with_item_tables()
    for part in parts_of(summary):
        section = Section(prefix + part.name, part.title, [], prefix.rstrip("-"))
        for name in part.tables:
            entry = entry_of(name, summary)
            if entry.method:
                section.methods.append(entry.method)
            if entry.columns:
                section.tables[prefix + name] = laid_out(name, summary)
            if entry.figure:
                section.figures[prefix + name] = _drawing(name, drawn_from, summary.study)
        if section.labels:
            yield replace(section, paragraphs=prose.results(summary, part.name))


def claims_section(checked: Check) -> Section:
    section = Section("claims", "Printed figures against the records", [in_prose(checked)])
    if len(differing := checked.having(MISMATCH)):
        caption = "The printed figures that differ from the records."
        section.tables["mismatches"] = side_by_side(differing, caption)
    caption = "Each printed figure beside the value recomputed from the records."
    section.tables["claims"] = side_by_side(checked.table, caption)
    return section


def _drawing(name: str, tables: dict[str, pd.DataFrame], study: Study) -> Drawing:
    svgs = []
    for width, tallest in ((NARROW, TALLEST_IN_COLUMN), (TEXT_WIDTH, TALLEST_ON_PAGE)):
        with style():
            chart = Chart(width, tallest, titled=False)
            plots.figure_of(name, tables, study, chart.subplots())
        svgs.append(plots.to_svg(chart))
    for_column, for_page = svgs
    return Drawing(ENTRIES[name].figure, plots.alt_text(chart), for_page, for_column)
