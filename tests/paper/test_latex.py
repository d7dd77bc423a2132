import re
import shutil
import subprocess

import pytest

import judgelab
from judgelab.cli import main

DOCUMENT = r"""\documentclass{article}\input{preamble}\begin{document}
Accuracy is \result{judge_accuracy/gpt_4 50U+0025 U+0026 U+03BA/accuracy}.
\end{document}"""


@pytest.fixture
def compiled(written, tmp_path):
    folder = shutil.copytree(written, tmp_path / "out")

    def run(engine, source):
        if not shutil.which(engine):
            pytest.skip(f"{engine} is not installed")
        (folder / "mine.tex").write_text(source, encoding="utf-8")
        command = [engine, "-interaction=nonstopmode", "-halt-on-error", "mine.tex"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
        log = (folder / "mine.log").read_text("utf-8", "replace")
        return folder / "mine.pdf" if done.returncode == 0 else None, log

    return run


@pytest.mark.parametrize("engine", ["xelatex", "lualatex", "pdflatex"])
def test_every_table_and_figure_compiles_with_its_names(engine, compiled, written, pdf_text):
    pdf, log = compiled(engine, (written / "example.tex").read_text("utf-8"))
    assert pdf, log[-2000:]
    assert not re.search("Missing character|Overfull|Float too large", log)
    text = pdf_text(pdf)
    for name in ("gpt_4 50% & κ", "a_b & c", "[#1] $x^2$ \\relax {~}", "Simulated data, 100%"):
        assert name in text
    assert ("name needs XeLaTeX" in text) == (engine == "pdflatex")


def test_a_number_is_a_macro_and_an_unknown_one_stops_latex(compiled, pdf_text):
    assert "Accuracy is 75.0%." in pdf_text(compiled("pdflatex", DOCUMENT)[0])
    pdf, log = compiled("pdflatex", DOCUMENT.replace("/accuracy", "/acuracy"))
    assert pdf is None
    assert "No result is called" in log


def test_a_table_needs_only_booktabs(compiled):
    source = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    assert compiled("pdflatex", source + r"\input{tables/axis_kappa}\end{document}")[0]


@pytest.mark.skipif(not shutil.which("pdffonts"), reason="poppler is not installed")
def test_figures_are_a_column_wide_with_embedded_fonts(written):
    figures = list(written.glob("figures/*.pdf"))
    assert len(figures) > 5
    for figure in figures:
        fonts = subprocess.check_output(["pdffonts", figure], text=True).splitlines()[2:]
        assert fonts and all(font.split()[-5] == "yes" and "Type 3" not in font for font in fonts)
        size = re.search(
            r"Page size: +([\d.]+)", subprocess.check_output(["pdfinfo", figure], text=True)
        )
        assert float(size[1]) == pytest.approx(3.4 * 72)


def test_judges_against_people_fit_a_submission_and_state_the_margin(
    jsonl, tmp_path, compiled, pdf_text
):
    records = [
        {"item": n, "judge": name, "label": "ab"[(n + (n % 20 == place)) % 2]}
        | {"judge_kind": "human" if place else "model"}
        for n in range(100)
        for place, name in enumerate(["gpt_4o", "r1", "r2", "r3"])
    ]
    path, out = jsonl(records), tmp_path / "people"
    assert main(["paper", str(path), "--margin", "0.15", "--out", str(out)]) == 0
    table = (out / "tables/judge_against_person.tex").read_text("utf-8")
    opening = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}"
    pdf, log = compiled("pdflatex", opening + table + r"\end{document}")
    assert pdf and "Overfull" not in log
    test = judgelab.alt_test(judgelab.read(path), margin=0.15).set_index("judge")
    for judge, advantage in test["advantage"].items():
        (row,) = (x for x in table.splitlines() if x.startswith(judge.replace("_", r"\_")))
        assert f"{advantage:.3f}" in row
    assert len(test) == 3 and "the margin, 0.15," in pdf_text(pdf)
