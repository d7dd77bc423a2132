"""The page's cases in Chromium. These pages have no figures, so they are quick."""

import pytest

import judgelab
from judgelab.publish.report.page import render
from judgelab.publish.report.viewer import viewer_of

HOSTILE = "</div><script>alert(1)</script><img src=x onerror=alert(2)> {{ 7*7 }} ' \" &amp;"


@pytest.fixture
def page_of(jsonl, tmp_path):
    def write(records, texts=True):
        frame, path = judgelab.read(jsonl(records)), tmp_path / "report.html"
        viewer, summary = viewer_of(frame, texts=texts), judgelab.summarise(frame)
        path.write_text(render(summary, viewer, {}, texts=texts), "utf-8")
        return path

    return write


def graded(n=30):
    """`strict` is wrong on every item of the system `old`, and `lax` on the first two of `new`."""
    return [
        {
            "item": f"q{item}",
            "system": system,
            "category": ["maths", "law", "art"][item % 3],
            "judge": judge,
            "label": "no" if is_wrong else "yes",
            "gold": "yes",
            "text": f"question {item}",
            "output": f"answer {item} by {system}",
            "reply": f"{judge} thinks about {item} by {system}",
        }
        for item in range(n)
        for system in ("old", "new")
        for judge, is_wrong in (("strict", system == "old"), ("lax", system == "new" and item < 2))
    ]


def titles(page):
    return page.locator(".case:visible h3 > bdi").all_inner_texts()


def test_errors_are_counted_among_the_cases_that_have_a_reference(page_of):
    records = [one if one["category"] == "maths" else one | {"gold": None} for one in graded()]
    page = page_of(records).read_text("utf-8")
    assert "differs from the gold on 11 of 20 labelled cases." in page


def test_a_case_shows_its_texts_the_reference_and_each_judge_s_reasoning(page_of, visit):
    page, events = visit(page_of(graded()))
    assert page.locator("#holds-texts").bounding_box()["y"] < 200
    page.locator("#holds-texts a").click()
    page.locator(".case").first.wait_for()
    case = page.locator(".case").first.inner_text()
    for text in ("question 0", "answer 0 by new", "Gold: yes", "lax thinks about 0 by new"):
        assert text in case
    assert case.index("no · wrong") < case.index("yes · right")
    assert events == []


def test_the_filters_combine_and_agree_with_python(page_of, visit, jsonl):
    page, _ = visit(page_of(graded()))
    page.locator("[name=judge]").select_option("lax")
    assert titles(page) == judgelab.cases(judgelab.read(jsonl(graded())), judge="lax").item.tolist()
    page.locator("[name=category]").select_option("law")
    assert titles(page) == ["q1"]
    page.locator("[name=system]").select_option("old")
    assert titles(page) == [] and "0 of 0" in page.locator("#showing").inner_text()


def test_the_keyboard_alone_filters_and_shows_more(page_of, visit):
    page, _ = visit(page_of(graded()))
    page.locator("[name=judge]").press("End")  # the last judge is `strict`
    assert "10 of 30" in page.locator("#showing").inner_text()
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert len(titles(page)) == 20
    assert (
        page.locator(".case:visible").nth(10).evaluate("case_ => case_ === document.activeElement")
    )


def test_users_text_stays_text_everywhere_in_a_case(page_of, visit):
    fields = dict.fromkeys(["item", "judge", "category", "text", "reply", "gold"], HOSTILE)
    pair = {"slot_a": "plain", "slot_b": HOSTILE, "verdict": "A", "answers": {HOSTILE: HOSTILE}}
    page, events = visit(page_of([fields | pair]))
    page.locator("[name=judge]").select_option(index=1)
    page.reload()
    assert page.locator(".quoted").all_inner_texts() == [HOSTILE] * 3
    assert titles(page) == [HOSTILE]
    assert page.locator("script").count() == 1 and page.locator("img").count() == 0
    assert events == []


def test_without_texts_the_page_has_the_answers_and_no_notice(page_of):
    page = page_of(graded(), texts=False).read_text("utf-8")
    assert "q0" in page and "holds-texts" not in page
    assert not any(text in page for text in ("question 0", "answer 0", "thinks about"))


def test_huge_texts_are_cut_in_the_middle_and_the_page_stays_under_5_mb(page_of, visit):
    long = "start " + "<判>" * 6_000 + " conclusion"
    records = [
        {"item": item, "judge": "j", "label": "no", "gold": "yes", "text": long, "reply": long}
        | {"category": "rare" if item == 99 else "usual"}
        for item in range(100)
    ]
    path = page_of(records)
    assert 3_000_000 < path.stat().st_size < 5_000_000
    page, _ = visit(path, width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert "judgelab.cases(frame)" in page.locator("#cases").text_content()
    page.locator("[name=category]").select_option("rare")
    reply = page.locator(".case:visible .quoted").last.inner_text()
    assert reply.startswith("start") and reply.endswith("conclusion") and "left out" in reply


def test_scores_can_be_filtered_by_axis_and_the_address_keeps_the_filter(page_of, visit, jsonl):
    """Every item is worst on `facts`, and the first three are wrong on `tone` as well."""
    gold = {"facts": 1, "tone": 1}
    records = [
        {"item": f"q{n}", "judge": "j", "scores": {"facts": 0, "tone": 0.5 + 0.5 * (n > 2)}}
        | {"gold": gold}
        for n in range(6)
    ]
    page, events = visit(page_of(records))
    page.locator("#cases summary").click()
    assert titles(page) == [f"q{n}" for n in range(6)]
    page.locator("[name=axis]").select_option("tone")
    assert page.url.endswith("#cases?axis=tone")
    page.reload()
    assert titles(page) == ["q0", "q1", "q2"]
    assert "axis tone" in page.locator(".case:visible h3").first.inner_text()
    assert events == []


def test_a_case_says_that_its_output_is_absent(page_of, visit):
    records = [one | {"output": None} if one["item"] == "q0" else one for one in graded(2)]
    page, _ = visit(page_of(records))
    page.locator("#cases summary").click()
    says_absent = ["Absent" in case for case in page.locator(".case").all_inner_texts()]
    assert says_absent == [title == "q0" for title in titles(page)] and any(says_absent)
