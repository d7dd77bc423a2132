import json

import pytest

import judgelab
from judgelab.reading import archive, read

NAN = float("nan")


def sample(id, epoch=1, output="out", **scores):
    scores = {
        name: value if isinstance(value, dict) and "value" in value else {"value": value}
        for name, value in scores.items()
    }
    return {
        "id": id,
        "epoch": epoch,
        "input": [{"role": "user", "content": f"question {id}"}],
        "output": {"choices": [{"message": {"role": "assistant", "content": output}}]},
        "scores": scores,
    }


def log(*samples, model="tested", **params):
    return {
        "version": 2,
        "eval": {"task": "t", "model": model, "model_roles": {"grader": {"model": "g"}}},
        "plan": {},
        "results": {"scores": [{"name": k, "params": {"model": v}} for k, v in params.items()]},
        "samples": list(samples),
    }


@pytest.fixture
def zipped(tmp_path):
    def write(content, zstd=False):
        members = {"header.json": content | {"samples": None}}
        members |= {f"samples/{n}.json": x for n, x in enumerate(content["samples"])}
        method = archive.zipfile.ZIP_ZSTANDARD if zstd else archive.zipfile.ZIP_STORED
        with archive.zipfile.ZipFile(tmp_path / "log.eval", "w", method) as out:
            for name, member in members.items():
                out.writestr(name, json.dumps(member))
        return tmp_path / "log.eval"

    return write


@pytest.mark.parametrize("form", ["json", "zip", "zstd"])
def test_an_epoch_is_another_output_in_the_cluster_of_its_sample(form, saved, zipped, cells, texts):
    graded = {"value": "I", "explanation": "GRADE: I"}
    content = log(sample(1, model_graded_qa=graded, own="C"), sample(1, 2, own="I"), own="m")
    frame = read(saved(content) if form == "json" else zipped(content, form == "zstd"))
    assert set(cells(frame, "item", "cluster", "system", "judge", "label")) == {
        ("t/1", "t/1", "tested", "model_graded_qa (g)", "I"),
        ("t/1", "t/1", "tested", "own (m)", "C"),
        ("t/1, epoch 2", "t/1", "tested", "model_graded_qa (g)", None),
        ("t/1, epoch 2", "t/1", "tested", "own (m)", "I"),
    }
    assert "run" not in frame
    assert texts(frame) == {"text": "question 1", "output": "out", "reply": "GRADE: I"}


@pytest.mark.parametrize(("yes", "no"), [(True, False), ("yes", "No"), ("1", "0"), ("C", "N")])
def test_spellings_of_one_grade_agree(saved, cells, yes, no):
    frame = read(saved(log(sample(1, a="C", b=yes), sample(2, a="I", b=no))))
    assert cells(frame, "label") == ["C", "C", "I", "I"]


def test_grades_beside_numbers_are_numbers(saved, cells):
    frame = read(saved(log(sample(1, a="P", b=0.2), sample(2, a="yes", b=NAN))))
    assert cells(frame, "score.score") == [0.5, 0.2, 1, None]


def test_labels_of_the_tasks_own_stay_as_they_are(saved, cells):
    assert cells(read(saved(log(sample(1, a="N", b="Y")))), "label") == ["N", "Y"]
    keyed = log(sample(1, a={"tone": "rude", "risk": "low"}, b=NAN))
    assert set(cells(read(saved(keyed)), "judge", "axis", "label")) == {
        ("a", "tone", "rude"),
        ("a", "risk", "low"),
        ("b", "tone", None),
        ("b", "risk", None),
    }


def test_an_unscored_sample_adds_no_axis(saved, intake):
    frame = read(saved(log(sample(1, a=NAN, b={"x": 0}), sample(2, a={"x": 1}, b={"x": "C"}))))
    assert [name for name in frame if name.startswith("score.")] == ["score.x"]
    assert intake(frame) == (4, 1, 0, 0)


def test_words_beside_numbers_stop_and_both_remedies_work(saved, refusal, cells):
    path = saved(log(sample(1, a={"x": 0.5, "why": "fine"}, b={"x": 1})))
    assert "a gives 'fine'" in refusal(path)
    assert cells(read(path, axes=["x"]), "score.x") == [0.5, 1]
    assert cells(read(path, judges=["b"]), "score.x") == [1]


def test_each_member_of_a_panel_is_a_judge(saved, cells):
    panel = {"value": "C", "metadata": {"panel": {"votes": ["C", None, "I"]}}}
    frame = read(saved(log(sample(1, jury=panel), jury=["x", "y", "x"])))
    assert cells(frame, "judge", "label") == [
        ("jury (x #1)", "C"),
        ("jury (y)", None),
        ("jury (x #2)", "I"),
    ]


def test_an_edit_is_a_persons_and_the_grader_keeps_its_score(saved, cells, notes):
    def edited(*values):
        edits = [{"value": value, "provenance": {"author": "reviewer"}} for value in values]
        return {"value": "C", "history": [{"value": "I"}, *edits]}

    added = {"value": "C", "history": [{"value": "C", "provenance": {"author": "reviewer"}}]}
    samples = sample(1, a=edited("P", "C", "UNCHANGED")), sample(2, a=edited("UNCHANGED"))
    frame = read(saved(log(*samples, sample(3, a="I", by_hand=added))))
    assert set(cells(frame, "item", "judge", "human", "label")) == {
        *((f"t/{n}", "a", False, "I") for n in (1, 2, 3)),
        *((f"t/{n}", "reviewer", True, "C") for n in (1, 3)),
    }
    assert "Edited scores (2)" in notes(frame)


def test_corrections_alone_do_not_condemn_a_grader(saved):
    def score(n):
        own, other = "CI" if n % 2 else "IC"
        edit = {"value": other, "provenance": {"author": "reviewer"}}
        return {"value": other, "history": [{"value": own}, edit]} if n < 60 else own

    table = judgelab.verdict(read(saved(log(*(sample(n, a=score(n)) for n in range(600))))))
    assert table.loc[table["scope"] == "reference", "verdict"].tolist() == ["too few items to tell"]


def test_scorers_that_ask_no_model_are_judges_only_on_request(saved, cells, notes):
    path = saved(log(sample(1, model_graded_qa="C", f1=0.5, match1="I")))
    assert cells(read(path), "judge", "label") == [("model_graded_qa (g)", "C")]
    assert "'f1', 'match1'" in notes(read(path))
    assert cells(read(path, judges=["model_graded_qa", "f1"]), "score.score") == [1, 0.5]
    assert cells(read(saved(log(sample(1, match="C")))), "judge") == ["match"]


def test_a_scorers_name_chooses_its_judges_and_its_edits(saved, cells):
    edited = {"value": "C", "history": [{"value": "I"}, {"value": "C", "provenance": {}}]}
    path = saved(log(sample(1, a="C", b=edited), a="x", b="y"))
    assert cells(read(path, judges=["A"]), "judge") == ["a (x)"]
    assert cells(read(path, judges=["a (x)"]), "judge") == ["a (x)"]
    assert set(cells(read(path, judges=["b"]), "judge")) == {"b (y)", "editor"}


def test_the_task_may_state_its_clusters(saved, cells):
    content = log(*(sample(n, a="C") | {"metadata": {"passage": n // 2}} for n in range(3)))
    content["eval"]["scorers"] = [{"name": "a", "metrics": [{"options": {"cluster": "passage"}}]}]
    assert cells(read(saved(content)), "cluster") == ["0", "0", "1"]


def test_logs_share_an_item_only_where_they_share_the_output(saved, cells):
    first = saved(log(sample(1, a="C")), "first.json")
    rescored = saved(log(sample(1, a="C", b="I")))
    assert cells(read(first, rescored), "system", "judge") == [("tested", "a"), ("tested", "b")]
    again = saved(log(sample(1, output="new", a="I")), "again.json")
    assert cells(read(first, again), "system") == ["tested (first)", "tested (again)"]
    other_task = saved(log(sample(1, b="I") | {"input": "something else"}))
    assert read(first, other_task)["item"].nunique() == 2


def test_a_log_scored_again_is_a_second_run_of_every_sample(saved, cells):
    first = saved(log(sample(1, a="C"), sample(2, a="C")))
    frame = read(first, saved(log(sample(1, a="C"), sample(2, a="I"))))
    assert sorted(cells(frame, "run", "label")) == [(1, "C"), (1, "C"), (2, "C"), (2, "I")]

    def graded(id):
        return saved(log(sample(1, a={"value": "C", "metadata": {"grading": [{}, {"id": id}]}})))

    assert cells(read(graded("x"), graded("x"), graded("y")), "run") == [1, 2]


def test_samples_without_a_judgment_are_counted(saved, notes, refusal):
    invalid = sample(3, a="C") | {"invalidation": {"author": "reviewer"}}
    frame = read(saved(log(sample(1, a="C"), sample(2), invalid)))
    assert len(frame) == 1
    assert "no score (1)" in notes(frame)
    assert "invalid (1)" in notes(frame)
    assert "inspect score" in refusal(saved(log(sample(1))))


@pytest.mark.parametrize("zstd", [False, True])
@pytest.mark.parametrize("odd", [[1], "text", 3, None])
def test_a_sample_that_is_not_an_object_is_refused(zipped, refusal, zstd, odd):
    message = refusal(zipped(log(sample(1, a="C"), odd), zstd))
    assert "samples/1.json is not a JSON object" in message


def test_one_odd_sample_is_named_and_can_be_skipped(saved, refusal):
    path = saved(log(sample(1, a="C"), sample([2], a="C")))
    assert "entry 2 is not as Inspect AI writes it" in refusal(path)
    assert len(read(path, skip_bad_lines=True)) == 1


def test_damaged_and_oversized_archives_are_refused(zipped, refusal, monkeypatch):
    path = zipped(log(sample(1, a="C", output="x" * 1000)))
    with monkeypatch.context() as patch:
        patch.setattr(archive, "SAMPLE_SIZE", 1000)
        assert "samples/0.json is over the limit" in refusal(path)
    path.write_bytes(path.read_bytes()[:-30])
    assert "cannot open this Inspect log" in refusal(path)


def test_a_changed_byte_in_a_compressed_sample_is_no_other_grade(zipped, refusal):
    path = zipped(log({"id": 1, "epoch": 1, "scores": {"a": {"value": "C"}}}), zstd=True)
    assert path.read_bytes().count(b'"C"') == 1  # so short a text is stored as it is
    path.write_bytes(path.read_bytes().replace(b'"C"', b'"I"'))
    assert "Bad CRC-32 for file 'samples/0.json'" in refusal(path)


@pytest.mark.parametrize("scorer", ["model_graded_qa", "own"])
def test_models_that_graded_themselves_are_different_judges(saved, cells, notes, scorer):
    def self_graded(model, grade):
        metadata = {"grading": [{}, {"model": model}]} if scorer == "own" else {}
        samples = [sample(n, **{scorer: {"value": grade, "metadata": metadata}}) for n in range(30)]
        return saved(log(*samples) | {"eval": {"task": "t", "model": model}})

    frame = read(self_graded("big", "I"), self_graded("small", "C"))
    pairs = {(model, f"{scorer} ({model})") for model in ("big", "small")}
    assert set(cells(frame, "system", "judge")) == pairs
    assert "grade its own outputs" in notes(frame)


def test_a_grade_that_could_not_be_parsed_is_missing(saved, cells):
    unparsed = {"value": "I", "explanation": "Grade not found in model output: it is right"}
    frame = read(saved(log(sample(1, model_graded_qa=unparsed), sample(2, model_graded_qa="I"))))
    assert cells(frame, "label") == [None, "I"]
