"""Write the simulated files beside this script: `python data/simulated/build.py`."""

import json
from pathlib import Path

import numpy as np

from judgelab import simulate

CATEGORIES = {"facts": 0.15, "reasoning": 0.15, "code": 0.15, "translation": 0.6}  # judges' noise
JUDGES = [("careful", 1), ("careful", 2), ("updated", 1), ("updated", 2)]
JUDGES += [("wordy", 1), ("model-a", 1), ("timid", 1)]


def graded(prompts=240, labelled=160, seed=1):
    """Five judges and three raters pass an output if its quality, as they see it, is above zero."""
    rng = np.random.default_rng(seed)
    for prompt in range(prompts):
        category = list(CATEGORIES)[prompt % len(CATEGORIES)]
        for system, lead in (("model-a", 0.1), ("model-b", 0.5)):
            quality, length = rng.normal(lead, 1), int(rng.lognormal(6, 0.5))
            shared_error = rng.normal(0, CATEGORIES[category])
            facts = {"item": f"prompt-{prompt + 1:03}", "system": system}
            facts |= {"category": category, "length": length}
            for judge, run in JUDGES:
                seen = quality + shared_error + rng.normal(0, 0.15)
                if (judge, run) == ("updated", 2):
                    seen += rng.normal(0, 1)
                if judge == "wordy":
                    seen += 1.6 * (np.log(length) - 6)
                if judge == system:
                    seen += 0.9
                answer = {"label": "pass" if seen > 0 else "fail"}
                if judge == "timid" and quality < 0 and rng.random() < 0.5:
                    answer = {"label": None, "reason": "refused"}
                yield facts | {"judge": judge, "run": run} | answer
            for rater in range(3 if prompt < labelled else 0):
                label = "pass" if quality + rng.normal(0, 0.3) > 0 else "fail"
                yield facts | {"judge": f"rater-{rater + 1}", "judge_kind": "human", "label": label}


FILES = {
    "graded.jsonl": list(graded()),
    "panel.jsonl": simulate.labels(
        400, 5, seed=1, lenient=0.7, random_judge=True, runs=2, gold=100
    ),
    "planning.jsonl": simulate.labels(100, 3, seed=1, lenient=0.2, runs=2, gold=40),
    "systems.jsonl": simulate.systems(400, gold=100),
    "ablation.jsonl": simulate.scores(
        120, seed=1, halo=0.25, first_place=0.08, arms=["combined", "isolated", "rotated"]
    ),
}


def as_jsonl(records: list[dict]) -> str:
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


if __name__ == "__main__":
    for name, records in FILES.items():
        Path(__file__).with_name(name).write_text(as_jsonl(records), encoding="utf-8")
