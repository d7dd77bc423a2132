"""A clean study, written out in any layout under any names, is read rightly or not at all."""

import json
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from judgelab import InputError, read

# Our names, plain synonyms, names that mislead and names that say nothing.
NAMES = {
    "item": ["item", "id", "sample_id", "story", "c0"],
    "judge": ["judge", "grader", "model", "who", "c1"],
    "answer": ["label", "grade", "prediction", "result", "c2"],
    "gold": ["gold", "truth", "label", "expected", "rating", "c3"],
    "decoy": ["first_pass", "baseline_label", "decision", "status", "notes", "c4"],
    "cost": ["cost", "latency", "n_tokens", "c5"],
}
JUDGES = [["kimi", "phi", "yi"], ["judge_a", "judge_b", "judge_c"], ["tone", "facts", "style"]]
ANSWERS = [["pass", "fail"], ["low", "mid", "high"], [1, 2, 3, 4, 5]]
N_ITEMS = 24


@st.composite
def studies(draw):
    """The records of a file, the options that say its layout, and the answers in it."""
    random = np.random.default_rng(draw(st.integers(0, 99)))
    judges, values = draw(st.sampled_from(JUDGES)), draw(st.sampled_from(ANSWERS))
    name = {}
    for role, choices in NAMES.items():
        name[role] = draw(st.sampled_from([x for x in choices if x not in name.values()]))
    extras = draw(st.sets(st.sampled_from(["gold", "decoy", "cost"])))
    items = [{name["item"]: f"q{n}"} for n in range(N_ITEMS)]
    for item in items if "gold" in extras else ():
        item[name["gold"]] = random.choice(values).item()
    answers = {(f"q{n}", x): random.choice(values).item() for n in range(N_ITEMS) for x in judges}

    def beside():
        made = {"decoy": random.choice(values).item(), "cost": round(random.uniform(10, 900), 2)}
        return {name[role]: value for role, value in made.items() if role in extras}

    def calls(item):
        answer = {x: answers[item[name["item"]], x] for x in judges}
        return [{name["judge"]: x, name["answer"]: answer[x]} | beside() for x in judges]

    columns = {"item": name["item"], "judge": name["judge"], "label": name["answer"]}
    layout = draw(st.sampled_from(["long", "wide", "nested"]))
    if layout == "long":
        return [x | call for x in items for call in calls(x)], {"columns": columns}, answers
    if layout == "nested":
        options = {"rows": "reviews.*", "columns": columns}
        return [x | {"reviews": calls(x)} for x in items], options, answers
    records = [x | {y: answers[x[name["item"]], y] for y in judges} | beside() for x in items]
    return records, {"judges": judges, "labels": values, "columns": {"item": name["item"]}}, answers


def answers_in(frame):
    given = frame["label"] if "label" in frame else frame["score.score"].map("{:g}".format)
    return dict(zip(zip(frame["item"], frame["judge"], strict=True), given, strict=True))


@settings(max_examples=100)
@given(studies(), st.sampled_from(["csv", "jsonl", "json"]))
def test_no_layout_is_silently_misread_and_each_can_be_said(study, form):
    records, options, answers = study
    right = {call: str(answer) for call, answer in answers.items()}
    with TemporaryDirectory() as folder:
        path, table = f"{folder}/run.{form}", pd.DataFrame(records)
        if form == "csv":
            flat = table.map(lambda x: json.dumps(x) if isinstance(x, list) else x)
            flat.to_csv(path, index=False)
        else:
            table.to_json(path, orient="records", lines=form == "jsonl")
        assert answers_in(read(path, **options)) == right
        try:
            unasked = read(path, scale=(1, 5))
        except InputError:
            return
    assert answers_in(unasked) == right
