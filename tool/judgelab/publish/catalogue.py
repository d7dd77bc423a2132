"""Which tables the report and the paper show, and how. Their words are in catalogue.toml."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import pandas as pd

from judgelab.analyses import ANALYSES
from judgelab.analyses.quantities import measures_of
from judgelab.conclusions.verdict import heading, outcome
from judgelab.conclusions.words import Style
from judgelab.plots.comparisons import rivals
from judgelab.plots.names import shortened
from judgelab.plots.planning import distinct_effects, per_item
from judgelab.plots.reference import on_own_scale
from judgelab.publish.printed import (
    BLANK,
    UNDEFINED,
    Formats,
    PrintedTable,
    is_all_blank,
    printed_cells,
    with_intervals,
)
from judgelab.publish.summary import Summary

WORDING = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
ON_SYSTEMS = {
    "system_scores",
    "system_differences",
    "category_scores",
    "judge_rankings",
    "win_rate",
}
ON_SLOTS = {"position_split", "option_usage", "slot_overlap"}
LONGEST_NAME = 60


@dataclass(frozen=True)
class Entry:
    """One table in catalogue.toml, which explains the fields."""

    title: str = ""
    caption: str = ""
    names: str = ""
    columns: str = ""
    more: str = ""
    first: str = ""
    rows: int = 40
    headers: dict[str, str] = field(default_factory=dict)
    points: list[str] = field(default_factory=list)
    brackets: str = "Brackets hold 95% intervals."
    figure: str = ""
    method: str = ""
    limit: str = ""

    @property
    def is_printed(self) -> bool:
        """Whether the report prints the table, and not only its plot."""
        return bool(self.columns or self.more)


@dataclass(frozen=True)
class Part:
    """An analysis, with the names of those of its tables that apply."""

    name: str
    title: str
    notebook: str
    tables: list[str]


ENTRIES = {name: Entry(**words) for name, words in WORDING["tables"].items()}


def entry_of(name: str, summary: Summary) -> Entry:
    """A table that has no entry is printed whole."""
    whole = Entry(caption=f"{header(name)}.", more=" ".join(summary.tables[name].columns))
    return ENTRIES.get(name, whole)


def parts_of(summary: Summary) -> Iterator[Part]:
    """The analyses that have something to show of this data, in reading order."""
    hidden: set[str] = set()
    has_pairs = summary.shape == "verdicts"
    if not summary.opening.systems:  # such systems are only the two sides of each pair
        hidden |= ON_SYSTEMS | {"corrected_rate", "labels_saved"} if has_pairs else ON_SYSTEMS
    if has_pairs and summary.study.shuffled:
        hidden |= ON_SLOTS
    if summary.shape == "scores" and "overall" in summary.tables:  # which has the same means
        hidden.add("corrected_rate")
    shown = {name for name in summary.tables.keys() - hidden if len(_for_a_reader(name, summary))}
    analyses = {analysis.name: analysis for analysis in ANALYSES}
    for main in dict.fromkeys([*WORDING["order"], *analyses]):
        analysis = analyses[main]
        own = dict.fromkeys([main, *(table.__name__ for table in analysis.tables)])
        if names := [name for name in own if name in shown]:
            title = entry_of(names[0], summary).title or analysis.title
            yield Part(main, title, analysis.notebook, names)


def laid_out(name: str, summary: Summary, *, more: bool = False) -> PrintedTable:
    """The entry's columns, under its headers and caption, worst row first."""
    entry = entry_of(name, summary)
    table = worst_first(_for_a_reader(name, summary), entry.first)
    names, formats = row_names(entry, table), formats_of(entry, table)
    if "axis" in names and table["axis"].nunique() < 2 and not summary.evidence.task.has_questions:
        names.remove("axis")
    wanted = f"{entry.columns} {entry.more} note" if more else entry.columns
    columns = [column + end for column in wanted.split() for end in ("", "_low", "_high")]
    shown = table.filter(list(dict.fromkeys(names + columns))).head(entry.rows)
    for column in shown[names].select_dtypes(exclude="number"):
        shown[column] = shortened(shown[column].astype(object).fillna(""), LONGEST_NAME)
    cells = with_intervals(printed_cells(shown, formats))
    cells = cells[[column for column in cells if not is_all_blank(cells[column])]]

    def head(column: str) -> str:
        words = entry.headers.get(column) or header(column)
        return f"{words}, in points" if formats.get(column) is as_points else words

    names, values = [x for x in names if x in cells], cells.drop(columns=names, errors="ignore")
    caption = [entry.caption.format(study=summary.study)]
    if "winning_rate" in values:
        caption.append(ENTRIES["alt_test"].caption)
    for column in values.columns.intersection(WORDING["said_once"]):
        if printed_cells(table[[column]].drop_duplicates()).size == 1:
            caption.append(f"{head(column)}: {values.pop(column).iloc[0]}.")
    if values.map(lambda cell: cell.endswith("]")).any(axis=None):
        caption.append(entry.brackets)
    if (values == UNDEFINED).any(axis=None):
        caption.append("A dash is a value that the records do not define.")
    if len(shown) < len(table):
        caption.append(f"The first {len(shown)} of {len(table):,} rows.")
    labels = [" · ".join(x for x in row if x not in BLANK) for row in cells[names].to_numpy()]
    return PrintedTable(
        caption=" ".join(caption),
        head=[" · ".join(dict.fromkeys(map(_naming_header, names))), *map(head, values.columns)],
        rows=[[x or "All", *row] for x, row in zip(labels, values.to_numpy(), strict=True)],
        left=[True, *(table[column].dtype.kind not in "iuf" for column in values)],
    )


def header(column: str) -> str:
    """
    >>> header("with_panel"), header("n_out_of_scale")
    ('Agreement with the others', 'Out of scale')
    """
    return (
        WORDING["headers"].get(column) or column.removeprefix("n_").replace("_", " ").capitalize()
    )


def _naming_header(column: str) -> str:
    """Both members of a pair stand under one word."""
    stem, _, side = column.rpartition("_")
    return WORDING["plurals"][stem] if side in ("a", "b") else header(column)


def row_names(entry: Entry, table: pd.DataFrame) -> list[str]:
    """The columns that tell a table's rows apart."""
    leading = takewhile(WORDING["row_names"].__contains__, table.columns)
    later = table.columns.intersection(["axis", *entry.names.split()])
    return list(dict.fromkeys([*leading, *later]))


def worst_first(table: pd.DataFrame, first: str) -> pd.DataFrame:
    """Rows in the order "lowest kappa", "highest rate" or "largest gap", which ignores the sign."""
    end, _, columns = first.partition(" ")
    key = abs if end == "largest" else None
    return table.sort_values(
        [x for x in columns.split() if x in table],
        ascending=end == "lowest",
        key=key,
        kind="stable",
    )


def formats_of(entry: Entry, table: pd.DataFrame) -> Formats:
    formats: dict[str, Style] = dict.fromkeys(WORDING["percentages"], "{:z.1%}".format)
    formats |= dict.fromkeys(WORDING["tenths"], "{:z,.1f}".format)
    formats |= dict.fromkeys(entry.points, as_points)
    has_means = "kind" in table and (table["kind"] == "mean").any()
    return {x: formats[x] for x in formats if not (has_means and x in WORDING["shares_or_means"])}


def as_points(share: float) -> str:
    return f"{100 * share:z,.1f}".replace("-", "−")


def turned_round(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each pair with its members exchanged, which negates a difference and its interval."""
    other = {"a": "b", "b": "a", "low": "high", "high": "low"}
    turned = pairs.assign(**-pairs.filter(like="difference"))
    ending = r"(?<=_)[ab]$|(?<=difference_)(low|high)$"
    return turned.rename(columns=lambda name: re.sub(ending, lambda end: other[end[0]], name))


def _for_a_reader(name: str, summary: Summary) -> pd.DataFrame:
    """A table on the user's scale, without the rows or names that would only repeat others."""
    table = summary.tables[name]
    match name:
        case "corrected_rate":
            return on_own_scale(table, summary.study)
        case "covariate_effects":
            return distinct_effects(table)
        case "system_scores" | "overall":
            is_opinion = not table["corrected"].any()  # then the judges' score is the score
            return rivals(table.filter(regex="^(?!judges_score)") if is_opinion else table)
        case "system_differences" if not summary.study.baseline:
            behind = table["difference"] < 0
            return pd.concat([table[~behind], turned_round(table[behind])])
        case "designs":
            kinds = measures_of(summary.evidence.frame).set_index("axis")["kind"]
            ends = {f"plus_minus{x}": table[f"width{x}"] / 2 for x in ("", "_low", "_high")}
            return table.assign(design=per_item(table), kind=table["axis"].map(kinds), **ends)
        case "judge_against_person":
            return _judges_against_people(summary)
        case "verdict":
            table = table[table["scope"] != "release"].reset_index(drop=True)  # no agreement
            rows = list(table.itertuples())
            subjects = pd.DataFrame({"subject": map(heading, rows), "verdict": map(outcome, rows)})
            return subjects.join(table.filter(regex="^(value|threshold)"))
        case "mde_table" if table["p"].nunique() == 1:
            halves = table[table["half_the_data"]].nlargest(1, "n_per_group")
            sizes = pd.concat([table[~table["half_the_data"]], halves])
            sizes = sizes.drop(columns="judge").drop_duplicates(["n_per_group", "mde_80"])
            return sizes.sort_values("n_per_group")
    return table


def _judges_against_people(summary: Summary) -> pd.DataFrame:
    """What a referee asks for, in one table: our comparison and verdict, and the published test."""
    evidence = summary.evidence
    table, keys = evidence.with_axis("judge_against_person"), ["judge", "axis"]
    if "alt_test" in summary.tables:
        test = evidence.with_axis("alt_test")[[*keys, "winning_rate", "advantage"]]
        table = table.merge(test, "outer", keys)
    rows = summary.tables["verdict"].query("scope == 'reference'")
    axis = rows["axis"].fillna(evidence.task.axes[0])
    verdicts = rows.assign(
        judge=rows["name"], axis=axis, verdict=[*map(outcome, rows.itertuples())]
    )
    table = table.merge(verdicts[[*keys, "verdict"]], "left", keys)
    table = table.sort_values(["axis", "difference"], ascending=[True, False], kind="stable")
    # To fit a page, only the difference keeps its interval: that is what decides.
    return table.filter(["axis", "judge", *ENTRIES["judge_against_person"].columns.split()]).join(
        table[["difference_low", "difference_high"]]
    )
