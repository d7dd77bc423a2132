"""Time the differences between systems, and Bradley–Terry, beside other tools.

    python benchmarks/systems_speed.py

Every tool starts from the same tidy frame in memory. Each time is the least of several.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import evalica
import numpy as np
import pandas as pd
from scipy.special import expit
from systems_peers import PEERS

import judgelab


def timed(task: Callable[[], object], repeats: int) -> tuple[float, object]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = task()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def scored(
    judges: int, systems: int = 20, prompts: int = 5000, labelled: int = 250
) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    item, system, judge = np.indices((prompts, systems, judges)).reshape(3, -1)
    quality = rng.normal(size=(prompts, 1)) + rng.normal(size=(prompts, systems))
    quality = (quality + rng.normal(0, 0.3, systems))[item, system]
    seen = quality + rng.normal(0, 0.3, systems)[system] + rng.normal(size=len(item))
    records = {"item": item, "system": system + 100, "judge": judge, "score": expit(seen)}
    gold = np.where(item < labelled, expit(quality), np.nan)
    return judgelab.read(pd.DataFrame(records | {"gold": gold}), gold_sample="random")


def as_arrays(frame: pd.DataFrame) -> list[np.ndarray]:
    """What the other tools take: the judges' mean and the gold, as prompts × systems."""
    columns = [frame.filter(regex=f"^{prefix}\\.").columns[0] for prefix in ("score", "gold")]
    wide = frame.groupby(["item", "system"], observed=True)[columns].mean().unstack()
    return [wide[column].to_numpy() for column in columns]


def differences(judges: int, peers: list[str]) -> None:
    frame = scored(judges)
    ours, table = timed(lambda: judgelab.system_differences(frame), 15)
    reshaping, arrays = timed(lambda: as_arrays(frame), 15)
    print(f"190 corrected differences, {judges} judge(s): judgelab {ours:.3f} s")
    for name in peers:
        seconds, found = timed(partial(PEERS[name], *arrays), 15 if name == "truescore" else 1)
        apart = np.abs(found[:, 0] - table["difference"]).max()
        print(
            f"  {name}: {reshaping + seconds:.3f} s, {(reshaping + seconds) / ours:.1f}× "
            f"({seconds / ours:.1f}× without its reshaping); estimates within {apart:.3f}"
        )


def strengths(resamples: int, systems: int = 100, votes: int = 1_000_000) -> None:
    rng = np.random.default_rng(0)
    strength, a = rng.normal(size=systems), rng.integers(systems, size=votes)
    b = (a + rng.integers(1, systems, size=votes)) % systems
    verdict = np.where(rng.random(votes) < expit(strength[a] - strength[b]), "A", "B")
    verdict = np.where(rng.random(votes) < 0.1, "tie", verdict)
    records = {"item": np.arange(votes), "judge": "crowd", "verdict": verdict}
    frame = judgelab.read(pd.DataFrame(records | {"slot_a": a, "slot_b": b}))
    ours, table = timed(lambda: judgelab.system_scores(frame), 3)

    winner = {"A": evalica.Winner.X, "B": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    columns = frame["slot_a"].tolist(), frame["slot_b"].tolist(), [winner[x] for x in frame.verdict]
    seconds, found = timed(
        lambda: evalica.bootstrap(
            evalica.bradley_terry, *columns, n_resamples=resamples, bootstrap_method="percentile"
        ),
        1,
    )
    theirs = np.log(found.result.scores)
    apart = (theirs - theirs.mean() - table.set_index("system")["strength"]).abs().max()
    print(
        f"Bradley–Terry with intervals, {systems} systems, {votes:,} votes: judgelab {ours:.2f} s"
    )
    print(
        f"  evalica, {resamples} resamples: {seconds:.1f} s, {seconds / ours:.0f}×; "
        f"strengths within {apart:.4f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resamples", type=int, default=100, help="evalica's default is 1,000")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    differences(1, options.peers)
    differences(3, options.peers)
    strengths(options.resamples)
