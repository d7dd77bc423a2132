"""What `make` does with the notebooks: store their outputs, and fill figures/.

figures/ feeds the paper, so it must follow from the records below and from nothing that someone
typed into a notebook. Each notebook's files are checked against the package's. A notebook that was
pointed elsewhere, or gives other results, is left as it is, and the package's files are used.
"""

import argparse
import ast
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import judgelab
from judgelab import plots, runner
from judgelab.analyses import ANALYSES
from judgelab.frame import study_of
from judgelab.publish.parameters import assignments
from judgelab.publish.spreadsheet import as_csv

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
}


def files_from_the_records(name):
    """The text of each table and figure of a notebook, by file name, with no notebook involved."""
    analysis = next((one for one in ANALYSES if one.notebook == name), None)
    if analysis is None:
        return {}
    frame = judgelab.read(RECORDS[name])
    study, tables, files = study_of(frame), {}, {}
    conclusions = (judgelab.verdict, judgelab.findings) if analysis.name == "verdict" else ()
    for compute in analysis.tables + analysis.item_tables + conclusions:
        with suppress(judgelab.NotApplicable):
            tables[compute.__name__] = compute(frame)
    for table in tables:
        files[f"{table}.csv"] = as_csv(tables[table], study.provenance)
        if figure := plots.figure_of(table, tables, study):
            plots.footnote(figure, study.provenance)
            files[f"{table}.svg"] = plots.to_svg(figure)
    return files


def is_pointed_elsewhere(notebook, records):
    defaults = {"data": records, "settings": {}, "in_report": False}  # and None for every other
    return bool(runner.tagged(notebook, "injected-parameters")) or any(
        ast.unparse(value) != repr(defaults.get(name))
        for cell in runner.tagged(notebook, "parameters")
        for name, value in assignments(cell.source).items()
    )


def build(path, execute, staged):
    notebook, figures = runner.read_notebook(path), staged / "figures"
    expected = files_from_the_records(path.stem)
    if is_pointed_elsewhere(notebook, RECORDS[path.stem]):
        return leave(path, "has other parameters", expected, staged)
    parameters = {"out": str(figures)} if expected else {}
    executed = execute(notebook, parameters, path.name)
    if {file.name: file.read_text(encoding="utf-8") for file in figures.glob("*")} != expected:
        return leave(path, "gives other results than the package", expected, staged)
    if runner.read_notebook(path) == notebook:  # nobody has saved it in the meantime
        runner.write_notebook(executed, staged / "notebooks" / path.name)


def leave(path, why, expected, staged):
    print(f"  {path.name} {why}. It is left as it is, and figures/ comes from the records.")
    figures = staged / "figures"
    figures.mkdir(exist_ok=True)
    for file in figures.iterdir():
        file.unlink()
    for name, text in expected.items():
        (figures / name).write_text(text, encoding="utf-8", newline="\n")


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
                    build(path, execute, Path(staged))
                    runner.keep_changes(Path(staged), Path())
    except (judgelab.InputError, runner.NotebookFailed, OSError) as error:
        return str(error)
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
