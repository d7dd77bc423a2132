"""Notes on ignored columns that an option could put to use."""

from judgelab.reading import names
from judgelab.reading.layout.roles import Roles
from judgelab.reading.layout.synonyms import groups_items
from judgelab.reading.values import (
    constant,
    varies,
)

_MOST_HINTS = 30  # columns that are looked at for a note


def hints(roles: Roles) -> list[str]:
    """Which option would use an ignored column that could be the answer, system or category."""
    cells = roles.cells
    spare = [x for x in list(roles.spare)[:_MOST_HINTS] if x not in roles.columns.values()]
    could_be = {}
    if not roles.is_answer_stated:
        could_be["score"] = [x for x in spare if names.own_field(x) == "score" and cells[x].sample]
    if roles.lacks("system") and not roles.is_pair:
        models = [x for x in spare if x in names.MODEL | names.SYSTEM and x != "system"]
        could_be["system"] = [
            x
            for x in models
            if varies(cells.ids(x), *roles.ids("judge") or [constant("", len(cells))])
        ]
    if roles.lacks("category") and spare:
        other = names.BOOKKEEPING | names.DERIVED | names.ANY_ANSWER | names.GOLD | names.HUMAN
        plain = [x for x in spare if x not in other | names.MODEL | names.A_MODEL]
        could_be["category"] = [x for x in plain if groups_items(roles, x)]
    if roles.lacks("output") and not (roles.is_pair or "system" in roles.parts) and spare:
        other = names.ANY_REPLY | names.BOOKKEEPING | names.GOLD | names.TEXT | names.FAILURE
        plain = [x for x in spare if x not in other and x not in could_be.get("category", ())]
        could_be["output"] = [x for x in plain if names.own_field(x) == "" and cells[x].has_words]
    return [
        f"If {path!r} is the {'answer' if field == 'score' else field}, give --column "
        + (f"{field}={path}." if path.replace(".", "_").isidentifier() else f'{field}="{path}".')
        for field, paths in could_be.items()
        for path in paths[:2]
    ]
