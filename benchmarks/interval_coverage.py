"""How often do the 95% intervals hold the true value? `python benchmarks/interval_coverage.py`

Judges see each item's two related traits through noise, and each has a small steady offset. The
true value of a statistic is its value on 400,000 items. Samples in which a statistic is undefined
have no interval, and are left out.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

import judgestats
from judgestats import Estimate


class Setting(NamedTuple):
    items: int
    judges: int
    prevalence: float
    noise: float
    missing: float = 0.1


SETTINGS = [Setting(*one) for one in product((40, 200), (2, 3, 5), (0.1, 0.3, 0.5), (0.3, 1.0))]


def estimates(setting: Setting, items: int, rng: np.random.Generator) -> dict[str, Estimate]:
    traits = rng.normal(size=(items, 1)) * 0.6**0.5 + rng.normal(size=(2, items, 1)) * 0.4**0.5
    seen = traits + rng.normal(0, setting.noise, (2, items, setting.judges))
    seen = seen / np.hypot(1, setting.noise) + np.linspace(-0.1, 0.1, setting.judges)
    seen += ndtri(setting.prevalence)
    gaps = np.where(rng.random(seen.shape) < setting.missing, np.nan, 0)
    flags = (seen > 0) + gaps
    scales = {
        "3 levels": np.digitize(seen, [-0.4, 0.4]) / 2 + gaps,
        "5 levels": np.digitize(seen, [-1.2, -0.4, 0.4, 1.2]) / 4 + gaps,
        "continuous": ndtr(seen) + gaps,
    }
    return of_flags(flags) | of_pairs(flags[0], rng) | of_scores(scales)


def of_flags(flags: np.ndarray) -> dict[str, Estimate]:
    ratings, other = flags
    kappa, other_kappa = judgestats.fleiss_kappa(ratings), judgestats.fleiss_kappa(other)
    complete = flags[0][~np.isnan(flags[0]).any(axis=1)]
    split = complete.std(axis=1) > 0
    halves = [judgestats.rate(half) for half in (split[::2], (complete[:, 0] > 0)[1::2])]
    two = flags[0, :, :2][~np.isnan(flags[0, :, :2]).any(axis=1)].astype(int)
    return {
        "rate, flags": judgestats.rate(np.nan_to_num(flags[0, :, 0]), ~np.isnan(flags[0, :, 0])),
        "rate, split items": judgestats.rate(split),
        "raw agreement, flags": judgestats.raw_agreement(ratings),
        "Fleiss' κ, flags": kappa,
        "Cohen's κ, flags": judgestats.paired_kappa(*two.T),
        "AC1, flags": judgestats.gwet_ac1(ratings),
        "α, flags": judgestats.nominal_alpha(ratings),
        "difference, κ of two axes": kappa - other_kappa,
        "difference, two groups' rates": halves[0] - halves[1],
    }


def of_pairs(flags: np.ndarray, rng: np.random.Generator) -> dict[str, Estimate]:
    """The first and the last judge stand in for the two slots."""
    a, b = np.nan_to_num(flags[:, [0, -1]].T)
    n_a, n_b = 1.0 * ~np.isnan(flags[:, [0, -1]].T)
    in_a = rng.random(len(a)) < 0.5
    return {
        "rate, both orders": judgestats.rate(a + b, n_a + n_b),
        "gap, both orders": judgestats.mean_difference(b, n_b, a, n_a),
        "gap, one order": judgestats.mean_difference(b * ~in_a, n_b * ~in_a, a * in_a, n_a * in_a),
    }


def of_scores(scales: dict[str, np.ndarray]) -> dict[str, Estimate]:
    found = {}
    for name, axes in scales.items():
        x, y = axes
        composite = np.fmax(judgestats.iai(x), judgestats.iai(y))
        found |= {
            f"α, {name}": judgestats.interval_alpha(x),
            f"r, {name}": judgestats.pearson(
                *np.ma.masked_invalid(axes).mean(axis=2).filled(np.nan)
            ),
            f"mean IAI, {name}": judgestats.mean_iai(x),
            f"mean composite IAI, {name}": judgestats.mean_iai(x, composite=composite),
        }
        if name == "5 levels":
            found["Fleiss' κ, 5 levels"] = judgestats.fleiss_kappa(x)
            found["α, ordinal"] = judgestats.ordinal_alpha(x)
    return found


def coverage(setting: Setting, samples: int, population: int = 400_000) -> pd.DataFrame:
    rng = np.random.default_rng(
        [setting.items, setting.judges, round(100 * setting.prevalence + 1000 * setting.noise)]
    )
    truth = estimates(setting, population, rng)
    draws = [estimates(setting, setting.items, rng) for _ in range(samples)]
    rows = []
    for name, true in truth.items():
        defined = [draw[name] for draw in draws if np.isfinite(draw[name].value)]
        low, high = np.array([found.interval() for found in defined]).T
        held, width = (low <= true.value) & (true.value <= high), np.median(high - low)
        rows.append(
            {
                "statistic": name,
                **setting._asdict(),
                "coverage": held.mean(),
                "width": width,
                "samples": len(held),
            }
        )
    return pd.DataFrame(rows)


def too_low(results: pd.DataFrame) -> pd.DataFrame:
    """Settings more than two simulation errors below 93%."""
    return results[results.coverage < 0.93 - 2 * np.sqrt(0.93 * 0.07 / results.samples)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000, help="per setting")
    with ProcessPoolExecutor() as pool:
        results = pd.concat(
            pool.map(partial(coverage, samples=parser.parse_args().samples), SETTINGS)
        )
    print("| statistic | lowest | median | width at 40 items | at 200 |\n|---|---|---|---|---|")
    for name, rows in results.groupby("statistic"):
        widths = " | ".join(f"{x:.2f}" for x in rows.groupby("items").width.median())
        print(f"| {name} | {rows.coverage.min():.1%} | {rows.coverage.median():.1%} | {widths} |")
    low, median = too_low(results), results.coverage.median()
    print(f"\nMedian {median:.1%}; {len(low)} of {len(results)} cases are too low.")
    if len(low):
        print(low.to_string(index=False))
    return int(len(low) > 0 or median > 0.97)


if __name__ == "__main__":
    raise SystemExit(main())
