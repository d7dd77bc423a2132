"""Which columns hold the answers. None is adopted or passed over on a guess.

Where a table has two readings, the error's remedy is the likelier one.
"""

import re
from string import ascii_lowercase

from judgelab.errors import InputError
from judgelab.frame import VERDICTS
from judgelab.reading.column import Column
from judgelab.reading.limits import MOST, check_limit
from judgelab.reading.roles import names
from judgelab.reading.roles.assignment import SUBJECT, Roles
from judgelab.reading.roles.candidates import (
    Candidate,
    candidates,
    meaning,
    on_one_scale,
    with_one_vocabulary,
)
from judgelab.reading.roles.systems import refuse_side_by_side
from judgelab.reading.table import FILE
from judgelab.reading.values import BOOLEANS, varies
from judgelab.study import Settings, Study, quoted

_LIKE_AN_ANSWER = names.ANSWER | names.GOLD | names.HUMAN | names.A_JUDGE
_HOW = (
    "Name the answer with --column label=NAME (or score, or verdict), a column per axis with "
    "--axes NAME…, a column per judge with --judges NAME…, people's columns with --humans NAME…, "
    "and the truth with --column gold=NAME."
)


def settle_answers(roles: Roles, has_other_files: bool) -> None:
    if roles.is_answer_stated:
        return
    spare = [x for x in roles.spare if x not in names.TEXT and x != roles.columns.get("item")]
    spare += _answers_under_judge(roles, spare)
    if roles.has_answer:
        _refuse_rivals(roles, [x for x in spare if x in roles.table.columns])
    else:
        _find_answers(roles, spare, has_other_files)


def _answers_under_judge(roles: Roles, spare: list[str]) -> list[str]:
    """In `id,gpt,reviewer` or `id,human,judge`, the last column holds answers and not names."""
    table = roles.table
    if "judge" in roles.stated or "judge" not in roles.columns or table.size <= 10:
        return []
    if any(len(items.categories) < table.sizes.max() for items in roles.ids("item")):
        return []
    others = [*spare[:50], *(roles.columns[x] for x in ("label", "gold") if x in roles.columns)]
    for own in candidates(table, [roles.columns["judge"]]):
        if any(
            x.uses(own.words, 0.9) and own.uses(x.words, 0.9) for x in candidates(table, others)
        ):
            if own.path in names.PERSON:
                roles.spare.append(roles.columns.pop("judge"))
                return [own.path]
            raise roles.stop(
                f"{own.path!r} seems to hold a judge's answers, not judges' names. If they are "
                f"names, give --column judge={own.path} instead.",
                judge=FILE,
            )
    return []


def _refuse_rivals(roles: Roles, spare: list[str]) -> None:
    """Stop if a column beside the one called label, verdict or score could be an answer too."""
    table = roles.table
    field = next((x for x in ("label", "verdict", "score") if x in roles.columns), None)
    if not field or roles.has("scores"):
        return
    own = roles.columns[field]
    # Any count or flag would look like a score, or like labels that are digits or yes and no.
    if (
        field == "score"
        or table[own].share(lambda x: len(x.encode()) < 2 or x.lower() in BOOLEANS) > 0.5
    ):
        spare = [x for x in spare if x not in names.CIRCUMSTANCE | names.RUN]
        if field != "score" and roles.has_judge_column:
            spare = [x for x in spare if x in _LIKE_AN_ANSWER]
    if field == "score":
        found = candidates(table, spare)
        fitting = [x for x in found if x.lies_within(*table.study.scale or (0, 1))]
        named = [x for x in found if x.numbers is not None and x.path in names.A_CRITERION]
        rivals = [x.path for x in fitting + named]
        likely = [x.path for x in fitting if not x.is_unlikely]
    else:
        rivals = [x for x in spare if x not in names.ANY_ID and _is_alike(table[x], table[own])]
        named = candidates(table, [x for x in spare if x in names.PREDICTION | names.GOLD])
        rivals += [x.path for x in named if len(x.words) == len(table[own].text.categories)]
        likely = [x for x in dict.fromkeys(rivals) if x not in names.DERIVED]
        if (score := roles.columns.get("score")) and table[score].sample:
            # In our own records, only a label that could be a data set's truth leaves a doubt.
            if table.is_sheet or (field == "label" and not _differs_by_judge(roles, own)):
                rivals.append(score)
            if score in rivals and _is_alike(table[score], table[own]) and roles.lacks("gold"):
                raise _two_readings(roles, [own, score], {"columns": {"score": score, "gold": own}})
    if not rivals:
        return

    references = [x for x in likely if x in names.GOLD | names.HUMAN]
    usual = names.PREDICTION | names.A_JUDGE
    if not roles.has_judge_column:
        usual |= names.ANSWER
    judged = [x for x in likely if x in usual and x not in references]
    if judged and not references and field != "score" and roles.lacks("gold"):
        # Data sets call their truth `label`, and results are added beside it.
        remedy = _settings(roles, judged, field, as_judges=not roles.has_judge_column, gold=own)
    elif field == "score" and "axis" not in roles.columns:
        remedy = _settings(roles, [own, *likely], field, as_judges=False)
    else:
        remedy = _settings(roles, [own, *references], field, as_judges=False)
    raise _two_readings(roles, [own, *rivals], remedy)


def _differs_by_judge(roles: Roles, path: str) -> bool:
    if not (roles.has_judge_column and roles.has("item")):
        return False
    return varies(roles.table.ids(path), *roles.ids(*SUBJECT))


def _is_alike(column: Column, answer: Column) -> bool:
    words = {word.lower() for word in answer.text.categories[: MOST["labels"]]}
    if not words.isdisjoint(BOOLEANS):
        words |= {*BOOLEANS}
    return column.share(lambda cell: cell.lower() in words) > 0.5


def _find_answers(roles: Roles, spare: list[str], has_other_files: bool) -> None:
    """In a table where no column is called label, verdict or score."""
    table, study = roles.table, roles.table.study
    check_limit("axes" if roles.has_judge_column else "judges", len(spare), table.name, _HOW)
    # Here a column called `meta.llama3` or `length` may be a judge or an axis.
    doubtful = [
        path
        for field, path in roles.columns.items()
        if field == "length" or (field.startswith("meta.") and path in names.A_JUDGE)
        if field not in roles.stated
    ]
    inner = [path for each in spare for path in table.opened(each, lists=True)]
    found = candidates(table, [*inner, *doubtful])
    chosen, field = _likeliest(found, roles.is_pair, study)
    if not chosen and not roles.humans:
        raise InputError(
            f"{table.name}: there is no label, scores or verdict column. It has "
            f"{quoted(name[:40] for name in table.columns)}.\n{_HOW}"
        )
    if not chosen:
        return

    by_judge = roles.has_judge_column or (has_other_files and field == "score")
    as_judges, is_sure = _judges_or_axes(roles, chosen, field, by_judge)
    paths = [each.path for each in chosen]
    refuse_side_by_side(roles, _on_one_question([x for x in paths if x not in names.HUMAN]))
    others = [x.path for x in found if x not in chosen and _may_belong(x, chosen, by_judge, study)]
    if as_judges:
        # A judge who used other words, or never gave a readable answer, is still a judge.
        unlike = names.ANY_TEXT | names.ANY_ID | names.CIRCUMSTANCE | names.DERIVED | names.PERSON
        more = [x for x in spare if x in names.A_JUDGE and x not in unlike and x not in paths]
        more = [x for x in more if x not in names.ANY_OUTPUT or not roles.has_words(x)]
        kept = _on_one_question(paths)
        others += [x for x in paths if x not in kept] + [x for x in more if table[x].sample]
        paths = kept + more if kept == paths else kept

    settings = _settings(roles, paths, field, as_judges)
    is_plain = all(x in spare for x in paths) and not _set_apart(roles, paths, as_judges)
    if is_sure and is_plain and not others:
        return roles.take_settings(Study().updated(**settings))
    raise _two_readings(roles, paths + others, settings)


def _likeliest(found: list[Candidate], is_pair: bool, study: Study) -> tuple[list[Candidate], str]:
    """The columns that are most likely the answers, and what kind of answer they hold."""
    likely = [each for each in found if not each.is_unlikely]
    if all(each.path in names.HUMAN for each in likely):  # then `is_correct` is a judge's answer
        likely = [x for x in found if x in likely or (x.is_binary and x.path in names.DERIVED)]
    not_a_grade = names.OUTPUT | names.GOLD | names.HUMAN
    if any(x.path in names.ANSWER and x.path not in not_a_grade for x in likely):
        likely = [x for x in likely if x.path not in names.OUTPUT]  # `answer` is what was graded
    likely = likely or found[-1:]
    if is_pair:
        named = [each for each in likely if each.uses(map(meaning, VERDICTS))]
        return named or with_one_vocabulary(likely, study), "verdict"
    are_labels = study.labels or study.ordered
    labels = with_one_vocabulary([x for x in likely if x.numbers is None or are_labels], study)
    scores = on_one_scale(likely, study)
    is_named = len(labels) > 1 or any(each.path in names.ANSWER for each in labels)
    if labels and (are_labels or not scores or (is_named and len(labels) >= len(scores))):
        return labels, "label"
    return scores, "score"


def _judges_or_axes(
    roles: Roles, chosen: list[Candidate], field: str, by_judge: bool
) -> tuple[bool, bool]:
    """Whether each of these columns is a judge and not a question; and whether that is certain."""
    paths = [each.path for each in chosen]
    is_lettered = len(paths) > 1 and ascii_lowercase.startswith("".join(paths).lower())
    n_judges = len(paths) if is_lettered else sum(x in names.A_JUDGE | names.GOLD for x in paths)
    like_axes = not n_judges and any(x in names.A_CRITERION for x in paths)
    if len(paths) == 1:
        is_named = paths[0] in names.ANSWER or (field == "score" and (by_judge or like_axes))
        return bool(n_judges) and not by_judge, is_named and not chosen[0].is_unlikely
    if roles.has_judge_column:
        return False, field == "score"
    if by_judge and "axis" not in roles.columns:  # each file is a judge, unless the columns are
        return bool(n_judges) and not is_lettered, is_lettered or not n_judges
    if like_axes and "axis" not in roles.columns:
        return False, field == "score"
    if n_judges:  # beside `gpt` and `claude`, a column called `extra` may be anything
        return True, n_judges == len(paths) and not any(x in names.RUN for x in paths)
    if field != "score" or "axis" in roles.columns:
        return True, True
    return all(each.is_binary for each in chosen), False


def _may_belong(other: Candidate, chosen: list[Candidate], by_judge: bool, study: Study) -> bool:
    """A cost or a date is passed over only where its values are unlike the answers."""
    are_numbers = chosen[0].numbers is not None
    if other.is_unlikely and are_numbers:
        return other.lies_within(*study.scale or (0, 1))
    if other.is_unlikely:
        return other.uses(word for each in chosen for word in each.words)
    if are_numbers and by_judge and len(chosen) > 1:  # words are no reason to doubt several axes
        return other.numbers is not None or other.path in names.ANSWER | names.A_JUDGE
    return True


def _set_apart(roles: Roles, paths: list[str], as_judges: bool) -> bool:
    """Whether some of these columns look like the truth, or like people beside models."""
    has_gold = len(paths) > 1 and any(x in names.GOLD for x in paths)
    return has_gold or bool(_people(roles, paths, as_judges))


def _people(roles: Roles, paths: list[str], as_judges: bool) -> list[str]:
    """Among axes a person needs a usual name, and the same answer beside every judge."""
    people = names.people_among(paths)
    if as_judges:
        return people
    return [x for x in people if x in names.HUMAN and not _differs_by_judge(roles, x)]


def _on_one_question(paths: list[str]) -> list[str]:
    """Of `gpt_tone, gpt_facts, claude_tone, claude_facts`, those on tone: never pool the two."""
    pairs = [re.split(r"[_. ](?=[^_. ]*$)", path) for path in paths]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        return paths
    starts, ends = map(set, zip(*pairs, strict=True))
    if min(len(starts), len(ends)) < 2 or len(starts) * len(ends) != len(paths):
        return paths
    side = 0 if any(end in names.A_JUDGE for end in ends) else 1
    return [path for path, pair in zip(paths, pairs, strict=True) if pair[side] == pairs[0][side]]


def _settings(
    roles: Roles, paths: list[str], field: str, as_judges: bool, gold: str = ""
) -> Settings:
    """The settings that read these columns as answers, with the truth and people set apart."""
    if not gold and len(paths) > 1 and roles.lacks("gold"):
        gold = next((x for x in paths if x in names.GOLD), "")
    paths = [x for x in paths if x != gold]
    humans = _people(roles, paths, as_judges)
    models = [x for x in paths if x not in humans]

    columns = {"gold": gold} if gold else {}
    is_an_axis = field == "score" and models[0] not in names.ANSWER and not roles.has("axis")
    if as_judges and (len(models) > 1 or models[0] in names.A_JUDGE):
        settings: Settings = {"judges": models}
    elif len(models) > 1 or (is_an_axis and not humans):
        settings, humans = {"axes": models}, []
    else:
        settings, columns = {}, {field: models[0]} | columns
    if humans:
        settings["humans"] = [*roles.table.study.humans, *humans]
    return ({"columns": columns} if columns else {}) | settings


def _two_readings(roles: Roles, paths: list[str], remedy: Settings) -> InputError:
    return InputError(
        f"{roles.table.name}: it is not certain what to make of {quoted(dict.fromkeys(paths))}, "
        f"which could hold answers.\n{_HOW}",
        remedy,
    )
