"""ragas's results, as `to_pandas()` lays them out: a row per sample, a column per metric."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from judgelab.errors import InputError
from judgelab.reading.importers.fields import (
    has_more_to_read,
    is_blank,
    named_after,
    optional_name,
    text_digest,
    text_of,
)
from judgelab.reading.importers.importer import Imported, Importer
from judgelab.reading.importers.outputs import first_files_alike
from judgelab.reading.text import Record
from judgelab.study import quoted

# A sample's fields, under today's names and those of ragas 0.1.
_SAMPLE = {
    **dict.fromkeys(("user_input", "question"), "item"),
    **dict.fromkeys(("response", "answer"), "output"),
    **dict.fromkeys(("retrieved_contexts", "contexts", "reference", "ground_truth"), "ignored"),
    **dict.fromkeys(("retrieved_context_ids", "reference_context_ids", "rubrics"), "ignored"),
    **dict.fromkeys(("reference_contexts", "multi_responses", "ground_truths"), "ignored"),
    **dict.fromkeys(("persona_name", "query_style", "query_length"), "ignored"),
    **dict.fromkeys(("reference_tool_calls", "reference_topics"), "ignored"),
    # What people add when they stack several results.
    **{"judge": "judge", "system": "system", "model": "system", "category": "category"},
}
_OUT_OF_FIVE = {
    *("domain_specific_rubrics", "instance_rubrics", "instance_specific_rubrics"),
    *("rubrics_score_with_reference", "rubrics_score_without_reference"),
}
_METRICS = {
    *("faithfulness", "faithfulness_with_hhem", "answer_relevancy", "answer_accuracy"),
    *("answer_correctness", "answer_similarity", "factual_correctness", "noise_sensitivity"),
    *("context_precision", "context_recall", "context_entity_recall", "context_utilization"),
    *("context_precision_with_reference", "context_precision_without_reference"),
    *("llm_context_precision_with_reference", "llm_context_precision_without_reference"),
    *("non_llm_context_precision_with_reference", "non_llm_context_recall", "context_relevance"),
    *("id_based_context_precision", "id_based_context_recall", "response_groundedness"),
    *("nv_accuracy", "nv_context_relevance", "nv_response_groundedness", "summary_score"),
    *("topic_adherence", "agent_goal_accuracy", "tool_call_accuracy", "semantic_similarity"),
    *("non_llm_string_similarity", "bleu_score", "rouge_score", "chrf_score", "exact_match"),
    *_OUT_OF_FIVE,
}
_NO_ANSWER = re.compile(r"unnamed:_\d+|index|(.*_)?id|")


def _is_metric(column: str) -> bool:
    return column.partition("(mode=")[0] in _METRICS


def _recognises(keys: set[str]) -> bool:
    today = "user_input" in keys and keys & {"response", "retrieved_contexts", "reference"}
    laid_out = today or {"question", "contexts"} <= keys
    return bool(laid_out) and any(map(_is_metric, keys)) and not has_more_to_read(keys - {*_SAMPLE})


def _parse(row: Record, _: Record) -> Iterator[Record]:
    text = text_of(row["user_input"] if "user_input" in row else row["question"])
    if not text:
        raise ValueError("it has no question")
    output = text_of(row.get("response", row.get("answer")))
    contexts = text_of(row.get("retrieved_contexts", row.get("contexts")))
    yield {
        "item": named_after(text),
        "judge": optional_name(row.get("judge")),
        "system": optional_name(row.get("system", row.get("model"))),
        "category": optional_name(row.get("category")),
        "text": text,
        "output": output,
        "judged": text_digest(f"{output} | {contexts}"),  # some metrics judge the retrieval alone
        "scores": {x: None if is_blank(row[x]) else row[x] for x in row if x not in _SAMPLE},
    }


def _numbers(cells: Iterable[Any]) -> Iterator[float]:
    """Those of the cells that are numbers."""
    for cell in cells:
        with suppress(TypeError, ValueError, OverflowError):
            if not is_blank(float(cell)):
                yield float(cell)


def _finish(imported: Imported) -> None:
    records = imported.records
    axes = imported.study.axes or _metrics(records)
    imported.keep_axes(axes)
    imported.roles |= {axis: "score" for record in imported.records for axis in record["scores"]}
    if out_of_five := dict.fromkeys(_OUT_OF_FIVE.intersection(axes), (1, 5)):
        imported.imply(scale=(1, 5) if len(out_of_five) == len(axes) else out_of_five)
    _name_judges(records)


def _metrics(records: list[Record]) -> tuple[str, ...]:
    """ragas's own metrics. Another column of numbers may be a metric, or a cost or a time."""
    columns = {name: None for record in records for name in record["scores"]}
    metrics = [name for name in columns if _is_metric(name)]
    numbers = {
        name: list(_numbers(record["scores"].get(name) for record in records))
        for name in columns
        if name not in metrics and not _NO_ANSWER.fullmatch(name)
    }
    if others := [name for name in numbers if numbers[name]]:
        shares = [name for name in others if all(0 <= x <= 1 for x in numbers[name])]
        raise InputError(
            f"{records[0]['place']}: beside ragas's own metrics, there are numbers in "
            f"{quoted(others)}. Name the columns that are metrics with --axes.",
            {"axes": metrics + shares},
        )
    return tuple(metrics)


def _name_judges(records: list[Record]) -> None:
    """ragas does not name its judge. Files that score the same outputs are a judge each; files
    that each score other outputs are systems under one judge."""
    outputs: dict[str, dict[str, str]] = defaultdict(dict)
    for record in sorted(records, key=lambda record: record["judged"]):
        outputs[record["file"]][f"{record['system']} {record['item']}"] = record["judged"]
    one_judge = len(set(first_files_alike(outputs).values())) == len(outputs) > 1
    for record in records:
        record["judge"] = record["judge"] or ("ragas" if one_judge else record["file"])


RAGAS = Importer("ragas", recognises=_recognises, parse=_parse, finish=_finish, roles=_SAMPLE)
