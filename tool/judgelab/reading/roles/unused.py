"""The columns that are left once the answers are known: a category, and notes on the rest."""

from judgelab.reading.column import ABRIDGED
from judgelab.reading.limits import LABEL_LENGTH, MOST
from judgelab.reading.roles import names
from judgelab.reading.roles.assignment import Roles, own_field
from judgelab.reading.values import as_number, varies
from judgelab.study import quoted

_MOST_COLUMNS = 30  # that are looked at for a note
_NO_CATEGORY = names.CIRCUMSTANCE | names.DERIVED | names.ANSWER | names.GOLD | names.HUMAN
_NO_OUTPUT = names.REPLY | names.CIRCUMSTANCE | names.GOLD | names.TEXT | names.BACKGROUND


def find_category(roles: Roles) -> None:
    for path in roles.called(names.CATEGORY):
        if roles.lacks("category") and _groups_items(roles, path):
            roles.take("category", path)


def notes_on_unused(roles: Roles) -> list[str]:
    """Which option would use a column that could be the answer, system, output or category."""
    if roles.table.is_ours:
        return []
    spare = [x for x in roles.spare[:_MOST_COLUMNS] if x not in roles.columns.values()]
    could_be = {}
    if not roles.is_answer_stated:
        could_be["score"] = [x for x in spare if own_field(x) == "score" and roles.table[x].sample]
    if roles.lacks("system") and not (roles.is_pair or roles.systems):
        could_be["system"] = [x for x in spare if x in names.MODEL and _varies_alone(roles, x)]
    if roles.lacks("output") and not (roles.is_pair or roles.systems):
        could_be["output"] = [x for x in spare if x not in _NO_OUTPUT and roles.has_words(x)]
    if roles.lacks("category"):
        plain = [x for x in spare if x not in _NO_CATEGORY | names.MODEL | names.A_JUDGE]
        could_be["category"] = [x for x in plain if _groups_items(roles, x)]
        could_be["output"] = [
            x for x in could_be.get("output", ()) if x not in could_be["category"]
        ]
    return _note_on_people(roles) + [
        f"If {path!r} is the {'answer' if field == 'score' else field}, give "
        f"--column {_argument(field, path)}."
        for field, paths in could_be.items()
        for path in paths[:2]
    ]


def _note_on_people(roles: Roles) -> list[str]:
    """A column called `rater` may list people and models alike."""
    is_said = roles.table.study.humans or not roles.lacks("judge_kind")
    if is_said or roles.columns.get("judge", "") not in names.PERSON:
        return []
    people = names.people_among(roles.ids("judge")[0].categories.tolist())
    return [f"Name any people, such as {quoted(people)}, after --humans."] if people else []


def _argument(field: str, path: str) -> str:
    is_plain = path.replace(".", "_").isidentifier()
    return f"{field}={path}" if is_plain else f'{field}="{path}"'


def _groups_items(roles: Roles, path: str) -> bool:
    """Whether it holds a few names, and one for each item."""
    sample = roles.table[path].sample
    if sample.total() < 2 * len(sample):
        return False
    values = roles.table[path].text
    words = values.categories[: MOST["labels"] + 1]
    if not 1 < len(words) <= MOST["labels"] or not all(map(_is_a_name, words)):
        return False
    return not varies(values, *roles.ids("item"))


def _is_a_name(cell: str) -> bool:
    is_short = len(cell) <= LABEL_LENGTH and not cell.startswith((ABRIDGED, "{", "["))
    return is_short and as_number(cell) is None


def _varies_alone(roles: Roles, path: str) -> bool:
    """Whether it has several values, and is not just another name for the judge."""
    values = roles.table.ids(path)
    if roles.has_judge_column:
        return varies(values, *roles.ids("judge"))
    return len(values.categories) > 1
