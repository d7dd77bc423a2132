"""A text's Markdown as a tree of tags, which the page builds without ever parsing HTML.

Only the marks that arrange a text are read. Links, images, HTML and backslashes stay as they were
typed, so nothing loads and nothing that a judge could see is hidden from the rater.
"""

import re
from typing import Any

import mistune
from mistune.plugins.table import table

Node = str | list[Any]  # text, or `[tag, attributes, children]`

_TAGS = {
    "paragraph": "p",
    "heading": "h3",
    "thematic_break": "hr",
    "block_quote": "blockquote",
    "block_code": "pre",
    "codespan": "code",
    "emphasis": "em",
    "strong": "strong",
    "list": "ul",
    "list_item": "li",
    "table": "table",
    "table_head": "tr",
    "table_row": "tr",
    "table_cell": "td",
}
_MARKS = re.compile(r"[*`|#>]|^\s*(?:[-+]|\d+[.)])\s", re.MULTILINE)
_MOST_STARS = 2_000  # matching them up takes quadratic time
# As in `2*3*4`, `__init__` and `x_i`: these are far more often maths and code than emphasis.
_NO_EMPHASIS = r"(?<=[0-9A-Za-z)])\*+(?=[0-9A-Za-z(])|_+"


def _as_typed(_: mistune.InlineParser, match: re.Match[str], state: mistune.InlineState) -> int:
    state.append_token({"type": "as_typed", "raw": match[0]})
    return match.end()


def _parser() -> mistune.Markdown:
    block, inline = mistune.BlockParser(), mistune.InlineParser()
    unread = {"ref_link", "raw_html", "setex_heading"}
    for rules in (block.rules, block.list_rules, block.block_quote_rules):
        rules[:] = [rule for rule in rules if rule not in unread]
    inline.rules = ["codespan", "emphasis"]
    inline.register("as_typed", _NO_EMPHASIS, _as_typed, before="emphasis")
    return mistune.Markdown(block=block, inline=inline, plugins=[table])


_PARSER = _parser()


def markdown_tree(text: str) -> list[Node] | None:
    """None if the text has nothing to render.

    >>> markdown_tree("**Yes**, <b>")
    [['p', {}, [['strong', {}, ['Yes']], ', <b>']]]
    """
    if not _MARKS.search(text) or text.count("*") > _MOST_STARS:
        return None
    return _nodes(_PARSER(text))


def _nodes(tokens: Any) -> list[Node]:
    nodes: list[Node] = []
    for token in tokens:
        tag, attributes = _TAGS.get(token["type"]), token.get("attrs", {})
        children = [token["raw"]] if "raw" in token else _nodes(token.get("children", ()))
        if attributes.get("ordered"):
            nodes.append(["ol", {"start": attributes.get("start", 1)}, children])
        elif tag:
            nodes.append(["th" if attributes.get("head") else tag, {}, children])
        else:
            nodes += children
    return nodes
