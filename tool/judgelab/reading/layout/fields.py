"""A table's rows as lines: each field typed, and checked as far as one line can be."""

import json
import re
from typing import Any

import numpy as np
import pandas as pd

from judgelab.frame import LENGTHS, VERDICTS
from judgelab.reading import names
from judgelab.reading.cells import located
from judgelab.reading.column import is_prose
from judgelab.reading.gold.answers import as_two_words, without_skips
from judgelab.reading.layout.failures import failed_rows
from judgelab.reading.layout.hints import hints
from judgelab.reading.layout.roles import Roles
from judgelab.reading.limits import check_limit
from judgelab.reading.load.abridging import hashed
from judgelab.reading.tidy.labels import as_sets, read_labels
from judgelab.reading.tidy.lines import Lines, Remedy, stacked
from judgelab.reading.tidy.scores import NULL
from judgelab.reading.tidy.verdicts import read_verdicts
from judgelab.reading.values import (
    BOOLEANS,
    Spellings,
    answers,
    as_false,
    categorical,
    constant,
    counts,
    decoded,
    grouped,
    looked_up,
    numbers_in,
    recoded,
    shown,
    under,
)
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
        self.roles, self.paths, self.cells = roles, roles.columns, roles.cells
        self.study, self.spellings = roles.study, spellings
        self.lines = Lines([roles], np.arange(len(self.cells)))
        self.columns = self.lines.columns
        self.is_summary = self._summary_rows()
        self.has_failed = np.zeros(len(self.cells), bool)
        if "failed" in self.paths:
            self.has_failed = failed_rows(self.cells, self.paths["failed"])
        if "succeeded" in self.paths:
            self.has_failed |= as_false(self.cells.ids(self.paths["succeeded"]))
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
        self.lines.notes += [] if self.cells.is_ours else hints(roles)

    def _summary_rows(self) -> np.ndarray:
        """A spreadsheet's totals, and its averages if they come last. Neither names a judge."""
        cells, found = self.cells, np.zeros(len(self.cells), bool)
        if not cells.is_sheet:
            return found
        first = (cells.find(self.paths.get("item", "")) or cells[cells.headers[0]]).ids
        is_called_so = [name.lower() in _SUMMARIES for name in first.categories.tolist()]
        rows = np.flatnonzero(looked_up(first, is_called_so, False))
        for row in rows if len(rows) <= 3 * len(cells.files) else ():
            name = str(first[row])
            nth, place = located(int(row), cells.sizes)
            is_last = place + 3 >= cells.sizes[nth]
            is_judged = self.roles.has_judge_column and not self.roles.ids("judge")[0].isna()[row]
            if (fold(name) in _TOTALS or is_last) and not is_judged:
                found[row] = True
                self.lines.notes.append(f"{cells.short_name}: the row {name!r} is no item.")
        return found

    def _kind_of_answer(self) -> str:
        """What the cells are: `label`, `verdict` or `score`."""
        roles, study = self.roles, self.study
        if kind := roles.answer or roles.kind:
            return kind.removesuffix("s")
        paths = list(roles.stacked or under(self.paths, "scores").values())
        if self.cells.is_ours or not paths:
            return "score"
        if roles.stacked and self.paths.keys() & {"slot_a", "swapped"}:
            return "verdict"
        if study.labels or study.ordered or study.scale:
            return "score" if study.scale else "label"
        parsed = [self._numbers(path, are_answers=True) for path in paths]
        numbers = np.concatenate([x[~np.isnan(x) & ~self.is_summary] for x, _ in parsed])
        if len(numbers) < sum(wrong.sum() for _, wrong in parsed):
            return "verdict" if roles.is_pair else "label"
        if roles.is_pair and roles.stacked and np.isin(numbers, (0, 1, 2)).all():
            return "verdict"
        is_one_question = roles.stacked and not roles.has("axis")
        return "label" if is_one_question and np.isin(numbers, (0, 1)).all() else "score"

    def _numbers(self, path: str, are_answers: bool = False) -> tuple[np.ndarray, np.ndarray]:
        column, study = self.cells[path], self.study if are_answers else None
        return numbers_in(*column.numbers_and_words, column.decimal_comma, study)

    def _nested(self, field: str) -> dict[str, str]:
        """The paths such as `meta.length`, in an object or not, by what follows the dot."""
        if not (path := self.paths.get(field)):
            return under(self.paths, field)
        column = self.cells[path]
        bad = column.not_objects()
        advice = f"To ignore the field, give --column {field}=."
        remedy = {"columns": {field: ""}} if bad.mean() > 0.5 and field != "scores" else None
        self._reject(path, bad, "not a JSON object with each key once", advice, remedy)
        if field == "scores":
            check_limit("axes", len(column.keys), self.cells.name, "Name some with --axes.")
        check_limit("keys", len(column.keys), path, "Its keys should be names, not ids.")
        return {key: f"{path}.{key}" for key in column.keys} | under(self.paths, field)

    def _reject(
        self, path: str, bad: np.ndarray, cause: str, advice: str = "", remedy: Remedy = None
    ) -> None:
        def message(row: int) -> str:
            return f"{path} is {shown(str(self.cells[path].ids[row]))}, {cause}"

        if bad.any():
            self.lines.reject(bad & ~self.is_summary & ~self.has_failed, message, advice, remedy)

    def _scores(self, path: str, is_gold: bool = False) -> np.ndarray:
        values, wrong = self._numbers(path, are_answers=True)
        if is_gold and wrong.any():
            wrong[wrong] = ~without_skips(self.cells[path].ids[wrong]).isna()
        if (wrong := wrong | np.isinf(values)).any():
            words = list(counts(self.cells[path].ids[wrong]))
            are_words = len(words) <= 5 and not any(map(_NO_WORD.search, words))
            remedy = {"missing": [*self.study.missing, *words]} if are_words else None
            advice = "If it means no answer, give --missing WORD; for a number, --values OLD=NEW."
            self._reject(
                path, wrong, "not a number", advice, remedy if wrong.mean() < 0.5 else None
            )
        has_failures = not is_gold and self.has_failed.any()
        return np.where(self.has_failed, np.nan, values) if has_failures else values

    def _put(self, prefix: str, key: str, kind: str, values: Any) -> None:
        """Keep a column, merged with any whose name is the same but for its spelling."""
        name = f"{prefix}.{self.spellings[kind](key) or 'unnamed'}"
        if name in self.columns:
            old = self.columns[name]
            if isinstance(old, pd.Categorical) or isinstance(values, pd.Categorical):
                both = pd.Series(old, dtype=object).fillna(pd.Series(values, dtype=object))
                values = pd.Categorical(both.astype(str))
            else:
                clash = np.isfinite(old) & np.isfinite(values) & (old != values)
                self.lines.reject(clash, lambda _: f"{name} is given twice")
                values = np.fmax(old, values)
        self.columns[name] = values

    def _spelt(self, field: str, values: pd.Categorical) -> pd.Categorical:
        if field in ("item", "judge"):
            return values
        if field == "axis":
            check_limit("axes", len(values.categories), self.cells.name, "Is the axis right?")
        return recoded(values, self.spellings["system" if field.startswith("slot") else field])

    def _read_ids(self) -> None:
        cells = self.cells
        for field in filter(self.paths.get, names.ID_FIELDS):
            path = self.paths[field]
            if field == "cluster":
                self.columns[field] = (
                    hashed(cells.ids(path)) if path in names.CLUSTER else cells.ids(path)
                )
            elif field in ("item", "judge") or not cells.find(path):
                self.columns[field] = self._spelt(field, cells.ids(path))
            else:
                self.columns[field] = self._spelt(field, cells[path].text)
        for field in filter(self.paths.get, ("item", "judge")):
            bad = self.columns[field].isna() & ~self.is_summary
            self.lines.reject(bad, lambda _, field=field: f"there is no {field}")  # type: ignore[misc]
        self.columns.setdefault("judge", constant("the judge", len(cells)))
        if "reason" in self.paths:
            reasons = cells[self.paths["reason"]].text
            if not cells.is_ours:
                reasons = recoded(reasons, lambda cell: None if is_prose(cell) else cell)
            self.columns["reason"] = reasons

    def _read_axis_order(self) -> None:
        def as_json(cell: str) -> str | None:
            listed = decoded(cell) or [
                x.strip(" '\"") for x in re.split("[,;|]", cell.strip(" []"))
            ]
            axes = list(filter(None, (self.spellings["axis"](str(name)) for name in listed)))
            return json.dumps(axes, ensure_ascii=False) if axes else None

        if "axis_order" in self.paths:
            self.columns["axis_order"] = recoded(self.cells[self.paths["axis_order"]].text, as_json)

    def _read_axes(self) -> None:
        """Scores in an object, or in a column for each axis."""
        if self.kind != "score" and "scores" not in self.paths:
            return
        for axis, path in self._nested("scores").items():
            scores = self._scores(path)
            if (blank := np.isnan(scores)).any():
                is_asked = self.cells[path].present() if "scores" in self.paths else True
                scores = np.where(blank & is_asked, NULL, scores)
            self._put("score", axis, "axis", scores)

    def _read_gold(self) -> None:
        path, axes = self.paths.get("gold", ""), list(under(self.columns, "score"))
        gold = self.cells.find(path) if path else None
        if self.kind != "score":
            if gold:
                given = as_sets(gold.text) if self.kind == "label" else gold.text
                self.columns["gold"] = answers(given, self.study, not self.cells.is_ours)
        elif not gold or gold.keys:
            for axis, inner in self._nested("gold").items():
                self._put("gold", axis, "axis", self._gold_scores(inner))
        elif self.roles.has("axis") and not axes:
            self.columns["gold"] = self._gold_scores(path)
        elif len(axes) <= 1:
            self._put("gold", next(iter(axes), "score"), "axis", self._gold_scores(path))
        elif gold.sample:
            raise self.roles.stop(
                f"{path!r} holds one value, and there are several axes. Say which it is for, with "
                "--column gold.AXIS=NAME.",
                *({"gold": "", f"gold.{axis}": path} for axis in axes[:3]),
            )

    def _gold_scores(self, path: str) -> Any:
        """Numbers, or two words such as pass and fail, between which the scores are to be cut."""
        has_words = self._numbers(path, are_answers=True)[1].any()
        words = as_two_words(answers(self.cells[path].text, self.study)) if has_words else None
        return self._scores(path, is_gold=True) if words is None else words

    def _read_probabilities(self) -> None:
        if self.kind == "verdict" and (path := self.paths.get("p_a")):
            values, wrong = self._numbers(path)
            bad = wrong | (values < 0) | (values > 1)
            remedy = {"columns": {"p_a": ""}} if bad.mean() > 0.5 else None
            self._reject(path, bad, "not a probability", remedy=remedy)
            self.columns["p_a"] = np.where(self.has_failed, np.nan, values)
        for option, path in self._nested("logprobs").items() if self.kind != "score" else ():
            values, wrong = self._numbers(path)
            self._reject(path, wrong, "not a number")
            self._reject(path, values > 1e-3, "above 0, so not a log-probability")
            if self.kind == "verdict" and fold(option) not in map(fold, VERDICTS):
                cause = f"but {option!r} names no verdict"
                self._reject(path, ~np.isnan(values), cause, suggest(option, VERDICTS))
            else:
                self._put("logprob", option, "option", np.where(self.has_failed, np.nan, values))

    def _read_meta(self) -> None:
        for name, path in self._nested("meta").items():
            values, wrong = self._counts(path)
            words = self.cells[path].numbers_and_words[1].categories
            is_text = wrong.any() or any(word.lower() in BOOLEANS for word in words)
            self._put("meta", name, "meta", self.cells[path].text if is_text else values)

    def _counts(self, path: str) -> tuple[np.ndarray, np.ndarray]:
        """Numbers that may have thousands separators, such as lengths."""
        column = self.cells[path]
        plain, words = column.numbers_and_words
        mark, written = (".", column.ids) if column.decimal_comma else (",", words)
        thousands = re.compile(rf"-?[1-9]\d?\d?([{mark}]\d{{3}})+([.,]\d+)?")
        marked = [cell for cell in written.categories.tolist() if mark in cell]
        if marked and all(map(thousands.fullmatch, marked)):
            if column.decimal_comma:
                advice = "Save it with decimal commas and no thousands separators."
                self._reject(
                    path, written.isin(marked), "which may be a decimal or thousands", advice
                )
            else:
                words = recoded(words, lambda cell: cell.replace(",", ""))
        values, wrong = numbers_in(plain, words, column.decimal_comma)
        return np.where(np.isinf(values), np.nan, values), wrong

    def _read_lengths(self) -> None:
        given = {field: self.cells.find(path) for field, path in self.paths.items()}
        for name, (output, owner) in LENGTHS.items():
            if name in self.paths:
                self.columns[name] = self._counts(self.paths[name])[0]
            elif column := given.get(output):
                self.columns[name] = column.lengths()
            elif (column := given.get("answers")) and (system := given.get(owner)):
                self.columns[name] = column.lengths_under(system)

    def _read_answers(self) -> None:
        lines, header = self.lines, self.paths.get(self.kind, "")
        if self.kind == "label" and "verdict" in self.paths:  # tidy allows only one to be filled
            read_verdicts(lines, self._answers_in(self.paths["verdict"]), self.paths["verdict"])
        cells = self._one_answer_a_line()
        if self.is_summary.any():
            is_judgment = ~self.is_summary[lines.rows]
            lines.take(is_judgment)
            cells = None if cells is None else cells[is_judgment]
        if self.kind == "label":
            read_labels(lines, cells, header)
        elif self.kind == "verdict":
            swapped = self.paths.get("swapped")
            read_verdicts(lines, cells, header, self._answers_in(swapped) if swapped else None)
        elif cells is None:
            self.columns.pop("axis", None)
        elif "axis" in self.columns:
            lines.reject(
                self.columns["axis"].isna() & np.isfinite(cells), lambda _: "there is no axis"
            )
            self.columns["score"] = np.fmax(cells, NULL)
        else:
            self._put("score", "score", "axis", np.fmax(cells, NULL))

    def _answers_in(self, path: str) -> Any:
        if self.kind == "score":
            return self._scores(path)
        given = self.cells[path].text
        if not self.has_failed.any():
            return given
        kept = categorical(np.where(self.has_failed, -1, given.codes), given.categories)
        is_unasked = "failed" in self.paths.keys() - self.roles.stated and not self.cells.is_ours
        if is_unasked and len(counts(kept)) == 1 < len(counts(given)):
            raise self.roles.stop(
                f"without the rows that {self.paths['failed']!r} marks, one answer is left. If it "
                "marks calls that failed, give --column failed=NAME; if not, --column failed=.",
                {"failed": ""},
            )
        return kept

    def _one_answer_a_line(self) -> Any:
        """The answers. A row gives a line for each column that is stacked."""
        own, columns = self.paths.get(self.kind), self.roles.stacked
        if not (own or columns or self.kind == "score"):
            columns = {path: {"axis": axis} for axis, path in under(self.paths, "scores").items()}
        if not columns:
            return self._answers_in(own) if own else None

        rows = [self.lines.rows] * len(columns)
        given = list(map(self._answers_in, columns))
        if own:  # a person's answer is repeated beside each judge's
            about = [ids.codes for ids in self.roles.ids(*names.SUBJECT)]
            rows = [grouped([*about, pd.factorize(each)[0]])[1] for each in given]
            given = [each[chosen] for each, chosen in zip(given, rows, strict=True)]
        judges, sizes = self.columns["judge"], list(map(len, rows))
        self.lines.take(np.concatenate([*[self.lines.rows] * bool(own), *rows]))
        for part in next(iter(columns.values())):
            codes, values = pd.factorize(np.array([x[part] for x in columns.values()], object))
            self.columns[part] = self._spelt(part, categorical(np.repeat(codes, sizes), values))
        if own:
            self.columns["judge"] = stacked([judges, self.columns["judge"]])
            given.insert(0, self._answers_in(own))
        if outputs := under(self.paths, "output"):
            lengths = {system: self.cells[path].lengths() for system, path in outputs.items()}
            blank = np.full(len(self.cells), np.nan)
            self.columns["length"] = stacked(
                [lengths.get(x["system"], blank) for x in columns.values()]
            )
        return stacked(given)

    def _mark_humans(self) -> None:
        if not (named := {*map(fold, self.study.humans)}):
            return
        judges, cells = self.columns["judge"], self.cells
        in_files = [not named.isdisjoint(map(fold, each)) for each in cells.file_spellings]
        is_human = np.repeat(in_files, cells.sizes)[self.lines.rows]
        is_human |= looked_up(judges, [fold(name) in named for name in judges.categories], False)
        kinds = self.columns.get("judge_kind", constant(None, len(judges)))
        kinds = kinds.set_categories(kinds.categories.union(["human"])).copy()
        kinds[is_human] = "human"
        self.columns["judge_kind"] = kinds
