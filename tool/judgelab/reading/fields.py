"""A table's rows as lines: each field typed, and checked as far as one line can be."""

import json
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import LENGTHS, VERDICTS
from judgelab.reading.column import Column, is_prose
from judgelab.reading.gold.answers import without_skips
from judgelab.reading.labels import read_labels
from judgelab.reading.limits import check_limit
from judgelab.reading.lines import Lines, Remedy, stacked
from judgelab.reading.roles.assignment import ID_FIELDS, SUBJECT, Roles
from judgelab.reading.roles.unused import notes_on_unused
from judgelab.reading.scores import NULL
from judgelab.reading.table import located
from judgelab.reading.values import (
    BOOLEANS,
    Spellings,
    answers,
    constant,
    counts,
    grouped,
    is_nested,
    looked_up,
    recoded,
    shown,
    under,
)
from judgelab.reading.verdicts import read_verdicts
from judgelab.study import fold, suggest

_NO_WORD = re.compile(r"^(?!#).*[\d\[{]|^-?inf|.{99}", re.IGNORECASE)  # `#DIV/0!` is one
_TOTALS = ("total", "totals", "total:", "grand total")
_SUMMARIES = {*_TOTALS, "sum", "mean", "average", "avg", "overall", "median"}


def lines_of(roles: Roles, spellings: dict[str, Spellings]) -> Lines:
    """`spellings` are shared by the tables, so that each name keeps its first."""
    return _Reader(roles, spellings).lines


class _Reader:
    """Each row is a line until the answers are read, last."""

    def __init__(self, roles: Roles, spellings: dict[str, Spellings]) -> None:
        self.roles, self.paths, self.table = roles, roles.columns, roles.table
        self.study, self.spellings = roles.table.study, spellings
        self.lines = Lines([roles], np.arange(self.table.size))
        self.columns = self.lines.columns
        self.is_summary = self._summary_rows()
        self.kind = self._kind_of_answer()

        self._read_ids()
        self._read_axis_order()
        self._read_axes()
        self._read_gold()
        self._read_probabilities()
        self._read_meta()
        self._read_lengths()
        self._read_answers()
        self._mark_humans()
        self.lines.notes += notes_on_unused(roles)

    def _summary_rows(self) -> np.ndarray:
        """A spreadsheet's totals, and its averages if they come last. Neither names a judge."""
        table, found = self.table, np.zeros(self.table.size, bool)
        if not table.is_sheet:
            return found
        path = self.paths["item"] if table.find(self.paths["item"]) else next(iter(table.columns))
        first = table.ids(path)
        is_called_so = [name.lower() in _SUMMARIES for name in first.categories.tolist()]
        rows = np.flatnonzero(looked_up(first, is_called_so, False))
        for row in rows if len(rows) <= 3 * len(table.files) else ():
            name = str(first[row])
            nth, place = located(int(row), table.sizes)
            is_last = place + 3 >= table.sizes[nth]
            is_judged = self.roles.has_judge_column and not self.roles.ids("judge")[0].isna()[row]
            if (fold(name) in _TOTALS or is_last) and not is_judged:
                found[row] = True
                self.lines.notes.append(f"{table.short_name}: the row {name!r} is no item.")
        return found

    def _kind_of_answer(self) -> str:
        """What the cells are: `label`, `verdict` or `score`."""
        if named := [name for name in ("label", "verdict", "score") if name in self.paths]:
            return named[0]
        by_judge = [self.table[path] for path in self.roles.judges + self.roles.humans]
        by_judge += [self.table[path] for path in self.roles.systems.values()]
        columns = by_judge or list(self._flat("scores").values())
        if "scores" in self.paths or self.table.is_ours or not columns:
            return "score"
        if "slot_a" in self.paths and by_judge:
            return "verdict"
        if self.study.labels or self.study.ordered or self.study.scale:
            return "score" if self.study.scale else "label"
        parsed = [column.numbers(self.study) for column in columns]
        numbers = np.concatenate([x[~np.isnan(x) & ~self.is_summary] for x, _ in parsed])
        if len(numbers) < sum(wrong.sum() for _, wrong in parsed):
            return "verdict" if self.roles.is_pair else "label"
        if self.roles.is_pair and by_judge and np.isin(numbers, (0, 1, 2)).all():
            return "verdict"
        is_one_question = by_judge and "axis" not in self.paths
        return "label" if is_one_question and np.isin(numbers, (0, 1)).all() else "score"

    def _flat(self, field: str) -> dict[str, Column]:
        """The columns such as `meta.length`, by what follows the dot."""
        return {name: self.table[path] for name, path in under(self.paths, field).items()}

    def _nested(self, field: str) -> dict[str, Column]:
        """Those, and the ones inside an object called `meta`."""
        if field not in self.paths:
            return self._flat(field)
        column = self.table[self.paths[field]]
        bad = column.not_objects()
        advice = f"To ignore the field, give --column {field}=."
        remedy = {"columns": {field: ""}} if bad.mean() > 0.5 and field != "scores" else None
        self._reject(column, bad, "not a JSON object with each key once", advice, remedy)
        if field == "scores":
            check_limit("axes", len(column.keys), self.table.name, "Name some with --axes.")
        return column.children | self._flat(field)

    def _reject(
        self, column: Column, bad: np.ndarray, cause: str, advice: str = "", remedy: Remedy = None
    ) -> None:
        def message(row: int) -> str:
            return f"{column.header} is {shown(str(column.text[row]))}, {cause}"

        self.lines.reject(bad & ~self.is_summary, message, advice, remedy)

    def _require(self, field: str, rows: np.ndarray | bool = True) -> None:
        bad = self.columns[field].isna() & rows & ~self.is_summary[self.lines.rows]
        self.lines.reject(bad, lambda _: f"there is no {field}")

    def _scores(self, column: Column, is_gold: bool = False) -> np.ndarray:
        values, wrong = column.numbers(self.study)
        if is_gold and wrong.any():
            wrong[wrong] = ~without_skips(column.text[wrong]).isna()
        if (wrong := wrong | np.isinf(values)).any():
            words = list(counts(column.text[wrong]))
            are_words = len(words) <= 5 and not any(map(_NO_WORD.search, words))
            remedy = {"missing": [*self.study.missing, *words]} if are_words else None
            advice = "If it means no answer, give --missing WORD; for a number, --values OLD=NEW."
            self._reject(
                column, wrong, "not a number", advice, remedy if wrong.mean() < 0.5 else None
            )
        return values

    def _put(self, prefix: str, key: str, kind: str, values: Any) -> None:
        """Keep a column, merged with any whose name is the same but for its spelling."""
        name = f"{prefix}.{self.spellings[kind](key) or 'unnamed'}"
        if name in self.columns:
            old = self.columns[name]
            if isinstance(old, pd.Categorical) or isinstance(values, pd.Categorical):
                both = pd.Series(old, dtype=object).fillna(pd.Series(values, dtype=object))
                values = pd.Categorical(both.astype(str))
            else:
                old, values = np.asarray(old), np.asarray(values)
                clash = np.isfinite(old) & np.isfinite(values) & (old != values)
                self.lines.reject(clash, lambda _: f"{name} is given twice")
                values = np.fmax(old, values)
        self.columns[name] = values

    def _put_by_axis(self, prefix: str, values: np.ndarray, only_axis: str = "score") -> None:
        """Spread a long table's numbers over its axes, sparsely, since a line has only one."""
        if "axis" not in self.columns:
            return self._put(prefix, only_axis, "axis", values)
        axes = self.columns["axis"]
        self._require("axis", np.isfinite(values))
        for code, axis in enumerate(axes.categories):
            own = pd.arrays.SparseArray(np.where(axes.codes == code, values, np.nan))
            self._put(prefix, axis, "axis", own)

    def _read_ids(self) -> None:
        table = self.table
        for field in filter(self.paths.get, ID_FIELDS):
            path, kind = self.paths[field], "system" if field.startswith("slot") else field
            if field in ("item", "judge", "cluster"):
                self.columns[field] = table.ids(path)
                continue
            cells = table[path].text if table.find(path) else table.ids(path)
            if field == "axis":
                check_limit("axes", len(cells.categories), table.name, f"Is {path!r} the axis?")
            self.columns[field] = recoded(cells, self.spellings[kind])
        self._require("item")
        if "judge" in self.columns:
            self._require("judge")
        elif not self.roles.judges:
            self.columns["judge"] = constant("the judge", table.size)
        if "reason" in self.paths:
            reasons = table[self.paths["reason"]].text
            if not table.is_ours:
                reasons = recoded(reasons, lambda cell: None if is_prose(cell) else cell)
            self.columns["reason"] = reasons

    def _read_axis_order(self) -> None:
        def as_json(cell: str) -> str | None:
            if is_nested(cell):
                names = [str(name) for name in json.loads(cell)]
            else:
                names = [name.strip(" '\"") for name in re.split("[,;|]", cell.strip(" []"))]
            axes = list(filter(None, map(self.spellings["axis"], names)))
            return json.dumps(axes, ensure_ascii=False) if axes else None

        if "axis_order" in self.paths:
            self.columns["axis_order"] = recoded(self.table[self.paths["axis_order"]].text, as_json)

    def _read_axes(self) -> None:
        """Scores in an object, or in a column for each axis."""
        if self.kind != "score" and "scores" not in self.paths:
            return
        for axis, column in self._nested("scores").items():
            scores = self._scores(column)
            if (blank := np.isnan(scores)).any():
                is_asked = column.present if "scores" in self.paths else True
                scores = np.where(blank & is_asked, NULL, scores)
            self._put("score", axis, "axis", scores)

    def _read_gold(self) -> None:
        gold = self.table.find(self.paths.get("gold", ""))
        axes = list(self.lines.scores)
        if self.kind != "score":
            if gold:
                self.columns["gold"] = answers(gold.text, self.study, not self.table.is_ours)
        elif not gold or gold.keys:
            for axis, column in self._nested("gold").items():
                self._put("gold", axis, "axis", self._scores(column, is_gold=True))
        elif len(axes) <= 1:
            self._put_by_axis("gold", self._scores(gold, is_gold=True), *axes)
        elif gold.sample:
            raise InputError(
                f"{self.table.name}: {gold.header!r} holds one value, and there are several axes. "
                "Say which it is for, with --column gold.AXIS=NAME.",
                {"columns": {"gold": "", f"gold.{axes[0]}": gold.header}},
            )

    def _read_probabilities(self) -> None:
        if self.kind == "verdict" and "p_a" in self.paths:
            column = self.table[self.paths["p_a"]]
            values, wrong = column.numbers()
            bad = wrong | (values < 0) | (values > 1)
            remedy = {"columns": {"p_a": ""}} if bad.mean() > 0.5 else None
            self._reject(column, bad, "not a probability", remedy=remedy)
            self.columns["p_a"] = values
        for option, column in self._nested("logprobs").items() if self.kind != "score" else ():
            values, wrong = column.numbers()
            self._reject(column, wrong, "not a number")
            self._reject(column, values > 1e-3, "above 0, so not a log-probability")
            if self.kind == "verdict" and fold(option) not in map(fold, VERDICTS):
                cause = f"but {option!r} names no verdict"
                self._reject(column, ~np.isnan(values), cause, suggest(option, VERDICTS))
            else:
                self._put("logprob", option, "option", values)

    def _read_meta(self) -> None:
        for name, column in self._nested("meta").items():
            values, wrong = self._counts(column)
            words = column.numbers_and_words[1].categories
            is_text = wrong.any() or any(word.lower() in BOOLEANS for word in words)
            self._put("meta", name, "meta", column.text if is_text else values)

    def _counts(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        """Like `Column.numbers`, for those that may have thousands separators, such as lengths."""
        mark = "." if column.decimal_comma else ","
        thousands = re.compile(rf"-?[1-9]\d?\d?([{mark}]\d{{3}})+([.,]\d+)?")
        cells = column.text if column.decimal_comma else column.numbers_and_words[1]
        marked = [cell for cell in cells.categories.tolist() if mark in cell]
        if marked and all(map(thousands.fullmatch, marked)):
            if column.decimal_comma:
                advice = "Save it with decimal commas and no thousands separators."
                cause = "which may be a decimal or thousands"
                self._reject(column, cells.isin(marked), cause, advice)
            else:
                column = replace(column, cell=f"replace({column.cell}, ',', '')")
        values, wrong = column.numbers()
        return np.where(np.isinf(values), np.nan, values), wrong

    def _read_lengths(self) -> None:
        given = {field: self.table.find(path) for field, path in self.paths.items()}
        for name, (output, owner) in LENGTHS.items():
            if column := given.get(name):
                self.columns[name] = self._counts(column)[0]
            elif column := given.get(output):
                self.columns[name] = column.lengths()
            elif (column := given.get("answers")) and (system := given.get(owner)):
                self.columns[name] = column.under(system).lengths()

    def _read_answers(self) -> None:
        if self.kind == "label" and "verdict" in self.paths:  # tidy allows only one to be filled
            read_verdicts(self.lines, self.table[self.paths["verdict"]].text, self.paths["verdict"])
        cells = self._one_answer_a_line()
        if self.is_summary.any():
            is_judgment = ~self.is_summary[self.lines.rows]
            self.lines.take(is_judgment)
            cells = None if cells is None else cells[is_judgment]
        if cells is not None and self.kind == "score":
            self._put_by_axis("score", np.fmax(cells, NULL))
        elif cells is not None:
            read = read_labels if self.kind == "label" else read_verdicts
            read(self.lines, cells, self.paths.get(self.kind, ""))
        if self.kind == "score":
            self.columns.pop("axis", None)

    def _one_answer_a_line(self) -> Any:
        """The answers. A row gives a line for each judge or question that has a column."""
        own = self.table.find(self.paths.get(self.kind, ""))
        field, paths = "judge", {x: x for x in self.roles.judges + self.roles.humans}
        if self.roles.systems:
            field, paths = "system", self.roles.systems
        elif not (own or paths or self.kind == "score"):
            field, paths = "axis", under(self.paths, "scores")
        check_limit("judges", len(paths), self.table.name, "Give --judges only judges' columns.")

        def read(column: Column) -> Any:
            return self._scores(column) if self.kind == "score" else column.text

        if not paths:
            return read(own) if own else None
        rows = self.lines.rows
        parts = [(rows, self.columns["judge"], read(own))] if own else []
        for name, path in paths.items():
            cells = read(self.table[path])
            if own:  # a person's answer is repeated beside each judge's
                about = [ids.codes for ids in self.roles.ids(*SUBJECT)]
                rows = grouped([*about, pd.factorize(cells)[0]])[1]
            spelt = name if field == "judge" else self.spellings[field](name) or name
            parts.append((rows, constant(spelt, len(rows)), cells[rows]))
        lines, names, cells = (stacked(list(pieces)) for pieces in zip(*parts, strict=True))
        self.lines.take(lines)
        self.columns[field] = names
        if outputs := self._flat("output"):
            blank = np.full(self.table.size, np.nan)
            lengths = [outputs[x].lengths() if x in outputs else blank for x in self.roles.systems]
            self.columns["length"] = np.concatenate(lengths)
        return cells

    def _mark_humans(self) -> None:
        if not (named := {*map(fold, self.study.humans)}):
            return
        judges, table = self.columns["judge"], self.table
        in_files = [not named.isdisjoint(map(fold, each)) for each in table.file_spellings]
        is_human = np.repeat(in_files, table.sizes)[self.lines.rows]
        is_human |= looked_up(judges, [fold(name) in named for name in judges.categories], False)
        kinds = self.columns.get("judge_kind", constant(None, len(judges)))
        kinds = kinds.set_categories(kinds.categories.union(["human"])).copy()
        kinds[is_human] = "human"
        self.columns["judge_kind"] = kinds
