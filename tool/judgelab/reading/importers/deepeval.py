"""deepeval's test runs. A metric is an axis, and the model that evaluated it is the judge."""

from collections import Counter
from collections.abc import Iterator

from judgelab.reading.importers.fields import (
    facts_in,
    is_blank,
    name_of,
    named_after,
    optional_name,
    text_digest,
    text_of,
)
from judgelab.reading.importers.importer import Importer, LeftOut
from judgelab.reading.text import Record

_LISTS = ("testCases", "conversationalTestCases", "test_results")


def _test_cases(run: Record) -> list[Record]:
    run = run.get("testRunData", run)
    return [case for name in _LISTS for case in run.get(name) or []]


def _plain_keys(theirs: Record) -> Record:
    """A saved run writes `actualOutput`, and a dumped result `actual_output`."""
    return {key.replace("_", "").lower(): value for key, value in theirs.items()}


def _parse(case: Record, _: Record) -> Iterator[Record | LeftOut]:
    case = _plain_keys(case)
    if turns := case.get("turns"):
        text = text_of([turn for turn in turns if turn["role"] == "user"])
        output = text_of([turn for turn in turns if turn["role"] != "user"])
    else:
        text, output = text_of(case["input"]), text_of(case.get("actualoutput"))
    judged = {
        "item": named_after(text or name_of(case["name"])),
        "text": text,
        "output": output,
        # Some metrics judge the retrieval alone.
        "judged": text_digest(f"{output} | {text_of(case.get('retrievalcontext'))}"),
        "stamp": text_of(case.get("runduration")),  # tells a second run from a copy
        **facts_in(case.get("metadata") or case.get("additionalmetadata")),
    }
    if not case.get("metricsdata"):
        yield LeftOut("test cases with no metric")
    # A name is its class's, so two metrics with other criteria may share one.
    times: Counter[tuple[str, str]] = Counter()
    for metric in map(_plain_keys, case.get("metricsdata") or []):
        judge = optional_name(metric.get("evaluationmodel")) or "no model named"
        name = name_of(metric["name"])
        times[judge, name] += 1
        axis = name if times[judge, name] == 1 else f"{name} #{times[judge, name]}"
        failed = metric.get("error") or is_blank(metric.get("score"))
        yield judged | {
            "judge": judge,
            "scores": {axis: None if failed else float(metric["score"])},
            "reply": text_of(metric.get("reason")),
        }


DEEPEVAL = Importer(
    "deepeval",
    recognises=lambda keys: bool(keys & {"testRunData", *_LISTS}),
    entries=_test_cases,
    parse=_parse,
    if_empty="this deepeval run has no test case with a metric",
)
