"""Which tables the report and the paper show, and how. Their words are in catalogue.toml."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

import pandas as pd

from judgelab.analyses import ANALYSES, Analysis
from judgelab.conclusions.verdict import heading, outcome
from judgelab.frame import Shape
from judgelab.plots.names import shortened
from judgelab.plots.reference import on_own_scale
from judgelab.plots.sample_size import distinct_effects
from judgelab.publish import headers
from judgelab.publish.printed import UNDEFINED, Formats, PrintedTable, printed, worst_first
from judgelab.publish.summary import Summary
from judgelab.study import Study

WORDING = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
ON_SYSTEMS = ("system_scores", "system_differences", "judge_rankings", "win_rate")
ON_SLOTS = ("position_split", "option_usage", "slot_overlap")


@dataclass(frozen=True)
class Entry:
    """One table in catalogue.toml, which explains the fields."""

    caption: str = ""
    columns: str = ""
    more: str = ""
    first: str = ""
    rows: int = 40
    headers: dict[str, str] = field(default_factory=dict)
    points: list[str] = field(default_factory=list)
    means: bool = False
    figure: str = ""
    method: str = ""


ENTRIES = {name: Entry(**words) for name, words in WORDING["tables"].items()}


def entry_of(name: str, table: pd.DataFrame) -> Entry:
    return ENTRIES.get(name) or Entry(f"{headers.header(name)}.", more=" ".join(table.columns))


def is_printed(name: str) -> bool:
    """Whether the report prints the table, and not only its plot."""
    return name not in ENTRIES or bool(ENTRIES[name].columns or ENTRIES[name].more)


def tables_by_analysis(summary: Summary) -> Iterator[tuple[Analysis, dict[str, pd.DataFrame]]]:
    """The analyses in reading order, each with those of its tables that apply to this data."""
    hidden: set[str] = set()
    has_pairs = summary.shape == "verdicts"
    if not summary.opening.systems:  # such systems are only the two sides of each pair
        hidden |= {*ON_SYSTEMS, "corrected_rate"} if has_pairs else set(ON_SYSTEMS)
    if has_pairs and summary.study.shuffled:
        hidden |= set(ON_SLOTS)
    tables = {name: t for name, t in summary.tables.items() if len(t) and name not in hidden}
    analyses = {analysis.name: analysis for analysis in ANALYSES}
    for main in dict.fromkeys([*WORDING["order"], *analyses]):
        names = [main, *(table.__name__ for table in analyses[main].tables)]
        yield analyses[main], {name: tables[name] for name in names if name in tables}


def laid_out(name: str, summary: Summary, *, more: bool = False) -> PrintedTable:
    """The entry's columns, under its headers and caption, worst row first."""
    table = _for_a_reader(name, summary.tables[name], summary.study)
    entry, formats = entry_of(name, table), formats_of(name, table, summary.shape)
    table = worst_first(table, entry.first)
    names = row_names(table)
    if "axis" in names[1:] and table["axis"].nunique() < 2:
        names.remove("axis")
    wanted = f"{entry.columns} {entry.more} note" if more else entry.columns
    columns = [column + end for column in wanted.split() for end in ("", "_low", "_high")]
    shown = table.filter(list(dict.fromkeys(names + columns))).head(entry.rows)
    for column in shown[names].select_dtypes(exclude="number"):
        shown[column] = shortened(shown[column].astype(object).fillna(""), 60)

    def header(column: str) -> str:
        words = entry.headers.get(column) or headers.header(column)
        return f"{words}, in points" if formats.get(column) is _points else words

    result = printed(shown, names, formats, header)
    caption, cells = (
        [entry.caption.format(study=summary.study)],
        [cell for row in result.rows for cell in row[1:]],
    )
    if any("[" in cell for cell in cells):
        caption.append("Brackets hold 95% intervals.")
    if UNDEFINED in cells:
        caption.append("A dash is a value that the records do not define.")
    if len(shown) < len(table):
        caption.append(f"The first {len(shown)} of {len(table):,} rows.")
    return replace(result, caption=" ".join(caption))


def row_names(table: pd.DataFrame) -> list[str]:
    """The columns that tell a table's rows apart."""
    leading = takewhile(headers.ROW_NAMES.__contains__, table.columns)
    later = table.columns.intersection(["axis", "design", "n_per_group"])
    return list(dict.fromkeys([*leading, *later]))


def formats_of(name: str, table: pd.DataFrame, shape: Shape) -> Formats:
    tenths: Formats = dict.fromkeys(WORDING["tenths"], "{:z.1f}".format)
    entry = entry_of(name, table)
    if entry.means and shape == "scores":
        return tenths
    points = dict.fromkeys(entry.points, _points)
    return {**tenths, **dict.fromkeys(WORDING["percentages"], "{:z.1%}".format), **points}


def _points(share: float) -> str:
    return f"{100 * share:z,.1f}"


def _for_a_reader(name: str, table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """A table on the user's scale, without the rows or names that would only repeat others."""
    if name == "corrected_rate":
        return on_own_scale(table, study)
    if name == "verdict":
        rows = list(table.itertuples())
        table = table.assign(verdict=list(map(outcome, rows)))
        subjects = pd.Index(map(heading, rows), name="subject")
        return table.drop(columns=["scope", "name", "axis"]).set_index(subjects).reset_index()
    if name == "mde_table" and table["p"].nunique() == 1:
        halves = table[table["half_the_data"]].nlargest(1, "n_per_group")
        sizes = pd.concat([table[~table["half_the_data"]], halves])
        sizes = sizes.drop(columns="judge").drop_duplicates(["n_per_group", "mde_80"])
        return sizes.sort_values("n_per_group")
    return distinct_effects(table) if name == "covariate_effects" else table
