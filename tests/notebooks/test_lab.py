"""`make lab` in a real browser."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"
OFFLINE = "--LabApp.news_url=None --LabApp.extension_manager=readonly"
WALKTHROUGH = "notebooks/00_walkthrough.ipynb"
BUSY = "import time\nwhile not Path('go on').exists(): time.sleep(0.1)"
PATIENCE = 180_000  # milliseconds


@pytest.fixture(scope="module")
def lab(root, checkout):
    chromium = shutil.which("chromium")
    if not chromium or os.name != "posix":
        pytest.skip("the browser tests need chromium on PATH")
    shutil.copy(root / "Makefile", checkout)
    # The walkthrough as far as its first slider, and then a cell that runs until it is let go.
    notebook = nbformat.read(checkout / WALKTHROUGH, 4)
    first = next(at for at, cell in enumerate(notebook.cells) if "slide(" in cell.source)
    notebook.cells[first + 1 :] = [nbformat.v4.new_code_cell(BUSY)]
    nbformat.write(notebook, checkout / WALKTHROUGH)
    tools = Path(sys.executable).parent
    path = [folder for folder in os.get_exec_path() if not Path(folder, "judgelab").exists()]
    private = {
        f"JUPYTER_{kind}_DIR": str(checkout / kind) for kind in ("CONFIG", "DATA", "RUNTIME")
    }
    arguments = f"ARGS=--no-browser --allow-root --ip=127.0.0.1 {OFFLINE}"
    server = subprocess.Popen(
        ["make", "lab", f"BIN={tools}", "READY=", arguments],
        cwd=checkout,
        env=os.environ | private | {"PATH": os.pathsep.join(path), "MAKEFLAGS": ""},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        found = (re.search(r"(http://127\S+/lab)(\?token=\w+)", line) for line in server.stderr)
        address, token = next(filter(None, found)).groups()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=QUIET.split())
            page = browser.new_page(viewport={"width": 1280, "height": 4_000})
            page.set_default_timeout(PATIENCE)
            page.goto(f"{address}/tree/{WALKTHROUGH}{token}")
            page.get_by_text("| Idle").wait_for()
            yield page
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.communicate()


def choose(page, menu, *items):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    for item in items:
        page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def test_a_slider_redraws_while_cells_run_and_after_the_page_is_reloaded(lab, checkout):
    def move_the_first_slider():
        picture = lab.locator("img.widget-image").first
        before = picture.get_attribute("src")
        lab.locator(".noUi-handle").first.press("ArrowRight")
        expect(picture).not_to_have_attribute("src", before, timeout=PATIENCE)
        return picture.evaluate("async image => (await fetch(image.src)).text()")

    choose(lab, "Run", "Run All Cells")
    assert "If 10% of items fail" in move_the_first_slider()
    assert "If 20% of items fail" in move_the_first_slider()
    (checkout / "notebooks/go on").touch()
    expect(lab.locator(".jp-InputPrompt", has_text="[*]")).to_have_count(0, timeout=PATIENCE)
    with lab.expect_response(
        lambda response: response.request.method == "PUT" and ".ipynb" in response.url
    ):
        choose(lab, "File", "Save Notebook")
    lab.on("dialog", lambda dialog: dialog.accept())
    lab.reload()
    assert "If 35% of items fail" in move_the_first_slider()


def test_the_terminal_finds_judgelab(lab, checkout):
    choose(lab, "File", "New", "Terminal")
    terminal = lab.locator(".xterm-helper-textarea")
    terminal.focus()
    lab.wait_for_timeout(2000)
    terminal.press_sequentially("command -v judgelab > found; mv found found.txt\n")
    for _ in range(300):
        if not (checkout / "found.txt").exists():
            lab.wait_for_timeout(100)
    assert (checkout / "found.txt").read_text().strip().endswith("judgelab")
