"""The labelling page, in a real browser."""

import json
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import judgelab
from judgelab import simulate
from judgelab.frame import source_of

QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"
PHONE, LAPTOP = {"width": 390, "height": 740}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def label(browser, tmp_path):
    """Opens a queue of the data in a browser of its own. No page may log, fail or load anything."""
    events, contexts = [], []

    def open_page(data, budget, viewport=LAPTOP, name="rater 1", **settings):
        path = tmp_path / "queue.html"
        judgelab.queue(judgelab.read(data, **settings), budget, out=path)
        contexts.append(browser.new_context(viewport=viewport, offline=True))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror", "requestfailed"):
            page.on(event, lambda what: events.append(what))
        page.goto(path.as_uri())
        return start(page, name) if name else page

    yield open_page
    for context in contexts:
        context.close()
    assert not events


@pytest.fixture
def download(tmp_path):
    def save(page):
        with page.expect_download() as pending:
            page.click("#download")
        path = tmp_path / pending.value.suggested_filename
        while path.exists():
            path = path.with_stem(f"{path.stem} (1)")
        pending.value.save_as(path)
        return path

    return save


def start(page, name):
    page.fill("#rater", name)
    press(page, "Enter")
    return page


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def gold_in(path):
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table.filter(like="gold").to_numpy().ravel().tolist()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def notes(frame):
    return " ".join(source_of(frame).notes)


def texts(page):
    return page.locator("section p").all_text_contents()


def test_keys_back_skip_and_a_reload(label, download, judgments):
    data = judgments("labels")
    page = label(data, 2)
    assert page.is_disabled("#download") and page.is_disabled("#back")
    press(page, "1", "1", "ArrowLeft", "2", "s", "Control+1", "9", "1")
    press(page, "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight")

    page.reload()
    expect(page.locator("#position")).to_have_text("Item 2 of 6")
    assert page.inner_text("#count") == "3 of 6 answered, 1 skipped"
    assert page.eval_on_selector("#progress", "bar => bar.position") == pytest.approx(4 / 6)
    assert page.get_by_role("button", name="good", pressed=True).count() == 1
    filled = download(page)
    assert gold_in(filled) == ["bad", "good", "skip", "bad", "", ""]
    assert judgelab.read(data, gold=filled)["gold"].count() == 3 * 2


def test_a_key_held_down_or_a_double_click_answers_once(label, judgments):
    page = label(judgments("labels"), 2)
    for _ in range(3):
        page.keyboard.down("1")
    assert page.inner_text("#count") == "1 of 6 answered"
    page.get_by_role("button", name="good").dblclick()
    assert page.inner_text("#count") == "2 of 6 answered"


@pytest.mark.parametrize(("gap", "n_answers"), [(0.35, 1), (0.9, 2)])
def test_two_slow_clicks_are_still_a_double_click(label, judgments, gap, n_answers):
    page = label(judgments("labels"), 2)
    box, devtools = (
        page.locator("#choices button").first.bounding_box(),
        page.context.new_cdp_session(page),
    )
    click = {"x": box["x"] + 9, "y": box["y"] + 9, "button": "left", "clickCount": 1}
    now = page.evaluate("Date.now() / 1000")
    for time in (now, now + gap):
        for kind in ("mousePressed", "mouseReleased"):
            devtools.send("Input.dispatchMouseEvent", click | {"type": kind, "timestamp": time})
    assert page.inner_text("#count") == f"{n_answers} of 6 answered"


def test_pairs(label, download, judgments):
    data = judgments("pairs")
    page = label(data, 6)
    while page.is_hidden("#end"):
        _, a, b = texts(page)
        press(page, "a" if a > b else "2")
    frame = judgelab.read(data, gold=download(page)).dropna(subset="gold")
    pairs = zip(frame["slot_a"], frame["slot_b"], strict=True)
    assert frame["gold"].tolist() == [max(pair) for pair in pairs] and len(frame) >= 12


def test_scores_by_key_and_typed(label, download, judgments):
    data = judgments("scores")
    page = label(data, 1, scale=(0, 10))
    press(page, "0")
    assert page.inner_text("#asked") == "tone (2 of 2) Give a score from 0 to 10."
    for typed in ("11", "2.5"):
        page.fill("#score", typed)
        press(page, "Enter")
    press(page, "q", "7")
    frame = judgelab.read(data, gold=download(page), scale=(0, 10))
    scores = frame[["gold.depth", "gold.tone"]].dropna().drop_duplicates()
    assert sorted(scores.to_numpy().tolist()) == [[0, 2.5], [10, 7]]


@pytest.mark.parametrize(
    ("scale", "typed", "gold"),
    [
        ((1, 5), "3.5\n4", ["3.5", "4"]),
        ((1, 5), "2,5\n3.5\n12", ["2.5", "3.5", "1", "2"]),
        ((1, 5), "12345\n4.25", ["1", "2", "3", "4", "5", "4.25"]),
        ((0, 1), "0.8\n1.0\n", ["0.8", "1"]),
        ((0, 10), "10\n1\n7", ["10", "1", "7"]),
        ((0, 100), "75\n8", ["75", "8"]),
        ((-2, 2), "-1.5\n2", ["-1.5", "2"]),
        ((1, 5), "3.5s", ["skip"]),
    ],
)
def test_a_score_typed_anywhere_is_one_score(label, download, jsonl, scale, typed, gold):
    data = jsonl({"item": n, "judge": "j", "scores": {"a": 1, "b": 1}} for n in range(3))
    page = label(data, 3, scale=scale)
    page.keyboard.type(typed)
    assert gold_in(download(page)) == gold + [""] * (6 - len(gold))


def test_a_typed_score_is_kept_and_a_wrong_one_holds_the_page(label, download, judgments):
    page = label(judgments("scores"), 1, scale=(0, 5))
    page.fill("#score", "2.5")
    page.click("#next")
    page.locator("#score").press_sequentially("45")
    page.click("#next")
    assert (page.inner_text("#count"), page.input_value("#score")) == ("1 of 6 answered", "45")
    page.fill("#score", "4.5")
    assert gold_in(download(page))[:3] == ["2.5", "4.5", ""]


@pytest.mark.parametrize(
    ("lower", "hint"), [(False, "0 is worst and 5 is best."), (True, "5 is worst and 0 is best.")]
)
def test_the_page_says_which_end_is_best(label, judgments, lower, hint):
    page = label(judgments("scores"), 1, scale=(0, 5), lower_is_better=lower)
    assert page.inner_text("#hint") == hint


def test_skips_at_the_end_are_counted(label, download, judgments):
    data = judgments("labels")
    page = label(data, 2)
    press(page, *"11sss")
    filled = download(page)
    assert gold_in(filled) == ["bad", "bad", "skip", "skip", "skip", ""]
    assert "3 of 5 answers were skipped" in notes(judgelab.read(data, gold=filled))


def test_a_label_called_skip_is_no_skip(label, download, jsonl):
    data = jsonl({"item": x, "judge": "j", "label": x} for x in ("keep", "Skip"))
    page = label(data, 2)
    page.get_by_role("group").get_by_role("button", name="Skip").click()
    press(page, "s")
    assert judgelab.read(data, gold=download(page))["gold"].dropna().tolist() == ["Skip"]


def test_markdown_is_rendered_and_its_raw_text_is_a_key_away(label, jsonl):
    text = "# Plan\n\n1. **Boil** `it`\n\n```\n<b>x</b>\n```\n\n![a](b.png) [c](javascript:d)"
    page = label(jsonl({"item": x, "judge": "j", "label": x, "output": text} for x in "xy"), 2)
    tags = page.eval_on_selector_all("section div *", "all => all.map(each => each.localName)")
    assert tags == ["h3", "ol", "li", "strong", "code", "pre", "p"]
    assert texts(page) == ["![a](b.png) [c](javascript:d)"]
    press(page, "m", "1")
    assert texts(page) == [text]


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE])
def test_it_is_plain_that_there_is_more_to_read(label, jsonl, viewport):
    line = {"item": 1, "judge": "j", "verdict": "A", "slot_a": "x", "slot_b": "y"}
    page = label(
        jsonl([line | {"text": "word " * 2000, "answers": {"x": "1", "y": "2"}}]), 1, viewport
    )
    assert page.inner_text("#more") == "↓ More to read: Input, Answer A, Answer B"
    press(page, "End")
    expect(page.locator("#more")).to_be_hidden()


def test_several_questions_share_an_item(label, download, judgments):
    data = judgments("questions")
    page = label(data, 1)
    press(page, "2")
    assert page.inner_text("#position") == "Item 1 of 3"
    press(page, "1")
    assert page.inner_text("#position") == "Item 2 of 3"
    frame = judgelab.read(data, gold=download(page)).dropna(subset="gold")
    assert dict(zip(frame["axis"], frame["gold"], strict=True)) == {"1-2": "good", "tone": "kind"}


def test_text_stays_text(label, download, hostile):
    data, text, labels = hostile
    page = label(data, 5)
    assert page.locator("img, b, i").count() == 0
    press(page, "m")
    assert texts(page)[0] == text
    press(page, *"12312")
    filled = download(page)
    assert ",=" not in filled.read_text(encoding="utf-8")
    gold = judgelab.read(data, gold=filled)["gold"]
    assert sorted(gold) == sorted([*labels, *labels[:2]])


def test_a_phone_keeps_the_choices_in_view(label, jsonl):
    answers = {"x": "word " * 2000, "y": "W" * 500}
    line = {"item": 1, "judge": "j", "verdict": "A", "slot_a": "x", "slot_b": "y"}
    page = label(jsonl([line | {"answers": answers}]), 1, PHONE)
    for part in ("html", "main"):
        assert page.eval_on_selector(part, "part => part.scrollWidth") <= PHONE["width"]
    boxes = [button.bounding_box() for button in page.locator("footer button:visible").all()]
    assert len(boxes) == 8
    assert all(box["height"] >= 44 and box["y"] + box["height"] <= PHONE["height"] for box in boxes)
    assert page.locator("main").bounding_box()["height"] > PHONE["height"] / 2


def test_tabs_share_answers_but_no_place_and_queues_share_nothing(
    label, download, judgments, tmp_path
):
    data = judgments("labels")
    page = label(data, 2)
    tab = start(another_tab(page), " Rater 1")
    press(page, "1", "1")
    expect(tab.locator("#count")).to_have_text("2 of 6 answered")
    press(tab, "ArrowRight", "ArrowLeft", "2")
    press(page, "s")
    expect(tab.locator("#count")).to_have_text("2 of 6 answered, 1 skipped")
    assert gold_in(download(tab)) == ["good", "bad", "skip", "", "", ""]
    page.reload()
    expect(page.locator("#position")).to_have_text("Item 4 of 6")

    judgelab.queue(judgelab.read(data), 2, seed=1, out=tmp_path / "other.html")
    tab.goto((tmp_path / "other.html").as_uri())
    assert start(tab, "rater 1").inner_text("#count") == "0 of 6 answered"


def test_a_browser_that_keeps_nothing_says_so(label, judgments):
    page = label(judgments("labels"), 2)
    assert page.is_hidden("#unsaved")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    press(page, "1")
    assert page.is_visible("#unsaved") and page.inner_text("#count") == "1 of 6 answered"


def test_two_people_at_one_browser_are_two_raters(label, download, judgments, tables):
    data = judgments("labels")
    page = label(data, 2)
    press(page, *"111")
    second = another_tab(page)
    page.close()
    press(start(second, "rater 2"), *"112222")
    arguments = ["--gold", download(second)]
    second.on("dialog", lambda dialog: dialog.accept())
    second.click("#clear")
    assert second.locator("#raters button").all_inner_texts() == [
        "Continue as rater 1 (3 of 6 answered)"
    ]
    second.click("#raters button")
    assert second.inner_text("#name") == "rater 1"
    press(second, *"222")
    arguments += ["--gold", download(second)]
    assert arguments[3].name == "queue-rater 1.csv"
    frame = judgelab.read(data, gold=arguments[1::2])
    good = frame[frame["human"]].groupby("judge")["label"].apply(lambda x: x.eq("good").sum())
    assert good.to_dict() == {"rater 1": 3, "rater 2": 4}
    assert "judge_accuracy" in tables(data, *arguments)


def test_of_one_raters_downloads_the_later_counts(label, download, judgments):
    data = judgments("labels")
    page = label(data, 2)
    press(page, "1", "1")
    early = download(page)
    press(page, "ArrowLeft", "ArrowLeft", "2", "s", "2")
    late = download(page)
    for files in ([early, late], [late, early]):
        frame = judgelab.read(data, gold=files)
        assert "human" not in frame and frame["gold"].dropna().tolist() == ["good"] * 4
        assert f"{early.name} is left out" in notes(frame)


@pytest.mark.parametrize(
    ("kind", "settings", "gold"),
    [
        ("labels", {}, ["unsafe", "skip", "safe", "unsafe"]),
        ("pairs", {}, ["A", "B", "both", "B"]),
        ("scores", {"scale": (1, 5)}, ["4", "2", "5", "2", "", "", "", ""]),
    ],
)
def test_work_that_a_page_of_0_2_0_left_in_the_browser(label, download, root, kind, settings, gold):
    folder = root / "tests/format2/queues"
    page = label(folder / f"{kind}.jsonl", 4, **settings, name="someone else")
    stored = json.loads((folder / f"{kind}.stored.json").read_text(encoding="utf-8"))
    page.evaluate("stored => Object.assign(localStorage, stored)", stored)
    page.reload()
    expect(page.locator("#count")).to_contain_text("0 of")
    page.click("#change-rater")
    if kind == "scores":
        page.get_by_text("Continue as rater 1").click()
    else:
        page.fill("#rater", "rater 1")
        page.click("#claim")
    press(page, "2")
    assert gold_in(download(page)) == gold


def test_storage_waits_until_the_browser_has_answered(label, judgments):
    """Chromium now and then cuts off a page that touches its storage sooner."""
    page = label(judgments("labels"), 2)
    page.add_init_script("""
        window.order = [];
        const databases = indexedDB.databases();
        const storage = Object.getOwnPropertyDescriptors(window);
        indexedDB.databases = () => databases.then(() => order.push("answered"));
        for (const name of ["localStorage", "sessionStorage"]) {
          const get = () => order.push(name) && storage[name].get.call(window);
          Object.defineProperty(window, name, { get });
        }""")
    page.reload()
    expect(page.locator("#name")).to_have_text("rater 1")
    assert page.evaluate("order")[:2] == ["answered", "localStorage"]


def test_a_whole_round_corrects_a_biased_judge(label, download, jsonl, tables, run, tmp_path):
    truth = {line["item"]: line["gold"] for line in simulate.labels(300, 1, gold=300)}
    data = jsonl(
        {
            "item": item,
            "judge": "wary",
            "label": "unsafe" if n % 2 else gold,
            "text": f"I am {gold}",
        }
        for n, (item, gold) in enumerate(truth.items())
    )
    page = label(data, 60)
    for _ in range(60):
        press(page, "2" if texts(page)[-1] == "I am unsafe" else "1")
    arguments = [data, "--gold", download(page), "--target", "unsafe"]

    (rate,) = tables(*arguments)["corrected_rate"]
    true_rate = list(truth.values()).count("unsafe") / 300
    judged_rate = judgelab.read(data)["label"].eq("unsafe").mean()
    assert rate["rate_low"] < true_rate < rate["rate_high"] < judged_rate
    assert run("report", *arguments, "--out", tmp_path / "report")[0] == 0
    page.goto((tmp_path / "report/report.html").as_uri())
    assert f"{rate['rate']:.1%}" in page.text_content("body")
