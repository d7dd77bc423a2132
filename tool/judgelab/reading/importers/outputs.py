"""Which records judge the same output, and which repeat a call.

Tools name an item by its place in a run, so one name can stand for several outputs. Agreement
between judges of different outputs would mean nothing.
"""

from collections import defaultdict
from collections.abc import Hashable

from judgelab.reading.importers.fields import groups, text_digest
from judgelab.reading.text import Record


def tell_outputs_apart(records: list[Record]) -> list[str]:
    """Rename items and systems until each pair of them stands for one output. Gives notes."""
    _rename_other_inputs(records)
    return _number_repeated_inputs(records) + _rename_changed_systems(records)


def _outputs(record: Record) -> dict[str | None, str]:
    """What was judged, by system, as far as the record holds it."""
    if "slot_a" in record:
        return record.get("answers", {})
    output = record.get("judged") or record.get("output")
    return {} if output is None else {record.get("system"): output}


def _system_fields(record: Record) -> tuple[str, ...]:
    return ("slot_a", "slot_b") if "slot_a" in record else ("system",)


def _rename_other_inputs(records: list[Record]) -> None:
    """Unrelated runs both count their items from 1.

    A record's `input` is its text with whatever is kept out of sight, where there is any.
    """
    for same_id in groups([x for x in records if x.get("text")], lambda x: x["item"]):
        inputs = [record.get("input") or record["text"] for record in same_id]
        # Digests take time, so they are made only where the texts are not the very same.
        if len(set(inputs)) > 1 and len(set(map(text_digest, inputs))) > 1:
            for record, text in zip(same_id, inputs, strict=True):
                record["item"] += f" ({text_digest(text)})"


def _number_repeated_inputs(records: list[Record]) -> list[str]:
    """Within a file, each further output for an input is a further item in that input's cluster.

    A record's `position` is the tool's own number for the output, where it has one.
    """

    def input_of(x: Record) -> Hashable:
        return x["file"], x["item"], frozenset(map(x.get, _system_fields(x)))

    further = 0
    for group in groups([x for x in records if "position" in x or _outputs(x)], input_of):
        outputs = [(sorted(_outputs(x).items()), x.get("position", 0)) for x in group]
        if outputs.count(outputs[0]) == len(outputs):
            continue
        ranks = {output: rank for rank, output in enumerate(sorted({*map(repr, outputs)}), 1)}
        further += len(ranks) - 1
        for record, output in zip(group, map(repr, outputs), strict=True):
            if ranks[output] > 1:
                record["cluster"] = record.get("cluster") or record["item"]
                record["item"] += f", output {ranks[output]}"
    if not further:
        return []
    return [f"Further outputs for an input ({further:,}) are items in that input's cluster."]


def _rename_changed_systems(records: list[Record]) -> list[str]:
    """A system whose outputs differ between files is a system for each file."""
    if len({record["file"] for record in records}) == 1:
        return []
    written: dict[str | None, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for record in records:
        for system, output in _outputs(record).items():
            written[system][record["file"]].setdefault(record["item"], output)

    renamed: dict[tuple[str | None, str], str] = {}
    for system, by_file in written.items():
        first_alike = first_files_alike(by_file)
        if len(set(first_alike.values())) > 1:
            for file, first in first_alike.items():
                renamed[system, file] = f"{system} ({first})" if system else first
    if not renamed:
        return []

    for record in records:
        file = record["file"]
        for field in _system_fields(record):
            record[field] = renamed.get((record.get(field), file), record.get(field))
        if answers := record.get("answers"):
            record["answers"] = {renamed.get((old, file), old): answers[old] for old in answers}
    systems = ", ".join(dict.fromkeys(renamed.values()))
    return [
        f"The files hold different outputs for the same inputs, so these are systems: {systems}."
    ]


def first_files_alike(outputs: dict[str, dict[str, str]]) -> dict[str, str]:
    """For each file's outputs by item, the first file that they do not contradict.

    >>> first_files_alike({"a": {"q": "yes"}, "b": {"q": "no"}, "c": {"q": "no", "r": "no"}})
    {'a': 'a', 'b': 'b', 'c': 'b'}
    """
    versions: dict[str, dict[str, str]] = {}
    firsts = {}
    for file, own in outputs.items():
        alike = (
            first
            for first, known in versions.items()
            if all(known.get(item, output) == output for item, output in own.items())
        )
        firsts[file] = next(alike, file)
        versions.setdefault(firsts[file], {}).update(own)
    return firsts


def number_runs(records: list[Record]) -> list[str]:
    """Give a judge's further answers to one call their `run`. Gives notes.

    A record's `stamp` is the tool's time or id for the call, and tells a repeat from a copy.
    Without stamps, a judge that ever answers differently was asked again. Then its unchanged
    answers are repeats too, or it would seem never to agree with itself.
    """
    repeated = [tries for tries in groups(records, _call) if len(tries) > 1]
    asked_again = {x[0]["judge"] for x in repeated if len(set(map(_answer, x)) - {None}) > 1}

    again = 0
    for tries in repeated:
        earlier: list[Hashable] = []
        for record in tries:
            own_stamp = id(record) if record["judge"] in asked_again else None
            this_try = (_answer(record), record.get("stamp") or own_stamp)
            run = 1 + (earlier.index(this_try) if this_try in earlier else len(earlier))
            if run > 1:  # a line with no run is the first
                record["run"] = run
                again += 1
            if _answer(record) and this_try not in earlier:  # a failed try shares the next's run
                earlier.append(this_try)
    if not again:
        return []
    return [f"Further answers by one judge to the same call ({again:,}) are later runs."]


def _call(record: Record) -> Hashable:
    about = map(record.get, ("item", "judge", "system", "slot_a", "slot_b", "axis"))
    return *about, *sorted(record.get("scores") or ())


def _answer(record: Record) -> str | None:
    """A readable answer with its reply, in a form to compare."""
    values = [record.get("label"), record.get("verdict"), *(record.get("scores") or {}).values()]
    if all(value is None for value in values):
        return None
    return repr((values, record.get("p_a"), record.get("reply")))
