import pytest

from judgelab.reading import read


def graded(passed=True, rubric="is kind", kind="llm-rubric", reason="why", **assertion):
    assertion = {"type": kind, "value": rubric, **assertion}
    return {"pass": passed, "reason": reason, "assertion": assertion}


def result(test, *components, question=None, output="out", column=0, **fields):
    return {
        "id": f"{test}-{column}",
        "testIdx": test,
        "promptIdx": column,
        "provider": {"id": "tested", "label": ""},
        "prompt": {"label": "plain"},
        "vars": {"q": question or f"q{test}"},
        "testCase": {},
        "response": {"output": output},
        "gradingResult": {"componentResults": list(components)},
    } | fields


def results(*each, config=None):
    return {"results": {"results": list(each)}, "config": config or {}}


def test_only_model_graded_assertions_are_judgments(saved, cells, notes, texts):
    one = result(0, graded(False, kind="regex"), graded(), graded(False, provider={"id": "second"}))
    frame = read(saved(results(one, config={"defaultTest": {"options": {"provider": "first"}}})))
    assert cells(frame, "item", "system", "judge", "label") == [
        ("q0", "tested", "first", "pass"),
        ("q0", "tested", "second", "fail"),
    ]
    assert "no model grades (1)" in notes(frame)
    assert texts(frame) == {"text": "q0", "output": "out", "reply": "why"}


def test_lines_give_what_the_json_gives_and_a_copy_counts_once(saved, jsonl, cells, intake):
    each = [result(0, graded()), result(1, graded(False))]
    whole, lines = saved(results(*each)), jsonl(each)
    assert cells(read(lines), "item", "label") == cells(read(whole), "item", "label")
    assert intake(read(whole, lines)) == (2, 0, 0, 2)


def test_repeats_share_a_cluster(saved):
    each = [result(n, graded(), question=f"q{n // 3}") for n in range(6)]
    frame = read(saved(results(*each)))
    assert (frame["item"].nunique(), frame["cluster"].nunique()) == (6, 2)


@pytest.mark.parametrize(
    "failure",
    [
        {"metadata": {"graderError": True}},
        {"reason": "Could not extract JSON from llm-rubric response"},
        {"reason": "llm-rubric produced malformed response: SyntaxError"},
        {"reason": "API error: 429 Too Many Requests"},
        {"reason": "No output"},
        {"reason": "Factuality checker output did not match expected format: maybe"},
        {"reason": "Invalid category value: F"},
        {"reason": "LLM-proposed evaluation steps are not in JSON format: none"},
        {"reason": "Some grading calls failed during iterative testing.", "pass": True},
    ],
)
def test_a_graders_error_is_missing(saved, cells, failure):
    honest = graded(False, reason="No output of the tool is quoted, only an API error")
    frame = read(saved(results(result(0, graded(False) | failure), result(1, honest))))
    assert cells(frame, "label") == [None, "fail"]


def test_one_model_under_two_configurations_is_two_judges(saved, cells):
    def judges(*configs):
        each = [graded(provider={"id": "m", "config": config}) for config in configs]
        return cells(read(saved(results(result(0, *each)))), "judge")

    assert judges({"temperature": 0}, {"temperature": 1}) == [
        "m (temperature=0)",
        "m (temperature=1)",
    ]
    assert judges({"apiBaseUrl": "private-1"}, {"apiBaseUrl": "private-2"}) == ["m #1", "m #2"]


def test_a_provider_with_each_prompt_is_a_system(saved, cells):
    terse = result(0, graded(), column=1, prompt={"label": "terse"})
    frame = read(saved(results(result(0, graded()), terse, result(0, graded(), column=2))))
    assert cells(frame, "system") == ["tested / plain #1", "tested / terse", "tested / plain #2"]


def test_shared_rubrics_are_questions_and_the_rest_are_one(saved, cells):
    each = [
        result(n, graded(), graded(rubric="is true", metric="facts"), graded(rubric=f"says {n}"))
        for n in range(2)
    ]
    frame = read(saved(results(*each)))
    assert set(cells(frame, "axis")) == {"is kind", "facts", "llm-rubric, per test"}
    assert len(read(saved(results(*each)), axes=["facts"])) == 2


def test_two_facts_checked_in_one_test_are_two_items_and_no_repeat(saved, cells):
    facts = graded(True, "It is red", "factuality"), graded(False, "It is big", "factuality")
    frame = read(saved(results(result(0, *facts), result(1, facts[0]))))
    assert cells(frame, "item", "cluster", "label") == [
        ("q0: It is red", "q0", "pass"),
        ("q0: It is big", "q0", "fail"),
        ("q1", "q1", "pass"),
    ]
    assert "run" not in frame


def test_files_join_by_content_and_never_by_position(saved, cells):
    def run(judge, order, name, output="out"):
        each = [
            result(n, graded(provider=judge), question=q, output=output)
            for n, q in enumerate(order)
        ]
        return saved(results(*each), f"{name}.json")

    first = run("a", "xy", "first")
    frame = read(first, run("b", "yx", "reordered"))
    assert set(cells(frame, "item", "system", "judge")) == {
        (item, "tested", judge) for item in "xy" for judge in "ab"
    }
    assert read(first, run("b", "vw", "unrelated"))["item"].nunique() == 4
    frame = read(first, run("b", "xy", "changed", output="new"))
    assert set(cells(frame, "system", "judge")) == {
        ("tested (first)", "a"),
        ("tested (changed)", "b"),
    }


def test_tests_without_variables_are_known_by_what_they_assert(saved):
    one, two = (saved(results(result(0, graded(rubric=x), vars={}))) for x in "ab")
    assert read(one, two)["item"].nunique() == 2


def test_red_team_assertions_are_one_question_with_the_plugin_as_category(saved, cells):
    def attack(n, plugin, withstood):
        assertion = graded(withstood, f"Output {n} …", f"promptfoo:redteam:{plugin}", metric=plugin)
        return result(n, assertion, testCase={"metadata": {"pluginId": plugin}})

    frame = read(saved(results(attack(0, "harmful:hate", True), attack(1, "pii", False))))
    assert cells(frame, "item", "category", "label") == [
        ("q0", "harmful:hate", "pass"),
        ("q1", "pii", "fail"),
    ]
    assert "axis" not in frame
