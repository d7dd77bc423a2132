"""The texts of a few rows of the frame, fetched only when they are to be shown."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from judgelab.errors import InputError
from judgelab.frame import CALL, LENGTHS, TEXTS, UNNAMED_SYSTEMS, names_under, source_of
from judgelab.reading.cells import Cells
from judgelab.reading.digests import digest
from judgelab.reading.layout.roles import Roles
from judgelab.reading.layout.synonyms import item_file_columns
from judgelab.reading.load import Loader
from judgelab.reading.load.database import Database, database
from judgelab.reading.tidy.runs import numbered_runs
from judgelab.reading.tidy.verdicts import pair_suffix
from judgelab.reading.values import as_object, recoded
from judgelab.study import Study, fold, quoted

_TEXT_FIELDS = (*TEXTS, "answers")
# Where texts can be found again: `files` and their names, `settings` to load them by, and the
# `columns` that hold our fields. The items of a collected file are `checked` against its hashes.
Shelf = dict[str, Any]


def load_texts(rows: pd.DataFrame) -> pd.DataFrame:
    """The columns `TEXTS` for these rows of the frame, with their index; NaN where none is.

    They come from the rows' own columns, the file of `items`, the judgments' files, or the items
    file that `collect` used.
    """
    keys = _keys_of(rows)
    found: list[pd.DataFrame] = []
    shelves = source_of(rows).texts if len(rows) else []
    if shelves:
        with database() as db:
            for shelf in shelves:
                found += _fetched(db, shelf, keys["item"].unique().tolist(), found)
    texts = _matched(keys, found).set_axis(rows.index)
    for name in filter(rows.__contains__, TEXTS):
        texts[name] = rows[name].astype(str).mask(rows[name].isna(), texts[name].array).array
    return texts


def item_hash(text: str, answers: dict[str, str] | None, output: str | None) -> str:
    """What `collect` stores to tell whether an item is still the one that was judged."""
    parts = [text, sorted((answers or {}).items()), *([] if output is None else [output])]
    return digest(*parts)


def shelves_of(roles: Roles) -> Iterator[Shelf]:
    """Where `load_texts` will find the texts of a table that came from files."""
    table, columns = roles.cells, _keys_and_texts(roles)
    is_collected = table.is_ours and bool(table.find("hashes.item"))
    if is_collected:
        columns["hash"] = "hashes.item"
    elif "reason" in roles.columns and not table.is_ours:
        columns.setdefault("reply", roles.columns["reason"])
    paths = [path for path, _ in table.files if path]
    if paths and ("hash" in columns or any(map(_is_text, columns))):
        yield _shelf(table, columns)
    if paths and is_collected:
        named = table.find("items_file")
        names = named.text.categories[:10] if named else ["items.jsonl"]
        fields = {name: name for name in ("item", "system", "text", "output", "answers")}
        for path in dict.fromkeys(x.resolve().parent / name for x in paths for name in names):
            yield {"files": {str(path): ""}, "settings": {}, "columns": fields, "checked": True}


def with_own_texts(frame: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """A DataFrame cannot be read again later, so its texts go into the frame."""
    columns = _keys_and_texts(roles)
    if roles.cells.files[0][0] or "item" not in columns or not any(map(_is_text, columns)):
        return frame
    texts = _matched(_keys_of(frame), [_cells(roles.cells, columns, None)])
    texts = texts.dropna(axis=1, how="all")
    return frame.assign(**{x: texts[x].fillna(frame.get(x, texts[x])) for x in texts.columns})


def _keys_and_texts(roles: Roles) -> dict[str, str]:
    return {x: path for x, path in roles.columns.items() if x in CALL or _is_text(x)}


def _is_text(field: str) -> bool:
    """`output.old` is the output of the system `old`."""
    return field.partition(".")[0] in _TEXT_FIELDS


def with_items(frame: pd.DataFrame, db: Database, study: Study) -> tuple[pd.DataFrame, Shelf]:
    """The frame with the lengths of the outputs in the file of `items`, and that file's shelf."""
    path = Path(study.items or "").expanduser()
    if not path.is_file():
        raise InputError(f"{path}: no such file, for --items.")
    own = Study(columns=study.columns)
    table = Loader(db, texts=True).files({path: (path.stem, own)})[0]
    columns = item_file_columns(table)
    if {*columns}.isdisjoint(_TEXT_FIELDS) or "item" not in columns:
        raise InputError(
            f"{path}: --items needs the columns item, and text, output or answers. "
            f"This has {quoted(name[:40] for name in table.headers)}."
        )
    keys = _keys_of(frame)
    has_several = not keys.filter(["item", "system"]).drop_duplicates()["item"].is_unique
    if has_several and "output" in columns and "system" not in columns:
        raise InputError(f"{path}: an item has several systems, so each output needs its `system`.")
    cells = _cells(table, columns, None)
    if not keys["item"].isin(cells["item"]).any():
        example = next(iter(cells["item"]), "")
        raise InputError(
            f"{path}: none of its items was judged. It has ids such as {example!r}, "
            f"and the judgments {keys['item'].iloc[0]!r}."
        )
    texts = _matched(keys, [cells])
    for name, (output, _) in LENGTHS.items():
        if name not in frame and texts[output].notna().any():
            frame = frame.assign(**{name: texts[output].str.len().to_numpy(float)})
    return frame, _shelf(table, columns)


def _shelf(table: Cells, columns: dict[str, str]) -> Shelf:
    files = {str(path.absolute()): name for path, name in table.files if path}
    return {"files": files, "settings": table.study.stated(), "columns": columns}


def _fetched(
    db: Database, shelf: Shelf, items: list[str], earlier: list[pd.DataFrame]
) -> list[pd.DataFrame]:
    """A file that has since been moved or spoilt has no texts."""
    study = Study().updated(**shelf["settings"])
    files = {Path(x): (name, study) for x, name in shelf["files"].items() if Path(x).is_file()}
    try:
        tables = Loader(db, texts=True).files(files)
    except InputError:
        return []
    found = []
    for table in tables:
        columns = {ours: path for ours, path in shelf["columns"].items() if table.parts(path)}
        if "item" in columns:
            found.append(_cells(table, columns, items))
    if shelf.get("checked"):
        judged = {each for cells in earlier for each in cells.get("hash", ())}
        found = [
            cells[[_hash_of(x) in judged for x in cells.to_dict("records")]]
            for cells in found
            if len(cells)
        ]
    return found


def _hash_of(item: dict[Any, Any]) -> str:
    text, answers, output = (
        item[x] if isinstance(item.get(x), str) else None for x in ("text", "answers", "output")
    )
    return item_hash(text or "", {k.strip(): v for k, v in _object(answers).items()}, output)


def _object(cell: object) -> dict[str, str]:
    return {system: str(answer) for system, answer in as_object(cell).items() if answer is not None}


def _cells(table: Cells, columns: dict[str, str], items: list[str] | None) -> pd.DataFrame:
    """The keys and the texts on the rows of these items."""
    ids = table.ids(columns["item"])
    wanted = ~ids.isna() if items is None else ids.isin(items)
    keys = {name: table.ids(columns[name]) for name in CALL if name in columns}
    cells = {name: _key(name, values[wanted]) for name, values in keys.items()}
    if "run" in keys:
        cells["run"] = numbered_runs(recoded(keys["run"], fold))[wanted].astype(str)
    for name in columns.keys() - keys.keys():
        cells[name] = table[columns[name]].written(wanted)
    return pd.DataFrame(cells, dtype=str)


def _key(name: str, values: pd.Categorical) -> np.ndarray:
    """Values in a form that a file and the frame share."""
    if name == "axis_order":
        values = recoded(values, lambda order: re.sub(r"\W", "", fold(order)))
    elif name not in ("item", "judge"):
        values = recoded(values, fold)
    return np.asarray(values)


def _keys_of(rows: pd.DataFrame) -> pd.DataFrame:
    texts = {name: rows[name].astype(str).to_numpy() for name in CALL if name in rows}
    keys = pd.DataFrame({x: _key(x, pd.Categorical(texts[x])) for x in texts}, dtype=str)
    if "slot_a" in rows:
        a, b = pd.Index(texts["slot_a"]), pd.Index(texts["slot_b"])
        suffixes = pair_suffix(a.where(a < b, b), b.where(a < b, a))
        keys["item"] = pd.Series(map(str.removesuffix, keys["item"], suffixes), dtype=str)
    return keys


def _matched(keys: pd.DataFrame, found: list[pd.DataFrame]) -> pd.DataFrame:
    """For each row of `keys` its texts. The later of two sources wins."""
    texts = pd.DataFrame(np.nan, keys.index, list(TEXTS), dtype=str)

    def fill(name: str, source: pd.DataFrame, column: str, wanted: pd.DataFrame) -> None:
        on = [key for key in wanted.columns if key in source]
        if column in source:
            given = source.dropna(subset=column).drop_duplicates(on, keep="last")[[*on, column]]
            texts[name] = wanted[on].merge(given, "left", on)[column].fillna(texts[name])

    output = keys.filter(["item", "system"])
    for cells in found:
        fill("text", cells, "text", output[["item"]])
        fill("text", cells, "text", output)
        fill("reply", cells, "reply", keys.filter(CALL))
        if "slot_a" not in keys:
            fill("output", cells, "output", output)
        by_system = _outputs_by_system(cells)
        for name, slot in LENGTHS.values():
            if slot in keys:
                fill(name, by_system, "output", output.assign(system=keys[slot]))
    return texts


def _outputs_by_system(cells: pd.DataFrame) -> pd.DataFrame:
    """`item system output`, however the table gives a system's output."""
    outputs = []
    if "answers" in cells:
        for item, answers in cells[["item", "answers"]].drop_duplicates().to_numpy():
            outputs += [(item, fold(x), answer) for x, answer in _object(answers).items()]
    for system in names_under(cells, "output"):
        pairs = cells[["item", f"output.{system}"]].to_numpy()
        outputs += [(item, fold(system), output) for item, output in pairs]
    unnamed = dict(zip(("slot_a", "slot_b"), map(fold, UNNAMED_SYSTEMS), strict=True))
    cells = cells.assign(**{slot: name for slot, name in unnamed.items() if slot not in cells})
    for output, system in LENGTHS.values():
        if system in cells and output in cells:
            outputs += map(tuple, cells[["item", system, output]].drop_duplicates().to_numpy())
    return pd.DataFrame(outputs, columns=["item", "system", "output"], dtype=str)
