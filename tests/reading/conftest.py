import shlex

import pytest

from judgelab.cli import main, summary
from judgelab.cli.options import read_data
from judgelab.errors import InputError
from judgelab.reading import read


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def cells():
    """A frame's rows as tuples, with None for a missing value."""

    def of(frame, *names):
        chosen = frame[list(names)].astype(object)
        rows = [tuple(row) for row in chosen.where(chosen.notna(), None).to_numpy()]
        return [row[0] for row in rows] if len(names) == 1 else rows

    return of


@pytest.fixture(scope="session")
def intake():
    """Judgments, missing, out of scale and duplicates."""
    counts = ["n_judgments", "n_missing", "n_out_of_scale", "n_duplicates"]
    return lambda frame: tuple(frame[counts].sum())


@pytest.fixture(scope="session")
def refusal():
    """The message with which `read` refuses its input."""

    def of(*sources, **settings):
        with pytest.raises(InputError) as caught:
            read(*sources, **settings)
        return caught.value.message

    return of


@pytest.fixture
def pasted(capsys, monkeypatch, tmp_path):
    """Run a command line. If it stops, paste the first command offered that has `choosing` in it.

    Gives the frame and the message.
    """
    monkeypatch.chdir(tmp_path)
    frames = []
    monkeypatch.setattr(summary, "run", lambda options: frames.append(read_data(options)) or 0)

    def run(line, choosing=""):
        message = ""
        if main(["summary", *shlex.split(line)]):
            message = capsys.readouterr().err
            print(message)
            offers = [x for x in message.splitlines() if x.startswith("    judgelab ")]
            chosen = [offer for offer in offers if choosing in offer]
            assert chosen
            assert main(shlex.split(chosen[0])[1:]) == 0
        return frames.pop(), message

    return run
