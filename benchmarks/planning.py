"""Does a design give the width that `designs` predicts from a pilot of 50 items?

    python benchmarks/planning.py [FOLDER]      with the public sets of `make public`

A file stands for all items. Each design is run on it many times, with items drawn with replacement
and judges without, and its width is 2 × 1.96 × the SD of the results.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import judgelab
from judgelab import simulate
from judgestats import corrected_mean, predict, ratio

PILOT, PILOTS, REPEATS = 50, 60, 400
BUDGETS: dict[str, dict[str, Any]] = {
    "judges": {"spend": 2000},
    "gold": {"spend": 3000, "label_cost": 10},
}


@dataclass(frozen=True, eq=False)
class Population:
    name: str
    frame: pd.DataFrame
    values: np.ndarray  # systems × items × judges × orders × runs, from 0 to 1
    gold: np.ndarray | None  # systems × items
    span: float


def population(
    name: str, frame: pd.DataFrame, value: pd.Series, gold: pd.Series | None, span: float = 1
) -> Population:
    swapped = frame["slot_a"].cat.codes if "slot_a" in frame else 0
    rows = frame.assign(value=value, truth=gold, order=swapped)
    rows = rows.assign(system=rows.get("system", 0), run=rows.get("run", 0))
    if "human" in rows:
        rows = rows[~rows["human"]]
    places = [pd.factorize(rows[x])[0] for x in ("system", "item", "judge", "order", "run")]
    values = np.full([place.max() + 1 for place in places], np.nan)
    values[tuple(places)] = rows["value"]
    truth = np.full(values.shape[:2], np.nan)
    truth[places[0], places[1]] = rows["truth"]
    return Population(name, frame, values, None if gold is None else truth, span)


def populations(folder: Path) -> Iterator[Population]:
    pairs = judgelab.read(folder / "llmbar/judgments.jsonl")
    won = (pairs["verdict"] == "A") == (pairs["slot_a"] == "output_1")
    yield population(
        "llmbar", pairs, won.where(pairs["verdict"].notna()), pairs["gold"] == "output_1"
    )

    grades = judgelab.read(
        folder / "llmjudge-trec/judgments.jsonl", labels=list("0123"), ordered=True
    )
    yield population("llmjudge-trec", grades, grades["label"].astype(float) / 3, None, 3)

    stories = pd.read_json(folder / "hanna/judgments.jsonl", lines=True)
    stories = stories[stories["category"].isin(["GPT-2", "RoBERTa"])]
    records = stories.filter(["judge", "judge_kind"]).assign(
        item=stories["meta"].str["prompt_id"],
        system=stories["category"],
        score=stories["scores"].str["coherence"],
    )
    scores = judgelab.read(records, scale=(1, 5))
    value = (scores["score.score"] - 1) / 4
    people = value.where(scores["human"]).groupby([scores["item"], scores["system"]])
    yield population("hanna", scores, value, people.transform("mean"), 4)

    records = pd.DataFrame(simulate.labels(2000, 4, noise=0.6, lenient=0.4, runs=3, gold=2000))
    labels = judgelab.read(records, target="unsafe")
    yield population("simulated", labels, labels["label"] == "unsafe", labels["gold"] == "unsafe")


@cache
def resampled_width(
    data: Population, n: int, judges: int, orders: int, runs: int, labels: int
) -> float:
    rng, results = np.random.default_rng(0), []
    n_systems, n_items, n_judges, n_orders, _ = data.values.shape
    for _ in range(REPEATS):
        items, labelled = rng.integers(n_items, size=n), labels // n_systems
        order = rng.integers(n_orders, size=n) if orders < n_orders else np.zeros(n, int)
        panel = data.values[:, items][:, :, rng.permutation(n_judges)[:judges]]
        if orders < n_orders:
            panel = np.take_along_axis(panel, order.reshape(1, n, 1, 1, 1), axis=3)
        panel = panel[..., rng.permutation(panel.shape[-1])[:runs]]
        judged = ratio(*(np.nansum(x, axis=(2, 3, 4)) for x in (panel, ~np.isnan(panel))))
        if data.gold is None or not labels:  # with the two orders weighed alike
            means = pd.DataFrame(judged.T).groupby(order).mean().mean().to_numpy()
        else:
            gold = np.where(np.arange(n) < labelled, data.gold[:, items], np.nan)
            means = corrected(gold, judged) if judges else gold.mean(axis=1)
        results.append(means[0] - means[1:].sum())
    return float(2 * 1.96 * np.std(results) * data.span)


def corrected(gold: np.ndarray, judged: np.ndarray) -> np.ndarray:
    system, item = np.indices(gold.shape).reshape(2, -1)
    column = np.where(np.isnan(judged), np.nanmean(judged), judged).reshape(-1, 1)
    guess = predict(gold.ravel(), np.ones(gold.size), column, 0 * item - 1, system, item)
    return np.array(
        [corrected_mean(*x).value for x in zip(gold, guess.reshape(gold.shape), strict=True)]
    )


def compare(data: Population, budget: dict[str, Any]) -> dict[str, str]:
    rng, items = np.random.default_rng(1), data.frame["item"].unique()
    pilots = (rng.choice(items, PILOT, replace=False) for _ in range(PILOTS))
    tables = [judgelab.designs(data.frame[data.frame["item"].isin(x)], **budget) for x in pilots]
    if "label_cost" in budget:  # each pilot splits the budget its own way, so only its best is run
        tables = [table.head(1) for table in tables]
    found = pd.concat(tables, keys=range(PILOTS), names=["pilot", "rank"])
    counts = found[["n_items", "n_judges", "n_orders", "n_runs", "n_labels"]]
    actual = counts.apply(lambda design: resampled_width(data, *map(int, design)), axis=1)
    low, middle, high = (found["width"] / actual).quantile([0.1, 0.5, 0.9])
    regret = actual.xs(0, level="rank") / actual.min()
    return {
        "predicted / resampled": f"{middle:.2f} ({low:.2f} to {high:.2f})",
        "within the range": f"{actual.between(found['width_low'], found['width_high']).mean():.0%}",
        "first design / best": f"{regret.median():.2f} ({regret.quantile(0.9):.2f})",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/public"))
    rows = [
        {"data": data.name, "rests on": basis} | compare(data, budget)
        for data in populations(parser.parse_args().folder)
        for basis, budget in BUDGETS.items()
        if basis == "judges" or data.gold is not None
    ]
    print(pd.DataFrame(rows).to_string(index=False))
