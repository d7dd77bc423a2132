"""The `judgelab` command: a module per subcommand, whose docstring is its help."""

import argparse
import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from judgelab.cli import collect, init, paper, queue, report, summary
from judgelab.cli.remedy import command_with
from judgelab.errors import InputError, printable

COMMANDS = {
    "init": init,
    "summary": summary,
    "report": report,
    "paper": paper,
    "queue": queue,
    "collect": collect,
}
# 0 is success, and 1 a gate or a check that failed.
BAD_INPUT, CRASHED, INTERRUPTED, PIPE_CLOSED = 2, 70, 130, 141


def program() -> int:
    """`main` in a process of its own, which can be tuned for one short run."""
    # BLAS threads only spin on arrays this small, and take a core from other work. Kernels
    # inherit the variable.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threadpool_limits(1)
    # Imports make many objects and no garbage, and at exit there is no need to look for any.
    gc.freeze()
    gc.set_threshold(100_000)
    # glibc keeps freed memory in blocks up to the largest yet freed, at most 32 MB. Freeing one now
    # lets NumPy's temporary arrays reuse pages, where they would ask the system for new ones.
    bytes(31 * 2**20)
    # On Windows, redirected output would be in a code page that has no α.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        options = _parser().parse_args(words)
        if "settle" in options:
            options.settle(options)
        status = options.run(options)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # A reader such as `head` has seen enough; keep Python from flushing into the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except InputError as error:
        commands = (command_with(words, offer.settings) for offer in error.offers)
        _complain(error.message + error.details(commands))
        return BAD_INPUT
    except OSError as error:
        _complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        _complain("interrupted")
        return INTERRUPTED
    except Exception:
        _complain(f"crashed, through a fault of its own.\n{traceback.format_exc()}")
        return CRASHED


def _complain(message: str) -> None:
    print(f"judgelab: {printable(message)}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    question = "Can these LLM judges be trusted, and what can they measure?"
    parser = argparse.ArgumentParser("judgelab", description=question)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_options(command)
    return parser
