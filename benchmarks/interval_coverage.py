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
from judgestats import Estimate, Sample
from judgestats.items import flattened


class Setting(NamedTuple):
    items: int
    judges: int
    prevalence: float
    noise: float
    missing: float = 0.1


SETTINGS = [Setting(*one) for one in product((40, 200), (2, 3, 5), (0.1, 0.3, 0.5), (0.3, 1.0))]


def estimates(setting: Setting, sample: Sample, rng: np.random.Generator) -> dict[str, Estimate]:
    """Each group of `sample` is one simulated study."""
    items = len(sample)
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
    return of_flags(*flags, sample) | of_pairs(flags[0], sample, rng) | of_scores(scales, sample)


def of_flags(flags: np.ndarray, other_axis: np.ndarray, sample: Sample) -> dict[str, Estimate]:
    def rate(hits: np.ndarray, counted: np.ndarray) -> Estimate:
        return judgestats.rate(hits & counted, counted, sample)

    kappa = judgestats.fleiss_kappa(flags, sample=sample)
    given, first = ~np.isnan(flags), flags[:, 0] > 0
    complete, split = given.all(axis=1), flags.std(axis=1) > 0
    odd, both = np.arange(len(flags)) % 2 == 1, given[:, :2].all(axis=1)
    return {
        "rate, flags": rate(first, given[:, 0]),
        "rate, split items": rate(split, complete),
        "raw agreement, flags": judgestats.raw_agreement(flags, sample=sample),
        "Fleiss' κ, flags": kappa,
        "Cohen's κ, flags": judgestats.paired_kappa(*flags[:, :2].T, sample, weight=both),
        "AC1, flags": judgestats.gwet_ac1(flags, sample=sample),
        "α, flags": judgestats.nominal_alpha(flags, sample=sample),
        "difference, κ of two axes": kappa - judgestats.fleiss_kappa(other_axis, sample=sample),
        "difference, two groups' rates": rate(split, complete & odd) - rate(first, complete & ~odd),
    }


def of_pairs(flags: np.ndarray, sample: Sample, rng: np.random.Generator) -> dict[str, Estimate]:
    """The first and the last judge stand in for the two slots."""
    a, b = np.nan_to_num(flags[:, [0, -1]].T)
    n_a, n_b = 1.0 * ~np.isnan(flags[:, [0, -1]].T)
    in_a = rng.random(len(a)) < 0.5
    one_order = b * ~in_a, n_b * ~in_a, a * in_a, n_a * in_a
    return {
        "rate, both orders": judgestats.rate(a + b, n_a + n_b, sample),
        "gap, both orders": judgestats.mean_difference(b, n_b, a, n_a, sample),
        "gap, one order": judgestats.mean_difference(*one_order, sample),
    }


def of_scores(scales: dict[str, np.ndarray], sample: Sample) -> dict[str, Estimate]:
    found = {}
    for name, axes in scales.items():
        x, y = axes
        means = np.ma.masked_invalid(axes).mean(axis=2).filled(np.nan)
        composite = np.fmax(judgestats.iai(x), judgestats.iai(y))
        ends = judgestats.iai_ends(*flattened(x, None, sample))
        found |= {
            f"α, {name}": judgestats.interval_alpha(x, sample=sample),
            f"r, {name}": judgestats.pearson(*means, sample),
            f"mean IAI, {name}": judgestats.mean_iai(x, sample=sample),
            f"composite IAI, {name}": judgestats.mean(composite, sample, bounds=(0, 1), ends=ends),
        }
        if name == "5 levels":
            found["Fleiss' κ, 5 levels"] = judgestats.fleiss_kappa(x, sample=sample)
            found["α, ordinal"] = judgestats.ordinal_alpha(x, sample=sample)
    return found


def coverage(setting: Setting, samples: int, population: int = 400_000) -> pd.DataFrame:
    rng = np.random.default_rng(
        [setting.items, setting.judges, round(100 * setting.prevalence + 1000 * setting.noise)]
    )
    truth = estimates(setting, Sample.independent(population), rng)
    study = np.arange(samples).repeat(setting.items)
    rows = []
    for name, found in estimates(setting, Sample.independent(len(study), study), rng).items():
        low, high = (end[np.isfinite(found.value)] for end in found.interval())
        held = (low <= truth[name].value) & (truth[name].value <= high)
        measured = {"coverage": held.mean(), "width": np.median(high - low), "samples": len(held)}
        rows.append({"statistic": name, **setting._asdict(), **measured})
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
