"""Rows that are not a file's lines: those that `--rows` names, and those of pandas' documents."""

from ast import literal_eval
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from judgelab.reading import names
from judgelab.reading.cells import ROW, VALUE
from judgelab.reading.text import Record, Records, field_key
from judgelab.reading.values import decoded


def rows_at(records: Records, path: str, empty: Counter[str]) -> Records:
    """A row for each value at a dotted path, with its parents' other fields.

    >>> record = {"id": "q1", "scores": [4, 5]}
    >>> [row for _, row in rows_at(iter([(1, record)]), "scores.*", Counter())]
    [{'id': 'q1', '@1': '0', '@value': 4}, {'id': 'q1', '@1': '1', '@value': 5}]
    """
    first = list(islice(records, 2))
    for number, (place, record) in enumerate(chain(first, records), 1):
        rows = list(_descended(record, path.split("."), {}, 1))
        empty[path] += not rows
        for row in rows:
            yield place, row | {ROW: number} if len(first) > 1 else row


def _descended(value: Any, steps: list[str], row: Record, star: int) -> Iterator[Record]:
    if isinstance(value, str) and (steps or star == 1):  # a table's cell may hold JSON
        value = nested if (nested := decoded(value)) is not None else value
    if not steps and isinstance(value, list) and star == 1:
        steps = ["*"]
    if not steps:
        yield _joined(row, value) if isinstance(value, dict) else row | {VALUE: value}
        return
    if not isinstance(value, dict | list):
        return
    inside = value if isinstance(value, dict) else {str(n): x for n, x in enumerate(value)}
    if steps[0] == "*":
        for key, each in inside.items():
            yield from _descended(each, steps[1:], row | {f"@{star}": key}, star + 1)
        return
    keys = {field_key(key): key for key in inside}
    for n in range(len(steps), 0, -1):  # a key may hold dots itself
        if (found := keys.get(field_key(".".join(steps[:n])))) is not None:
            others = {x: y for x, y in inside.items() if x != found and inside is value}
            yield from _descended(inside[found], steps[n:], _joined(row, others), star)
            return


def _joined(parent: Record, own: Record) -> Record:
    """Where both have a field, the parent's becomes `@parent.NAME`."""
    return {f"@parent.{x}" if x in own else x: value for x, value in parent.items()} | own


def table_in(document: Record) -> list[Record] | None:
    """The rows of a document that is a table: in one of pandas' orientations, or as its one list.

    >>> table_in({"columns": ["id", "score"], "data": [["q1", 4]]})
    [{'id': 'q1', 'score': 4}]
    >>> table_in({"score": {"q1": 4, "q2": 5}})
    [{'@1': 'q1', 'score': 4}, {'@1': 'q2', 'score': 5}]
    """
    values = list(document.values())
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        return _split(**document)
    if values and all(isinstance(value, dict) and value for value in values):
        return _keyed(document)
    lists = [x for x in values if isinstance(x, list) and x and all(isinstance(y, dict) for y in x)]
    if len(lists) == 1 and not {"item", "id"} & document.keys():
        return lists[0]
    if len(values) > 1 and all(isinstance(x, list) and len(x) == len(values[0]) for x in values):
        return _split(list(document), list(map(list, zip(*values, strict=True))))
    return None


def _split(columns: Any, data: Any, index: Any = None) -> list[Record] | None:
    try:
        rows = [dict(zip(map(str, columns), row, strict=True)) for row in data]
        return [_index(key) | row for key, row in zip(index, rows, strict=True)] if index else rows
    except (TypeError, ValueError):
        return None


def _index(key: Any) -> Record:
    """A row's index as columns. pandas writes several levels as a list, or as a tuple's text."""
    if isinstance(key, str) and key.startswith("("):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            key = levels if isinstance(levels := literal_eval(key), tuple) else key
    levels = key if isinstance(key, list | tuple) else [key]
    return {f"@{n}": level for n, level in enumerate(levels, 1)}


def _keyed(document: dict[str, Record]) -> list[Record]:
    """Objects in an object. The columns are the keys that are named as columns, or the fewer."""
    inner = list({key: None for each in document.values() for key in each})

    def like_columns(keys: list[str]) -> tuple[bool, bool, int]:
        has_name = any(names.own_field(x) or x in names.ANSWER | names.ITEM[1] for x in keys[:50])
        return has_name, not all(map(str.isdecimal, keys)), -len(keys)

    if like_columns(inner) >= like_columns(list(document)):
        return [_index(key) | row for key, row in document.items()]
    return [_index(key) | {x: cells.get(key) for x, cells in document.items()} for key in inner]
