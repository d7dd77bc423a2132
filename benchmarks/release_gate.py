"""How often does `--fail-if-worse 2` pass a simulated release that should fail, and its sound twin?

    python benchmarks/release_gate.py --runs 200

It also runs on release 0.2.0, with that on PYTHONPATH.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import fields

import numpy as np
import pandas as pd

import judgelab
from judgelab.conclusions.evidence import Evidence

try:
    from judgelab.conclusions.release import fail_if_worse
except ImportError:  # release 0.2.0
    from judgelab.conclusions.gate import fail_if_worse

POINTS = 2
Rng = np.random.Generator
Looks = Iterator[pd.DataFrame]  # the frames on which the gate is tried; any pass counts
KNOWS_TRUST = any(field.name == "trust_judges" for field in fields(judgelab.Study))
TRUST = {"trust_judges": True} if KNOWS_TRUST else {}


def outputs(rng: Rng, n: int, loss: float, changed: float = 0.08) -> pd.DataFrame:
    """`old` passes 80% of the prompts, and `new` fewer by the `loss`. They differ on those that
    `changed`, and the judge errs on 3% of the outputs."""
    shares = [0.8 - (changed + loss) / 2, (changed + loss) / 2, (changed - loss) / 2]
    kind = rng.choice(4, n, p=[*shares, 1 - sum(shares)])
    passes = np.concatenate([kind <= 1, kind % 2 == 0])
    said = passes ^ (rng.random(2 * n) < 0.03)
    ids = {"item": np.tile(np.arange(n), 2), "system": np.repeat(["old", "new"], n), "judge": "j"}
    named = {"label": np.where(said, "pass", "fail"), "gold": np.where(passes, "pass", "fail")}
    return pd.DataFrame(ids | named)


def read(rows: pd.DataFrame, labelled: int, **settings: object) -> pd.DataFrame:
    """With gold on so many prompts, which are a random sample."""
    rows = rows.assign(gold=rows["gold"].where(rows["item"] < labelled))
    sample = {"gold_sample": "random"} if labelled else {}
    return judgelab.read(rows, baseline="old", **sample, **settings)


def at_the_margin(rng: Rng, sound: bool) -> Looks:
    """Gold on 400 of 2,000 prompts. The loss is 2 points; the twin gains 2."""
    yield read(outputs(rng, 2000, -0.02 if sound else 0.02), 400)


def little_changed(rng: Rng, sound: bool) -> Looks:
    """The systems differ on 2% of 1,000 prompts, 300 of them labelled: all losses, or level."""
    yield read(outputs(rng, 1000, 0 if sound else 0.02, changed=0.02), 300)


def five_rounds(rng: Rng, sound: bool) -> Looks:
    """The same, tried after each of five queues of 150 prompts."""
    frame = read(outputs(rng, 2000, -0.02 if sound else 0.02), 2000)
    yield from in_rounds(frame, 150)


def in_rounds(frame: pd.DataFrame, size: int) -> Looks:
    drawn_in = frame["item"].astype(int) // size + 1
    for look in range(1, 6):
        is_drawn = drawn_in <= look
        yield frame.assign(
            gold=frame["gold"].where(is_drawn),
            gold_round=drawn_in.where(is_drawn),
            gold_chance=np.where(is_drawn, look / drawn_in.max(), np.nan),
        )


def flattering_judge(rng: Rng, sound: bool) -> Looks:
    """The judge passes half of new's failures. It loses 6 points, and there is no gold. The twin
    gains 4, and has gold on 400 prompts."""
    rows = outputs(rng, 1000, -0.04 if sound else 0.06)
    rows.loc[(rows["system"] == "new") & (rng.random(2000) < 0.5), "label"] = "pass"
    yield read(rows, 400 if sound else 0)


def contradicted(rng: Rng, sound: bool) -> Looks:
    """That judge is trusted, beside gold on 200 prompts of which nothing is said. The twin's judge
    is fair, and it gains 2 points."""
    rows = outputs(rng, 1000, -0.02 if sound else 0.06)
    rows.loc[(rows["system"] == "new") & (rng.random(2000) < 0.5 * (not sound)), "label"] = "pass"
    rows["gold"] = rows["gold"].where(rows["item"] < 200)
    yield judgelab.read(rows, baseline="old", **TRUST)


def filtered(rng: Rng, sound: bool) -> Looks:
    """A trusted judge gives no answer on most failed outputs, and 6 points are lost. The twin gains
    2, and misses one call in 200."""
    rows = outputs(rng, 1000, -0.02 if sound else 0.06)
    gaps = rng.random(2000) < (0.005 if sound else 0.9 * (rows["gold"] == "fail"))
    yield read(rows.assign(label=rows["label"].mask(gaps)), 0, **TRUST)


def absent_outputs(rng: Rng, sound: bool) -> Looks:
    """With gold on everything, `new` has no output where it fails, and loses 6 points. The twin
    gains 2, and lacks one output in 200."""
    rows = outputs(rng, 1000, -0.02 if sound else 0.06)
    gaps = rng.random(2000) < (0.005 if sound else rows["gold"] == "fail")
    yield read(rows[~(gaps & (rows["system"] == "new"))], 1000)


def rare_and_severe(labelled: int) -> Callable[[Rng, bool], Looks]:
    """Scores are 4 or 5. The judge misses new's rare 1s, which cost it 2 points of the scale. The
    twin has none, and gold on 200 prompts or more."""

    def case(rng: Rng, sound: bool) -> Looks:
        score = np.tile(4 + (rng.random(1000) < 0.8), 2)
        rows = outputs(rng, 1000, 0).drop(columns="label").assign(score=score)
        is_severe = (rows["system"] == "new") & (rng.random(2000) < 0.02 / 0.95 * (not sound))
        n = max(labelled, 200) if sound else labelled
        yield read(rows.assign(gold=np.where(is_severe, 1, score)), n, scale=(1, 5))

    return case


def pairs(rng: Rng, sound: bool) -> Looks:
    """Verdicts on 2,000 pairs, 600 with gold. `new` wins 48%, and the twin 54%."""
    won = rng.random(2000) < (0.54 if sound else 0.48)
    said, in_a = won ^ (rng.random(2000) < 0.1), rng.random(2000) < 0.5
    slots = {"slot_a": np.where(in_a, "new", "old"), "slot_b": np.where(in_a, "old", "new")}
    answers = {"verdict": np.where(said == in_a, "A", "B"), "gold": np.where(won, "new", "old")}
    yield read(pd.DataFrame({"item": range(2000), "judge": "j"} | slots | answers), 600)


CASES: dict[str, Callable[[Rng, bool], Looks]] = {
    "a loss just at the margin": at_the_margin,
    "the same, tried in five rounds": five_rounds,
    "the same, by pair verdicts": pairs,
    "the same, against a level twin": little_changed,
    "a flattering judge": flattering_judge,
    "trusted, against the gold": contradicted,
    "trusted, no answer on failures": filtered,
    "no output where it fails": absent_outputs,
    "rare severe errors, 50 labels": rare_and_severe(50),
    "the same, 160 labels": rare_and_severe(160),
    "the same, 300 labels": rare_and_severe(300),
}


def share_passed(case: Callable[[Rng, bool], Looks], sound: bool, runs: int) -> float:
    def passes(seed: int) -> bool:
        looks = case(np.random.default_rng(seed), sound)
        return any(not fail_if_worse(Evidence(frame), POINTS).failures for frame in looks)

    return float(np.mean([passes(seed) for seed in range(runs)]))


def false_winners(runs: int) -> pd.Series:
    """Of level systems: how often one has been named the winner, by each of five rounds."""
    named = [
        [judgelab.system_differences(x)["detectable"][0] for x in in_rounds(frame, 60)]
        for rng in map(np.random.default_rng, range(runs))
        for frame in [read(outputs(rng, 1000, 0, changed=0.3).pipe(noisier, rng), 1000)]
    ]
    return pd.DataFrame(named, columns=range(1, 6)).cummax(axis=1).mean()


def noisier(rows: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    guess = rng.choice(["pass", "fail"], len(rows))
    return rows.assign(label=rows["label"].mask(rng.random(len(rows)) < 0.4, guess))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--only", default="", help="a word in the names of the cases to run")
    options = parser.parse_args()
    runs = options.runs
    print("| release | false passes | its sound twin passes |\n|---|---|---|")
    for name, case in CASES.items():
        if options.only not in name:
            continue
        false, true = (share_passed(case, sound, runs) for sound in (False, True))
        print(f"| {name} | {false:.1%} | {true:.1%} |", flush=True)
    if options.only in "false winner":
        print("A false winner by each round:", *map("{:.1%}".format, false_winners(3 * runs)))


if __name__ == "__main__":
    main()
