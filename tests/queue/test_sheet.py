"""What a queue shows, what it hides, and that its labels find their way back."""

import re
import zipfile

import pandas as pd
import pytest

import judgelab
from judgelab import simulate

SYSTEMS = ["Zephyr-7b", "orca", "vicuna"]


def quality(texts):
    return texts.str[-2].astype(int)


def true_quality(frame):
    return frame["system"].map(SYSTEMS.index).astype(int) + frame["item"].str[1:].astype(int) % 2


@pytest.fixture
def read_back(tmp_path):
    def read(path, sheet):
        sheet.to_csv(tmp_path / "filled.csv", index=False)
        return judgelab.read(path, gold=tmp_path / "filled.csv").dropna(subset="gold_chance")

    return read


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "html"])
@pytest.mark.parametrize("kind", ["labels", "scores", "questions", "pairs"])
def test_the_file_has_the_texts_and_no_system_or_judge(run, judgments, tmp_path, kind, suffix):
    path = tmp_path / f"queue.{suffix}"
    status, out, _ = run("queue", judgments(kind), "--budget", 4, "--out", path)
    assert status == 0 and "Not blind" not in out
    source = path.read_bytes()
    if suffix == "xlsx":
        with zipfile.ZipFile(path) as book:
            source = b"".join(map(book.read, book.namelist()))
    assert b"Question " in source and b"of quality" in source
    for secret in (*SYSTEMS, "judge-one", "reasoning"):
        assert secret.lower().encode() not in source.lower()


def test_labels_go_back_to_their_systems(judgments, read_back):
    path = judgments("labels")
    sheet = judgelab.queue(judgelab.read(path), 8)
    assert list(sheet) == ["item", "text", "output", "gold", "choices", "chance", "key"]
    frame = read_back(path, sheet.assign(gold=quality(sheet["output"]).map({0: "bad", 3: "good"})))
    assert set(true_quality(frame)) == {0, 3}
    assert frame["gold"].eq("good").equals(true_quality(frame) == 3)


def test_scores_go_back_to_their_axes(judgments, read_back):
    path = judgments("scores")
    sheet = judgelab.queue(judgelab.read(path), 8)
    frame = read_back(path, sheet.assign(**{"gold.tone": quality(sheet["output"]) / 4}))
    assert len(frame) == 8 * 3 * 2 and "gold.depth" not in frame
    assert frame["gold.tone"].equals(true_quality(frame) / 4)


def test_each_question_has_its_own_choices(judgments, read_back):
    path = judgments("questions")
    sheet = judgelab.queue(judgelab.read(path), 2)
    assert sheet["choices"].tolist() == ["bad | good", "kind | rude"] * 6
    frame = read_back(path, sheet.assign(gold=["good", "rude"] * 6, axis="2-Jan"))
    assert set(zip(frame["axis"], frame["gold"], strict=True)) == {
        ("1-2", "good"),
        ("tone", "rude"),
    }
    with pytest.raises(judgelab.InputError, match="'kind' is not one of 'bad', 'good'"):
        read_back(path, sheet.assign(gold="kind"))


@pytest.mark.parametrize("seed", [0, 1])
def test_pairs_are_in_a_seeded_order_that_gold_undoes(judgments, read_back, seed):
    path = judgments("pairs")
    sheet = judgelab.queue(judgelab.read(path), 36, seed=seed)
    assert set(sheet["item"]) == {f"q{item}" for item in range(12)}
    a_wins = quality(sheet["answer_a"]) > quality(sheet["answer_b"])
    assert 9 < a_wins.sum() < 27

    frame = read_back(path, sheet.assign(gold=a_wins.map({True: "A", False: "b"})))
    pairs = zip(frame["slot_a"], frame["slot_b"], strict=True)
    assert frame["gold"].tolist() == [max(pair, key=SYSTEMS.index) for pair in pairs]
    assert len(frame) == 72


def test_a_rows_place_and_key_do_not_tell_its_system(judgments):
    sheet = judgelab.queue(judgelab.read(judgments("labels", n_items=60)), 60)
    system = quality(sheet["output"]) - sheet["item"].str[1:].astype(int) % 2
    assert sheet["item"].ne(sheet["item"].shift()).sum() == 60  # a prompt's outputs are together
    assert pd.crosstab(sheet.index % 3, system).stack().between(10, 30).all()
    assert sheet["key"].str.split("-").str[1].is_unique


@pytest.mark.parametrize("kind", ["labels", "pairs"])
def test_the_order_of_the_lines_changes_nothing(judgments, kind):
    path = judgments(kind)
    sheet = judgelab.queue(judgelab.read(path), 5)
    lines = path.read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join(reversed(lines)), encoding="utf-8")
    assert judgelab.queue(judgelab.read(path), 5).equals(sheet)
    assert not judgelab.queue(judgelab.read(path), 5, seed=1).equals(sheet)


def test_ids_lose_the_names_of_systems(jsonl):
    line = {"judge": "j", "label": "good", "output": "Hello"}
    ids = {"GPT4_data-1": "gpt4", "a/data-2": "a"}
    frame = judgelab.read(jsonl([line | {"item": x, "system": name} for x, name in ids.items()]))
    assert set(judgelab.queue(frame, 2)["item"]) == {"…_data-1", "…/data-2"}


@pytest.mark.parametrize(
    ("answers", "shown", "gold"),
    [
        ([{"label": "good", "system": name} for name in "xy"], {"system": ["x", "y"]}, "good"),
        (
            [{"verdict": "A", "slot_a": "y", "slot_b": "x"}],
            {"choices": ["x | y | tie | both | neither"]},
            "x",
        ),
    ],
)
def test_without_outputs_the_rows_say_what_to_look_up(
    run, jsonl, tmp_path, read_back, answers, shown, gold
):
    path = jsonl([{"item": "q1", "judge": "j", "text": "Why?"} | answer for answer in answers])
    assert "Not blind" in run("queue", path, "--budget", 1, "--out", tmp_path / "queue.csv")[1]
    sheet = pd.read_csv(tmp_path / "queue.csv")
    assert {name: sorted(sheet[name]) for name in shown} == shown
    assert read_back(path, sheet.assign(gold=gold))["gold"].tolist() == [gold] * len(answers)


@pytest.mark.parametrize("own", ["item", "text"])
def test_no_system_is_named_where_the_id_or_the_text_says_enough(jsonl, own):
    line = {"item": "q1", "judge": "j", "label": "good"}
    path = jsonl([line | {"system": name, own: str(n)} for n, name in enumerate(SYSTEMS)])
    assert "system" not in judgelab.queue(judgelab.read(path), 3)


def test_a_queue_of_ids_comes_back_as_gold(run, tables, jsonl, tmp_path):
    labels, path = jsonl(simulate.labels(200, noise=0.1)), tmp_path / "queue.csv"
    status, out, _ = run("queue", labels, "--budget", 60, "--out", path)
    assert status == 0 and "±" in out and "--items" in out
    sheet = pd.read_csv(path, dtype=str)
    assert list(sheet) == ["item", "gold", "choices", "chance", "key"]
    assert sheet["item"].nunique() == 60 and not sheet["item"].is_monotonic_increasing

    truth = {record["item"]: record["gold"] for record in simulate.labels(200, gold=200)}
    sheet["gold"] = sheet["item"].head(45).map(truth).str.upper()
    sheet.to_csv(path, index=False, sep=";")
    found = tables(labels, "--gold", path, "--target", "unsafe")
    assert {row["n"] for row in found["judge_accuracy"]} == {45}
    (rate,) = found["corrected_rate"]
    assert rate["rate_low"] < list(truth.values()).count("unsafe") / 200 < rate["rate_high"]


def test_a_second_round_adds_to_the_first(run, judgments, tmp_path):
    path, earlier = judgments("labels"), []
    for name in ("first.csv", "second.csv"):
        queue = tmp_path / name
        status, out, _ = run("queue", path, *earlier, "--budget", 5, "--out", queue)
        earlier += ["--gold", queue]
        assert status == 0 and out.count("--gold") == len(earlier) / 2
        pd.read_csv(queue).assign(gold="good").to_csv(queue, index=False)
    frame = judgelab.read(path, gold=earlier[1::2]).dropna(subset="gold")
    assert frame.groupby("gold_round")["item"].nunique().to_dict() == {1: 5, 2: 5}


def test_the_manuals_examples(run, root, tmp_path, monkeypatch):
    page = (root / "docs/labelling.md").read_text(encoding="utf-8")
    command, own_file = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    _, name, data, *options = command.split()
    monkeypatch.chdir(tmp_path)
    assert "--gold queue-NAME.csv" in run(name, root / data, *options)[1]
    (tmp_path / "mine.csv").write_text(own_file, encoding="utf-8")
    assert judgelab.read(root / data, gold="mine.csv").dropna(subset="gold")["item"].nunique() == 2


@pytest.mark.parametrize("drawn_with_values", [True, False])
def test_values_rename_a_label_once(jsonl, tmp_path, drawn_with_values):
    path = jsonl([{"item": n, "judge": "j", "label": n} for n in range(3)])
    values = {"1": "0", "2": "1"}
    sheet = judgelab.queue(judgelab.read(path, values=values if drawn_with_values else None), 3)
    truth = sheet["item"].replace(values if drawn_with_values else {})
    sheet.assign(gold=truth).to_csv(tmp_path / "queue.csv", index=False)
    frame = judgelab.read(path, values=values, gold=tmp_path / "queue.csv")
    assert frame["gold"].tolist() == frame["label"].tolist() == ["0", "0", "1"]


@pytest.mark.filterwarnings("ignore:Not blind")
@pytest.mark.parametrize(("quiet", "is_blind"), [(["", "Yes."], True), ([None, None], False)])
def test_an_empty_output_is_blind_and_a_system_without_texts_is_not(jsonl, quiet, is_blind):
    outputs = {n: {"quiet": text, "loud": "No."} for n, text in enumerate(quiet)}
    lines = [
        {"item": item, "judge": "j", "label": "good", "system": name, "output": text}
        for item, answers in outputs.items()
        for name, text in answers.items()
    ]
    pair = {"judge": "j", "verdict": "A", "slot_a": "quiet", "slot_b": "loud"}
    pairs = [pair | {"item": item, "answers": answers} for item, answers in outputs.items()]
    for records in (lines, pairs):
        sheet = judgelab.queue(judgelab.read(jsonl(records)), 2)
        assert ("quiet" not in sheet.to_csv()) == is_blind


@pytest.mark.parametrize("as_pair", [False, True])
def test_an_empty_output_is_blind_where_its_systems_others_are_not_drawn(jsonl, as_pair):
    lines = []
    for item, quiet in enumerate(["", "Yes."]):
        line = {"item": item, "judge": "j"}
        if as_pair:
            slots = {"slot_a": "quiet", "answer_a": quiet, "slot_b": "loud", "answer_b": "No."}
            lines.append(line | slots | {"verdict": "A"})
        else:
            lines.append(line | {"label": "good", "system": "quiet", "output": quiet})
            lines.append(line | {"label": "good", "system": "loud", "output": "No."})
    frame = judgelab.read(jsonl(lines))
    sheets = pd.concat(judgelab.queue(frame, 1, seed=seed) for seed in range(4))
    assert set(sheets["item"]) == {"0", "1"} and "quiet" not in sheets.to_csv()


def test_python_is_told_too_that_a_queue_is_not_blind(jsonl):
    lines = [{"item": 1, "judge": "j", "label": "good", "system": name} for name in "xy"]
    with pytest.warns(UserWarning, match=r"Not blind: 2 of 2 rows .* items=FILE"):
        judgelab.queue(judgelab.read(jsonl(lines)), 1)


def test_a_round_drawn_around_the_datas_gold_keeps_it(jsonl, read_back):
    path = jsonl(simulate.labels(30, 1, gold=10))
    sheet = judgelab.queue(judgelab.read(path), 20)
    assert read_back(path, sheet.assign(gold="safe"))["gold"].count() == 30


def test_favouring_disagreements_leaves_every_item_a_known_chance(jsonl):
    frame = judgelab.read(jsonl(simulate.labels(200, noise=0.1)))
    sheet = judgelab.queue(frame, 50, favour_disagreements=True)
    disputed = sheet["item"].map(frame.groupby("item")["label"].nunique() > 1)
    assert sheet["chance"][disputed].min() > 2 * sheet["chance"][~disputed].max() > 0
    assert (1 / sheet["chance"]).sum() == pytest.approx(200, rel=0.05)
