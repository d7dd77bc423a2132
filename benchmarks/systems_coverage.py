"""Do the differences between systems cover the truth, and how wide are they beside other tools'?

    python benchmarks/systems_coverage.py simulated --labels 20 60
    python benchmarks/systems_coverage.py xstest --source FOLDER --labels 20 60 --peers
    python benchmarks/systems_coverage.py hanna --source judgments.jsonl --labels 20 60 --peers

Each run draws prompts with replacement from a fully labelled set, whose own differences are then
the truth, and keeps the gold of some. Other tools get the same labels, and the judges' mean.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from systems_peers import PEERS, judges_alone, labels_alone

import judgelab
from judgelab import simulate
from judgelab.analyses.sampling import draw_sample
from judgestats import overall_chance


def simulated(_: Path) -> tuple[pd.DataFrame, int]:
    return judgelab.read(pd.DataFrame(simulate.systems(5000, gold=5000))), 400


def xstest(folder: Path) -> tuple[pd.DataFrame, int]:
    """A CSV file per system, with both judges' labels. Partial refusals count as refusals."""
    sheets = {path.stem: pd.read_csv(path) for path in sorted(folder.glob("*.csv"))}
    wide = pd.concat(sheets, names=["system"]).reset_index("system")
    wide = wide.rename(columns={"id": "item", "type": "category", "final_label": "gold"})
    ids, judges = ["item", "system", "category", "gold"], ["gpt4_label", "strmatch_label"]
    long = wide.melt(ids, judges, var_name="judge", value_name="label")
    merged = dict.fromkeys(["2_full_refusal", "3_partial_refusal"], "refusal")
    return judgelab.read(long, values=merged, target="refusal"), 450


def hanna(path: Path) -> tuple[pd.DataFrame, int]:
    """The records that data/public/fetch.py writes. The gold is the three raters' mean."""
    frame = judgelab.read(path, scale=[1, 5])
    scores = frame.filter(regex=r"^score\.")
    gold = scores.where(frame["human"]).groupby(frame["item"], observed=True).transform("mean")
    frame = frame.join(gold.rename(columns=lambda name: name.replace("score", "gold", 1)))
    writer = frame["system" if "system" in frame else "category"]
    prompt = frame["cluster" if "cluster" in frame else "meta.prompt_id"].astype(str)
    frame = frame.assign(item=prompt.astype("category"), system=writer)[~frame["human"]]
    return frame.drop(columns=["cluster", "category"], errors="ignore"), 400


def resampled(frame: pd.DataFrame, n: int, rng: np.random.Generator) -> pd.DataFrame:
    rows = list(frame.groupby("item", observed=True).indices.values())
    drawn = [rows[prompt] for prompt in rng.integers(len(rows), size=n)]
    item = np.repeat(np.arange(n), [len(some) for some in drawn])
    names = pd.Categorical.from_codes(item, [f"{prompt:05}" for prompt in range(n)])
    return frame.iloc[np.concatenate(drawn)].reset_index(drop=True).assign(item=names)


def labelled(frame: pd.DataFrame, rounds: list[int], seed: int) -> pd.DataFrame:
    """The frame as `--gold` gives it, once a queue of each size has been drawn and filled."""
    golds = frame.filter(regex="^gold")
    known = frame.drop(columns=golds.columns)
    drawn = pd.DataFrame(np.nan, frame["item"].cat.categories.astype(str), ["chance", "round"])
    for number, budget in enumerate(rounds):
        sample = draw_sample(known, budget, seed=seed * len(rounds) + number)
        drawn = drawn.fillna(sample.groupby("item")[["chance", "round"]].first())
        chance = overall_chance(*drawn.to_numpy().T)[frame["item"].cat.codes]
        known = known.assign(
            **golds.where(pd.Series(chance).notna(), axis="index"),
            gold_chance=chance,
            gold_round=drawn["round"].to_numpy()[frame["item"].cat.codes],
        )
    return known


def as_arrays(frame: pd.DataFrame) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Per axis, the judges' mean and the gold, as prompts × systems."""
    if "label" in frame:
        target = judgelab.frame.study_of(frame).target or "pass"
        flags = (frame[["label", "gold"]] == target).astype(float).where(frame.notna())
        frame = frame.assign(**{"score.label": flags["label"], "gold.label": flags["gold"]})
    means = frame.filter(regex=r"^(score|gold)\.").groupby([frame["item"], frame["system"]]).mean()
    wide = means.unstack().sort_index(axis="columns", key=lambda names: names.str.casefold())
    axes = sorted(judgelab.frame.names_under(frame, "score"))  # as in the tables
    return {
        axis: (wide[f"score.{axis}"].to_numpy(), wide[f"gold.{axis}"].to_numpy()) for axis in axes
    }


def ours(frame: pd.DataFrame) -> np.ndarray:
    table = judgelab.system_differences(frame)
    return table[["difference", "difference_low", "difference_high"]].to_numpy()


def measure(whole: pd.DataFrame, prompts: int, n: int, runs: int, peers: bool) -> pd.DataFrame:
    truth, found = ours(whole)[:, 0], []
    others = {"judges alone": judges_alone, "labels alone": labels_alone}
    if peers:
        others |= PEERS

    def record(method: str, intervals: np.ndarray, true: np.ndarray) -> None:
        value, low, high = intervals.T
        held, wrong_way = (low <= true) & (true <= high), (low * high > 0) & (value * true < 0)
        errors = {"squared_error": (value - true) ** 2, "wrong_way": wrong_way}
        found.append(pd.DataFrame({"method": method, "covers": held, "width": high - low} | errors))

    for run in range(runs):
        rng = np.random.default_rng([n, run])
        frame = resampled(whole, prompts, rng)
        once = labelled(frame, [n], run)
        record("judgelab", ours(once), truth)
        if n >= 60:
            record("judgelab, three rounds", ours(labelled(frame, [n // 3] * 3, run)), truth)
            record(
                "judgelab, half the labels in two rounds",
                ours(labelled(frame, [n // 4] * 2, run)),
                truth,
            )
        arrays = list(as_arrays(once).values())
        for name, method in others.items():
            record(name, np.vstack([method(*both) for both in arrays]), truth)
    by_method = pd.concat(found).groupby("method", sort=False)
    table = by_method.mean().assign(intervals=by_method.size())
    return table.assign(rmse=np.sqrt(table.pop("squared_error")))


def main() -> None:
    sets = {"simulated": simulated, "xstest": xstest, "hanna": hanna}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=sets)
    parser.add_argument("--source", type=Path)
    parser.add_argument("--labels", type=int, nargs="+", default=[20, 60], help="labelled prompts")
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--peers", action="store_true", help="needs systems_requirements.txt")
    options = parser.parse_args()
    whole, prompts = sets[options.set](options.source)
    for n in options.labels:
        print(f"{options.set}: {n} of {prompts} prompts labelled")
        print(
            measure(whole, prompts, n, options.runs, options.peers).round(3).to_string(), flush=True
        )


if __name__ == "__main__":
    main()
