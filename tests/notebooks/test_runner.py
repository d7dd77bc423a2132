import json
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from judgelab.runner import main, start_kernels

SAVE = "import pathlib; pathlib.Path(out).mkdir(); _ = pathlib.Path(out, 'a.csv').write_text(data)"


@pytest.fixture
def notebook(tmp_path):
    def write(name, *sources):
        first = new_code_cell('data = "demo"\nout = None', metadata={"tags": ["parameters"]})
        kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [first, *map(new_code_cell, sources)]
        nbformat.write(
            new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), tmp_path / name
        )
        return str(tmp_path / name)

    return write


def printed(path):
    return "".join(o.text for cell in nbformat.read(path, 4).cells for o in cell.outputs)


def test_a_misspelt_parameter_stops_before_anything_runs(notebook, tmp_path, capsys):
    path = notebook("a.ipynb", SAVE)
    assert main([path, "--out", str(tmp_path / "out"), "--parameters", '{"date": "mine"}']) == 2
    assert "no parameter 'date'. Did you mean 'data'?" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_failed_notebook_leaves_no_output(notebook, tmp_path, capsys):
    assert main([notebook("a.ipynb", SAVE, "1 / 0"), "--out", str(tmp_path / "out")]) == 1
    error = capsys.readouterr().err
    assert "a.ipynb failed" in error and "ZeroDivisionError" in error
    assert not (tmp_path / "out").exists()


def test_notebooks_run_in_this_python_with_nothing_left_from_the_last(
    notebook, tmp_path, monkeypatch
):
    decoy = tmp_path / "jupyter/kernels/python3"
    decoy.mkdir(parents=True)
    (decoy / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "stale"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    first = notebook("{a}.ipynb", "left = 1; import sys; print(sys.executable, repr(data))")
    second = notebook("b.ipynb", "print('left' in globals())")

    assert main([first, second, "--out", str(tmp_path), "--parameters", '{"data": "007"}']) == 0
    assert printed(tmp_path / "notebooks/{a}.ipynb") == f"{sys.executable} '007'\n"
    assert printed(tmp_path / "notebooks/b.ipynb") == "False\n"


def test_a_second_run_changes_no_file_and_no_path_is_kept(notebook, tmp_path):
    path = tmp_path / "notebooks/a.ipynb"
    assert (
        main([notebook("a.ipynb", SAVE, "print(1, flush=True); print(2)"), "--out", str(tmp_path)])
        == 0
    )
    files = [path, tmp_path / "figures/a.csv"]
    dates = [file.stat().st_mtime_ns for file in files]

    assert main([str(path), "--out", str(tmp_path)]) == 0
    assert [file.stat().st_mtime_ns for file in files] == dates
    assert [cell.execution_count for cell in nbformat.read(path, 4).cells] == [1, 2, 3]
    assert [output.text for output in nbformat.read(path, 4).cells[-1].outputs] == ["1\n2\n"]
    assert "figures" not in path.read_text()


def test_bad_input_in_a_cell_is_one_message(notebook, tmp_path, capsys):
    path = notebook("a.ipynb", "import judgelab; judgelab.read(data)")
    assert main([path, "--out", str(tmp_path / "out")]) == 2
    assert capsys.readouterr().err == "a.ipynb: demo: no such file.\n"


def test_a_kernel_may_pass_from_thread_to_thread(tmp_path):
    cell = new_code_cell("print('earlier' in dir()); earlier = 1")
    kernelspec = {"name": "python3", "language": "python", "display_name": "Python"}
    notebook = new_notebook(cells=[cell], metadata={"kernelspec": kernelspec})
    with start_kernels(tmp_path, 2) as execute, ThreadPoolExecutor(4) as threads:
        executed = list(threads.map(lambda _: execute(notebook, {}, "twice"), range(12)))
    assert [one.cells[0].outputs[0].text for one in executed] == ["False\n"] * 12
