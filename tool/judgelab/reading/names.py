"""What people usually call things.

A synonym gives a column its role, if the invariants then hold. A hint gives no role: it lifts or
raises a doubt, and puts the readings of a stop in order.
"""

import re
from functools import lru_cache

from judgelab.reading.text import field_key
from judgelab.study import FIELDS, NESTED_FIELDS, fold

SUBJECT = ("item", "system", "axis", "slot_a", "slot_b")  # what an answer is about
ID_FIELDS = (*SUBJECT, "judge", "cluster", "category", "arm", "run", "judge_kind")
LISTS = {"axis": "axes", "judge": "judges", "system": "systems"}  # the settings that name them
_PREFIXES = {name: name for name in NESTED_FIELDS} | {"score": "scores", "logprob": "logprobs"}


class Names:
    """`"Sample ID" in names` goes by a column's path or its last parts, whatever their case."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern  # compiled when first needed, and most never are

    def __contains__(self, path: str) -> bool:
        return any(map(re.compile(self._pattern).fullmatch, _spellings(path[-200:])))

    def __or__(self, other: "Names") -> "Names":
        return Names(f"{self._pattern}|{other._pattern}")


@lru_cache(maxsize=2**13)
def _spellings(path: str) -> set[str]:
    snake = field_key(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=Id$)", "_", path))
    steps = re.split(r"[./]", snake)
    return {steps[-1], "_".join(steps[-2:]), snake, field_key(path)}


def own_field(header: str) -> str:
    """The field that a column is by its name, such as `slot_a` or `scores.tone`, or ''."""
    prefix, dot, key = header.partition(".")
    if dot and fold(prefix) in _PREFIXES:
        return f"{_PREFIXES[fold(prefix)]}.{key}"
    return field_key(header) if field_key(header) in FIELDS else ""


def halves(paths: list[str]) -> tuple[list[str], list[str], str] | None:
    """If the names are every start with every end, as in `old_tone`: those, and what joins them."""
    for place, mark in enumerate(paths[0]):
        if mark in "_./ -":
            start, end = paths[0][: place + 1], paths[0][place:]
            starts = [x.removesuffix(end) for x in paths if x.endswith(end)]
            ends = [x.removeprefix(start) for x in paths if x.startswith(start)]
            if starts[1:] and ends[1:] and {x + mark + y for x in starts for y in ends} == {*paths}:
                return starts, ends, mark
    return None


def words(path: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path))))


def distinctive(paths: list[str]) -> list[str]:
    """Names without the words that they all start or end with.

    >>> distinctive(["Old grade", "New grade"]), distinctive(["score_gpt-4o", "score_gpt-5"])
    (['Old', 'New'], ['gpt-4o', 'gpt-5'])
    """
    parts = [re.split(r"(?<=[_ (])|(?=[_ )])|(?<=\.)(?=\D)|(?=\.\D)", path) for path in paths]
    for end in (0, -1):
        while min(map(len, parts), default=0) > 1 and len({each[end] for each in parts}) == 1:
            for each in parts:
                del each[end]
    short = ["".join(each).strip("_ ().") for each in parts]
    return short if all(short) and len({*short}) == len(paths) else paths


def _with_word(words: str) -> Names:
    return Names(rf"(.*[_.(])?({words})(s|\d+)?([_.)].*)?")


# Synonyms. The order of the item's must not change, since stored queues hash its id.
ITEM = (
    Names(r"item_?(id|no|number|name)?|(sample|example|instance|case|test|test_case)_?id"),
    Names(r"_?id|uid|uuid|custom_id"),
    Names(r"(text|doc|document|task|record|response|output|answer|pair|trace|message|row)_?id"),
    Names(r"(question|prompt|query|conversation|q)_?id"),
    Names(r"idx|index|key|sample|example|hit_?id"),
)
HOLDER = Names(r"meta|metadata")  # an object in which ids are looked for
CLUSTER_ID = Names(
    r"(prompt|question|query|conversation|conv|dialog|dialogue|thread|instruction)_?(id|idx|index)"
    r"|qid"
)
CLUSTER = CLUSTER_ID | Names(r"prompt|question|query|conversation|instruction|user_input")
PERSON = Names(r"(rater|annotator|worker|reviewer|coder|labell?er)(_?id|_name)?")
JUDGE = Names(
    r"(judge|grader|evaluator)(_?id|_name|_model|_llm)?"
    r"|(eval|evaluation|grading|judging|judge?ment|scorer)_(model|llm)(_name)?"
)
MODEL = Names(r"(model|llm|engine)(_?id|_name)?")
SYSTEM = Names(r"(.*_)?(system|generator|candidate|variant|policy|agent)(_?id|_name)?")
AXIS = Names(r"(criterion|criteria|dimension|aspect|metric|rubric|attribute)(_name)?")
SLOT_A = Names(r"(model|system|assistant)_?a|left(_model|_system)?")
SLOT_B = Names(r"(model|system|assistant)_?b|right(_model|_system)?")
CONTEXT = HOLDER | PERSON | JUDGE | MODEL | SYSTEM | AXIS | SLOT_A | SLOT_B
CATEGORY = Names(
    r"((question|prompt|query|task|item|ticket|issue|case|product|content)_)?"
    r"(category|type|topic|domain|subset|group|subject)(_name)?"
)
TEXT = Names(
    r"text|(user_|customer_|input_)?(input|prompt|question|query|instruction)s?(_text)?"
    r"|(user|customer)_(message|request)"
)
_AUTHOR = r"model|actual|bot|chatbot|assistant|agent|ai|llm|system|generated|candidate|student|rag"
OUTPUT = Names(
    rf"(({_AUTHOR})_)?(output|response|answer|completion|generation)s?(_text)?|summary|translation"
    rf"|({_AUTHOR})_(reply|message|summary|text)|prediction|predicted_(answer|output|text)"
)
ANSWER_A = Names(r"(answer|response|output|completion)_?[a1]")
ANSWER_B = Names(r"(answer|response|output|completion)_?[b2]")
REPLY = Names(r"(judge_)?(reply|reasoning|rationale|explanation|justification|critique|comment)")
VERDICT = Names(r"(judge_|llm_)?(verdict|winner|preference|preferred)")
ANSWER = VERDICT | Names(r"(judge_|llm_)?(label|score|grade|rating|decision|judge?ment)|@value")

# Hints.
A_JUDGE = Names(r"(judge|grader|rater|annotator|coder|reviewer)_?([a-z]|\d+)")
A_MODEL = Names(
    r".*(gpt|claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|sonnet|opus|haiku|grok|prometheus"
    r"|falcon|vicuna|nemotron|granite|olmo|openai|anthropic|nova_).*"
)
A_CRITERION = Names(
    r"((answer|context)_)?(accuracy|clarity|coherence|completeness|conciseness|consistency"
    r"|correctness|facts|factuality|faithfulness|fluency|grammar|groundedness|harmlessness"
    r"|helpfulness|honesty|relevanc[ey]|safety|style|tone|toxicity)"
)
ANY_ID = Names(r"(.*_)?(id|idx|index|uid|uuid|no|number)|#|unnamed:_0|row|key|@\d")
ANY_OUTPUT = _with_word("output|response|answer|completion|generation|summary|translation|reply")
ANY_REPLY = REPLY | _with_word("reason|reasoning|rationale|explanation|why|feedback|raw")
ANY_ANSWER = _with_word(
    "label|prediction|predicted|pred|grade|rating|score|decision|judge?ment|result|outcome|passed"
    "|class|verdict|winner|preference|preferred|choice|vote|better|judge|llm|eval|@value"
)
PREDICTION = _with_word("prediction|predicted|pred")
GOLD = _with_word(
    "gold|golden|truth|groundtruth|gt|true|expected|reference|final|actual|target"
    "|correct_answer|correct_label"
)
HUMAN = _with_word(
    "human|annotator|annotation|expert|manual|person|worker|reviewer|rater|labell?er|sme"
)
VERSION = _with_word(
    r"old|new|before|after|base|baseline|candidate|control|treatment|prod|current|previous|tuned"
    r"|finetuned|(v|version_?)\d[\d.]*|(system|variant)_?[a-z\d]"
)
RUN = _with_word("run|repeat|repetition|rep|trial|epoch|seed|round|iteration|attempt")
ARM = Names(r"(judge_)?(prompt|template|condition)_?(name|version|variant|\d*)")
SWAPPED = Names(r"(?!.*false).*(swap|revers|flip).*|(.*_)?(ba|(game|g|order)_?2)(_.*)?")
FAILURE = _with_word("error|err|errored|exception|failed|failure|timeout|timed_out|skipped|status")
DATA_SET = CATEGORY | Names(r"(data_?set|benchmark|suite|split|source)(_name)?")
# Worked out from the answers.
DERIVED = _with_word(
    "majority|consensus|mean|average|avg|median|total|sum|std|agree|agreement|disagreement|match"
    "|correct(?!_answer|_label)"
)
# About the call or the item.
BOOKKEEPING = Names(
    r"(.*_)?(temperature|temp|top_p|cost|price|usd|latency|second|sec|ms|duration|elapsed|time|at"
    r"|timestamp|date|token|length|len|word|char|count|turn|confidence|prob|probability|logprob|p"
    r"|weight|version|cached?|retrie|stream|stored|status|note|remark|comment|split|finish_reason)s?"
    r"|(n|num|cost|price|latency|time|prob|len|usage)_.*"
)
ABOUT_THE_CALL = BOOKKEEPING | ANY_ID | ANY_REPLY | MODEL | RUN
NO_ANSWER = ABOUT_THE_CALL | CATEGORY | SYSTEM | TEXT | FAILURE
