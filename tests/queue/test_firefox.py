"""The page in Firefox, which keeps each file's storage apart. Playwright cannot drive it."""

import json
import shutil
import socket
import subprocess
import time

import pytest

import judgelab

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}
ENTER, LEFT = "\ue007", "\ue012"

pytestmark = pytest.mark.skipif(not FIREFOX, reason="needs Firefox on PATH")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Firefox:
    """One run of the browser, driven by its own protocol, Marionette: `length:JSON` on a socket."""

    def __init__(self, profile):
        profile.mkdir(exist_ok=True)
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines))
        self.profile, self.port_file = profile, profile / "MarionetteActivePort"
        self.port_file.unlink(missing_ok=True)

    def __enter__(self):
        options = ["--headless", "--marionette", "--no-remote", "--profile", self.profile]
        self.process = subprocess.Popen([FIREFOX, *options], stderr=subprocess.DEVNULL)
        try:
            port = eventually(lambda: self.port_file.exists() and self.port_file.read_text())
            with socket.create_connection(("127.0.0.1", int(port)), timeout=120) as connection:
                self.stream = connection.makefile("rwb")
            self.receive()
            self.send("WebDriver:NewSession")
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_):
        try:
            self.send("Marionette:Quit")
            self.stream.close()
            self.process.wait(120)
        finally:
            self.process.kill()

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1).strip(b":"), b""))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def open_tab(self, path):
        handle = self.send("WebDriver:NewWindow", type="tab")["handle"]
        self.send("WebDriver:SwitchToWindow", handle=handle)
        self.send("WebDriver:Navigate", url=path.as_uri())
        return handle

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.send("WebDriver:PerformActions", actions=[keyboard])

    def wait_for(self, words):
        script = "return document.body.innerText"
        eventually(lambda: words in self.send("WebDriver:ExecuteScript", script=script)["value"])


def test_two_tabs_a_reload_a_restart_and_a_second_rater(judgments, tmp_path):
    page = tmp_path / "queue.html"
    judgelab.queue(judgelab.read(judgments("scores"), scale=(0, 5)), 1, out=page)
    with Firefox(tmp_path / "profile") as firefox:
        first = firefox.open_tab(page)
        firefox.wait_for("Who is labelling?")
        firefox.type(f"one{ENTER}3.5{ENTER}4")
        firefox.open_tab(page)
        firefox.wait_for("Continue as one (2 of 6 answered)")
        firefox.type(f"one{ENTER}{LEFT}{LEFT}s")
        firefox.send("WebDriver:SwitchToWindow", handle=first)
        firefox.wait_for("1 of 6 answered, 1 skipped")
        firefox.type("2")
        firefox.send("WebDriver:Refresh")
        firefox.wait_for("Item 2 of 3")
        firefox.wait_for("2 of 6 answered, 1 skipped")
    with Firefox(tmp_path / "profile") as firefox:
        firefox.open_tab(page)
        firefox.wait_for("Who is labelling?")
        firefox.type(f"two{ENTER}1")
        firefox.open_tab(page)
        firefox.wait_for("Continue as one (2 of 6 answered, 1 skipped)")
        firefox.wait_for("Continue as two (1 of 6 answered)")


def test_a_page_of_0_2_0_hands_its_work_to_the_page_that_takes_its_place(root, tmp_path):
    folder, page = root / "tests/format2/queues", tmp_path / "queue.html"
    shutil.copy(folder / "labels.html", page)
    with Firefox(tmp_path / "profile") as firefox:
        firefox.open_tab(page)
        firefox.type("12s")
        page.unlink()
        judgelab.queue(judgelab.read(folder / "labels.jsonl"), 4, out=page)
        firefox.send("WebDriver:Refresh")
        firefox.wait_for("no name: 2 of 4 answered, 1 skipped")
