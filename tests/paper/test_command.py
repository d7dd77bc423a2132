import json
import re
import shutil

import pytest

import judgelab
from judgelab.cli import main


def paper(*arguments):
    return main(["paper", *map(str, arguments)])


def one_judge(wrong, gold=True):
    return [
        {"item": n, "judge": "only", "label": "ab"[(n + (n < wrong)) % 2]}
        | ({"gold": "ab"[n % 2]} if gold else {})
        for n in range(50)
    ]


def test_the_paper_states_the_computed_results_and_nothing_of_our_studies(
    written, judges, pdf_text
):
    text = pdf_text(written / "paper.pdf")
    assert re.search("Abstract.*Data.*Methods.*Results.*Limits", text)
    assert "75.0%" in text and judges[0] in text and judges[2] in text
    assert "Simulated data, 100%" in text
    assert not re.search(r"(?i)reconstruct|study [12]|impersonation|\bnan\b| --[a-z]", text)
    printed = json.loads((written / "results.json").read_text("utf-8").replace("\u200e", ""))[
        "text"
    ]
    frame = judgelab.read(written.parent / "mine.csv")
    for sentence in judgelab.findings(frame, analysis="judge_accuracy")["sentence"]:
        assert sentence in " ".join(printed["judge_accuracy"])
    assert (written / "notebooks/09_judge_accuracy.ipynb").exists()


def test_tables_and_figures_come_in_the_order_in_which_the_text_names_them(written, pdf_text):
    text = pdf_text(written / "paper.pdf")
    captions = [int(n) for n in re.findall(r"(?<!and )(?<!See )Figure (\d+)\. [A-Z]", text)]
    assert captions == list(range(1, len(list(written.glob("figures/*.pdf"))) + 1))


def test_a_rerun_refreshes_the_results_and_keeps_the_author_s_edits(
    jsonl, tmp_path, pdf_text, capsys
):
    out = tmp_path / "out"
    assert paper(jsonl(one_judge(5, gold=False)), "--out", out) == 0
    assert "accuracy is unknown" in pdf_text(out / "paper.pdf")
    source = (out / "paper.typ").read_text(
        "utf-8"
    ) + '\nWe asked #result("intake/only/n_used") times.'
    (out / "paper.typ").write_text(source, encoding="utf-8")

    assert paper(jsonl(one_judge(10)), "--out", out) == 0
    text = pdf_text(out / "paper.pdf")
    assert (out / "paper.typ").read_text("utf-8") == source
    assert "We asked 50 times." in text
    assert "right on 80.0%" in text  # in a section that the author's source does not have
    assert "80.0" in (out / "tables/judge_accuracy.tex").read_text("utf-8")

    (out / "paper.typ").write_text(source + '#result("gone")', encoding="utf-8")
    assert paper(jsonl(one_judge(5, gold=False)), "--out", out) == 2
    assert re.search(r"(?s)paper\.pdf is not.*gone", capsys.readouterr().err)
    assert pdf_text(out / "paper.pdf") == text
    assert not (out / "tables/judge_accuracy.tex").exists()


def test_someone_else_s_paper_is_not_touched(root, tmp_path, capsys):
    out = shutil.copytree(root / "paper", tmp_path / "paper")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert paper(root / "data/reconstructed/pilot.jsonl", "--out", out) == 2
    assert "will not be replaced" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


def test_a_folder_of_two_shapes_with_claims_that_differ_still_gives_a_paper(
    root, jsonl, tmp_path, pdf_text, capsys
):
    jsonl(one_judge(10), "labels.jsonl")
    shutil.copy(root / "data/reconstructed/pilot.jsonl", tmp_path / "run 7.jsonl")
    claims = tmp_path / "claims.csv"
    claims.write_text(
        "description,printed,records,table,row,column\n"
        "Accuracy,80%,,judge_accuracy,,accuracy\n"
        "Kappa on D,0.70,scores,axis_kappa,axis=D,kappa\n"
        "Slot A,12,verdicts,position_split,,n_a\n"
    )
    assert paper(tmp_path, "--claims", claims, "--target", "a", "--out", tmp_path / "out") == 1
    said = capsys.readouterr().err
    assert "printed 0.70, computed 0.6498" in said
    assert "there are no verdicts" in said
    text = pdf_text(tmp_path / "out/paper.pdf")
    assert "1 match, 1 do not, 1 cannot be computed" in text
    assert "Results for the labels" in text and "Results for the scores" in text
    assert (tmp_path / "out/tables/scores-axis_kappa.tex").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--claims", "none.csv"], "none.csv"),
        (["--names", "a=b"], "--claims"),
        (["--target", "c"], "'c'"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(arguments, said, jsonl, tmp_path, capsys):
    assert paper(jsonl(one_judge(5)), *arguments, "--out", tmp_path / "out") == 2
    assert said in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_annotated_pdf_is_not_replaced_but_one_that_was_never_listed_is(jsonl, tmp_path, capsys):
    out, data = tmp_path / "out", jsonl(one_judge(5, gold=False))
    assert paper(data, "--out", out) == 0
    manifest = out / ".judgelab-paper.json"
    listed = json.loads(manifest.read_bytes())
    del listed["paper.pdf"]  # as in a folder from 0.2.0
    manifest.write_text(json.dumps(listed))
    assert paper(data, "--out", out) == 0

    annotated = (out / "paper.pdf").read_bytes() + b"% a note"
    (out / "paper.pdf").write_bytes(annotated)
    assert paper(data, "--out", out) == 2
    assert "paper.pdf has changed" in capsys.readouterr().err
    assert (out / "paper.pdf").read_bytes() == annotated
