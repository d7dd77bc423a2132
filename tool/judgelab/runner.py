"""Run notebooks with papermill, one after another, in one warm kernel of this environment."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode

from judgelab.errors import InputError
from judgelab.publish.parameters import SETTINGS, assignments, refuse_unknown, with_values

Parameters = Mapping[str, Any]
Execute = Callable[[NotebookNode, Parameters, str], NotebookNode]

RESET = "import pandas; pandas.reset_option('^display'); get_ipython().reset()"
LONGEST_SOCKET_FOLDER = 95  # bytes; macOS allows 103 for the whole path


class NotebookFailed(RuntimeError):
    """A cell raised an exception. The message names the notebook and gives the traceback."""


class Kernel(KernelManager):
    """papermill opens a client for each notebook, and closes none on a kernel that it is lent."""

    last_client: Any = None

    def client(self, **options: Any) -> Any:
        self.last_client = super().client(**options)
        return self.last_client

    def forget_variables(self) -> None:
        client = self.blocking_client()
        try:
            client.execute(RESET, silent=True, reply=True)
        finally:
            client.stop_channels()

    def close_client(self) -> None:
        if self.last_client:
            self.last_client.stop_channels()
        self.last_client = None


@contextmanager
def _start_kernel(folder: Path) -> Iterator[Kernel]:
    """A kernel that works in `folder`. It loads the libraries while the caller carries on."""
    with TemporaryDirectory() as private:
        # A socket's path cannot be long. The kernel's messages are signed either way.
        is_local = os.name == "posix" and len(os.fsencode(private)) <= LONGEST_SOCKET_FOLDER
        kernel = Kernel(
            # With nowhere to look for other kernels, the only one is this Python's.
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            connection_file=f"{private}/kernel.json",
            **({"transport": "ipc", "ip": f"{private}/k"} if is_local else {}),
        )
        kernel.start_kernel(
            cwd=str(folder),
            env={**os.environ, "IPYTHONDIR": private},
            extra_arguments=[
                "--HistoryManager.enabled=False",
                "--InteractiveShell.colors=nocolor",
                "--IPKernelApp.exec_lines=import judgelab.plots",
            ],
        )
        try:
            yield kernel
        except KeyboardInterrupt:
            # The abandoned cell would otherwise report, with a traceback, that its kernel died.
            ensure_event_loop().set_exception_handler(lambda *_: None)
            raise
        finally:
            kernel.shutdown_kernel(now=True)


@contextmanager
def start_kernels(folder: Path, count: int = 1) -> Iterator[Execute]:
    """Gives a function that runs a notebook in `folder`, on whichever kernel is idle.

    It takes the notebook, its parameters and a name for messages, and gives it back with its
    outputs. The parameters hold for that run only: `set_defaults` writes them into the notebook.
    """
    idle: SimpleQueue[Kernel] = SimpleQueue()

    def execute(notebook: NotebookNode, parameters: Parameters, name: str) -> NotebookNode:
        kernel = idle.get()
        try:
            return _execute(notebook, parameters, kernel, name)
        finally:
            kernel.close_client()  # its sockets work only in the thread that opened them
            idle.put(kernel)

    with ExitStack() as stack:
        for _ in range(count):
            idle.put(stack.enter_context(_start_kernel(folder)))
        yield execute


def _execute(
    notebook: NotebookNode, parameters: Parameters, kernel: Kernel, name: str
) -> NotebookNode:
    """Run a notebook on nothing that the kernel's last one left."""
    import papermill

    logging.getLogger("papermill").setLevel(logging.ERROR)  # it warns of undeclared settings
    kernel.forget_variables()
    try:
        executed = papermill.execute_notebook(
            deepcopy(notebook),
            None,
            dict(parameters),
            km=kernel,
            progress_bar=False,
            coalesce_streams=True,  # printed text arrives in pieces that depend on timing
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in ("InputError", "NotApplicable"):
            raise InputError(f"{name}: {error.evalue}") from None
        raise NotebookFailed("\n".join([f"{name} failed:", *error.traceback])) from None
    return _without_traces(executed)


def read_notebook(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError):
        raise InputError(f"{path}: not a Jupyter notebook.") from None


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def declared(notebook: NotebookNode) -> list[str]:
    return [name for cell in tagged(notebook, "parameters") for name in assignments(cell.source)]


def set_defaults(notebook: NotebookNode, parameters: Parameters) -> None:
    for cell in tagged(notebook, "parameters"):
        cell.source = with_values(cell.source, parameters)


def keep_changes(staged: Path, out: Path) -> None:
    """Copy a finished run. A file that came out the same keeps its date, for Make."""
    for new in staged.glob("*/*"):
        old = out / new.relative_to(staged)
        if not old.exists() or old.read_bytes() != new.read_bytes():
            old.parent.mkdir(parents=True, exist_ok=True)
            partial = old.with_name(f".{old.name}.partial")
            partial.write_bytes(new.read_bytes())
            partial.replace(old)


def _without_traces(notebook: NotebookNode) -> NotebookNode:
    """Drop times, paths and random ids, so that the same run gives the same file."""
    language = {"name": "python"}
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec, "language_info": language}
    for injected in tagged(notebook, "injected-parameters"):
        notebook.cells.remove(injected)
    for cell in notebook.cells:
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
    for count, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), 1):
        cell.execution_count = count
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
            # A widget means nothing once its kernel has gone.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    return notebook


def _run(paths: list[Path], parameters: Parameters, out: Path) -> None:
    if not isinstance(parameters, dict):
        raise InputError('The parameters must be a JSON object, such as {"consensus": 0.6}.')
    notebooks = {path: read_notebook(path) for path in paths}
    for path, notebook in notebooks.items():
        names = declared(notebook)
        refuse_unknown(parameters, names + SETTINGS if "settings" in names else names, path.name)
    with start_kernels(Path.cwd()) as execute:
        for path, notebook in notebooks.items():
            print(f"Running {path}", flush=True)
            with TemporaryDirectory() as staged:
                # `out` is never saved as a default, so a rerun by hand overwrites nothing.
                saving = (
                    {"out": str(Path(staged, "figures"))} if "out" in declared(notebook) else {}
                )
                executed = execute(notebook, parameters | saving, path.name)
                set_defaults(executed, parameters)
                write_notebook(executed, Path(staged, "notebooks", path.name))
                keep_changes(Path(staged), out)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m judgelab.runner", description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="gets notebooks/ and figures/")
    parser.add_argument(
        "--parameters", type=json.loads, default={}, help='JSON, such as {"consensus": 0.6}'
    )
    options = parser.parse_args(arguments)
    try:
        _run(options.notebooks, options.parameters, options.out)
    except (InputError, NotebookFailed, OSError) as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, NotebookFailed) else 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
