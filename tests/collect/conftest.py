import json
import re
import threading
from argparse import Namespace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from judgelab.cli import collect, main
from judgelab.collect import workers


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.counting:
            self.server.bodies.append(body)
            self.server.headers.append(str(self.headers))
            scripted = self.server.script.pop(0) if self.server.script else self.server.answer
        answer = scripted(body) if callable(scripted) else scripted
        if answer is None:
            self.close_connection = True
            return
        if isinstance(answer, str):
            answer = {"message": {"content": answer}, "finish_reason": "stop"}
        if isinstance(answer, dict):
            usage = {"prompt_tokens": 9, "completion_tokens": 2}
            answer = 200, {"choices": [answer], "model": self.server.model, "usage": usage}
        status, content, *headers = answer
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for header in (*headers, ("Content-Length", len(content))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """A chat endpoint on loopback. It plays `script`, and then always gives `answer`.

    An answer is a reply's text, a whole choice, `(status, body, *headers)`, None to hang up,
    or a function from the request to one of these.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.answer, self.model = [], "[[safe]]", "mock-2024"
        self.bodies, self.headers = [], []
        self.counting, self.released = threading.Lock(), threading.Event()

    def answer_by_text(self, answers, otherwise="[[safe]]"):
        """Answer each item according to its `text`, whenever it is asked."""

        def answer(body):
            text = re.search(r"<text\w*>\n(.*)", body["messages"][1]["content"])[1]
            return answers.get(text, otherwise)

        self.answer = answer

    def stall(self, _):
        self.released.wait(60)

    def handle_error(self, *_):
        pass  # clients hang up on purpose


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(workers, "FIRST_BACKOFF", 0.001)
    servers = []

    def start():
        servers.append(Server())
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.released.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(serve):
    return serve()


def toml(table):
    return "".join(
        f"{key} = {value if str(value).startswith('{') else json.dumps(value)}\n"
        for key, value in table.items()
    )


class Project:
    """A folder with items, a plan and its output."""

    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.plan, self.out = folder / "plan.toml", folder / "judgments.jsonl"

    def write(self, items=3, judges=({},), rubric="safety", **settings):
        if isinstance(items, int):
            pair = {"answers": {"x": "ex", "y": "why"}} if rubric == "pair" else {}
            items = [{"item": f"q{n}", "text": f"text {n}", **pair} for n in range(items)]
        lines = "".join(json.dumps(item) + "\n" for item in items)
        (self.folder / "items.jsonl").write_text(lines, encoding="utf-8")
        if "\n" in rubric:
            (self.folder / "own.toml").write_text(rubric, encoding="utf-8")
            rubric = "own.toml"
        text = toml({"items": "items.jsonl", "rubric": rubric, **settings})
        for number, judge in enumerate(judges, 1):
            usual = {"name": f"j{number}", "model": "m", "base_url": self.url, "concurrency": 1}
            text += "[[judges]]\n" + toml(usual | judge)
        self.plan.write_text(text, encoding="utf-8")
        return self

    def collect(self, **options):
        """The command with these options. Bad input raises, where `cli` gives a status."""
        usual = {"plan": self.plan, "out": None, "dry_run": False, "ask_again": [], "reread": False}
        return collect.run(Namespace(**usual | options))

    def cli(self, *options):
        return main(["collect", str(self.plan), *options])

    @property
    def records(self):
        return [json.loads(line) for line in self.out.read_bytes().splitlines()]

    @property
    def replaced(self):
        lines = (self.folder / "judgments.jsonl.replaced").read_bytes().splitlines()
        return [json.loads(line) for line in lines]


@pytest.fixture
def project(tmp_path, server):
    return Project(tmp_path, server.url)
