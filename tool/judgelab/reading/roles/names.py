"""What people usually call things. A name alone never makes a column an answer, or rules it out."""

import re

from judgelab.reading.text import field_key


class Names:
    """`"Sample ID" in names` goes by a column's path or its last parts, whatever their case."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def __contains__(self, path: str) -> bool:
        snake = _snake_case(path)
        steps = snake.split(".")
        spellings = {steps[-1], "_".join(steps[-2:]), snake, field_key(path)}
        return any(map(self._pattern.fullmatch, spellings))

    def __or__(self, other: "Names") -> "Names":
        return Names(f"{self._pattern.pattern}|{other._pattern.pattern}")


def _snake_case(path: str) -> str:
    return field_key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path))


def words(path: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", _snake_case(path)))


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
    return Names(rf"(.*[_.])?({words})(s|\d+)?([_.].*)?")


# The item's id, the likeliest first.
ITEM = (
    Names(r"item_?(id|no|number|name)?|(sample|example|instance|case|test|test_case)_?id"),
    Names(r"_?id|uid|uuid|custom_id"),
    Names(r"(text|doc|document|task|record|response|output|answer|pair|trace|message|row)_?id"),
    Names(r"(question|prompt|query|conversation|q)_?id"),
    Names(r"idx|index|key|sample|example"),
)
ANY_ID = Names(r"(.*_)?(id|idx|index|uid|uuid|no|number)|#|unnamed:_0|row|key")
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
AXIS = Names(r"(criterion|criteria|dimension|aspect|metric|rubric|attribute|question)(_name)?")
RUN = Names(r"(.*_)?(run|repeat|repetition|rep|trial|epoch|seed|round|iteration|attempt)_?(id|\d*)")
ARM = Names(r"(judge_)?(prompt|template|condition)_?(name|version|variant|\d*)")
CATEGORY = Names(
    r"((question|prompt|query|task|item|ticket|issue|case|product|content)_)?"
    r"(category|type|topic|domain|subset|group|subject)(_name)?"
)
VERSION = Names(
    r"old|new|before|after|base|baseline|candidate|control|treatment|prod|current|previous"
    r"|(v|version_?)\d[\d.]*|(system|variant)_?\w"
)
SLOT = re.compile(r"(?:model|system|assistant)_?([ab12xy])|(left|right)(?:_model|_system)?")
CONTEXT = HOLDER | PERSON | JUDGE | MODEL | SYSTEM | AXIS | Names(SLOT.pattern)

TEXT = Names(
    r"text|(user_|customer_|input_)?(input|prompt|question|query|instruction)(_text)?"
    r"|(user|customer)_(message|request)"
)
_AUTHOR = (
    r"(model|actual|bot|chatbot|assistant|agent|ai|llm|system|generated|candidate|student|rag)"
)
OUTPUT = Names(
    rf"({_AUTHOR}_)?(output|response|answer|completion|generation)(_text)?|summary|translation"
    rf"|{_AUTHOR}_(reply|message|summary|text)"
)
ANY_OUTPUT = _with_word("output|response|answer|completion|generation|summary|translation|reply")
BACKGROUND = _with_word(
    "context|prompt|system|rubric|raw|reason|reasoning|why|feedback|error|source"
)
ANSWER_A = Names(r"(answer|response|output|completion)_[a1]")
ANSWER_B = Names(r"(answer|response|output|completion)_[b2]")
REPLY = Names(r"(judge_)?(reply|reasoning|rationale|explanation|justification|critique|comment)")
ANY_TEXT = _with_word(
    "text|prompt|output|response|reply|reason|reasoning|rationale|explanation|justification"
    "|critique|comment|note|feedback|raw|error"
)

VERDICT = _with_word("verdict|winner|preference|preferred|choice|vote")
ANSWER = VERDICT | _with_word(
    "label|prediction|predicted|pred|grade|rating|score|decision|judge?ment|result|answer"
    "|outcome|passed|class"
)
PREDICTION = _with_word("prediction|predicted|pred")
GOLD = _with_word(
    "gold|golden|truth|groundtruth|gt|true|expected|reference|final|actual|target"
    "|correct_answer|correct_label"
)
HUMAN = _with_word(
    "human|annotator|annotation|expert|manual|person|worker|reviewer|rater|labell?er|coder|sme"
    "|teacher|clinician|moderator"
)
A_MODEL = Names(
    r".*(gpt|claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|sonnet|opus|haiku|grok|prometheus"
    r"|falcon|vicuna|nemotron|granite|olmo|openai|anthropic|cohere(?!n)|llm).*"
    r"|(.*[_./])?(phi|nova|command|glm|kimi|palm|o\d|ai)([_\d].*)?"
)
A_JUDGE = A_MODEL | Names(
    r".*(judge|rater|grader|coder|reviewer|annotator|human).*|(model_?|[rj])\d+|model_[a-z]"
)
A_CRITERION = Names(
    r".*(ness|ity|[ea]nc[ey]|acy|precision|recall|safety|tone|style|grammar|helpful|harmless"
    r"|harmful|honest|toxic|relevant|faithful|factual|fluent|coherent)([_.].*)?"
)
# Worked out from the answers.
DERIVED = _with_word(
    "majority|consensus|mean|average|avg|median|total|sum|std|agree|agreement|disagreement|match"
    "|correct(?!_answer|_label)"
)
# About the call or the item, though a rubric could have an axis of such a name.
CIRCUMSTANCE = Names(
    r"(.*_)?(temperature|temp|top_p|cost|price|usd|latency|second|sec|ms|duration|elapsed|time|at"
    r"|timestamp|date|token|length|len|word|char|count|turn|confidence|prob|probability|logprob|p"
    r"|weight|version|cached|status|note|remark|comment|split)s?|(n|num|cost|price|latency|time|prob|len)_.*"
)


def people_among(judges: list[str]) -> list[str]:
    """Those called `reviewer` and the like, or `alice` beside `gpt`. Never all of them."""
    has_models = any(judge in A_MODEL or "judge" in words(judge) for judge in judges)
    people = []
    for judge, name in zip(judges, distinctive(judges), strict=True):
        is_plain = judge not in A_JUDGE and name not in ANSWER | A_CRITERION | DERIVED
        # A model that we have not heard of most often has a number in its name.
        is_a_name = has_models and is_plain and not re.search(r"\d", name)
        if is_a_name or (judge in HUMAN and name not in A_MODEL):
            people.append(judge)
    return people if len(people) < len(judges) else []
