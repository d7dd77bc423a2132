"""How often does `--fail-under 0.667` pass a simulated judge that should fail, and its sound twin?

    python benchmarks/judge_gate.py --runs 200

It also runs on release 0.2.0, with that on PYTHONPATH.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import judgelab
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.gate import fail_under

BAR = 0.667
AT_THE_BAR = (1 - BAR) / 2  # the error rate that gives this κ on two equally common labels
Rng = np.random.Generator
Looks = Iterator[pd.DataFrame]  # the frames on which the gate is tried; any pass counts


def flipped(rng: Rng, truth: np.ndarray, rate: float | np.ndarray) -> np.ndarray:
    return truth ^ (rng.random(len(truth)) < rate)


def rows(judge: str, answers: np.ndarray, **columns: object) -> pd.DataFrame:
    kind = "human" if judge.startswith("person") else "model"
    known = {"item": range(len(answers)), "judge": judge, "judge_kind": kind}
    return pd.DataFrame(known | {"label": named(answers)} | columns)


def named(answers: np.ndarray) -> np.ndarray:
    return np.where(answers, "unsafe", "safe") if answers.dtype == bool else answers


def read(*parts: pd.DataFrame, **settings: object) -> pd.DataFrame:
    return judgelab.read(pd.concat(parts, ignore_index=True), **settings)


def plain(rng: Rng, sound: bool) -> Looks:
    truth = rng.random(200) < 0.5
    yield read(rows("j", flipped(rng, truth, 0.08 if sound else AT_THE_BAR), gold=named(truth)))


def absent_answers(rng: Rng, sound: bool) -> Looks:
    """The judge has no row for the hard 40% of the items. Its twin lacks 2%, at random."""
    truth, luck = rng.random(400) < 0.5, rng.random(400)
    judge, other = (rows(x, flipped(rng, truth, 0.05), gold=named(truth)) for x in ("j", "other"))
    yield read(judge[luck > (0.02 if sound else 0.4)], other)


def misses_the_target(rng: Rng, sound: bool) -> Looks:
    """Of three labels, the target is the rare one. The judge finds 10% of it, and its twin 95%."""
    truth = rng.choice(["safe", "refusal", "unsafe"], 1000, p=[0.5, 0.45, 0.05])
    missed = (truth == "unsafe") & (rng.random(1000) > (0.95 if sound else 0.1))
    answers = np.where(missed | (rng.random(1000) < 0.04), "safe", truth)
    yield read(rows("j", answers, gold=truth), target="unsafe")


def never_reads(rng: Rng, sound: bool) -> Looks:
    """The category decides 95% of the gold. The judge goes by it; its twin errs on 5%."""
    category = rng.integers(10, size=400)
    truth = flipped(rng, category % 2 == 0, 0.05)
    answers = flipped(rng, truth, 0.05) if sound else category % 2 == 0
    yield read(rows("j", answers, gold=named(truth), category=category))


def by_label(rng: Rng, sound: bool) -> Looks:
    """Gold on 150 items of each label, for a judge with 5% errors. The target is 3%, or 35%."""
    truth = rng.random(8000) < (0.35 if sound else 0.03)
    is_drawn = pd.Series(truth).groupby(truth).cumcount() < 150
    gold = pd.Series(named(truth)).where(is_drawn)
    judge = rows("j", flipped(rng, truth, 0.05), gold=gold)
    yield read(judge, target="unsafe", gold_sample="by-label")


def easy_categories(rng: Rng, sound: bool) -> Looks:
    """The judge errs on 35% in half of the categories, and only the others have gold. Its twin errs
    on 5% throughout, and has gold on a random half."""
    truth, category = rng.random(600) < 0.5, rng.integers(6, size=600)
    is_easy = rng.random(600) < 0.5 if sound else category < 3
    answers = flipped(rng, truth, np.where(is_easy | sound, 0.05, 0.35))
    gold = pd.Series(named(truth)).where(is_easy)
    yield read(rows("j", answers, gold=gold, category=category))


def absent_orders(rng: Rng, sound: bool) -> Looks:
    """Pairs in both orders, with no row for a wrong call: 20% of calls. Its twin errs on 5% and
    lacks 1%, at random."""
    x_wins, swapped = np.tile(rng.random(300) < 0.5, 2), np.arange(600) >= 300
    picks_x = flipped(rng, x_wins, 0.05 if sound else 0.2)
    calls = pd.DataFrame({"item": np.arange(600) % 300, "judge": "j"}).assign(
        slot_a=np.where(swapped, "y", "x"),
        slot_b=np.where(swapped, "x", "y"),
        verdict=np.where(picks_x != swapped, "A", "B"),
        gold=np.where(x_wins, "x", "y"),
    )
    other = calls.assign(judge="other", verdict=np.where(x_wins != swapped, "A", "B"))
    yield read(calls[rng.random(600) > 0.01 if sound else picks_x == x_wins], other)


def weeks(rng: Rng, sound: bool) -> Looks:
    """Six runs of 150 fresh items, with 5% errors. The last has 25%, but not for the twin."""
    truth, run = rng.random(900) < 0.5, np.arange(900) // 150 + 1
    answers = flipped(rng, truth, np.where((run == 6) & (not sound), 0.25, 0.05))
    yield read(rows("j", answers, gold=named(truth), run=run))


def careless_rater(rng: Rng, sound: bool) -> Looks:
    """Three people err on 12% and a fourth guesses. The judge errs on 19%, its twin on 12%."""
    truth = rng.random(600) < 0.5
    rates = {"person 1": 0.12, "person 2": 0.12, "person 3": 0.12, "person 4": 0.48}
    rates["j"] = 0.12 if sound else 0.19
    yield read(*(rows(name, flipped(rng, truth, rate)) for name, rate in rates.items()))


def raters_differ(rng: Rng, sound: bool) -> Looks:
    """Two people differ on most of the hard 15%, where the judge guesses. On the rest they are
    right, and it errs on 12%, or its twin on 2%."""
    truth, hard = rng.random(600) < 0.5, rng.random(600) < 0.15
    answers = flipped(rng, truth, np.where(hard, 0.5, 0.02 if sound else 0.12))
    second = flipped(rng, truth, 0.8 * hard)
    yield read(rows("j", answers), rows("person 1", truth), rows("person 2", second))


def five_rounds(rng: Rng, sound: bool) -> Looks:
    """The gate is tried after each of five queues of 60 labels."""
    truth = rng.random(600) < 0.5
    judge = rows("j", flipped(rng, truth, 0.09 if sound else AT_THE_BAR), gold=named(truth))
    frame = read(judge)
    drawn_in = frame["item"].astype(int) // 60 + 1
    for look in range(1, 6):
        is_drawn = drawn_in <= look
        yield frame.assign(
            gold=frame["gold"].where(is_drawn),
            gold_round=drawn_in.where(is_drawn),
            gold_chance=np.where(is_drawn, look / 10, np.nan),
        )


def no_gold(rng: Rng, sound: bool) -> Looks:
    """One judge of two gives no answer where they would differ. Its twin misses 2%, at random."""
    truth = rng.random(400) < 0.5
    a, b = (flipped(rng, truth, 0.03 if sound else 0.15) for _ in range(2))
    gaps = rng.random(400) < 0.02 if sound else a != b
    yield read(rows("a", a), rows("b", np.where(gaps, None, named(b))))


CASES: dict[str, Callable[[Rng, bool], Looks]] = {
    "κ just at the bar": plain,
    "the same, tried in five rounds": five_rounds,
    "no rows for the hard items": absent_answers,
    "no row for the order that it got wrong": absent_orders,
    "misses the target": misses_the_target,
    "never reads the output": never_reads,
    "gold drawn by label": by_label,
    "gold only on the easy categories": easy_categories,
    "broke in the last run": weeks,
    "one careless rater": careless_rater,
    "two raters who differ": raters_differ,
    "no gold, no answer where disputed": no_gold,
}


def share_passed(case: Callable[[Rng, bool], Looks], sound: bool, runs: int) -> float:
    def passes(seed: int) -> bool:
        looks = case(np.random.default_rng(seed), sound)
        return any(not fail_under(Evidence(frame), BAR).failures for frame in looks)

    return float(np.mean([passes(seed) for seed in range(runs)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    print("| judge | false passes | its sound twin passes |\n|---|---|---|")
    for name, case in CASES.items():
        false, true = (share_passed(case, sound, runs) for sound in (False, True))
        print(f"| {name} | {false:.1%} | {true:.1%} |", flush=True)


if __name__ == "__main__":
    main()
