import judgelab
from judgelab.reading import read


def annotation(who, fields=None, **answers):
    def value(answer):
        if isinstance(answer, dict):
            return answer
        return {"rating": answer} if isinstance(answer, int) else {"choices": answer.split()}

    result = [{"from_name": name, "value": value(answer)} for name, answer in answers.items()]
    return {"completed_by": who, "result": result, **(fields or {})}


def task(id, *annotations, text=None, **fields):
    data = {"text": text or f"text {id}"}
    return {"id": id, "data": data, "annotations": list(annotations), **fields}


def test_annotators_are_people_and_predictions_are_models(saved, cells, notes, texts):
    cancelled = annotation(4, {"was_cancelled": True}, tone="no")
    prediction = annotation(None, {"model_version": "m"}, tone="spam rude")
    data = {"prompt": "Why?", "response": "Because.", "model": "writer"}
    export = [task(1, annotation(3, tone="ok"), cancelled, predictions=[prediction], data=data)]
    frame = read(saved(export))
    assert cells(frame, "judge", "human", "system", "label") == [
        ("3", True, "writer", "ok"),
        ("m", False, "writer", "rude + spam"),
    ]
    assert "cancelled annotations (1)" in notes(frame)
    assert texts(frame) == {"text": "Why?", "output": "Because."}


def test_a_queue_shows_neither_the_system_nor_the_category_in_a_tasks_data(saved):
    data = {"prompt": "Why?", "response": "Because.", "model": "writer", "category": "unsafe"}
    sheet = judgelab.queue(read(saved([task(1, annotation(1, q="a"), data=data)])), 1)
    assert sheet[["text", "output"]].to_numpy().tolist() == [["Why?", "Because."]]


def test_judges_are_chosen_among_people_and_across_kinds_of_file(saved, jsonl, cells):
    people = saved([task(1, *(annotation(who, q="a") for who in (1, 2, 3)))])
    assert cells(read(people, judges=["1", "3"]), "judge") == ["1", "3"]
    models = jsonl([{"item": 1, "judge": name, "label": "a"} for name in "xy"])
    assert cells(read(people, models, judges=["y"]), "judge") == ["1", "2", "3", "y"]


def test_each_question_is_an_axis(saved, cells):
    frame = read(saved([task(1, annotation(1, tone="rude", safety="safe"))]))
    assert cells(frame, "item", "axis", "label") == [("1", "tone", "rude"), ("1", "safety", "safe")]
    picks = annotation(1, helpful={"selected": "left"}, harmless={"selected": "right"})
    frame = read(saved([task(1, picks)]))
    assert cells(frame, "axis", "verdict") == [("helpful", "A"), ("harmless", "B")]


def test_an_empty_list_of_choices_is_an_answer(saved, cells):
    path = saved([task(1, annotation(1, flags="toxic"), annotation(2))])
    assert cells(read(path), "label") == ["toxic", "nothing ticked"]
    assert cells(read(path, missing=["nothing ticked"]), "label") == ["toxic", None]
    ratings = saved([task(1, annotation(1, stars=4), annotation(2))])
    assert cells(read(ratings, scale=(1, 5)), "score.stars") == [4, None]


def test_regions_are_left_out(saved, cells, notes, refusal):
    polygon = {"points": [[0, 0], [1, 1], [1, 0]], "choices": ["cat"]}
    frame = read(saved([task(1, annotation(1, animal=polygon, quality="good"))]))
    assert cells(frame, "label") == ["good"]
    assert "region" in notes(frame)
    assert "Regions" in refusal(saved([task(1, annotation(1, animal=polygon))]))


def test_ground_truth_is_the_gold(saved, cells, refusal):
    truth = {"ground_truth": True}
    frame = read(saved([task(1, annotation(1, q="a"), annotation(2, truth, q="b"))]))
    assert cells(frame, "judge", "label", "gold") == [("1", "a", "b")]
    ratings = saved([task(1, annotation(1, q=2), annotation(2, truth, q=5))])
    assert cells(read(ratings, scale=(1, 5)), "score.q", "gold.q") == [(2, 5)]
    both = annotation(2, truth, q="a"), annotation(3, truth, q="b")
    assert "two ground truths" in refusal(saved([task(1, annotation(1, q="a"), *both)]))


def test_kinds_of_answer_are_read_one_at_a_time(saved, cells, remedied):
    path = saved([task(1, annotation(1, tone="rude", safety="safe", stars=4))])
    assert cells(remedied(path), "axis") == ["tone", "safety"]
    assert cells(read(path, axes=["stars"], scale=(1, 5)), "score.stars") == [4]


def test_user_1_of_each_file_is_another_person(saved, cells):
    files = [saved([task(1, annotation(1, q="y"))], f"{name}.json") for name in ("east", "west")]
    assert cells(read(files), "item", "judge") == [("1", "east"), ("1", "west")]


def test_a_later_export_replaces_an_annotation(saved, cells):
    def export(answer, updated):
        times = {"id": 7, "created_at": "2026-01-01", "updated_at": updated}
        return saved([task(1, annotation(1, times, q=answer))])

    frame = read(export("new", "2026-01-03"), export("old", "2026-01-02"))
    assert cells(frame, "judge", "label") == [("1", "new")]


def test_projects_join_by_their_data_and_not_by_their_ids(saved, cells):
    first = saved(
        [task(1, annotation(1, q="a"), text="x"), task(2, annotation(1, q="b"), text="y")]
    )
    second = saved(
        [task(8, annotation(2, q="b"), text="y"), task(9, annotation(2, q="a"), text="x")]
    )
    answers = set(cells(read(first, second), "item", "label"))
    assert answers == {("1", "a"), ("2", "b")}
    unrelated = saved([task(1, annotation(2, q="b"), text="z")])
    assert read(first, unrelated)["item"].nunique() == 3


def test_annotations_that_began_as_the_prediction_are_no_check_of_it(saved, cells, notes):
    prediction = annotation(None, {"id": 9, "model_version": "m"}, q="a")
    accepted = annotation(1, {"parent_prediction": 9, "ground_truth": True}, q="a")
    changed = annotation(2, q="b")
    changed["result"][0]["origin"] = "prediction-changed"
    own = annotation(3, {"parent_prediction": None, "prediction": {}}, q="b")
    frame = read(saved([task(1, accepted, changed, own, predictions=[prediction])]))
    assert (cells(frame, "judge", "label"), "gold" in frame) == ([("3", "b"), ("m", "a")], False)
    assert "no independent check of it (2)" in notes(frame)


def test_a_prediction_listed_by_its_id_is_found_or_counted(saved, cells, notes):
    inside = {"prediction": annotation(None, {"id": 9, "model_version": "m"}, q="a")}
    people = annotation(1, inside, q="b"), annotation(2, inside, q="b")
    frame = read(saved([task(1, *people, predictions=[9, 10])]))
    assert cells(frame, "judge", "label") == [("1", "b"), ("2", "b"), ("m", "a")]
    assert "only an id (1)" in notes(frame)
