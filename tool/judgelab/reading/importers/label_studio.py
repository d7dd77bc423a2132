"""Label Studio's JSON export. Annotators are human raters, and predictions are model judges."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from judgelab.errors import InputError
from judgelab.reading.importers.fields import (
    groups,
    name_of,
    optional_name,
    text_of,
    text_of_fields,
    varying,
)
from judgelab.reading.importers.importer import Imported, Importer, LeftOut, is_human
from judgelab.reading.text import Record
from judgelab.study import quoted

NOTHING_TICKED = "nothing ticked"
# Our field for each kind of value in a result.
_SHAPES = {
    "choices": "label",
    "taxonomy": "label",
    "rating": "scores",
    "number": "scores",
    "selected": "verdict",
}
_SIDES = {"left": "A", "right": "B"}
_OUTPUTS = ("output", "response", "completion")
_SYSTEMS = ("system", "model")
_CLUSTERS = ("cluster", "prompt_id", "question_id", "query_id", "conversation_id")


def _parse(task: Record, _: Record) -> Iterator[Record | LeftOut]:
    """One record for each annotation or prediction, with its answers under `results`."""
    data = task["data"]
    output = next((name for name in _OUTPUTS if name in data), None)
    systems = [name for name in _SYSTEMS if output and name in data]
    inputs = {name: value for name, value in data.items() if name != output}
    # A queue shows the text, and must show neither the system nor the category.
    shown = {name: value for name, value in inputs.items() if name not in (*systems, "category")}
    judged = {
        "item": name_of(task["id"]),
        "data": json.dumps(data, sort_keys=True),
        "inner_id": name_of(task.get("inner_id") or task["id"]),
        "text": text_of_fields(shown),
        "input": text_of_fields(inputs),
        "output": text_of(data.get(output)),
        "system": text_of(data[systems[0]]) if systems else None,
        "cluster": next((text_of(data[name]) for name in _CLUSTERS if name in data), None),
        "category": text_of(data.get("category")),
    }
    answers = [(x, "human") for x in task["annotations"]]
    for answer, kind in answers + [(x, "model") for x in _predictions(task)]:
        if unusable := _why_unusable(answer, kind):
            yield LeftOut(unusable)
            continue
        results = {}
        for result in answer["result"]:
            value = result.get("value") or {}
            control = next((name for name in _SHAPES if name in value), None)
            if control and value.keys() <= {control, "score"} and "item_index" not in result:
                results[name_of(result["from_name"])] = (_SHAPES[control], _answer(control, value))
            else:
                yield LeftOut("results that are about a region, or are free text")
        judge = _annotator(answer) if kind == "human" else answer.get("model_version")
        stamp = f"{answer.get('id')} {answer.get('created_at')}"
        yield judged | {
            "judge": optional_name(judge) or "prediction",
            "judge_kind": kind,
            "results": results,
            "is_gold": bool(answer.get("ground_truth")),
            "stamp": stamp if "created_at" in answer else None,
            "updated": str(answer.get("updated_at")),
        }


def _predictions(task: Record) -> list[Any]:
    """An export may list only ids. An annotation holds the prediction that it began with."""
    shown = filter(None, (annotation.get("prediction") for annotation in task["annotations"]))
    by_id = {prediction.get("id"): prediction for prediction in shown}
    return [x if isinstance(x, dict) else by_id.get(x, x) for x in task.get("predictions") or by_id]


def _why_unusable(answer: Any, kind: str) -> str | None:
    if kind == "model":
        return None if isinstance(answer, dict) else "predictions exported as only an id"
    if answer.get("was_cancelled"):
        return "cancelled annotations"
    # Those that were then changed go too, or only the disagreements would be left.
    origins = {result.get("origin") for result in answer["result"]}
    if answer.get("parent_prediction") or origins & {"prediction", "prediction-changed"}:
        return "annotations pre-filled from a prediction, which are no independent check of it"
    return None


def _annotator(annotation: Record) -> str:
    who = annotation["completed_by"]
    return name_of(who.get("email") or who["id"] if isinstance(who, dict) else who)


def _answer(control: str, value: Record) -> str | float | None:
    answer = value[control]
    if control == "selected":
        return answer if answer in _SIDES else None
    if _SHAPES[control] == "scores":
        return None if answer is None else float(answer)
    if not isinstance(answer, list):
        raise TypeError(f"`{control}` is not a list")
    ticked = [" > ".join(each) if isinstance(each, list) else name_of(each) for each in answer]
    return " + ".join(sorted(ticked)) or NOTHING_TICKED


def _finish(imported: Imported) -> None:
    imported.notes += _join_tasks(imported.records)
    annotations = _latest_versions(imported.records)
    imported.notes += _name_annotators_by_file(annotations)
    imported.records = list(_one_for_each_question(annotations))
    imported.keep_axes(imported.study.axes)
    _refuse_mixed_shapes(imported.records, annotations[0]["place"])
    if blank := sum(record["answer"] == NOTHING_TICKED for record in imported.records):
        imported.notes.append(
            f"Choices left empty ({blank:,}) are the label {NOTHING_TICKED!r}. If they were "
            f'skipped, give --missing "{NOTHING_TICKED}".'
        )
    imported.records = _with_gold(imported.records)
    named_systems = all(record["system"] for record in imported.records)
    for record in imported.records:
        _put_answer(record)
        if record["shape"] == "verdict" or not named_systems:
            record["system"] = None


def _join_tasks(annotations: list[Record]) -> list[str]:
    """Projects number their tasks apart, so a task is known by its data. Gives notes."""
    ambiguous = {data for _, data in varying(annotations, "item", within=["file", "data"])}

    def task(x: Record) -> Hashable:
        return x["data"], x["inner_id"] if x["data"] in ambiguous else None

    joined = 0
    for group in groups(annotations, task):
        ids = sorted({x["item"] for x in group}, key=lambda id: (len(id), id))
        joined += len(ids) > 1
        for annotation in group:
            annotation["item"] = ids[0]
    return [f"Tasks with different ids are joined by their data ({joined:,})."] if joined else []


def _latest_versions(annotations: list[Record]) -> list[Record]:
    """Two exports of one project hold the same annotation, perhaps changed in between."""
    latest = []
    for own in groups(annotations, lambda x: (x["item"], x["judge"], x["stamp"] or id(x))):
        last = max(own, key=lambda x: x["updated"])
        latest.append(last)
        if any(x["updated"] == last["updated"] and x["results"] != last["results"] for x in own):
            return annotations  # a script wrote these times, and they identify nothing
    return latest


def _name_annotators_by_file(annotations: list[Record]) -> list[str]:
    """Everyone who runs Label Studio alone is its user 1. Gives notes."""
    users = [x for x in annotations if is_human(x) and x["judge"].isdigit()]
    shared = {user for user, _ in varying(users, "file", within=["judge", "item"])}
    for x in users:
        if x["judge"] in shared:
            x["judge"] = x["file"] if len(shared) == 1 else f"{x['file']} {x['judge']}"
    if not shared:
        return []
    return [
        f"User {quoted(sorted(shared))} annotated the same tasks in several files, "
        "so each file is read as another person."
    ]


def _one_for_each_question(annotations: list[Record]) -> Iterator[Record]:
    """A question left blank writes no result. People saw every question of their project; a
    model was asked those that it answers anywhere."""

    def form(annotation: Record) -> tuple[str, str | None]:
        return annotation["file"], None if is_human(annotation) else annotation["judge"]

    asked: dict[tuple[str, str | None], dict[str, str]] = defaultdict(dict)
    for x in annotations:
        for question, (shape, _) in x["results"].items():
            asked[form(x)][question] = asked[x["file"], None][question] = shape
    for x in annotations:
        for question, shape in asked[form(x)].items():
            blank = NOTHING_TICKED if shape == "label" and is_human(x) else None
            shape, answer = x["results"].get(question, (shape, blank))
            yield x | {"axis": question, "shape": shape, "answer": answer}


def _refuse_mixed_shapes(records: list[Record], place: str) -> None:
    questions: dict[str, dict[str, None]] = defaultdict(dict)
    for record in records:
        questions[record["shape"]][record["axis"]] = None
    if not questions:
        raise InputError(
            f"{place}: this Label Studio export has no choices, ratings, numbers or pairwise "
            "answers about a whole task. Regions and free text are left out."
        )
    if len(questions) > 1:
        most = max(questions.values(), key=len)
        kinds = "; ".join(f"{quoted(names)} ({shape})" for shape, names in questions.items())
        raise InputError(
            f"{place}: the questions have different kinds of answer: {kinds}. "
            "Read one kind at a time, with --axes.",
            {"axes": list(most)},
        )


def _with_gold(records: list[Record]) -> list[Record]:
    """An annotation marked as ground truth is the gold of the others, if there are any."""
    others = [record for record in records if not record["is_gold"]]
    if not others:
        return records
    gold: dict[tuple[str, str], Record] = {}
    for x in records:
        if x["is_gold"] and gold.setdefault((x["item"], x["axis"]), x)["answer"] != x["answer"]:
            raise InputError(
                f"{x['place']}: task {x['item']} has two ground truths for {x['axis']!r}. "
                "Unmark one in Label Studio, and export again."
            )
    for record in others:
        record["gold"] = gold.get((record["item"], record["axis"]), {}).get("answer")
    return others


def _put_answer(record: Record) -> None:
    answer = record["answer"]
    if record["shape"] == "label":
        record["label"] = answer
    elif record["shape"] == "verdict":
        record |= {"verdict": _SIDES.get(answer), "slot_a": "left", "slot_b": "right"}
    else:
        axis = record.pop("axis")
        record["scores"] = {axis: answer}
        if record.get("gold") is not None:
            record["gold"] = {axis: record["gold"]}


LABEL_STUDIO = Importer(
    "Label Studio",
    recognises=lambda keys: {"id", "annotations", "data"} <= keys,
    parse=_parse,
    finish=_finish,
    if_empty="this Label Studio export has no annotations or predictions to use",
)
