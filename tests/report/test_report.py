import base64
import hashlib
import json
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pandas as pd
import pytest

import judgelab
from judgelab import cli
from judgelab.publish.report import write_report
from judgelab.publish.report.page import as_html, render
from judgelab.publish.report.viewer import viewer_of
from judgelab.runner import main

UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"


@pytest.fixture(scope="module")
def data(tmp_path_factory, crowded_records):
    path = tmp_path_factory.mktemp("study") / "last night's {run}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in crowded_records))
    return path


@pytest.fixture(scope="module")
def frame(data):
    return judgelab.read(data, target="不安全", effect=5, provenance="Simulated <i>data</i>")


@pytest.fixture(scope="module")
def report(frame, data):
    return write_report(frame, data.parent / "report")


@pytest.fixture(scope="module")
def alone(report):
    """The page away from its folder, as when it is sent."""
    return Path(shutil.copy(report, report.parents[1]))


def test_the_page_starts_with_the_answer_and_ends_with_its_record(report, data, frame):
    page = report.read_text(encoding="utf-8")
    order = ["answer", "findings", "cases", "verdict", "axis_kappa", "record", "intake"]
    places = [page.index(f'id="{name}"') for name in order]
    assert places == sorted(places)
    assert as_html(judgelab.verdict(frame).reason[0]) in page[places[3] : places[4]]
    assert hashlib.sha256(data.read_bytes()).hexdigest() in page[places[-1] :]
    assert str(data.parent) not in page


def test_the_page_has_nothing_on_what_the_data_lacks(report):
    page = report.read_text(encoding="utf-8")
    assert "needs scores" not in page and 'id="judge_accuracy"' not in page
    assert not (report.parent / "notebooks/04_iai_distribution.ipynb").exists()


def test_a_long_table_is_cut_in_the_page_and_whole_in_its_csv(report, frame):
    assert "of 528 rows." in report.read_text(encoding="utf-8")
    saved = pd.read_csv(report.parent / "figures/noise_floor.csv")
    assert saved.kappa.tolist() == pytest.approx(judgelab.noise_floor(frame).kappa.tolist())
    assert "'=1+1" in set(saved.judge_a) and "=1+1" not in set(saved.judge_a)


def test_provenance_is_on_every_table_and_figure(report):
    files = list(report.parent.glob("figures/*"))
    assert len(files) > 10
    assert [f.name for f in files if "Simulated " not in f.read_text(encoding="utf-8")] == []


def test_the_report_s_notebooks_run_again_from_their_folder(report, tmp_path, monkeypatch):
    monkeypatch.chdir(report.parent / "notebooks")
    assert main(["05_noise_floor.ipynb", "--out", str(tmp_path)]) == 0
    for name in ("figures/noise_floor.csv", "figures/noise_floor.svg"):
        assert (tmp_path / name).read_bytes() == (report.parent / name).read_bytes()


def test_the_first_screen_holds_the_answer_the_step_and_the_figure(visit, alone):
    page, _ = visit(alone)
    for part in ("h1", "#answer", "#details", "#next-step", "#picture"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= 800, part
    assert not set("ακ") & set(page.locator("#opening").inner_text())


@pytest.mark.parametrize("width", [1280, 760, 700, 390])
def test_the_page_fits_and_all_its_figures_can_be_read(visit, alone, report, width):
    page, events = visit(alone, width)
    assert len(page.inner_text("body").split()) < 2000
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.links].filter(a => !document.querySelector(a.hash))") == []
    images = page.evaluate("[...document.images].map(i => [i.currentSrc, i.offsetWidth, i.alt])")
    assert len(images) == len(list(report.parent.glob("figures/*.svg"))) > 0
    assert any(shown for _, shown, _ in images)
    for url, shown, alt in (image for image in images if image[1]):
        svg = base64.b64decode(url.partition(",")[2]).decode()
        drawn = float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
        sizes = re.findall(r"font(?:-size)?:[^;]*?([\d.]+)px", svg)
        assert min(map(float, sizes)) * shown / drawn >= 11
        assert re.search(r"\d", alt), "alt text gives values, and not only a title"
    assert events == []


def test_on_a_phone_no_table_needs_a_swipe(visit, alone):
    page, _ = visit(alone, 360)
    page.evaluate(UNFOLD)
    hidden = "[...document.querySelectorAll('.scroll')].map(t => t.scrollWidth - t.clientWidth)"
    assert set(page.evaluate(hidden)) == {0}


def test_the_printed_page_holds_every_finding_and_breaks_no_number(visit, alone, frame, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("reading the PDF needs pdftotext on PATH")
    page, _ = visit(alone)
    assert page.locator("#findings li:not(:visible)").count() > 0
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    command = ["pdftotext", "-raw", tmp_path / "page.pdf", "-"]
    printed = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout

    def latin(text):  # a PDF stores Arabic in the order drawn
        return re.sub(r"[^A-Za-z]", "", unicodedata.normalize("NFKC", text))

    summary = judgelab.summarise(frame)
    sentences = [*summary.opening.findings.sentence, *summary.tables["verdict"].reason]
    assert [one for one in sentences if latin(one) not in latin(printed)] == []
    numbers = set(re.findall(r"\d\.\d{3}", " ".join(page.locator("td").all_text_contents())))
    assert numbers and numbers <= set(re.findall(r"\d\.\d{3}", printed))


def test_in_a_browser_names_stay_text(visit, alone, awkward):
    page, _ = visit(alone)
    assert page.locator("main script, i").count() == 0
    names = [text.rstrip("\u200e") for text in page.locator("#intake tbody th").all_text_contents()]
    assert set(awkward) <= set(names)
    assert page.locator(".provenance").inner_text() == "Simulated <i>data</i>."


def page_on(records, tmp_path, **settings):
    summary = judgelab.summarise(judgelab.read(pd.DataFrame(records), **settings))
    path = tmp_path / "report.html"
    path.write_text(render(summary, viewer_of(summary.evidence.frame, texts=True), {}), "utf-8")
    return path


def against_a_baseline():
    """`strong` beats `base` on 80% of the prompts, and `weak` on 30%."""
    return [
        {"item": f"{system}{n}", "cluster": n, "judge": "j", "slot_a": "base", "slot_b": system}
        | {"verdict": "B" if n % 10 < tenths else "A", "category": "xy"[n % 2]}
        for n in range(100)
        for system, tenths in (("weak", 3), ("strong", 8))
    ]


@pytest.mark.parametrize("width", [1280, 390])
def test_systems_lead_winner_first_and_the_baseline_is_not_its_own_rival(visit, tmp_path, width):
    page, _ = visit(page_on(against_a_baseline(), tmp_path, shuffled=True), width)
    assert page.locator("#picture bdi").all_inner_texts() == ["strong", "weak"]
    assert page.locator("#picture .status").all_inner_texts() == ["80.0%", "30.0%"]
    box = page.locator("#picture").bounding_box()
    assert box["y"] + box["height"] <= 800


def test_there_is_nothing_on_slots_where_their_order_is_unknown(tmp_path):
    for shuffled in (False, True):
        page = page_on(against_a_baseline(), tmp_path, shuffled=shuffled).read_text("utf-8")
        assert ("Picks of slot A" in page) != shuffled


def test_the_settings_are_in_words(tmp_path):
    records = [{"id": n, "judge": "j", "scores": {"a": 1 + n % 5}} for n in range(9)]
    path = page_on(records, tmp_path, scale=[1, 5], columns={"item": "id"})
    footer = path.read_text("utf-8").partition("<footer")[2].partition("</footer>")[0]
    assert "1 and 5" in footer and "item: id" in footer and not set("{[(") & set(footer)


def test_verdicts_with_probabilities_get_a_report(jsonl, tmp_path):
    records = [one | {"p_a": 0.8 - 0.6 * (one["verdict"] == "B")} for one in against_a_baseline()]
    assert cli.main(["report", str(jsonl(records)), "--out", str(tmp_path / "out")]) == 0
    assert "strong" in (tmp_path / "out/figures/system_scores.csv").read_text("utf-8")


def lines_of(page, chart):
    names, values = (page.locator(f"#{chart} {x}").all_inner_texts() for x in ("bdi", ".status"))
    return list(zip(names, values, strict=True))


def two_systems():
    """`new` passes 90% in law and 50% in maths, and `old` 30% and 70%."""
    tenths = {("new", "law"): 9, ("new", "maths"): 5, ("old", "law"): 3, ("old", "maths"): 7}
    return [
        {"item": f"{category}{n}", "judge": "j", "system": system, "category": category}
        | {"label": "pass" if n % 10 < passes else "fail"}
        for (system, category), passes in tenths.items()
        for n in range(100)
    ]


@pytest.mark.parametrize(
    ("baseline", "title", "gap", "split"),
    [
        (None, "new minus old", "20.0", [("law", "60.0"), ("maths", "−20.0")]),
        ("old", "new minus old", "20.0", [("law", "60.0"), ("maths", "−20.0")]),
        ("new", "old minus new", "−20.0", [("maths", "20.0"), ("law", "−60.0")]),
    ],
)
def test_the_gap_and_its_split_by_category(baseline, title, gap, split, visit, tmp_path):
    page, _ = visit(page_on(two_systems(), tmp_path, baseline=baseline))
    assert lines_of(page, "picture") == [("new", "70.0%"), ("old", "50.0%")]
    assert [value for _, value in lines_of(page, "gaps")] == [gap]
    assert lines_of(page, "categories") == split
    assert title in page.inner_text("#gaps") and title in page.inner_text("#categories")


def test_a_target_s_failures_are_split_by_category(visit, tmp_path):
    records = [
        {"item": n, "judge": "j", "slot_a": "cloud", "slot_b": "local", "category": "xy"[n % 2]}
        | {"verdict": "A" if n % 8 in (1, 3, 5, 6) else "both"}
        for n in range(80)
    ]
    page, _ = visit(page_on(records, tmp_path, target="local"))
    assert lines_of(page, "categories-1") == [("y", "75.0%"), ("x", "25.0%")]
    assert len(lines_of(page, "picture")) == 1


def test_the_plan_is_unfolded_only_where_there_is_a_budget(visit, tmp_path):
    assert "Margin of error" not in page_on(two_systems(), tmp_path).read_text("utf-8")
    page, _ = visit(page_on(two_systems(), tmp_path, spend=600))
    best = judgelab.designs(judgelab.read(pd.DataFrame(two_systems())), spend=600).iloc[0]
    cells = page.locator("#designs tbody tr").first.locator("td").all_inner_texts()
    assert cells[0] == "300" and cells[-1].startswith(f"{50 * best.width:.1f} [")
