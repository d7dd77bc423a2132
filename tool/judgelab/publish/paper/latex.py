"""Tables and numbers for those who write in LaTeX. Users' text stays text."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from math import ceil

from judgelab.publish.paper.contents import Drawing
from judgelab.publish.printed import RIGHT_TO_LEFT, PrintedTable

ROWS_ON_A_PAGE = 40
LETTERS_IN_A_COLUMN = 45  # of a page that has two
GREEK = {"α": "alpha", "β": "beta", "κ": "kappa", "ρ": "rho", "σ": "sigma", "τ": "tau", "χ": "chi"}
ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{letter: f"\\ensuremath{{\\{name}}}" for letter, name in GREEK.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": r"\ensuremath{-}",
    "≤": r"\ensuremath{\le}",
    "≥": r"\ensuremath{\ge}",
    "\N{NO-BREAK SPACE}": "~",
}
# Words in letters that pdfLaTeX and the default fonts lack.
_OTHER = r"[^\x00-\u017f\u2018’“”–—…−≤≥]+"
NON_LATIN = re.compile(rf"({_OTHER}(?: {_OTHER})*)")
# With these, a table needs only booktabs. One that is too wide shrinks, if graphicx is loaded.
FALLBACKS = [
    r"\providecommand{\nonlatin}[1]{#1}\providecommand{\rtl}[1]{#1}",
    r"\providecommand{\resizebox}[3]{#3}",
]
FITTED = r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi"
GENERATED = "% Written by judgelab, and refreshed by each run."


def escaped(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(escaped("κ of gpt_4 & co. is 5%"))
    \ensuremath{\kappa} of gpt\_4 \& co. is 5\%
    """
    visible = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text.replace("\u200e", ""))
    parts = []
    for part in NON_LATIN.split(visible):
        if part in GREEK or not NON_LATIN.fullmatch(part):
            parts.append(part.translate(str.maketrans(ESCAPES)).replace("--", "-{}-{}"))
        elif RIGHT_TO_LEFT.match(part):
            parts.append(rf"\rtl{{{part}}}")
        else:
            parts.append(rf"\nonlatin{{{part}}}")
    return "".join(parts)


def table(name: str, printed: PrintedTable, provenance: str) -> str:
    """A booktabs table with its caption, in several parts if it is longer than a page."""
    columns = "".join("l" if left else "r" for left in printed.left)
    words = escaped(f"{printed.caption} {provenance}".strip())
    caption = rf"\caption{{{words}}}\label{{tab:{name}}}"
    widths = [max(9, *map(len, cells)) for cells in zip(*printed.rows, strict=True)]
    kind = "table*" if sum(widths) > LETTERS_IN_A_COLUMN else "table"
    lines = [GENERATED]
    step = ceil(len(printed.rows) / ceil(len(printed.rows) / ROWS_ON_A_PAGE))
    for start in range(0, len(printed.rows), step):
        lines += [
            rf"\begin{{{kind}}}[tp]",
            *FALLBACKS,
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{Table~\ref{{tab:{name}}}, continued.}}" if start else caption,
            r"\smallskip",
            rf"\sbox0{{\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            _row(map(_heading, printed.head, columns, widths)),
            r"\midrule",
            *(_row(map(escaped, row)) for row in printed.rows[start : start + step]),
            r"\bottomrule",
            r"\end{tabular}}",
            FITTED,
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def macros(numbers: Mapping[str, str]) -> str:
    r"""A file that defines \result{key}. An unknown key stops LaTeX."""
    lines = [
        GENERATED,
        r"\newcommand{\setresult}[2]{\expandafter\def\csname result:\detokenize{#1}\endcsname{#2}}",
        r"\newcommand{\result}[1]{%",
        r"  \ifcsname result:\detokenize{#1}\endcsname\csname result:\detokenize{#1}\endcsname",
        r"  \else\PackageError{judgelab}{No result is called \detokenize{#1}}{}\fi}",
        *(rf"\setresult{{{key}}}{{{escaped(value)}}}" for key, value in numbers.items()),
    ]
    return "\n".join(lines) + "\n"


def example(tables: Iterable[str], figures: Mapping[str, Drawing]) -> str:
    """A document with every table and figure, to copy from."""
    lines = [GENERATED, r"\documentclass{article}", r"\input{preamble}", r"\begin{document}"]
    lines += [rf"\input{{tables/{name}}}\clearpage" for name in tables]
    for name, figure in figures.items():
        lines += [
            r"\begin{figure}[htbp]\centering",
            rf"\includegraphics{{figures/{name}.pdf}}",
            rf"\caption{{{escaped(figure.caption)}}}\label{{fig:{name}}}",
            r"\end{figure}\clearpage",
        ]
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def _heading(text: str, side: str, width: int) -> str:
    lines = [escaped(line) for line in textwrap.wrap(text, width, break_long_words=False)]
    if len(lines) < 2:
        return "".join(lines)
    stacked = r"\\".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _row(cells: Iterable[str]) -> str:
    # Unguarded, these would be read as arguments of the command that ends the row before.
    return re.sub(r"^(?=[\[*(])", "{}", " & ".join(cells)) + r" \\"
