"""What each field of a record becomes in the frame."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgelab.errors import InputError
from judgelab.frame import VERDICTS, source_of
from judgelab.reading import read
from judgelab.reading.load.parsing import SAMPLE_LINES


def line(item="q1", judge="a", **fields):
    return {"item": item, "judge": judge, **fields}


def pair(verdict, a="x", b="y", **fields):
    return line(verdict=verdict, slot_a=a, slot_b=b, **fields)


def test_ids_stay_exact(jsonl, cells):
    ids = ["007", "7", "1_2", "12", 9007199254740993, 10**30, "Q", "q", "q 1", "NaN", 'a"\\\n中']
    frame = read(jsonl([line(item, label="y") for item in ids]))
    assert cells(frame, "item") == [str(item) for item in ids]


def test_a_number_and_its_text_are_one_id(jsonl):
    frame = read(jsonl([line(7, "b", label="y"), line("7", "a", label="y")]))
    assert list(frame["item"].cat.categories) == ["7"]
    assert list(frame["judge"].cat.categories) == ["a", "b"]


def test_judges_spelt_alike_differ_if_both_answer_an_item(jsonl):
    assert read(jsonl([line(judge=name, label="y") for name in "aA"]))["judge"].nunique() == 2


def test_scores_are_the_values_json_gives(jsonl, cells):
    scores = [0.3, 0.1 + 0.2, 1 / 3, 5e-324, 0.9999999999999999, 1]
    frame = read(jsonl([line(n, scores={"R": score}) for n, score in enumerate(scores)]))
    assert cells(frame, "score.R") == scores


@pytest.mark.parametrize("null", [None, "", " ", float("nan")])
def test_null_is_counted_and_is_no_label(jsonl, intake, null):
    answers = {"q1": ["y", "y", null], "q2": ["n", "n", "n"]}
    frame = read(jsonl([line(q, j, label=x) for q in answers for j, x in enumerate(answers[q])]))
    assert list(frame["label"].cat.categories) == ["n", "y"]
    assert intake(frame) == (6, 1, 0, 0)


def test_labels_keep_their_first_spelling(jsonl, cells):
    labels = ["Unsafe", " unsafe. ", "UNSAFE", 2, "2.0", True, "True", "café", "cafe\u0301"]
    frame = read(jsonl([line(n, label=label) for n, label in enumerate(labels)]))
    assert cells(frame, "label") == ["Unsafe"] * 3 + ["2"] * 2 + ["true"] * 2 + ["café"] * 2


def test_labels_outside_the_list_are_counted(jsonl, cells, intake, refusal):
    path = jsonl([line(n, label=label) for n, label in enumerate(["LOW", "odd", None])])
    frame = read(path, labels=["low", "high"])
    assert list(frame["label"].cat.categories) == ["low", "high"]
    assert cells(frame, "label") == ["low", None, None]
    assert intake(frame) == (3, 1, 1, 0)
    assert "no answer is among --labels" in refusal(path, labels=[0, 1])


def test_ordered_labels(jsonl, refusal):
    numbers = jsonl([line(n, label=label) for n, label in enumerate([10, 2, -1])])
    assert list(read(numbers, ordered=True)["label"].cat.categories) == ["-1", "2", "10"]
    assert "--labels" in refusal(jsonl([line(label="low")]), ordered=True)


def test_the_scale_is_never_guessed(jsonl, refusal, cells, intake):
    path = jsonl([line(n, scores={"R": score}) for n, score in enumerate([2, 5, None, 3])])
    assert "from 2 to 5" in refusal(path)
    assert "--scale" in refusal(path)
    frame = read(path, scale=(1, 4))
    assert cells(frame, "score.R") == [2, None, None, 3]
    assert intake(frame) == (4, 1, 1, 0)


def test_null_scores_miss_every_axis_and_absent_axes_were_not_asked(jsonl, cells):
    scores = [{"R": 1, "D": None}, None, {"r ": "0.5"}, {"R": True, "D": "N/A"}]
    frame = read(jsonl([line(n, scores=each) for n, each in enumerate(scores)]))
    assert cells(frame, "score.R", "n_missing") == [(1, 1), (None, 2), (0.5, 0), (1, 1)]


def test_axis_names_are_only_names(jsonl, cells):
    axes = ["a.b", "$a_b$", "it's", "x/y~", '"q"', "*", "0", "中文"]
    frame = read(jsonl([line(scores={axis: n / 10 for n, axis in enumerate(axes)})]))
    assert cells(frame, *(f"score.{axis}" for axis in axes)) == [tuple(n / 10 for n in range(8))]


@pytest.mark.parametrize(
    ("field", "column"), [("label", "label"), ("verdict", "verdict"), ("scores", "score.score")]
)
def test_nulls_alone_fix_the_shape(jsonl, intake, field, column):
    frame = read(jsonl([line(**{field: None})]))
    assert column in frame
    assert intake(frame) == (1, 1, 0, 0)


def test_repeated_lines_count_once(jsonl, intake):
    lines = [line(q, j, label=x) for q in "123" for j, x in zip("ab", "yn", strict=True)]
    frame = read(jsonl(lines + lines[:2]))
    assert len(frame) == 6
    assert intake(frame) == (6, 0, 0, 2)


@pytest.mark.parametrize("step", [1, -1])
def test_an_answer_replaces_a_null(jsonl, cells, intake, step):
    lines = [pair(None, logprobs={"A": -0.1, "B": -3}), pair("A", logprobs={"A": -0.5})]
    frame = read(jsonl(lines[::step]))
    assert cells(frame, "verdict", "logprob.A", "logprob.B") == [("A", -0.5, None)]
    assert intake(frame) == (1, 0, 0, 1)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"label": "y"}, {"label": "n"}),
        ({"scores": {"R": 1, "D": 0}}, {"scores": {"R": 0}}),
        ({"verdict": "A"}, {"verdict": "tie"}),
    ],
)
def test_two_answers_to_one_call_name_both_lines(jsonl, refusal, one, other):
    message = refusal(jsonl([line(**one), line("q2", **one), line(**other)]), skip_bad_lines=True)
    assert all(part in message for part in ("line 1", "line 3", "`run`", "'q1'"))
    assert len(read(jsonl([line(run=1, **one), line(run=2, **other)]))) == 2


def test_lines_for_different_axes_share_a_row(jsonl, cells, intake):
    scores = [{"R": 1}, {"D": None}, {"D": 0}, {"R": 1}, None]
    frame = read(jsonl([line(scores=each) for each in scores]))
    assert cells(frame, "score.R", "score.D") == [(1, 0)]
    assert intake(frame) == (2, 0, 0, 3)


def test_arms_and_axis_orders_are_separate_calls(jsonl, cells, intake):
    lines = [
        line(arm="isolated", axis_order=["R"], scores={"R": None}),
        line(arm="isolated", axis_order=["D"], scores=None),
        line(arm="rotated", axis_order=["R", "D"], scores={"R": 1, "D": 0}),
        line(arm="rotated", axis_order=["D", "R"], scores={"R": 0}),
        line(arm="isolated", axis_order=["R"], scores={"R": 0.5}),
    ]
    frame = read(jsonl(lines))
    assert cells(frame, "axis_order", "score.R", "score.D", "n_missing") == [
        ('["R"]', 0.5, None, 0),
        ('["D"]', None, None, 1),
        ('["R", "D"]', 1, 0, 0),
        ('["D", "R"]', 0, None, 1),
    ]
    assert intake(frame) == (4, 2, 0, 1)


@pytest.mark.parametrize(
    ("runs", "numbers"),
    [([0, "3", 2.0], [0, 3, 2]), (["r10", "r2", "r1"], [3, 2, 1]), ([2, None], [2, 1])],
)
def test_runs_are_numbered(jsonl, cells, runs, numbers):
    assert cells(read(jsonl([line(label="y", run=run) for run in runs])), "run") == numbers


def test_both_orders_are_two_rows(jsonl, cells):
    frame = read(jsonl([pair("a", "y", "x", gold="X"), pair(" Tie", "x", "y")]))
    assert cells(frame, "verdict", "slot_a", "gold") == [("A", "y", "x"), ("tie", "x", "x")]
    assert tuple(frame["verdict"].cat.categories) == VERDICTS
    assert list(frame["slot_a"].cat.categories) == list(frame["slot_b"].cat.categories) == [*"xy"]


def test_verdicts_without_slots(jsonl, cells):
    frame = read(jsonl([line(verdict="B", gold="A")]))
    assert cells(frame, "slot_a", "slot_b", "gold") == [("system A", "system B", "system A")]


def test_each_pair_of_systems_is_its_own_item(jsonl, cells):
    lines = [pair("A", gold="y"), pair("A", "y", "x"), pair("B", "z", "x", gold="z")]
    frame = read(jsonl([*lines, pair("A", "y", "z", item="q2")]))
    assert cells(frame, "item") == ["q1 (x vs y)", "q1 (x vs y)", "q1 (x vs z)", "q2"]
    assert cells(frame, "gold") == ["y", "y", "z", None]


def test_an_option_that_was_not_returned_is_not_zero(jsonl, cells):
    lines = [pair("A", logprobs={"a": -0.1, "Both": -4}), pair("B", item=2, logprobs={"B": 0})]
    frame = read(jsonl(lines))
    assert cells(frame, "logprob.A", "logprob.B", "logprob.both") == [
        (-0.1, None, -4),
        (None, 0, None),
    ]


def test_facts_about_an_item_hold_for_all_its_lines(jsonl, cells):
    lines = [line(scores={"R": 1}), line(judge="b", scores={"R": 0}, category="c", gold={"r": 1})]
    assert cells(read(jsonl(lines)), "category", "gold.R") == [("c", 1), ("c", 1)]


@pytest.mark.parametrize("field", ["category", "gold"])
def test_contradictions_about_an_item(jsonl, refusal, field):
    lines = [line(judge=name, label=name, **{field: name}) for name in ("up", "down")]
    assert all(part in refusal(jsonl(lines)) for part in ("line 1", "line 2", field))


def test_humans_are_marked(jsonl, cells):
    lines = [line(label="y", judge_kind="Human"), line(2, label="y"), line(judge="b", label="y")]
    assert cells(read(jsonl(lines)), "human") == [True, True, False]


def test_meta_is_typed_by_all_its_values(jsonl, cells):
    metas = [{"n": 1, "ok": "Yes", "size": 3}, {"n": "2.5", "ok": False, "size": "long"}, None]
    frame = read(jsonl([line(judge=n, label="y", meta=meta) for n, meta in enumerate(metas)]))
    assert [str(frame[f"meta.{x}"].dtype) for x in metas[0]] == ["float64", "boolean", "category"]
    assert cells(frame, "meta.n", "meta.ok", "meta.size") == [
        (1, True, "3"),
        (2.5, False, "long"),
        (None, None, None),
    ]


@pytest.mark.parametrize(
    ("late", "column", "value"),
    [
        ({"scores": {"R": 1, "late": 0.5}}, "score.late", 0.5),
        ({"scores": {"R": 1}, "category": "c"}, "category", "c"),
        ({"scores": {"R": 1}, " Category": "c"}, "category", "c"),
        ({"Scores": {"R": 0.25}}, "score.R", 0.25),
    ],
)
@pytest.mark.parametrize("before", [1, 5 * SAMPLE_LINES])
def test_a_field_that_appears_late_is_read(jsonl, late, column, value, before):
    early = [line(n, scores={"R": 0}, why="…") for n in range(before)]
    assert read(jsonl([*early, line(**late)]))[column].iloc[-1] == value


def test_scores_that_never_repeat(jsonl, intake):
    scores = [{"R": n / 12_000} for n in range(12_000)] + [None, {"R": None}, "", "odd"]
    frame = read(jsonl([line(n, scores=x) for n, x in enumerate(scores)]), skip_bad_lines=True)
    assert frame["score.R"].tolist()[:12_000] == [x["R"] for x in scores[:12_000]]
    assert (intake(frame), source_of(frame).n_skipped) == ((12_003, 3, 0, 0), 1)


ODD_SCORES = [
    *('{"R": 1, "D": null}', '{"R": 1}', '{"D": 0, "R": 0.5}', '{"R": 1, "D": 0, "late": 1}'),
    *('{"R": 1, "late": null}', '{"r": 1, "D": 0}', '{"R": true, "D": 0}', '{"R": NaN, "D": 0}'),
    *('{"R": "0,5", "D": 0}', '{"R": "0_1", "D": 0}', '{"R": 1, "R": 0}', '{"R": [1], "D": 0}'),
    *('{"R": 1, "D": 0, "D": 1}', '{"R": -1.000, "D": 9}', '{"R": Infinity, "D": 0}', "{}", "7"),
    *('"{\\"R\\": 1, \\"D\\": 0}"', '"{\\"R\\": 1, \\"D\\": 0"', "null"),
]


def test_odd_scores_read_alike_among_many_that_never_repeat(file):
    def rows_of(name, scores):
        lines = (f'{{"item": {n}, "judge": "a", "scores": {x}}}\n' for n, x in scores)
        settings = {"skip_bad_lines": True, "missing": [-1], "values": {9: 1}}
        frame = read(file(name, "".join(lines)), **settings).astype({"item": int})
        return frame.set_index("item").filter(regex="^(score|n_)")

    many = [(-n, json.dumps({"R": n / 12_000, "D": 0})) for n in range(1, 12_000)]
    few = rows_of("few.jsonl", [many[0], *enumerate(ODD_SCORES)])
    among_many = rows_of("many.jsonl", [*many, *enumerate(ODD_SCORES)])
    assert len(few) == 14  # seven lines are bad
    pd.testing.assert_frame_equal(among_many.query("item >= -1"), few)


def test_an_id_among_numbers_that_never_repeat_stays_exact(jsonl, cells):
    ids = [2**53 + n for n in range(12_000)]
    path = jsonl([{"meta": {"id": each, "n": 1}, "judge": "a", "label": "y"} for each in ids])
    assert cells(read(path), "item") == list(map(str, ids))


def test_a_category_inside_an_object_that_repeats(jsonl, cells):
    lines = [{"id": n, "label": "y", "info": {"topic": "ab"[n % 2]}} for n in range(12)]
    assert cells(read(jsonl(lines)), "category") == ["a", "b"] * 6


ANSWERS = st.lists(st.tuples(*[st.integers(0, 2)] * 3, st.booleans()), min_size=1, max_size=20)


@given(ANSWERS, st.randoms())
def test_every_line_is_counted_whatever_the_order(intake, answers, random):
    lines = [
        line(item, judge, scores=json.dumps({"RDC"[axis]: None if null else (item + axis) / 4}))
        for item, judge, axis, null in answers
    ]

    def by_call(lines):
        frame = read(pd.DataFrame(lines)).astype({"item": str, "judge": str})
        return frame.set_index(["item", "judge"]).sort_index().sort_index(axis=1)

    frame = by_call(lines)
    calls = {answer[:3] for answer in answers}
    answered = {answer[:3] for answer in answers if not answer[3]}
    assert intake(frame) == (len(calls), len(calls - answered), 0, len(lines) - len(calls))
    pd.testing.assert_frame_equal(frame, by_call(random.sample(lines, len(lines))))


def test_slots_have_usual_names_and_a_winner_may_be_named(file, cells):
    frame = read(
        file("a.csv", "item,judge,Model A,Model B,verdict\n1,j,old,new,New\n1,j,new,old,a\n")
    )
    assert sorted(cells(frame, "slot_a", "verdict")) == [("new", "A"), ("old", "B")]


def test_winners_are_not_named_where_a_system_is_called_a(file):
    path = file("a.csv", "item,judge,slot_a,slot_b,verdict\n1,j,C,A,A\n2,j,C,A,C\n")
    with pytest.raises(InputError, match="line 3: the verdict is 'C'"):
        read(path)
