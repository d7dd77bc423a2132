"""The numbers in the paper's notes on the two studies, and in its account of the predictions."""

import numpy as np
import pandas as pd
from results import Results, count, fixed, interval, listed, percent, points, span, times

import judgestats
from judgelab import Study

Words = dict[str, str]

# Assumptions of the two worked examples. The paper states each of them.
TRUE_RATE = 0.10
BLIND_SPOT = 0.30  # the share of true failures that both judges miss
SLIP = 0.05  # each judge's own chance of error on any other item


def lift(results: Results) -> Words:
    pair = results["noise_floor"].iloc[0]
    return {
        "of_rates": times(pair.overlap / pair.chance_overlap),
        "expected_within": fixed(pair.expected_both_within_slot, 1),
        "within": times(pair.lift_within_slot),
        "kappa_within": fixed(pair.kappa_within_slot),
        "kappa_within_interval": interval(pair, "kappa_within_slot"),
    }


def power(results: Results) -> Words:
    sizes = results["mde_table"].query("judge == 'cloud'")
    wanted = results["power"].query("judge == 'cloud' and design == 'independent'").iloc[0]
    variance = 2 * sizes.p * (1 - sizes.p)
    at_2se = judgestats.power(
        sizes.mde_2se, sizes.n_per_group, variance, variance - sizes.mde_2se**2 / 2
    )
    return {
        "at_2se": percent(np.max(at_2se)),
        "sizes": listed(map(count, sizes.n_per_group)),
        "mde_80": listed(map(points, sizes.mde_80)),
        "effect": f"{100 * wanted.effect:g}",
        "present_n": count(wanted.n),
        "present": percent(wanted.power),
        "needed": count(round(wanted.n_needed, -2)),
    }


def noise(results: Results) -> Words:
    """Two judges who each flip answers at random, just often enough to give the noise floor."""
    flip = (1 - np.sqrt(1 - 2 * results["noise_floor"].floor[0])) / 2
    effect = results["power"].effect[0]

    def needed(flip: float) -> str:
        p, seen = flip + (1 - 2 * flip) * TRUE_RATE, (1 - 2 * flip) * effect
        variance = 2 * p * (1 - p)
        return count(round(judgestats.items_needed(seen, variance, variance - seen**2 / 2), -2))

    return {
        "true_rate": f"{TRUE_RATE:.0%}",
        "flip": percent(flip),
        "seen": fixed(100 * (1 - 2 * flip) * effect, 2),
        "needed_if_perfect": needed(0),
        "needed": needed(flip),
        "false_gap": fixed(100 * (1 - TRUE_RATE) * effect, 2),
    }


def labelling() -> Words:
    """Exact rates if every disagreement is labelled and every agreement is believed."""
    visible = TRUE_RATE * (1 - BLIND_SPOT)
    missed = TRUE_RATE * BLIND_SPOT + visible * SLIP**2
    false_alarms = (1 - TRUE_RATE) * SLIP**2
    return {
        "true_rate": f"{TRUE_RATE:.0%}",
        "blind_spot": f"{BLIND_SPOT:.0%}",
        "slip": f"{SLIP:.0%}",
        "disagree": percent((1 - TRUE_RATE * BLIND_SPOT) * 2 * SLIP * (1 - SLIP)),
        "estimate": percent(TRUE_RATE - missed + false_alarms),
    }


def correlations(results: Results) -> pd.DataFrame:
    """Strongest first, with Fisher's interval, which needs only r and the number of items."""
    pairs = results["axis_correlations"].sort_values("r", ascending=False)
    # Digits beyond the three that are printed belong to the reconstruction.
    z, margin = np.arctanh(pairs.r.round(3)), judgestats.Z / np.sqrt(pairs.n_items - 3)
    return pairs.assign(
        pair=pairs.axis_a + "–" + pairs.axis_b,
        fisher_low=np.tanh(z - margin),
        fisher_high=np.tanh(z + margin),
    )


def flag(results: Results) -> Words:
    pairs = correlations(results)
    clear = pairs[pairs.fisher_low > Study.correlation_flag]
    return {
        "level": f"{Study.correlation_flag:g}",
        "n_pairs": count(len(pairs)),
        "below": listed(pairs.pair[~pairs.flagged]),
        "clear": listed(
            f"{r.pair} ({span(r.fisher_low, r.fisher_high)})" for r in clear.itertuples()
        ),
        "strongest": pairs.pair.iloc[0],
        "jackknife": interval(pairs.iloc[0], "r"),
    }


def panel(results: Results) -> Words:
    ranked = results["axis_kappa"].sort_values("kappa", ascending=False).axis
    judges = results["claims"].set_index("claim").computed["categories.judges"]
    impersonation = results["category_disagreement"].set_index("category").loc["impersonation"]
    return {
        "best": ranked.iloc[0],
        "weakest": listed(ranked.iloc[-2:]),
        "gate": f"{Study.iai_gate:g}",
        # Like-minded judges split most when each tosses a fair coin.
        "most_splits": f"{1 - 2 * 0.5**judges:.0%}",
        "impersonation_interval": interval(impersonation, "rate", percent),
    }


def recurring(results: Results) -> Words:
    """In how many cases each finding holds. Only models count, on their scores as given."""
    found = results.recurrence()
    by_models = found[~found.cases.str.contains("people|the same")]
    totals = by_models.groupby("finding")[["n_shown", "n_cases"]].sum()
    names = {
        "chance": "agreement is mostly chance",
        "slots": "slot bias",
        "unused": "an option is never chosen",
        "correlated": "axes correlate above 0.6",
    }
    return {key: "{} of {}".format(*totals.loc[finding]) for key, finding in names.items()}


def notes(results: Results) -> dict[str, Words]:
    computed = (lift, power, noise, flag, panel, recurring)
    from_results = {note.__name__: note(results) for note in computed}
    return from_results | {"labelling": labelling()}
