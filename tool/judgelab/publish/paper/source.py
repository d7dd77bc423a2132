"""The Typst source that the author edits. It holds the methods, and names the results to print."""

from itertools import groupby

from judgelab.publish.catalogue import WORDING
from judgelab.publish.paper.contents import Section

IN_THE_APPENDIX = "claims"  # the table that no section prints
OPENING = """\
// This file is yours. Once you edit it, `judgelab paper` leaves it alone, and refreshes only what
// these calls print:
//   #computed("name")       computed sentences; replace the call to write your own
//   #result("key")          one number, by its key in numbers.tex
//   #result-table("name")   and #result-figure("name"); both take caption: [your words], and
//                           you refer to them as @table-name and @figure-name
#import "judgelab.typ": *

#show: paper.with(
  title: [Can these judges be trusted, \\ and what can they measure?],
  author: none,
)

#abstract[*Abstract.* #computed("abstract")]

#provenance-notice()

= Data

#computed("data")"""


def section_source(section: Section, alone: bool = False) -> str:
    """`alone` is for a section that the author's paper does not yet prepare its reader for."""
    title = f"{section.title}: {section.shape}" if alone and section.shape else section.title
    calls = [
        f'#computed("{section.name}")',
        *(f'#result-table("{name}")' for name in section.tables if name != IN_THE_APPENDIX),
        *(f'#result-figure("{name}")' for name in section.figures),
    ]
    methods = section.methods if alone else []
    return "\n\n".join([f"== {title}", *methods, "\n".join(calls)])


def paper_source(sections: list[Section]) -> str:
    methods = dict.fromkeys(method for section in sections for method in section.methods)
    parts = [OPENING, "= Methods", WORDING["methods"].strip(), *methods]
    analyses = [section for section in sections if section.name != "claims"]
    parts += [section_source(one).removeprefix("=") for one in sections if one.name == "claims"]
    for shape, own in groupby(analyses, lambda section: section.shape):
        parts.append(f"= Results for the {shape}" if shape else "= Results")
        parts += map(section_source, own)
    known = "".join(f'  "{section.name}",\n' for section in sections)
    parts += [
        f"// Sections that later records add are printed here.\n#newer-sections((\n{known}))",
        '= Limits\n\n#computed("limits")',
        '#bibliography("references.bib", title: [References])',
        "#claims-appendix()",
    ]
    return "\n\n".join(parts) + "\n"
