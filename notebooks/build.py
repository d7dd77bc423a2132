"""What `make` does with the notebooks: store their outputs, and fill figures/.

figures/ feeds the paper, so it must follow from the records below and from nothing that someone
typed into a notebook. Each notebook's files are checked against the package's. A notebook that was
pointed elsewhere, or gives other results, is left as it is, and the package's files are used.
"""

import argparse
import ast
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import judgelab
from judgelab import runner
from judgelab.analyses import ANALYSES
from judgelab.publish.parameters import assignments

RECORDS = {
    "00_walkthrough": "data/simulated/panel.jsonl",
    "01_category_disagreement": "data/reconstructed/categories.jsonl",
    "02_axis_kappa": "data/reconstructed/pilot.jsonl",
    "03_axis_correlations": "data/reconstructed/pilot.jsonl",
    "04_iai_distribution": "data/reconstructed/pilot.jsonl",
    "05_noise_floor": "data/reconstructed/router.jsonl",
    "06_position_split": "data/reconstructed/router.jsonl",
    "07_mde_table": "data/reconstructed/router.jsonl",
    "08_judge_profile": "data/simulated/panel.jsonl",
    "09_judge_accuracy": "data/simulated/graded.jsonl",
    "10_ablation": "data/simulated/ablation.jsonl",
    "11_verdict": "data/simulated/graded.jsonl",
    "12_metric_checks": None,
    "13_system_scores": "data/simulated/systems.jsonl",
    "14_judge_differences": "data/simulated/graded.jsonl",
    "15_length_bias": "data/simulated/graded.jsonl",
    "16_designs": "data/simulated/planning.jsonl",
    "17_printed_figures": None,
}


def save_from_the_records(name, folder):
    """Write a notebook's tables and figures with no notebook involved."""
    for analysis in (one for one in ANALYSES if one.notebook == name):
        frame = judgelab.read(RECORDS[name])
        conclusions = (judgelab.verdict, judgelab.findings) if analysis.name == "verdict" else ()
        with redirect_stdout(None):  # which tables do not fit
            tables = judgelab.tables_that_fit(
                frame, *analysis.tables, *analysis.item_tables, *conclusions
            )
        judgelab.save(tables, folder, judgelab.study_of(frame))


def remove_obsolete(name, expected):
    """From figures/, the files of this notebook's tables that the records no longer give."""
    tables = [table for one in ANALYSES if one.notebook == name for table in one.tables]
    for file in [file for table in tables for file in Path("figures").glob(f"{table.__name__}.*")]:
        if file.name not in expected:
            file.unlink()


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*")}


def is_pointed_elsewhere(notebook, records):
    defaults = {"data": records, "settings": {}}  # and None for every other
    return bool(runner.tagged(notebook, "injected-parameters")) or any(
        ast.unparse(value) != repr(defaults.get(name))
        for cell in runner.tagged(notebook, "parameters")
        for name, value in assignments(cell.source).items()
    )


def build(path, execute, staged):
    """Fill `staged` with figures/ and notebooks/. Gives the reason if the notebook is left out."""
    notebook = runner.read_notebook(path)
    save_from_the_records(path.stem, staged / "figures")
    expected = contents(staged / "figures")
    remove_obsolete(path.stem, expected)
    if is_pointed_elsewhere(notebook, RECORDS[path.stem]):
        return "has other parameters"
    with TemporaryDirectory() as out:
        executed = execute(notebook, {"out": out} if expected else {}, path.name)
        if contents(Path(out)) != expected:
            return "gives other results than the package"
    if runner.read_notebook(path) == notebook:  # nobody has saved it in the meantime
        runner.write_notebook(executed, staged / "notebooks" / path.name)
    return None


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    paths = parser.parse_args(arguments).notebooks
    if missing := [one.notebook for one in ANALYSES if one.notebook not in RECORDS]:
        return f"Name the records for {missing[0]} in notebooks/build.py."
    try:
        with runner.start_kernels(Path.cwd()) as execute:
            # Any other notebook is someone's own, such as a copy to play in.
            for path in (path for path in paths if path.stem in RECORDS):
                print(f"Running {path}", flush=True)
                with TemporaryDirectory() as staged:
                    if why := build(path, execute, Path(staged)):
                        print(f"  It {why}. It is left as it is; figures/ comes from the records.")
                    runner.keep_changes(Path(staged), Path())
    except (judgelab.InputError, runner.NotebookFailed, OSError) as error:
        return str(error)
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
