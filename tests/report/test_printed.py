import numpy as np
import pandas as pd

import judgelab
from judgelab.analyses import TABLES
from judgelab.publish.catalogue import ENTRIES, laid_out, worst_first
from judgelab.publish.report.page import as_html


def printed(table):
    """As a table that has no entry in the catalogue is."""
    summary = judgelab.summarise(
        judgelab.read(pd.DataFrame([{"item": 1, "label": "y", "judge": "j"}]))
    )
    summary.tables["mine"] = table
    return laid_out("mine", summary, more=True)


def test_an_interval_stands_beside_its_value_and_undefined_is_never_a_number():
    table = pd.DataFrame(
        {
            "axis": ["a", "b"],
            "kappa": [0.65, np.nan],
            "kappa_low": [-0.1, np.nan],
            "kappa_high": [0.8, np.nan],
            "p_value": [1e-70, 0.5],
            "n_items": [1200.0, 3.0],
            "note": ["", "no variation"],
        }
    )
    shown = printed(table)
    assert [shown.head, *shown.rows] == [
        ["Axis", "κ", "p-value", "Items", "Note"],
        ["a", "0.650 [−0.100,\N{NO-BREAK SPACE}0.800]", "<0.001", "1,200", ""],
        ["b", "–", "0.500", "3", "no variation"],
    ]


def test_names_stay_text():
    assert as_html("8 from حكم أول, 2 from <b>") == "8 from <bdi>حكم أول</bdi>, 2 from &lt;b&gt;"


def test_headers_are_words_and_empty_columns_go_and_one_cell_names_the_row():
    table = pd.DataFrame(
        {"judge_a": ["x_1"], "judge_b": ["y"], "with_panel": [0.5], "icc": [np.nan], "note": [""]}
    )
    shown = printed(table)
    assert shown.head == ["Judges", "Agreement with the others"]
    assert shown.rows == [["x_1 · y", "0.500"]]


def test_the_worst_rows_come_first_and_undefined_ones_last():
    table = pd.DataFrame({"gap": [np.nan, 0.1, -0.3, 0.2]})
    orders = [
        list(worst_first(table, f"{end} gap").index) for end in ("lowest", "highest", "largest")
    ]
    assert orders == [[2, 1, 3, 0], [3, 1, 2, 0], [2, 3, 1, 0]]


def test_a_share_is_a_percentage_and_a_mean_stays_on_its_scale():
    def cells(answer, **settings):
        rows = [{"item": n, "judge": "j"} | answer(n) for n in range(20)]
        summary = judgelab.summarise(judgelab.read(pd.DataFrame(rows), **settings))
        return [cell.partition(" ")[0] for cell in laid_out("corrected_rate", summary).rows[0]]

    labels = cells(lambda n: {"label": "y", "gold": "yn"[n % 2]}, target="y")
    scores = cells(lambda n: {"scores": {"a": 4}, "gold": {"a": 2 + n % 2}}, scale=[1, 5])
    assert (labels[-2:], scores[-2:]) == (["100.0%", "50.0%"], ["4.000", "2.500"])


def test_every_entry_of_the_catalogue_names_a_table():
    assert set(ENTRIES) <= {*TABLES, "verdict"}


def test_a_mean_of_ordered_labels_is_no_percentage_and_what_all_rows_share_is_said_once():
    rows = [
        {"item": n, "judge": "j", "system": system, "label": str(low + n % 2)}
        for n in range(20)
        for system, low in (("a", 2), ("b", 0))
    ]
    summary = judgelab.summarise(judgelab.read(pd.DataFrame(rows), ordered=True))
    shown = laid_out("system_scores", summary)
    assert shown.head == ["System", "Items", "Score", "Rank"] and "mean label" in shown.caption
    assert [row[2].partition(" ")[0] for row in shown.rows] == ["2.500", "0.500"]
