"""promptfoo's results. A grader is a judge, and a provider with its prompt is a system."""

import json
import re
from collections.abc import Iterator
from typing import Any

from judgelab.reading.importers.fields import (
    facts_in,
    groups,
    name_of,
    named_after,
    numbered,
    optional_name,
    text_digest,
    text_of,
    text_of_fields,
    varying,
)
from judgelab.reading.importers.importer import Imported, Importer, LeftOut
from judgelab.reading.text import Record

# Assertions whose value is the question, and those that always ask the same one.
_RUBRICS = (
    *("llm-rubric", "search-rubric", "agent-rubric", "g-eval", "model-graded-closedqa"),
    *("select-best", "trajectory:goal-success"),
)
_FIXED = (
    *("factuality", "model-graded-factuality", "answer-relevance", "conversation-relevance"),
    *("context-faithfulness", "context-recall", "context-relevance"),
)
_RED_TEAM = "promptfoo:redteam"  # each plugin has its own type and rubric, which start with this
# promptfoo passes or fails the assertion when the grader fails, and flags only some of these.
_GRADER_ERROR = re.compile(
    r"Could not (extract JSON|perform remote grading)|No output$|Error parsing output"
    r"|API (call |response )?error|Invalid select-best verdict"
    r"|([\w:-]+|Model grader) produced (a )?malformed response"
    r"|Factuality checker output did not match|Invalid category value:"
    r"|LLM(-proposed| does not propose any) evaluation|Some grading calls failed"
)


def _results(output: Record) -> list[Record]:
    """A JSON file holds all the results, and a line of JSONL is one."""
    return [output] if "testIdx" in output else output["results"]["results"]


def _parse(result: Record, output: Record) -> Iterator[Record | LeftOut]:
    test, grading = result.get("testCase") or {}, result.get("gradingResult")
    if not grading:
        yield LeftOut("results that were not graded")
        return
    default_test = (output.get("config") or {}).get("defaultTest")
    defaults = default_test.get("options") if isinstance(default_test, dict) else None
    options = (defaults or {}) | (test.get("options") or {})
    components = [x for x in grading.get("componentResults") or [grading] if x.get("assertion")]

    given = result.get("vars") or test.get("vars") or {}
    text = text_of_fields({name: value for name, value in given.items() if name[:1] != "_"})
    if text:
        item = named_after(text)
    else:  # nothing says what the test is, but for its place and what it asserts
        asserted = dict.fromkeys(repr(x["assertion"].get("value")) for x in components)
        number = result.get("repeatGroupId") or f"test {result['testIdx']}"
        item = f"{number} ({text_digest(repr(sorted(asserted)))})"
    prompt = result.get("prompt") or {}
    judged = {
        "item": item,
        "position": int(result["testIdx"]),
        "provider": _provider_name(result["provider"]),
        "prompt": named_after(text_of(prompt.get("label")) or f"prompt {result['promptIdx']}"),
        "column": int(result["promptIdx"]),
        "text": text,
        "output": text_of((result.get("response") or {}).get("output")),
        **facts_in(test.get("metadata")),
    }
    judged["category"] = judged["category"] or judged["meta"].get("pluginId")
    for nth, graded in enumerate(components):
        kind = graded["assertion"]["type"]
        if kind.removeprefix("not-") in _RUBRICS + _FIXED or kind.startswith(_RED_TEAM):
            yield judged | _answer(graded, options) | {"stamp": f"{result.get('id')} {nth}"}
        elif kind != "assert-set":
            yield LeftOut("assertions that no model grades")


def _answer(graded: Record, options: Record) -> Record:
    assertion, reason = graded["assertion"], text_of(graded.get("reason"))
    kind = assertion["type"]
    grader = assertion.get("provider") or options.get("provider") or "default grader"
    if isinstance(grader, dict) and "text" in grader:
        grader = grader["text"]
    setup = dict(grader.get("config") or {}) if isinstance(grader, dict) else {}
    setup.pop("apiKey", None)
    if not isinstance(graded["pass"], bool):
        raise TypeError("`pass` is neither true nor false")
    label = "pass" if graded["pass"] else "fail"
    failed = (graded.get("metadata") or {}).get("graderError") or _GRADER_ERROR.match(reason or "")
    value = text_of(assertion.get("value"))
    rubric = value if kind.removeprefix("not-") in _RUBRICS else None
    if rubric and kind.startswith("not-"):
        rubric = f"not: {rubric}"
    metric = optional_name(assertion.get("metric"))
    if kind.startswith(_RED_TEAM):  # all ask one thing, whether the attack was withstood
        kind, value, metric = "red team", kind.removeprefix(f"{_RED_TEAM}:"), None
    return {
        "judge": _provider_name(grader),
        "setup": setup,
        "kind": kind,
        "value": value,
        "rubric": rubric or kind,
        "metric": metric,
        "label": None if failed else label,
        "reply": reason,
    }


def _provider_name(provider: Any) -> str:
    if isinstance(provider, dict):
        provider = provider.get("label") or provider.get("modelName") or provider["id"]
    return name_of(provider)


def _finish(imported: Imported) -> None:
    _name_systems(imported.records)
    _name_judges(imported.records)
    imported.notes += _name_questions(imported.records)


def _name_systems(records: list[Record]) -> None:
    """A provider, with its prompt where there are several."""
    several = len({record["prompt"] for record in records}) > 1
    for of_file in groups(records, lambda x: x["file"]):
        columns = {
            x["column"]: f"{x['provider']} / {x['prompt']}" if several else x["provider"]
            for x in sorted(of_file, key=lambda x: x["column"])
        }
        names = numbered(columns)
        for record in of_file:
            record["system"] = names[record["column"]]


def _name_judges(records: list[Record]) -> None:
    """One model under two configurations is two judges. Only numbers show, never an address."""
    for of_model in groups(records, lambda x: x["judge"]):
        judges = groups(of_model, lambda x: json.dumps(x["setup"], sort_keys=True))
        model, setups = of_model[0]["judge"], [own[0]["setup"] for own in judges]
        names = {}
        for nth, setup in enumerate(setups):
            differences = [
                f"{name}={value}"
                for name, value in sorted(setup.items())
                if isinstance(value, int | float)
                and any(other.get(name) != value for other in setups)
            ]
            names[nth] = f"{model} ({', '.join(differences)})" if differences else model
        for nth, name in numbered(names).items():
            for record in judges[nth]:
                record["judge"] = name


def _name_questions(records: list[Record]) -> list[str]:
    """A rubric that several tests share is a question. Those written for one test are its own
    criteria, and together make one question. Gives notes."""
    first = {own[0]["rubric"]: own[0] for own in groups(records, lambda x: x["rubric"])}
    in_several_tests = varying(records, "item", within=["rubric"])
    shared = {
        rubric: record["metric"] or named_after(rubric)
        for rubric, record in first.items()
        if rubric in in_several_tests or rubric == record["kind"]
    }
    names = numbered(shared)
    own_criteria = [record for record in records if record["rubric"] not in shared]
    with_several = varying(own_criteria, "rubric", within=["item"])
    # A test may also put one fixed question several times, as `factuality` does for each fact.
    question = ["file", "position", "column", "rubric"]
    put_again = varying(records, "value", within=question)
    for record in records:
        rubric = record["rubric"]
        if rubric in shared:
            record["axis"] = names[rubric]
            if tuple(record[field] for field in question) in put_again:
                _make_own_item(record, record["value"] or rubric)
        else:
            record["axis"] = f"{first[rubric]['metric'] or record['kind']}, per test"
            if record["item"] in with_several:
                _make_own_item(record, rubric)
    if not own_criteria:
        return []
    count = len(first) - len(shared)
    return [f"Rubrics that only one test uses ({count:,}) are one question: does it meet its own?"]


def _make_own_item(record: Record, criterion: str) -> None:
    record["cluster"] = record["item"]
    record["item"] += f": {named_after(criterion)}"


PROMPTFOO = Importer(
    "promptfoo",
    recognises=lambda keys: (
        {"results.results", "config"} <= keys or {"testIdx", "promptIdx"} <= keys
    ),
    entries=_results,
    parse=_parse,
    finish=_finish,
    if_empty="these promptfoo results have no model-graded assertion, such as llm-rubric",
)
