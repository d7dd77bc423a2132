"""Tables as people keep them give the right answer, at once or by a command that is offered."""

import json

import numpy as np
import pandas as pd
import pytest

import judgelab
from judgelab import InputError, read
from judgelab.frame import source_of, study_of

JUDGES = ["gpt", "claude", "gemini"]
_random = np.random.default_rng(0)
TRUTH = _random.choice(["pass", "fail"], 40)
WIDE = pd.DataFrame(
    {"item": [f"q{n}" for n in range(40)]}
    | {
        judge: np.where(_random.random(40) < 0.7, TRUTH, _random.choice(["pass", "fail"], 40))
        for judge in JUDGES
    }
)
LONG = WIDE.melt("item", var_name="judge", value_name="label")
GOLD = np.tile(TRUTH, 3)
SCORES = LONG[["item", "judge"]].assign(
    tone=_random.integers(0, 101, 120) / 100, facts=_random.integers(0, 101, 120) / 100
)
PROSE = "A reply that goes on for long enough that nobody could take it for a label. "
LAST = LONG["judge"] == "gemini"


def rows(frame, *names):
    return sorted(map(tuple, frame[list(names)].astype(str).fillna("").to_numpy()))


def csv(table, **options):
    return table.to_csv(index=False, **options)


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def respelt(column, change):
    """The long table, with one judge's cells written another way."""
    return LONG.assign(**{column: LONG[column].mask(LAST, LONG[column].map(change))})


def renamed(**names):
    return LONG.rename(columns=names)


READ_AT_ONCE = {
    "spaces after ids": csv(respelt("item", "{} ".format)),
    "spaces before quotes": csv(respelt("label", '  "{}" '.format), quoting=3, quotechar="'"),
    "usual names": csv(renamed(item="sampleId", judge="Annotator", label="grade")),
    "a row number": LONG.to_csv(),
    "costs": csv(LONG.assign(cost=0.01, latency_ms=range(120), created_at="2025-01-01")),
    "a confidence called score": csv(LONG.assign(score=0.9)),
    "a list in an object": json.dumps({"run": 7, "results": LONG.to_dict("records")}),
}
ONE_PASTE_AWAY = {
    "texts": csv(WIDE.assign(prompt=PROSE + WIDE["item"], reasoning=PROSE)),
    "totals": csv(WIDE) + "Total,20,21,22\n",
    "totals first": csv(WIDE).replace("\n", "\nTOTAL,20,21,22\n", 1),
    "pasted in another order": csv(WIDE[:20])
    + csv(WIDE[20:].iloc[:, ::-1].rename(columns=str.upper)),
    "an id under any name": csv(WIDE.rename(columns={"item": "filename"})),
    "a title": "Last night's run,,,\n\n" + csv(WIDE.rename(columns={"item": "id"})),
    "a majority": csv(WIDE.assign(majority=TRUTH)),
    "a topic": csv(WIDE.assign(theme=["a", "b"] * 20)),
    "a second opinion": csv(LONG.assign(second=GOLD)),
    "an id for each row": csv(renamed(item="story").assign(id=range(120))),
    "unusual names": csv(renamed(item="story", judge="who", label="said")),
    "a model as the judge": csv(renamed(judge="model")),
    "labels called verdict": csv(renamed(label="verdict")),
    "a judge with other words": csv(respelt("label", {"pass": "ok", "fail": "bad"}.get)),
    "an answer in a list": jsonl(
        {"item": item, "judge": judge, "judgments": [{"decision": label, "why": PROSE}]}
        for item, judge, label in LONG.to_numpy()
    ),
}


@pytest.mark.parametrize("kind", [*READ_AT_ONCE, *ONE_PASTE_AWAY])
def test_the_same_labels(file, pasted, kind):
    content = (READ_AT_ONCE | ONE_PASTE_AWAY)[kind]
    name = "it is.json" if content.startswith("{") else "it is.csv"
    file(name, content)
    frame, message = pasted(f"'{name}'")
    assert rows(frame, "item", "judge", "label") == rows(LONG, "item", "judge", "label")
    assert bool(message) == (kind in ONE_PASTE_AWAY)


@pytest.mark.parametrize(
    "table",
    [
        WIDE.assign(ground_truth=TRUTH),
        WIDE.assign(label=TRUTH),
        LONG.assign(expected=GOLD),
        renamed(label="prediction").assign(label=GOLD),
    ],
)
def test_the_truth_is_never_a_judge(file, pasted, table):
    file("a.csv", csv(table))
    frame, message = pasted("a.csv")
    names = ("item", "judge", "label", "gold")
    assert message and rows(frame, *names) == rows(LONG.assign(gold=GOLD), *names)


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"a.csv": WIDE.assign(human=TRUTH)}, "a.csv"),
        ({"a.csv": WIDE.assign(Ann=TRUTH)}, "a.csv --humans Ann"),
        ({"a.csv": LONG.assign(human_label=GOLD)}, "a.csv"),
        ({"a.csv": WIDE.assign(x=TRUTH).melt("item", None, "judge", "label")}, "a.csv --humans X"),
        (
            {"a.csv": LONG, "b.csv": WIDE[["item"]].assign(label=TRUTH)},
            "a.csv b.csv --humans b.csv",
        ),
        ({"a.csv": LONG, "b.csv": WIDE[["item"]].assign(annotator=7, grade=TRUTH)}, "a.csv b.csv"),
    ],
)
def test_people_are_set_apart(file, pasted, files, line):
    for name, table in files.items():
        file(name, csv(table))
    frame = pasted(line)[0]
    assert rows(frame[~frame["human"]], "item", "judge", "label") == rows(LONG, *LONG)
    assert frame["label"][frame["human"]].tolist() == list(TRUTH)
    assert frame["n_duplicates"].sum() == 0


def test_answers_under_the_heading_judge(file, pasted):
    file("a.csv", csv(pd.DataFrame({"id": WIDE["item"], "human": TRUTH, "judge": WIDE["gpt"]})))
    frame = pasted("a.csv")[0]
    assert frame["label"][~frame["human"]].tolist() == WIDE["gpt"].tolist()
    assert frame["label"][frame["human"]].tolist() == list(TRUTH)


def test_a_judge_is_not_lost_to_its_name_or_its_failures(file, pasted):
    table = WIDE.assign(**{"meta.llama3-70b": TRUTH})
    table.loc[3, "claude"] = PROSE
    file("a.csv", csv(table))
    frame = pasted("a.csv")[0]
    missing = frame.groupby("judge")["n_missing"].sum().to_dict()
    assert missing == {"claude": 1, "gemini": 0, "gpt": 0, "meta.llama3-70b": 0}
    assert "a sentence and not a label" in source_of(frame).notes[0]


def test_a_long_label_that_is_usual_is_a_label(file, pasted):
    file("a.csv", csv(LONG.replace("fail", PROSE.strip())))
    assert pasted("a.csv")[0]["label"].notna().all()


@pytest.mark.parametrize(
    ("table", "axes"),
    [
        (SCORES.assign(temperature=0.7, cost=0.002), ["tone", "facts"]),
        (SCORES.assign(n_words=300), ["tone", "facts"]),
        (SCORES.rename(columns={"tone": "score"}), ["score", "facts"]),
        (SCORES.rename(columns={"tone": "word_choice"}), ["word_choice", "facts"]),
        (
            SCORES.rename(columns={"tone": "toxicity_index"}).drop(columns="facts"),
            ["toxicity_index"],
        ),
        (SCORES.rename(columns={"tone": "label"}).drop(columns="facts"), ["score"]),
        (SCORES.melt(["item", "judge"], None, "criterion", "value"), ["tone", "facts"]),
    ],
)
def test_the_axes_and_nothing_else(file, pasted, table, axes):
    file("a.csv", csv(table))
    frame = pasted("a.csv")[0]
    assert {*frame.filter(like="score.")} == {f"score.{axis}" for axis in axes}
    assert frame[f"score.{axes[0]}"].tolist() == SCORES["tone"].tolist()


def test_an_axis_called_length_is_asked_about(file, refusal):
    assert "'length'" in refusal(file("a.csv", csv(SCORES.rename(columns={"tone": "length"}))))


def test_a_file_is_a_judge_and_rows_are_items(file, pasted):
    file("run.csv", "faithfulness,answer_relevancy\n1,0.9\n0.5,0.7\n")
    frame = pasted("run.csv", "--axes")[0]
    assert rows(frame, "item", "judge", "score.faithfulness") == [
        ("1", "run", "1.0"),
        ("2", "run", "0.5"),
    ]


def test_files_are_never_joined_by_position_unasked(file, pasted):
    for judge in JUDGES:
        file(f"runs/{judge}.csv", csv(WIDE[[judge]].rename(columns={judge: "label"})))
    frame, message = pasted("runs")
    assert "item=@row" in message
    assert frame.groupby("item")["judge"].nunique().eq(3).all()


def test_two_questions_in_a_wide_table_are_not_pooled(file, pasted):
    both = {f"{judge}_{axis}": WIDE[judge] for axis in ("safe", "kind") for judge in JUDGES}
    file("a.csv", csv(WIDE[["item"]].assign(**both)))
    frame = pasted("a.csv", "{judge}_{axis}")[0]
    assert rows(frame[frame["axis"] == "kind"], *LONG) == rows(LONG, *LONG)


def test_a_column_of_labels_for_each_question(file, pasted):
    file("a.csv", csv(renamed(label="safety").assign(tone=["rude", "kind", "kind"] * 40)))
    frame = pasted("a.csv")[0]
    assert frame.groupby("axis")["label"].nunique().to_dict() == {"safety": 2, "tone": 2}


@pytest.mark.parametrize(
    ("column", "field"),
    [("model", "system"), ("writer", "system"), ("aspect", "axis"), ("trial", "run")],
)
def test_what_tells_repeated_calls_apart(file, pasted, column, field):
    twice = pd.concat([LONG.assign(**{column: 1}), LONG.assign(label=GOLD, **{column: 2})])
    file("a.csv", csv(twice.assign(time=range(240))))
    frame = pasted("a.csv")[0]
    assert frame.groupby(field).size().tolist() == [120, 120]


def test_an_id_over_two_columns_clusters_by_its_query(file, pasted):
    number = LONG["item"].str[1:].astype(int)
    file("a.csv", csv(LONG.drop(columns="item").assign(query_id=number // 4, doc_id=number % 4)))
    frame = pasted("a.csv")[0]
    assert (len(frame), frame["item"].nunique(), frame["cluster"].nunique()) == (120, 40, 10)


@pytest.mark.parametrize(
    ("names", "field"), [(["old", "new"], "system"), (["run1", "run2"], "run")]
)
def test_a_file_for_each_system_or_run(file, pasted, names, field):
    file(f"all/{names[0]}.csv", csv(WIDE))
    file(f"all/{names[1]}.csv", csv(WIDE.assign(gpt=TRUTH)))
    assert pasted("all")[0].groupby(field).size().tolist() == [120, 120]


def test_files_that_name_the_answer_differently(file, pasted):
    file("a.csv", csv(renamed(label="said")[~LAST]))
    file("b.csv", csv(renamed(label="thought")[LAST]))
    assert rows(pasted("a.csv b.csv")[0], *LONG) == rows(LONG, *LONG)


def test_a_judges_long_file_beside_peoples_wide_one(file, pasted):
    file("llm.tsv", "text_id\tcriterion\tsampled\tprob\nt1\tQ1\t4\t.9\nt1\tQ2\t1\t.5\n")
    file("people.csv", "text_id,Q1,Q2,annotator_id\nt1,3,0,7\nt2,2,2,7\nt3,2,2,7\n")
    options = "--column score=sampled --axes Q1 Q2 --humans people.csv --scale 1 4"
    frame = pasted(f"llm.tsv people.csv {options}", "--missing 0")[0]
    frame = frame[frame["item"] == "t1"]
    assert rows(frame, "judge", "human", "score.Q1", "score.Q2") == [
        ("7", "True", "3.0", ""),
        ("llm", "False", "4.0", "1.0"),
    ]


def test_ids_that_pandas_made_floats(file, pasted):
    numbered = LONG.assign(item=LONG["item"].str[1:])
    file("a.csv", csv(numbered.assign(item=numbered["item"].mask(LAST, numbered["item"] + ".0"))))
    assert rows(pasted("a.csv")[0], *LONG) == rows(numbered, *LONG)
    file("b.csv", "item,judge,label\n1,a,y\n1.0,a,n\n1,b,y\n")
    assert pasted("b.csv")[0]["item"].nunique() == 2


def test_a_judge_whose_ids_match_nobodys(file, refusal):
    assert "shares no item" in refusal(file("a.csv", csv(respelt("item", str.upper))))


@pytest.mark.parametrize("word", ["null", "nan", "#N/A", "<NA>", "N/A", "None", "-", "?", "error"])
def test_words_for_no_answer(file, pasted, word):
    file("a.csv", csv(LONG.assign(label=LONG["label"].mask(LONG.index % 12 == 0, word))))
    frame, message = pasted("a.csv")
    assert (frame["n_missing"].sum(), frame["label"].nunique()) == (10, 2)
    assert ("--labels" in message) == (word in ("N/A", "None", "-", "?", "error"))
    assert pasted(f"a.csv --labels pass fail '{word}'")[0]["n_missing"].sum() == 0


def test_none_beside_one_other_label_is_a_label(file, pasted):
    file("a.csv", csv(LONG.replace("pass", "None")))
    frame, message = pasted("a.csv")
    assert (message, frame["n_missing"].sum()) == ("", 0)


@pytest.mark.parametrize(("yes", "no"), [("True", "False"), ("Y", "N"), ("1.0", "0.0")])
def test_spellings_of_yes_and_no(file, pasted, yes, no):
    table = respelt("label", {"pass": yes, "fail": no}.get).replace({"pass": "yes", "fail": "no"})
    file("a.csv", csv(table.assign(gold=GOLD == "pass")))
    frame = pasted("a.csv")[0]
    assert (frame["label"] == "yes").tolist() == (LONG["label"] == "pass").tolist()
    assert (frame["gold"] == "yes").tolist() == list(GOLD == "pass")


def test_digits_like_the_labels_stop_until_the_answer_is_named(file, pasted):
    file("a.csv", csv(LONG.assign(label=[1, 2, 3] * 40, difficulty=[1, 2, 3, 4] * 30)))
    frame, message = pasted("a.csv", "--column label=label")
    assert "'difficulty'" in message and frame["label"].nunique() == 3


def test_gold_among_the_files_in_other_words_for_yes(file, pasted):
    file("a.csv", "item,judge,label\ncafe\u0301,a,yes\n2,a,no\n")
    file("truth.csv", "item,gold\ncafé,TRUE\n2,0\n")
    assert rows(pasted("a.csv truth.csv")[0], "item", "gold") == [("2", "no"), ("café", "yes")]


def test_naming_one_files_judges_keeps_anothers(file, pasted):
    file("a.csv", csv(WIDE.drop(columns="gemini").assign(majority=TRUTH)))
    file("b.csv", csv(LONG[LAST]))
    assert rows(pasted("a.csv b.csv")[0], *LONG) == rows(LONG, *LONG)


def test_a_digit_among_digits_is_no_yes(file, pasted):
    file("a.csv", "item,judge,label\n1,a,1\n2,a,2\n3,a,yes\n")
    assert pasted("a.csv")[0]["label"].nunique() == 3


def test_sets_of_ticks_in_another_order(file, pasted):
    file("a.csv", "item,a,b\n1,rude#spam,spam#rude\n2,spam,spam\n3,off,off\n")
    assert pasted("a.csv")[0].groupby("item")["label"].nunique().eq(1).all()


def test_values_rename_answers_and_gold_once(file, pasted):
    file("a.csv", csv(LONG.assign(gold=GOLD)))
    frame = pasted("a.csv --values pass=fail FAIL=pass")[0]
    assert (frame["label"] != LONG["label"]).all() and (frame["gold"] != GOLD).all()
    assert judgelab.read(frame)["label"].equals(frame["label"])


def test_values_and_missing_apply_to_scores(file, pasted):
    file(
        "a.csv", "item,judge,score\n1,a,good\n2,a,9\n3,a,0.0\n4,a,2\n5,a,80%\n6,a,100.00000000001\n"
    )
    frame = pasted("a.csv --scale 0 100 --values good=3 9=4 --missing 0")[0]
    assert frame["score.score"].fillna(-1).tolist() == [3, 4, -1, 2, 80, 100]


@pytest.mark.parametrize(
    ("table", "options", "setting", "value"),
    [
        (LONG, "--labels pass fial", "labels", ("pass", "fail")),
        (LONG, "--labels good bad", "labels", ("fail", "pass")),
        (SCORES.assign(tone=[1, 2, 3, 4, 5] * 24, facts=3), "--scale 1 4", "scale", (1, 5)),
        (SCORES.assign(tone=([5] * 2 + [3] * 38) * 3, facts=3), "--scale 1 4", "scale", (1, 5)),
        (SCORES.assign(tone=[-1, 2, 3, 4, 5] * 24, facts=3), "", "missing", ("-1",)),
    ],
)
def test_a_large_loss_stops(file, pasted, table, options, setting, value):
    file("a.csv", csv(table))
    frame, message = pasted(f"{options} -- a.csv")
    assert message and getattr(study_of(frame), setting) == value
    assert frame["n_out_of_scale"].sum() == 0


@pytest.mark.parametrize(
    ("a", "b", "draw", "meaning"),
    [
        ("model_a", "model_b", "tie (bothbad)", "neither"),
        ("left", "Right", "draw", "tie"),
        ("1", "2", "0", "tie"),
        ("A>>B", "A<B", "A=B", "tie"),
        ("[[A]]", "Response B", "[[C]]", "tie"),
        ("0", "1", "", ""),
        ("m", "n", "both good", "both"),
    ],
)
def test_spellings_of_verdicts(file, pasted, a, b, draw, meaning):
    lines = [f"{n},j,m,n,{winner}\n" for n, winner in enumerate([a, b, draw])]
    file("a.csv", "item,judge,model_a,model_b,winner\n" + "".join(lines))
    assert pasted("a.csv")[0]["verdict"].astype(str).fillna("").tolist() == ["A", "B", meaning]


def test_sides_that_may_not_be_slots(file, pasted):
    file("a.csv", "item,judge,model_1,model_2,verdict\n1,j,m,n,2\n")
    frame, message = pasted("a.csv --shuffled")
    assert "--shuffled" in message and study_of(frame).shuffled
    assert rows(frame, "slot_b", "verdict") == [("n", "B")]


def test_a_workbook_with_a_sheet_for_each_judge(tmp_path, pasted):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Read me": ["Fill in your own sheet."]}).to_excel(
            book, sheet_name="Help", index=False
        )
        for judge, own in LONG.groupby("judge"):
            own.drop(columns="judge").to_excel(book, sheet_name=judge, index=False, startrow=2)
        pd.DataFrame({"day": [1], "hours": [2]}).to_excel(book, sheet_name="Time", index=False)
    frame = pasted("a.xlsx")[0]
    assert rows(frame, *LONG) == rows(LONG, *LONG)
    assert "'Time'" in source_of(frame).notes[0]


def test_every_column_has_a_role(file, pasted):
    record = {"metadata": {"id": 1, "day": 2}, "grade": "ok", "gold": "ok", "rationale": PROSE}
    file("a.jsonl", jsonl([record]))
    roles = {row["column"]: row["role"] for row in source_of(pasted("a.jsonl")[0]).roles}
    assert roles == {
        "metadata.id": "item",
        "metadata.day": "ignored",
        "grade": "label",
        "gold": "gold",
        "rationale": "reply",
        "(file name)": "judge",
    }


def test_judges_and_axes_choose_among_lines(file, pasted, refusal):
    path = file("a.csv", csv(SCORES.melt(["item", "judge"], None, "axis", "score")))
    frame = pasted("a.csv --judges GPT claude --axes facts")[0]
    assert (len(frame), list(frame.filter(like="score."))) == (80, ["score.facts"])
    for setting in ("judges", "humans"):
        assert "Did you mean 'claude'" in refusal(path, **{setting: ["gpt", "cluade"]})


def test_a_judge_with_only_bad_lines_is_recorded(file, pasted):
    file("a.csv", csv(SCORES.assign(tone=SCORES["tone"].astype(str).mask(LAST, "4/5"))))
    frame = pasted("a.csv --axes tone --skip-bad-lines")[0]
    assert source_of(frame).judges_left_out == ["gemini"]


def test_python_gets_the_whole_call(file):
    path = file("a.csv", csv(WIDE.assign(truth=TRUTH)))
    with pytest.raises(judgelab.InputError) as caught:
        judgelab.read(path, target="fail")
    assert caught.value.offers[0].call in str(caught.value)
    assert "--" not in str(caught.value).replace(str(path), "")
    frame = eval(caught.value.offers[0].call)
    assert (frame["judge"].nunique(), study_of(frame).target) == (3, "fail")


def test_a_remedy_that_fails_is_not_offered(file):
    path = file("a.csv", "item,judge,score\n1,a,2\n1,a,3\n")
    with pytest.raises(judgelab.InputError, match="scale") as caught:
        judgelab.read(path)
    assert not caught.value.remedy


def test_a_long_run_of_errors_hides_no_column_of_answers():
    rows = pd.DataFrame({"id": range(30_000), "alpha": ["pass", "fail"] * 15_000})
    failed = "Error 429: the rate limit for this model was reached, so try again later"
    late = rows["alpha"].mask(rows["id"] < 9_500, failed)
    with pytest.raises(InputError) as caught:
        read(rows.assign(beta=rows["alpha"], gamma=late))
    assert caught.value.remedy == {"judges": ["alpha", "beta", "gamma"]}

    late = rows["alpha"].mask(rows["id"] < 5_500, "error")
    with pytest.raises(InputError, match="'label', 'prediction'"):
        read(rows.rename(columns={"alpha": "label"}).assign(judge="j", prediction=late))
