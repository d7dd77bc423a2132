import re

import numpy as np
import pandas as pd

from judgelab.publish.display import as_html, bullets, grid
from judgelab.publish.notebook import Results, toy
from judgelab.publish.printed import worst_first


def test_an_interval_stands_beside_its_value_and_undefined_is_never_a_number():
    table = pd.DataFrame(
        {
            "kappa": [0.65, np.nan],
            "kappa_low": [-0.1, np.nan],
            "kappa_high": [0.8, np.nan],
            "p_value": [1e-70, 0.5],
            "n_items": [1200.0, 3.0],
            "note": ["", "no variation"],
        }
    )
    assert [line.split() for line in grid(table).text.splitlines()] == [
        ["κ", "p-value", "Items", "Note"],
        ["0.650", "[−0.100,", "0.800]", "<0.001", "1,200"],
        ["–", "0.500", "3", "no", "variation"],
    ]


def test_what_is_cut_says_so():
    shown = grid(pd.DataFrame({"n": range(5000)}), rest="See the file.", limit=3)
    assert "The first 3 of 5,000 rows. See the file." in shown.html
    assert shown.html.count("<tr>") == 1 + 3
    assert bullets(list("abc"), limit=2).text == "- a\n- b\n- And 1 more."


def test_names_stay_text():
    assert "<b>" not in grid(pd.DataFrame({"<b>": ["<b>"]}), caption="<b>").html
    assert as_html("8 from حكم أول, 2 from <b>") == "8 from <bdi>حكم أول</bdi>, 2 from &lt;b&gt;"


def test_headers_are_words_and_empty_columns_go_and_one_cell_names_the_row():
    table = pd.DataFrame(
        {"judge_a": ["x_1"], "judge_b": ["y"], "with_panel": [0.5], "icc": [np.nan], "note": [""]}
    )
    html = grid(table).html
    assert re.findall('scope="col".*?>(.*?)<', html) == ["Judges", "Agreement with the others"]
    assert re.findall('scope="row".*?>(.*?)<', html) == ["x_1 · y"]


def test_the_worst_rows_come_first_and_undefined_ones_last():
    table = pd.DataFrame({"gap": [np.nan, 0.1, -0.3, 0.2]})
    orders = [
        list(worst_first(table, f"{end} gap").index) for end in ("lowest", "highest", "largest")
    ]
    assert orders == [[2, 1, 3, 0], [3, 1, 2, 0], [2, 3, 1, 0]]


def test_a_second_view_with_nothing_of_its_own_is_not_shown(capsys):
    table = pd.DataFrame({"judge": ["b"], "share": [0.5], "where": [""], "inside": [np.nan]})
    Results(toy(b=["y"])).table("gaps", table, "judge share", "judge where inside")
    assert capsys.readouterr().out.split() == ["Judge", "Share", "b", "0.500"]
