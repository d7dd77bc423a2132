"""Tables and sentences as a notebook or the report shows them. Users' text stays text."""

import re
from dataclasses import dataclass, replace
from html import escape

import pandas as pd

from judgelab.publish.headers import leading_names
from judgelab.publish.printed import PrintedTable, holds_words, printed, printed_cells

MAX_ROWS, MAX_CHARACTERS, MAX_SENTENCES = 40, 1000, 12
RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff]+(?: [\u0590-\u08ff]+)*")

# Jupyter would otherwise typeset a name such as $a_b$ as mathematics.
NO_MATHS = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True, repr=False)
class Shown:
    """Markup for the reader, with a plain twin for terminals and diffs."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return f'<div class="{NO_MATHS}">{self.html}</div>'


def as_html(text: str) -> str:
    """Escaped text, in which a right-to-left name cannot pull the next number to its other side."""
    html = RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", escape(_cut(text)))
    return re.sub(r"`(judgelab \w+)`", r"<code>\1</code>", html)


def paragraph(text: str) -> Shown:
    return Shown(text, f"<p>{as_html(text)}</p>")


def bullets(sentences: list[str], rest: str = "", limit: int = MAX_SENTENCES) -> Shown:
    """A list of sentences. `rest` says where to find those that do not fit."""
    lines = sentences[:limit]
    if len(sentences) > limit:
        lines.append(f"And {len(sentences) - limit:,} more. {rest}".strip())
    items = "".join(f"<li>{as_html(line)}</li>" for line in lines)
    return Shown("\n".join(f"- {line}" for line in lines), f"<ul>{items}</ul>")


def grid(table: pd.DataFrame, caption: str = "", rest: str = "", limit: int = MAX_ROWS) -> Shown:
    """A table's first rows, under headers in words. `rest` says where all the rows are."""
    if table.empty:
        return paragraph(f"{caption} No rows.".strip())
    if len(table) > limit:
        caption = f"{caption} The first {limit} of {len(table):,} rows. {rest}".strip()
    table = table.head(limit).rename(columns=str)
    if {"name", "axis"} <= set(table.columns):  # a verdict on an axis is named after it
        table["axis"] = table["axis"].mask(table["axis"] == table["name"])
    return _shown(replace(printed(table, leading_names(table.columns)), caption=caption))


def records(frame: pd.DataFrame, limit: int = 6) -> Shown:
    """The frame's first rows under its own column names, without its bookkeeping or free text."""
    hidden = ("n_", "meta.", "settings", "source", "reason")
    table = frame.head(limit)[[name for name in frame.columns if not name.startswith(hidden)]]
    caption = f"The first {len(table)} of {len(frame):,} rows of the frame."
    rows = printed_cells(table).to_numpy().tolist()
    return _shown(PrintedTable(caption, list(table.columns), rows, holds_words(table)))


def _shown(table: PrintedTable) -> Shown:
    cells = pd.DataFrame(table.rows).map(_cut)
    looks = [_look(cells[number], left) for number, left in enumerate(table.left)]
    head = "".join(
        f'<th scope="col"{look}>{as_html(text)}</th>'
        for look, text in zip(looks, table.head, strict=True)
    )
    body = ""
    for row in table.rows:
        tags = [f"<td{look}>{as_html(text)}</td>" for look, text in zip(looks, row, strict=True)]
        if table.left[0]:
            tags[0] = f'<th scope="row"{looks[0]}>{as_html(row[0])}</th>'
        body += f"<tr>{''.join(tags)}</tr>\n"
    html = (
        '<div class="scroll"><table>\n'
        f"<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table></div>"
    )
    text = cells.to_string(index=False, header=table.head)
    if not table.caption:
        return Shown(text, html)
    above = f'<p class="caption"><small>{as_html(table.caption)}</small></p>'
    return Shown(f"{table.caption}\n{text}", f"{above}\n{html}")


def _look(cells: pd.Series, left: bool) -> str:
    """The HTML attributes of a column's cells."""
    if not left:
        return ' class="number"'
    prose = ' class="prose"' if cells.str.len().max() > 30 else ""
    return f'{prose} style="text-align:left"'


def _cut(text: str) -> str:
    return text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}…"
