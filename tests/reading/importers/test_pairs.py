"""MT-Bench, Arena-Hard, AlpacaEval and votes."""

import json

import pytest

from judgelab.frame import study_of
from judgelab.reading import limits, read
from judgelab.reading.importers import importer_for

PAIR = {"question_id": 1, "model_1": "x", "model_2": "y", "judge": ["j", "pair-v2"]}
SINGLE = {"question_id": 1, "judge": ["j", "single-v1"], "judgment": "", "model": "x", "tstamp": 0}


def test_mt_bench_names_a_model_and_swaps_game_two(jsonl, cells, refusal):
    first = PAIR | {"turn": 1, "g1_winner": "model_1", "g2_winner": "model_1"}
    second = PAIR | {"turn": 2, "g1_winner": "tie", "g2_winner": "error"}
    assert cells(read(jsonl([first, second])), "item", "cluster", "verdict", "slot_a") == [
        ("1, turn 1", "1", "A", "x"),
        ("1, turn 1", "1", "B", "y"),
        ("1, turn 2", "1", "tie", "x"),
        ("1, turn 2", "1", None, "y"),
    ]
    assert "line 2: not as MT-Bench writes it" in refusal(jsonl([first, PAIR]))


def test_mt_bench_texts_come_from_the_judges_prompt(jsonl, texts):
    def conversation(slot):
        turns = f"### User:\nq1\n\n### Assistant {slot}:\nold\n\n### User:\nq2\n\n"
        edge = f"of Assistant {slot}'s Conversation with User|>"
        return (
            f"<|The Start {edge}\n\n{turns}### Assistant {slot}:\nby {slot}\n\n<|The End {edge}\n"
        )

    line = PAIR | {"g1_winner": "tie", "g2_winner": "tie", "g1_judgment": "even"}
    frame = read(jsonl([line | {"g1_user_prompt": conversation("A") + conversation("B")}]))
    expected = {"text": "q1\n\nq2", "answer_a": "by A", "answer_b": "by B", "reply": "even"}
    assert texts(frame) == expected


def test_mt_bench_scores_run_from_1_to_10(jsonl, cells, intake):
    frame = read(jsonl([SINGLE | {"score": 9}, SINGLE | {"model": "y", "score": -1}]))
    assert cells(frame, "item", "system", "score.score") == [("1", "x", 9), ("1", "y", None)]
    assert (study_of(frame).scale, intake(frame)) == ((1, 10), (2, 1, 0, 0))


def test_a_rerun_is_a_second_run_unless_it_mends_an_error(jsonl, cells):
    def lines(*scores):
        return jsonl([SINGLE | {"score": score, "tstamp": n} for n, score in enumerate(scores)])

    assert cells(read(lines(8, 8, 9)), "run", "score.score") == [(1, 8), (2, 8), (3, 9)]
    assert cells(read(lines(-1, 8)), "score.score") == [8]


def test_a_rerun_on_a_new_answer_or_with_a_new_prompt_is_no_second_run(jsonl, cells):
    def line(answer):
        edge = "of Assistant's Answer]"
        prompt = f"[Question]\nq\n\n[The Start {edge}\n{answer}\n[The End {edge}"
        return SINGLE | {"score": 5, "user_prompt": prompt}

    frame = read(jsonl([line("one"), line("two")]))
    assert cells(frame, "item", "cluster") == [("1", "1"), ("1, output 2", "1")]
    frame = read(jsonl([line("one"), line("one") | {"judge": ["j", "strict"]}]))
    assert cells(frame, "judge") == ["j (single-v1)", "j (strict)"]


def test_arena_hard_starts_with_the_baseline_in_slot_a(jsonl, cells, notes, texts):
    prompt = "<|Frage|>\nq\n\n<|A|>\nfirst\n<|Ende|>\n\n<|B|>\nsecond\n<|Ende|>"
    game = {"score": "B>>A", "prompt": [{"role": "user", "content": prompt}]}
    match = {"model": "x", "judge": "j"}
    old = match | {
        "question_id": "1",
        "games": [game | {"judgment": {"answer": "B"}}, {"score": "A=B"}],
    }
    new = match | {"uid": "2", "baseline": "o", "games": [{"score": "A>B"}, None]}
    frame = read(jsonl([old, new, new | {"uid": "3", "baseline": "x"}]))
    assert cells(frame, "item", "verdict", "slot_a") == [
        ("1", "B", "baseline"),
        ("1", "tie", "x"),
        ("2", "A", "o"),
        ("2", None, "x"),
    ]
    assert "against itself (2)" in notes(frame)
    assert texts(frame) == {"text": "q", "answer_a": "first", "answer_b": "second", "reply": "B"}


def annotations(*preferences, model="new"):
    pair = {"generator_1": "old", "generator_2": model, "output_1": "a", "output_2": "b"}
    return [
        pair | {"instruction": f"task {n}", "annotator": "j", "preference": preference}
        for n, preference in enumerate(preferences)
    ]


def test_alpaca_eval_preferences_are_verdicts_in_a_shuffled_order(saved, cells, refusal):
    frame = read(saved(annotations(1, 2.0, 1.5, 0, None, -1)))
    assert cells(frame, "verdict") == ["A", "B", "tie", "tie", None, None]
    assert study_of(frame).shuffled
    assert "p_a" not in frame
    assert "not between 1 and 2" in refusal(saved(annotations(3)))


def test_half_an_emoji_in_a_text_does_not_stop_the_reading(saved, texts):
    [row] = annotations(1)
    frame = read(saved([row | {"instruction": "é\ud83d", "output_1": "a\ud83d"}]))
    assert texts(frame) == {"text": "é?", "answer_a": "a?", "answer_b": "b"}


def test_alpaca_eval_keeps_a_weighted_preference(saved, cells):
    frame = read(saved(annotations(1.25, 2)))
    assert cells(frame, "verdict", "p_a") == [("A", 0.75), ("B", 0)]


@pytest.mark.parametrize("indent", [None, 2])
def test_repeats_do_not_depend_on_how_an_array_is_laid_out(file, cells, indent):
    rows = [*annotations(1, 1), *annotations(1, 2)]
    frame = read(file("annotations.json", json.dumps(rows, indent=indent)))
    assert cells(frame, "run", "verdict") == [(1, "A"), (1, "A"), (2, "A"), (2, "B")]


def test_votes_by_workers_cluster_by_prompt(file, cells):
    rows = "id,prompt,worker,winner,left,right\n0,8,1,left,x,y\n0,8,2,tie,x,y\n1,8,1,right,x,z\n"
    frame = read(file("votes.csv", rows))
    assert cells(frame, "cluster", "judge", "human", "verdict", "slot_b") == [
        ("8", "1", True, "A", "y"),
        ("8", "2", True, "tie", "y"),
        ("8", "1", True, "B", "z"),
    ]
    assert frame["item"].nunique() == 2


def test_an_id_that_numbers_the_votes_does_not_keep_voters_apart(file):
    rows = "id,prompt,worker,winner,left,right\n0,8,1,left,x,y\n1,8,2,x,y,x\n0,8,1,left,x,y\n"
    frame = read(file("votes.csv", rows))
    assert (frame["item"].nunique(), frame["verdict"].tolist()) == (1, ["A", "B"])


def test_arena_battles(jsonl, cells, texts):
    def chat(system):
        contents = ("q1", f"{system}1", "q2", f"{system}2")
        return [{"role": "any", "content": content} for content in contents]

    battle = {"question_id": 5, "turn": 1, "model_a": "x", "model_b": "y"}
    battle |= {"conversation_a": chat("x"), "conversation_b": chat("y")}
    person = battle | {"judge": "expert_3", "winner": "tie (bothbad)"}
    frame = read(jsonl([person, battle | {"judge": ["gpt-4", "pair-v2"], "winner": "model_b"}]))
    assert cells(frame, "item", "judge", "human", "verdict") == [
        ("5, turn 1", "expert_3", True, "neither"),
        ("5, turn 1", "gpt-4", False, "B"),
    ]
    assert texts(frame) == {"text": "q1", "answer_a": "x1", "answer_b": "y1"}


def test_voters_are_numbered_where_they_are_unnamed_or_too_many(file, jsonl, cells, monkeypatch):
    header = "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n"
    frame = read(file("votes.csv", header + "1,x,y,0,1,0\n1,x,y,0,0,1\n2,x,y,1,0,0\n"))
    assert cells(frame, "judge", "verdict") == [
        ("voter 1", "B"),
        ("voter 2", "tie"),
        ("voter 1", "A"),
    ]
    monkeypatch.setitem(limits.MOST, "judges", 2)
    vote = {"model_a": "x", "model_b": "y", "winner": "tie"}
    frame = read(jsonl([vote | {"question_id": n, "judge": f"arena_user_{n}"} for n in range(3)]))
    assert cells(frame, "judge") == ["voter 1"] * 3


@pytest.mark.parametrize("extra", ["item", "gold", "run", "human_winner", "Truth"])
def test_a_table_with_more_in_it_than_votes_is_left_to_the_ordinary_reader(extra):
    row = dict.fromkeys(["id", "judge", "model_a", "model_b", "winner"])
    assert importer_for(row).tool == "Chatbot Arena"
    assert importer_for(row | {extra: None}) is None


def test_a_judge_that_was_not_chosen_renames_no_system(saved):
    others = [x | {"annotator": "k", "output_2": "changed"} for x in annotations(1, 2, 1)]
    frame = read(saved(annotations(1, 2, 2)), saved(others), judges=["j"])
    assert set(frame["slot_b"]) == {"new"}
