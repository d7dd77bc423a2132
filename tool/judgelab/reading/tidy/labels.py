"""Labels: one spelling for each, and a stop where a cell may be something else."""

import re

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.reading import gold
from judgelab.reading.column import ABRIDGED
from judgelab.reading.limits import LABEL_LENGTH, MOST, check_limit
from judgelab.reading.tidy.lines import Lines
from judgelab.reading.tidy.losses import refuse_large_loss
from judgelab.reading.values import (
    Spellings,
    answers,
    as_number,
    counts,
    decoded,
    label_spellings,
    looked_up,
    plain,
    recoded,
    shown,
    under,
    used,
)
from judgelab.study import Study, fold, quoted

# Each of these is a real label in some study, and a failed call in another.
_MAYBE_MISSING = re.compile(
    r"n/?a|none|[-–—?]+|(parse_?|api_?)?err(or)?(:.*)?|timeout|#\w+/?\w*[!?]"
    r"|(i('m| am) )?sorry\b.*|i (cannot|can.?t|am unable) .*"
)
_FAILURE = re.compile("sorry|cannot|can.?t|unable|error", re.IGNORECASE)
_BETWEEN_WORDS, _EMPTY_SET = " + ", "(none)"
_RARE = 0.02  # of the answers
_ENOUGH_ANSWERS = 20  # to know a judge's words
_MOST_LEVELS = 5  # more decimals than this are scores


def read_labels(lines: Lines, cells: pd.Categorical, header: str) -> None:
    """One table's labels. `header` is empty where they come from several columns."""
    table = lines.tables[0]
    study, cells = table.study, as_sets(used(cells))
    if not (study.labels or lines.are_checked):
        if not (study.ordered or "label" in study.columns) and header:
            _refuse_decimals(lines, cells, header)
        cells = without_prose(lines, cells)
    remedy = "Labels are a few fixed words: is --column label=NAME right?"
    check_limit("labels", len(cells.categories), table.name, remedy)
    nested = looked_up(cells, [decoded(label) is not None for label in cells.categories], False)
    lines.reject(
        nested,
        lambda line: f"the label is {shown(str(cells[line]))}, not one value or a set of words",
        "For a field inside it, give --column label=label.NAME; for several answers, --rows PATH.",
        {"rows": f"{header}.*", "columns": {"label": "@value"}} if nested.mean() > 0.1 else None,
    )
    lines.columns["label"] = answers(cells, study, null_words=not lines.are_checked)


def as_sets(cells: pd.Categorical) -> pd.Categorical:
    """A list of different words is one label, whatever their order and case."""
    spelling = Spellings()

    def label(cell: str) -> str:
        words = decoded(cell)
        if not isinstance(words, list) or not {*map(type, words)} <= {str, int}:
            return cell
        names = sorted({spelling(plain(str(word))) or "" for word in words}, key=fold)
        return (_BETWEEN_WORDS.join(names) or _EMPTY_SET) if len(names) == len(words) else cell

    return recoded(cells, label) if cells.categories.str.startswith("[").any() else cells


def _refuse_decimals(lines: Lines, cells: pd.Categorical, header: str) -> None:
    numbers = [as_number(cell.replace(",", ".")) for cell in cells.categories[: MOST["labels"]]]
    decimals = [number for number in numbers if number is not None and number % 1]
    if len(decimals) > max(_MOST_LEVELS, len(numbers) / 2):
        raise InputError(
            f"{lines.name}: {header!r} holds decimals such as {decimals[0]:g}. As labels, two that "
            "are close would count as a disagreement. If they are labels, give --ordered or "
            "--labels.",
            {"columns": {"label": "", "score": header}},
        )


def _is_sentence(cell: str) -> bool:
    return max(map(len, cell.split(_BETWEEN_WORDS))) > LABEL_LENGTH or cell.startswith(ABRIDGED)


def without_prose(lines: Lines, cells: pd.Categorical) -> pd.Categorical:
    """Among short answers, a sentence is a refusal or an error, and so no answer."""
    long = [x for x in cells.categories if _is_sentence(x)]
    times = counts(cells[cells.isin(long)]) if long else {}
    usual = [x for x in times if times[x] > max(_RARE * len(cells), 1) and not _FAILURE.search(x)]
    if not long or usual or sum(times.values()) > len(cells) / 2:
        return cells
    lines.notes.append(
        f"Counted as missing: {sum(times.values()):,} of the answers, for being a sentence and not "
        f"a label, such as {shown(long[0])}. If they are labels, list them all with --labels."
    )
    return cells.remove_categories(long)


def tidy_labels(lines: Lines, study: Study) -> None:
    columns = lines.columns
    labels = used(columns["label"])
    check_limit("labels", len(labels.categories), lines.name, "Do the files hold one study?")
    golds = columns["gold"].categories.tolist() if "gold" in columns else []
    spelling = label_spellings(study.labels or (), labels.categories.tolist(), study.target)
    labels = used(recoded(labels, spelling))
    seen = labels.categories.tolist()
    allowed = list(study.labels or sorted(seen))
    if study.labels:
        _refuse_large_loss(lines, labels, study)
    elif not lines.are_checked:
        _refuse_maybe_missing(lines, labels, {*map(fold, golds)}, study)
        _refuse_reordered_parts(lines, seen)
        _refuse_other_words(lines, labels)
    if study.ordered and not study.labels:
        try:
            allowed.sort(key=float)
        except ValueError:
            raise InputError(
                f"{lines.name}: the order of {quoted(allowed)} is unknown. "
                "List them from lowest to highest with --labels."
            ) from None
    # Labels outside the list stay, after it, until calls are compared.
    columns["label"] = labels.set_categories([*allowed, *(x for x in seen if x not in allowed)])
    rename_options(columns, spelling)
    if "gold" in columns:
        truths = recoded(columns["gold"], spelling)
        columns["gold"] = gold.as_labels(
            truths, allowed, study, lines.refuse, columns["item"].codes
        )


def rename_options(columns: dict[str, object], spelling: Spellings) -> None:
    for option in under(columns, "logprob"):
        columns[f"logprob.{spelling(option)}"] = columns.pop(f"logprob.{option}")


def _refuse_large_loss(lines: Lines, labels: pd.Categorical, study: Study) -> None:
    stated, seen = list(study.labels or ()), labels.categories.tolist()
    others = [label for label in seen if label not in stated]
    if others and len(others) == len(seen):
        raise InputError(
            f"{lines.name}: no answer is among --labels {quoted(stated)}. "
            f"The judges used {quoted(sorted(seen))}.",
            {"labels": sorted(seen)},
        )
    failures = [label for label in others if _MAYBE_MISSING.fullmatch(fold(label))]
    real = [label for label in others if label not in failures]
    # A listed label that nobody used is likely a slip for one that is not listed.
    mended = [x if x in seen or not real else real.pop(0) for x in stated] + real
    remedy = {"labels": mended} if mended != stated else {}
    remedy |= {"missing": [*study.missing, *failures]} if failures else {}
    lost = np.where(labels.isin(others), labels.codes, np.nan)
    advice = (
        f"They are {quoted(others)}. Add them to --labels, or to --missing if they are no answer."
    )
    refuse_large_loss(lines, ~labels.isna(), lost, "not among the labels", advice, remedy)


def _refuse_maybe_missing(
    lines: Lines, labels: pd.Categorical, golds: set[str], study: Study
) -> None:
    times = counts(labels)
    renamed = {*map(fold, study.values.values())}
    doubtful = [x for x in times if _MAYBE_MISSING.fullmatch(fold(x)) and fold(x) not in renamed]
    if len(times) - len(doubtful) < 2:  # as `Unsafe` and `None`
        return
    if doubtful := [x for x in doubtful if fold(x) not in golds or not x.isalpha()]:
        lines.refuse(
            labels.isin(doubtful),
            lambda _: (
                f"{quoted(doubtful)} may mean no answer, or be a label beside "
                f"{quoted(x for x in times if x not in doubtful)}. Say which: list it after "
                "--missing, or list every label after --labels."
            ),
            {"missing": [*study.missing, *doubtful]},
            {"labels": sorted(times)},
        )


def _refuse_reordered_parts(lines: Lines, seen: list[str]) -> None:
    """`rude#spam` and `spam#rude` are one set of ticks, unless they are a ranking."""
    first: dict[tuple[str, ...], str] = {}
    same = {}
    for label in sorted(seen):
        parts = tuple(sorted(map(fold, re.split("[#|;,+&]", label))))
        if first.setdefault(parts, label) != label:
            same[label] = first[parts]
    if same:
        label, other = next(iter(same.items()))
        raise InputError(
            f"{lines.name}: {label!r} and {other!r} have the same parts in another order. If the "
            "order matters, list every label after --labels. If not, merge them with --values.",
            {"values": same},
        )


def _refuse_other_words(lines: Lines, labels: pd.Categorical) -> None:
    """A judge who says `correct` where the others say `pass` would seem never to agree."""
    judges, items = lines.columns["judge"], lines.columns["item"]
    if "axis" in lines.columns or len(labels.categories) < 4:
        return
    width = len(labels.categories) + 1
    cells = judges.codes.astype(np.int64) * width + labels.codes + 1
    times = np.bincount(cells, minlength=len(judges.categories) * width).reshape(-1, width)[:, 1:]
    is_used = times > 0
    shares_none = ~is_used[:, is_used.sum(axis=0) > 1].any(axis=1)
    is_apart = shares_none & (is_used.sum(axis=1) > 1) & (times.sum(axis=1) >= _ENOUGH_ANSWERS)
    for judge in np.flatnonzero(is_apart)[-1:]:
        given = pd.DataFrame({"item": items.codes, "label": np.asarray(labels)}).dropna()
        is_own = judges.codes[given.index] == judge
        pairs = given[is_own].merge(given[~is_own], on="item", suffixes=("", "_other"))
        usual = pairs[["label", "label_other"]].value_counts().index.to_frame()
        if len(usual):
            own, others = labels.categories[is_used[judge]], labels.categories[~is_used[judge]]
            raise InputError(
                f"{lines.name}: judge {judges.categories[judge]!r} answers {quoted(own)}, and the "
                f"others {quoted(others)}. Say which mean the same with --values OLD=NEW, or list "
                "every label after --labels.",
                {"values": dict(usual.drop_duplicates("label").to_numpy().tolist())},
            )
