"""What every notebook needs: its data, toy cases, and a way to show and save results."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

import judgelab
from judgelab import plots
from judgelab.analyses.core.panel import SharedFrame
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.notices import notices
from judgelab.errors import InputError, NotApplicable, as_keywords, in_python
from judgelab.frame import source_of, study_of
from judgelab.publish.display import MAX_ROWS, bullets, grid, paragraph, records
from judgelab.publish.headers import leading_names
from judgelab.publish.parameters import FRAME_FILE, SETTINGS, typed_parameters
from judgelab.publish.printed import worst_first
from judgelab.publish.spreadsheet import as_csv

Data = str | Path | pd.DataFrame | Sequence[str | Path]


def load(data: Data, settings: dict[str, Any] | None = None, **named: Any) -> pd.DataFrame:
    """`judgelab.read`, from a notebook. Given its `settings`, it adds any other that was typed in
    the parameters cell. A named setting that is None is not given.

    It makes all relative paths start from one folder: the notebook's own if `data` is there, and
    otherwise the one above notebooks/.
    """
    shell = get_ipython()
    if shell:
        for name in typed_parameters(shell.user_ns["In"]) if settings is not None else ():
            if name in SETTINGS:
                named.setdefault(name, shell.user_ns.get(name))
            else:
                say(f"“{name}” is not a setting, so it has no effect on the tables.")
        os.chdir(_start_folder(data, Path(shell.starting_dir)))
    if isinstance(data, str) and data == FRAME_FILE:
        return SharedFrame(pd.read_pickle(data))  # in a report, nobody edits it
    given = {name: value for name, value in named.items() if value is not None}
    return judgelab.read(data, **(settings or {}) | given)


def toy(**answers: Sequence[Any]) -> pd.DataFrame:
    """Made-up judgments from one list per judge: labels, scores, or a record's fields.

    >>> len(toy(a=["yes", "no"], b=["yes", "yes"]))
    4
    """

    def fields(answer: Any) -> dict[str, Any]:
        if isinstance(answer, str):
            return {"label": answer}
        return answer if isinstance(answer, dict) else {"scores": {"score": answer}}

    rows = [
        {"item": f"item-{number}", "judge": judge, **fields(answer)}
        for judge, given in answers.items()
        for number, answer in enumerate(given, 1)
    ]
    return judgelab.read(pd.DataFrame(rows))


def describe(frame: pd.DataFrame) -> None:
    """Name the frame's files, what each column was read as and the settings; show some records."""
    source, settings = source_of(frame), study_of(frame).stated()
    settings.pop("provenance", None)  # the notices give it
    files = ", ".join(Path(file).as_posix() for file in source.files) or "a DataFrame"
    roles = {row["column"]: row["role"] for row in source.roles}
    read_as = [f"{name} → {role}" for name, role in roles.items()]
    lines = [
        f"Read {files}.",
        f"Columns and their roles: {', '.join(read_as)}.",
        f"Settings: {as_keywords(settings) or 'the defaults'}.",
        *map(in_python, notices(Evidence(frame))),
    ]
    display(bullets(lines))
    display(records(frame))


def say(text: str) -> None:
    """Show a computed sentence."""
    display(paragraph(text))


def show(table: pd.DataFrame, *columns: str, caption: str = "") -> None:
    """Show a table, or the named columns with their intervals."""
    display(grid(_narrowed(table, columns) if columns else table, caption))


def draw(figure: Figure, provenance: str | None = None) -> None:
    """Show a figure, marked with where its data comes from."""
    _draw(figure, provenance, narrow=False)


@contextmanager
def if_it_fits() -> Iterator[None]:
    """Around a table that only some data has: say what it needs, and go on with the notebook."""
    try:
        yield
    except NotApplicable as reason:
        say(f"Skipped: this step {reason}.")


class Results:
    """Shows tables and figures, marked with their provenance, and saves them if `out` is given."""

    def __init__(
        self, frame: pd.DataFrame, out: str | Path | None = None, in_report: bool = False
    ) -> None:
        self.provenance = study_of(frame).provenance
        self.out = Path(out).expanduser() if out else None
        self.in_report = in_report
        self.has_table = self.has_interval = False

    def save(self, name: str, table: pd.DataFrame) -> None:
        """Save a table as `name`.csv without showing it."""
        self.has_table = True
        self.has_interval |= bool(table.filter(regex="_low$").notna().any(axis=None))
        if self.out:
            _write(self.out / f"{name}.csv", as_csv(table, self.provenance))

    def table(
        self, name: str, table: pd.DataFrame, *views: str, first: str = "", rows: int = MAX_ROWS
    ) -> None:
        """Save the whole table as `name`.csv, and show its first `rows`.

        Each of the `views` lists columns to show together. `first` says which rows lead:
        "lowest kappa", "highest rate", or "largest gap" for the furthest from zero.
        """
        self.save(name, table)
        # A notebook is read apart from its `out`, which it is never saved with.
        rest = f"{name}.csv has them all." if self.out and self.in_report else ""
        caption = f"{self.provenance.rstrip('.')}." if self.provenance else ""
        ordered = worst_first(table, first)
        main, *further = [_narrowed(ordered, view.split()) for view in views] or [ordered]
        display(grid(main, caption, rest, rows))
        for view in further:
            view = view.drop(columns="note", errors="ignore")
            added = view.drop(columns=main.columns, errors="ignore")
            if (added.notna() & (added != "")).any(axis=None):
                display(grid(view, caption, rest, rows))

    def figure(self, name: str, figure: Figure) -> None:
        """Show a figure, and save it as `name`.svg."""
        svg = _draw(figure, self.provenance, narrow=self.in_report)
        if self.out:
            _write(self.out / f"{name}.svg", svg)

    def findings(self, found: pd.DataFrame) -> None:
        """Show the rows of `judgelab.findings` as sentences."""
        lines = [in_python(f"{row.sentence} {row.next_step}".strip()) for row in found.itertuples()]
        if lines:
            display(bullets(lines, "judgelab.findings(frame) has them all."))
        elif self.has_interval:
            say("Nothing in the tables above calls for a remark.")
        elif self.has_table:
            say("There is too little data for a finding: no value above has an interval.")
        else:
            say("Nothing was analysed: no table of this notebook fits the data.")


def _draw(figure: Figure, provenance: str | None, narrow: bool) -> str:
    """Returns the SVG. With `narrow`, a drawing for a phone travels in the output's metadata."""
    plots.footnote(figure, provenance)
    svg = plots.to_svg(figure)
    metadata = {"narrow": plots.to_svg(plots.narrow(figure))} if narrow else {}
    shown = {"image/svg+xml": svg, "text/plain": plots.alt_text(figure)}
    display(shown, metadata=metadata, raw=True)
    return svg


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def _start_folder(data: Data, own: Path) -> Path:
    paths = [data] if isinstance(data, str | Path | pd.DataFrame) else data
    named = [Path(path) for path in paths if not isinstance(path, pd.DataFrame)]
    is_here = any(not path.is_absolute() and (own / path).exists() for path in named)
    return own.parent if own.name == "notebooks" and not is_here else own


def _narrowed(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Those of the columns that the table has, with their intervals and what tells rows apart."""
    names = leading_names(columns)
    if "system" not in columns:
        names.append("system")
    if "axis" not in columns and "axis" in table and table["axis"].nunique() > 1:
        names.append("axis")
    if "next_step" in table:
        table = table.assign(next_step=table["next_step"].map(in_python))
    wanted = [f"{name}{end}" for name in columns for end in ("", "_low", "_high")]
    return table.filter(list(dict.fromkeys([*names, *wanted, "note"])))
