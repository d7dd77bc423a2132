import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgelab.publish.queue.markdown import markdown_tree


def shown(nodes):
    return "".join(node if isinstance(node, str) else shown(node[2]) for node in nodes)


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 is (a)*(b)*c",
        "call __init__ on x_1 and y_2",
        r"\(x\) and C:\*",
        "<!-- hidden --> &amp; <script>",
        "[1]: https://example.org 'a source'",
        "first line\nsecond line",
    ],
)
def test_maths_code_links_and_html_stay_as_typed(text):
    assert shown(markdown_tree(f"{text}\n\n**end**")) == f"{text}end"


@given(st.lists(st.sampled_from([*"*_`#>|-[]()<!\\\n\n  ", "word", "| --- |", "    ", ": "])))
def test_no_word_is_lost(pieces):
    text = "".join(pieces)
    if (tree := markdown_tree(text)) and not re.search("```", text):  # a fence names its language
        assert shown(tree).count("word") == text.count("word")
