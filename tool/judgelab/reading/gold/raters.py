"""The labels of all gold files, put into the frame: as its gold, or as human raters."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import names_under, shape_of, source_of, stamped, with_slots_swapped
from judgelab.reading.gold.answers import as_two_words
from judgelab.reading.gold.cells import DRAW_COLUMNS, is_gold, read_cells
from judgelab.reading.gold.downloads import without_outdated
from judgelab.reading.gold.gold_file import read_gold_file
from judgelab.reading.gold.matching import SUBJECT, as_text, one_row_each
from judgelab.reading.importers.fields import file_names
from judgelab.reading.values import Spellings, shown
from judgelab.study import Study, quoted
from judgestats import overall_chance

_OF_A_JUDGE = r"^(judge|score\..*|logprob\..*|p_a|reason|reply|axis_order)$"


def with_gold(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The frame with the labels of the files that `study.gold` names.

    Each file is one person's, unless it has a `rater` column. If no two people answered the same
    question about the same output, the labels add up to the gold. If they did, nobody's word is
    final, and each is a human rater.
    """
    parts, notes = [], []
    spelling = Spellings()
    paths = {path.resolve(): path for path in (Path(file).expanduser() for file in study.gold)}
    files = without_outdated({path: read_cells(path) for path in paths.values()})
    for path, name in file_names(list(paths.values())).items():
        if path not in files:
            notes.append(f"{path.name} is left out: a later download by its rater replaces it.")
            continue
        labels, n_skipped = read_gold_file(path, files[path], frame, study)
        names = {rater: spelling(rater) or name for rater in labels["rater"].unique()}
        parts.append(labels.assign(rater=labels["rater"].map(names)))
        if n_skipped:
            notes.append(
                f"{path.name}: {n_skipped:,} of {n_skipped + len(labels):,} answers were skipped, "
                "and are left out. If they were the hard ones, that flatters the judges."
            )
    labels = pd.concat(parts, ignore_index=True)
    if labels.empty:
        raise InputError(f"{path}: every answer was skipped, so there is no gold.")
    output = [name for name in ("item", "system") if name in frame]
    question = [*output, "axis"]
    labels = _once_per_rater(labels, question)
    overlaps = labels.duplicated(question).any()
    with_own = pd.concat([labels, _own_gold(frame, output)], ignore_index=True)
    labels = with_own[(with_own.index < len(labels)) | ~with_own.duplicated(question)]
    frame = frame.drop(columns=[name for name in frame.columns if is_gold(name)])

    if overlaps:
        frame = _with_raters(frame, labels)
        raters = quoted(labels["rater"].unique())
        notes.append(f"The gold overlaps, so it counts as the work of several raters: {raters}.")
        if labels.groupby(question)["answer"].nunique().max() == 1:
            notes.append(
                "The raters never differ. If they are one person, give only the last file."
            )
    else:
        frame = _with_columns(frame, _side_by_side(frame, labels, SUBJECT))
    if "chance" in labels:
        draws = _draws(labels, output, len(frame[output].drop_duplicates()), study)
        frame = _with_columns(frame, draws.set_index(output).add_prefix("gold_"))
    source = source_of(frame)
    return stamped(frame, study, replace(source, notes=[*source.notes, *notes]))


def _once_per_rater(labels: pd.DataFrame, question: list[str]) -> pd.DataFrame:
    labels = labels.drop_duplicates([*question, "rater", "answer"])
    for _, clash in labels[labels.duplicated([*question, "rater"], keep=False)].groupby(question):
        one, other = clash[clash["rater"] == clash["rater"].iloc[0]].head(2).to_dict("records")
        raise InputError(
            f"{other['place']}: item {other['item']!r} has the gold {shown(other['answer'])}, but "
            f"{shown(one['answer'])} at {one['place']}. Keep one; or if two people gave them, "
            "name each in a column called rater."
        )
    return labels


def _side_by_side(frame: pd.DataFrame, labels: pd.DataFrame, index: list[str]) -> pd.DataFrame:
    """The answers under `gold`; or scores under `gold.AXIS`, with a row for each output."""
    if shape_of(frame) != "scores":
        gold = pd.Categorical(labels["answer"], _answers_in_order(frame, labels))
        return labels.assign(gold=gold).set_index(index)[["gold"]]
    index = [name for name in index if name != "axis"]
    scores = labels.pivot(index=index, columns="axis", values="answer")
    scores = scores.filter(names_under(frame, "score"))
    typed = {axis: _numbers_or_words(scores[axis], "judge" in index) for axis in scores.columns}
    return pd.DataFrame(typed, scores.index).add_prefix("gold.")


def _numbers_or_words(gold: pd.Series, are_ratings: bool) -> Any:
    """One axis's gold. Beside scores it may be two words, but raters' answers must be scores."""
    if not any(isinstance(answer, str) for answer in gold.unique()):
        return gold.astype(float)
    words = as_two_words(pd.Categorical(gold.astype("str").to_numpy()))
    if words is None or are_ratings:
        raise InputError(
            f"The gold files hold {quoted(gold.dropna().astype(str).unique())}, beside scores. "
            "Say which score each word stands for, as in --values pass=1 fail=0."
        )
    return words


def _with_columns(frame: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """A left join on the table's index, which is quick since few items have labels."""
    keys = table.index.to_frame().filter(frame.columns)
    near = frame["item"].isin(keys["item"]).to_numpy()
    wanted = pd.MultiIndex.from_frame(frame.loc[near, keys.columns].astype(str))
    place = np.full(len(frame), -1)
    place[near] = pd.MultiIndex.from_frame(keys).get_indexer(wanted)
    return frame.assign(**{x: table[x].array.take(place, allow_fill=True) for x in table.columns})


def _answers_in_order(frame: pd.DataFrame, labels: pd.DataFrame) -> list[str]:
    if "label" in frame:
        usual = frame["label"].cat.categories.tolist()
    else:
        usual = [*frame["slot_a"].cat.categories, *frame["verdict"].cat.categories[2:]]
    return list(dict.fromkeys([*usual, *sorted(labels["answer"].unique())]))


def _with_raters(frame: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The frame with a row for each rater's answer, which is otherwise like a judge's row."""
    # Where only people judged, they are the panel, and the new raters are its reference.
    if "human" not in frame or frame["human"].all():
        frame = frame.assign(human=False)
    is_taken = labels["rater"].isin(frame["judge"][~frame["human"]].unique())
    labels = labels.assign(judge=labels["rater"].mask(is_taken, labels["rater"] + " (human)"))
    judges = sorted({*frame["judge"].cat.categories, *labels["judge"]})
    frame = frame.assign(judge=frame["judge"].cat.set_categories(judges))
    if "label" in frame:
        frame["label"] = frame["label"].cat.set_categories(_answers_in_order(frame, labels))

    answers = _side_by_side(frame, labels, ["judge", *SUBJECT])
    # The file is a rater's last word, also when a frame is read a second time.
    is_outdated = _with_columns(frame, answers[[]].assign(is_new=True))["is_new"].notna()
    rows = _rows_for(answers.sort_index(), frame)
    return pd.concat([frame[~is_outdated], rows], ignore_index=True).astype(frame.dtypes)


def _rows_for(answers: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """Rows like the judges', with the raters' answers in the place of theirs."""
    answers = answers.reset_index()
    templates = one_row_each(frame, answers["item"])
    templates = templates.drop(columns=templates.filter(regex=_OF_A_JUDGE).columns)
    rows = answers.merge(templates, on=frame.filter(SUBJECT).columns.tolist())
    rows = rows.assign(human=True, n_judgments=1, n_missing=0, n_out_of_scale=0, n_duplicates=0)
    if "run" in frame:
        rows["run"] = frame["run"].min()
    if shape_of(frame) == "scores":
        rows = rows.rename(columns=lambda name: re.sub(r"^gold\.", "score.", name))
    elif shape_of(frame) == "labels":
        rows["label"] = rows["gold"]
    else:  # the slots are as the rater saw them
        rows = with_slots_swapped(rows, rows["slot_b"].astype(str) == rows["system"])
        winner = rows["gold"].astype(str)
        picks = [winner == rows["slot_a"].astype(str), winner == rows["slot_b"].astype(str)]
        rows["verdict"] = np.select(picks, ["A", "B"], winner)
    return rows.filter(frame.columns)


def _own_gold(frame: pd.DataFrame, output: list[str]) -> pd.DataFrame:
    """The gold in the data, as labels. A queue is drawn around it, unless it covers everything."""
    columns = [name for name in frame.columns if is_gold(name)]
    rows = frame[frame[columns].notna().any(axis=1)].drop_duplicates(frame.filter(SUBJECT).columns)
    if len(rows[output].drop_duplicates()) in (0, len(frame[output].drop_duplicates())):
        return pd.DataFrame()
    about = as_text(rows, SUBJECT)
    labels = pd.concat(
        about.assign(answer=rows[name].to_numpy(), axis=name.partition(".")[2] or about["axis"])
        for name in columns
    )
    return labels.dropna(subset="answer").assign(rater="gold in the data")


def _draws(labels: pd.DataFrame, output: list[str], n_outputs: int, study: Study) -> pd.DataFrame:
    """The round that first drew each labelled output, and its chance over all the rounds."""
    draws = labels.reindex(columns=[*output, *DRAW_COLUMNS]).fillna({"round": 1})
    draws = draws.sort_values("round", kind="stable")
    queued, others = draws[draws["chance"].notna()], draws[draws["chance"].isna()]
    # Gold that no queue drew stands for itself alone, unless it was a random first round.
    was_first_round = study.gold_sample == "random" and queued["round"].min() > 1
    others = others.assign(chance=1.0, round=1.0 if was_first_round else 0.0)
    draws = pd.concat([queued, others], ignore_index=True).drop_duplicates(output)
    every = draws.reset_index(drop=True).reindex(range(n_outputs))
    chance = overall_chance(every["chance"].to_numpy(float), every["round"].to_numpy(float))
    return draws.assign(chance=chance[: len(draws)])
